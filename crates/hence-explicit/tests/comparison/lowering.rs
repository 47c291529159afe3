//! A lowered program must have the steps and the verdicts that the plain interpreter gives it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use hence_compile::{Lowered, lower};
use hence_explicit::check_system;
use hence_formats::ReadOptions;
use hence_logic::fol::{Expr, Value};
use hence_model::system::{self, Attempt, Claim, Command, FailureKind, Outcome};
use hence_model::{Budget, Fairness, Interpreter, Program, Requirement, State};

use crate::generator::Generator;
use crate::graph::{Demand, explore, has_cycle};
use crate::reference::Reference;
use crate::{PLAIN, fairness, read, read_with, seeds};

const MOST_STATES: usize = 200;

/// Runs a program and its system side by side.
struct Twins<'a> {
    interpreter: Interpreter<'a>,
    lowered: &'a Lowered,
}

type Pair = (State, system::State);

impl Twins<'_> {
    fn take(&self, state: &system::State, command: &Command) -> system::State {
        let Attempt::Taken(next) = self.lowered.system.attempt(state, command, &[]) else {
            panic!("a transition whose guard is true cannot be taken");
        };
        next
    }

    fn value(&self, state: &system::State, name: &str) -> Option<Value> {
        let system = &self.lowered.system;
        state[system.variables.iter().position(|it| system.exprs.name(it.symbol) == name)?].clone()
    }

    fn failures(&self, goal: usize, state: &system::State) -> Vec<FailureKind> {
        let Claim::Safe(failures) = &self.lowered.system.goals[goal].claim else { panic!() };
        let mut valuation = self.lowered.system.valuation(state);
        let found = failures.iter().filter(|it| valuation.truth(it.command.guard).unwrap());
        found.map(|failure| failure.kind).collect()
    }

    /// Where whole steps of the system lead, with its moves made in the program, and the failures of
    /// `assertions` on the way.
    fn steps(&self, start: &Pair) -> (Vec<Pair>, Vec<FailureKind>) {
        let system = &self.lowered.system;
        let (mut ends, mut failures) = (Vec::new(), Vec::new());
        explore(start.clone(), usize::MAX, |(here, state)| {
            failures.extend(self.failures(0, state));
            let (mut valuation, mut inner) = (system.valuation(state), Vec::new());
            let transitions = system.transitions.iter().enumerate();
            let enabled: Vec<_> =
                transitions.filter(|it| valuation.truth(it.1.command.guard).unwrap()).collect();
            assert!(enabled.len() == 1 || enabled[enabled.len() - 1].1.name != "halt");
            for (index, transition) in enabled.into_iter().filter(|it| it.1.name != "halt") {
                let there =
                    self.lowered.moves(index).iter().try_fold(here.clone(), |here, &next| {
                        assert!(self.interpreter.moves(&here).contains(&next), "no move: {next:?}");
                        self.interpreter.apply(&here, next).map(|effect| effect.state)
                    });
                let next = self.take(state, &transition.command);
                match (there, self.value(&next, "control").is_none_or(|it| it == Value::number(0)))
                {
                    (there, true) => ends.push((there.unwrap(), next)),
                    (Ok(there), false) => inner.push(((there, next), ())),
                    // The system finds out one transition later that an indivisible step blocks.
                    (Err(_), false) => failures.extend(self.failures(0, &next)),
                }
            }
            inner
        });
        (ends, failures)
    }

    /// Whether a move of a step from here fails an assertion or has a run-time error.
    fn fails(&self, state: &State) -> bool {
        let mut fails = false;
        explore(state.clone(), usize::MAX, |here| {
            let effects =
                self.interpreter.moves(here).into_iter().map(|it| self.interpreter.apply(here, it));
            let effects: Vec<_> = effects.collect();
            fails |= effects.iter().any(|it| !it.as_ref().is_ok_and(|it| it.failed.is_none()));
            let states = effects.into_iter().flatten().map(|effect| (effect.state, ()));
            states.filter(|(state, ())| state.control.is_some()).collect()
        });
        fails
    }

    /// Returns how many states were compared.
    fn compare(&self) -> usize {
        let (system, program) = (&self.lowered.system, self.interpreter.program);
        let start = self.take(&system.no_state(), &system.starts[0]);
        let (mut images, mut sources) = (HashMap::new(), HashMap::new());
        explore((self.interpreter.initial().unwrap(), start), MOST_STATES, |pair| {
            let (here, state) = pair;
            assert_eq!(images.insert(here.clone(), state.clone()), None, "two images");
            assert_eq!(sources.insert(state.clone(), here.clone()), None, "two sources");
            for variable in program.globals.variables.iter().map(|&id| program.variable(id)) {
                for (element, &value) in
                    here.globals[variable.offset..][..variable.size()].iter().enumerate()
                {
                    let image = self.value(state, &variable.element_name(element));
                    assert!(image.is_none_or(|it| {
                        [Value::number(value), (value == 1).into()].contains(&it)
                    }));
                }
            }
            let (ends, failures) = self.steps(pair);
            let is_stuck = self.failures(1, state).contains(&FailureKind::Deadlock);
            assert_eq!(is_stuck, self.interpreter.is_deadlock(here));
            // Otherwise the population is outgrown, and the system says so.
            if !failures.contains(&FailureKind::Condition) {
                let expected = self.interpreter.steps(here).into_iter().map(|step| step.target);
                let found: HashSet<State> = ends.iter().map(|(there, _)| there.clone()).collect();
                assert_eq!(found, expected.collect(), "from {here:?}");
                assert_eq!(!failures.is_empty(), self.fails(here), "from {here:?}");
            }
            ends.into_iter().map(|end| (end, ())).collect()
        });
        images.len()
    }
}

