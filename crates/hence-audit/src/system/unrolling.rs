//! The paths of a system as terms.

use std::collections::HashMap;

use hence_logic::fol::{Expr, Sort, Substitution};
use hence_model::system::{Choice, Domain, Failure, System};

/// Makes the unknowns of a path. Each state has one value for each choice, which serves all its
/// transitions and failures: so a failure that a step would have is absent with that step's choices.
pub(super) struct Paths<'a> {
    system: &'a System,
    pub symbols: Vec<Expr>,
    /// Each once.
    choices: Vec<&'a Choice>,
    /// The other domains of those that have several, by position.
    other_domains: Vec<(usize, &'a Domain)>,
    pub unknowns: Vec<(Expr, Domain)>,
}

impl<'a> Paths<'a> {
    pub fn new(system: &'a System, failures: &'a [Failure]) -> Self {
        let commands = system.commands().chain(failures.iter().map(|failure| &failure.command));
        let (mut choices, mut other_domains) = (Vec::<&Choice>::new(), Vec::new());
        let mut places = HashMap::new();
        for choice in commands.flat_map(|command| &command.choices) {
            let place = *places.entry(choice.symbol).or_insert(choices.len());
            match choices.get(place) {
                None => choices.push(choice),
                Some(first) if first.domain == choice.domain => {}
                Some(_) => other_domains.push((place, &choice.domain)),
            }
        }
        let unknowns = system.variables.iter().map(|it| (it.symbol, it.domain.clone())).collect();
        Self { system, symbols: system.symbols(), choices, other_domains, unknowns }
    }

    /// The choices of the failures must not be captured either.
    pub fn are_conditions_on_states(&self, lemmas: &[Expr]) -> bool {
        let (exprs, roots) = (&*self.system.exprs, lemmas.iter().copied());
        let bound = exprs.bound_among(&exprs.subexpressions(roots.clone()));
        roots.clone().all(|lemma| exprs.sort(lemma) == Sort::Bool)
            && self.system.are_about_states(roots)
            && self.choices.iter().all(|choice| !bound.contains(&choice.symbol))
    }

    pub fn own_choices(&mut self) -> Vec<Expr> {
        self.register(self.choices.iter().map(|choice| choice.symbol).collect())
    }

    pub fn new_choices(&mut self) -> Vec<Expr> {
        self.register(self.choices.iter().map(|it| self.system.exprs.copy(it.symbol)).collect())
    }

    fn register(&mut self, values: Vec<Expr>) -> Vec<Expr> {
        let domains = self.choices.iter().map(|choice| &choice.domain).enumerate();
        let domains = domains.chain(self.other_domains.iter().copied());
        self.unknowns.extend(domains.map(|(place, domain)| (values[place], domain.clone())));
        values
    }

    pub fn at(&self, state: &[Expr], choices: &[Expr]) -> Moment<'a> {
        let variables = self.symbols.iter().chain(self.choices.iter().map(|it| &it.symbol));
        let pairs = variables.copied().zip(state.iter().chain(choices).copied());
        let changes: Vec<(Expr, Expr)> = pairs.filter(|(old, new)| old != new).collect();
        Moment((!changes.is_empty()).then(|| Substitution::new(&self.system.exprs, changes)))
    }

    /// That the variables have the values of an initial state.
    pub fn initial(&mut self) -> Expr {
        let (system, choices) = (self.system, self.new_choices());
        let mut then = self.at(&self.symbols, &choices);
        let start = |start| (then.apply(system.allows(start)), then.all(&system.result(start)));
        self.leads_to(&system.starts.iter().map(start).collect::<Vec<_>>(), &self.symbols)
    }

    /// That one of `moves`, each a condition and a result, is taken; and the state after it.
    pub fn one_of(&mut self, moves: &[(Expr, Vec<Expr>)], step: usize) -> (Expr, Vec<Expr>) {
        let (exprs, mut state) = (&self.system.exprs, Vec::new());
        for (index, variable) in self.system.variables.iter().enumerate() {
            let sort = exprs.sort(variable.symbol);
            // A term is better than an equation for gates, unless it can grow wider at each step.
            let shared = moves.first().map(|first| first.1[index]).filter(|&value| {
                moves.iter().all(|other| other.1[index] == value)
                    && (matches!(sort, Sort::Bool | Sort::Bits(_))
                        || exprs.operands(value).is_empty())
            });
            state.push(shared.unwrap_or_else(|| {
                let copy = exprs.variable(format!("{}@{step}", exprs.name(variable.symbol)), sort);
                self.unknowns.push((copy, variable.domain.clone()));
                copy
            }));
        }
        (self.leads_to(moves, &state), state)
    }

    fn leads_to(&self, moves: &[(Expr, Vec<Expr>)], state: &[Expr]) -> Expr {
        let exprs = &self.system.exprs;
        exprs.or(moves.iter().map(|(condition, result)| {
            let arrives = state.iter().zip(result).map(|(&after, &it)| exprs.equal(after, it));
            exprs.and([*condition].into_iter().chain(arrives))
        }))
    }
}

/// Puts one state of a path, and its choices, for the system's own. `None` if they are those.
pub(super) struct Moment<'a>(Option<Substitution<'a>>);

impl Moment<'_> {
    pub fn apply(&mut self, term: Expr) -> Expr {
        self.0.as_mut().map_or(term, |substitution| substitution.apply(term))
    }

    pub fn all(&mut self, terms: &[Expr]) -> Vec<Expr> {
        terms.iter().map(|&term| self.apply(term)).collect()
    }
}
