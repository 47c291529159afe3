/* Trap: one process waits for ever while another keeps moving; that is starvation, not a deadlock, even under fairness. */
/* hence check blocked_beside_loop.pml --fair => deadlock holds, gets_served violated */
bool bell, served;
bit hand;
active proctype clock() { do :: hand = 1 - hand od }
active proctype customer() { bell -> served = true }
ltl gets_served { <> served }
