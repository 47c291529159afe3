//! The obligations of a path that ends in a recurrent set.

use hence_logic::fol::{Expr, RBig, Sort, Substitution, Value};
use hence_model::system::liveness::{Product, Recurrence, Round};
use hence_model::system::{Claim, Path, Step, System};

use super::Refusal;
use super::closure::Closure;
use super::obligations::{Case, Group, Obligations, renaming};

const INEXACT: &str = "a run was found that may be fair to only some of an open number of processes or \
    actions; `-D` fixes a constant";

impl Closure {
    pub fn of_recurrence(
        system: &System,
        claim: &Claim,
        path: &Path,
        recurrence: &Recurrence,
    ) -> Result<Self, Refusal> {
        let Claim::Temporal(formula) = claim else { return Err(Refusal::WrongKind) };
        let (exprs, product) = (&*system.exprs, Product::of(system, formula));
        if !product.is_exact {
            return Err(Refusal::Undecided(INEXACT.into()));
        }
        let Recurrence { stem, guesses, added, set, strategy, least_duration } = recurrence;
        let looping =
            path.steps.get(*stem..).filter(|it| !it.is_empty()).ok_or(Refusal::EmptyLoop)?;
        let mut own = renaming(system, added, &product.system)?;
        let (set, strategy) = (own.all(set), Vec::from_iter(strategy.iter().map(|it| own.all(it))));
        let fits =
            |(step, terms): (&Step, &Vec<Expr>)| product.system.are_choices_of(step.command, terms);
        let least =
            exprs.literal(&Value::number(least_duration.clone()), exprs.sort(system.duration()));
        let is_well_formed = guesses.len() == path.steps.len()
            && strategy.len() == looping.len()
            && looping.iter().zip(&strategy).all(fits)
            && set.iter().all(|&condition| exprs.sort(condition) == Sort::Bool)
            && product
                .system
                .are_about_states(set.iter().chain(strategy.iter().flatten()).copied())
            && *least_duration > RBig::ZERO;
        let least = least.filter(|_| is_well_formed).ok_or(Refusal::BadRecurrence)?;

        let steps = looping.iter().zip(&strategy).map(|(step, terms)| (step.command, &terms[..]));
        let Round { conditions, result, duration } = product.round(steps);
        let system = product.system;
        let case = |says: &str, conclusions| Case {
            says: says.into(),
            condition: Expr::TRUE,
            conclusions,
        };
        let cases = vec![
            case("from the set, the loop can be taken and is fair", conditions),
            case("the loop takes its time", vec![exprs.at_most(least, duration)]),
            case(
                "the loop leads back into the set",
                Substitution::zip(exprs, &system.symbols(), &result).all(&set),
            ),
        ];
        let groups = vec![Group { premises: [&set[..], &[system.is_state()]].concat(), cases }];
        let unknowns = system.variables.iter().map(|it| (it.symbol, it.domain.clone())).collect();

        let guessing = |(step, guesses): (&Step, &Vec<bool>)| {
            let guesses = guesses.iter().map(|&guess| Some(guess.into()));
            Step {
                command: step.command,
                choices: step.choices.iter().cloned().chain(guesses).collect(),
            }
        };
        let steps = path.steps.iter().zip(guesses).map(guessing).collect();
        Ok(Self::new(system, &path.start, steps, set, Obligations { groups, unknowns }))
    }
}
