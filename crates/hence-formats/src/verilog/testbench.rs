//! A counterexample as a testbench for Icarus Verilog.
//!
//! Icarus has no concurrent assertions and no `$past`. So the design goes to it without them, and the bench has the
//! monitors as plain registers. It takes from the path only what the design leaves open, and works the failure out from
//! the simulator's own signals.

use std::fmt::Write;

use hence_logic::fol::{BitOp, Expr, Exprs, Op, UBig, Value};
use hence_logic::{Diagnostic, Span};
use hence_model::system::{Claim, End, Goal, Path, State, System};
use indexmap::IndexMap;

use super::values::bits::Bits;
use super::{Scheduling, TIME, parse};

#[derive(Debug)]
pub struct Testbench {
    design: String,
    scheduling: Scheduling,
    /// In femtoseconds.
    unit: UBig,
    pub(super) is_open: bool,
    pub(super) parameters: Vec<String>,
    pub(super) stimuli: Vec<Stimulus>,
    /// Each assertion, with when it fails.
    pub(super) checks: Vec<(Span, String, Expr)>,
    /// Of the symbols in those conditions.
    pub(super) sources: IndexMap<Expr, Source>,
}

/// A signal that the bench sets.
#[derive(Debug)]
pub(super) struct Stimulus {
    pub name: String,
    pub value: Expr,
    pub way: Way,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    /// An input that changes before the others.
    Clock,
    Input,
    /// A net for which the simulator has no value.
    Forced,
    /// A variable that is set in each step, for the same reason or since it races.
    Assigned,
    /// A register, which gets only its first value.
    Start,
    /// The same, unless the design gives it one.
    StartIfUnset,
}

#[derive(Debug)]
pub(super) enum Source {
    /// The simulator's own signal of this name.
    Design(String),
    Monitor(Monitor),
    /// The value that this term has on the path.
    Trace(Expr),
}

#[derive(Debug)]
pub(super) struct Monitor {
    pub first: Expr,
    pub next: Expr,
}

impl Testbench {
    pub(super) fn new(design: &str, scheduling: Scheduling, unit: UBig) -> Self {
        let (is_open, parameters, stimuli, checks, sources) = Default::default();
        Self {
            design: design.into(),
            scheduling,
            unit,
            is_open,
            parameters,
            stimuli,
            checks,
            sources,
        }
    }

    /// The design, as the bench needs it.
    pub fn design(&self) -> String {
        let is_checked = u8::from(self.scheduling == Scheduling::Events);
        format!(
            "// The design without its formal constructs, for the testbench.\n`define IMMEDIATE {is_checked}\n{}",
            self.design
        )
    }

    /// `states` are those of `path`, which is a counterexample to `goal`.
    pub fn write(
        &self,
        system: &System,
        goal: &Goal,
        path: &Path,
        states: impl Iterator<Item = State>,
    ) -> Result<String, Diagnostic> {
        if self.is_open {
            return Err(Diagnostic::unlocated("no testbench is saved, since a parameter is open")
                .with_help("`-P NAME=VALUE` fixes it as the counterexample has it"));
        }
        let failed = match (&goal.claim, &path.end) {
            (Claim::Safe(all), End::Failure(step)) => all[step.command].span,
            _ => None,
        };
        let checks = Vec::from_iter(self.checks.iter().filter(|it| Some(it.0) == failed));
        let mut out = String::new();
        self.declare(system, &checks, &mut out)
            .and_then(|()| self.drive(system, path, states, &mut out))
            .expect("a string takes all text");
        Ok(out)
    }

