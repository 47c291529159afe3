//! Evidence about transition systems that the auditor must accept, and near misses that it must not.

mod certificates;
mod paths;
mod reductions;

use std::io::Write;
use std::process::{Command as Process, Stdio};

use hence_logic::Formula;
use hence_logic::fol::{Expr, Sort};
use hence_logic::smtlib::{Scope, Sexp};
use hence_model::Strength;
use hence_model::system::{
    Choice, Claim, Command, Domain, Failure, System, Task, Transition, VariableId,
};
use hence_solvers::smt::Program;

/// Makes a system of integers from terms of SMT-LIB. `i` is a choice, `f` is an uninterpreted
/// function, and `x.next` is the next value of `x`.
struct Sketch {
    system: System,
    scope: Scope,
    choice: Expr,
}

impl Sketch {
    /// Each variable with its first value.
    fn new(variables: &[(&str, &str)]) -> Self {
        let mut system = System::default();
        let mut scope = Scope::new(system.exprs.clone());
        let choice = system.exprs.variable("i", Sort::Int);
        scope.bind("i", choice);
        scope.presume("f", vec![Sort::Int], Sort::Int);
        for (name, _) in variables {
            let id = system.declare(name, Sort::Int, Domain::default(), None);
            scope.bind(name, system.variable(id).symbol);
            scope.bind(&format!("{name}.next"), system.variable(id).next);
        }
        let mut sketch = Self { system, scope, choice };
        let start = sketch.command("true", variables);
        sketch.system.starts.push(start);
        sketch
    }

    fn term(&mut self, text: &str) -> Expr {
        self.scope.term(&Sexp::parse_all(text).unwrap()[0]).unwrap()
    }

    fn atom(&mut self, text: &str) -> Formula<Expr> {
        Formula::Atom(self.term(text))
    }

    fn command(&mut self, guard: &str, assignments: &[(&str, &str)]) -> Command {
        let mut command = Command::guarded(self.term(guard));
        for (name, value) in assignments {
            let symbol = self.term(name);
            let index = self.system.symbols().iter().position(|&each| each == symbol).unwrap();
            command.assignments.push((VariableId::new(index), self.term(value)));
        }
        if self.system.exprs.free_variables(command.exprs()).contains(&self.choice) {
            command.choices.push(Choice { symbol: self.choice, domain: Domain::default() });
        }
        command
    }

    /// Transitions are called `t0`, `t1` and so on.
    fn step(mut self, guard: &str, assignments: &[(&str, &str)]) -> Self {
        let (name, command) =
            (format!("t{}", self.system.transitions.len()), self.command(guard, assignments));
        self.system.transitions.push(Transition { name, command, ..Transition::idle() });
        self
    }

    /// Makes the latest transition fair.
    fn fair(mut self, strength: Strength) -> Self {
        let transition = self.system.transitions.last_mut().unwrap();
        transition.task = Some(self.system.tasks.len());
        self.system.tasks.push(Task::new(transition.name.clone(), strength));
        self
    }

    fn invariant(&mut self, text: &str) -> Claim {
        let condition = self.term(text);
        Claim::Safe(vec![Failure::unless(&self.system.exprs, condition, None)])
    }
}

/// What Z3 prints for a script.
fn answers(script: &str) -> Vec<String> {
    let z3 = Program::locate(None).unwrap();
    let mut process = Process::new(z3.path);
    process.args(z3.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = process.spawn().unwrap();
    child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap().stdout;
    String::from_utf8(output).unwrap().lines().map(Into::into).collect()
}
