//! A system as VMT-LIB.
//!
//! The transitions become one relation, and their choices its inputs. The choices of starts and of
//! failures become variables that each step sets freely, since only `:trans` may have inputs.
//! Fairness and assumptions become premises of each temporal property.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution};
use hence_logic::smtlib::Printer;
use hence_logic::{Diagnostic, Formula, Infix, Prefix};
use hence_model::Strength;
use hence_model::system::{Claim, Command, Goal, System};

use super::commands::{Condition, choices_fit, enabled, merge};
use super::sharing::shared;
use super::{EXTENDED, FAMILIES, Written, comment, left_out, minds_families, unreadable};
use crate::vmt::temporal::{NAMES, Operator};

/// The properties are numbered from 0, invariants first. A comment gives each one's old name.
pub fn vmt(system: &System, goals: &[&Goal]) -> Result<Written, Diagnostic> {
    let exprs = &*system.exprs;
    let mut printer = Printer::readable(system.exprs.clone());
    let temporal = Temporal::new(exprs, &mut printer);
    let (symbols, mut warnings) = (system.symbols(), Vec::new());
    let nexts: Vec<Expr> = system.variables.iter().map(|variable| variable.next).collect();
    let commands: Vec<&Command> = system.transitions.iter().map(|each| &each.command).collect();
    let step = merge(system, &commands);
    let updates = nexts.iter().zip(system.result(&step)).map(|(&next, it)| exprs.equal(next, it));
    let arrives = Substitution::zip(exprs, &symbols, &nexts).apply(system.is_state());
    let moves = exprs.and([choices_fit(exprs, &step), step.guard]);
    let mut trans = exprs.and([moves].into_iter().chain(updates).chain([arrives]));
    let initial = Condition::initial(system);
    let (mut init, mut witnesses) = (initial.formula, initial.witnesses);
    let mut properties: Vec<(&Goal, &str, Expr)> = Vec::new();
    let mut formulas = Vec::new();
    for &goal in goals {
        match &goal.claim {
            Claim::Safe(failures) => {
                let failing = Condition::failing(system, failures);
                properties.push((goal, "invar", exprs.not(failing.formula)));
                witnesses.extend(failing.witnesses);
            }
            claim if minds_families(system, claim) => warnings.push(left_out(goal, FAMILIES)),
            Claim::Extended(_) => warnings.push(left_out(goal, EXTENDED)),
            Claim::NonZeno => warnings.push(left_out(goal, super::NONZENO)),
            Claim::Temporal(formula) => formulas.push((goal, formula)),
            Claim::Branching(_) => warnings.push(left_out(goal, "VMT has no branching time")),
            Claim::Unsupported(why) => warnings.push(left_out(goal, why)),
        }
    }
    let with_next = |symbol: Expr| (symbol, exprs.copy(symbol));
    let mut pairs: Vec<(Expr, Expr)> = symbols.iter().copied().zip(nexts.iter().copied()).collect();
    pairs.extend(witnesses.into_iter().map(with_next));
    let mut premises: Vec<Expr> = system.assumptions.iter().map(|it| temporal.term(it)).collect();
    if !formulas.is_empty() && system.transitions.iter().any(|each| each.task.is_some()) {
        let (last, next) = with_next(exprs.variable("taken", Sort::Int));
        let case = if commands.len() > 1 { step.choices[0].symbol } else { exprs.int(0) };
        trans = exprs.and([trans, exprs.equal(next, case)]);
        // Any first value would do, but a free one would make a finite system infinite.
        init = exprs.and([init, exprs.equal(last, exprs.int(0))]);
        pairs.push((last, next));
        premises.extend(fairness(system, last).iter().map(|formula| temporal.term(formula)));
    }
    let premise = exprs.and(premises);
    for (goal, formula) in formulas {
        let is_now = |atom| !system.mentions_next(atom);
        properties.push(match lasting(formula) {
            Some(atom) if premise == Expr::TRUE && is_now(atom) => (goal, "live", atom),
            _ => (goal, "ltl", exprs.implies(premise, temporal.term(formula))),
        });
    }
    let init = exprs.and([init, system.is_state()]);
    let mut marks = vec![(String::new(), init, ":init true".into())];
    marks.push((String::new(), trans, ":trans true".into()));
    marks.extend(system.hints.iter().map(|&it| (String::new(), it, ":predicate true".into())));
    for (index, (goal, kind, term)) in properties.into_iter().enumerate() {
        let note = comment(";", &format!("{kind}{index} is {}", goal.name));
        marks.push((note, term, format!(":{kind}-property {index}")));
    }
    warnings.extend(unreadable(exprs, &Vec::from_iter(marks.iter().map(|mark| mark.1))));
    let text = comment(";", &system.name) + &script(exprs, printer, &pairs, &marks);
    Ok(Written { text, warnings })
}

