//! Reading models from strings, and listing their states with a solver.

use std::collections::BTreeSet;
use std::process::Command as Child;
use std::sync::{Arc, LazyLock};

use hence_formats::write::{self, Written};
use hence_formats::{LoadedSystem, ReadOptions, horn, language, smv, vmt};
use hence_logic::fol::{Expr, Substitution, Value};
use hence_logic::{Budget, Diagnostic, STACK_BYTES, Sources};
use hence_model::system::{Claim, Command, Goal, System};
use hence_solvers::smt::{Launcher, Program, Solver};

static Z3: LazyLock<Arc<Program>> = LazyLock::new(|| Arc::new(Program::locate(None).unwrap()));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Vmt,
    Horn,
    Hence,
    Smv,
}

pub struct Reading {
    result: Result<LoadedSystem, Diagnostic>,
    sources: Sources,
}

pub fn deeply<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.unwrap().join().unwrap()
    })
}

impl Format {
    pub fn read(self, model: impl AsRef<[u8]>) -> Reading {
        self.read_with(model, &ReadOptions::default())
    }

    pub fn read_with(self, model: impl AsRef<[u8]>, options: &ReadOptions) -> Reading {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut sources) = (folder.path().join("a model"), Sources::default());
        std::fs::write(&path, model).unwrap();
        let result = deeply(|| match self {
            Self::Vmt => vmt::read(&path, options, &mut sources),
            Self::Smv => smv::read(&path, options, &mut sources),
            Self::Horn => horn::read(&path, options, &mut sources),
            Self::Hence => language::read(&path, options, &mut sources, &mut |_, _, _| panic!()),
        });
        Reading { result, sources }
    }

    pub fn write(self, system: &System, goals: &[&Goal]) -> Result<Written, Diagnostic> {
        deeply(|| match self {
            Self::Vmt => write::vmt(system, goals),
            Self::Smv => write::smv(system, goals),
            Self::Horn => write::horn(system, goals),
            Self::Hence => write::language(system, goals),
        })
    }

    pub fn write_all(self, system: &System) -> Result<Written, Diagnostic> {
        self.write(system, &system.goals.iter().collect::<Vec<_>>())
    }
}

impl Reading {
    #[track_caller]
    pub fn system(self) -> System {
        if let Err(error) = &self.result {
            let text = &self.sources.files()[0].text;
            panic!("{}\n{}", self.show(error), text.chars().take(5000).collect::<String>());
        }
        let system = self.result.unwrap().system;
        system.validate().unwrap();
        system
    }

    pub fn accepted(self) -> Option<System> {
        self.result.is_ok().then(|| self.system())
    }

    /// "`excerpt`: message (help)", where the excerpt has 30 characters at most.
    fn show(&self, diagnostic: &Diagnostic) -> String {
        let excerpt = diagnostic.span.map_or("", |span| self.sources.text(span));
        let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
        format!("`{excerpt:.30}`: {}{help}", diagnostic.message)
    }

    #[track_caller]
    pub fn error(&self) -> String {
        self.show(self.result.as_ref().map(drop).expect_err("a refusal"))
    }

    pub fn warnings(&self) -> Vec<String> {
        self.result.as_ref().unwrap().warnings.iter().map(|warning| self.show(warning)).collect()
    }
}

/// What Z3 prints for a script.
pub fn z3(script: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    let mut child = Child::new(&Z3.path);
    let output = child.args(["-smt2", "rlimit=3000000"]).arg(file.path()).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().into()
}

pub fn solver(system: &System) -> Solver {
    Launcher::new(Z3.clone(), Budget::unlimited()).start(&system.exprs).unwrap()
}

pub type State = Vec<Value>;

/// Sees only the first variables of a system, and lets the others have any value.
pub struct Explorer<'a> {
    system: &'a System,
    solver: Solver,
    seen: usize,
    /// Of the variables and their next values.
    step: Expr,
}

impl<'a> Explorer<'a> {
    pub fn new(system: &'a System, seen: usize) -> Self {
        let step = relation(system, system.transitions.iter().map(|each| &each.command));
        Self { system, solver: solver(system), seen, step }
    }

