; A loop that counts down from 3, and is thought never to end.
(declare-fun looping (Int) Bool)
(declare-fun done (Int) Bool)
(assert (looping 3))
(assert (forall ((n Int)) (=> (and (looping n) (> n 0)) (looping (- n 1)))))
(assert (forall ((n Int)) (=> (and (looping n) (<= n 0)) (done n))))
(assert (forall ((n Int)) (=> (done n) false)))
