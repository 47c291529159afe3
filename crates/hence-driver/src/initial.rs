//! Refuses a model that has no initial state, and says where the fault lies.

use hence_formats::Loaded;
use hence_logic::{Diagnostic, Span};
use hence_model::Statement::{Assign, Fill};
use hence_model::{Interpreter, Program};

pub(crate) fn require(loaded: Loaded) -> Result<Loaded, Diagnostic> {
    let Err(fault) = Interpreter::new(&loaded.program).initial() else { return Ok(loaded) };
    let message = format!("the initial state has a run-time error: {}", fault.kind);
    let span = fault.span.or_else(|| faulty_global(loaded.program));
    Err(Diagnostic { message, span, help: None })
}

/// The declaration of the first global variable that cannot be set up. The interpreter does not
/// say which it is, so it is given longer and longer parts of the global scope.
fn faulty_global(mut program: Program) -> Option<Span> {
    program.initial.clear();
    let channels = std::mem::take(&mut program.globals.channels);
    let setup = std::mem::take(&mut program.globals.setup);
    let fails = |program: &Program| Interpreter::new(program).initial().is_err();
    for declaration in channels {
        let holder = declaration.holder;
        program.globals.channels.push(declaration);
        if fails(&program) {
            return Some(program.variable(holder).span);
        }
    }
    let lengths: Vec<usize> = (1..=setup.len()).collect();
    let sound = lengths.partition_point(|&length| {
        program.globals.setup = setup[..length].to_vec();
        !fails(&program)
    });
    match *setup.get(sound)? {
        Assign { variable, .. } | Fill { variable, .. } => Some(program.variable(variable).span),
        _ => None,
    }
}
