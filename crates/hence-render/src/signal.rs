//! A run in dense time, with one line for each stretch.

use hence_driver::story::{Binding, Story, Stretch};

use super::ending::MOST_VALUES;
use super::story::{LOOP_START, repetition};
use super::table::Table;
use super::text::listed;
use super::{ACCENT, OPEN, STRONG};

pub(super) fn signal(story: &Story) -> String {
    let mut table = Table::default();
    for stretch in &story.signal {
        if stretch.starts_loop {
            table.row([(OPEN, LOOP_START)]);
        }
        table.row([(STRONG, &times(stretch)), (ACCENT, &values(stretch))]);
    }
    if let Some(first) = story.signal.iter().find(|stretch| stretch.starts_loop) {
        table.row([(OPEN, &repetition(story, &format!("time {}", first.from)))]);
    }
    table.lay_out(4)
}

fn times(Stretch { from, to, includes_from, includes_to, .. }: &Stretch) -> String {
    if from == to {
        return format!("at {from}");
    }
    let (open, close) =
        (if *includes_from { '[' } else { '(' }, if *includes_to { ']' } else { ')' });
    format!("in {open}{from}, {to}{close}")
}

fn values(stretch: &Stretch) -> String {
    let show = |Binding { name, value }: &Binding| match stretch
        .final_values
        .iter()
        .find(|last| last.name == *name)
    {
        Some(last) => format!("{name} from {value} to {}", last.value),
        None => format!("{name} = {value}"),
    };
    listed(stretch.values.iter().map(show), ", ", MOST_VALUES)
}
