/* Uses a variable that is not declared. */
inline tally() {
  total++
}
