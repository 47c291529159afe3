/* One process waits for a message that never comes, one may wait for ever, and one has ended. */
chan line = [2] of { byte };
active proctype caller() {
  line ! 1;
  if
  :: line ? 2
  :: line ? 3
  fi
}
active proctype operator() { end: line ? 4 }
active proctype bystander() { nempty(line) }
