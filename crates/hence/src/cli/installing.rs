//! `hence setup`, `hence completions` and `hence man`.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use hence_driver::{Error, Setup};
use hence_render as render;

use super::arguments::Command;
use super::{Status, output};

pub fn setup() -> Result<Status, Error> {
    let starting = |package: &str| output::diagnostic(&format!("installing {package} with pip"));
    let (news, path) = match hence_driver::setup(starting)? {
        Setup::WasThere(path) => ("Z3 is already installed", path),
        Setup::Installed(path) => ("installed Z3", path),
    };
    output::text(&format!("{news}: {}\n", render::visible(&path.to_string_lossy())))?;
    Ok(Status::Yes)
}

pub fn completions(shell: Shell) -> Result<Status, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "hence", &mut script);
    output::text(&String::from_utf8_lossy(&script)).map(|()| Status::Yes)
}

pub fn man(folder: &Path) -> Result<Status, Error> {
    let written = std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Command::command(), folder));
    written.map(|()| Status::Yes).map_err(|cause| Error::file("write", folder, &cause))
}
