//! Traces that an observer forbids.
//!
//! A trace does not say what the observer does, so all its choices are followed at once. A cycle
//! of positions and observers passes the start of the loop. It is therefore enough to search the
//! graph whose nodes are the observers there, and whose edges are whole rounds of the loop.

use std::collections::{HashMap, HashSet, VecDeque};

use hence_logic::Span;
use hence_model::{Interpreter, Mark, Process, State, TemplateId};

use crate::{Refusal, Replay, Violation};

/// Where the observer can be, and whether some way there passes an accepting place.
type Reached = HashMap<Process, bool>;

pub(crate) fn matches(replay: Replay, template: TemplateId) -> Result<Violation, Refusal> {
    let interpreter = replay.interpreter;
    let mut stem = match interpreter.observer(&replay.state, template) {
        Ok(observer) => Watch::new(interpreter, observer),
        Err(_) => {
            let violation = Some(interpreter.program.template(template).span);
            Watch { interpreter, reached: Reached::new(), violation }
        }
    };
    let cycle = replay.stem(|state, halted| stem.observe(state, halted))?;
    if let Some(span) = stem.violation {
        // The loop is not needed, but it is shown, so it must be real.
        cycle.map_or(Ok(()), |cycle| cycle.moves(|_, _| Ok(())))?;
        return Ok(Violation::Observer(span));
    }
    let cycle = cycle.ok_or(Refusal::NotForbidden)?;

    let mut rounds: HashMap<Process, Reached> = HashMap::new();
    let mut pending = VecDeque::from(in_order(&stem.reached));
    while let Some(observer) = pending.pop_front() {
        if rounds.contains_key(&observer) {
            continue;
        }
        let mut round = Watch::new(interpreter, observer.clone());
        cycle.states(|state, halted| round.observe(state, halted))?;
        if let Some(span) = round.violation {
            return Ok(Violation::Observer(span));
        }
        pending.extend(in_order(&round.reached));
        rounds.insert(observer.clone(), round.reached);
        // A cycle that was not there before passes the node that has just got its edges.
        if returns_accepting(&rounds, &observer) {
            return Ok(Violation::AcceptingCycle);
        }
    }
    Err(Refusal::NotForbidden)
}

/// Follows an observer along settled states.
struct Watch<'a> {
    interpreter: Interpreter<'a>,
    reached: Reached,
    violation: Option<Span>,
}

impl<'a> Watch<'a> {
    fn new(interpreter: Interpreter<'a>, observer: Process) -> Self {
        Self { interpreter, reached: Reached::from([(observer, false)]), violation: None }
    }

    fn observe(&mut self, state: &State, halted: bool) -> Result<(), Refusal> {
        let process_accepts = self.interpreter.is_marked(state, Mark::Accept);
        let mut next = Reached::new();
        for observer in in_order(&self.reached) {
            let accepted = self.reached[&observer]
                || process_accepts
                || self.interpreter.location(&observer).marks.contains(&Mark::Accept);
            let observed = self.interpreter.observe(state, halted, &observer);
            self.violation = self.violation.or(observed.violation);
            for successor in observed.next {
                *next.entry(successor).or_default() |= accepted;
            }
        }
        self.reached = next;
        Ok(())
    }
}

/// Sorted, so that the violation that is reported does not depend on the order of a hash table.
fn in_order(reached: &Reached) -> Vec<Process> {
    let mut observers: Vec<Process> = reached.keys().cloned().collect();
    observers.sort_by(|a, b| (a.location, &a.locals).cmp(&(b.location, &b.locals)));
    observers
}

/// Whether some rounds lead from `origin` back to it, and one of them is accepting.
fn returns_accepting(rounds: &HashMap<Process, Reached>, origin: &Process) -> bool {
    let mut seen = HashSet::new();
    let mut pending = vec![(origin, false)];
    while let Some((observer, accepted)) = pending.pop() {
        for (next, accepting) in rounds.get(observer).into_iter().flatten() {
            let node = (next, accepted || *accepting);
            if seen.insert(node) {
                pending.push(node);
            }
        }
    }
    seen.contains(&(origin, true))
}
