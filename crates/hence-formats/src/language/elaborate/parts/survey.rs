//! A walk over all parts of a system, which looks only at their members and their arguments. It goes into
//! each case of an `if`, and stops where a recursion repeats itself.

use hence_logic::fol::Expr;
use hence_model::system::System;
use hence_model::system::extended::Time;
use hence_model::system::hierarchy::{
    Cases, Component, Contract, Focus, Placement, Subject, joined,
};
use rustc_hash::FxHashMap;

use super::{Module, blocking};
use crate::language::elaborate::values::Value;
use crate::language::elaborate::{Elaborator, Meaning, Reading, Result, refuse};
use crate::language::limits;
use crate::language::syntax::{Constant, Member, Role, Term, TermKind, mentions};
use crate::language::top::Top;
use crate::one_line;

/// The first node is the system in focus. Each is followed by its parts.
#[derive(Default)]
pub struct Survey {
    pub nodes: Vec<Node>,
}

pub struct Node {
    pub component: Component,
    /// No earlier node has its subject.
    pub is_first: bool,
    /// The ways for its `if`s to go, each in words, and whether it then has parts or behaviour.
    pub levels: Vec<(Cases, String, bool)>,
    pub children: Vec<usize>,
    /// Of its own.
    pub has_behaviour: bool,
    /// Each leaf in it has behaviour.
    pub is_implemented: bool,
    /// Why it cannot be flattened.
    pub obstacle: Option<String>,
    /// These two are about its parts too.
    pub has_processes: bool,
    pub is_clocked: bool,
    /// If it is a part of itself, the first parameter whose value then differs.
    pub recurs_on: Option<String>,
}

/// A system, and its arguments. `None` stands for any value.
type Key<'a> = (&'a str, Vec<Option<Vec<Expr>>>);

#[derive(Default)]
struct Walk<'a> {
    nodes: Vec<Node>,
    /// The nodes that have come first.
    seen: FxHashMap<Key<'a>, Vec<usize>>,
    /// Those that are being visited.
    open: Vec<Key<'a>>,
}

impl Survey {
    pub fn of(reading: Reading, focus: &Focus) -> Result<Self> {
        let is_plain = |it: &&Member| {
            !matches!(it, Member::Part(_) | Member::Conditional(_) | Member::Contract(_))
        };
        let Reading { top, .. } = reading;
        if top.members.iter().all(is_plain)
            && focus.subject.path.is_empty()
            && !top.is_specification
        {
            return Ok(Self::default());
        }
        // The constants that it leaves open must not end up in the system.
        let (scratch, nothing) = (System::default(), Self::default());
        let exprs = scratch.exprs.clone();
        let (mut elaborator, mut walk) =
            (Elaborator::new(&exprs, reading, focus, &nothing, scratch), Walk::default());
        elaborator.descend()?;
        elaborator.visit(&mut walk, focus.subject.clone(), &focus.cases, false)?;
        for name in top.systems().filter(|_| top.is_specification && reading.given.focus.is_none())
        {
            if walk.seen.keys().all(|key| key.0 != name.text) {
                elaborator.visit_unused(&mut walk, &Top::named(top.declarations, name))?;
            }
        }
        Ok(Self { nodes: walk.nodes })
    }

    pub fn obstacle(&self) -> Option<&String> {
        self.nodes.first()?.obstacle.as_ref()
    }

    /// The node of a part of the system in focus.
    pub fn part(&self, path: &str) -> &Node {
        let mut parts = self.nodes[0].children.iter().map(|&it| &self.nodes[it]);
        parts.find(|it| it.component.path == path).expect("it is surveyed")
    }
}

impl<'a> Elaborator<'a> {
    fn visit_unused(&mut self, walk: &mut Walk<'a>, top: &Top<'a>) -> Result<()> {
        let (path, names) = (top.name.text.clone(), self.globals.clone());
        self.modules.push(Module { path: path.clone(), names, ..Module::of(top) });
        self.within(self.modules.len() - 1, |this| {
            top.system
                .iter()
                .flat_map(|it| &it.parameters)
                .try_for_each(|it| this.constant(it, &[]))?;
            this.visit(walk, Subject { system: path, ..Subject::default() }, &Vec::new(), true)
        })
    }

