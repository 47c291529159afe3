//! Properties, in a small core without negation (after IEEE 1800, annex F).

use std::rc::Rc;

use hence_logic::fol::{Expr, Exprs};
use hence_logic::{Diagnostic, Span};

use super::sequences::Sequence;
use crate::verilog::elaborate::scopes::{Meaning, ScopeId};
use crate::verilog::elaborate::{Elaborator, Result, limits, refuse, unsupported};
use crate::verilog::syntax::{Connective, Count, Event, Repetition, Temporal, Term, TermKind};

#[derive(Clone)]
pub enum Property {
    Truth(Expr),
    /// The property holds at the last tick of some match, or of each. If it is strong, the search for matches must end.
    After {
        is_each: bool,
        is_strong: bool,
        sequence: Rc<Sequence>,
        then: Rc<Property>,
    },
    Both(Rc<Property>, Rc<Property>),
    Either(Rc<Property>, Rc<Property>),
    Until {
        is_strong: bool,
        holds: Rc<Property>,
        ends: Rc<Property>,
    },
}

impl Property {
    fn each(sequence: Sequence, then: Self) -> Self {
        Self::After {
            is_each: true,
            is_strong: false,
            sequence: sequence.into(),
            then: then.into(),
        }
    }

    fn matching(sequence: Sequence, is_strong: bool) -> Self {
        match sequence.as_letter() {
            Some(letter) => Self::Truth(letter),
            None => Self::After {
                is_each: false,
                is_strong,
                sequence: sequence.into(),
                then: Self::Truth(Expr::TRUE).into(),
            },
        }
    }

    fn both(self, other: Self) -> Self {
        Self::Both(self.into(), other.into())
    }

    fn either(self, other: Self) -> Self {
        Self::Either(self.into(), other.into())
    }

    fn not(&self, exprs: &Exprs) -> Self {
        match self {
            Self::Truth(letter) => Self::Truth(exprs.not(*letter)),
            Self::After { is_each, is_strong, sequence, then } => Self::After {
                is_each: !is_each,
                is_strong: !is_strong,
                sequence: sequence.clone(),
                then: then.not(exprs).into(),
            },
            Self::Both(a, b) => a.not(exprs).either(b.not(exprs)),
            Self::Either(a, b) => a.not(exprs).both(b.not(exprs)),
            Self::Until { is_strong, holds, ends } => {
                let goes_on = ends.not(exprs);
                Self::Until {
                    is_strong: !is_strong,
                    ends: holds.not(exprs).both(goes_on.clone()).into(),
                    holds: goes_on.into(),
                }
            }
        }
    }

    fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Truth(_) => Vec::new(),
            Self::After { then, .. } => vec![then],
            Self::Both(a, b) | Self::Either(a, b) | Self::Until { holds: a, ends: b, .. } => {
                vec![a, b]
            }
        }
    }

    fn size(&self) -> usize {
        1 + self.operands().into_iter().map(Self::size).sum::<usize>()
    }

    pub fn waits_for_ever(&self) -> bool {
        matches!(self, Self::After { is_each: false, sequence, .. } if sequence.has_loop())
            || self.operands().into_iter().any(Self::waits_for_ever)
    }
}

pub fn fitting<T>(sequence: Option<T>, span: Span) -> Result<T> {
    sequence.ok_or_else(|| Diagnostic::at(span, limits::POSITIONS.exceeded()))
}

/// A term with the scope that its names are in.
pub type Closure = (Term, ScopeId);