    fn declare(
        &self,
        system: &System,
        checks: &[&(Span, String, Expr)],
        out: &mut String,
    ) -> std::fmt::Result {
        let (exprs, bits) = (&*system.exprs, Bits(&system.exprs));
        let range = |term: Expr| format!("[{}:0]", bits.width(term) - 1);
        writeln!(
            out,
            "// iverilog -g2012 -s hence_testbench -o run *.design.sv *.testbench.sv && vvp run"
        )?;
        writeln!(
            out,
            "`timescale {0} / {0}\nmodule hence_testbench;\n  reg global_clock = 0;",
            if self.unit.is_zero() { "1ns" } else { "1fs" }
        )?;
        let inputs = Vec::from_iter(
            self.stimuli.iter().filter(|it| matches!(it.way, Way::Clock | Way::Input)),
        );
        inputs
            .iter()
            .try_for_each(|it| writeln!(out, "  reg {} {};", range(it.value), it.target()))?;
        let ports = Vec::from_iter(
            inputs.iter().map(|it| format!(".{}({})", escaped(&it.name), it.target())),
        );
        let parameters = if self.parameters.is_empty() {
            String::new()
        } else {
            format!("#({}) ", self.parameters.join(", "))
        };
        writeln!(out, "  {} {parameters}dut({});\n", escaped(&system.name), ports.join(", "))?;

        let monitors = Vec::from_iter(self.sources.iter().filter_map(|(&symbol, it)| {
            if let Source::Monitor(it) = it { Some((symbol, it)) } else { None }
        }));
        let roots = checks
            .iter()
            .map(|it| it.2)
            .chain(monitors.iter().map(|it| it.1.next))
            .chain(self.sources.keys().copied());
        for term in exprs.subexpressions(roots) {
            match self.sources.get(&term) {
                Some(Source::Design(name)) => {
                    writeln!(out, "  wire {} {} = dut.{};", range(term), wire(term), path_of(name))?
                }
                Some(_) => writeln!(out, "  reg {} {};", range(term), wire(term))?,
                None => writeln!(
                    out,
                    "  wire {} {} = {};",
                    range(term),
                    wire(term),
                    operation(exprs, term)
                )?,
            }
        }
        writeln!(out, "\n  task observe(input integer step);\n    begin")?;
        for (_, name, fails) in checks {
            writeln!(
                out,
                "      if ({}) $display(\"FAILED: %s, in step %0d\", \"{}\", step);",
                wire(*fails),
                name.escape_default()
            )?;
        }
        monitors.iter().try_for_each(|(symbol, it)| {
            writeln!(out, "      {} <= {};", wire(*symbol), wire(it.next))
        })?;
        writeln!(out, "    end\n  endtask\n")
    }

    fn drive(
        &self,
        system: &System,
        path: &Path,
        states: impl Iterator<Item = State>,
        out: &mut String,
    ) -> std::fmt::Result {
        let (bits, mut last) = (Bits(&system.exprs), IndexMap::<String, String>::new());
        let is_simulated = self.scheduling == Scheduling::Events;
        // Inputs are set at the start of a unit of time, and all has settled by its middle.
        let half = if self.unit.is_zero() { 1u8.into() } else { &self.unit / 2u8 };
        let passes = |at: usize| {
            !is_simulated
                || path.steps.get(at).is_none_or(|it| system.transitions[it.command].name == TIME)
        };
        let (mut time, mut is_fresh) = (0, true);
        writeln!(out, "  initial begin")?;
        for (at, state) in states.enumerate() {
            let mut valuation = system.valuation(&state);
            let mut literal = |term: Expr| match valuation.value(term) {
                Some(Value::Bool(bit)) => format!("1'b{}", u8::from(bit)),
                value => format!(
                    "{}'d{}",
                    bits.width(term),
                    value
                        .as_ref()
                        .and_then(Value::as_number)
                        .map_or("x".into(), ToString::to_string)
                ),
            };
            if std::mem::take(&mut is_fresh) {
                writeln!(out, "    // {} {time}", if is_simulated { "time" } else { "step" })?;
                self.apply(system, time == 0, &mut literal, &mut last, out)?;
            }
            if Some(at) == path.end.stem() {
                writeln!(out, "    $display(\"the loop starts in step {time}\");")?;
            }
            if passes(at) {
                for (&symbol, source) in &self.sources {
                    match *source {
                        Source::Trace(value) => {
                            writeln!(out, "    {} = {};", wire(symbol), literal(value))?
                        }
                        Source::Monitor(Monitor { first, .. }) if time == 0 => {
                            writeln!(out, "    {} = {};", wire(symbol), literal(first))?
                        }
                        _ => {}
                    }
                }
                writeln!(
                    out,
                    "    #(64'd{half}) observe({time});\n    #(64'd{});",
                    if self.unit.is_zero() { half.clone() } else { &self.unit - &half }
                )?;
                (time, is_fresh) = (time + 1, true);
            }
        }
        writeln!(out, "    $finish;\n  end\nendmodule")
    }

