//! Facts in WS1S, for MONA.
//!
//! WS1S has only natural numbers and finite sets, but integers may be negative and sets infinite.
//! So each quantifier is confined to a *window* of integers, which is wider the deeper the
//! quantifier lies, and MONA may choose the windows. This loses no model of the facts. From the
//! outside in, take each window so wide that it has a witness, or a counterexample, for each of the
//! finitely many values of the variables around it. Then only finitely many integers matter. Cut
//! each set down to those, and shift all so far up that none is negative: `zero` is where 0 lands.
//!
//! A map or a function from integers to integers is a chain of sets, one for each number `c` that
//! it is compared with, of the keys whose value is at most `c`.

use std::collections::{BTreeMap, BTreeSet};

use hence_logic::fol::{
    Compound, Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Sort, Substitution, SymbolId,
    deeper,
};

use super::{Translated, bracketed, identifier, refuse};

/// The automaton for `x + c` has as many states as `c` is large.
const LARGEST: i64 = 1000;

pub(super) fn program(exprs: &Exprs, facts: &[Expr]) -> Translated<String> {
    let (declarations, chains, inner, bound, windows) = Default::default();
    let mut writer = Writer { exprs, declarations, chains, inner, bound, windows };
    let facts = facts.iter().map(|&fact| writer.formula(fact));
    let facts = facts.collect::<Translated<Vec<_>>>()?;

    let mut lines = vec!["ws1s".to_owned(), "var1 zero".into()];
    lines.extend(writer.declarations);
    for depth in 0..writer.windows {
        lines.push(format!("var1 low{depth}, high{depth}"));
        if let Some(outer) = depth.checked_sub(1) {
            lines.push(format!("low{depth} < low{outer} & high{outer} < high{depth}"));
        }
    }
    // Any windows would be sound. These make the quantifiers reach what the facts speak of.
    for Point { base, offset } in writer.inner.iter().filter(|_| writer.windows > 0) {
        lines.push(compared("low0", -offset, "<=", base));
        lines.push(compared(base, *offset, "<=", "high0"));
    }
    for chain in writer.chains.values() {
        lines.extend(
            chain.values().zip(chain.values().skip(1)).map(|(a, b)| format!("{a} sub {b}")),
        );
    }
    Ok(lines.into_iter().chain(facts).chain(["true".into()]).map(|line| line + ";\n").collect())
}

/// A variable of the first order, or `zero`, and a number that is added to it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    base: String,
    offset: i64,
}

struct Writer<'a> {
    exprs: &'a Exprs,
    declarations: BTreeSet<String>,
    chains: BTreeMap<SymbolId, BTreeMap<RBig, String>>,
    /// What the narrowest window must have in it.
    inner: BTreeSet<Point>,
    /// From the outermost.
    bound: Vec<Expr>,
    windows: usize,
}

