//! The tableau of a claim, apart from the system, so that all claims share one transition relation.

use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_logic::gates::{Lit, Unfit};
use hence_model::system::bits::Encoder;
use hence_model::system::liveness::Product;
use hence_model::system::{Choice, Command, Domain, System, Transition, VariableId};

/// Moves with each step of a system. Its just runs satisfy the assumptions and falsify the claim.
pub struct Tester {
    pub flags: Vec<Flag>,
    /// Leaves that are chosen at each step.
    pub guesses: Vec<Lit>,
    /// The variables whose next values it reads, with the leaves for those.
    pub ahead: Vec<(VariableId, Vec<Lit>)>,
    pub guard: Lit,
    /// Conditions on the flags and the state.
    pub justice: Vec<Lit>,
}

pub struct Flag {
    pub leaf: Lit,
    pub initial: bool,
    pub update: Lit,
}

impl Tester {
    /// It is read off the product with a system in which any state can follow any other.
    pub fn new(
        system: &System,
        assumptions: &[Formula<Expr>],
        claim: &Formula<Expr>,
        encoder: &mut Encoder,
    ) -> Result<Self, Unfit> {
        let Product { system: product, justice, .. } =
            Product::of(&chaos(system, assumptions), claim);
        let (own, step) = (system.variables.len(), &product.transitions[0].command);
        let updates = &step.assignments[own..];
        let mut declare = |symbol: Expr, domain: &Domain| -> Result<Vec<Lit>, Unfit> {
            let choices = vec![Choice { symbol, domain: domain.clone() }];
            let command = Command { choices, ..Command::guarded(Expr::TRUE) };
            Ok(encoder.command(&command)?.choices.swap_remove(0).bits)
        };
        let free = system.exprs.free_variables(updates.iter().map(|it| it.1).chain([step.guard]));
        let (mut ahead, mut guesses, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        for (index, variable) in system.variables.iter().enumerate() {
            if free.contains(&variable.next) {
                ahead.push((VariableId::new(index), declare(variable.next, &variable.domain)?));
            }
        }
        for guess in &step.choices {
            guesses.extend(declare(guess.symbol, &guess.domain)?);
        }
        for &(id, _) in updates {
            leaves.extend(declare(product.variable(id).symbol, &Domain::default())?);
        }
        let (initially, mut flags) = (product.result(&product.starts[0]), Vec::new());
        for (&(id, update), leaf) in updates.iter().zip(leaves) {
            let initial = system.exprs.as_bool(initially[id.index()]).expect("a flag is Boolean");
            flags.push(Flag { leaf, initial, update: encoder.condition(update)? });
        }
        assert_eq!(own + flags.len(), product.variables.len(), "each step sets every flag");
        let justice = justice.iter().map(|&it| encoder.condition(it)).collect::<Result<_, _>>()?;
        Ok(Self { flags, guesses, ahead, guard: encoder.condition(step.guard)?, justice })
    }

    /// The guard, the updates, and the conditions of justice.
    pub fn gates(&self) -> impl Iterator<Item = Lit> {
        let updates = self.flags.iter().map(|flag| flag.update);
        std::iter::once(self.guard).chain(updates).chain(self.justice.iter().copied())
    }
}

fn chaos(system: &System, assumptions: &[Formula<Expr>]) -> System {
    let variables = system.variables.iter().enumerate();
    let assignments = variables.map(|(index, it)| (VariableId::new(index), it.next)).collect();
    let command = Command { assignments, ..Command::guarded(Expr::TRUE) };
    let (name, text, span, actors, task) = Default::default();
    System {
        exprs: system.exprs.clone(),
        variables: system.variables.clone(),
        starts: vec![Command::guarded(Expr::TRUE)],
        transitions: vec![Transition { name, text, span, command, actors, task }],
        assumptions: assumptions.to_vec(),
        ..System::default()
    }
}
