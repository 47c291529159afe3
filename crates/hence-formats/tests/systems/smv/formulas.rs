//! Temporal formulas, compared on random lassos.

use fastrand::Rng;
use hence_logic::fol::Value;
use hence_logic::{Branching, Formula, Paths, Window, Word};
use hence_model::system::{Claim, System, random};

use super::model;

const VARIABLES: &str = "VAR a : boolean; b : boolean; c : boolean;";

struct Lasso {
    states: Vec<[bool; 3]>,
    loop_start: usize,
}

impl Lasso {
    fn random(rng: &mut Rng) -> Self {
        let states: Vec<_> = (0..rng.usize(1..6)).map(|_| [(); 3].map(|()| rng.bool())).collect();
        Self { loop_start: rng.usize(..states.len()), states }
    }

    fn at(&self, position: usize) -> [bool; 3] {
        let (start, period) = (self.loop_start, self.states.len() - self.loop_start);
        self.states[if position < start { position } else { start + (position - start) % period }]
    }

    fn satisfies(&self, system: &System, goal: usize) -> bool {
        let Claim::Temporal(formula) = &system.goals[goal].claim else { panic!("it is not LTL") };
        let word = Word { length: self.states.len(), loop_start: Some(self.loop_start) };
        let state = |at: usize| self.states[at].map(|it| Some(Value::Bool(it)));
        word.satisfies(formula, &|&atom, at| system.valuation(&state(at)).truth(atom).unwrap())
            .unwrap()
    }
}

#[track_caller]
fn assert_equivalent(keyword: &str, pairs: &[(&str, &str)]) {
    let mut rng = Rng::with_seed(1);
    for (formula, plain) in pairs {
        let system = model(&format!("{VARIABLES} {keyword} {formula}; LTLSPEC {plain}"));
        for lasso in (0..200).map(|_| Lasso::random(&mut rng)) {
            assert_eq!(lasso.satisfies(&system, 0), lasso.satisfies(&system, 1), "{formula}");
        }
    }
}

#[test]
fn ltl() {
    let pairs = [
        ("G a = b & c", "(G (a <-> b)) & c"),
        ("!F a U b & c", "((!(F a)) U b) & c"),
        ("a U b U c", "(a U b) U c"),
        ("a V b", "!(!a U !b)"),
        ("X X (a T b)", "X X !(!a S !b)"),
        ("Z a xor X H b", "!(!Y !a <-> X !O !b)"),
        ("F [1,2] a", "X a | X X a"),
        ("G [0,1] a", "a & X a"),
        ("X (H [1,2] a & O [0,2] b)", "a & (b | X b)"),
        ("a U [1,2] b", "a & X (b | a & X b)"),
        ("a U [2 - 1, +oo) b", "a & X (a U b)"),
        ("X X (a S [1,2] b)", "X X a & (X b | X a & b)"),
        ("G [2,+oo) a | X O [1,+oo) b", "X X G a | b"),
        ("(X a) = (F b) & (G c) != a", "(X a <-> F b) & (G c xor a)"),
        ("(F a) ? X b : c", "F a & X b | G !a & c"),
    ];
    assert_equivalent("LTLSPEC", &pairs);
}

#[test]
fn psl() {
    let pairs = [
        ("always a -> eventually! b && c", "G (a -> F (b & c))"),
        ("never a == b", "G (a xor b)"),
        ("a until b", "(a U b) | G a"),
        ("a until! b", "a U b"),
        ("a until_ b", "(a U (a & b)) | G a"),
        ("a until!_ b", "a U (a & b)"),
        ("a before! b", "!b U (a & !b)"),
        ("a before_ b", "(!b U a) | G !b"),
        ("[a W b] & (X! c)", "((a U b) | G a) & X c"),
        ("next_e![1:2](a) | next[2](b)", "X a | X X (a | b)"),
        ("next_event(a)(b)", "(!a U (a & b)) | G !a"),
        ("next_event!(a)[2](b)", "!a U (a & X (!a U (a & b)))"),
        ("next_event_e(a)[1:2](b)", "G !a | (!a U (a & (b | X (G !a | (!a U (a & b))))))"),
        ("forall v in boolean : (a = v -> next b = v)", "a <-> X b"),
        ("forany n in {1:3} : F count(a, b, c) = n", "F (a | b | c)"),
        ("always {a; b} |=> {c[*]; a}!", "G (a & X b -> X X (c U a))"),
        ("{a} |-> {b[+]; c}", "a -> G b | b & X (b U c)"),
        ("never {a; [*]; b}", "G (a -> X G !b)"),
        ("{a[->2:inf]}(b)", "!a U (a & X G (a -> b)) | G !a"),
        ("{a[=1]; b}!", "!a U (a & X (!a U b))"),
        ("{{a} | {b}[*2]; c}!", "(a | b) & X (a | b) & X X c"),
        ("sequence {a[*]; b}", "a U b"),
        ("{{a; b} & {c}; a}!", "a & c & X b & X X a"),
        ("{a[*]; {b} && {b; c}}", "FALSE"),
        ("X a & b in c", "X ((a & b) = c)"),
        ("a & count(b, c) in {1, 2}", "a & (b | c)"),
        ("select(word1(a) :: word1(b), 1, 1) = 0ub1_1", "a"),
        ("{forall v in boolean : a | v; b}!", "a & X b"),
    ];
    assert_equivalent("PSLSPEC", &pairs);
}

