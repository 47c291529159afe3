/* The only step has a run-time error, so the run ends at its start, and the claim goes on reading that.
 *
 * hence check claim_outlasts_a_step.pml --property never              => never violated
 * hence check claim_outlasts_a_step.pml --property never --engine bdd => never unknown
 */
byte n, a[2];
active proctype P() { atomic { n = 1; do :: n < 3 -> n++ :: else -> break od; a[n] = 1 } }
never { n == 0; n == 0; n == 0 }
