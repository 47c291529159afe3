//! A path as a value change dump (IEEE 1364), for waveform viewers.
//!
//! Time t has state t, and the choices of the step that leaves it. Booleans, bit vectors and integers
//! with bounds are signals of bits. Any other value is a string, as GTKWave and Surfer read them.

use std::io::{self, Write};

use hence_logic::fol::{Expr, IBig, Sort, Value};
use hence_model::system::{Choice, Claim, Domain, End, Goal, Path, State, System};
use indexmap::IndexMap;
use vcd::{IdCode, TimescaleUnit, VarType, Writer};

use super::circuit::{binary, symbol};
use super::show_value;

struct Signal {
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
    let mut frames: Vec<(&[Choice], &[Option<Value>])> = (path.steps.iter())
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
    writer.add_module(&word(&goal.name))?;
    let looping = match path.end {
        End::Loop(stem) => Some((stem, writer.add_wire(1, "in_loop")?)),
        _ => None,
    };
    let variables = system.variables.iter().filter(|variable| !variable.is_record);
    let variables: Vec<_> = variables.map(|it| (it.symbol, &it.domain)).collect();
    let choices = frames.iter().flat_map(|frame| frame.0).map(|it| (it.symbol, &it.domain));
    let mut signals = IndexMap::new();
    for (scope, members) in
        [("state", IndexMap::<_, _>::from_iter(variables)), ("inputs", choices.collect())]
    {
        writer.add_module(scope)?;
        for (signal, domain) in members {
            let width = width(exprs.sort(signal), domain);
            let kind = match exprs.sort(signal) {
                _ if width.is_none() => VarType::String,
                Sort::Int => VarType::Integer,
                _ => VarType::Wire,
            };
            let code = writer.add_var(kind, width.unwrap_or(1), &word(exprs.name(signal)), None)?;
            signals.insert(signal, Signal { code, width, shown: None });
        }
        writer.upscope()?;
    }
    writer.upscope()?;
    writer.enddefinitions()?;

    for (time, (state, (choices, chosen))) in states.zip(&frames).enumerate() {
        writer.timestamp(time as u64)?;
        if let Some((stem, code)) = looping.filter(|it| time == 0 || time == it.0) {
            writer.change_scalar(code, time == stem)?;
        }
        let mut values = vec![None; signals.len()];
        let known = system.variables.iter().map(|it| it.symbol).zip(&state);
        for (signal, value) in known.chain(choices.iter().map(|it| it.symbol).zip(*chosen)) {
            signals.get_index_of(&signal).into_iter().for_each(|at| values[at] = value.clone());
        }
        for ((&expr, signal), value) in signals.iter_mut().zip(values) {
            if signal.shown.as_ref() != Some(&value) {
                signal.change(system, expr, value.as_ref(), &mut writer)?;
                signal.shown = Some(value);
            }
        }
    }
    writer.timestamp(frames.len() as u64)?;
    writer.flush()
}

impl Signal {
    fn change(
        &self,
        system: &System,
        signal: Expr,
        value: Option<&Value>,
        writer: &mut Writer<impl Write>,
    ) -> io::Result<()> {
        let Some(width) = self.width else {
            let text = value.map_or("?".into(), |value| show_value(system, signal, value));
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
