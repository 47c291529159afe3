//! Wherever a goal is false, one of its premises is.

use std::collections::HashMap;

use hence_audit::sequent::{Force, Misuse, Rule, Sequent, first_bound};
use hence_logic::fol::{Definition, Expr, Exprs, Op, Sort};

use crate::formulas::{Formulas, Theory, list_sort};
use crate::meaning::{Values, domain, has_model, is_true};

const SEEDS: u64 = 1500;
const RULES_IN_A_ROW: usize = 12;
const SAMPLES: usize = 12;

#[test]
fn each_rule_is_sound() {
    let mut trials = HashMap::<_, usize>::new();
    for seed in 0..SEEDS {
        let mut formulas = Formulas::new(seed, Theory::Shadowing);
        let exprs = formulas.exprs.clone();
        let equation = exprs.equal(formulas.numbers[0], formulas.number(1));
        let facts =
            [formulas.formula(3), formulas.formula(1), formulas.pick(&[equation, Expr::TRUE])];
        let mut goal = Sequent::new(&exprs, facts);
        let variables =
            [&formulas.flags[..], &formulas.numbers, &[formulas.list, formulas.sequence]].concat();
        let mut values = sample(&mut formulas, &variables);
        let [before, after] =
            [&facts, goal.facts()].map(|it| has_model(&exprs, it, &[], &mut values));
        assert_eq!(before, after, "seed {seed}");

        for _ in 0..RULES_IN_A_ROW {
            let rule = random_rule(&mut formulas, &goal);
            let Ok(mut premises) = goal.premises(&exprs, &rule) else { continue };
            premises.iter().for_each(|premise| assert_apart(&exprs, premise));
            let models = check(&mut formulas, &goal, &rule, &premises)
                .unwrap_or_else(|values| panic!("seed {seed}: {rule:?} loses {values:?}"));
            *trials.entry(std::mem::discriminant(&rule)).or_default() += usize::from(models > 0);
            goal = premises.swap_remove(formulas.random.usize(..premises.len()));
        }
    }
    assert_eq!(trials.len(), 9);
    assert!(trials.values().all(|&count| count >= 50), "{trials:?}");
}

fn sample(formulas: &mut Formulas, variables: &[Expr]) -> Values {
    variables
        .iter()
        .map(|&it| (it, formulas.random.i64(domain(formulas.exprs.sort(it), 2))))
        .collect()
}

fn random_rule(formulas: &mut Formulas, goal: &Sequent) -> Rule {
    let (exprs, facts) = (formulas.exprs.clone(), goal.facts());
    let at = formulas.random.usize(..facts.len().max(1));
    let free = [exprs.free_variables(facts.iter().copied()), vec![formulas.list]].concat();
    let variable = formulas.pick(&free);
    match formulas.random.u8(..14) {
        0 | 1 => Rule::Split(at),
        2 | 3 => {
            let bound = facts.get(at).and_then(|&fact| first_bound(&exprs, fact, Force::Universal));
            let term = match bound.map(|it| exprs.sort(it)) {
                Some(Sort::Int) => formulas.number(1),
                // A quantifier that ends up inside itself.
                Some(_) if formulas.random.bool() => facts[at],
                _ => formulas.formula(1),
            };
            Rule::Instantiate(at, vec![term])
        }
        4 | 5 => Rule::Skolemise(at, "k".into()),
        6 => Rule::Cut(formulas.formula(1)),
        7 => Rule::Induct(variable),
        8 | 11 | 12 => Rule::Rewrite { fact: at, is_reversed: formulas.random.bool() },
        9 => Rule::Expand(formulas.recursive),
        10 => Rule::Hide(at),
        _ => Rule::Rename(variable, formulas.pick(&[exprs.copy(variable), free[0]])),
    }
}

/// How many models of the goal were tried, or one that no premise accounts for. Only the variable
/// that the rule is about may change its value.
fn check(
    formulas: &mut Formulas,
    goal: &Sequent,
    rule: &Rule,
    premises: &[Sequent],
) -> Result<usize, Values> {
    let (exprs, mut models) = (formulas.exprs.clone(), 0);
    let mut fixed = exprs.free_variables(goal.facts().iter().copied());
    if let Rule::Cut(_) | Rule::Instantiate(..) = rule {
        fixed = exprs
            .free_variables(premises.iter().flat_map(|it| it.facts()).chain(goal.facts()).copied());
    }
    for _ in 0..SAMPLES {
        let mut values = sample(formulas, &fixed);
        if !goal.facts().iter().all(|&fact| is_true(&exprs, fact, &mut values)) {
            continue;
        }
        models += 1;
        let is_kept = premises.iter().any(|premise| {
            let mut unknowns = exprs.free_variables(premise.facts().iter().copied());
            unknowns.retain(|it| !fixed.contains(it) || matches!(rule, Rule::Induct(x) if x == it));
            has_model(&exprs, premise.facts(), &unknowns, &mut values)
        });
        if !is_kept {
            return Err(values);
        }
    }
    Ok(models)
}

