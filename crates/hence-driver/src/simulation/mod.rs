//! One run of a model in the plain interpreter, with moves that chance or the user chooses.

mod automata;
mod program;
mod system;

use hence_logic::Diagnostic;
use hence_model::automata::Rules;

use crate::film::Film;
use crate::model::View;
use crate::story::{Action, Binding, Ending, Snapshot, Statement, Story};
use crate::{Error, Model, Property, worker};

/// Hands `work` a simulation in an initial state, on a stack that is deep enough for it.
pub fn simulate<T: Send>(
    model: &Model,
    seed: u64,
    work: impl FnOnce(&mut dyn Simulation) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    model.flattened()?;
    worker::run(|| match model.view() {
        View::Program(view) => work(&mut program::Run::new(view)),
        View::System(view) => work(&mut system::Run::new(view, seed)?),
        View::Automata(view) if view.automata.processes.is_empty() => {
            Err(model.lacks_processes().into())
        }
        View::Automata(view) => {
            work(&mut automata::Run::new(view, &Rules::new(view.automata), seed))
        }
    })
}

/// A random run stops here even inside a step, since an atomic sequence may never end.
pub const MOST_SIMULATED_MOVES: usize = 1_000_000;

/// An enabled move.
pub struct Choice<'a> {
    /// One, or the two of a handshake.
    pub statements: Vec<Statement<'a>>,
    /// What it chooses.
    pub values: Vec<Binding<'a>>,
}

pub trait Simulation<'a> {
    /// None after a failure.
    fn choices(&self) -> Vec<Choice<'a>>;

    /// Takes one of the [`choices`](Self::choices), if there is one of this index.
    fn take(&mut self, choice: usize) -> Result<Option<Vec<Action<'a>>>, Diagnostic>;

    /// Takes back the latest move, if there is one.
    fn undo(&mut self) -> Result<bool, Diagnostic>;

    /// Takes up to `steps` steps, with each enabled move as likely as any other.
    fn wander(&mut self, seed: u64, steps: usize) -> Result<(), Diagnostic>;

    fn moves(&self) -> usize;

    fn snapshot(&self) -> Snapshot<'a>;

    fn ending(&self) -> Ending<'a>;

    /// The run so far, folded as by [`Story::tell`].
    fn story(&self, most_moves: usize) -> Story<'a>;
    /// The same frame by frame, with the subformulas of `property`.
    fn film(&self, property: Option<&Property>) -> Film<'a>;
}

/// An index below `count`, drawn as `u64` so that a seed means the same on every platform.
fn pick(random: &mut fastrand::Rng, count: usize) -> usize {
    random.u64(..count as u64) as usize
}
