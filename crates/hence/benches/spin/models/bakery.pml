/* Lamport's bakery lock (CACM 1974), one shared access at a time. Customers raise and lower a
 * balance without atomicity, and must never see each other's change.
 *
 * CUSTOMERS  the number of processes
 * TICKETS    the highest ticket; a customer who would draw a higher one starts again
 */

bool choosing[CUSTOMERS];
byte ticket[CUSTOMERS];
byte balance;

active [CUSTOMERS] proctype customer() {
    byte other, seen, highest;
    do
    ::  choosing[_pid] = true;
        for (other : 0 .. CUSTOMERS - 1) {
            highest = (ticket[other] > highest -> ticket[other] : highest)
        }
        ticket[_pid] = (highest < TICKETS -> highest + 1 : 0);
        highest = 0;
        choosing[_pid] = false;
        if
        ::  ticket[_pid] > 0 ->
            for (other : 0 .. CUSTOMERS - 1) {
                !choosing[other];
                ticket[other] == 0 || ticket[other] > ticket[_pid] ||
                    (ticket[other] == ticket[_pid] && other >= _pid)
            }
            seen = balance;
            balance = seen + 1;
            assert(balance == 1);
            balance--;
            ticket[_pid] = 0
        ::  else
        fi;
        other = 0
    od
}
