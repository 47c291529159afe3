//! A system as linear Horn clauses, whose one predicate holds of the reachable states.

use hence_logic::Diagnostic;
use hence_logic::fol::{Expr, Exprs, Op, Sort};
use hence_logic::smtlib::Printer;
use hence_model::system::{Claim, Command, Goal, System};

use super::commands::{choices_fit, merge, result_fits};
use super::{Written, comment, left_out};
use crate::partial::unfit_for_horn;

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
            Claim::Temporal(_) | Claim::Extended(_) | Claim::Branching(_) => {
                warnings.push(left_out(goal, "Horn clauses state only safety"))
            }
            Claim::Unsupported(why) => warnings.push(left_out(goal, why)),
        }
    }
    if names.is_empty() {
        let message = "Horn clauses state only safety, and there is no such property to write";
        return Err(Diagnostic::unlocated(message).with_help("give one with `--invariant`"));
    }
    let symbols = system.symbols();
    let sorts = symbols.iter().map(|&symbol| exprs.sort(symbol)).collect();
    let predicate = Op::Apply(exprs.declare("reachable", sorts, Sort::Bool));
    let fact = |values: &[Expr]| exprs.apply(predicate.clone(), values);
    let mut printer = Printer::readable(system.exprs.clone());
    let mut text = comment(";", &format!("{}: sat means {}", system.name, names.join(" and ")));
    text += "(set-logic HORN)\n";
    text += &printer.declarations([exprs.forall(&symbols, fact(&symbols))]);
    let mut clause = |body: Option<Expr>, constraint: Expr, head: Expr| {
        let whole = [body.unwrap_or(Expr::TRUE), constraint, head];
        check(exprs, constraint, whole)?;
        let mut variables = exprs.free_variables(whole);
        variables.retain(|&each| *exprs.op(each) != predicate);
        text += &printer.declarations([exprs.forall(&variables, constraint)]);
        let [body, constraint, head] = whole.map(|part| printer.expr(part));
        let rule = format!("(=> (and {body} {constraint}) {head})");
        text += &match printer.binders(&variables) {
            _ if variables.is_empty() => format!("(assert {rule})\n"),
            binders => format!("(assert (forall {binders}\n  {rule}))\n"),
        };
        Ok(())
    };
    let test = |command: &Command| exprs.and([choices_fit(exprs, command), command.guard]);
    for start in &system.starts {
        let values = symbols.iter().zip(system.result(start)).map(|(&x, it)| exprs.equal(x, it));
        let constraint = exprs.and(values.chain([test(start), system.is_state()]));
        clause(None, constraint, fact(&symbols))?;
    }
    let commands = system.transitions.iter().map(|each| &each.command);
    for command in grouped(system, commands.filter(|command| !command.is_idle()).collect()) {
        let (mut after, mut parts) = (symbols.clone(), vec![test(&command)]);
        for &(id, value) in &command.assignments {
            after[id.index()] = system.variable(id).next;
            parts.push(exprs.equal(after[id.index()], value));
        }
        parts.push(result_fits(system, &command));
        clause(Some(fact(&symbols)), exprs.and(parts), fact(&after))?;
    }
    for failure in grouped(system, failures) {
        clause(Some(fact(&symbols)), test(&failure), Expr::FALSE)?;
    }
    Ok(Written { text: text + "(check-sat)\n", warnings })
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

/// Clauses are satisfiable if some meaning of an open symbol makes them so, but a goal holds only
/// if it does for every meaning.
fn check(exprs: &Exprs, constraint: Expr, whole: [Expr; 3]) -> Result<(), Diagnostic> {
    let refusal =
        |what: &str| Err(Diagnostic::unlocated(format!("Horn clauses cannot express {what}")));
    for part in exprs.subexpressions([constraint]) {
        if let (Op::Apply(id), [_, ..]) = (exprs.op(part), exprs.operands(part)) {
            let symbol = exprs.symbol(*id);
            let kind =
                if symbol.definition.get().is_some() { "recursive" } else { "uninterpreted" };
            return refusal(&format!("the {kind} function `{}`", symbol.name));
        }
    }
    unfit_for_horn(exprs, constraint, &whole).map_or(Ok(()), refusal)
}
