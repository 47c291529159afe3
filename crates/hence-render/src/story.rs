//! The steps of a counterexample or a simulation.

use std::collections::BTreeSet;
use std::path::Path;

use anstyle::Style;
use hence_driver::story::{Action, Binding, Direction, Ending, Place, Story, Value};

use super::signal::signal;
use super::table::Table;
use super::text::{clipped, count, listed, visible};
use super::{ACCENT, BAD, FAINT, NORMAL, OPEN, STRONG, chart, ending};

/// A longer counterexample is folded, unless all of it is asked for.
pub const MOST_MOVES: usize = 80;
pub(super) const LONGEST_STATEMENT: usize = 100;
pub(super) const MOST_CHANGES: usize = 12;
const LONGEST_OUTPUT: usize = 500;

/// How steps are shown.
#[derive(Clone, Copy)]
pub enum Layout {
    Table,
    Chart,
}

/// A counterexample or a witness.
pub fn story(story: &Story, layout: Layout) -> String {
    let places = Places::of(story);
    if story.time.is_none() && !story.signal.is_empty() {
        let (constants, outcome) =
            (given("constants", &story.constants), ending::outcome(story, &places));
        let (noun, style) = (noun(story), if story.ending.is_failure() { BAD } else { STRONG });
        return format!("  {noun}:\n{constants}{}  {style}{outcome}{style:#}\n", signal(story));
    }
    let (length, steps) = (length(story), steps(story, layout, &places));
    format!("{length}\n{steps}{}", ending::ending(story, &places))
}

pub(super) fn steps(story: &Story, layout: Layout, places: &Places) -> String {
    let steps = match layout {
        Layout::Table => table(&lines(story), story.steps, places),
        Layout::Chart => chart::text(story, places),
    };
    premises(story) + &steps
}

pub(super) fn premises(story: &Story) -> String {
    given("constants", &story.constants) + &given("initial state", &story.initial)
}

fn given(title: &str, values: &[Binding]) -> String {
    let text = visible(&bindings(values, ending::MOST_VALUES));
    if values.is_empty() { String::new() } else { format!("  {title}: {ACCENT}{text}{ACCENT:#}\n") }
}

/// What follows a loop that starts at this `place`.
pub(super) fn repetition(story: &Story, place: &str) -> String {
    let set =
        story.recurrent_set.as_ref().map(|set| listed(set.iter().cloned(), ", ", MOST_CHANGES));
    match set.as_deref() {
        None => format!("-- back to {place}, for ever --"),
        Some("") => format!("-- as from {place} again, for ever, with other values --"),
        Some(set) => {
            format!("-- as from {place} again, for ever, with other values; each time {set} --")
        }
    }
}

fn noun(story: &Story) -> &'static str {
    if matches!(story.ending, Ending::Witness) { "witness" } else { "counterexample" }
}

pub(super) fn length(story: &Story) -> String {
    let noun = noun(story);
    let steps = |number: usize| count(number as u64, "step");
    let length = match story.loop_start {
        Some(0) if story.steps > 0 => format!("a loop of {}", steps(story.steps)),
        Some(stem) if stem < story.steps => {
            format!("{}, then a loop of {}", steps(stem), steps(story.steps - stem))
        }
        _ if story.steps == 0 => return format!("  {noun}: the initial state, with no step"),
        _ => steps(story.steps),
    };
    let shortest = if story.shortest { "none is shorter" } else { "there may be a shorter one" };
    format!("  {noun}: {length}; {shortest}")
}

/// A line of the table or of a chart.
pub(super) enum Line<'a> {
    /// With the number of its step, if it starts one.
    Action(Option<usize>, &'a Action<'a>),
    Note(Note),
}

pub(super) enum Note {
    /// Stands for the moves up to this number.
    Gap(usize, String),
    LoopStart,
    /// What follows the last move of an endless run.
    LoopEnd(String),
}

impl Note {
    pub fn text(&self) -> &str {
        match self {
            Self::Gap(_, text) | Self::LoopEnd(text) => text,
            Self::LoopStart => LOOP_START,
        }
    }

    pub fn cell(&self) -> (Style, &str) {
        (if let Self::Gap(..) = self { FAINT } else { OPEN }, self.text())
    }
}

pub(super) const LOOP_START: &str = "-- the loop starts here --";

