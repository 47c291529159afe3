//! Terms of an instance: a map becomes a table of variables, and a quantifier a list of cases.

use std::ops::RangeInclusive;

use hence_logic::fol::{
    Compound, Constraint, Expr, Exprs, IBig, Op, RBig, Relation, Sort, Substitution, deeper,
};
use hence_model::system::Domain;
use rustc_hash::FxHashMap;

/// A quantifier or a choice with more values is not written out.
const MOST_CASES: usize = 64;

/// The variable for each list of keys.
pub(super) type Table = Vec<(Vec<Expr>, Expr)>;

pub(super) struct Expander<'a> {
    exprs: &'a Exprs,
    /// Puts numbers for the constants that give the size.
    pub sizes: Substitution<'a>,
    pub tables: FxHashMap<Expr, Table>,
    /// All keys of any map, and one more at each end to stand for the numbers that are none.
    window: RangeInclusive<i64>,
    /// Keys that may be bad, and at which a map then has any element, as it has in the open system.
    pub strays: Vec<Expr>,
    images: FxHashMap<Expr, Expr>,
    elements: FxHashMap<(Expr, Vec<Expr>), Expr>,
}

impl<'a> Expander<'a> {
    pub fn new(exprs: &'a Exprs, sizes: Substitution<'a>, window: RangeInclusive<i64>) -> Self {
        let (tables, strays, images, elements) = Default::default();
        Self { exprs, sizes, tables, window, strays, images, elements }
    }

    pub fn term(&mut self, term: Expr) -> Expr {
        let sized = self.sizes.apply(term);
        self.expand(sized)
    }

    /// `domain`, narrowed by the bounds that `condition` plainly sets on the integer `variable`. One that
    /// lacks some, and is a key in `uses`, is taken to be in the window.
    pub fn narrowed(
        &mut self,
        variable: Expr,
        domain: &Domain,
        condition: Expr,
        uses: &[Expr],
    ) -> Domain {
        let (exprs, condition, mut domain) =
            (self.exprs, self.sizes.apply(condition), domain.clone());
        for part in
            exprs.conjuncts(condition).into_iter().filter_map(|it| Constraint::of(exprs, it))
        {
            let Constraint { linear, relation } = part.normalised(exprs);
            if linear.terms.keys().eq([&variable]) && relation == Relation::AtMost {
                let constant = linear.constant.numerator().clone();
                match linear.coefficient(variable) > RBig::ZERO {
                    true => domain.high = domain.high.into_iter().chain([-constant]).min(),
                    false => domain.low = domain.low.into_iter().chain([constant]).max(),
                }
            }
        }
        if self.is_key(variable, uses) {
            domain.low.get_or_insert(IBig::from(*self.window.start()));
            domain.high.get_or_insert(IBig::from(*self.window.end()));
        }
        domain
    }

    pub fn is_key(&self, variable: Expr, uses: &[Expr]) -> bool {
        let exprs = self.exprs;
        exprs.subexpressions(uses.iter().copied()).into_iter().any(|part| {
            matches!(exprs.op(part), Op::Select | Op::Store)
                && exprs.operands(part)[1] == variable
                && self.table_under(exprs.operands(part)[0]).is_some()
        })
    }

    /// The values of an integer in `domain`, if they are few.
    pub fn cases(&self, domain: &Domain) -> Option<Vec<Expr>> {
        let values = domain.values(Sort::Int, MOST_CASES)?;
        values.iter().map(|value| self.exprs.literal(value, Sort::Int)).collect()
    }

    /// The element of `array` at `keys`, which are terms of the instance already.
    pub fn element(&mut self, array: Expr, keys: &[Expr]) -> Expr {
        let Some((&key, inner)) = keys.split_first() else { return self.expand(array) };
        if let Some(&known) = self.elements.get(&(array, keys.to_vec())) {
            return known;
        }
        let exprs = self.exprs;
        let element = deeper(|| match (exprs.op(array), exprs.operands(array)) {
            (Op::Constant(_), &[element]) => self.element(element, inner),
            (Op::Select, &[outer, at]) => {
                let keys = [&[self.expand(at)], keys].concat();
                self.element(outer, &keys)
            }
            (Op::Store, &[rest, at, element]) => {
                let is_here = exprs.equal(self.expand(at), key);
                exprs.ite(is_here, self.element(element, inner), self.element(rest, keys))
            }
            (Op::Ite, &[test, a, b]) => {
                exprs.ite(self.expand(test), self.element(a, keys), self.element(b, keys))
            }
            _ => match self
                .tables
                .get(&array)
                .and_then(|table| look_up(exprs, table, keys, &self.strays))
            {
                Some(element) => element,
                None => exprs.select(self.expand(array), keys),
            },
        });
        self.elements.insert((array, keys.to_vec()), element);
        element
    }