    /// Clocks change first, so that registers take the data of the step before.
    fn apply(
        &self,
        system: &System,
        is_first: bool,
        literal: &mut dyn FnMut(Expr) -> String,
        last: &mut IndexMap<String, String>,
        out: &mut String,
    ) -> std::fmt::Result {
        let pause = if self.scheduling == Scheduling::Events { "" } else { "    #1;\n" };
        if !is_first && !pause.is_empty() {
            writeln!(out, "    global_clock = !global_clock;")?;
        }
        for ways in [
            &[Way::Clock][..],
            &[Way::Input, Way::Forced],
            &[Way::Assigned, Way::Start, Way::StartIfUnset],
        ] {
            for stimulus in self.stimuli.iter().filter(|it| ways.contains(&it.way)) {
                let (target, value) = (stimulus.target(), literal(stimulus.value));
                let is_news =
                    last.insert(target.clone(), value.clone()).is_none_or(|it| it != value);
                match (stimulus.way, system.design.clock) {
                    (Way::Clock, Some((_, is_rising))) if is_first => {
                        writeln!(out, "    {target} = {};", u8::from(!is_rising))?
                    }
                    (Way::Clock, Some(_)) => {
                        writeln!(out, "    {target} = !{target}; #1 {target} = !{target};")?
                    }
                    (Way::Clock | Way::Input, _) if is_news => {
                        writeln!(out, "    {target} = {value};")?
                    }
                    (Way::Forced, _) if is_news => writeln!(out, "    force {target} = {value};")?,
                    (Way::Assigned, _) => writeln!(out, "    {target} = {value};")?,
                    (Way::Start, _) if is_first => writeln!(out, "    {target} = {value};")?,
                    (Way::StartIfUnset, _) if is_first => {
                        writeln!(out, "    if (^{target} === 1'bx) {target} = {value};")?
                    }
                    _ => {}
                }
            }
            out.push_str(pause);
        }
        Ok(())
    }
}

impl Stimulus {
    fn target(&self) -> String {
        match self.way {
            Way::Clock | Way::Input => escaped(&format!("in_{}", self.name)),
            _ => format!("dut.{}", path_of(&self.name)),
        }
    }
}

fn wire(term: Expr) -> String {
    format!("t{}", term.index())
}

fn escaped(name: &str) -> String {
    let is_simple = name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "_$".contains(it));
    if is_simple && parse::NEW_KEYWORDS.split_whitespace().all(|it| it != name) {
        name.into()
    } else {
        format!("\\{name} ")
    }
}

fn path_of(name: &str) -> String {
    let part = |part: &str| match part.find('[').map(|it| part.split_at(it)) {
        Some((name, indices)) if indices.chars().all(|it| "[]-0123456789".contains(it)) => {
            escaped(name) + indices
        }
        _ => escaped(part),
    };
    Vec::from_iter(name.split('.').map(part)).join(".")
}

/// On the wires of its operands.
fn operation(exprs: &Exprs, term: Expr) -> String {
    let (bits, operands) =
        (Bits(exprs), Vec::from_iter(exprs.operands(term).iter().map(|&it| wire(it))));
    let signed = |sign: &str| format!("$signed({}) {sign} $signed({})", operands[0], operands[1]);
    let sign = match exprs.op(term) {
        Op::Bool(_) | Op::Number(_) => {
            return format!(
                "{}'d{}",
                bits.width(term),
                bits.as_constant(term).expect("it is a literal")
            );
        }
        Op::Not | Op::Bits(BitOp::Not) => return format!("~{}", operands[0]),
        Op::Ite => return format!("{} ? {} : {}", operands[0], operands[1], operands[2]),
        Op::And | Op::Bits(BitOp::And) => " & ",
        Op::Or | Op::Bits(BitOp::Or) => " | ",
        Op::Equal => " == ",
        Op::Bits(op) => match op {
            BitOp::Xor => " ^ ",
            BitOp::Add => " + ",
            BitOp::Subtract => " - ",
            BitOp::Multiply => " * ",
            BitOp::Quotient => " / ",
            BitOp::Remainder => " % ",
            BitOp::ShiftLeft => " << ",
            BitOp::ShiftRight => " >> ",
            BitOp::Less => " < ",
            BitOp::SignedQuotient => return signed("/"),
            BitOp::SignedRemainder => return signed("%"),
            BitOp::SignedShiftRight => return signed(">>>"),
            BitOp::SignedLess => return signed("<"),
            BitOp::SignExtend(_) => return format!("$signed({})", operands[0]),
            BitOp::Concatenate => return format!("{{{}}}", operands.join(", ")),
            BitOp::Extract { high, low } => return format!("{}[{high}:{low}]", operands[0]),
            other => unreachable!("a design without open parameters has no {other:?}"),
        },
        other => unreachable!("a design without open parameters has no {other:?}"),
    };
    operands.join(sign)
}
