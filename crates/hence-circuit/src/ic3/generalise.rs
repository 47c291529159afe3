//! Makes a blocked cube as large as it can, by dropping literals.

use hence_logic::Stop;
use hence_logic::gates::Lit;

use super::frames::Cube;
use super::{Ic3, Style};
use crate::core::FOREVER;

/// How hard to try to block the *counterexamples to generalisation*: the predecessors that keep a
/// literal from being dropped (Hassan, Bradley and Somenzi, FMCAD 2013).
#[derive(Clone, Copy, Default)]
pub(super) struct Zeal {
    /// How many in a row.
    counterexamples: usize,
    /// How many cubes may be tried for each, as it and its own predecessors.
    cubes: usize,
}

impl Zeal {
    /// More for an obligation that keeps coming back (Su et al., "Extended CTG generalization and
    /// dynamic adjustment of generalization strategies in IC3", 2025).
    pub fn after(visits: f32, style: Style) -> Self {
        let visits = visits + if style == Style::Zealous { 10.0 } else { 0.0 };
        match visits {
            ..10.0 => Self::default(),
            ..40.0 => Self { counterexamples: 1 + visits as usize / 10, cubes: 1 },
            _ => Self { counterexamples: 5, cubes: 5 + (2.0 * (visits - 40.0).powf(0.3)) as usize },
        }
    }
}

/// A cube without an initial state, and the level up to which it is blocked.
type Blocked = (Vec<Lit>, usize);

impl Ic3<'_> {
    /// Adds a lemma that blocks a cube at `level`, and returns how high it goes.
    pub(super) fn learn(
        &mut self,
        blocked: Blocked,
        level: usize,
        zeal: Zeal,
    ) -> Result<usize, Stop> {
        let (mut cube, mut proved) = self.drop_literals(blocked, level, zeal)?;
        self.queries.bump(&cube);
        self.queries.focus_on(&cube);
        while proved < self.frames.top()
            && let Some(higher) = self.queries.exclude(&cube, proved + 1)?
        {
            (cube, proved) = higher;
        }
        Ok(self.add_lemma(cube, proved))
    }

    pub(super) fn add_lemma(&mut self, cube: Vec<Lit>, proved: usize) -> usize {
        let level = if proved == FOREVER { proved } else { proved.min(self.frames.top()) };
        self.frames.add(Cube::new(cube), level, &mut self.queries.core);
        level
    }

    fn drop_literals(
        &mut self,
        blocked: Blocked,
        level: usize,
        zeal: Zeal,
    ) -> Result<Blocked, Stop> {
        let (mut cube, mut proved) = blocked;
        self.queries.sort(&mut cube);
        // A lemma of the frame below that would do is the likeliest to do here, so its literals stay
        // longest (Xia et al., "Searching for i-good lemmas", CAV 2023).
        let sorted = Cube::new(cube.clone());
        let mut below = self.frames.levels[level - 1].iter().map(|lemma| &lemma.cube);
        if self.style == Style::Thrifty
            && let Some(parent) = below.find(|parent| parent.covers(&sorted))
        {
            cube.sort_by_key(|lit| parent.literals.binary_search(lit).is_err());
        }
        self.queries.focus_on(&cube);
        let mut kept = Vec::new();
        while let Some(&doubted) = cube.iter().rfind(|lit| !kept.contains(*lit)) {
            let rest = cube.iter().copied().filter(|&lit| lit != doubted).collect();
            match self.down(rest, level, (&cube, &kept), zeal)? {
                Some(larger) => {
                    (cube, proved) = larger;
                    self.queries.focus_on(&cube);
                }
                None => kept.push(doubted),
            }
        }
        Ok((cube, proved))
    }

    /// Bradley's search for a part of `cube` that is blocked. `whole` is in focus before and after,
    /// and none of `kept` may go.
    fn down(
        &mut self,
        mut cube: Vec<Lit>,
        level: usize,
        (whole, kept): (&[Lit], &[Lit]),
        zeal: Zeal,
    ) -> Result<Option<Blocked>, Stop> {
        let mut tries = 0;
        while !self.queries.has_initial_state(&cube) {
            if let Some(blocked) = self.queries.exclude(&cube, level)? {
                return Ok(Some(blocked));
            }
            let (shared, lost): (Vec<Lit>, Vec<Lit>) =
                cube.iter().partition(|&&lit| self.queries.core.is_true(lit));
            if tries < zeal.counterexamples && level > 1 {
                let (counterexample, mut cubes) =
                    (self.queries.predecessors(&cube).cube, zeal.cubes);
                let is_blocked = self.try_to_block(counterexample, level - 1, &mut cubes)?;
                self.queries.focus_on(whole);
                if is_blocked {
                    tries += 1;
                    continue;
                }
            }
            if lost.iter().any(|lit| kept.contains(lit)) {
                break;
            }
            (cube, tries) = (shared, 0);
        }
        Ok(None)
    }

    fn try_to_block(
        &mut self,
        mut cube: Vec<Lit>,
        level: usize,
        cubes: &mut usize,
    ) -> Result<bool, Stop> {
        if level == 0 || *cubes == 0 || self.queries.has_initial_state(&cube) {
            return Ok(false);
        }
        *cubes -= 1;
        self.queries.sort(&mut cube);
        loop {
            self.queries.focus_on(&cube);
            if let Some(blocked) = self.queries.exclude(&cube, level)? {
                self.learn(blocked, level, Zeal::default())?;
                return Ok(true);
            }
            if *cubes == 0 {
                return Ok(false);
            }
            let predecessors = self.queries.predecessors(&cube).cube;
            if !self.try_to_block(predecessors, level - 1, cubes)? {
                return Ok(false);
            }
        }
    }
}
