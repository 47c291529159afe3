//! Reductions of "there is no just run" to safety.
//!
//! A *round* is a stretch of a path in which every justice condition is true at some time. With a
//! *pace*, a constant, it must also last that long (Cimatti, Griggio, Mover and Tonetta, CAV 2014). That
//! loses no run, since time diverges.

use hence_logic::fol::{Expr, RBig, Sort, Value};

use super::{Monitor, Product};
use crate::system::{Domain, Failure, Path, Range, System, VariableId};

/// Each round that is counted in unary takes a variable.
pub const MOST_ROUNDS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    /// k-liveness (Claessen and Sörensson, FMCAD 2012): no path has more than so many rounds. It is
    /// sound for any system, and some bound works for a finite one. A path with more shows nothing.
    Rounds(usize),
    /// The same with an integer, where that has one flag for each round.
    Tally { most: usize, pace: Option<Expr> },
    /// The same for rounds that are also fair to the members in this range of each open family.
    Sweeps { most: usize, range: Range },
    /// Liveness to safety (Biere, Artho and Schuppan, FMICS 2002): no path returns to a state that it
    /// has saved, with a round in between. An infinite system can have a just run and no such path.
    Loops,
    /// Its sound form for any system (Daniel, Cimatti, Griggio, Tonetta and Mover, CAV 2016).
    Ranks(Ranking),
}

/// No path has two states, with a round in between, that look the same and in which no rank has dropped.
/// A just run has infinitely many states that look the same. By Ramsey's theorem, one rank would drop
/// between every two of infinitely many of those.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ranking {
    /// What is looked at: conditions, and variables with finite domains.
    pub same: Vec<Expr>,
    /// Numbers. One *drops* from a value that is not negative to one that is less by at least 1.
    pub ranks: Vec<Expr>,
    pub pace: Option<Expr>,
}

/// If no reachable state has the failure, the product has no just run.
#[derive(Clone, Debug)]
pub struct Reduced {
    pub system: System,
    pub failure: Failure,
}

impl Method {
    /// The same with the `image` of each of its terms.
    #[must_use]
    pub fn map(mut self, mut image: impl FnMut(Expr) -> Expr) -> Self {
        let terms: Vec<&mut Expr> = match &mut self {
            Self::Rounds(_) | Self::Loops => Vec::new(),
            Self::Tally { pace, .. } => pace.iter_mut().collect(),
            Self::Sweeps { range, .. } => vec![&mut range.first, &mut range.last],
            Self::Ranks(Ranking { same, ranks, pace }) => {
                same.iter_mut().chain(ranks).chain(pace).collect()
            }
        };
        terms.into_iter().for_each(|term| *term = image(*term));
        self
    }
}

impl Product {
    /// An error says why the method does not apply.
    pub fn reduce(&self, method: &Method) -> Result<Reduced, String> {
        let mut monitor = Monitor::new(&self.system);
        let exprs = monitor.exprs;
        let bad = match *method {
            Method::Rounds(most) | Method::Sweeps { most, .. } if most > MOST_ROUNDS => {
                return Err(format!("at most {MOST_ROUNDS} rounds can be counted"));
            }
            Method::Rounds(most) => self.count_in_unary(&mut monitor, most)?,
            Method::Tally { most, pace } => return self.tally(exprs.int(most), pace),
            Method::Sweeps { most, range } => self.sweep(&mut monitor, most, range)?,
            Method::Loops => {
                // What never changes may have any sort: each run still has finitely many states.
                let same = self.system.changing_variables().map(|it| it.symbol).collect();
                self.close_loop(&mut monitor, &Ranking { same, ..Ranking::default() })?
            }
            Method::Ranks(ref ranking) => self.close_loop(&mut monitor, ranking)?,
        };
        let is_loop = matches!(method, Method::Loops | Method::Ranks(_));
        Ok(reduced(monitor, bad, if is_loop { "a fair loop closes" } else { TOO_MANY }))
    }

    /// [`Method::Tally`], with any term for the bound.
    pub fn tally(&self, most: Expr, pace: Option<Expr>) -> Result<Reduced, String> {
        let mut monitor = Monitor::new(&self.system);
        let (exprs, ends) = (monitor.exprs, self.round_ends(&mut monitor, pace)?);
        let natural = Domain { low: Some(0.into()), ..Domain::default() };
        let (id, rounds) = monitor.numbered("rounds", natural, exprs.int(0));
        monitor.update(id, exprs.ite(ends, exprs.add(rounds, exprs.int(1)), rounds));
        Ok(reduced(monitor, exprs.less(most, rounds), TOO_MANY))
    }

    /// In unary, "at least so many" is one literal of a lemma.
    fn count_in_unary(&self, monitor: &mut Monitor, most: usize) -> Result<Expr, String> {
        let (exprs, ends) = (monitor.exprs, self.round_ends(monitor, None)?);
        Ok((0..most).fold(ends, |reaches, _| {
            let (id, counted) = monitor.flag("counted", false);
            monitor.update(id, exprs.or([counted, reaches]));
            exprs.and([counted, ends])
        }))
    }

