//! Finding a solver on this machine.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hence_logic::{Budget, Diagnostic};

use super::process::Process;
use super::{Launcher, Program};

/// Earlier versions lack fixes that the engines rely on.
const OLDEST_Z3: (u32, u32) = (4, 12);

/// How long Z3 may take to say its version.
const PATIENCE: Duration = Duration::from_secs(5);

const SETUP: &str = "run `hence setup` to install Z3, or set HENCE_Z3 to the path of a recent one";

/// Looks for the solver when it is first needed, since much can be done without one.
#[derive(Debug, Default)]
pub struct Locator {
    choice: Option<String>,
    found: OnceLock<Result<Arc<Program>, Diagnostic>>,
}

impl Locator {
    /// `choice` is as for [`Program::locate`].
    pub fn new(choice: Option<String>) -> Self {
        Self { choice, found: OnceLock::new() }
    }

    pub fn launcher(&self, budget: &Budget) -> Result<Launcher, Diagnostic> {
        let locate = || Program::locate_within(self.choice.as_deref(), budget).map(Arc::new);
        Ok(Launcher::new(self.found.get_or_init(locate).clone()?, budget.clone()))
    }
}

impl Program {
    /// `choice` is `z3`, `cvc5`, or the path or command line of a solver that reads SMT-LIB from
    /// its standard input. With none it is Z3.
    pub fn locate(choice: Option<&str>) -> Result<Self, Diagnostic> {
        Self::locate_within(choice, &Budget::unlimited())
    }

    fn locate_within(choice: Option<&str>, budget: &Budget) -> Result<Self, Diagnostic> {
        match choice {
            None | Some("z3") => Self::any_z3(budget),
            Some(command) => Self::given(command, budget),
        }
    }

    /// The program `name` on `PATH`, unless `HENCE_NAME` gives another. The error is a sentence.
    pub fn outside(name: &str, arguments: &[&str]) -> Result<Self, String> {
        let variable = format!("HENCE_{}", name.to_uppercase());
        let path = match env::var_os(&variable).filter(|given| !given.is_empty()) {
            Some(given) => resolve(Path::new(&given)).ok_or_else(|| {
                format!("{variable} is `{}`, but there is no such file", given.display())
            }),
            None => resolve(Path::new(name)).ok_or_else(|| {
                format!("cannot find `{name}`; install it, or set {variable} to its path")
            }),
        }?;
        Ok(Self {
            path,
            arguments: arguments.iter().map(|&each| each.into()).collect(),
            is_z3: false,
        })
    }

    /// The folder into which `hence setup` installs Z3, whose program is then in `bin`.
    pub fn z3_home() -> Option<PathBuf> {
        let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let usual = || match env::consts::OS {
            "windows" => folder("LOCALAPPDATA"),
            "macos" => Some(folder("HOME")?.join("Library/Application Support")),
            _ => Some(folder("HOME")?.join(".local/share")),
        };
        Some(folder("XDG_DATA_HOME").or_else(usual)?.join("hence/z3"))
    }

    /// The Z3 in `folder`, if it works and is recent enough.
    pub fn z3_in(folder: &Path, budget: &Budget) -> Result<Self, Diagnostic> {
        Self::z3(executable(folder, "z3"), budget)
    }

    fn any_z3(budget: &Budget) -> Result<Self, Diagnostic> {
        if let Some(given) = env::var_os("HENCE_Z3").filter(|given| !given.is_empty()) {
            let given = PathBuf::from(given);
            let missing = format!("HENCE_Z3 is `{}`, but there is no such file", given.display());
            let missing = Diagnostic::unlocated(missing).with_help(SETUP);
            return Self::z3(resolve(&given).ok_or(missing)?, budget);
        }
        let beside = env::current_exe().ok().and_then(|own| Some(own.parent()?.to_owned()));
        let installed = Self::z3_home().map(|home| home.join("bin"));
        let mut complaint = None;
        for folder in beside.into_iter().chain(installed).chain(search_path()) {
            if executable(&folder, "z3").is_file() {
                match Self::z3_in(&folder, budget) {
                    Ok(program) => return Ok(program),
                    Err(cause) => complaint = complaint.or(Some(cause)),
                }
            }
        }
        let missing = || Diagnostic::unlocated("cannot find the SMT solver Z3").with_help(SETUP);
        Err(complaint.unwrap_or_else(missing))
    }

    fn given(command: &str, budget: &Budget) -> Result<Self, Diagnostic> {
        // A path may have spaces in it.
        let is_path = Path::new(command).is_file();
        let words = if is_path { vec![command] } else { command.split_whitespace().collect() };
        let Some(path) = words.first().and_then(|name| resolve(Path::new(name))) else {
            return Err(Diagnostic::unlocated(format!("cannot find the solver `{command}`"))
                .with_help("give `z3`, `cvc5`, or the path or command line of an SMT-LIB solver"));
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut program = if name.starts_with("z3") {
            Self::z3(path, budget)?
        } else {
            let usual: &[&str] =
                if name.starts_with("cvc") { &["--lang=smt2", "--incremental"] } else { &[] };
            Self { path, arguments: usual.iter().map(|&each| each.into()).collect(), is_z3: false }
        };
        program.arguments.extend(words[1..].iter().map(|&word| word.into()));
        Ok(program)
    }

    fn z3(path: PathBuf, budget: &Budget) -> Result<Self, Diagnostic> {
        let asking = Self { path, arguments: vec!["--version".into()], is_z3: false };
        let budget = budget.within(PATIENCE);
        let answer =
            Process::start(&asking, &budget).and_then(|mut process| process.exchange("", 1));
        let fault = match answer.as_deref().map(|lines| version(&lines[0])) {
            Ok(Some(found)) if found >= OLDEST_Z3 => {
                return Ok(Self { path: asking.path, arguments: vec!["-in".into()], is_z3: true });
            }
            Ok(Some((major, minor))) => {
                let (least, then) = OLDEST_Z3;
                format!("is too old: it is Z3 {major}.{minor}, and Hence needs {least}.{then}")
            }
            Ok(None) => "does not say that it is Z3".into(),
            Err(_) if budget.poll().is_err() => "did not say its version in time".into(),
            Err(cause) => format!("does not work: {cause}"),
        };
        let message = format!("the solver `{}` {fault}", asking.path.display());
        Err(Diagnostic::unlocated(message).with_help(SETUP))
    }
}

/// From `Z3 version 5.5.0 - 64 bit`.
fn version(line: &str) -> Option<(u32, u32)> {
    let mut numbers = line.trim_start().strip_prefix("Z3 version ")?.split(['.', ' ']);
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// The file that a shell would run for `name`.
fn resolve(name: &Path) -> Option<PathBuf> {
    if name.components().count() > 1 {
        return name.is_file().then(|| name.into());
    }
    search_path().into_iter().map(|folder| executable(&folder, name)).find(|path| path.is_file())
}

fn search_path() -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

fn executable(folder: &Path, name: impl AsRef<Path>) -> PathBuf {
    let mut path = folder.join(name).into_os_string();
    path.push(env::consts::EXE_SUFFIX);
    path.into()
}
