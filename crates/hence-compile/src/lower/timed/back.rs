//! A path of the system as a run of the automata.

use hence_logic::Interval;
use hence_logic::fol::{Expr, Exprs, RBig};
use hence_model::automata::{End, Run, Side, Step};
use hence_model::system::{self, Choice, Domain, Path};

use super::LoweredAutomata;
use crate::lower::numbers::{Calculator, Number};

/// A loop is repeated until it takes a unit of time, unless that makes more steps.
const MOST_STEPS: usize = 1 << 16;

/// The locations or the edges of which a command picks one for a process, or perhaps none.
#[derive(Debug)]
pub struct Seat {
    options: Vec<usize>,
    /// Among those of the command, if there is anything to choose.
    choice: Option<usize>,
}

impl Seat {
    /// With the place of the option that is picked, which is beyond the last for none.
    pub fn new(
        exprs: &Exprs,
        options: Vec<usize>,
        is_optional: bool,
        symbol: impl FnOnce() -> Expr,
        choices: &mut Vec<Choice>,
    ) -> (Self, Number) {
        let last = options.len() as i64 - i64::from(!is_optional);
        if last == 0 {
            return (Self { options, choice: None }, Calculator(exprs).constant(0));
        }
        let (symbol, choice) = (symbol(), Some(choices.len()));
        choices.push(Choice { symbol, domain: Domain::between(0, last) });
        (Self { options, choice }, Number { expr: symbol, bounds: Interval::new(0, last) })
    }

    fn picked(&self, step: &system::Step) -> Option<usize> {
        let at = self.choice.map_or(Some(0), |it| number(step, it)?.numerator().try_into().ok())?;
        self.options.get::<usize>(at).copied()
    }
}

fn number(step: &system::Step, choice: usize) -> Option<&RBig> {
    step.choices.get(choice)?.as_ref()?.as_number()
}

impl LoweredAutomata {
    /// For a path of the system, with or without monitors. If its loop repeats with other values, the
    /// run need not be a counterexample. A timelock has no run, for lack of zones.
    pub fn run(&self, path: &Path) -> Option<Run> {
        let start = self.starts.iter().map(|it| it.picked(&path.start)).collect::<Option<_>>()?;
        let (stem, cycle) = match &path.end {
            system::End::Failure(_) => (&path.steps[..], None),
            end => path.steps.split_at_checked(end.stem()?).map(|it| (it.0, Some(it.1)))?,
        };
        let mut steps = self.steps(stem)?;
        let Some(cycle) = cycle else { return Some(Run { start, steps, end: End::Stop }) };
        let (cycle, stem) = (self.steps(cycle)?, steps.len());
        if cycle.iter().all(|it| it.sides.is_empty()) {
            return Some(Run { start, steps, end: End::Rest });
        }
        let length = cycle.iter().fold(RBig::ZERO, |sum, it| sum + &it.delay);
        let rounds =
            usize::try_from((!length.is_zero()).then(|| (RBig::ONE / length).ceil())?).ok()?;
        let count =
            rounds.checked_mul(cycle.len()).filter(|&it| rounds == 1 || it <= MOST_STEPS)?;
        steps.extend(cycle.iter().cycle().take(count).cloned());
        Some(Run { start, steps, end: End::Loop(stem) })
    }

    fn steps(&self, path: &[system::Step]) -> Option<Vec<Step>> {
        let (mut steps, mut delay) = (Vec::new(), RBig::ZERO);
        for step in path {
            if self.system.delay_of(step.command).is_some() {
                delay += number(step, 0)?;
            } else if let Some(seats) = self.moves.get(step.command) {
                let sides = seats.iter().filter_map(|(process, seat)| {
                    Some(Side { process: *process as u32, edge: seat.picked(step)? as u32 })
                });
                steps.push(Step { delay: std::mem::take(&mut delay), sides: sides.collect() });
            }
        }
        steps.extend((!delay.is_zero()).then_some(Step { delay, sides: Vec::new() }));
        Some(steps)
    }
}
