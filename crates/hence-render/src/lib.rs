//! Results as text, JSON, pictures and pages. Plain text carries colour codes, which are stripped
//! where they are not wanted.
//!
//! Internal to Hence: nothing here is a stable interface, but the JSON that it writes is.

pub mod abstraction;
pub mod chart;
mod conflict;
mod deduction;
mod diagnostic;
mod dot;
mod ending;
mod exhibit;
pub mod faults;
pub mod json;
pub mod parts;
mod picture;
mod plot;
mod proof;
pub mod prover;
mod region;
pub mod report;
mod signal;
pub mod simulation;
mod story;
mod summary;
mod table;
mod text;

use anstyle::{AnsiColor, Style};

pub use conflict::conflict;
pub use diagnostic::{error, origins, warning};
pub use dot::dot;
pub use ending::remarks;
pub use exhibit::{Exhibit, Results, distinct, exhibits, run_against};
pub use picture::MOST_MOVES_IN_PICTURE;
pub use plot::plot;
pub use proof::invariants;
pub use region::region;
pub use story::{Layout, MOST_MOVES, story};
pub use summary::{delays, judgement, properties, remark, summary, title};
pub use text::{count, plain, visible};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const OPEN: Style = AnsiColor::Yellow.on_default().bold();
const ACCENT: Style = AnsiColor::Cyan.on_default();
const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const NORMAL: Style = Style::new();
