//! Gates in AIGER 1.9.

use super::gates::Gates;

pub fn bytes(gates: &Gates, is_binary: bool) -> Vec<u8> {
    let Gates { inputs, latches, conjunctions, constraints, fairness, bad, justice } = gates;
    let leaves = inputs.len() + latches.len();
    let mut counts = vec![leaves + conjunctions.len(), inputs.len(), latches.len(), 0];
    counts.extend([
        conjunctions.len(),
        bad.len(),
        constraints.len(),
        justice.len(),
        fairness.len(),
    ]);
    while counts.len() > 5 && counts.last() == Some(&0) {
        counts.pop();
    }
    let mut out = Vec::from(if is_binary { "aig " } else { "aag " });
    line(&mut out, counts);
    if !is_binary {
        (1..=inputs.len()).for_each(|node| line(&mut out, [2 * node]));
    }
    for (latch, node) in latches.iter().zip(inputs.len() + 1..) {
        let reset = latch.reset.map_or(Some(2 * node), |value| value.then_some(1));
        let own = (!is_binary).then_some(2 * node);
        line(&mut out, own.into_iter().chain([latch.next.index()]).chain(reset));
    }
    let listed = (bad.iter().map(|it| &it.1).chain(constraints).map(|lit| lit.index()))
        .chain(justice.iter().map(|set| set.1.len()))
        .chain(justice.iter().flat_map(|set| &set.1).chain(fairness).map(|lit| lit.index()));
    listed.for_each(|number| line(&mut out, [number]));
    for (&[a, b], node) in conjunctions.iter().zip(leaves + 1..) {
        let (high, low) = (a.max(b).index(), a.min(b).index());
        if is_binary {
            difference(&mut out, 2 * node - high);
            difference(&mut out, high - low);
        } else {
            line(&mut out, [2 * node, high, low]);
        }
    }
    symbols(&mut out, 'i', inputs.iter());
    symbols(&mut out, 'l', latches.iter().map(|latch| &latch.name));
    symbols(&mut out, 'b', bad.iter().map(|it| &it.0));
    symbols(&mut out, 'j', justice.iter().map(|it| &it.0));
    out
}

fn line(out: &mut Vec<u8>, numbers: impl IntoIterator<Item = usize>) {
    let words: Vec<String> = numbers.into_iter().map(|number| number.to_string()).collect();
    out.extend(words.join(" ").bytes().chain([b'\n']));
}

/// Seven bits to a byte, the low ones first.
fn difference(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// To Certifaiger, a name that begins with `=` maps a witness to its model, and `oracle` is special.
fn symbols<'a>(out: &mut Vec<u8>, letter: char, names: impl Iterator<Item = &'a String>) {
    for (index, name) in names.enumerate().filter(|(_, name)| !name.is_empty()) {
        let guard =
            if name.starts_with(['=', '<']) || name.starts_with("oracle") { "_" } else { "" };
        out.extend(format!("{letter}{index} {guard}{name}\n").bytes());
    }
}
