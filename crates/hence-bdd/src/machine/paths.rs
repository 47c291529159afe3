//! The way back from a trail to a path of the system.

use hence_logic::gates::Lit;
use hence_model::system::bits::BitCommand;
use hence_model::system::{Attempt, End, Path, Step};
use rustc_hash::FxHashMap;

use super::{Machine, Part, Relation, Trail};
use crate::diagram::{Result, Values};

/// How many steps a loop may gain for the variables outside the cone to repeat too.
const MOST_STEPS_ADDED: usize = 200;

impl Machine<'_> {
    /// `relation` is the system's own, though the trail may be of a product.
    pub fn path(&self, relation: &Relation, trail: &Trail, end: End) -> Result<Path> {
        let (first, all) = (&trail.states[0], self.manager.constant(true));
        let mut index = 0;
        while !self.starts[index].image(&all)?.meets(&relation.single(&all, first))? {
            index += 1;
        }
        let bits = &self.design.bits;
        let start = self.step(&self.starts, &bits.starts, index, first, first)?;
        let steps = trail.moves.iter().zip(trail.states.windows(2)).map(|(&index, pair)| {
            self.step(&relation.parts, &bits.transitions, index, &pair[0], &pair[1])
        });
        Ok(Path { start, steps: steps.collect::<Result<_>>()?, end })
    }

    /// The choices with which command number `index` leads from one state to the other.
    pub fn step(
        &self,
        parts: &[Part],
        commands: &[BitCommand],
        index: usize,
        from: &Values,
        to: &Values,
    ) -> Result<Step> {
        let values = parts[index].explain(&self.layout.state, from, to)?.expect("the step is one");
        let is_set =
            |leaf: Lit| self.layout.vars.get(&leaf.node()).is_some_and(|&it| values.get(it));
        Ok(commands[index].step(index, is_set))
    }

    /// Goes round the loop until the variables outside the cone repeat as well, if that is soon.
    pub fn closed(&self, mut path: Path) -> Option<Path> {
        let (system, End::Loop(stem)) = (self.design.system, &path.end) else { return Some(path) };
        if self.layout.is_whole {
            return Some(path);
        }
        let take = |state: &[_], command, step: &Step| {
            let attempt = system.attempt(state, command, &step.choices);
            if let Attempt::Taken(next) = attempt { Some(next) } else { None }
        };
        let follow = |state, steps: &[Step]| {
            steps.iter().try_fold(state, |state: Vec<_>, step| {
                take(&state, &system.transitions[step.command].command, step)
            })
        };
        let round = path.steps.split_off(*stem);
        let first = take(&system.no_state(), &system.starts[path.start.command], &path.start)?;
        let (mut state, mut seen) = (follow(first, &path.steps)?, FxHashMap::default());
        for _ in 0..3 + MOST_STEPS_ADDED / round.len() {
            if let Some(stem) = seen.insert(state.clone(), path.steps.len()) {
                return Some(Path { end: End::Loop(stem), ..path });
            }
            state = follow(state, &round)?;
            path.steps.extend_from_slice(&round);
        }
        None
    }
}
