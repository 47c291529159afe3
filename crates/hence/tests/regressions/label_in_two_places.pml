/* An inline puts its label at each of its calls, and a statement may have two labels.
 *
 *     hence check label_in_two_places.pml => only_first violated
 */
byte calls;

inline call() {
  also: here: calls++
}

active proctype P() {
  call();
  call()
}

ltl only_first { [] (P@here -> calls == 0) }
