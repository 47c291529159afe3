//! The types and functions that a system uses.
//!
//! In a system every operator has a result, while in the language a division by zero is an error.
//! So each such operator is written as a function that tests first.

use hence_logic::Diagnostic;
use hence_logic::fol::{BitOp, Compound, Definition, Expr, Exprs, Op, Sort, SymbolId};
use hence_logic::smtlib::Named;
use rustc_hash::{FxHashMap, FxHashSet};

use super::recursion;
use crate::language;
use crate::partial::is_partial;
use crate::write::notation::{Level, Notation};

/// `open` has the parts whose open results may matter.
pub fn write(
    exprs: &Exprs,
    notation: &mut Notation,
    roots: impl Iterator<Item = Expr>,
    open: &FxHashSet<Expr>,
) -> Result<String, Diagnostic> {
    let (declared, guarded, text) = Default::default();
    let mut writer = Writer { exprs, notation, open, declared, guarded, text };
    writer.under(roots)?;
    Ok(if writer.text.is_empty() { writer.text } else { writer.text + "\n" })
}

fn may_fail(exprs: &Exprs, part: Expr) -> bool {
    use BitOp::{Quotient, Remainder, SignedModulo, SignedQuotient, SignedRemainder};
    match (exprs.op(part), exprs.operands(part)) {
        (
            Op::Bits(Quotient | Remainder | SignedQuotient | SignedRemainder | SignedModulo),
            &[_, divisor],
        ) => exprs.as_number(divisor).is_none_or(|divisor| divisor.is_zero()),
        (Op::Slice, _) => true,
        _ => is_partial(exprs, part),
    }
}

/// A slice that is cut short at the end of its sequence, and is empty if it starts outside.
fn clipped_slice(exprs: &Exprs, operands: &[Expr]) -> Expr {
    let &[whole, start, length] = operands else { unreachable!("a slice has three operands") };
    let (zero, rest) = (exprs.int(0), exprs.subtract(exprs.apply(Op::Length, &[whole]), start));
    let length = exprs.ite(exprs.less(rest, length), rest, length);
    exprs.ite(
        exprs.and([exprs.at_most(zero, start), exprs.less(zero, length)]),
        exprs.apply(Op::Slice, &[whole, start, length]),
        exprs.apply(Op::Empty(exprs.sort(whole)), &[]),
    )
}

struct Writer<'a, 'b> {
    exprs: &'a Exprs,
    notation: &'a mut Notation<'b>,
    open: &'a FxHashSet<Expr>,
    declared: FxHashSet<Named>,
    /// The function for an operator on a sort, with open results or without.
    guarded: FxHashMap<(Op, Sort, bool), String>,
    text: String,
}

