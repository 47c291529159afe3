/* A remote reference can name the predefined variables of a process. */
/* hence check remote_pid_and_priority.pml => identified holds, urgent holds, first_moves violated */
bit turn;
active proctype idle() { end: false }
active proctype busy() priority 3 { do :: turn = !turn od }
ltl identified { <> [] (_last == busy:_pid) }
ltl urgent { [] (busy[1]:_priority == 3) }
ltl first_moves { <> enabled(idle:_pid) }
