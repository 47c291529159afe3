//! Written proofs: their conditions, the lemmas that they rest on, and what is told of them.

mod failures;
mod lemmas;
mod review;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Instant;

use hence_audit::proof::{FiniteCheck, Misfit};
use hence_deduce::{Attempt, Standing, Tools};
use hence_logic::{Budget, Diagnostic, Stop};
use hence_model::system::{Goal, System};
use serde::Serialize;

use crate::composition::Composition;
use crate::limits::OUT_OF_TIME;
use crate::plan::{Answer, Planner, Style};
use crate::{Engine, Error, Proof};
pub use failures::{Binding, Failure};
pub(crate) use lemmas::{Casebook, Leaf, with_inherited};
pub use review::{Review, Reviewed, review};

/// Of a path in a reason.
const MOST_NAMES: usize = 24;

/// What has become of a written proof. `--json` prints it, so add fields, but do not change them.
#[derive(Debug, Default, Serialize)]
pub struct Deduction {
    #[serde(skip)]
    pub(crate) property: String,
    pub method: &'static str,
    pub conditions: Vec<Finding>,
    /// The first few conditions that are not met.
    pub failures: Vec<Failure>,
    /// What a failed proof by invariance could add to its assertions.
    pub weakest_preconditions: Vec<String>,
    /// With `strengthen` and this number, it succeeds.
    pub strengthen: Option<usize>,
    /// All the lemmas, also those of lemmas, and then the axioms and assumptions.
    pub rests_on: Vec<Support>,
    /// The outside provers on whose word a condition is met, here or in a lemma.
    pub trusts: Vec<String>,
    /// Nothing of it comes from the cache, an outside prover, or a search that leaves no certificate.
    #[serde(skip)]
    pub is_audited: bool,
    /// For each lemma that the engines have proved; `None` if one has no certificate.
    #[serde(skip)]
    pub(crate) certificates: Option<Vec<Proof>>,
    /// For each lemma that a plan has settled.
    #[serde(skip)]
    pub(crate) compositions: Vec<std::sync::Arc<Composition>>,
    /// Its own conditions, for any SMT solver.
    #[serde(skip)]
    pub(crate) script: String,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub name: String,
    /// `met`, `cached`, `broken` or `undecided`.
    pub standing: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Support {
    /// `lemma`, `axiom` or `assumption`.
    pub kind: &'static str,
    pub name: String,
    /// How a lemma stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing: Option<String>,
}

/// Checks the proofs of one system.
#[derive(Clone, Copy)]
pub(crate) struct Deducer<'a> {
    pub planner: Planner<'a>,
    pub cache: Option<&'a Path>,
    pub met: &'a BTreeSet<String>,
    /// The lemmas that are not to be proved.
    pub assumed: &'a [String],
}

/// One proof, apart from its lemmas.
pub(crate) struct Case {
    pub attempt: Result<Attempt, Misfit>,
    /// Why it fails, if it does.
    pub fault: Option<Fault>,
    is_audited: bool,
    pub seconds: f64,
}

#[derive(Clone)]
pub(crate) struct Fault {
    pub reason: String,
    /// Otherwise more time, or another solver, might do.
    pub is_conclusive: bool,
}

