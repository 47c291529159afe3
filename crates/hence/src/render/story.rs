//! The steps of a counterexample.

use std::collections::BTreeSet;
use std::path::Path;

use hence_driver::story::{Action, Binding, Direction, Place, Story, Value};

use super::table::Table;
use super::text::{clipped, count, listed};
use super::{ACCENT, FAINT, NORMAL, OPEN, STRONG, ending};

/// A longer counterexample is folded, unless all of it is asked for.
pub const MOST_MOVES: usize = 80;
pub(super) const LONGEST_STATEMENT: usize = 100;
const MOST_CHANGES: usize = 12;

pub fn story(story: &Story) -> String {
    let places = Places::of(story);
    let (length, steps) = (length(story), steps(story, &places));
    format!("{length}\n{steps}{}", ending::ending(story, &places))
}

fn length(story: &Story) -> String {
    let steps = |number: usize| count(number as u64, "step");
    let length = match story.loop_start {
        Some(0) if story.steps > 0 => format!("a loop of {}", steps(story.steps)),
        Some(stem) if stem < story.steps => {
            format!("{}, then a loop of {}", steps(stem), steps(story.steps - stem))
        }
        _ if story.steps == 0 => return "  counterexample: the initial state, with no step".into(),
        _ => steps(story.steps),
    };
    let shortest = if story.shortest { "none is shorter" } else { "there may be a shorter one" };
    format!("  counterexample: {length}; {shortest}")
}

fn steps(story: &Story, places: &Places) -> String {
    let digits = story.steps.to_string().len();
    let mut table = Table::default();
    let (mut step, mut number) = (0, 0);
    for action in &story.actions {
        let skipped = action.number.saturating_sub(number + 1);
        if skipped > 0 {
            let moves = count(skipped as u64, "move");
            table.row([(FAINT, &format!("... {moves} not shown (`--full-trace` shows all) ..."))]);
        }
        let starts_step = action.step != step;
        if starts_step && story.loop_start == Some(action.step - 1) {
            table.row([(OPEN, "-- the loop starts here --")]);
        }
        let label = if starts_step { format!("{:digits$}", action.step) } else { String::new() };
        table.row([
            (STRONG, &label),
            (NORMAL, &action.statement.process.to_string()),
            (FAINT, &places.show(action.statement.place)),
            (NORMAL, &clipped(action.statement.text, LONGEST_STATEMENT)),
            (ACCENT, &effects(action)),
        ]);
        (step, number) = (action.step, action.number);
    }
    match story.loop_start {
        Some(stem) if stem < story.steps => {
            table.row([(OPEN, &format!("-- back to step {}, for ever --", stem + 1))]);
        }
        Some(_) => table.row([(OPEN, "-- the run ends here, and stays in this state --")]),
        None => {}
    }
    table.lay_out(4)
}

fn effects(action: &Action) -> String {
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
    let effects: Vec<String> = [message, started, changes, ended].into_iter().flatten().collect();
    if effects.is_empty() { String::new() } else { format!("=> {}", effects.join("; ")) }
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
    fn of(story: &Story) -> Self {
        let steps = story.actions.iter().map(|action| action.statement.place.file);
        let standings = story.last_state.processes.iter().map(|standing| standing.place.file);
        let files: BTreeSet<&str> = steps.chain(standings).collect();
        let names: BTreeSet<&str> = files.iter().map(|file| base_name(file)).collect();
        Self { with_folders: names.len() < files.len() }
    }

    pub fn show(&self, Place { file, line }: Place) -> String {
        format!("{}:{line}", if self.with_folders { file } else { base_name(file) })
    }
}

fn base_name(file: &str) -> &str {
    Path::new(file).file_name().and_then(|name| name.to_str()).unwrap_or(file)
}
