//! Parts, contracts and faults.

use hence_logic::{Diagnostic, Span};

use super::Parser;
use crate::language::Result;
use crate::language::lexer::Kind;
use crate::language::syntax::parts::*;
use crate::language::syntax::{
    Binary, Binder, Bound, Member, Name, Role, Term, TermKind, Type, Variables, Window,
};

impl Parser<'_> {
    pub(super) fn part(&mut self) -> Result<Member> {
        let (name, index) = (self.name()?, self.closed(":", Self::index)?);
        let system = self.name()?;
        let arguments = self.after("(", |it| it.list(")", Self::term))?.unwrap_or_default();
        let connections = self.after("{", |it| it.list("}", Self::definition))?;
        if connections.is_none() {
            self.expect(";")?;
        }
        let connections = connections.unwrap_or_default();
        Ok(Member::Part(Part { name, index, system, arguments, connections }))
    }

    pub(super) fn conditional(&mut self) -> Result<Member> {
        let (condition, then) = (self.term()?, self.branch_of_members()?);
        let otherwise = self.after("else", |parser| match parser.eat("if") {
            true => Ok(vec![parser.nested(Self::conditional)?]),
            false => parser.branch_of_members(),
        })?;
        Ok(Member::Conditional(Conditional {
            condition,
            then,
            otherwise: otherwise.unwrap_or_default(),
        }))
    }

    fn branch_of_members(&mut self) -> Result<Vec<Member>> {
        self.expect("{")?;
        self.until_brace(|parser| {
            let first = parser.peek();
            if ["contract", "diagnosis", "invariant", "proof", "propagation", "property"]
                .contains(&first.text)
            {
                let error = Diagnostic::at(
                    first.span,
                    format!("`{}` cannot be inside an `if`", first.text),
                );
                return Err(error.with_help("state it outside, with the condition as a premise"));
            }
            parser.member()
        })
    }

    pub(super) fn sync(&mut self, start: Span) -> Result<Member> {
        let (index, first) = (self.index()?, self.closed(",", Self::target)?);
        let actions = [first].into_iter().chain(self.separated(",", Self::target)?).collect();
        Ok(Member::Sync(Sync { index, actions, span: self.since(start) }))
    }

    pub(super) fn contract(&mut self) -> Result<Member> {
        let name = self.closed("{", Self::word)?;
        let (assumptions, guarantees, refiners, probability) = Default::default();
        let mut contract = Contract { name, assumptions, guarantees, refiners, probability };
        while !self.eat("}") {
            if self.eat("assume") {
                contract.assumptions.push(self.term()?);
            } else if self.eat("guarantee") {
                contract.guarantees.push(self.term()?);
            } else if self.eat("refined") {
                self.expect("by")?;
                contract
                    .refiners
                    .get_or_insert_default()
                    .extend(self.separated(",", Self::target)?);
            } else if contract.probability.is_none() && self.eat("probability") {
                contract.probability = Some(self.probability()?);
            } else {
                let what = "`assume`, `guarantee`, `refined by` or `probability`";
                return Err(self.expected_keyword(what, "assume guarantee refined probability"));
            }
            self.expect(";")?;
        }
        Ok(Member::Contract(contract))
    }

    fn probability(&mut self) -> Result<f64> {
        let error = self.expected("a probability from 0 to 1, such as `0.001` or `1e-6`");
        let mut text = String::from(self.advance().text);
        if text.ends_with(['e', 'E']) && self.at("-") && self.ahead(1).kind == Kind::Number {
            text = format!("{text}{}{}", self.advance().text, self.advance().text);
        }
        text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or(error)
    }

    pub(super) fn fault(&mut self, is_transient: bool) -> Result<Member> {
        let name = self.name()?;
        let written = if is_transient { None } else { self.after("=", Self::term)? };
        let probability = self.after("probability", Self::probability)?;
        let term = |kind: TermKind| Term { kind: kind.into(), span: name.span };
        let (itself, mut members) = (|| term(TermKind::Name(name.clone())), Vec::new());
        if written.is_none() {
            let binder = Binder { names: vec![name.clone()], ty: Type::named("bool", name.span) };
            members.push(Member::Variables(Variables::new(Role::Input, binder, None)));
            let stays =
                TermKind::Binary(Binary::Implies, itself(), term(TermKind::Prime(itself())));
            members.extend((!is_transient).then(|| Member::Rely(term(stays))));
        }
        let condition = written.unwrap_or_else(itself);
        Ok(Member::Fault(Fault { name, condition, probability, members }))
    }

    pub(super) fn diagnosis(&mut self) -> Result<Member> {
        let (name, fault) = (self.closed(":", Self::word)?, self.closed("from", Self::term)?);
        let observed = self.separated(",", Self::term)?;
        let to =
            self.after("within", Self::term)?.map(|distance| Bound { distance, is_included: true });
        let (delay, span) = (Window { to, ..Window::default() }, self.since(fault.span));
        Ok(Member::Diagnosis(Diagnosis { name, fault, observed, delay, span }))
    }

    pub(super) fn propagation(&mut self) -> Result<Member> {
        let name = self.closed("{", Self::word)?;
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        while !self.eat("}") {
            let kinds = [("failure", None), ("any", Some(false)), ("all", Some(true))];
            if self.ahead(1).text == "->" {
                edges.push(self.cause()?);
            } else if let Some((_, needs_all)) = kinds.into_iter().find(|it| self.eat(it.0)) {
                nodes.push(Event {
                    name: self.closed(":", Self::word)?,
                    needs_all,
                    condition: self.term()?,
                });
            } else {
                return Err(
                    self.expected_keyword("`failure`, `any`, `all` or an edge", "all any failure")
                );
            }
            self.expect(";")?;
        }
        Ok(Member::Propagation(Propagation { name, nodes, edges }))
    }

    fn cause(&mut self) -> Result<Cause> {
        let (source, target) = (self.closed("->", Self::word)?, self.word()?);
        let (span, Window { from, to, is_point, times, .. }) =
            (self.peek().span, self.window(false)?);
        if is_point || times.is_some() || from.iter().chain(&to).any(|it| !it.is_included) {
            return Err(Diagnostic::at(
                span,
                "the delay of an edge is `[a, b]`, `[<= b]` or `[>= a]`",
            ));
        }
        let starting = |from| Window { from, ..Window::default() };
        let (earliest, latest) = (starting(from), to.map(Some).map(starting));
        Ok(Cause { source, target, earliest, latest, mode: self.after("when", Self::term)? })
    }

    /// The name of a property, which may be that of a part, as in `a[1].safe`.
    pub(super) fn property_name(&mut self) -> Result<Name> {
        let mut name = self.word()?;
        while self.at(".") || self.at("[") {
            name.text += &match self.advance().text {
                "." => format!(".{}", self.word()?.text),
                _ => format!("[{}]", self.closed("]", |parser| Ok(parser.advance().text))?),
            };
        }
        Ok(Name { span: self.since(name.span), ..name })
    }
}
