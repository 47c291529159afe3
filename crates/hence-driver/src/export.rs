//! Evidence in the formats that other tools read.

use hence_formats::write;
use hence_logic::{Budget, Diagnostic};
use hence_model::system::{Claim, Goal, System};

use crate::model::View;
use crate::report::Run;
use crate::{Counterexample, Error, Evidence, Format, Model, Proof, evidence, worker};

/// A file to go beside the saved evidence.
pub struct Export {
    pub extension: &'static str,
    /// Or why it cannot be made.
    pub contents: Result<Vec<u8>, Diagnostic>,
}

/// A script for an SMT solver, a waveform, a testbench, a witness and a witness circuit, as far as they apply.
pub fn exports(model: &Model, found: Evidence) -> Result<Vec<Export>, Error> {
    if let Evidence::Composition(composition) = found {
        let run = composition
            .counterexample()
            .map(|(_, model, it)| exports(model, Evidence::Counterexample(it)));
        return run.unwrap_or(Ok(Vec::new()));
    }
    let text = |extension, text: String| Export { extension, contents: Ok(text.into_bytes()) };
    let mut all = Vec::from_iter(evidence::script(model, found)?.map(|it| text("smt2", it)));
    let property = model.property(found.property())?;
    let View::System(view) = model.view_for(property) else { return Ok(all) };
    let (system, goal) = (view.system, &view.system.goals[property.index]);
    // A witness names a property of the file.
    let format = Some(model.format).filter(|_| model.options.given.only(&goal.name).is_empty());
    worker::run(|| {
        match found {
            Evidence::Proof(proof) if format == Some(Format::Aiger) => {
                all.extend(witness_circuit(system, goal, proof));
            }
            Evidence::Counterexample(Counterexample { run: Run::Path(audited), .. }) => {
                let (path, mut bytes) = (audited.path(), Vec::new());
                let solved = |step, variable| audited.solved(step, variable).cloned();
                if let Some(bench) = &model.testbench {
                    let written = bench.write(
                        system,
                        goal,
                        path,
                        view.states(&path.start, &path.steps, solved),
                    );
                    all.extend(written.is_ok().then(|| text("design.sv", bench.design())));
                    all.push(Export {
                        extension: "testbench.sv",
                        contents: written.map(String::into_bytes),
                    });
                }
                let mut states = view.states(&path.start, &path.steps, solved).peekable();
                let first = states.peek().expect("a path has a start");
                all.extend(match format {
                    Some(Format::Aiger) => {
                        Some(text("wit", write::aiger_witness(system, goal, path, first)))
                    }
                    Some(Format::Btor2) => {
                        Some(text("wit", write::btor2_witness(system, goal, path)))
                    }
                    _ => None,
                });
                write::waveform(system, goal, path, states, &mut bytes)
                    .expect("a vector takes all bytes");
                all.push(Export { extension: "vcd", contents: Ok(bytes) });
            }
            _ => {}
        }
        Ok(all)
    })
}

fn witness_circuit(system: &System, goal: &Goal, proof: &Proof) -> Option<Export> {
    let Claim::Safe(failures) = &goal.claim else { return None };
    let certificate = proof.certified.certificate();
    let bytes = write::witness_circuit(system, failures, certificate, &Budget::unlimited());
    let contents = bytes.map_err(|why| {
        let message = format!("no witness circuit is saved for `{}`", goal.name);
        Diagnostic::unlocated(message).with_help(why.message)
    });
    Some(Export { extension: "witness.aig", contents })
}
