//! Requirements that cannot be met together.

use hence_driver::story::Place;
use hence_driver::{Conflict, Model};

use super::story::Places;
use super::table::Table;
use super::text::count;
use super::{ACCENT, FAINT, OPEN, STRONG};

pub fn conflict(model: &Model, conflict: &Conflict) -> String {
    let Conflict { members, among } = conflict;
    if members.is_empty() {
        return format!("{STRONG}the system has no fair run, even with no `assume`{STRONG:#}\n\n");
    }
    let place = |span| Place::of(model.sources(), span);
    let places = Places::among(members.iter().map(|member| place(member.span).file));
    let mut table = Table::default();
    for member in members {
        let doubt = if member.is_needed { "" } else { "may not be needed" };
        let at = places.show(place(member.span));
        table.row([(FAINT, &at), (ACCENT, &member.text), (OPEN, doubt)]);
    }
    let (number, all) = (members.len(), count(*among as u64, "assumption"));
    let minimal = match conflict.is_minimal() {
        true => "none of them can be left out",
        false => "it may not be minimal, since some subsets were not decided",
    };
    format!(
        "{STRONG}a conflict of {number} among {all}{STRONG:#}; {minimal}\n{}\n",
        table.lay_out(4)
    )
}
