//! Facts in TPTP's typed first-order form, with no arithmetic, since E has none.
//!
//! Each sort is a type of which only some true axioms are stated: numbers are linearly ordered, maps
//! read what was written, data is freely built, and a recursive function meets its equation. Any
//! other operator is just a function. So a model of the facts is one of the problem.

mod axioms;

use hence_logic::fol::{Compound, Expr, Exprs, Op, RBig, Sort, deeper};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Translated, bracketed, identifier, moderate, refuse};

pub(super) fn problem(exprs: &Exprs, facts: &[Expr]) -> Translated<String> {
    let mut writer = Writer::new(exprs);
    writer.bind(facts);
    // E wants a formula.
    for &fact in facts.iter().chain(facts.is_empty().then_some(&Expr::TRUE)) {
        let text = writer.formula(fact)?;
        writer.axioms.push(text);
    }
    writer.order_numerals()?;
    let types = writer.declarations.iter().map(|it| ("type", it));
    let lines = types.chain(writer.axioms.iter().map(|it| ("axiom", it))).enumerate();
    Ok(lines.map(|(at, (role, text))| format!("tff(line{at}, {role}, {text}).\n")).collect())
}

struct Writer<'a> {
    exprs: &'a Exprs,
    declarations: Vec<String>,
    axioms: Vec<String>,
    types: FxHashMap<Sort, String>,
    /// By operator and the sorts of the operands and the result.
    functions: FxHashMap<(Op, Vec<Sort>), String>,
    /// The terms that stand for what TPTP cannot nest in a term.
    named: FxHashMap<Expr, String>,
    bound: FxHashSet<Expr>,
    numerals: Vec<(Sort, RBig)>,
}

impl<'a> Writer<'a> {
    fn new(exprs: &'a Exprs) -> Self {
        let (declarations, axioms, types, functions, named, bound, numerals) = Default::default();
        Self { exprs, declarations, axioms, types, functions, named, bound, numerals }
    }

    fn bind(&mut self, roots: &[Expr]) {
        let parts = self.exprs.subexpressions(roots.iter().copied());
        self.bound.extend(self.exprs.bound_among(&parts));
    }

    fn formula(&mut self, expr: Expr) -> Translated<String> {
        let exprs = self.exprs;
        let mut joined =
            |parts: &[Expr], sign: &str| bracketed(parts, sign, |part| self.formula(part));
        Ok(match (exprs.op(expr), exprs.operands(expr)) {
            (Op::Bool(value), _) => format!("${value}"),
            (Op::Not, part) => format!("(~ {})", joined(part, "")?),
            (Op::And, parts) => joined(parts, " & ")?,
            (Op::Or, parts) => joined(parts, " | ")?,
            (Op::Ite, &[test, a, b]) => {
                joined(&[exprs.implies(test, a), exprs.or([test, b])], " & ")?
            }
            (Op::Equal, sides) if exprs.sort(sides[0]) == Sort::Bool => joined(sides, " <=> ")?,
            (Op::Equal, &[a, b]) => format!("({} = {})", self.term(a)?, self.term(b)?),
            (Op::Less, &[a, b]) => self.formula(exprs.not(exprs.at_most(b, a)))?,
            (op @ (Op::Forall | Op::Exists), [variables @ .., body]) => {
                let body = joined(&[*body], "")?;
                self.quantified(if *op == Op::Forall { '!' } else { '?' }, variables, body)?
            }
            _ if self.bound.contains(&expr) => self.is_true(&variable(exprs, expr))?,
            (op, operands) => self.call(op, operands, Sort::Bool)?,
        })
    }

    fn quantified(&mut self, sign: char, variables: &[Expr], body: String) -> Translated<String> {
        let exprs = self.exprs;
        variables.iter().try_rfold(body, |body, &it| {
            Ok(format!("({sign} [{}: {}] : {body})", variable(exprs, it), self.ty(exprs.sort(it))?))
        })
    }

    /// Truth values are a type of their own where they are terms.
    fn is_true(&mut self, term: &str) -> Translated<String> {
        self.ty(Sort::Bool).map(|_| format!("({term} = yes)"))
    }

    fn term(&mut self, expr: Expr) -> Translated<String> {
        let (exprs, sort) = (self.exprs, self.exprs.sort(expr));
        match (exprs.op(expr), exprs.operands(expr)) {
            _ if self.bound.contains(&expr) => Ok(variable(exprs, expr)),
            _ if let Some(name) = self.named.get(&expr) => Ok(name.clone()),
            (&Op::Bool(value), _) => self.ty(sort).map(|_| if value { "yes" } else { "no" }.into()),
            (op, _) if *op == Op::Ite || sort == Sort::Bool => self.name(expr),
            (op, operands) => self.call(op, operands, sort),
        }
    }

