//! Looks for a run that a specification does not admit, in each part of its negation in turn.

use hence_compile::Events;
use hence_logic::Term;
use hence_model::{Budget, Stop};
use hence_temporal::{Abandoned, Streett};

use super::portfolio::{Answer, Portfolio, Stage};
use super::question::Question;
use super::specification::Specification;
use crate::search::{Halt, Report};

pub struct Refutation<'a> {
    specification: Specification<'a>,
    /// Once translated, the parts that may yet have a run.
    parts: Option<Vec<Streett<Term>>>,
    /// There were several, so the shortest run of one may not be the shortest of all.
    is_split: bool,
}

impl<'a> Refutation<'a> {
    pub fn new(specification: Specification<'a>) -> Self {
        Self { specification, parts: None, is_split: false }
    }

    pub fn run(&mut self, portfolio: &mut Portfolio, stage: Stage, budget: &Budget) -> Answer {
        let mut total = Answer { report: Report::new(1), ending: Ok(()) };
        let negate = || self.specification.negation(&|| budget.poll().is_err());
        let parts = self.parts.take().map_or_else(negate, Ok).map_err(|reason| match reason {
            Abandoned::Interrupted => budget.poll().err().unwrap_or(Stop::Time).into(),
            Abandoned::TooLarge => Halt::Refused(format!("{reason}; try splitting the property")),
        });
        let mut parts = match portfolio.agree(parts) {
            Ok(parts) => parts,
            Err(halt) => return Answer { ending: Err(halt), ..total },
        };
        self.is_split |= parts.len() > 1;
        let (mut index, mut finite) = (0, portfolio.rules.is_none_or(|it| it.is_machine_closed));
        while index < parts.len() && !total.report.is_complete() {
            let question =
                Question::automaton(portfolio.program, self.specification, &parts[index], finite);
            let Answer { mut report, ending } =
                portfolio.answer(&question, stage, &budget.share(parts.len() - index));
            if let Some(witness) = &mut report.witnesses[0] {
                witness.shortest &= !self.is_split;
                match portfolio.replay.is_admitted(&witness.trace, self.specification) {
                    // The automaton saw the violation coming before the states show it.
                    Ok(None) if finite => {
                        finite = false;
                        continue;
                    }
                    Ok(_) => {}
                    Err(_) => {
                        (report.witnesses[0], report.events) =
                            (None, report.events | Events::MEANINGLESS)
                    }
                }
            }
            if ending.is_ok() && !report.events.contains(Events::MEANINGLESS) && !report.may_stall {
                parts.remove(index);
            } else {
                index += 1;
            }
            let earlier = total.report;
            report.events |= earlier.events;
            report.may_stall |= earlier.may_stall;
            report.states += earlier.states;
            report.fault = earlier.fault.or(report.fault);
            total = Answer { report, ending: total.ending.and(ending) };
        }
        self.parts = Some(parts);
        total
    }
}
