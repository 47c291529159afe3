//! A script knows the variables of a goal by their names, so these must be plain and distinct.

use hence_audit::sequent::Rule;
use hence_logic::fol::{Expr, Op, Substitution};
use rustc_hash::FxHashSet;

use super::Tactician;

impl Tactician<'_> {
    /// The free variables of the first goal that are not the system's, from the oldest.
    pub fn own_variables(&self) -> Vec<Expr> {
        let mut variables = self.free_variables();
        variables.retain(|&variable| !self.is_of_system(variable));
        variables.sort();
        variables
    }

    fn facts(&self) -> impl Iterator<Item = Expr> {
        self.open().iter().take(1).flat_map(|goal| goal.facts()).copied()
    }

    fn free_variables(&self) -> Vec<Expr> {
        self.system.exprs.free_variables(self.facts())
    }

    fn is_of_system(&self, variable: Expr) -> bool {
        self.system.variables.iter().any(|it| it.symbol == variable || it.next == variable)
    }

    pub(super) fn variable(&self, name: &str) -> Option<Expr> {
        self.free_variables().into_iter().find(|&it| self.system.exprs.name(it) == name)
    }

    /// Those of the system's variables, and of the functions and constructors of the goal.
    fn given_names(&self) -> FxHashSet<String> {
        let exprs = &self.system.exprs;
        let parts = exprs.subexpressions(self.facts()).into_iter();
        let functions = parts.filter_map(|part| match (exprs.op(part), exprs.operands(part)) {
            (&Op::Apply(id), [_, ..]) => Some(&*exprs.symbol(id).name),
            (&Op::Construct(id, tag) | &Op::Test(id, tag), _) => {
                Some(&*exprs.constructors(id)[tag].name)
            }
            _ => None,
        });
        let variables = self.system.variables.iter().map(|it| exprs.name(it.symbol));
        functions.chain(variables).map(Into::into).collect()
    }

    fn taken_names(&self) -> FxHashSet<String> {
        let mut taken = self.given_names();
        taken.extend(self.own_variables().into_iter().map(|it| self.system.exprs.name(it).into()));
        taken
    }

    pub(super) fn unused(&self, wanted: &str) -> String {
        unused(wanted, &self.taken_names())
    }

    pub(super) fn require_unused(&self, name: &str) -> Result<String, String> {
        if self.taken_names().contains(name) {
            return Err(format!("the name `{name}` is taken"));
        }
        Ok(name.into())
    }

    /// A start chooses the first values, and its choices are named after the variables. The user
    /// would rather speak of those, and the kernel allows it where they do not occur.
    pub(super) fn adopt_names(&mut self) {
        let (exprs, symbols) = (&*self.system.exprs, self.system.symbols());
        for variable in self.own_variables() {
            if let Some(&namesake) =
                symbols.iter().find(|&&it| exprs.name(it) == exprs.name(variable))
            {
                self.apply(Rule::Rename(variable, namesake)).ok();
            }
        }
    }

    pub(super) fn tidy_names(&mut self) {
        let (exprs, mut taken) = (&*self.system.exprs, self.given_names());
        for variable in self.own_variables() {
            let name = unused(exprs.name(variable), &taken);
            // If the kernel refuses, the variable is only harder to speak of.
            if name != exprs.name(variable)
                && self.apply(Rule::Rename(variable, exprs.variable(&name, exprs.sort(variable))))
                    == Ok(0)
            {
                return self.tidy_names();
            }
            taken.insert(name);
        }
    }

    /// A term of a script, with the variables of the goal in the place of their namesakes.
    pub(super) fn resolved(&self, term: Expr) -> Result<Expr, String> {
        let (exprs, mut pairs) = (&self.system.exprs, Vec::new());
        for written in exprs.free_variables([term]).into_iter().filter(|&it| !self.is_of_system(it))
        {
            let name = exprs.name(written);
            let meant = self.variable(name).ok_or_else(|| {
                format!("`{name}` is not declared, and is no variable of the goal")
            })?;
            if exprs.sort(meant) != exprs.sort(written) {
                return Err(format!(
                    "`{name}` has another type in the goal; declare it with `var`"
                ));
            }
            pairs.push((written, meant));
        }
        Ok(Substitution::new(exprs, pairs).apply(term))
    }
}

/// A word like `wanted` that is not `taken`.
fn unused(wanted: &str, taken: &FxHashSet<String>) -> String {
    let mut word = wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        word.insert(0, 'v');
    }
    let numbered = (1..).map(|number| format!("{word}{number}"));
    [word.clone()]
        .into_iter()
        .chain(numbered)
        .find(|it| !taken.contains(it))
        .expect("it is endless")
}
