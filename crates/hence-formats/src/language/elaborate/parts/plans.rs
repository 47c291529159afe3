//! The properties of a whole system that are settled by questions about other foci.

use hence_model::system::hierarchy::{Focus, Lens, Plan, Question, Reasoning, Subject};
use hence_model::system::{Claim, Goal};

use super::survey::Node;
use crate::language::CONSISTENCY;
use crate::language::elaborate::{Elaborator, Meaning, Result, refuse};
use crate::language::syntax::{Member, Name};
use crate::one_line;

const BY_OBLIGATIONS: &str = "it is made of obligations, which only `hence check` goes through";

impl<'a> Elaborator<'a> {
    /// Comes after all other goals.
    pub fn plan(&mut self) -> Result<()> {
        let (nodes, whole) =
            (&self.survey.nodes, |lens| Focus::new(self.focus.subject.clone(), lens));
        self.hierarchy.components = nodes.iter().map(|it| it.component.clone()).collect();
        let mut planned = Vec::new();
        for member in self.members() {
            let (name, lens, description) = match member {
                Member::Diagnosis(it) => (
                    &it.name,
                    Lens::Twin(it.name.text.clone()),
                    format!("the diagnosis of {}", one_line(self.sources.text(it.span))),
                ),
                Member::Propagation(it) => (
                    &it.name,
                    Lens::Propagation(it.name.text.clone()),
                    "failures spread only as the graph says".into(),
                ),
                _ => continue,
            };
            planned.push((name, description, vec![Question::new("", whole(lens), Vec::new())]));
        }
        self.plan_parts();
        self.plan_contracts()?;
        for (name, description, questions) in planned {
            self.add_obligations(name, description, questions, true)?;
        }
        for member in self.members() {
            let Member::ModularProof(proof) = member else { continue };
            self.check_modular_proof(proof)?;
            let name = &proof.property.text;
            let is_fixed = |parameter: &Name| match &self.names[&parameter.text] {
                Meaning::Value(value) => value.cells.iter().all(|&it| self.exprs.is_literal(it)),
                _ => false,
            };
            let plan = match &proof.parameter {
                // There is nothing to induct on, and the system can be flattened.
                Some(parameter) if is_fixed(parameter) || nodes.is_empty() => continue,
                _ if name == "nonzeno" => self.by_receptiveness(),
                Some(_) => self.by_cases(name, Reasoning::Induction),
                None => self.by_cases(name, Reasoning::Composition),
            };
            self.hierarchy.plans.insert(name.clone(), plan);
        }
        Ok(())
    }

    /// What the parts hand on; and if they cannot be flattened, all else.
    fn plan_parts(&mut self) {
        let Some(root) = self.survey.nodes.first() else { return };
        for part in self.modules[0].children.clone().into_iter().filter(|_| root.levels.len() == 1)
        {
            let node = self.survey.part(&self.modules[part].path);
            for (name, _) in self.requirements(part) {
                let goal =
                    |name: &str| self.system.goals.iter().find(|it| it.name == node.property(name));
                let Some(Goal { name: inherited, claim, .. }) = goal(&name.text) else { continue };
                let mut duties = vec![node.property("interface")];
                duties.extend(
                    goal("assumptions")
                        .filter(|_| !matches!(claim, Claim::Safe(_)))
                        .map(|it| it.name.clone()),
                );
                let alone = Focus::new(node.component.subject.clone(), Lens::Whole);
                let questions = vec![
                    Question::new(&node.component.path, alone, vec![name.text.clone()]),
                    Question::new("", Focus::new(self.focus.subject.clone(), Lens::Whole), duties),
                ];
                // What cannot be said of a shell may be branching.
                if !matches!(claim, Claim::Branching(_) | Claim::Unsupported(_)) {
                    self.hierarchy.plans.insert(
                        inherited.clone(),
                        Plan { reasoning: Reasoning::Inheritance, questions },
                    );
                }
            }
        }
        let has_rule = |name: &str| {
            self.modules[0]
                .members
                .iter()
                .any(|it| matches!(it, Member::Proof(proof) if proof.property.text == name))
        };
        for Goal { name, claim, span, .. } in
            self.system.goals.iter().filter(|_| root.obstacle.is_some())
        {
            let is_unfit = matches!(claim, Claim::Branching(_) | Claim::NonZeno)
                || span.is_none() && ["deadlock", "nonzeno"].contains(&&**name);
            if !is_unfit && !has_rule(name) && !self.hierarchy.plans.contains_key(name) {
                let plan = self.by_cases(name, Reasoning::Automatic);
                self.hierarchy.plans.insert(name.clone(), plan);
            }
        }
    }

