//! Values, and the names that some of them have.

use hence_logic::fol::{Compound, Expr, IBig, Op, RBig, Sort, UBig, Value};
use hence_logic::smtlib::Named;
use hence_model::system::OpenType;

use super::{Audience, Labels, Level, Notation, Phrase, enclose};

/// A fraction that needs more digits after the point is written as a quotient.
const MOST_PLACES: usize = 6;

impl<'a> Labels<'a> {
    pub fn of_elements(ty: &'a OpenType) -> Option<Self> {
        match &ty.family {
            Some(family) if !ty.locations.is_empty() => Some(Self::Counter(family, &ty.locations)),
            _ => (!ty.domain.members.is_empty()).then_some(Self::Members(&ty.domain)),
        }
    }

    pub fn name(self, value: &RBig) -> Option<&'a str> {
        let value = i64::try_from(value.numerator()).ok()?;
        match self {
            Self::Counter(_, locations) => Some(&locations.get(usize::try_from(value).ok()?)?.name),
            Self::Members(domain) => Some(&domain.members.iter().find(|each| each.0 == value)?.1),
        }
    }

    /// Each value with its name, if all have one.
    fn all(self) -> Option<Vec<(i64, &'a str)>> {
        match self {
            Self::Counter(_, locations) => {
                Some((0..).zip(locations.iter().map(|each| &*each.name)).collect())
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

impl<'a> Notation<'a> {
    pub(super) fn named_value(
        &mut self,
        value: &Value,
        sort: Sort,
        labels: Option<Labels>,
    ) -> String {
        match labels.and_then(|labels| labels.name(value.as_number()?)) {
            Some(name) => self.spell(name),
            None => self.value(value, sort).1,
        }
    }

    /// A map with integers as keys, a row of it or one element, which has this sort and these labels.
    pub(super) fn elements(&mut self, value: &Value, sort: Sort, labels: Option<Labels>) -> String {
        let is_element = matches!(self.exprs.as_compound(sort), Some(Compound::Array { .. }));
        let (Value::Array(array), false) = (value, is_element) else {
            return self.named_value(value, sort, labels);
        };
        let mut text = String::new();
        for (key, value) in &array.exceptions {
            text += &format!(
                "{}: {}, ",
                self.value(key, Sort::Int).1,
                self.elements(value, sort, labels)
            );
        }
        format!("[{text}others: {}]", self.elements(&array.default, sort, labels))
    }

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
        let (labels, number) = (self.labels_of(variable)?, exprs.as_number(number)?);
        // Only a lemma says that the elements of a map are of their type.
        if *op != Op::Equal && exprs.as_variable(variable).is_none() {
            return None;
        }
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
        Some(self.among(variable, labels, &names, is_among))
    }

    /// A disjunction, in which the tests for named values of one term are written together.
    pub(super) fn alternatives(&mut self, parts: &[Expr]) -> Phrase {
        let test = |part: Expr| {
            let &[term, number] = self.parts(part, &Op::Equal)? else { return None };
            let labels = self.labels_of(term)?;
            Some((term, labels, labels.name(self.exprs.as_number(number)?)?))
        };
        let tests = Vec::from_iter(parts.iter().map(|&part| (part, test(part))));
        let groups = tests.chunk_by(|a, b| a.1.zip(b.1).is_some_and(|(a, b)| a.0 == b.0));
        let mut phrases = Vec::from_iter(groups.map(|group| match group[0] {
            (_, Some((term, labels, _))) => {
                let names = Vec::from_iter(group.iter().filter_map(|it| Some(it.1?.2)));
                self.among(term, labels, &names, true)
            }
            (part, None) => self.phrase(part),
        }));
        if phrases.len() == 1 {
            return phrases.remove(0);
        }
        (
            Level::Or,
            Vec::from_iter(phrases.into_iter().map(|it| enclose(it, Level::Or))).join(" || "),
        )
    }

    /// Of a variable, or of an element of a map.
    fn labels_of(&self, term: Expr) -> Option<Labels<'a>> {
        let is_element = self.as_element(term).is_some();
        let variable = if is_element { self.exprs.as_selection(term).0 } else { term };
        self.labels.get(&variable).copied()
    }

    /// That `term` has one of these values, or with `false` that it has none.
    fn among(&mut self, term: Expr, labels: Labels, names: &[&str], is_among: bool) -> Phrase {
        let names = Vec::from_iter(names.iter().map(|name| self.spell(name)));
        let phrase = match (labels, &names[..]) {
            (Labels::Counter(process, _), _) => {
                let keys = self.exprs.as_selection(term).1.into_iter();
                let keys = String::from_iter(keys.map(|key| format!("[{}]", self.phrase(key).1)));
                let place = if let [only] = &names[..] {
                    only.clone()
                } else {
                    format!("({})", names.join(" | "))
                };
                (Level::Atom, format!("{}{keys}@{place}", self.spell(process)))
            }
            (Labels::Members(_), [only]) => {
                let sign = if is_among { "==" } else { "!=" };
                return (Level::Comparison, format!("{} {sign} {only}", self.phrase(term).1));
            }
            (Labels::Members(_), _) => {
                (Level::Comparison, format!("{} in {{{}}}", self.phrase(term).1, names.join(", ")))
            }
        };
        if is_among { phrase } else { super::operators::negation(phrase) }
    }
}
