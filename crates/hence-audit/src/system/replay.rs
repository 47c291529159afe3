//! Follows a path in the plain interpreter, and notes what that leaves to a solver.

use std::collections::{BTreeMap, HashMap};

use hence_logic::fol::{Expr, Substitution, Value};
use hence_model::system::{Attempt, Command, Replayer, State, Step, System};

use super::Refusal;

/// A command with more ways to choose than this is left to the solver.
const MOST_WAYS: usize = 1 << 16;

/// One state of the path.
#[derive(Clone)]
pub(super) struct Frame {
    values: State,
    /// For each variable without a value, the unknown that stands for it.
    unknowns: BTreeMap<usize, Expr>,
}

/// Its facts are conditions: `TRUE` or `FALSE` where the interpreter can tell.
pub(super) struct Replay<'a> {
    pub system: &'a System,
    /// If not, the interpreter is not asked, and everything is left to a solver.
    interprets: bool,
    replayer: Replayer<'a>,
    /// Of each variable, by its symbol.
    places: HashMap<Expr, usize>,
    /// What the unknowns stand for. This can always be met.
    pub definitions: Vec<Expr>,
    /// What must be true as well.
    pub doubts: Vec<Expr>,
    /// The unknown of each variable that a step has assigned, by step and variable.
    pub unknowns: BTreeMap<(usize, usize), Expr>,
}

impl<'a> Replay<'a> {
    pub fn new(system: &'a System, interprets: bool) -> Self {
        let (definitions, doubts, unknowns) = Default::default();
        let (replayer, places) = (Replayer::new(system), system.symbols().into_iter().zip(0..));
        Self {
            system,
            interprets,
            replayer,
            places: places.collect(),
            definitions,
            doubts,
            unknowns,
        }
    }

    pub fn before_start(&self) -> Frame {
        Frame { values: self.system.no_state(), unknowns: BTreeMap::new() }
    }

    pub fn require(&mut self, fact: Expr, refusal: Refusal) -> Result<(), Refusal> {
        match fact {
            Expr::FALSE => return Err(refusal),
            Expr::TRUE => {}
            doubt => self.doubts.push(doubt),
        }
        Ok(())
    }

    /// Takes step `number`, whose command is `command` if the system has that.
    pub fn take(
        &mut self,
        frame: &Frame,
        command: Option<&'a Command>,
        step: &Step,
        number: usize,
    ) -> Result<Frame, Refusal> {
        let (system, exprs) = (self.system, &*self.system.exprs);
        let command = command
            .filter(|command| self.fits(command, &step.choices))
            .ok_or(Refusal::Malformed(number))?;
        let attempt = match self.interprets {
            true => self.replayer.attempt(&frame.values, command, &step.choices),
            false => Attempt::Undecided(system.no_state()),
        };
        let (values, is_sure) = match attempt {
            Attempt::Blocked => return Err(Refusal::NotEnabled(number)),
            Attempt::Taken(values) => (values, true),
            Attempt::Undecided(values) => (values, false),
        };
        let mut next = Frame { values, unknowns: frame.unknowns.clone() };
        let mut open = Vec::new();
        for &(id, value) in &command.assignments {
            next.unknowns.remove(&id.index());
            open.extend(next.values[id.index()].is_none().then_some((id, value)));
        }
        if is_sure && open.is_empty() {
            return Ok(next);
        }

        let mut pairs: Vec<_> = self.terms(frame).collect();
        for (choice, value) in command.choices.iter().zip(&step.choices) {
            let given = value.as_ref().map(|value| self.literal(value, choice.symbol));
            pairs.push((choice.symbol, self.unknown(choice.symbol, number, given)));
        }
        let mut here = Substitution::new(exprs, pairs);
        for (id, value) in open {
            let unknown = self.unknown(system.variable(id).symbol, number, Some(here.apply(value)));
            next.unknowns.insert(id.index(), unknown);
            self.unknowns.insert((number, id.index()), unknown);
        }
        if !is_sure {
            let taken = here.apply(system.allows(command));
            self.require(taken, Refusal::NotEnabled(number))?;
        }
        Ok(next)
    }