    fn by_cases(&self, property: &str, reasoning: Reasoning) -> Plan {
        let subject = Subject {
            is_generic: self.induction_on(property).is_some(),
            ..self.focus.subject.clone()
        };
        // These are about parts, which some cases may not have.
        let is_lenient = property == "interfaces"
            || property.contains('.') && self.survey.nodes[0].levels.len() > 1;
        let lens = Lens::Composition(property.into());
        let each = levels(&self.survey.nodes[0], lens, false).map(|mut question| {
            question.focus.subject = subject.clone();
            Question { goals: vec![property.into()], is_lenient, ..question }
        });
        Plan { reasoning, questions: each.collect() }
    }

    /// Each leaf is receptive, and so is what each other component adds to its parts.
    fn by_receptiveness(&self) -> Plan {
        let distinct = self.survey.nodes.iter().filter(|it| it.is_first && it.is_clocked);
        let mut questions =
            Vec::from_iter(distinct.flat_map(|it| levels(it, Lens::Receptiveness, false)));
        questions.push(Question::new(
            "",
            Focus::new(self.focus.subject.clone(), Lens::Whole),
            vec!["interfaces".into()],
        ));
        Plan { reasoning: Reasoning::Receptiveness, questions }
    }

    fn plan_contracts(&mut self) -> Result<()> {
        let nodes = || {
            self.survey.nodes.iter().filter(|it| it.is_first && !it.component.contracts.is_empty())
        };
        let refined = nodes().filter(|it| it.component.contracts.iter().any(|own| own.is_refined));
        let leaves = nodes()
            .filter(|it| it.component.depth > 0 && it.children.is_empty() && it.has_behaviour)
            .map(|node| {
                let goals = node.component.contracts.iter().map(|it| it.name.clone()).collect();
                Question::new(
                    &node.component.path,
                    Focus::new(node.component.subject.clone(), Lens::Whole),
                    goals,
                )
            });
        let all: [(_, _, Vec<Question>); 3] = [
            (
                "refinement",
                "at each level, the contracts of the parts add up to those of the whole",
                refined.flat_map(|it| levels(it, Lens::Refinement, true)).collect(),
            ),
            (
                "leaves",
                "each part that has behaviour and no parts meets its contracts",
                leaves.collect(),
            ),
            (
                CONSISTENCY,
                "the contracts at each level can be met",
                nodes().flat_map(|it| levels(it, Lens::Consistency, false)).collect(),
            ),
        ];
        for (name, description, questions) in all {
            if !questions.is_empty() || self.top.is_specification && name != "leaves" {
                let name = Name { text: name.into(), span: self.modules[0].name.span };
                self.add_obligations(&name, description.into(), questions, false)?;
            }
        }
        Ok(())
    }

    fn add_obligations(
        &mut self,
        name: &Name,
        description: String,
        questions: Vec<Question>,
        is_stated: bool,
    ) -> Result<()> {
        if let Some(taken) = self.system.goals.iter().find(|it| it.name == name.text) {
            return refuse(
                taken.span.unwrap_or(name.span),
                format!("there is a property `{}` already", name.text),
            );
        }
        let (span, claim) =
            (is_stated.then_some(name.span), Claim::Unsupported(BY_OBLIGATIONS.into()));
        self.system.goals.push(Goal { name: name.text.clone(), description, span, claim });
        self.hierarchy
            .plans
            .insert(name.text.clone(), Plan { reasoning: Reasoning::Obligations, questions });
        Ok(())
    }
}

/// A question for each case of `node`, or for those in which something must meet its contracts.
fn levels(node: &Node, lens: Lens, needs_body: bool) -> impl Iterator<Item = Question> {
    node.levels.iter().filter(move |it| it.2 || !needs_body).map(move |(cases, words, _)| {
        let focus = Focus {
            cases: cases.clone(),
            ..Focus::new(node.component.subject.clone(), lens.clone())
        };
        Question { case: words.clone(), ..Question::new(&node.component.path, focus, Vec::new()) }
    })
}
