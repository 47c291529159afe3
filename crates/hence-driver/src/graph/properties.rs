//! The automata of properties.

use hence_logic::{Buchi, Diagnostic, Formula, Prefix, Term};
use hence_model::{Program, Requirement};
use hence_temporal::{Streett, translate};

use super::conditions::spell;
use super::{Graph, Label, Link, Node, Part, Role, processes};
use crate::model::View;
use crate::{Error, Model, Property, worker};

/// A formula is drawn as searches use it: negated. One with a written proof is drawn as its diagram.
pub fn property<'a>(model: &Model, property: &Property) -> Result<Graph<'a>, Error> {
    let Property { name, description, index, .. } = property;
    let model = match model.view() {
        View::Program(view) => view,
        View::System(view) if view.system.book.proofs.contains_key(name) => {
            return worker::run(|| super::diagrams::diagram(view.system, property));
        }
        View::System(_) | View::Automata(_) => {
            let message = format!("the properties of {} cannot be drawn", model.format);
            return Err(Diagnostic::unlocated(message)
                .with_help("the diagram of a written proof can")
                .into());
        }
    };
    let requirement = &model.program.properties[*index].requirement;
    worker::run(|| {
        let (meaning, parts) = match requirement {
            Requirement::Assertions | Requirement::NoDeadlock => {
                let missing = Diagnostic::unlocated(format!("`{name}` has no automaton"));
                return Err(missing.with_help("name a formula or a claim").into());
            }
            Requirement::Never(claim) => (
                "the claim, which matches the runs that violate it",
                vec![processes::automaton(model, model.program.template(*claim))],
            ),
            Requirement::Automaton(buchi) => (
                "the automaton as given, not negated: it accepts the good runs",
                vec![given(model.program, buchi)],
            ),
            Requirement::Temporal(formula) => {
                let negation = Formula::prefix(Prefix::Not, formula.clone());
                let automata = translate(&negation, &|| false)
                    .map_err(|abandoned| Diagnostic::unlocated(abandoned.to_string()))?;
                let meaning = match automata.len() {
                    0 => "its negation has no automaton, because no run can violate it",
                    1 => "the automaton of its negation, which accepts the runs that violate it",
                    _ => "the automata of its negation: a run violates it if one of them accepts",
                };
                (meaning, automata.iter().map(|it| translated(model.program, it)).collect())
            }
        };
        Ok(Graph { title: vec![format!("{name}: {description}"), meaning.into()], parts })
    })
}

fn given<'a>(program: &Program, buchi: &Buchi<Term>) -> Part<'a> {
    let set = |index: &usize| format!("{{{index}}}");
    let acceptance = match buchi.sets {
        0 => "every endless run accepts".into(),
        1 => "accepting: infinitely often an edge marked {0}".into(),
        sets => format!("accepting: infinitely often an edge of each of {{0}} to {{{}}}", sets - 1),
    };
    let mut part =
        Part { title: vec![acceptance], initial: buchi.initial.clone(), ..Part::default() };
    for (source, transitions) in buchi.states.iter().enumerate() {
        part.nodes.push(Node { label: Label::Lines(vec![source.to_string()]), role: Role::Plain });
        part.links.extend(transitions.iter().map(|transition| {
            let mut label = vec![spell(program, &transition.guard)];
            label.extend(transition.sets.iter().map(set).reduce(|all, set| all + &set));
            Link { source, target: transition.target, label, role: Role::Plain }
        }));
    }
    part
}

fn translated<'a>(program: &Program, streett: &Streett<Term>) -> Part<'a> {
    let spell = |condition| spell(program, condition);
    let justice = streett.justice.iter().map(|p| format!("justice: infinitely often {}", spell(p)));
    let compassion = streett.compassion.iter().map(|[p, q]| {
        format!("compassion: if infinitely often {}, then infinitely often {}", spell(p), spell(q))
    });
    let mut part =
        Part { title: justice.chain(compassion).collect(), initial: vec![0], ..Part::default() };
    for (source, state) in streett.automaton.states.iter().enumerate() {
        let role = if state.accepting { Role::Accepting } else { Role::Plain };
        part.nodes.push(Node { label: Label::Lines(vec![source.to_string()]), role });
        part.links.extend(state.edges.iter().map(|edge| Link {
            source,
            target: edge.target,
            label: vec![spell(&edge.guard)],
            role: Role::Plain,
        }));
    }
    part
}
