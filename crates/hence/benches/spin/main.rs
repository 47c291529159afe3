//! Times Hence beside SPIN on models that scale, and prints the figures as Markdown tables.
//!
//! `cargo bench -p hence --bench spin -- [FILTER]`

mod cases;
mod checkers;
mod measure;
mod tables;

use std::process::ExitCode;

use clap::Parser;

use cases::{Case, MODELS};
use checkers::{run_hence, run_spin, spin_is_installed};
use tables::Row;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Options {
    /// Runs only the cases whose name contains this, such as `bakery` or `small`.
    #[arg(default_value = "")]
    filter: String,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, with flags that are meant for test harnesses.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    match benchmark(&Options::parse().filter) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn benchmark(filter: &str) -> Result<()> {
    let cases = MODELS.iter().flat_map(|model| model.cases());
    let chosen: Vec<_> = cases.filter(|case| case.to_string().contains(filter)).collect();
    if chosen.is_empty() {
        return Err(format!("no case has `{filter}` in its name").into());
    }
    measure::require_gnu_time()?;
    let with_spin = spin_is_installed();
    if !with_spin {
        eprintln!("`spin` is not on PATH, so only Hence is measured");
    }
    let cores = std::thread::available_parallelism()?.get();
    let mut rows = Vec::new();
    for case in chosen {
        eprintln!("running {case}");
        rows.push(compare(case, cores, with_spin).map_err(|error| format!("{case}: {error}"))?);
    }
    tables::print(&rows, cores);
    Ok(())
}

fn compare(case: Case, cores: usize, with_spin: bool) -> Result<Row> {
    Ok(Row {
        case,
        one_thread: run_hence(case, 1)?,
        all_cores: run_hence(case, cores)?,
        spin: with_spin.then(|| run_spin(case)).transpose()?,
    })
}
