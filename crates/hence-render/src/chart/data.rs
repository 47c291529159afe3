//! A chart as data, for a page to lay out. Its rows serve as the table of steps too.

use hence_driver::story::{Place, Story};
use serde::Serialize;

use super::{Chart, Course, Point};
use crate::story::{self, Line, Note};

#[derive(Serialize)]
pub struct ChartData<'a> {
    /// The first is the initial state, and the last says what the run comes to.
    pub rows: Vec<Row<'a>>,
    lanes: usize,
    lifelines: Vec<super::Lifeline>,
    arrows: Vec<Arrow>,
    failures: Vec<Point>,
}

#[derive(Default, Serialize)]
pub struct Row<'a> {
    /// `start`, `move`, `gap`, `loop` or `end`.
    pub kind: &'static str,
    /// The number of the latest move, and the time after it. The last row has neither.
    frame: Option<usize>,
    pub time: Option<&'a str>,
    /// If it starts one.
    pub step: Option<usize>,
    pub process: Option<String>,
    lane: Option<usize>,
    pub place: Option<Place<'a>>,
    pub text: String,
    pub effects: String,
}

#[derive(Serialize)]
struct Arrow {
    kind: &'static str,
    from: Option<Point>,
    to: Option<Point>,
    label: String,
}

pub fn data<'a>(story: &'a Story) -> ChartData<'a> {
    let chart = Chart::of(story);
    let note = |kind, frame, text: &str| Row {
        kind,
        frame,
        text: text.trim_matches(['-', ' ']).into(),
        ..Row::default()
    };
    let mut rows = vec![note("start", Some(0), "the initial state")];
    for (number, line) in chart.rows() {
        let (frame, time) = (rows[number - 1].frame, rows[number - 1].time);
        rows.push(match line {
            &Line::Action(step, action) => Row {
                kind: "move",
                frame: Some(action.number),
                time: action.time.as_deref(),
                step,
                process: Some(action.statement.process.to_string()),
                lane: Some(chart.point(number, action.statement.process.pid).lane),
                place: Some(action.statement.place).filter(|it| it.line > 0),
                text: action.statement.text.into(),
                effects: story::effects(action),
            },
            Line::Note(Note::Gap(last, _)) => {
                Row { time, ..note("gap", frame, &format!("the moves up to {last} are left out")) }
            }
            Line::Note(it) => Row { time, ..note("loop", frame, it.text()) },
        });
    }
    let outcome = crate::ending::outcome(story, &story::Places::of(story));
    rows.push(Row { time: story.time.as_deref(), ..note("end", None, &outcome) });
    let arrows = chart.arrows.into_iter().map(|super::Arrow { course, label }| {
        let (kind, from, to) = match course {
            Course::Buffered { from, to, copied } => {
                (if copied { "copy" } else { "message" }, Some(from), Some(to))
            }
            Course::Handshake { from, to } => ("handshake", Some(from), Some(to)),
            Course::Start { from, to } => ("start", Some(from), Some(to)),
            Course::Undelivered(from) => ("undelivered", Some(from), None),
            Course::ToFold(from) => ("folded", Some(from), None),
            Course::FromFold(to) => ("folded", None, Some(to)),
        };
        Arrow { kind, from, to, label }
    });
    ChartData {
        rows,
        lanes: chart.pids.len(),
        lifelines: chart.lifelines,
        arrows: arrows.collect(),
        failures: chart.failures,
    }
}
