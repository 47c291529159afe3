//! Formulas to those of our own language.
//!
//! In OCRA any two enumerations can be compared, and may have literals in common. Here each keeps its own few
//! values, and an equation between two becomes a disjunction over the literals that they share.

use std::cell::Cell;

use hence_logic::{Diagnostic, Prefix, Span};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::syntax::{Component, Formula, Kind, Port, PortKind, Type};
use crate::language::syntax::{Binary, Bound, Name, Term, TermKind, Window};
use crate::language::{limits, parse};

/// What the formulas of one component can speak of.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    component: &'a Component,
    components: &'a FxHashMap<&'a str, &'a Component>,
    symbols: &'a FxHashSet<&'a str>,
    /// The subcomponent that has the definition which is being written out.
    owner: Option<&'a Name>,
    /// Of the current formula, with the definitions around it written out.
    depth: usize,
    /// Comparisons copy their operands, so a short text can stand for a huge one.
    work: &'a Cell<usize>,
}

enum Meaning<'a> {
    Port(&'a Port),
    /// With the names that it has.
    Define(&'a Formula, Names<'a>),
    Symbol,
}

pub fn term(kind: TermKind, span: Span) -> Term {
    Term { kind: kind.into(), span }
}

pub fn always(body: Term) -> Term {
    let span = body.span;
    term(TermKind::Prefix(Prefix::Always, Window::default(), body), span)
}

/// A name, whatever it means.
pub fn path(formula: &Formula) -> Term {
    let Kind::Name(owner, name) = &*formula.kind else {
        unreachable!("the parser has read a name")
    };
    qualified(owner.as_ref(), name, formula.span)
}

fn qualified(owner: Option<&Name>, name: &Name, span: Span) -> Term {
    let plain = |name: &Name| term(TermKind::Name(name.clone()), name.span);
    owner.map_or_else(
        || plain(name),
        |owner| term(TermKind::Field(plain(owner), name.clone()), span),
    )
}

impl<'a> Names<'a> {
    pub fn of(
        component: &'a Component,
        components: &'a FxHashMap<&'a str, &'a Component>,
        symbols: &'a FxHashSet<&'a str>,
        work: &'a Cell<usize>,
    ) -> Result<Self> {
        if let Some((_, name)) =
            component.subs.iter().find(|it| !components.contains_key(&*it.1.text))
        {
            let message = format!("there is no component `{}`", name.text);
            return Err(name.not_found(message, components.keys().copied()));
        }
        Ok(Self { component, components, symbols, owner: None, depth: 0, work })
    }

    /// Counts one more level of a formula. Each walk does so on a copy of its own.
    fn enter(&mut self, span: Span) -> Result<()> {
        self.depth += 1;
        self.work.set(self.work.get() + 4);
        limits::WORK.check(self.work.get(), span)
    }

    /// Its own, and those of its subcomponents.
    pub fn ports(&self) -> impl Iterator<Item = (Option<&'a Name>, &'a Port)> {
        let subs =
            self.component.subs.iter().map(|(name, ty)| (Some(name), self.components[&*ty.text]));
        let all = [(None, self.component)].into_iter().chain(subs);
        all.flat_map(|(owner, component)| component.ports.iter().map(move |it| (owner, it)))
    }

