/* One run, in which messages are sorted, picked, copied and left, and a process ends. */
chan box = [3] of { byte };
chan line = [0] of { byte };

proctype reader() {
  byte got;
  line ? got;
  box ?? 7;
  box ? <got>;
  box ? got
}

init {
  box ! 7;
  box !! 5;
  box ! 7;
  run reader();
  line ! 1;
  _nr_pr == 1;
  box ? 0
}
