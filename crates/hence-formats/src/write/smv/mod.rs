//! A system as one SMV module.
//!
//! The transitions become one `TRANS`, and their choices its inputs. Only steps may have inputs, so
//! the choices of starts become frozen variables, and those of failures variables that each step
//! sets freely. `ASSIGN` is not used, since a value out of range is an error there and must block.

mod formulas;
mod module;
mod packing;
mod terms;

use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Extreme};
use hence_model::system::{Goal, System};

use super::{Written, comment, left_out};
use module::{Module, Specification, atoms, rest_of, symbols};
use terms::{Terms, unfit};

/// A property is `specN` by its position, and keeps its old name as its `NAME`.
pub fn smv(system: &System, goals: &[&Goal]) -> Result<Written, Diagnostic> {
    let exprs = &*system.exprs;
    let mut module = Module { system, terms: Terms::new(system), declarations: Vec::new() };
    let commands = system.commands();
    let mut obstacles = commands
        .map(|it| unfit(exprs, it.guard, &Vec::from_iter(it.exprs().chain(symbols(it)))))
        .chain([unfit(exprs, exprs.and(system.constraints.iter().copied()), &system.symbols())]);
    if let Some(what) = obstacles.find_map(|it| it) {
        return Err(Diagnostic::unlocated(format!(
            "the model has {what}, which SMV cannot express"
        )));
    }
    let mut sections: Vec<(&str, Vec<Expr>)> = Vec::new();
    for variable in &system.variables {
        module.declare(
            if variable.frozen { "FROZENVAR" } else { "VAR" },
            variable.symbol,
            &variable.domain,
        );
        let bounds = rest_of(&variable.domain).contains(exprs, variable.symbol);
        sections.push(("INVAR", vec![bounds]));
    }
    sections.push(("INVAR", system.constraints.clone()));
    sections.push(("INIT", module.start()));
    let (step, case) = module.step();
    sections.push(("TRANS", step));
    let fairness = module.fairness(case);
    let (mut warnings, mut claims) = (Vec::new(), Vec::new());
    for &goal in goals {
        match module.claim(&goal.claim, &fairness) {
            Ok(claim) => claims.push((goal, claim)),
            Err(why) => warnings.push(left_out(goal, &why)),
        }
    }
    let fairness = fairness.unwrap_or_default();
    let mut roots: Vec<Expr> = sections.iter().flat_map(|it| it.1.iter().copied()).collect();
    roots.extend(fairness.justice.iter().chain(fairness.compassion.iter().flatten()));
    roots.extend(claims.iter().flat_map(|(_, claim)| atoms(claim)));
    roots.extend(system.delays.iter().flat_map(|it| [it.from.atoms(), it.to.atoms()].concat()));
    let Module { mut terms, declarations, .. } = module;
    terms.share(&roots);
    let mut body = String::new();
    for (keyword, conditions) in sections {
        for condition in conditions.into_iter().filter(|&it| it != Expr::TRUE) {
            body += &format!("{keyword} {};\n", terms.text(condition));
        }
    }
    for &condition in &fairness.justice {
        body += &format!("JUSTICE {};\n", terms.text(condition));
    }
    for pair in &fairness.compassion {
        body += &format!("COMPASSION ({});\n", pair.map(|it| terms.text(it)).join(", "));
    }
    for (position, (goal, claim)) in claims.iter().enumerate() {
        let (keyword, text) = match claim {
            Specification::Invariant(condition) => ("INVARSPEC", terms.text(*condition)),
            Specification::Linear(formula) => ("LTLSPEC", terms.linear(formula)),
            Specification::Branching(formula) => ("CTLSPEC", terms.branching(formula)),
        };
        let is_numbered =
            goal.name.strip_prefix("spec").is_some_and(|it| it.parse::<usize>().is_ok());
        let name = if is_numbered {
            String::new()
        } else {
            format!("NAME {} := ", terms.new_name(&goal.name))
        };
        body += &comment("--", &format!("spec{position} is {}", goal.name));
        body += &format!("{keyword} {name}{text};\n");
    }
    for delay in system.delays.iter().filter(|it| it.from.is_ctl() && it.to.is_ctl()) {
        let extreme = if delay.extreme == Extreme::Least { "MIN" } else { "MAX" };
        let [from, to] = [&delay.from, &delay.to].map(|it| terms.branching(it));
        body += &format!("COMPUTE {extreme} [{from}, {to}];\n");
    }
    let head = comment("--", &system.name) + "MODULE main\n" + &declarations.concat();
    Ok(Written { text: head + &terms.definitions + &body, warnings })
}
