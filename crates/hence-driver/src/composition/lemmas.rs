//! One case of a proof by composition. The lemmas are proved first. Then the duties are done in rounds, each of
//! which has the lemmas that the earlier ones have earned. The goal comes last.

use std::time::Duration;

use hence_model::system::hierarchy::{Focus, Question};
use indexmap::IndexSet;

use super::{Composer, Composition, Obligation};
use crate::Error;

/// For what the proof may not need, if there is no timeout.
const PATIENCE: Duration = Duration::from_secs(60);

impl Composer<'_> {
    /// Adds the obligations of `case`. Returns whether the last has a run of the flattened system against it.
    pub(super) fn by_lemmas(
        &self,
        case: &Question,
        composition: &mut Composition,
    ) -> Result<bool, Error> {
        let model = self.model_for(&case.focus)?;
        let hierarchy = model.as_ref().ok().and_then(|it| it.hierarchy());
        let offers = hierarchy.map_or(&[][..], |it| &it.offers);
        let (mut granted, mut duties, mut needed) = (Vec::new(), IndexSet::new(), IndexSet::new());
        for (done, offer) in offers.iter().enumerate() {
            let mut found = match &offer.question {
                Some(question) => {
                    let question = &Question { case: case.case.clone(), ..question.clone() };
                    self.ask_sparingly(question, offer.is_needed, offers.len() - done)?
                }
                None => Vec::new(),
            };
            found.iter_mut().for_each(|it| it.is_optional = !offer.is_needed);
            if found.iter().all(|it| it.answer() == Some(true)) {
                let alone =
                    found.iter().find_map(|it| it.found.as_ref().ok()?.model.flattened().ok()?);
                granted.extend(
                    alone.filter(|it| it.is_machine_closed()).map(|_| offer.for_all_paths()),
                );
                granted.push(offer.name.clone());
                duties.extend(&offer.duties);
                needed.extend(offer.duties.iter().filter(|_| offer.is_needed));
            }
            composition.obligations.extend(found);
        }
        let with = |granted: &[String], goals| Question {
            focus: Focus { granted: granted.into(), ..case.focus.clone() },
            goals,
            is_lenient: false,
            ..case.clone()
        };
        let (mut pending, mut undone) = (Vec::from_iter(duties.into_iter().cloned()), Vec::new());
        while !pending.is_empty() {
            let found = self.ask_sparingly(&with(&granted, pending), false, 1)?;
            let done: Vec<Obligation>;
            (done, undone) = found.into_iter().partition(|it| it.answer() == Some(true));
            pending =
                undone.iter().map(|it| it.name.clone()).filter(|_| !done.is_empty()).collect();
            granted.extend(done.iter().map(|it| it.name.clone()));
            composition.obligations.extend(done);
        }
        let last = Question { is_lenient: case.is_lenient, ..with(&granted, case.goals.clone()) };
        let goal = self.ask(std::slice::from_ref(&last))?.concat();
        let is_proved = goal.iter().all(|it| it.answer() == Some(true));
        undone.iter_mut().for_each(|it| it.is_optional = is_proved && !needed.contains(&it.name));
        if composition.circle.is_empty() && undone.iter().any(|it| !it.is_optional) {
            composition.circle = self.circle(&last, &undone)?;
        }
        let is_real = goal.iter().any(|it| it.answer() == Some(false))
            && hierarchy.is_some_and(|it| it.is_exact);
        composition.obligations.extend(undone.into_iter().chain(goal));
        Ok(is_real)
    }

    /// One of so many `left`, which together leave half of the time.
    fn ask_sparingly(
        &self,
        question: &Question,
        is_needed: bool,
        left: usize,
    ) -> Result<Vec<Obligation>, Error> {
        let share = self.budget.share(left + 1);
        let budget =
            &if is_needed || share.remaining().is_some() { share } else { share.within(PATIENCE) };
        Ok(Composer { budget, ..*self }.ask(std::slice::from_ref(question))?.concat())
    }
}
