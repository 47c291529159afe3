//! Getting the text of a model.

use std::io::Read;
use std::path::Path;

use hence_logic::{Diagnostic, FileId, Sources, Span};

use crate::disk;
use crate::limit::Limit;

pub const MOST_BYTES: usize = 32 << 20;
pub(crate) const BYTES: Limit = Limit { whole: "model", most: MOST_BYTES, what: "bytes of text" };

/// Adds a file to `sources`. The text that is there already counts towards the limit.
pub(crate) fn load(
    path: &Path,
    included_at: Option<Span>,
    sources: &mut Sources,
) -> Result<FileId, Diagnostic> {
    Ok(add(path, &bytes(path, included_at, sources)?, included_at, sources))
}

pub(crate) fn bytes(
    path: &Path,
    included_at: Option<Span>,
    sources: &Sources,
) -> Result<Vec<u8>, Diagnostic> {
    let error = |message| Diagnostic { message, span: included_at, help: None };
    let room = BYTES.most.saturating_sub(sources.files().iter().map(|file| file.text.len()).sum());
    let mut bytes = Vec::new();
    disk::open(path).and_then(|file| file.take(room as u64 + 1).read_to_end(&mut bytes)).map_err(
        |cause| {
            let cause = cause.to_string();
            let cause = cause.split(" (os error").next().unwrap_or(&cause).to_lowercase();
            error(format!("cannot read `{}`: {cause}", path.display()))
        },
    )?;
    if bytes.len() > room {
        return Err(error(BYTES.exceeded()));
    }
    Ok(bytes)
}

pub(crate) fn add(
    path: &Path,
    bytes: &[u8],
    included_at: Option<Span>,
    sources: &mut Sources,
) -> FileId {
    sources.add_file(path.display().to_string(), decode(bytes), included_at)
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The name of a model that has none of its own.
pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