    fn round_ends(&self, monitor: &mut Monitor, pace: Option<Expr>) -> Result<Expr, String> {
        let exprs = monitor.exprs;
        if let (&[only], None) = (&self.justice[..], pace) {
            return Ok(only);
        }
        let mut watch = |&condition: &Expr| {
            let (id, seen) = monitor.flag("seen", false);
            (id, exprs.or([seen, condition]))
        };
        let watches: Vec<(VariableId, Expr)> = self.justice.iter().map(&mut watch).collect();
        let mut ends = exprs.and(watches.iter().map(|watch| watch.1));
        if let Some(pace) = pace {
            let (id, zero, elapsed) = self.stopwatch(monitor, pace)?;
            // Its time starts only then, so that all of it lies after what the conditions wait for.
            let is_over = exprs.at_most(pace, elapsed);
            let runs = exprs.and([ends, exprs.not(is_over)]);
            monitor.update(id, exprs.ite(runs, exprs.add(elapsed, self.system.duration()), zero));
            ends = exprs.and([ends, is_over]);
        }
        for (id, seen) in watches {
            monitor.update(id, exprs.and([seen, exprs.not(ends)]));
        }
        Ok(ends)
    }

    /// A variable for the time that has passed, its first value and its symbol.
    fn stopwatch(
        &self,
        monitor: &mut Monitor,
        pace: Expr,
    ) -> Result<(VariableId, Expr, Expr), String> {
        let (system, exprs) = (&self.system, monitor.exprs);
        let sort = exprs.sort(system.duration());
        if !system.is_constant(pace, sort) {
            return Err("the pace is no constant time".into());
        }
        let zero = exprs.number(0, sort);
        let (id, elapsed) = monitor.numbered("elapsed", Domain::default(), zero);
        Ok((id, zero, elapsed))
    }

    fn close_loop(&self, monitor: &mut Monitor, ranking: &Ranking) -> Result<Expr, String> {
        let (system, exprs) = (&self.system, monitor.exprs);
        if !system.are_about_states(ranking.same.iter().chain(&ranking.ranks).copied()) {
            return Err("a rank or a predicate is not about the state".into());
        }
        let ((id, is_saved), save) = (monitor.flag("saved", false), monitor.guess());
        let is_looping = exprs.or([is_saved, save]);
        monitor.update(id, is_looping);
        let mut closes = vec![is_saved];
        for &condition in &self.justice {
            let (id, seen) = monitor.flag("seen", false);
            monitor.update(id, exprs.or([seen, exprs.and([is_looping, condition])]));
            closes.push(seen);
        }
        let domains: rustc_hash::FxHashMap<Expr, &Domain> =
            system.variables.iter().map(|it| (it.symbol, &it.domain)).collect();
        for &term in &ranking.same {
            let (id, copy) = match domains.get(&term) {
                Some(&domain) => {
                    let name = exprs.name(term);
                    let blank = domain.shape(exprs, term).ok().and_then(|shape| {
                        exprs.literal(&shape.value(&vec![false; shape.width()]), exprs.sort(term))
                    });
                    let blank =
                        blank.ok_or_else(|| format!("`{name}` is not known to be finite"))?;
                    monitor.variable(&format!("saved.{name}"), domain.clone(), blank)
                }
                None if exprs.sort(term) == Sort::Bool => monitor.flag("saved", false),
                None => return Err("a predicate is no condition".into()),
            };
            monitor.update(id, exprs.ite(is_saved, copy, term));
            closes.push(exprs.equal(term, copy));
        }
        for &rank in &ranking.ranks {
            let sort =
                Some(exprs.sort(rank)).filter(|it| it.is_numeric()).ok_or("a rank is no number")?;
            let [zero, one] = [RBig::ZERO, RBig::ONE].map(|it| exprs.number(it, sort));
            let (id, copy) = monitor.numbered("rank", Domain::default(), zero);
            monitor.update(id, exprs.ite(is_saved, copy, rank));
            let drops = [exprs.at_most(zero, copy), exprs.at_most(exprs.add(rank, one), copy)];
            closes.push(exprs.not(exprs.and(drops)));
        }
        if let Some(pace) = ranking.pace {
            let (id, zero, elapsed) = self.stopwatch(monitor, pace)?;
            monitor.update(id, exprs.ite(is_looping, exprs.add(elapsed, system.duration()), zero));
            closes.push(exprs.at_most(pace, elapsed));
        }
        Ok(exprs.and(closes))
    }
}

const TOO_MANY: &str = "a path has too many fair rounds";

fn reduced(monitor: Monitor, bad: Expr, message: &str) -> Reduced {
    let failure = Failure::unless(monitor.exprs, monitor.exprs.not(bad), None);
    Reduced { system: monitor.finish(), failure: Failure { message: message.into(), ..failure } }
}

impl System {
    /// The lasso of this system that a path to the failure of [`Method::Loops`] stands for. For
    /// [`Method::Ranks`], its loop need not close.
    pub fn closed_lasso(&self, path: &Path) -> Option<Path> {
        let saves = Some(Value::Bool(true));
        let stem = path.steps.iter().position(|step| step.choices.last() == Some(&saves))?;
        Some(self.lasso(&path.start, &path.steps, stem))
    }
}
