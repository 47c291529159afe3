//! Proofs by composition (Finkbeiner, Manna and Sipma, 1998), and by induction on a recursive system.
//!
//! Some parts become shells. A property of one is *offered*: once it is proved of the part alone, and the part
//! is shown to get what it assumes, the shell has it. That showing may use only the shells that have theirs
//! already, so no circle can form. In an induction, the smaller system has the property by hypothesis.

use hence_logic::fol::{Expr, Substitution};
use hence_model::system::hierarchy::{Focus, Lens, Offer, Question, Reasoning};
use hence_model::system::{Claim, Goal};

use super::duties::Moment;
use crate::language::elaborate::formulas::is_branching;
use crate::language::elaborate::goals::{Requirement, unless_unsupported};
use crate::language::elaborate::values::Type;
use crate::language::elaborate::{Elaborator, Meaning, Result, refuse, unsupported};
use crate::language::syntax::parts::ModularProof;
use crate::language::syntax::{Member, Name};

/// They speak of each part's own steps too, so each shell must have them.
const PERVASIVE: [&str; 2] = ["assertions", "interfaces"];

impl<'a> Elaborator<'a> {
    fn modular_proof(&self, property: &str) -> Option<&'a ModularProof> {
        self.modules[0].members.iter().find_map(|member| match member {
            Member::ModularProof(proof) if proof.property.text == property => Some(proof),
            _ => None,
        })
    }

    /// The parameter of the induction by which `property` is to be proved.
    pub(super) fn induction_on(&self, property: &str) -> Option<&'a str> {
        match self.modular_proof(property) {
            Some(proof) => proof.parameter.as_ref().map(|it| &*it.text),
            None => self.survey.nodes.first()?.recurs_on.as_deref(),
        }
    }

    fn using(&self, property: &str) -> Vec<&'a Name> {
        let all = self.modular_proof(property).into_iter().flat_map(|it| &it.using);
        all.filter(|it| !self.without.contains(&it.text)).collect()
    }

    /// The property of `part` that `lemma` names. With no index it names that of each part in an array.
    fn lemma_of<'n>(&self, part: usize, lemma: &'n Name) -> Option<&'n str> {
        let module = &self.modules[part];
        let owners = [&module.path, &module.place.as_ref()?.part.name.text];
        owners.into_iter().find_map(|it| lemma.text.strip_prefix(it)?.strip_prefix('.'))
    }

    fn is_recursion(&self, part: usize) -> bool {
        self.modules[part].name.text == self.modules[0].name.text
    }

    /// For a part of the system in focus.
    pub(super) fn is_to_be_shell(&self, part: usize) -> bool {
        let is_unfit = self.top.is_specification
            || self.survey.part(&self.modules[part].path).obstacle.is_some();
        let property = match &self.focus.lens {
            Lens::Refinement | Lens::Failures | Lens::Consistency | Lens::Receptiveness => {
                return true;
            }
            Lens::Composition(property) => property,
            _ => return is_unfit && self.focus.lens == Lens::Whole,
        };
        let using = self.using(property);
        let is_for_all = self.modular_proof(property).is_some_and(|it| {
            it.parameter.is_none() && it.using.iter().all(|name| !name.text.contains('.'))
        });
        is_unfit
            || is_for_all
            || using.iter().any(|it| self.lemma_of(part, it).is_some())
            || self.induction_on(property).is_some() && self.is_recursion(part)
    }

    /// Makes the offers for the proof of `property`, and takes those that are granted for true.
    pub fn offer_lemmas(&mut self, property: &str) -> Result<()> {
        let using = self.using(property);
        for part in self.modules[0].children.clone() {
            if self.modules[part].is_shell {
                self.offer_lemmas_of(part, property, &using)?;
            }
        }
        for (name, requirement) in self.requirements(0) {
            if using.iter().any(|it| it.text == name.text) {
                let question = Some(Question::new(
                    "",
                    Focus::new(self.focus.subject.clone(), Lens::Whole),
                    vec![name.text.clone()],
                ));
                self.offer(
                    0,
                    Some(requirement),
                    Offer {
                        name: name.text.clone(),
                        question,
                        duties: Vec::new(),
                        is_needed: true,
                    },
                )?;
            }
        }
        let has_shells = self.modules.iter().any(|it| it.is_shell);
        self.hierarchy.is_exact = !has_shells && !self.wiring.is_widened;
        Ok(())
    }

    fn offer_lemmas_of(&mut self, part: usize, property: &str, using: &[&'a Name]) -> Result<()> {
        let parameter = self.induction_on(property).filter(|_| self.is_recursion(part));
        parameter.map(|it| self.require_smaller(part, it)).transpose()?;
        let node = self.survey.part(&self.modules[part].path);
        let named = Vec::from_iter(using.iter().filter_map(|it| self.lemma_of(part, it)));
        let has_assumptions = !self.within(part, Self::sort_assumptions)?.0.is_empty();
        let stated = self.requirements(part).into_iter().map(|(name, it)| (&*name.text, Some(it)));
        let pervasive = PERVASIVE.into_iter().filter(|it| *it == property).map(|it| (it, None));
        for (name, requirement) in stated.chain(pervasive) {
            let is_hypothesis = parameter.is_some() && name == property;
            let is_needed = requirement.is_none() || named.contains(&name);
            if !(is_hypothesis || is_needed || parameter.is_none() && named.is_empty()) {
                continue;
            }
            let is_temporal = !matches!(requirement, None | Some(Requirement::Invariant(_)));
            let duties = ["interface"]
                .into_iter()
                .chain((is_temporal && has_assumptions).then_some("assumptions"));
            let focus = Focus::new(node.component.subject.clone(), Lens::Whole);
            let question = Question {
                is_lenient: requirement.is_none(),
                ..Question::new(&node.component.path, focus, vec![name.into()])
            };
            let (duties, question) = (
                duties.map(|it| node.property(it)).collect(),
                (!is_hypothesis).then_some(question),
            );
            self.offer(
                part,
                requirement,
                Offer { name: node.property(name), question, duties, is_needed },
            )?;
        }
        Ok(())
    }

    fn offer(
        &mut self,
        module: usize,
        requirement: Option<Requirement<'a>>,
        offer: Offer,
    ) -> Result<()> {
        let is_granted =
            offer.duties.iter().chain([&offer.name]).all(|it| self.focus.granted.contains(it));
        let read = self.within(module, |this| match requirement {
            None => Ok(()),
            Some(Requirement::Invariant(term)) => {
                let holds =
                    this.invariant(term)?.into_iter().map(|it| this.exprs.not(it.command.guard));
                let holds = this.exprs.and(holds);
                this.system
                    .constraints
                    .extend((is_granted && holds != Expr::TRUE).then_some(holds));
                Ok(())
            }
            Some(temporal) => {
                let (draft, span) = (this.formula_of(temporal)?, temporal.span());
                if is_branching(&draft) {
                    return unsupported(span, "branching time is not inherited");
                }
                let known = this.system.assumptions.len();
                if is_granted {
                    this.assume_draft(&draft, span)?;
                }
                if this.focus.granted.contains(&offer.for_all_paths()) {
                    this.hold_steps_to(known);
                }
                Ok(())
            }
        });
        // A lemma that cannot be said of the shell is of no use.
        if offer.is_needed {
            read?
        } else if unless_unsupported(read)?.is_err() {
            return Ok(());
        }
        self.hierarchy.offers.push(offer);
        Ok(())
    }

    /// Lets no step break an assumption `always p`, from the `first` on. So it serves invariants and duties too.
    fn hold_steps_to(&mut self, first: usize) {
        let (exprs, nexts) =
            (self.exprs, Vec::from_iter(self.system.variables.iter().map(|it| it.next)));
        let conditions =
            self.system.assumptions[first..].iter().filter_map(|it| it.as_invariant(exprs));
        let condition = exprs.and(conditions);
        for at in 0..self.system.transitions.len() {
            let result = self.system.result(&self.system.transitions[at].command);
            let guard = &mut self.system.transitions[at].command.guard;
            *guard =
                exprs.and([*guard, Substitution::zip(exprs, &nexts, &result).apply(condition)]);
        }
    }

    /// That the hypothesis of an induction on `parameter` covers `part`.
    fn require_smaller(&mut self, part: usize, parameter: &str) -> Result<()> {
        let span = self.modules[part].place.as_ref().expect("it is a part").part.system.span;
        for name in
            self.modules[0].system.into_iter().flat_map(|it| &it.parameters).map(|it| &it.name.text)
        {
            let [outer, inner] =
                [0, part].map(|it| self.within(it, |this| this.names[name].clone()));
            let (Meaning::Value(outer), Meaning::Value(inner)) = (outer, inner) else {
                unreachable!("they are constants")
            };
            if name == parameter {
                if !matches!(outer.ty, Type::Int(..))
                    || self.exprs.is_literal(outer.cells[0])
                    || self.bounds.of(outer.cells[0]).low.is_none()
                {
                    return unsupported(
                        span,
                        format!(
                            "induction needs `{name}` to be an open integer with a lower bound"
                        ),
                    );
                }
                let (is_smaller, message) = (
                    self.exprs.less(inner.cells[0], outer.cells[0]),
                    format!("`{name}` is not smaller in this part"),
                );
                self.within(part, |this| this.owe(Moment::State, is_smaller, span, message));
            } else if outer.cells.iter().all(|&it| self.exprs.is_literal(it))
                && outer.cells != inner.cells
            {
                return unsupported(
                    span,
                    format!(
                        "`{name}` has another value in this part, so induction needs it to be open"
                    ),
                );
            }
        }
        Ok(())
    }

    /// Finds the mistakes in the names of a proof.
    pub(super) fn check_modular_proof(&self, proof: &ModularProof) -> Result<()> {
        let (name, root) = (self.goal_named(&proof.property)?, &self.modules[0]);
        if root.members.iter().filter(|it| it.proved() == Some(&*name)).count() > 1 {
            return refuse(proof.property.span, format!("`{name}` has a proof already"));
        } else if self.survey.nodes.first().is_none_or(|it| it.children.is_empty())
            && proof.parameter.is_none()
        {
            return refuse(proof.property.span, "a proof by composition needs a system with parts");
        }
        let is_unfit = |it: &&Goal| {
            it.name == name
                && (matches!(it.claim, Claim::Branching(_))
                    || it.span.is_none() && name == "deadlock")
        };
        if self.system.goals.iter().any(|it| is_unfit(&it))
            || self
                .hierarchy
                .plans
                .get(&name)
                .is_some_and(|it| it.reasoning == Reasoning::Obligations)
        {
            return refuse(proof.property.span, format!("`{name}` cannot be proved part by part"));
        }
        let parameters = Vec::from_iter(
            root.system.iter().flat_map(|it| &it.parameters).map(|it| &*it.name.text),
        );
        if let Some(parameter) =
            proof.parameter.as_ref().filter(|it| !parameters.contains(&&*it.text))
        {
            let message = format!("the system has no parameter `{}`", parameter.text);
            return Err(parameter.not_found(message, parameters).into());
        }
        for lemma in &proof.using {
            let has = |module: usize, name: &str| {
                self.requirements(module).iter().any(|it| it.0.text == name)
            };
            let owners = Vec::from_iter(
                root.children.iter().filter_map(|&it| Some((it, self.lemma_of(it, lemma)?))),
            );
            // The part may be in another case of an `if`.
            let is_elsewhere = owners.is_empty()
                && lemma.text.contains('.')
                && self.survey.nodes.first().is_some_and(|node| {
                    node.children.iter().any(|&it| {
                        lemma.text.starts_with(
                            self.survey.nodes[it]
                                .component
                                .path
                                .split('[')
                                .next()
                                .unwrap_or_default(),
                        )
                    }) || proof.parameter.is_some()
                });
            if !(has(0, &lemma.text) || owners.iter().any(|it| has(it.0, it.1)) || is_elsewhere) {
                return refuse(
                    lemma.span,
                    format!("neither the system nor a part states a property `{}`", lemma.text),
                );
            }
        }
        Ok(())
    }
}
