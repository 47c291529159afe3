//! How each checker is run on a case. Only a complete search that finds no error is accepted.

use std::process::Command;

use serde_json::Value;

use crate::Result;
use crate::cases::{Case, Property};
use crate::measure::measure;

/// Far more than any case should take.
const TIMEOUT_SECONDS: &str = "60";

/// SPIN's verifier reports no errors after these too.
const SIGNS_OF_TRUNCATION: [&str; 4] =
    ["too small", "Search not completed", "out of memory", "-DMEMLIM bound"];

/// From the command typed to the verdict.
#[derive(Clone, Copy)]
pub struct Figures {
    pub states: f64,
    pub seconds: f64,
    pub megabytes: f64,
}

#[derive(Clone, Copy)]
pub struct SpinFigures {
    /// With the generation and compilation of the verifier, pan.
    pub whole: Figures,
    pub pan_seconds: f64,
}

pub fn run_hence(case: Case, threads: usize) -> Result<Figures> {
    let mut hence = Command::new(env!("CARGO_BIN_EXE_hence"));
    hence.arg("check").arg(case.model.path()).args(case.defines());
    hence.args(["--json", "--timeout", TIMEOUT_SECONDS, "--threads", &threads.to_string()]);
    match case.model.property {
        Property::Assertions => hence.args(["--property", "assertions"]),
        Property::Ltl(name) => hence.args(["--property", name]),
        Property::FairLtl(name) => hence.args(["--property", name, "--fair"]),
    };
    let run = measure(&hence, tempfile::tempdir()?.path())?;
    let result = &serde_json::from_str::<Value>(&run.output)?["properties"][0];
    match result["states"].as_f64() {
        Some(states) if result["verdict"] == "holds" => {
            Ok(Figures { states, seconds: run.seconds, megabytes: run.megabytes })
        }
        _ => Err(format!("Hence did not prove the property:\n{}", run.output).into()),
    }
}

pub fn spin_is_installed() -> bool {
    Command::new("spin").arg("-V").output().is_ok()
}

pub fn run_spin(case: Case) -> Result<SpinFigures> {
    let (mut spin, mut gcc) = (Command::new("spin"), Command::new("gcc"));
    let mut pan = Command::new("./pan");
    spin.args(case.defines()).arg("-a").arg(case.model.path());
    gcc.args(["-O2", "-w", "-o", "pan", "pan.c"]);
    pan.arg("-n").args(case.size.pan_flags.split_whitespace());
    match case.model.property {
        Property::Assertions => {
            gcc.args(["-DSAFETY", "-DNOCLAIM"]);
            // Hence is not asked about deadlocks either.
            pan.arg("-E");
        }
        Property::Ltl(name) => {
            gcc.arg("-DNOFAIR");
            pan.args(["-a", "-N", name]);
        }
        Property::FairLtl(name) => {
            // The default has room for too few processes.
            gcc.arg("-DNFAIR=3");
            pan.args(["-a", "-N", name, "-f"]);
        }
    }
    let scratch = tempfile::tempdir()?;
    let generation = measure(&spin, scratch.path())?;
    let compilation = measure(&gcc, scratch.path())?;
    let search = measure(&pan, scratch.path())?;
    let states = states_of_proof(&search.output)
        .ok_or_else(|| format!("SPIN did not prove the property:\n{}", search.output))?;
    let whole = Figures {
        states,
        seconds: generation.seconds + compilation.seconds + search.seconds,
        megabytes: generation.megabytes.max(compilation.megabytes).max(search.megabytes),
    };
    Ok(SpinFigures { whole, pan_seconds: search.seconds })
}

/// The states that pan stored, if its search was complete and found no error.
fn states_of_proof(output: &str) -> Option<f64> {
    let truncated = SIGNS_OF_TRUNCATION.iter().any(|sign| output.contains(sign));
    if truncated || !output.contains("errors: 0") {
        return None;
    }
    let (before, _) = output.split_once(" states, stored")?;
    before.split_whitespace().next_back()?.parse().ok()
}
