//! Each transition becomes an action, except that those of one task become one. The guard keeps
//! values in their ranges, since in the language leaving one is a run-time error.

use hence_logic::fol::Expr;
use hence_model::Strength;
use hence_model::system::{Choice, Command, System, Transition};

use super::{typed, untyped};
use crate::write::commands::{merge, result_fits, with_functions};
use crate::write::notation::{Level, Notation};
use crate::write::sharing::shared;

pub struct Action<'a> {
    name: &'a str,
    strength: Option<Strength>,
    /// For a family of tasks, the variables that tell them apart.
    pub index: Vec<Expr>,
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
        let index = |task| system.indices_of(task).iter().map(|it| exprs.copy(it.symbol)).collect();
        let indices: Vec<Vec<Expr>> = (0..system.tasks.len()).map(index).collect();
        let unfair = |name, command| Self { name, strength: None, index: Vec::new(), command };
        for Transition { name, command, task, .. } in &system.transitions {
            match *task {
                Some(task) => {
                    tasks[task].push(checked(&command.with_chosen(exprs, 0, &indices[task])))
                }
                None if command.is_idle() => {}
                None => actions.push(unfair(name, checked(command))),
            }
        }
        for ((task, index), commands) in system.tasks.iter().zip(indices).zip(tasks) {
            let (name, strength) = (&task.name, Some(task.strength));
            let command = merge(system, &commands.iter().collect::<Vec<_>>());
            actions.extend((!commands.is_empty()).then_some(Self {
                name,
                strength,
                index,
                command,
            }));
        }
        // With no action at all, the variables would change freely.
        if actions.is_empty() {
            actions.push(unfair("never", merge(system, &[])));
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
        if !self.index.is_empty() {
            let (record, mut fields) = (notation.fresh("index"), Vec::new());
            for &part in &self.index {
                let name = notation.variable(part);
                fields.push(format!("{name}: {}", notation.sort(system.exprs.sort(part))));
                notation.texts.insert(part, format!("{record}.{name}"));
            }
            text += &format!("[{record}: {{ {} }}]", fields.join(", "));
        }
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
