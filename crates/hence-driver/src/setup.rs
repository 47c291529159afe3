//! Installs Z3, from its makers' package for Python, into the user's data folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hence_logic::{Budget, Diagnostic};
use hence_solvers::smt::Program;

use crate::Error;

const PACKAGE: &str = "z3-solver==5.5.0.0";
const PYTHONS: [&str; 2] = ["python3", "python"];
const LINES_OF_COMPLAINT: usize = 5;

/// The path of the program.
pub enum Setup {
    WasThere(PathBuf),
    Installed(PathBuf),
}

/// Calls `starting` before the download. What fails or is interrupted leaves no half of a Z3.
pub fn setup(starting: impl FnOnce(&str)) -> Result<Setup, Error> {
    let homeless = || {
        Diagnostic::unlocated("cannot tell where your data folder is")
            .with_help("set HOME or XDG_DATA_HOME to an absolute path")
    };
    let home = Program::z3_home().ok_or_else(homeless)?;
    let z3_in = |folder: &Path| Program::z3_in(&folder.join("bin"), &Budget::unlimited());
    if let Ok(program) = z3_in(&home) {
        return Ok(Setup::WasThere(program.path));
    }
    let parent = home.parent().expect("the folder lies in the data folder");
    let staging = fs::create_dir_all(parent)
        .and_then(|()| tempfile::tempdir_in(parent))
        .map_err(|cause| Error::file("create", parent, &cause))?;
    let fresh = staging.path().join("new");
    starting(PACKAGE);
    install(&fresh)?;
    z3_in(&fresh).map_err(|broken| Diagnostic { help: Some(by_hand()), ..broken })?;

    // Another `hence setup` may have been quicker, and its Z3 may be in use.
    if z3_in(&home).is_err() {
        drop(fs::rename(&home, staging.path().join("old")));
        if let Err(cause) = fs::rename(&fresh, &home) {
            z3_in(&home).map_err(|_| Error::file("create", &home, &cause))?;
        }
    }
    Ok(Setup::Installed(z3_in(&home)?.path))
}

fn install(folder: &Path) -> Result<(), Diagnostic> {
    let pip = |python| {
        let mut command = Command::new(python);
        command.args(["-m", "pip", "install", "--no-deps", "--only-binary=:all:", "--quiet"]);
        // Python looks for `pip` in the current folder first.
        command.current_dir(folder.parent().expect("a staging folder"));
        command.arg("--target").arg(folder).arg(PACKAGE).stdin(Stdio::null()).output().ok()
    };
    let Some(output) = PYTHONS.into_iter().find_map(pip) else {
        let missing = "cannot install Z3: that takes Python with pip, and there is no `python3`";
        return Err(Diagnostic::unlocated(missing).with_help(by_hand()));
    };
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = complaint.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = lines[lines.len().saturating_sub(LINES_OF_COMPLAINT)..].iter();
    let help: String = last.map(|line| format!("pip said: {line}\n")).collect();
    Err(Diagnostic::unlocated(format!("cannot install Z3: `pip install {PACKAGE}` failed"))
        .with_help(help + &by_hand()))
}

fn by_hand() -> String {
    "a recent Z3 from elsewhere will do too: put it on PATH, or set HENCE_Z3 to its path".into()
}
