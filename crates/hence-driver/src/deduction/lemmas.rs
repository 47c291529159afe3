//! A property is deduced if its proof has no fault, and the same is true of each lemma that it rests on,
//! in no circle, down to those that the engines have proved.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hence_audit::proof::Condition;
use hence_audit::system::script;
use hence_deduce::scripts::script_for;
use hence_deduce::{Attempt, Standing};
use hence_formats::one_line;
use hence_logic::{Budget, Diagnostic, Sources};
use hence_model::system::{Claim, System};
use indexmap::IndexSet;

use super::{Case, Deducer, Deduction, Fault, Finding, Support, failures};
use crate::Proof;
use crate::composition::Composition;

/// The proofs that have been tried.
pub(crate) struct Casebook<'a> {
    pub(super) deducer: Deducer<'a>,
    pub cases: BTreeMap<&'a str, Case>,
    /// Those that rest on themselves.
    pub(super) circular: BTreeSet<&'a str>,
    pub contradiction: Option<Diagnostic>,
}

/// How a lemma stands that has no written proof.
pub(crate) enum Leaf {
    /// With no proof, by an exhaustive search.
    Holds(Option<Proof>),
    /// It holds by its plan.
    Composed(Arc<Composition>),
    Violated,
    Unknown(String),
}

/// The system in which each proof also uses these invariants of its parts. They rest on the duties, so those do not.
pub(crate) fn with_inherited<'s, 'n>(
    system: &'s System,
    lemmas: impl Iterator<Item = &'n String>,
) -> Cow<'s, System> {
    let mut informed = Cow::Borrowed(system);
    for lemma in lemmas.filter(|it| !system.book.proofs.contains_key(*it)) {
        let proofs = Arc::make_mut(&mut informed.to_mut().book).proofs.iter_mut();
        for (_, proof) in proofs.filter(|(name, it)| {
            !system.hierarchy.duties.contains(name) && !it.using.contains(lemma)
        }) {
            proof.using.push(lemma.clone());
        }
    }
    informed
}

impl<'a> Deducer<'a> {
    fn using(&self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.system().book.proofs.get(name).into_iter().flat_map(|it| &it.using).map(String::as_str)
    }

    fn is_assumed(&self, name: &str) -> bool {
        self.assumed.iter().any(|it| it == name)
    }

    /// `names`, and all that they rest on, but for what is assumed.
    pub(super) fn closure<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<&'a str> {
        let mut all: IndexSet<&str> = names.map(|name| &*self.goal(name).name).collect();
        let mut done = 0;
        while let Some(&name) = all.get_index(done) {
            all.extend(self.using(name).filter(|it| !self.is_assumed(it)));
            done += 1;
        }
        all.into_iter().collect()
    }

    /// The lemmas of `name`, and theirs.
    pub(super) fn lemmas(&self, name: &str) -> IndexSet<&'a str> {
        self.closure([name].into_iter()).into_iter().flat_map(|it| self.using(it)).collect()
    }
}

