//! The forms of terms: literals, binders, annotations and calls.

use super::limits::{self, MOST_BITS};
use super::{Annotation, Function, Result, Scope, list, name, pairs};
use crate::fol::{Compound, Expr, Op, RBig, Sort, Substitution, UBig};
use crate::smtlib::{Sexp, SexpKind};

/// Annotations that only steer a solver.
const HINTS: [&str; 5] = [":pattern", ":no-pattern", ":weight", ":qid", ":skolemid"];

impl Scope {
    pub fn term(&mut self, sexp: &Sexp) -> Result<Expr> {
        let items = match &sexp.kind {
            SexpKind::List(items) => items,
            SexpKind::Symbol(name) => return self.call(name, sexp, Vec::new(), sexp),
            SexpKind::Number(digits) => return self.number(digits, sexp),
            SexpKind::Text(_) => return Err(sexp.error("strings are not supported")),
            SexpKind::Keyword(_) => return Err(sexp.error("expected a term")),
        };
        let Some((head, rest)) = items.split_first() else {
            return Err(sexp.error("expected a term"));
        };
        match rest {
            [bindings, body] if head.is_word("let") => {
                let mut bound = Vec::new();
                for (name, value) in pairs(list(bindings, "bindings")?, "(name term)")? {
                    bound.push((name, self.term(value)?));
                }
                self.within(&bound, |scope| scope.term(body))
            }
            [binders, body] if head.is_word("forall") => self.quantify(Op::Forall, binders, body),
            [binders, body] if head.is_word("exists") => self.quantify(Op::Exists, binders, body),
            [subject, cases] if head.is_word("match") => self.cases(subject, cases),
            [term, attributes @ ..] if head.is_word("!") => self.annotate(term, attributes),
            _ if head.is_word("_") || head.is_word("as") => self.qualified(sexp, Vec::new(), sexp),
            _ if head.is_word("lambda") => Err(head.error("`lambda` is not supported")),
            _ if ["let", "forall", "exists", "match"].iter().any(|word| head.is_word(word)) => {
                Err(sexp.error(format!("`{}` takes two parts", name(head)?)))
            }
            _ => {
                let arguments = rest.iter().map(|each| self.term(each)).collect::<Result<_>>()?;
                match head.as_symbol() {
                    Some(name) => self.call(name, head, arguments, sexp),
                    None => self.qualified(head, arguments, sexp),
                }
            }
        }
    }

    pub fn term_of(&mut self, sexp: &Sexp, sort: Sort) -> Result<Expr> {
        let term = self.term(sexp)?;
        self.expect(term, sort, sexp)
    }

    fn expect(&mut self, term: Expr, sort: Sort, at: &Sexp) -> Result<Expr> {
        let term = self.widen(term, sort);
        if self.exprs.sort(term) == sort {
            return Ok(term);
        }
        let (wanted, found) = (self.sort_name(sort), self.sort_name(self.exprs.sort(term)));
        Err(at.error(format!("expected a term of sort `{wanted}`, but this one is `{found}`")))
    }

    fn number(&mut self, text: &str, at: &Sexp) -> Result<Expr> {
        limits::check(text.len(), MOST_BITS + 2, "digits in a number", at)?;
        let (digits, radix, sort, places) = match text.split_at_checked(2) {
            Some(("#b", digits)) => (digits.into(), 2, Sort::Bits(digits.len() as u32), 0),
            Some(("#x", digits)) => (digits.into(), 16, Sort::Bits(4 * digits.len() as u32), 0),
            _ => match text.split_once('.') {
                Some((whole, part)) => (format!("{whole}{part}"), 10, Sort::Real, part.len()),
                None => (text.into(), 10, Sort::Int, 0),
            },
        };
        let value =
            natural(&digits, radix).ok_or_else(|| at.error(format!("`{text}` is not a number")))?;
        let value = RBig::from_parts(value.into(), UBig::from(10u8).pow(places));
        self.admit(self.exprs.number(value, sort), at)
    }

    fn quantify(&mut self, quantifier: Op, binders: &Sexp, body: &Sexp) -> Result<Expr> {
        let bindings = self.binders(list(binders, "variables")?)?;
        let inner = self.within(&bindings, |scope| scope.term_of(body, Sort::Bool))?;
        let operands: Vec<Expr> = bindings.iter().map(|each| each.1).chain([inner]).collect();
        self.admit(self.exprs.apply(quantifier, &operands), body)
    }

    fn cases(&mut self, subject: &Sexp, cases: &Sexp) -> Result<Expr> {
        let (exprs, value) = (self.exprs.clone(), self.term(subject)?);
        let id = match exprs.sort(value) {
            Sort::Compound(id) if !exprs.constructors(id).is_empty() => id,
            _ => return Err(subject.error("`match` needs a term of a datatype")),
        };
        let constructors = exprs.constructors(id);
        let (mut branches, mut is_covered) = (Vec::new(), vec![false; constructors.len()]);
        for case in list(cases, "cases")? {
            let Some([pattern, body]) = case.as_list() else {
                return Err(case.error("expected `(pattern term)`"));
            };
            let (head, names) =
                pattern.as_list().and_then(<[_]>::split_first).unwrap_or((pattern, &[]));
            let word = name(head)?;
            let mut bindings = Vec::new();
            let test = match constructors.iter().position(|each| each.name == word) {
                Some(at) if constructors[at].fields.len() == names.len() => {
                    for (field, each) in names.iter().enumerate() {
                        let part = exprs.apply(Op::Field(id, at, field), &[value]);
                        bindings.push((name(each)?, part));
                    }
                    is_covered[at] = true;
                    exprs.apply(Op::Test(id, at), &[value])
                }
                None if names.is_empty() => {
                    bindings.push((word, value));
                    is_covered.fill(true);
                    Expr::TRUE
                }
                _ => return Err(pattern.error("this pattern fits no constructor")),
            };
            branches.push((test, self.within(&bindings, |scope| scope.term(body))?));
        }
        match branches.pop() {
            Some((_, last)) if !is_covered.contains(&false) => {
                branches.into_iter().try_rfold(last, |otherwise, (test, then)| {
                    self.operator("ite", cases, vec![test, then, otherwise], cases)
                })
            }
            _ => Err(cases.error("these cases leave out a constructor")),
        }
    }

