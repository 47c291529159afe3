//! A path as a value change dump (IEEE 1364), for waveform viewers.
//!
//! Time t has state t, and the choices of the step that leaves it. Booleans, bit vectors and integers
//! with bounds are signals of bits. Any other value is a string, as GTKWave and Surfer read them.
//!
//! A hardware design has its own signals and scopes instead. If its steps are cycles, each takes two units of time.

use std::io::{self, Write};

use hence_logic::fol::{Expr, Exprs, IBig, Sort, Value};
use hence_model::system::{Choice, Claim, Domain, End, Goal, Path, State, System};
use indexmap::IndexMap;
use vcd::{IdCode, ReferenceIndex, TimescaleUnit, VarType, Writer};

use super::circuit::{binary, symbol};
use super::show_value;

/// The choices of a step, with their values.
type Frame<'a> = (&'a [Choice], &'a [Option<Value>]);

struct Wanted<'a> {
    scopes: Vec<&'a str>,
    name: &'a str,
    term: Expr,
    width: Option<u32>,
    ends: Option<(i64, i64)>,
}

struct Signal {
    term: Expr,
    code: IdCode,
    /// `None` for a string.
    width: Option<u32>,
    shown: Option<Option<Value>>,
}

/// `states` are those of `path`, which is a counterexample to `goal`.
pub fn waveform(
    system: &System,
    goal: &Goal,
    path: &Path,
    states: impl Iterator<Item = State>,
    out: impl Write,
) -> io::Result<()> {
    let exprs = &*system.exprs;
    let mut frames: Vec<Frame> = (path.steps.iter())
        .map(|step| (&system.transitions[step.command].command.choices[..], &step.choices[..]))
        .collect();
    frames.push(match (&goal.claim, &path.end) {
        (Claim::Safe(all), End::Failure(step)) => {
            (&all[step.command].command.choices, &step.choices)
        }
        (_, &End::Loop(stem)) => frames[stem],
        _ => (&[], &[]),
    });

    let mut writer = Writer::new(out);
    writer.timescale(1, TimescaleUnit::NS)?;
    let is_design = !system.design.signals.is_empty();
    writer.add_module(&word(if is_design { &system.name } else { &goal.name }))?;
    let looping = match path.end {
        End::Loop(stem) => Some((stem, writer.add_wire(1, "in_loop")?)),
        _ => None,
    };
    let wanted = if is_design { hierarchy(system) } else { flat(system, &frames) };
    let mut signals = declare(exprs, wanted, &mut writer)?;
    writer.upscope()?;
    writer.enddefinitions()?;

    let phases = if system.design.clock.is_some() { 2 } else { 1 };
    for (step, (state, (choices, chosen))) in states.zip(&frames).enumerate() {
        for phase in 0..phases {
            writer.timestamp((step * phases + phase) as u64)?;
            if let Some((stem, code)) =
                looping.filter(|it| phase == 0 && (step == 0 || step == it.0))
            {
                writer.change_scalar(code, step == stem)?;
            }
            let mut valuation = system.valuation(&state);
            let chosen = choices
                .iter()
                .zip(*chosen)
                .filter_map(|(it, value)| Some((it.symbol, value.clone()?)));
            let clock = system.design.clock.map(|(symbol, is_rising)| {
                (symbol, (is_rising == (phase == 0 && step > 0)).into())
            });
            chosen.chain(clock).for_each(|(symbol, value)| valuation.set(symbol, value));
            for signal in &mut signals {
                let value = valuation.value(signal.term);
                if signal.shown.as_ref() != Some(&value) {
                    signal.change(system, value.as_ref(), &mut writer)?;
                    signal.shown = Some(value);
                }
            }
        }
    }
    writer.timestamp((frames.len() * phases) as u64)?;
    writer.flush()
}