    /// [`Self::fact`], for a condition that is asked about at every step.
    pub fn atom(&mut self, atom: Expr, frame: &Frame, next: &Frame) -> Expr {
        // A formula may have thousands of these, and the general way goes through all variables.
        if let Some(term) = self.places.get(&atom).and_then(|&place| self.term(frame, place)) {
            return term;
        }
        match self.replayer.truth(atom, &frame.values, &next.values) {
            Some(truth) => self.system.exprs.bool(truth),
            None => self.fact(atom, frame, next),
        }
    }

    /// That `condition` is true, with its next-state variables as in `next`.
    pub fn fact(&self, condition: Expr, frame: &Frame, next: &Frame) -> Expr {
        let system = self.system;
        let mut valuation = system.valuation(&frame.values);
        for (variable, value) in system.variables.iter().zip(&next.values) {
            value.iter().for_each(|value| valuation.set(variable.next, value.clone()));
        }
        if let Some(truth) = valuation.truth(condition) {
            return system.exprs.bool(truth);
        }
        let later = system.variables.iter().zip(self.terms(next));
        let later = later.map(|(variable, (_, term))| (variable.next, term));
        Substitution::new(&system.exprs, self.terms(frame).chain(later)).apply(condition)
    }

    /// That two states are the same.
    pub fn same(&self, one: &Frame, other: &Frame) -> Expr {
        let exprs = &self.system.exprs;
        let unchanged = self.system.variables.iter().map(|it| exprs.equal(it.symbol, it.next));
        self.fact(exprs.and(unchanged), one, other)
    }

    /// That `command` can be taken in `frame`, and leads to `target` if one is given.
    pub fn can_take(&self, command: &Command, frame: &Frame, target: Option<&Frame>) -> Expr {
        let (system, exprs) = (self.system, &*self.system.exprs);
        if frame.unknowns.is_empty()
            && let Some(ways) = system.successors(&frame.values, command, MOST_WAYS)
        {
            return exprs.or(ways.into_iter().map(|(_, values)| {
                let result = Frame { values, unknowns: BTreeMap::new() };
                target.map_or(Expr::TRUE, |target| self.same(&result, target))
            }));
        }
        let (taken, result) = (system.allows(command), system.result(command));
        let arrives = system.variables.iter().zip(result).filter(|_| target.is_some());
        let body = exprs.and(arrives.map(|(it, value)| exprs.equal(it.next, value)).chain([taken]));
        let choices: Vec<Expr> = command.choices.iter().map(|choice| choice.symbol).collect();
        let bound: Vec<Expr> = choices.iter().map(|&choice| exprs.copy(choice)).collect();
        let body = Substitution::zip(exprs, &choices, &bound).apply(body);
        self.fact(exprs.exists(&bound, body), frame, target.unwrap_or(frame))
    }

    fn fits(&self, command: &Command, values: &[Option<Value>]) -> bool {
        let exprs = &self.system.exprs;
        command.choices.len() == values.len()
            && command.choices.iter().zip(values).all(|(choice, value)| {
                value.iter().all(|value| exprs.literal(value, exprs.sort(choice.symbol)).is_some())
            })
    }

    /// Each variable, and what stands for it. Before the start nothing does.
    fn terms(&self, frame: &Frame) -> impl Iterator<Item = (Expr, Expr)> {
        let variables = self.system.variables.iter().enumerate();
        variables.filter_map(move |(index, it)| Some((it.symbol, self.term(frame, index)?)))
    }

    fn term(&self, frame: &Frame, index: usize) -> Option<Expr> {
        let symbol = self.system.variables[index].symbol;
        let known = frame.values[index].as_ref().map(|it| self.literal(it, symbol));
        known.or(frame.unknowns.get(&index).copied())
    }

    fn literal(&self, value: &Value, variable: Expr) -> Expr {
        let exprs = &self.system.exprs;
        exprs.literal(value, exprs.sort(variable)).expect("values have their variables' sorts")
    }

    fn unknown(&mut self, variable: Expr, step: usize, meaning: Option<Expr>) -> Expr {
        let exprs = &self.system.exprs;
        let name = format!("{}@{step}", exprs.name(variable));
        let unknown = exprs.variable(name, exprs.sort(variable));
        self.definitions.extend(meaning.map(|meaning| exprs.equal(unknown, meaning)));
        unknown
    }
}