    fn annotate(&mut self, inner: &Sexp, attributes: &[Sexp]) -> Result<Expr> {
        let term = self.term(inner)?;
        let mut attributes = attributes.iter().peekable();
        while let Some(attribute) = attributes.next() {
            let SexpKind::Keyword(keyword) = attribute.kind else {
                return Err(attribute.error("expected a keyword, such as `:named`"));
            };
            let value = attributes.next_if(|next| !matches!(next.kind, SexpKind::Keyword(_)));
            let text = match value.map(|value| &value.kind) {
                Some(SexpKind::Symbol(text) | SexpKind::Number(text)) => Some(text.to_string()),
                _ => None,
            };
            match (keyword, value) {
                // A name is global, so it cannot stand for a term with bound variables.
                (":named", Some(name)) if self.bound == 0 => {
                    self.bind(self.new_name(name)?, term);
                }
                _ if keyword == ":named" || HINTS.contains(&keyword) => {}
                _ => self.annotations.push(Annotation {
                    term,
                    term_bytes: inner.bytes.clone(),
                    keyword: keyword.into(),
                    value: text,
                    bytes: attribute.bytes.start..value.unwrap_or(attribute).bytes.end,
                }),
            }
        }
        Ok(term)
    }

    /// `(_ name indices)` or `(as name sort)`, applied to `arguments`.
    fn qualified(&mut self, head: &Sexp, mut arguments: Vec<Expr>, at: &Sexp) -> Result<Expr> {
        match head.as_list() {
            Some([mark, word, indices @ ..]) if mark.is_word("_") => {
                self.indexed(word, indices, arguments, at)
            }
            Some([mark, word, sort]) if mark.is_word("as") => {
                let (name, sort) = (name(word)?, self.sort(sort)?);
                let term = match (name, self.exprs.as_compound(sort), &mut arguments[..]) {
                    ("const", Some(&Compound::Array { element, .. }), [value]) => {
                        *value = self.widen(*value, element);
                        self.build(name, Op::Constant(sort), &arguments, at)?
                    }
                    ("seq.empty", ..) => self.build(name, Op::Empty(sort), &arguments, at)?,
                    _ => self.call(name, word, arguments, at)?,
                };
                self.expect(term, sort, at)
            }
            _ => Err(head.error("expected the name of a function")),
        }
    }

    fn call(
        &mut self,
        name: &str,
        head: &Sexp,
        mut arguments: Vec<Expr>,
        at: &Sexp,
    ) -> Result<Expr> {
        let exprs = self.exprs.clone();
        let function = match self.locals.get(name).and_then(|terms| terms.last()) {
            Some(&body) => Function::Macro { parameters: Vec::new(), body },
            None => match (self.functions.get(name), name.strip_prefix('-')) {
                (Some(function), _) => function.clone(),
                // Not standard, but common.
                (None, Some(digits))
                    if digits.starts_with(|c: char| c.is_ascii_digit()) && arguments.is_empty() =>
                {
                    let size = self.number(digits, at)?;
                    return Ok(exprs.scale(-1, size));
                }
                _ => return self.operator(name, head, arguments, at),
            },
        };
        let sorts: Vec<Sort> = match &function {
            Function::Macro { parameters, .. } => {
                parameters.iter().map(|&each| exprs.sort(each)).collect()
            }
            &Function::Operator(Op::Apply(id)) => exprs.symbol(id).parameters.clone(),
            &Function::Operator(Op::Construct(id, case)) => {
                exprs.constructors(id)[case].fields.iter().map(|field| field.1).collect()
            }
            Function::Operator(_) => Vec::new(),
        };
        for (argument, &sort) in arguments.iter_mut().zip(&sorts) {
            *argument = self.widen(*argument, sort);
        }
        match function {
            Function::Operator(op) => self.build(name, op, &arguments, at),
            _ if !arguments.iter().map(|&each| exprs.sort(each)).eq(sorts) => {
                Err(self.misfit(name, &arguments, at))
            }
            Function::Macro { body, .. } if arguments.is_empty() => Ok(body),
            Function::Macro { parameters, body } => {
                let parts = exprs.subexpressions([body]);
                self.spend(parts.len(), at)?;
                // Each quantifier of the result gets variables of its own.
                let bound = parts.iter().flat_map(|&part| exprs.bound_by(part));
                let copies = bound.map(|&variable| (variable, exprs.copy(variable)));
                let pairs = parameters.into_iter().zip(arguments).chain(copies);
                let mut substitution = Substitution::new(&exprs, pairs);
                // Part by part, so that no folded number grows far past the limit.
                let mut image = body;
                for part in parts {
                    image = self.admit(substitution.apply(part), at)?;
                }
                Ok(image)
            }
        }
    }
}

pub(super) fn natural(digits: &str, radix: u32) -> Option<UBig> {
    let is_plain = digits.chars().all(|c| c.is_digit(radix));
    is_plain.then(|| UBig::from_str_radix(digits, radix).ok())?
}
