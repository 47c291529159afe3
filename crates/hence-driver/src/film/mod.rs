//! A run frame by frame, for stepping through it: the values, where each process stands, and the
//! truth of each subformula. Frame 0 is the first state, and frame `n` follows the move of that number.
//!
//! This is data, for the workbench to lay out. It goes with the [`Story`](crate::story::Story) of the same run.

mod automata;
mod formulas;
mod program;
mod system;

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::View;
use crate::report::Run;
use crate::story::{Snapshot, Value};
use crate::{Counterexample, Error, Model, worker};
pub use formulas::Subformula;

/// A longer run is folded as its story is, and has frames only for the moves that remain.
pub const MOST_FILMED_MOVES: usize = 100_000;

#[derive(Default, Serialize)]
pub struct Film<'a> {
    pub variables: Vec<Variable<'a>>,
    pub processes: Vec<Process<'a>>,
    /// Each comes before its operands. There are none for a property that is no formula of linear time.
    pub subformulas: Vec<Subformula>,
}

/// Something that changes now and then. It is `None` where it does not exist or is not known.
#[derive(Serialize)]
pub struct Track<T> {
    /// Those in which it takes a new value.
    pub frames: Vec<usize>,
    pub values: Vec<Option<T>>,
}

#[derive(Serialize)]
pub struct Variable<'a> {
    pub name: String,
    /// The process that it is local to.
    pub owner: Option<String>,
    #[serde(flatten)]
    pub track: Track<Value<'a>>,
}

#[derive(Serialize)]
pub struct Process<'a> {
    pub name: String,
    pub template: &'a str,
    pub pid: usize,
    #[serde(flatten)]
    pub track: Track<Stop<'a>>,
}

/// Where a process stands.
#[derive(PartialEq, Serialize)]
pub struct Stop<'a> {
    pub file: &'a str,
    pub line: usize,
    /// The name of the location, or else what may come next.
    pub label: String,
    /// Among those of its [automaton](crate::graph::processes).
    pub node: usize,
    pub valid_end: bool,
}

impl<T: PartialEq> Track<T> {
    fn new() -> Self {
        Self { frames: Vec::new(), values: Vec::new() }
    }

    fn set(&mut self, frame: usize, value: Option<T>) {
        if self.values.last().unwrap_or(&None) != &value {
            self.frames.push(frame);
            self.values.push(value);
        }
    }
}

impl<'a> Film<'a> {
    pub fn of(model: &'a Model, counterexample: &Counterexample) -> Result<Self, Error> {
        let property = model.property(&counterexample.property)?;
        worker::run(|| match (model.view_for(property), &counterexample.run) {
            (View::Program(view), Run::Trace { audited, .. }) => {
                Ok(view.film(audited.trace(), Some(property)))
            }
            (View::System(_), Run::Timed(audited)) if let View::System(own) = model.view() => {
                let raised = property.raise(own.system).expect("the run is of its automata");
                let course = raised.course(own.system, audited.run()).expect("it has been tried");
                let states = own.states(&course.start, &course.steps, |_, _| None);
                Ok(own.film(states, &course.steps, [course.stem, None], Some(property)))
            }
            (_, Run::Path(audited)) if let Some(view) = model.system_for(property) => {
                let path = audited.path();
                let states = view
                    .states(&path.start, &path.steps, |step, at| audited.solved(step, at).cloned());
                // A loop that repeats with other values says nothing exact of what follows.
                let exact = path
                    .end
                    .stem()
                    .filter(|_| matches!(path.end, hence_model::system::End::Loop(_)));
                Ok(view.film(states, &path.steps, [path.end.stem(), exact], Some(property)))
            }
            (View::Automata(view), Run::Timed(audited)) => {
                Ok(view.film(audited.run(), Some(property)))
            }
            _ => unreachable!("a counterexample is of its own model"),
        })
    }
}

/// Turns states into tracks.
#[derive(Default)]
struct Camera<'a> {
    variables: IndexMap<(Option<String>, String), Track<Value<'a>>>,
    processes: IndexMap<String, Process<'a>>,
}

impl<'a> Camera<'a> {
    fn shoot(&mut self, frame: usize, Snapshot { globals, channels, processes, .. }: Snapshot<'a>) {
        let mut values = Vec::from_iter(globals.into_iter().map(|it| ((None, it.name), it.value)));
        values.extend(channels.into_iter().map(|contents| {
            let fields = |message: &Vec<Value>| {
                Vec::from_iter(message.iter().map(Value::to_string)).join(", ")
            };
            let messages =
                Vec::from_iter(contents.messages.iter().map(|it| format!("({})", fields(it))));
            ((None, contents.channel), Value::Name(messages.join(" ").into()))
        }));
        let mut stops = Vec::new();
        for standing in processes {
            let (name, template, pid) =
                (standing.process.to_string(), standing.process.template, standing.process.pid);
            values.extend(
                standing.locals.into_iter().map(|it| ((Some(name.clone()), it.name), it.value)),
            );
            let entry = self.processes.entry(name.clone());
            let label = standing.location.map_or_else(|| standing.next.join(" or "), Into::into);
            let (file, line) = (standing.place.file, standing.place.line);
            stops.resize_with(stops.len().max(entry.index() + 1), || None);
            stops[entry.index()] = Some(Stop {
                file,
                line,
                label,
                node: standing.node,
                valid_end: standing.valid_end,
            });
            entry.or_insert_with(|| Process { name, template, pid, track: Track::new() });
        }
        let mut row = Vec::new();
        for (key, value) in values {
            let entry = self.variables.entry(key);
            row.resize_with(row.len().max(entry.index() + 1), || None);
            row[entry.index()] = Some(value);
            entry.or_insert_with(Track::new);
        }
        let (mut row, mut stops) = (row.into_iter(), stops.into_iter());
        self.variables.values_mut().for_each(|it| it.set(frame, row.next().flatten()));
        self.processes.values_mut().for_each(|it| it.track.set(frame, stops.next().flatten()));
    }

    fn finish(self, subformulas: Vec<Subformula>) -> Film<'a> {
        let variables = self.variables.into_iter().map(|((owner, name), track)| Variable {
            name,
            owner,
            track,
        });
        Film {
            variables: variables.collect(),
            processes: self.processes.into_values().collect(),
            subformulas,
        }
    }
}
