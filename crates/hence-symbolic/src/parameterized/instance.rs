//! One size of a parameterized system, as a system without maps, and the way back for its paths.
//!
//! Nothing here is trusted. A path is audited, and lemmas are proved, in the open system.

use hence_logic::fol::{Expr, Valuation};
use hence_model::system::{Claim, Command, End, Failure, Path, Step, System, Task, Transition};
use indexmap::IndexMap;

use super::builder::{Builder, Origin};
use super::expand::Expander;
use super::sizes::Size;

pub struct Instance {
    pub system: System,
    pub claim: Claim,
    starts: Vec<Origin>,
    transitions: Vec<Origin>,
    failures: Vec<Origin>,
}

impl Instance {
    pub fn new(open: &System, claim: &Claim, size: &Size) -> Self {
        Self::with_expander(open, claim, size, Vec::new()).0
    }

    /// With what turns other terms of the open system into terms of the instance. Only a solver
    /// can work with one that has [`Expander::strays`].
    pub(super) fn with_expander<'a>(
        open: &'a System,
        claim: &Claim,
        size: &Size,
        strays: Vec<Expr>,
    ) -> (Self, Expander<'a>) {
        let mut builder = Builder::new(open, claim, size);
        builder.expander.strays = strays;
        let (mut starts, mut transitions, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for (number, start) in open.starts.iter().enumerate() {
            for (command, origin) in builder.cases(number, start, 0) {
                builder.system.starts.push(command);
                starts.push(origin);
            }
        }
        let mut tasks = IndexMap::<(usize, Vec<Expr>), Task>::new();
        for (number, own) in open.transitions.iter().enumerate() {
            let indices = own.task.map_or(0, |task| open.tasks[task].indices);
            for (command, origin) in builder.cases(number, &own.command, indices) {
                let task = own.task.map(|task| {
                    let member = Task { indices: 0, ..open.tasks[task].clone() };
                    tasks.insert_full((task, origin.choices[..indices].to_vec()), member).0
                });
                let (name, text, actors) = (own.name.clone(), String::new(), Vec::new());
                builder.system.transitions.push(Transition {
                    name,
                    text,
                    span: own.span,
                    command,
                    actors,
                    task,
                });
                transitions.push(origin);
            }
        }
        builder.system.tasks = tasks.into_values().collect();
        builder.system.assumptions =
            open.assumptions.iter().map(|it| builder.formula(it)).collect();
        let claim = match claim {
            Claim::Safe(own) => {
                let mut cases = Vec::new();
                for (number, failure) in own.iter().enumerate() {
                    for (command, origin) in builder.cases(number, &failure.command, 0) {
                        cases.push(Failure { command, ..failure.clone() });
                        failures.push(origin);
                    }
                }
                Claim::Safe(cases)
            }
            Claim::Temporal(formula) => Claim::Temporal(builder.formula(formula)),
            _ => Claim::Unsupported("it has no instances".into()),
        };
        (Self { system: builder.system, claim, starts, transitions, failures }, builder.expander)
    }

    /// For each transition, the index with which it is taken, if any.
    pub(super) fn actors(&self) -> impl Iterator<Item = Option<Expr>> {
        let first = |origin: &Origin| origin.choices.first().copied();
        self.transitions
            .iter()
            .map(move |it| first(it).filter(|&it| self.system.exprs.is_literal(it)))
    }

    /// The path of the open system that `path` stands for, unless it has a recurrent set.
    pub fn original(&self, path: &Path) -> Option<Path> {
        let system = &self.system;
        let back = |step: &Step, command: &Command, origins: &[Origin]| {
            let chosen = command.choices.iter().zip(&step.choices);
            let chosen = chosen.filter_map(|(choice, value)| Some((choice.symbol, value.clone()?)));
            let (mut values, origin) =
                (Valuation::new(&system.exprs, chosen), &origins[step.command]);
            Step {
                command: origin.command,
                choices: origin.choices.iter().map(|&it| values.value(it)).collect(),
            }
        };
        let end = match (&path.end, &self.claim) {
            (End::Failure(step), Claim::Safe(failures)) => {
                End::Failure(back(step, &failures[step.command].command, &self.failures))
            }
            (End::Loop(_) | End::Open, _) => path.end.clone(),
            (End::Failure(_) | End::Recurrence(_) | End::Timelock(_), _) => return None,
        };
        let step = |it: &Step| back(it, &system.transitions[it.command].command, &self.transitions);
        let start = back(&path.start, &system.starts[path.start.command], &self.starts);
        Some(Path { start, steps: path.steps.iter().map(step).collect(), end })
    }
}
