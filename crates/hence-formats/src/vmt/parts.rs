//! Collects what the annotations of a script mark.

use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Op, Sort};
use hence_logic::smtlib::{Annotation, Scope, Sexp, SyntaxError};
use hence_logic::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::temporal::Operators;
use crate::script::Script;
use crate::spelling::one_line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Invariant,
    /// True from some point on.
    Live,
    Ltl,
    /// LTL on finite paths.
    Ltlf,
}

#[derive(Clone, Copy)]
pub struct Marked {
    pub term: Expr,
    pub span: Span,
}

pub struct Property {
    pub name: String,
    pub kind: Kind,
    pub text: String,
    pub body: Marked,
}

pub struct Parts {
    pub exprs: Arc<Exprs>,
    scope: Scope,
    pub operators: Operators,
    /// Each declared variable, in order.
    pub variables: Vec<Marked>,
    pub next: FxHashMap<Expr, Expr>,
    /// Both sides of `next`.
    paired: FxHashSet<Expr>,
    pub inits: Vec<Marked>,
    pub steps: Vec<Marked>,
    pub properties: Vec<Property>,
    names: FxHashSet<String>,
    pub hints: Vec<Expr>,
}

impl Parts {
    pub fn read(script: Script) -> Result<Self> {
        let exprs = Arc::<Exprs>::default();
        let mut scope = Scope::new(exprs.clone());
        let operators = Operators::declare(&mut scope);
        let (variables, next, paired, inits, steps, properties, names, hints) = Default::default();
        let mut parts = Self {
            exprs,
            scope,
            operators,
            variables,
            next,
            paired,
            inits,
            steps,
            properties,
            names,
            hints,
        };
        for command in script.parse()? {
            let goes_on = parts.command(&command);
            if !goes_on.map_err(|error| script.explain(error, &parts.scope))? {
                break;
            }
            for annotation in parts.scope.take_annotations() {
                parts.note(&annotation, script)?;
            }
        }
        for (id, bytes) in parts.scope.declared() {
            if parts.exprs.symbol(*id).parameters.is_empty() {
                let term = parts.exprs.apply(Op::Apply(*id), &[]);
                parts.variables.push(Marked { term, span: script.span(bytes.clone()) });
            }
        }
        Ok(parts)
    }

    /// Whether to go on.
    fn command(&mut self, command: &Sexp) -> std::result::Result<bool, SyntaxError> {
        match command.as_command()? {
            _ if self.scope.command(command)? => {}
            ("exit", _) => return Ok(false),
            ("check-sat", _) => {}
            ("assert", [term]) if self.scope.term(term)? == Expr::TRUE => {}
            ("assert", _) => {
                return Err(command.error("VMT asserts only `true`: use `:init` and `:trans`"));
            }
            (other, _) => return Err(command.error(format!("`{other}` is not a command of VMT"))),
        }
        Ok(true)
    }

    fn note(&mut self, annotation: &Annotation, script: Script) -> Result<()> {
        let (keyword, value) = (&*annotation.keyword, annotation.value.as_deref());
        let span = script.span(annotation.bytes.clone());
        let error = |message: String| Err(Diagnostic::at(span, message));
        let marked = Marked { term: annotation.term, span };
        let (prefix, kind) = match (keyword, value) {
            (":next", Some(name)) => return self.pair(annotation.term, name, span),
            (":next", None) => return error("`:next` needs the name of a variable".into()),
            (":predicate", _) => {
                self.hints.push(annotation.term);
                return Ok(());
            }
            (":init" | ":trans", Some("true") | None) => {
                self.require_condition(marked)?;
                if keyword == ":init" { &mut self.inits } else { &mut self.steps }.push(marked);
                return Ok(());
            }
            (":init" | ":trans", _) => return error(format!("expected `{keyword} true`")),
            (":invar-property", _) => ("invar", Kind::Invariant),
            (":live-property", _) => ("live", Kind::Live),
            (":ltl-property", _) => ("ltl", Kind::Ltl),
            (":ltlf-property", _) => ("ltlf", Kind::Ltlf),
            _ => return error(format!("the annotation `{keyword}` is not supported")),
        };
        let Some(index) = value.and_then(|digits| digits.parse::<u64>().ok()) else {
            return error(format!("`{keyword}` needs a number, such as `{keyword} 0`"));
        };
        let text = one_line(&script.text[annotation.term_bytes.clone()]);
        self.add(Property { name: format!("{prefix}{index}"), kind, text, body: marked })
    }

    /// A next-state variable need not be declared.
    fn pair(&mut self, current: Expr, name: &str, span: Span) -> Result<()> {
        let exprs = &self.exprs;
        let error = |message: String| Err(Diagnostic::at(span, message));
        let Some(id) = exprs.as_variable(current) else {
            return error("only a variable has a `:next`".into());
        };
        let (own, sort) = (exprs.name(current), exprs.sort(current));
        if self.scope.symbol(own) != Some(id) {
            return error(format!("`{own}` is a bound variable, so it has no `:next`"));
        }
        if !self.scope.knows(name) {
            self.scope.presume(name, Vec::new(), sort);
        }
        let op = self.scope.symbol(name).map(Op::Apply);
        let Some(op) = op.filter(|op| exprs.result_sort(op, &[]) == Some(sort)) else {
            return error(format!("`{name}` is not a variable of the sort of `{own}`"));
        };
        let next = exprs.apply(op, &[]);
        if self.next.insert(current, next) != Some(next)
            && let Some(taken) = [current, next].into_iter().find(|&it| !self.paired.insert(it))
        {
            return error(format!("`{}` is used twice with `:next`", exprs.name(taken)));
        }
        Ok(())
    }

    pub fn add_option(&mut self, name: &str, kind: Kind, script: Script) -> Result<()> {
        let whole = 0..script.text.len();
        let [sexp] = &script.parse()?[..] else {
            let error = script.error(whole, "expected one SMT-LIB term");
            return Err(error.with_help("write `(<= x 5)` for `x <= 5`"));
        };
        let term = self.scope.term(sexp).map_err(|error| script.explain(error, &self.scope))?;
        if let Some(annotation) = self.scope.take_annotations().pop() {
            return Err(script.error(annotation.bytes, "an option has no annotations"));
        }
        let body = Marked { term, span: script.span(whole) };
        self.add(Property { name: name.into(), kind, text: one_line(script.text), body })
    }

    fn add(&mut self, property: Property) -> Result<()> {
        self.require_condition(property.body)?;
        if !self.names.insert(property.name.clone()) {
            let message = format!("two properties are called `{}`", property.name);
            return Err(Diagnostic::at(property.body.span, message));
        }
        self.properties.push(property);
        Ok(())
    }

    fn require_condition(&self, marked: Marked) -> Result<()> {
        match self.exprs.sort(marked.term) {
            Sort::Bool => Ok(()),
            _ => Err(Diagnostic::at(marked.span, "this needs a term of sort `Bool`")),
        }
    }
}
