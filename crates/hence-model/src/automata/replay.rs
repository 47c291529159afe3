//! One run of timed automata, with exact values of the clocks.

use hence_logic::fol::{IBig, RBig};
use rustc_hash::FxHashSet;

use super::{
    Difference, Fault, Interpreter, Move, Moves, Reset, Rules, Shape, Side, Step, Unrivalled,
};

/// The value of each clock, the stopwatch included.
#[derive(Clone, Debug)]
pub struct Valuation {
    pub now: RBig,
    /// By clock: the time at which it would have been 0.
    origins: Vec<RBig>,
}

/// A delay that stands for itself, or for an open interval of delays around it.
pub struct Moment {
    pub delay: RBig,
    pub is_open: bool,
}

impl Valuation {
    pub fn value(&self, clock: u32) -> RBig {
        if clock == 0 { RBig::ZERO } else { &self.now - &self.origins[clock as usize] }
    }

    /// How far `difference` is from its bound: negative if it is beyond.
    pub fn slack(&self, difference: Difference) -> RBig {
        RBig::from(difference.bound) - self.value(difference.left) + self.value(difference.right)
    }

    pub fn meets(&self, difference: Difference) -> bool {
        let slack = self.slack(difference);
        slack > RBig::ZERO || slack == RBig::ZERO && !difference.is_strict
    }

    pub fn is_in(&self, shape: &Shape) -> bool {
        shape.holds(&|it| self.meets(it))
    }

    #[must_use]
    pub fn after(&self, delay: &RBig) -> Self {
        Self { now: &self.now + delay, origins: self.origins.clone() }
    }

    /// Delays that stand for all from 0 to `end`, as far as `shapes` can tell: in order, each point at
    /// which one may change, and one inside each open interval between. With no `end`, the last point
    /// stands for all later ones too.
    pub fn moments(&self, shapes: &[Shape], end: Option<&RBig>) -> Vec<Moment> {
        let mut points = vec![RBig::ZERO];
        for shape in shapes {
            shape.visit(&mut |it| {
                let upper = [it, it.negated()].into_iter().find(|it| it.is_upper());
                points.extend(upper.map(|it| self.slack(it)));
            });
        }
        let beyond = || points.iter().max().expect("it has 0") + RBig::ONE;
        let end = end.cloned().unwrap_or_else(beyond);
        points.retain(|point| RBig::ZERO <= *point && *point < end);
        points.push(end);
        points.sort();
        points.dedup();
        let later = points.windows(2).flat_map(|pair| {
            let middle = (&pair[0] + &pair[1]) / RBig::from(2);
            [(middle, true), (pair[1].clone(), false)]
        });
        let all = [(RBig::ZERO, false)].into_iter().chain(later);
        all.map(|(delay, is_open)| Moment { delay, is_open }).collect()
    }

    pub fn reset(&mut self, resets: &[Reset]) {
        let origin = |it: &Reset| &self.now - self.value(it.from) - RBig::from(it.value);
        for (reset, origin) in resets.iter().zip(Vec::from_iter(resets.iter().map(origin))) {
            self.origins[reset.clock as usize] = origin;
        }
    }
}

/// Why a step cannot be taken.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Illegal {
    #[error("it does not start in initial locations")]
    Start,
    #[error("time cannot pass")]
    Delay,
    #[error("an invariant is false")]
    Invariant,
    #[error("the move is not enabled")]
    Move,
    #[error("{0}")]
    Fault(Fault),
}

impl From<Fault> for Illegal {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Two valuations with the same region can take the same steps, of those that have been noted, and
/// then have the same region again (Alur and Dill).
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// By clock that is not beyond its bounds: its whole part, and the rank of its fraction, which is 0
    /// only for none. Then the truth of each diagonal constraint.
    Classic(Vec<Option<(IBig, usize)>>, Vec<bool>),
    /// With both diagonal constraints and copies of clocks, only equal values are known to be alike.
    Exact(Vec<RBig>),
}

