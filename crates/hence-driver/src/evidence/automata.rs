//! Runs and zones of timed automata, as they are saved. Nothing in them depends on how states are packed.

use std::collections::HashMap;
use std::sync::Arc;

use hence_audit::automata::{Refusal, audit_cover, audit_run};
use hence_logic::Interval;
use hence_logic::fol::{IBig, RBig};
use hence_model::Field;
use hence_model::automata::{
    Automata, Cover, End, Interpreter, Replay, Role, Rules, Run, Side, Step, UNBOUNDED,
};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::Judgement;
use super::read::Audit;
use crate::story::AutomataView;
use crate::{Verdict, Zones, report};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedRun {
    start: Vec<usize>,
    steps: Vec<Line>,
    end: SavedEnd,
}

#[derive(Serialize, Deserialize)]
struct SavedStep {
    delay: String,
    moves: Vec<Side>,
    /// For people only.
    #[serde(skip_deserializing)]
    note: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SavedEnd {
    Stop,
    Loop(usize),
    Rest,
    Timelock(SavedCover),
}

/// What is written on one line.
type Line = Box<RawValue>;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCover {
    /// Lists of the numbers of clocks.
    clocks: Vec<Line>,
    /// Matrices, with `null` for no bound.
    zones: Vec<Line>,
    /// Each is a [`SavedState`].
    states: Vec<Line>,
}

/// Its locations, the values of its variables, its list of clocks, and its zones.
type SavedState = (Vec<usize>, Vec<i64>, usize, Vec<usize>);

fn line(value: &impl Serialize) -> Line {
    to_raw_value(value).expect("it is plain data")
}

fn parsed<T: for<'a> Deserialize<'a>>(lines: &[Line]) -> impl Iterator<Item = Option<T>> {
    lines.iter().map(|line| serde_json::from_str(line.get()).ok())
}

fn fraction(text: &str) -> Option<RBig> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let denominator = RBig::from(denominator.parse::<IBig>().ok().filter(|it| *it > IBig::ZERO)?);
    Some(RBig::from(numerator.parse::<IBig>().ok()?) / denominator)
}

/// Each element of each variable of the state, with its range.
fn cells(rules: &Rules) -> Vec<(Field, Interval)> {
    let all =
        rules.automata.variables.iter().zip(&rules.variables).filter(|it| it.0.role == Role::State);
    all.flat_map(|(it, first)| (0..it.size()).map(|at| (first.nth(at), it.range))).collect()
}

impl SavedRun {
    pub fn new(view: AutomataView, run: &Run) -> Self {
        let rules = Rules::new(view.automata);
        let mut replay = Replay::start(&rules, &run.start).expect("it is audited");
        let steps = run.steps.iter().map(|step| {
            let statements =
                step.sides.iter().map(|&side| view.statement(&replay.interpreter, side));
            let notes =
                statements.map(|it| format!("{} line {}: {}", it.process, it.place.line, it.text));
            let note = Vec::from_iter(notes).join(" | ");
            replay.step(step).expect("it is audited");
            line(&SavedStep { delay: step.delay.to_string(), moves: step.sides.clone(), note })
        });
        let end = match &run.end {
            End::Stop => SavedEnd::Stop,
            End::Loop(stem) => SavedEnd::Loop(*stem),
            End::Rest => SavedEnd::Rest,
            End::Timelock(cover) => SavedEnd::Timelock(SavedCover::new(view.automata, cover)),
        };
        Self { start: run.start.clone(), steps: steps.collect(), end }
    }

    fn read(self, rules: &Rules) -> Option<Run> {
        let step = |it: SavedStep| Some(Step { delay: fraction(&it.delay)?, sides: it.moves });
        let steps = parsed(&self.steps).map(|it| step(it?)).collect::<Option<_>>()?;
        let end = match self.end {
            SavedEnd::Stop => End::Stop,
            SavedEnd::Loop(stem) => End::Loop(stem),
            SavedEnd::Rest => End::Rest,
            SavedEnd::Timelock(cover) => End::Timelock(cover.read(rules)?),
        };
        Some(Run { start: self.start, steps, end })
    }
}

