//! Reading sorts, declarations and terms.
//!
//! Definitions and `let` are expanded, and what they share stays shared. An integer is accepted
//! where a real is wanted, as solvers do. A script may declare a name that is built in, and then
//! means its own.

mod commands;
mod limits;
mod operators;
mod sorts;
mod terms;
mod values;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Named, Sexp, SyntaxError};
use crate::fol::{Expr, Exprs, Op, Sort, SymbolId};

type Result<T> = std::result::Result<T, SyntaxError>;

/// The names of one script, and what they stand for. Using it takes a stack of
/// [`STACK_BYTES`](crate::STACK_BYTES).
pub struct Scope {
    exprs: Arc<Exprs>,
    sorts: FxHashMap<String, SortScheme>,
    functions: FxHashMap<String, Function>,
    /// What `let`, quantifiers and parameters bind, innermost last.
    locals: FxHashMap<String, Vec<Expr>>,
    /// How many terms those have in all.
    bound: usize,
    /// Functions that the script need not declare, but may.
    presumed: FxHashSet<SymbolId>,
    declared: Vec<(SymbolId, Range<usize>)>,
    annotations: Vec<Annotation>,
    depths: FxHashMap<Expr, usize>,
    /// For an integer, the real that is written in the same way, if there is one.
    reals: FxHashMap<Expr, Option<Expr>>,
    spent: usize,
}

/// `(! term :keyword value)`.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub term: Expr,
    pub term_bytes: Range<usize>,
    /// With its colon.
    pub keyword: String,
    /// Only a symbol or a number.
    pub value: Option<String>,
    /// The keyword and its value.
    pub bytes: Range<usize>,
}

/// A sort, in which opaque sorts stand for the parameters.
struct SortScheme {
    parameters: Vec<Sort>,
    body: Sort,
}

#[derive(Clone)]
enum Function {
    Operator(Op),
    /// A definition.
    Macro {
        parameters: Vec<Expr>,
        body: Expr,
    },
}

impl Scope {
    pub fn new(exprs: Arc<Exprs>) -> Self {
        let (sorts, functions, locals, presumed, declared, annotations, depths, reals) =
            Default::default();
        Self {
            exprs,
            sorts,
            functions,
            locals,
            presumed,
            declared,
            annotations,
            depths,
            reals,
            bound: 0,
            spent: 0,
        }
    }

    /// Makes `name`, which has no bars, stand for something that exists. With the
    /// [`Printer::names`](super::Printer::names), this reads what a printer wrote.
    pub fn adopt(&mut self, name: &str, named: Named) {
        let op = match named {
            Named::Sort(id) => {
                let scheme = SortScheme { parameters: Vec::new(), body: Sort::Compound(id) };
                self.sorts.insert(name.into(), scheme);
                return;
            }
            Named::Symbol(id) => Op::Apply(id),
            Named::Constructor(id, at) => Op::Construct(id, at),
            Named::Field(id, at, field) => Op::Field(id, at, field),
        };
        self.functions.insert(name.into(), Function::Operator(op));
    }

    /// Makes `name` stand for `term`.
    pub fn bind(&mut self, name: &str, term: Expr) {
        self.functions.insert(name.into(), Function::Macro { parameters: Vec::new(), body: term });
    }

    /// Declares a function. The script may declare it once more, with the same sorts.
    pub fn presume(&mut self, name: &str, parameters: Vec<Sort>, sort: Sort) -> SymbolId {
        let id = self.exprs.declare(name, parameters, sort);
        self.adopt(name, Named::Symbol(id));
        self.presumed.insert(id);
        id
    }

    pub fn knows(&self, name: &str) -> bool {
        self.functions.contains_key(name)
    }

    /// The declared function or variable of this name.
    pub fn symbol(&self, name: &str) -> Option<SymbolId> {
        match self.functions.get(name)? {
            Function::Operator(Op::Apply(id)) => Some(*id),
            _ => None,
        }
    }

    /// The names of all functions, in no order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.functions.keys().map(String::as_str)
    }

    /// The functions and variables that the script has declared, in order, each with its place.
    pub fn declared(&self) -> &[(SymbolId, Range<usize>)] {
        &self.declared
    }

    /// Those that were read since the last call, but for names and hints to solvers.
    pub fn take_annotations(&mut self) -> Vec<Annotation> {
        std::mem::take(&mut self.annotations)
    }

    /// Reads with these names bound.
    fn within<T>(&mut self, bindings: &[(&str, Expr)], read: impl FnOnce(&mut Self) -> T) -> T {
        for &(name, term) in bindings {
            self.locals.entry(name.into()).or_default().push(term);
        }
        self.bound += bindings.len();
        let result = read(self);
        self.bound -= bindings.len();
        for &(name, _) in bindings {
            self.locals.get_mut(name).and_then(Vec::pop);
        }
        result
    }
}

fn name<'a>(sexp: &Sexp<'a>) -> Result<&'a str> {
    sexp.as_symbol().ok_or_else(|| sexp.error("expected a name"))
}

fn list<'s, 'a>(sexp: &'s Sexp<'a>, what: &str) -> Result<&'s [Sexp<'a>]> {
    sexp.as_list().ok_or_else(|| sexp.error(format!("expected {what} in parentheses")))
}

/// `((name x) ..)`, with no name twice.
fn pairs<'s, 'a>(sexps: &'s [Sexp<'a>], shape: &str) -> Result<Vec<(&'a str, &'s Sexp<'a>)>> {
    let mut seen = FxHashSet::default();
    let pair = |sexp: &'s Sexp<'a>| match sexp.as_list() {
        Some([first, second]) if seen.insert(name(first)?) => Ok((name(first)?, second)),
        Some([first, _]) => Err(first.error(format!("`{}` is listed twice", name(first)?))),
        _ => Err(sexp.error(format!("expected `{shape}`"))),
    };
    sexps.iter().map(pair).collect()
}
