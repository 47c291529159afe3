//! The node that is being expanded, and the moves that its zone allows.

use hence_compile::EdgeRunner;
use hence_model::automata::{Difference, Fault, Interpreter, Moves, Predicate, Shape};

use super::{Abstraction, Arrival, Dbm, Edge, Node, Profile};
use crate::{Flow, Halt, Job};

/// With more, one move takes far longer than a look at the budget.
const MANY_CLOCKS: usize = 24;

pub struct Departure<'a> {
    job: Job<'a>,
    abstraction: &'a Abstraction,
    pub interpreter: Interpreter<'a, EdgeRunner<'a>>,
    pub profile: Profile,
    pub invariant: Vec<Difference>,
    /// The part of the node's zone that is within the invariant.
    pub zone: Dbm,
    pub moves: Moves,
    guarded: Dbm,
    /// A run-time error of this node, with where in the zone it happens.
    pub fault: Option<(Fault, Vec<Difference>)>,
}

impl<'a> Departure<'a> {
    pub fn new(job: Job<'a>, abstraction: &'a Abstraction) -> Self {
        let (invariant, zone, moves, guarded, fault) = Default::default();
        let interpreter = job.interpreter();
        let profile = Profile::new(abstraction);
        Self { job, abstraction, interpreter, profile, invariant, zone, moves, guarded, fault }
    }

    #[inline]
    pub fn open(&mut self, node: &Node) -> Flow {
        self.interpreter.load(&node.state);
        self.interpreter.invariant(&mut self.invariant)?;
        self.profile.load(self.abstraction, &self.interpreter);
        self.zone.load(self.profile.size(), &node.zone);
        self.profile.constrain(&mut self.zone, &self.invariant);
        self.fault = None;
        Ok(())
    }

    pub fn shape(&mut self, predicate: &Predicate) -> Flow<Shape> {
        let shape = self.interpreter.shape(predicate)?;
        self.abstraction.allow_shape(&shape)?;
        Ok(shape)
    }

    /// Hands `land` the result of each move from the zone, or from a `part` of it, before time passes.
    #[inline]
    pub fn each_move(
        &mut self,
        part: Option<&Dbm>,
        arrival: &mut Arrival,
        mut land: impl FnMut(&mut Arrival, &Edge) -> Flow,
    ) -> Flow {
        let Self { interpreter, profile, moves, guarded, fault, .. } = self;
        if let Err(error) = interpreter.moves(moves) {
            if error.is_limit {
                return Err(error.into());
            }
            *fault = Some((error, Vec::new()));
            return Ok(());
        }
        let (zone, unrivalled) = (part.unwrap_or(&self.zone), interpreter.unrivalled(moves));
        for (at, it) in moves.iter().enumerate() {
            self.abstraction.allow(it.guard.iter().copied())?;
            if at % 32 == 31 || profile.size() > MANY_CLOCKS {
                self.job.budget.poll()?;
            }
            let zone = if it.guard.iter().all(|&it| profile.implies(zone, it)) {
                zone
            } else if it.guard.iter().any(|it| profile.implies(zone, it.negated())) {
                continue;
            } else {
                guarded.copy(zone);
                if !profile.constrain(guarded, it.guard) {
                    continue;
                }
                &*guarded
            };
            let mut take = |zone: &Dbm, cuts: &[Difference]| match arrival.jump(
                interpreter.state(),
                it.sides,
                profile,
                zone,
            ) {
                Ok(true) => {
                    let (sides, guards) = (it.sides, [it.guard, cuts, &[]]);
                    land(arrival, &Edge { sides, guards, ..Edge::default() })
                }
                Err(Halt::Fault(error)) if !error.is_limit => {
                    fault.get_or_insert((*error, [it.guard, cuts].concat()));
                    Ok(())
                }
                other => other.map(drop),
            };
            match unrivalled.of(it) {
                shape if shape.as_constant() == Some(true) => take(zone, &[])?,
                shape => {
                    self.abstraction.allow_shape(shape)?;
                    profile.pieces(zone, shape, self.job.budget, |zone, cuts| take(&zone, cuts))?
                }
            }
        }
        Ok(())
    }
}