impl Writer<'_> {
    fn formula(&mut self, expr: Expr) -> Translated<String> {
        let exprs = self.exprs;
        let mut joined =
            |parts: &[Expr], sign: &str| bracketed(parts, sign, |part| self.formula(part));
        match (exprs.op(expr), exprs.operands(expr)) {
            (Op::Bool(value), _) => Ok(value.to_string()),
            (Op::Not, part) => Ok(format!("~{}", joined(part, "")?)),
            (Op::And, parts) => joined(parts, " & "),
            (Op::Or, parts) => joined(parts, " | "),
            (Op::Ite, &[test, a, b]) => {
                joined(&[exprs.implies(test, a), exprs.or([test, b])], " & ")
            }
            (Op::Equal, sides) if exprs.sort(sides[0]) == Sort::Bool => joined(sides, " <=> "),
            (Op::Forall | Op::Exists, [variable, rest @ ..]) => {
                self.quantified(*exprs.op(expr) == Op::Forall, *variable, exprs.rebuild(expr, rest))
            }
            _ if let Some(plainer) = unfolded(exprs, expr) => joined(&[plainer], ""),
            (&Op::Apply(id), []) => self.symbol(id, "var0", "").map(|name| format!("({name})")),
            (Op::Equal, &[a, b]) if is_set(exprs, exprs.sort(a)) => {
                let key = exprs.variable("key", Sort::Int);
                let [a, b] = [a, b].map(|set| exprs.apply(Op::Select, &[set, key]));
                self.quantified(true, key, exprs.equal(a, b))
            }
            _ if let Some((id, key)) = entry(exprs, expr) => {
                let set = self.symbol(id, "var2", "")?;
                self.member(key, &set)
            }
            _ if let Some(constraint) = Constraint::of(exprs, expr) => self.comparison(constraint),
            (Op::Equal, &[a, _]) => {
                refuse(format!("an equation between {}", kind(exprs, exprs.sort(a))))
            }
            _ => refuse(describe(exprs, expr)),
        }
    }

    fn quantified(&mut self, is_forall: bool, variable: Expr, body: Expr) -> Translated<String> {
        let (exprs, depth) = (self.exprs, self.bound.len());
        self.bound.push(variable);
        let body = deeper(|| self.formula(body))?;
        self.bound.pop();
        let name = identifier('x', variable.index(), exprs.name(variable));
        let (word, link) = if is_forall { ("all", "=>") } else { ("ex", "&") };
        match exprs.sort(variable) {
            Sort::Bool => Ok(format!("({word}0 {name}: {body})")),
            Sort::Int => {
                self.windows = self.windows.max(depth + 1);
                let window = format!("low{depth} <= {name} & {name} <= high{depth}");
                Ok(format!("({word}1 {name}: ({window}) {link} {body})"))
            }
            sort => refuse(format!("a quantifier over {}", kind(exprs, sort))),
        }
    }

    /// The name of a bound variable, or of a free symbol, which this declares.
    fn symbol(&mut self, id: SymbolId, order: &str, suffix: &str) -> Translated<String> {
        let (exprs, symbol) = (self.exprs, self.exprs.symbol(id));
        if symbol.definition.get().is_some() {
            return refuse(format!("the recursive function `{}`", symbol.name));
        } else if let Some(it) = self.bound.iter().find(|&&it| exprs.as_variable(it) == Some(id)) {
            return Ok(identifier('x', it.index(), &symbol.name));
        }
        let name = identifier('v', id.index(), &symbol.name) + suffix;
        self.declarations.insert(format!("{order} {name}"));
        Ok(name)
    }

    /// `leaf + offset`, where no leaf is 0.
    fn point(&mut self, leaf: Option<Expr>, offset: &RBig) -> Translated<Point> {
        let small = i64::try_from(offset.numerator()).ok();
        let Some(offset) = small.filter(|it| (-LARGEST..=LARGEST).contains(it)) else {
            return refuse(format!("a number beyond {LARGEST}"));
        };
        let base = match leaf.map(|leaf| (leaf, self.exprs.as_variable(leaf))) {
            None => "zero".into(),
            Some((_, Some(id))) => self.symbol(id, "var1", "")?,
            Some((leaf, None)) => return refuse(describe(self.exprs, leaf)),
        };
        let point = Point { base, offset };
        if !leaf.is_some_and(|leaf| self.bound.contains(&leaf)) {
            self.inner.insert(point.clone());
        }
        Ok(point)
    }

    fn member(&mut self, key: Expr, set: &str) -> Translated<String> {
        let linear = Linear::of(self.exprs, key);
        let (leaf, None) = sides(&linear)? else { return refuse("an index that is subtracted") };
        Ok(match self.point(leaf, &linear.constant)? {
            Point { base, offset: 0 } => format!("({base} in {set})"),
            // MONA's `-` stops at 0, but all that matters can be shifted beyond its reach.
            Point { base, offset } if offset < 0 => format!("({base} - {} in {set})", -offset),
            Point { base, offset } => format!("({base} + {offset} in {set})"),
        })
    }

    fn comparison(&mut self, constraint: Constraint) -> Translated<String> {
        let exprs = self.exprs;
        if !constraint.linear.has_integer_leaves(exprs) {
            return refuse("real numbers");
        }
        let Constraint { linear, relation } = constraint.normalised(exprs);
        let (constant, is_equation) = (&linear.constant, relation == Relation::Equal);
        match sides(&linear)? {
            (None, None) => {
                Ok(Constraint::new(linear.clone(), relation).admits(constant).to_string())
            }
            (Some(leaf), None) if let Some(entry) = entry(exprs, leaf) => {
                let below = self.at_most(entry, -constant)?;
                if !is_equation {
                    return Ok(below);
                }
                Ok(format!("({below} & ~{})", self.at_most(entry, -constant - RBig::ONE)?))
            }
            // The first coefficient of an equation is positive, so this is none.
            (None, Some(leaf)) if let Some(entry) = entry(exprs, leaf) => {
                Ok(format!("~{}", self.at_most(entry, constant - RBig::ONE)?))
            }
            (left, right) => {
                let (a, b) = (self.point(left, constant)?, self.point(right, &-constant)?);
                Ok(compared(&a.base, a.offset, if is_equation { "=" } else { "<=" }, &b.base))
            }
        }
    }

    fn at_most(&mut self, (id, key): (SymbolId, Expr), limit: RBig) -> Translated<String> {
        let set = self.symbol(id, "var2", &format!("_to_{limit}").replace('-', "minus"))?;
        self.chains.entry(id).or_default().insert(limit, set.clone());
        self.member(key, &set)
    }
}

