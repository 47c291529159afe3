//! A path of the product with a loop that need not close, as formulas in which its choices are open.

use hence_logic::fol::{Expr, Exprs, Substitution, Valuation};
use hence_model::system::liveness::{Product, Round};
use hence_model::system::{Command, End, Path, Step};
use hence_solvers::smt::{Solver, Trouble};

use crate::attempt;
use crate::project::{implicant, observables, project};

/// For a query whose answer only guides the search.
const TICKS: u64 = 2_000_000;

/// A command, with a term for each of its choices.
pub(super) type OpenStep = (usize, Vec<Expr>);

pub(super) struct Cycle<'a> {
    pub exprs: &'a Exprs,
    pub product: &'a Product,
    pub solver: &'a mut Solver,
    /// The symbols of the variables, which stand for the state where the loop starts.
    pub before: Vec<Expr>,
    /// Their next values, which stand for the state where it ends.
    pub after: Vec<Expr>,
    /// The start and the steps before the loop, and that they lead to `before`.
    pub stem_steps: Vec<OpenStep>,
    pub stem: Expr,
    pub loop_steps: Vec<OpenStep>,
    pub round: Round,
    /// The values on the path.
    pub model: Valuation<'a>,
    /// The case of the loop that the path takes. They imply that it is a round from `before` to `after`.
    pub literals: Vec<Expr>,
}

impl<'a> Cycle<'a> {
    /// `None` unless the choices that `path` leaves open can make its loop a round, and `ends` true of the states
    /// before and after that.
    pub fn of(
        product: &'a Product,
        path: &Path,
        ends: Expr,
        solver: &'a mut Solver,
    ) -> Result<Option<Self>, Trouble> {
        let (system, exprs) = (&product.system, &*product.system.exprs);
        let End::Loop(length) = path.end else { unreachable!("it is a lasso") };
        let (before, after): (Vec<Expr>, Vec<Expr>) =
            system.variables.iter().map(|it| (it.symbol, it.next)).unzip();
        let mut given = Vec::new();
        let mut open = |step: &Step, command: &Command| {
            let choices = Vec::from_iter(command.choices.iter().map(|it| exprs.copy(it.symbol)));
            given.extend(choices.iter().zip(&step.choices).filter_map(|(&choice, value)| {
                Some(exprs.equal(choice, exprs.literal(value.as_ref()?, exprs.sort(choice))?))
            }));
            (step.command, choices)
        };
        let transitions = path.steps.iter().map(|it| (it, &system.transitions[it.command].command));
        let all = Vec::from_iter(
            [(&path.start, &system.starts[path.start.command])].into_iter().chain(transitions),
        );
        let mut stem_steps = Vec::from_iter(all.iter().map(|&(step, command)| open(step, command)));
        let loop_steps = stem_steps.split_off(1 + length);

        let (mut state, mut stem) = (before.clone(), Vec::new());
        for ((_, choices), (_, command)) in stem_steps.iter().zip(&all) {
            let unknowns = before.iter().copied().chain(command.choices.iter().map(|it| it.symbol));
            let mut here =
                Substitution::new(exprs, unknowns.zip(state.iter().chain(choices).copied()));
            stem.push(here.apply(system.allows(command)));
            state = here.all(&system.result(command));
            for value in state.iter_mut().filter(|it| !exprs.operands(**it).is_empty()) {
                let name = exprs.variable("value", exprs.sort(*value));
                stem.push(exprs.equal(name, std::mem::replace(value, name)));
            }
        }
        let equal =
            |a: &[Expr], b: &[Expr]| exprs.and(a.iter().zip(b).map(|(&a, &b)| exprs.equal(a, b)));
        let stem = exprs.and(stem.into_iter().chain([equal(&before, &state)]));
        let round =
            product.round(loop_steps.iter().map(|(command, choices)| (*command, &choices[..])));
        let whole = exprs.and(round.conditions.iter().copied().chain([
            system.is_state(),
            equal(&after, &round.result),
            ends,
        ]));

        let choices = stem_steps.iter().chain(&loop_steps).flat_map(|step| step.1.iter().copied());
        let wanted = observables(exprs, choices.chain([stem, whole, round.duration]));
        solver.declare(&wanted);
        if !solver.check(&[exprs.and(given.into_iter().chain([stem, whole]))])? {
            return Ok(None);
        }
        let mut model = solver.model(exprs, &wanted)?;
        Ok(implicant(exprs, whole, &mut model).map(|literals| Self {
            exprs,
            product,
            solver,
            before,
            after,
            stem_steps,
            stem,
            loop_steps,
            round,
            model,
            literals,
        }))
    }

    /// `false` also if the solver gives up.
    pub fn may_be(&mut self, conditions: impl IntoIterator<Item = Expr>) -> Result<bool, Trouble> {
        Ok(self.ask(self.exprs.and(conditions))? == Some(true))
    }

    /// `false` also if the solver gives up.
    pub fn follows(&mut self, premises: &[Expr], conclusion: Expr) -> Result<bool, Trouble> {
        let exprs = self.exprs;
        Ok(self.ask(exprs.and(premises.iter().copied().chain([exprs.not(conclusion)])))?
            == Some(false))
    }

    fn ask(&mut self, condition: Expr) -> Result<Option<bool>, Trouble> {
        Ok(attempt(self.solver.check_within(&[condition], TICKS))?.flatten())
    }

    /// What `formula`, in the case that the path takes, says of the start of the loop.
    pub fn at_start(&mut self, formula: Expr) -> Option<Vec<Expr>> {
        project(self.exprs, formula, &self.before.iter().copied().collect(), &mut self.model)
    }

    pub fn at_end(&mut self, formula: Expr) -> Option<Vec<Expr>> {
        project(self.exprs, formula, &self.after.iter().copied().collect(), &mut self.model)
    }

    pub fn between_ends(&mut self, formula: Expr) -> Option<Vec<Expr>> {
        let ends = self.before.iter().chain(&self.after).copied().collect();
        project(self.exprs, formula, &ends, &mut self.model)
    }
}
