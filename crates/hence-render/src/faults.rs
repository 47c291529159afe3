//! Cut sets and fault trees.

use hence_driver::faults::{Analysis, Event};

use super::{BAD, FAINT, GOOD, OPEN, STRONG, count, visible};

pub fn analysis(
    Analysis { property, cut_sets, reason, probability, tree, .. }: &Analysis,
) -> String {
    let (name, number) = (visible(property), count(cut_sets.len() as u64, "minimal cut set"));
    let mut out = match (&cut_sets[..], reason) {
        ([], None) => return format!("{GOOD}`{name}` holds, whichever faults occur{GOOD:#}\n\n"),
        ([only], _) if only.is_empty() => {
            return format!("{BAD}`{name}` is violated with no fault at all{BAD:#}\n\n");
        }
        (_, None) => format!("{STRONG}`{name}` has {number}{STRONG:#}\n"),
        (_, Some(why)) => format!("{OPEN}`{name}` has {number} so far{OPEN:#}: {}\n", visible(why)),
    };
    cut_sets.iter().for_each(|set| out += &format!("  {{{}}}\n", visible(&set.join(", "))));
    if let Some(probability) = probability.filter(|_| !cut_sets.is_empty()) {
        let bound = if reason.is_some() { "at least " } else { "" };
        out += &format!("probability: {bound}{probability:.4e}, if the faults are independent\n");
    }
    out + "fault tree:\n" + &event(tree, 1) + "\n"
}

fn event(Event { name, probability, any_of }: &Event, depth: usize) -> String {
    let (indent, any_of) = ("  ".repeat(depth), any_of.as_deref());
    let gate = match any_of {
        None => "",
        Some([]) => ": no cause is known",
        Some([all]) if all.is_empty() => ": with no fault",
        Some([all]) if all.len() > 1 => ": all of",
        Some([_]) => ": from",
        Some(_) => ": any of",
    };
    let chance = probability.map(|it| format!("  {FAINT}{it:.3e}{FAINT:#}")).unwrap_or_default();
    let mut out = format!("{indent}{}{gate}{chance}\n", visible(name));
    for all in any_of.unwrap_or_default() {
        let is_nested = all.len() > 1 && any_of.is_some_and(|it| it.len() > 1);
        out += &if is_nested { format!("{indent}  all of\n") } else { String::new() };
        all.iter().for_each(|it| out += &event(it, depth + 1 + usize::from(is_nested)));
    }
    out
}
