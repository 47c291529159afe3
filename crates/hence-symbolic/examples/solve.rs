//! Runs one engine on a model and audits its answer: `solve FILE ENGINE SECONDS [THREADS]`.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hence_audit::system::{audit_certificate, audit_path};
use hence_formats::{ReadOptions, horn, language, vmt};
use hence_logic::{Budget, STACK_BYTES, Sources};
use hence_model::system::{Claim, Outcome};
use hence_solvers::smt::Locator;
use hence_symbolic::{Engine, Options};

fn main() {
    let work = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(solve);
    work.expect("a thread").join().expect("no panic");
}

fn solve() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, options, sources) =
        (Path::new(&arguments[0]), &ReadOptions::default(), &mut Sources::default());
    let loaded = match path.extension().and_then(|extension| extension.to_str()) {
        Some("vmt") => vmt::read(path, options, sources),
        Some("smt2") => horn::read(path, options, sources),
        _ => language::read(path, options, sources, &mut vmt::read),
    };
    let system = loaded.expect("a model").system;
    let engine = Engine::ALL.into_iter().find(|engine| engine.name() == arguments[1]);
    let threads = arguments.get(3).map_or(1, |count| count.parse().expect("a number of threads"));
    let options = Options { engine: engine.expect("an engine"), threads };
    let time = Duration::from_secs_f64(arguments[2].parse().expect("seconds"));
    let budget = || Budget::new(Some(Instant::now() + time), usize::MAX, Arc::default());
    let locator = Locator::new(None);

    for goal in &system.goals {
        let Claim::Safe(failures) = &goal.claim else { continue };
        let launcher = locator.launcher(&budget()).expect("a solver");
        let finding = hence_symbolic::check(&system, failures, &options, &launcher);
        let start = Instant::now();
        let (verdict, refusal) = match finding.outcome {
            Outcome::Proved(proof) => (
                format!("holds ({} lemmas, depth {})", proof.lemmas.len(), proof.depth),
                audit_certificate(&system, &goal.claim, proof, &locator, &budget()).err(),
            ),
            Outcome::Violated { path, .. } => (
                format!("violated ({} steps)", path.steps.len()),
                audit_path(&system, &goal.claim, path, &locator, &budget()).err(),
            ),
            other => (format!("{other:?}"), None),
        };
        let audit = match refusal {
            Some(refusal) => format!("REFUSED: {refusal:?}"),
            None => format!("{:.2} s", start.elapsed().as_secs_f64()),
        };
        let (name, engine, seconds) = (&goal.name, finding.engine, finding.seconds);
        println!("{name}: {verdict} by {engine} in {seconds:.2} s, audit {audit}");
    }
}
