//! Small programs, each of which needs one of the methods.

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Sort};
use hence_logic::smtlib::{Scope, Sexp};
use hence_symbolic::invariants;
use hence_symbolic::problem::{Edge, Location, Problem};

use crate::{audit, facts, launcher, proves};

/// Written in SMT-LIB terms, with one choice `any`. All locations have all the variables.
struct Program {
    exprs: Arc<Exprs>,
    scope: Scope,
    variables: Vec<Expr>,
    any: Expr,
    edges: Vec<Edge>,
}

impl Program {
    fn new(names: &str, sort: Sort) -> Self {
        let exprs = Arc::<Exprs>::default();
        let (scope, any) = (Scope::new(exprs.clone()), exprs.variable("any", sort));
        let mut program = Self { exprs, scope, variables: Vec::new(), any, edges: Vec::new() };
        program.scope.bind("any", any);
        names.split(' ').fold(program, |program, name| program.with(name, sort))
    }

    fn with(mut self, name: &str, sort: Sort) -> Self {
        let variable = self.exprs.variable(name, sort);
        self.scope.bind(name, variable);
        self.variables.push(variable);
        self
    }

    fn terms(&mut self, text: &str) -> Vec<Expr> {
        Sexp::parse_all(text).unwrap().iter().map(|term| self.scope.term(term).unwrap()).collect()
    }

    fn edge(mut self, ends: [Option<usize>; 2], guard: &str, values: &str) -> Self {
        let ([source, target], guard, values) = (ends, self.terms(guard)[0], self.terms(values));
        self.edges.push(Edge { source, target, choices: vec![self.any], guard, values });
        self
    }

    fn start(self, guard: &str, values: &str) -> Self {
        self.edge([None, Some(0)], guard, values)
    }

    fn step(self, source: usize, target: usize, guard: &str, values: &str) -> Self {
        self.edge([Some(source), Some(target)], guard, values)
    }

    fn problem(&self) -> Problem {
        let count = self.edges.iter().filter_map(|edge| edge.target).max().unwrap() + 1;
        let locations = vec![Location { variables: self.variables.clone() }; count];
        Problem::new(self.exprs.clone(), locations, self.edges.clone(), Vec::new())
    }

    fn rules_out(self, location: usize, failure: &str) -> bool {
        proves(&self.edge([Some(location), None], failure, "").problem())
    }

    /// Asserts that with no property to go by, the invariants of `location` imply each of `wanted`.
    /// Returns how many there are.
    fn finds(mut self, location: usize, wanted: &str) -> usize {
        let problem = self.problem();
        invariants::generate(&problem, &launcher()).unwrap();
        audit(&problem, &[]);
        let found = facts(&problem, location);
        let mut solver = launcher().start(&self.exprs).unwrap();
        found.iter().for_each(|&fact| solver.assert(fact));
        for (index, condition) in self.terms(wanted).into_iter().enumerate() {
            assert!(!solver.check(&[self.exprs.not(condition)]).unwrap(), "{index} of {wanted}");
        }
        found.len()
    }
}

#[test]
fn equalities_and_bounds_come_without_redundancy() {
    let program = Program::new("i x n", Sort::Int).start("(>= any 0)", "0 5 any");
    let program = program.step(0, 0, "(< i n)", "(+ i 1) (+ x 3) n");
    assert_eq!(program.finds(0, "(= x (+ 5 (* 3 i))) (<= 0 i) (<= i n)"), 3);
}

#[test]
fn the_example_of_cousot_and_halbwachs() {
    Program::new("i j", Sort::Int)
        .start("true", "2 0")
        .step(0, 0, "true", "(+ i 4) j")
        .step(0, 0, "true", "(+ i 2) (+ j 1)")
        .finds(0, "(<= 0 j) (<= (+ (* 2 j) 2) i) (= (mod (+ i (* 2 j)) 4) 2)");
}

#[test]
fn an_inner_loop_keeps_the_bounds_of_the_outer_one() {
    Program::new("i j", Sort::Int)
        .start("true", "0 0")
        .step(0, 1, "(< i 100)", "i 0")
        .step(1, 1, "(< j i)", "i (+ j 1)")
        .step(1, 0, "(>= j i)", "(+ i 7) j")
        .step(0, 2, "(>= i 100)", "i j")
        .finds(2, "(= i 105) (<= j 99)");
}

