/* A token passes twenty stations, if each is asked again and again. Nineteen are not enough.
 *
 * hence check twenty_assumptions.pml => justice holds, compassion holds, one_missing violated
 */
byte asked, token;
active proctype ring() {
  do
  :: select (asked : 0 .. 19);
     token = (token == asked -> token + 1 : token)
  od
}

#define JUST(n) ([] <> (asked == n))
#define COMPASSIONATE(n) ([] <> (token == n) -> [] <> (asked == n))
#define FOUR(fair, n) fair(n) && fair(n + 1) && fair(n + 2) && fair(n + 3)
#define SIXTEEN(fair) FOUR(fair, 0) && FOUR(fair, 4) && FOUR(fair, 8) && FOUR(fair, 12)

ltl justice { SIXTEEN(JUST) && FOUR(JUST, 16) -> <> (token == 20) }
ltl compassion { SIXTEEN(COMPASSIONATE) && FOUR(COMPASSIONATE, 16) -> <> (token == 20) }
ltl one_missing { SIXTEEN(JUST) && FOUR(JUST, 15) -> <> (token == 20) }
