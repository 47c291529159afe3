/* A pipeline with back pressure. Each stage may merge two plain records into one, but passes on
 * every checkpoint. The source issues a checkpoint after a bounded number of records, so the sink
 * commits again and again, whatever the scheduler does.
 *
 * STAGES    the number of stages
 * CAPACITY  how many messages each queue holds
 * BATCH     the most records between two checkpoints
 */

mtype = { record, checkpoint };

chan queue[STAGES + 1] = [CAPACITY] of { mtype };
bool committing;

active [STAGES] proctype stage() {
    do
    ::  queue[_pid] ? record ->
        if
        ::  queue[_pid] ? record
        ::  true
        fi;
        queue[_pid + 1] ! record
    ::  queue[_pid] ? checkpoint -> queue[_pid + 1] ! checkpoint
    od
}

active proctype source() {
    byte records;
    do
    ::  records < BATCH -> queue[0] ! record; records++
    ::  records > 0 -> queue[0] ! checkpoint; records = 0
    od
}

active proctype sink() {
    do
    ::  queue[STAGES] ? record
    ::  queue[STAGES] ? checkpoint -> committing = true; committing = false
    od
}

ltl commits { [] <> committing }
