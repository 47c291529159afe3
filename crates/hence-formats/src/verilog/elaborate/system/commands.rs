//! The variables, the start, and the step in which time passes.

use hence_logic::fol::{Expr, Op, Substitution};
use hence_model::system::{Choice, Command, Domain, OpenType, Transition, Variable, VariableId};
use rustc_hash::FxHashSet;

use super::{Builder, Result, Stored};
use crate::verilog::elaborate::cells::{CellId, Role};
use crate::verilog::values::Form;

pub fn transition(name: String, command: Command) -> Transition {
    Transition { name, command, ..Transition::idle() }
}

impl Builder<'_, '_> {
    /// In the order of their declarations.
    pub(super) fn declare_variables(&mut self) -> Result<()> {
        let (design, exprs) = (self.design, self.design.exprs);
        // A solver would need induction to see this.
        let powers = design.values.exponents.iter().filter(|it| {
            exprs
                .free_variables([*it.1])
                .iter()
                .all(|it| design.values.bounds.lows.contains_key(it))
        });
        let facts = Vec::from_iter(powers.map(|(&power, &exponent)| exprs.less(exponent, power)));
        self.system.constraints.extend(facts.into_iter().chain(design.facts.iter().copied()));
        self.pending
            .extend(design.cells.ids().filter(|&it| design.cells[it].role == Role::Parameter));
        while let Some(cell) = self.pending.pop() {
            if self.stored.contains_key(&cell) {
                continue;
            }
            let (own, chain) =
                (&design.cells[cell], self.resolver.chains.get(&cell).copied().flatten());
            let (next, first) = match chain {
                Some(content) => {
                    let equation =
                        exprs.equal(design.content(cell, own.stored), self.need(content)?);
                    self.constrain(cell, equation);
                    (design.content(cell, self.resolver.choice(cell)), None)
                }
                None if own.role == Role::Parameter => (own.stored, None),
                None => (
                    self.resolver.next(cell).and_then(|it| self.need(it))?,
                    own.first.map(|it| self.need(it)).transpose()?,
                ),
            };
            self.stored.insert(cell, Stored { id: VariableId::new(0), next, first });
        }
        self.stored.sort_keys();
        for at in 0..self.stored.len() {
            self.stored[at].id = VariableId::new(at);
            self.declare(*self.stored.get_index(at).expect("it is there").0);
        }
        Ok(())
    }

    /// At each key of `cell`.
    pub(super) fn constrain(&mut self, cell: CellId, condition: Expr) {
        self.system.constraints.push(self.at_each_key(cell, condition));
    }

    fn at_each_key(&self, cell: CellId, condition: Expr) -> Expr {
        let values = &self.design.values;
        self.design.cells[cell]
            .keys
            .map_or(condition, |keys| values.for_all(values.position, keys, condition))
    }

    fn declare(&mut self, cell: CellId) {
        let (design, exprs, own) = (self.design, self.design.exprs, &self.design.cells[cell]);
        let (symbol, least) = (own.stored, design.values.bounds.lows.get(&own.stored));
        let is_chain = self.resolver.chains.contains_key(&cell);
        if let (Form::Number, None) = (own.form, least) {
            let (content, power) = (design.content(cell, symbol), design.powers[&own.width]);
            self.constrain(
                cell,
                exprs.and([exprs.at_most(exprs.int(0), content), exprs.less(content, power)]),
            );
        }
        let (variable, domain) = (self.stored[&cell].id, Domain::default());
        self.system.open_types.extend(own.keys.map(|it| OpenType {
            variable,
            keys: vec![it],
            domain,
            low: None,
            high: None,
            family: None,
            locations: Vec::new(),
        }));
        self.system.variables.push(Variable {
            symbol,
            next: exprs.variable(format!("{}'", exprs.name(symbol)), exprs.sort(symbol)),
            domain: Domain { low: least.map(|&it| it.into()), ..Domain::default() },
            frozen: least.is_some()
                || own.holds
                    && own.drivers.is_empty()
                    && !is_chain
                    && (own.role.is_declared() || !design.is_simulated()),
            is_record: false,
            is_monitor: matches!(
                own.role,
                Role::Monitor | Role::Hidden | Role::Unknown | Role::Floating
            ),
            span: Some(own.span),
        });
    }

    /// Makes `content` the value of `cell` after `command`.
    fn put(&self, command: &mut Command, cell: CellId, content: Expr) {
        let (exprs, own, position) =
            (self.design.exprs, &self.design.cells[cell], self.design.values.position);
        let value = match (exprs.op(content), exprs.operands(content)) {
            _ if own.keys.is_none() => content,
            (Op::Select, &[array, key]) if key == position => array,
            _ if exprs.is_literal(content) => {
                exprs.apply(Op::Constant(exprs.sort(own.stored)), &[content])
            }
            _ => {
                let new = exprs.copy(own.stored);
                command.guard = exprs.and([
                    command.guard,
                    self.at_each_key(cell, exprs.equal(exprs.select(new, &[position]), content)),
                ]);
                new
            }
        };
        command.assignments.push((self.stored[&cell].id, value));
    }

    /// Whatever it mentions that is no variable is chosen.
    pub(super) fn with_choices(&self, command: Command) -> Command {
        let read = self.design.exprs.free_variables(command.exprs());
        let chosen = read.into_iter().filter(|&it| self.design.cells.of(it).is_none());
        Command {
            choices: chosen.map(|symbol| Choice { symbol, domain: Domain::default() }).collect(),
            ..command
        }
    }

    /// An initial value that reads a variable finds what that had before, which is anything. That of a monitor or an
    /// implicit net finds the variable's own initial value.
    pub(super) fn add_start(&mut self) {
        let (design, exprs, mut start) =
            (self.design, self.design.exprs, Command::guarded(Expr::TRUE));
        for (&cell, stored) in &self.stored {
            self.put(
                &mut start,
                cell,
                stored.first.unwrap_or_else(|| design.content(cell, design.cells[cell].stored)),
            );
        }
        let mut before = Substitution::new(
            exprs,
            self.system.symbols().into_iter().map(|it| (it, exprs.copy(it))),
        );
        start.guard = before.apply(start.guard);
        let firsts = Vec::from_iter(start.assignments.iter().map(|it| before.apply(it.1)));
        let mut after = Substitution::new(
            exprs,
            self.stored.keys().map(|&it| design.cells[it].stored).zip(firsts.iter().copied()),
        );
        let nets = FxHashSet::from_iter(design.scheduler.implicit_nets.values());
        for (((_, value), first), (&cell, stored)) in
            start.assignments.iter_mut().zip(firsts).zip(&self.stored)
        {
            let looks_back = design.is_simulated()
                && (design.cells[cell].role == Role::Monitor || nets.contains(&cell))
                && stored.first.is_some();
            *value = if looks_back { after.apply(*value) } else { first };
        }
        self.system.starts.push(self.with_choices(start));
    }

    pub(super) fn step(&self) -> Command {
        let mut step = Command::guarded(Expr::TRUE);
        for (&cell, stored) in &self.stored {
            if stored.next != self.design.content(cell, self.design.cells[cell].stored) {
                self.put(&mut step, cell, stored.next);
            }
        }
        self.with_choices(step)
    }
}
