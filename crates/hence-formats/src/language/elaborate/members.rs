//! The order in which a system is put together.

use hence_logic::fol::Expr;
use hence_model::system::extended::Time;
use hence_model::system::hierarchy::{Lens, Placement};

use super::parts::synced_actions;
use super::steps::Takers;
use super::values::Type;
use super::{Elaborator, Result, Scope, distinct, refuse, refuse_with};
use crate::language::syntax::{Member, Role, Variables};
use crate::language::top::Top;

impl<'a> Elaborator<'a> {
    /// Everything but the properties.
    pub fn behaviour(&mut self) -> Result<()> {
        let inherited = self.system.variables.len();
        self.descend()?;
        self.unfold()?;
        self.system.name.clone_from(&self.modules[0].name.text);
        let mut initialisers = Vec::new();
        if self.modules[0].system.is_none() && !self.modules[0].is_shell {
            self.adopt_foreign(inherited)?;
            self.adopt_ports()?;
        } else {
            self.set_time()?;
            self.in_each_module(|this| this.declare_state().map(|more| initialisers.extend(more)))?;
        }
        self.initialise(&initialisers)?;
        self.in_each_module(Self::narrow_start)?;
        self.remember_starts(!self.is_about_contracts())?;
        self.finish_start(inherited)?;
        self.state_open_ranges();
        if !self.is_foreign {
            self.steps()?;
        }
        self.check_wires()?;
        if self.is_foreign { Ok(()) } else { self.add_tick() }
    }

    /// A module comes before its parts.
    pub fn in_each_module(&mut self, mut build: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        (0..self.modules.len()).try_for_each(|module| self.within(module, &mut build))
    }

    pub fn variable_type(&mut self, variables: &'a Variables) -> Result<Type> {
        let ty = self.constant_type(&variables.binder.ty)?;
        self.require_storage(variables, &ty).map(|()| ty)
    }

    pub fn require_storage(&self, variables: &Variables, ty: &Type) -> Result<()> {
        match &variables.value {
            Some(value) if ty.has_channel() => {
                refuse(value.span, "a channel starts empty, and takes no value")
            }
            _ if ty.has_channel() && variables.role != Role::Own => refuse_with(
                variables.binder.ty.span,
                "the environment cannot set a channel",
                "declare it with `var`, or connect a `shared` port to one",
            ),
            _ => Ok(()),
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

    fn steps(&mut self) -> Result<()> {
        let idling = self.read_environment()?;
        self.in_each_module(|this| {
            let members = this.members();
            distinct(members.iter().filter_map(|member| match member {
                Member::Action(action) => Some(&action.name),
                Member::Process(process) => Some(&process.name),
                _ => None,
            }))?;
            members.into_iter().try_for_each(|member| match member {
                Member::Action(action) if !this.modules[this.module].is_shell => {
                    this.action(action, &Scope::default())
                }
                _ => Ok(()),
            })
        })?;
        self.run_processes()?;
        if self.compose()? {
            self.system.transitions.extend(idling);
        }
        self.takers.resize_with(self.system.transitions.len(), Takers::default);
        Ok(())
    }

    /// What its context can do to the system in focus. That may be a shell in it, or in an induction a larger copy.
    pub fn placement_in_focus(&self) -> Placement {
        let (mut placement, root) = (self.focus.subject.placement.clone(), &self.modules[0]);
        let is_open = self.focus.subject.is_generic || self.modules.iter().any(|it| it.is_shell);
        placement.is_blocked |= is_open
            && root.is_synchronous()
            && (placement.stalls || self.system.extension.time != Time::Discrete);
        if self.focus.subject.is_generic && matches!(self.focus.lens, Lens::Composition(_)) {
            let written = Top::named(self.top.declarations, root.name).members;
            placement.synced.extend(synced_actions(&written, None));
        }
        placement
    }
}
