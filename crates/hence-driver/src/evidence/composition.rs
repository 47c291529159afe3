//! The evidence for a property that has a plan: that of each obligation, as a file within the file. The plan
//! itself comes from the model, so none can be left out.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Judgement;
use crate::composition::{Composer, Composition, Source};
use crate::{Error, Limits, Model, Verdict};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedComposition {
    obligations: BTreeMap<String, Box<RawValue>>,
}

impl SavedComposition {
    pub fn new(composition: &Composition) -> Result<Self, Error> {
        let mut obligations = BTreeMap::new();
        for (obligation, found) in composition.decisive() {
            let evidence = found.report.verdict.evidence().expect("each has some");
            let file = serde_json::from_str(&super::text(&found.model, evidence)?);
            obligations.insert(obligation.key.clone(), file.expect("it is JSON"));
        }
        Ok(Self { obligations })
    }

    pub fn audit(
        &self,
        model: &Model,
        property: &str,
        solver: &Option<String>,
        limits: &Limits,
    ) -> Result<Result<Verdict, Judgement>, Error> {
        let Some(plan) = model.hierarchy().and_then(|it| it.plans.get(property)) else {
            return Ok(Err(Judgement::Refused(format!("`{property}` has no obligations"))));
        };
        let doubt = &Mutex::new(None);
        let source = Source::Evidence { saved: &self.obligations, solver, limits, doubt };
        let report =
            Composer { model, source, budget: limits.for_search() }.settle(property, plan)?;
        Ok(match (report.verdict, doubt.lock().expect("no panic is survived").take()) {
            (_, Some(judgement)) => Err(judgement),
            (Verdict::Unknown(why), None) => Err(Judgement::against(limits.spent().is_none(), why)),
            (verdict, None) => Ok(verdict),
        })
    }
}
