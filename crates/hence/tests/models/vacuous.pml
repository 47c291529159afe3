/* Properties that hold for poor reasons, beside one that holds for a good one. */
byte level;
active proctype pump() {
  do
  :: level < 3 -> level++
  :: level == 3 -> level = 0
  :: level > 5 -> level = 1
  :: level > 9 -> assert(false)
  od
}
ltl drains { [] (level == 3 -> <> (level == 0)) }
ltl never_asked { [] (level == 4 -> <> (level == 9)) }
ltl never_still { (<> [] (level == 0)) -> <> (level == 9) }
