/* A directory protocol that keeps caches coherent, after Steven German's. Each rule is one atomic
 * step on a wide state. A read must see the latest write, and a writer must hold the only copy.
 *
 * CACHES  the number of caches
 * VALUES  the number of values that the line can hold
 */

#define NONE 0

mtype = { shared, exclusive, invalidate, released };

typedef Message { mtype kind; byte value };

mtype access[CACHES];
byte copy[CACHES];
mtype request[CACHES];
Message order[CACHES];
Message reply[CACHES];

byte memory;
/* Only the assertions depend on these two. */
byte latest, holders;

inline post(slot, new_kind, new_value) {
    slot.kind = new_kind;
    slot.value = new_value
}

active [CACHES] proctype cache() {
    do
    ::  d_step { request[_pid] == NONE && access[_pid] == NONE -> request[_pid] = shared }
    ::  d_step { request[_pid] == NONE && access[_pid] != exclusive -> request[_pid] = exclusive }
    ::  d_step {
            order[_pid].kind == shared || order[_pid].kind == exclusive ->
            holders = holders + (access[_pid] == NONE);
            access[_pid] = order[_pid].kind;
            copy[_pid] = order[_pid].value;
            post(order[_pid], NONE, 0)
        }
    ::  d_step {
            order[_pid].kind == invalidate && reply[_pid].kind == NONE ->
            post(reply[_pid], released, copy[_pid]);
            post(order[_pid], NONE, 0);
            access[_pid] = NONE;
            copy[_pid] = 0;
            holders--
        }
    ::  d_step { access[_pid] != NONE -> assert(copy[_pid] == latest) }
    ::  d_step {
            access[_pid] == exclusive ->
            assert(holders == 1);
            copy[_pid] = (copy[_pid] + 1) % VALUES;
            latest = copy[_pid]
        }
    od
}

mtype serving;
byte client, sharers;
bool owned, sharer[CACHES], stale[CACHES];

/* The directory's rules for one cache. */
active [CACHES] proctype port() {
    byte me = _pid - CACHES;
    byte other;
    do
    ::  d_step {
            serving == NONE && request[me] != NONE ->
            serving = request[me];
            request[me] = NONE;
            client = me;
            for (other : 0 .. CACHES - 1) {
                stale[other] = sharer[other]
            }
            other = 0
        }
    ::  d_step {
            stale[me] && order[me].kind == NONE &&
                (serving == exclusive || (serving == shared && owned)) ->
            post(order[me], invalidate, 0);
            stale[me] = false
        }
    ::  d_step {
            serving != NONE && reply[me].kind == released ->
            memory = (owned -> reply[me].value : memory);
            post(reply[me], NONE, 0);
            owned = false;
            sharer[me] = false;
            sharers--
        }
    ::  d_step {
            client == me && order[me].kind == NONE && !owned &&
                (serving == shared || (serving == exclusive && sharers == 0)) ->
            post(order[me], serving, memory);
            sharers = sharers + !sharer[me];
            sharer[me] = true;
            owned = (serving == exclusive);
            serving = NONE;
            client = 0
        }
    od
}
