//! A model in another format.

use std::path::Path;
use std::time::Duration;

use hence_audit::system::Invariance;
use hence_formats::write;
use hence_logic::{Budget, Diagnostic};
use hence_model::Fairness;
use hence_model::system::{Claim, Goal, System};
use hence_solvers::smt::Locator;

use crate::lowering::with_system;
use crate::{Error, Format, Limits, Model, Property};

/// For lowering a program, and showing that its processes are bounded and its steps are completed.
const PATIENCE: Duration = Duration::from_secs(10);

/// The model with these properties, and warnings about what is left out. AIGER is binary if the
/// name of the `destination` says so.
pub fn convert(
    model: &Model,
    properties: &[&Property],
    fairness: Option<Fairness>,
    format: &str,
    destination: Option<&Path>,
) -> Result<(Vec<u8>, Vec<Diagnostic>), Error> {
    let format = Format::named(format)?;
    model.flattened()?;
    model.mind_fairness(fairness.is_some())?;
    // Fairness has no bearing on safety.
    let fairness = fairness.filter(|_| format != Format::Horn);
    let extension = destination.and_then(Path::extension);
    let is_binary = extension.is_some_and(|it| it.eq_ignore_ascii_case("aig"));
    let limits = Limits::start(Some(PATIENCE), None);
    let indices: Vec<_> = properties.iter().map(|it| it.index).collect();
    with_system(model, &indices, fairness, &Locator::default(), &limits, |system, known| {
        if system.without_approximation().is_some() {
            let refusal = Diagnostic::unlocated("a flow whose rate varies cannot be converted");
            return Err(refusal
                .with_help("it is only bounded, so the result would have more runs")
                .into());
        }
        let system = &plain(system, properties);
        let goals: Vec<_> = properties.iter().map(|it| &system.goals[it.index]).collect();
        let bytes = |written: write::Written| (written.text.into_bytes(), written.warnings);
        let written = match format {
            Format::Vmt => write::vmt(system, &goals).map(bytes),
            Format::Horn => {
                let goals: Vec<_> = goals.iter().map(|goal| as_safety(system, goal)).collect();
                write::horn(system, &Vec::from_iter(&goals)).map(bytes)
            }
            Format::Hence => write::language(system, &goals).map(bytes),
            Format::Aiger => write::aiger(system, &goals, is_binary, &Budget::unlimited()),
            Format::Btor2 => write::btor2(system, &goals, &Budget::unlimited()).map(bytes),
            Format::Smv => write::smv(system, &goals).map(bytes),
            Format::Promela
            | Format::Ocra
            | Format::Ltl
            | Format::Uppaal
            | Format::TChecker
            | Format::Verilog => Err(Diagnostic::unlocated(format!("{format} cannot be written"))),
        };
        let (bytes, mut warnings) = written.map_err(|refusal| model.error(refusal))?;
        if let Some(proof) = goals.iter().find_map(|goal| system.book.proofs.get(&goal.name)) {
            let message = "written proofs are left out of a conversion".into();
            warnings.push(Diagnostic { message, span: proof.span, help: None });
        }
        let is_stated =
            |it: &Property| !matches!(system.goals[it.index].claim, Claim::Unsupported(_));
        for Property { name, span, .. } in
            properties.iter().filter(|it| it.is_negated && is_stated(it))
        {
            let message = format!("`{name}` is converted to its opposite");
            let help = "the query is satisfied just if the converted property is violated";
            warnings.push(Diagnostic { message, span: *span, help: Some(help.into()) });
        }
        if !known.is_whole {
            let doubt = "the model may start more processes than its conversion has places for";
            let help = "a run that does so violates every property of the conversion";
            warnings.push(Diagnostic::unlocated(doubt).with_help(help));
        }
        if !known.settles && format != Format::Horn {
            let doubt = "an atomic sequence of the model may never be completed";
            let help = "a run that stays in it violates each temporal property of the conversion";
            warnings.push(Diagnostic::unlocated(doubt).with_help(help));
        }
        Ok((bytes, warnings))
    })
}

/// With the monitors of all the extended claims among `properties` that can be made plain exactly.
fn plain(system: &System, properties: &[&Property]) -> System {
    let (mut marked, mut exact) = (system.clone(), Vec::new());
    for &property in properties {
        let alone = property.system(system);
        match (&alone.goals[property.index].claim, &alone.looseness) {
            (Claim::Unsupported(why), _) | (_, Some(why)) => {
                marked.goals[property.index].claim = Claim::Unsupported(why.clone());
            }
            (Claim::Safe(failures), _) if !failures.iter().all(|it| system.is_exact(it)) => {
                let why = "it is exact only where each delay is one straight line";
                marked.goals[property.index].claim = Claim::Unsupported(why.into());
            }
            _ => exact.push(property.index),
        }
    }
    let mut plain = marked.plain(&exact);
    plain.assume_divergence();
    plain
}

/// `always p` is an invariant where every finite path is the start of a run that counts.
fn as_safety(system: &System, goal: &Goal) -> Goal {
    match Invariance::of(system, &goal.claim).filter(|_| system.is_machine_closed()) {
        Some(invariance) => Goal { claim: Claim::Safe(invariance.failures), ..goal.clone() },
        None => goal.clone(),
    }
}
