//! Expressions and their declarations as SMT-LIB text.

use std::sync::Arc;

use dashu_base::UnsignedAbs;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::{OPERATORS, is_reserved};
use crate::fol::{BitOp, Compound, CompoundId, Expr, Exprs, Op, RBig, Sort, SymbolId};

/// Anything that needs a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Named {
    Symbol(SymbolId),
    Sort(CompoundId),
    Constructor(CompoundId, usize),
    Field(CompoundId, usize, usize),
}

/// Writes the parts of one script. It gives each thing a name of its own on first use, and knows
/// what it has declared.
pub struct Printer {
    exprs: Arc<Exprs>,
    is_readable: bool,
    names: FxHashMap<Named, String>,
    /// Each name that is given out, and how often it was asked for.
    taken: FxHashMap<String, usize>,
    declared: FxHashSet<Named>,
}

impl Printer {
    /// Keeps the user's names where it can.
    pub fn readable(exprs: Arc<Exprs>) -> Self {
        let (names, taken, declared) = Default::default();
        Self { exprs, is_readable: true, names, taken, declared }
    }

    /// Uses none of the user's text.
    pub fn terse(exprs: Arc<Exprs>) -> Self {
        Self { is_readable: false, ..Self::readable(exprs) }
    }

    /// A name like `wanted` that nothing else has or will have, with bars if it needs them.
    fn fresh_name(&mut self, wanted: &str) -> String {
        let is_harmless = |c: char| !c.is_control() && !"|\\".contains(c);
        let mut base: String =
            wanted.chars().map(|c| if is_harmless(c) { c } else { '_' }).collect();
        // Solvers keep `.` and `@` for themselves, and `?` starts the name of a shared term.
        if base.starts_with(['.', '@', '?']) || is_reserved(&base) {
            base.insert(0, '$');
        }
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let copies = self.taken.entry(base.clone()).or_default();
            *copies += 1;
            name = format!("{base}~{copies}");
        }
        self.taken.insert(name.clone(), 1);
        let is_simple = |c: char| c.is_ascii_alphanumeric() || "~!@$%^&*_+=<>.?/".contains(c);
        let is_bare =
            name.chars().all(is_simple) && !name.starts_with(|c: char| c.is_ascii_digit());
        if is_bare { name } else { format!("|{name}|") }
    }

    pub fn name(&mut self, named: Named) -> &str {
        if !self.names.contains_key(&named) {
            let exprs = self.exprs.clone();
            let name = match named {
                _ if !self.is_readable => format!("s{}", self.names.len()),
                Named::Symbol(id) => self.fresh_name(&exprs.symbol(id).name),
                Named::Sort(id) => match exprs.compound(id) {
                    Compound::Opaque(name) => self.fresh_name(name),
                    Compound::Data(data) => self.fresh_name(&data.name),
                    Compound::Array { .. } | Compound::Sequence(_) => self.sort(Sort::Compound(id)),
                },
                Named::Constructor(id, at) => self.fresh_name(&exprs.constructors(id)[at].name),
                Named::Field(id, at, field) => {
                    self.fresh_name(&exprs.constructors(id)[at].fields[field].0)
                }
            };
            self.names.insert(named, name);
        }
        &self.names[&named]
    }

    /// All that has a name so far, each without bars.
    pub fn names(&self) -> impl Iterator<Item = (Named, &str)> {
        self.names.iter().map(|(&named, name)| (named, name.trim_matches('|')))
    }

    pub fn sort(&mut self, sort: Sort) -> String {
        match sort {
            Sort::Bool | Sort::Int | Sort::Real => format!("{sort:?}"),
            Sort::Bits(width) => format!("(_ BitVec {width})"),
            Sort::Compound(id) => match *self.exprs.compound(id) {
                Compound::Array { index, element } => {
                    format!("(Array {} {})", self.sort(index), self.sort(element))
                }
                Compound::Sequence(element) => format!("(Seq {})", self.sort(element)),
                Compound::Opaque(_) | Compound::Data(_) => self.name(Named::Sort(id)).into(),
            },
        }
    }

    /// `((name Sort) ..)`.
    pub fn binders(&mut self, variables: &[Expr]) -> String {
        let binder = |&variable: &Expr| {
            format!("({} {})", self.expr(variable), self.sort(self.exprs.sort(variable)))
        };
        format!("({})", variables.iter().map(binder).collect::<Vec<_>>().join(" "))
    }

    /// The commands that declare what `roots` use and is not declared yet, a line each.
    pub fn declarations(&mut self, roots: impl IntoIterator<Item = Expr>) -> String {
        let mut out = String::new();
        self.declare_under(roots.into_iter().collect(), &[], &mut out);
        out
    }

    fn declare_under(&mut self, roots: Vec<Expr>, parameters: &[Expr], out: &mut String) {
        let exprs = self.exprs.clone();
        let all = exprs.subexpressions(roots);
        let mut bound = exprs.bound_among(&all);
        bound.extend(parameters);
        for expr in &all {
            self.declare_sort(exprs.sort(*expr), out);
            if let Op::Apply(id) = *exprs.op(*expr)
                && !bound.contains(expr)
                && self.declared.insert(Named::Symbol(id))
            {
                self.declare_symbol(id, out);
            }
        }
    }

    /// Recursive functions call only themselves and those that do not call them.
    fn declare_symbol(&mut self, id: SymbolId, out: &mut String) {
        let exprs = self.exprs.clone();
        let symbol = exprs.symbol(id);
        let (name, sort) = (self.name(Named::Symbol(id)).to_owned(), self.sort(symbol.sort));
        if let Some(definition) = symbol.definition.get() {
            self.declare_under(vec![definition.body], &definition.parameters, out);
            let (binders, body) =
                (self.binders(&definition.parameters), self.expr(definition.body));
            *out += &format!("(define-fun-rec {name} {binders} {sort} {body})\n");
        } else {
            let parameters: Vec<String> =
                symbol.parameters.iter().map(|&sort| self.sort(sort)).collect();
            *out += &format!("(declare-fun {name} ({}) {sort})\n", parameters.join(" "));
        }
    }

    /// A data sort mentions only itself and sorts that do not mention it.
    fn declare_sort(&mut self, sort: Sort, out: &mut String) {
        let Sort::Compound(id) = sort else { return };
        if !self.declared.insert(Named::Sort(id)) {
            return;
        }
        let exprs = self.exprs.clone();
        match exprs.compound(id) {
            &Compound::Array { index, element } => {
                self.declare_sort(index, out);
                self.declare_sort(element, out);
            }
            &Compound::Sequence(element) => self.declare_sort(element, out),
            Compound::Opaque(_) => *out += &format!("(declare-sort {} 0)\n", self.sort(sort)),
            Compound::Data(data) => {
                let mut cases = String::new();
                for (at, constructor) in exprs.constructors(id).iter().enumerate() {
                    cases += &format!("({}", self.name(Named::Constructor(id, at)));
                    for (field, &(_, sort)) in constructor.fields.iter().enumerate() {
                        self.declare_sort(sort, out);
                        let sort = self.sort(sort);
                        cases += &format!(" ({} {sort})", self.name(Named::Field(id, at, field)));
                    }
                    cases += ")";
                }
                let command =
                    if data.coinductive { "declare-codatatypes" } else { "declare-datatypes" };
                *out += &format!("({command} (({} 0)) (({cases})))\n", self.sort(sort));
            }
        }
    }

    /// On one line, with `let` for the parts that it uses more than once.
    pub fn expr(&mut self, expr: Expr) -> String {
        let mut out = String::new();
        self.write_scope(expr, &mut out);
        out
    }

    fn write_scope(&mut self, root: Expr, out: &mut String) {
        let layers = shared_parts(&self.exprs, root);
        let mut shared = FxHashSet::default();
        for layer in &layers {
            *out += "(let (";
            for &part in layer {
                *out += &format!("(?{} ", part.index());
                self.write(part, &shared, out);
                *out += ")";
            }
            *out += ") ";
            shared.extend(layer);
        }
        self.write(root, &shared, out);
        out.extend(layers.iter().map(|_| ')'));
    }

    fn write(&mut self, expr: Expr, shared: &FxHashSet<Expr>, out: &mut String) {
        if shared.contains(&expr) {
            return *out += &format!("?{}", expr.index());
        }
        let exprs = self.exprs.clone();
        let operands = exprs.operands(expr);
        if !operands.is_empty() {
            *out += "(";
        }
        self.write_operator(exprs.op(expr), exprs.sort(expr), out);
        if let (Op::Forall | Op::Exists, [variables @ .., body]) = (exprs.op(expr), operands) {
            *out += &format!(" {} ", self.binders(variables));
            self.write_scope(*body, out);
        } else {
            for &operand in operands {
                *out += " ";
                self.write(operand, shared, out);
            }
        }
        if !operands.is_empty() {
            *out += ")";
        }
    }

    fn write_operator(&mut self, op: &Op, sort: Sort, out: &mut String) {
        let text = match *op {
            Op::Apply(id) => return *out += self.name(Named::Symbol(id)),
            Op::Construct(id, at) => return *out += self.name(Named::Constructor(id, at)),
            Op::Field(id, at, field) => return *out += self.name(Named::Field(id, at, field)),
            Op::Test(id, at) => format!("(_ is {})", self.name(Named::Constructor(id, at))),
            Op::Bool(value) => value.to_string(),
            Op::Number(ref value) => number(value, sort),
            Op::Constant(_) => format!("(as const {})", self.sort(sort)),
            Op::Empty(_) => format!("(as seq.empty {})", self.sort(sort)),
            Op::Bits(BitOp::Extract { high, low }) => format!("(_ extract {high} {low})"),
            Op::Bits(BitOp::ZeroExtend(more)) => format!("(_ zero_extend {more})"),
            Op::Bits(BitOp::SignExtend(more)) => format!("(_ sign_extend {more})"),
            Op::Bits(BitOp::FromInt(width)) => format!("(_ int2bv {width})"),
            _ => {
                let named = OPERATORS.iter().find(|(_, known)| known == op);
                return *out += named.expect("every other operator is listed").0;
            }
        };
        *out += &text;
    }
}

