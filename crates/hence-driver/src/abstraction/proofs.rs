//! Proofs that have been found, as text. Each is read back and checked before it is given out.

use std::path::Path;
use std::time::Duration;

use hence_audit::system::Invariance;
use hence_deduce::abstraction::{Ending, Learning, Session, Steering};
use hence_formats::language::{self, Addition, quote};
use hence_formats::write::{self, Spelling};
use hence_logic::{Diagnostic, Formula};
use hence_model::system::hierarchy::Reasoning;
use hence_model::system::liveness::Method as Reduction;
use hence_model::system::proof::{Method, Proof};
use hence_model::system::{Certificate, Outcome, System};
use hence_solvers::smt::Launcher;

use super::system_of;
use crate::check::{Check, with_check};
use crate::{
    CheckOptions, Engine, Error, Format, GivenProperties, Limits, Model, ModelOptions, Report,
    Verdict,
};

/// For one way to find a proof again.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const REFUSED: &str = "no way is known to write it so that it reads back";

/// The text of a file, to be saved as `destination`, that imports the model and has a written proof for each report that
/// holds without one. The warnings name those for which none is found.
pub fn written_proofs(
    model: &Model,
    reports: &[Report],
    destination: &Path,
    options: &CheckOptions,
    limits: &Limits,
) -> Result<(String, Vec<Diagnostic>), Error> {
    let options = &CheckOptions { engine: Engine::Auto, fairness: None, ..options.clone() };
    with_check(model, &[], options, limits, |check| {
        let base = reloaded(model, Addition::default(), false, limits)?;
        let (mut members, mut warnings) = (String::new(), Vec::new());
        for report in reports.iter().filter(|it| it.verdict.holds()) {
            let name = &report.property;
            let found = match base.property(name) {
                Ok(_) if system_of(&base).book.proofs.contains_key(name) => continue,
                Ok(_) if has_modular_proof(system_of(&base), name) => continue,
                Ok(_) => find(model, &base, report, &check)?,
                Err(_) => Err("a file that imports the model does not have it".into()),
            };
            match found {
                Ok(text) => members += &text,
                Err(why) => warnings
                    .push(Diagnostic::unlocated(format!("no proof of `{name}` is written: {why}"))),
            }
        }
        let name = quote(&system_of(&base).name).into_owned();
        let alias =
            if model.format == Format::Hence { String::new() } else { format!(" as {name}") };
        let defines =
            model.options.defines.iter().map(|it| write::comment("//", &format!("For -D {it}")));
        let import = format!("import \"{}\"{alias};", import_path(&model.path, destination)?);
        Ok((
            format!("{}{import}\n\nextend {name} {{\n{members}}}\n", String::from_iter(defines)),
            warnings,
        ))
    })
}

fn has_modular_proof(system: &System, property: &str) -> bool {
    use Reasoning::{Composition, Induction, Receptiveness};
    let plan = system.hierarchy.plans.get(property);
    plan.is_some_and(|it| matches!(it.reasoning, Composition | Induction | Receptiveness))
}

/// From the certificate of the report; else from one that IC3 finds for the model as it is imported; else by refinement,
/// which may start from what the certificate speaks of.
fn find(
    model: &Model,
    base: &Model,
    report: &Report,
    check: &Check,
) -> Result<Result<String, String>, Error> {
    let (name, system) = (&*report.property, system_of(base));
    let by_invariance = |system: &System, certificate: &Certificate| {
        let assertions = certificate.lemmas.iter().copied().map(Formula::Atom).collect();
        first_accepted(
            base,
            system,
            name,
            &[&Proof { assertions, ..Proof::by(Method::Invariance) }],
            check,
        )
    };
    let certified = match &report.verdict {
        Verdict::Holds(Some(proof)) => Some((proof.system(model), proof.certified.certificate())),
        _ => None,
    };
    if let Some((own, certificate)) =
        certified.filter(|it| it.1.reduction.is_none() && it.1.escapes.is_none())
        && let found @ Ok(_) = by_invariance(own, certificate)?
    {
        return Ok(found);
    }
    let (goal, budget) =
        (&system.goals[base.property(name)?.index], &check.budget.share(2).within(PATIENCE));
    if let Some(invariance) = Invariance::of(system, &goal.claim) {
        let launcher = Launcher { budget: budget.clone(), ..check.locator.launcher(check.budget)? };
        let options = hence_symbolic::Options { engine: hence_symbolic::Engine::Ic3, threads: 1 };
        if let Outcome::Proved(it) =
            hence_symbolic::check(system, &invariance.failures, &options, &launcher).outcome
            && let found @ Ok(_) = by_invariance(system, &it)?
        {
            return Ok(found);
        }
    }
    let mut steerings =
        vec![language::Steering { property: Some(name.into()), ..Default::default() }];
    if let Some((own, Certificate { lemmas, reduction, .. })) = certified {
        let state =
            Vec::from_iter(own.variables.iter().filter(|it| !it.is_monitor).map(|it| it.symbol));
        let shown = |mut terms: Vec<_>| {
            terms.retain(|&it| own.exprs.free_variables([it]).iter().all(|it| state.contains(it)));
            write::show_all(own, &terms)
        };
        let ranks = reduction
            .iter()
            .flat_map(|it| if let Reduction::Ranks(it) = &it.method { &it.ranks[..] } else { &[] });
        let steps = shown(ranks.copied().collect())
            .into_iter()
            .map(|rank| format!("rank {rank}"))
            .collect();
        let items = shown(own.exprs.outer_atoms(lemmas.iter().copied()));
        steerings.push(language::Steering { items, steps, ..steerings[0].clone() });
    }
    let mut reason = String::from(REFUSED);
    for mut steering in steerings {
        steering.steps.push("refine".into());
        let addition = Addition { steering: Some(steering), ..Addition::default() };
        let Ok(steered) = reloaded(model, addition, false, check.limits) else { continue };
        let (system, budget) = (system_of(&steered), &check.budget.share(2).within(PATIENCE));
        let steering = Steering { strategy: None, learning: Learning::Interpolants };
        let session = super::session(
            &steered,
            system,
            steered.property(name)?,
            steering,
            &Check { budget, ..*check },
        );
        match session.unwrap_or_else(|mistake| Err(mistake.to_string())) {
            Ok(Session { ending: Ending::Unchallenged, diagram, abstraction, .. }) => {
                if let found @ Ok(_) = first_accepted(
                    base,
                    system,
                    name,
                    &Vec::from_iter(diagram.iter().chain([&abstraction])),
                    check,
                )? {
                    return Ok(found);
                }
            }
            Ok(Session { ending: Ending::Open(why), .. }) | Err(why) => reason = why,
            Ok(_) => {
                reason = "it rests on fairness or on time in a way that no abstraction keeps".into()
            }
        }
    }
    Ok(Err(check.limits.spent_by_planner().unwrap_or(reason)))
}

