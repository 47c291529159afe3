//! Reading, simplifying, evaluating and printing terms, compared with Z3 on random ones.

use std::process::Command;
use std::sync::Arc;

use fastrand::Rng;
use hence_logic::Budget;
use hence_logic::fol::{Constraint, Expr, Exprs, Op, Substitution, Valuation};
use hence_logic::smtlib::{Printer, Scope, Sexp};
use hence_solvers::smt::{Launcher, Program};

const LIST: &str = "(declare-datatypes ((Chain 0)) (((empty) (cons (first Int) (rest Chain)))))";

/// For each sort: its letter, its name, its literals, and its other terms with letters for holes.
const GRAMMAR: [(char, &str, &str, &str); 7] = [
    (
        'B',
        "Bool",
        "true,false",
        "(not B),(and B B B),(or B B),(=> B B B),(xor B B B),(= B B B),(ite B B B),(= I I),\
         (= (ite B 1 2) I),(< I I I),(<= I I),(> I R),(>= R R),(= R I),(distinct I I I),(is_int R),\
         (= W W),(bvult W W),(bvule W W),(bvugt W W),(bvuge W W),(bvslt W W),(bvsle W W),\
         (bvsgt W W),(bvsge W W),(= M M),(= Q Q),(= T T),((_ is cons) T),\
         (let ((b0 B) (b1 b0)) (and B (= b0 b1)))",
    ),
    (
        'I',
        "Int",
        "0,1,2,3,(- 1),(- 2),(- 7),18446744073709551617",
        "(+ I I I),(- I),(- I I I),(* I I),(* 2 I 3),(div I I),(mod I I),(rem I (- 3)),(abs I),\
         (ite B I I),(to_int R),(bv2nat W),(select M I),(seq.len Q),(seq.nth Q I),(first T),\
         (let ((i0 I)) (* i0 (+ i0 I)))",
    ),
    (
        'R',
        "Real",
        "0.0,1.0,0.5,(- 2.25),(/ 1 3)",
        "(+ R I),(- R R),(* R R),(/ R R),(/ R 4 2),(to_real I),(ite B R R),(+ R (ite B 1 0))",
    ),
    (
        'W',
        "(_ BitVec 4)",
        "#x0,#x1,#b0011,#x7,#x8,(_ bv13 4),#xf",
        "(bvnot W),(bvneg W),(bvand W W W),(bvor W W),(bvxor W W),(bvnand W W),(bvnor W W),\
         (bvxnor W W),(bvadd W W W),(bvsub W W),(bvmul W W),(bvudiv W W),(bvurem W W),(bvsdiv W W),\
         (bvsrem W W),(bvsmod W W),(bvshl W W),(bvlshr W W),(bvashr W W),((_ int2bv 4) I),\
         ((_ rotate_left 1) W),((_ rotate_right 7) W),((_ rotate_left 4) W),(ite B W W),\
         ((_ extract 5 2) (concat W W)),((_ sign_extend 2) ((_ extract 2 1) W)),\
         ((_ zero_extend 3) (bvcomp W W)),((_ repeat 2) ((_ extract 1 0) W))",
    ),
    (
        'M',
        "(Array Int Int)",
        "((as const (Array Int Int)) 0),(store ((as const (Array Int Int)) 1) 2 0)",
        "(store M I I),(ite B M M)",
    ),
    (
        'Q',
        "(Seq Int)",
        "(as seq.empty (Seq Int)),(seq.unit 1),(seq.++ (seq.unit 2) (seq.unit 0) (seq.unit 3))",
        "(seq.unit I),(seq.++ Q Q),(seq.extract Q I I),(seq.at Q I)",
    ),
    ('T', "Chain", "empty,(cons 1 empty)", "(cons I T),(rest T),(ite B T T)"),
];