/// The variables, and the choices.
fn flat<'a>(system: &'a System, frames: &[Frame]) -> Vec<Wanted<'a>> {
    let variables = system
        .variables
        .iter()
        .filter(|it| !it.is_record)
        .map(|it| (it.symbol, ("state", &it.domain)));
    let choices =
        frames.iter().flat_map(|frame| frame.0).map(|it| (it.symbol, ("inputs", &it.domain)));
    let wanted = |(term, (scope, domain)): (Expr, (&'a str, &Domain))| Wanted {
        scopes: vec![scope],
        name: system.exprs.name(term),
        term,
        width: width(system.exprs.sort(term), domain),
        ends: None,
    };
    IndexMap::<_, _>::from_iter(variables.chain(choices)).into_iter().map(wanted).collect()
}

fn hierarchy(system: &System) -> Vec<Wanted<'_>> {
    let signals = system.design.signals.iter().filter(|it| !it.is_constant);
    let mut all = Vec::from_iter(signals.map(|it| {
        let (path, name) = it.name.split_at(it.scope_length);
        let (scopes, name) =
            (path.split_terminator('.').collect(), name.strip_prefix('.').unwrap_or(name));
        Wanted {
            scopes,
            name,
            term: it.value,
            width: width(system.exprs.sort(it.value), &Domain::default()),
            ends: it.ends,
        }
    }));
    all.sort_by(|a, b| a.scopes.cmp(&b.scopes));
    all
}

/// Those of one scope must come together.
fn declare(
    exprs: &Exprs,
    wanted: Vec<Wanted>,
    writer: &mut Writer<impl Write>,
) -> io::Result<Vec<Signal>> {
    let (mut open, mut signals) = (Vec::new(), Vec::new());
    for Wanted { scopes, name, term, width, ends } in wanted {
        let shared = open.iter().zip(&scopes).take_while(|it| it.0 == it.1).count();
        (shared..open.len()).try_for_each(|_| writer.upscope())?;
        scopes[shared..].iter().try_for_each(|it| writer.add_module(&word(it)))?;
        open = scopes;
        let kind = match exprs.sort(term) {
            _ if width.is_none() => VarType::String,
            Sort::Int => VarType::Integer,
            _ => VarType::Wire,
        };
        let range = ends.and_then(|(left, right)| {
            Some(ReferenceIndex::Range(left.try_into().ok()?, right.try_into().ok()?))
        });
        let code = writer.add_var(kind, width.unwrap_or(1), &word(name), range)?;
        signals.push(Signal { term, code, width, shown: None });
    }
    open.iter().try_for_each(|_| writer.upscope()).map(|()| signals)
}

impl Signal {
    fn change(
        &self,
        system: &System,
        value: Option<&Value>,
        writer: &mut Writer<impl Write>,
    ) -> io::Result<()> {
        let Some(width) = self.width else {
            let text = value.map_or("?".into(), |value| show_value(system, self.term, value));
            return writer.change_string(self.code, &word(&text));
        };
        let digits = value.and_then(|value| match value.as_number() {
            Some(number) => {
                let code = number.numerator() & ((IBig::ONE << width as usize) - 1u8);
                binary(&Value::number(code), Sort::Bits(width))
            }
            None => binary(value, Sort::Bool),
        });
        match digits {
            Some(digits) if width == 1 => writer.change_scalar(self.code, digits == "1"),
            Some(digits) => {
                writer.change_vector(self.code, digits.bytes().map(|it| (it == b'1').into()))
            }
            None if width == 1 => writer.change_scalar(self.code, vcd::Value::X),
            None => writer.change_vector(self.code, [vcd::Value::X]),
        }
    }
}

fn width(sort: Sort, domain: &Domain) -> Option<u32> {
    let fits = |bound: &Option<IBig>| bound.as_ref().is_some_and(|it| i32::try_from(it).is_ok());
    match sort {
        Sort::Bool => Some(1),
        Sort::Bits(width) => Some(width),
        Sort::Int if domain.members.is_empty() && fits(&domain.low) && fits(&domain.high) => {
            Some(32)
        }
        _ => None,
    }
}

/// One word, which is no keyword.
fn word(text: &str) -> String {
    let guard = if text.is_empty() || text.starts_with('$') { "_" } else { "" };
    format!("{guard}{}", symbol(text))
}
