/* Trap: the very first state is the deadlock, so the counterexample has no step at all. */
/* hence check stuck_at_start.pml => deadlock violated */
byte tickets;
active [3] proctype guest() { tickets != 0; tickets = tickets - 1 }
