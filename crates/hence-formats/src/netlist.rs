//! A synchronous circuit, as AIGER and BTOR2 both describe one, and the system that it means.
//!
//! The system has one start and one transition. Its variables are the registers in the order of the
//! file, and then any records. The choices of the transition and of each failure begin with the inputs
//! in that order, which is what lets a witness be written from a path.

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_logic::{Diagnostic, Formula, Prefix, Sources, Span};
use hence_model::system::{
    Choice, Claim, Command, Domain, Failure, FailureKind, Goal, System, Transition, VariableId,
};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::{LoadedSystem, ReadOptions, language, spelling};

#[derive(Default)]
pub struct Netlist {
    system: System,
    names: FxHashSet<String>,
    inputs: Vec<Expr>,
    pub registers: Vec<Register>,
    /// True at each step that counts, the one that is bad included.
    pub constraints: Vec<Expr>,
    /// Each is true infinitely often on a run that counts.
    pub fairness: Vec<Expr>,
    pub bad: Vec<Labelled<Expr>>,
    /// No run may meet all conditions of a set infinitely often.
    pub justice: Vec<Labelled<Vec<Expr>>>,
}

/// Where it has no value to take, it takes any.
#[derive(Default)]
pub struct Register {
    pub first: Option<(Expr, Span)>,
    pub next: Option<Expr>,
}

pub struct Labelled<T> {
    pub value: T,
    pub label: Option<String>,
    pub span: Span,
}

impl Netlist {
    pub fn exprs(&self) -> Arc<Exprs> {
        self.system.exprs.clone()
    }

    pub fn input(&mut self, name: &str, sort: Sort) -> Expr {
        let name = self.unused(name);
        self.inputs.push(self.system.exprs.variable(name, sort));
        self.inputs[self.inputs.len() - 1]
    }

    pub fn register(&mut self, name: &str, sort: Sort, span: Span) -> Expr {
        let name = self.unused(name);
        let id = self.system.declare(&name, sort, Domain::default(), Some(span));
        self.registers.push(Register::default());
        self.system.variable(id).symbol
    }

    /// A prime is kept for the next value of a register.
    fn unused(&mut self, wanted: &str) -> String {
        let plain = wanted.replace(|c: char| c == '\'' || c.is_control(), "_");
        spelling::unused(&plain, &mut self.names)
    }

    /// With the properties of `--ltl` and `--invariant`, which are in the Hence language.
    pub fn load(
        self,
        name: String,
        warnings: Vec<Diagnostic>,
        options: &ReadOptions,
        sources: &mut Sources,
    ) -> Result<LoadedSystem, Diagnostic> {
        let (exprs, inputs) = (self.exprs(), self.inputs.clone());
        let counts = exprs.and(self.constraints.iter().copied());
        let loaded = LoadedSystem { system: self.into_system(name)?, warnings };
        if options.ltl.is_none() && options.invariant.is_none() {
            return Ok(loaded);
        }
        let own = loaded.system.goals.len();
        let mut loaded = language::add_given(loaded, options, sources).map_err(|error| {
            let word = error.span.map_or("", |span| sources.text(span).trim_matches('`'));
            match inputs.iter().any(|&input| exprs.name(input) == word) {
                true => error.with_help("it is an input, and a property can name only the state"),
                false => error,
            }
        })?;
        // As with a bad state, the constraints must be true where an invariant fails.
        for goal in &mut loaded.system.goals[own..] {
            let Claim::Safe(failures) = &mut goal.claim else { continue };
            for Failure { command, .. } in failures {
                command.choices.splice(0..0, inputs.iter().copied().map(choice));
                command.guard = exprs.and([counts, command.guard]);
            }
        }
        Ok(loaded)
    }