fn number(value: &RBig, sort: Sort) -> String {
    let size = value.numerator().unsigned_abs();
    let unsigned = match sort {
        Sort::Bits(width) => format!("(_ bv{size} {width})"),
        Sort::Int => size.to_string(),
        _ if value.is_int() => format!("{size}.0"),
        _ => format!("(/ {size}.0 {}.0)", value.denominator()),
    };
    if *value < RBig::ZERO { format!("(- {unsigned})") } else { unsigned }
}

/// The parts that occur more than once outside any quantifier, in layers of which each uses only
/// the earlier ones.
fn shared_parts(exprs: &Exprs, root: Expr) -> Vec<Vec<Expr>> {
    fn count(exprs: &Exprs, expr: Expr, uses: &mut FxHashMap<Expr, usize>, order: &mut Vec<Expr>) {
        if exprs.operands(expr).is_empty()
            || *uses.entry(expr).and_modify(|n| *n += 1).or_insert(1) > 1
        {
            return;
        }
        if exprs.bound_by(expr).is_empty() {
            exprs.operands(expr).iter().for_each(|&operand| count(exprs, operand, uses, order));
        }
        order.push(expr);
    }
    let (mut uses, mut order) = Default::default();
    count(exprs, root, &mut uses, &mut order);
    let mut layers: Vec<Vec<Expr>> = Vec::new();
    let mut needed = FxHashMap::<Expr, usize>::default();
    for expr in order {
        let below = exprs.operands(expr).iter().filter_map(|operand| needed.get(operand));
        let mut depth = below.max().copied().unwrap_or(0);
        if uses[&expr] > 1 {
            layers.resize(layers.len().max(depth + 1), Vec::new());
            layers[depth].push(expr);
            depth += 1;
        }
        needed.insert(expr, depth);
    }
    layers
}
