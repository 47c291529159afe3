//! Exact delays for a path of the zone graph.
//!
//! A clock is the time since some earlier step, so every constraint bounds the difference between the
//! times of two steps. The earliest solution is a longest path (Bellman and Ford). A strict bound adds
//! an infinitesimal, which at the end becomes a fraction that is small enough.

use hence_logic::Budget;
use hence_logic::fol::RBig;
use hence_model::automata::{Difference, End, Interpreter, Reset, Rules, Run, Side, Step};
use rustc_hash::FxHashMap;

use crate::{Flow, Halt};

/// A path without its delays.
#[derive(Clone, Default)]
pub struct Course {
    /// For each process, its initial location.
    pub start: Vec<usize>,
    pub legs: Vec<Leg>,
}

/// A delay, and then a move if there are sides.
#[derive(Clone)]
pub struct Leg {
    pub sides: Vec<Side>,
    /// True at the end of the delay. The invariants need not be mentioned.
    pub guard: Vec<Difference>,
    /// The stopwatch starts again.
    pub ticks: bool,
}

impl Leg {
    pub fn until(guard: Vec<Difference>) -> Self {
        Self { sides: Vec::new(), guard, ticks: false }
    }
}

/// A whole number of units, and of infinitesimals.
type Time = (i64, i64);

/// The time of the step `later` is at least that of `earlier` plus `gap`. The start is step 0.
struct Order {
    earlier: usize,
    later: usize,
    gap: Time,
}

/// The constraints of a course.
struct Orders {
    /// By clock: the step that set it, and to what.
    origins: Vec<(usize, i64)>,
    list: Vec<Order>,
    /// Of the steps that one bound holds back, only the last matters.
    deadlines: FxHashMap<(usize, Time), usize>,
}

impl Orders {
    fn require(&mut self, now: usize, differences: &[Difference]) {
        self.origins[0] = (now, 0);
        for it in differences {
            let [left, right] = [it.left, it.right].map(|clock| self.origins[clock as usize]);
            let gap = ((left.1 - right.1).saturating_sub(it.bound), it.is_strict.into());
            if it.is_upper() {
                self.deadlines.insert((left.0, gap), now);
            } else {
                self.list.push(Order { earlier: right.0, later: left.0, gap });
            }
        }
    }

    fn reset(&mut self, resets: &[Reset]) {
        let sources = Vec::from_iter(resets.iter().map(|it| self.origins[it.from as usize]));
        for (reset, (step, value)) in resets.iter().zip(sources) {
            self.origins[reset.clock as usize] = (step, value + reset.value);
        }
    }
}

impl Course {
    pub fn run(&self, rules: &Rules, end: End, budget: &Budget) -> Flow<Run> {
        let steps = steps(&self.legs, &self.delays(rules, budget)?);
        Ok(Run { start: self.start.clone(), steps, end })
    }

    /// By leg.
    pub fn delays(&self, rules: &Rules, budget: &Budget) -> Flow<Vec<RBig>> {
        let times = earliest(self.orders(rules)?, self.legs.len() + 1, budget)?;
        let parts = RBig::from(times.iter().map(|it| it.1).max().unwrap_or(0) + 1);
        let delay =
            |it: &[Time]| RBig::from(it[1].0 - it[0].0) + RBig::from(it[1].1 - it[0].1) / &parts;
        Ok(times.windows(2).map(delay).collect())
    }

    fn orders(&self, rules: &Rules) -> Flow<Vec<Order>> {
        let (clock, (list, deadlines)) = (rules.automata.stopwatch(), Default::default());
        let mut orders = Orders { origins: vec![(0, 0); clock as usize + 1], list, deadlines };
        let (mut interpreter, mut invariant, mut resets) =
            (Interpreter::new(rules), Vec::new(), Vec::new());
        interpreter.load(&rules.start(&self.start));
        interpreter.invariant(&mut invariant)?;
        for (now, leg) in (1..).zip(&self.legs) {
            orders.list.push(Order { earlier: now - 1, later: now, gap: (0, 0) });
            if interpreter.may_delay() != Ok(true) {
                orders.list.push(Order { earlier: now, later: now - 1, gap: (0, 0) });
            }
            invariant.retain(|it| it.is_upper());
            orders.require(now, &invariant);
            orders.require(now, &leg.guard);
            let source = interpreter.state().to_vec();
            interpreter.fire(&source, &leg.sides, &mut resets)?;
            resets.extend(leg.ticks.then_some(Reset { clock, from: 0, value: 0 }));
            orders.reset(&resets);
            interpreter.invariant(&mut invariant)?;
            orders.require(now, &invariant);
        }
        let deadlines = orders.deadlines.into_iter();
        orders.list.extend(deadlines.map(|((later, gap), earlier)| Order { earlier, later, gap }));
        Ok(orders.list)
    }
}

/// The least times that meet `orders`, in sweeps forwards and backwards (Yen, 1970).
fn earliest(mut orders: Vec<Order>, count: usize, budget: &Budget) -> Flow<Vec<Time>> {
    orders.sort_by_key(|it| match it.earlier < it.later {
        true => (false, it.earlier),
        false => (true, count - it.earlier),
    });
    let (mut times, mut causes) = (vec![(0, 0); count], vec![None; count]);
    loop {
        budget.poll()?;
        let mut is_stable = true;
        for Order { earlier, later, gap } in &orders {
            let time = (gap.0.saturating_add(times[*earlier].0), times[*earlier].1 + gap.1);
            if time > times[*later] {
                (times[*later], causes[*later], is_stable) = (time, Some(*earlier), false);
            }
        }
        if times[0] != (0, 0) || has_circle(&causes) {
            return Err(Halt::Spurious);
        } else if is_stable {
            return Ok(times);
        }
    }
}

/// Whether some step must come after itself.
fn has_circle(causes: &[Option<usize>]) -> bool {
    let mut visitors = vec![None; causes.len()];
    (0..causes.len()).any(|start| {
        let mut at = Some(start);
        while let Some(step) = at.filter(|&step| visitors[step].is_none()) {
            (visitors[step], at) = (Some(start), causes[step]);
        }
        at.is_some_and(|step| visitors[step] == Some(start))
    })
}

/// Joins delays that no move separates.
pub fn steps(legs: &[Leg], delays: &[RBig]) -> Vec<Step> {
    let (mut steps, mut waited) = (Vec::new(), RBig::ZERO);
    for (leg, delay) in legs.iter().zip(delays) {
        waited += delay;
        if !leg.sides.is_empty() {
            steps.push(Step { delay: std::mem::take(&mut waited), sides: leg.sides.clone() });
        }
    }
    steps.extend((waited != RBig::ZERO).then(|| Step { delay: waited, sides: Vec::new() }));
    steps
}
