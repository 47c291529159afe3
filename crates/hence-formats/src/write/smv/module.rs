//! The declarations and conditions that say in SMV what the commands of a system do.

use hence_logic::fol::{Expr, Substitution};
use hence_logic::{Branching, Formula, Infix};
use hence_model::Strength;
use hence_model::system::{Choice, Claim, Command, Domain, Failure, System};
use rustc_hash::FxHashMap;

use super::formulas::as_often;
use super::terms::{Terms, unfit};
use crate::write::commands::{enabled, merge};
use crate::write::comment;
use crate::write::{EXTENDED, FAMILIES, minds_families};

pub enum Specification {
    Invariant(Expr),
    Linear(Formula<Expr>),
    Branching(Branching<Expr>),
}

pub fn atoms(claim: &Specification) -> Vec<Expr> {
    match claim {
        Specification::Invariant(condition) => vec![*condition],
        Specification::Linear(formula) => formula.atoms().into_iter().copied().collect(),
        Specification::Branching(formula) => formula.atoms().into_iter().copied().collect(),
    }
}

pub fn symbols(command: &Command) -> impl Iterator<Item = Expr> {
    command.choices.iter().map(|choice| choice.symbol)
}

/// The bounds that the type of a variable does not state.
pub fn rest_of(domain: &Domain) -> Domain {
    let is_range = domain.low.is_some() && domain.high.is_some() && !domain.is_empty();
    if is_range { Domain::default() } else { domain.clone() }
}

#[derive(Default)]
pub struct Fairness {
    pub justice: Vec<Expr>,
    pub compassion: Vec<[Expr; 2]>,
    /// The assumptions that are neither.
    premises: Vec<Formula<Expr>>,
}

pub struct Module<'a> {
    pub system: &'a System,
    pub terms: Terms<'a>,
    pub declarations: Vec<String>,
}

