//! Expressions in the notation of the Hence language, for people or for its reader.

mod binders;
mod operators;
mod values;

use hence_logic::fol::{Compound, Expr, Exprs, Op, Sort, Value};
use hence_logic::smtlib::Named;
use hence_logic::{Formula, Prefix};
use hence_model::system::{Domain, Location, OpenType, System};
use rustc_hash::{FxHashMap, FxHashSet};

use super::printable;
use super::sharing::shared;
use crate::language::quote;
use crate::spelling::unused;

/// An expression as people read it, on one line.
pub fn show(system: &System, expr: Expr) -> String {
    show_all(system, &[expr]).remove(0)
}

pub fn show_all(system: &System, exprs: &[Expr]) -> Vec<String> {
    let mut notation = for_people(system);
    exprs.iter().map(|&expr| notation.text(expr, Level::Binder)).collect()
}

/// The same where each variable of `history` has the previous value of its formula.
pub fn show_with_history(system: &System, history: &[(Expr, Formula<Expr>)], expr: Expr) -> String {
    let mut notation = for_people(system);
    for (variable, formula) in history {
        let previously = Formula::prefix(Prefix::Previously, formula.clone());
        let text = super::language::formulas::text(&mut notation, &previously);
        notation.texts.insert(*variable, format!("({text})"));
    }
    notation.text(expr, Level::Binder)
}

pub(super) fn for_people(system: &System) -> Notation<'_> {
    let mut notation = Notation::new(&system.exprs, Audience::People);
    // The model's own names come first.
    for variable in &system.variables {
        let name = notation.variable(variable.symbol);
        notation.texts.insert(variable.next, format!("{name}'"));
        if !variable.domain.members.is_empty() {
            notation.labels.insert(variable.symbol, Labels::Members(&variable.domain));
        }
    }
    for process in &system.processes {
        let labels = Labels::Counter(&process.name, &process.locations);
        notation.labels.insert(system.variable(process.counter).symbol, labels);
    }
    for ty in system.open_types.iter().filter(|it| !it.keys.is_empty()) {
        let symbol = system.variable(ty.variable).symbol;
        notation.maps.insert(symbol, ty);
        notation.labels.extend(Labels::of_elements(ty).map(|labels| (symbol, labels)));
    }
    notation
}

pub fn show_sort(exprs: &Exprs, sort: Sort) -> String {
    Notation::new(exprs, Audience::People).sort(sort)
}

/// The value of `symbol`, which is a variable or a choice, as people read it. For a map with an open
/// number of keys it may also be the value of one element.
pub fn show_value(system: &System, symbol: Expr, value: &Value) -> String {
    let (exprs, mut notation) = (&system.exprs, Notation::new(&system.exprs, Audience::People));
    if let sort @ Sort::Bits(_) = exprs.sort(symbol) {
        return notation.value(value, sort).1;
    }
    if let Some(ty) = system.open_type(symbol).filter(|it| !it.keys.is_empty()) {
        let keys = vec![exprs.int(0); ty.keys.len()];
        return notation.elements(
            value,
            exprs.sort(exprs.select(symbol, &keys)),
            Labels::of_elements(ty),
        );
    }
    let commands = system.commands();
    let choices = commands.flat_map(|command| &command.choices).map(|it| (it.symbol, &it.domain));
    let mut domains = system.variables.iter().map(|it| (it.symbol, &it.domain)).chain(choices);
    let labels =
        match system.processes.iter().find(|it| system.variable(it.counter).symbol == symbol) {
            Some(process) => Some(Labels::Counter(&process.name, &process.locations)),
            None => domains.find(|each| each.0 == symbol).map(|each| Labels::Members(each.1)),
        };
    notation.named_value(value, exprs.sort(symbol), labels)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    People,
    /// The text must read back with the same sorts.
    Reader,
}

/// How tightly a text holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Binder,
    Iff,
    Implies,
    Or,
    And,
    Not,
    Comparison,
    Bitwise,
    Sum,
    Product,
    Minus,
    Atom,
}

type Phrase = (Level, String);

/// Names for the values of a variable.
#[derive(Clone, Copy)]
enum Labels<'a> {
    /// The name of a process, or of an array of them, and its locations.
    Counter(&'a str, &'a [Location]),
    Members(&'a Domain),
}

pub(super) struct Notation<'a> {
    exprs: &'a Exprs,
    audience: Audience,
    pub taken: FxHashSet<String>,
    names: FxHashMap<Named, String>,
    /// What is written for a whole expression, such as the name of a shared part.
    pub texts: FxHashMap<Expr, String>,
    /// The function that is called in place of the operator of an expression.
    pub callees: FxHashMap<Expr, String>,
    labels: FxHashMap<Expr, Labels<'a>>,
    maps: FxHashMap<Expr, &'a OpenType>,
    abbreviations: usize,
}

