//! A chart as an SVG picture: the lanes on the left, and the statements on the right.

use hence_driver::story::Story;

use super::{Arrow, Chart, Course, Point};
use crate::picture::{CHARACTER, LONGEST_REMARK, Picture};
use crate::story::{LONGEST_STATEMENT, Line, Note, Places, effects};
use crate::text::clipped;

// In pixels.
const ROW: usize = 28;
const LANE: usize = 190;
const TOP: usize = 60;
const LEFT: usize = 130;
/// The length of an arrow that has only one end on a lane.
const STUB: usize = 44;

const LONGEST_LABEL: usize = 21;

const DEFINITIONS: &str = r##".life { stroke: #aaa } .name { fill: #eef1f5; stroke: #667 } .end { stroke: #222; stroke-width: 2 }
.message, .copy, .handshake, .start { stroke: #1a5fb4; marker-end: url(#head) }
.handshake { stroke-width: 2.5 } .copy { stroke-dasharray: 2 3 } .start { stroke-dasharray: 6 4 }
.loop { fill: #fff6d9 } .gap { fill: #eee } .failure { stroke: #c01c28; stroke-width: 3.5 }
</style>
<marker id="head" markerUnits="userSpaceOnUse" markerWidth="14" markerHeight="10" refX="13" refY="5" orient="auto">
<polygon points="0,1 10,5 0,9" fill="#1a5fb4"/>
</marker>
<rect width="100%" height="100%" fill="white"/>
"##;

pub fn svg(story: &Story, title: &str) -> String {
    let (chart, places) = (Chart::of(story), Places::of(story));
    let mut picture = Picture::default();
    picture.bands(&chart);
    picture.text("title", (20, 26), &clipped(title, LONGEST_REMARK));
    picture.lifelines(&chart);
    chart.arrows.iter().for_each(|arrow| picture.arrow(arrow));
    picture.events(&chart);
    picture.remarks(&chart, &places);
    picture.outcome(story, y(chart.bottom() + 1));
    picture.finish(y(chart.bottom() + 2), DEFINITIONS)
}

fn x(lane: usize) -> usize {
    LEFT + lane * LANE
}

fn y(row: usize) -> usize {
    TOP + row * ROW
}

fn at(point: Point) -> (usize, usize) {
    (x(point.lane), y(point.row))
}

impl Picture {
    fn bands(&mut self, chart: &Chart) {
        for (row, line) in chart.rows() {
            let (class, rows) = match line {
                Line::Note(Note::LoopStart) => ("loop", chart.bottom() - row),
                Line::Note(Note::Gap(..)) => ("gap", 1),
                Line::Action(..) | Line::Note(Note::LoopEnd(_)) => continue,
            };
            let (y, height) = (y(row) - ROW / 2, rows * ROW);
            self.elements
                .push(format!(r#"<rect class="{class}" y="{y}" width="100%" height="{height}"/>"#));
        }
    }

    fn lifelines(&mut self, chart: &Chart) {
        for lifeline in &chart.lifelines {
            let (x, top) = at(lifeline.start);
            let bottom = y(lifeline.end.unwrap_or(chart.bottom()));
            self.path("life", format!("M{x} {top}V{bottom}"));
            if lifeline.end.is_some() {
                self.path("end", format!("M{} {bottom}h20", x - 10));
            }
            let name = clipped(&lifeline.name, LONGEST_LABEL);
            let half = half_width(&name);
            let place = format!(r#"x="{}" y="{}" width="{}""#, x - half, top - 10, 2 * half);
            self.elements.push(format!(r#"<rect class="name" {place} height="20" rx="4"/>"#));
            self.text("centred", (x, top), &name);
        }
    }

    fn arrow(&mut self, Arrow { course, label }: &Arrow) {
        let label = clipped(label, LONGEST_LABEL);
        match *course {
            Course::Buffered { from, to, copied } => {
                self.message(if copied { "copy" } else { "message" }, from, to, &label);
            }
            Course::Handshake { from, to } => self.message("handshake", from, to, &label),
            // A new process has the highest number, so it is on the right.
            Course::Start { from, to } => {
                let ((from, y), name) = (at(from), x(to.lane) - half_width(&label));
                self.path("start", format!("M{from} {y}H{}", name + 3));
            }
            Course::Undelivered(point) => self.stub(point, true, "? not received"),
            Course::ToFold(point) => self.stub(point, true, "..."),
            Course::FromFold(point) => self.stub(point, false, "..."),
        }
    }

    /// The label stands at the send, where no other one can.
    fn message(&mut self, class: &str, from: Point, to: Point, label: &str) {
        let ((x1, y1), (x2, y2)) = (at(from), at(to));
        let bend = x1 + STUB;
        let shape = if x1 == x2 { format!("C{bend} {y1} {bend} {y2}") } else { "L".into() };
        self.path(class, format!("M{x1} {y1}{shape} {x2} {y2}"));
        let reach = half_width(label) + 4;
        let place = (if x2 < x1 { x1 - reach } else { x1 + reach }, y1 - 9);
        self.text("label centred halo", place, label);
        self.text("label centred", place, label);
    }

    fn stub(&mut self, point: Point, leaves: bool, note: &str) {
        let (x, y) = at(point);
        let (from, to) = if leaves { (x, x + STUB) } else { (x + STUB, x) };
        self.path("message", format!("M{from} {y}H{to}"));
        self.text("label", (x + STUB + 4, y), note);
    }

    fn events(&mut self, chart: &Chart) {
        for (point, _) in chart.actions() {
            let (x, y) = at(point);
            self.elements.push(format!(r#"<circle cx="{x}" cy="{y}" r="3.5"/>"#));
        }
        for &point in &chart.failures {
            let (x, y) = at(point);
            self.path("failure", format!("M{} {}l14 14m0 -14l-14 14", x - 7, y - 7));
        }
    }

    fn remarks(&mut self, chart: &Chart, places: &Places) {
        let left = x(chart.pids.len()) - 20;
        for (row, line) in chart.rows() {
            let (step, action) = match line {
                Line::Action(step, action) => (step, action),
                Line::Note(note) => {
                    self.text("title", (left, y(row)), note.text());
                    continue;
                }
            };
            if let Some(step) = step {
                self.text("step", (56, y(row)), &step.to_string());
            }
            let parts = [
                ("faint", places.show(action.statement.place)),
                ("statement", clipped(action.statement.text, LONGEST_STATEMENT)),
                ("effect", clipped(&effects(action), LONGEST_REMARK)),
            ];
            let mut x = left;
            for (class, text) in parts.iter().filter(|(_, text)| !text.is_empty()) {
                x = self.text(class, (x, y(row)), text) + 2 * CHARACTER;
            }
        }
    }
}

/// Of a box around a text.
fn half_width(text: &str) -> usize {
    text.chars().count() * CHARACTER / 2 + 6
}
