//! Symbolic execution: what a process leaves in each cell, as a term over the present state.
//!
//! Each branch writes to a layer of its own, and the layers are merged where the branches meet. So a loop
//! counter is a constant inside a branch too. A statement that leaves early, such as `break` or a wait,
//! sets a flag, and what follows it is one more branch.

mod calls;
mod loops;
mod statements;
mod waits;

use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::Expr;
use indexmap::{IndexMap, IndexSet};

use super::cells::{CellId, Extent, Role};
use super::scopes::{Family, ScopeId};
use super::{Elaborator, Result};

/// The execution of one process, or of one of its steps.
#[derive(Default)]
pub struct Run {
    pub moment: Moment,
    pub family: Option<Family>,
    /// For `$past` and its like.
    pub clock: Option<super::clocks::Clock>,
    pub written: IndexMap<CellId, IndexSet<Extent>>,
    /// Where non-blocking assignments go, outside simulation.
    pub shadows: IndexMap<CellId, CellId>,
    /// The variables and nets that it reads, each with whether it may do so before it writes them.
    pub read: IndexMap<CellId, bool>,
    /// When each of its immediate assertions fails.
    pub tested: Vec<Expr>,
    /// How many writes and assertions it has come to.
    pub deeds: usize,
    /// That each asynchronous reset of the process is active.
    pub resets: Vec<Expr>,
    /// It is an `initial` process that has not waited yet.
    pub is_initial: bool,
    /// It is an `always` that starts with `@*`.
    pub is_combinational: bool,
    /// In simulation: the process, and its writes in order.
    pub process: usize,
    pub pulses: Vec<Pulse>,
    pub glimpses: IndexMap<(CellId, usize), Glimpse>,
    /// The statements that it is in; and if it is being resumed, those that it is to go back into.
    pub trail: Vec<usize>,
    pub target: Option<Vec<usize>>,
    pub values: Changes,
    pub flow: Flow,
}

/// Where a run is, among branches, loops and calls.
#[derive(Default)]
pub struct Flow {
    layers: Vec<Layer>,
    frames: Vec<Frame>,
    flags: Vec<CellId>,
    calls: Vec<usize>,
    counters: Vec<CellId>,
    is_sampling: bool,
    suspensions: usize,
}

/// When a run happens, and so when its assertions count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Moment {
    #[default]
    Always,
    Start,
    Edge(super::clocks::Clock),
    /// When the scheduler picks it.
    Picked,
    /// The same, but only the last run at one time counts for its assertions.
    Unchecked,
}

pub type Changes = IndexMap<CellId, Expr>;

/// One write, which a waiting process sees even if a later one of the same step undoes it.
#[derive(Clone, Copy)]
pub struct Pulse {
    pub cell: CellId,
    pub guard: Expr,
    pub old: Expr,
    pub new: Expr,
    /// From the lowest up to the end. `None` for all.
    pub bits: Option<(u32, u32)>,
}

/// A read of a wire after some of the writes of a step, which may have reached the wire by then.
#[derive(Clone, Copy)]
pub struct Glimpse {
    /// It stands for the value, until the last pass knows what the wire reads.
    pub symbol: Expr,
    pub cell: CellId,
    pub writes: usize,
}

struct Layer {
    guard: Expr,
    values: Changes,
}

struct Frame {
    exit: Exit,
    flag: CellId,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Exit {
    Suspend,
    /// With where the result goes.
    Return(Option<super::cells::SignalId>),
    Break,
    Continue,
    Block(Rc<str>),
    /// Nothing in it may wait.
    Instant,
}

impl Elaborator<'_> {
    /// Does `work` in a new run, which is handed back.
    pub(super) fn running<T>(
        &mut self,
        run: Run,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Run)> {
        let outer = std::mem::replace(&mut self.run, run);
        let result = work(self);
        let run = std::mem::replace(&mut self.run, outer);
        Ok((result?, run))
    }

    pub(super) fn run_in(&self, scope: ScopeId, moment: Moment) -> Run {
        let clock = if let Moment::Edge(clock) = moment { Some(clock) } else { None };
        Run { moment, family: self.scope(scope).family, clock, ..Run::default() }
    }

    /// For what has nothing to do with the present run.
    pub(super) fn apart<T>(
        &mut self,
        scope: ScopeId,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.running(self.run_in(scope, Moment::Always), work).map(|it| it.0)
    }

    pub(super) fn current(&self, cell: CellId) -> Expr {
        let mut all =
            self.run.flow.layers.iter().rev().map(|it| &it.values).chain([&self.run.values]);
        let first = self.cells[cell].first.filter(|_| self.run.moment == Moment::Start);
        all.find_map(|it| it.get(&cell).copied())
            .or(first)
            .unwrap_or_else(|| self.content(cell, self.cells[cell].now))
    }

    /// What a read finds. A sampled value is from before the process ran, but for the counters of its loops.
    pub(super) fn seen(&mut self, cell: CellId) -> Expr {
        let is_sampled = self.run.flow.is_sampling
            && self.cells[cell].role.is_declared()
            && !self.run.flow.counters.contains(&cell);
        let before = self.content(cell, self.cells[cell].now);
        let content = if is_sampled { before } else { self.current(cell) };
        if self.cells[cell].role.is_declared() {
            let is_early = !is_sampled && content == before;
            *self.run.read.entry(cell).or_default() |= is_early;
            if is_early && self.is_continuous(cell) {
                return self.glimpse(cell).unwrap_or(content);
            }
        }
        content
    }

