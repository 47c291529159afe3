//! A system as a transition system in the Hence language.

mod actions;
mod declarations;
pub(super) mod formulas;
mod recursion;

use hence_logic::fol::{Expr, Exprs, Op};
use hence_logic::{Diagnostic, Formula};
use hence_model::system::{Claim, Domain, Goal, System};
use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::Condition;
use super::notation::{Audience, Level, Notation};
use super::sharing::shared;
use super::tables::definitions;
use super::{EXTENDED, Written, comment, left_out};
use crate::partial::open_parts;
use actions::Action;

/// Words that a variable had better not hide, or that would start another statement.
const TAKEN: &str = "abs min max floor real int bool nat bits len head tail slice signed extract \
    zero_extend sign_extend signed_less signed_div signed_rem signed_mod signed_shift seq set chan \
    lossy enum time der at_next at_last time_until time_since is _ skip loop while select parallel \
    atomic request release send receive critical noncritical";

pub fn language(system: &System, goals: &[&Goal]) -> Result<Written, Diagnostic> {
    let exprs = &*system.exprs;
    let mut notation = Notation::new(exprs, Audience::Reader);
    notation.taken.extend(TAKEN.split_whitespace().map(String::from));
    let mut warnings = Vec::new();
    let model = Model::new(system, goals, &mut warnings);
    for variable in &system.variables {
        let name = notation.variable(variable.symbol);
        notation.texts.insert(variable.next, format!("{name}'"));
    }
    let (mut roots, mut open) = (Vec::new(), FxHashSet::default());
    for (guard, values) in model.uses() {
        open.extend(open_parts(exprs, guard, &values));
        roots.push(guard);
        roots.extend(values);
    }
    for (_, definition) in definitions(exprs, &roots) {
        open.extend(open_parts(exprs, Expr::TRUE, &[definition.body]));
    }
    let everything = roots.iter().copied().chain(system.symbols()).chain(model.parameters());
    let mut text = declarations::write(exprs, &mut notation, everything, &open)?;
    let idles = system.transitions.iter().any(|each| each.command.is_idle());
    let kind = if idles { "system" } else { "synchronous system" };
    text += &format!("{kind} {} {{\n", notation.fresh(&system.name));
    text += &model.variables(&mut notation);
    let state: FxHashSet<Expr> = system.symbols().into_iter().collect();
    let is_local = |part| exprs.as_variable(part).is_some() && !state.contains(&part);
    let local = exprs.dependents(roots.iter().copied(), is_local);
    for part in shared(exprs, &roots, |_| false, |part| !local.contains(&part)) {
        text += &format!("  let {};\n", notation.abbreviate(part));
    }
    for &condition in &model.init {
        text += &format!("  init {};\n", notation.text(condition, Level::Binder));
    }
    text += "\n";
    // The names of properties matter more than those of actions.
    let mut members = Notation::new(exprs, Audience::Reader);
    let mut properties = String::new();
    for assumption in &system.assumptions {
        properties += &format!("  assume {};\n", formulas::text(&mut notation, assumption));
    }
    for (name, statement) in &model.properties {
        let (word, body) = match statement {
            Statement::Invariant(condition) => {
                ("invariant", notation.text(*condition, Level::Binder))
            }
            Statement::Property(formula) => ("property", formulas::text(&mut notation, formula)),
        };
        properties += &format!("  {word} {}: {body};\n", members.fresh(name));
    }
    notation.taken.extend(members.taken);
    for action in &model.actions {
        text += &action.text(system, &mut notation);
    }
    Ok(Written { text: format!("{text}\n{properties}}}\n"), warnings })
}

/// The system in the shape that the language has.
struct Model<'a> {
    system: &'a System,
    /// Variables that only the start uses.
    witnesses: Vec<Expr>,
    first_values: FxHashMap<Expr, Expr>,
    init: Vec<Expr>,
    actions: Vec<Action<'a>>,
    properties: Vec<(&'a str, Statement<'a>)>,
}

enum Statement<'a> {
    Invariant(Expr),
    Property(&'a Formula<Expr>),
}

