//! The wall time and peak memory of a command.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Result;

pub struct Measured {
    pub output: String,
    pub seconds: f64,
    /// The peak resident size of the command or of its largest child.
    pub megabytes: f64,
}

pub fn require_gnu_time() -> Result<()> {
    match Command::new("time").args(["-f", "%M", "true"]).output() {
        Ok(output) if output.status.success() => Ok(()),
        _ => Err("peak memory is measured by GNU `time`, which is not on PATH; \
                  install the package `time` (`gnu-time` in Homebrew)"
            .into()),
    }
}

/// Runs `command` in `folder`. Any exit status but zero is an error.
pub fn measure(command: &Command, folder: &Path) -> Result<Measured> {
    let mut timed = Command::new("time");
    timed.args(["-f", "\n%M"]).arg(command.get_program()).args(command.get_args());
    let start = Instant::now();
    let finished = timed.current_dir(folder).output()?;
    let seconds = start.elapsed().as_secs_f64();
    let output = String::from_utf8_lossy(&finished.stdout).into_owned();
    let errors = String::from_utf8_lossy(&finished.stderr);
    let (errors, kibibytes) = errors.trim_end().rsplit_once('\n').ok_or("`time` gave no figure")?;
    if !finished.status.success() {
        return Err(format!("{command:?} failed:\n{output}{errors}").into());
    }
    Ok(Measured { output, seconds, megabytes: kibibytes.parse::<f64>()? * 1024.0 / 1e6 })
}
