//! Reads a system in some focus. If it cannot be flattened, what is left is the names of its
//! properties, with their plans.

use std::sync::Arc;

use hence_logic::fol::Expr;
use hence_model::system::hierarchy::{Focus, Hierarchy, Lens};
use hence_model::system::{Claim, Command, Goal, System};

use super::Survey;
use crate::language::elaborate::goals::unless_unsupported;
use crate::language::elaborate::{Given, Reading, Result, refuse};
use crate::language::top::Top;

impl Reading<'_> {
    pub fn system(self, focus: &Focus, base: System) -> Result<System> {
        let survey = Survey::of(self, focus)?;
        if self.given.focus.is_none() {
            self.find_mistakes(&survey)?;
        }
        let only_contracts = self.top.is_specification.then(|| "it has only contracts".to_owned());
        match only_contracts.or(survey.obstacle().cloned()) {
            Some(obstacle) if focus.lens == Lens::Whole => self.outline(focus, &survey, obstacle),
            _ => self.build(focus, &survey, base),
        }
    }

    /// Reads the contracts at each level, so that a mistake in one is an error before anything is checked.
    fn find_mistakes(self, survey: &Survey) -> Result<()> {
        let given = Given { without: self.given.without, ..Given::default() };
        let is_wanted = |it: &&super::survey::Node| {
            it.is_first && (!it.component.contracts.is_empty() || self.top.is_specification)
        };
        for node in survey.nodes.iter().filter(is_wanted) {
            let subject = &node.component.subject;
            let name =
                self.top.systems().find(|it| it.text == subject.system).unwrap_or(self.top.name);
            let other = Top {
                is_specification: self.top.is_specification,
                ..Top::named(self.top.declarations, name)
            };
            let top = if name.text == self.top.name.text { self.top } else { &other };
            // Its contracts may speak of any of its variables, and it is not read for this.
            if top.system.is_none() && node.component.depth == 0 {
                continue;
            }
            for (cases, ..) in &node.levels {
                let focus = &Focus {
                    cases: cases.clone(),
                    ..Focus::new(subject.clone(), Lens::Consistency)
                };
                let reading = Reading { top, given: Given { focus: Some(focus), ..given }, ..self };
                drop(unless_unsupported(reading.system(focus, System::default()))?);
            }
        }
        Ok(())
    }

    fn outline(self, focus: &Focus, survey: &Survey, obstacle: String) -> Result<System> {
        if self.given.asked.is_some() || self.top.steering.is_some() {
            return refuse(
                self.top.name.span,
                format!("this system cannot be flattened: {obstacle}"),
            );
        }
        let help = if survey.nodes[0].levels.len() > 1 { "; `-D` fixes a constant" } else { "" };
        let reason = format!("the system cannot be flattened: {obstacle}{help}");
        let (mut outline, mut hierarchy) = (System::default(), Hierarchy::default());
        for (cases, ..) in &survey.nodes[0].levels {
            let focus = &Focus { cases: cases.clone(), ..focus.clone() };
            let one = self.build(focus, survey, System::default())?;
            for goal in one.goals {
                if outline.goals.iter().all(|it| it.name != goal.name) {
                    outline.goals.push(Goal { claim: Claim::Unsupported(reason.clone()), ..goal });
                }
            }
            let Hierarchy { components, plans, optional, .. } = Arc::unwrap_or_clone(one.hierarchy);
            (outline.name, hierarchy.components) = (one.name, components);
            hierarchy.plans.extend(plans);
            hierarchy.optional.extend(optional);
        }
        hierarchy.obstacle = Some(obstacle);
        Ok(System {
            starts: vec![Command::guarded(Expr::TRUE)],
            hierarchy: hierarchy.into(),
            ..outline
        })
    }
}
