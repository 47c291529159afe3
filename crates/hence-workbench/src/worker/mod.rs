//! The process that does one job.

mod checks;
mod places;
mod proofs;
mod runs;
mod survey;

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use hence_driver::{CheckOptions, Engine, Error, GivenProperties, Limits, Model, ModelOptions};
use hence_formats::disk::Disk;
use hence_logic::Diagnostic;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::jobs::protocol::{Event, Flags, Job, Order, Problem, Request};
use places::Places;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
/// How long a job that is cancelled has to tell what it has found. An audit may take 2 seconds of that.
const GRACE: Duration = Duration::from_secs(4);

type Answer = Result<Box<RawValue>, Error>;

struct Context {
    file: PathBuf,
    flags: Flags,
    root: Option<PathBuf>,
    cache: Option<PathBuf>,
    limits: Limits,
}

/// Reads a request from standard input, and writes events to standard output. It ends the process.
pub fn work() -> ! {
    let mut line = String::new();
    let request =
        io::stdin().lock().read_line(&mut line).and_then(|_| Ok(serde_json::from_str(&line)?));
    let Request { root, cache, order: Order { file, drafts, flags, job } } = request
        .unwrap_or_else(|cause| {
            finish(&Event::Failed(Problem::error(format!("the request is wrong: {cause}"))))
        });
    Disk::install(root.clone(), drafts.into_iter());
    let limits =
        Limits::start(flags.timeout.and_then(|it| Duration::try_from_secs_f64(it).ok()), None);
    watch(limits.clone(), matches!(job, Job::Check { .. }));
    let context = Context { file, flags, root, cache, limits };
    let answer = match job {
        Job::Survey => survey::survey(&context),
        Job::Check { properties, with_runs } => checks::check(&context, &properties, with_runs),
        Job::Invariants => checks::invariants(&context),
        Job::Simulate { seed, taken, wander, property } => {
            runs::simulate(&context, seed, taken, wander, property)
        }
        Job::Review { property } => proofs::review(&context, &property),
        Job::Sequent { property, condition, stage, line } => {
            proofs::sequent(&context, property, condition, stage, &line)
        }
        Job::Change { property, change } => proofs::change(&context, &property, *change),
    };
    finish(&answer.map_or_else(|error| Event::Failed(context.problem(&error)), Event::Done))
}

/// Tells the progress, and stops the work at the end of the input. That comes when the server dies, too.
fn watch(limits: Limits, has_partial_results: bool) {
    let watched = limits.clone();
    thread::spawn(move || {
        loop {
            thread::sleep(PROGRESS_INTERVAL);
            let progress = watched.progress();
            let subject = progress.subject.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let (states, depth) = (progress.states.load(Relaxed), progress.depth.load(Relaxed));
            send(&Event::Progress { subject, states, depth, memory: watched.memory_used() });
        }
    });
    thread::spawn(move || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        limits.interrupt();
        thread::sleep(if has_partial_results { GRACE } else { Duration::ZERO });
        limits.abandon();
        finish(&Event::Failed(Problem::error("cancelled".into())));
    });
}

fn send(event: &Event) {
    // With nobody to listen, the input has ended too.
    let _ = writeln!(
        io::stdout().lock(),
        "{}",
        serde_json::to_string(event).expect("it is plain data")
    );
}

fn finish(event: &Event) -> ! {
    let _only_writer = io::stdout().lock();
    send(event);
    std::process::exit(0)
}

fn answer(value: &impl Serialize) -> Answer {
    serde_json::value::to_raw_value(value)
        .map_err(|cause| Diagnostic::unlocated(format!("cannot write the result: {cause}")).into())
}

impl Context {
    fn model_options(&self) -> ModelOptions {
        let Flags {
            top, defines, includes, without, ltl, reach, reset, parameters, sources, ..
        } = self.flags.clone();
        ModelOptions {
            top,
            defines,
            include_dirs: includes,
            without,
            reach,
            given: GivenProperties { ltl, ..Default::default() },
            design: hence_driver::DesignOptions {
                reset,
                parameters,
                sources,
                ..Default::default()
            },
            ..Default::default()
        }
    }

    fn check_options(&self) -> Result<CheckOptions, Error> {
        let engine = Engine::named(self.flags.engine.as_deref().unwrap_or("auto"))?;
        Ok(CheckOptions { engine, fairness: self.flags.fairness, ..Default::default() })
    }

    fn load(&self) -> Result<Model, Error> {
        Model::load_within(&self.file, self.model_options(), &self.limits)
    }

    fn problem(&self, error: &Error) -> Problem {
        match error {
            Error::Input { diagnostic, sources } => {
                Places::new(self, sources).problem(diagnostic, true)
            }
            Error::Internal(_) => Problem::error(error.to_string()),
        }
    }
}
