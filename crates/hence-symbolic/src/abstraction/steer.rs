//! What a person needs to refine a graph by hand.

use hence_logic::fol::Expr;
use hence_solvers::smt::Trouble;

use super::{Fact, Refinement, images};

impl Refinement<'_> {
    /// The states of `source` from which a step leads to `target`, or with `is_forward`, those of `target` to which one
    /// leads from `source`. `None` if there is no arc between them.
    pub fn image(
        &mut self,
        source: usize,
        target: usize,
        is_forward: bool,
    ) -> Result<Option<Expr>, Trouble> {
        let (problem, exprs) = (self.problem, &*self.problem.exprs);
        let [from, to] = [source, target].map(|it| &self.graph.nodes[it]);
        let mut cases = Vec::new();
        for arc in from.arcs.iter().filter(|arc| arc.target == Some(target)) {
            let (edge, solver) = (&problem.edges[arc.edge], &mut self.solver);
            cases.push(match is_forward {
                true => images::after(problem, edge, from.assertion(exprs), solver)?,
                false => images::before(problem, edge, to.assertion(exprs), solver)?,
            });
        }
        let here = if is_forward { to } else { from };
        Ok((!cases.is_empty()).then(|| here.evaluator(exprs).apply(exprs.or(cases))))
    }

    /// The facts of `node`, less the predicates that the others settle.
    pub fn essentials(&mut self, node: usize) -> Result<Vec<Fact>, Trouble> {
        let (exprs, mut rest) = (&*self.problem.exprs, self.graph.nodes[node].clone());
        for at in (0..rest.facts.len()).rev() {
            let (term, value) = rest.facts.remove(at);
            let differs = rest.evaluator(exprs).apply(exprs.not(exprs.equal(term, value)));
            let known = rest.residue(exprs, self.problem.known(rest.location));
            let is_predicate = exprs.as_bool(value).is_some() && exprs.as_variable(term).is_none();
            if !is_predicate || self.probe.is_possible(exprs.and([known, differs]))? {
                rest.facts.insert(at, (term, value));
            }
        }
        Ok(rest.facts)
    }
}
