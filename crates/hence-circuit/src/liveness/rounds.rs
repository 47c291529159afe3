//! k-liveness (Claessen and Sörensson, FMCAD 2012). Each time that IC3 finds a path with k rounds, it
//! keeps its lemmas and looks for one with more. A path that repeats a state after a round is a lasso.
//!
//! So that one circuit serves for every k, all latches that count but the first are added here, to mean
//! what the variables of [`Method::Rounds`] do. The paper's stabilising constraints are not looked for.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use hence_logic::fol::{Expr, Sort};
use hence_logic::gates::{Lit, Unfit};
use hence_model::system::liveness::Method;
use hence_model::system::{Certificate, Outcome, Reduction, System};
use hence_solvers::portfolio::Pace;
use rustc_hash::FxHashMap;

use super::{Safety, Task};
use crate::circuit::{Answer, Circuit, Cube, Latch, replay};
use crate::ic3::{self, Style};

/// IC3 would need as many frames for more.
const MOST_COUNTED: usize = 512;

pub(super) fn run(task: &Task, pace: &Pace) -> Result<Outcome, Unfit> {
    let safety = task.reduce(Method::Rounds(1), pace)?;
    let (encoding, prepared) = (&safety.question.encoding, &safety.question.prepared);
    let (circuit, counter) = with_counter(&prepared.circuit);
    let (mut counted, mut lasso) = (1, None);
    let answer = ic3::run_on(&circuit, Style::Thrifty, pace, |path| {
        let Answer::Unsafe(moments) = prepared.answer(path.clone()) else { return Ok(None) };
        pace.spend((moments.len() * encoding.circuit.aig.size()) as u64 / 2)?;
        lasso = just_loop(&encoding.circuit, &moments).and_then(|(first, again)| {
            let path = encoding.steps(&moments[..again])?;
            Some(task.system.lasso(&path.start, &path.steps, path.steps.len() + first - again))
        });
        counted += 1;
        Ok(counter.get(counted - 1).copied().filter(|_| lasso.is_none()))
    })?;
    match (answer, lasso) {
        (Answer::Safe { cubes, .. }, _) => {
            Ok(Outcome::Proved(certificate(task.system, &safety, &counter[..counted], &cubes)))
        }
        (_, Some(path)) => Ok(Outcome::Violated { path, shortest: false }),
        (_, None) => Err(Unfit::Has("paths with too many fair rounds")),
    }
}

/// Adds latches that are true after one bad moment, after two, and so on. The first is the new `bad`.
fn with_counter(circuit: &Circuit) -> (Circuit, Vec<Lit>) {
    let (mut counting, mut reaches) = (circuit.clone(), circuit.bad);
    let counter: Vec<Lit> = (0..MOST_COUNTED).map(|_| counting.aig.leaf()).collect();
    for &now in &counter {
        let next = counting.aig.or(now, reaches);
        counting.latches.push(Latch { now, next, reset: Some(false) });
        reaches = counting.aig.and(now, circuit.bad);
    }
    (Circuit { bad: counter[0], ..counting }, counter)
}

/// Two moments with the same state, and the end of a round between them.
fn just_loop(circuit: &Circuit, moments: &[Vec<Lit>]) -> Option<(usize, usize)> {
    let (mut first_visits, mut last_round) = (FxHashMap::default(), None);
    replay(circuit, moments).enumerate().find_map(|(now, values)| {
        let is_set = |lit: Lit| lit.among(&values) & 1 == 1;
        let state: FixedBitSet =
            (0..circuit.latches.len()).filter(|&at| is_set(circuit.latches[at].now)).collect();
        let first = *first_visits.entry(state).or_insert(now);
        let found = (last_round >= Some(first)).then_some((first, now));
        last_round = last_round.max(is_set(circuit.bad).then_some(now));
        found
    })
}

/// The cubes keep the last latch of `counter` false.
fn certificate(system: &System, safety: &Safety, counter: &[Lit], cubes: &[Cube]) -> Certificate {
    let (exprs, question) = (&*system.exprs, &safety.question);
    let mut reduction = Reduction::new(system, Method::Rounds(1 + counter.len()), &safety.reduced);
    let counted_one = *reduction.added.last().expect("the first round is counted");
    let name = |at: usize| format!("counted.{}", safety.reduced.system.variables.len() + at);
    let counted: Vec<Expr> =
        (0..counter.len()).map(|at| exprs.variable(name(at), Sort::Bool)).collect();
    reduction.added.extend(&counted);

    let place = |lit: &Lit| lit.node().checked_sub(counter[0].node());
    let (counts, cubes): (Vec<Cube>, Vec<Cube>) =
        cubes.iter().map(|cube| cube.iter().partition(|lit| place(lit).is_some())).unzip();
    let Answer::Safe { cubes, .. } = question.prepared.answer(Answer::Safe { cubes, depth: None })
    else {
        unreachable!("an answer keeps its kind")
    };
    let mut by_count = BTreeMap::<Cube, Vec<Cube>>::new();
    for (index, cube) in cubes.into_iter().enumerate() {
        by_count.entry(counts.get(index).cloned().unwrap_or_default()).or_default().push(cube);
    }
    let mut lemmas: Vec<Expr> = counted.iter().map(|&it| exprs.implies(it, counted_one)).collect();
    for (count, cubes) in by_count {
        let denial =
            |lit: &Lit| Some(exprs.equal(counted[place(lit)?], exprs.bool(lit.is_negated())));
        let differs = exprs.or(count.iter().filter_map(denial));
        let own = question.encoding.lemmas(exprs, &cubes);
        lemmas.extend(own.into_iter().map(|lemma| exprs.or([differs, lemma])));
    }
    Certificate { reduction: Some(reduction), ..Certificate::new(lemmas, 1) }
}