fn pick(rng: &mut Rng, choices: &'static str) -> &'static str {
    rng.choice(choices.split(',').collect::<Vec<_>>()).unwrap()
}

/// Each sort has two variables, named after its letter.
fn random_term(rng: &mut Rng, letter: char, depth: u32) -> String {
    let &(_, _, literals, forms) = GRAMMAR.iter().find(|row| row.0 == letter).unwrap();
    match rng.u8(..if depth == 0 { 2 } else { 10 }) {
        0 => pick(rng, literals).into(),
        1 => format!("{}{}", letter.to_ascii_lowercase(), rng.u8(..2)),
        _ => {
            let form = pick(rng, forms);
            let fill = |c: char| match c.is_ascii_uppercase() {
                true => random_term(rng, c, depth - 1),
                false => c.to_string(),
            };
            form.chars().map(fill).collect()
        }
    }
}

fn read(scope: &mut Scope, text: &str) -> Expr {
    let term = scope.term(&Sexp::parse_all(text).unwrap()[0]);
    term.unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn scope(exprs: &Arc<Exprs>, script: &str) -> Scope {
    let mut scope = Scope::new(exprs.clone());
    for command in Sexp::parse_all(script).unwrap() {
        assert!(scope.command(&command).unwrap());
    }
    scope
}

/// Z3 must find each of the conditions true, after its definitions.
fn assert_valid(cases: &[(String, String)]) {
    let case = |(definitions, condition): &(String, String)| {
        format!("(push 1) {definitions} (assert (not {condition})) (check-sat) (pop 1)\n")
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, LIST.to_owned() + &cases.iter().map(case).collect::<String>()).unwrap();
    let mut z3 = Command::new(Program::locate(None).unwrap().path);
    let output =
        String::from_utf8(z3.arg("-smt2").arg(file.path()).output().unwrap().stdout).unwrap();
    for (answer, case) in output.lines().zip(cases) {
        assert_eq!(answer, "unsat", "{case:?}");
    }
    assert_eq!(output.lines().count(), cases.len());
}

#[test]
fn terms_mean_what_they_do_to_z3() {
    let (mut cases, mut evaluated) = (Vec::new(), 0);
    for seed in 0..150 {
        let (mut rng, exprs) = (Rng::with_seed(seed), Arc::<Exprs>::default());
        let (mut declarations, mut definitions, mut given) =
            (LIST.to_owned(), String::new(), vec![]);
        for (&(letter, sort, literals, _), index) in
            GRAMMAR.iter().flat_map(|row| [(row, 0), (row, 1)])
        {
            let (name, value) =
                (format!("{}{index}", letter.to_ascii_lowercase()), pick(&mut rng, literals));
            declarations += &format!("(declare-const {name} {sort})");
            definitions += &format!("(define-fun {name} () {sort} {value})");
            given.push((name, value));
        }
        let (mut scope, mut printer) =
            (scope(&exprs, &declarations), Printer::readable(exprs.clone()));
        let pairs: Vec<(Expr, Expr)> = given
            .iter()
            .map(|(name, value)| (read(&mut scope, name), read(&mut scope, value)))
            .collect();
        let value = |literal| Valuation::new(&exprs, []).value(literal).unwrap();
        let mut valuation = Valuation::new(&exprs, pairs.iter().map(|it| (it.0, value(it.1))));
        let mut conditions = Vec::new();
        for letter in "BBBBBBBBIIIIIRRWWWWWWWWWWMQQT".chars() {
            let text = random_term(&mut rng, letter, 1 + seed as u32 % 3);
            let term = read(&mut scope, &text);
            let mut forms = vec![term, Substitution::new(&exprs, pairs.clone()).apply(term)];
            forms.extend(Constraint::of(&exprs, term).map(|linear| linear.to_expr(&exprs)));
            if let Some(value) = valuation.value(term) {
                forms.push(exprs.literal(&value, exprs.sort(term)).unwrap());
                evaluated += 1;
            }
            let forms: Vec<String> = forms.into_iter().map(|form| printer.expr(form)).collect();
            conditions.push(format!("(= {text} {})", forms.join(" ")));
        }
        cases.extend(conditions.into_iter().map(|condition| (definitions.clone(), condition)));
    }
    assert!(evaluated > cases.len() * 3 / 4 && evaluated < cases.len());
    assert_valid(&cases);
}

#[test]
fn a_solver_gives_values_of_every_sort() {
    let exprs = Arc::<Exprs>::default();
    let mut scope = scope(&exprs, LIST);
    let launcher = Launcher::new(Arc::new(Program::locate(None).unwrap()), Budget::unlimited());
    let mut solver = launcher.start(&exprs).unwrap();
    let nested =
        ["(seq.unit (cons (- 4) empty))", "(store ((as const (Array Int Bool)) false) 3 true)"];
    for text in GRAMMAR.iter().flat_map(|row| row.2.split(',')).chain(nested) {
        let literal = read(&mut scope, text);
        let variable = exprs.variable("v", exprs.sort(literal));
        assert!(solver.check(&[exprs.equal(variable, literal)]).unwrap());
        let expected = Valuation::new(&exprs, []).value(literal).unwrap();
        assert_eq!(solver.values(&[variable]).unwrap(), [Some(expected)], "{text}");
    }
    let two = read(&mut scope, "2.0");
    let root = exprs.variable("root", exprs.sort(two));
    assert!(solver.check(&[exprs.equal(exprs.apply(Op::Multiply, &[root, root]), two)]).unwrap());
    assert_eq!(solver.values(&[root]).unwrap(), [None]);
}
