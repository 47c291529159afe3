/* Peterson's mutual exclusion for two processes.
 *
 * It is safe under any scheduler. That a process which wants to enter gets in depends on fairness:
 * without it, the scheduler may run the other process for ever.
 *
 *     hence check peterson.pml         => mutex holds, gets_in violated, deadlock holds
 *     hence check peterson.pml --fair  => mutex holds, gets_in holds
 */

bool wants[2], inside[2];
bit turn;

active [2] proctype user() {
  do
  :: inside[_pid] = false           /* does something else */
  :: wants[_pid] = true;
asks:
     turn = 1 - _pid;
     !wants[1 - _pid] || turn == _pid;
     inside[_pid] = true;
     inside[_pid] = false;
     wants[_pid] = false
  od
}

ltl mutex { [] !(inside[0] && inside[1]) }
ltl gets_in { [] (user[0]@asks -> <> inside[0]) }
