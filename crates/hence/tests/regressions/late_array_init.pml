/* Trap: the initialiser of a local array declared after a statement fills every element, not only the first. */
/* hence check late_array_init.pml => assertions holds */
byte round;
active proctype bank() {
  round = 1;
  byte credit[3] = 7;
  assert(credit[0] + credit[1] + credit[2] == 21)
}
