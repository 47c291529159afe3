//! `hence abstract`: builds and refines the abstraction that a model has been loaded with, and shows it.

mod proofs;
mod view;

use std::sync::Arc;
use std::time::Instant;

use hence_audit::system::audit_path;
use hence_deduce::abstraction::{Ending, Refusal, Session, steer};
pub use hence_deduce::abstraction::{Learning, Steering, Strategy};
use hence_formats::write;
use hence_logic::Diagnostic;
use hence_model::system::abstraction::Link;
use hence_model::system::proof::Proof;
use hence_model::system::{Claim, Goal, System};

use crate::check::{Check, with_check};
use crate::report::Run;
use crate::{CheckOptions, Engine, Error, Limits, Model, Property, Report, Verdict};
pub use proofs::written_proofs;
pub use view::{AbstractGraph, Hop, Node};

const ENGINE: &str = "abstraction";

/// What can be written of an abstraction, beside its graph.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Hence,
    Smv,
    Vmt,
    /// The one that gives the verdict.
    Proof,
    Diagram,
    Invariant,
}

pub struct Abstracted {
    /// There is none if time has run out.
    pub graph: Option<AbstractGraph>,
    pub report: Report,
    /// If one is asked for: its text, or why there is none.
    pub product: Option<Result<String, String>>,
}

/// `model` must have been loaded with a steering for `property`.
pub fn abstracted(
    model: &Model,
    property: &Property,
    (steering, product): (Steering, Option<Product>),
    options: &CheckOptions,
    limits: &Limits,
) -> Result<Abstracted, Error> {
    let (system, start) = (system_of(model), Instant::now());
    with_check(model, &[property], options, limits, |check| {
        let unknown = |why: String| Report::unknown(&property.name, ENGINE, why);
        let session = match session(model, system, property, steering, &check)? {
            Ok(session) => session,
            Err(why) => {
                return Ok(Abstracted {
                    graph: None,
                    product: product.map(|_| Err(why.clone())),
                    report: unknown(why),
                });
            }
        };
        let by = |proof: &Proof| {
            Ok::<_, Error>(
                check.with_proofs(model, &with_proof(system, property, proof))?.remove(0),
            )
        };
        let claim = &system.goals[property.index].claim;
        let mut report = match &session.ending {
            Ending::Unchallenged => by(best(&session)[0])?,
            Ending::Open(why) => unknown(why.clone()),
            Ending::Real(path) => match audit_path(
                system,
                claim,
                path.clone(),
                check.locator,
                &limits.for_solver_audit(),
            ) {
                Ok(audited) => {
                    let verdict = Verdict::violated(&property.name, Run::Path(audited), false);
                    Report::new(&property.name, ENGINE, verdict)
                }
                // It may be unfair to a process that is not kept, or follow a flow that is only bounded.
                Err(refusal) => {
                    unknown(format!("the abstract counterexample can be followed, but {refusal}"))
                }
            },
            Ending::Followed => {
                let engine = Engine::Symbolic(hence_symbolic::Engine::Auto);
                let found =
                    Check { engine, budget: &check.budget.within(proofs::PATIENCE), ..check }
                        .system(system)?
                        .remove(0);
                let why = "the abstract counterexample can be followed, but no run is known to do so; it may \
                    be unfair to the processes that are not kept, or stop time";
                if found.verdict.is_violated() { found } else { unknown(why.into()) }
            }
        };
        (report.engine, report.seconds) = (ENGINE, start.elapsed().as_secs_f64());
        let product = product
            .map(|product| match product {
                Product::Proof | Product::Diagram if !report.verdict.holds() => {
                    Ok(Err(format!("`{}` is not proved", property.name)))
                }
                _ => write(model, system, property, &session, product, &check),
            })
            .transpose()?;
        Ok(Abstracted { graph: Some(AbstractGraph::of(&session.picture)), report, product })
    })
}

fn system_of(model: &Model) -> &System {
    model.system().expect("it is loaded as a system")
}

