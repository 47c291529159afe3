//! A system as linear Horn clauses, whose one predicate holds of the reachable states.

use hence_logic::Diagnostic;
use hence_logic::fol::{Compound, Expr, Exprs, Op, Sort};
use hence_logic::smtlib::Printer;
use hence_model::system::{Claim, Command, Goal, System};

use super::commands::{choices_fit, merge, result_fits};
use super::tables::{Tables, definitions};
use super::{Written, comment, left_out, unreadable};
use crate::partial::{compounds, has_opaque};

/// A clause for each command repeats the variables, and whatever else the commands share. If that
/// would make more terms than this, and several times those of the system, they get one clause.
const MOST_REPEATED: usize = 500_000;

/// The clauses are satisfiable just if all the safety goals hold.
pub fn horn(system: &System, goals: &[&Goal]) -> Result<Written, Diagnostic> {
    let exprs = &*system.exprs;
    let (mut names, mut failures, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for &goal in goals {
        match &goal.claim {
            Claim::Safe(own) => {
                names.push(&*goal.name);
                failures.extend(own.iter().map(|failure| &failure.command));
            }
            Claim::Temporal(_) | Claim::Extended(_) | Claim::Branching(_) | Claim::NonZeno => {
                warnings.push(left_out(goal, "Horn clauses state only safety"))
            }
            Claim::Unsupported(why) => warnings.push(left_out(goal, why)),
        }
    }
    if names.is_empty() {
        let message = "Horn clauses state only safety, and there is no such property to write";
        return Err(Diagnostic::unlocated(message).with_help("give one with `--invariant`"));
    }
    let (mut symbols, (shapes, mut constraints)) = (system.symbols(), clauses(system, failures));
    let mut printer = Printer::readable(system.exprs.clone());
    let mut text = comment(";", &format!("{}: sat means {}", system.name, names.join(" and ")));
    let roots = [&symbols[..], &constraints].concat();
    warnings.extend(unreadable(exprs, &roots));
    text += &format!("(set-logic {})\n", logic(exprs, &roots));
    for sort in opaque_sorts(exprs, &roots)? {
        // Now the printer takes the sort for declared.
        printer.declarations([exprs.variable("opaque", sort)]);
        text += &format!("(define-sort {} () Int)\n", printer.sort(sort));
    }
    let tables = Tables::replace(exprs, &mut constraints);
    let sorts = symbols.iter().chain(&tables).map(|&symbol| exprs.sort(symbol)).collect();
    let predicate = Op::Apply(exprs.declare("reachable", sorts, Sort::Bool));
    let fact = |values: &[Expr]| exprs.apply(predicate.clone(), &[values, &tables].concat());
    let before = fact(&symbols);
    symbols.extend(&tables);
    text += &printer.declarations([exprs.forall(&symbols, before)]);
    for (shape, constraint) in shapes.into_iter().zip(constraints) {
        let whole = match shape {
            Shape::Start => [Expr::TRUE, constraint, before],
            Shape::Step(after) => [before, constraint, fact(&after)],
            Shape::Query => [before, constraint, Expr::FALSE],
        };
        let mut variables = exprs.free_variables(whole);
        variables.retain(|&each| *exprs.op(each) != predicate);
        text += &printer.declarations([exprs.forall(&variables, constraint)]);
        let [body, constraint, head] = whole.map(|part| printer.expr(part));
        let rule = format!("(=> (and {body} {constraint}) {head})");
        text += &match printer.binders(&variables) {
            _ if variables.is_empty() => format!("(assert {rule})\n"),
            binders => format!("(assert (forall {binders}\n  {rule}))\n"),
        };
    }
    Ok(Written { text: text + "(check-sat)\n", warnings })
}

/// A clause without its constraint.
enum Shape {
    Start,
    /// With the symbol for the next value of each variable.
    Step(Vec<Expr>),
    Query,
}

fn clauses(system: &System, failures: Vec<&Command>) -> (Vec<Shape>, Vec<Expr>) {
    let (exprs, symbols, mut clauses) = (&*system.exprs, system.symbols(), Vec::new());
    let test = |command: &Command| exprs.and([choices_fit(exprs, command), command.guard]);
    for start in &system.starts {
        let values = symbols.iter().zip(system.result(start)).map(|(&x, it)| exprs.equal(x, it));
        clauses.push((Shape::Start, exprs.and(values.chain([test(start), system.is_state()]))));
    }
    let commands = system.transitions.iter().map(|each| &each.command);
    for command in grouped(system, commands.filter(|command| !command.is_idle()).collect()) {
        let (mut after, mut parts) = (symbols.clone(), vec![test(&command)]);
        for &(id, value) in &command.assignments {
            after[id.index()] = system.variable(id).next;
            parts.push(exprs.equal(after[id.index()], value));
        }
        parts.push(result_fits(system, &command));
        clauses.push((Shape::Step(after), exprs.and(parts)));
    }
    clauses.extend(grouped(system, failures).iter().map(|failure| (Shape::Query, test(failure))));
    clauses.into_iter().unzip()
}

fn grouped(system: &System, commands: Vec<&Command>) -> Vec<Command> {
    let size = |commands: &[&Command]| {
        let roots = commands.iter().flat_map(|command| command.exprs());
        let roots = roots.chain(system.constraints.iter().copied());
        system.variables.len() + system.exprs.subexpressions(roots).len()
    };
    let (most, mut total) = (MOST_REPEATED.max(4 * size(&commands)), 0);
    for command in &commands {
        total += size(&[command]);
        if total > most {
            return vec![merge(system, &commands)];
        }
    }
    commands.into_iter().cloned().collect()
}

/// In the logic `HORN`, Z3 gives up on a recursive function. It also skips each command that mentions
/// a sequence, and then answers `sat`.
fn logic(exprs: &Exprs, roots: &[Expr]) -> &'static str {
    let sorts = exprs.subexpressions(roots.iter().copied()).into_iter().map(|it| exprs.sort(it));
    let is_sequence = |&id: &_| matches!(exprs.compound(id), Compound::Sequence(_));
    let has_sequence = compounds(exprs, sorts).iter().any(is_sequence);
    if has_sequence || !definitions(exprs, roots).is_empty() { "ALL" } else { "HORN" }
}

/// The uninterpreted sorts, for which the integers can stand: a path meets only finitely many of
/// their values. A quantifier or an array could tell how many others there are.
fn opaque_sorts(exprs: &Exprs, roots: &[Expr]) -> Result<Vec<Sort>, Diagnostic> {
    let functions = definitions(exprs, roots);
    let bodies = functions.iter().map(|it| it.1.body);
    let parts = exprs.subexpressions(roots.iter().copied().chain(bodies));
    let (mut opaque, mut counted) = (Vec::new(), Vec::new());
    for id in compounds(exprs, parts.iter().map(|&part| exprs.sort(part))) {
        match *exprs.compound(id) {
            Compound::Opaque(_) => opaque.push(Sort::Compound(id)),
            Compound::Array { index, .. } => counted.push(index),
            _ => {}
        }
    }
    counted.extend(parts.iter().flat_map(|&part| exprs.bound_by(part)).map(|&it| exprs.sort(it)));
    if has_opaque(exprs, counted) {
        let what = "an uninterpreted sort that a quantifier or the index of an array ranges over";
        return Err(Diagnostic::unlocated(format!("Horn clauses cannot express {what}")));
    }
    Ok(opaque)
}
