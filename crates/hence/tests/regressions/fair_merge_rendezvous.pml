/* The late sender is disabled during the receiver's local step, so weak fairness may starve it. */
/* hence check fair_merge_rendezvous.pml --fair => served violated */
bit done; chan line = [0] of { bit };
active proctype receiver() { bit flip; do :: line ? 1; flip = !flip od }
active proctype busy() { do :: line ! 1 od }
active proctype late() { line ! 1; done = 1 }
ltl served { <> done }
