//! Simulations: a whole random run, and the pieces of an interactive one.

use hence_driver::Choice;
use hence_driver::story::{Action, Ending, Snapshot, Statement, Story};

use super::story::{self, LONGEST_STATEMENT, Layout, Line, Places};
use super::table::Table;
use super::text::{clipped, visible};
use super::{ACCENT, FAINT, NORMAL, STRONG, ending};

pub fn steps(story: &Story, layout: Layout) -> String {
    story::steps(story, layout, &Places::of(story))
}

/// How the run ends, and in which state.
pub fn ending(story: &Story) -> String {
    ending::ending(story, &Places::of(story))
}

/// What the model prints, on the lines that it chooses. The last of them is completed.
pub fn printed(story: &Story) -> String {
    let text: String = story.actions.iter().map(|action| action.output.as_str()).collect();
    text.lines().map(|line| visible(line) + "\n").collect()
}

/// The actions of one move.
pub fn taken(actions: &[Action]) -> String {
    let places = Places::among(actions.iter().map(|action| action.statement.place.file));
    let lines: Vec<Line> = (actions.iter().enumerate())
        .map(|(side, action)| Line::Action((side == 0).then_some(action.step), action))
        .collect();
    story::table(&lines, 0, &places)
}

/// Numbered from 1. The receiver of a handshake stands below its sender.
pub fn menu(choices: &[Choice]) -> String {
    let statements = choices.iter().flat_map(|choice| &choice.statements);
    let places = Places::among(statements.map(|statement| statement.place.file));
    let mut table = Table::default();
    for (index, Choice { statements, values }) in choices.iter().enumerate() {
        for (side, Statement { process, place, text }) in statements.iter().enumerate() {
            table.row([
                (STRONG, &if side == 0 { format!("[{}]", index + 1) } else { "with".into() }),
                (NORMAL, &process.to_string()),
                (FAINT, &places.show(*place)),
                (NORMAL, &clipped(text, LONGEST_STATEMENT)),
                (ACCENT, &story::bindings(values, story::MOST_CHANGES)),
            ]);
        }
    }
    table.lay_out(0)
}

pub fn values(state: &Snapshot, ending: &Ending) -> String {
    let places = Places::among(state.processes.iter().map(|standing| standing.place.file));
    ending::snapshot(state, matches!(ending, Ending::Deadlock), &places)
}
