//! `hence prove` and `hence simplify`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use hence_driver::prover::{self, Session, Setting, Standing, Subject, Validity};
use hence_driver::{Error, Limits};
use hence_logic::{Diagnostic, Sources};
use hence_model::system::script::Prover;
use hence_render::{self as render, json, prover as show};

use super::arguments::{SolverArgument, seconds};
use super::model::ReadingArguments;
use super::{Status, interrupt, output};

#[derive(Args)]
pub struct SimplifyArguments {
    /// In the Hence language; declarations may come before it
    #[arg(allow_hyphen_values = true)]
    formula: String,
    /// The model whose names it uses
    file: Option<PathBuf>,
    /// For the whole command, or for each command of a session; may have a fraction
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    solver: SolverArgument,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Model flags")]
    reading: ReadingArguments,
}

#[derive(Args)]
pub struct ProveArguments {
    /// Prove a condition of this property's written proof; there is no FORMULA then
    #[arg(long, value_name = "NAME", conflicts_with = "file")]
    property: Option<String>,
    /// The name of that condition, such as `initiation`
    #[arg(long, value_name = "NAME", requires = "property")]
    condition: Option<String>,
    /// Read commands from standard input; a finished proof of a condition is saved in the model
    #[arg(long, conflicts_with_all = ["json", "prover", "export"])]
    interactive: bool,
    /// Ask this outside prover, and trust it
    #[arg(long, value_name = "NAME", value_parser = Prover::ALL.map(Prover::name))]
    prover: Option<String>,
    /// Print the input for an outside prover, and run none
    #[arg(long, value_name = "FORMAT", conflicts_with_all = ["json", "prover"])]
    export: Option<Export>,
    #[command(flatten)]
    common: SimplifyArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Export {
    Smtlib,
    Tptp,
    Mona,
}

impl SimplifyArguments {
    fn setting(&self) -> Setting {
        let (file, solver) = (self.file.clone(), self.solver.command.clone());
        Setting { file, options: self.reading.options(), solver }
    }

    /// Starts the clock.
    fn limits(&self) -> Limits {
        Limits::start(self.timeout, None)
    }
}

pub fn simplify(arguments: &SimplifyArguments) -> Result<Status, Error> {
    let limits = arguments.limits();
    interrupt::catch(&limits);
    let simplified = prover::simplify(&arguments.formula, &arguments.setting(), &limits)?;
    if arguments.json {
        output::json(&json::versioned(&simplified))?;
    } else {
        output::text(&format!("{}\n", render::visible(&simplified.formula)))?;
        simplified.reason.iter().for_each(|why| warn(&format!("it is left as it is: {why}")));
    }
    Ok(if simplified.reason.is_none() { Status::Yes } else { Status::Unknown })
}

pub fn prove(arguments: &ProveArguments) -> Result<Status, Error> {
    let (common, mut setting) = (&arguments.common, arguments.common.setting());
    let subject = match arguments.property.clone() {
        Some(property) => {
            setting.file = Some(common.formula.clone().into());
            Subject::Condition { property, name: arguments.condition.clone() }
        }
        None if common.formula.ends_with(".hence") && PathBuf::from(&common.formula).is_file() => {
            let error = Diagnostic::unlocated("expected a formula before the model");
            return Err(error.with_help("or name a `--property` and a `--condition`").into());
        }
        None => Subject::Formula(common.formula.clone()),
    };
    if arguments.interactive {
        return by_hand(&subject, &setting, common);
    }
    let limits = common.limits();
    interrupt::catch(&limits);
    if let Some(format) = arguments.export {
        let prover = match format {
            Export::Smtlib => Prover::Cvc5,
            Export::Tptp => Prover::E,
            Export::Mona => Prover::Mona,
        };
        return output::text(&prover::export(&subject, &setting, prover, &limits)?)
            .map(|()| Status::Yes);
    }
    let outside = arguments.prover.as_deref().and_then(Prover::named);
    present(&prover::prove(&subject, &setting, outside, &limits)?, common.json)
}

/// Goes on until no goal is left, the user quits or the input ends.
fn by_hand(
    subject: &Subject,
    setting: &Setting,
    common: &SimplifyArguments,
) -> Result<Status, Error> {
    let mut session = Session::start(subject, setting, &common.limits())?;
    output::text(&format!("`help` lists the commands\n{}", show::first_goal(session.goals())))?;
    while !session.goals().is_empty()
        && let Some(line) = output::ask()?
    {
        let reply = match line.trim_end_matches(';') {
            "q" | "quit" => break,
            "help" | "?" => show::COMMANDS.into(),
            "goals" => show::all_goals(session.goals()),
            "script" => show::script(session.script()),
            "u" | "undo" if session.undo() => show::first_goal(session.goals()),
            "u" | "undo" => "there is nothing to undo\n".into(),
            _ => match session.enter(&line, &common.limits()) {
                Ok(()) => show::first_goal(session.goals()),
                Err(mistake @ Error::Input { .. }) => render::error(&mistake) + "\n",
                Err(internal) => return Err(internal),
            },
        };
        output::text(&reply)?;
    }
    // Before anything can fail, so that the work is never lost.
    output::text(&show::script(session.script()))?;
    let (validity, saved) = session.finish(&common.limits())?;
    let status = present(&validity, false)?;
    if let Some(path) = saved.transpose()? {
        output::text(&format!("saved in {}\n", render::visible(&path.to_string_lossy())))?;
    }
    Ok(status)
}

fn present(validity: &Validity, as_json: bool) -> Result<Status, Error> {
    validity.warnings.iter().for_each(|warning| warn(warning));
    if as_json {
        output::json(&json::versioned(validity))?;
    } else {
        output::text(&show::validity(validity))?;
    }
    Ok(match validity.verdict {
        Standing::Valid => Status::Yes,
        Standing::Invalid => Status::No,
        Standing::Unknown => Status::Unknown,
    })
}

fn warn(message: &str) {
    output::diagnostic(&render::warning(&Diagnostic::unlocated(message), &Sources::default()));
}