    /// Defines a function of the bound variables that `expr` depends on, and calls it.
    fn name(&mut self, expr: Expr) -> Translated<String> {
        let (exprs, sort) = (self.exprs, self.exprs.sort(expr));
        let mut variables = exprs.free_variables([expr]);
        variables.retain(|variable| self.bound.contains(variable));
        let sorts = Vec::from_iter(variables.iter().map(|&it| exprs.sort(it)));
        let result = self.ty(sort)?;
        let name = self.declare("value", &sorts, &result)?;
        let call = applied(&name, variables.iter().map(|&it| variable(exprs, it)).collect());
        let meaning = match *exprs.operands(expr) {
            [test, a, b] if sort != Sort::Bool => {
                let (test, a, b) = (self.formula(test)?, self.term(a)?, self.term(b)?);
                format!("(({test} => ({call} = {a})) & ({test} | ({call} = {b})))")
            }
            _ => format!("({} <=> {})", self.is_true(&call)?, self.formula(expr)?),
        };
        let definition = self.quantified('!', &variables, meaning)?;
        self.axioms.push(definition);
        Ok(self.named.entry(expr).or_insert(call).clone())
    }

    fn call(&mut self, op: &Op, operands: &[Expr], sort: Sort) -> Translated<String> {
        let arguments = operands.iter().map(|&operand| deeper(|| self.term(operand)));
        let arguments = arguments.collect::<Translated<Vec<_>>>()?;
        let sorts = Vec::from_iter(operands.iter().map(|&operand| self.exprs.sort(operand)));
        let result = if sort == Sort::Bool { "$o".into() } else { self.ty(sort)? };
        let key = (op.clone(), [&sorts[..], &[sort]].concat());
        if !self.functions.contains_key(&key) {
            let name = self.declare(&hint(self.exprs, op), &sorts, &result)?;
            self.functions.insert(key.clone(), name);
            match *op {
                Op::Number(ref value) => self.numerals.push((sort, value.clone())),
                Op::AtMost => self.linear_order(sorts[0])?,
                Op::Constant(_) | Op::Store => self.reading(op, &sorts)?,
                Op::Apply(id) => self.recursion(id)?,
                _ => {}
            }
        }
        moderate(applied(&self.functions[&key], arguments))
    }

    fn declare(&mut self, hint: &str, parameters: &[Sort], result: &str) -> Translated<String> {
        let types = parameters.iter().map(|&it| self.ty(it)).collect::<Translated<Vec<_>>>()?;
        let name = identifier('f', self.declarations.len(), hint);
        self.declarations.push(match &types[..] {
            [] => format!("{name}: {result}"),
            [only] => format!("{name}: {only} > {result}"),
            _ => format!("{name}: ({}) > {result}", types.join(" * ")),
        });
        Ok(name)
    }

    fn ty(&mut self, sort: Sort) -> Translated<String> {
        if let Some(name) = self.types.get(&sort) {
            return Ok(name.clone());
        }
        let compound = self.exprs.as_compound(sort);
        let hint = match (sort, compound) {
            (Sort::Bits(_), _) => return refuse("bit vectors"),
            (_, Some(Compound::Sequence(_))) => return refuse("sequences"),
            (_, Some(Compound::Array { .. })) => "map".into(),
            (_, Some(Compound::Opaque(name))) => name.clone(),
            (_, Some(Compound::Data(data))) => data.name.clone(),
            _ => format!("{sort:?}"),
        };
        let name = identifier('t', self.declarations.len(), &hint);
        self.declarations.push(format!("{name}: $tType"));
        self.types.insert(sort, name.clone());
        match (sort, compound) {
            (Sort::Bool, _) => {
                self.declarations.extend(["yes", "no"].map(|value| format!("{value}: {name}")));
                self.axioms.push(format!("(! [B: {name}] : ((B = yes) <=> (B != no)))"));
            }
            (Sort::Compound(id), Some(Compound::Data(_))) => self.freeness(id)?,
            (_, Some(&Compound::Array { index, .. })) => self.extensionality(sort, index)?,
            _ => {}
        }
        Ok(name)
    }
}

fn variable(exprs: &Exprs, variable: Expr) -> String {
    identifier('X', variable.index(), exprs.name(variable))
}

fn applied(function: &str, arguments: Vec<String>) -> String {
    if arguments.is_empty() {
        function.into()
    } else {
        format!("{function}({})", arguments.join(", "))
    }
}

/// What a reader of the problem would call an operator.
fn hint(exprs: &Exprs, op: &Op) -> String {
    match *op {
        Op::Apply(id) => exprs.symbol(id).name.clone(),
        Op::Number(ref value) => value.to_string(),
        Op::Construct(id, tag) => exprs.constructors(id)[tag].name.clone(),
        Op::Test(id, tag) => format!("is {}", exprs.constructors(id)[tag].name),
        Op::Field(id, tag, at) => exprs.constructors(id)[tag].fields[at].0.clone(),
        Op::Constant(_) => "Constant".into(),
        _ => format!("{op:?}"),
    }
}
