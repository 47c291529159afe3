//! The order in which a system is put together.

use hence_logic::Diagnostic;
use hence_logic::fol::Expr;

use super::start::Initialiser;
use super::values::Type;
use super::{Elaborator, Meaning, Result, Scope, distinct, refuse};
use crate::language::syntax::{Member, Role, System, Variables};
use crate::language::top::{Top, Values};

impl<'a> Elaborator<'a> {
    /// Everything but the properties.
    pub fn behaviour(&mut self, top: &Top<'a>, values: &'a Values) -> Result<()> {
        let inherited = self.system.variables.len();
        self.system.name.clone_from(&top.name.text);
        for declaration in top.declarations {
            self.declaration(declaration, values)?;
        }
        for parameter in top.system.iter().flat_map(|system| &system.parameters) {
            self.constant(parameter, values)?;
        }
        match top.system {
            Some(system) => self.set_time(system.time, &top.members)?,
            None => self.adopt_foreign(top, inherited)?,
        }
        for member in &top.members {
            if let Member::Abbreviation(name, term) = member {
                self.define(name, Meaning::Abbreviation(term))?;
            }
        }
        let initialisers = self.declare_state(&top.members)?;
        self.initialise(&initialisers)?;
        for member in &top.members {
            if let Member::Init(term) = member {
                let condition = self.unprimed(|this| this.condition(term, &Scope::default()))?;
                self.wait_for(condition);
            }
        }
        self.finish_start(inherited)?;
        self.state_open_ranges();
        top.system.map_or(Ok(()), |system| self.steps(system, &top.members))
    }

    fn declare_state(&mut self, members: &[&'a Member]) -> Result<Vec<Initialiser<'a>>> {
        let mut initialisers = Vec::new();
        for member in members {
            match member {
                Member::Variables(variables) => {
                    let ty = self.variable_type(variables)?;
                    for name in &variables.binder.names {
                        let variable = self.declare(name, &ty, variables.role, None)?;
                        self.define(name, Meaning::Variable(variable, None))?;
                        initialisers.push(Initialiser {
                            variable,
                            process: None,
                            value: variables.value.as_ref(),
                        });
                    }
                }
                Member::Process(process) => initialisers.extend(self.declare_process(process)?),
                _ => {}
            }
        }
        Ok(initialisers)
    }

    pub fn variable_type(&mut self, variables: &'a Variables) -> Result<Type> {
        let ty = self.constant_type(&variables.binder.ty)?;
        match &variables.value {
            Some(value) if ty.has_channel() => {
                refuse(value.span, "a channel starts empty, and takes no value")
            }
            _ if ty.has_channel() && variables.role != Role::Own => {
                let error = Diagnostic::at(
                    variables.binder.ty.span,
                    "the environment cannot set a channel",
                );
                Err(error.with_help("declare it with `var`").into())
            }
            _ => Ok(ty),
        }
    }

    /// No domain can say `x <= N`. Every step sees to it, and a proof need not find that out.
    fn state_open_ranges(&mut self) {
        for at in 0..self.variables.len() {
            let value = self.read(at, None);
            if matches!(value.ty, Type::Int(..) | Type::Word(_)) {
                let fits = self.fits(None, &value.ty, &value.cells);
                let rest = self.bounds.trimmed(fits);
                if rest != Expr::TRUE && !self.system.constraints.contains(&rest) {
                    self.system.constraints.push(rest);
                }
            }
        }
    }

    fn steps(&mut self, system: &System, members: &[&'a Member]) -> Result<()> {
        let actors: Vec<_> = members
            .iter()
            .filter_map(|member| match member {
                Member::Action(action) => Some(&action.name),
                Member::Process(process) => Some(&process.name),
                _ => None,
            })
            .collect();
        distinct(actors.iter().copied())?;
        let idling = self.read_environment(members, actors.is_empty())?;
        for member in members {
            if let Member::Action(action) = member {
                self.action(action, &Scope::default())?;
            }
        }
        self.run_processes()?;
        if !system.synchronous || actors.is_empty() {
            self.system.transitions.extend(idling);
        }
        self.add_tick(members)
    }
}
