//! The variables and the commands of an instance.

use hence_logic::Formula;
use hence_logic::fol::{Expr, Sort, Substitution, Valuation};
use hence_model::system::{Choice, Claim, Command, Domain, System, Variable, VariableId};
use rustc_hash::FxHashMap;

use super::expand::{Expander, Table};
use super::sizes::{MOST_KEYS, Size, ranges};

/// A command is split by no more choices than make this many cases.
const MOST_CASES: usize = 1_024;

/// A command of the open system, and its choices in terms of those of the instance.
pub(super) struct Origin {
    pub command: usize,
    pub choices: Vec<Expr>,
}

/// What has become of a variable.
enum Image {
    Number(Expr),
    Same(VariableId),
    Cells(Vec<(Vec<Expr>, VariableId)>),
}

pub(super) struct Builder<'a> {
    open: &'a System,
    pub system: System,
    pub expander: Expander<'a>,
    images: Vec<Image>,
}

impl<'a> Builder<'a> {
    pub fn new(open: &'a System, claim: &Claim, size: &Size) -> Self {
        let (exprs, values) = (&*open.exprs, &mut size.valuation(open));
        let numbers = FxHashMap::from_iter(size.values().map(|(it, value)| (it, exprs.int(value))));
        let keys = ranges(open).into_iter().filter_map(|it| it.values(values, MOST_KEYS));
        let keys = Vec::from_iter(keys.flatten());
        let window =
            keys.iter().min().map_or(0, |it| it - 1)..=keys.iter().max().map_or(0, |it| it + 1);
        let expander = Expander::new(exprs, Substitution::new(exprs, numbers.clone()), window);
        let system = System {
            exprs: open.exprs.clone(),
            name: open.name.clone(),
            looseness: open.looseness.clone(),
            ..System::default()
        };
        let mut builder = Self { open, system, expander, images: Vec::new() };
        for variable in &open.variables {
            let image = match numbers.get(&variable.symbol) {
                Some(&number) => Image::Number(number),
                None => builder.declare(variable, values),
            };
            builder.images.push(image);
        }
        // A claim about every process has become one about a constant, which is a key.
        let atoms = if let Claim::Temporal(formula) = claim { formula.atoms() } else { Vec::new() };
        let guards = open.transitions.iter().map(|it| it.command.guard);
        let uses = Vec::from_iter(atoms.into_iter().copied().chain(guards));
        let known = exprs.and(open.constraints.iter().copied());
        for constant in builder.system.variables.iter_mut().filter(|it| it.frozen) {
            if exprs.sort(constant.symbol) == Sort::Int {
                constant.domain =
                    builder.expander.narrowed(constant.symbol, &constant.domain, known, &uses);
            }
        }
        let constraints = open.constraints.iter().map(|&it| builder.expander.term(it));
        builder.system.constraints = constraints.filter(|&it| it != Expr::TRUE).collect();
        builder
    }

    fn declare(&mut self, variable: &Variable, sizes: &mut Valuation) -> Image {
        let (exprs, ty) = (&*self.open.exprs, self.open.open_type(variable.symbol));
        let mut domain = ty.map_or(&variable.domain, |it| &it.domain).clone();
        let mut end = |end: Option<Expr>| Some(sizes.number(end?)?.numerator().clone());
        domain.low = end(ty.and_then(|it| it.low)).or(domain.low);
        domain.high = end(ty.and_then(|it| it.high)).or(domain.high);
        let Some(ty) = ty.filter(|it| !it.keys.is_empty()) else {
            self.system.variables.push(Variable { domain, ..variable.clone() });
            return Image::Same(VariableId::new(self.system.variables.len() - 1));
        };
        let mut cells = Vec::new();
        for keys in ty.all_keys(sizes, usize::MAX >> 1).expect("a size fixes the keys") {
            let name = ty.element_name(exprs.name(variable.symbol), &keys);
            let keys = Vec::from_iter(keys.into_iter().map(|key| exprs.int(key)));
            let sort = exprs.sort(exprs.select(variable.symbol, &keys));
            let domain = if sort == Sort::Int { domain.clone() } else { Domain::default() };
            let id = self.system.declare(&name, sort, domain, variable.span);
            let cell = &mut self.system.variables[id.index()];
            (cell.frozen, cell.is_record) = (variable.frozen, variable.is_record);
            cells.push((keys, id));
        }
        let table = |symbol: fn(&Variable) -> Expr| {
            Table::from_iter(
                cells.iter().map(|it| (it.0.clone(), symbol(self.system.variable(it.1)))),
            )
        };
        let tables =
            [(variable.symbol, table(|it| it.symbol)), (variable.next, table(|it| it.next))];
        self.expander.tables.extend(tables);
        Image::Cells(cells)
    }

    pub fn formula(&mut self, formula: &Formula<Expr>) -> Formula<Expr> {
        let atoms = formula.atoms().into_iter().map(|&it| (it, self.expander.term(it)));
        let images = FxHashMap::from_iter(atoms);
        formula.substitute(&|atom| Formula::Atom(images[atom]))
    }

