//! Writes a script into the user's file. Every byte that is there stays, whatever its encoding, but
//! for the `;` of a proof that had no block. An earlier script becomes a comment.

use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use hence_formats::language::quote;
use hence_logic::{Diagnostic, Sources};
use hence_model::system::proof::Proof;

use crate::Error;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Bytes of the text as it was read, and what takes their place.
type Edit = (Range<usize>, String);

pub(super) fn save(
    sources: &Sources,
    proof: &Proof,
    condition: &str,
    script: &[String],
) -> Result<PathBuf, Error> {
    let span = proof.span.expect("a proof that is read has a place");
    let (path, text) =
        (PathBuf::from(&sources.file(span.file).name), &sources.file(span.file).text);
    let earlier = proof.shows.iter().find(|show| show.condition.as_deref() == Some(condition));
    let edits = edits(text, span.bytes(), earlier.map(|it| it.span.bytes()), condition, script);

    let bytes = fs::read(&path).map_err(|cause| Error::file("read", &path, &cause))?;
    let edited = edited(&bytes, text, &edits).ok_or_else(|| {
        let message = format!("`{}` has just changed, or is in UTF-16", path.display());
        Diagnostic::unlocated(message).with_help("the script is not saved; paste it into the proof")
    })?;
    replace(&path, &edited).map_err(|cause| Error::file("write", &path, &cause))?;
    Ok(path)
}

/// In the order of the text.
fn edits(
    text: &str,
    proof: Range<usize>,
    earlier: Option<Range<usize>>,
    condition: &str,
    script: &[String],
) -> Vec<Edit> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |it| it + 1);
    let first_line = &text[line_start(proof.start)..];
    let outer = &first_line[..first_line.len() - first_line.trim_start_matches([' ', '\t']).len()];
    let unit = if outer.contains('\t') { "\t" } else { "  " };
    let is_plain = !condition.contains(['"', '\r', '\n']);
    let name = if is_plain { format!("\"{condition}\"") } else { quote(condition).into() };
    let steps = script.iter().map(|line| format!("{unit}{line}"));
    let lines = [format!("show {name} {{")].into_iter().chain(steps).chain(["}".into()]);
    let block: String = lines.map(|line| format!("{outer}{unit}{line}{newline}")).collect();

    let mut edits = Vec::new();
    if let Some(old) = earlier {
        let breaks = text[old.clone()].match_indices(['\r', '\n']).map(|it| old.start + it.0 + 1);
        let starts = breaks.filter(|&at| !text[at..].starts_with(['\r', '\n']));
        let indented = starts.map(|at| match text[at..].strip_prefix(&format!("{outer}{unit}")) {
            Some(rest) => text.len() - rest.len(),
            None => at,
        });
        edits.extend([old.start].into_iter().chain(indented).map(|at| (at..at, "// ".into())));
        if !text[old.end..].starts_with(['\r', '\n']) {
            edits.push((old.end..old.end, newline.into()));
        }
    }
    let (last, start) = (proof.end - 1, line_start(proof.end - 1));
    edits.push(match &text[last..proof.end] {
        ";" => (last..proof.end, format!(" {{{newline}{block}{outer}}}")),
        _ if text[start..last].trim().is_empty() => (start..start, block),
        _ => (last..last, format!("{newline}{block}{outer}")),
    });
    edits
}

/// `None` unless `text` is what reading `bytes` as UTF-8 gives.
fn edited(bytes: &[u8], text: &str, edits: &[Edit]) -> Option<Vec<u8>> {
    let body = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if String::from_utf8_lossy(body) != text {
        return None;
    }
    let position = |mut in_text: usize| {
        let mut before = bytes.len() - body.len();
        for chunk in body.utf8_chunks() {
            let Some(rest) = in_text.checked_sub(chunk.valid().len() + '\u{fffd}'.len_utf8())
            else {
                break;
            };
            (in_text, before) = (rest, before + chunk.valid().len() + chunk.invalid().len());
        }
        before + in_text
    };
    let mut edited = bytes.to_vec();
    for (range, new) in edits.iter().rev() {
        edited.splice(position(range.start)..position(range.end), new.bytes());
    }
    Some(edited)
}

/// All at once, so that a crash or a full disk leaves the old file.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
