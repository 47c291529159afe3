//! Whether time can diverge from every reachable state: AG EF (a little time passes), which is Henzinger,
//! Nicollin, Sifakis and Yovine's test for non-Zenoness, by two questions of safety in turns.
//!
//! The first asks for a reachable state from which no known *escape* lets that time pass. The second
//! asks for a path from that very state which does. If there is none, the state is a timelock.
//! Otherwise its choices become terms over the state, and it is one more escape.
//!
//! Limits: finitely many sequences of transitions must do, and their delays must be linear in the
//! state. So an open number of processes, or an open rate, needs a written proof. Where a flow is only
//! bounded, a timelock may be found, but its absence is not shown.

use std::time::Instant;

use hence_logic::fol::{Expr, Exprs, RBig, Sort, Valuation};
use hence_model::system::timing::{Escape, Escapes, Timelock};
use hence_model::system::{Certificate, End, Finding, Outcome, Path, State, System};
use hence_solvers::smt::{Launcher, Trouble};

use crate::project::witnesses;
use crate::{Engine, Options, decide};

const MOST_ESCAPES: usize = 400;
/// The gain is this part of the shortest bound, since a fast flow gets there in less time.
const GAIN_DIVISOR: u8 = 64;

const NO_TERMS: &str = "found no way for time to pass that serves every size and every rate; `-D` fixes \
    a constant, and `proof nonzeno by escape` takes a rank";
const APPROXIMATE: &str = "no timelock was found, but a flow whose rate varies is only bounded, so it \
    is not known how long a delay can be";

/// The system must be clocked.
pub fn check_nonzeno(system: &System, options: &Options, launcher: &Launcher) -> Finding {
    // The questions are many and mostly easy, so starting a portfolio for each would take the longest.
    let engine = if options.engine == Engine::Auto { Engine::Ic3 } else { options.engine };
    let (start, options) = (Instant::now(), &Options { engine, ..*options });
    let (engine, outcome) = search(system, options, launcher)
        .unwrap_or_else(|trouble| (options.engine, Outcome::Unknown(trouble.to_string())));
    Finding::since(start, engine.name(), outcome)
}

fn search(
    own: &System,
    options: &Options,
    launcher: &Launcher,
) -> Result<(Engine, Outcome), Trouble> {
    // Every tick counts as a delay, so that the search can go on to a timelock.
    let (mut system, exprs) = (own.clone(), &*own.exprs);
    let timing = system.timing.as_mut().expect("it is clocked");
    let is_exact = std::mem::replace(&mut timing.exactness, Expr::TRUE) == Expr::TRUE;
    let (system, no_terms) = (&system, || Trouble::Unknown(NO_TERMS.into()));
    let mut escapes = Escapes { gain: gain(system), ways: Vec::new() };
    while escapes.ways.len() < MOST_ESCAPES {
        let lack = system.lack_of(&escapes).map_err(Trouble::Unknown)?;
        let path = match decide(system, &[lack], options, launcher)? {
            (_, Outcome::Violated { path, .. }) => path,
            (engine, Outcome::Proved(certificate)) if is_exact => {
                return Ok((
                    engine,
                    Outcome::Proved(Certificate { escapes: Some(escapes), ..certificate }),
                ));
            }
            (_, Outcome::Proved(_)) => return Err(Trouble::Unknown(APPROXIMATE.into())),
            other => return Ok(other),
        };
        let state = system.last_state(&path).ok_or_else(no_terms)?;
        let pins = system.variables.iter().zip(&state).filter_map(|(it, value)| {
            Some(exprs.equal(it.symbol, exprs.literal(value.as_ref()?, exprs.sort(it.symbol))?))
        });
        let (set, bound) = (Vec::from_iter(pins), escapes.gain);
        let (timed, goes_on) = system.timed_from(&set, bound).map_err(Trouble::Unknown)?;
        match decide(&timed, &[goes_on], options, launcher)? {
            (_, Outcome::Violated { path: onwards, .. }) => {
                let way = generalised(system, &state, &onwards, bound);
                escapes
                    .ways
                    .push(way.filter(|it| !escapes.ways.contains(it)).ok_or_else(no_terms)?);
            }
            (engine, Outcome::Proved(Certificate { lemmas, depth, .. })) => {
                let stopwatch = timed.symbols()[system.variables.len()];
                let end = End::Timelock(Timelock { set, bound, stopwatch, lemmas, depth }.into());
                return Ok((
                    engine,
                    Outcome::Violated { path: Path { end, ..path }, shortest: false },
                ));
            }
            other => return Ok(other),
        }
    }
    Err(no_terms())
}

/// Less than each positive bound, and than each distance between two open ones. So an escape need not
/// go round a loop of the model more often for some constants than for others.
fn gain(system: &System) -> Expr {
    let (exprs, bounds) = (&*system.exprs, system.clock_bounds());
    let distances = bounds.iter().flat_map(|&a| bounds.iter().map(move |&b| (a, b)));
    let distances =
        distances.filter(|&(a, b)| a != b && !(exprs.is_literal(a) && exprs.is_literal(b)));
    let mut lengths =
        Vec::from_iter(distances.map(|(a, b)| exprs.subtract(a, b)).chain(bounds.clone()));
    lengths.sort_by_key(|&it| !exprs.is_literal(it));
    let least =
        lengths.into_iter().fold(exprs.number(1, Sort::Real), |least, it| lesser(exprs, least, it));
    exprs.scale(RBig::ONE / RBig::from(GAIN_DIVISOR), least)
}

/// `other` counts only if it is positive.
fn lesser(exprs: &Exprs, least: Expr, other: Expr) -> Expr {
    let is_less = [exprs.less(exprs.number(0, Sort::Real), other), exprs.less(other, least)];
    exprs.ite(exprs.and(is_less), other, least)
}

/// The steps of `path`, which leads on from `state`, without those that it can do without.
fn generalised(system: &System, state: &State, path: &Path, gain: Expr) -> Option<Escape> {
    let exprs = &*system.exprs;
    let (mut model, mut way): (Valuation, _) = (system.valuation(state), Escape::new());
    for step in &path.steps {
        let choices = system.transitions[step.command].command.choices.iter();
        let unknowns = Vec::from_iter(choices.map(|it| exprs.copy(it.symbol)));
        for (&unknown, value) in unknowns.iter().zip(&step.choices) {
            model.set(unknown, value.clone()?);
        }
        way.push((step.command, unknowns));
    }
    for at in (0..way.len()).rev() {
        let shorter = [&way[..at], &way[at + 1..]].concat();
        if model.truth(system.escapes_by(&shorter, gain)) == Some(true) {
            way = shorter;
        }
    }
    let unknowns = Vec::from_iter(way.iter().flat_map(|it| it.1.clone()));
    let terms = witnesses(exprs, system.escapes_by(&way, gain), &unknowns, &mut model)?;
    way.iter_mut().flat_map(|it| &mut it.1).zip(terms).for_each(|(choice, term)| *choice = term);
    Some(way)
}
