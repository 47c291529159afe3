//! The obligations of a certificate, as the head of this folder states them.

use std::collections::{BTreeSet, HashMap};

use hence_logic::Budget;
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::liveness::{Product, Reduced};
use hence_model::system::{Certificate, Claim, Command, Domain, Failure, System};

use super::unrolling::Paths;
use super::{Invariance, Refusal};

const DEEPEST: usize = 10_000;

pub(crate) struct Obligations {
    pub groups: Vec<Group>,
    /// The variables and choices that they mention, and the copies of those.
    pub unknowns: Vec<(Expr, Domain)>,
}

/// Obligations that have the same premises.
pub(crate) struct Group {
    pub premises: Vec<Expr>,
    pub cases: Vec<Case>,
}

/// The premises and the condition imply each of the conclusions.
pub(crate) struct Case {
    pub says: String,
    pub condition: Expr,
    pub conclusions: Vec<Expr>,
}

impl Obligations {
    pub fn of(
        system: &System,
        claim: &Claim,
        certificate: &Certificate,
        budget: &Budget,
    ) -> Result<Self, Refusal> {
        if let (Claim::NonZeno, Some(escapes), None) =
            (claim, &certificate.escapes, &certificate.reduction)
        {
            let lack = system.lack_of(escapes).map_err(Refusal::BadReduction)?;
            return Self::of_census(system, &[lack], certificate, budget);
        }
        let Some(reduction) = &certificate.reduction else {
            let failures = Invariance::of(system, claim).ok_or(Refusal::WrongKind)?.failures;
            return Self::of_census(system, &failures, certificate, budget);
        };
        let Claim::Temporal(formula) = claim else { return Err(Refusal::WrongKind) };
        let (product, added) =
            (Product::for_method(system, formula, &reduction.method), &reduction.added);
        let first = added.get(..product.system.variables.len() - system.variables.len());
        let mut own = renaming(system, first.ok_or(Refusal::StrayLemma)?, &product.system)?;
        let reduced = product.reduce(&reduction.method.clone().map(|term| own.apply(term)));
        let Reduced { system: reduced, failure } = reduced.map_err(Refusal::BadReduction)?;
        let lemmas = renaming(system, added, &reduced)?.all(&certificate.lemmas);
        let certificate = Certificate { lemmas, reduction: None, ..certificate.clone() };
        Self::of_census(&reduced, &[failure], &certificate, budget)
    }

    fn of_census(
        system: &System,
        failures: &[Failure],
        certificate: &Certificate,
        budget: &Budget,
    ) -> Result<Self, Refusal> {
        if certificate.counts.is_empty() {
            return Self::of_invariant(system, failures, certificate, budget);
        }
        let census = system.census(&certificate.counts).map_err(Refusal::BadReduction)?;
        let names = Vec::from_iter(certificate.counts.iter().map(|count| count.symbol));
        let lemmas = renaming(system, &names, &census)?.all(&certificate.lemmas);
        Self::of_invariant(
            &census,
            failures,
            &Certificate { lemmas, ..certificate.clone() },
            budget,
        )
    }

