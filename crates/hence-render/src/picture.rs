//! An SVG picture. Every text is escaped, so it may be the user's.

use hence_driver::story::Story;

use super::ending::outcome;
use super::story::Places;
use super::text::visible;

/// A longer run is folded in a picture, unless all of it is asked for.
pub const MOST_MOVES_IN_PICTURE: usize = 1000;

/// In pixels. The font is monospaced, so that the width of a text is known without measuring it.
pub const CHARACTER: usize = 7;
pub const LONGEST_REMARK: usize = 160;

/// The start of the style sheet, which each kind of picture ends.
const STYLE: &str = r##"<style>
text { font: 11.5px monospace; fill: #222; white-space: pre }
path { fill: none }
.title { font-weight: bold } .faint { fill: #777 } .effect { fill: #06707d } .wrong { fill: #c01c28; font-weight: bold }
.centred { text-anchor: middle } .step { text-anchor: end; font-weight: bold } .label { fill: #1a5fb4 }
.halo { stroke: white; stroke-width: 3 }
"##;

/// Later elements cover earlier ones.
#[derive(Default)]
pub struct Picture {
    pub elements: Vec<String>,
    /// How far to the right the texts reach.
    pub width: usize,
}

impl Picture {
    pub fn path(&mut self, class: &str, outline: String) {
        self.elements.push(format!(r#"<path class="{class}" d="{outline}"/>"#));
    }

    /// Writes around the height `y`, and returns where a text that starts at `x` ends.
    pub fn text(&mut self, class: &str, (x, y): (usize, usize), text: &str) -> usize {
        let text = visible(text);
        let (baseline, end) = (y + 4, x + text.chars().count() * CHARACTER);
        let text = escaped(&text);
        self.elements
            .push(format!(r#"<text class="{class}" x="{x}" y="{baseline}">{text}</text>"#));
        self.width = self.width.max(end);
        end
    }

    /// Says at the height `y` what the run comes to.
    pub fn outcome(&mut self, story: &Story, y: usize) {
        let class = if story.ending.is_failure() { "wrong" } else { "title" };
        self.text(class, (20, y), &outcome(story, &Places::of(story)));
    }

    /// `definitions` go on with the style sheet.
    pub fn finish(self, height: usize, definitions: &str) -> String {
        let (width, elements) = (self.width + 20, self.elements.join("\n"));
        let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size}>\n{STYLE}{definitions}{elements}\n</svg>\n"
        )
    }
}

/// For text that has no control characters. XML forbids two more.
fn escaped(text: &str) -> String {
    let text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