#[test]
fn a_location_that_is_never_reached_has_the_invariant_false() {
    let program = Program::new("x", Sort::Int).start("true", "0").step(0, 0, "true", "(+ x 2)");
    assert_eq!(program.step(0, 1, "(= x 1001)", "x").finds(1, "false"), 1);
}

#[test]
fn strict_bounds_stay_strict_over_the_reals() {
    Program::new("x y", Sort::Real)
        .start("(> any 0.0)", "any 0.0")
        .step(0, 0, "(>= any 0.0)", "(+ x (* 3.0 any)) (+ y any)")
        .step(0, 0, "true", "(+ x 0.5) y")
        .finds(0, "(> x (* 3.0 y)) (>= y 0.0)");
}

fn up_and_down() -> Program {
    let values = "(+ x 1) (ite (<= x n) (+ y 1) (- y 1)) n";
    let program = Program::new("x y n", Sort::Int).start("(>= any 0)", "0 0 any");
    program.step(0, 0, "(or (<= x n) (> y 0))", values)
}

#[test]
fn a_loop_with_two_phases_is_bounded_and_no_more_tightly_than_is_true() {
    assert!(up_and_down().rules_out(0, "(> x (+ (* 2 n) 2))"));
    assert!(!up_and_down().rules_out(0, "(> x (+ (* 2 n) 1))"));
}

#[test]
fn phases_that_are_not_convex_together_are_kept_apart() {
    let program = Program::new("a b c", Sort::Int).start("(>= any 0)", "0 any 0");
    let program = program.step(0, 0, "true", "(+ a 1) b (ite (= b (div a 500)) (+ c 1) c)");
    assert!(program.rules_out(0, "(and (> a (* 500 (+ b 1))) (distinct c 500))"));
}

#[test]
fn phases_that_repeat_are_counted_by_a_quotient() {
    let values = "(+ x 1) (ite (< (mod x 20) 10) (+ y 1) y) (ite (< (mod x 20) 10) z (+ z 1))";
    let program = Program::new("x y z", Sort::Int).start("true", "0 0 0");
    assert!(program.step(0, 0, "true", values).rules_out(0, "(and (= (mod x 20) 0) (< y z))"));
}

#[test]
fn the_rounds_of_short_loops_are_kept_apart() {
    let program = Program::new("i j a b", Sort::Int)
        .start("true", "0 0 1 1")
        .step(0, 0, "(< i 3)", "(+ i 1) j (+ a b) b")
        .step(0, 0, "(< j 3)", "i (+ j 1) a (+ a b)");
    assert!(program.rules_out(0, "(> a 21)"));
}

#[test]
fn an_enumeration_is_found_among_the_reals() {
    let program = Program::new("x", Sort::Real).start("true", "1.0");
    let program = program.step(0, 0, "(< x 3.0)", "(* 2.0 x)");
    program.finds(0, "(or (= x 1.0) (= x 2.0) (= x 4.0))");
}

#[test]
fn a_flag_decides_the_parity() {
    let program = Program::new("x", Sort::Int).with("odd", Sort::Bool).start("true", "0 false");
    let program = program.step(0, 0, "true", "(+ x 1) (not odd)");
    program.finds(0, "(= odd (= (mod x 2) 1))");
}

#[test]
fn arrays_and_bit_vectors_do_not_stand_in_the_way() {
    let program = Program::new("i j", Sort::Int);
    let array = program.exprs.array_sort(Sort::Int, Sort::Int);
    let program = program
        .with("a", array)
        .with("b", Sort::Bits(4))
        .start("true", "0 0 ((as const (Array Int Int)) 0) #x0")
        .step(0, 0, "(> (select a i) 0)", "(+ i 1) (+ j 2) a (bvadd b #x1)")
        .step(0, 0, "(= b #x0)", "(+ i 1) (+ j 3) (store a any 1) b");
    program.finds(0, "(<= (* 2 i) j) (<= j (* 3 i))");
}
