//! What a run comes to: the failure, the last state, and whom the loop starves.

use hence_driver::story::{Ending, Scheduling, Site, Snapshot, Standing, Statement, Story};
use hence_model::{Strength, Unit};

use super::story::{LONGEST_STATEMENT, Places, bindings, tuple};
use super::table::Table;
use super::text::{clipped, flags, listed, plain, visible};
use super::{ACCENT, BAD, FAINT, NORMAL, STRONG};

pub(super) const MOST_VALUES: usize = 60;
const MOST_ITEMS: usize = 8;

pub(super) fn ending(story: &Story, places: &Places) -> String {
    let style = if story.ending.is_failure() { BAD } else { STRONG };
    let mut out = format!("  {style}{}{style:#}\n", visible(&outcome(story, places)));
    out += &circumstances(story, places);
    let loops = story.loop_start.is_some_and(|stem| stem < story.steps);
    let title = match story.ending {
        Ending::RunTimeError { .. } => "state before the error",
        _ if story.recurrent_set.is_some() => "state after the first round",
        _ if loops && story.time.is_some() => "state after the first round",
        _ if loops => "state where the loop starts",
        _ => "last state",
    };
    let deadlock = matches!(story.ending, Ending::Deadlock);
    let time = story.time.as_ref().filter(|_| story.loop_start.is_none());
    let time = time.map(|time| format!(", at time {time}")).unwrap_or_default();
    out + &format!("  {title}{time}:\n") + &snapshot(&story.last_state, deadlock, places)
}

/// The choices that fail, and whom the loop starves.
fn circumstances(story: &Story, places: &Places) -> String {
    let mut out = String::new();
    if !story.failing_choices.is_empty() {
        let choices = visible(&bindings(&story.failing_choices, MOST_VALUES));
        out += &format!("  with {ACCENT}{choices}{ACCENT:#}\n");
    }
    if let Some(scheduling) = &story.scheduling {
        out += &fairness(scheduling, places);
    }
    out
}

/// The same as plain lines.
pub fn remarks(story: &Story) -> Vec<String> {
    plain(&circumstances(story, &Places::of(story))).lines().map(|it| it.trim().into()).collect()
}

pub(super) fn outcome(story: &Story, places: &Places) -> String {
    let site = |site: &Site| {
        let uses =
            site.within.iter().map(|by| format!("in {} at {}", by.what, places.show(by.place)));
        listed(std::iter::once(places.show(site.place)).chain(uses), ", ", MOST_ITEMS)
    };
    match &story.ending {
        Ending::Assertion { at } => format!("the assertion fails at {}", site(at)),
        Ending::RunTimeError { at: Some(at), message } => {
            format!("run-time error at {}: {message}", site(at))
        }
        Ending::RunTimeError { at: None, message } => format!("run-time error: {message}"),
        Ending::Condition { at: Some(at), message } => format!("{message} ({})", site(at)),
        Ending::Condition { at: None, message } => message.clone(),
        Ending::Deadlock if story.last_state.processes.iter().all(|process| process.valid_end) => {
            "deadlock: no process can move, and the model may not stop in this state".into()
        }
        Ending::Deadlock => "deadlock: no process can move, and not all are at a valid end".into(),
        Ending::Timelock => "timelock: whatever comes next, time cannot diverge".into(),
        Ending::Formula if story.loop_start.is_some() => "the property is false of this run".into(),
        Ending::Formula => "the property is false, whatever comes next".into(),
        Ending::Claim { at } => format!("the claim finds a violation at {}", site(at)),
        Ending::Cycle => "the property forbids this endless run".into(),
        Ending::Witness if story.loop_start.is_some() => "this run satisfies it".into(),
        Ending::Witness => "this satisfies it, whatever comes next".into(),
        Ending::AtRest => "the run ends properly".into(),
        Ending::Unfinished => "nothing has failed so far, and the run can go on".into(),
    }
}

fn fairness(scheduling: &Scheduling, places: &Places) -> String {
    let describe = |Statement { place, text, .. }: &Statement| {
        format!("`{}` ({})", clipped(text, LONGEST_STATEMENT), places.show(*place))
    };
    let mut lines = Vec::new();
    if let Some(mildest) = scheduling.unfair.first() {
        let when = match mildest.fairness.strength {
            Strength::Weak => "it can move throughout the loop",
            Strength::Strong => "it can move at times in the loop",
        };
        let starved = mildest.starved.iter().map(|statement| {
            let (process, statement) = (statement.process, describe(statement));
            match (mildest.fairness.unit, mildest.fairness.strength) {
                (Unit::Process, _) => format!("{process} is starved at {statement}: {when}"),
                (Unit::Transition, Strength::Weak) => {
                    format!("{process} never takes {statement}, though it always can")
                }
                (Unit::Transition, Strength::Strong) => {
                    format!("{process} never takes {statement}, though at times it can")
                }
            }
        });
        lines.push(listed(starved.map(|line| visible(&line)), "\n  ", MOST_ITEMS));
    }
    if !scheduling.blocked.is_empty() {
        let blocked = scheduling.blocked.iter().map(|statement| {
            visible(&format!("{} stays blocked at {}", statement.process, describe(statement)))
        });
        lines.push(listed(blocked, "\n  ", MOST_ITEMS));
    }
    lines.push(match scheduling.unfair.first().map(|mildest| flags(mildest.fairness)) {
        None => "the loop is fair, so no fairness flag rules this run out".into(),
        Some("--fair") => "`--fair` rules this run out".into(),
        Some(stronger) => format!("`--fair` allows this run; `{stronger}` rules it out"),
    });
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

pub(super) fn snapshot(state: &Snapshot, deadlock: bool, places: &Places) -> String {
    let mut table = Table::default();
    for line in shared_values(state) {
        table.row([(ACCENT, &line)]);
    }
    for standing in &state.processes {
        table.row([
            (NORMAL, &standing.process.to_string()),
            (FAINT, &places.show(standing.place)),
            (NORMAL, &position(standing, deadlock)),
            (ACCENT, &bindings(&standing.locals, MOST_VALUES)),
        ]);
    }
    if state.has_processes && state.processes.is_empty() {
        table.row([(NORMAL, "all processes have ended")]);
    }
    table.lay_out(4)
}

/// A line for the global variables, and one for each channel that holds something.
pub(super) fn shared_values(state: &Snapshot) -> Vec<String> {
    let globals = (!state.globals.is_empty()).then(|| bindings(&state.globals, MOST_VALUES));
    let channels = state.channels.iter().map(|contents| {
        let messages = contents.messages.iter().map(|values| tuple(values));
        format!("{} holds {}", contents.channel, listed(messages, ", ", MOST_ITEMS))
    });
    globals.into_iter().chain(channels).collect()
}

fn position(standing: &Standing, deadlock: bool) -> String {
    let next = listed(standing.next.iter().map(|text| format!("`{text}`")), " or ", MOST_ITEMS);
    let next = clipped(&next, LONGEST_STATEMENT);
    match (deadlock, standing.valid_end) {
        _ if standing.is_named => format!("at `{}`", standing.location.unwrap_or_default()),
        (true, true) => "at a valid end".into(),
        _ if next.is_empty() => match standing.location {
            Some(location) => format!("at `{location}`, which no step leaves"),
            None => "stopped for good".into(),
        },
        (true, false) => format!("blocked at {next}"),
        (false, _) => format!("at {next}"),
    }
}