impl<'a> Notation<'a> {
    pub fn new(exprs: &'a Exprs, audience: Audience) -> Self {
        let (taken, names, texts, callees, labels, maps) = Default::default();
        Self { exprs, audience, taken, names, texts, callees, labels, maps, abbreviations: 0 }
    }

    /// A name like `wanted` that nothing else has.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let wanted = if wanted.is_empty() { "unnamed" } else { wanted };
        let name = unused(&printable(wanted), &mut self.taken);
        self.spell(&name)
    }

    /// People need no quotes around `P[1].x`.
    fn spell(&self, name: &str) -> String {
        let is_clear = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_alphanumeric() || "_.[]$#'@".contains(c))
            && !["true", "false"].contains(&name);
        match self.audience {
            Audience::People if is_clear => name.into(),
            _ => quote(&printable(name)).into_owned(),
        }
    }

    pub fn name(&mut self, named: Named) -> String {
        if let Some(known) = self.names.get(&named) {
            return known.clone();
        }
        let exprs = self.exprs;
        let wanted = match named {
            Named::Symbol(id) => &exprs.symbol(id).name,
            Named::Constructor(id, at) => &exprs.constructors(id)[at].name,
            Named::Field(id, at, field) => &exprs.constructors(id)[at].fields[field].0,
            Named::Sort(id) => match exprs.compound(id) {
                Compound::Opaque(name) => name,
                Compound::Data(data) => &data.name,
                Compound::Array { index, element } => {
                    return format!("[{} -> {}]", self.sort(*index), self.sort(*element));
                }
                Compound::Sequence(element) => {
                    let element = self.sort(*element);
                    // `>>` would be a shift.
                    let gap = if element.ends_with('>') { " " } else { "" };
                    return format!("seq<{element}{gap}>");
                }
            },
        };
        let name = match (self.audience, named) {
            (Audience::People, Named::Field(..) | Named::Sort(_)) => self.spell(wanted),
            _ => self.fresh(wanted),
        };
        self.names.insert(named, name.clone());
        name
    }

    pub fn variable(&mut self, variable: Expr) -> String {
        self.name(Named::Symbol(self.exprs.as_variable(variable).expect("a variable")))
    }

    pub fn is_real(&self, term: Expr) -> bool {
        self.exprs.sort(term) == Sort::Real
    }

    pub fn sort(&mut self, sort: Sort) -> String {
        match sort {
            Sort::Bool => "bool".into(),
            Sort::Int => "int".into(),
            Sort::Real => "real".into(),
            Sort::Bits(width) => format!("bits[{width}]"),
            Sort::Compound(id) => self.name(Named::Sort(id)),
        }
    }

    /// Gives `part` a name, and returns `name = text`.
    pub fn abbreviate(&mut self, part: Expr) -> String {
        let text = self.operand(part, Level::Iff);
        self.abbreviations += 1;
        let name = self.fresh(&format!("t{}", self.abbreviations));
        self.texts.insert(part, name.clone());
        format!("{name} = {text}")
    }

    /// With `let` for what it shares, and in parentheses if it is looser than `level`.
    pub fn text(&mut self, expr: Expr, level: Level) -> String {
        let parts = shared(self.exprs, &[expr], |part| self.texts.contains_key(&part), |_| true);
        if parts.is_empty() {
            return self.operand(expr, level);
        }
        let bindings: Vec<String> = parts.iter().map(|&part| self.abbreviate(part)).collect();
        let body = self.operand(expr, Level::Binder);
        for part in &parts {
            self.texts.remove(part);
        }
        enclose((Level::Binder, format!("let {} :: {body}", bindings.join(", "))), level)
    }

    /// The type of the map of which `expr` is an element, and its keys there.
    fn as_element(&self, expr: Expr) -> Option<(&'a OpenType, Vec<Expr>)> {
        let (map, keys) = self.exprs.as_selection(expr);
        Some((*self.maps.get(&map).filter(|it| it.keys.len() == keys.len())?, keys))
    }

    fn operand(&mut self, expr: Expr, level: Level) -> String {
        enclose(self.phrase(expr), level)
    }

    /// The operands of `expr`, if it has this operator and is written out.
    fn parts(&self, expr: Expr, op: &Op) -> Option<&'a [Expr]> {
        let is_open = self.exprs.op(expr) == op && !self.texts.contains_key(&expr);
        is_open.then(|| self.exprs.operands(expr))
    }
}

fn enclose((own, text): Phrase, level: Level) -> String {
    if own < level { format!("({text})") } else { text }
}
