//! `hence simulate`.

use clap::Args;
use hence_driver::story::Ending;
use hence_driver::{Error, MOST_SIMULATED_MOVES, Simulation};
use hence_logic::Diagnostic;
use hence_render::{self as render, simulation as show};

use super::model::ModelArguments;
use super::view::ViewArguments;
use super::{Status, output};

/// A longer run is folded, unless all of it is asked for.
const MOST_MOVES: usize = 10_000;

const COMMANDS: &str = "a number takes that move; `u` undoes one, `v` shows the values, `q` quits";

#[derive(Args)]
pub struct SimulateArguments {
    /// The same seed gives the same run [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many steps
    #[arg(long, value_name = "N", default_value_t = 1000)]
    steps: usize,
    /// Choose each move from a menu
    #[arg(long, conflicts_with_all = ["seed", "steps"])]
    interactive: bool,
    /// Show what the model prints, in place of the steps
    #[arg(long, conflicts_with_all = ["interactive", "chart"])]
    output_only: bool,
    #[command(flatten)]
    view: ViewArguments,
    #[command(flatten)]
    model: ModelArguments,
}

pub fn run(arguments: &SimulateArguments) -> Result<Status, Error> {
    arguments.model.refuse_fairness("simulate")?;
    let model = arguments.model.load()?;
    if let Some(property) = model.given_properties().next() {
        let message = format!("`--{}` does not apply to `hence simulate`", property.name);
        return Err(Diagnostic::unlocated(message).with_help("`hence check` checks it").into());
    }
    output::warnings(&model, model.warnings());
    // Short enough to type.
    let seed = arguments.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    hence_driver::simulate(&model, seed, |simulation| {
        let title = if arguments.interactive {
            by_hand(simulation, arguments)?
        } else {
            at_random(simulation, seed, arguments)?
        };
        arguments
            .view
            .save_picture(&model, &title, |most_moves| Ok(simulation.story(most_moves)))?;
        Ok(if simulation.ending().is_failure() { Status::No } else { Status::Yes })
    })
}

/// Returns what the run is called.
fn at_random(
    simulation: &mut dyn Simulation,
    seed: u64,
    arguments: &SimulateArguments,
) -> Result<String, Error> {
    let title = format!("a random run, with `--seed {seed}`");
    output::text(&format!("{title}\n"))?;
    simulation.wander(seed, arguments.steps)?;

    let view = &arguments.view;
    let story = simulation.story(if arguments.output_only {
        usize::MAX
    } else {
        view.most_moves(MOST_MOVES)
    });
    let body = if arguments.output_only {
        show::printed(&story)
    } else {
        show::steps(&story, view.layout())
    };
    let steps = render::count(story.steps as u64, "step");
    let stop = match story.ending {
        Ending::Unfinished if simulation.moves() == MOST_SIMULATED_MOVES => {
            let moves = render::count(MOST_SIMULATED_MOVES as u64, "move");
            format!("stopped in step {}: a simulation takes at most {moves}", story.steps)
        }
        Ending::Unfinished => format!("stopped after {steps}; `--steps` allows more"),
        _ => format!("finished after {steps}"),
    };
    output::text(&format!("{body}{}\n{stop} (seed {seed})\n", show::ending(&story)))?;
    Ok(title)
}

/// Goes on until the user quits or the input ends, so that a failure can be undone too. Returns
/// what the run is called.
fn by_hand(
    simulation: &mut dyn Simulation,
    arguments: &SimulateArguments,
) -> Result<String, Error> {
    output::text(&format!("{COMMANDS}\n{}", situation(simulation)))?;
    while let Some(command) = output::ask()? {
        let reply = match command.as_str() {
            "" => situation(simulation),
            "q" | "quit" => break,
            "v" | "values" => show::values(&simulation.snapshot(), &simulation.ending()),
            "u" | "undo" if simulation.undo()? => format!("undone\n{}", situation(simulation)),
            "u" | "undo" => "this is the initial state\n".into(),
            _ => match command.parse::<usize>() {
                Ok(number) => match simulation.take(number.wrapping_sub(1))? {
                    Some(actions) => show::taken(&actions) + &situation(simulation),
                    None => format!("there is no move {number}\n"),
                },
                Err(_) => format!("{COMMANDS}\n"),
            },
        };
        output::text(&reply)?;
    }
    let story = simulation.story(arguments.view.most_moves(MOST_MOVES));
    let (steps, ending) = (show::steps(&story, arguments.view.layout()), show::ending(&story));
    let title = format!("a chosen run of {}", render::count(story.steps as u64, "step"));
    output::text(&format!("\n{title}\n{steps}{ending}"))?;
    Ok(title)
}

/// The menu, or why there is none.
fn situation(simulation: &dyn Simulation) -> String {
    match &simulation.choices()[..] {
        [] => show::ending(&simulation.story(0)) + "no move is left: `u` undoes one, `q` quits\n",
        choices => show::menu(choices),
    }
}
