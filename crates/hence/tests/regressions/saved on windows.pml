/* Trap: spaces in the file name, a byte-order mark, CRLF inside a continued macro and a Latin-1 comment change nothing. */
/* hence check "saved on windows.pml" => assertions violated */
/* déjà vu */
#define TAKE(v) \
  v = v + 1
byte seats;
active [2] proctype booking() {
  seats == 0 -> TAKE(seats);
  assert(seats == 1)
}
