//! The Verilog reader, judged by the plain interpreter: against Icarus Verilog, against the definitions of
//! sequences and properties, and with a parameter open against the same with it fixed.

mod assertions;
mod errors;
mod generate;
mod icarus;
mod open;
mod orders;

use std::collections::HashMap;

use hence_formats::ReadOptions;
use hence_formats::verilog::{self, DesignOptions};
use hence_logic::fol::{IBig, Sort, Value};
use hence_logic::{STACK_BYTES, Sources};
use hence_model::system::{Attempt, Command, State, System};

/// The system, or the line and the message of the error.
fn read(text: &str, design: DesignOptions) -> Result<System, String> {
    let file = tempfile::Builder::new().suffix(".sv").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let work = || {
        let mut sources = Sources::default();
        match verilog::read(
            file.path(),
            &ReadOptions { design, ..ReadOptions::default() },
            &mut sources,
        ) {
            Ok((loaded, _)) => loaded.system.validate().map(|()| Ok(loaded.system)).unwrap(),
            Err(error) => Err(format!(
                "{}: {}",
                error.span.map_or(0, |it| sources.position(it).line),
                error.message
            )),
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
            .unwrap()
    })
}

/// By the names of the inputs. Whatever else is free gets random bits.
type Inputs = HashMap<String, u128>;

/// A system, run step by step.
struct Simulation<'a> {
    system: &'a System,
    state: State,
    rng: fastrand::Rng,
}

impl<'a> Simulation<'a> {
    fn start(system: &'a System, inputs: &Inputs) -> Self {
        let mut this = Self { system, state: system.no_state(), rng: fastrand::Rng::with_seed(0) };
        assert!(this.take(&system.starts[0], inputs));
        this.settle();
        this
    }

    fn take(&mut self, command: &Command, inputs: &Inputs) -> bool {
        let exprs = &self.system.exprs;
        let choices = Vec::from_iter(command.choices.iter().map(|it| {
            let given = inputs.get(exprs.name(it.symbol)).copied();
            let bits = given.unwrap_or_else(|| self.rng.u128(..));
            Some(match exprs.sort(it.symbol) {
                Sort::Bool => (bits & 1 == 1).into(),
                Sort::Bits(width) => {
                    Value::number(IBig::from(bits) & ((IBig::ONE << width as usize) - 1u8))
                }
                _ => Value::number(given.unwrap_or(0)),
            })
        }));
        match self.system.attempt(&self.state, command, &choices) {
            Attempt::Taken(next) => self.state = next,
            Attempt::Blocked => return false,
            Attempt::Undecided(_) => panic!("a step needs a solver"),
        }
        true
    }

    /// Takes the steps of a scheduler in a random order, until only time can pass.
    fn settle(&mut self) {
        let mut others = Vec::from_iter(
            self.system.transitions.iter().filter(|it| !["step", "time"].contains(&&*it.name)),
        );
        loop {
            self.rng.shuffle(&mut others);
            if !others.iter().any(|it| self.take(&it.command, &Inputs::new())) {
                return;
            }
        }
    }

    fn step(&mut self, inputs: &Inputs) {
        assert!(self.take(&self.system.transitions.last().unwrap().command, inputs));
        self.settle();
    }

    fn signal(&self, name: &str) -> IBig {
        signal(self.system, &self.state, name)
    }
}

fn signal(system: &System, state: &State, name: &str) -> IBig {
    let signal = system.design.signals.iter().find(|it| it.name == name).unwrap();
    match system.valuation(state).value(signal.value).unwrap() {
        Value::Bool(bit) => bit.into(),
        other => other.as_number().unwrap().numerator().clone(),
    }
}
