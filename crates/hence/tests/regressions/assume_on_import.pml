/* hence check assume_on_import.pml => small violated */
byte n;
active proctype P() { if :: n = 1 :: n = 2 fi }
ltl small { [] (n < 2) }
ltl zero { [] (n == 0) }
