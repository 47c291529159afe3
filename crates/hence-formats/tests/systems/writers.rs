//! What random systems do not have: odd names, rich sorts, fairness and size.

use hence_logic::fol::{Expr, Sort, Value};
use hence_logic::{Formula, Infix, Prefix};
use hence_model::Strength;
use hence_model::system::{
    Choice, Claim, Command, Domain, Failure, Goal, System, Task, Transition, VariableId,
};

use crate::support::Format::{self, Hence, Horn, Vmt};
use crate::support::{Explorer, formula, names, verdicts, verdicts_seeing, z3};

fn add_step(system: &mut System, command: Command, task: Option<usize>) {
    let (name, text, actors) = ("step".into(), String::new(), Vec::new());
    system.transitions.push(Transition { name, text, span: None, command, actors, task });
}

fn add_goal(system: &mut System, name: &str, claim: Claim) {
    system.goals.push(Goal { name: name.into(), description: String::new(), span: None, claim });
}

fn add_invariant(system: &mut System, name: &str, condition: Expr) {
    add_goal(system, name, Claim::Safe(vec![Failure::unless(&system.exprs, condition, None)]));
}

/// Counters of these names and this domain that start at 0.
fn counters(names: &[&str], domain: &Domain) -> System {
    let mut system = System::default();
    let mut start = Command::guarded(Expr::TRUE);
    for name in names {
        let id = system.declare(name, Sort::Int, domain.clone(), None);
        start.assignments.push((id, system.exprs.int(0)));
    }
    system.starts.push(start);
    system
}

fn increment(system: &System, index: usize) -> Command {
    let value = system.exprs.add(system.variables[index].symbol, system.exprs.int(1));
    Command { assignments: vec![(VariableId::new(index), value)], ..Command::guarded(Expr::TRUE) }
}

/// The verdict on the first goal that is not built in, without its name.
fn copied_verdict(format: Format, system: &System, seen: usize) -> String {
    let copy = format.read(format.write_all(system).unwrap().text).system();
    let all = verdicts_seeing(&copy, seen)
        .replace("assertions holds, ", "")
        .replace(", assertions holds", "");
    all[all.find("holds").or(all.find("fails")).unwrap()..].into()
}

#[test]
fn names_stay_text() {
    let odd = [
        "x",
        "x",
        "x.next",
        "a|b) (assert false",
        "`",
        "and",
        "let",
        "ltl.G",
        "1",
        "",
        "\n",
        ".part0",
        "skip",
        "len",
        "reachable",
        "-1",
    ];
    let mut system = counters(&odd, &Domain::between(0, 2));
    system.name = "one\n(assert false) }".into();
    let all = (0..odd.len()).flat_map(|index| increment(&system, index).assignments).collect();
    add_step(&mut system, Command { assignments: all, ..Command::guarded(Expr::TRUE) }, None);
    let below = system.exprs.less(system.variables[3].symbol, system.exprs.int(2));
    add_invariant(&mut system, "p\r(assert false);", below);
    for format in [Vmt, Horn, Hence] {
        assert_eq!(copied_verdict(format, &system, odd.len()), "fails at 2", "{format:?}");
    }
    assert_eq!(z3(&Horn.write_all(&system).unwrap().text), "unsat");
    assert_eq!(
        z3(&(Vmt.write_all(&system).unwrap().text + "(check-sat)")).lines().last(),
        Some("sat")
    );
}

#[test]
fn a_system_may_have_no_variable_or_no_step_or_no_start() {
    let mut empty = counters(&[], &Domain::default());
    add_invariant(&mut empty, "p", Expr::FALSE);
    let mut still = counters(&["x"], &Domain { high: Some(0.into()), ..Domain::default() });
    let is_zero = still.exprs.equal(still.variables[0].symbol, still.exprs.int(0));
    add_invariant(&mut still, "p", is_zero);
    let unborn = System { starts: Vec::new(), ..empty.clone() };
    for format in [Vmt, Horn, Hence] {
        assert_eq!(copied_verdict(format, &empty, 0), "fails at 0", "{format:?}");
        assert_eq!(copied_verdict(format, &still, 1), "holds", "{format:?}");
        assert_eq!(copied_verdict(format, &unborn, 0), "holds", "{format:?}");
    }
}

