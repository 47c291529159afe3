//! The premises of each rule. This file transcribes the table of the module.

use hence_logic::fol::{Compound, Expr, Exprs, Op, Sort, Substitution, SymbolId};

use super::binders::{Force, first_bound, opened, refreshed, with_definitions};
use super::{Misuse, Rule, Sequent};

impl Sequent {
    /// Sequents from which this one follows.
    pub fn premises(&self, exprs: &Exprs, rule: &Rule) -> Result<Vec<Self>, Misuse> {
        let fact = |at: usize| self.facts.get(at).copied().ok_or(Misuse::NoFact);
        let replacing = |at: usize, new: Expr| {
            let mut facts = self.facts.clone();
            facts[at] = new;
            facts
        };
        let adding = |new: Expr| [&self.facts[..], &[new]].concat();
        let premises = match *rule {
            Rule::Split(at) => {
                cases(exprs, fact(at)?)?.into_iter().map(|case| replacing(at, case)).collect()
            }
            Rule::Instantiate(at, ref terms) => {
                let instance = terms.iter().try_fold(fact(at)?, |fact, &term| {
                    let force = Force::Universal;
                    let variable = first_bound(exprs, fact, force).ok_or(Misuse::NoUniversal)?;
                    let term = self.admitted(exprs, term, exprs.sort(variable))?;
                    opened(exprs, fact, force, term).ok_or(Misuse::NoUniversal)
                })?;
                vec![adding(instance)]
            }
            Rule::Skolemise(at, ref name) => {
                let (fact, force) = (fact(at)?, Force::Existential);
                let instance = first_bound(exprs, fact, force).and_then(|variable| {
                    opened(exprs, fact, force, exprs.variable(name, exprs.sort(variable)))
                });
                vec![replacing(at, instance.ok_or(Misuse::NoExistential)?)]
            }
            Rule::Cut(lemma) => {
                let lemma = self.admitted(exprs, lemma, Sort::Bool)?;
                vec![adding(exprs.not(lemma)), adding(lemma)]
            }
            Rule::Induct(variable) => self.induction(exprs, variable)?,
            Rule::Rewrite { fact: at, is_reversed } => {
                let (a, b) = match (exprs.op(fact(at)?), exprs.operands(fact(at)?)) {
                    (Op::Equal, &[a, b]) if is_reversed => (b, a),
                    (Op::Equal, &[a, b]) => (a, b),
                    (Op::Not, &[a]) => (a, Expr::FALSE),
                    _ => (fact(at)?, Expr::TRUE),
                };
                let mut facts = Substitution::new(exprs, [(a, b)]).all(&self.facts);
                facts[at] = self.facts[at];
                vec![self.changed(facts)?]
            }
            Rule::Expand(function) => vec![self.changed(expanded(exprs, &self.facts, function))?],
            Rule::Hide(at) => vec![fact(at).map(|_| replacing(at, Expr::TRUE))?],
            Rule::Rename(variable, new) => {
                self.require_free(exprs, variable)?;
                let is_open = |id| exprs.symbol(id).definition.get().is_none();
                if !exprs.as_variable(new).is_some_and(is_open)
                    || exprs.sort(new) != exprs.sort(variable)
                {
                    return Err(Misuse::WrongSort);
                } else if with_definitions(exprs, &self.facts).contains(&new) {
                    return Err(Misuse::Capture);
                }
                vec![Substitution::new(exprs, [(variable, new)]).all(&self.facts)]
            }
        };
        Ok(premises.into_iter().map(|facts| self.successor(exprs, facts)).collect())
    }

    /// A rule may have put a quantifier inside a copy of itself, so each new fact is refreshed.
    fn successor(&self, exprs: &Exprs, facts: Vec<Expr>) -> Self {
        let mut next = Self { facts: Vec::new() };
        for fact in facts {
            let is_old = self.facts.contains(&fact);
            next.assume(exprs, if is_old { fact } else { refreshed(exprs, fact) });
        }
        next
    }

    /// A term from outside, which must not be captured.
    fn admitted(&self, exprs: &Exprs, term: Expr, sort: Sort) -> Result<Expr, Misuse> {
        let term = refreshed(exprs, if sort == Sort::Real { exprs.real(term) } else { term });
        let bound = exprs.bound_among(&exprs.subexpressions(self.facts.clone()));
        if exprs.free_variables([term]).iter().any(|it| bound.contains(it)) {
            return Err(Misuse::Capture);
        }
        if exprs.sort(term) == sort { Ok(term) } else { Err(Misuse::WrongSort) }
    }

    fn changed(&self, facts: Vec<Expr>) -> Result<Vec<Expr>, Misuse> {
        if facts == self.facts { Err(Misuse::NoChange) } else { Ok(facts) }
    }

