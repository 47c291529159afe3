//! Which rows of cells are values of a type, and arbitrary values.

use hence_logic::Span;
use hence_logic::fol::{Expr, Op, Sort};
use hence_model::system::{Choice, Domain};

use super::{Data, Map, Type, Value, places};
use crate::language::elaborate::{Elaborator, Result, refuse_with};

/// What is known of some cells: the type of which they are a value, if any.
pub type Origin<'t> = Option<&'t Type>;

impl Elaborator<'_> {
    /// The condition under which `cells` are a value of `ty`.
    pub fn fits(&mut self, origin: Origin, ty: &Type, cells: &[Expr]) -> Expr {
        let exprs = self.exprs;
        let part = |at: usize| origin.and_then(|origin| origin.parts().get(at).copied());
        match ty {
            _ if origin == Some(ty) => Expr::TRUE,
            Type::Bool | Type::Real | Type::Bits(_) | Type::Opaque(_) | Type::Channel(_) => {
                Expr::TRUE
            }
            &Type::Int(low, high) => {
                let known = if let Some(&Type::Int(low, high)) = origin {
                    (low, high)
                } else {
                    (None, None)
                };
                let follows = |a: Option<Expr>, b: Option<Expr>| {
                    a.zip(b).is_some_and(|(a, b)| exprs.at_most(a, b) == Expr::TRUE)
                };
                let low =
                    low.filter(|_| !follows(low, known.0)).map(|low| exprs.at_most(low, cells[0]));
                let high = high
                    .filter(|_| !follows(known.1, high))
                    .map(|high| exprs.at_most(cells[0], high));
                exprs.and(low.into_iter().chain(high))
            }
            &Type::Word(width) if self.is_narrower(cells[0], width) => Expr::TRUE,
            &Type::Word(width) => exprs.and([
                exprs.at_most(exprs.int(0), cells[0]),
                exprs.less(cells[0], self.power(width)),
            ]),
            Type::Record(fields) => exprs.and(
                places(fields)
                    .into_iter()
                    .enumerate()
                    .map(|(at, place)| self.fits(part(at), &fields[at].1, &cells[place])),
            ),
            Type::Map(map) if map.is_set && map.keys.is_none() => {
                let (key, is_key) = self.unknown("key", &map.key);
                let is_member = self.select(map, cells, &key)[0];
                exprs.forall(&key, exprs.implies(is_member, is_key))
            }
            Type::Map(map) => self.for_each_key(map, |this, key| {
                let element = this.select(map, cells, key);
                this.fits(part(1), &map.element, &element)
            }),
            Type::Sequence(element) => {
                let at = exprs.variable("at", Sort::Int);
                let fits = self.fits(part(0), element, &self.nth(cells, at));
                let all = exprs.forall(&[at], exprs.implies(self.is_position(cells, at), fits));
                let length = |&cell: &Expr| exprs.apply(Op::Length, &[cell]);
                let same = |cell| exprs.equal(length(cell), length(&cells[0]));
                exprs.and(cells.iter().filter(|_| origin.is_none()).map(same).chain([all]))
            }
            Type::Data(data) => self.is_well_formed(ty, data, cells),
        }
    }

    /// The condition on constants under which `ty` has a value.
    pub fn has_value(&self, ty: &Type) -> Expr {
        let exprs = self.exprs;
        match ty {
            &Type::Int(Some(low), Some(high)) => exprs.at_most(low, high),
            Type::Record(fields) => exprs.and(fields.iter().map(|field| self.has_value(&field.1))),
            Type::Map(map) => exprs.implies(self.has_value(&map.key), self.has_value(&map.element)),
            Type::Data(data) => {
                let may_recur = data.recursion.as_ref().is_some_and(|it| it.coinductive);
                let itself = if may_recur { Expr::TRUE } else { Expr::FALSE };
                exprs.or(data.constructors.iter().map(|constructor| {
                    let types = constructor.fields.iter().map(|field| field.1.as_ref());
                    exprs.and(types.map(|ty| ty.map_or(itself, |ty| self.has_value(ty))))
                }))
            }
            _ => Expr::TRUE,
        }
    }

    /// An empty type would silently rule out the values of the constants that make it so.
    pub fn require_a_value(&mut self, ty: &Type, wherever: Expr, span: Span) -> Result<()> {
        let exprs = self.exprs;
        let parts = exprs.conjuncts(self.has_value(ty));
        if parts.into_iter().all(|it| self.cannot_happen(exprs.and([wherever, exprs.not(it)]))) {
            return Ok(());
        }
        let message = format!("cannot rule out that the type `{}` has no value", self.describe(ty));
        refuse_with(span, message, "narrow its bounds with `where`")
    }

    /// Whether it is a number that fits the least value of an open `width`.
    fn is_narrower(&mut self, number: Expr, width: Expr) -> bool {
        let least = self.bounds.of(width).low.and_then(|low| u16::try_from(low).ok()).unwrap_or(1);
        self.exprs.as_number(number).is_some_and(|number| Sort::Bits(least.into()).has(number))
    }

    fn is_well_formed(&mut self, ty: &Type, data: &Data, cells: &[Expr]) -> Expr {
        let exprs = self.exprs;
        if let Some(recursion) = &data.recursion {
            let Some(validity) = recursion.validity else { return Expr::TRUE };
            let depth =
                Vec::from_iter(recursion.coinductive.then(|| exprs.variable("depth", Sort::Int)));
            return exprs
                .forall(&depth, exprs.apply(Op::Apply(validity), &[cells, &depth].concat()));
        }
        let mut conditions =
            vec![Domain::between(0, data.constructors.len() - 1).contains(exprs, cells[0])];
        let defaults = if cells.len() > 1 { self.default(ty) } else { Vec::new() };
        for (tag, constructor) in
            data.constructors.iter().enumerate().filter(|it| !it.1.fields.is_empty())
        {
            let types = constructor.fields.iter().flat_map(|field| &field.1);
            for (ty, place) in types.zip(data.places(tag)) {
                let is_unused = self.same_cells(&cells[place.clone()], &defaults[place.clone()]);
                let fits = self.fits(None, ty, &cells[place]);
                conditions.push(exprs.ite(self.is_built_by(data, tag, cells), fits, is_unused));
            }
        }
        exprs.and(conditions)
    }

    /// That `condition` is true of every key.
    pub fn for_each_key(
        &mut self,
        map: &Map,
        mut condition: impl FnMut(&mut Self, &[Expr]) -> Expr,
    ) -> Expr {
        let exprs = self.exprs;
        if let Some(keys) = &map.keys {
            return exprs.and(keys.iter().map(|key| condition(self, key)));
        }
        let (key, is_key) = self.unknown("key", &map.key);
        exprs.forall(&key, exprs.implies(is_key, condition(self, &key)))
    }

    /// New variables for a value of `ty`, and the condition under which they are one. They may be
    /// used only where that is true.
    pub fn unknown(&mut self, name: &str, ty: &Type) -> (Vec<Expr>, Expr) {
        let symbols: Vec<Expr> =
            self.new_choices(name, ty).iter().map(|choice| choice.symbol).collect();
        let fits = self.fits(None, ty, &symbols);
        (symbols, fits)
    }

    /// Any value of `ty`, as a choice of the current step.
    pub fn choose(&mut self, name: &str, ty: &Type) -> Value {
        let choices = self.new_choices(name, ty);
        let symbols: Vec<Expr> = choices.iter().map(|choice| choice.symbol).collect();
        let fits = self.fits(None, ty, &symbols);
        let is_empty = choices.iter().any(|choice| choice.domain.is_empty());
        let rest = if is_empty { Expr::FALSE } else { self.bounds.trimmed(fits) };
        self.wait_for(rest);
        // An empty domain would block the step even from a branch that is not taken.
        let usable = |choice: Choice| {
            if is_empty { Choice { domain: Domain::default(), ..choice } } else { choice }
        };
        self.step.choices.extend(choices.into_iter().map(usable));
        Value::new(ty.clone(), symbols)
    }

    fn new_choices(&mut self, name: &str, ty: &Type) -> Vec<Choice> {
        let cells = self.cells(ty).into_iter();
        let choices = cells.map(|cell| {
            let symbol = self.exprs.variable(format!("{name}{}", cell.suffix), cell.sort);
            self.bounds.declare(self.exprs.op(symbol).clone(), &cell.domain);
            Choice {
                symbol,
                domain: if cell.sort == Sort::Int { cell.domain } else { Domain::default() },
            }
        });
        choices.collect()
    }
}