impl SavedCover {
    pub fn new(automata: &Automata, cover: &Cover) -> Self {
        let rules = Rules::new(automata);
        let (mut interpreter, cells) = (Interpreter::new(&rules), cells(&rules));
        let (mut lists, mut numbers, mut zones) = (IndexSet::new(), HashMap::new(), Vec::new());
        let states = (0..cover.count()).map(|index| {
            interpreter.load(cover.state(index, rules.words));
            let own = cover.zones_of(index).iter().map(|zone| {
                *numbers.entry(zone.as_ptr()).or_insert_with(|| {
                    zones.push(line(&Vec::from_iter(
                        zone.iter().map(|&it| (it != UNBOUNDED).then_some(it)),
                    )));
                    zones.len() - 1
                })
            });
            line(&SavedState::from((
                (0..rules.counters.len()).map(|it| interpreter.position(it)).collect(),
                cells.iter().map(|(field, _)| field.get(interpreter.state())).collect(),
                lists.insert_full(&*cover.clocks[index]).0,
                own.collect(),
            )))
        });
        let states = states.collect();
        Self { clocks: lists.iter().map(line).collect(), zones, states }
    }

    /// `None` unless it has the form that the auditor relies on.
    fn read(self, rules: &Rules) -> Option<Arc<Cover>> {
        let list = |it: Vec<u32>| {
            let is_valid = it.first() == Some(&0) && it.is_sorted_by(|a, b| a < b);
            (is_valid && it.last() <= Some(&rules.automata.stopwatch()))
                .then(|| Arc::<[u32]>::from(it))
        };
        let entry = |it: Option<i32>| {
            it.map_or(Some(UNBOUNDED), |it| (it.unsigned_abs() < UNBOUNDED as u32).then_some(it))
        };
        let matrix =
            |it: Vec<Option<i32>>| it.into_iter().map(entry).collect::<Option<Arc<[i32]>>>();
        let lists: Vec<_> = parsed(&self.clocks).map(|it| list(it?)).collect::<Option<_>>()?;
        let zones: Vec<_> = parsed(&self.zones).map(|it| matrix(it?)).collect::<Option<_>>()?;
        let (mut cover, cells, processes) =
            (Cover::default(), cells(rules), &rules.automata.processes);
        for saved in parsed::<SavedState>(&self.states) {
            let (locations, values, list, own) = saved?;
            let fits = (locations.len(), values.len()) == (processes.len(), cells.len())
                && locations.iter().zip(processes).all(|(&at, it)| at < it.locations.len())
                && values.iter().zip(&cells).all(|(&value, (_, range))| range.contains(value));
            let (mut state, clocks) = (fits.then(|| rules.start(&locations))?, lists.get(list)?);
            cells
                .iter()
                .zip(values)
                .for_each(|((field, _), value)| _ = field.set(&mut state, value));
            for zone in own {
                cover
                    .zones
                    .push(zones.get(zone).filter(|it| it.len() == clocks.len().pow(2))?.clone());
            }
            cover.states.extend(state);
            cover.clocks.push(clocks.clone());
            cover.ends.push(cover.zones.len().try_into().ok()?);
        }
        Some(cover.into())
    }
}

fn misfit() -> Judgement {
    Judgement::Refused(
        "the evidence does not fit the processes, variables and clocks of the model".into(),
    )
}

impl Audit<'_> {
    pub fn run(&self, automata: &Automata, saved: SavedRun) -> Result<Verdict, Judgement> {
        let (rules, claim) = (Rules::new(automata), &automata.queries[self.property.index].claim);
        let run = saved.read(&rules).ok_or_else(misfit)?;
        Ok(self.violated(report::Run::Timed(audit_run(&rules, claim, run, self.budget)?)))
    }

    pub fn zones(&self, automata: &Automata, saved: SavedCover) -> Result<Verdict, Judgement> {
        let (rules, claim) = (Rules::new(automata), &automata.queries[self.property.index].claim);
        let cover = saved.read(&rules).ok_or_else(misfit)?;
        let threads = std::thread::available_parallelism().map_or(1, Into::into);
        let audited = audit_cover(&rules, &[claim], cover, threads, self.budget)?;
        Ok(Verdict::Covered(Zones { property: self.property.name.clone(), audited }))
    }
}

impl From<Refusal> for Judgement {
    fn from(refusal: Refusal) -> Self {
        Self::against(refusal.is_conclusive(), refusal)
    }
}
