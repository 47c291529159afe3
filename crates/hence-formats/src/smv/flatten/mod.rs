//! Modules to a system.
//!
//! Each expression is worked out once, over the variables, their `next` twins, the inputs and the
//! number of the running process. `commands` then replaces the twins by what is assigned to them.

mod arrays;
mod assignments;
mod commands;
mod expressions;
mod faults;
mod formulas;
mod functions;
mod goals;
mod instances;
mod names;
mod operators;
mod oracle;
mod sequences;
mod sets;
mod types;
mod values;
mod windows;

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Sort};
use hence_logic::{Budget, Diagnostic, Span};
use hence_model::system::{Domain, System, VariableId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::syntax::{Item, Module, Specification};
use super::{Result, limits};
use crate::LoadedSystem;
use faults::Effects;
use instances::Instance;
use names::{Definitions, Entity};
use oracle::Oracle;
use types::Cell;
use values::Value;

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Scope {
    instance: usize,
    is_next: bool,
}

impl Scope {
    fn of(instance: usize) -> Self {
        Self { instance, is_next: false }
    }
}

struct Flattener<'a> {
    exprs: &'a Exprs,
    system: System,
    warnings: Vec<Diagnostic>,
    oracle: Oracle<'a>,
    /// `main` comes first.
    instances: Vec<Instance>,
    /// The items of all instances, each with its own.
    items: Vec<(usize, &'a Item<'a>)>,
    /// The instances that take turns. `main` is always one.
    processes: Vec<usize>,
    /// The input that says which of them runs.
    selector: Expr,
    /// By their full names.
    entities: FxHashMap<String, Entity>,
    definitions: Definitions<'a>,
    symbols: IndexSet<String, FxBuildHasher>,
    cells: Vec<Cell>,
    /// The inputs, and what else a command may choose.
    choices: IndexMap<Expr, Domain, FxBuildHasher>,
    /// Conditions on a step, each with the variable that remembers it.
    records: IndexMap<Expr, VariableId, FxBuildHasher>,
    /// The names of the enclosing `forall`s.
    bound: Vec<(&'a str, Value)>,
    effects: Effects,
    depth: usize,
    work: usize,
    formula_size: usize,
}

/// The specifications that are `given` stand in `main`, and become goals of those names.
pub fn flatten(modules: &[Module], given: &[(&str, Specification)]) -> Result<LoadedSystem> {
    let (exprs, budget) = (Arc::new(Exprs::default()), Budget::unlimited());
    let mut flattener = Flattener {
        exprs: &exprs,
        system: System { exprs: exprs.clone(), ..System::default() },
        warnings: Vec::new(),
        oracle: Oracle::new(&exprs, &budget),
        instances: Vec::new(),
        items: Vec::new(),
        processes: Vec::new(),
        selector: exprs.variable("process", Sort::Int),
        entities: FxHashMap::default(),
        definitions: Definitions::default(),
        symbols: IndexSet::default(),
        cells: Vec::new(),
        choices: IndexMap::default(),
        records: IndexMap::default(),
        bound: Vec::new(),
        effects: Effects::default(),
        depth: 0,
        work: 0,
        formula_size: 0,
    };
    flattener.declare(modules)?;
    flattener.check_definitions()?;
    let behaviour = flattener.behaviour()?;
    let invariants = flattener.goals(given)?;
    let faults = flattener.commands(&behaviour, invariants)?;
    flattener.report(faults);
    Ok(LoadedSystem { system: flattener.system, warnings: flattener.warnings })
}

impl Flattener<'_> {
    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        limits::WORK.check(self.work, span)
    }

    fn choice(&mut self, name: &str, sort: Sort, domain: Domain) -> Expr {
        let symbol = self.exprs.variable(name, sort);
        self.oracle.declare(symbol, &domain);
        self.choices.insert(symbol, domain);
        symbol
    }
}
