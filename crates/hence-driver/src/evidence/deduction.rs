//! The evidence for a written proof. The proof itself is part of the model, so the file has only the
//! certificates of the lemmas that the engines have proved.

use std::collections::BTreeMap;

use hence_model::system::System;
use serde::{Deserialize, Serialize};

use super::Judgement;
use super::read::Audit;
use super::terms::SavedCertificate;
use crate::deduction::{Deducer, Deduction, Leaf};
use crate::plan::Planner;
use crate::{Error, Limits, Model, Verdict};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedDeduction {
    lemmas: BTreeMap<String, SavedCertificate>,
}

impl SavedDeduction {
    pub fn new(model: &Model, deduction: &Deduction) -> Self {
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
        Self { lemmas: lemmas.collect() }
    }

    pub fn audit(
        &self,
        audit: &Audit,
        model: &Model,
        system: &System,
        limits: &Limits,
    ) -> Result<Result<Verdict, Judgement>, Error> {
        let name = &*audit.property.name;
        if !system.book.proofs.contains_key(name) {
            return Ok(Err(Judgement::Refused(format!("the model has no proof of `{name}`"))));
        }
        let planner = Planner::alone(system, audit.locator, limits);
        let book = Deducer { planner, cache: None, assumed: &[] }.cases(&[name], audit.budget)?;
        let mut leaves = BTreeMap::new();
        for lemma in book.leaves(&[name]) {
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
