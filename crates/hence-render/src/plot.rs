//! A timed run as an SVG picture: one lane for each process and variable, along one axis of time.

use hence_driver::story::{Binding, Story, Stretch, Value};

use super::picture::{CHARACTER, LONGEST_REMARK, Picture};
use super::story::bindings;
use super::text::clipped;

// In pixels.
const LEFT: usize = 250;
const TOP: usize = 66;
const WIDTH: usize = 900;
const BAND: usize = 22;
const CURVE: usize = 56;
const GAP: usize = 14;
/// How far apart the steps of one moment are drawn, if there is room.
const INSTANT: f64 = 14.0;

const LONGEST_NAME: usize = 24;

const DEFINITIONS: &str = r##".curve { stroke: #1a5fb4; stroke-width: 1.8; stroke-linejoin: round } .grid { stroke: #ddd }
.band { fill: #eef1f5; stroke: #667 } .other { fill: #d5e3f5; stroke: #667 } .right { text-anchor: end }
.loop { fill: #fff6d9 } .instant { fill: #000; fill-opacity: 0.05 }
</style>
<rect width="100%" height="100%" fill="white"/>
"##;

pub fn plot(story: &Story, title: &str) -> String {
    let (stretches, mut picture) = (&story.signal[..], Picture::default());
    let mut names: Vec<&str> = Vec::new();
    for Binding { name, .. } in stretches.iter().flat_map(|it| &it.values) {
        names.extend((!names.contains(&&**name)).then_some(&**name));
    }
    let lanes = Vec::from_iter(names.into_iter().map(|name| Lane::of(stretches, name)));
    let (borders, mut top) = (borders(stretches, &lanes), TOP);
    let bottom = TOP + lanes.iter().map(|lane| lane.height() + GAP).sum::<usize>();
    picture.axis(stretches, &borders, bottom);
    picture.width = LEFT + WIDTH;
    picture.text("title", (20, 22), &clipped(title, LONGEST_REMARK));
    if !story.constants.is_empty() {
        picture.text("effect", (20, 42), &clipped(&bindings(&story.constants, 20), LONGEST_REMARK));
    }
    for lane in &lanes {
        picture.text("name", (20, top + lane.height() / 2), &clipped(lane.name, LONGEST_NAME));
        match lane.range() {
            Some(range) => picture.curve(lane, range, &borders, top),
            None => picture.band(lane, &borders, top),
        }
        top += lane.height() + GAP;
    }
    picture.outcome(story, bottom + 40);
    picture.finish(bottom + 60, DEFINITIONS)
}

/// Of `3` or `-7/2`.
fn number(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let value = numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?;
    value.is_finite().then_some(value)
}

/// Where each stretch starts, and the last one ends. One that takes no time gets a little room too,
/// unless a neighbour that does take time shows its values.
fn borders(stretches: &[Stretch], lanes: &[Lane]) -> Vec<usize> {
    let length =
        |it: &Stretch| number(&it.to).zip(number(&it.from)).map_or(0.0, |(to, from)| to - from);
    let lengths = Vec::from_iter(stretches.iter().map(length));
    let is_shown_by = |at: usize, other: usize, end: usize| {
        let value = |lane: &Lane, at: usize| lane.values[at].map(|it| it[end].to_string());
        lengths.get(other).is_some_and(|&it| it > 0.0)
            && lanes.iter().all(|it| value(it, at) == value(it, other))
    };
    let needs_room = |at: usize| {
        lengths[at] == 0.0 && !is_shown_by(at, at.wrapping_sub(1), 1) && !is_shown_by(at, at + 1, 0)
    };
    let (total, instants) = (
        lengths.iter().sum::<f64>(),
        (0..lengths.len()).filter(|&at| needs_room(at)).count() as f64,
    );
    let whole = WIDTH as f64;
    let reserved = if total == 0.0 { whole } else { (instants * INSTANT).min(whole / 3.0) };
    let ends = (0..lengths.len()).scan(LEFT as f64, |x, at| {
        *x += if needs_room(at) {
            reserved / instants
        } else {
            (whole - reserved) * lengths[at] / total
        };
        Some(x.round() as usize)
    });
    [LEFT].into_iter().chain(ends).collect()
}

struct Lane<'a> {
    name: &'a str,
    /// By stretch: the value at its start and at its end.
    values: Vec<Option<[&'a Value<'a>; 2]>>,
}

impl<'a> Lane<'a> {
    fn of(stretches: &'a [Stretch], name: &'a str) -> Self {
        let find = |all: &'a [Binding]| all.iter().find(|it| it.name == name).map(|it| &it.value);
        let ends = |it: &'a Stretch| {
            find(&it.values).map(|first| [first, find(&it.final_values).unwrap_or(first)])
        };
        Self { name, values: stretches.iter().map(ends).collect() }
    }

    /// The least and the greatest value, each also as it is written, if all are numbers.
    fn range(&self) -> Option<[(f64, String); 2]> {
        let texts = self.values.iter().flatten().flatten().map(ToString::to_string);
        let mut all: Vec<_> =
            texts.map(|text| Some((number(&text)?, text))).collect::<Option<_>>()?;
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some([all.first()?.clone(), all.pop()?])
    }

    fn height(&self) -> usize {
        if self.range().is_some() { CURVE } else { BAND }
    }
}