#[test]
fn a_case_with_no_choice_to_make_blocks_no_other() {
    let mut system = counters(&["x"], &Domain { high: Some(2.into()), ..Domain::default() });
    system.tasks.push(Task::new("both", Strength::Weak));
    let symbol = system.exprs.variable("c", Sort::Int);
    let mut stuck = Command::guarded(Expr::TRUE);
    stuck.choices.push(Choice { symbol, domain: Domain::between(1, 0) });
    stuck.assignments.push((VariableId::new(0), system.exprs.int(2)));
    let up = increment(&system, 0);
    add_step(&mut system, stuck, Some(0));
    add_step(&mut system, up, Some(0));
    let below = system.exprs.less(system.variables[0].symbol, system.exprs.int(2));
    add_invariant(&mut system, "p", below);
    for format in [Vmt, Horn, Hence] {
        assert_eq!(copied_verdict(format, &system, 1), "fails at 2", "{format:?}");
    }
}

fn fair_system() -> System {
    let mut system = counters(&["x", "y"], &Domain::between(0, 1));
    for (index, strength) in [Strength::Weak, Strength::Strong].into_iter().enumerate() {
        system.tasks.push(Task::new(format!("up{index}"), strength));
        let command = increment(&system, index);
        add_step(&mut system, command, Some(index));
    }
    add_step(&mut system, Command::guarded(Expr::TRUE), None);
    let (exprs, symbols) = (system.exprs.clone(), system.symbols());
    let [x, y] = [0, 1].map(|at| Formula::Atom(exprs.equal(symbols[at], exprs.int(1))));
    system.assumptions.push(Formula::infix(Infix::WeakUntil, x.clone(), y));
    add_goal(&mut system, "gets", Claim::Temporal(Formula::prefix(Prefix::Eventually, x)));
    add_goal(&mut system, "hard", Claim::Unsupported("it is timed".into()));
    system
}

#[test]
fn fairness_and_assumptions_become_premises_in_vmt() {
    let written = Vmt.write_all(&fair_system()).unwrap();
    assert_eq!(written.warnings[0].message, "the property `hard` is left out: it is timed");
    let copy = Vmt.read(written.text).system();
    assert_eq!(names(&copy), ["x", "y", "taken"]);
    let premises = [
        "(Release [(y == 1) (x == 1 || y == 1)])",
        "(Always (Eventually (x + 1 >= 0 && x + 1 <= 1 -> taken == 0)))",
        "Or([(Not (Always (Eventually (y + 1 >= 0 && y + 1 <= 1)))) (Always (Eventually (taken == 1)))])",
    ];
    let expected = format!("Or([(Not And([{}])) (Eventually (x == 1))])", premises.join(" "));
    assert_eq!(formula(&copy, "ltl0"), expected);
    let state = |values: [u8; 3]| values.map(Value::number).to_vec();
    let successors = Explorer::new(&copy, 3).successors(&state([0, 0, 7]));
    assert_eq!(successors, [[1, 0, 0], [0, 1, 1], [0, 0, 2]].map(state).into());
}

#[test]
fn fairness_and_assumptions_stay_in_the_language() {
    let copy = Hence.read(Hence.write_all(&fair_system()).unwrap().text).system();
    let tasks: Vec<_> = copy.tasks.iter().map(|task| (&*task.name, task.strength)).collect();
    assert_eq!(tasks, [("up0", Strength::Weak), ("up1", Strength::Strong)]);
    assert!(matches!(copy.assumptions[..], [Formula::Infix(Infix::WeakUntil, _)]));
    assert_eq!(formula(&copy, "gets"), "(Eventually (x == 1))");
    assert!(copy.transitions.iter().any(|each| each.command.is_idle()));
}

#[test]
fn horn_clauses_leave_temporal_properties_out() {
    let mut system = fair_system();
    assert!(Horn.write_all(&system).unwrap_err().message.contains("no such property"));
    add_invariant(&mut system, "p", Expr::TRUE);
    let warnings = Horn.write_all(&system).unwrap().warnings;
    assert_eq!(
        warnings[0].message,
        "the property `gets` is left out: Horn clauses state only safety"
    );
}

/// A system in which `n` counts to 2, with one invariant.
fn claiming(declarations: &str, invariant: &str) -> System {
    Vmt.read(format!(
        "(declare-const n Int) (define-fun .n () Int (! n :next m)) {declarations}
         (define-fun .w () (_ BitVec 3) ((_ int2bv 3) n))
         (define-fun .i () Bool (! (= n 0) :init true))
         (define-fun .t () Bool (! (and (< n 2) (= m (+ n 1))) :trans true))
         (define-fun .p () Bool (! {invariant} :invar-property 0))"
    ))
    .system()
}

