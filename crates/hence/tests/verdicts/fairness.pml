/* Each kind of fairness serves the tasks that it should, and no others.
 *
 * hence check fairness.pml                                      => waiter violated, watcher violated, option violated, rare_option violated
 * hence check fairness.pml --fair                               => waiter holds, watcher violated, option violated, rare_option violated
 * hence check fairness.pml --strong-fair                        => waiter holds, watcher holds, option violated, rare_option violated
 * hence check fairness.pml --fair --fair-unit transition        => waiter holds, watcher violated, option holds, rare_option violated
 * hence check fairness.pml --strong-fair --fair-unit transition => waiter holds, watcher holds, option holds, rare_option holds
 */
bool open, waited, watched, chosen, rarely_chosen;
active proctype door() {
  do
  :: open = !open
  :: chosen = true
  :: d_step { open -> rarely_chosen = true }
  od
}
active proctype always_ready() { waited = true }
active proctype sometimes_ready() { d_step { open -> watched = true } }
ltl waiter { <> waited }
ltl watcher { [] <> open -> <> watched }
ltl option { <> chosen }
ltl rare_option { [] <> open -> <> rarely_chosen }
