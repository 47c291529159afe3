//! Clauses as a system: a location for each predicate, and a command for each clause.
//!
//! The predicates share their variables: the second integer argument of each is the same one.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution, SymbolId};
use hence_model::system::{
    Choice, Claim, Command, Domain, Failure, FailureKind, Goal, Location, Process, System,
    Transition, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clauses::Clause;
use super::{Problem, Result};
use crate::limit::Limit;
use crate::spelling::unused;

const VALUES: Limit = Limit { whole: "model", most: 20_000_000, what: "facts times variables" };

pub fn assemble(problem: &Problem, clauses: &[Clause]) -> Result<System> {
    let layout = Layout::new(problem, clauses);
    let (mut failures, mut starts, mut transitions) = (Vec::new(), Vec::new(), Vec::new());
    for clause in clauses {
        let mut command = layout.command(clause);
        let span = Some(clause.span);
        match (clause.body, clause.head) {
            (_, None) => {
                let message = format!("clause {} derives false", clause.number);
                failures.push(Failure { command, kind: FailureKind::Condition, message, span });
            }
            (None, Some(_)) => {
                VALUES.check(starts.len() * layout.system.variables.len(), clause.span)?;
                layout.fill(&mut command);
                starts.push(command);
            }
            (Some(body), Some(head)) => {
                let (from, to) = (layout.place(body).location, layout.place(head).location);
                let name = |at: usize| &layout.locations[at].name;
                transitions.push(Transition {
                    name: format!("clause{}", clause.number),
                    text: format!("{} -> {}", name(from), name(to)),
                    span,
                    command,
                    actors: layout.counter.map(|_| (0, from)).into_iter().collect(),
                    task: None,
                });
            }
        }
    }
    if let Some(outside) = layout.outside {
        let mut command = Command::guarded(Expr::TRUE);
        command.assignments.extend(layout.go_to(outside));
        layout.fill(&mut command);
        starts.push(command);
    }
    let Layout { mut system, counter, locations, .. } = layout;
    system.processes.extend(counter.map(|counter| Process {
        name: "pc".into(),
        counter,
        locations,
    }));
    system.goals.push(Goal {
        name: "query".into(),
        description: "the clauses are satisfiable".into(),
        span: None,
        claim: Claim::Safe(failures),
    });
    Ok(System { starts, transitions, ..system })
}

/// Where the facts of one predicate are kept.
struct Place {
    location: usize,
    arguments: Vec<VariableId>,
}

struct Layout<'a> {
    exprs: &'a Exprs,
    system: System,
    places: FxHashMap<SymbolId, Place>,
    locations: Vec<Location>,
    /// The location at which the queries without a predicate are asked. It is always reached.
    outside: Option<usize>,
    /// `None` if there is just one location.
    counter: Option<VariableId>,
}

impl<'a> Layout<'a> {
    fn new(problem: &'a Problem, clauses: &[Clause]) -> Self {
        let exprs = &*problem.exprs;
        let atoms = clauses.iter().flat_map(|clause| clause.body.iter().chain(&clause.head));
        let used: FxHashSet<SymbolId> = atoms.map(|&atom| predicate(exprs, atom)).collect();
        let (mut places, mut locations) = (FxHashMap::default(), Vec::new());
        let (mut slots, mut indices) = (Vec::new(), FxHashMap::default());
        for &(id, span) in problem.predicates.iter().filter(|each| used.contains(&each.0)) {
            let mut counts = FxHashMap::<Sort, usize>::default();
            let slot = |&sort: &Sort| {
                let slot = (sort, *counts.entry(sort).and_modify(|n| *n += 1).or_insert(1));
                *indices.entry(slot).or_insert_with(|| {
                    slots.push(slot);
                    VariableId::new(slots.len() - 1)
                })
            };
            let arguments = exprs.symbol(id).parameters.iter().map(slot).collect();
            places.insert(id, Place { location: locations.len(), arguments });
            let name = exprs.symbol(id).name.clone();
            locations.push(Location {
                labels: vec![name.clone()],
                name,
                template: None,
                span: Some(span),
            });
        }
        let is_bare = |clause: &Clause| clause.body.is_none() && clause.head.is_none();
        let outside = clauses.iter().any(is_bare).then(|| {
            let mut taken = locations.iter().map(|each| each.name.clone()).collect();
            locations.push(Location { name: unused("start", &mut taken), ..Location::default() });
            locations.len() - 1
        });
        let system = System { exprs: problem.exprs.clone(), ..System::default() };
        let mut layout = Self { exprs, system, places, locations, outside, counter: None };
        layout.declare(&slots, clauses);
        layout
    }

