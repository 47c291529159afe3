//! Fair cycles, after Emerson and Lei (LICS 1986) and, for compassion, Kesten, Pnueli and Raviv
//! (ICALP 1998); and lassos, after Clarke, Grumberg, McMillan and Zhao (DAC 1995).

use hence_model::Strength;

use crate::diagram::{Bdd, Result};
use crate::machine::{Direction, Machine, Relation, Search, Trail};

/// A run that is in `trigger` again and again must, again and again, be in `states` or take one of
/// `transitions`.
#[derive(Clone)]
pub struct Duty {
    trigger: Bdd,
    states: Bdd,
    transitions: Vec<usize>,
}

impl Duty {
    pub fn justice(states: Bdd) -> Self {
        Self { trigger: states.manager().constant(true), states, transitions: Vec::new() }
    }

    /// Those of the assumptions and of the tasks.
    pub fn all(machine: &Machine, relation: &Relation) -> Result<Vec<Self>> {
        let (design, manager, mut duties) = (machine.design, &machine.manager, Vec::new());
        for pair in &design.assumptions.fairness {
            let [trigger, states] = pair.map(|it| machine.diagram(design.fairness[&it]));
            duties.push(Self { trigger: trigger?, ..Self::justice(states?) });
        }
        for (index, task) in design.system.tasks.iter().enumerate() {
            let all = &design.system.transitions;
            let transitions: Vec<_> =
                (0..all.len()).filter(|&at| all[at].task == Some(index)).collect();
            let enabled = sources(relation, &transitions, &manager.constant(true))?;
            let (trigger, states) = match task.strength {
                Strength::Weak => (manager.constant(true), !&enabled),
                Strength::Strong => (enabled, manager.constant(false)),
            };
            duties.push(Self { trigger, states, transitions });
        }
        Ok(duties)
    }
}

fn sources(relation: &Relation, transitions: &[usize], target: &Bdd) -> Result<Bdd> {
    let none = target.manager().constant(false);
    transitions.iter().try_fold(none, |all, &at| all.or(&relation.parts[at].preimage(target)?))
}

pub struct Fair<'a> {
    pub relation: &'a Relation,
    pub duties: &'a [Duty],
}

impl Fair<'_> {
    /// `EG within`.
    pub fn always(&self, within: &Bdd) -> Result<Bdd> {
        let hull = self.hull(within, within)?;
        if self.has_compassion() { self.relation.until(within, &hull) } else { Ok(hull) }
    }

    /// A fair run from a state of `initial` that stays `within`, as a trail and the length of its
    /// stem. It makes first for `beacon`, which every fair cycle must meet.
    pub fn lasso(
        &self,
        initial: &Bdd,
        within: &Bdd,
        beacon: &Bdd,
    ) -> Result<Option<(Trail, usize)>> {
        let hull = self.hull(within, initial)?;
        let fair =
            if self.has_compassion() { self.relation.until(within, &hull)? } else { hull.clone() };
        let mut search = Search::new(Direction::Forward, &initial.and(&fair)?, &fair);
        let Some(mut trail) = search.find(self.relation, &hull.and(beacon)?)? else {
            return Ok(None);
        };
        // Each failure leads to a lower component, and every lowest one is fair.
        for failures in 0.. {
            let (stem, anchor) = (trail.moves.len(), self.end_of(&trail, &hull));
            for duty in self.duties {
                self.serve(duty, &mut trail, stem, &hull)?;
            }
            if trail.moves.len() == stem {
                let all = || 0..self.relation.parts.len();
                let has_moved = self.relation.step_into(&mut trail, &anchor, all())?
                    || self.relation.step_into(&mut trail, &hull, all())?;
                assert!(has_moved, "every state of the hull has a successor there");
            }
            let here = self.end_of(&trail, &hull);
            if let Some(back) =
                Search::new(Direction::Backward, &anchor, &hull).find(self.relation, &here)?
            {
                trail.append(back);
                return Ok(Some((trail, stem)));
            }
            if failures > 1 {
                // A long chain of components is not to be descended one at a time.
                let mut search = Search::new(Direction::Forward, &here, &hull);
                while search.advance(self.relation)? {}
                let farthest = search.last_ring().clone();
                trail.append(search.find(self.relation, &farthest)?.expect("a ring has a state"));
            }
        }
        unreachable!("there are finitely many components")
    }

    fn has_compassion(&self) -> bool {
        self.duties.iter().any(|duty| !duty.trigger.is_true())
    }

    /// A part of `within` that has all its fair cycles, and in which each state has a successor and can
    /// do each duty that it triggers. It may be empty instead if no state of `wanted` is fair.
    fn hull(&self, within: &Bdd, wanted: &Bdd) -> Result<Bdd> {
        let (relation, mut hull) = (self.relation, within.clone());
        let (mut unchanged, mut turn) = (0, 0);
        while unchanged <= self.duties.len() {
            let smaller = match self.duties.get(turn) {
                Some(Duty { trigger, states, transitions }) => {
                    let taking = sources(relation, transitions, &hull)?.and(&hull)?;
                    let serving = relation.before(&hull.and(states)?, &hull)?.or(&taking)?;
                    relation.until(&hull, &serving)?.or(&hull.without(trigger)?)?
                }
                None => self.without_ends(hull.clone())?,
            };
            unchanged = if smaller == hull {
                unchanged + 1
            } else {
                usize::from(turn == self.duties.len())
            };
            (hull, turn) = (smaller, (turn + 1) % (self.duties.len() + 1));
            // Only compassion takes out a state that leads to a fair cycle.
            if !self.has_compassion() && !hull.meets(wanted)? {
                return Ok(hull.manager().constant(false));
            }
        }
        Ok(hull)
    }

    fn without_ends(&self, mut states: Bdd) -> Result<Bdd> {
        loop {
            let going_on = self.relation.before(&states, &states)?;
            if going_on == states {
                return Ok(states);
            }
            states = going_on;
        }
    }

    fn end_of(&self, trail: &Trail, like: &Bdd) -> Bdd {
        self.relation.single(like, trail.end())
    }

    /// Extends the trail so that it does the duty after its `stem`, if it can. If not, no state that
    /// can be reached from its end triggers the duty.
    fn serve(&self, duty: &Duty, trail: &mut Trail, stem: usize, hull: &Bdd) -> Result<()> {
        if trail.moves[stem..].iter().any(|taken| duty.transitions.contains(taken))
            || trail.states[stem..].iter().any(|state| duty.states.is_true_of(state))
        {
            return Ok(());
        }
        let target = sources(self.relation, &duty.transitions, hull)?.or(&duty.states)?;
        let mut search = Search::new(Direction::Forward, &self.end_of(trail, hull), hull);
        if let Some(way) = search.find(self.relation, &target)? {
            trail.append(way);
            if !duty.states.is_true_of(trail.end()) {
                self.relation.step_into(trail, hull, duty.transitions.iter().copied())?;
            }
        }
        Ok(())
    }
}
