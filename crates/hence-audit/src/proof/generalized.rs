//! The conditions under which every run that counts has a fair and accepting path through a generalized
//! diagram, whose labels it satisfies.
//!
//! 1. Initiation: the start lies in an initial node.
//! 2. Consecution: each step follows an edge. No loop goes without saying.
//! 3. Enabled and helpful: a step that labels an edge from a node is enabled in it, and follows such an edge.
//! 4. Acceptance and bound: ranks drop on bad edges, are not negative before those, and rise only on good ones.
//!    A bad edge that is named with its step is followed by that step alone. Where a step could follow several
//!    edges again and again, the path takes them in turns.
//! 5. Labelling: the atoms have none of the values that a node excludes.

use hence_logic::fol::Expr;
use hence_model::system::proof::{Acceptance, Node, Proof};

use super::context::Draft;
use super::helpful::FairStep;
use super::ranks::{are_alike, compare, mapped};
use super::{Condition, Context, Misfit, Premise};

/// A fair step, and the edges that it labels.
pub(super) struct Label {
    pub text: String,
    pub step: FairStep,
    /// Each as a node and a place among its edges.
    pub edges: Vec<(usize, usize)>,
}

impl Context {
    /// What the labels of nodes speak of: the atoms of the property and the lemmas, and then for each
    /// compassionate step on an edge, that it is enabled.
    pub fn atoms(&self, nodes: &[Node]) -> Result<Vec<Expr>, Misfit> {
        let formula =
            &self.statement.as_ref().ok_or("an invariant needs no `generalized_diagram`")?.formula;
        let formulas = [formula].into_iter().chain(&self.known.of_runs);
        let labels = self.labels(nodes)?;
        let strong = labels.iter().map(|it| &it.step).filter(|step| step.is_compassionate());
        let mut atoms = Vec::new();
        for atom in
            formulas.flat_map(|it| it.atoms()).copied().chain(strong.map(|it| it.is_enabled(self)))
        {
            self.require_state(atom)?;
            atoms.extend((!atoms.contains(&atom)).then_some(atom));
        }
        Ok(atoms)
    }

    pub(super) fn labels(&self, nodes: &[Node]) -> Result<Vec<Label>, Misfit> {
        let mut labels: Vec<Label> = Vec::new();
        for (at, node) in nodes.iter().enumerate() {
            for (place, edge) in node.edges.iter().enumerate() {
                let Some(named) = &edge.step else { continue };
                let (text, step) = (named.text.clone(), self.fair_step(named)?);
                if !step.terms().all(|term| self.is_rigid(term)) {
                    return Err(format!("on an edge, the index of `{text}` must be constant"));
                }
                match labels.iter_mut().find(|label| label.step == step) {
                    Some(label) => label.edges.push((at, place)),
                    None => labels.push(Label { text, step, edges: vec![(at, place)] }),
                }
            }
        }
        Ok(labels)
    }

    pub(super) fn generalized(&self, proof: &Proof) -> Result<Vec<Condition>, Misfit> {
        let (exprs, nodes) = (self.exprs(), &proof.nodes);
        nodes.iter().try_for_each(require_fit)?;
        let (assertions, atoms, labels) =
            (self.assertions(nodes)?, self.atoms(nodes)?, self.labels(nodes)?);
        let inside =
            |draft, at: usize| Draft::at_node(draft, at, &nodes[at].name).given([assertions[at]]);
        // Each target comes with the condition under which it may be taken.
        let arrives = |mut draft: Draft, targets: &[(usize, Expr)], says| {
            let mut cases = Vec::new();
            for &(to, is_open) in targets.iter().filter(|it| it.1 != Expr::FALSE) {
                draft.watch(&format!("`{}`", nodes[to].name), assertions[to]);
                cases.push(exprs.and([is_open, draft.after(assertions[to])]));
            }
            draft.shows(vec![exprs.or(cases)], says)
        };
        let initial = (0..nodes.len()).filter(|&at| nodes[at].is_initial);
        let initial = Vec::from_iter(initial.map(|at| (at, Expr::TRUE)));
        let mut conditions: Vec<Condition> = (self.at_each_start(Premise::Initiation))
            .map(|draft| arrives(draft, &initial, "the start lies in an initial node".into()))
            .collect();
        let may_follow = |edge: (usize, usize), transition| {
            if !self.is_for(&nodes[edge.0].edges[edge.1], transition) {
                Expr::FALSE
            } else if proof.acceptance.iter().any(|it| it.bad_steps.contains(&edge)) {
                self.is_label(&labels, edge, transition)
            } else {
                Expr::TRUE
            }
        };
        for (at, node) in nodes.iter().enumerate() {
            let (name, all) =
                (&node.name, Vec::from_iter(node.edges.iter().filter_map(|it| it.target)));
            for (index, transition) in self.system.transitions.iter().enumerate() {
                let says = format!("`{}` follows an edge from `{name}`", transition.name);
                let targets =
                    all.iter().enumerate().map(|it| (*it.1, may_follow((at, it.0), index)));
                conditions.push(arrives(
                    inside(self.over_a_step(Premise::Consecution, index), at),
                    &Vec::from_iter(targets),
                    says,
                ));
            }
            for Label { text, step, edges } in &labels {
                let own = Vec::from_iter(
                    edges.iter().filter(|it| it.0 == at).map(|it| (all[it.1], Expr::TRUE)),
                );
                if own.is_empty() {
                    continue;
                }
                let conclusions = vec![step.is_enabled(self), step.is_one_task(self)];
                let says = format!("`{text}` is one step, and is enabled in `{name}`");
                conditions
                    .push(inside(self.in_a_state(Premise::Enabled), at).shows(conclusions, says));
                for index in 0..self.system.transitions.len() {
                    let is_taken = step.is_taken_by(self, index);
                    if is_taken != Expr::FALSE {
                        let draft =
                            inside(self.over_a_step(Premise::Helpful, index), at).given([is_taken]);
                        let says = format!("`{text}` follows an edge from `{name}` that it labels");
                        conditions.push(arrives(draft, &own, says));
                    }
                }
            }
            let literal =
                |&(atom, value): &(usize, bool)| exprs.equal(atoms[atom], exprs.bool(value));
            let label = node.excluded.iter().map(|it| exprs.not(exprs.and(it.iter().map(literal))));
            let draft = inside(self.in_a_state(Premise::Labelling), at);
            conditions.push(draft.shows(label.collect(), format!("`{name}` implies its label")));
        }
        for acceptance in &proof.acceptance {
            conditions.extend(self.acceptance(nodes, &assertions, &labels, acceptance)?);
        }
        Ok(conditions)
    }