impl Picture {
    fn axis(&mut self, stretches: &[Stretch], borders: &[usize], bottom: usize) {
        let (top, height) = (TOP - GAP / 2, bottom - TOP);
        if let Some(at) = stretches.iter().position(|it| it.starts_loop) {
            self.rectangle("loop", (borders[at], top), (LEFT + WIDTH - borders[at], height));
            self.text("title right", (LEFT + WIDTH, TOP - 16), "the yellow part repeats for ever");
        }
        let ends = stretches.last().map(|it| &it.to);
        let (mut free, mut previous) = (0, None);
        for (time, &x) in stretches.iter().map(|it| &it.from).chain(ends).zip(borders) {
            match previous.replace((time, x)) {
                Some((earlier, start)) if earlier == time => {
                    self.rectangle("instant", (start, top), (x - start, height));
                }
                _ => {
                    self.path("grid", format!("M{x} {top}v{height}"));
                    let half = time.len() * CHARACTER / 2 + 4;
                    if x >= free + half {
                        self.text("centred", (x, bottom + 6), time);
                        free = x + half;
                    }
                }
            }
        }
        self.text("faint", (20, bottom + 6), "time; grey takes none");
    }

    fn curve(
        &mut self,
        lane: &Lane,
        [low, high]: [(f64, String); 2],
        borders: &[usize],
        top: usize,
    ) {
        let y = |value: &Value| {
            let share = (number(&value.to_string()).unwrap_or(low.0) - low.0) / (high.0 - low.0);
            top + (CURVE as f64 * (1.0 - if share.is_nan() { 0.0 } else { share })).round() as usize
        };
        let pieces = lane.values.iter().zip(borders.windows(2)).filter_map(|(values, x)| {
            values.map(|[first, last]| format!("{} {}L{} {}", x[0], y(first), x[1], y(last)))
        });
        self.path("grid", format!("M{LEFT} {}h{WIDTH}", top + CURVE));
        self.path("curve", format!("M{}", Vec::from_iter(pieces).join("L")));
        self.text("faint right", (LEFT - 6, top + CURVE - 4), &clipped(&low.1, 8));
        if high.0 > low.0 {
            self.text("faint right", (LEFT - 6, top + 4), &clipped(&high.1, 8));
        }
    }

    fn band(&mut self, lane: &Lane, borders: &[usize], top: usize) {
        let texts =
            Vec::from_iter(lane.values.iter().map(|it| it.map(|[first, _]| first.to_string())));
        let mut at = 0;
        for (run, class) in texts.chunk_by(|a, b| a == b).zip(["band", "other"].into_iter().cycle())
        {
            let (x, width) = (borders[at], borders[at + run.len()] - borders[at]);
            at += run.len();
            let Some(text) = &run[0] else { continue };
            self.rectangle(class, (x, top), (width, BAND));
            let room = width.saturating_sub(4) / CHARACTER;
            let most = if text.chars().count() <= room { room } else { room.saturating_sub(3) };
            if most > 0 {
                self.text("centred", (x + width / 2, top + BAND / 2), &clipped(text, most));
            }
        }
    }

    fn rectangle(&mut self, class: &str, (x, y): (usize, usize), (width, height): (usize, usize)) {
        let place = format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#);
        self.elements.push(format!(r#"<rect class="{class}" {place}/>"#));
    }
}
