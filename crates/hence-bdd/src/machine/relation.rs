//! The transition relation as a disjunction over commands, and breadth-first search in it.

use super::Part;
use crate::diagram::{Bdd, Bit, Result, Values};

#[derive(Clone)]
pub struct Relation {
    /// One for each transition.
    pub parts: Vec<Part>,
    /// Those of a state.
    pub bits: Vec<Bit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A path through a relation.
pub struct Trail {
    pub states: Vec<Values>,
    /// The transition from each state to the next.
    pub moves: Vec<usize>,
}

/// A search that can be taken up again after a step has been given up.
pub struct Search {
    direction: Direction,
    within: Bdd,
    /// The states first met after each number of steps. Only the first can be empty.
    pub rings: Vec<Bdd>,
    pub seen: Bdd,
    frontier: Bdd,
    /// A cube. States that differ only in these bits count as one.
    forgotten: Bdd,
}

impl Relation {
    pub fn step(&self, direction: Direction, states: &Bdd) -> Result<Bdd> {
        let image = |part: &Part| match direction {
            Direction::Forward => part.image(states),
            Direction::Backward => part.preimage(states),
        };
        self.parts
            .iter()
            .try_fold(states.manager().constant(false), |all, part| all.or(&image(part)?))
    }

    /// The states of `within` that have a successor in `states`.
    pub fn before(&self, states: &Bdd, within: &Bdd) -> Result<Bdd> {
        self.step(Direction::Backward, states)?.and(within)
    }

    /// `E [within U target]`, fair or not.
    pub fn until(&self, within: &Bdd, target: &Bdd) -> Result<Bdd> {
        let mut search = Search::new(Direction::Backward, target, within);
        while search.seen != *within && search.advance(self)? {
            search.rings.clear();
        }
        Ok(search.seen)
    }

    /// The same from the states of `care`, and anything from others.
    pub fn narrowed(&self, care: &Bdd) -> Result<Self> {
        let parts = self.parts.iter().map(|part| part.narrowed(care)).collect::<Result<_>>()?;
        Ok(Self { parts, bits: self.bits.clone() })
    }

    /// The set of just this state.
    pub fn single(&self, like: &Bdd, state: &Values) -> Bdd {
        like.manager().term(self.bits.iter().map(|bit| (bit.now(), state.get(bit.now()))))
    }

    /// Adds to `trail` a step into `target` by one of `transitions`, if there is one.
    pub fn step_into(
        &self,
        trail: &mut Trail,
        target: &Bdd,
        transitions: impl IntoIterator<Item = usize>,
    ) -> Result<bool> {
        let here = self.single(target, trail.end());
        for transition in transitions {
            if let Some(state) = self.parts[transition].image(&here)?.and(target)?.pick() {
                trail.states.push(state);
                trail.moves.push(transition);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Trail {
    pub fn at(state: Values) -> Self {
        Self { states: vec![state], moves: Vec::new() }
    }

    pub fn end(&self) -> &Values {
        &self.states[self.moves.len()]
    }

    /// `rest` starts where this ends.
    pub fn append(&mut self, rest: Self) {
        self.states.extend(rest.states.into_iter().skip(1));
        self.moves.extend(rest.moves);
    }
}

impl Search {
    /// All states but those of `start` are to be `within`.
    pub fn new(direction: Direction, start: &Bdd, within: &Bdd) -> Self {
        Self {
            direction,
            within: within.clone(),
            rings: vec![start.clone()],
            seen: start.clone(),
            frontier: start.clone(),
            forgotten: start.manager().constant(true),
        }
    }

    /// Forward, where no successor depends on the `forgotten` bits.
    pub fn forgetting(start: &Bdd, forgotten: &[Bit]) -> Result<Self> {
        let forgotten = start.manager().cube(forgotten.iter().map(|bit| bit.now()));
        let (seen, all) = (start.exists(&forgotten)?, start.manager().constant(true));
        let plain = Self::new(Direction::Forward, start, &all);
        Ok(Self { frontier: seen.clone(), seen, forgotten, ..plain })
    }

    /// Adds a ring, unless the search is complete.
    pub fn advance(&mut self, relation: &Relation) -> Result<bool> {
        let image = relation.step(self.direction, &self.frontier)?;
        let ring = image.and(&self.within)?.without(&self.seen)?;
        if ring.is_false() {
            return Ok(false);
        }
        let new = ring.exists(&self.forgotten)?;
        // States that have had their turn may have another, if that makes the diagram smaller.
        (self.seen, self.frontier) = (self.seen.or(&new)?, new.simplified(&!&self.seen)?);
        self.rings.push(ring);
        Ok(true)
    }

    pub fn last_ring(&self) -> &Bdd {
        &self.rings[self.rings.len() - 1]
    }

    /// Goes on until the last ring meets `target`, and gives a shortest path between there and the start.
    pub fn find(&mut self, relation: &Relation, target: &Bdd) -> Result<Option<Trail>> {
        loop {
            if let Some(state) = self.last_ring().and(target)?.pick() {
                return self.trail(relation, self.rings.len() - 1, state).map(Some);
            } else if !self.advance(relation)? {
                return Ok(None);
            }
        }
    }

    /// A shortest path between the start and a `state` of the ring at this `depth`.
    pub fn trail(&self, relation: &Relation, depth: usize, state: Values) -> Result<Trail> {
        let mut trail = Trail::at(state);
        'rings: for ring in self.rings[..depth].iter().rev() {
            if self.direction == Direction::Backward {
                let is_found = relation.step_into(&mut trail, ring, 0..relation.parts.len())?;
                assert!(is_found, "a state of a ring has a successor in the one before");
                continue;
            }
            let here = relation.single(ring, trail.end());
            for (transition, part) in relation.parts.iter().enumerate() {
                if let Some(state) = part.sources(&here, ring)?.pick() {
                    trail.states.push(state);
                    trail.moves.push(transition);
                    continue 'rings;
                }
            }
            unreachable!("a state of a ring has a predecessor in the one before");
        }
        if self.direction == Direction::Forward {
            trail.states.reverse();
            trail.moves.reverse();
        }
        Ok(trail)
    }
}
