//! Temporal formulas, against their definitions on random lassos.

use fastrand::Rng;
use hence_formats::ReadOptions;
use hence_logic::Word;
use hence_model::system::{Claim, System};

use crate::support::{claim, read_with, system};

const LENGTH: usize = 8;
const LOOP_START: usize = 5;

/// `p` and `q` at each position.
struct Lasso([[bool; 2]; LENGTH]);

impl Lasso {
    fn random(rng: &mut Rng) -> Self {
        Self([(); LENGTH].map(|()| [rng.u8(..4) > 0, rng.bool()]))
    }

    fn at(&self, position: usize) -> [bool; 2] {
        let beyond = position.saturating_sub(LOOP_START);
        self.0[position - beyond + beyond % (LENGTH - LOOP_START)]
    }

    fn satisfies(&self, system: &System, name: &str) -> bool {
        let Claim::Temporal(formula) = claim(system, name) else {
            panic!("`{name}` is not temporal")
        };
        let atom = |&atom: &_, position: usize| {
            let mut valuation = system.valuation(&self.at(position).map(|it| Some(it.into())));
            for (variable, next) in system.variables.iter().zip(self.at(position + 1)) {
                valuation.set(variable.next, next.into());
            }
            valuation.truth(atom).unwrap()
        };
        Word { length: LENGTH, loop_start: Some(LOOP_START) }.satisfies(formula, &atom).unwrap()
    }
}

#[test]
fn operators_with_windows() {
    const NOW: usize = 2;
    let mut rng = Rng::with_seed(1);
    let windows = [
        ("", 0, 20),
        ("[<= 2]", 0, 3),
        ("[< 1]", 0, 1),
        ("[< 0]", 0, 0),
        ("[1, 3]", 1, 4),
        ("[> 1]", 2, 20),
        ("[>= 3]", 3, 20),
    ];
    let operators = [
        "eventually",
        "always",
        "until",
        "unless",
        "releases",
        "once",
        "historically",
        "since",
        "backto",
    ];
    for (at, operator) in operators.into_iter().enumerate() {
        for ((window, from, to), strictly) in
            windows.into_iter().flat_map(|it| [(it, ""), (it, "strictly")])
        {
            let left = if [0, 1, 5, 6].contains(&at) { "" } else { "p" };
            let formula = format!("{left} {strictly} {operator}{window} q");
            let system = system(&format!("var p, q: bool; property f: next next ({formula});"));
            for _ in 0..12 {
                let (lasso, first) = (Lasso::random(&mut rng), usize::from(!strictly.is_empty()));
                let to = if at < 5 { to } else { to.min(NOW + 1) };
                let value = |atom: usize, far: usize| {
                    lasso.at(if at < 5 { NOW + far } else { NOW - far })[atom]
                };
                let mut window = from.max(first)..to;
                let until = window
                    .clone()
                    .any(|far| value(1, far) && (first..far).all(|near| value(0, near)));
                let expected = match operator {
                    "eventually" | "once" => window.any(|far| value(1, far)),
                    "always" | "historically" => window.all(|far| value(1, far)),
                    "until" | "since" => until,
                    "releases" => {
                        window.all(|far| value(1, far) || (first..far).any(|near| value(0, near)))
                    }
                    _ => until || (first..to).all(|far| value(0, far)),
                };
                assert_eq!(lasso.satisfies(&system, "f"), expected, "{formula} on {:?}", lasso.0);
            }
        }
    }
}

#[test]
fn spellings_that_mean_the_same() {
    let pairs = [
        ("p ~> q", "G (p -> F q)"),
        ("always p -> q", "([] p) -> q"),
        ("!p until q && p", "((!p) U q) && p"),
        ("always (p' -> q)", "[] (X p -> q)"),
        ("forall b: bool :: eventually always q != b", "false"),
        ("exists i: 0..2 :: always[i, i] q", "<>[<= 2] q"),
        ("if q then next p else settles", "q && X p || !q && F G p"),
        ("let n = 2 :: always[<= n] p", "p && X p && X X p"),
        // An error counts against the claim wherever it matters.
        ("always 1 / int_of(p) == 1", "G p"),
        ("!eventually 1 / int_of(p) == 7", "G p"),
        ("(eventually q) <-> 1 / int_of(p) == 1", "p && F q"),
    ];
    let mut rng = Rng::with_seed(2);
    for (long, short) in pairs {
        let model = format!(
            "fn int_of(b: bool): int = if b then 1 else 0;
            system S {{ var p, q: bool; let settles = eventually always p; property f: {long}; }}"
        );
        let system =
            read_with(&model, &ReadOptions { ltl: Some(short.into()), ..Default::default() })
                .system();
        for lasso in std::iter::repeat_with(|| Lasso::random(&mut rng)).take(60) {
            assert_eq!(lasso.satisfies(&system, "f"), lasso.satisfies(&system, "ltl"), "{long}");
        }
    }
}

#[test]
fn a_name_of_the_model_is_no_operator() {
    let options = ReadOptions {
        ltl: Some("G (F -> X F)".into()),
        invariant: Some("F".into()),
        ..Default::default()
    };
    let system = read_with("system S { var F, q: bool; }", &options).system();
    assert!(Lasso([[true; 2]; LENGTH]).satisfies(&system, "ltl"));
    assert_eq!(crate::support::violated(&system), "invariant");
}