    /// That `transition`, with its choices, is the step that labels `edge`.
    fn is_label(&self, labels: &[Label], edge: (usize, usize), transition: usize) -> Expr {
        let own = labels.iter().find(|label| label.edges.contains(&edge));
        own.map_or(Expr::FALSE, |label| label.step.is_taken_by(self, transition))
    }

    fn acceptance(
        &self,
        nodes: &[Node],
        assertions: &[Expr],
        labels: &[Label],
        Acceptance { bad, good, bad_steps, good_steps, ranks }: &Acceptance,
    ) -> Result<Vec<Condition>, Misfit> {
        let (exprs, mut conditions) = (self.exprs(), Vec::new());
        for (at, node) in nodes.iter().enumerate() {
            let name = &node.name;
            if !are_alike(exprs, &ranks[0], &ranks[at]) {
                return Err(format!(
                    "in an `acceptance`, `{name}` needs a rank of the type of the others"
                ));
            }
            let is_bounded = self.is_bounded(&ranks[at])?;
            if bad.iter().chain(bad_steps).any(|edge| edge.0 == at) {
                let draft =
                    self.in_a_state(Premise::Bound).at_node(at, name).given([assertions[at]]);
                let says = format!("the rank of `{name}` is bounded");
                conditions.push(draft.shows_each("the bound", is_bounded, says));
            }
            let mut targets: Vec<usize> =
                node.edges.iter().filter_map(|edge| edge.target).collect();
            targets.sort_unstable();
            targets.dedup();
            for (index, transition) in self.system.transitions.iter().enumerate() {
                let mut draft = self.over_a_step(Premise::Acceptance, index).at_node(at, name);
                let mut conclusions = Vec::new();
                for &to in &targets {
                    let rank =
                        compare(exprs, &ranks[at], &mapped(&ranks[to], |it| draft.after(it)));
                    let is_among = |pairs: &[(usize, usize)], steps: &[(usize, usize)]| {
                        let own = steps
                            .iter()
                            .filter(|it| it.0 == at && node.edges[it.1].target == Some(to));
                        let is_step = own.map(|&edge| self.is_label(labels, edge, index));
                        exprs.or(is_step.chain([exprs.bool(pairs.contains(&(at, to)))]))
                    };
                    let (is_bad, is_good) = (is_among(bad, bad_steps), is_among(good, good_steps));
                    let (needed, complaint) = match is_bad {
                        Expr::FALSE => (exprs.or([is_good, rank.never_rises]), "rises on the"),
                        _ => (
                            exprs.ite(is_bad, rank.drops, exprs.or([is_good, rank.never_rises])),
                            "does not drop on the bad",
                        ),
                    };
                    let conclusion = exprs.implies(draft.after(assertions[to]), needed);
                    draft.note(
                        conclusion,
                        format!("the rank {complaint} edge to `{}`", nodes[to].name),
                    );
                    conclusions.push(conclusion);
                }
                let says = format!("`{}` respects the ranks from `{name}`", transition.name);
                conditions.push(draft.given([assertions[at]]).shows(conclusions, says));
            }
        }
        Ok(conditions)
    }
}

fn require_fit(node: &Node) -> Result<(), Misfit> {
    let misfits = [
        (!node.indices.is_empty(), "an index"),
        (!node.rank.is_empty(), "a rank outside `acceptance`"),
        (node.helpful.is_some(), "a helpful step; it labels edges, as in `to a by step`"),
        (node.phase.is_some(), "a phase"),
        (node.edges.iter().any(|edge| edge.target.is_none()), "an edge to `goal`"),
    ];
    match misfits.iter().find(|it| it.0) {
        Some((_, what)) => {
            Err(format!("in a generalized diagram, `{}` cannot have {what}", node.name))
        }
        None => Ok(()),
    }
}
