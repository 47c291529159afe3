/* Its one step has 30,000 slow statements, and nothing in a step looks at the clock. */
#define TWICE(p) get_priority(get_priority(p))
#define SIX(p) TWICE(TWICE(TWICE(p)))
#define TEN(s) s; s; s; s; s; s; s; s; s; s
#define MANY(s) TEN(TEN(TEN(TEN(s; s; s))))
int x;
active [2] proctype P() { set_priority(0, 2); d_step { MANY(x = x + SIX(SIX(x))) } }