impl<'a> Model<'a> {
    fn new(system: &'a System, goals: &[&'a Goal], warnings: &mut Vec<Diagnostic>) -> Self {
        let exprs = &*system.exprs;
        let Condition { formula, witnesses } = Condition::initial(system);
        let (mut first_values, mut init) = (FxHashMap::default(), Vec::new());
        let domains: FxHashMap<Expr, &Domain> =
            system.variables.iter().map(|variable| (variable.symbol, &variable.domain)).collect();
        let typed = domains.iter().map(|(&symbol, domain)| domain.contains(exprs, symbol));
        let typed: FxHashSet<Expr> = typed.flat_map(|both| exprs.conjuncts(both)).collect();
        for part in exprs.conjuncts(formula).into_iter().filter(|part| !typed.contains(part)) {
            let (symbol, value) = match (exprs.op(part), exprs.operands(part)) {
                (Op::Equal, &[symbol, value]) if exprs.is_literal(value) => (symbol, value),
                (Op::Not, &[symbol]) => (symbol, Expr::FALSE),
                _ => (part, Expr::TRUE),
            };
            let fits = |domain: &&Domain| domain.contains(exprs, value) == Expr::TRUE;
            if domains.get(&symbol).is_some_and(fits) && !first_values.contains_key(&symbol) {
                first_values.insert(symbol, value);
            } else {
                init.push(part);
            }
        }
        init.extend(system.variables.iter().map(|it| untyped(exprs, it.symbol, &it.domain)));
        init.extend(&system.constraints);
        init.retain(|&part| part != Expr::TRUE);
        let mut properties = Vec::new();
        for &goal in goals {
            match &goal.claim {
                Claim::Safe(failures) => {
                    let Condition { formula, witnesses } = Condition::failing(system, failures);
                    let condition = exprs.forall(&witnesses, exprs.not(formula));
                    properties.push((&*goal.name, Statement::Invariant(condition)));
                }
                Claim::Temporal(formula) => {
                    properties.push((&goal.name, Statement::Property(formula)))
                }
                Claim::Branching(_) => warnings.push(left_out(goal, "it is of branching time")),
                Claim::Extended(_) => warnings.push(left_out(goal, EXTENDED)),
                Claim::NonZeno => warnings.push(left_out(goal, super::NONZENO)),
                Claim::Unsupported(why) => warnings.push(left_out(goal, why)),
            }
        }
        Self { system, witnesses, first_values, init, actions: Action::all(system), properties }
    }

    /// Each condition, with the values that are used only where it is true.
    fn uses(&self) -> Vec<(Expr, Vec<Expr>)> {
        let mut conditions = self.init.clone();
        conditions.extend(self.system.assumptions.iter().flat_map(Formula::atoms));
        for (_, statement) in &self.properties {
            match statement {
                Statement::Invariant(condition) => conditions.push(*condition),
                Statement::Property(formula) => conditions.extend(formula.atoms()),
            }
        }
        let commands = self.actions.iter().map(|action| &action.command);
        let commands = commands.map(|command| (command.guard, command.exprs().skip(1).collect()));
        conditions.into_iter().map(|condition| (condition, Vec::new())).chain(commands).collect()
    }

    fn parameters(&self) -> impl Iterator<Item = Expr> {
        let choices = self.actions.iter().flat_map(|action| &action.command.choices);
        choices.map(|it| it.symbol).chain(self.actions.iter().flat_map(|it| it.index.clone()))
    }

    fn variables(&self, notation: &mut Notation) -> String {
        let (exprs, free) = (&*self.system.exprs, Domain::default());
        let own = self.system.variables.iter().map(|variable| (variable.symbol, &variable.domain));
        let mut text = String::new();
        for (symbol, domain) in own.chain(self.witnesses.iter().map(|&symbol| (symbol, &free))) {
            let members = domain.members.iter().map(|(value, name)| format!("{value} is {name}"));
            let process = self.system.processes.iter();
            let process = process.filter(|it| self.system.variable(it.counter).symbol == symbol);
            let labels = process.flat_map(|process| process.locations.iter().enumerate());
            let labels = labels.map(|(value, location)| format!("{value} is {}", location.name));
            let legend: Vec<_> =
                if domain.members.is_empty() { labels.collect() } else { members.collect() };
            if !legend.is_empty() {
                text += &comment("  //", &legend.join(", "));
            }
            text += &format!("  var {}", typed(exprs, notation, symbol, domain));
            if let Some(&value) = self.first_values.get(&symbol) {
                text += &format!(" = {}", notation.text(value, Level::Binder));
            }
            text += ";\n";
        }
        text
    }
}

/// The type that has just the values of `domain`, if it is narrower than its sort and there is one.
fn range(domain: &Domain) -> Option<String> {
    match (&domain.low, &domain.high) {
        (Some(low), Some(high)) if !domain.is_empty() => Some(format!("{low}..{high}")),
        (Some(low), None) if low.is_zero() => Some("nat".into()),
        _ => None,
    }
}

fn typed(exprs: &Exprs, notation: &mut Notation, symbol: Expr, domain: &Domain) -> String {
    let sort = exprs.sort(symbol);
    format!(
        "{}: {}",
        notation.variable(symbol),
        range(domain).unwrap_or_else(|| notation.sort(sort))
    )
}

/// What a type cannot say of `domain`.
fn untyped(exprs: &Exprs, symbol: Expr, domain: &Domain) -> Expr {
    if range(domain).is_some() { Expr::TRUE } else { domain.contains(exprs, symbol) }
}