    /// It must occur nowhere but in the facts, where a substitution reaches it.
    fn require_free(&self, exprs: &Exprs, variable: Expr) -> Result<(), Misuse> {
        let is_in_definition = |part: Expr| match *exprs.op(part) {
            Op::Apply(id) if let Some(definition) = exprs.symbol(id).definition.get() => {
                part == variable || exprs.subexpressions([definition.body]).contains(&variable)
            }
            _ => false,
        };
        let is_free = exprs.free_variables(self.facts.clone()).contains(&variable)
            && !with_definitions(exprs, &self.facts).into_iter().any(is_in_definition);
        if is_free { Ok(()) } else { Err(Misuse::NoVariable) }
    }

    /// If the facts have a model, they have one in which `x` is least.
    fn induction(&self, exprs: &Exprs, x: Expr) -> Result<Vec<Vec<Expr>>, Misuse> {
        self.require_free(exprs, x)?;
        let at = |value| Substitution::new(exprs, [(x, value)]).all(&self.facts);
        let about_x = exprs.dependents(self.facts.clone(), |part| part == x);
        let hypothesis = |smaller: Expr| {
            let facts = self.facts.iter().zip(at(smaller)).filter(|it| about_x.contains(it.0));
            exprs.or(facts.map(|(_, fact)| exprs.not(fact)))
        };
        let sort = exprs.sort(x);
        let part = |name: &str, sort| exprs.variable(format!("{}_{name}", exprs.name(x)), sort);
        let case = |value: Expr, parts: &[Expr]| -> Vec<Expr> {
            let smaller = parts.iter().filter(|&&part| exprs.sort(part) == sort);
            at(value).into_iter().chain(smaller.map(|&part| hypothesis(part))).collect()
        };
        Ok(match (sort, exprs.as_compound(sort)) {
            (Sort::Int, _) => {
                let (zero, next) = (exprs.int(0), exprs.add(x, exprs.int(1)));
                let base = [at(x), vec![exprs.at_most(x, zero)]];
                vec![base.concat(), [case(next, &[x]), vec![exprs.at_most(zero, x)]].concat()]
            }
            (_, Some(&Compound::Sequence(element))) => {
                let (head, tail) = (part("head", element), part("tail", sort));
                let whole = exprs.apply(Op::Concatenate, &[exprs.apply(Op::Unit, &[head]), tail]);
                vec![case(exprs.apply(Op::Empty(sort), &[]), &[]), case(whole, &[tail])]
            }
            (_, Some(Compound::Data(data))) if data.coinductive => return Err(Misuse::Coinductive),
            (Sort::Compound(id), Some(Compound::Data(_))) => {
                let cases = exprs.constructors(id).iter().enumerate().map(|(tag, constructor)| {
                    let fields =
                        Vec::from_iter(constructor.fields.iter().map(|it| part(&it.0, it.1)));
                    case(exprs.apply(Op::Construct(id, tag), &fields), &fields)
                });
                cases.collect()
            }
            _ => return Err(Misuse::NotInductive),
        })
    }
}

/// Conditions of which one is true if `fact` is.
fn cases(exprs: &Exprs, fact: Expr) -> Result<Vec<Expr>, Misuse> {
    let is_negated = *exprs.op(fact) == Op::Not;
    let formula = exprs.unsigned(fact);
    let signed = |part: Expr| exprs.signed(part, !is_negated);
    let either = |test: Expr, then: Expr, otherwise: Expr| {
        vec![exprs.and([test, signed(then)]), exprs.and([exprs.not(test), signed(otherwise)])]
    };
    Ok(match (exprs.op(formula), exprs.operands(formula), is_negated) {
        (Op::Or, parts, false) | (Op::And, parts, true) => {
            parts.iter().map(|&part| signed(part)).collect()
        }
        (Op::Ite, &[test, then, otherwise], _) => either(test, then, otherwise),
        (Op::Equal, &[a, b], _) if exprs.sort(a) == Sort::Bool => either(a, b, exprs.not(b)),
        _ => return Err(Misuse::NoCases),
    })
}

/// Each call of `function` is unfolded once.
fn expanded(exprs: &Exprs, facts: &[Expr], function: SymbolId) -> Vec<Expr> {
    let images = exprs.images(facts.iter().copied(), |part, operands| {
        let definition = exprs.symbol(function).definition.get()?;
        (*exprs.op(part) == Op::Apply(function)).then(|| {
            let body = refreshed(exprs, definition.body);
            Substitution::zip(exprs, &definition.parameters, operands).apply(body)
        })
    });
    facts.iter().map(|fact| images[fact]).collect()
}
