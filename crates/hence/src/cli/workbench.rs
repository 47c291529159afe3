//! `hence serve`, `hence lsp`, and the worker that both start for each job.

use std::path::PathBuf;

use clap::Args;
use hence_driver::Error;
use hence_logic::Diagnostic;
use hence_workbench::Server;

use super::{Status, output};

#[derive(Args)]
pub struct ServeArguments {
    /// The folder to serve, or a model to open in its folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Listen on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

#[derive(Args)]
pub struct LspArguments {
    /// Editors pass this, and it is the only way
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn serve(arguments: &ServeArguments) -> Result<Status, Error> {
    let server = Server::bind(&arguments.path, arguments.port.unwrap_or(0))?;
    output::text(&format!("{}\n", server.address()))?;
    output::diagnostic(
        "open that address in a browser, and keep it to yourself; Ctrl-C stops the server",
    );
    server
        .run()
        .map_err(|cause| Diagnostic::unlocated(format!("the server has failed: {cause}")))?;
    Ok(Status::Yes)
}

/// The protocol asks for status 1 if the editor leaves without a `shutdown`.
pub fn lsp() -> Result<Status, Error> {
    let is_orderly =
        hence_workbench::lsp().map_err(|cause| Diagnostic::unlocated(cause.to_string()))?;
    Ok(if is_orderly { Status::Yes } else { Status::No })
}