    fn standing_in(&self, state: &State) -> Vec<Expr> {
        let exprs = &self.system.exprs;
        let has = |(symbol, value)| {
            exprs.equal(symbol, exprs.literal(value, exprs.sort(symbol)).unwrap())
        };
        self.system.symbols().into_iter().zip(state).map(has).collect()
    }

    fn results(&mut self, mut conditions: Vec<Expr>) -> BTreeSet<State> {
        let exprs = &self.system.exprs;
        let nexts: Vec<Expr> =
            self.system.variables[..self.seen].iter().map(|it| it.next).collect();
        let mut results = BTreeSet::new();
        while self.solver.check(&conditions).unwrap() {
            let values = self.solver.values(&nexts).unwrap();
            let state: State = values.into_iter().map(Option::unwrap).collect();
            let has =
                |(&next, value)| exprs.equal(next, exprs.literal(value, exprs.sort(next)).unwrap());
            conditions.push(exprs.not(exprs.and(nexts.iter().zip(&state).map(has))));
            assert!(results.insert(state) && results.len() < 2000);
        }
        results
    }

    pub fn initial(&mut self) -> BTreeSet<State> {
        self.results(vec![relation(self.system, &self.system.starts)])
    }

    pub fn successors(&mut self, state: &State) -> BTreeSet<State> {
        self.results([vec![self.step], self.standing_in(state)].concat())
    }

    pub fn fails(&mut self, state: &State, goal: &Goal) -> bool {
        let Claim::Safe(failures) = &goal.claim else {
            panic!("{} is not about safety", goal.name)
        };
        let failing = relation(self.system, failures.iter().map(|failure| &failure.command));
        self.solver.check(&[vec![failing], self.standing_in(state)].concat()).unwrap()
    }
}

fn relation<'a>(system: &System, commands: impl IntoIterator<Item = &'a Command>) -> Expr {
    let exprs = &system.exprs;
    let nexts: Vec<Expr> = system.variables.iter().map(|variable| variable.next).collect();
    let case = |command: &Command| {
        let choices = command.choices.iter().map(|it| it.domain.contains(exprs, it.symbol));
        let values =
            nexts.iter().zip(system.result(command)).map(|(&next, it)| exprs.equal(next, it));
        exprs.and(choices.chain(values).chain([command.guard]))
    };
    let arrives = Substitution::zip(exprs, &system.symbols(), &nexts).apply(system.is_state());
    exprs.and([exprs.or(commands.into_iter().map(case)), arrives])
}

/// "name holds" or "name fails at depth", for each safety goal of a system with few states.
pub fn verdicts(system: &System) -> String {
    verdicts_seeing(system, system.variables.len())
}

pub fn verdicts_seeing(system: &System, seen: usize) -> String {
    let mut explorer = Explorer::new(system, seen);
    let (mut level, mut levels, mut known) = (explorer.initial(), Vec::new(), BTreeSet::new());
    while !level.is_empty() {
        known.extend(level.clone());
        assert!(known.len() < 2000);
        let next = level.iter().flat_map(|state| explorer.successors(state));
        let next = next.filter(|state| !known.contains(state)).collect();
        levels.push(std::mem::replace(&mut level, next));
    }
    let verdict = |goal: &Goal| match levels
        .iter()
        .position(|level| level.iter().any(|it| explorer.fails(it, goal)))
    {
        Some(depth) => format!("{} fails at {depth}", goal.name),
        None => format!("{} holds", goal.name),
    };
    let safety = system.goals.iter().filter(|goal| matches!(goal.claim, Claim::Safe(_)));
    safety.map(verdict).collect::<Vec<_>>().join(", ")
}

pub fn names(system: &System) -> Vec<&str> {
    system.variables.iter().map(|variable| system.exprs.name(variable.symbol)).collect()
}

/// A temporal goal in prefix form.
pub fn formula(system: &System, name: &str) -> String {
    let goal = system.goals.iter().find(|goal| goal.name == name).expect("a goal of this name");
    let Claim::Temporal(formula) = &goal.claim else { panic!("{name} is not temporal") };
    let shown = formula.substitute(&|&atom| hence_logic::Formula::Atom(write::show(system, atom)));
    format!("{shown:?}")
        .replace("Prefix", "")
        .replace("Infix", "")
        .replace("Atom", "")
        .replace(['"', ','], "")
}