    fn of_invariant(
        system: &System,
        failures: &[Failure],
        &Certificate { ref lemmas, depth, leans_on_goal, .. }: &Certificate,
        budget: &Budget,
    ) -> Result<Self, Refusal> {
        let (exprs, mut paths) = (&*system.exprs, Paths::new(system, failures));
        if !paths.are_conditions_on_states(lemmas) {
            return Err(Refusal::StrayLemma);
        }
        if !(1..=DEEPEST).contains(&depth) {
            return Err(Refusal::BadDepth(DEEPEST));
        }
        let is_absent = |failure: &Failure| exprs.not(system.allows(&failure.command));
        let goal = failures.iter().filter(|_| leans_on_goal).map(is_absent);
        let kept: Vec<Expr> = lemmas.iter().copied().chain(goal).collect();
        let good = exprs.and([system.is_state()].into_iter().chain(kept.iter().copied()));
        let touched = touched_by_each_transition(system, &kept);
        let what = if leans_on_goal { "the lemmas and the property" } else { "the lemmas" };

        let own_choices = paths.own_choices();
        let mut choices = if leans_on_goal { paths.new_choices() } else { own_choices.clone() };
        let starts = system.starts.iter().map(|start| Case {
            says: format!("{what} hold at the start"),
            condition: system.allows(start),
            conclusions: paths.at(&system.result(start), &choices).all(&kept),
        });
        let mut groups = vec![Group { premises: Vec::new(), cases: starts.collect() }];

        let mut state = system.symbols();
        let initial = if depth > 1 { paths.initial() } else { Expr::TRUE };
        let mut premises = Vec::new();
        choices = own_choices;
        for step in 1..=depth {
            let mut now = paths.at(&state, &choices);
            premises.push(now.apply(good));
            if leans_on_goal || step < depth {
                choices = paths.new_choices();
            }
            let when = if step < depth { format!(" as step {step}") } else { String::new() };
            let (mut cases, mut moves) = (Vec::new(), Vec::new());
            for (transition, touched) in system.transitions.iter().zip(&touched) {
                budget.poll()?;
                let result = system.result(&transition.command);
                let is_move = result != paths.symbols;
                let (condition, result) =
                    (now.apply(system.allows(&transition.command)), now.all(&result));
                let says = format!("`{}` keeps {what}{when}", transition.name);
                let conclusions = paths.at(&result, &choices).all(touched);
                cases.push(Case { says, condition, conclusions });
                moves.extend((is_move && step < depth).then_some((condition, result)));
            }
            if step == depth {
                groups.push(Group { premises, cases });
                break;
            }
            groups.push(Group { premises: [&[initial], &premises[..]].concat(), cases });
            let moved;
            (moved, state) = paths.one_of(&moves, step);
            premises.push(moved);
        }

        if !leans_on_goal {
            let safety = failures.iter().map(|failure| Case {
                says: format!("the lemmas rule out \"{}\"", failure.message),
                condition: Expr::TRUE,
                conclusions: vec![is_absent(failure)],
            });
            groups.push(Group { premises: vec![good], cases: safety.collect() });
        }
        Ok(Self { groups, unknowns: paths.unknowns })
    }
}

/// From `names` to the variables that `larger` adds to `system`.
pub(super) fn renaming<'a>(
    system: &'a System,
    names: &[Expr],
    larger: &System,
) -> Result<Substitution<'a>, Refusal> {
    let (exprs, added) = (&system.exprs, &larger.symbols()[system.variables.len()..]);
    let sort = |&it: &Expr| exprs.as_variable(it).map(|_| exprs.sort(it));
    if !names.iter().map(sort).eq(added.iter().map(sort)) {
        return Err(Refusal::StrayLemma);
    }
    Ok(Substitution::zip(exprs, names, added))
}

/// Those of `conditions` that mention a variable which it changes. It cannot make another false.
fn touched_by_each_transition(system: &System, conditions: &[Expr]) -> Vec<Vec<Expr>> {
    let mut users: HashMap<Expr, Vec<usize>> = HashMap::new();
    for (index, &condition) in conditions.iter().enumerate() {
        for variable in system.exprs.free_variables([condition]) {
            users.entry(variable).or_default().push(index);
        }
    }
    let touched = |command: &Command| {
        let changes = command.assignments.iter().map(|&(id, it)| (system.variable(id).symbol, it));
        let users = changes.filter(|(old, new)| old != new).filter_map(|it| users.get(&it.0));
        let indices: BTreeSet<usize> = users.flatten().copied().collect();
        indices.into_iter().map(|index| conditions[index]).collect()
    };
    system.transitions.iter().map(|transition| touched(&transition.command)).collect()
}