pub(super) fn lines<'a>(story: &'a Story) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let (mut step, mut number) = (0, 0);
    for action in &story.actions {
        let skipped = action.number.saturating_sub(number + 1);
        if skipped > 0 {
            let moves = count(skipped as u64, "move");
            let note = format!("... {moves} not shown (`--full-trace` shows all) ...");
            lines.push(Line::Note(Note::Gap(action.number - 1, note)));
        }
        let starts_step = action.step != step;
        if starts_step && story.loop_start == Some(action.step - 1) {
            lines.push(Line::Note(Note::LoopStart));
        }
        lines.push(Line::Action(starts_step.then_some(action.step), action));
        (step, number) = (action.step, action.number);
    }
    lines.extend(story.loop_start.map(|stem| {
        Line::Note(Note::LoopEnd(if stem < story.steps {
            repetition(story, &format!("step {}", stem + 1))
        } else {
            "-- the run ends here, and stays in this state --".into()
        }))
    }));
    lines
}

pub(super) fn table(lines: &[Line], steps: usize, places: &Places) -> String {
    let digits = steps.to_string().len();
    let mut table = Table::default();
    for line in lines {
        match line {
            Line::Action(step, action) => table.row([
                (STRONG, &moment(*step, digits, action)),
                (NORMAL, &action.statement.process.to_string()),
                (FAINT, &places.show(action.statement.place)),
                (NORMAL, &clipped(action.statement.text, LONGEST_STATEMENT)),
                (ACCENT, &effects(action)),
            ]),
            Line::Note(note) => table.row([note.cell()]),
        }
    }
    table.lay_out(4)
}

/// The number of a step, and the time after it.
fn moment(step: Option<usize>, digits: usize, action: &Action) -> String {
    let time = action.time.as_ref().map_or(String::new(), |time| format!("  at {time}"));
    step.map_or_else(String::new, |step| format!("{step:digits$}{time}"))
}

pub(super) fn effects(action: &Action) -> String {
    let message = action.message.as_ref().map(|message| {
        let (values, channel) = (tuple(&message.values), &message.channel);
        match message.direction {
            Direction::Sent => format!("sends {values} to {channel}"),
            Direction::Received => format!("receives {values} from {channel}"),
            Direction::Copied => format!("copies {values} from {channel}"),
        }
    });
    let started = action.started.map(|process| format!("starts {process}"));
    let changes = (!action.changes.is_empty()).then(|| bindings(&action.changes, MOST_CHANGES));
    let ended = action.ended.then(|| "ends".into());
    let output = (!action.output.is_empty()).then(|| {
        let text = action.output.strip_suffix('\n').unwrap_or(&action.output);
        format!("prints \"{}\"", clipped(text, LONGEST_OUTPUT))
    });
    let effects: Vec<String> =
        [message, started, changes, output, ended].into_iter().flatten().collect();
    let choices = (!action.choices.is_empty())
        .then(|| format!("with {}", bindings(&action.choices, MOST_CHANGES)));
    let effects = (!effects.is_empty()).then(|| format!("=> {}", effects.join("; ")));
    let delay = action.delay.as_ref().map(|delay| format!("takes {delay}"));
    delay.into_iter().chain(choices).chain(effects).collect::<Vec<_>>().join(" ")
}

pub(super) fn tuple(values: &[Value]) -> String {
    format!("({})", listed(values.iter().map(Value::to_string), ", ", MOST_CHANGES))
}

pub(super) fn bindings(bindings: &[Binding], most: usize) -> String {
    listed(bindings.iter().map(|Binding { name, value }| format!("{name} = {value}")), ", ", most)
}

/// Shows places without their folders, unless two files of the story would then look alike.
pub(super) struct Places {
    with_folders: bool,
}

impl Places {
    pub fn of(story: &Story) -> Self {
        let steps = story.actions.iter().map(|action| action.statement.place.file);
        let standings = story.last_state.processes.iter().map(|standing| standing.place.file);
        Self::among(steps.chain(standings))
    }

    pub fn among<'a>(files: impl Iterator<Item = &'a str>) -> Self {
        let files: BTreeSet<&str> = files.collect();
        let names: BTreeSet<&str> = files.iter().map(|file| base_name(file)).collect();
        Self { with_folders: names.len() < files.len() }
    }

    pub fn show(&self, Place { file, line }: Place) -> String {
        if line == 0 {
            return String::new();
        }
        format!("{}:{line}", if self.with_folders { file } else { base_name(file) })
    }
}

fn base_name(file: &str) -> &str {
    Path::new(file).file_name().and_then(|name| name.to_str()).unwrap_or(file)
}