fn compare_steps(text: &str) -> usize {
    let program = read(text);
    let lowered = lower(&program, &Budget::unlimited()).unwrap();
    lowered.system.validate().unwrap();
    Twins { interpreter: Interpreter::new(&program), lowered: &lowered }.compare()
}

/// The verdict by way of the system or why there is none, and how often that was widened. A counterexample has passed the
/// audit of the program.
fn verdict(
    program: &Program,
    goal: usize,
    fairness: Option<Fairness>,
) -> (Result<bool, String>, usize) {
    let budget = Budget::unlimited();
    let plain = lower(program, &budget).unwrap();
    let focus = plain.focus_for(program, &[goal], fairness);
    let mut lowered = plain.refocus(program, focus, &budget).unwrap();
    lowered.system.validate().unwrap();
    for widenings in 0.. {
        let system = &lowered.system;
        let path =
            match check_system(system, &[&system.goals[goal]], &PLAIN, &budget).remove(0).outcome {
                Outcome::Exhausted => return (Ok(true), widenings),
                Outcome::Violated { path, .. } => path,
                Outcome::Unknown(why) => return (Err(why), widenings),
                other => panic!("{other:?}"),
            };
        if let Some(wider) = lowered.widen(program, goal, &path, &budget).unwrap() {
            lowered = wider;
            continue;
        }
        let audit = |trace| {
            hence_audit::audit(program, &program.properties[goal], fairness, trace, &budget)
                .unwrap()
        };
        return (lowered.trace(program, goal, &path).map(audit).map(|_| false), widenings);
    }
    unreachable!()
}

#[test]
fn equal_successors() {
    let compare = |seed| {
        println!("seed {seed}");
        compare_steps(&Generator::model(seed))
    };
    assert!(seeds(3000..3080).map(compare).sum::<usize>() > 3000, "the models test too little");
}

/// Whether some step from one of `states` has a run-time error, or can go round a loop.
fn may_stall(program: &Program, states: &[State]) -> bool {
    let interpreter = Interpreter::new(program);
    states.iter().any(|state| {
        let mut has_error = false;
        let inner = explore(state.clone(), usize::MAX, |here| {
            let effects = interpreter.moves(here).into_iter().map(|it| interpreter.apply(here, it));
            let effects = effects.inspect(|effect| has_error |= effect.is_err()).flatten();
            effects.filter(|it| it.state.control.is_some()).map(|it| (it.state, ())).collect()
        });
        has_error || has_cycle(&inner.unwrap().1, &[Demand::new(|_| true, |_, _| true)])
    })
}

