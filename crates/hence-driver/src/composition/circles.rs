//! Explains duties that are not done by a circle among them, if there is one. No verdict depends on this.

use std::time::Duration;

use hence_model::system::hierarchy::Question;
use petgraph::algo::{astar, tarjan_scc};
use petgraph::graphmap::DiGraphMap;

use super::{Composer, Obligation, Source};
use crate::Error;
use crate::check::Check;

const PATIENCE: Duration = Duration::from_secs(5);
const MOST_DUTIES: usize = 12;

impl Composer<'_> {
    /// Among the `obligations` of `question`.
    pub(super) fn circle(
        &self,
        question: &Question,
        obligations: &[Obligation],
    ) -> Result<Vec<String>, Error> {
        let is_duty = |it: &&Obligation| {
            it.found.as_ref().is_ok_and(|found| {
                found.model.hierarchy().is_some_and(|own| own.duties.contains(&it.name))
            })
        };
        let undone = obligations.iter().filter(|it| it.answer() == Some(false)).filter(is_duty);
        let undone = Vec::from_iter(undone.map(|it| &*it.name).take(MOST_DUTIES));
        let (Source::Engines(check), [_, _, ..]) = (self.source, &undone[..]) else {
            return Ok(Vec::new());
        };
        let (budget, source) =
            (&self.budget.within(PATIENCE), Source::Engines(Check { certify: false, ..check }));
        let follows = |duty: &str, from: &[&str]| {
            let mut trial = Question { goals: vec![duty.into()], ..question.clone() };
            trial.focus.granted.extend(from.iter().map(|&it| it.into()));
            let is_done =
                |it: Vec<Vec<Obligation>>| it.concat().iter().all(|own| own.answer() == Some(true));
            if from.is_empty() || budget.poll().is_err() {
                Ok(false)
            } else {
                Composer { budget, source, ..*self }.ask(&[trial]).map(is_done)
            }
        };
        let mut needs = DiGraphMap::<&str, ()>::new();
        for &duty in &undone {
            let mut others = Vec::from_iter(undone.iter().copied().filter(|&it| it != duty));
            if !follows(duty, &others)? {
                continue;
            }
            for at in (0..others.len()).rev() {
                let other = others.remove(at);
                if !follows(duty, &others)? {
                    others.insert(at, other);
                }
            }
            needs.extend(others.into_iter().map(|it| (duty, it)));
        }
        let Some(group) = tarjan_scc(&needs).into_iter().find(|it| it.len() > 1) else {
            return Ok(Vec::new());
        };
        let first = undone.iter().copied().find(|it| group.contains(it)).expect("it is among them");
        let path = astar(&needs, first, |it| needs.contains_edge(it, first), |_| 1, |_| 0)
            .expect("it is on a cycle")
            .1;
        Ok(path.into_iter().map(Into::into).collect())
    }
}
