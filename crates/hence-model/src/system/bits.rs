//! A finite system as gates, for decision diagrams and SAT.

use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs, Substitution, Value};
use hence_logic::gates::{Aig, Blaster, Lit, Shape, Unfit};
use rustc_hash::FxHashMap;

use super::{Command, Domain, Step, System, VariableId};

/// A variable or a choice.
#[derive(Clone, Debug)]
pub struct Field {
    pub symbol: Expr,
    pub shape: Shape,
    /// Leaves, the least significant first.
    pub bits: Vec<Lit>,
    /// That they stand for a value.
    pub is_valid: Lit,
}

#[derive(Clone, Debug)]
pub struct BitCommand {
    /// Commands that share a choice share its leaves.
    pub choices: Vec<Field>,
    /// In a state, that the command can be taken: its choices have values, its guard is true, and
    /// its result is a state. Where bits stand for no state, it means nothing.
    pub guard: Lit,
    /// Of the bits of these variables. The others keep theirs.
    pub assignments: Vec<(VariableId, Vec<Lit>)>,
}

/// Has a field for each variable of a system, and a command for each of its own, in their order.
#[derive(Clone, Debug)]
pub struct BitSystem {
    pub aig: Aig,
    pub variables: Vec<Field>,
    pub starts: Vec<BitCommand>,
    pub transitions: Vec<BitCommand>,
}

/// Makes a [`BitSystem`], with whatever else is wanted over the same gates.
pub struct Encoder<'a> {
    system: &'a System,
    blaster: Blaster<'a>,
    fields: FxHashMap<Expr, Field>,
}

impl Domain {
    /// How the values of `symbol` in this domain are written.
    pub fn shape(&self, exprs: &Exprs, symbol: Expr) -> Result<Shape, Unfit> {
        Shape::of(exprs, exprs.sort(symbol), self.low.clone().zip(self.high.clone()))
    }
}

impl<'a> Encoder<'a> {
    pub fn new(system: &'a System, budget: &'a Budget) -> Result<Self, Unfit> {
        let blaster = Blaster::new(&system.exprs, budget);
        let mut encoder = Self { system, blaster, fields: FxHashMap::default() };
        for variable in &system.variables {
            encoder.field(variable.symbol, &variable.domain)?;
        }
        Ok(encoder)
    }

    /// `condition` is on the variables alone.
    pub fn condition(&mut self, condition: Expr) -> Result<Lit, Unfit> {
        self.blaster.condition(condition)
    }

    /// For a failure; [`Self::finish`] does the system's own commands.
    pub fn command(&mut self, command: &Command) -> Result<BitCommand, Unfit> {
        let (system, exprs) = (self.system, &*self.system.exprs);
        let choices = command.choices.iter().map(|each| self.field(each.symbol, &each.domain));
        let choices: Vec<Field> = choices.collect::<Result<_, _>>()?;
        let mut conditions = vec![command.guard];
        for &(id, value) in &command.assignments {
            conditions.push(system.variable(id).domain.contains(exprs, value));
        }
        if !system.constraints.is_empty() {
            let mut after = Substitution::zip(exprs, &system.symbols(), &system.result(command));
            let moved = system.constraints.iter().map(|&before| (before, after.apply(before)));
            let is_start = command.assignments.len() == system.variables.len();
            conditions.extend(moved.filter(|it| is_start || it.0 != it.1).map(|it| it.1));
        }
        let guard = exprs.and(conditions);
        let mut parts: Vec<Lit> = choices.iter().map(|choice| choice.is_valid).collect();
        parts.push(self.blaster.condition(guard)?);
        let mut assignments = Vec::new();
        for &(id, value) in &command.assignments {
            let shape = &self.fields[&system.variable(id).symbol].shape;
            assignments.push((id, self.blaster.value(value, shape, guard)?));
        }
        Ok(BitCommand { choices, guard: self.blaster.aig.all(&parts), assignments })
    }

    pub fn finish(mut self) -> Result<BitSystem, Unfit> {
        let system = self.system;
        let starts =
            system.starts.iter().map(|start| self.command(start)).collect::<Result<_, _>>()?;
        let transitions = system.transitions.iter().map(|each| self.command(&each.command));
        let transitions = transitions.collect::<Result<_, _>>()?;
        let variables = system.variables.iter().map(|it| self.fields[&it.symbol].clone()).collect();
        Ok(BitSystem { aig: self.blaster.aig, variables, starts, transitions })
    }

    fn field(&mut self, symbol: Expr, domain: &Domain) -> Result<Field, Unfit> {
        let shape = domain.shape(&self.system.exprs, symbol)?;
        let field = self.fields.entry(symbol).or_insert_with(|| {
            let (bits, is_valid) = self.blaster.declare(symbol, &shape);
            Field { symbol, shape: shape.clone(), bits, is_valid }
        });
        (field.shape == shape).then(|| field.clone()).ok_or(Unfit::Has("a choice with two domains"))
    }
}

impl Field {
    /// `is_set` says which leaves are true.
    pub fn value(&self, is_set: impl Fn(Lit) -> bool) -> Value {
        self.shape.value(&self.bits.iter().map(|&bit| is_set(bit)).collect::<Vec<_>>())
    }
}

impl BitCommand {
    /// The step that takes it, as command number `index`, with the choices that these leaves make.
    pub fn step(&self, index: usize, is_set: impl Fn(Lit) -> bool) -> Step {
        let choices = self.choices.iter().map(|choice| Some(choice.value(&is_set))).collect();
        Step { command: index, choices }
    }
}
