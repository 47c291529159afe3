/* A ticket lock with counters that wrap. A thread that asks for the lock gets it, but only if the
 * scheduler is weakly fair: the others can do private work for ever.
 *
 * THREADS  the number of threads
 * MODULUS  where the counters wrap; at least THREADS
 */

byte next, serving;
bool asks, inside;

active [THREADS] proctype thread() {
    byte mine;
    bit work;
    do
    ::  work = !work
    ::  work ->
        work = 0;
        asks = asks || _pid == 0;
        d_step { mine = next; next = (next + 1) % MODULUS }
        serving == mine;
        d_step { inside = (_pid == 0); asks = asks && _pid != 0 }
        d_step { inside = false; mine = 0 }
        serving = (serving + 1) % MODULUS
    od
}

ltl enters { [] (asks -> <> inside) }
