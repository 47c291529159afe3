/* One run with a new process, a buffer, a handshake, an atomic step and a channel in a message. */
#include "helpers.h"
mtype = { ask, answer };
chan requests = [1] of { mtype, chan };
bool busy;

proctype server() {
  chan client;
  requests ? ask(client);
  atomic { busy = true; client ! answer(42) }
end: false
}

init {
  chan reply = [0] of { mtype, byte };
  mtype kind;
  byte value;
  atomic { run server(); requests ! ask(reply) }
  reply ? kind(value);
  expect(value == 41)
}
