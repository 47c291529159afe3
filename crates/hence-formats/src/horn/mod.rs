//! Linear constrained Horn clauses (Bjørner, Gurfinkel, McMillan and Rybalchenko, 2015), as
//! assertions or in Z3's form with rules and queries.
//!
//! A fact that can be derived is a reachable state, so the clauses are satisfiable just if no
//! reachable state meets a query.

mod clauses;
mod system;

use std::path::Path;
use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, Op, Sort, SymbolId};
use hence_logic::smtlib::{Scope, Sexp, SyntaxError};
use hence_logic::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;

use crate::script::{Script, mind_options};
use crate::{LoadedSystem, ReadOptions, file};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads a model. Every text that is read goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<LoadedSystem> {
    let mut warnings = mind_options(options, "Horn clauses")?;
    if options.ltl.is_some() || options.invariant.is_some() {
        let message = "`--ltl` and `--invariant` are not supported for Horn clauses";
        return Err(Diagnostic::unlocated(message).with_help("add a clause whose head is `false`"));
    }
    let file = file::load(path, None, sources)?;
    let problem = Problem::read(Script { file, text: &sources.file(file).text })?;
    if problem.formulas.is_empty() {
        return Err(Diagnostic::unlocated(format!("`{}` has no clauses", path.display())));
    }
    let clauses = clauses::normalise(&problem)?;
    if clauses.iter().all(|clause| clause.head.is_some()) {
        warnings.push(Diagnostic::unlocated("no clause is a query, so `query` holds trivially"));
    }
    let mut system = system::assemble(&problem, &clauses)?;
    system.name = file::stem(path);
    Ok(LoadedSystem { system, warnings })
}

/// A script, with its formulas as they were written.
struct Problem {
    exprs: Arc<Exprs>,
    predicates: Vec<(SymbolId, Span)>,
    /// From `declare-var`: each formula is true for all their values.
    variables: FxHashSet<SymbolId>,
    formulas: Vec<(Expr, Span)>,
}

impl Problem {
    fn read(script: Script) -> Result<Self> {
        let (exprs, predicates, variables, formulas) = Default::default();
        let mut problem = Self { exprs, predicates, variables, formulas };
        let mut scope = Scope::new(problem.exprs.clone());
        let mut seen = FxHashSet::default();
        for command in script.parse()? {
            let word = command.as_command().map_err(|error| script.explain(error, &scope))?.0;
            if word == "exit" {
                break;
            }
            let formula = problem.command(&command, &mut scope);
            let formula = formula.map_err(|error| script.explain(error, &scope))?;
            let span = script.span(command.bytes);
            problem.formulas.extend(formula.map(|formula| (formula, span)));
            let is_late = seen.contains("check-sat") || word == "rule" && seen.contains("query");
            if formula.is_some() && is_late {
                return Err(Diagnostic::at(span, "a clause after the question is not supported"));
            }
            seen.insert(word);
            // Beside rules, Z3 takes an assertion for an axiom and not for a clause.
            if seen.contains("assert") && seen.contains("rule") {
                return Err(Diagnostic::at(span, "`assert` beside `rule` is not supported"));
            }
            if let Some(annotation) = scope.take_annotations().pop() {
                let message = format!("the annotation `{}` is not supported", annotation.keyword);
                let help = "if this is VMT, use `--format vmt`";
                return Err(script.error(annotation.bytes, message).with_help(help));
            }
        }
        for (id, bytes) in scope.declared() {
            if problem.exprs.symbol(*id).sort == Sort::Bool && !problem.variables.contains(id) {
                problem.predicates.push((*id, script.span(bytes.clone())));
            }
        }
        Ok(problem)
    }

    /// The formula that the command states, if it does.
    fn command(
        &mut self,
        command: &Sexp,
        scope: &mut Scope,
    ) -> std::result::Result<Option<Expr>, SyntaxError> {
        let exprs = &self.exprs;
        match command.as_command()? {
            _ if scope.command(command)? => {}
            ("assert", [term]) | ("rule", [term] | [term, _]) => {
                return scope.term_of(term, Sort::Bool).map(Some);
            }
            ("query", [goal, ..]) => {
                let id = goal.as_symbol().and_then(|name| scope.symbol(name));
                let goal = match id.filter(|&id| exprs.symbol(id).sort == Sort::Bool) {
                    Some(id) if !exprs.symbol(id).parameters.is_empty() => {
                        let sorts = exprs.symbol(id).parameters.iter();
                        let any: Vec<Expr> = sorts.map(|&sort| exprs.variable("", sort)).collect();
                        exprs.exists(&any, exprs.apply(Op::Apply(id), &any))
                    }
                    _ => scope.term_of(goal, Sort::Bool)?,
                };
                return Ok(Some(exprs.not(goal)));
            }
            ("declare-rel", [name, sorts, ..]) if let Some(sorts) = sorts.as_list() => {
                scope.declare(name, sorts, None)?;
            }
            ("declare-var", [name, sort]) => {
                self.variables.insert(scope.declare(name, &[], Some(sort))?);
            }
            ("check-sat", []) | ("get-model" | "get-proof" | "get-info" | "echo", _) => {}
            (word @ ("assert" | "rule" | "query" | "declare-rel" | "declare-var"), _) => {
                return Err(command.error(format!("this `{word}` has the wrong arguments")));
            }
            (other, _) => {
                return Err(command.error(format!("`{other}` is not supported in Horn clauses")));
            }
        }
        Ok(None)
    }
}
