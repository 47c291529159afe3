/* Trap: a choice that ends an atomic sequence settles there, also once the code is hot enough to be compiled. */
/* hence check fork_inside_atomic.pml => assertions violated */
short round;
byte pick;
active proctype chooser() {
  do
  :: atomic { round < 9000 -> round++; if :: pick = 1 :: pick = 2 fi }; assert(round < 9000 || pick == 1)
  od
}
