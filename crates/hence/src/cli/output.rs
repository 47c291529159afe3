//! Standard output and files for results, and standard error for diagnostics. Colour reaches only a
//! terminal.

use std::io::{self, BufRead, BufWriter, IsTerminal, Write};
use std::path::Path;

use hence_driver::{Error, Model};
use hence_logic::Diagnostic;
use hence_render as render;
use serde::Serialize;

pub fn text(text: &str) -> Result<(), Error> {
    let mut out = anstream::stdout().lock();
    written(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

pub fn json(value: &impl Serialize) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    let result = serde_json::to_writer(&mut out, value).map_err(io::Error::from);
    written(result.and_then(|()| writeln!(out)).and_then(|()| out.flush()))
}

/// A reader that has gone away, such as `head`, has seen enough: the exit status is still the verdict.
fn written(result: io::Result<()>) -> Result<(), Error> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::unlocated(format!("cannot write the results: {cause}")).into())
        }
        _ => Ok(()),
    }
}

pub fn diagnostic(text: &str) {
    // If this fails there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn warnings<'a>(model: &Model, warnings: impl IntoIterator<Item = &'a Diagnostic>) {
    for warning in warnings {
        diagnostic(&(render::warning(warning, model.sources()) + "\n"));
    }
}

/// Prompts for the next command, or `None` at the end of the input.
pub fn ask() -> Result<Option<String>, Error> {
    text("> ")?;
    let mut line = Vec::new();
    let length = (io::stdin().lock().read_until(b'\n', &mut line))
        .map_err(|cause| Diagnostic::unlocated(format!("cannot read the input: {cause}")))?;
    let command = String::from_utf8_lossy(&line).trim().to_owned();
    // A terminal shows what is typed by itself.
    if length == 0 || !io::stdin().is_terminal() {
        text(&format!("{}\n", render::visible(&command)))?;
    }
    Ok((length > 0).then_some(command))
}

pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    std::fs::write(path, contents).map_err(|cause| Error::file("write", path, &cause))
}

/// An error if writing `path` would replace the model, or a file that it reads.
pub fn spare(model: &Model, path: &Path) -> Result<(), Error> {
    let message = format!("writing `{}` would replace the model", path.display());
    if model.is_file(path) {
        Err(Diagnostic::unlocated(message).with_help("name another file").into())
    } else {
        Ok(())
    }
}
