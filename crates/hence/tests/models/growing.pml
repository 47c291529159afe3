/* The values of `tickets` fit in no small memory. */
int tickets;
bool open;
active proctype office() {
  do
  :: d_step { tickets++; open = !open }
  :: assert(tickets * tickets != 2)
  od
}
