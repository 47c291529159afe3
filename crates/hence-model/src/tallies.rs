//! Variables that only keep count.
//!
//! A *tally* is read only to compute tallies, in ways that cannot fail. So two states that differ
//! only in tallies allow the same moves, with the same errors, to states that again differ only in
//! tallies. A loop that comes back to its start but for these can therefore be repeated for ever,
//! although an `int` that counts its rounds would take four billion of them to come back too.

use hence_logic::{Node, Term};

use crate::{Edge, Program, Query, Scope, State, Statement, VariableId};

#[derive(Clone, Debug)]
pub struct Tallies<'a> {
    program: &'a Program,
    /// By variable: it is no tally.
    matters: Vec<bool>,
}

impl<'a> Tallies<'a> {
    /// Nothing that `watched` reads is a tally.
    pub fn new(program: &'a Program, watched: impl IntoIterator<Item = Term>) -> Self {
        let mut decisive: Vec<Term> = watched.into_iter().chain([program.at_rest]).collect();
        // By variable: those that its values are computed from.
        let mut sources = vec![Vec::new(); program.variables.len()];
        let edges =
            || program.templates.iter().flat_map(|it| &it.locations).flat_map(|it| &it.edges);
        let scopes =
            program.templates.iter().map(|template| &template.locals).chain([&program.globals]);
        decisive.extend(program.templates.iter().map(|template| template.provided));
        decisive.extend(
            edges()
                .flat_map(|Edge { guard, action, .. }| action.terms().into_iter().chain([*guard])),
        );
        for statement in
            edges().flat_map(|edge| &edge.body).chain(scopes.flat_map(Scope::statements))
        {
            match *statement {
                Statement::Assign { variable, ref indices, value }
                    if fits(program, variable, value) =>
                {
                    decisive.extend(indices);
                    sort_operands(program, value, &mut decisive, &mut |source| {
                        sources[variable.index()].push(source)
                    });
                }
                _ => decisive.extend(statement.terms()),
            }
        }

        let mut matters = vec![false; program.variables.len()];
        let mut pending = Vec::new();
        program.terms.visit_symbols(decisive, |query, _| {
            if let Query::Read(id) | Query::Remote(id) = *query {
                pending.push(id);
            }
        });
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut matters[id.index()], true) {
                pending.extend(&sources[id.index()]);
            }
        }
        Self { program, matters }
    }

    /// The state with every tally set to 0.
    pub fn forget(&self, state: &State) -> State {
        let mut state = state.clone();
        let locals =
            state.processes.iter_mut().map(|process| (Some(process.template), &mut process.locals));
        for (owner, values) in locals.chain([(None, &mut state.globals)]) {
            for &id in
                self.program.scope(owner).variables.iter().filter(|id| !self.matters[id.index()])
            {
                let variable = self.program.variable(id);
                values[variable.offset..][..variable.size()].fill(0);
            }
        }
        state
    }
}

fn fits(program: &Program, variable: VariableId, value: Term) -> bool {
    matches!(*program.terms.node(value), Node::Wrap(range, _) if program.variable(variable).domain.range.includes(range))
}

/// Splits a value into the variables that only flow into it, and the terms that might make it fail.
fn sort_operands(
    program: &Program,
    term: Term,
    decisive: &mut Vec<Term>,
    flows: &mut impl FnMut(VariableId),
) {
    match program.terms.node(term) {
        Node::Apply(Query::Read(id), indices) => {
            flows(*id);
            decisive.extend(indices);
        }
        Node::Arithmetic(op, [dividend, divisor]) if op.divides() => {
            decisive.push(*divisor);
            sort_operands(program, *dividend, decisive, flows);
        }
        node @ (Node::Arithmetic(..) | Node::Wrap(..)) => {
            node.operands()
                .iter()
                .for_each(|&operand| sort_operands(program, operand, decisive, flows));
        }
        _ => decisive.push(term),
    }
}
