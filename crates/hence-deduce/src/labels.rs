//! Asks the solver what each node says about the parts of the property.

use hence_audit::proof::{Context, Judge, Misfit, Ruling};
use hence_logic::fol::Expr;
use hence_model::system::proof::Node;

use crate::{GLANCE, Tools};

/// If a node leaves more atoms open, it is not asked which of their values go together.
const MOST_OPEN_ATOMS: usize = 6;

type Cube = Vec<(usize, bool)>;

/// Gives each node of a wait-for diagram the earliest phase that it implies and that its edges allow.
pub(crate) fn add_phases(
    context: &Context,
    nodes: &mut [Node],
    phases: &[Expr],
    tools: Tools,
) -> Result<(), Misfit> {
    let (mut judge, mut options) = (tools.judge(&context.system, GLANCE), Vec::new());
    for node in nodes.iter_mut() {
        let known = [context.background(), vec![context.term(&node.assertion)?]].concat();
        let is_implied = |&at: &usize| judge.follows(&known, &[phases[at]]) == Ruling::Met;
        let implied =
            Vec::from_iter((0..phases.len()).filter(|_| node.phase.is_none()).filter(is_implied));
        node.phase = node.phase.or(implied.first().copied()).or(Some(0));
        options.push(implied);
    }
    loop {
        let edges =
            nodes.iter().flat_map(|node| node.edges.iter().map(|edge| (node.phase, edge.target)));
        let mut moves = edges.filter_map(|(phase, target)| {
            let to = target.filter(|&to| nodes[to].phase < phase)?;
            Some((to, *options[to].iter().find(|&&it| Some(it) >= phase)?))
        });
        let Some((node, later)) = moves.next() else { return Ok(()) };
        nodes[node].phase = Some(later);
    }
}

/// Gives each node of a generalized diagram its label.
pub(crate) fn add_labels(
    context: &Context,
    nodes: &mut [Node],
    tools: Tools,
) -> Result<(), Misfit> {
    let atoms = context.atoms(nodes)?;
    let mut search =
        Search { context, judge: tools.judge(&context.system, GLANCE), atoms, known: Vec::new() };
    for node in nodes {
        search.known = [context.background(), vec![context.term(&node.assertion)?]].concat();
        let mut open = Vec::new();
        for atom in 0..search.atoms.len() {
            match [false, true].into_iter().find(|&value| search.is_impossible(&[(atom, value)])) {
                Some(value) => node.excluded.push(vec![(atom, value)]),
                None => open.push(atom),
            }
        }
        if open.len() <= MOST_OPEN_ATOMS {
            search.extend(Vec::new(), &open, &mut node.excluded);
        }
    }
    Ok(())
}

struct Search<'a> {
    context: &'a Context,
    judge: Judge<'a>,
    atoms: Vec<Expr>,
    known: Vec<Expr>,
}

impl Search<'_> {
    fn is_impossible(&mut self, cube: &[(usize, bool)]) -> bool {
        let exprs = self.context.exprs();
        let literals = cube.iter().map(|&(atom, value)| exprs.signed(self.atoms[atom], value));
        self.judge.follows(&self.known, &[exprs.not(exprs.and(literals))]) == Ruling::Met
    }

    /// Finds the impossible cubes that add values of some first `open` atoms to `cube`.
    fn extend(&mut self, cube: Cube, open: &[usize], impossible: &mut Vec<Cube>) {
        if cube.len() > 1 && self.is_impossible(&cube) {
            impossible.push(cube);
        } else if let Some((&atom, rest)) = open.split_first() {
            for value in [false, true] {
                self.extend([&cube[..], &[(atom, value)]].concat(), rest, impossible);
            }
        }
    }
}
