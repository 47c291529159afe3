/* SIDE cubed states. With -DBUG, one that is far from the start fails. */
#ifndef SIDE
#define SIDE 30
#endif
byte x, y, z;
active proctype walker() {
  do
  :: d_step { x < SIDE - 1 -> x++ }
  :: d_step { y < SIDE - 1 -> y++ }
  :: d_step { z < SIDE - 1 -> z++ }
#ifdef BUG
  :: assert(x != SIDE - 9 || y != SIDE - 17 || z != SIDE - 5)
#else
  :: assert(x + y + z < 3 * SIDE)
#endif
  od
}
