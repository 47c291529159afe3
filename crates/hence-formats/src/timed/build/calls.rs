//! Functions, which are expanded where they are called.

use std::rc::Rc;

use hence_logic::{Span, Term};
use hence_model::automata::{Role, Statement};

use super::declarations::Usage;
use super::places::{Layout, Place, Store};
use super::{Builder, Meaning, Scope, Type, Value, Writes};
use crate::spelling::count;
use crate::timed::syntax::{self, Expr, Kind};
use crate::timed::{Result, error};

/// The most operators in a term that stands for a function with several `return`s.
const LARGEST_CHOICE: u32 = 2_000;

/// The built-in functions that take or give doubles.
const OF_DOUBLES: &str = "fabs fmod fma fmax fmin fdim exp exp2 expm1 ln log log10 log2 log1p pow \
    sqrt cbrt hypot sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc \
    tgamma lgamma ceil floor trunc round fint ldexp ilogb logb nextafter copysign fpclassify \
    isfinite isinf isnan isnormal signbit isunordered random random_arcsine random_beta \
    random_gamma random_normal random_poisson random_tri random_weibull";

pub struct Function {
    syntax: Rc<syntax::Function>,
    /// Where it is declared.
    home: Scope,
    result: Type,
    /// The type of each, and whether it is constant.
    parameters: Vec<(Type, bool)>,
    pub(super) writes: Writes,
}

pub struct Call {
    pub function: Rc<Function>,
    result: Option<Place>,
    /// How many loops were open when it began.
    loops: usize,
    returns: usize,
}

impl Builder {
    pub fn declare_function(&mut self, syntax: &Rc<syntax::Function>) -> Result<()> {
        let (result, _) = self.type_of(&syntax.result)?;
        let parameters = syntax.parameters.iter().map(|parameter| self.parameter_type(parameter));
        let parameters = parameters.collect::<Result<_>>()?;
        let writes = self.effects.declare(syntax);
        // It sees itself, so that recursion is reported as such.
        let home = self.here().and_next();
        let function = Function { syntax: syntax.clone(), home, result, parameters, writes };
        self.bind(&syntax.name, Meaning::Function(function.into()))
    }

