/* The alternating-bit protocol: items cross a link that may lose them, in order and once each.
 *
 * The sender repeats an item until an acknowledgement with the same bit comes back. With -DNO_BIT
 * the receiver ignores the bit, and takes a repeat for a new item. Items keep arriving only if the
 * link does not lose everything, which is strong fairness to each statement.
 *
 *     hence check alternating_bit.pml --fair                                => assertions holds, deadlock holds, delivers violated
 *     hence check alternating_bit.pml --strong-fair --fair-unit transition  => delivers holds
 *     hence check alternating_bit.pml -DNO_BIT --property assertions        => assertions violated
 *     hence check alternating_bit.pml --automaton even_deliveries.hoa       => automaton holds
 */

#define ITEMS 4

#ifdef NO_BIT
#define IS_NEW true
#else
#define IS_NEW (tag == expected)
#endif

mtype = { data, ack };
chan forth = [1] of { mtype, bit, byte };
chan back = [1] of { mtype, bit };
byte delivered;

active proctype sender() {
  bit tag;
  byte item;
  do
  :: forth ! data(tag, item);
     if
     :: back ? ack(eval(tag)) -> tag = 1 - tag; item = (item + 1) % ITEMS
     :: timeout
     fi
  od
}

active proctype receiver() {
  bit tag, expected;
  byte item;
  do
  :: forth ? data(tag, item);
     if
     :: IS_NEW ->
        assert(item == delivered);
        delivered = (delivered + 1) % ITEMS;
        expected = 1 - expected
     :: else
     fi;
     back ! ack(tag)
  od
}

active proctype lossy_link() {
  do
  :: forth ? _, _, _
  :: back ? _, _
  od
}

ltl delivers { [] <> (delivered == 0) && [] <> (delivered == 1) }