    /// Adds the node of the current module, and those of its parts.
    fn visit(
        &mut self,
        walk: &mut Walk<'a>,
        subject: Subject,
        cases: &Cases,
        is_generic: bool,
    ) -> Result<()> {
        let (at, key, module) =
            (walk.nodes.len(), self.key_of_module(is_generic), &self.modules[self.module]);
        let alike = walk.seen.entry(key.clone()).or_default();
        let twin = alike
            .iter()
            .map(|&it| &walk.nodes[it].component.subject)
            .find(|it| it.placement == subject.placement);
        let (is_first, subject) = (twin.is_none(), twin.cloned().unwrap_or(subject));
        alike.extend(is_first.then_some(at));
        limits::PART_DEPTH.check(walk.open.len(), module.name.span)?;
        let contracts = module.contracts().map(|it| Contract {
            name: it.name.text.clone(),
            is_refined: it.refiners.as_ref().is_none_or(|all| !all.is_empty()),
            probability: it.probability,
        });
        let (path, depth, contracts) = (module.path.clone(), walk.open.len(), contracts.collect());
        let obstacle = module
            .system
            .is_none()
            .then(|| format!("the part `{path}` is a model in another format"))
            .filter(|_| depth > 0);
        let component =
            Component { path, system: self.system_in_words(), depth, subject, contracts };
        let (levels, children, has_processes, is_clocked, recurs_on) = Default::default();
        let has_behaviour = module.system.is_none();
        walk.nodes.push(Node {
            component,
            is_first,
            levels,
            children,
            has_behaviour,
            is_implemented: true,
            obstacle,
            has_processes,
            is_clocked,
            recurs_on,
        });
        if !is_first && walk.open.contains(&key) {
            if key.1.iter().all(Option::is_some) {
                return refuse(
                    module.name.span,
                    format!("`{}` is a part of itself, without end", key.0),
                );
            }
            walk.nodes[at].obstacle = Some(format!("the depth of `{}` is open", key.0));
            return Ok(());
        }
        walk.open.push(key);
        let (variants, names) = (self.variants(cases)?, self.names.clone());
        if let [_, other, ..] = &variants[..] {
            let (name, text) =
                (&self.modules[self.module].name.text, self.sources.text(other.cases[0].0));
            walk.nodes[at].obstacle = Some(format!(
                "the members of `{name}` depend on `{}`, which is open",
                one_line(text)
            ));
        }
        let mut known = Vec::new();
        for variant in variants {
            self.names.clone_from(&names);
            self.abbreviations.retain(|key, _| key.0 != self.module);
            self.adopt(variant.members)?;
            self.visit_level(walk, at, variant.cases, &mut known)?;
        }
        walk.open.pop();
        let has_parts = !walk.nodes[at].children.is_empty();
        walk.nodes[at].component.contracts.iter_mut().for_each(|it| it.is_refined &= has_parts);
        Ok(())
    }