    /// The type, and whether it is constant.
    pub fn parameter_type(&mut self, parameter: &syntax::Parameter) -> Result<(Type, bool)> {
        let (base, is_constant) = self.type_of(&parameter.ty)?;
        Ok((self.array_of(base, &parameter.declarator.dimensions)?, is_constant))
    }

    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr], span: Span) -> Result<Value> {
        if let Kind::Name(name) = &callee.kind
            && self.lookup(name).is_none()
        {
            if let ("abs", [argument]) = (&**name, arguments) {
                let term = self.integer(argument)?;
                return Ok(Value::Term(self.magnitude(term, span)));
            }
            if OF_DOUBLES.split(' ').any(|known| known == &**name) {
                arguments.iter().try_for_each(|argument| self.effect(argument))?;
                return Ok(Value::Real);
            }
        }
        let Some(Meaning::Function(function)) = self.meaning(callee)? else {
            return error(callee.span, "this is not a function");
        };
        let name = &function.syntax.name.text;
        if arguments.len() != function.parameters.len() {
            let wanted = count(function.parameters.len(), "argument");
            return error(span, format!("`{name}` takes {wanted}"));
        }
        if self.calls.last().is_some_and(|call| Rc::ptr_eq(&call.function, &function)) {
            return error(span, format!("`{name}` calls itself, which is not allowed"));
        }
        if function.result.range().is_none() {
            return self.expand(&function, arguments, span);
        }
        let term = self.folded(span, |builder| {
            let value = builder.expand(&function, arguments, span)?;
            builder.as_term(value, span)
        })?;
        Ok(Value::Term(term))
    }

    /// What a reference parameter means. A constant one also takes a plain value, and gives none.
    pub(super) fn reference(
        (ty, is_constant): &(Type, bool),
        argument: &Value,
        span: Span,
    ) -> Result<Option<Place>> {
        match argument {
            Value::Place(place) if !ty.is_like(&place.ty) => {
                error(span, "this argument does not have the type of its parameter")
            }
            Value::Place(place) if *is_constant || !place.is_constant => {
                Ok(Some(Place { is_constant: *is_constant, ..place.clone() }))
            }
            _ if *is_constant => Ok(None),
            _ => error(span, "a reference parameter needs a variable"),
        }
    }

    fn arguments(&mut self, function: &Function, arguments: &[Expr]) -> Result<Vec<Meaning>> {
        let writes = &function.writes;
        let is_calm = !writes.is_any && !arguments.iter().any(|it| self.effects.has_any(it));
        let parameters = function.syntax.parameters.iter().zip(&function.parameters);
        (parameters.zip(arguments))
            .map(|((parameter, typed @ (ty, is_constant)), argument)| {
                let (name, span) = (&parameter.declarator.name, argument.span);
                let value = self.value(argument)?;
                if parameter.is_reference
                    && let Some(mut place) = Self::reference(typed, &value, span)?
                {
                    if is_calm {
                        self.share_indices(&mut place, span);
                    } else {
                        self.settle_indices(&mut place, span);
                    }
                    self.check_indices(&place, span);
                    return Ok(Meaning::Place(place));
                }
                let is_assigned = writes.names.contains(&name.text);
                let usage = Usage { is_constant: *is_constant, is_assigned, is_calm };
                self.local(name, ty, usage, value, span)
            })
            .collect()
    }

    fn expand(&mut self, function: &Rc<Function>, arguments: &[Expr], span: Span) -> Result<Value> {
        let meanings = self.arguments(function, arguments)?;
        let syntax::Function { name, parameters, body, .. } = &*function.syntax;
        let layout = Layout { role: Role::Scratch, admits_zero: false, span };
        let result = (function.result != Type::Void)
            .then(|| self.allocate(&format!("{}()", name.text), &function.result, layout))
            .transpose()?;
        let (function, loops) = (function.clone(), self.loops);
        let home = function.home;
        self.calls.push(Call { function, result, loops, returns: 0 });
        let expansion = self.within(home, |builder| {
            for (parameter, meaning) in parameters.iter().zip(meanings) {
                builder.bind(&parameter.declarator.name, meaning)?;
            }
            builder.capture(|builder| builder.block(body))
        });
        let Call { result, mut returns, .. } = self.calls.pop().expect("this call");
        let (mut code, goes_on) = expansion?;
        if goes_on && result.is_some() {
            let failure = format!("`{}` ends without returning a value", name.text);
            code.push(Statement::Fail(failure, name.span));
        }
        if code.pop_if(|last| *last == Statement::Leave(0)).is_some() {
            returns -= 1;
        }
        if let Some(result) = &result
            && let Some(term) = self.plain_result(&mut code, result, returns > 0, &name.text)
        {
            return Ok(Value::Term(term));
        }
        self.code.extend(if returns > 0 { vec![Statement::Block(code)] } else { code });
        Ok(result.map_or(Value::Void, |place| Value::Place(Place { is_constant: true, ..place })))
    }

    /// Emits `code` without the variable of its result, if a term can stand for that.
    fn plain_result(
        &mut self,
        code: &mut Vec<Statement>,
        result: &Place,
        returns_early: bool,
        name: &str,
    ) -> Option<Term> {
        let (range, &Store::Variable(id)) = (result.ty.range()?, &result.store) else {
            return None;
        };
        if returns_early {
            let term = self.choice(code, result, None)?;
            return (self.facts(term).size <= LARGEST_CHOICE).then_some(term);
        }
        let &Statement::Assign { variable, value, span, .. } = code.last()? else { return None };
        (variable == id).then(|| {
            code.pop();
            self.code.append(code);
            self.confined(value, range, &format!("the result of `{name}`"), span)
        })
    }

    /// The result of code that only tests and returns. `after` is the result if it does not return.
    fn choice(&mut self, code: &[Statement], result: &Place, after: Option<Term>) -> Option<Term> {
        let (range, &Store::Variable(id)) = (result.ty.range()?, &result.store) else {
            return None;
        };
        let mut after = after;
        for statement in code.iter().rev() {
            after = match *statement {
                Statement::Leave(0) => None,
                Statement::Assign { variable, value, .. }
                    if variable == id && range.includes(self.facts(value).range) =>
                {
                    Some(if result.ty == Type::Boolean { self.terms().truth(value) } else { value })
                }
                Statement::If { test, ref then, ref otherwise, .. } => {
                    let then = self.choice(then, result, after)?;
                    let otherwise = self.choice(otherwise, result, after)?;
                    Some(self.terms().ite(test, then, otherwise))
                }
                _ => return None,
            };
        }
        after
    }

    /// `return`.
    pub(super) fn give_back(&mut self, value: Option<&Expr>, span: Span) -> Result<()> {
        let call = self.calls.last_mut().expect("only functions have `return`");
        call.returns += 1;
        let leave = Statement::Leave(self.loops - call.loops);
        match (call.result.clone(), value) {
            (Some(result), Some(expr)) => {
                let value = self.value(expr)?;
                self.store(&result, value, expr.span)?;
            }
            (Some(_), None) => return error(span, "this function must return a value"),
            (None, Some(expr)) => self.effect(expr)?,
            (None, None) => {}
        }
        self.code.push(leave);
        Ok(())
    }
}