    fn into_system(mut self, name: String) -> Result<System, Diagnostic> {
        let exprs = &*self.exprs();
        let mut start = self.start()?;
        let guard = exprs.and(self.constraints.iter().copied());
        let inputs: Vec<Choice> = self.inputs.iter().copied().map(choice).collect();
        let mut step = Command { choices: inputs.clone(), guard, assignments: Vec::new() };
        for (index, register) in self.registers.iter().enumerate() {
            let value = register.next.unwrap_or_else(|| {
                let free = exprs.copy(self.system.variables[index].next);
                step.choices.push(choice(free));
                free
            });
            step.assignments.push((VariableId::new(index), value));
        }

        let watched = self.records(&mut start, &mut step);
        let recurs = |condition: &Expr| {
            let atom = Formula::Atom(*watched.get(condition).unwrap_or(condition));
            Formula::recurring(atom)
        };
        let mut system = self.system;
        system.assumptions = self.fairness.iter().map(recurs).collect();
        for (index, Labelled { value, label, span }) in self.bad.into_iter().enumerate() {
            let what = label.map_or("the bad state".into(), |it| format!("the bad state `{it}`"));
            let (guard, span) = (exprs.and([guard, value]), Some(span));
            let failure = Failure {
                command: Command { choices: inputs.clone(), guard, assignments: Vec::new() },
                kind: FailureKind::Condition,
                message: format!("{what} is reached"),
                span,
            };
            let (name, description) = (format!("bad{index}"), format!("{what} is never reached"));
            system.goals.push(Goal { name, description, span, claim: Claim::Safe(vec![failure]) });
        }
        for (index, Labelled { value, label, span }) in self.justice.into_iter().enumerate() {
            let what = label.map_or("the set".into(), |it| format!("`{it}`"));
            let all = Formula::And(value.iter().map(recurs).collect());
            system.goals.push(Goal {
                name: format!("justice{index}"),
                description: format!("no fair run meets each condition of {what} infinitely often"),
                span: Some(span),
                claim: Claim::Temporal(match value.is_empty() {
                    true => Formula::Constant(false),
                    false => Formula::prefix(Prefix::Not, all),
                }),
            });
        }
        system.name = name;
        system.starts.push(start);
        system.transitions.push(Transition {
            name: "step".into(),
            command: step,
            ..Transition::idle()
        });
        Ok(system)
    }

    /// A first value may be given in terms of other registers. It is worked out if theirs are plain,
    /// and otherwise chosen and tested, which allows for any order and for cycles.
    fn start(&self) -> Result<Command, Diagnostic> {
        let (exprs, symbols) = (&*self.system.exprs, self.system.symbols());
        let firsts = || self.registers.iter().filter_map(|register| register.first);
        let reading = |read: FxHashSet<Expr>| {
            exprs.dependents(firsts().map(|first| first.0), |part| read.contains(&part))
        };
        let driven = reading(self.inputs.iter().copied().collect());
        if let Some((_, span)) = firsts().find(|first| driven.contains(&first.0)) {
            return Err(Diagnostic::at(span, "an initial value cannot depend on an input"));
        }
        let open = reading(symbols.iter().copied().collect());
        let derived = (self.registers.iter().zip(&symbols))
            .filter(|(register, _)| register.first.is_some_and(|first| open.contains(&first.0)));
        let nested = reading(derived.map(|(_, &symbol)| symbol).collect());

        let (mut start, mut values) = (Command::guarded(Expr::TRUE), Vec::new());
        for (register, &symbol) in self.registers.iter().zip(&symbols) {
            let plain = register.first.map(|first| first.0).filter(|it| !nested.contains(it));
            values.push(plain.unwrap_or_else(|| {
                let free = exprs.copy(symbol);
                start.choices.push(choice(free));
                free
            }));
        }
        let values = Substitution::zip(exprs, &symbols, &values).all(&values);
        let mut initially = Substitution::zip(exprs, &symbols, &values);
        start.guard = exprs.and(self.registers.iter().zip(&values).filter_map(|(it, &value)| {
            let first = it.first.filter(|first| nested.contains(&first.0))?.0;
            Some(exprs.equal(value, initially.apply(first)))
        }));
        start.assignments = (0..).map(VariableId::new).zip(values).collect();
        Ok(start)
    }

    /// A formula cannot mention an input. So each condition of fairness or justice that does gets a
    /// variable, which is true one step after it.
    fn records(&mut self, start: &mut Command, step: &mut Command) -> IndexMap<Expr, Expr> {
        let sets = self.justice.iter().flat_map(|set| &set.value);
        let conditions: Vec<Expr> = self.fairness.iter().chain(sets).copied().collect();
        let inputs: FxHashSet<Expr> = self.inputs.iter().copied().collect();
        let driven = self.system.exprs.dependents(conditions.clone(), |it| inputs.contains(&it));
        let mut records = IndexMap::new();
        for condition in conditions.into_iter().filter(|condition| driven.contains(condition)) {
            let count = records.len();
            records.entry(condition).or_insert_with(|| {
                let name = self.unused(&format!("met{count}"));
                let id = self.system.declare(&name, Sort::Bool, Domain::default(), None);
                self.system.variables[id.index()].is_record = true;
                start.assignments.push((id, Expr::FALSE));
                step.assignments.push((id, condition));
                self.system.variable(id).symbol
            });
        }
        records
    }
}

fn choice(symbol: Expr) -> Choice {
    Choice { symbol, domain: Domain::default() }
}
