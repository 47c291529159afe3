//! A system with all its commands split into ways, and the way back to its paths.

use hence_compile::ways::{Splitter, Way};
use hence_logic::fol::{Expr, Op, Sort};
use hence_model::system::{Claim, Goal, Step, System};

use super::starts::Starts;

/// How many parts of expressions may be copied. Where only a solver could decide the system anyway,
/// a search should not hold it up.
const EFFORT: usize = 6_000_000;
const PASSING_EFFORT: usize = 400_000;
/// Likewise, how many initial states there may be.
const MOST_STARTS: u64 = 1 << 26;
const MOST_PASSING_STARTS: u64 = 1 << 14;

pub struct Split<'a> {
    pub system: &'a System,
    pub starts: Starts,
    pub steps: Vec<Way>,
}

impl<'a> Split<'a> {
    /// Or why the system cannot be searched.
    pub fn new(system: &'a System) -> Result<Self, String> {
        let transitions = || system.transitions.iter().map(|transition| &transition.command);
        let commands = system.starts.iter().chain(transitions());
        refuse_symbolic(
            system,
            commands.flat_map(|it| it.exprs()).chain(system.constraints.clone()),
        )?;
        let mut splitter = splitter(system);
        let too_many = |what: &str| format!("the model has too many ways to {what}");
        let starts = Starts::new(system, &mut splitter).map_err(|_| too_many("start"))?;
        let count = starts.count(starts.length());
        if count > if is_finite(system) { MOST_STARTS } else { MOST_PASSING_STARTS } {
            return Err(too_many("start"));
        } else if count == 0 && !starts.products.is_empty() {
            return Err("it takes a solver to find an initial state".into());
        }
        let steps = splitter.split(transitions()).map_err(|_| too_many("take a step"))?;
        Ok(Self { system, starts, steps })
    }

    /// None for a temporal claim. Or why the goal cannot be searched for.
    pub fn failures(&self, goal: &Goal) -> Result<Vec<Way>, String> {
        match &goal.claim {
            Claim::Safe(failures) => {
                let commands = || failures.iter().map(|failure| &failure.command);
                refuse_symbolic(self.system, commands().map(|command| command.guard))?;
                let ways = splitter(self.system).split(commands());
                ways.map_err(|_| "the property has too many ways to fail".into())
            }
            Claim::Temporal(_) if self.system.has_families() => {
                Err("it has fairness for a large or open number of tasks".into())
            }
            Claim::Extended(_) => unreachable!("the claim has been made plain"),
            Claim::Temporal(formula) => {
                let formulas = self.system.assumptions.iter().chain([formula]);
                refuse_symbolic(self.system, formulas.flat_map(|it| it.atoms()).copied())?;
                Ok(Vec::new())
            }
            Claim::NonZeno => Err("only the engines with a solver check `nonzeno`".into()),
            Claim::Branching(_) => Err("branching time needs `--engine bdd`".into()),
            Claim::Unsupported(reason) => Err(reason.clone()),
        }
    }

    pub fn has_gaps(&self) -> bool {
        self.starts.ways().chain(&self.steps).any(|way| way.is_gap)
    }

    /// The reason for an unknown verdict from a search that left steps out.
    pub fn shortfall(&self, has_window: bool) -> String {
        let cause = if self.has_gaps() {
            "tried only some of the values that the model may choose"
        } else if has_window {
            "cannot follow integers that grow without bound"
        } else {
            "could not work out every step, as happens with a division by zero or a huge value"
        };
        format!("explicit search found no violation, but {cause}")
    }
}

fn is_finite(system: &System) -> bool {
    system.variables.iter().all(|it| match system.exprs.sort(it.symbol) {
        Sort::Bool | Sort::Bits(..=16) => true,
        Sort::Int => it.domain.low.is_some() && it.domain.high.is_some(),
        Sort::Bits(_) | Sort::Real | Sort::Compound(_) => false,
    })
}

fn splitter(system: &System) -> Splitter<'_> {
    Splitter::new(system, if is_finite(system) { EFFORT } else { PASSING_EFFORT })
}

/// Refuses what has no value without a solver.
fn refuse_symbolic(system: &System, roots: impl Iterator<Item = Expr>) -> Result<(), String> {
    let exprs = &system.exprs;
    for part in exprs.subexpressions(roots) {
        match *exprs.op(part) {
            Op::Forall | Op::Exists => {
                return Err("it takes a solver to evaluate a quantifier".into());
            }
            Op::Apply(id)
                if !exprs.operands(part).is_empty()
                    && exprs.symbol(id).definition.get().is_none() =>
            {
                return Err(format!("the function `{}` has no definition", exprs.symbol(id).name));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The steps along a way to start and the ways that follow it.
pub fn steps<'a>(system: &System, ways: impl IntoIterator<Item = &'a Way>) -> Vec<Step> {
    let mut state = system.no_state();
    let take = |way: &Way| {
        let step;
        (step, state) = way.take(system, &state);
        step
    };
    ways.into_iter().map(take).collect()
}
