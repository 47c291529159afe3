/* The claim ends once the lamp is on. */
bool lamp;
active proctype switcher() { lamp = true; end: false }
never {
  do
  :: !lamp
  :: lamp -> break
  od
}
