//! Follows each path through each step of a network, and makes transitions and failures of them.

use hence_logic::fol::{Expr, Exprs};
use hence_model::system::{Command, Failure, FailureKind, System, Transition};
use hence_model::{Budget, Edge, Move, Program};

use super::fairness::Share;
use super::scene::Scene;
use super::variables::Variables;
use crate::Error;
use crate::network::{self, Check, Crossing, Network, PointId, Update};

/// Transitions and failures count with their assignments and moves.
const MOST_WORK: usize = 2_000_000;

/// A failure, and the moves that bring it about.
#[derive(Clone)]
pub struct Mishap {
    pub failure: Failure,
    pub moves: Vec<Move>,
    /// The moves start a process that has no seat, so the failure is not the program's.
    pub is_outgrown: bool,
}

#[derive(Default)]
pub struct Steps {
    pub transitions: Vec<Transition>,
    /// By transition.
    pub moves: Vec<Vec<Move>>,
    /// By transition.
    pub shares: Vec<Share>,
    pub mishaps: Vec<Mishap>,
    work: usize,
}

/// A path so far.
#[derive(Clone)]
struct Trail {
    start: PointId,
    /// It goes on with a step that was cut.
    is_resumed: bool,
    guard: Expr,
    crossings: Vec<Crossing>,
}

pub struct Follower<'a> {
    pub system: &'a System,
    pub program: &'a Program,
    pub network: &'a Network,
    pub variables: &'a Variables,
    /// By point.
    pub cuts: &'a [bool],
    pub budget: &'a Budget,
    pub steps: Steps,
}

