use hence_formats::write::{show, show_value};
use hence_logic::fol::{Sort, Value};
use hence_logic::smtlib::{Scope, Sexp};
use hence_model::system::{Domain, Location, Process, System};

fn model() -> (System, Scope) {
    let mut system = System::default();
    let members = (0..).zip(["off", "slow", "fast", "stuck"].map(String::from)).collect();
    system.declare("mode", Sort::Int, Domain { members, ..Domain::between(0, 3) }, None);
    let counter = system.declare("pc", Sort::Int, Domain::between(0, 4), None);
    let location = |name: &str| Location { name: name.into(), ..Location::default() };
    let locations = ["idle", "wait", "crit", "exit", "end"].map(location).into();
    system.processes.push(Process { name: "P[1]".into(), counter, locations });
    let others = [("x", Sort::Int), ("y", Sort::Int), ("r", Sort::Real), ("w", Sort::Bits(4))];
    for (name, sort) in others.into_iter().chain([("b", Sort::Bool), ("a b\n", Sort::Bool)]) {
        system.declare(name, sort, Domain::default(), None);
    }
    let mut scope = Scope::new(system.exprs.clone());
    system.symbols().into_iter().for_each(|it| scope.bind(system.exprs.name(it), it));
    scope.bind("next", system.variables[2].next);
    let list = "(declare-datatype List ((nil) (cons (head Int) (tail List))))";
    assert!(scope.command(&Sexp::parse_all(list).unwrap()[0]).unwrap());
    (system, scope)
}

#[test]
fn expressions_read_as_people_write_them() {
    let (system, mut scope) = model();
    for (term, expected) in [
        ("(<= 1 (- x (* 2 y) 3))", "x - 2 * y - 3 >= 1"),
        ("(not (< (+ (- x) y) next))", "y - x >= x'"),
        ("(= (* 2 (+ x 1)) (- (+ x y)))", "2 * (x + 1) == -(x + y)"),
        ("(- (- x) (- y 1))", "-x - (y - 1)"),
        ("(* x (div y (mod x 2)))", "x * (y / (x % 2))"),
        ("(< (/ r 3) (+ x (- 0.25)))", "1.0 / 3 * r < real(x) - 0.25"),
        ("(or (distinct pc 2) (> x 0) (not b))", "P[1]@crit && b -> x > 0"),
        ("(not (and (= pc 2) (= mode 1)))", "!(P[1]@crit && mode == slow)"),
        ("(and (or b (<= pc 1)) (not (<= pc 0)))", "(b || P[1]@(idle | wait)) && !P[1]@idle"),
        ("(or (> mode 1) (< mode 3))", "mode in {fast, stuck} || mode != stuck"),
        ("(= (not b) (< x (ite b 1 y)))", "!b <-> x < (if b then 1 else y)"),
        ("(bvuge (bvand w (bvadd w #x1)) #x3)", "(w & (w + 1)) >= 3"),
        ("(and |a b\n| (forall ((x Int)) (> x next)))", "`a b_` && (forall x_2: int :: x' < x_2)"),
    ] {
        let expr = scope.term(&Sexp::parse_all(term).unwrap()[0]).unwrap();
        assert_eq!(show(&system, expr), expected);
    }
}

#[test]
fn large_shared_parts_are_shown_once() {
    let (system, _) = model();
    let exprs = &system.exprs;
    let tower = (0..40).fold(system.variables[2].symbol, |x, _| exprs.multiply(x, x));
    let text = show(&system, tower);
    assert!(text.starts_with("let t1 = x * x * (x * x) *") && text.len() < 1000, "{text}");
}

#[test]
fn values_have_the_names_of_the_model() {
    let (system, mut scope) = model();
    let of = |index: usize, value| {
        show_value(&system, system.variables[index].symbol, &Value::number(value))
    };
    assert_eq!(
        [of(0, 2), of(1, 2), of(2, 2), of(4, -2), of(1, 9)],
        ["fast", "crit", "2", "-2", "9"]
    );
    for (sort, term, expected) in [
        ("List", "(cons (- 1) nil)", "cons(-1, nil)"),
        ("(Seq Real)", "(seq.++ (seq.unit 0.05) (seq.unit (/ 2 3)))", "[0.05, 2.0 / 3]"),
        ("(Array Int Bool)", "(lambda ((i Int)) (= i 4))", "[_: int :: false][4 := true]"),
    ] {
        let sort = scope.sort(&Sexp::parse_all(sort).unwrap()[0]).unwrap();
        let value = scope.value(&Sexp::parse_all(term).unwrap()[0], sort).unwrap();
        assert_eq!(show_value(&system, system.exprs.variable("v", sort), &value), expected);
    }
}
