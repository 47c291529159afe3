/* One branch has a run-time error, and the other satisfies the formula. */
byte slots[2], index = 2;
bool done;
active proctype writer() {
  if
  :: slots[index] = 1
  :: skip
  fi;
  done = true
}
ltl stays_done { [] (done -> [] done) }
