//! Puts the parts of a script together.
//!
//! An input is a choice of the step that it steers. One that the initial condition shares with the
//! rest, or that a temporal property watches, is kept in a variable that each step sets freely.

use hence_logic::fol::{Expr, Sort, Substitution};
use hence_logic::{Diagnostic, Formula, Prefix};
use hence_model::system::{
    Choice, Claim, Command, Domain, Failure, Goal, System, Transition, Variable, VariableId,
};
use rustc_hash::FxHashSet;

use super::Result;
use super::parts::{Kind, Marked, Parts, Property};

pub fn assemble(parts: &Parts, warnings: &mut Vec<Diagnostic>) -> Result<System> {
    check_uses(parts)?;
    let exprs = &*parts.exprs;
    let mut system = System { exprs: parts.exprs.clone(), ..System::default() };
    let kept = kept_inputs(parts, warnings);
    for &Marked { term: symbol, span } in &parts.variables {
        let next = match parts.next.get(&symbol) {
            Some(&next) => next,
            None if kept.contains(&symbol) => {
                exprs.variable(format!("{}'", exprs.name(symbol)), exprs.sort(symbol))
            }
            None => continue,
        };
        let (domain, span) = (Domain::default(), Some(span));
        system.variables.push(Variable {
            symbol,
            next,
            is_monitor: false,
            domain,
            frozen: false,
            is_record: false,
            span,
        });
    }
    let symbols = system.symbols();
    let state: FxHashSet<Expr> = symbols.iter().copied().collect();
    let nexts: Vec<Expr> = system.variables.iter().map(|variable| variable.next).collect();
    let copies = |of: &[Expr]| of.iter().map(|&each| exprs.copy(each)).collect::<Vec<_>>();
    let (firsts, chosen) = (copies(&symbols), copies(&nexts));
    let mut choose = Substitution::zip(exprs, &nexts, &chosen);
    let command = |guard: Expr, values: &[Expr]| {
        let assigned: FxHashSet<&Expr> = values.iter().collect();
        let mut others = exprs.free_variables([guard]);
        others.retain(|each| !state.contains(each) && !assigned.contains(each));
        let choice = |&symbol: &Expr| Choice { symbol, domain: Domain::default() };
        let choices = values.iter().chain(&others).map(choice).collect();
        let assignments = (0..).map(VariableId::new).zip(values.iter().copied()).collect();
        Command { choices, guard, assignments }
    };
    let init = exprs.and(terms(&parts.inits));
    system.starts.push(command(Substitution::zip(exprs, &symbols, &firsts).apply(init), &firsts));
    let step = choose.apply(exprs.and(terms(&parts.steps)));
    system.transitions.push(Transition {
        name: "step".into(),
        span: parts.steps.first().map(|first| first.span),
        command: command(step, &chosen),
        ..Transition::idle()
    });
    for Property { name, kind, text, body } in &parts.properties {
        let formula = || parts.operators.formula(exprs, body.term, body.span);
        let (description, claim) = match kind {
            Kind::Invariant => {
                // One that looks at the next state is about the steps that can be taken.
                let broken = choose.apply(exprs.not(body.term));
                let is_local = broken == exprs.not(body.term);
                let guard = if is_local { broken } else { exprs.and([step, broken]) };
                let failure = Failure::unless(exprs, body.term, Some(body.span));
                let failure = Failure { command: command(guard, &[]), ..failure };
                (format!("invariant {text}"), Claim::Safe(vec![failure]))
            }
            Kind::Live => {
                let lasting = Formula::prefix(Prefix::Always, formula()?);
                let claim = Claim::Temporal(Formula::prefix(Prefix::Eventually, lasting));
                (format!("eventually always {text}"), claim)
            }
            Kind::Ltl => (text.clone(), Claim::Temporal(formula()?)),
            Kind::Ltlf => {
                (text.clone(), Claim::Unsupported("LTL on finite paths is not supported".into()))
            }
        };
        system.goals.push(Goal { name: name.clone(), description, span: Some(body.span), claim });
    }
    let temporal = parts.operators.temporal_parts(exprs, parts.hints.clone());
    let is_usable = |hint: &Expr| {
        exprs.sort(*hint) == Sort::Bool
            && !temporal.contains(hint)
            && exprs.free_variables([*hint]).iter().all(|each| state.contains(each))
    };
    system.hints = parts.hints.iter().copied().filter(is_usable).collect();
    Ok(system)
}

fn terms(marked: &[Marked]) -> impl Iterator<Item = Expr> {
    marked.iter().map(|each| each.term)
}

/// Refuses a variable or a temporal operator where it has no meaning.
fn check_uses(parts: &Parts) -> Result<()> {
    let exprs = &*parts.exprs;
    let nexts: FxHashSet<Expr> = parts.next.values().copied().collect();
    let known: FxHashSet<Expr> = terms(&parts.variables).chain(nexts.iter().copied()).collect();
    let mut timeless = [&parts.inits[..], &parts.steps].concat();
    let mut all = timeless.clone();
    for Property { kind, body, .. } in &parts.properties {
        all.push(*body);
        timeless.extend(matches!(kind, Kind::Invariant | Kind::Live).then_some(*body));
    }
    let temporal = parts.operators.temporal_parts(exprs, terms(&timeless).collect());
    if let Some(marked) = timeless.iter().find(|each| temporal.contains(&each.term)) {
        let message = "temporal operators belong in an `:ltl-property` or in `--ltl`";
        return Err(Diagnostic::at(marked.span, message));
    }
    let refuse = |marked: &[Marked], is_wrong: &dyn Fn(&Expr) -> bool, complaint: &str| {
        for Marked { term, span } in marked {
            if let Some(wrong) = exprs.free_variables([*term]).into_iter().find(is_wrong) {
                return Err(Diagnostic::at(*span, format!("{complaint} `{}`", exprs.name(wrong))));
            }
        }
        Ok(())
    };
    refuse(&all, &|each| !known.contains(each), "the annotated term uses the bound variable")?;
    let complaint = "the initial condition uses the next-state variable";
    refuse(&parts.inits, &|each| nexts.contains(each), complaint)
}

fn kept_inputs(parts: &Parts, warnings: &mut Vec<Diagnostic>) -> FxHashSet<Expr> {
    let exprs = &*parts.exprs;
    let nexts: FxHashSet<&Expr> = parts.next.values().collect();
    let inputs = |roots: Vec<Expr>| -> FxHashSet<Expr> {
        let is_input = |each: &Expr| !parts.next.contains_key(each) && !nexts.contains(each);
        exprs.free_variables(roots).into_iter().filter(is_input).collect()
    };
    let bodies = |kinds: &[Kind]| {
        let wanted = parts.properties.iter().filter(|each| kinds.contains(&each.kind));
        wanted.map(|each| each.body.term).collect::<Vec<_>>()
    };
    let mut kept = inputs(bodies(&[Kind::Live, Kind::Ltl]));
    let initial = inputs(terms(&parts.inits).collect());
    let later = inputs(terms(&parts.steps).chain(bodies(&[Kind::Invariant])).collect());
    for &Marked { term, span } in &parts.variables {
        if initial.contains(&term) && later.contains(&term) {
            kept.insert(term);
            let name = exprs.name(term);
            let message = format!("`{name}` is an input, so `:init` fixes only its first value");
            warnings.push(Diagnostic::at(span, message).with_help("a variable needs a `:next`"));
        }
    }
    kept
}
