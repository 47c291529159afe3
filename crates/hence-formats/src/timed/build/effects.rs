//! What code may assign, judged by names alone. It errs only by finding too much, which costs a copy.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::timed::syntax::{Expr, Function, Initialiser, Kind, Stmt};

/// What is known of all the functions so far. Those with one name count as one.
#[derive(Default)]
pub struct Effects {
    /// Names of functions with the positions of their references that are not constant.
    references: FxHashSet<(Rc<str>, usize)>,
    assigning: FxHashSet<Rc<str>>,
    /// The operators that were looked at, until they are counted as work.
    pub(super) visited: Cell<usize>,
}

#[derive(Default)]
pub struct Writes {
    /// The names that are assigned here, or passed as a reference that is not constant.
    pub names: FxHashSet<Rc<str>>,
    /// Something is assigned, here or in a function that is called.
    pub is_any: bool,
}

impl Effects {
    pub fn declare(&mut self, function: &Function) -> Writes {
        let mut writes = Writes::default();
        function.body.iter().for_each(|statement| self.scan(statement, &mut writes));
        let name = &function.name.text;
        for (position, parameter) in function.parameters.iter().enumerate() {
            if parameter.is_reference && !parameter.ty.is_constant {
                self.references.insert((name.clone(), position));
            }
        }
        if writes.is_any {
            self.assigning.insert(name.clone());
        }
        writes
    }

    pub fn has_any(&self, expr: &Expr) -> bool {
        let mut writes = Writes::default();
        self.scan_expr(expr, &mut writes);
        writes.is_any
    }

    pub fn scan(&self, statement: &Stmt, writes: &mut Writes) {
        let (expr, inner) = match statement {
            Stmt::Block(inner) => (None, &inner[..]),
            Stmt::Effect(expr) | Stmt::Assert(expr) => (Some(expr), &[][..]),
            Stmt::Return(value, _) => (value.as_ref(), &[][..]),
            Stmt::If(test, branches) => (Some(test), &branches[..]),
            Stmt::While { test, body, .. } => (Some(test), std::slice::from_ref(&**body)),
            Stmt::Each(_, body) => (None, std::slice::from_ref(&**body)),
            Stmt::Declare(declaration) => {
                let values = declaration.declarators.iter().flat_map(|it| &it.initial);
                return values.for_each(|initial| self.scan_initialiser(initial, writes));
            }
        };
        expr.into_iter().for_each(|expr| self.scan_expr(expr, writes));
        inner.iter().for_each(|statement| self.scan(statement, writes));
    }

    fn scan_initialiser(&self, initial: &Initialiser, writes: &mut Writes) {
        match initial {
            Initialiser::Expr(expr) => self.scan_expr(expr, writes),
            Initialiser::List(parts, _) => {
                parts.iter().for_each(|part| self.scan_initialiser(part, writes));
            }
        }
    }

    fn scan_expr(&self, expr: &Expr, writes: &mut Writes) {
        self.visited.update(|visited| visited + 1);
        match &expr.kind {
            Kind::Assign(..) | Kind::Step(..) => {
                writes.is_any = true;
                writes.add(&expr.operands()[0]);
            }
            Kind::Call(callee, arguments) => {
                let name = match &callee.kind {
                    Kind::Name(name) => name,
                    Kind::Member(_, name) => &name.text,
                    _ => return,
                };
                writes.is_any |= self.assigning.contains(name);
                for (position, argument) in arguments.iter().enumerate() {
                    if self.references.contains(&(name.clone(), position)) {
                        writes.add(argument);
                    }
                }
            }
            _ => {}
        }
        expr.operands().iter().for_each(|operand| self.scan_expr(operand, writes));
    }
}

impl Writes {
    fn add(&mut self, target: &Expr) {
        match &target.kind {
            Kind::Name(name) => drop(self.names.insert(name.clone())),
            Kind::Index(_) | Kind::Member(..) => self.add(&target.operands()[0]),
            Kind::Conditional(parts) => parts[1..].iter().for_each(|branch| self.add(branch)),
            _ => {}
        }
    }
}