    fn meaning(&self, owner: &'a Option<Name>, name: &Name) -> Result<Meaning<'a>> {
        // The parser bounds each formula, so only a name can lead deeper. Halving allows for the levels
        // that the names themselves take.
        limits::NESTING.check(self.depth / 2, name.span)?;
        let mut names = *self;
        if let Some(owner) = owner {
            let subs = &self.component.subs;
            let Some((_, ty)) =
                subs.iter().find(|it| it.0.text == owner.text && self.owner.is_none())
            else {
                let message = format!("there is no subcomponent `{}`", owner.text);
                return Err(owner.not_found(message, subs.iter().map(|it| &*it.0.text)));
            };
            (names.component, names.owner) = (self.components[&*ty.text], Some(owner));
        }
        let Component { ports, defines, .. } = names.component;
        if let Some(port) = ports.iter().find(|it| it.name.text == name.text) {
            Ok(Meaning::Port(port))
        } else if let Some((_, body)) = defines.iter().find(|it| it.0.text == name.text) {
            Ok(Meaning::Define(body, names))
        } else if owner.is_none() && self.symbols.contains(&*name.text) {
            Ok(Meaning::Symbol)
        } else {
            let message = format!("`{}` has no port `{}`", names.component.name.text, name.text);
            Err(name.not_found(
                message,
                ports.iter().map(|it| &*it.name.text).chain(self.symbols.iter().copied()),
            ))
        }
    }

    /// What a connection sets.
    pub fn target(&self, target: &'a Formula) -> Result<(Option<&'a Name>, &'a Port)> {
        let Kind::Name(owner, name) = &*target.kind else {
            unreachable!("the parser has read a name")
        };
        match self.meaning(owner, name)? {
            Meaning::Port(port)
                if port.kind
                    != if owner.is_some() { PortKind::Output } else { PortKind::Input } =>
            {
                Ok((owner.as_ref(), port))
            }
            _ => Err(Diagnostic::at(
                target.span,
                "a connection sets an output of its component, or an input of a subcomponent",
            )),
        }
    }

    /// Whether `value` is a port that no connection sets, with the type of the `input`.
    pub fn can_feed(&self, value: &'a Formula, input: &Port) -> bool {
        let Kind::Name(owner, name) = &*value.kind else { return false };
        let Ok(Meaning::Port(source)) = self.meaning(owner, name) else { return false };
        let is_alike = match (&source.ty, &input.ty) {
            (Type::Symbols(a), Type::Symbols(b)) => {
                a.iter().map(|it| &it.text).eq(b.iter().map(|it| &it.text))
            }
            (Type::Range(..), _) => false,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        is_alike
            && input.kind == PortKind::Input
            && source.kind == if owner.is_some() { PortKind::Output } else { PortKind::Input }
    }

    /// Those that `formula` may have as its value, if it is of an enumeration.
    fn literals(mut self, formula: &'a Formula) -> Result<Option<IndexSet<&'a str>>> {
        self.enter(formula.span)?;
        Ok(match &*formula.kind {
            Kind::Name(owner, name) => match self.meaning(owner, name)? {
                Meaning::Port(Port { ty: Type::Symbols(all), .. }) => {
                    Some(all.iter().map(|it| &*it.text).collect())
                }
                Meaning::Port(_) => None,
                Meaning::Define(body, names) => names.literals(body)?,
                Meaning::Symbol => Some([&*name.text].into()),
            },
            Kind::Call(name, operand) if name.text == "next" => self.literals(operand)?,
            Kind::If(_, a, b) => self.literals(a)?.zip(self.literals(b)?).map(|(a, b)| &a | &b),
            _ => None,
        })
    }

    /// That `formula`, which has [literals](Self::literals), has this one.
    fn is(mut self, formula: &'a Formula, literal: &str) -> Result<Term> {
        let span = formula.span;
        self.enter(span)?;
        let kind = match &*formula.kind {
            Kind::Name(owner, name) => match self.meaning(owner, name)? {
                Meaning::Port(Port { ty: Type::Symbols(all), .. })
                    if all.iter().any(|it| it.text == literal) =>
                {
                    TermKind::Is(
                        qualified(owner.as_ref().or(self.owner), name, span),
                        Name { text: literal.into(), span },
                    )
                }
                Meaning::Port(_) => TermKind::Bool(false),
                Meaning::Define(body, names) => return names.is(body, literal),
                Meaning::Symbol => TermKind::Bool(name.text == literal),
            },
            Kind::Call(_, operand) => TermKind::Prime(self.is(operand, literal)?),
            Kind::If(test, a, b) => {
                TermKind::If(self.term(test)?, self.is(a, literal)?, self.is(b, literal)?)
            }
            _ => unreachable!("it has literals"),
        };
        Ok(term(kind, span))
    }

    pub fn equation(&self, a: &'a Formula, b: &'a Formula) -> Result<Term> {
        let span = Span { end: b.span.end.max(a.span.end), ..a.span };
        let kind = match (self.literals(a)?, self.literals(b)?) {
            (Some(left), Some(right)) => {
                let both = |literal: &&str| {
                    Ok(term(TermKind::And(vec![self.is(a, literal)?, self.is(b, literal)?]), span))
                };
                TermKind::Or(left.intersection(&right).map(both).collect::<Result<_>>()?)
            }
            _ if self.is_temporal(a)? || self.is_temporal(b)? => {
                TermKind::Binary(Binary::Iff, self.term(a)?, self.term(b)?)
            }
            _ => TermKind::Binary(Binary::Equal, self.term(a)?, self.term(b)?),
        };
        Ok(term(kind, span))
    }

    fn is_temporal(mut self, formula: &'a Formula) -> Result<bool> {
        self.enter(formula.span)?;
        let any = |all: &[&'a Formula]| {
            all.iter().try_fold(false, |any, it| Ok(any || self.is_temporal(it)?))
        };
        match &*formula.kind {
            Kind::Prefix(..) | Kind::Infix(..) => Ok(true),
            Kind::Name(owner, name)
                if let Meaning::Define(body, names) = self.meaning(owner, name)? =>
            {
                names.is_temporal(body)
            }
            Kind::Not(a) => any(&[a]),
            Kind::And(all) | Kind::Or(all) => any(&Vec::from_iter(all)),
            Kind::Binary(_, a, b) | Kind::If(_, a, b) => any(&[a, b]),
            _ => Ok(false),
        }
    }

    pub fn term(mut self, formula: &'a Formula) -> Result<Term> {
        let span = formula.span;
        self.enter(span)?;
        let all =
            |parts: &'a [Formula]| parts.iter().map(|it| self.term(it)).collect::<Result<_>>();
        let kind = match &*formula.kind {
            &Kind::Bool(value) => TermKind::Bool(value),
            Kind::Number(text) => parse::number(text, span)?,
            Kind::Name(owner, name) => match self.meaning(owner, name)? {
                Meaning::Port(Port { ty: Type::Symbols(_), .. }) | Meaning::Symbol => {
                    return Err(Diagnostic::at(
                        span,
                        "a value of an enumeration can only be compared with another",
                    ));
                }
                Meaning::Port(_) => {
                    return Ok(qualified(owner.as_ref().or(self.owner), name, span));
                }
                Meaning::Define(body, names) => return names.term(body),
            },
            Kind::Not(a) => TermKind::Not(self.term(a)?),
            Kind::Negate(a) => TermKind::Negate(self.term(a)?),
            Kind::And(parts) => TermKind::And(all(parts)?),
            Kind::Or(parts) => TermKind::Or(all(parts)?),
            Kind::Binary(
                relation @ (Binary::Less
                | Binary::AtMost
                | Binary::Equal
                | Binary::AtLeast
                | Binary::Greater),
                a,
                bound,
            ) if let Kind::Call(name, event) = &*a.kind
                && name.text.starts_with("time_") =>
            {
                self.distance(&name.text, event, *relation, bound)?
            }
            Kind::Binary(Binary::Equal, a, b) => return self.equation(a, b),
            Kind::Binary(Binary::Unequal, a, b) => TermKind::Not(self.equation(a, b)?),
            Kind::Binary(operator, a, b) => {
                TermKind::Binary(*operator, self.term(a)?, self.term(b)?)
            }
            Kind::Prefix(operator, a) => {
                TermKind::Prefix(*operator, Window::default(), self.term(a)?)
            }
            Kind::Infix(operator, a, b) => {
                TermKind::Infix(*operator, Window::default(), self.term(a)?, self.term(b)?)
            }
            Kind::In(a, values) => {
                TermKind::Or(values.iter().map(|it| self.equation(a, it)).collect::<Result<_>>()?)
            }
            Kind::If(test, a, b) => TermKind::If(self.term(test)?, self.term(a)?, self.term(b)?),
            Kind::Call(name, operand) => self.call(name, operand, span)?,
        };
        Ok(term(kind, span))
    }

    /// The time to the nearest moment at which `event` is true, the present included. With none it is infinite.
    fn distance(
        &self,
        function: &str,
        event: &'a Formula,
        relation: Binary,
        bound: &'a Formula,
    ) -> Result<TermKind> {
        let (span, operator) =
            (event.span, if function == "time_until" { Prefix::Eventually } else { Prefix::Once });
        let within = |is_included| {
            let to = Some(Bound { distance: self.term(bound)?, is_included });
            Result::Ok(term(
                TermKind::Prefix(operator, Window { to, ..Window::default() }, self.term(event)?),
                span,
            ))
        };
        Ok(match relation {
            Binary::Less | Binary::AtMost => *within(relation == Binary::AtMost)?.kind,
            Binary::Greater | Binary::AtLeast => {
                TermKind::Not(within(relation == Binary::Greater)?)
            }
            _ => TermKind::And(vec![within(true)?, term(TermKind::Not(within(false)?), span)]),
        })
    }

    fn call(&self, name: &Name, operand: &'a Formula, span: Span) -> Result<TermKind> {
        let (now, not) = (|| self.term(operand), |it| term(TermKind::Not(it), span));
        let differs = |[now, same]: [Term; 2]| {
            term(TermKind::Binary(Binary::Unequal, now, term(TermKind::Prime(same), span)), span)
        };
        let next = || now().map(|it| term(TermKind::Prime(it), span));
        Ok(match &*name.text {
            "next" => *next()?.kind,
            "rise" => TermKind::And(vec![not(now()?), next()?]),
            "fall" => TermKind::And(vec![now()?, not(next()?)]),
            "change" => match self.literals(operand)? {
                Some(all) => TermKind::Or(
                    all.iter()
                        .map(|it| Ok(differs([self.is(operand, it)?, self.is(operand, it)?])))
                        .collect::<Result<_>>()?,
                ),
                None => *differs([now()?, now()?]).kind,
            },
            "der" => TermKind::Call(name.clone(), vec![now()?]),
            _ => {
                return Err(Diagnostic::at(
                    span,
                    format!(
                        "`{}` can only be compared with a bound, as in `{0}(e) <= 5`",
                        name.text
                    ),
                ));
            }
        })
    }
}
