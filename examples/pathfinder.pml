/* The priority inversion that kept resetting Mars Pathfinder in 1997.
 *
 * Three tasks share one processor, and the most urgent one that can run does. The weather task
 * (low priority) and the bus task (high) share a lock; the radio task (medium) does not need it.
 * If the radio wakes while the weather task has the lock, the bus task waits for as long as the
 * radio talks. Fairness does not help, because the weather task is never allowed to run.
 *
 * The fix is priority inheritance: whoever has the lock runs at the priority of whoever waits.
 * A bus task that kept the processor while it waits would be worse: then nothing can move at all.
 *
 *     hence check pathfinder.pml --fair            => bus_is_served violated, exclusive holds, deadlock holds
 *     hence check pathfinder.pml --fair -DINHERIT  => bus_is_served holds, exclusive holds, deadlock holds
 *     hence check pathfinder.pml -DSPINS --property deadlock  => deadlock violated
 */

mtype = { asleep, waiting, working };
mtype bus = asleep, radio = asleep, weather = asleep;
bool locked;

#ifdef SPINS
#define BUS_CAN_RUN (bus != asleep)
#else
#define BUS_CAN_RUN (bus == working || (bus == waiting && !locked))
#endif

#ifdef INHERIT
#define WEATHER_IS_RAISED (weather == working && bus == waiting)
#else
#define WEATHER_IS_RAISED false
#endif

/* Interrupts wake the tasks, at any time. */
active proctype interrupts() {
  do
  :: d_step { bus == asleep -> bus = waiting }
  :: d_step { radio == asleep -> radio = working }
  :: d_step { weather == asleep -> weather = waiting }
  od
}

active proctype bus_task() {
  do
  :: d_step { bus == waiting && !locked -> locked = true; bus = working }
     d_step { locked = false; bus = asleep }
  od
}

active proctype radio_task() provided (!BUS_CAN_RUN && !WEATHER_IS_RAISED) {
  do
  :: radio == working              /* sends one more frame */
  :: d_step { radio == working -> radio = asleep }
  od
}

active proctype weather_task() provided (WEATHER_IS_RAISED || (!BUS_CAN_RUN && radio == asleep)) {
  do
  :: d_step { weather == waiting && !locked -> locked = true; weather = working }
     d_step { locked = false; weather = asleep }
  od
}

ltl exclusive { [] !(bus == working && weather == working) }
ltl bus_is_served { [] (bus == waiting -> <> (bus == working)) }
