//! The finite check of a generalized diagram: each of its fair and accepting paths satisfies the property,
//! whatever values the atoms have within the labels.

use hence_logic::fol::{Expr, Sort, Substitution};
use hence_logic::{Formula, Infix};
use hence_model::system::proof::{Acceptance, Proof};
use hence_model::system::{Choice, Claim, Command, Domain, System, Transition, VariableId};

use super::{Context, Misfit};

pub struct FiniteCheck {
    /// For a diagram, its first variable is the edge that is about to be taken, and the others are the atoms.
    pub system: System,
    pub claim: Claim,
    /// For a diagram, the node from which each edge starts.
    pub sources: Option<Vec<usize>>,
}

impl Context {
    pub(super) fn finite_check(&self, proof: &Proof) -> Result<FiniteCheck, Misfit> {
        let (nodes, atoms) = (&proof.nodes, self.atoms(&proof.nodes)?);
        // Each with its source, its place there, and its target.
        let edges: Vec<(usize, usize, usize)> = (nodes.iter().enumerate())
            .flat_map(|(at, node)| {
                let targets = node.edges.iter().filter_map(|edge| edge.target);
                targets.enumerate().map(move |(place, to)| (at, place, to))
            })
            .collect();
        let mut system = System { name: "diagram".into(), ..System::default() };
        let exprs = &*system.exprs.clone();
        system.declare("edge", Sort::Int, Domain::between(0, edges.len()), None);
        for at in 0..atoms.len() {
            system.declare(&format!("atom{at}"), Sort::Bool, Domain::default(), None);
        }
        let symbols = system.symbols();
        let takes = |wanted: &dyn Fn(usize, usize, usize) -> bool| {
            let chosen = edges.iter().enumerate().filter(|(_, it)| wanted(it.0, it.1, it.2));
            exprs.or(chosen.map(|(edge, _)| exprs.equal(symbols[0], exprs.int(edge))))
        };
        let is_at = |node: usize| takes(&|from, _, _| from == node);
        let letter =
            |atom: Expr| symbols[1 + atoms.iter().position(|&it| it == atom).expect("it is one")];

        for (at, node) in nodes.iter().enumerate() {
            let literal =
                |&(atom, value): &(usize, bool)| exprs.equal(symbols[1 + atom], exprs.bool(value));
            let excluded =
                exprs.or(node.excluded.iter().map(|it| exprs.and(it.iter().map(literal))));
            system.constraints.push(exprs.not(exprs.and([is_at(at), excluded])));
        }
        let choices: Vec<Choice> = (system.variables.iter())
            .map(|it| Choice { symbol: exprs.copy(it.symbol), domain: it.domain.clone() })
            .collect();
        let chosen: Vec<Expr> = choices.iter().map(|it| it.symbol).collect();
        let next = |term| Substitution::zip(exprs, &symbols, &chosen).apply(term);
        let assignments: Vec<_> = (0..).map(VariableId::new).zip(chosen.iter().copied()).collect();
        let command =
            |guard| Command { choices: choices.clone(), guard, assignments: assignments.clone() };
        system.starts.push(command(next(takes(&|from, _, _| nodes[from].is_initial))));
        let moves =
            (0..nodes.len()).map(|at| exprs.and([takes(&|_, _, to| to == at), next(is_at(at))]));
        system.transitions.push(Transition {
            name: "edge".into(),
            text: String::new(),
            span: None,
            command: command(exprs.or(moves)),
            actors: Vec::new(),
            task: None,
        });

        let recurs = |term| Formula::recurring(Formula::Atom(term));
        let answers =
            |request, response| Formula::infix(Infix::Implies, recurs(request), recurs(response));
        for label in self.labels(nodes)? {
            let is_due = takes(&|from, _, _| label.edges.iter().any(|it| it.0 == from));
            let is_taken = takes(&|from, place, _| label.edges.contains(&(from, place)));
            system.assumptions.push(if label.step.is_compassionate() {
                // A run may pay its due at a node where the step labels no edge.
                let elsewhere = exprs.and([exprs.not(is_due), letter(label.step.is_enabled(self))]);
                answers(is_due, exprs.or([is_taken, elsewhere]))
            } else {
                recurs(exprs.implies(is_due, is_taken))
            });
        }
        for acceptance in &proof.acceptance {
            let Acceptance { bad, good, bad_steps, good_steps, .. } = acceptance;
            let [bad, good] = [(bad, bad_steps), (good, good_steps)].map(|(pairs, steps)| {
                takes(&|from, place, to| {
                    pairs.contains(&(from, to)) || steps.contains(&(from, place))
                })
            });
            system.assumptions.push(answers(bad, good));
        }
        let spelled =
            |formula: &Formula<Expr>| formula.substitute(&|&atom| Formula::Atom(letter(atom)));
        system.assumptions.extend(self.known.of_runs.iter().map(spelled));
        let claim =
            Claim::Temporal(spelled(&self.statement.as_ref().expect("it has atoms").formula));
        Ok(FiniteCheck { system, claim, sources: Some(edges.iter().map(|edge| edge.0).collect()) })
    }
}
