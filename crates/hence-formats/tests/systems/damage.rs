//! A damaged script is read or refused, and what is read can be written.

use fastrand::Rng;

use crate::support::Format;

const DECLARATIONS: &str = "(declare-datatypes ((T 0)) (((e) (k (f Int) (g T))))) \
    (define-sort M (K) (Array K (_ BitVec 4))) \
    (define-fun h ((a Real) (m (M Int))) Bool (bvult ((_ rotate_left 1) (select m (to_int a))) #x3))";

const VMT: &str = "(declare-fun x () Int) (declare-const t T) (declare-const m (M Int)) \
    (define-fun v () Int (! x :next y)) (define-fun i () Bool (! (<= 0 x 1.5) :init true)) \
    (define-fun s () Bool (! (let ((d (div x 2))) (ite (h d m) (= y (- d)) (distinct y 1))) :trans true)) \
    (define-fun p () Bool (! (match t ((e true) ((k a b) (> a x)))) :invar-property 0)) \
    (define-fun q () Bool (! (ltl.U (exists ((z Int)) (= y (* 2 z))) (ltl.X p)) :ltl-property 1))";

const HORN: &str = "(declare-fun p (Int T) Bool) (declare-fun q () Bool) (assert (p 0 e)) \
    (assert (forall ((x Int) (t T) (m (M Int))) (=> (and (p x t) (h x m)) (p (mod x 3) (k x t))))) \
    (assert (forall ((x Int) (t T)) (=> (and (p x t) ((_ is k) t)) (or q (< (f t) 2))))) \
    (assert (not q)) (check-sat)";

#[test]
fn no_damage_causes_a_panic() {
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for (format, model) in [(Format::Vmt, VMT), (Format::Horn, HORN)] {
        let text = format!("{DECLARATIONS} {model}");
        format.read(&text).system();
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let tokens: Vec<&str> = spaced.split_whitespace().collect();
        let mut words: Vec<&str> = tokens.iter().copied().filter(|it| !"()".contains(it)).collect();
        words.extend(["", "", "()", "0", "é", "|", "(as const T)", "(_ bv1 4)", "false", "-"]);
        for _ in 0..1000 {
            let (mut damaged, at) = (tokens.clone(), rng.usize(..tokens.len()));
            if !"()".contains(damaged[at]) || rng.u8(..10) == 0 {
                damaged[at] = rng.choice(&words).unwrap();
            } else {
                damaged.insert(at, rng.choice(&words).unwrap());
            }
            if let Some(system) = format.read(damaged.join(" ")).accepted() {
                Format::Vmt.read(Format::Vmt.write_all(&system).unwrap().text).system();
                accepted += 1;
            }
        }
    }
    assert!(accepted > 20, "{accepted}");
}
