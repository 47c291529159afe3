//! Searches a system as a program, and reads the findings back.

use hence_compile::ways::{Obstacle, Way};
use hence_model::system::{Claim, End, Finding, Goal, Outcome, Path};
use hence_model::{self as model, Budget, LocationId, Property, Trace};

use super::Settings;
use super::raise::{Origin, Raised, Raiser};
use super::split::{Split, steps};
use super::window::Window;
use crate::Options;
use crate::plan::check_under;

/// A goal, with the ways in which it fails.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub goal: &'a Goal,
    pub failures: &'a [Way],
}

pub struct Compiled<'a> {
    split: &'a Split<'a>,
    raised: Raised<'a>,
    /// By target.
    properties: Vec<Result<Property, Obstacle>>,
    pub window: Window,
}

impl<'a> Compiled<'a> {
    /// With the widest window, up to `margin`, in which nothing can overflow.
    pub fn new(split: &'a Split, targets: &[Target<'a>], margin: i64) -> Result<Self, Obstacle> {
        let window = Window::new(split.system, split.starts.ways().chain(&split.steps), margin)?;
        let may_shrink = !window.is_whole && margin >= 64;
        match Self::within(split, targets, window) {
            Err(Obstacle::Overflow) if may_shrink => Self::new(split, targets, margin / 8),
            Ok(this) if may_shrink && this.obstacles().any(|it| it == Some(Obstacle::Overflow)) => {
                let overflows = |it: &Self| it.obstacles().flatten().count();
                let narrower = Self::new(split, targets, margin / 8)?;
                Ok(if overflows(&narrower) < overflows(&this) { narrower } else { this })
            }
            result => result,
        }
    }

    fn within(split: &'a Split, targets: &[Target<'a>], window: Window) -> Result<Self, Obstacle> {
        let mut raiser = Raiser::new(split, window.clone())?;
        let (mut properties, mut place) = (Vec::new(), 0);
        for target in targets {
            let property = raiser.add_goal(target.goal, target.failures, place);
            place += usize::from(property.is_ok());
            properties.push(property);
        }
        Ok(Self { split, raised: raiser.finish()?, properties, window })
    }

    /// By target: why it has no place in the program.
    pub fn obstacles(&self) -> impl Iterator<Item = Option<Obstacle>> {
        self.properties.iter().map(|property| property.as_ref().err().copied())
    }

    /// By target. No search stores more than about `effort` states.
    pub(super) fn check(
        mut self,
        targets: &[Target],
        effort: u64,
        Settings { options, tuning, cluster }: Settings,
        budget: &Budget,
    ) -> Vec<Result<Finding, Obstacle>> {
        self.raised.rules.effort = effort;
        let Raised { program, rules, .. } = &self.raised;
        let properties: Vec<&Property> = self.properties.iter().flatten().collect();
        let options = Options { fairness: None, ..*options };
        let mut findings =
            check_under(Some(rules), program, &properties, &options, tuning, cluster, budget)
                .into_iter();
        let read_back = |(obstacle, target): (Option<Obstacle>, &Target)| match obstacle {
            Some(obstacle) => Err(obstacle),
            None => Ok(self.finding(
                target.goal,
                options.reduce,
                findings.next().expect("one for each property"),
            )),
        };
        self.obstacles().zip(targets).map(read_back).collect()
    }

    fn finding(&self, goal: &Goal, reduces: bool, finding: model::Finding) -> Finding {
        let is_safety = matches!(goal.claim, Claim::Safe(_));
        let outcome = match finding.outcome {
            model::Outcome::Exhausted => Outcome::Exhausted,
            model::Outcome::Violated { trace, shortest } => match self.path(&trace, is_safety) {
                Some(path) => Outcome::Violated { path, shortest },
                None => Outcome::Internal("a witness is no path of the system".into()),
            },
            model::Outcome::Unknown(reason) => Outcome::Unknown(reason),
            model::Outcome::Internal(message) => Outcome::Internal(message),
        };
        // Without reductions it is known how many of the states come before the start.
        let early = (0..self.early_steps()).map(|length| match length {
            0 => 1,
            _ => self.split.starts.count(length),
        });
        let states = finding.states.saturating_sub(if reduces { 0 } else { early.sum() });
        Finding {
            warnings: finding.warnings,
            ..super::finding(outcome, Some(states), finding.seconds)
        }
    }

    /// How many steps the program takes to get to an initial state of the system.
    fn early_steps(&self) -> usize {
        if self.raised.start.is_some() { 0 } else { self.split.starts.length() }
    }

    fn path(&self, trace: &Trace, is_safety: bool) -> Option<Path> {
        let Raised { program, origins, start, .. } = &self.raised;
        let mut locations: Vec<LocationId> = program.templates.iter().map(|it| it.start).collect();
        let mut taken = Vec::from_iter(start.map(Origin::Start));
        for side in trace.moves.iter().map(|next| next.actor) {
            let here = &mut locations[side.process];
            taken.push(origins[side.process][here.index()][side.edge]);
            *here = program.templates[side.process].location(*here).edges[side.edge].target;
        }
        let (exprs, mut taken) = (&self.split.system.exprs, taken.into_iter());
        let mut factor = || if let Origin::Start(way) = taken.next()? { Some(way) } else { None };
        let first = factor()?.clone();
        let first =
            (1..self.early_steps()).try_fold(first, |way, _| Some(way.and(exprs, factor()?)))?;
        let count = taken.len();
        let in_order =
            taken.enumerate().map(|(at, origin)| match (origin, is_safety && at + 1 == count) {
                (Origin::Step(way), false) | (Origin::Failure(way), true) => Some(way),
                _ => None,
            });
        let ways = [Some(&first)].into_iter().chain(in_order).collect::<Option<Vec<_>>>()?;
        let mut steps = steps(self.split.system, ways);
        let first = steps.remove(0);
        let end = match trace.loop_start {
            _ if is_safety => End::Failure(steps.pop()?),
            Some(stem) => End::Loop(stem.checked_sub(self.early_steps())?),
            None => End::Open,
        };
        Some(Path { start: first, steps, end })
    }
}
