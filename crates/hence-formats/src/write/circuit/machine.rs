//! A system in the form of a circuit, whose registers all take a step at once.
//!
//! A circuit has constraints where a system has guards, and they bind the bad step too. So what the
//! guard demands beyond the failures goes into a register, `dead`, which is true for ever after a
//! step that the system could not take. A start that is more than a reset value for some registers
//! becomes a constraint on the first step. Either way, paths keep their lengths.

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_logic::{Diagnostic, Formula, Prefix};
use hence_model::system::liveness::Product;
use hence_model::system::{Choice, Claim, Command, Domain, Goal, System};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::write::commands::{merge, with_functions};
use crate::write::left_out;

pub struct Machine {
    pub exprs: Arc<Exprs>,
    pub inputs: IndexMap<Expr, Domain>,
    pub registers: Vec<Register>,
    /// Where it is false, the next values of the registers do not matter.
    pub guard: Expr,
    pub constraints: Vec<Expr>,
    pub fairness: Vec<Expr>,
    pub bad: Vec<(String, Expr)>,
    pub justice: Vec<(String, Vec<Expr>)>,
}

pub struct Register {
    pub symbol: Expr,
    pub domain: Domain,
    /// Has no variables. Without it the register starts with any value.
    pub reset: Option<Expr>,
    pub next: Expr,
}

impl Machine {
    /// With warnings about the goals that are left out.
    pub fn of(system: &System, goals: &[&Goal]) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let next: FxHashSet<Expr> = system.variables.iter().map(|it| it.next).collect();
        let on_states = |conditions: Vec<Expr>| {
            let variables = system.exprs.free_variables(conditions.iter().copied());
            variables.iter().all(|variable| !next.contains(variable)).then_some(conditions)
        };
        let fairness = recurring(&system.assumptions).and_then(on_states);
        let fairness = fairness.filter(|_| system.tasks.is_empty());
        let (mut safety, mut justice, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for &goal in goals {
            let why = match &goal.claim {
                Claim::Safe(failures) => {
                    let commands = failures.iter().map(|failure| &failure.command);
                    safety.push((goal.name.clone(), commands.collect()));
                    continue;
                }
                claim if crate::write::minds_families(system, claim) => crate::write::FAMILIES,
                Claim::Temporal(formula) => match forbidden(formula).and_then(on_states) {
                    Some(set) if fairness.is_some() => {
                        justice.push((goal.name.clone(), set));
                        continue;
                    }
                    // Its tableau would restrict the paths that other goals see.
                    _ if goals.len() > 1 => "it can only be written alone, with `--property`",
                    _ => {
                        let Product { system, justice, .. } = Product::of(system, formula);
                        let mut machine = Self::new(&system);
                        machine.watch(&system, Vec::new(), vec![(goal.name.clone(), justice)]);
                        return Ok((machine, warnings));
                    }
                },
                Claim::Branching(_) => "a circuit has no branching-time properties",
                Claim::Extended(_) => crate::write::EXTENDED,
                Claim::NonZeno => crate::write::NONZENO,
                Claim::Unsupported(why) => why,
            };
            warnings.push(left_out(goal, why));
        }
        if safety.is_empty() && justice.is_empty() && !warnings.is_empty() {
            return Err(warnings.swap_remove(0).with_help("so no property is left to write"));
        }
        let mut machine = Self::new(system);
        machine.fairness = fairness.filter(|_| !justice.is_empty()).unwrap_or_default();
        machine.watch(system, safety, justice);
        Ok((machine, warnings))
    }

    /// Its guard is not yet enforced. The variables and the choices of a lone transition come first.
    pub fn new(system: &System) -> Self {
        let exprs = &*system.exprs;
        let steps: Vec<&Command> = system.transitions.iter().map(|it| &it.command).collect();
        let step = one_step(system, &steps);
        let registers = system.variables.iter().zip(system.result(&step)).map(|(it, next)| {
            Register { symbol: it.symbol, domain: it.domain.clone(), reset: None, next }
        });
        let mut machine = Self {
            exprs: system.exprs.clone(),
            inputs: IndexMap::new(),
            registers: registers.collect(),
            guard: system.allows(&step),
            constraints: Vec::new(),
            fairness: Vec::new(),
            bad: Vec::new(),
            justice: Vec::new(),
        };
        machine.add_inputs(&step.choices);

        let start = with_functions(system, &merge(system, &Vec::from_iter(&system.starts)));
        let mut images: IndexMap<Expr, Option<Expr>> =
            start.choices.iter().map(|choice| (choice.symbol, None)).collect();
        let values = system.result(&start);
        let open = exprs.dependents(values.clone(), |it| exprs.as_variable(it).is_some());
        let mut conditions = vec![system.allows(&start)];
        for (register, value) in machine.registers.iter_mut().zip(values) {
            match images.get_mut(&value) {
                Some(image @ None) => *image = Some(register.symbol),
                _ if open.contains(&value) => conditions.push(exprs.equal(register.symbol, value)),
                _ => register.reset = Some(value),
            }
        }
        for (Choice { symbol, domain }, image) in start.choices.iter().zip(images.values_mut()) {
            if image.is_none() {
                machine.inputs.insert(*image.insert(exprs.copy(*symbol)), domain.clone());
            }
        }
        let pairs = images.into_iter().filter_map(|(choice, image)| Some((choice, image?)));
        let is_start = Substitution::new(exprs, pairs).apply(exprs.and(conditions));
        if is_start != Expr::TRUE {
            let started = machine.flag("started", |_| Expr::TRUE);
            machine.constraints.push(exprs.or([started, is_start]));
        }
        machine
    }