pub struct Replay<'a> {
    pub interpreter: Interpreter<'a>,
    pub clocks: Valuation,
    pub invariant: Vec<Difference>,
    /// What the last move has done to the clocks.
    pub resets: Vec<Reset>,
    /// All that has had a bearing on the steps since this was last cleared.
    noted: FxHashSet<Difference>,
    largest_reset: i64,
    has_copies: bool,
}

/// Where its guard is true and it has no rival.
fn condition(it: Move, unrivalled: &Unrivalled) -> Shape {
    Shape::all([Shape::convex(it.guard.iter().copied()), unrivalled.of(it).clone()])
}

impl<'a> Replay<'a> {
    pub fn start(rules: &'a Rules<'a>, locations: &[usize]) -> Result<Self, Illegal> {
        let processes = &rules.automata.processes;
        if locations.len() != processes.len()
            || processes.iter().zip(locations).any(|(it, at)| !it.initial.contains(at))
        {
            return Err(Illegal::Start);
        }
        let origins = vec![RBig::ZERO; rules.automata.stopwatch() as usize + 1];
        let mut replay = Self {
            interpreter: Interpreter::new(rules),
            clocks: Valuation { now: RBig::ZERO, origins },
            invariant: Vec::new(),
            resets: Vec::new(),
            noted: FxHashSet::default(),
            largest_reset: 0,
            has_copies: false,
        };
        replay.interpreter.load(&rules.start(locations));
        replay.arrive()?;
        Ok(replay)
    }

    fn arrive(&mut self) -> Result<(), Illegal> {
        if !self.interpreter.invariant(&mut self.invariant)? {
            return Err(Illegal::Invariant);
        }
        self.check_invariant()
    }

    fn check_invariant(&mut self) -> Result<(), Illegal> {
        self.noted.extend(&self.invariant);
        let holds = self.invariant.iter().all(|&it| self.clocks.meets(it));
        if holds { Ok(()) } else { Err(Illegal::Invariant) }
    }

    /// The invariant is convex, so it is true throughout if it is at both ends.
    pub fn delay(&mut self, delay: &RBig) -> Result<(), Illegal> {
        if *delay == RBig::ZERO {
            return Ok(());
        } else if *delay < RBig::ZERO || !self.interpreter.may_delay()? {
            return Err(Illegal::Delay);
        }
        self.clocks.now += delay;
        self.check_invariant()
    }

    /// Does nothing if there are no sides.
    pub fn take(&mut self, sides: &[Side]) -> Result<(), Illegal> {
        self.resets.clear();
        if sides.is_empty() {
            return Ok(());
        }
        let mut moves = Moves::default();
        self.interpreter.moves(&mut moves)?;
        let unrivalled = self.interpreter.unrivalled(&moves);
        let ways = moves.iter().filter(|it| it.sides == sides);
        let enabled = Shape::any(ways.map(|it| condition(it, &unrivalled)));
        if !self.clocks.is_in(&enabled) {
            return Err(Illegal::Move);
        }
        self.note(&enabled);
        let source = self.interpreter.state().to_vec();
        self.interpreter.fire(&source, sides, &mut self.resets)?;
        for reset in &self.resets {
            self.largest_reset = self.largest_reset.max(reset.value);
            self.has_copies |= reset.from != 0;
        }
        self.clocks.reset(&self.resets);
        self.arrive()
    }

