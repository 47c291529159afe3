//! What one search has to find out.

use std::borrow::Cow;

use hence_compile::{Events, Machine, Reductions, Watch};
use hence_logic::{Formula, Prefix, Term, Terms};
use hence_model::{Location, Mark, Program, Query, Requirement, Strength, TemplateId};
use hence_temporal::Streett;

use super::specification::Specification;
use crate::blank;
use crate::cycles::Acceptance;

pub struct Question<'a> {
    /// With the automaton of a formula added as an observer.
    pub program: Cow<'a, Program>,
    pub goals: Vec<Events>,
    pub watch: Option<Watch>,
    /// Those that preserve the answer, fairness aside.
    pub reductions: Reductions,
    /// How many of the watch's labels are justice conditions. The rest are pairs for compassion.
    justice: usize,
    /// Cycles are of no interest.
    is_finite: bool,
}

/// What does no harm to any observer.
const UNOBSERVABLE: Reductions = Reductions::DEAD_VARIABLES
    .union(Reductions::SLICE_VARIABLES)
    .union(Reductions::SLICE_ASSERTIONS);

impl<'a> Question<'a> {
    /// Each goal is a deadlock, an alarm, or whatever violates `assertions`.
    pub fn safety(program: &'a Program, goals: Vec<Events>) -> Self {
        let mut reductions = Reductions::all();
        reductions
            .set(Reductions::SLICE_ASSERTIONS, goals.iter().all(|&goal| goal == Events::DEADLOCK));
        reductions.set(Reductions::SLICE_PROCESSES, !goals.contains(&Events::DEADLOCK));
        Self {
            program: Cow::Borrowed(program),
            goals,
            watch: None,
            reductions,
            is_finite: true,
            justice: 0,
        }
    }

    pub fn claim(program: &'a Program, observer: TemplateId) -> Self {
        let mut program = program.clone();
        let others = program
            .templates
            .iter()
            .enumerate()
            .filter(|&(index, _)| !is_observer(&program, index));
        let marked = others
            .flat_map(|(_, template)| &template.locations)
            .any(|at| at.marks.contains(&Mark::Accept));
        let accepting =
            if marked { program.terms.apply(Query::Marked(Mark::Accept), []) } else { Term::FALSE };
        let watch = Watch { observer, accepting, labels: Vec::new(), atoms: Vec::new() };
        Self {
            program: Cow::Owned(program),
            goals: vec![Events::CAUGHT | Events::MEANINGLESS],
            watch: Some(watch),
            // A claim may count steps.
            reductions: UNOBSERVABLE,
            is_finite: false,
            justice: 0,
        }
    }

    /// Looks for a run that `negation`, a part of the negation of `specification`, accepts. With `finite`,
    /// a prefix after which it accepts anything will do.
    pub fn automaton(
        program: &'a Program,
        specification: Specification,
        negation: &Streett<Term>,
        finite: bool,
    ) -> Self {
        let reductions = if specification.ignores_stuttering(program) {
            Reductions::all() - Reductions::SLICE_PROCESSES
        } else {
            UNOBSERVABLE
        };
        let mut program = program.clone();
        let finite = finite && negation.justice.is_empty() && negation.compassion.is_empty();
        let terms = &mut program.terms;
        let mut locations = Vec::new();
        for state in &negation.automaton.states {
            let edge = |edge: &hence_temporal::Edge<Term>| {
                blank::edge(condition(terms, &edge.guard), Vec::new(), edge.target)
            };
            let (marks, edges) = if finite && state.universal {
                (vec![Mark::End], Vec::new())
            } else {
                (
                    Vec::from_iter(state.accepting.then_some(Mark::Accept)),
                    state.edges.iter().map(edge).collect(),
                )
            };
            locations.push(Location { marks, edges, ..blank::location(0) });
        }
        let conditions = negation.justice.iter().chain(negation.compassion.iter().flatten());
        let labels = conditions.map(|label| condition(terms, label)).collect();
        let observer = TemplateId::new(program.templates.len());
        program.templates.push(blank::template(locations, 0, Term::TRUE));
        let watch =
            Watch { observer, accepting: Term::FALSE, labels, atoms: specification.atoms() };
        Self {
            program: Cow::Owned(program),
            goals: vec![Events::CAUGHT],
            watch: Some(watch),
            reductions,
            is_finite: false,
            justice: negation.justice.len(),
        }
    }

    /// Asks for some of the goals alone, and for no cycle.
    pub fn only_finite(&self, goals: &[usize]) -> Question<'_> {
        let (goals, watch) =
            (goals.iter().map(|&goal| self.goals[goal]).collect(), self.watch.clone());
        Question { program: Cow::Borrowed(&self.program), goals, watch, is_finite: true, ..*self }
    }

    /// `None` if only finite runs can meet the goals.
    pub fn acceptance(&self, machine: &Machine, strengths: Vec<Strength>) -> Option<Acceptance> {
        let watch = self.watch.as_ref().filter(|_| !self.is_finite)?;
        let observer = self.program.template(watch.observer);
        let may_accept = |at| {
            watch.accepting != Term::FALSE || observer.location(at).marks.contains(&Mark::Accept)
        };
        let conditions = (1 + self.justice, (watch.labels.len() - self.justice) / 2);
        Acceptance::new(machine, observer, may_accept, conditions, strengths)
    }

    /// Whether a cycle may be a witness, so that fairness matters.
    pub fn is_liveness(&self) -> bool {
        self.watch.as_ref().filter(|_| !self.is_finite).is_some_and(|watch| {
            let locations = &self.program.template(watch.observer).locations;
            watch.accepting != Term::FALSE
                || locations.iter().any(|at| at.marks.contains(&Mark::Accept))
        })
    }
}

fn is_observer(program: &Program, template: usize) -> bool {
    program
        .properties
        .iter()
        .any(|it| matches!(it.requirement, Requirement::Never(id) if id.index() == template))
}

/// A formula without temporal operators, as a term.
fn condition(terms: &mut Terms<Query>, formula: &Formula<Term>) -> Term {
    let parts: Vec<Term> = formula.operands().iter().map(|part| condition(terms, part)).collect();
    match formula {
        Formula::Constant(value) => terms.bool(*value),
        Formula::Atom(atom) => *atom,
        Formula::And(_) => terms.and(parts),
        Formula::Or(_) => terms.or(parts),
        Formula::Prefix(Prefix::Not, _) => terms.not(parts[0]),
        Formula::Prefix(..) | Formula::Infix(..) => {
            unreachable!("the guards of an automaton speak of one state")
        }
    }
}
