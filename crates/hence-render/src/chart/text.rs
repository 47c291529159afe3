//! A chart as text: the lanes on the left, and the statements on the right.
//!
//! A buffered message leaves its lane, runs down a track of its own between two lanes, and turns
//! to its receiver.

use std::collections::{BTreeMap, HashMap};

use hence_driver::story::Story;

use super::canvas::Canvas;
use super::{Chart, Course, Point};
use crate::story::{LONGEST_STATEMENT, Line, Places, effects};
use crate::table::Table;
use crate::text::{clipped, visible};
use crate::{ACCENT, FAINT, NORMAL, STRONG};

const LONGEST_NAME: usize = 24;
/// The columns between a lane and its first track, which leave room for a short arrow.
const MARGIN: usize = 4;
/// Beside one lane. Further messages get no line.
const MOST_TRACKS: usize = 16;

pub fn text(story: &Story, places: &Places) -> String {
    let chart = Chart::of(story);
    let mut drawing = Drawing::new(&chart);
    drawing.draw();
    let digits = story.steps.to_string().len();
    let mut table = Table::default();
    for line in &chart.lines {
        match line {
            Line::Action(_, action) => table.row([
                (FAINT, &places.show(action.statement.place)),
                (NORMAL, &clipped(action.statement.text, LONGEST_STATEMENT)),
                (ACCENT, &effects(action)),
            ]),
            Line::Note(note) => table.row([note.cell()]),
        }
    }
    let remarks = table.lay_out(1);
    let edge =
        |row| format!("    {:digits$}  {}", "", drawing.canvas.row(row)).trim_end().to_owned();
    let mut out = edge(0) + "\n";
    for ((row, line), remark) in chart.rows().zip(remarks.lines()) {
        let step =
            if let Line::Action(Some(step), _) = line { step.to_string() } else { "".into() };
        let lanes = drawing.canvas.row(row);
        out += &format!("    {STRONG}{step:>digits$}{STRONG:#}  {lanes}{remark}\n");
    }
    if chart.lifelines.iter().any(|lifeline| lifeline.end.is_none()) {
        out += &(edge(chart.bottom()) + "\n");
    }
    out
}

struct Drawing<'c> {
    chart: &'c Chart<'c>,
    canvas: Canvas,
    /// The column of each lane.
    columns: Vec<usize>,
    /// For the row of a send, the lane beside which its message runs and the track that it has.
    tracks: HashMap<usize, (usize, usize)>,
}

impl<'c> Drawing<'c> {
    fn new(chart: &'c Chart) -> Self {
        let tracks = lay_tracks(chart);
        let mut widths = vec![MARGIN + 2; chart.pids.len()];
        for lifeline in &chart.lifelines {
            let width = &mut widths[lifeline.start.lane];
            *width = (name(&lifeline.name).chars().count() + 2).max(*width);
        }
        for &(lane, track) in tracks.values() {
            widths[lane] = widths[lane].max(MARGIN + 2 * track + 3);
        }
        let columns = (0..widths.len()).map(|lane| widths[..lane].iter().sum()).collect();
        let canvas = Canvas::new(chart.bottom() + 1, widths.iter().sum());
        Self { chart, canvas, columns, tracks }
    }

    fn draw(&mut self) {
        let chart = self.chart;
        for lifeline in &chart.lifelines {
            for row in lifeline.start.row..=lifeline.end.unwrap_or(chart.bottom()) {
                self.canvas.background(row, self.columns[lifeline.start.lane], '┊');
            }
        }
        chart.arrows.iter().for_each(|arrow| self.arrow(arrow.course));
        chart.actions().for_each(|(point, _)| self.mark(point, 0, "●"));
        for lifeline in &chart.lifelines {
            self.mark(lifeline.start, 0, &name(&lifeline.name));
            if let Some(row) = lifeline.end {
                self.mark(Point { row, ..lifeline.start }, 0, "┴");
            }
        }
        chart.failures.iter().for_each(|&point| self.mark(point, 0, "X"));
    }

    fn arrow(&mut self, course: Course) {
        match course {
            Course::Buffered { from, to, .. } => match self.tracks.get(&from.row) {
                Some(&(lane, track)) => {
                    let column = self.columns[lane] + MARGIN + 2 * track;
                    self.canvas.across(from.row, self.columns[from.lane], column);
                    self.canvas.down(column, from.row, to.row);
                    self.arrive(column, to, None);
                }
                None => {
                    self.arrow(Course::ToFold(from));
                    self.arrow(Course::FromFold(to));
                }
            },
            Course::Handshake { from, to } => self.arrive(self.columns[from.lane], to, Some("═")),
            Course::Start { from, to } => self.arrive(self.columns[from.lane], to, Some("╌")),
            Course::Undelivered(from) => self.mark(from, 1, "─>?"),
            Course::ToFold(from) => self.mark(from, 1, "─>…"),
            Course::FromFold(to) => self.mark(to, 1, "<─…"),
        }
    }

    /// A horizontal arrow, drawn with `stroke` or else with a line that joins others.
    fn arrive(&mut self, from: usize, Point { row, lane }: Point, stroke: Option<&str>) {
        let to = self.columns[lane];
        match stroke {
            Some(stroke) => {
                self.canvas.write(row, from.min(to) + 1, &stroke.repeat(from.abs_diff(to) - 1));
            }
            None => self.canvas.across(row, from, to),
        }
        let (column, head) = if from < to { (to - 1, ">") } else { (to + 1, "<") };
        self.canvas.write(row, column, head);
    }

    fn mark(&mut self, point: Point, offset: usize, text: &str) {
        self.canvas.write(point.row, self.columns[point.lane] + offset, text);
    }
}

fn name(process: &str) -> String {
    visible(&clipped(process, LONGEST_NAME))
}

/// Gives each buffered message the first track that is free from its send to its last receive.
fn lay_tracks(chart: &Chart) -> HashMap<usize, (usize, usize)> {
    // A later receive of the same message replaces an earlier one.
    let mut journeys = BTreeMap::new();
    for arrow in &chart.arrows {
        if let Course::Buffered { from, to, .. } = arrow.course {
            journeys.insert(from.row, (from.lane.min(to.lane), to.row));
        }
    }
    let mut busy_until = vec![[0; MOST_TRACKS]; chart.pids.len()];
    let placed = journeys.into_iter().filter_map(|(first, (lane, last))| {
        let track = busy_until[lane].iter().position(|&row| row < first)?;
        busy_until[lane][track] = last;
        Some((first, (lane, track)))
    });
    placed.collect()
}