/// `left + offset` against `right`, with no subtraction.
fn compared(left: &str, offset: i64, sign: &str, right: &str) -> String {
    match offset {
        0 => format!("({left} {sign} {right})"),
        1.. => format!("({left} + {offset} {sign} {right})"),
        _ => format!("({left} {sign} {right} + {})", -offset),
    }
}

/// The leaf that is added and the one that is subtracted.
fn sides(linear: &Linear) -> Translated<(Option<Expr>, Option<Expr>)> {
    let with = |factor: RBig| linear.terms.iter().find(|it| *it.1 == factor).map(|it| *it.0);
    let (added, subtracted) = (with(RBig::ONE), with(RBig::NEG_ONE));
    if added.iter().chain(&subtracted).count() < linear.terms.len() {
        return refuse("a sum or a multiple of variables");
    }
    Ok((added, subtracted))
}

/// The map or function that `expr` looks into, with its one integer key.
fn entry(exprs: &Exprs, expr: Expr) -> Option<(SymbolId, Expr)> {
    let (id, key) = match (exprs.op(expr), exprs.operands(expr)) {
        (Op::Select, &[map, key]) => (exprs.as_variable(map)?, key),
        (&Op::Apply(id), &[key]) => (id, key),
        _ => return None,
    };
    (exprs.sort(key) == Sort::Int).then_some((id, key))
}

/// An equivalent of `atom` with one `if`, or one reading of what was written, taken out of it.
fn unfolded(exprs: &Exprs, atom: Expr) -> Option<Expr> {
    let parts = exprs.subexpressions([atom]);
    // What lies under a quantifier cannot be taken out.
    if parts.iter().any(|&part| !exprs.bound_by(part).is_empty()) {
        return None;
    }
    let (part, test, a, b) =
        parts.into_iter().rev().find_map(|part| match (exprs.op(part), exprs.operands(part)) {
            (Op::Ite, &[test, a, b]) => Some((part, test, a, b)),
            (Op::Select, &[map, key]) if *exprs.op(map) == Op::Store => {
                let &[old, at, new] = exprs.operands(map) else { return None };
                Some((part, exprs.equal(at, key), new, exprs.apply(Op::Select, &[old, key])))
            }
            _ => None,
        })?;
    let with = |value| Substitution::new(exprs, [(part, value)]).apply(atom);
    Some(exprs.ite(test, with(a), with(b)))
}

fn is_set(exprs: &Exprs, sort: Sort) -> bool {
    exprs.as_compound(sort) == Some(&Compound::Array { index: Sort::Int, element: Sort::Bool })
}

fn kind(exprs: &Exprs, sort: Sort) -> String {
    match (sort, exprs.as_compound(sort)) {
        _ if is_set(exprs, sort) => "sets".into(),
        (_, Some(Compound::Array { .. })) => "maps".into(),
        (_, Some(Compound::Sequence(_))) => "sequences".into(),
        (_, Some(Compound::Opaque(name))) => format!("values of `{name}`"),
        (_, Some(Compound::Data(data))) => format!("values of `{}`", data.name),
        (Sort::Bits(_), _) => "bit vectors".into(),
        _ => "real numbers".into(),
    }
}

/// Why a term or an atom is beyond WS1S.
fn describe(exprs: &Exprs, expr: Expr) -> String {
    match (exprs.op(expr), exprs.operands(expr)) {
        _ if let Some((id, _)) = entry(exprs, expr) => {
            format!("a value of `{}` that is not compared with a number", exprs.symbol(id).name)
        }
        (&Op::Apply(id), _) => format!("the function `{}`", exprs.symbol(id).name),
        (Op::Multiply | Op::Quotient | Op::Modulo, _) => "multiplication or division".into(),
        (Op::Select, _) => "a map whose key is not one integer".into(),
        (Op::Ite, _) => "a quantifier inside a term".into(),
        (_, operands) => kind(exprs, exprs.sort(*operands.first().unwrap_or(&expr))),
    }
}
