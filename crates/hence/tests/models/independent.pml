/* Workers that share nothing until their last statement. With -DBUG, two may not both finish. */
byte finished;
active [5] proctype worker() {
  byte work;
  do
  :: work < 3 -> work++
  :: else -> break
  od;
  finished++;
#ifdef BUG
  assert(finished < 2)
#else
  assert(finished <= 5)
#endif
}
