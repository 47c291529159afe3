//! The paths and certificates of a system, with their values and lemmas as terms of SMT-LIB.

use hence_logic::fol::{Expr, Sort, Valuation, Value};
use hence_logic::smtlib::{Printer, Scope, Sexp};
use hence_model::Fairness;
use hence_model::system::{Certificate, Claim, Command, Count, End, Path, Range, Step, System};
use serde::{Deserialize, Serialize};

use super::divergence::{SavedEscapes, SavedTimelock};
use super::liveness::{SavedRecurrence, SavedReduction};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedPath {
    start: SavedStep,
    steps: Vec<SavedStep>,
    /// With none of these, the formula is false however the path goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<SavedStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    loop_start: Option<usize>,
    /// With this, the loop need not close.
    #[serde(skip_serializing_if = "Option::is_none")]
    recurrence: Option<SavedRecurrence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timelock: Option<SavedTimelock>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedStep {
    command: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    choices: Vec<Option<String>>,
    /// For people only.
    #[serde(skip_deserializing, skip_serializing_if = "String::is_empty")]
    note: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCertificate {
    #[serde(skip_serializing_if = "Option::is_none")]
    reduction: Option<SavedReduction>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    counts: Vec<SavedCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    escapes: Option<SavedEscapes>,
    depth: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    leans_on_goal: bool,
    lemmas: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub widenings: Vec<SavedPath>,
    /// Of a program, if the proof rests on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fairness: Option<Fairness>,
}

#[derive(Serialize, Deserialize)]
struct SavedCount {
    map: String,
    values: Vec<String>,
    first: String,
    last: String,
}

impl SavedPath {
    pub fn new(system: &System, claim: &Claim, path: &Path) -> Self {
        let (exprs, mut printer) = (&system.exprs, printer(system, claim));
        let mut save = |step: &Step, command: &Command, note: &str| {
            let choices = command.choices.iter().zip(&step.choices).map(|(choice, value)| {
                Some(printer.expr(exprs.literal(value.as_ref()?, exprs.sort(choice.symbol))?))
            });
            SavedStep { command: step.command, choices: choices.collect(), note: note.into() }
        };
        let start = save(&path.start, &system.starts[path.start.command], "");
        let steps = path.steps.iter().map(|step| (step, &system.transitions[step.command]));
        let steps = steps.map(|(step, it)| save(step, &it.command, &it.name)).collect();
        let (mut failure, mut recurrence, mut timelock) = (None, None, None);
        match (&path.end, claim) {
            (End::Failure(step), Claim::Safe(failures)) => {
                let own = &failures[step.command];
                failure = Some(save(step, &own.command, &own.message));
            }
            (End::Recurrence(own), _) => recurrence = Some(SavedRecurrence::new(own, &mut printer)),
            (End::Timelock(own), _) => timelock = Some(SavedTimelock::new(own, &mut printer)),
            _ => {}
        }
        Self { start, steps, failure, loop_start: path.end.stem(), recurrence, timelock }
    }

    /// Whether the commands exist and the values fit them is for the auditor to say.
    pub fn read(&self, system: &System, claim: &Claim) -> Result<Path, String> {
        let mut scope = scope(system, &printer(system, claim));
        let mut read = |saved: &SavedStep| -> Result<Step, String> {
            let mut value = |text: &String| -> Result<Value, String> {
                let term = term(&mut scope, text, None)?;
                let value = Valuation::new(&system.exprs, []).value(term);
                value.ok_or_else(|| format!("`{}` is not a value", excerpt(text)))
            };
            let choices =
                saved.choices.iter().map(|text| text.as_ref().map(&mut value).transpose());
            Ok(Step { command: saved.command, choices: choices.collect::<Result<_, _>>()? })
        };
        let end = match (&self.failure, self.loop_start) {
            (Some(failure), None) => End::Failure(read(failure)?),
            (None, Some(stem)) if let Some(saved) = &self.recurrence => {
                let commands = self.steps.iter().skip(stem).map(|step| step.command);
                End::Recurrence(saved.read(system, claim, stem, commands)?.into())
            }
            (None, Some(stem)) => End::Loop(stem),
            (None, None) if let Some(saved) = &self.timelock => {
                End::Timelock(saved.read(system, claim)?.into())
            }
            (None, None) => End::Open,
            (Some(_), Some(_)) => return Err("the path has both a failure and a loop".into()),
        };
        let start = read(&self.start)?;
        Ok(Path { start, steps: self.steps.iter().map(read).collect::<Result<_, _>>()?, end })
    }
}

impl SavedCount {
    fn new(count: &Count, printer: &mut Printer) -> Self {
        let [map, first, last] =
            [count.map, count.range.first, count.range.last].map(|it| printer.expr(it));
        Self { map, values: count.values.iter().map(|&it| printer.expr(it)).collect(), first, last }
    }

    fn read(&self, system: &System, scope: &mut Scope) -> Result<Count, String> {
        let [map, first, last] =
            [&self.map, &self.first, &self.last].map(|it| term(scope, it, None));
        let map = Some(map?).filter(|it| system.symbols().contains(it));
        let map = map.ok_or_else(|| format!("`{}` is no variable", excerpt(&self.map)))?;
        let values =
            self.values.iter().map(|it| term(scope, it, None)).collect::<Result<_, _>>()?;
        Ok(Count::new(system, map, values, Range { first: first?, last: last? }))
    }
}

impl SavedCertificate {
    pub fn new(system: &System, claim: &Claim, certificate: &Certificate) -> Self {
        let &Certificate {
            ref lemmas,
            depth,
            leans_on_goal,
            ref reduction,
            ref counts,
            ref escapes,
        } = certificate;
        let mut printer = printer(system, claim);
        printer.declarations(counts.iter().map(|count| count.symbol));
        printer.declarations(reduction.iter().flat_map(|it| &it.added).copied());
        let counts = counts.iter().map(|it| SavedCount::new(it, &mut printer)).collect();
        let lemmas = lemmas.iter().map(|&lemma| printer.expr(lemma)).collect();
        let reduction = reduction.as_ref().map(|it| SavedReduction::new(&it.method, &mut printer));
        Self {
            reduction,
            counts,
            escapes: escapes.as_ref().map(|it| SavedEscapes::new(it, &mut printer)),
            depth,
            leans_on_goal,
            lemmas,
            widenings: Vec::new(),
            fairness: None,
        }
    }

    pub fn read(&self, system: &System, claim: &Claim) -> Result<Certificate, String> {
        let mut printer = printer(system, claim);
        let mut own = scope(system, &printer);
        let counts = self.counts.iter().map(|it| it.read(system, &mut own));
        let counts = counts.collect::<Result<Vec<_>, _>>()?;
        let reduction =
            self.reduction.as_ref().map(|saved| saved.read(system, claim)).transpose()?;
        printer.declarations(counts.iter().map(|count| count.symbol));
        printer.declarations(reduction.iter().flat_map(|it| &it.added).copied());
        let mut scope = scope(system, &printer);
        let lemmas = self.lemmas.iter().map(|text| term(&mut scope, text, Some(Sort::Bool)));
        let lemmas = lemmas.collect::<Result<_, _>>()?;
        Ok(Certificate {
            lemmas,
            depth: self.depth,
            leans_on_goal: self.leans_on_goal,
            reduction,
            counts,
            escapes: self.escapes.as_ref().map(|it| it.read(system, &mut scope)).transpose()?,
        })
    }
}

/// Has named the variables and then all else, so that the names depend on the model alone.
pub(super) fn printer(system: &System, claim: &Claim) -> Printer {
    let mut roots = system.symbols();
    let mut commands: Vec<&Command> = system.starts.iter().collect();
    commands.extend(system.transitions.iter().map(|transition| &transition.command));
    match claim {
        Claim::Safe(failures) => commands.extend(failures.iter().map(|failure| &failure.command)),
        Claim::Temporal(formula) => roots.extend(formula.atoms()),
        Claim::Branching(formula) => roots.extend(formula.atoms()),
        Claim::Extended(_) | Claim::NonZeno | Claim::Unsupported(_) => {}
    }
    roots.extend(system.constraints.iter().chain(&system.hints));
    for command in commands {
        roots.extend(command.exprs().chain(command.choices.iter().map(|choice| choice.symbol)));
    }
    let mut printer = Printer::readable(system.exprs.clone());
    printer.declarations(roots);
    printer.declarations(system.assumptions.iter().flat_map(|it| it.atoms()).copied());
    printer
}

pub(super) fn scope(system: &System, printer: &Printer) -> Scope {
    let mut scope = Scope::new(system.exprs.clone());
    printer.names().for_each(|(named, name)| scope.adopt(name, named));
    scope
}

pub(super) fn term(scope: &mut Scope, text: &str, sort: Option<Sort>) -> Result<Expr, String> {
    let unreadable = |cause: String| format!("cannot read `{}`: {cause}", excerpt(text));
    let sexps = Sexp::parse_all(text).map_err(|cause| unreadable(cause.message))?;
    let [sexp] = &sexps[..] else { return Err(unreadable("expected one term".into())) };
    let term = match sort {
        Some(sort) => scope.term_of(sexp, sort),
        None => scope.term(sexp),
    };
    term.map_err(|cause| unreadable(cause.message))
}

fn excerpt(text: &str) -> String {
    text.chars().take(80).collect()
}
