/* A never claim may keep its notes in globals that no process uses. */
/* hence check claim_counts_in_a_global.pml -DMOST=3 => never holds */
/* hence check claim_counts_in_a_global.pml -DMOST=2 => never violated */
byte level, seen[4], steps = 1;
active proctype pump() { level = 1; level = 2; level = 0 }
never {
  do
  :: atomic { level > 0 && !seen[level] -> seen[level] = 1; steps++ }
  :: steps > MOST -> break
  :: else
  od
}
