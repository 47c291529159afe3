/* Trap: a claim that blocks halfway through an atomic sequence cuts the run; it does not wait there. */
/* hence check claim_blocks_inside_atomic.pml => never holds */
byte x;
active proctype writer() { x = 1; x = 2 }
never { do :: atomic { x == 1 -> x == 2 }; break :: x != 1 od }
