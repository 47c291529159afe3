/* Far too many states for any search. */
int a, b;
active proctype walker() {
  do
  :: a++
  :: b = b + a
  :: assert(a * a + b * b != 3)
  od
}
