//! Random systems of one small variable, each with a goal of the form that a rule is for.

use fastrand::Rng;
use hence_logic::fol::{Expr, Exprs, Sort};
use hence_logic::{Formula, Infix, Prefix};
use hence_model::Strength;
use hence_model::system::random::temporal;
use hence_model::system::{
    Choice, Claim, Command, Domain, Failure, Goal, System, Task, Transition,
};

use crate::oracle;
use crate::proofs::Kind;

pub const VALUES: usize = 4;

/// Its first goal is to be proved, and the others are true.
pub struct Problem {
    pub system: System,
    /// How many `unless` the goal has.
    pub phases: usize,
}

/// That `term` is one of the values whose bits are set.
pub fn among(exprs: &Exprs, term: Expr, bits: usize) -> Expr {
    exprs
        .or((0..VALUES).filter(|at| bits >> at & 1 == 1).map(|at| exprs.equal(term, exprs.int(at))))
}

/// A function of `term`.
pub fn table(exprs: &Exprs, term: Expr, mut entry: impl FnMut() -> i64) -> Expr {
    let first = exprs.int(entry());
    (1..VALUES).fold(first, |rest, at| {
        exprs.ite(exprs.equal(term, exprs.int(at)), exprs.int(entry()), rest)
    })
}

impl Problem {
    pub fn new(kind: Kind, rng: &mut Rng) -> Self {
        let mut problem = Self { system: system(rng), phases: rng.usize(1..=2) };
        let claims = [
            problem.claim(kind, rng),
            problem.claim(Kind::Invariance, rng),
            problem.claim(Kind::Response, rng),
        ];
        for (at, claim) in claims.into_iter().enumerate() {
            if at == 0 || oracle::holds(&problem.system, &claim) {
                let name = format!("goal{at}");
                problem.system.goals.push(Goal {
                    name,
                    description: String::new(),
                    span: None,
                    claim,
                });
            }
        }
        problem
    }

    pub fn goal(&self) -> &Goal {
        &self.system.goals[0]
    }

    pub fn state(&self) -> Expr {
        self.system.variables[0].symbol
    }

    fn atom(&self, rng: &mut Rng) -> Expr {
        among(&self.system.exprs, self.state(), rng.usize(1..1 << VALUES))
    }

    /// Now and then it looks into the past.
    fn condition(&self, rng: &mut Rng) -> Formula<Expr> {
        use {Infix::*, Prefix::*};
        let [a, b] = [0; 2].map(|_| Formula::Atom(self.atom(rng)));
        match rng.usize(..40) {
            at @ 0..4 => Formula::prefix([Previously, WeakPreviously, Once, Historically][at], a),
            at @ 4..7 => Formula::infix([Since, BackTo, Trigger][at - 4], a, b),
            _ => a,
        }
    }

    fn claim(&self, kind: Kind, rng: &mut Rng) -> Claim {
        let [p, q, r] = [0; 3].map(|_| self.condition(rng));
        let (always, is_rare) = (|it| Formula::prefix(Prefix::Always, it), rng.u8(..4) == 0);
        let consequence = match kind {
            Kind::Validity if rng.bool() => return self.claim(Kind::Response, rng),
            Kind::Validity | Kind::Invariance | Kind::InvarianceDiagram if rng.bool() => {
                return Claim::Safe(vec![Failure::unless(
                    &self.system.exprs,
                    self.atom(rng),
                    None,
                )]);
            }
            Kind::Validity | Kind::Invariance | Kind::InvarianceDiagram => q,
            Kind::GeneralizedDiagram if is_rare => {
                let atoms = [0; 2].map(|_| self.atom(rng));
                return Claim::Temporal(temporal::formula(rng, &atoms, 2));
            }
            Kind::GeneralizedDiagram if rng.bool() => {
                return Claim::Temporal(Formula::prefix(Prefix::Eventually, always(q)));
            }
            Kind::BackTo if is_rare => Formula::prefix(Prefix::Historically, q),
            Kind::BackTo => Formula::infix(Infix::BackTo, q, r),
            Kind::Causality if is_rare => Formula::prefix(Prefix::Once, r),
            Kind::Causality => Formula::infix(Infix::Since, q, r),
            Kind::WaitFor | Kind::WaitForDiagram => (0..self.phases)
                .fold(r, |later, _| Formula::infix(Infix::WeakUntil, self.condition(rng), later)),
            _ if is_rare => Formula::infix(Infix::Until, q, r),
            _ => Formula::prefix(Prefix::Eventually, r),
        };
        let implication = Formula::infix(Infix::Implies, p, consequence);
        Claim::Temporal(if rng.u8(..8) == 0 { implication } else { always(implication) })
    }
}

fn system(rng: &mut Rng) -> System {
    let mut system = System::default();
    let (exprs, domain) = (system.exprs.clone(), Domain::between(0, VALUES - 1));
    let id = system.declare("s", Sort::Int, domain, None);
    let state = system.variable(id).symbol;
    system
        .starts
        .push(Command { assignments: vec![(id, exprs.int(0))], ..Command::guarded(Expr::TRUE) });
    let mut add = |command, task| {
        let (name, text) = (format!("t{}", system.transitions.len()), String::new());
        system.transitions.push(Transition {
            name,
            text,
            span: None,
            command,
            actors: Vec::new(),
            task,
        });
    };
    if rng.u8(..5) > 0 {
        add(Command::guarded(Expr::TRUE), None);
    }
    for _ in 0..rng.usize(2..=3) {
        let mut case = || {
            let guard = among(&exprs, state, rng.usize(1..1 << VALUES) | rng.usize(..1 << VALUES));
            (guard, table(&exprs, state, || rng.i64(0..VALUES as i64)))
        };
        let [(mut guard, mut value), other] = [case(), case()];
        let mut choices = Vec::new();
        if rng.u8(..4) == 0 {
            let symbol = exprs.variable("which", Sort::Int);
            let is_first = exprs.equal(symbol, exprs.int(0));
            (guard, value) =
                (exprs.ite(is_first, guard, other.0), exprs.ite(is_first, value, other.1));
            choices.push(Choice { symbol, domain: Domain::between(0, 1) });
        }
        let task = (rng.u8(..6) > 0).then(|| {
            let strength = if rng.bool() { Strength::Weak } else { Strength::Strong };
            // With an index it is uniformly fair.
            system
                .tasks
                .push(Task { indices: rng.usize(..=choices.len()), ..Task::new("task", strength) });
            system.tasks.len() - 1
        });
        add(Command { choices, guard, assignments: vec![(id, value)] }, task);
    }
    system
}