/// Compares the verdicts on the properties that `is_wanted`. An automaton must mean what the formula
/// `same` does. Only the two limits of steps that are cut excuse an unknown verdict.
fn compare_verdicts(
    usual: Range<u64>,
    model: impl Fn(u64) -> Program,
    is_wanted: impl Fn(&Requirement) -> bool,
    fairness: impl Fn(u64) -> Option<Fairness>,
) {
    let (mut held, mut violated, mut excused) = (0, 0, 0);
    for seed in seeds(usual) {
        let (program, fairness) = (model(seed), fairness(seed));
        let goals = program.properties.iter().enumerate().filter(|it| is_wanted(&it.1.requirement));
        let goals: Vec<_> = goals.collect();
        let reference = goals.first().and_then(|_| Reference::new(&program, MOST_STATES));
        let Some(reference) = reference else { continue };
        for (goal, property) in goals {
            println!("seed {seed}, `{}`, {fairness:?}", property.name);
            let meant = match property.requirement {
                Requirement::Automaton(_) => {
                    program.properties.iter().find(|it| it.name == "same").unwrap()
                }
                _ => property,
            };
            match verdict(&program, goal, fairness).0 {
                Ok(true) => {
                    assert!(reference.holds(&meant.requirement, fairness), "wrongly holds");
                    held += 1;
                }
                Ok(false) => violated += 1,
                Err(why) => {
                    let stalls = why.contains("may never be completed")
                        && may_stall(&program, &reference.states);
                    let is_cut =
                        lower(&program, &Budget::unlimited()).unwrap().settled != Expr::TRUE;
                    assert!(is_cut && (stalls || why.contains("where runs end")), "{why}");
                    excused += 1;
                }
            }
        }
    }
    println!("{held} hold, {violated} are violated, {excused} are unknown for a reason");
    assert!(held.min(violated) > 10, "the models test too little");
}

fn generated(seed: u64) -> Program {
    read(&Generator::model(seed))
}

#[test]
fn equal_verdicts() {
    compare_verdicts(3100..3160, generated, |_| true, |_| None);
}

#[test]
fn equal_verdicts_under_fairness() {
    let is_live = |it: &_| matches!(it, Requirement::Temporal(_));
    compare_verdicts(3200..3260, generated, is_live, |seed| Some(fairness(seed)));
}

#[test]
fn equal_verdicts_on_never_claims() {
    // Without its label, a claim is matched only by coming to its end.
    let model = |seed| match seed % 7 {
        0..3 => read(&Generator::model(seed).replace("accept: do", "do")),
        _ => generated(seed),
    };
    let is_claim = |it: &_| matches!(it, Requirement::Never(_));
    compare_verdicts(3300..3600, model, is_claim, |seed| (seed % 5 < 2).then(|| fairness(seed)));
}

#[test]
fn equal_verdicts_on_automata() {
    const AUTOMATA: [(&str, &str); 3] = [
        ("<> [] !b", "State: 0 [t] 0 [!0] 1 State: 1 {0} [!0] 1"),
        ("[] (b -> <> a)", "State: 0 {0} [!0 | 1] 0 [0 & !1] 1 State: 1 [1] 0 [!1] 1"),
        ("[] (b -> X !a)", "State: 0 {0} [!0] 0 [t] 1 State: 1 {0} [!0 & !1] 0 [!1] 1"),
    ];
    let model = |seed| {
        let (formula, body) = AUTOMATA[(seed / 6 % 3) as usize];
        let file = tempfile::NamedTempFile::new().unwrap();
        let header = r#"HOA: v1 States: 2 Start: 0 AP: 2 "b" "a" Acceptance: 1 Inf(0)"#;
        std::fs::write(&file, format!("{header} --BODY-- {body} --END--")).unwrap();
        let options = ReadOptions { automaton: Some(file.path().into()), ..Default::default() };
        read_with(&format!("{}ltl same {{ {formula} }}", Generator::model(seed)), &options)
    };
    let is_automaton = |it: &_| matches!(it, Requirement::Automaton(_));
    compare_verdicts(3600..3740, model, is_automaton, |seed| {
        (seed % 5 < 2).then(|| fairness(seed))
    });
}