impl<'a> Deducer<'a> {
    pub fn system(&self) -> &'a System {
        self.planner.system
    }

    pub fn tools<'t>(&'t self, budget: &'t Budget) -> Tools<'t> {
        let Planner { locator, explicit, .. } = self.planner;
        Tools { locator, threads: explicit.threads, cache: self.cache, met: self.met, budget }
    }

    pub fn goal(&self, name: &str) -> &'a Goal {
        self.system().goals.iter().find(|goal| goal.name == name).expect("the reader knows it")
    }

    /// Tries the proofs of `names`, and of the lemmas that they use.
    pub fn cases(self, names: &[&str], budget: &Budget) -> Result<Casebook<'a>, Error> {
        let mut written = self.closure(names.iter().copied());
        written.retain(|name| self.system().book.proofs.contains_key(*name));
        let (mut cases, mut cut_short) = (BTreeMap::new(), Vec::new());
        for (done, &name) in written.iter().enumerate() {
            // One more share is kept for the engines.
            let share = budget.share(written.len() - done + 1);
            let (time, case) = (share.remaining(), self.case(name, &share)?);
            if case.fault.as_ref().is_some_and(|fault| !fault.is_conclusive) {
                cut_short.extend(time.map(|time| (name, time)));
            }
            cases.insert(name, case);
        }
        // The easy proofs may have left much more time than a hard one has had.
        for (done, &(name, time)) in cut_short.iter().enumerate() {
            let share = budget.share(cut_short.len() - done + 1);
            if share.remaining().is_some_and(|left| left / 2 > time) {
                cases.insert(name, self.case(name, &share)?);
            }
        }
        let circular = written.into_iter().filter(|it| self.lemmas(it).contains(it)).collect();
        Ok(Casebook { deducer: self, cases, circular, contradiction: self.contradiction(budget) })
    }

    /// [`hence_deduce::share`] of the same proofs, for one of so many ranks.
    pub fn share(self, names: &[&str], [rank, ranks]: [usize; 2], budget: &Budget) -> Vec<String> {
        let (system, closure) = (self.system(), self.closure(names.iter().copied()));
        let written = Vec::from_iter(
            closure.into_iter().filter_map(|it| Some((it, system.book.proofs.get(it)?))),
        );
        let shares = written.iter().enumerate().flat_map(|(done, &(name, proof))| {
            let (budget, mut turns) = (budget.share(written.len() - done), done..);
            let is_own = || turns.next().is_some_and(|it| it % ranks == rank);
            hence_deduce::share(system, self.goal(name), proof, self.tools(&budget), is_own)
        });
        shares.collect()
    }

    pub fn case(&self, name: &str, budget: &Budget) -> Result<Case, Error> {
        let (start, system, given) = (Instant::now(), self.system(), budget.remaining());
        let attempt = hence_deduce::attempt(
            system,
            self.goal(name),
            &system.book.proofs[name],
            self.tools(budget),
        );
        let (mut fault, mut is_audited) = (None, true);
        match &attempt {
            // An abstraction takes time to build.
            Err(_) if let Err(stop) = budget.poll() => {
                let why = if stop == Stop::Time { OUT_OF_TIME.into() } else { stop.to_string() };
                fault = Some(Fault { reason: why, is_conclusive: false });
            }
            Err(misfit) => {
                fault = Some(Fault::certain(format!("the proof does not apply: {misfit}")))
            }
            Ok(attempt) => {
                let is_borrowed =
                    |it: &Standing| matches!(it, Standing::Cached | Standing::Vouched(_));
                is_audited = !attempt.standings.iter().any(is_borrowed);
                fault = fault.or_else(|| unmet(attempt, budget));
                if let (None, Some(check)) = (&fault, &attempt.finite_check) {
                    // After half of the time, the graph of an abstraction is finished coarsely.
                    let is_hurried = check.sources.is_none()
                        && given.is_some_and(|it| start.elapsed() >= it / 2);
                    let answer = self.finite_check(check, budget)?;
                    is_audited &= !matches!(answer, Answer::Exhausted);
                    let coarse = || Fault {
                        reason: format!(
                            "the abstraction is too coarse, since building it ran {OUT_OF_TIME}"
                        ),
                        is_conclusive: false,
                    };
                    fault = uncovered(attempt, check, answer)
                        .map(|it| if is_hurried { coarse() } else { it });
                }
            }
        }
        Ok(Case { attempt, fault, is_audited, seconds: start.elapsed().as_secs_f64() })
    }

    fn finite_check(&self, check: &FiniteCheck, budget: &Budget) -> Result<Answer, Error> {
        let (system, style, engine) = (&check.system, Style::Formula, Engine::Auto);
        Planner { system, style, engine, certify: false, ..self.planner }
            .ask(check.claim.clone(), budget)
    }

    pub fn contradiction(&self, budget: &Budget) -> Option<Diagnostic> {
        let axioms = hence_deduce::contradiction(self.system(), self.tools(budget))?;
        let names = Vec::from_iter(axioms.iter().map(|axiom| format!("`{}`", axiom.name)));
        let message = format!("the axioms cannot all be true: {}", names.join(", "));
        let help = "they would prove anything; `--without` switches off one that has a name";
        Some(Diagnostic::at(axioms.last()?.span, message).with_help(help))
    }
}

