/* `timeout` is false during the ticker's local step, so weak fairness may starve the waiter. */
/* hence check fair_merge_timeout.pml --fair => served violated */
bit done;
active proctype ticker() { bit flip; do :: timeout -> flip = !flip od }
active proctype waiter() { timeout -> done = 1 }
ltl served { <> done }
