/* Included by other models. */
inline expect(condition) {
  assert(condition)
}
active proctype idle() { end: false }
