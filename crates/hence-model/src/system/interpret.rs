//! The plain interpreter: the meaning of a [`System`].

use hence_logic::fol::{IBig, RBig, Sort, Valuation, Value};

use super::{Choice, Command, Domain, Path, System};

/// The value of each variable; `None` for one that cannot be worked out without a solver.
pub type State = Vec<Option<Value>>;

/// What comes of trying a command with given choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attempt {
    Taken(State),
    Blocked,
    /// Only a solver can tell. If the command is taken, this is its result.
    Undecided(State),
}

impl Domain {
    pub fn is_empty(&self) -> bool {
        matches!((&self.low, &self.high), (Some(low), Some(high)) if low > high)
    }

    pub fn has(&self, value: &Value) -> bool {
        let Some(number) = value.as_number().map(RBig::numerator) else { return true };
        self.low.iter().all(|low| low <= number) && self.high.iter().all(|high| number <= high)
    }

    /// All values of `sort` in the domain, if there are at most `most`.
    pub fn values(&self, sort: Sort, most: usize) -> Option<Vec<Value>> {
        let (low, high) = match sort {
            Sort::Bool => return (most >= 2).then(|| vec![false.into(), true.into()]),
            Sort::Int => (self.low.clone()?, self.high.clone()?),
            Sort::Bits(width) => (IBig::ZERO, (IBig::ONE << width as usize) - 1u8),
            Sort::Real | Sort::Compound(_) => return None,
        };
        let count = usize::try_from((high - &low + 1u8).max(IBig::ZERO)).ok()?;
        (count <= most).then(|| (0..count).map(|offset| Value::number(&low + offset)).collect())
    }
}

impl System {
    /// What a start command is tried in.
    pub fn no_state(&self) -> State {
        vec![None; self.variables.len()]
    }

    pub fn valuation(&self, state: &[Option<Value>]) -> Valuation<'_> {
        let pairs = self.variables.iter().zip(state);
        Valuation::new(
            &self.exprs,
            pairs.filter_map(|(each, value)| Some((each.symbol, value.clone()?))),
        )
    }

    /// There must be one value for each choice, of its sort.
    pub fn attempt(
        &self,
        state: &[Option<Value>],
        command: &Command,
        choices: &[Option<Value>],
    ) -> Attempt {
        let mut before = self.valuation(state);
        let mut conditions = Vec::new();
        let admits = |domain: &Domain, value: &Option<Value>| match value {
            Some(value) => Some(domain.has(value)),
            None => (domain.low.is_none() && domain.high.is_none()).then_some(true),
        };
        for (choice, value) in command.choices.iter().zip(choices) {
            conditions.push(admits(&choice.domain, value));
            value.iter().for_each(|value| before.set(choice.symbol, value.clone()));
        }
        conditions.push(before.truth(command.guard));
        if conditions.contains(&Some(false)) {
            return Attempt::Blocked;
        }
        let mut next = state.to_vec();
        for &(variable, value) in &command.assignments {
            next[variable.index()] = before.value(value);
            conditions.push(admits(&self.variable(variable).domain, &next[variable.index()]));
        }
        if !self.constraints.is_empty() {
            let mut after = self.valuation(&next);
            conditions.extend(self.constraints.iter().map(|&constraint| after.truth(constraint)));
        }
        if conditions.contains(&Some(false)) {
            Attempt::Blocked
        } else if conditions.contains(&None) {
            Attempt::Undecided(next)
        } else {
            Attempt::Taken(next)
        }
    }

    /// Where the steps of `path` lead, unless one is plainly impossible.
    pub fn last_state(&self, path: &Path) -> Option<State> {
        let steps = path.steps.iter().map(|it| (&self.transitions[it.command].command, it));
        let mut all = [(&self.starts[path.start.command], &path.start)].into_iter().chain(steps);
        all.try_fold(self.no_state(), |state, (command, step)| {
            match self.attempt(&state, command, &step.choices) {
                Attempt::Taken(next) | Attempt::Undecided(next) => Some(next),
                Attempt::Blocked => None,
            }
        })
    }

    /// Each way of making the choices, if there are at most `most`.
    pub fn all_choices(&self, choices: &[Choice], most: usize) -> Option<Vec<Vec<Option<Value>>>> {
        let mut ways = vec![Vec::new()];
        for choice in choices {
            let values =
                choice.domain.values(self.exprs.sort(choice.symbol), most / ways.len().max(1))?;
            let extend =
                |way: &[Option<Value>], value: &Value| [way, &[Some(value.clone())]].concat();
            ways =
                ways.iter().flat_map(|way| values.iter().map(|value| extend(way, value))).collect();
        }
        Some(ways)
    }

    /// Each way of taking a command, as its choices and its result. `None` if there are more than
    /// `most` ways to try, or if one needs a solver.
    pub fn successors(
        &self,
        state: &[Option<Value>],
        command: &Command,
        most: usize,
    ) -> Option<Vec<(Vec<Option<Value>>, State)>> {
        if self.valuation(state).truth(command.guard) == Some(false) {
            return Some(Vec::new());
        }
        let mut successors = Vec::new();
        for choices in self.all_choices(&command.choices, most)? {
            match self.attempt(state, command, &choices) {
                Attempt::Taken(next) if !next.contains(&None) => successors.push((choices, next)),
                Attempt::Blocked => {}
                Attempt::Taken(_) | Attempt::Undecided(_) => return None,
            }
        }
        Some(successors)
    }
}