impl<'a> Casebook<'a> {
    /// The lemmas that the engines must prove, since only those are missing for one of `names`.
    pub fn leaves(&self, names: &[&str]) -> IndexSet<&'a str> {
        let is_sound = |name: &&str| self.cases.get(name).is_none_or(|case| case.fault.is_none());
        let closures = names.iter().map(|&name| self.deducer.closure([name].into_iter()));
        let needed = closures.filter(|closure| closure.iter().all(is_sound)).flatten();
        needed.filter(|name| !self.cases.contains_key(name)).collect()
    }

    /// With the reason, if `name` is not proved.
    pub fn settle(
        &self,
        name: &str,
        leaves: &BTreeMap<&str, Leaf>,
        sources: &Sources,
        budget: &Budget,
    ) -> (Deduction, Option<Fault>) {
        let (system, case) = (self.deducer.system(), &self.cases[name]);
        let method = system.book.proofs[name].method.as_ref().map_or("unsupported", |it| it.name());
        let mut deduction = Deduction {
            property: name.into(),
            method,
            is_audited: case.is_audited,
            ..Deduction::default()
        };
        let (mut faults, mut certificates) = (Vec::from_iter(case.fault.clone()), Some(Vec::new()));
        for lemma in self.deducer.lemmas(name) {
            let standing = self.standing(lemma, leaves.get(lemma));
            let (Ok(words) | Err(Fault { reason: words, .. })) = standing.clone();
            let own = if case.fault.is_none() { "its conditions are met, but " } else { "" };
            faults.extend(standing.err().map(|fault| Fault {
                reason: format!("{own}it rests on `{lemma}`, which is {words}"),
                ..fault
            }));
            deduction.rests_on.push(Support {
                kind: "lemma",
                name: lemma.into(),
                standing: Some(words),
            });
            deduction.is_audited &= self.cases.get(lemma).is_none_or(|it| it.is_audited);
            match leaves.get(lemma) {
                Some(Leaf::Holds(Some(proof))) => {
                    certificates.iter_mut().for_each(|all| all.push(proof.clone()))
                }
                Some(Leaf::Composed(it)) if it.has_evidence() => {
                    deduction.is_audited &= it.is_audited();
                    deduction.compositions.push(it.clone());
                }
                Some(_) => (certificates, deduction.is_audited) = (None, false),
                None => {}
            }
        }
        deduction.trusts = self.trusts(name);
        let axioms = system.book.axioms.iter().map(|axiom| ("axiom", axiom.name.clone()));
        let is_about_runs = !matches!(self.deducer.goal(name).claim, Claim::Safe(_));
        let assumptions = system.requirements.iter().filter(|_| is_about_runs);
        let assumptions = assumptions.map(|it| ("assumption", one_line(sources.text(it.0))));
        deduction.rests_on.extend(axioms.chain(assumptions).map(|(kind, name)| Support {
            kind,
            name,
            standing: None,
        }));
        faults.extend(self.contradiction.iter().map(|it| Fault::certain(it.message.clone())));

        if let Ok(attempt) = &case.attempt {
            let findings = attempt.conditions.iter().zip(&attempt.standings);
            let finding = |(condition, standing): (&Condition, &Standing)| Finding {
                name: condition.name.clone(),
                standing: standing.word(),
            };
            deduction.conditions = findings.map(finding).collect();
            if faults.is_empty() {
                deduction.script = for_any_solver(attempt);
                deduction.certificates = certificates;
            } else if case.fault.is_some() {
                failures::describe(attempt, sources, self.deducer.tools(budget), &mut deduction);
            }
        }
        // A lemma is not tried once another has failed, so that says least.
        (deduction, faults.into_iter().min_by_key(|fault| !fault.is_conclusive))
    }

    /// The outside provers that the proof of `name` rests on, with those of its lemmas.
    fn trusts(&self, name: &str) -> Vec<String> {
        let cases = self
            .deducer
            .closure([name].into_iter())
            .into_iter()
            .filter_map(|it| self.cases.get(it));
        let standings = cases.flat_map(|case| &case.attempt).flat_map(|attempt| &attempt.standings);
        let provers =
            standings.filter_map(|it| if let Standing::Vouched(by) = it { Some(by) } else { None });
        BTreeSet::from_iter(provers.flatten()).into_iter().map(|it| it.name().into()).collect()
    }

    /// In words that follow "which is".
    fn standing(&self, lemma: &str, leaf: Option<&Leaf>) -> Result<String, Fault> {
        let open = |reason: String| Err(Fault { reason, is_conclusive: false });
        match (self.cases.get(lemma), leaf) {
            _ if self.deducer.is_assumed(lemma) => open("only assumed".into()),
            _ if self.circular.contains(lemma) => {
                Err(Fault::certain("part of a circle of lemmas".into()))
            }
            (Some(Case { fault: Some(fault), .. }), _) => {
                Err(Fault { reason: "not proved by its proof".into(), ..*fault })
            }
            (Some(_), _) => Ok("written".into()),
            (None, Some(Leaf::Holds(Some(_)))) => Ok("proved by an engine".into()),
            (None, Some(Leaf::Holds(None))) => Ok("proved by an exhaustive search".into()),
            (None, Some(Leaf::Composed(it))) => Ok(format!("proved by {}", it.method)),
            (None, Some(Leaf::Violated)) => Err(Fault::certain("violated".into())),
            (None, Some(Leaf::Unknown(why))) => open(format!("unknown: {why}")),
            (None, None) => open("not tried".into()),
        }
    }
}

/// A condition that needs a script would keep a solver busy for ever, so it is only named.
fn for_any_solver(attempt: &Attempt) -> String {
    let (scripted, plain): (Vec<_>, Vec<_>) = (attempt.conditions.iter().cloned())
        .partition(|it| script_for(&attempt.proof.shows, &it.name).is_some());
    let names = scripted.iter().map(|it| one_line(&it.name));
    let notes: String = names.map(|name| format!("; Left to its script: {name}\n")).collect();
    script::of_conditions(&attempt.context.system, &plain) + &notes
}
