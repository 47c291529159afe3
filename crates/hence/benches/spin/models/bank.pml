/* Tellers move money between accounts, which are servers reached by rendezvous. Accounts are locked
 * in order and held until a transfer is complete, so an auditor who locks them all finds the total
 * unchanged.
 *
 * ACCOUNTS  the number of accounts
 * TELLERS   the number of tellers
 * FUNDS     what each account starts with
 */

chan lock[ACCOUNTS] = [0] of { byte };
chan unlock[ACCOUNTS] = [0] of { byte };

active [ACCOUNTS] proctype account() {
    byte balance = FUNDS;
    do
    ::  lock[_pid] ! balance;
        balance = 0;
        unlock[_pid] ? balance
    od
}

active [TELLERS] proctype teller() {
    byte low, high, first, second;
    do
    ::  atomic {
            select (high : 1 .. ACCOUNTS - 1);
            select (low : 0 .. high - 1)
        }
        lock[low] ? first;
        lock[high] ? second;
        if
        ::  first > 0 -> first--; second++
        ::  second > 0 -> second--; first++
        ::  else
        fi;
        unlock[low] ! first;
        unlock[high] ! second;
        d_step { low = 0; high = 0; first = 0; second = 0 }
    od
}

active proctype auditor() {
    byte balance[ACCOUNTS];
    byte index, total;
    do
    ::  for (index : 0 .. ACCOUNTS - 1) {
            lock[index] ? balance[index];
            total = total + balance[index]
        }
        assert(total == ACCOUNTS * FUNDS);
        total = 0;
        for (index : 0 .. ACCOUNTS - 1) {
            unlock[index] ! balance[index];
            balance[index] = 0
        }
    od
}
