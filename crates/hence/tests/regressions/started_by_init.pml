/* B has the number 1 if A has ended by then, and else 2.
 *
 *     hence check started_by_init.pml => assertions holds
 */
byte n;
proctype A() { first: n++ }
proctype B() { second: n++; assert(n <= 2) }
init { run A(); run B() }