    fn expand(&mut self, term: Expr) -> Expr {
        if let Some(&known) = self.images.get(&term) {
            return known;
        }
        let exprs = self.exprs;
        let image = deeper(|| match (exprs.op(term), exprs.operands(term)) {
            _ if let Some(table) = self.tables.get(&term) => whole(exprs, table, exprs.sort(term)),
            (Op::Select, &[array, key]) => {
                let key = self.expand(key);
                self.element(array, &[key])
            }
            (Op::Equal, &[a, b])
                if let Some(keys) = self.keys_of(a).or_else(|| self.keys_of(b)) =>
            {
                exprs.and(
                    keys.iter().map(|it| exprs.equal(self.element(a, it), self.element(b, it))),
                )
            }
            (Op::Forall | Op::Exists, _) if let Some(cases) = self.written_out(term) => cases,
            (_, operands) => {
                let operands = Vec::from_iter(operands.iter().map(|&it| self.expand(it)));
                exprs.rebuild(term, &operands)
            }
        });
        self.images.insert(term, image);
        image
    }

    /// With cases for the first variable of the quantifier that has few values.
    fn written_out(&mut self, quantifier: Expr) -> Option<Expr> {
        let (exprs, op) = (self.exprs, self.exprs.op(quantifier));
        let (&body, variables) = exprs.operands(quantifier).split_last()?;
        let matters = if *op == Op::Forall { exprs.not(body) } else { body };
        let (variable, values) =
            variables.iter().filter(|&&it| exprs.sort(it) == Sort::Int).find_map(|&variable| {
                let domain = self.narrowed(variable, &Domain::default(), matters, &[body]);
                Some((variable, self.cases(&domain)?))
            })?;
        let rest = variables.iter().copied().filter(|&it| it != variable).chain([body]);
        let rest = exprs.apply(op.clone(), &Vec::from_iter(rest));
        let case = |value| self.expand(Substitution::new(exprs, [(variable, value)]).apply(rest));
        let cases = values.into_iter().map(case);
        Some(if *op == Op::Forall { exprs.and(cases) } else { exprs.or(cases) })
    }

    /// If `term` is a whole map.
    fn keys_of(&self, term: Expr) -> Option<Vec<Vec<Expr>>> {
        let map =
            self.table_under(term).filter(|&it| self.exprs.sort(it) == self.exprs.sort(term))?;
        Some(self.tables[&map].iter().map(|cell| cell.0.clone()).collect())
    }

    /// The map of which `array` is a changed copy, or a row.
    fn table_under(&self, mut array: Expr) -> Option<Expr> {
        while !self.tables.contains_key(&array) {
            array = match (self.exprs.op(array), self.exprs.operands(array)) {
                (Op::Select | Op::Store, &[inner, ..]) | (Op::Ite, &[.., inner]) => inner,
                _ => return None,
            };
        }
        Some(array)
    }
}

/// A bad key is in no set. For another map it is a run-time error, so any element will do.
fn look_up(exprs: &Exprs, table: &Table, keys: &[Expr], strays: &[Expr]) -> Option<Expr> {
    let last = table.last().filter(|it| it.0.len() <= keys.len())?;
    let otherwise = match exprs.sort(last.1) {
        sort if keys.iter().any(|key| strays.contains(key)) => exprs.variable("outside", sort),
        Sort::Bool => Expr::FALSE,
        _ => last.1,
    };
    let element = table.iter().rfold(otherwise, |rest, (own, cell)| {
        exprs.ite(exprs.and(keys.iter().zip(own).map(|(&a, &b)| exprs.equal(a, b))), *cell, rest)
    });
    Some(exprs.select(element, &keys[last.0.len()..]))
}

/// The array that has the variables of `table` at their keys.
fn whole(exprs: &Exprs, table: &Table, sort: Sort) -> Expr {
    fn blank(exprs: &Exprs, sort: Sort) -> Expr {
        match (sort, exprs.as_compound(sort)) {
            (Sort::Bool, _) => Expr::FALSE,
            (_, None) => exprs.number(0, sort),
            (_, Some(&Compound::Array { element, .. })) => {
                exprs.apply(Op::Constant(sort), &[blank(exprs, element)])
            }
            (_, Some(_)) => exprs.variable("unused", sort),
        }
    }
    fn store(exprs: &Exprs, array: Expr, keys: &[Expr], element: Expr) -> Expr {
        let Some((&key, inner)) = keys.split_first() else { return element };
        exprs.apply(
            Op::Store,
            &[array, key, store(exprs, exprs.select(array, &[key]), inner, element)],
        )
    }
    table.iter().fold(blank(exprs, sort), |array, (keys, cell)| store(exprs, array, keys, *cell))
}
