//! Picking the system to check, and the constants that `-D` sets.

use std::path::Path;

use hence_logic::{Diagnostic, Sources};
use rustc_hash::FxHashSet;

use super::syntax::abstraction::Steering;
use super::syntax::{Declaration, Member, Name, System, Term};
use super::{Result, parse};
use crate::spelling;

#[derive(Clone)]
pub struct Top<'a> {
    pub declarations: &'a [Declaration],
    pub name: &'a Name,
    /// `None` for a model in another format.
    pub system: Option<&'a System>,
    /// With those of its extensions.
    pub members: Vec<&'a Member>,
    pub steering: Option<&'a Steering>,
    /// The file has only components and their contracts, all of which count.
    pub is_specification: bool,
}

/// Constants by their names. Of two values for one, the later counts.
pub type Values = Vec<(String, Term)>;

impl<'a> Top<'a> {
    pub fn find(
        declarations: &'a [Declaration],
        wanted: Option<&str>,
        path: &Path,
    ) -> Result<Self> {
        let (mut known, mut last) = (FxHashSet::default(), None);
        let missing = |error, name: &str, known: &FxHashSet<&str>| {
            spelling::suggest(error, name, known.iter().copied())
        };
        for declaration in declarations {
            let (name, message) = match declaration {
                Declaration::System(System { name, .. })
                | Declaration::Import { alias: Some(name), .. } => {
                    let is_new = known.insert(name.text.as_str());
                    (name, (!is_new).then(|| format!("`{}` is declared twice", name.text)))
                }
                Declaration::Extension(name, _) => {
                    let is_known = known.contains(name.text.as_str());
                    (name, (!is_known).then(|| format!("there is no system `{}`", name.text)))
                }
                _ => continue,
            };
            if let Some(message) = message {
                return Err(missing(Diagnostic::at(name.span, message), &name.text, &known));
            }
            last = if wanted.is_none_or(|wanted| wanted == name.text) { Some(name) } else { last };
        }
        let name = last.ok_or_else(|| {
            let named = wanted.map_or(String::new(), |wanted| format!(" `{wanted}`"));
            let error = Diagnostic::unlocated(format!("`{}` has no system{named}", path.display()));
            missing(error, wanted.unwrap_or_default(), &known)
        })?;
        Ok(Self::named(declarations, name))
    }

    /// With no members, if nothing declares it.
    pub fn named(declarations: &'a [Declaration], name: &'a Name) -> Self {
        let (system, members, steering, is_specification) = Default::default();
        let mut top = Self { declarations, name, system, members, steering, is_specification };
        for declaration in declarations {
            match declaration {
                Declaration::System(system) if system.name.text == name.text => {
                    top.system = Some(system);
                    top.members.extend(&system.members);
                }
                Declaration::Extension(of, more) if of.text == name.text => {
                    top.members.extend(more)
                }
                _ => {}
            }
        }
        top
    }

    /// The names of all systems, with those of the imported models.
    pub fn systems(&self) -> impl Iterator<Item = &'a Name> + use<'a> {
        self.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::System(System { name, .. })
            | Declaration::Import { alias: Some(name), .. } => Some(name),
            _ => None,
        })
    }

    /// A proof among `members` takes the place of the one that its property has.
    pub fn add(&mut self, members: &'a [Member]) {
        let replaced = Vec::from_iter(members.iter().filter_map(Member::proved));
        self.members.retain(|member| member.proved().is_none_or(|it| !replaced.contains(&it)));
        self.members.extend(members);
    }

    /// That each of `names` is an axiom, or a lemma of a proof.
    pub fn require_switches(&self, names: &[String]) -> Result<()> {
        let axioms = self.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Axiom(name, _) => name.as_ref(),
            _ => None,
        });
        let lemmas = self.members.iter().flat_map(|member| match member {
            Member::Proof(proof) => &proof.using[..],
            Member::ModularProof(proof) => &proof.using[..],
            _ => &[],
        });
        let known: Vec<&str> = axioms.chain(lemmas).map(|it| &*it.text).collect();
        let Some(name) = names.iter().find(|it| !known.contains(&it.as_str())) else {
            return Ok(());
        };
        let message =
            format!("`--without` names `{name}`, which is no axiom and no lemma of a proof");
        Err(spelling::suggest(Diagnostic::unlocated(message), name, known))
    }

    /// Also returns the `defines` that are left for a model in another format.
    pub fn values(
        &self,
        defines: &[String],
        sources: &mut Sources,
    ) -> Result<(Values, Vec<String>)> {
        let constants = self.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Constant(constant) => Some(constant),
            _ => None,
        });
        let parameters = self.system.iter().flat_map(|system| &system.parameters);
        let known: Vec<&str> = constants.chain(parameters).map(|it| &*it.name.text).collect();
        let (mut values, mut others) = (Vec::new(), Vec::new());
        for define in defines {
            let (name, text) = define.split_once('=').unwrap_or((define, "true"));
            let name = name.trim();
            if known.contains(&name) {
                let file = sources.add_file(format!("-D {name}"), text.into(), None);
                values.push((name.into(), parse::option(sources, file, None)?));
            } else if self.system.is_none() {
                others.push(define.clone());
            } else {
                let message = format!("`-D` sets `{name}`, but there is no such constant");
                return Err(spelling::suggest(Diagnostic::unlocated(message), name, known));
            }
        }
        Ok((values, others))
    }
}
