//! Message sequence charts: what is on them, whatever they are drawn with.
//!
//! Time runs down, one row for each line of the step table. Each process number has a lane, which
//! a later process takes over when its first one has ended.

mod canvas;
mod data;
mod svg;
mod text;

use std::collections::{BTreeSet, HashMap};

use hence_driver::story::{Action, Direction, Ending, Story};
use serde::Serialize;

use super::story::{self, Line, Note, tuple};
pub use data::{ChartData, data};
pub use svg::svg;
pub(super) use text::text;

struct Chart<'a> {
    /// The rows from 1 on. Row 0 has the names of the processes that are there at the start.
    lines: Vec<Line<'a>>,
    /// The process number of each lane.
    pids: Vec<usize>,
    lifelines: Vec<Lifeline>,
    arrows: Vec<Arrow>,
    /// The move that fails, or the processes of a deadlock.
    failures: Vec<Point>,
}

#[derive(Clone, Copy, Serialize)]
struct Point {
    row: usize,
    lane: usize,
}

#[derive(Serialize)]
struct Lifeline {
    name: String,
    start: Point,
    /// The row in which the process ends.
    end: Option<usize>,
}

struct Arrow {
    course: Course,
    /// The message, or the name of the process that is started.
    label: String,
}

#[derive(Clone, Copy)]
enum Course {
    /// Through a buffer, to a receive that takes the message or copies it.
    Buffered {
        from: Point,
        to: Point,
        copied: bool,
    },
    Handshake {
        from: Point,
        to: Point,
    },
    Start {
        from: Point,
        to: Point,
    },
    /// A send whose message no move of the story takes.
    Undelivered(Point),
    /// A send whose receive is folded away.
    ToFold(Point),
    /// A receive whose send is folded away.
    FromFold(Point),
}

impl<'a> Chart<'a> {
    fn of(story: &'a Story) -> Self {
        let lines = story::lines(story);
        let row_of = rows_of_moves(&lines);
        // A process that starts and ends in one gap is not seen.
        let lives = (story.lives.iter())
            .map(|life| (life.process, row_of(life.start), life.end.map(&row_of)))
            .filter(|&(_, start, end)| end != Some(start));
        let pids: BTreeSet<usize> = lives.clone().map(|(process, ..)| process.pid).collect();
        let (lifelines, arrows, failures) = Default::default();
        let mut chart = Self { lines, pids: Vec::from_iter(pids), lifelines, arrows, failures };
        chart.lifelines = lives
            .map(|(process, row, end)| Lifeline {
                name: process.to_string(),
                start: chart.point(row, process.pid),
                end,
            })
            .collect();
        chart.arrows = chart.find_arrows(story);
        chart.failures = chart.find_failures(story);
        chart
    }

    /// The row below the last line, where the lifelines stop.
    fn bottom(&self) -> usize {
        self.lines.len() + 1
    }

    fn rows(&self) -> impl Iterator<Item = (usize, &Line<'a>)> {
        (1..).zip(&self.lines)
    }

    fn point(&self, row: usize, pid: usize) -> Point {
        Point { row, lane: self.pids.partition_point(|&other| other < pid) }
    }

    fn actions(&self) -> impl Iterator<Item = (Point, &'a Action<'a>)> {
        self.rows().filter_map(|(row, line)| match *line {
            Line::Action(_, action) => {
                Some((self.point(row, action.statement.process.pid), action))
            }
            Line::Note(_) => None,
        })
    }

    fn find_arrows(&self, story: &Story) -> Vec<Arrow> {
        let shown: BTreeSet<usize> = story.actions.iter().map(|action| action.number).collect();
        let mut sends = HashMap::new();
        let mut arrows = Vec::new();
        for (here, action) in self.actions() {
            if let Some(started) = action.started {
                let course = Course::Start { from: here, to: self.point(here.row, started.pid) };
                arrows.push(Arrow { course, label: started.to_string() });
            }
            let Some(message) = &action.message else { continue };
            let passage = story.passages[message.passage];
            let course = match (message.direction, sends.get(&message.passage).copied()) {
                (Direction::Sent, _) => {
                    sends.insert(message.passage, here);
                    match passage.received {
                        None => Course::Undelivered(here),
                        Some(number) if !shown.contains(&number) => Course::ToFold(here),
                        Some(_) => continue,
                    }
                }
                (_, None) => Course::FromFold(here),
                (_, Some(from)) if passage.sent == action.number => {
                    Course::Handshake { from, to: Point { row: from.row, ..here } }
                }
                (direction, Some(from)) => {
                    let copied = matches!(direction, Direction::Copied);
                    Course::Buffered { from, to: here, copied }
                }
            };
            let label = format!("{}{}", message.channel, tuple(&message.values));
            arrows.push(Arrow { course, label });
        }
        arrows
    }

    fn find_failures(&self, story: &Story) -> Vec<Point> {
        match story.ending {
            Ending::Assertion { .. } | Ending::RunTimeError { .. } => {
                Vec::from_iter(self.actions().last().map(|(point, _)| point))
            }
            Ending::Deadlock => (story.last_state.processes.iter())
                .filter(|standing| !standing.valid_end)
                .map(|standing| self.point(self.bottom(), standing.process.pid))
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// Gives, for the number of a move, the first row that shows it or stands for it.
fn rows_of_moves(lines: &[Line]) -> impl Fn(usize) -> usize + use<> {
    let mut reached = vec![0];
    for line in lines {
        reached.push(match line {
            Line::Action(_, action) => action.number,
            Line::Note(Note::Gap(number, _)) => *number,
            Line::Note(_) => reached[reached.len() - 1],
        });
    }
    move |number| reached.partition_point(|&earlier| earlier < number)
}
