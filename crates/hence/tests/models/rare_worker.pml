/* A random walk hardly ever sees the worker start. */
int ticks;
bool worked;
proctype worker() { worked = true }
active proctype clock() {
  do
  :: ticks < 20 -> ticks++
  :: ticks < 20 -> ticks = 0
  :: ticks < 20 -> ticks = 0
  :: ticks < 20 -> ticks = 0
  :: ticks == 20 -> run worker(); break
  od
}
ltl idle { [] !worked }