/// The text of the first of `proofs` that the checker accepts. They are about `system`.
pub(super) fn first_accepted(
    model: &Model,
    system: &System,
    name: &str,
    proofs: &[&Proof],
    check: &Check,
) -> Result<Result<String, String>, Error> {
    let spelled =
        |proof| [Spelling::Own, Spelling::Cells].map(|it| write::proof(system, name, proof, it));
    accepted(model, name, proofs.iter().copied().flat_map(spelled), check)
}

/// The reachable states of an abstraction as a lemma, with its proof.
pub(super) fn invariant(
    model: &Model,
    system: &System,
    session: &Session,
    check: &Check,
) -> Result<Result<String, String>, Error> {
    let Some(condition) = session.picture.invariant else {
        return Ok(Err("the graph was stopped before all its nodes were expanded".into()));
    };
    let mut names = (1..)
        .map(|count| if count == 1 { "reachable".into() } else { format!("reachable_{count}") });
    let name = names.find(|it| model.property(it).is_err()).expect("there is no end of them");
    let inductive =
        Proof { using: session.abstraction.using.clone(), ..Proof::by(Method::Invariance) };
    let spelled = |proof| {
        [Spelling::Own, Spelling::Cells].map(|it| {
            write::invariant(system, &name, condition, it) + &write::proof(system, &name, proof, it)
        })
    };
    accepted(model, &name, [&inductive, &session.abstraction].into_iter().flat_map(spelled), check)
}

/// The first of `texts` with which the proof of `name` has no fault. Its lemmas are not looked at.
fn accepted(
    model: &Model,
    name: &str,
    texts: impl Iterator<Item = String>,
    check: &Check,
) -> Result<Result<String, String>, Error> {
    for members in texts {
        let addition = Addition { members: members.clone(), steering: None };
        if let Ok(extended) = reloaded(model, addition, true, check.limits)
            && system_of(&extended).book.proofs.contains_key(name)
            && check.deducer(system_of(&extended)).case(name, check.budget)?.fault.is_none()
        {
            return Ok(Ok(members));
        }
    }
    Ok(Err(check.limits.spent_by_planner().unwrap_or(REFUSED.into())))
}

fn reloaded(
    model: &Model,
    addition: Addition,
    keeps_given: bool,
    limits: &Limits,
) -> Result<Model, Error> {
    let given = if keeps_given { model.options.given.clone() } else { GivenProperties::default() };
    let options =
        ModelOptions { addition: Some(addition), given, automaton: None, ..model.options.clone() };
    Model::load_within(&model.path, options, limits)
}

fn import_path(model: &Path, destination: &Path) -> Result<String, Error> {
    let whole =
        |path: &Path| std::path::absolute(path).map_err(|cause| Error::file("find", path, &cause));
    let (model, destination) = (whole(model)?, whole(destination)?);
    let path =
        destination.parent().and_then(|folder| model.strip_prefix(folder).ok()).unwrap_or(&model);
    let text = path.to_str().filter(|it| !it.contains(['"', '\r', '\n']));
    let refusal = || Diagnostic::unlocated(format!("an `import` cannot name `{}`", path.display()));
    Ok(text.ok_or_else(refusal)?.into())
}
