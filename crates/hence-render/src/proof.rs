//! Invariants.

use super::json::Invariant;
use super::text::{count, shown, visible};
use super::{ACCENT, FAINT, OPEN};

/// With more, a proof is folded, unless all of it is asked for.
const MOST_LEMMAS: usize = 24;

pub fn proof(invariant: &Invariant, in_full: bool) -> String {
    let &Invariant { ref lemmas, depth, leans_on_goal, reduction, ref ranks, ref escapes } =
        invariant;
    let inductive = match depth {
        1 => "inductive".into(),
        _ => format!("inductive over {}", count(depth as u64, "step")),
    };
    let argument = match (reduction, leans_on_goal, lemmas.is_empty()) {
        (.., true) if !escapes.is_empty() => {
            "from any state, one of these escapes lets time pass".into()
        }
        _ if !escapes.is_empty() => {
            "wherever this invariant is true, one of these escapes lets time pass".into()
        }
        (Some(method), _, true) => format!("by {method}, with no lemma"),
        (Some(method), ..) => {
            format!("by {method}, with these lemmas about the model and a monitor")
        }
        (None, true, true) => format!("it is {inductive}"),
        (None, true, false) => format!("together with these lemmas it is {inductive}"),
        (None, false, true) => "it is true in every state, reachable or not".into(),
        (None, false, false) => format!("this invariant is {inductive}, and implies it"),
    };
    let most = if in_full { usize::MAX } else { MOST_LEMMAS };
    let show = if in_full { visible } else { shown };
    let mut out = format!("  proof: {argument}\n");
    for rank in ranks {
        out += &format!("    rank: {ACCENT}{}{ACCENT:#}\n", show(rank));
    }
    for escape in escapes.iter().take(most) {
        out += &format!("    escape: {ACCENT}{}{ACCENT:#}\n", show(escape));
    }
    for lemma in lemmas.iter().take(most) {
        out += &format!("    {ACCENT}{}{ACCENT:#}\n", show(lemma));
    }
    if lemmas.len() > most {
        let more = count((lemmas.len() - most) as u64, "lemma");
        out +=
            &format!("    {FAINT}... {more} not shown (`--full-trace` shows all) ...{FAINT:#}\n");
    }
    out
}

/// What `hence invariants` has found, one to a line, or why it has found nothing.
pub fn invariants(found: &Result<Vec<String>, String>) -> String {
    match found {
        Ok(lemmas) if lemmas.is_empty() => "found no invariant\n".into(),
        Ok(lemmas) => lemmas.iter().map(|lemma| visible(lemma) + "\n").collect(),
        Err(reason) => format!("{OPEN}unknown{OPEN:#}: {}\n", visible(reason)),
    }
}
