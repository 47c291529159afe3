//! On random designs that are full of races and glitches, the order that Icarus Verilog takes is among ours.

use std::collections::HashSet;

use fastrand::Rng;
use hence_formats::verilog::DesignOptions;
use hence_logic::fol::{IBig, Sort, Value};
use hence_model::system::random::seeds;
use hence_model::system::{Attempt, Command, State, System};

use crate::icarus::printed;
use crate::{read, signal};

const SHOWN: [&str; 7] = ["a", "b", "v", "m", "n", "y", "seen"];

#[test]
#[ignore = "needs iverilog"]
fn icarus_takes_one_of_ours() {
    let (mut compared, mut determined) = (0, 0);
    for seed in seeds(0..150) {
        let text = design(&mut Rng::with_seed(seed));
        let options = DesignOptions { top: Some("top".into()), ..DesignOptions::default() };
        let system = read(&text, options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        // Where a write meets an `x`, there are events that two states cannot have.
        let line = printed(&text, "top").remove(0);
        let theirs = line.iter().map(|it| IBig::from_str_radix(it, 2).ok()).collect();
        let (Some(theirs), Some(ours)) = (theirs, outcomes(&system)) else { continue };
        assert!(ours.contains::<Vec<_>>(&theirs), "seed {seed}: {theirs:?} of {ours:?}\n{text}");
        compared += 1;
        determined += usize::from(ours.len() == 1);
    }
    assert!(compared > 100 && determined > 10, "{compared} compared, {determined} without a race");
}

/// What is shown at the end of all runs. `None` if there are too many to try.
fn outcomes(system: &System) -> Option<HashSet<Vec<IBig>>> {
    let mut pending = results(system, &system.no_state(), &system.starts[0])?;
    let (mut known, mut found) = (HashSet::new(), HashSet::new());
    while let Some(state) = pending.pop() {
        if signal(system, &state, "is_over") == IBig::ONE {
            found.insert(SHOWN.map(|it| signal(system, &state, it)).to_vec());
        } else if known.insert(state.clone()) {
            (known.len() < 5_000).then_some(())?;
            for transition in &system.transitions {
                pending.extend(results(system, &state, &transition.command)?);
            }
        }
    }
    Some(found)
}

fn results(system: &System, state: &State, command: &Command) -> Option<Vec<State>> {
    let sorts = Vec::from_iter(command.choices.iter().map(|it| system.exprs.sort(it.symbol)));
    let width = |sort: &Sort| if let Sort::Bits(width) = sort { *width } else { 1 };
    let taken = |mut bits: u32| {
        let choices = Vec::from_iter(sorts.iter().map(|sort| {
            let own = bits % (1 << width(sort));
            bits >>= width(sort);
            Some(if *sort == Sort::Bool { (own == 1).into() } else { Value::number(own) })
        }));
        let Attempt::Taken(next) = system.attempt(state, command, &choices) else { return None };
        Some(next)
    };
    let bits: u32 = sorts.iter().map(width).sum();
    // No guard depends on a choice.
    (bits <= 10).then(|| (0..1 << bits).map_while(taken).collect())
}

/// Icarus may update the parts of an expression at different times, which the standard does not allow. So each has one
/// operator, and no signal reaches a comparison twice.
fn design(rng: &mut Rng) -> String {
    let (mut bits, mut text) = (vec!["a", "b"], String::new());
    for name in ["w", "u"] {
        let source = operation(rng, &bits);
        text += &match rng.u8(..8) {
            0 => format!("assign #2 {name} = {source};\n"),
            1 | 2 => format!("pass to_{name}({source}, {name});\n"),
            _ => format!("assign {name} = {source};\n"),
        };
        bits.push(name);
    }
    for counter in ["m", "n"] {
        let term = if rng.bool() { pick(rng, &bits).into() } else { operation(rng, &bits) };
        let action = match rng.u8(..4) {
            0 => format!("if ({counter} < 3) begin {counter}++; {} end", write(rng, &bits)),
            _ => format!("if ({counter} < 3) {counter}++;"),
        };
        text += &match rng.u8(..7) {
            0 => format!("initial wait ({term}) {action}\n"),
            1 => format!("always @(e) {action}\n"),
            2 => format!("always @({term}) {action}\n"),
            3 => format!("always @(negedge ({term})) {action}\n"),
            _ => format!("always @(posedge ({term})) {action}\n"),
        };
    }
    text += &format!("always @* y = {};\n", operation(rng, &bits));
    for _ in 0..rng.u8(1..=2) {
        let mut body = String::from(pick(rng, &["", "#1;", "#1;", "#3;"]));
        for _ in 0..rng.u8(2..=5) {
            body += &match rng.u8(..12) {
                0 => pick(rng, &["#0;", "#1;"]).into(),
                1 => "-> e;".into(),
                2 => format!("seen = {};", pick(rng, &bits)),
                _ => write(rng, &bits),
            };
        }
        text = match rng.bool() {
            true => format!("initial begin {body} end\n{text}"),
            false => format!("{text}initial begin {body} end\n"),
        };
    }
    format!(
        "module pass(input i, output o); assign o = i; endmodule
        module top;
        reg a = {}, b = {}, y = 0, seen = 0, is_over = 0;
        reg [1:0] v = {}, m = 0, n = 0;
        wire w, u;
        event e;
        {text}
        `ifndef FORMAL
        always @(a or b or v) if (^{{a, b, v, w, u}} === 1'bx) $display(\"x\");
        `endif
        initial begin #15 is_over = 1; $display(\"{}\", {}); end
        endmodule",
        rng.u8(..2),
        rng.u8(..2),
        rng.u8(..4),
        "%b ".repeat(SHOWN.len()),
        SHOWN.join(", ")
    )
}

fn operation(rng: &mut Rng, bits: &[&'static str]) -> String {
    let [left, right] = rng.choose_multiple(bits.iter().copied(), 2)[..] else { unreachable!() };
    match rng.u8(..8) {
        0 => left.into(),
        1 => format!("~{left}"),
        2 => format!("v == 2'd{}", rng.u8(..4)),
        3 => format!("v[{}]", rng.u8(..2)),
        4 => format!("a {} b", pick(rng, &["==", "<"])),
        _ => format!("{left} {} {right}", pick(rng, &["&", "|", "^"])),
    }
}

fn write(rng: &mut Rng, bits: &[&'static str]) -> String {
    let (target, sign) = (pick(rng, &["a", "a", "b", "v", "v", "v[1]"]), pick(rng, &["=", "<="]));
    match rng.u8(..4) {
        0 => format!("{target} {sign} {};", pick(rng, bits)),
        1 => format!("{target} {sign} ~{target};"),
        _ => format!("{target} {sign} {};", rng.u8(..4)),
    }
}

fn pick(rng: &mut Rng, all: &[&'static str]) -> &'static str {
    all[rng.usize(..all.len())]
}
