/* hence check proof_of_promela.pml => one holds */
byte inside;
bool held;

active [2] proctype user() {
  do
  :: atomic { !held -> held = true };
enter: inside++;
leave: inside--;
free:  held = false
  od
}

ltl one { [] (inside <= 1) }
