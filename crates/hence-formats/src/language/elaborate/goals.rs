//! Assumptions and properties.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Prefix, Span};
use hence_model::system::hierarchy::Lens;
use hence_model::system::{Claim, Failure, Goal};
use rustc_hash::FxHashMap;

use super::formulas::{Draft, all, is_true};
use super::proofs::Stated;
use super::steps::{EventKind, fault_where};
use super::{Cause, Elaborator, Refusal, Result, Scope, distinct, refuse, unsupported};
use crate::language::syntax::parts::Contract;
use crate::language::syntax::{Member, Name, Term};
use crate::language::{CONSISTENCY, cell_names};
use crate::spelling;

/// What a member asks of its system.
#[derive(Clone, Copy)]
pub enum Requirement<'a> {
    Invariant(&'a Term),
    Property(&'a Term),
    Contract(&'a Contract),
}

impl Requirement<'_> {
    pub fn span(self) -> Span {
        match self {
            Self::Invariant(term) | Self::Property(term) => term.span,
            Self::Contract(contract) => contract.name.span,
        }
    }
}

impl<'a> Elaborator<'a> {
    pub fn goals(&mut self, ltl: Option<&'a Term>, invariant: Option<&'a Term>) -> Result<()> {
        let (lens, inherited) = (&self.focus.lens, self.system.goals.len());
        // An invariant that Hence has written may name cells, as its proofs do.
        self.cells = Some(FxHashMap::from_iter(
            cell_names(&self.system).into_iter().zip(self.system.symbols()),
        ));
        if !self.top.is_specification {
            self.built_in_goals();
        }
        self.in_each_module(Self::assumptions)?;
        self.in_each_module(Self::note_faults)?;
        if let Lens::Composition(property) = lens {
            self.offer_lemmas(property)?;
        }
        for at in 0..inherited {
            if let claim @ (Claim::Temporal(_) | Claim::Branching(_)) = &self.system.goals[at].claim
            {
                let claim = self.under_extension(claim.clone());
                self.system.goals[at].claim =
                    self.obstacle.clone().map_or(claim, Claim::Unsupported);
            }
        }
        if !matches!(lens, Lens::Whole | Lens::Composition(_)) {
            self.hierarchy.optional.extend(self.system.goals.iter().map(|it| it.name.clone()));
        }
        for member in self.members() {
            match (member, lens) {
                (Member::Diagnosis(it), Lens::Twin(name)) if it.name.text == *name => {
                    self.diagnose(it)?
                }
                (Member::Diagnosis(it), Lens::Whole) => {
                    drop(unless_unsupported(self.read_diagnosis(it))?)
                }
                (Member::Propagation(it), Lens::Propagation(name)) if it.name.text == *name => {
                    self.cover(it, true)?
                }
                (Member::Propagation(it), Lens::Whole) => {
                    drop(unless_unsupported(self.cover(it, false))?)
                }
                _ => {}
            }
        }
        match lens {
            Lens::Whole if self.top.is_specification => self.plan(),
            Lens::Whole => {
                let stated = self.stated_goals(ltl, invariant)?;
                self.plan()?;
                if self.survey.obstacle().is_none() { self.proofs(&stated) } else { Ok(()) }
            }
            Lens::Composition(_) => self.stated_goals(ltl, invariant).map(drop),
            Lens::Refinement | Lens::Failures | Lens::Consistency => self.obligations(),
            Lens::Receptiveness => self.receptiveness(),
            Lens::Twin(_) | Lens::Propagation(_) => Ok(()),
        }
    }

    /// Those of the current module that narrow the runs.
    fn assumptions(&mut self) -> Result<()> {
        for member in self.members() {
            if let Member::Abbreviation(name, term) = member {
                self.check_abbreviation(name, term)?;
            }
        }
        let assumed = self.sort_assumptions().and_then(|(_, imposed)| {
            let each: Result<Vec<_>> =
                imposed.into_iter().map(|it| unless_unsupported(self.assume(it))).collect();
            Ok(each?.into_iter().filter_map(|it| it.err()).next_back())
        });
        if let Err(reason) | Ok(Some(reason)) = unless_unsupported(assumed)? {
            self.obstacle = Some(format!("in an `assume`, {reason}"));
        }
        Ok(())
    }

    /// A contract is one only if the module has behaviour.
    pub fn requirements(&self, module: usize) -> Vec<(&'a Name, Requirement<'a>)> {
        let node = || {
            if module == 0 {
                &self.survey.nodes[0]
            } else {
                self.survey.part(&self.modules[module].path)
            }
        };
        let each = self.modules[module].members.iter().filter_map(|member| match member {
            Member::Invariant(name, term) => Some((name, Requirement::Invariant(term))),
            Member::Property(name, term) => Some((name, Requirement::Property(term))),
            Member::Contract(it) if node().is_implemented => {
                Some((&it.name, Requirement::Contract(it)))
            }
            _ => None,
        });
        each.collect()
    }

    /// Those of the system, of its parts, and of the duties to these.
    fn stated_goals(
        &mut self,
        ltl: Option<&'a Term>,
        invariant: Option<&'a Term>,
    ) -> Result<Stated<'a>> {
        self.duty_goals()?;
        let mut stated = Stated::default();
        for module in [0].into_iter().chain(self.modules[0].children.clone()) {
            let own = self.requirements(module);
            distinct(own.iter().map(|it| it.0))?;
            let given = [
                ("ltl", ltl.map(Requirement::Property)),
                ("invariant", invariant.map(Requirement::Invariant)),
            ];
            let given = given
                .into_iter()
                .filter(|_| module == 0)
                .filter_map(|(text, it)| Some((text, it?.span(), it?)));
            for (text, span, requirement) in
                own.iter().map(|(name, it)| (&*name.text, name.span, *it)).chain(given)
            {
                let name = Name { text: self.within(module, |this| this.qualified(text)), span };
                if let Requirement::Property(term) = requirement {
                    stated.insert(name.text.clone(), (module, term));
                }
                self.hierarchy.optional.extend((module != 0).then(|| name.text.clone()));
                self.within(module, |this| this.goal(name, requirement))?;
            }
        }
        Ok(stated)
    }

    fn duty_goals(&mut self) -> Result<()> {
        let mut safe = Vec::new();
        if self.survey.nodes.first().is_some_and(|it| !it.children.is_empty()) {
            safe.push((
                "interfaces".into(),
                "each part gets what its `init` and `rely` say".into(),
                None,
            ));
        }
        for &part in &self.modules[0].children {
            let path = &self.modules[part].path;
            safe.push((
                format!("{path}.interface"),
                format!("`{path}` gets what its `init` and `rely` say"),
                Some(part),
            ));
        }
        for (name, description, part) in safe {
            self.hierarchy.optional.extend(part.map(|_| name.clone()));
            self.hierarchy.duties.extend(part.map(|_| name.clone()));
            let claim = Claim::Safe(self.breaches(part)?);
            self.system.goals.push(Goal { name, description, span: None, claim });
        }
        self.in_each_module(|this| {
            let (name, module) = (this.qualified("assumptions"), &this.modules[this.module]);
            let (description, span) =
                (format!("`{}` gets what it assumes", module.path), module.name.span);
            let owed = match this.sort_assumptions() {
                Ok((owed, _)) if owed.is_empty() => return Ok(()),
                other => other.map(|it| all(it.0)),
            };
            this.hierarchy.duties.push(name.clone());
            this.add_formula(&name, description, span, |_| owed)
        })
    }

    pub fn add_formula(
        &mut self,
        name: &str,
        description: String,
        span: Span,
        build: impl FnOnce(&mut Self) -> Result<Draft>,
    ) -> Result<()> {
        if self.system.goals.iter().any(|it| it.name == name) {
            return refuse(span, format!("there is a property `{name}` already"));
        }
        // No engine leaves evidence for `true`.
        let claim = build(self).and_then(|it| {
            if is_true(&it) { Ok(Claim::Safe(Vec::new())) } else { self.claim_of(&it, span) }
        });
        let claim = unless_unsupported(claim)?
            .map(|it| self.obstacle.clone().map_or(it, Claim::Unsupported));
        self.system.goals.push(Goal {
            name: name.into(),
            description,
            span: Some(span),
            claim: claim.unwrap_or_else(Claim::Unsupported),
        });
        Ok(())
    }

    /// For any but an invariant.
    pub fn formula_of(&mut self, requirement: Requirement<'a>) -> Result<Draft> {
        match requirement {
            Requirement::Invariant(term) | Requirement::Property(term) => self.whole_draft(term),
            Requirement::Contract(contract) => self.promise(contract),
        }
    }

    /// Claims that no run counts, in place of any property of the same name.
    pub fn consistency(&mut self) {
        let never = Formula::prefix(Prefix::Eventually, Formula::Constant(false));
        let claim = self.under_extension(Claim::Temporal(never));
        let goal = Goal {
            name: CONSISTENCY.into(),
            description: "a fair run meets every `assume`".into(),
            span: None,
            claim: self.obstacle.clone().map_or(claim, Claim::Unsupported),
        };
        self.hierarchy.plans.remove(CONSISTENCY);
        match self.system.goals.iter_mut().find(|it| it.name == CONSISTENCY) {
            Some(namesake) => *namesake = goal,
            None => self.system.goals.push(goal),
        }
    }

    fn built_in_goals(&mut self) {
        let built_in = |name: &str, description: &str, failures| Goal {
            name: name.into(),
            description: description.into(),
            span: None,
            claim: Claim::Safe(failures),
        };
        if !self.is_foreign {
            let failures = self.failures.drain(..).map(|each| each.1).collect();
            self.system.goals.push(built_in(
                "assertions",
                "no assertion fails and no run-time error occurs",
                failures,
            ));
        }
        if self.focus.lens != Lens::Whole {
            return;
        }
        let node = self.survey.nodes.first();
        if !self.processes.is_empty() || node.is_some_and(|it| it.has_processes) {
            let failure = self.deadlock();
            self.system.goals.push(built_in(
                "deadlock",
                "the system is never stuck before its processes finish",
                vec![failure],
            ));
        }
        if self.dynamics.is_some() || node.is_some_and(|it| it.is_clocked && it.obstacle.is_some())
        {
            let goal =
                built_in("nonzeno", "time can diverge from every reachable state", Vec::new());
            self.system.goals.push(Goal { claim: Claim::NonZeno, ..goal });
        }
    }

    /// Finds the mistakes in one that nothing uses.
    fn check_abbreviation(&mut self, name: &Name, term: &'a Term) -> Result<()> {
        let checked = match self.as_formula(|it| it.apart(|it| it.abbreviation(term, name))) {
            Err(Refusal { cause: Cause::Temporal, .. }) => self.claim(term).map(drop),
            other => other.map(drop),
        };
        unless_unsupported(checked).map(drop)
    }

    fn goal(&mut self, name: Name, requirement: Requirement<'a>) -> Result<()> {
        let span = requirement.span();
        let claim = match requirement {
            Requirement::Invariant(term) => self.invariant(term).map(Claim::Safe),
            _ => (self.formula_of(requirement).and_then(|draft| self.claim_of(&draft, span)))
                .map(|it| self.obstacle.clone().map_or(it, Claim::Unsupported)),
        };
        let claim = unless_unsupported(claim)?.unwrap_or_else(Claim::Unsupported);
        let description = match requirement {
            Requirement::Contract(_) => "the behaviour meets this contract".into(),
            _ => spelling::one_line(self.sources.text(span)),
        };
        let Some(taken) = self.system.goals.iter_mut().find(|goal| goal.name == name.text) else {
            self.system.goals.push(Goal { name: name.text, description, span: Some(span), claim });
            return Ok(());
        };
        match (&mut taken.claim, claim) {
            // A model that was converted from another format states its assertions so.
            (Claim::Safe(failures), Claim::Safe(more))
                if name.text == "assertions" && !self.is_foreign =>
            {
                failures.extend(more);
                Ok(())
            }
            _ => refuse(name.span, format!("there is a property `{}` already", name.text)),
        }
    }

    pub fn invariant(&mut self, term: &'a Term) -> Result<Vec<Failure>> {
        let exprs = self.exprs;
        let (truth, mut events) =
            self.apart(|this| this.unprimed(|this| this.condition(term, &Scope::default())))?;
        // An abbreviation may have been read in a formula first.
        let truth = self.on_the_clock(truth);
        events.iter_mut().for_each(|it| it.condition = self.on_the_clock(it.condition));
        if exprs.is_timed(events.iter().map(|it| it.condition).chain([truth])) {
            return unsupported(
                term.span,
                "only a `property` or an `assume` can look at other moments",
            );
        }
        let (mut failures, mut passed) = (Vec::new(), Expr::TRUE);

        for event in events {
            if let EventKind::Fault(message, span) = event.kind {
                failures.push(fault_where(exprs.and([passed, event.condition]), &message, span));
                passed = exprs.and([passed, exprs.not(event.condition)]);
            }
        }
        failures.push(Failure::unless(exprs, exprs.implies(passed, truth), Some(term.span)));
        Ok(failures)
    }
}

/// Sets what is only unsupported apart from the mistakes.
pub fn unless_unsupported<T>(result: Result<T>) -> Result<std::result::Result<T, String>> {
    match result {
        Err(Refusal { cause: Cause::Unsupported, diagnostic }) => Ok(Err(diagnostic.message)),
        other => other.map(Ok),
    }
}
