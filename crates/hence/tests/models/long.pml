/* The failure is 200 moves away. */
byte count;
active proctype counter() {
  do
  :: assert(count < 100); count++
  od
}