const LIST: &str = "(declare-datatype List ((nil) (cons (head Int) (tail List))))";

#[test]
fn rich_sorts_keep_their_meaning() {
    for (invariant, verdict) in [
        ("(= (select (store ((as const (Array Int Int)) 5) 2 6) n) 5)", "fails at 2"),
        (
            "(distinct (seq.extract (seq.++ (seq.unit 1) (seq.unit n)) n 1) (as seq.empty (Seq Int)))",
            "fails at 2",
        ),
        ("(match (ite (> n 0) (cons n nil) nil) ((nil true) ((cons h t) (< h 2))))", "fails at 2"),
        ("(exists ((k Int)) (= n (* 2 k)))", "fails at 1"),
        ("(< (to_int (/ (- n) 3)) (- (/ 1 2)))", "fails at 0"),
        ("(or (= n 0) (> (div 2 n) 0))", "holds"),
        (
            "(and (= (bvudiv #b110 .w) (ite (= n 0) #b111 (bvlshr #b110 (bvsub .w #b001)))) (bvule (bvurem #b110 .w) #b110))",
            "holds",
        ),
        (
            "(and (distinct (bvsdiv #b110 .w) #b111) (bvsle (bvsmod #b110 .w) (bvsrem #b000 .w)))",
            "fails at 2",
        ),
        (
            "(bvult (concat #b0 ((_ extract 1 0) (bvneg (bvashr (bvnot .w) #b000)))) #b011)",
            "fails at 2",
        ),
        (
            "(< (bv2nat (bvor ((_ sign_extend 1) (bvshl .w #b001)) ((_ zero_extend 1) .w))) 9)",
            "fails at 2",
        ),
    ] {
        let system = claiming(LIST, invariant);
        assert_eq!(verdicts(&system), format!("invar0 {verdict}"), "{invariant}");
        // The reader of clauses cannot see that a `match` keeps each selector to its constructor.
        let is_read = |format: &Format| *format != Horn || !invariant.starts_with("(match");
        for format in [Vmt, Horn, Hence].into_iter().filter(is_read) {
            assert_eq!(copied_verdict(format, &system, 1), verdict, "{format:?} {invariant}");
        }
    }
}

#[test]
fn what_is_open_stays_open_or_is_refused() {
    let declarations = format!("{LIST} (declare-sort U 0) (declare-fun f (Int) Int)");
    for (invariant, verdict) in [
        ("(> (div 2 n) 0)", "fails at 0"),
        ("(= (mod 2 n) (mod (+ n 2) n))", "holds"),
        ("(= (seq.nth (seq.unit 1) n) 1)", "fails at 1"),
        ("(< (head (ite (< n 2) (cons n nil) nil)) 2)", "fails at 2"),
        ("(= (f n) (f 0))", "fails at 1"),
    ] {
        let system = claiming(&declarations, invariant);
        for format in [Vmt, Horn, Hence] {
            assert_eq!(copied_verdict(format, &system, 1), verdict, "{format:?} {invariant}");
        }
    }
    let counting = claiming(&declarations, "(or (< n 2) (forall ((u U) (v U)) (= u v)))");
    for format in [Vmt, Hence] {
        assert_eq!(copied_verdict(format, &counting, 1), "fails at 2", "{format:?}");
    }
    assert!(Horn.write_all(&counting).unwrap_err().message.contains("an uninterpreted sort"));
}

#[test]
fn the_text_is_linear_in_the_size_of_the_system() {
    const COUNT: usize = 800;
    let names: Vec<String> = (0..COUNT).map(|index| format!("x{index}")).collect();
    let mut system =
        counters(&Vec::from_iter(names.iter().map(String::as_str)), &Domain::default());
    let exprs = system.exprs.clone();
    let grow = |sum, x| exprs.ite(exprs.less(sum, x), exprs.add(sum, x), sum);
    let shared = system.symbols().into_iter().reduce(grow).unwrap();
    for index in 0..COUNT {
        let guard = exprs.less(shared, exprs.int(index));
        let command = Command { guard, ..increment(&system, index) };
        add_step(&mut system, command, None);
    }
    add_invariant(&mut system, "p", exprs.less(shared, exprs.int(5)));
    for format in [Vmt, Horn, Hence] {
        let text = format.write_all(&system).unwrap().text;
        assert!(text.len() < 600 * COUNT, "{format:?} takes {}", text.len());
        assert_eq!(format.read(text).system().variables.len(), COUNT);
    }
}
