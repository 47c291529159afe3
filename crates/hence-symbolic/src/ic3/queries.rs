//! The one question that IC3 asks of solvers: can a step from a frame end in a cube?

use hence_logic::fol::{Expr, Sort, Value};
use hence_solvers::smt::{Launcher, Trouble};

use super::frames::{FOREVER, Frames};
use crate::generalise::Oracle;
use crate::image::Image;
use crate::lemma::clause;
use crate::problem::Problem;

/// The ticks after which a query goes to a new solver. They double each time.
const FIRST_PATIENCE: u64 = 500_000;

const MOST_SOLVERS: usize = 4;

/// After so many queries a solver is cleared of their traces, which slow it down.
const LIFETIME: usize = 500;

type Exclusion = Option<(Vec<Expr>, usize)>;

pub(super) struct Queries<'a> {
    problem: &'a Problem,
    launcher: &'a Launcher,
    pub frames: Frames<'a>,
    /// Each serves some targets, and knows only the lemmas of their sources.
    pool: Vec<Option<Member<'a>>>,
    /// For each level, the literal that switches its lemmas on.
    switches: Vec<Expr>,
    restarts: u32,
}

struct Member<'a> {
    image: Image<'a>,
    is_source: Vec<bool>,
    lemmas_seen: usize,
    facts_seen: usize,
    queries: usize,
}

impl<'a> Queries<'a> {
    pub fn new(problem: &'a Problem, launcher: &'a Launcher) -> Self {
        let frames = Frames::new(&problem.exprs, problem.locations.len());
        let size = problem.locations.len().clamp(1, MOST_SOLVERS);
        let pool = (0..size).map(|_| None).collect();
        Self { problem, launcher, frames, pool, switches: Vec::new(), restarts: 0 }
    }

    /// If no step from the frame below `level` enters `cube` at `target` from outside it: enough of
    /// the cube for that, and the highest level for which the same argument works.
    pub fn exclude(
        &mut self,
        target: Option<usize>,
        cube: &[Expr],
        level: usize,
    ) -> Result<Exclusion, Trouble> {
        loop {
            self.update(target)?;
            if let Some(answer) = self.ask(target, cube, level)? {
                return Ok(answer);
            }
            let index = self.index(target);
            (self.pool[index], self.restarts) = (None, self.restarts + 1);
        }
    }

    /// `None` if the solver has lost its way.
    fn ask(
        &mut self,
        target: Option<usize>,
        cube: &[Expr],
        level: usize,
    ) -> Result<Option<Exclusion>, Trouble> {
        let problem = self.problem;
        let patience = Some(FIRST_PATIENCE << self.restarts.min(32)).filter(|&t| t < 1 << 32);
        let switches = self.switches.get(level - 1..).unwrap_or_default().to_vec();
        let image = self.image(target);
        let after: Vec<Expr> = cube.iter().map(|&literal| image.after(target, literal)).collect();
        let mut assumptions = vec![image.arrives(target)];
        assumptions.extend(switches.iter().rev());
        if let Some(location) = target
            && problem.edges.iter().any(|edge| edge.source == target && edge.target == target)
        {
            assumptions.push(image.before(location, clause(&problem.exprs, cube)));
        }
        assumptions.extend(after.iter().rev());
        match image.solver.check_within(&assumptions, patience.unwrap_or(0))? {
            Some(false) => {}
            other => return Ok(other.map(|_| None)),
        }
        let core = image.solver.core()?;
        let needed = cube.iter().zip(&after).filter(|pair| core.contains(pair.1));
        let lowest = switches.iter().position(|switch| core.contains(switch));
        let level = lowest.map_or(FOREVER, |up| level + up);
        Ok(Some(Some((needed.map(|pair| *pair.0).collect(), level))))
    }

    /// The one that answered the last query about `target`.
    pub fn image(&mut self, target: Option<usize>) -> &mut Image<'a> {
        let index = self.index(target);
        &mut self.pool[index].as_mut().expect("it has been asked").image
    }

    fn index(&self, target: Option<usize>) -> usize {
        target.unwrap_or(0) % self.pool.len()
    }

    /// Tells the solver of `target` what has been learnt since its last query.
    fn update(&mut self, target: Option<usize>) -> Result<(), Trouble> {
        let (exprs, index) = (&self.problem.exprs, self.index(target));
        if self.pool[index].is_none() {
            let mut is_source = vec![false; self.problem.locations.len()];
            for edge in self.problem.edges.iter().filter(|edge| self.index(edge.target) == index) {
                edge.source.iter().for_each(|&source| is_source[source] = true);
            }
            let image = Image::new(self.problem, self.launcher, self.restarts)?;
            self.pool[index] =
                Some(Member { image, is_source, lemmas_seen: 0, facts_seen: 0, queries: 0 });
        }
        let member = self.pool[index].as_mut().expect("it was just made");
        member.queries += 1;
        if member.queries > LIFETIME {
            member.image.clear();
            (member.lemmas_seen, member.facts_seen, member.queries) = (0, 0, 0);
        }
        let facts = self.problem.facts(member.facts_seen);
        member.facts_seen += facts.len();
        let mut news = facts;
        for &(index, level) in &self.frames.log[member.lemmas_seen..] {
            let lemma = &self.frames.lemmas[index];
            while level != FOREVER && self.switches.len() <= level {
                self.switches.push(exprs.variable("level", Sort::Bool));
            }
            if lemma.level == level && !lemma.is_subsumed {
                let switch = self.switches.get(level).copied().unwrap_or(Expr::TRUE);
                news.push((lemma.location, exprs.implies(switch, lemma.clause)));
            }
        }
        member.lemmas_seen = self.frames.log.len();
        for (location, condition) in news.into_iter().filter(|each| member.is_source[each.0]) {
            let condition = member.image.before(location, condition);
            member.image.solver.assert(condition);
        }
        Ok(())
    }
}

/// The states of one location that are one step from a frame.
pub(super) struct Successors<'a, 'b> {
    pub queries: &'b mut Queries<'a>,
    pub location: usize,
    pub level: usize,
    /// Up to which the last cube that was excluded is so.
    pub proved: usize,
}

impl Oracle for Successors<'_, '_> {
    fn exclude(&mut self, cube: &[Expr]) -> Result<Option<Vec<Expr>>, Trouble> {
        let answer = self.queries.exclude(Some(self.location), cube, self.level)?;
        Ok(answer.map(|(core, level)| {
            self.proved = level;
            core
        }))
    }

    fn witness(&mut self, terms: &[Expr]) -> Result<Vec<Vec<Option<Value>>>, Trouble> {
        self.queries.image(Some(self.location)).values(Some(self.location), terms)
    }
}