/// From the position of its first state to those just after its last.
type Ends = Box<dyn Fn(&Lasso, usize) -> Vec<usize>>;

/// The text of a random sequence, and its meaning. The stars go round any loop.
fn sequence(rng: &mut Rng, depth: u8, is_bounded: bool) -> (String, Ends) {
    let variable = rng.usize(..3);
    let name = ["a", "b", "c"][variable];
    if depth == 0 {
        let counts = [("", 1, 1), ("[*0:2]", 0, 2), ("[*]", 0, 12), ("[+]", 1, 12)];
        let (text, least, most) = counts[rng.usize(..if is_bounded { 2 } else { 4 })];
        let ends = move |lasso: &Lasso, at: usize| {
            let run = (at..at + most).take_while(|&it| lasso.at(it)[variable]).count();
            (at + least..=at + run).collect()
        };
        return (format!("{{{name}{text}}}"), Box::new(ends));
    }
    let operator = rng.u8(..6);
    let [(left, first), (right, second)] =
        [rng.u8(..depth), depth - 1].map(|it| sequence(rng, it, is_bounded || operator > 3));
    let then = |part: &Ends, lasso: &Lasso, starts: Vec<usize>| {
        let ends = starts.into_iter().flat_map(|at| part(lasso, at));
        Vec::from_iter(std::collections::BTreeSet::from_iter(ends))
    };
    let (text, ends): (_, Ends) = match operator {
        0 => (format!("{left};{right}"), Box::new(move |it, at| then(&second, it, first(it, at)))),
        1 => (
            format!("{left}|{right}"),
            Box::new(move |it, at| [first(it, at), second(it, at)].concat()),
        ),
        2 => {
            let fused = move |lasso: &Lasso, at| {
                let lasts = first(lasso, at).into_iter().filter(|&end| end > at).map(|end| end - 1);
                lasts
                    .flat_map(|last| second(lasso, last).into_iter().filter(move |&end| end > last))
                    .collect()
            };
            (format!("{left}:{right}"), Box::new(fused))
        }
        4 | 5 => {
            let both = move |lasso: &Lasso, at| {
                let (ends, others) = (first(lasso, at), second(lasso, at));
                let pairs = ends.iter().flat_map(|&end| others.iter().map(move |&it| (end, it)));
                pairs.filter(|(a, b)| operator == 4 || a == b).map(|(a, b)| a.max(b)).collect()
            };
            (format!("{left}{}{right}", if operator == 4 { "&" } else { "&&" }), Box::new(both))
        }
        _ => {
            let repeated = move |lasso: &Lasso, at| {
                let twice = then(&first, lasso, first(lasso, at));
                [twice.clone(), then(&first, lasso, twice)].concat()
            };
            (format!("{left}[*2:3]"), Box::new(repeated))
        }
    };
    (format!("{{{text}}}"), ends)
}

#[test]
fn sequences_match_as_regular_expressions_do() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let (text, ends) = sequence(&mut rng, 2, false);
        let system = model(&format!("{VARIABLES} PSLSPEC {text}(c);"));
        for lasso in (0..20).map(|_| Lasso::random(&mut rng)) {
            let expected = ends(&lasso, 0).iter().all(|&end| end == 0 || lasso.at(end - 1)[2]);
            assert_eq!(lasso.satisfies(&system, 0), expected, "{text}");
        }
    }
}

#[test]
fn psl_beyond_ltl_and_ctl_is_refused_by_name() {
    let system = model(&format!(
        "{VARIABLES} PSLSPEC {{{{a; b}}[*]}}(c); PSLSPEC {{{{a[*]}} && {{b}}}}; PSLSPEC a abort b;
         PSLSPEC always EF a; PSLSPEC AG EF a;"
    ));
    let reason =
        |claim: &Claim| if let Claim::Unsupported(why) = claim { why.clone() } else { "".into() };
    let expected = [
        "PSL's unbounded repetition of a sequence is not supported",
        "PSL's conjunction of unbounded sequences is not supported",
        "PSL's `abort` is not supported",
        "PSL that mixes LTL and CTL is not supported",
        "",
    ];
    assert_eq!(Vec::from_iter(system.goals.iter().map(|it| reason(&it.claim))), expected);
}

#[test]
fn ctl() {
    let system = model(&format!("{VARIABLES} SPEC !EBG 1..2 a & A [ b | c U EX a ]"));
    let [a, b, c] = system.symbols()[..] else { panic!("three variables") };
    let window = Some(Window { first: 1, last: 2 });
    let next = Branching::Next(Paths::Some, Branching::Atom(a).into());
    let expected = Branching::And(vec![
        Branching::Always(Paths::Some, window, Branching::Atom(a).into()).negated(),
        Branching::Until(Paths::All, None, [Branching::Atom(system.exprs.or([b, c])), next].into()),
    ]);
    assert!(matches!(&system.goals[0].claim, Claim::Branching(it) if *it == expected));
}

#[test]
fn an_input_in_a_formula_is_that_of_the_coming_step() {
    let system = model("IVAR i : boolean; VAR x : boolean; TRANS next(x) = i LTLSPEC i");
    let record = &system.variables[1];
    assert!(
        matches!(system.goals[0].claim, Claim::Temporal(Formula::Atom(it)) if it == record.next)
    );
    assert!(record.is_record && random::levels(&system)[1].iter().all(|it| it[0] == it[1]));
}
