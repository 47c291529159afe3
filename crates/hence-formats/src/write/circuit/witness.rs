//! Counterexamples as the witnesses of AIGER and BTOR2, for systems that were read from those.

use hence_logic::fol::{Compound, Expr, Exprs, Sort, Value};
use hence_model::system::{Choice, End, Goal, Path, State, Step, System};
use rustc_hash::FxHashMap;

use super::btor2::symbol;

/// An array with no more index bits is listed in full, since not every reader knows `[*]`.
const MOST_INDEX_BITS_LISTED: u32 = 10;

/// `first` is the state in which `path` starts.
pub fn aiger_witness(system: &System, goal: &Goal, path: &Path, first: &State) -> String {
    let digit = |value: &Option<Value>| match value.as_ref().and_then(Value::as_bool) {
        Some(value) => char::from(b'0' + u8::from(value)),
        None => 'x',
    };
    let latches = system.variables.iter().zip(first).filter(|(it, _)| !it.is_record);
    let mut lines = vec!["1".into(), short_name(goal), latches.map(|it| digit(it.1)).collect()];
    lines.extend(frames(path).map(|step| step.choices.iter().map(digit).collect::<String>()));
    lines.join("\n") + "\n.\n"
}

pub fn btor2_witness(system: &System, goal: &Goal, path: &Path) -> String {
    let exprs = &*system.exprs;
    let (start, step) = (&system.starts[0], &system.transitions[0].command);
    // The reader names the choices for a state after it: the next value, and no input, has a prime.
    let inputs =
        step.choices.iter().take_while(|it| !exprs.name(it.symbol).ends_with('\'')).count();
    let places: FxHashMap<&str, usize> =
        system.variables.iter().map(|it| exprs.name(it.symbol)).zip(0..).collect();
    let owner = |choice: &Choice| places[exprs.name(choice.symbol).trim_end_matches('\'')];
    let [uninitialised, free] = [&start.choices[..], &step.choices[inputs..]]
        .map(|choices| choices.iter().map(owner).collect::<Vec<_>>());

    let mut out = format!("sat\n{}\n", short_name(goal));
    let mut states = (&uninitialised, &path.start.choices[..]);
    for (time, frame) in frames(path).enumerate() {
        if !states.0.is_empty() {
            out += &format!("#{time}\n");
        }
        for (&index, value) in states.0.iter().zip(states.1) {
            out += &assignment(exprs, index, system.variables[index].symbol, value, '#', time);
        }
        out += &format!("@{time}\n");
        for (index, (input, value)) in step.choices[..inputs].iter().zip(&frame.choices).enumerate()
        {
            out += &assignment(exprs, index, input.symbol, value, '@', time);
        }
        states = (&free, &frame.choices[inputs..]);
    }
    out + ".\n"
}

/// `b0` for `bad0`, and `j0` for `justice0`.
fn short_name(goal: &Goal) -> String {
    format!("{}{}", &goal.name[..1], goal.name.trim_start_matches(char::is_alphabetic))
}

/// The steps that have inputs, of which the bad one is the last.
fn frames(path: &Path) -> impl Iterator<Item = &Step> {
    path.steps.iter().chain(if let End::Failure(step) = &path.end { Some(step) } else { None })
}

/// No line for what the format cannot say, such as an array of arrays.
fn assignment(
    exprs: &Exprs,
    index: usize,
    variable: Expr,
    value: &Option<Value>,
    sign: char,
    time: usize,
) -> String {
    let (sort, name) = (exprs.sort(variable), symbol(exprs.name(variable)));
    let line = |place: String, value: &Value, sort| {
        Some(format!("{index}{place} {} {name}{sign}{time}\n", binary(value, sort)?))
    };
    match (value, exprs.as_compound(sort)) {
        (Some(Value::Array(array)), Some(&Compound::Array { index: key, element })) => {
            let cell =
                |at: &Value| line(format!(" [{}]", binary(at, key)?), array.get(at), element);
            match key {
                Sort::Bits(width @ ..=MOST_INDEX_BITS_LISTED) => {
                    (0..1u32 << width).filter_map(|at| cell(&Value::number(at))).collect()
                }
                // btorsim takes no `[*]` for an input, and fills in zeros by itself.
                _ if sign == '@' && array.default == Value::number(0) => {
                    array.exceptions.keys().filter_map(cell).collect()
                }
                _ => (line(" [*]".into(), &array.default, element).into_iter())
                    .chain(array.exceptions.keys().filter_map(cell))
                    .collect(),
            }
        }
        (Some(value), _) => line(String::new(), value, sort).unwrap_or_default(),
        (None, _) => String::new(),
    }
}

/// The most significant bit first.
pub fn binary(value: &Value, sort: Sort) -> Option<String> {
    match (value, sort) {
        (&Value::Bool(value), _) => Some(u8::from(value).to_string()),
        (Value::Number(number), Sort::Bits(width)) => {
            let digits = format!("{:b}", number.numerator());
            Some("0".repeat(width as usize - digits.len()) + &digits)
        }
        _ => None,
    }
}
