//! What every [`System`] must be like, for readers and lowerings to be tested against.

use std::collections::HashSet;

use hence_logic::fol::{Expr, Sort};

use super::{Claim, Command, System};

impl System {
    /// Says what is malformed, which is a fault of whatever made the system.
    pub fn validate(&self) -> Result<(), String> {
        let state: HashSet<Expr> = self.symbols().into_iter().collect();
        self.mentions_only(self.constraints.iter().chain(&self.hints).copied(), |v| {
            state.contains(v)
        })?;
        for start in &self.starts {
            self.validate_command(start, &state, false)?;
            require(start.assignments.len() == state.len(), "a start leaves a variable out")?;
        }
        for transition in &self.transitions {
            self.validate_command(&transition.command, &state, true)?;
            let mut assigned = transition.command.assignments.iter();
            require(!assigned.any(|&(id, _)| self.variable(id).frozen), "a constant is assigned")?;
        }
        let next: HashSet<Expr> = self.variables.iter().map(|variable| variable.next).collect();
        let mut formulas: Vec<_> = self.assumptions.iter().collect();
        let mut extended = self.extension.assumptions.clone();
        for goal in &self.goals {
            let is_plain = matches!(goal.claim, Claim::Temporal(_) | Claim::Branching(_));
            require(!is_plain || self.extension.is_empty(), "a claim ignores the extension")?;
            match &goal.claim {
                Claim::Safe(failures) => {
                    for failure in failures {
                        self.validate_command(&failure.command, &state, true)?;
                        require(failure.command.assignments.is_empty(), "a failure assigns")?;
                    }
                }
                Claim::Temporal(formula) => formulas.push(formula),
                Claim::Extended(formula) => extended.push(*formula),
                Claim::Branching(formula) => {
                    require(formula.is_monotone(), "a fixpoint is not monotone")?;
                    let atoms = formula.atoms().into_iter().copied();
                    self.mentions_only(atoms, |variable| state.contains(variable))?;
                }
                Claim::NonZeno => require(self.timing.is_some(), "a claim needs clocks")?,
                Claim::Unsupported(_) => {}
            }
        }
        let atoms = formulas.iter().flat_map(|formula| formula.atoms()).copied();
        let is_allowed = |variable: &Expr| state.contains(variable) || next.contains(variable);
        self.mentions_only(atoms, is_allowed)?;
        self.has_only(extended.into_iter(), is_allowed)
    }

    fn validate_command(
        &self,
        command: &Command,
        state: &HashSet<Expr>,
        reads: bool,
    ) -> Result<(), String> {
        let choices: HashSet<Expr> = command.choices.iter().map(|choice| choice.symbol).collect();
        require(choices.len() == command.choices.len(), "a choice is listed twice")?;
        require(choices.is_disjoint(state), "a variable is also a choice")?;
        require(self.exprs.sort(command.guard) == Sort::Bool, "a guard is no condition")?;
        let mut assigned = HashSet::new();
        for &(id, value) in &command.assignments {
            require(assigned.insert(id), "a variable is assigned twice")?;
            let sort = self.exprs.sort(self.variable(id).symbol);
            require(sort == self.exprs.sort(value), "a value has the wrong sort")?;
        }
        self.mentions_only(command.exprs(), |v| choices.contains(v) || reads && state.contains(v))
    }

    /// For terms about the present alone.
    fn mentions_only(
        &self,
        roots: impl Iterator<Item = Expr>,
        is_allowed: impl Fn(&Expr) -> bool,
    ) -> Result<(), String> {
        let roots: Vec<Expr> = roots.collect();
        let is_timed = self.exprs.is_timed(roots.iter().copied());
        require(!is_timed, "a term looks at other moments")?;
        self.has_only(roots.into_iter(), is_allowed)
    }

    fn has_only(
        &self,
        roots: impl Iterator<Item = Expr>,
        is_allowed: impl Fn(&Expr) -> bool,
    ) -> Result<(), String> {
        match self.exprs.free_variables(roots).into_iter().find(|variable| !is_allowed(variable)) {
            Some(stray) => {
                Err(format!("`{}` is used where it has no value", self.exprs.name(stray)))
            }
            None => Ok(()),
        }
    }
}

fn require(condition: bool, complaint: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(complaint.into()) }
}
