//! Two reductions of "there is no just run" to safety.

use hence_logic::fol::{Expr, Value};

use super::{Monitor, Product};
use crate::system::{Failure, Path, System, VariableId};

/// Each round that is counted takes a variable.
pub const MOST_ROUNDS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// k-liveness (Claessen and Sörensson, FMCAD 2012): no path has more than so many *rounds*, in
    /// each of which every justice condition is true at some time. It is sound for any system, and
    /// some bound works for a finite one. A path with more rounds shows nothing.
    Rounds(usize),
    /// Liveness to safety (Biere, Artho and Schuppan, FMICS 2002): no path returns to a state that it
    /// has saved, with a round in between. An infinite system can have a just run and no such path.
    Loops,
}

/// If no reachable state has the failure, the product has no just run.
#[derive(Clone, Debug)]
pub struct Reduced {
    pub system: System,
    pub failure: Failure,
}

impl Product {
    /// An error says why the method does not apply.
    pub fn reduce(&self, method: Method) -> Result<Reduced, String> {
        let mut monitor = Monitor::new(&self.system);
        let (bad, message) = match method {
            Method::Rounds(most) if most > MOST_ROUNDS => {
                return Err(format!("at most {MOST_ROUNDS} rounds can be counted"));
            }
            Method::Rounds(most) => {
                (self.count_rounds(&mut monitor, most), "a path has too many fair rounds")
            }
            Method::Loops => (self.close_loop(&mut monitor)?, "a fair loop closes"),
        };
        let exprs = monitor.exprs;
        let failure = Failure::unless(exprs, exprs.not(bad), None);
        let failure = Failure { message: message.into(), ..failure };
        Ok(Reduced { system: monitor.finish(), failure })
    }

    /// The count is in unary, so that "at least so many" is one literal of a lemma.
    fn count_rounds(&self, monitor: &mut Monitor, most: usize) -> Expr {
        let exprs = monitor.exprs;
        let ends = if let [only] = self.justice[..] {
            only
        } else {
            let mut watch = |&condition: &Expr| {
                let (id, seen) = monitor.flag("seen", false);
                (id, exprs.or([seen, condition]))
            };
            let watches: Vec<(VariableId, Expr)> = self.justice.iter().map(&mut watch).collect();
            let ends = exprs.and(watches.iter().map(|watch| watch.1));
            for (id, seen) in watches {
                monitor.update(id, exprs.and([seen, exprs.not(ends)]));
            }
            ends
        };
        (0..most).fold(ends, |reaches, _| {
            let (id, counted) = monitor.flag("counted", false);
            monitor.update(id, exprs.or([counted, reaches]));
            exprs.and([counted, ends])
        })
    }

    fn close_loop(&self, monitor: &mut Monitor) -> Result<Expr, String> {
        let (system, exprs) = (&self.system, monitor.exprs);
        let ((id, is_saved), save) = (monitor.flag("saved", false), monitor.guess());
        let is_looping = exprs.or([is_saved, save]);
        monitor.update(id, is_looping);
        let mut closes = vec![is_saved];
        for &condition in &self.justice {
            let (id, seen) = monitor.flag("seen", false);
            monitor.update(id, exprs.or([seen, exprs.and([is_looping, condition])]));
            closes.push(seen);
        }
        // What never changes may have any sort: each run still has finitely many states.
        let mut changes = vec![false; system.variables.len()];
        let assignments = system.transitions.iter().flat_map(|it| &it.command.assignments);
        assignments.for_each(|(id, _)| changes[id.index()] = true);
        for (variable, _) in system.variables.iter().zip(changes).filter(|it| it.1) {
            let (symbol, name) = (variable.symbol, exprs.name(variable.symbol));
            let blank = variable.domain.shape(exprs, symbol).ok().and_then(|shape| {
                exprs.literal(&shape.value(&vec![false; shape.width()]), exprs.sort(symbol))
            });
            let blank = blank.ok_or_else(|| format!("`{name}` is not known to be finite"))?;
            let (id, copy) =
                monitor.variable(&format!("saved.{name}"), variable.domain.clone(), blank);
            monitor.update(id, exprs.ite(is_saved, copy, symbol));
            closes.push(exprs.equal(symbol, copy));
        }
        Ok(exprs.and(closes))
    }
}

impl System {
    /// The lasso of this system that a path to the failure of [`Method::Loops`] stands for.
    pub fn closed_lasso(&self, path: &Path) -> Option<Path> {
        let saves = Some(Value::Bool(true));
        let stem = path.steps.iter().position(|step| step.choices.last() == Some(&saves))?;
        Some(self.lasso(&path.start, &path.steps, stem))
    }
}
