//! What the declarations say of variables whose types depend on open constants. This is for people
//! and for heuristics, and has no bearing on the meaning.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Valuation};

use super::{Command, Domain, Location, System, VariableId};

/// The integers from one term over constants to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub first: Expr,
    pub last: Expr,
}

/// The type of a map with an open number of keys, or of a number with an open bound.
#[derive(Clone, Debug)]
pub struct OpenType {
    pub variable: VariableId,
    /// One for each level of the array. A number has none.
    pub keys: Vec<Range>,
    /// Of the elements.
    pub domain: Domain,
    pub low: Option<Expr>,
    pub high: Option<Expr>,
    /// The array of processes of which each has one element, or one row.
    pub family: Option<String>,
    /// If it holds their program counters, what the values stand for.
    pub locations: Vec<Location>,
}

/// A process of an open family that takes part in a command.
pub struct Member<'a> {
    pub counters: &'a OpenType,
    /// Which of the choices is its index.
    pub choice: usize,
    pub location: usize,
}

impl Range {
    pub fn contains(self, exprs: &Exprs, value: Expr) -> Expr {
        exprs.and([exprs.at_most(self.first, value), exprs.at_most(value, self.last)])
    }

    pub fn size(self, exprs: &Exprs) -> Expr {
        let Self { first, last } = self;
        let size = exprs.add(exprs.subtract(last, first), exprs.int(1));
        exprs.ite(exprs.less(last, first), exprs.int(0), size)
    }

    /// Its numbers, if `constants` fix them and there are at most `most`.
    pub fn values(self, constants: &mut Valuation, most: usize) -> Option<Vec<i64>> {
        let mut end = |term| i64::try_from(constants.number(term)?.numerator()).ok();
        let values = Vec::from_iter((end(self.first)?..=end(self.last)?).take(most + 1));
        (values.len() <= most).then_some(values)
    }
}

impl OpenType {
    /// Each list of keys, if `constants` fix them and there are at most `most`.
    pub fn all_keys(&self, constants: &mut Valuation, most: usize) -> Option<Vec<Vec<i64>>> {
        self.keys.iter().try_fold(vec![Vec::new()], |heads: Vec<Vec<i64>>, range| {
            let keys = range.values(constants, most / heads.len().max(1))?;
            let longer = |head| keys.iter().map(move |&key| [head, &[key][..]].concat());
            Some(heads.iter().map(Vec::as_slice).flat_map(longer).collect())
        })
    }

    /// What the user calls an element of the variable `name`: `owner[2]`, or `P[2].ticket`.
    pub fn element_name(&self, name: &str, keys: &[impl std::fmt::Display]) -> String {
        let subscripts = |keys: &[_]| String::from_iter(keys.iter().map(|key| format!("[{key}]")));
        let local = self.family.as_ref().and_then(|it| Some((it, name.strip_prefix(it.as_str())?)));
        match (local, keys) {
            (Some((family, local)), [own, others @ ..]) => {
                format!("{family}[{own}]{local}{}", subscripts(others))
            }
            _ => format!("{name}{}", subscripts(keys)),
        }
    }

    /// That the variable has this type.
    pub fn condition(&self, system: &System) -> Expr {
        let exprs = &*system.exprs;
        let name = |level: usize| ["i", "j"].get(level).copied().unwrap_or("k");
        let keys =
            Vec::from_iter((0..self.keys.len()).map(|it| exprs.variable(name(it), Sort::Int)));
        let element = exprs.select(system.variable(self.variable).symbol, &keys);
        let low = self.low.or(self.domain.low.clone().map(|it| exprs.int(it)));
        let high = self.high.or(self.domain.high.clone().map(|it| exprs.int(it)));
        let low = low.map(|low| exprs.at_most(low, element));
        let fits = exprs.and(low.into_iter().chain(high.map(|high| exprs.at_most(element, high))));
        let are_keys = self.keys.iter().zip(&keys).map(|(range, &key)| range.contains(exprs, key));
        exprs.forall(&keys, exprs.implies(exprs.and(are_keys), fits))
    }
}

impl System {
    pub fn open_type(&self, symbol: Expr) -> Option<&OpenType> {
        self.open_types.iter().find(|it| self.variable(it.variable).symbol == symbol)
    }

    /// An error unless the ends of `range` are integers that are the same throughout a run.
    pub(super) fn require_constant(&self, Range { first, last }: Range) -> Result<(), String> {
        let (exprs, constants) = (&self.exprs, self.constants(Sort::Int));
        let is_constant = [first, last].iter().all(|&end| exprs.sort(end) == Sort::Int)
            && exprs.free_variables([first, last]).iter().all(|it| constants.contains(it))
            && self.are_about_states([first, last]);
        if is_constant {
            Ok(())
        } else {
            Err("the ends of a range are no constant integers".into())
        }
    }

    /// Whether it has an open number of processes, or a map with an open number of keys.
    pub fn is_parameterized(&self) -> bool {
        self.open_types.iter().any(|it| !it.keys.is_empty())
    }

    /// Those whose locations the guard starts by asking for.
    pub fn members_in(&self, command: &Command) -> Vec<Member<'_>> {
        let exprs = &*self.exprs;
        let member = |test: Expr| {
            let (Op::Equal, &[counter, location]) = (exprs.op(test), exprs.operands(test)) else {
                return None;
            };
            let (array, keys) = exprs.as_selection(counter);
            Some(Member {
                counters: self.open_type(array).filter(|it| !it.locations.is_empty())?,
                choice: command.choices.iter().position(|it| keys == [it.symbol])?,
                location: usize::try_from(exprs.as_number(location)?.numerator()).ok()?,
            })
        };
        let is_moved = |member: &Member| {
            command.assignments.iter().any(|(id, _)| *id == member.counters.variable)
        };
        exprs.conjuncts(command.guard).into_iter().filter_map(member).filter(is_moved).collect()
    }
}
