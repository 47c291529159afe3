/* One run, which ends. */
byte count;
active proctype counter() {
  count++;
  count++
}
ltl bounded { [] (count <= 2) }
ltl returns { [] <> (count == 0) }
