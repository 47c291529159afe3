//! Random actions, against running their statements one by one. This guards the dropping of checks
//! that cannot fail.

use std::collections::HashSet;
use std::rc::Rc;

use fastrand::Rng;
use hence_logic::fol::Value;
use hence_model::system::{Claim, random};

use crate::support::{claim, system};

const VARIABLES: &str = "var x: -1..2; var y: 0..2; var t: [0..1 -> 0..1];";
const NAMES: [&str; 2] = ["x", "y"];
const RANGES: [std::ops::RangeInclusive<i64>; 4] = [-1..=2, 0..=2, 0..=1, 0..=1];

type Cells = [i64; 4];
type Comparison = fn(&i64, &i64) -> bool;

#[derive(PartialEq)]
enum Stop {
    Blocked,
    Fault,
}

/// A text and its meaning.
struct Phrase<T>(String, Rc<dyn Fn(Cells) -> Result<T, Stop>>);

fn phrase<T>(text: String, meaning: impl Fn(Cells) -> Result<T, Stop> + 'static) -> Phrase<T> {
    Phrase(text, Rc::new(meaning))
}

fn element(index: i64) -> Result<usize, Stop> {
    if (0..=1).contains(&index) { Ok(2 + index as usize) } else { Err(Stop::Fault) }
}

fn number(rng: &mut Rng, depth: u8) -> Phrase<i64> {
    let (at, constant) = (rng.usize(..2), rng.i64(-1..3));
    if depth == 0 || rng.u8(..3) == 0 {
        let variable = phrase(NAMES[at].into(), move |cells| Ok(cells[at]));
        return if rng.bool() {
            variable
        } else {
            phrase(format!("({constant})"), move |_| Ok(constant))
        };
    }
    let (Phrase(left, a), Phrase(right, b)) = (number(rng, depth - 1), number(rng, depth - 1));
    let (sign, operator): (_, fn(i64, i64) -> Option<i64>) = match rng.u8(..7) {
        0 => return phrase(format!("t[{left}]"), move |cells| Ok(cells[element(a(cells)?)?])),
        1 => {
            let Phrase(test, holds) = condition(rng, depth - 1);
            let text = format!("(if {test} then {left} else {right})");
            return phrase(text, move |cells| if holds(cells)? { a(cells) } else { b(cells) });
        }
        2 => ("+", i64::checked_add),
        3 => ("-", i64::checked_sub),
        4 => ("*", i64::checked_mul),
        5 => ("/", i64::checked_div_euclid),
        _ => ("%", i64::checked_rem_euclid),
    };
    phrase(format!("({left} {sign} {right})"), move |cells| {
        operator(a(cells)?, b(cells)?).ok_or(Stop::Fault)
    })
}

fn condition(rng: &mut Rng, depth: u8) -> Phrase<bool> {
    if depth > 0 && rng.bool() {
        let (Phrase(left, p), Phrase(right, q)) =
            (condition(rng, depth - 1), condition(rng, depth - 1));
        return match rng.bool() {
            true => phrase(format!("({left} && {right})"), move |cells| Ok(p(cells)? && q(cells)?)),
            false => {
                phrase(format!("({left} || {right})"), move |cells| Ok(p(cells)? || q(cells)?))
            }
        };
    }
    let (Phrase(left, a), Phrase(right, b)) = (number(rng, depth), number(rng, depth));
    let signs: [(_, Comparison); 4] =
        [("<", i64::lt), (">=", i64::ge), ("==", i64::eq), ("!=", i64::ne)];
    let (sign, compare) = signs[rng.usize(..4)];
    phrase(format!("{left} {sign} {right}"), move |cells| Ok(compare(&a(cells)?, &b(cells)?)))
}

fn assigned(mut cells: Cells, at: usize, value: i64) -> Result<Cells, Stop> {
    cells[at] = value;
    if RANGES[at].contains(&value) { Ok(cells) } else { Err(Stop::Fault) }
}

fn statement(rng: &mut Rng, depth: u8) -> Phrase<Cells> {
    let (at, Phrase(text, value), Phrase(test, holds)) =
        (rng.usize(..2), number(rng, 2), condition(rng, 1));
    if depth > 0 {
        let (Phrase(one, first), Phrase(two, second)) =
            (statement(rng, depth - 1), statement(rng, depth - 1));
        if rng.bool() {
            return phrase(format!("{one} {two}"), move |cells| second(first(cells)?));
        }
        let text = format!("if {test} {{ {one} }} else {{ {two} }}");
        return phrase(text, move |cells| if holds(cells)? { first(cells) } else { second(cells) });
    }
    match rng.u8(..5) {
        0 => phrase(format!("await {test};"), move |cells| {
            holds(cells)?.then_some(cells).ok_or(Stop::Blocked)
        }),
        1 => phrase(format!("t[{}] := {text};", NAMES[at]), move |cells| {
            assigned(cells, element(cells[at])?, value(cells)?)
        }),
        2 => phrase(format!("while x < 2 && {test} {{ x := x + 1; }}"), move |mut cells| {
            while cells[0] < 2 && holds(cells)? {
                cells[0] += 1;
            }
            Ok(cells)
        }),
        _ => phrase(format!("{} := {text};", NAMES[at]), move |cells| {
            assigned(cells, at, value(cells)?)
        }),
    }
}

#[test]
fn an_action_does_what_its_statements_do() {
    let state = |cells: Cells| cells.map(|cell| Some(Value::number(cell))).to_vec();
    for seed in 0..400 {
        let Phrase(text, run) = statement(&mut Rng::with_seed(seed), (seed % 3) as u8);
        let system = system(&format!("{VARIABLES} action a {{ {text} }}"));
        let Claim::Safe(failures) = claim(&system, "assertions") else {
            panic!("it is about safety")
        };
        for cells in (0..48).map(|at| [at % 4 - 1, at / 4 % 3, at / 12 % 2, at / 24]) {
            let (before, result) = (state(cells), run(cells));
            assert_eq!(
                random::fails(&system, &before, failures),
                result == Err(Stop::Fault),
                "{text} in {cells:?}"
            );
            let successors: HashSet<_> = random::successors(&system, &before).into_iter().collect();
            assert_eq!(
                successors,
                result.into_iter().map(state).chain([before]).collect(),
                "{text} in {cells:?}"
            );
        }
    }
}
