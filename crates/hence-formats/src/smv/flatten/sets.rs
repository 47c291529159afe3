//! Sets, as lists of alternatives. A `case` over sets is a list of `case`s over their members, so
//! assigning a set takes one small choice and no guard.

use hence_logic::fol::{Expr, Exprs, IBig, Sort};
use hence_logic::{Diagnostic, Span};
use hence_model::system::Domain;
use indexmap::IndexSet;

use super::Flattener;
use super::values::{Value, lookup};
use crate::smv::{Result, limits};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Set {
    /// At least one, and the ends of each range are among them.
    members: Vec<Value>,
    /// Of integers. In some states a range may be empty.
    ranges: Vec<[Expr; 2]>,
}

impl Set {
    fn of(value: &Value) -> Self {
        match value {
            Value::Set(set) => Self::clone(set),
            _ => Self { members: vec![value.clone()], ranges: Vec::new() },
        }
    }

    pub fn range(exprs: &Exprs, low: IBig, high: IBig) -> Value {
        let has_inside = &high - &low > IBig::ONE;
        let ends = [low, high].map(|end| exprs.int(end));
        Self::gathered(ends.map(Value::Number), has_inside.then_some(ends))
    }

    pub fn union(parts: &[Value], span: Span) -> Result<Value> {
        let sets: Vec<Self> = parts.iter().map(Self::of).collect();
        let size = sets.iter().map(|it| it.members.len() + it.ranges.len()).sum();
        limits::ELEMENTS.check(size, span)?;
        let members = sets.iter().flat_map(|it| it.members.iter().cloned());
        Ok(Self::gathered(members, sets.iter().flat_map(|it| it.ranges.iter().copied())))
    }

    fn gathered(
        members: impl IntoIterator<Item = Value>,
        ranges: impl IntoIterator<Item = [Expr; 2]>,
    ) -> Value {
        let members = IndexSet::<_>::from_iter(members).into_iter().collect();
        let ranges = IndexSet::<_>::from_iter(ranges).into_iter().collect();
        Value::Set(Self { members, ranges }.into())
    }

    /// Each member of a set, or the value itself.
    pub fn list(exprs: &Exprs, value: &Value, span: Span) -> Result<Vec<Value>> {
        let Self { mut members, ranges } = Self::of(value);
        for range in ranges {
            let [Some(low), Some(high)] = range.map(|end| exprs.as_number(end)) else {
                return Err(Diagnostic::at(
                    span,
                    "a range under a condition is not supported here",
                ));
            };
            let length = (high - low).numerator().max(&IBig::ZERO).try_into().unwrap_or(usize::MAX);
            limits::ROUNDS.check(length, span)?;
            members.extend((1..length).map(|at| Value::Number(exprs.add(range[0], exprs.int(at)))));
        }
        Ok(members)
    }
}

impl Flattener<'_> {
    pub(super) fn choose_set(
        &mut self,
        test: Expr,
        a: &Value,
        b: &Value,
        span: Span,
    ) -> Result<Value> {
        let (exprs, a, b) = (self.exprs, Set::of(a), Set::of(b));
        let mut members = Vec::new();
        for at in 0..a.members.len().max(b.members.len()) {
            let [x, y] = [&a, &b].map(|it| it.members.get(at).unwrap_or(&it.members[0]));
            members.push(self.choose(test, x, y, span)?);
        }
        let empty = [exprs.int(1), exprs.int(0)];
        let ranges = (0..a.ranges.len().max(b.ranges.len())).map(|at| {
            let [x, y] = [&a, &b].map(|it| it.ranges.get(at).unwrap_or(&empty));
            [0, 1].map(|end| exprs.ite(test, x[end], y[end]))
        });
        Ok(Set::gathered(members, ranges))
    }

    /// `in`, which for a set on the left is inclusion.
    pub(super) fn is_in(&mut self, part: &Value, whole: &Value, span: Span) -> Result<Expr> {
        let (exprs, whole) = (self.exprs, Set::of(whole));
        let mut all = Vec::new();
        for value in Set::list(exprs, part, span)? {
            let listed = whole.members.iter().map(|member| self.equal(&value, member, span));
            let mut ways: Vec<Expr> = listed.collect::<Result<_>>()?;
            for &[low, high] in &whole.ranges {
                let Some(number) = self.symbolic(&value, span)?.number else { break };
                let is_number = self.equal(&value, &Value::Number(number), span)?;
                ways.push(exprs.and([
                    is_number,
                    exprs.at_most(low, number),
                    exprs.at_most(number, high),
                ]));
            }
            all.push(exprs.or(ways));
        }
        Ok(exprs.and(all))
    }

    /// A term that can be each of the values, coded for this cell, and the condition that its type
    /// lacks one of them.
    pub(super) fn pick(&mut self, value: &Value, cell: usize, span: Span) -> Result<[Expr; 2]> {
        let (exprs, set, layout) = (self.exprs, Set::of(value), self.cells[cell].layout.clone());
        let (mut codes, mut misfits) = (IndexSet::<Expr>::default(), Vec::new());
        for member in &set.members {
            let [code, misfit] = self.encode(member, &layout, span)?;
            codes.insert(code);
            misfits.push(misfit);
        }
        for &[low, high] in &set.ranges {
            let is_inside = |gap| exprs.and([exprs.at_most(low, gap), exprs.at_most(gap, high)]);
            misfits.extend(layout.gaps().map(|gap| is_inside(exprs.int(gap))));
        }
        let is_listed = |it| exprs.literal(it, layout.sort).is_some_and(|it| codes.contains(&it));
        let all = layout.domain.values(layout.sort, codes.len());
        let name = self.cells[cell].name.clone();
        let code = if codes.len() == 1 && set.ranges.is_empty() {
            codes[0]
        } else if all.as_ref().is_some_and(|all| all.iter().all(is_listed)) {
            self.choice(&name, layout.sort, layout.domain)
        } else if !set.ranges.is_empty() {
            let any = self.choice(&name, layout.sort, layout.domain);
            exprs.ite(self.is_in(&self.held(any, cell), value, span)?, any, codes[0])
        } else {
            let name = format!("alternative for {}", self.cells[cell].name);
            let at = self.choice(&name, Sort::Int, Domain::between(0, codes.len() - 1));
            let rows = codes.iter().enumerate().skip(1).map(|(at, &code)| (exprs.int(at), code));
            lookup(exprs, at, rows, codes[0])
        };
        Ok([code, exprs.or(misfits)])
    }
}
