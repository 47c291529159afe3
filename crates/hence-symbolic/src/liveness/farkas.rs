//! Ranks for a loop that is a polyhedron, by Farkas' lemma (Podelski and Rybalchenko, VMCAI 2004).
//!
//! Where no linear rank exists, it looks for a lexicographic one in phases (Ben-Amram and Genaim, CAV
//! 2017): the first part always drops, each other part does once the one before it is negative, and the
//! last is never negative. Small coefficients are tried first, since they are likely to suit other loops.

use std::collections::BTreeMap;

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Sort};
use hence_solvers::smt::{Solver, Trouble};

const MOST_PHASES: usize = 3;
const TICKS: u64 = 1_000_000;

/// A linear form whose coefficients are real terms. That of `None` is its constant.
type Template = BTreeMap<Option<Expr>, Vec<Expr>>;

/// `variables` has those that a rank may use, each with its symbol at the end of the loop.
pub(super) fn phases(
    exprs: &Exprs,
    rows: &[Constraint],
    variables: &[(Expr, Expr)],
    solver: &mut Solver,
) -> Result<Option<Vec<Linear>>, Trouble> {
    for count in 1..=MOST_PHASES {
        solver.push();
        let found = solve(exprs, rows, variables, count, solver);
        solver.pop();
        if let found @ Some(_) = found? {
            return Ok(found);
        }
    }
    Ok(None)
}

fn solve(
    exprs: &Exprs,
    rows: &[Constraint],
    variables: &[(Expr, Expr)],
    count: usize,
    solver: &mut Solver,
) -> Result<Option<Vec<Linear>>, Trouble> {
    // For each phase, a coefficient for each variable and then a constant.
    let unknown = |_| exprs.variable("c", Sort::Int);
    let phases =
        Vec::from_iter((0..count).map(|_| Vec::from_iter((0..=variables.len()).map(unknown))));
    let add = |template: &mut Template, sign: i8, phase: &[Expr], is_after: bool| {
        let leaves =
            variables.iter().map(|&(before, after)| Some(if is_after { after } else { before }));
        for (leaf, &coefficient) in leaves.chain([None]).zip(phase) {
            template.entry(leaf).or_default().push(exprs.scale(sign, exprs.real(coefficient)));
        }
    };
    for (index, phase) in phases.iter().enumerate() {
        let mut excess = Template::from([(None, vec![exprs.number(1, Sort::Real)])]);
        add(&mut excess, 1, phase, true);
        add(&mut excess, -1, phase, false);
        phases[..index].last().into_iter().for_each(|earlier| add(&mut excess, -1, earlier, false));
        solver.assert(is_never_positive(exprs, rows, excess));
    }
    let mut deficit = Template::new();
    add(&mut deficit, -1, &phases[count - 1], false);
    solver.assert(is_never_positive(exprs, rows, deficit));

    let magnitude = |&it: &Expr| exprs.ite(exprs.less(it, exprs.int(0)), exprs.scale(-1, it), it);
    let sum = |parts: Vec<Expr>| parts.into_iter().fold(exprs.int(0), |sum, it| exprs.add(sum, it));
    let size = sum(phases.iter().flat_map(|it| &it[..variables.len()]).map(magnitude).collect());
    let offset = sum(phases.iter().map(|it| magnitude(&it[variables.len()])).collect());
    let (unknowns, mut values, mut demands) = (phases.concat(), None, Vec::new());
    solver.declare(&unknowns);
    let limits =
        [(Expr::TRUE, &[0][..]), (size, &[1, 2, 3, 5, 8, 20]), (offset, &[0, 1, 4, 16, 128, 1024])];
    for (measure, limits) in limits {
        for &limit in limits {
            demands.push(if measure == Expr::TRUE {
                measure
            } else {
                exprs.at_most(measure, exprs.int(limit))
            });
            if solver.check_within(&demands, TICKS)? == Some(true) {
                values = Some(solver.values(&unknowns)?);
                break;
            } else if values.is_none() {
                return Ok(None);
            }
            demands.pop();
        }
    }
    let numbers: Option<Vec<RBig>> =
        values.into_iter().flatten().map(|it| it?.as_number().cloned()).collect();
    let rank = |numbers: &[RBig]| {
        let terms = variables.iter().zip(numbers).filter(|it| !it.1.is_zero());
        let terms =
            terms.map(|(variable, coefficient)| (variable.0, coefficient.clone())).collect();
        Linear { terms, constant: numbers[variables.len()].clone() }
    };
    Ok(numbers.map(|all| {
        all.chunks(variables.len() + 1).map(rank).filter(|it| !it.terms.is_empty()).collect()
    }))
}

/// That `form` is at most a sum of multiples of the rows, each of which is at most 0.
fn is_never_positive(exprs: &Exprs, rows: &[Constraint], mut form: Template) -> Expr {
    let (zero, mut conditions) = (exprs.number(0, Sort::Real), Vec::new());
    for Constraint { linear, relation } in rows {
        let factor = exprs.variable("lambda", Sort::Real);
        conditions.extend((*relation != Relation::Equal).then(|| exprs.at_most(zero, factor)));
        let terms = linear.terms.iter().map(|(&leaf, coefficient)| (Some(leaf), coefficient));
        for (leaf, coefficient) in terms.chain([(None, &linear.constant)]) {
            form.entry(leaf).or_default().push(exprs.scale(-coefficient, factor));
        }
    }
    conditions.extend(form.into_iter().map(|(leaf, parts)| {
        let rest = exprs.apply(Op::Add, &parts);
        if leaf.is_some() { exprs.equal(rest, zero) } else { exprs.at_most(rest, zero) }
    }));
    exprs.and(conditions)
}
