/* The dining philosophers: N of them sit at a round table, with one fork between each two.
 *
 * If all take their left fork first, they can all be left waiting for the right one. With
 * -DORDERED each takes the fork with the lower number first, and there is no deadlock. A fork may
 * then be free only now and again, so it takes strong fairness to feed everyone.
 *
 *     hence check philosophers.pml --property deadlock      => deadlock violated
 *     hence check philosophers.pml -DORDERED --fair         => deadlock holds, first_eats violated
 *     hence check philosophers.pml -DORDERED --strong-fair  => deadlock holds, first_eats holds
 */

#ifndef N
#define N 3
#endif

#define LEFT _pid
#define RIGHT ((_pid + 1) % N)

#ifdef ORDERED
#define FIRST (LEFT < RIGHT -> LEFT : RIGHT)
#define SECOND (LEFT < RIGHT -> RIGHT : LEFT)
#else
#define FIRST LEFT
#define SECOND RIGHT
#endif

bool taken[N], eating[N];

inline take(fork) {
  atomic { !taken[fork] -> taken[fork] = true }
}

active [N] proctype philosopher() {
  byte first = FIRST, second = SECOND;
  do
  :: take(first);
     take(second);
     eating[_pid] = true;
     eating[_pid] = false;
     taken[second] = false;
     taken[first] = false
  od
}

ltl first_eats { [] <> eating[0] }