impl Fault {
    fn certain(reason: String) -> Self {
        Self { reason, is_conclusive: true }
    }
}

fn unmet(attempt: &Attempt, budget: &Budget) -> Option<Fault> {
    let unmet = attempt.unmet();
    let (condition, standing) = unmet.first()?;
    let (name, says) = (&condition.name, &condition.says);
    Some(match standing {
        Standing::Undecided(why) => {
            let why = if budget.poll() == Err(Stop::Time) { OUT_OF_TIME } else { why };
            Fault { reason: format!("the proof is open at `{name}`: {why}"), is_conclusive: false }
        }
        _ => Fault::certain(format!("the proof fails at `{name}`: it is not true that {says}")),
    })
}

/// Why a generalized diagram or an abstraction does not imply its property, if it does not.
fn uncovered(attempt: &Attempt, check: &FiniteCheck, answer: Answer) -> Option<Fault> {
    let what = if check.sources.is_some() { "diagram" } else { "abstraction" };
    let path = match &answer {
        Answer::Exhausted | Answer::Proved(_) => return None,
        Answer::Violated { audited, .. } => audited.path(),
        Answer::Refuted => {
            return Some(Fault::certain("the property is false of the abstraction".into()));
        }
        Answer::Unknown(why) => {
            let reason = format!("it is open whether the {what} implies the property: {why}");
            return Some(Fault { reason, is_conclusive: false });
        }
    };
    let Some(sources) = &check.sources else {
        let steps = path.steps.iter().map(|step| &*check.system.transitions[step.command].name);
        let run = told(&Vec::from_iter(steps), path, ["takes", "takes"]);
        let help = "`hence abstract` replays that, and can refine";
        return Some(Fault::certain(format!(
            "the property is false of the abstraction, on a path that {run}; {help}"
        )));
    };
    let nodes = [&path.start].into_iter().chain(&path.steps).filter_map(|step| {
        let edge = usize::try_from(step.choices[0].as_ref()?.as_number()?.numerator()).ok()?;
        Some(&*attempt.proof.nodes[*sources.get(edge)?].name)
    });
    let nodes =
        Vec::from_iter(nodes.take(path.steps.len() + usize::from(path.end.stem().is_none())));
    let run = told(&nodes, path, ["goes", "starts"]);
    Some(Fault::certain(
        match attempt.proof.nodes.first().filter(|it| it.name == "any" && it.span.is_none()) {
            Some(_) => "the lemmas do not imply the property".into(),
            None => {
                format!("the diagram does not imply the property: a fair, accepting path {run}")
            }
        },
    ))
}

/// `path` by the `names` of its parts. The verbs are for the stem of a lasso, and for a finite path.
fn told(names: &[&str], path: &hence_model::system::Path, [before, alone]: [&str; 2]) -> String {
    let listed = |names: &[&str]| match names.len() {
        0 => "no step".into(),
        1..=MOST_NAMES => names.join(", "),
        more => format!("{} and {} more", names[..MOST_NAMES].join(", "), more - MOST_NAMES),
    };
    match path.end.stem() {
        Some(0) => format!("repeats {}", listed(names)),
        Some(stem) => format!(
            "{before} {} and then repeats {}",
            listed(&names[..stem]),
            listed(&names[stem..])
        ),
        None => format!("{alone} {}", listed(names)),
    }
}
