//! Declaring and calling functions.

use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::{Definition, Expr, Op, Sort, Substitution, Valuation};

use super::builtins::require_arguments;
use crate::language::elaborate::steps::{Event, EventKind};
use crate::language::elaborate::values::{Type, Value};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, refuse, refuse_with};
use crate::language::syntax::{self, Name, Term};

/// A call is `result` and `events`, with the arguments in the place of the `symbols`.
pub struct Function {
    parameters: Vec<Type>,
    symbols: Vec<Expr>,
    result: Value,
    events: Vec<Event>,
}

impl<'a> Elaborator<'a> {
    pub(super) fn call(
        &mut self,
        name: &Name,
        arguments: &'a [Term],
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Value> {
        let all_cells = |this: &mut Self, types: &[Type]| -> Result<Vec<Expr>> {
            require_arguments(name, types.len(), arguments.len(), span)?;
            let each =
                arguments.iter().zip(types).map(|(argument, ty)| this.typed(argument, scope, ty));
            Ok(each.collect::<Result<Vec<_>>>()?.concat())
        };
        match self.names.get(&name.text).cloned() {
            Some(Meaning::Constructor(data, tag)) => {
                let fields = data.constructors[tag].fields.iter();
                let types: Vec<Type> = fields
                    .map(|it| it.1.clone().unwrap_or_else(|| Type::Data(data.clone())))
                    .collect();
                let cells = all_cells(self, &types)?;
                Ok(self.construct(&data, tag, &cells))
            }
            Some(Meaning::Function(function)) => {
                let cells = all_cells(self, &function.parameters)?;
                self.apply(&function, &cells, span)
            }
            _ => self.builtin(name, arguments, scope, span),
        }
    }

    /// The function `name` of `first` and `others`.
    pub fn call_on(
        &mut self,
        name: &Name,
        first: &Value,
        others: &'a [Term],
        scope: &Scope<'a>,
    ) -> Result<Value> {
        let Meaning::Function(function) = self.look_up(name, scope)? else {
            return refuse(name.span, format!("`{}` is no function", name.text));
        };
        require_arguments(name, function.parameters.len(), others.len() + 1, name.span)?;
        let mut cells = self.coerce(first, &function.parameters[0], name.span)?;
        for (argument, ty) in others.iter().zip(&function.parameters[1..]) {
            cells.extend(self.typed(argument, scope, ty)?);
        }
        self.apply(&function, &cells, name.span)
    }

    fn apply(&mut self, function: &Function, arguments: &[Expr], span: Span) -> Result<Value> {
        let (exprs, mut result, mark) =
            (self.exprs, function.result.clone(), self.step.events.len());
        let conditions = function.events.iter().map(|event| event.condition);
        let parts = exprs.subexpressions(result.cells.iter().copied().chain(conditions));
        self.spend(parts.len(), span)?;
        // No two quantifiers may have a variable in common, if one can lie inside the other.
        let bound =
            parts.iter().flat_map(|&part| exprs.bound_by(part)).map(|&it| (it, exprs.copy(it)));
        let pairs = function.symbols.iter().copied().zip(arguments.iter().copied()).chain(bound);
        self.step.events.extend_from_slice(&function.events);
        let before = exprs.count();
        self.substitute_since(mark, &mut result.cells, &mut Substitution::new(exprs, pairs));
        // New terms weigh more than other work, since they stay in memory.
        self.spend(10 * (exprs.count() - before), span)?;
        // A recursive function of fixed arguments is worked out now, so that it can size a type.
        let mut valuation = Valuation::new(exprs, []);
        let conditions = self.step.events[mark..].iter_mut().map(|event| &mut event.condition);
        if arguments.iter().all(|&argument| valuation.value(argument).is_some()) {
            for cell in result.cells.iter_mut().chain(conditions) {
                *cell = valuation
                    .value(*cell)
                    .and_then(|value| exprs.literal(&value, exprs.sort(*cell)))
                    .unwrap_or(*cell);
            }
        }
        Ok(result)
    }

    pub fn function(&mut self, written: &'a syntax::Function) -> Result<()> {
        let (exprs, name) = (self.exprs, &written.name);
        let (mut scope, mut parameters, mut symbols, mut fits) =
            (Scope::default(), Vec::new(), Vec::new(), Expr::TRUE);
        for (name, ty) in
            self.bound(&written.parameters, |this, ty| this.value_type(ty, &Scope::default()))?
        {
            let (cells, is_of_type) = self.unknown(&name.text, &ty);
            fits = exprs.and([fits, is_of_type]);
            symbols.extend(&cells);
            scope = scope.with_value(name, Value::new(ty.clone(), cells));
            parameters.push(ty);
        }
        let ty = self.value_type(&written.result, &Scope::default())?;
        if symbols.is_empty() && written.body.is_none() {
            return refuse_with(
                name.span,
                "a function without a definition needs a parameter",
                "declare a `const`",
            );
        }
        let applied = self.applications(&name.text, &symbols, &ty);
        let mut function =
            Function { parameters, symbols, result: Value::new(ty, applied), events: Vec::new() };
        match &written.body {
            Some(body) => self.defined(written, body, &mut function, fits, &scope)?,
            None => self.uninterpreted(name, &mut function)?,
        }
        self.define(name, Meaning::Function(Rc::new(function)))
    }

    /// For each cell of `ty`, a new function of `symbols`.
    fn applications(&mut self, name: &str, symbols: &[Expr], ty: &Type) -> Vec<Expr> {
        let exprs = self.exprs;
        let sorts: Vec<Sort> = symbols.iter().map(|&symbol| exprs.sort(symbol)).collect();
        let declared = self
            .cells(ty)
            .into_iter()
            .map(|cell| exprs.declare(format!("{name}{}", cell.suffix), sorts.clone(), cell.sort));
        declared.map(|symbol| exprs.apply(Op::Apply(symbol), symbols)).collect()
    }

    fn uninterpreted(&mut self, name: &Name, function: &mut Function) -> Result<()> {
        let (exprs, Value { ty, cells, .. }) = (self.exprs, &mut function.result);
        for parameter in &function.parameters {
            self.require_storable(parameter, name.span)?;
        }
        let can_be_called = exprs.and(function.parameters.iter().map(|it| self.has_value(it)));
        self.require_a_value(ty, can_be_called, name.span)?;
        let (fits, usual) = (self.fits(None, ty, cells), self.usual(ty));
        if self.fits(None, ty, &usual) == Expr::TRUE || matches!(ty, Type::Int(..) | Type::Word(_))
        {
            // Replacing the results that lie outside the type gives just the functions into it,
            // and takes no quantifier.
            *cells = self.either(fits, cells, &usual);
        } else {
            let bound: Vec<Expr> =
                function.symbols.iter().map(|&symbol| exprs.copy(symbol)).collect();
            let axiom = Substitution::zip(exprs, &function.symbols, &bound).apply(fits);
            self.system.constraints.push(exprs.implies(can_be_called, exprs.forall(&bound, axiom)));
        }
        Ok(())
    }

    /// While its body is read, the function is its applications, and fails where `fails` is true.
    fn defined(
        &mut self,
        written: &'a syntax::Function,
        body: &'a Term,
        function: &mut Function,
        fits: Expr,
        scope: &Scope<'a>,
    ) -> Result<()> {
        let (exprs, name, ty) = (self.exprs, &written.name, function.result.ty.clone());
        let (applied, symbols) = (function.result.cells.clone(), function.symbols.clone());
        for (&application, cell) in applied.iter().zip(self.cells(&ty)) {
            self.bounds.declare(exprs.op(application).clone(), &cell.domain);
        }
        let fails = self.applications(&format!("{} fails", name.text), &symbols, &Type::Bool)[0];
        let message = format!("`{}` has a run-time error", name.text);
        let failure = Event { condition: fails, kind: EventKind::Fault(message.into(), name.span) };
        let recursion =
            Event { condition: Expr::TRUE, kind: EventKind::Recursion(symbols.clone()) };
        let (parameters, result) = (function.parameters.clone(), function.result.clone());
        let itself = Function {
            parameters,
            symbols: symbols.clone(),
            result,
            events: vec![recursion, failure.clone()],
        };
        self.define(name, Meaning::Function(Rc::new(itself)))?;
        let (cells, events) =
            self.apart(|this| this.unprimed(|this| this.typed(body, scope, &ty)))?;
        self.names.remove(&name.text);

        let (calls, faults): (Vec<_>, Vec<_>) =
            events.into_iter().partition(|it| matches!(it.kind, EventKind::Recursion(_)));
        if calls.is_empty() {
            (function.result.cells, function.events) = (cells, faults);
            return Ok(());
        }
        let (&[application], &[cell]) = (&applied[..], &cells[..]) else {
            return refuse(
                written.result.span,
                "a recursive function with a result of several parts is not supported",
            );
        };
        let any_fault = exprs.and([fits, exprs.or(faults.iter().map(|fault| fault.condition))]);
        let is_parameter = |symbol: &Expr| symbols.contains(symbol);
        if let Some(open) =
            exprs.free_variables([cell, any_fault]).into_iter().find(|it| !is_parameter(it))
        {
            let message =
                format!("a recursive function cannot use the open constant `{}`", exprs.name(open));
            return refuse_with(name.span, message, "pass it as an argument");
        }
        let measure = written
            .measure
            .as_ref()
            .map(|it| self.apart(|this| this.integer(it, scope)))
            .transpose()?;
        self.require_termination(name, &symbols, fits, measure.map(|it| it.0), &calls)?;
        let default = self.default(&ty)[0];
        self.give_definition(application, &symbols, exprs.ite(fits, cell, default));
        if faults.iter().any(|fault| fault.kind != failure.kind) {
            self.give_definition(fails, &symbols, any_fault);
            function.events.push(failure);
        }
        Ok(())
    }

    fn give_definition(&self, application: Expr, parameters: &[Expr], body: Expr) {
        let &Op::Apply(symbol) = self.exprs.op(application) else {
            unreachable!("it was just applied")
        };
        self.exprs
            .symbol(symbol)
            .definition
            .get_or_init(|| Definition { parameters: parameters.into(), body });
    }
}