    /// Adds a Boolean register that starts false.
    pub fn flag(&mut self, name: &str, next: impl FnOnce(Expr) -> Expr) -> Expr {
        let symbol = self.exprs.variable(name, Sort::Bool);
        let (domain, reset) = (Domain::default(), Some(Expr::FALSE));
        self.registers.push(Register { symbol, domain, reset, next: next(symbol) });
        symbol
    }

    fn add_inputs(&mut self, choices: &[Choice]) {
        for Choice { symbol, domain } in choices {
            // Commands may share a choice and differ on its domain, which each guard then tests.
            let known = self.inputs.entry(*symbol).or_insert_with(|| domain.clone());
            known.low = known.low.take().zip(domain.low.clone()).map(|(a, b)| a.min(b));
            known.high = known.high.take().zip(domain.high.clone()).map(|(a, b)| a.max(b));
        }
    }

    fn watch(
        &mut self,
        system: &System,
        safety: Vec<(String, Vec<&Command>)>,
        justice: Vec<(String, Vec<Expr>)>,
    ) {
        let exprs = &*system.exprs;
        let mut bad = Vec::new();
        for (name, failures) in safety {
            failures.iter().for_each(|failure| self.add_inputs(&failure.choices));
            bad.push((name, exprs.or(failures.iter().map(|failure| system.allows(failure)))));
        }
        let (mut common, mut rest) = (exprs.conjuncts(self.guard), Vec::new());
        for &(_, condition) in bad.iter().filter(|it| it.1 != Expr::FALSE) {
            let parts: FxHashSet<Expr> = exprs.conjuncts(condition).into_iter().collect();
            rest.extend(common.extract_if(.., |part| !parts.contains(part)));
        }
        self.constraints.extend(common);
        let alive = match exprs.and(rest) {
            Expr::TRUE => Expr::TRUE,
            rest => exprs.not(self.flag("dead", |dead| exprs.or([dead, exprs.not(rest)]))),
        };
        self.bad = bad.into_iter().map(|(name, it)| (name, exprs.gate(alive, it))).collect();
        self.justice = justice;
        for (_, set) in &mut self.justice {
            set.extend((alive != Expr::TRUE || set.is_empty()).then_some(alive));
        }
    }

    pub fn conditions(&self) -> impl Iterator<Item = Expr> {
        let sets = self.justice.iter().flat_map(|it| &it.1);
        let conditions = self.constraints.iter().chain(&self.fairness).chain(sets).copied();
        conditions.chain(self.bad.iter().map(|it| it.1))
    }
}

/// One command for all of `steps`. A choice that the guard fixes is worked out instead, unless there
/// is only one step and its choices are made of bits, so that a circuit keeps its inputs.
fn one_step(system: &System, steps: &[&Command]) -> Command {
    let is_bounded = |it: &Choice| it.domain.shape(&system.exprs, it.symbol).is_ok();
    match steps {
        [only] if only.choices.iter().all(is_bounded) => Command::clone(only),
        _ => {
            let steps: Vec<Command> = steps.iter().map(|it| with_functions(system, it)).collect();
            merge(system, &Vec::from_iter(&steps))
        }
    }
}

/// The conditions of a formula that says that they are not all true infinitely often.
fn forbidden(formula: &Formula<Expr>) -> Option<Vec<Expr>> {
    match formula {
        Formula::Constant(false) => Some(Vec::new()),
        Formula::Prefix(Prefix::Not, all) => match &**all {
            Formula::And(parts) => recurring(parts),
            only => recurring(std::slice::from_ref(only)),
        },
        _ => None,
    }
}

/// The conditions of formulas that are all `always eventually p`.
fn recurring(formulas: &[Formula<Expr>]) -> Option<Vec<Expr>> {
    let condition = |formula: &Formula<Expr>| {
        let Formula::Prefix(Prefix::Always, inner) = formula else { return None };
        let Formula::Prefix(Prefix::Eventually, inner) = &**inner else { return None };
        if let Formula::Atom(condition) = **inner { Some(condition) } else { None }
    };
    formulas.iter().map(condition).collect()
}