/// Without fairness, and then with each kind that `fairness` gives for 2, 1, 0 and 3: weak and strong
/// for processes, and weak and strong for transitions.
fn verdicts_by_fairness(text: &str) -> [bool; 5] {
    let program = read(text);
    let (goal, reference) = (program.properties.len() - 1, Reference::new(&program, 999).unwrap());
    [None, Some(2), Some(1), Some(0), Some(3)].map(|seed| {
        let fairness = seed.map(fairness);
        let holds = reference.holds(&program.properties[goal].requirement, fairness);
        assert_eq!(verdict(&program, goal, fairness).0, Ok(holds), "{fairness:?}");
        holds
    })
}

#[test]
fn a_step_takes_each_task_that_has_a_part_in_it() {
    let receiver = "chan c = [0] of { bit }; bit done;
        active proctype S() { do :: c!0 od }
        active proctype R() { do :: c?0 :: done = 1 od }
        ltl { <> done }";
    assert_eq!(verdicts_by_fairness(receiver), [false, false, false, true, true]);
    let cut = "bit on, done; byte n;
        active proctype P() {
          do :: atomic { on = !on; n = 0; do :: n < 2 -> n++ :: else -> break od; n = 0 } od
        }
        active proctype Q() { CONDITION; done = 1 }
        never { accept: do :: !done od }";
    let verdicts = |condition| verdicts_by_fairness(&cut.replace("CONDITION", condition));
    assert_eq!(verdicts("n == 0"), [false, true, true, true, true]);
    assert_eq!(verdicts("on"), [false, false, true, false, true]);
}

#[test]
fn a_never_claim_sees_each_state_once_and_the_last_for_ever() {
    for (claim, holds) in [
        ("n == 0; n == 1; n == 2; n == 2; timeout", false),
        ("n == 0; n == 0", true),
        ("do :: assert(n < 2) od", false),
        ("do :: a[n] == 0 od", false),
        ("do :: n == 0 :: n == 2 -> break od", true),
        ("do :: atomic { n < 3 -> n == 7; assert(false) } :: true od", true),
        ("do :: d_step { n < 3 -> n < 2 } od", false),
        ("byte k; do :: k < 3 -> k++ :: else -> break od; accept: do :: n == 2 od", false),
    ] {
        let text = format!("byte n, a[2]; active proctype P() {{ n++; n++ }} never {{ {claim} }}");
        assert_eq!(verdicts_by_fairness(&text), [holds; 5], "{claim}");
    }
}

#[test]
fn booleans_names_and_machine_words() {
    let states = compare_steps(
        "mtype = { red, green }; mtype light = red; bool flag; short s = 32766; int i = -7;
         byte processes; unsigned u : 3; chan c = [2] of { mtype, bool };
         active [2] proctype P() {
           byte pc;
           do
           :: l1: c!light,flag; light = green
           :: atomic { c?light,flag; flag = !flag; pc++; processes-- }
           :: d_step { s++; i = i * s / 3 ^ ~u; u = u - 3 | pc << 2; i = i % 1000 >> u }
           od
         }",
    );
    assert!(states > 50);
}

#[test]
fn a_process_that_the_guess_missed_gets_a_place() {
    let program = read(
        "byte n; proctype late() { n = 0; assert(false) }
         init { do :: n < 200 -> n++ :: else -> break od; run late() }
         ltl { <> [] (n == 200) } ltl { [] (n <= 200) }",
    );
    let verdicts: Vec<_> = (0..4).map(|goal| verdict(&program, goal, None)).collect();
    assert_eq!(verdicts, [false, true, false, true].map(|holds| (Ok(holds), 1)));
}

/// The run ends before the step, but the system has already begun it.
#[test]
fn a_cut_step_that_cannot_be_completed_proves_no_liveness() {
    let program = read(
        "byte n; active proctype P() { atomic { n = 1; do :: n < 3 -> n++ :: else -> break od; n = 1 / (3 - n) } }
         ltl { <> (n > 0) } ltl { [] (n == 0) } never { n == 0; n == 0; n == 0 }",
    );
    let verdict_on = |name| {
        let goal = program.properties.iter().position(|it| it.name == name).unwrap();
        verdict(&program, goal, None).0.ok()
    };
    assert_eq!(["ltl_0", "ltl_1", "never"].map(verdict_on), [None, Some(true), None]);
}
