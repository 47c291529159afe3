/* Three dials with N positions each, which makes N^3 states in 3N levels. */
byte dial[3];

active [3] proctype turner() {
  do
  :: d_step { dial[_pid] = (dial[_pid] + 1) % N; assert(dial[_pid] < N) }
  od
}

ltl someone_turns { [] <> (dial[0] + dial[1] + dial[2] > 0) }
ltl never_last { [] (dial[0] + dial[1] + dial[2] < 3 * (N - 1)) }
