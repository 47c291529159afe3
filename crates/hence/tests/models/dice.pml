/* Throws a die for ever. */
byte face;
active proctype die() {
  do
  :: face = 1
  :: face = 2
  :: face = 3
  od
}
