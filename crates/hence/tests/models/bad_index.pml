/* The last round writes beyond the array. */
byte slot[2], next;
active proctype filler() {
  do
  :: slot[next] = 7; next++
  od
}
