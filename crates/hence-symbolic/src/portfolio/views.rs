//! The forms in which engines get a question, and the way back from their answers.

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Trouble};
use rustc_hash::FxHashSet;

use super::engines::View;
use crate::minimise::Proof;
use crate::problem::Problem;
use crate::reduce::{Graph, Reduced};

const TICKS_TO_MINIMISE: u64 = 2_000_000;

/// A product of processes with no more nodes is not fused: that gains little, and blurs the proof.
const FEW_NODES: usize = 100;
const FEW_LEMMAS: usize = 60;

pub(super) struct Views {
    steps: Reduced,
    blocks: Option<Reduced>,
    is_plain: bool,
}

impl Views {
    /// Of a problem with one location, in which `counters` are program counters.
    pub fn of(original: &Problem, counters: &[Expr], launcher: &Launcher) -> Result<Self, Trouble> {
        let mut steps = Graph::of(original, launcher)?;
        steps.slice();
        let mut blocks = steps.split(counters, &launcher.budget)?;
        let is_plain =
            counters.len() > 1 && blocks.as_ref().is_some_and(|it| it.size() <= FEW_NODES);
        for graph in blocks.iter_mut().filter(|_| !is_plain) {
            graph.fuse(&launcher.budget)?;
        }
        let (steps, blocks) = (steps.finish(original), blocks.map(|graph| graph.finish(original)));
        Ok(Self { steps, blocks, is_plain })
    }

    /// The best there is of what is `wanted`.
    pub fn offer(&self, wanted: View) -> View {
        if self.blocks.is_some() { wanted } else { View::Steps }
    }

    pub fn get(&self, view: View) -> &Reduced {
        self.blocks.as_ref().filter(|_| view == View::Blocks).unwrap_or(&self.steps)
    }

    /// See [`Problem::with`].
    pub fn with(&self, parameter: Expr, value: Expr) -> Self {
        let with = |view: &Reduced| view.with(parameter, value);
        Self { steps: with(&self.steps), blocks: self.blocks.as_ref().map(with), ..*self }
    }

    /// The lemmas that `original` needs, from those of each location of a view.
    pub fn lemmas(
        &self,
        original: &Problem,
        view: View,
        lemmas: Vec<Vec<Expr>>,
        depth: usize,
        launcher: &Launcher,
    ) -> Result<Vec<Expr>, Trouble> {
        let (is_lifted, view) = (self.offer(view) == View::Blocks, self.get(view));
        let minimise = |view: &Reduced, lemmas, ticks| {
            Proof { problem: &view.problem, given: &view.bounds, depth }
                .minimise(lemmas, ticks, launcher)
        };
        let placed = |(at, all): (usize, Vec<Expr>)| all.into_iter().map(move |lemma| (at, lemma));
        let all = lemmas.into_iter().enumerate().flat_map(placed).chain(view.problem.facts(0));
        let mut all: Vec<_> = all.filter(|lemma| !view.bounds.contains(lemma)).collect();
        // A lemma reads best if it keeps all its locations, so a short proof is cut only once it is lifted.
        let is_short = self.is_plain
            && all.iter().map(|it| it.1).collect::<FxHashSet<_>>().len() <= FEW_LEMMAS;
        if !is_lifted || !is_short {
            all = minimise(view, all, TICKS_TO_MINIMISE)?;
        }
        let lemmas = view.lemmas(original, &all, launcher)?;
        if !is_lifted {
            return Ok(lemmas);
        }
        let ticks = if is_short { TICKS_TO_MINIMISE } else { TICKS_TO_MINIMISE / 4 };
        let needed = minimise(&self.steps, placed((0, lemmas)).collect(), ticks)?;
        Ok(needed.into_iter().map(|(_, lemma)| lemma).collect())
    }
}
