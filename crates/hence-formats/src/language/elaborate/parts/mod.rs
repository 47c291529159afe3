//! Systems with parts. `docs/components.md` says what they mean.
//!
//! The system in focus and each part in it is a [`Module`], with names of its own. All their variables and
//! steps go into one flat system. A module that is a *shell* has only its ports, which change freely.
//!
//! | file | its job |
//! |---|---|
//! | `cases` | the `if`s among members |
//! | `tree` | makes the modules, and gives their parameters values |
//! | `survey` | a walk over all parts, which finds those that are alike |
//! | `blocking` | whether the context of a part may disable its actions |
//! | `outline` | what is left of a system that cannot be flattened |
//! | `ports`, `imported` | declares variables and ports; those of a model in another format |
//! | `wires`, `access` | connections and definitions; terms that name a part's port |
//! | `duties` | what a context owes to a part |
//! | `contracts` | their obligations |
//! | `lemmas` | the properties of parts in a proof by composition |
//! | `receptive` | whether a module lets time pass |
//! | `plans` | which questions settle which property |

mod access;
mod blocking;
mod cases;
mod contracts;
mod duties;
mod imported;
mod lemmas;
mod outline;
mod plans;
mod ports;
mod receptive;
mod survey;
mod tree;
mod wires;

use hence_model::system::extended::Time;
use hence_model::system::hierarchy::{Lens, joined};
use rustc_hash::FxHashMap;

use super::{Elaborator, Meaning, Scope};
use crate::language::syntax::parts::{Contract, Part};
use crate::language::syntax::{Member, Name, Role, System, Term, TermKind};
use crate::language::top::Top;
pub use access::Parts;
pub use survey::{Survey, synced_actions};
pub use wires::{Connections, Wiring};

pub struct Module<'a> {
    /// As `a.b[1]`. It is empty for the system in focus.
    pub path: String,
    /// Of its system.
    pub name: &'a Name,
    /// `None` for a model in another format.
    pub system: Option<&'a System>,
    /// With those of its extensions, and once it is unfolded, with each `if` decided.
    pub members: Vec<&'a Member>,
    pub place: Option<Place<'a>>,
    pub children: Vec<usize>,
    pub is_shell: bool,
    /// Those that it declares itself, outside processes.
    pub variables: Vec<(&'a str, usize)>,
    /// While it is not the current one.
    names: FxHashMap<String, Meaning<'a>>,
}

/// Where a module is a part.
#[derive(Clone)]
pub struct Place<'a> {
    pub parent: usize,
    pub part: &'a Part,
    /// Has its index, in an array.
    pub scope: Scope<'a>,
}

impl<'a> Module<'a> {
    pub fn of(top: &Top<'a>) -> Self {
        let (path, place, children, is_shell, variables, names) = Default::default();
        let (name, system, members) = (top.name, top.system, top.members.clone());
        Self { path, name, system, members, place, children, is_shell, variables, names }
    }

    pub fn time(&self) -> Time {
        self.system.map_or(Time::Discrete, |it| it.time)
    }

    pub fn is_synchronous(&self) -> bool {
        self.system.is_some_and(|it| it.synchronous)
    }

    pub fn has_actors(&self) -> bool {
        !self.is_shell
            && self.members.iter().any(|it| matches!(it, Member::Action(_) | Member::Process(_)))
    }

    /// Whether all its variables change freely.
    pub fn is_free(&self) -> bool {
        !self.has_actors() && self.children.is_empty()
    }

    pub fn parts(&self) -> impl Iterator<Item = &'a Part> {
        self.members
            .iter()
            .filter_map(|it| if let Member::Part(part) = it { Some(part) } else { None })
    }

    pub fn contracts(&self) -> impl Iterator<Item = &'a Contract> {
        self.members
            .iter()
            .filter_map(|it| if let Member::Contract(own) = it { Some(own) } else { None })
    }

    /// The operands of `&&` in the terms that `select` finds.
    fn conjuncts(
        &self,
        select: fn(&'a Member) -> Option<&'a Term>,
    ) -> impl Iterator<Item = &'a Term> {
        self.members.iter().copied().filter_map(select).flat_map(|term| match &*term.kind {
            TermKind::And(parts) => &parts[..],
            _ => std::slice::from_ref(term),
        })
    }

    pub fn relies(&self) -> impl Iterator<Item = &'a Term> {
        self.conjuncts(|it| if let Member::Rely(term) = it { Some(term) } else { None })
    }

    fn is_shared(&self, port: &str) -> bool {
        self.members.iter().any(|member| match member {
            Member::Variables(it) if it.role == Role::Shared => {
                it.binder.names.iter().any(|name| name.text == port)
            }
            _ => false,
        })
    }

    fn has_connections(&self) -> bool {
        self.place.as_ref().is_some_and(|it| !it.part.connections.is_empty())
    }
}

impl<'a> Elaborator<'a> {
    /// Reads text of another module.
    pub fn within<T>(&mut self, module: usize, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.switch_to(module);
        let result = build(self);
        self.switch_to(outer);
        result
    }

    fn switch_to(&mut self, module: usize) -> usize {
        std::mem::swap(&mut self.names, &mut self.modules[self.module].names);
        std::mem::swap(&mut self.names, &mut self.modules[module].names);
        std::mem::replace(&mut self.module, module)
    }

    /// Whether the focus asks about contracts, and not about behaviour.
    pub fn is_about_contracts(&self) -> bool {
        matches!(self.focus.lens, Lens::Refinement | Lens::Failures | Lens::Consistency)
    }

    /// Those of the current module.
    pub fn members(&self) -> Vec<&'a Member> {
        self.modules[self.module].members.clone()
    }

    /// A name of the current module, as the flat system has it.
    pub fn qualified(&self, name: &str) -> String {
        joined(&self.modules[self.module].path, name)
    }

    /// Whether `inner` is `outer`, or lies in it.
    pub fn is_inside(&self, inner: usize, outer: usize) -> bool {
        let parent = |&it: &usize| Some(self.modules[it].place.as_ref()?.parent);
        std::iter::successors(Some(inner), parent).any(|it| it == outer)
    }
}