impl Writer<'_, '_> {
    fn under(&mut self, roots: impl IntoIterator<Item = Expr>) -> Result<(), Diagnostic> {
        let exprs = self.exprs;
        for part in exprs.subexpressions(roots) {
            self.sort(exprs.sort(part));
            match (exprs.op(part), exprs.operands(part)) {
                (&Op::Apply(id), [_, ..]) if self.declared.insert(Named::Symbol(id)) => {
                    let name = self.notation.name(Named::Symbol(id));
                    match exprs.symbol(id).definition.get() {
                        Some(definition) => self.recursive(&name, id, definition)?,
                        None => {
                            self.function(&name, &self.parameters(part), exprs.sort(part), None)
                        }
                    }
                }
                (op, &[first, ..]) if may_fail(exprs, part) => {
                    let key = (op.clone(), exprs.sort(first), self.open.contains(&part));
                    let known = self.guarded.get(&key).cloned();
                    let name = known.unwrap_or_else(|| self.guarded(part, key.2));
                    self.notation.callees.insert(part, name.clone());
                    self.guarded.insert(key, name);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The reader is asked which measure it accepts.
    fn recursive(
        &mut self,
        name: &str,
        id: SymbolId,
        definition: &Definition,
    ) -> Result<(), Diagnostic> {
        let (exprs, symbol) = (self.exprs, self.exprs.symbol(id));
        let refusal = |why: &str| {
            let message = format!("the recursive function `{}` cannot be written", symbol.name);
            Diagnostic::unlocated(format!("{message}: {why}"))
        };
        self.under(definition.parameters.iter().copied().chain([definition.body]))?;
        let head = self.head(name, &definition.parameters, symbol.sort);
        let body = recursion::body(exprs, self.notation, id, definition);
        let body = body.ok_or_else(|| refusal("it would be too long"))?;
        let measures = recursion::measures(exprs, id, definition).into_iter();
        let measures =
            measures.map(|it| format!(" decreases {}", self.notation.text(it, Level::Atom)));
        let clauses = [String::new()].into_iter().chain(measures);
        let mut texts = clauses.map(|clause| format!("{}{head}{clause} = {body};\n", self.text));
        let accepted = texts.find(|text| language::accepts(text));
        self.text = accepted.ok_or_else(|| refusal("no measure was found that shows it to end"))?;
        Ok(())
    }

    fn sort(&mut self, sort: Sort) {
        let Sort::Compound(id) = sort else { return };
        if !self.declared.insert(Named::Sort(id)) {
            return;
        }
        let exprs = self.exprs;
        match exprs.compound(id) {
            &Compound::Array { index, element } => {
                self.sort(index);
                self.sort(element);
            }
            &Compound::Sequence(element) => self.sort(element),
            Compound::Opaque(_) => self.text += &format!("type {};\n", self.notation.sort(sort)),
            Compound::Data(data) => {
                let mut cases = Vec::new();
                for (at, constructor) in exprs.constructors(id).iter().enumerate() {
                    let name = self.notation.name(Named::Constructor(id, at));
                    let mut fields = Vec::new();
                    for (field, &(_, sort)) in constructor.fields.iter().enumerate() {
                        self.sort(sort);
                        let field = self.notation.name(Named::Field(id, at, field));
                        fields.push(format!("{field}: {}", self.notation.sort(sort)));
                    }
                    let list = format!("({})", fields.join(", "));
                    cases.push(if fields.is_empty() { name } else { name + &list });
                }
                let word = if data.coinductive { "codata" } else { "data" };
                let name = self.notation.sort(sort);
                self.text += &format!("{word} {name} = {};\n", cases.join(" | "));
            }
        }
    }

    /// A new variable for each operand of `part`.
    fn parameters(&self, part: Expr) -> Vec<Expr> {
        let operands = self.exprs.operands(part).iter();
        operands.map(|&operand| self.exprs.variable("a", self.exprs.sort(operand))).collect()
    }

    fn head(&mut self, name: &str, parameters: &[Expr], sort: Sort) -> String {
        let notation = &mut *self.notation;
        let typed = |&parameter: &Expr| {
            let sort = notation.sort(self.exprs.sort(parameter));
            format!("{}: {sort}", notation.variable(parameter))
        };
        let parameters = parameters.iter().map(typed).collect::<Vec<_>>().join(", ");
        format!("fn {name}({parameters}): {}", notation.sort(sort))
    }

    fn function(&mut self, name: &str, parameters: &[Expr], sort: Sort, body: Option<Expr>) {
        let head = self.head(name, parameters, sort);
        let body = body.map(|body| format!(" = {}", self.notation.text(body, Level::Binder)));
        self.text += &format!("{head}{};\n", body.unwrap_or_default());
    }

    /// Writes a function that does what the operator of `part` does, and returns its name.
    fn guarded(&mut self, part: Expr, is_open: bool) -> String {
        let (exprs, parameters) = (self.exprs, self.parameters(part));
        let (op, sort) = (exprs.op(part), exprs.sort(part));
        if *op == Op::Slice {
            let name = self.notation.fresh("part");
            self.function(&name, &parameters, sort, Some(clipped_slice(exprs, &parameters)));
            return name;
        }
        let (a, b) = (parameters[0], parameters[parameters.len() - 1]);
        let number = |value: u8| exprs.number(value, sort);
        let (name, is_defined) = match *op {
            Op::Field(id, at, _) => ("field", exprs.apply(Op::Test(id, at), &[a])),
            Op::Nth => {
                let length = exprs.apply(Op::Length, &[a]);
                ("item", exprs.and([exprs.at_most(exprs.int(0), b), exprs.less(b, length)]))
            }
            Op::Divide | Op::Quotient | Op::Bits(BitOp::Quotient | BitOp::SignedQuotient) => {
                ("quotient", exprs.not(exprs.equal(b, number(0))))
            }
            _ => ("remainder", exprs.not(exprs.equal(b, number(0)))),
        };
        let ones = || exprs.apply(Op::Bits(BitOp::Not), &[number(0)]);
        let otherwise = match (op, sort) {
            (Op::Bits(BitOp::Quotient), _) => ones(),
            (Op::Bits(BitOp::SignedQuotient), _) => {
                let is_negative = exprs.apply(Op::Bits(BitOp::SignedLess), &[a, number(0)]);
                exprs.ite(is_negative, number(1), ones())
            }
            (Op::Bits(_), _) => a,
            (_, Sort::Bool) if !is_open => Expr::FALSE,
            (_, Sort::Int | Sort::Real | Sort::Bits(_)) if !is_open => number(0),
            _ => {
                let sorts = parameters.iter().map(|&each| exprs.sort(each)).collect();
                let id = exprs.declare(format!("unknown_{name}"), sorts, sort);
                let unknown = self.notation.name(Named::Symbol(id));
                self.function(&unknown, &parameters, sort, None);
                exprs.apply(Op::Apply(id), &parameters)
            }
        };
        let body = exprs.ite(is_defined, exprs.apply(op.clone(), &parameters), otherwise);
        let name = self.notation.fresh(name);
        self.function(&name, &parameters, sort, Some(body));
        name
    }
}