impl Module<'_> {
    pub fn declare(&mut self, section: &str, symbol: Expr, domain: &Domain) {
        let exprs = &*self.system.exprs;
        let type_ = match (&domain.low, &domain.high) {
            (Some(low), Some(high)) if low <= high => format!("{low}..{high}"),
            _ => self.terms.type_of(exprs.sort(symbol)),
        };
        let members = domain.members.iter().map(|(value, name)| format!("{value} is {name}"));
        let members = members.collect::<Vec<_>>().join(", ");
        let end = if members.is_empty() { "\n".into() } else { comment(" --", &members) };
        self.declarations.push(format!("{section} {} : {type_};{end}", self.terms.declare(symbol)));
    }

    /// The same command over the `known` images of its choices, and else over new variables.
    fn adopt(
        &mut self,
        section: &str,
        command: &Command,
        mut known: FxHashMap<Expr, Expr>,
    ) -> Command {
        let (exprs, mut guard) = (&*self.system.exprs, vec![command.guard]);
        for Choice { symbol, domain } in &command.choices {
            if known.contains_key(symbol) {
                guard.push(domain.contains(exprs, *symbol));
            } else {
                let copy = exprs.copy(*symbol);
                self.declare(section, copy, domain);
                known.insert(*symbol, copy);
                guard.push(rest_of(domain).contains(exprs, *symbol));
            }
        }
        let mut rename = Substitution::new(exprs, known);
        let choice =
            |it: &Choice| Choice { symbol: rename.apply(it.symbol), domain: it.domain.clone() };
        let choices = command.choices.iter().map(choice).collect();
        let assignments =
            command.assignments.iter().map(|&(id, it)| (id, rename.apply(it))).collect();
        Command { choices, guard: rename.apply(exprs.and(guard)), assignments }
    }

    /// Conditions on the `targets` that say that they are its result. A choice that is stored in a
    /// variable is that variable.
    fn relate(
        &mut self,
        section: &str,
        command: &Command,
        targets: &[Expr],
    ) -> (Vec<Expr>, Command) {
        let (system, exprs) = (self.system, &*self.system.exprs);
        let domains: FxHashMap<_, _> =
            command.choices.iter().map(|it| (it.symbol, &it.domain)).collect();
        let stored = command.assignments.iter().filter(|it| domains.contains_key(&it.1));
        let known = stored.map(|&(id, choice)| (choice, targets[id.index()])).collect();
        let command = self.adopt(section, command, known);
        let values = targets.iter().zip(system.result(&command));
        let equations = values.map(|(&target, value)| exprs.equal(target, value));
        ([command.guard].into_iter().chain(equations).collect(), command)
    }

    pub fn start(&mut self) -> Vec<Expr> {
        let (system, symbols) = (self.system, self.system.symbols());
        let commands: Vec<&Command> = system.starts.iter().collect();
        let mut start = merge(system, &commands);
        // Each start assigns every variable, so what the merged one falls back on is never used.
        if let [first, _, ..] = commands[..] {
            let mut unused = Substitution::zip(&system.exprs, &symbols, &system.result(first));
            start.assignments.iter_mut().for_each(|it| it.1 = unused.apply(it.1));
        }
        self.relate("FROZENVAR", &start, &symbols).0
    }

    /// With the position of the transition that is taken.
    pub fn step(&mut self) -> (Vec<Expr>, Expr) {
        let system = self.system;
        let commands: Vec<&Command> = system.transitions.iter().map(|it| &it.command).collect();
        let nexts = system.variables.iter().map(|it| if it.frozen { it.symbol } else { it.next });
        let (conditions, step) =
            self.relate("IVAR", &merge(system, &commands), &Vec::from_iter(nexts));
        (conditions, if commands.len() > 1 { step.choices[0].symbol } else { system.exprs.int(0) })
    }

    pub fn fairness(&self, case: Expr) -> Result<Fairness, String> {
        let (system, exprs, mut fairness) = (self.system, &*self.system.exprs, Fairness::default());
        let mut members = vec![(Vec::new(), Vec::new()); system.tasks.len()];
        for (position, transition) in system.transitions.iter().enumerate() {
            let (Some(task), command) = (transition.task, &transition.command) else { continue };
            let enabled =
                enabled(system, command).map_err(|_| "a fair step has too many choices")?;
            members[task].0.push(enabled);
            members[task].1.push(exprs.equal(case, exprs.int(position)));
        }
        for (task, (enabled, taken)) in system.tasks.iter().zip(members) {
            let (enabled, taken) = (exprs.or(enabled), exprs.or(taken));
            match task.strength {
                Strength::Weak => fairness.justice.push(exprs.implies(enabled, taken)),
                Strength::Strong => fairness.compassion.push([enabled, taken]),
            }
        }
        for assumption in &system.assumptions {
            check_atoms(system, assumption.atoms())?;
            let pair = match assumption {
                Formula::Infix(Infix::Implies, pair) => {
                    as_often(system, &pair[0]).zip(as_often(system, &pair[1]))
                }
                _ => None,
            };
            match (as_often(system, assumption), pair) {
                (Some(condition), _) => fairness.justice.push(condition),
                (_, Some(pair)) => fairness.compassion.push(pair.into()),
                _ => fairness.premises.push(assumption.clone()),
            }
        }
        Ok(fairness)
    }

    pub fn claim(
        &mut self,
        claim: &Claim,
        fairness: &Result<Fairness, String>,
    ) -> Result<Specification, String> {
        let (system, exprs) = (self.system, &*self.system.exprs);
        match claim {
            Claim::Unsupported(why) => Err(why.clone()),
            Claim::Extended(_) => Err(EXTENDED.into()),
            Claim::NonZeno => Err(crate::write::NONZENO.into()),
            claim if minds_families(system, claim) => Err(FAMILIES.into()),
            Claim::Safe(failures) => {
                for Failure { command, .. } in failures {
                    if let Some(what) =
                        unfit(exprs, command.guard, &Vec::from_iter(symbols(command)))
                    {
                        return Err(format!("it has {what}"));
                    }
                }
                let adopted =
                    failures.iter().map(|it| self.adopt("VAR", &it.command, FxHashMap::default()));
                Ok(Specification::Invariant(exprs.not(exprs.or(adopted.map(|it| it.guard)))))
            }
            Claim::Temporal(formula) => {
                check_atoms(system, formula.atoms())?;
                Ok(Specification::Linear(match &fairness.as_ref()?.premises[..] {
                    [] => formula.clone(),
                    all => {
                        Formula::infix(Infix::Implies, Formula::And(all.to_vec()), formula.clone())
                    }
                }))
            }
            Claim::Branching(formula) if !formula.is_ctl() => Err("SMV has no mu-calculus".into()),
            Claim::Branching(_) if !fairness.as_ref()?.premises.is_empty() => {
                Err("CTL in SMV can assume only justice and compassion".into())
            }
            Claim::Branching(formula) => check_atoms(system, formula.atoms())
                .map(|()| Specification::Branching(formula.clone())),
        }
    }
}

fn check_atoms(system: &System, atoms: Vec<&Expr>) -> Result<(), String> {
    let what = unfit(&system.exprs, Expr::TRUE, &Vec::from_iter(atoms.into_iter().copied()));
    what.map_or(Ok(()), |what| Err(format!("it has {what}")))
}
