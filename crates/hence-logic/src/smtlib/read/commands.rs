//! The commands that declare and define.

use super::{Function, Result, Scope, list, name, pairs};
use crate::fol::{Expr, Sort, SymbolId};
use crate::smtlib::{Named, Sexp};

impl Scope {
    /// Carries out a declaration or a definition, and passes over what only sets up a solver.
    /// Returns `false` for any other command.
    pub fn command(&mut self, command: &Sexp) -> Result<bool> {
        let (word, arguments) = command.as_command()?;
        let expected = |shape: &str| Err(command.error(format!("expected `({word} {shape})`")));
        match (word, arguments) {
            ("set-logic" | "set-info" | "set-option", _) => {}
            ("declare-const", [name, sort]) => drop(self.declare(name, &[], Some(sort))?),
            ("declare-const", _) => return expected("name sort"),
            ("declare-fun", [name, parameters, sort]) => {
                self.declare(name, list(parameters, "sorts")?, Some(sort))?;
            }
            ("declare-fun", _) => return expected("name (sorts) sort"),
            ("define-const", [name, sort, body]) => self.define(name, &[], sort, body)?,
            ("define-const", _) => return expected("name sort term"),
            ("define-fun", [name, parameters, sort, body]) => {
                self.define(name, list(parameters, "parameters")?, sort, body)?;
            }
            ("define-fun", _) => return expected("name (parameters) sort term"),
            // One that does not end would be a contradiction, from which everything follows.
            ("define-fun-rec" | "define-funs-rec", _) => {
                return Err(command.error("recursive functions are not supported"));
            }
            ("declare-sort", [name, arity @ ..]) if arity.len() <= 1 => {
                self.declare_sort(name, arity.first())?;
            }
            ("declare-sort", _) => return expected("name 0"),
            ("define-sort", [name, parameters, body]) => {
                self.define_sort(name, parameters, body)?
            }
            ("define-sort", _) => return expected("name (parameters) sort"),
            ("declare-datatype", [name, cases]) => {
                self.declare_group(&[(name, list(cases, "constructors")?)], false)?;
            }
            ("declare-datatype", _) => return expected("name (constructors)"),
            ("declare-datatypes" | "declare-codatatypes", [heads, bodies]) => {
                self.declare_datatypes(heads, bodies, word == "declare-codatatypes")?;
            }
            ("declare-datatypes" | "declare-codatatypes", _) => {
                return expected("(sorts) (datatypes)");
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Declares a function, or without a `sort` a predicate.
    pub fn declare(
        &mut self,
        at: &Sexp,
        parameters: &[Sexp],
        sort: Option<&Sexp>,
    ) -> Result<SymbolId> {
        let parameters: Vec<Sort> =
            parameters.iter().map(|each| self.sort(each)).collect::<Result<_>>()?;
        let sort = sort.map_or(Ok(Sort::Bool), |sort| self.sort(sort))?;
        if let Some(id) = self.symbol(name(at)?)
            && (self.exprs.symbol(id).sort, &self.exprs.symbol(id).parameters)
                == (sort, &parameters)
            && self.presumed.remove(&id)
        {
            return Ok(id);
        }
        let name = self.new_name(at)?;
        let id = self.exprs.declare(name, parameters, sort);
        self.adopt(name, Named::Symbol(id));
        self.declared.push((id, at.bytes.clone()));
        Ok(id)
    }

    fn define(&mut self, at: &Sexp, parameters: &[Sexp], sort: &Sexp, body: &Sexp) -> Result<()> {
        let (bindings, sort) = (self.binders(parameters)?, self.sort(sort)?);
        let body = self.within(&bindings, |scope| scope.term_of(body, sort))?;
        let parameters = bindings.iter().map(|binding| binding.1).collect();
        self.functions.insert(self.new_name(at)?.into(), Function::Macro { parameters, body });
        Ok(())
    }

    /// A new variable for each `(name sort)`.
    pub(super) fn binders<'a>(&mut self, sexps: &[Sexp<'a>]) -> Result<Vec<(&'a str, Expr)>> {
        let mut bindings = Vec::new();
        for (name, sort) in pairs(sexps, "(name sort)")? {
            let sort = self.sort(sort)?;
            bindings.push((name, self.exprs.variable(name, sort)));
        }
        Ok(bindings)
    }

    pub(super) fn new_name<'a>(&self, at: &Sexp<'a>) -> Result<&'a str> {
        let name = name(at)?;
        if self.knows(name) || ["true", "false"].contains(&name) {
            return Err(at.error(format!("`{name}` is already declared")));
        }
        Ok(name)
    }
}
