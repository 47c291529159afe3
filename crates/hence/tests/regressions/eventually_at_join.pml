/* Trap: two paths meet in one state and only one has seen the goal; having visited the state before settles nothing. */
/* hence check eventually_at_join.pml => sees_one violated, sees_two violated, sees_four holds */
byte stop;
active proctype tour() {
  if
  :: stop = 1
  :: stop = 2
  fi;
  stop = 3;
  do
  :: stop = 4; stop = 3
  od
}
ltl sees_one { <> (stop == 1) }
ltl sees_two { <> (stop == 2) }
ltl sees_four { <> (stop == 4) }