    /// One variant. The parts that are `known` from the others get no second node.
    fn visit_level(
        &mut self,
        walk: &mut Walk<'a>,
        at: usize,
        cases: Cases,
        known: &mut Vec<(String, Key<'a>, Placement)>,
    ) -> Result<()> {
        let (places, module) = (self.places()?, &self.modules[self.module]);
        let (node, own) = (&mut walk.nodes[at], self.key_of_module(false));
        let has_behaviour = module.system.is_none() || has_behaviour(&module.members);
        let time = node.component.subject.placement.time.unwrap_or(module.time());
        node.has_behaviour |= has_behaviour;
        node.is_implemented &= has_behaviour || !places.is_empty();
        node.has_processes |= module.members.iter().any(|it| matches!(it, Member::Process(_)));
        node.is_clocked |= Self::is_clocked(time, &module.members)?;
        node.levels.push((
            cases.clone(),
            self.in_words(&cases),
            has_behaviour || !places.is_empty(),
        ));
        for (name, place) in places {
            let (outer, part) = (&walk.nodes[at].component.subject, place.part);
            let placement = self.placement(&outer.placement, time, &part.name.text);
            let child = self.instantiate(self.qualified(&name), place, !cases.is_empty())?;
            let key = self.within(child, |this| this.key_of_module(!cases.is_empty()));
            let subject = match key.1.is_empty() || self.top.is_specification {
                true => Subject {
                    system: key.0.into(),
                    placement: placement.clone(),
                    ..Subject::default()
                },
                false => {
                    let path =
                        outer.path.iter().cloned().chain([(cases.clone(), name.clone())]).collect();
                    Subject {
                        system: outer.system.clone(),
                        path,
                        is_generic: false,
                        placement: placement.clone(),
                    }
                }
            };
            if key.0 == own.0 && walk.nodes[at].recurs_on.is_none() {
                let parameters = self.modules[child].system.iter().flat_map(|it| &it.parameters);
                let is_same = |(parameter, argument): &(&Constant, &Term)| match &*argument.kind {
                    TermKind::Name(name) => name.text == parameter.name.text,
                    _ => false,
                };
                walk.nodes[at].recurs_on = parameters
                    .zip(&part.arguments)
                    .find(|it| !is_same(it))
                    .map(|it| it.0.name.text.clone());
            }
            let identity = (name, key, placement);
            if known.contains(&identity) {
                continue;
            }
            known.push(identity);
            let inner = walk.nodes.len();
            self.within(child, |this| this.visit(walk, subject, &Vec::new(), !cases.is_empty()))?;
            let [node, part] = walk.nodes.get_disjoint_mut([at, inner]).expect("they differ");
            node.children.push(inner);
            node.is_implemented &= part.is_implemented;
            node.has_processes |= part.has_processes;
            node.is_clocked |= part.is_clocked;
            node.obstacle = node.obstacle.take().or(part.obstacle.clone());
        }
        Ok(())
    }

    /// Of the `part` of the current module, which has the `outer` one.
    fn placement(&self, outer: &Placement, time: Time, part: &str) -> Placement {
        let is_synchronous = self.modules[self.module].is_synchronous();
        Placement {
            time: Some(time),
            stalls: outer.stalls || !is_synchronous,
            is_blocked: outer.is_blocked
                || blocking::narrows(&self.members(), part)
                || time != Time::Discrete && blocking::may_forbid_steps(self.top.declarations)
                || is_synchronous && (outer.stalls || time != Time::Discrete),
            synced: synced_actions(&self.members(), Some(part)),
        }
    }

    fn arguments(&self) -> impl Iterator<Item = &Value> {
        let parameters = self.modules[self.module].system.iter().flat_map(|it| &it.parameters);
        parameters.filter_map(|it| {
            if let Meaning::Value(value) = &self.names[&it.name.text] { Some(value) } else { None }
        })
    }

    fn key_of_module(&self, is_generic: bool) -> Key<'a> {
        let is_generic = is_generic || self.top.is_specification;
        let is_known =
            |cells: &&Vec<Expr>| !is_generic || cells.iter().all(|&it| self.exprs.is_literal(it));
        let arguments = self.arguments().map(|it| Some(&it.cells).filter(is_known).cloned());
        (&self.modules[self.module].name.text, arguments.collect())
    }

    fn system_in_words(&self) -> String {
        let module = &self.modules[self.module];
        let parameters = module.system.iter().flat_map(|it| &it.parameters);
        let arguments =
            parameters.zip(self.arguments()).map(|(parameter, value)| match &value.cells[..] {
                &[cell] if self.exprs.is_literal(cell) => {
                    self.subscript(&value.ty, &[cell]).trim_matches(['[', ']']).to_owned()
                }
                _ => parameter.name.text.clone(),
            });
        match Vec::from_iter(arguments).join(", ") {
            none if none.is_empty() => module.name.text.clone(),
            arguments => format!("{}({arguments})", module.name.text),
        }
    }
}

/// The names of the actions that a `sync` has of one `part`, or of any. It looks into both ways of an `if`.
pub fn synced_actions(members: &[&Member], part: Option<&str>) -> Vec<String> {
    let name_of = |action: &Term| {
        let TermKind::Field(owner, action) = &*action.split_index().0.kind else { return None };
        let TermKind::Name(owner) = &*owner.split_index().0.kind else { return None };
        part.is_none_or(|it| it == owner.text).then(|| action.text.clone())
    };
    let each = members.iter().flat_map(|member| match member {
        Member::Conditional(it) => {
            synced_actions(&Vec::from_iter(it.then.iter().chain(&it.otherwise)), part)
        }
        Member::Sync(sync) => sync.actions.iter().filter_map(name_of).collect(),
        _ => Vec::new(),
    });
    std::collections::BTreeSet::from_iter(each).into_iter().collect()
}

fn has_behaviour(members: &[&Member]) -> bool {
    members.iter().any(|member| match member {
        Member::Action(_) | Member::Process(_) | Member::Law(_) => true,
        Member::Variables(it) => it.is_definition || it.role == Role::Clock,
        Member::Assume(term) => is_about_own_state(term, members),
        _ => false,
    })
}

/// Whether `term` names a variable that is no input.
pub fn is_about_own_state<'a>(term: &'a Term, members: &[&'a Member]) -> bool {
    let names = mentions([term], members);
    members.iter().any(|member| match member {
        Member::Variables(it) if !matches!(it.role, Role::Input | Role::Signal) => {
            it.binder.names.iter().any(|name| names.contains(&*name.text))
        }
        _ => false,
    })
}

impl Node {
    pub fn property(&self, name: &str) -> String {
        joined(&self.component.path, name)
    }
}
