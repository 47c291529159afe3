//! The evidence for a written proof. The proof itself is part of the model, so the file has only the
//! certificates of the lemmas that the engines have proved.

use std::collections::BTreeMap;

use hence_model::system::hierarchy::Reasoning;
use hence_model::system::{Claim, System};
use serde::{Deserialize, Serialize};

use super::Judgement;
use super::composition::SavedComposition;
use super::read::Audit;
use super::terms::SavedCertificate;
use crate::deduction::{Deducer, Deduction, Leaf, with_inherited};
use crate::plan::Planner;
use crate::{Error, Limits, Model, Verdict};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedDeduction {
    lemmas: BTreeMap<String, SavedCertificate>,
    /// The lemmas that plans have settled.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    compositions: BTreeMap<String, SavedComposition>,
}

impl SavedDeduction {
    pub fn new(model: &Model, deduction: &Deduction) -> Result<Self, Error> {
        let lemmas = deduction.certificates.iter().flatten().map(|proof| {
            let (system, goal) =
                (proof.system(model), model.property(&proof.property).expect("a lemma").index);
            let saved = SavedCertificate::new(
                system,
                &system.goals[goal].claim,
                proof.certified.certificate(),
            );
            (proof.property.clone(), saved)
        });
        let compositions = deduction
            .compositions
            .iter()
            .map(|it| Ok((it.property.clone(), SavedComposition::new(it)?)));
        Ok(Self {
            lemmas: lemmas.collect(),
            compositions: compositions.collect::<Result<_, Error>>()?,
        })
    }

    pub fn audit(
        &self,
        audit: &Audit,
        model: &Model,
        system: &System,
        solver: &Option<String>,
        limits: &Limits,
    ) -> Result<Result<Verdict, Judgement>, Error> {
        let name = &*audit.property.name;
        if !system.book.proofs.contains_key(name) {
            return Ok(Err(Judgement::Refused(format!("the model has no proof of `{name}`"))));
        }
        let is_invariant = |name: &&String| {
            system.goals.iter().any(|it| it.name == **name && matches!(it.claim, Claim::Safe(_)))
        };
        let is_inherited = |name: &&String| {
            system
                .hierarchy
                .plans
                .get(*name)
                .is_some_and(|it| it.reasoning == Reasoning::Inheritance)
        };
        let informed = with_inherited(
            system,
            self.compositions.keys().filter(is_invariant).filter(is_inherited),
        );
        let planner = Planner::alone(&informed, audit.locator, limits);
        let met = &Default::default();
        let book =
            Deducer { planner, cache: None, met, assumed: &[] }.cases(&[name], audit.budget)?;
        let mut leaves = BTreeMap::new();
        for lemma in book.leaves(&[name]) {
            if let Some(saved) = self.compositions.get(lemma) {
                match saved.audit(model, lemma, solver, limits)? {
                    Ok(Verdict::Composed(it)) if it.answer == Some(true) => {
                        leaves.insert(lemma, Leaf::Composed(it))
                    }
                    Ok(_) => leaves.insert(lemma, Leaf::Violated),
                    Err(judgement) => return Ok(Err(judgement)),
                };
                continue;
            }
            let Some(saved) = self.lemmas.get(lemma) else {
                return Ok(Err(Judgement::Refused(format!(
                    "there is no certificate for the lemma `{lemma}`"
                ))));
            };
            let property = model.property(lemma)?;
            match (Audit { property, ..*audit }).proof(property.system(system), saved, None) {
                Ok(proof) => leaves.insert(lemma, Leaf::Holds(Some(proof))),
                Err(judgement) => return Ok(Err(judgement)),
            };
        }
        Ok(match book.settle(name, &leaves, model.sources(), audit.budget) {
            (deduction, None) => Ok(Verdict::Deduced(deduction.into())),
            (_, Some(fault)) => Err(Judgement::against(fault.is_conclusive, fault.reason)),
        })
    }
}