    /// A variable has the name that all bodies give it, or else that of its sort and position.
    fn declare(&mut self, slots: &[(Sort, usize)], clauses: &[Clause]) {
        let exprs = self.exprs;
        let mut written = vec![FxHashSet::default(); slots.len()];
        for body in clauses.iter().filter_map(|clause| clause.body) {
            for (slot, &argument) in self.place(body).arguments.iter().zip(exprs.operands(body)) {
                let name = exprs.as_variable(argument).map(|_| exprs.name(argument));
                written[slot.index()].extend(name.filter(|name| !name.is_empty()));
            }
        }
        let mut taken = FxHashSet::default();
        for (&(sort, position), names) in slots.iter().zip(written) {
            let kind = match sort {
                Sort::Bool => "bool",
                Sort::Int => "int",
                Sort::Real => "real",
                Sort::Bits(_) => "bits",
                Sort::Compound(_) => "value",
            };
            let name = match Vec::from_iter(names)[..] {
                [only] if !taken.contains(only) => only.into(),
                _ => format!("{kind}{position}"),
            };
            self.system.declare(&unused(&name, &mut taken), sort, Domain::default(), None);
        }
        if self.locations.len() > 1 {
            let names = self.locations.iter().map(|location| location.name.clone());
            let members = (0..).zip(names).collect();
            let domain = Domain { members, ..Domain::between(0, self.locations.len() - 1) };
            let name = unused("pc", &mut taken);
            self.counter = Some(self.system.declare(&name, Sort::Int, domain, None));
        }
    }

    fn place(&self, atom: Expr) -> &Place {
        &self.places[&predicate(self.exprs, atom)]
    }

    fn go_to(&self, location: usize) -> Option<(VariableId, Expr)> {
        self.counter.map(|counter| (counter, self.exprs.int(location)))
    }

    fn command(&self, clause: &Clause) -> Command {
        let exprs = self.exprs;
        let symbol = |id: VariableId| self.system.variable(id).symbol;
        let arguments = |atom: Expr| self.place(atom).arguments.iter().zip(exprs.operands(atom));
        let source = match (clause.body, clause.head) {
            (Some(body), _) => Some(self.place(body).location),
            (None, None) => self.outside,
            (None, Some(_)) => None,
        };
        let at = source.and_then(|location| self.go_to(location));
        let mut tests: Vec<(VariableId, Expr)> = at.into_iter().collect();
        let mut bound = FxHashMap::default();
        for (&slot, &argument) in clause.body.into_iter().flat_map(arguments) {
            if exprs.as_variable(argument).is_some() && !bound.contains_key(&argument) {
                bound.insert(argument, symbol(slot));
            } else {
                tests.push((slot, argument));
            }
        }
        let state: FxHashSet<Expr> =
            bound.values().copied().chain(tests.iter().map(|test| symbol(test.0))).collect();
        let mut bind = Substitution::new(exprs, bound);
        let tests = tests.into_iter().map(|(slot, value)| exprs.equal(symbol(slot), value));
        let mut command = Command::guarded(bind.apply(exprs.and(tests.chain([clause.constraint]))));
        if let Some(head) = clause.head {
            let values = arguments(head).map(|(&slot, &argument)| (slot, bind.apply(argument)));
            command.assignments.extend(values.filter(|&(slot, value)| value != symbol(slot)));
            command.assignments.extend(self.go_to(self.place(head).location));
        }
        let own =
            exprs.free_variables(command.exprs()).into_iter().filter(|it| !state.contains(it));
        command.choices = own.map(|symbol| Choice { symbol, domain: Domain::default() }).collect();
        command
    }

    /// Gives a value to each variable that a start leaves out.
    fn fill(&self, start: &mut Command) {
        let assigned: FxHashSet<VariableId> = start.assignments.iter().map(|each| each.0).collect();
        for (id, variable) in (0..).map(VariableId::new).zip(&self.system.variables) {
            let value = match self.exprs.sort(variable.symbol) {
                _ if assigned.contains(&id) => continue,
                Sort::Bool => Expr::FALSE,
                Sort::Compound(_) => {
                    let symbol = self.exprs.copy(variable.symbol);
                    start.choices.push(Choice { symbol, domain: Domain::default() });
                    symbol
                }
                sort => self.exprs.number(0, sort),
            };
            start.assignments.push((id, value));
        }
    }
}

fn predicate(exprs: &Exprs, atom: Expr) -> SymbolId {
    let Op::Apply(id) = exprs.op(atom) else { unreachable!("a body or head applies a predicate") };
    *id
}