impl Elaborator<'_> {
    /// With the condition of its `disable iff`.
    pub(super) fn top_property(
        &mut self,
        term: &Term,
        scope: ScopeId,
    ) -> Result<(Property, Option<Closure>)> {
        let (term, scope) = self.unfolded(term, scope)?;
        match &*term.kind {
            TermKind::Temporal(Temporal::Disabled(condition, body)) => {
                Ok((self.property(body, scope)?, Some((condition.clone(), scope))))
            }
            _ => Ok((self.property(&term, scope)?, None)),
        }
    }

    /// Without the names of sequences and properties on the outside, or a clock, which is taken note of.
    fn unfolded(&mut self, term: &Term, scope: ScopeId) -> Result<Closure> {
        let (callee, arguments) = if let TermKind::Call(callee, all) = &*term.kind {
            (callee, &all[..])
        } else {
            (term, &[][..])
        };
        let (inner, scope) = match (&*term.kind, self.meaning(callee, scope)?) {
            (TermKind::Temporal(Temporal::Clocked(events, body)), _) => {
                self.adopt_clock(events, scope).map(|()| (body.clone(), scope))?
            }
            (_, Some(Meaning::Abbreviation(syntax, home))) => (
                syntax.body.clone(),
                self.abbreviation_scope(syntax, home, arguments, scope, term.span)?,
            ),
            (TermKind::Name(_), Some(Meaning::Argument(inner, scope))) => (inner, scope),
            _ => return Ok((term.clone(), scope)),
        };
        self.nested(term.span, |this| this.unfolded(&inner, scope))
    }

    fn adopt_clock(&mut self, events: &[Event], scope: ScopeId) -> Result<()> {
        let clock = self.clock_of(events, scope)?;
        match self.run.clock.replace(clock) {
            Some(other) if other != clock => {
                Err(unsupported(events[0].signal.span, "a property with a second clock"))
            }
            _ => Ok(()),
        }
    }

    fn letter(&mut self, term: &Term, scope: ScopeId) -> Result<Expr> {
        let (clock, condition) = (self.present_clock(scope)?, self.condition(term, scope)?);
        self.sampled(condition, clock, term.span)
    }

    fn count(
        &mut self,
        Count { least, most }: &Count,
        scope: ScopeId,
    ) -> Result<(usize, Option<usize>)> {
        let mut number = |term: &Term| {
            self.fixed(term, scope)?
                .try_into()
                .or_else(|_| refuse(term.span, "a count must not be negative"))
        };
        match (number(least)?, most.as_ref().map(number).transpose()?) {
            (low, Some(high)) if high < low => refuse(least.span, "this range is empty"),
            both => Ok(both),
        }
    }

    fn property(&mut self, term: &Term, scope: ScopeId) -> Result<Property> {
        let (term, scope) = self.unfolded(term, scope)?;
        let TermKind::Temporal(temporal) = &*term.kind else {
            return self.letter(&term, scope).map(Property::Truth);
        };
        let property = self.nested(term.span, |this| this.temporal(temporal, &term, scope))?;
        limits::FORMULA.check(property.size(), term.span).map(|()| property)
    }

    fn temporal(&mut self, temporal: &Temporal, term: &Term, scope: ScopeId) -> Result<Property> {
        let (exprs, span) = (self.exprs, term.span);
        Ok(match temporal {
            Temporal::Not(inner) => self.property(inner, scope)?.not(exprs),
            // The first match is there just if any is.
            Temporal::FirstMatch(inner) => {
                Property::matching(self.sequence_of(inner, scope)?, false)
            }
            Temporal::Strength(is_strong, inner) => {
                Property::matching(self.sequence_of(inner, scope)?, *is_strong)
            }
            Temporal::If(condition, then, otherwise) => {
                let letter = self.letter(condition, scope)?;
                let otherwise = otherwise
                    .as_ref()
                    .map_or(Ok(Property::Truth(Expr::TRUE)), |it| self.property(it, scope))?;
                Property::each(Sequence::letter(letter), self.property(then, scope)?)
                    .both(Property::each(Sequence::letter(exprs.not(letter)), otherwise))
            }
            &(Temporal::Always { is_strong, ref count, ref body }
            | Temporal::Eventually { is_strong, ref count, ref body }) => {
                let ((least, most), is_each) =
                    (self.count(count, scope)?, matches!(temporal, Temporal::Always { .. }));
                if most.is_none() && is_each == is_strong {
                    return refuse(span, "this operator needs a range with an end");
                }
                let sequence =
                    fitting(Sequence::any(least + 1, most.map(|it| it + 1)), span)?.into();
                Property::After {
                    is_each,
                    is_strong,
                    sequence,
                    then: self.property(body, scope)?.into(),
                }
            }
            &Temporal::Infix(Connective::Suffix { is_late, is_followed }, ref left, ref right) => {
                let mut sequence = self.sequence_of(left, scope)?;
                if is_late {
                    sequence = fitting(sequence.then(&Sequence::letter(Expr::TRUE)), span)?;
                }
                let then = self.property(right, scope)?.into();
                Property::After {
                    is_each: !is_followed,
                    is_strong: is_followed,
                    sequence: sequence.into(),
                    then,
                }
            }
            Temporal::Infix(
                connective @ (Connective::And
                | Connective::Or
                | Connective::Implies
                | Connective::Iff
                | Connective::Until { .. }),
                a,
                b,
            ) => {
                let (a, b) = (self.property(a, scope)?, self.property(b, scope)?);
                match *connective {
                    Connective::And => a.both(b),
                    Connective::Or => a.either(b),
                    Connective::Implies => a.not(exprs).either(b),
                    Connective::Until { is_strong, is_inclusive } => Property::Until {
                        is_strong,
                        ends: if is_inclusive { a.clone().both(b) } else { b }.into(),
                        holds: a.into(),
                    },
                    _ => a.not(exprs).either(b.clone()).both(b.not(exprs).either(a)),
                }
            }
            Temporal::Disabled(..) => return refuse(span, "`disable iff` must come first"),
            _ => Property::matching(self.sequence_of(term, scope)?, false),
        })
    }

    fn sequence_of(&mut self, term: &Term, scope: ScopeId) -> Result<Sequence> {
        let (term, scope) = self.unfolded(term, scope)?;
        let TermKind::Temporal(temporal) = &*term.kind else {
            return self.letter(&term, scope).map(Sequence::letter);
        };
        let sequence = fitting(
            self.nested(term.span, |this| this.compound(temporal, term.span, scope))?,
            term.span,
        )?;
        self.spend(sequence.positions.len(), term.span).map(|()| sequence)
    }

    fn compound(
        &mut self,
        temporal: &Temporal,
        span: Span,
        scope: ScopeId,
    ) -> Result<Option<Sequence>> {
        let exprs = self.exprs;
        Ok(match temporal {
            Temporal::Delay(left, count, right) => {
                let left = left
                    .as_ref()
                    .map_or(Ok(Sequence::letter(Expr::TRUE)), |it| self.sequence_of(it, scope))?;
                let ((least, most), right) =
                    (self.count(count, scope)?, self.sequence_of(right, scope)?);
                let apart = || {
                    left.clone()
                        .then(&Sequence::any(least.saturating_sub(1), most.map(|it| it - 1))?)?
                        .then(&right)
                };
                match (least, most) {
                    (0, Some(0)) => left.fused(&right, exprs),
                    (0, _) => apart().and_then(|it| it.or(&left.fused(&right, exprs)?)),
                    _ => apart(),
                }
            }
            Temporal::Repeat(Repetition::Consecutive, inner, count) => {
                let (inner, (least, most)) =
                    (self.sequence_of(inner, scope)?, self.count(count, scope)?);
                inner.repeated(least, most)
            }
            Temporal::Repeat(repetition, inner, count) => {
                let (letter, (least, most)) =
                    (self.letter(inner, scope)?, self.count(count, scope)?);
                Sequence::letter(exprs.not(letter)).repeated(0, None).and_then(|without| {
                    let hits =
                        without.clone().then(&Sequence::letter(letter))?.repeated(least, most)?;
                    if *repetition == Repetition::Goto { Some(hits) } else { hits.then(&without) }
                })
            }
            Temporal::Infix(
                connective @ (Connective::And
                | Connective::Or
                | Connective::Intersect
                | Connective::Within
                | Connective::Throughout),
                a,
                b,
            ) => {
                let (a, b, any) = (
                    self.sequence_of(a, scope)?,
                    self.sequence_of(b, scope)?,
                    Sequence::any(0, None),
                );
                match connective {
                    Connective::And => a.and(b, exprs),
                    Connective::Or => a.or(&b),
                    Connective::Intersect => a.intersected(&b, exprs),
                    Connective::Throughout => {
                        a.repeated(0, None).and_then(|it| it.intersected(&b, exprs))
                    }
                    _ => {
                        any.and_then(|any| any.clone().then(&a)?.then(&any)?.intersected(&b, exprs))
                    }
                }
            }
            Temporal::FirstMatch(_) => {
                return Err(unsupported(span, "`first_match` in a sequence or before `|->`"));
            }
            _ => return refuse(span, "expected a sequence, and this is a property"),
        })
    }
}
