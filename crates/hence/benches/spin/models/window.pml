/* The go-back-N sliding-window protocol on channels that lose messages. The receiver must deliver
 * the payloads that the sender was given, in order.
 *
 * WINDOW    how many frames may be unacknowledged
 * CAPACITY  how many messages each channel holds
 * VALUES    the number of different payloads
 */

#define MODULUS (WINDOW + 1)
#define AFTER(number) ((number + 1) % MODULUS)
#define DISTANCE(from, to) ((to + MODULUS - from) % MODULUS)

chan frames = [CAPACITY] of { byte, byte };
chan acknowledgements = [CAPACITY] of { byte };

/* What was given to the sender and is not delivered yet. Only the assertion depends on it. */
chan owed = [WINDOW] of { byte };

active proctype sender() {
    byte payload[MODULUS];
    byte oldest, next, fresh, value, awaited;
    do
    ::  atomic {
            DISTANCE(oldest, fresh) < WINDOW ->
            select (value : 1 .. VALUES);
            payload[fresh] = value;
            owed ! value;
            fresh = AFTER(fresh);
            value = 0
        }
    ::  atomic {
            next != fresh && nfull(frames) ->
            frames ! next, payload[next];
            next = AFTER(next)
        }
    ::  next != oldest -> next = oldest
    ::  acknowledgements ? awaited ->
        d_step {
            do
            ::  oldest != awaited ->
                payload[oldest] = 0;
                next = (next == oldest -> AFTER(next) : next);
                oldest = AFTER(oldest)
            ::  else -> break
            od;
            awaited = 0
        }
    od
}

active proctype receiver() {
    byte awaited, number, value, expected;
    do
    ::  frames ? number, value ->
        atomic {
            if
            ::  number == awaited ->
                assert(len(owed) > 0);
                owed ? expected;
                assert(value == expected);
                awaited = AFTER(awaited)
            ::  else
            fi;
            number = 0;
            value = 0;
            expected = 0
        }
        acknowledgements ! awaited
    od
}

active proctype noise() {
    do
    ::  frames ? _, _
    ::  acknowledgements ? _
    od
}