impl<'a> Follower<'a> {
    fn exprs(&self) -> &'a Exprs {
        &self.system.exprs
    }

    /// `settled` is the state as a process sees it when it starts a step.
    pub fn follow_all(mut self, settled: &mut Scene<'a>) -> Result<Steps, Error> {
        let (exprs, resting) = (self.exprs(), self.network.resting_points());
        for (index, point) in self.network.points.iter().enumerate() {
            let start = PointId::new(index);
            let trail = |slot: Option<usize>| {
                let guard = exprs.and([settled.stands_at(start, 1), settled.has_control(slot)]);
                Trail { start, is_resumed: slot.is_some(), guard, crossings: Vec::new() }
            };
            if point.slot >= self.network.processes() {
                break;
            }
            let (fresh, resumed) = (trail(None), trail(Some(point.slot)));
            if resting[index] {
                self.branch(start, settled, &fresh)?;
            }
            if self.cuts[index] {
                self.go_on(start, settled, resumed)?;
            }
        }
        Ok(self.steps)
    }

    /// Takes each command of a point, and returns the condition that one is enabled.
    fn branch(
        &mut self,
        point: PointId,
        scene: &mut Scene<'a>,
        trail: &Trail,
    ) -> Result<Expr, Error> {
        let (exprs, enabled) = (self.exprs(), scene.enabled(point)?);
        for (command, &condition) in self.network.point(point).commands.iter().zip(&enabled) {
            let guard = exprs.and([trail.guard, condition]);
            self.take(command, scene.fork(), Trail { guard, ..trail.clone() })?;
        }
        Ok(exprs.or(enabled))
    }

    fn take(
        &mut self,
        command: &network::Command,
        mut scene: Scene<'a>,
        mut trail: Trail,
    ) -> Result<(), Error> {
        let exprs = self.exprs();
        trail.crossings.extend(&command.moves);
        for &update in &command.updates {
            self.budget.poll()?;
            if trail.guard == Expr::FALSE {
                return Ok(());
            }
            scene.update(update)?;
            if let Update::Check(check, term) = update {
                let condition = scene.condition(term)?;
                self.fail(check, exprs.not(condition), &trail)?;
                if check != Check::Assert {
                    trail.guard = exprs.and([trail.guard, condition]);
                }
            }
        }
        match command.next {
            Some(next) if !self.cuts[next.index()] => self.go_on(next, &scene, trail),
            next => self.finish(scene, next.map(|it| self.network.point(it).slot), &trail),
        }
    }

    /// From a point inside a step.
    fn go_on(&mut self, id: PointId, scene: &Scene<'a>, mut trail: Trail) -> Result<(), Error> {
        let (exprs, point) = (self.exprs(), self.network.point(id));
        let mut scene = scene.with(Expr::FALSE, Expr::FALSE);
        let blocked = exprs.not(self.branch(id, &mut scene, &trail)?);
        if !point.may_block() {
            Ok(())
        } else if point.indivisible {
            self.fail(Check::Require, blocked, &trail)
        } else {
            trail.guard = exprs.and([trail.guard, blocked]);
            self.finish(scene, None, &trail)
        }
    }

    fn finish(
        &mut self,
        mut scene: Scene,
        control: Option<usize>,
        trail: &Trail,
    ) -> Result<(), Error> {
        if trail.guard == Expr::FALSE {
            return Ok(());
        }
        scene.give_control(control);
        let assignments = scene.assignments(self.system);
        self.charge(assignments.len() + trail.crossings.len())?;
        let actor = |point: PointId| {
            (self.network.point(point).slot, self.variables.counter(self.network, point).1 as usize)
        };
        let partner = trail.crossings.first().and_then(|crossing| crossing.partner);
        let actors =
            Vec::from_iter([trail.start].into_iter().chain(partner.map(|it| it.0)).map(actor));
        let process = &self.system.processes[actors[0].0];
        let location = &process.locations[actors[0].1];
        let sides = Vec::from_iter(trail.crossings.iter().flat_map(|crossing| crossing.sides()));
        let edges: Vec<&Edge> = sides.iter().map(|&side| self.edge(side)).collect();
        let texts = edges.iter().map(|edge| &*edge.text).filter(|text| !text.is_empty());
        self.steps.transitions.push(Transition {
            name: format!("{}.{}", process.name, location.name),
            text: texts.collect::<Vec<_>>().join("; "),
            span: edges.first().map(|edge| edge.span).or(location.span),
            command: Command { assignments, ..Command::guarded(trail.guard) },
            actors,
            task: None,
        });
        self.steps.moves.push(self.moves(trail));
        let starter = sides.first().copied().filter(|_| !trail.is_resumed);
        self.steps.shares.push(Share { starter, sides });
        Ok(())
    }

    fn fail(&mut self, check: Check, condition: Expr, trail: &Trail) -> Result<(), Error> {
        let guard = self.exprs().and([trail.guard, condition]);
        if guard == Expr::FALSE {
            return Ok(());
        }
        let (kind, message) = match check {
            Check::Assert | Check::Alarm(_) => (FailureKind::Assertion, "an assertion fails"),
            Check::Require => (FailureKind::Fault, "a step has a run-time error"),
            Check::Expect => (FailureKind::Condition, super::OUTGROWN),
        };
        let span = trail.crossings.last().map(|crossing| self.edge(crossing.actor).span);
        let failure =
            Failure { command: Command::guarded(guard), kind, message: message.into(), span };
        let (moves, is_outgrown) = (self.moves(trail), check == Check::Expect);
        self.steps.mishaps.push(Mishap { failure, moves, is_outgrown });
        self.charge(trail.crossings.len())
    }

    fn edge(&self, (point, edge): (PointId, usize)) -> &'a Edge {
        let (template, location) = self.network.location(point).expect("a process stands there");
        &self.program.template(template).location(location).edges[edge]
    }

    fn moves(&self, trail: &Trail) -> Vec<Move> {
        trail.crossings.iter().map(|&crossing| self.network.as_move(crossing)).collect()
    }

    fn charge(&mut self, work: usize) -> Result<(), Error> {
        self.steps.work += 1 + work;
        if self.steps.work > MOST_WORK {
            return Err(Error::TooLarge("more than two million assignments and checks"));
        }
        Ok(())
    }
}
