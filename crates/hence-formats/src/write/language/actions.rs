//! Each transition becomes an action, except that those of one task become one. The guard keeps
//! values in their ranges, since in the language leaving one is a run-time error.

use hence_logic::fol::Expr;
use hence_model::Strength;
use hence_model::system::{Choice, Command, System};

use super::{typed, untyped};
use crate::write::commands::{merge, result_fits, with_functions};
use crate::write::notation::{Level, Notation};
use crate::write::sharing::shared;

pub struct Action<'a> {
    name: &'a str,
    strength: Option<Strength>,
    /// Its guard sees to it that the result is a state.
    pub command: Command,
}

impl<'a> Action<'a> {
    pub fn all(system: &'a System) -> Vec<Self> {
        let exprs = &*system.exprs;
        let checked = |command: &Command| {
            let command = with_functions(system, command);
            Command { guard: exprs.and([command.guard, result_fits(system, &command)]), ..command }
        };
        let (mut actions, mut tasks) = (Vec::new(), vec![Vec::new(); system.tasks.len()]);
        for transition in &system.transitions {
            let (name, command) = (&transition.name, checked(&transition.command));
            match transition.task {
                Some(task) => tasks[task].push(command),
                None if transition.command.is_idle() => {}
                None => actions.push(Self { name, strength: None, command }),
            }
        }
        for (task, commands) in system.tasks.iter().zip(tasks).filter(|each| !each.1.is_empty()) {
            let command = merge(system, &commands.iter().collect::<Vec<_>>());
            actions.push(Self { name: &task.name, strength: Some(task.strength), command });
        }
        // With no action at all, the variables would change freely.
        if actions.is_empty() {
            actions.push(Self { name: "never", strength: None, command: merge(system, &[]) });
        }
        for Self { command, .. } in &mut actions {
            let rest = command.choices.iter().map(|it| untyped(exprs, it.symbol, &it.domain));
            command.guard = exprs.and(rest.chain([command.guard]));
        }
        actions
    }

    pub fn text(&self, system: &System, notation: &mut Notation) -> String {
        let Command { choices, guard, assignments } = &self.command;
        let fairness = match self.strength {
            None => "",
            Some(Strength::Weak) => "just ",
            Some(Strength::Strong) => "compassionate ",
        };
        let mut text = format!("  {fairness}action {}", notation.fresh(self.name));
        if !choices.is_empty() {
            let parameter = |it: &Choice| typed(&system.exprs, notation, it.symbol, &it.domain);
            text += &format!("({})", choices.iter().map(parameter).collect::<Vec<_>>().join(", "));
        }
        if *guard != Expr::TRUE {
            text += &format!(" when {}", notation.text(*guard, Level::Iff));
        }
        text += " {\n";
        let values: Vec<Expr> = assignments.iter().map(|each| each.1).collect();
        let parts = shared(&system.exprs, &values, |it| notation.texts.contains_key(&it), |_| true);
        for &part in &parts {
            text += &format!("    let {};\n", notation.abbreviate(part));
        }
        let (mut targets, mut sources) = (Vec::new(), Vec::new());
        for &(id, value) in assignments {
            targets.push(notation.variable(system.variable(id).symbol));
            sources.push(notation.text(value, Level::Iff));
        }
        for part in &parts {
            notation.texts.remove(part);
        }
        text + &match (&targets[..], &sources[..]) {
            ([], _) => "    skip;\n  }\n".into(),
            ([target], [source]) => format!("    {target} := {source};\n  }}\n"),
            _ => format!("    ({}) := ({});\n  }}\n", targets.join(", "), sources.join(", ")),
        }
    }
}