    /// For each move that some delay allows, the steps with a least and a greatest such delay, or ones
    /// near to those.
    pub fn options(&mut self) -> Result<Vec<Step>, Fault> {
        let (mut moves, mut steps) = (Moves::default(), Vec::new());
        self.interpreter.moves(&mut moves)?;
        let end = (!self.interpreter.may_delay()?).then_some(RBig::ZERO);
        let (unrivalled, invariant) =
            (self.interpreter.unrivalled(&moves), FxHashSet::from_iter(&self.invariant));
        let uppers = self.invariant.iter().copied().filter(|it| it.is_upper());
        let deadline = uppers.min_by_key(|&it| (self.clocks.slack(it), !it.is_strict));
        for it in moves.iter() {
            let Some(mut enabling) = self.interpreter.enabling(it) else { continue };
            enabling.retain(|it| !invariant.contains(it));
            enabling.extend(deadline);
            let shape = [Shape::all([Shape::convex(enabling), unrivalled.of(it).clone()])];
            let mut delays =
                self.clocks.moments(&shape, end.as_ref()).into_iter().map(|it| it.delay);
            let allows = |delay: &RBig| self.clocks.after(delay).is_in(&shape[0]);
            let ends = [delays.find(allows), delays.rfind(allows)];
            steps.extend(
                ends.into_iter().flatten().map(|delay| Step { delay, sides: it.sides.into() }),
            );
        }
        Ok(steps)
    }

    pub fn step(&mut self, step: &Step) -> Result<(), Illegal> {
        self.delay(&step.delay)?;
        self.take(&step.sides)
    }

    /// The run-time error of this state, or of a move that its guard and the priorities allow.
    pub fn fault(&mut self) -> Option<Fault> {
        let mut moves = Moves::default();
        self.interpreter.moves(&mut moves).err().or_else(|| {
            let unrivalled = self.interpreter.unrivalled(&moves);
            let mut ways =
                moves.iter().filter(|&it| self.clocks.is_in(&condition(it, &unrivalled)));
            ways.find_map(|it| self.fault_of(it.sides))
        })
    }

    pub fn fault_of(&self, sides: &[Side]) -> Option<Fault> {
        let mut target = Interpreter::new(self.interpreter.rules());
        let fired = target.fire(self.interpreter.state(), sides, &mut Vec::new());
        fired.and_then(|()| target.invariant(&mut Vec::new())).err()
    }

    /// Makes regions tell apart what `shape` does.
    pub fn note(&mut self, shape: &Shape) {
        shape.visit(&mut |it| _ = self.noted.insert(it));
    }

    /// Starts afresh, with the present invariant.
    pub fn forget_notes(&mut self) {
        self.noted = self.invariant.iter().copied().collect();
        (self.largest_reset, self.has_copies) = (0, false);
    }

    pub fn region(&self, clocks: &Valuation) -> Region {
        let values =
            Vec::from_iter((0..clocks.origins.len() as u32 - 1).map(|it| clocks.value(it)));
        let mut diagonals =
            Vec::from_iter(self.noted.iter().copied().filter(|it| it.is_diagonal()));
        diagonals.sort();
        if self.has_copies && !diagonals.is_empty() {
            return Region::Exact(values);
        }
        let mut ceilings = vec![-1; values.len()];
        for it in &self.noted {
            // A reset turns a diagonal constraint into a bound on the other clock.
            let more = if it.is_diagonal() { self.largest_reset } else { 0 };
            for clock in [it.left, it.right].map(|it| it as usize) {
                ceilings[clock] =
                    ceilings[clock].max(it.bound.saturating_abs().saturating_add(more));
            }
        }
        if self.has_copies {
            ceilings = vec![ceilings[0]; values.len()];
        }
        let minded =
            values.iter().zip(ceilings).map(|(it, ceiling)| (*it <= ceiling.into()).then_some(it));
        let minded = Vec::from_iter(minded);
        let mut fractions = Vec::from_iter(minded.iter().flatten().map(|it| it.fract()));
        fractions.push(RBig::ZERO);
        fractions.sort();
        fractions.dedup();
        let class =
            |value: &RBig| (value.floor(), fractions.partition_point(|it| *it < value.fract()));
        let truths = diagonals.into_iter().map(|it| clocks.meets(it));
        Region::Classic(minded.into_iter().map(|it| it.map(class)).collect(), truths.collect())
    }
}
