/* Chang and Roberts's election (CACM 1979) on a ring that is started with `run`, for every order
 * of the names. A node stands by itself or is woken by a message. All must agree on one leader,
 * who has the highest name.
 *
 * NODES  the size of the ring
 */

mtype = { candidate, elected };

chan link[NODES] = [2] of { mtype, byte };
byte leaders;

proctype node(chan from, to; byte name) {
    byte other;
    xr from;
    xs to;
    if
    ::  to ! candidate, name
    ::  from ? candidate, other -> to ! candidate, (other > name -> other : name)
    fi;
    do
    ::  from ? candidate, other ->
        if
        ::  other > name -> to ! candidate, other
        ::  other == name -> leaders++; to ! elected, name
        ::  else
        fi
    ::  from ? elected, other ->
        assert(other == NODES && leaders == 1);
        if
        ::  other != name -> to ! elected, other
        ::  else
        fi;
        break
    od
}

init {
    byte names[NODES];
    byte seat, swap;
    atomic {
        /* Rotations are alike, so the last seat keeps the highest name. */
        names[NODES - 1] = NODES;
        for (seat : 0 .. NODES - 2) {
            select (swap : 0 .. seat);
            names[seat] = names[swap];
            names[swap] = seat + 1
        }
        for (seat : 0 .. NODES - 1) {
            run node(link[seat], link[(seat + 1) % NODES], names[seat])
        }
        swap = 0
    }
}