    fn glimpse(&mut self, cell: CellId) -> Option<Expr> {
        let writes = self.run.pulses.len();
        (writes > 0 && matches!(self.run.moment, Moment::Picked | Moment::Unchecked)).then(|| {
            let new = || Glimpse { symbol: self.exprs.copy(self.cells[cell].now), cell, writes };
            self.run.glimpses.entry((cell, writes)).or_insert_with(new).symbol
        })
    }

    pub(super) fn sampling<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.run.flow.is_sampling, true);
        work(self).inspect(|_| self.run.flow.is_sampling = outer)
    }

    fn top(&mut self) -> &mut Changes {
        self.run.flow.layers.last_mut().map_or(&mut self.run.values, |it| &mut it.values)
    }

    pub(super) fn set(&mut self, cell: CellId, content: Expr) {
        if self.is_simulated() && self.cells[cell].role.is_declared() {
            let (guard, old) = (self.path_condition(), self.current(cell));
            self.run.pulses.push(Pulse { cell, guard, old, new: content, bits: None });
        }
        self.top().insert(cell, content);
    }

    /// It follows the `set` of `lane`, which is `cell` unless the write is put off.
    pub(super) fn note_write(&mut self, cell: CellId, lane: CellId, extent: Extent) {
        let is_blocking = lane == cell && self.cells[cell].role.is_declared();
        if self.cells[cell].role != Role::Temporary {
            self.run.written.entry(cell).or_default().insert(extent);
            self.run.deeds += 1;
            if let Some(pulse) = self.run.pulses.last_mut().filter(|_| is_blocking) {
                pulse.bits = extent.bits;
            }
        }
    }

    pub(super) fn path_condition(&self) -> Expr {
        self.exprs.and(self.run.flow.layers.iter().map(|it| it.guard))
    }

    fn open(&mut self, guard: Expr) {
        self.run.flow.layers.push(Layer { guard, values: Changes::new() });
    }

    /// Ends the layers from `mark` on. Nothing happens in their other branches.
    fn close(&mut self, mark: usize) {
        while self.run.flow.layers.len() > mark {
            let layer = self.run.flow.layers.pop().expect("there is one");
            self.merge(layer, Changes::new());
        }
    }

    fn merge(&mut self, Layer { guard, values }: Layer, otherwise: Changes) {
        self.work += values.len() + otherwise.len();
        for &cell in values.keys().chain(otherwise.keys().filter(|it| !values.contains_key(*it))) {
            let [a, b] = [&values, &otherwise]
                .map(|it| it.get(&cell).copied().unwrap_or_else(|| self.current(cell)));
            let merged = self.values.either(guard, a, b);
            self.top().insert(cell, merged);
        }
    }

    pub(super) fn only_if<T>(
        &mut self,
        guard: Expr,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mark = self.run.flow.layers.len();
        self.open(guard);
        work(self).inspect(|_| self.close(mark))
    }

    /// Executes the first of `count` arms whose condition is true.
    fn first_of(
        &mut self,
        count: usize,
        mut condition: impl FnMut(&mut Self, usize) -> Result<Expr>,
        mut arm: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let mut earlier = Vec::new();
        for at in 0..count {
            match condition(self, at)? {
                Expr::FALSE => {}
                Expr::TRUE => {
                    arm(self, at)?;
                    break;
                }
                guard => {
                    self.open(guard);
                    arm(self, at)?;
                    earlier.extend(self.run.flow.layers.pop());
                    self.open(self.exprs.not(guard));
                    self.work += earlier.len() / 16;
                }
            }
        }
        while let Some(layer) = earlier.pop() {
            let otherwise = self.run.flow.layers.pop().expect("each arm has left one").values;
            self.merge(layer, otherwise);
        }
        Ok(())
    }

    /// Whether the next statement can be reached. If only sometimes, a layer is opened for that case.
    fn go_on(&mut self) -> bool {
        let raised = Vec::from_iter(
            self.run
                .flow
                .frames
                .iter()
                .map(|it| (it.flag, self.current(it.flag)))
                .filter(|it| it.1 != Expr::FALSE),
        );
        let has_left = self.exprs.or(raised.iter().map(|it| it.1));
        if !self.exprs.is_literal(has_left) {
            self.open(self.exprs.not(has_left));
            raised.into_iter().for_each(|it| self.set(it.0, Expr::FALSE));
        }
        has_left != Expr::TRUE
    }

    /// Does `work`, which `exit` can leave.
    pub(super) fn framed(
        &mut self,
        exit: Exit,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (depth, mark) = (self.run.flow.frames.len(), self.run.flow.layers.len());
        if self.run.flow.flags.len() == depth {
            let flag =
                self.add_plain_cell(Role::Temporary, self.values.of_bits(Expr::FALSE), span)?;
            self.run.flow.flags.push(flag);
        }
        let flag = self.run.flow.flags[depth];
        self.run.flow.frames.push(Frame { exit, flag });
        work(self)?;
        self.close(mark);
        self.run.flow.frames.pop();
        self.top().swap_remove(&flag);
        Ok(())
    }

    /// Leaves the innermost frame that `is_meant`, and says which that is.
    fn leave(&mut self, is_meant: impl Fn(&Exit) -> bool) -> Option<Exit> {
        let Frame { exit, flag } = self.run.flow.frames.iter().rfind(|it| is_meant(&it.exit))?;
        let (exit, flag) = (exit.clone(), *flag);
        self.set(flag, Expr::TRUE);
        Some(exit)
    }
}
