//! What keeps a command from giving verdicts.

use std::io;
use std::path::Path;

use hence_logic::{Diagnostic, Sources};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something for the user to mend. The diagnostic's span lies in `sources`.
    #[error("{}", diagnostic.message)]
    Input { diagnostic: Box<Diagnostic>, sources: Box<Sources> },
    /// A fault of Hence.
    #[error("internal error: {0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn input(diagnostic: Diagnostic, sources: Sources) -> Self {
        Self::Input { diagnostic: Box::new(diagnostic), sources: Box::new(sources) }
    }

    /// A failure to `action` ("read", "write") a file.
    pub fn file(action: &str, path: &Path, cause: &io::Error) -> Self {
        Diagnostic::unlocated(format!("cannot {action} `{}`: {cause}", path.display())).into()
    }
}

/// For a diagnostic that has no span.
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::input(diagnostic, Sources::default())
    }
}
