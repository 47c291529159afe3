/* An automaton as the specification. A switch that may stick is not on at every other step.
 *
 * hence check automaton.pml --automaton every_other_step.hoa          => automaton holds
 * hence check automaton.pml --automaton every_other_step.hoa -DSTICKS => automaton violated
 * hence check automaton.pml --automaton every_other_step.hoa --engine bdd          => automaton holds
 * hence check automaton.pml --automaton every_other_step.hoa --engine bdd -DSTICKS => automaton violated
 */
bool on = true;
active proctype toggle() {
  do
  :: on = !on
#ifdef STICKS
  :: on = on
#endif
  od
}