/// No quantifier binds a variable again inside itself.
fn assert_apart(exprs: &Exprs, sequent: &Sequent) {
    for part in exprs.subexpressions(sequent.facts().iter().copied()) {
        let inner = exprs.subexpressions(exprs.operands(part).iter().copied());
        let mut rebound = inner.iter().flat_map(|&it| exprs.bound_by(it));
        assert!(rebound.all(|it| !exprs.bound_by(part).contains(it)));
    }
}

#[test]
fn a_quantifier_that_is_rewritten_into_itself_gets_a_new_variable() {
    let exprs = Exprs::default();
    let (p, x) = (exprs.variable("p", Sort::Bool), exprs.variable("x", Sort::Int));
    let general = exprs.forall(&[x], exprs.or([p, exprs.less(x, exprs.int(0))]));
    let goal = Sequent::new(&exprs, [exprs.and([exprs.equal(p, general), general])]);
    let premises = goal.premises(&exprs, &Rule::Rewrite { fact: 0, is_reversed: false });
    assert_apart(&exprs, &premises.unwrap()[0]);
}

fn misuse(exprs: &Exprs, facts: &[Expr], rule: impl FnOnce(&Sequent) -> Rule) -> Misuse {
    let goal = Sequent::new(exprs, facts.iter().copied());
    goal.premises(exprs, &rule(&goal)).unwrap_err()
}

#[test]
fn near_misses_are_refused() {
    let exprs = Exprs::default();
    let [x, y, z] = ["x", "y", "z"].map(|name| exprs.variable(name, Sort::Int));
    let has_larger = exprs.forall(&[x], exprs.exists(&[y], exprs.less(x, y)));
    let inner = |goal: &Sequent| exprs.bound_by(exprs.operands(goal.facts()[0])[1])[0];
    let refusal =
        |rule: &dyn Fn(&Sequent) -> Rule| misuse(&exprs, &[has_larger, exprs.less(z, x)], rule);

    assert_eq!(refusal(&|goal| Rule::Instantiate(0, vec![inner(goal)])), Misuse::Capture);
    assert_eq!(refusal(&|goal| Rule::Cut(exprs.less(z, inner(goal)))), Misuse::Capture);
    assert_eq!(refusal(&|goal| Rule::Induct(inner(goal))), Misuse::NoVariable);
    assert_eq!(refusal(&|_| Rule::Instantiate(0, vec![z, z])), Misuse::NoUniversal);
    assert_eq!(refusal(&|_| Rule::Instantiate(0, vec![Expr::TRUE])), Misuse::WrongSort);
    // The witness depends on `x`.
    assert_eq!(refusal(&|_| Rule::Skolemise(0, "k".into())), Misuse::NoExistential);
    assert_eq!(refusal(&|_| Rule::Rename(z, x)), Misuse::Capture);
    assert_eq!(refusal(&|_| Rule::Split(2)), Misuse::NoFact);

    // On a side of `<->` a quantifier has both forces.
    let either = exprs.equal(exprs.less(z, x), has_larger);
    assert_eq!(misuse(&exprs, &[either], |_| Rule::Instantiate(0, vec![z])), Misuse::NoUniversal);
}

#[test]
fn induction_needs_a_well_founded_variable() {
    let exprs = Exprs::default();
    let induct = |sort| {
        let [x, y] = ["x", "y"].map(|name| exprs.variable(name, sort));
        misuse(&exprs, &[exprs.equal(x, y)], |_| Rule::Induct(x))
    };
    assert_eq!(induct(Sort::Compound(list_sort(&exprs, true))), Misuse::Coinductive);
    assert_eq!(induct(Sort::Real), Misuse::NotInductive);
    assert_eq!(induct(Sort::Bits(4)), Misuse::NotInductive);

    // `x + 1` would replace only the `x` that is seen.
    let [x, n] = ["x", "n"].map(|name| exprs.variable(name, Sort::Int));
    let hides_x = exprs.declare("f", vec![Sort::Int], Sort::Int);
    exprs.symbol(hides_x).definition.set(Definition { parameters: vec![n], body: x }).unwrap();
    let fact = exprs.equal(exprs.apply(Op::Apply(hides_x), &[exprs.int(0)]), x);
    assert_eq!(misuse(&exprs, &[fact], |_| Rule::Induct(x)), Misuse::NoVariable);
}
