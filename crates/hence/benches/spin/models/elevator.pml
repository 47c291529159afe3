/* An elevator that keeps its direction while there are calls ahead. Passengers call it from any
 * floor at any time, and a call from the top floor is always answered.
 *
 * FLOORS  the number of floors
 */

#define TOP (FLOORS - 1)

bool called[FLOORS];
byte floor;
bool open;

active [FLOORS] proctype passenger() {
    do
    ::  d_step { !called[_pid] -> called[_pid] = true }
    od
}

active proctype cabin() {
    bool rising, ahead;
    byte other;
    do
    ::  if
        ::  called[floor] -> open = true; called[floor] = false; open = false
        ::  else
        fi;
        d_step {
            for (other : 0 .. TOP) {
                ahead = ahead || (called[other] && (rising -> other > floor : other < floor))
            }
            other = 0
        }
        if
        ::  ahead -> ahead = false; floor = (rising -> floor + 1 : floor - 1)
        ::  else -> rising = !rising
        fi
    od
}

ltl answered { [] (called[TOP] -> <> (open && floor == TOP)) }