/// Or why there is none.
fn session(
    model: &Model,
    system: &System,
    property: &Property,
    steering: Steering,
    check: &Check,
) -> Result<Result<Session, String>, Error> {
    if let Some(reason) = &model.cut_short {
        return Ok(Err(reason.clone()));
    }
    let (deducer, proof) = (check.deducer(system), &system.book.proofs[&property.name]);
    match steer(system, &system.goals[property.index], proof, steering, deducer.tools(check.budget))
    {
        Ok(session) => Ok(Ok(session)),
        Err(Refusal::Step(diagnostic)) => Err(model.error(diagnostic)),
        Err(Refusal::Misfit(why)) => Ok(Err(check.limits.spent_by_planner().unwrap_or(why))),
    }
}

/// The forms of its proof, the most telling first.
fn best(session: &Session) -> Vec<&Proof> {
    session.diagram.iter().filter(|_| session.is_split).chain([&session.abstraction]).collect()
}

fn with_proof(system: &System, property: &Property, proof: &Proof) -> System {
    let mut system = system.clone();
    Arc::make_mut(&mut system.book).proofs.insert(property.name.clone(), proof.clone());
    system
}

fn write(
    model: &Model,
    system: &System,
    property: &Property,
    session: &Session,
    product: Product,
    check: &Check,
) -> Result<Result<String, String>, Error> {
    let name = &*property.name;
    let (sign, writer): (_, fn(&System, &[&Goal]) -> _) = match product {
        Product::Hence => ("//", write::language),
        Product::Smv => ("--", write::smv),
        Product::Vmt => (";", write::vmt),
        Product::Invariant => return proofs::invariant(model, system, session, check),
        Product::Proof => {
            return proofs::first_accepted(model, system, name, &best(session), check);
        }
        Product::Diagram if session.diagram.is_none() => {
            return Ok(Err("this abstraction is no diagram".into()));
        }
        Product::Diagram => {
            return proofs::first_accepted(
                model,
                system,
                name,
                &Vec::from_iter(&session.diagram),
                check,
            );
        }
    };
    let (goal, deducer) = (&system.goals[property.index], check.deducer(system));
    let attempt = match hence_deduce::attempt(
        system,
        goal,
        &session.abstraction,
        deducer.tools(check.budget),
    ) {
        Ok(attempt) => attempt,
        Err(why) => return Ok(Err(why)),
    };
    if let Some((condition, _)) = attempt.unmet().first() {
        return Ok(Err(format!("it is not shown that {}", condition.says)));
    }
    let (small, context) =
        (attempt.finite_check.as_ref().expect("an abstraction has one"), &attempt.context);
    let goals = Vec::from_iter(
        model.is_stated(property).then(|| Goal { claim: small.claim.clone(), ..goal.clone() }),
    );
    let written: write::Written =
        writer(&small.system, &Vec::from_iter(&goals)).map_err(|it| model.error(it))?;
    if let Some(warning) = written.warnings.into_iter().next() {
        let is_for_smv = matches!(&small.claim, Claim::Branching(it) if it.is_ctl())
            && !matches!(product, Product::Smv);
        let help = is_for_smv.then(|| "`--to smv` writes CTL".into());
        return Err(model.error(Diagnostic { help, ..warning }));
    }
    let mut legend = vec!["An abstraction. Its variables stand for:".to_owned()];
    for link in attempt.proof.abstraction.iter().flat_map(|it| &it.links) {
        let names =
            link.variables().iter().map(|&it| system.exprs.name(small.system.variable(it).symbol));
        let (names, sign) = (
            Vec::from_iter(names).join(", "),
            if matches!(link, Link::Term(..)) { "=" } else { "where" },
        );
        let tie = write::show_with_history(&context.system, context.remembered(), link.tie());
        legend.extend((tie != names).then(|| format!("  {names} {sign} {tie}")));
    }
    legend.extend(
        session.abstraction.using.iter().map(|lemma| format!("It takes `{lemma}` for granted.")),
    );
    Ok(Ok(String::from_iter(legend.iter().map(|line| write::comment(sign, line))) + &written.text))
}
