//! Values, and the names that some of them have.

use hence_logic::fol::{Compound, Expr, IBig, Op, RBig, Sort, UBig, Value};
use hence_logic::smtlib::Named;

use super::{Audience, Labels, Level, Notation, Phrase};

/// A fraction that needs more digits after the point is written as a quotient.
const MOST_PLACES: usize = 6;

impl<'a> Labels<'a> {
    pub fn name(self, value: &RBig) -> Option<&'a str> {
        let value = i64::try_from(value.numerator()).ok()?;
        match self {
            Self::Counter(process) => {
                Some(&process.locations.get(usize::try_from(value).ok()?)?.name)
            }
            Self::Members(domain) => Some(&domain.members.iter().find(|each| each.0 == value)?.1),
        }
    }

    /// Each value with its name, if all have one.
    fn all(self) -> Option<Vec<(i64, &'a str)>> {
        match self {
            Self::Counter(process) => {
                Some((0..).zip(process.locations.iter().map(|each| &*each.name)).collect())
            }
            Self::Members(domain) => {
                let values = domain.values(Sort::Int, domain.members.len())?;
                let named = |value: &Value| {
                    let number = value.as_number()?;
                    Some((i64::try_from(number.numerator()).ok()?, self.name(number)?))
                };
                values.iter().map(named).collect()
            }
        }
    }
}

impl Notation<'_> {
    pub(super) fn value(&mut self, value: &Value, sort: Sort) -> Phrase {
        let exprs = self.exprs;
        let text = match (value, sort, exprs.as_compound(sort)) {
            (Value::Bool(value), ..) => value.to_string(),
            (Value::Number(number), ..) => return self.number(number, sort),
            (Value::Array(array), _, Some(&Compound::Array { index, element })) => {
                let default = self.value(&array.default, element).1;
                let mut text = format!("[_: {} :: {default}]", self.sort(index));
                for (key, value) in &array.exceptions {
                    let (key, value) = (self.value(key, index).1, self.value(value, element).1);
                    text += &format!("[{key} := {value}]");
                }
                text
            }
            (Value::Sequence(items), _, Some(&Compound::Sequence(element))) => {
                let items: Vec<_> = items.iter().map(|item| self.value(item, element).1).collect();
                format!("[{}]", items.join(", "))
            }
            (Value::Data(at, values), Sort::Compound(id), _) => {
                let fields = values.iter().zip(&exprs.constructors(id)[*at].fields);
                let fields: Vec<_> = fields.map(|(it, field)| self.value(it, field.1).1).collect();
                let name = self.name(Named::Constructor(id, *at));
                if fields.is_empty() { name } else { format!("{name}({})", fields.join(", ")) }
            }
            _ => unreachable!("a value is of its sort"),
        };
        (Level::Atom, text)
    }

    pub(super) fn number(&self, number: &RBig, sort: Sort) -> Phrase {
        let is_exact = self.audience == Audience::Reader;
        let (top, bottom) = (number.numerator(), number.denominator());
        let level = if *top < IBig::ZERO { Level::Minus } else { Level::Atom };
        let power = |places| UBig::from(10u8).pow(places);
        let places = (1..=MOST_PLACES).find(|&places| (power(places) % bottom).is_zero());
        match (sort, places) {
            (Sort::Bits(width), _) if is_exact => (Level::Atom, format!("bits[{width}]({top})")),
            _ if number.is_int() && !(is_exact && sort == Sort::Real) => (level, top.to_string()),
            (_, Some(places)) => {
                let (sign, size) =
                    if level == Level::Minus { ("-", -top) } else { ("", top.clone()) };
                let digits = (size * (power(places) / bottom)).to_string();
                let digits = format!("{digits:0>width$}", width = places + 1);
                let (whole, fraction) = digits.split_at(digits.len() - places);
                (level, format!("{sign}{whole}.{fraction}"))
            }
            (_, None) => (Level::Product, format!("{top}.0 / {bottom}")),
        }
    }

    /// A comparison of a variable with a number, as the named values for which it is `truth`.
    pub(super) fn labelled(&mut self, op: &Op, a: Expr, b: Expr, truth: bool) -> Option<Phrase> {
        let exprs = self.exprs;
        let (variable, number) = if exprs.is_literal(a) { (b, a) } else { (a, b) };
        let (labels, number) = (*self.labels.get(&variable)?, exprs.as_number(number)?);
        let (names, is_among) = if *op == Op::Equal {
            (vec![labels.name(number)?], truth)
        } else {
            let (mut inside, mut outside) = (Vec::new(), Vec::new());
            for (value, name) in labels.all()? {
                let pair =
                    [a, b].map(|side| if side == variable { exprs.int(value) } else { side });
                let holds = exprs.apply(op.clone(), &pair) == exprs.bool(truth);
                if holds { &mut inside } else { &mut outside }.push(name);
            }
            if inside.is_empty() || outside.is_empty() {
                return Some((Level::Atom, outside.is_empty().to_string()));
            }
            if inside.len() <= outside.len() { (inside, true) } else { (outside, false) }
        };
        let names: Vec<String> = names.into_iter().map(|name| self.spell(name)).collect();
        let phrase = match (labels, &names[..]) {
            (Labels::Counter(process), [only]) => {
                (Level::Atom, format!("{}@{only}", self.spell(&process.name)))
            }
            (Labels::Counter(process), _) => {
                (Level::Atom, format!("{}@({})", self.spell(&process.name), names.join(" | ")))
            }
            (Labels::Members(_), [only]) => {
                let sign = if is_among { "==" } else { "!=" };
                return Some((
                    Level::Comparison,
                    format!("{} {sign} {only}", self.variable(variable)),
                ));
            }
            (Labels::Members(_), _) => (
                Level::Comparison,
                format!("{} in {{{}}}", self.variable(variable), names.join(", ")),
            ),
        };
        Some(if is_among { phrase } else { super::operators::negation(phrase) })
    }
}
