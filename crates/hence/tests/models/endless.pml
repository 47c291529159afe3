/* Far too many states for any search. */
int a, b;
active proctype walker() {
  do
  :: a++
  :: b = b + a
  :: assert(a * a + b * b != 3)
  od
}
ltl starts_at_zero { a == 0 }
ltl stays_small { [] (a < 2) }
