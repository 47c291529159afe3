/* Trap: a run in which every process has ended stutters for ever and is weakly fair; it must still refute an LTL property. */
/* hence check fair_after_exit.pml --fair => ends_blue violated, ends_painted holds */
mtype = { none, red, blue };
mtype lamp = none;
active proctype painter() { lamp = red }
active proctype repainter() { lamp = blue }
ltl ends_blue { <> [] (lamp == blue) }
ltl ends_painted { <> [] (lamp != none) }