/// Each of `marks` is a comment, a condition and its annotation.
fn script(
    exprs: &Exprs,
    mut printer: Printer,
    pairs: &[(Expr, Expr)],
    marks: &[(String, Expr, String)],
) -> String {
    let mut text = printer.declarations(pairs.iter().map(|pair| pair.0));
    let mut renamed = Vec::new();
    for (index, &(symbol, next)) in pairs.iter().enumerate() {
        let copy = exprs.variable(format!("{}.next", exprs.name(symbol)), exprs.sort(symbol));
        renamed.push((next, copy));
        text += &printer.declarations([copy]);
        let sort = printer.sort(exprs.sort(symbol));
        let [symbol, next] = [symbol, copy].map(|variable| printer.expr(variable));
        text += &format!("(define-fun .var{index} () {sort} (! {symbol} :next {next}))\n");
    }
    let roots: Vec<Expr> = marks.iter().map(|mark| mark.1).collect();
    let roots = Substitution::new(exprs, renamed).all(&roots);
    text += &printer.declarations(roots.iter().copied());
    let parts = shared(exprs, &roots, |_| false, |_| true);
    let name = |(index, &part)| exprs.variable(format!("def{index}"), exprs.sort(part));
    let names: Vec<Expr> = parts.iter().enumerate().map(name).collect();
    let mut abbreviate = Substitution::zip(exprs, &parts, &names);
    for (&part, &name) in parts.iter().zip(&names) {
        let body = printer.expr(exprs.rebuild(part, &abbreviate.all(exprs.operands(part))));
        let (name, sort) = (printer.expr(name), printer.sort(exprs.sort(part)));
        text += &format!("(define-fun {name} () {sort} {body})\n");
    }
    for (index, ((note, _, annotation), &root)) in marks.iter().zip(&roots).enumerate() {
        let body = printer.expr(abbreviate.apply(root));
        text += &format!("{note}(define-fun .part{index} () Bool (! {body} {annotation}))\n");
    }
    text + "(assert true)\n"
}

/// `last` is the position of the transition that led to a state. Where one step could be that of
/// several tasks, they take turns at being named, so the fair runs are the same.
fn fairness(system: &System, last: Expr) -> Vec<Formula<Expr>> {
    let exprs = &*system.exprs;
    let mut members = vec![(Vec::new(), Vec::new()); system.tasks.len()];
    for (position, transition) in system.transitions.iter().enumerate() {
        let (Some(task), command) = (transition.task, &transition.command) else { continue };
        members[task].0.push(enabled(system, command).unwrap_or_else(|quantified| quantified));
        members[task].1.push(exprs.equal(last, exprs.int(position)));
    }
    let often = |atom| Formula::recurring(Formula::Atom(atom));
    let requirement = |(strength, (tests, cases)): (Strength, (Vec<Expr>, Vec<Expr>))| {
        let (enabled, taken) = (exprs.or(tests), exprs.or(cases));
        match strength {
            Strength::Weak => often(exprs.implies(enabled, taken)),
            Strength::Strong => Formula::infix(Infix::Implies, often(enabled), often(taken)),
        }
    };
    system.tasks.iter().map(|task| task.strength).zip(members).map(requirement).collect()
}

/// The `p` of "eventually always `p`".
fn lasting(formula: &Formula<Expr>) -> Option<Expr> {
    let Formula::Prefix(Prefix::Eventually, inner) = formula else { return None };
    let Formula::Prefix(Prefix::Always, inner) = &**inner else { return None };
    if let Formula::Atom(atom) = **inner { Some(atom) } else { None }
}

/// The temporal operators, as functions.
struct Temporal<'a> {
    exprs: &'a Exprs,
    functions: Vec<(Operator, Op)>,
}

impl<'a> Temporal<'a> {
    /// The printer takes them for declared, and gives their names to nothing else.
    fn new(exprs: &'a Exprs, printer: &mut Printer) -> Self {
        let declare = |(name, operator): (&str, Operator)| {
            let op = Op::Apply(exprs.declare(name, operator.parameters(), Sort::Bool));
            let operands = vec![Expr::TRUE; operator.parameters().len()];
            printer.declarations([exprs.apply(op.clone(), &operands)]);
            (operator, op)
        };
        Self { exprs, functions: NAMES.into_iter().map(declare).collect() }
    }

    fn apply(&self, operator: Operator, operands: &[Expr]) -> Expr {
        let function = self.functions.iter().find(|each| each.0 == operator);
        self.exprs.apply(function.expect("VMT has the operator").1.clone(), operands)
    }

    fn term(&self, formula: &Formula<Expr>) -> Expr {
        let exprs = self.exprs;
        let parts: Vec<Expr> = formula.operands().iter().map(|part| self.term(part)).collect();
        let weakly = |op| self.apply(Operator::Infix(op), &[parts[1], exprs.or(parts.clone())]);
        match *formula {
            Formula::Constant(value) => exprs.bool(value),
            Formula::Atom(atom) => atom,
            Formula::And(_) => exprs.and(parts),
            Formula::Or(_) => exprs.or(parts),
            Formula::Prefix(Prefix::Not, _) => exprs.not(parts[0]),
            Formula::Prefix(op, _) => self.apply(Operator::Prefix(op), &parts),
            Formula::Infix(Infix::Implies, _) => exprs.implies(parts[0], parts[1]),
            Formula::Infix(Infix::Iff, _) => exprs.equal(parts[0], parts[1]),
            Formula::Infix(Infix::WeakUntil, _) => weakly(Infix::Release),
            Formula::Infix(Infix::BackTo, _) => weakly(Infix::Trigger),
            Formula::Infix(op, _) => self.apply(Operator::Infix(op), &parts),
        }
    }
}
