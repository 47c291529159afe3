//! Random fairness and random formulas for a random system.

use fastrand::Rng;
use hence_logic::fol::{Expr, Sort, Substitution};
use hence_logic::{Branching, Extreme, Formula, Infix, Paths, Prefix, Window};
use hence_model::Strength;
use hence_model::system::{Domain, State, System, Task};

pub struct Generator<'a> {
    pub system: &'a mut System,
    pub states: &'a [State],
    pub rng: Rng,
}

/// A variable that says whether the last transition had an even number.
pub fn add_record(system: &mut System) -> Expr {
    let id = system.declare("even", Sort::Bool, Domain::default(), None);
    system.variables[id.index()].is_record = true;
    system.starts.iter_mut().for_each(|start| start.assignments.push((id, Expr::FALSE)));
    for (index, transition) in system.transitions.iter_mut().enumerate() {
        transition.command.assignments.push((id, system.exprs.bool(index % 2 == 0)));
    }
    system.variable(id).symbol
}

impl Generator<'_> {
    /// Compares a variable with a value that it has somewhere.
    fn atom(&mut self) -> Expr {
        let (exprs, at) = (&self.system.exprs, self.rng.usize(..self.system.variables.len()));
        let symbol = self.system.variables[at].symbol;
        let value = self.rng.choice(self.states).unwrap()[at].as_ref().unwrap();
        let equal = exprs.equal(symbol, exprs.literal(value, exprs.sort(symbol)).unwrap());
        if self.rng.bool() { equal } else { exprs.not(equal) }
    }

    fn step_atom(&mut self) -> Expr {
        let (now, other, exprs) = (self.atom(), self.atom(), &self.system.exprs);
        let next: Vec<Expr> = self.system.variables.iter().map(|it| it.next).collect();
        let next = Substitution::zip(exprs, &self.system.symbols(), &next).apply(other);
        [now, now, next, exprs.or([now, next])][self.rng.usize(..4)]
    }

    /// Adds tasks and assumptions, and returns the latter as pairs.
    pub fn fairness(&mut self) -> Vec<[Expr; 2]> {
        for task in 0..self.rng.usize(..3) {
            let strength = if self.rng.bool() { Strength::Weak } else { Strength::Strong };
            self.system.tasks.push(Task::new(format!("task{task}"), strength));
            let members = self.system.transitions.iter_mut().filter(|_| self.rng.u8(..3) == 0);
            members.for_each(|transition| transition.task = Some(task));
        }
        let recurs = |atom| Formula::recurring(Formula::Atom(atom));
        let count = self.rng.usize(..3);
        let assume = |_| {
            let (trigger, response) = (self.step_atom(), self.step_atom());
            let (trigger, assumption) = match self.rng.bool() {
                true => (Expr::TRUE, recurs(response)),
                false => {
                    (trigger, Formula::infix(Infix::Implies, recurs(trigger), recurs(response)))
                }
            };
            self.system.assumptions.push(assumption);
            [trigger, response]
        };
        (0..count).map(assume).collect()
    }

    /// With the mu-calculus if there is a number of enclosing `fixpoints`. It may not be monotone.
    pub fn branching(&mut self, depth: u32, fixpoints: Option<usize>) -> Branching<Expr> {
        use Branching::*;
        if depth == 0 {
            return match fixpoints {
                Some(count) if count > 0 && self.rng.bool() => Variable(self.rng.usize(..count)),
                _ => Atom(self.atom()),
            };
        }
        let paths = if self.rng.bool() { Paths::Some } else { Paths::All };
        let extreme = if self.rng.bool() { Extreme::Least } else { Extreme::Greatest };
        let first = self.rng.u64(..2);
        let window =
            (self.rng.u8(..4) == 0).then(|| Window { first, last: first + self.rng.u64(..3) });
        let pick = self.rng.u8(..if fixpoints.is_some() { 16 } else { 9 });
        let inside = fixpoints.map(|count| count + usize::from(pick >= 12));
        let mut part = || self.branching(depth - 1, inside);
        match pick {
            0 => Not(part().into()),
            1 => And(vec![part(), part()]),
            2 | 9 => Or(vec![part(), part()]),
            3 => Iff([part(), part()].into()),
            4 => Next(paths, part().into()),
            5 => Eventually(paths, window, part().into()),
            6 | 7 => Always(paths, window, part().into()),
            8 => Until(paths, window, [part(), part()].into()),
            10 | 11 => Successors(paths, part().into()),
            _ => Fixpoint(extreme, part().into()),
        }
    }

    /// A formula of LTL, and one of CTL that is false just if it is.
    pub fn twins(&mut self) -> (Formula<Expr>, Branching<Expr>) {
        let (p, q) = (Branching::Atom(self.atom()), Branching::Atom(self.atom()));
        let always = |operand| Branching::Always(Paths::All, None, Box::new(operand));
        let eventually = |operand| Branching::Eventually(Paths::All, None, Box::new(operand));
        let branching = match self.rng.u8(..4) {
            0 => always(Branching::implies(p, eventually(q))),
            1 => always(Branching::implies(p, Branching::Next(Paths::All, q.into()))),
            2 => Branching::Until(Paths::All, None, [p, q].into()),
            _ => always(eventually(p)),
        };
        (branching.linear(), branching)
    }

    /// `always p` for a condition on steps.
    pub fn step_invariant(&mut self) -> (Formula<Expr>, Expr) {
        let atom = self.step_atom();
        (Formula::prefix(Prefix::Always, Formula::Atom(atom)), atom)
    }
}
