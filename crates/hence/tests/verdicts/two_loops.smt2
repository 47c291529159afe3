; What one loop adds, the next takes away.
;
; hence check two_loops.smt2 => query holds
(declare-fun up (Int Int) Bool)
(declare-fun down (Int Int) Bool)
(assert (up 0 0))
(assert (forall ((i Int) (sum Int)) (=> (up i sum) (up (+ i 1) (+ sum 2)))))
(assert (forall ((i Int) (sum Int)) (=> (up i sum) (down i sum))))
(assert (forall ((i Int) (sum Int)) (=> (and (down i sum) (> i 0)) (down (- i 1) (- sum 2)))))
(assert (forall ((i Int) (sum Int)) (=> (and (down i sum) (< sum 0)) false)))
