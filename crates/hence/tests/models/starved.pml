/* Four reasons, chosen with -D, why a customer may never be served. */
bool open, done;
active proctype door() {
  do
  :: open = !open
#ifdef OWN_CHOICE
  :: done = true
#endif
  od
}
#if defined(ALWAYS_READY)
active proctype customer() { done = true }
#elif defined(SOMETIMES_READY)
active proctype customer() { atomic { open -> done = true } }
#elif defined(NEVER_READY)
active proctype customer() { open && !open -> done = true }
#endif
ltl served { <> done }
