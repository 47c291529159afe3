/* Trap: the failure and the only cycle lie more than 10000 steps deep; a default depth limit must not decide anything. */
/* hence check past_depth_limit.pml => never_wraps violated, comes_back holds */
short odometer;
bool wrapped;
active proctype car() {
  do
  :: odometer < 15000 -> odometer++
  :: else -> odometer = 0; wrapped = true
  od
}
ltl never_wraps { [] !wrapped }
ltl comes_back { [] <> (odometer == 0) }