    /// One for each value of the first so many choices, and of those that are keys.
    pub fn cases(
        &mut self,
        number: usize,
        own: &Command,
        indices: usize,
    ) -> Vec<(Command, Origin)> {
        let exprs = &*self.open.exprs;
        let (mut ways, mut choices) = (vec![Vec::new()], Vec::new());
        let guard = self.with_sizes(own);
        for (place, choice) in own.choices.iter().enumerate() {
            let terms = match self.choice(
                choice,
                own,
                guard,
                place < indices,
                MOST_CASES / ways.len().max(1),
            ) {
                Chosen::Among(values) => values,
                Chosen::Freely(own) => {
                    choices.extend(own);
                    vec![choice.symbol]
                }
            };
            let longer = |way: Vec<Expr>| terms.iter().map(move |&it| [&way[..], &[it]].concat());
            ways = ways.into_iter().flat_map(longer).collect();
        }
        let symbols = Vec::from_iter(own.choices.iter().map(|it| it.symbol));
        let case = |way: Vec<Expr>| {
            let mut chosen = Substitution::zip(exprs, &symbols, &way);
            let guard =
                Some(self.expander.term(chosen.apply(guard))).filter(|&it| it != Expr::FALSE)?;
            let mut command = Command { choices: choices.clone(), ..Command::guarded(guard) };
            for &(id, value) in &own.assignments {
                self.assign(&mut command, id, chosen.apply(value));
            }
            let choices = way.into_iter().map(|it| self.expander.term(it)).collect();
            Some((command, Origin { command: number, choices }))
        };
        ways.into_iter().filter_map(case).collect()
    }

    /// The guard, for the values that a start must give the constants.
    fn with_sizes(&self, command: &Command) -> Expr {
        let exprs = &*self.open.exprs;
        let sizes =
            command.assignments.iter().filter_map(|&(id, value)| match self.images[id.index()] {
                Image::Number(number) => Some((value, number)),
                _ => None,
            });
        let guard = Substitution::new(exprs, sizes.clone()).apply(command.guard);
        exprs.and(sizes.map(|(value, number)| exprs.equal(value, number)).chain([guard]))
    }

    fn choice(
        &mut self,
        choice: &Choice,
        command: &Command,
        guard: Expr,
        is_index: bool,
        most: usize,
    ) -> Chosen {
        let (exprs, symbol) = (&*self.open.exprs, choice.symbol);
        let is_copy = |value: Expr| {
            value == symbol
                || exprs.as_compound(exprs.sort(value)).is_some()
                    && exprs.sort(value) == exprs.sort(symbol)
                    && exprs.free_variables([value]).contains(&symbol)
        };
        let target = command.assignments.iter().find(|it| is_copy(it.1));
        let domain = match target.map(|it| &self.images[it.0.index()]) {
            Some(&Image::Number(number)) => return Chosen::Among(vec![number]),
            Some(Image::Cells(cells)) => {
                let copy = |(keys, id): &(Vec<Expr>, VariableId)| {
                    (keys.clone(), exprs.copy(self.system.variable(*id).symbol))
                };
                let table = self
                    .expander
                    .tables
                    .entry(symbol)
                    .or_insert_with(|| cells.iter().map(copy).collect());
                let domains = cells.iter().map(|it| self.system.variable(it.1).domain.clone());
                let choices =
                    table.iter().zip(domains).map(|(it, domain)| Choice { symbol: it.1, domain });
                return Chosen::Freely(choices.collect());
            }
            Some(&Image::Same(id)) => self.system.variable(id).domain.contains(exprs, symbol),
            None => Expr::TRUE,
        };
        if exprs.sort(symbol) != Sort::Int {
            return Chosen::Freely(vec![choice.clone()]);
        }
        let (known, uses) = (exprs.and([guard, domain]), Vec::from_iter(command.exprs()));
        let domain = self.expander.narrowed(symbol, &choice.domain, known, &uses);
        let is_split = is_index || self.expander.is_key(symbol, &uses);
        match self.expander.cases(&domain).filter(|all| is_split && all.len() <= most) {
            Some(values) => Chosen::Among(values),
            None => Chosen::Freely(vec![Choice { symbol, domain }]),
        }
    }

    fn assign(&mut self, command: &mut Command, variable: VariableId, value: Expr) {
        let value = self.expander.sizes.apply(value);
        let assignments = match &self.images[variable.index()] {
            Image::Number(_) => Vec::new(),
            &Image::Same(id) => vec![(id, self.expander.term(value))],
            Image::Cells(cells) => {
                cells.iter().map(|(keys, id)| (*id, self.expander.element(value, keys))).collect()
            }
        };
        let is_change =
            |&(id, value): &(VariableId, Expr)| self.system.variable(id).symbol != value;
        command.assignments.extend(assignments.into_iter().filter(is_change));
    }
}

/// What becomes of a choice.
enum Chosen {
    /// The command has a case for each of these.
    Among(Vec<Expr>),
    /// These choices stand for it.
    Freely(Vec<Choice>),
}
