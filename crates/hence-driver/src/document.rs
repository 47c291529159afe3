//! A user's file, changed so that nothing is lost.
//!
//! Each line that stays keeps its bytes, whatever its encoding and its line break. The file is replaced all
//! at once, and only if it is still as it was read.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hence_formats::file;
use sha2::{Digest, Sha256};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;
/// After this, more lines count as changed than need to.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

pub struct Document {
    path: PathBuf,
    bytes: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unsaved {
    #[error("it has changed on disk")]
    Changed,
    #[error("it is in UTF-16")]
    Utf16,
    #[error(
        "a changed line has bytes that are not UTF-8, and they would be lost; retype each `\u{fffd}`"
    )]
    Lossy,
    #[error(transparent)]
    Disk(#[from] io::Error),
}

impl Document {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (path, mut bytes) = (path.canonicalize()?, Vec::new());
        if !path.is_file() {
            return Err(io::Error::other("it is no plain file"));
        }
        fs::File::open(&path)?.take(file::MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > file::MOST_BYTES {
            return Err(io::Error::other(format!("it has over {} MiB", file::MOST_BYTES >> 20)));
        }
        Ok(Self { path, bytes })
    }

    /// A file that is not there yet.
    pub fn create(path: &Path, text: &str) -> io::Result<Self> {
        fs::File::create_new(path)?.write_all(text.as_bytes())?;
        Self::open(path)
    }

    /// As a reader sees it, but with `\n` for each line break.
    pub fn text(&self) -> String {
        unix(&file::decode(&self.bytes))
    }

    /// It differs if the bytes do.
    pub fn version(&self) -> String {
        format!("{:x}", Sha256::digest(&self.bytes))
    }

    pub fn save(&mut self, text: &str) -> Result<(), Unsaved> {
        let bytes = revised(&self.bytes, &unix(text))?;
        let permissions = self.path.metadata()?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only").into());
        }
        let mut new = tempfile::NamedTempFile::new_in(self.path.parent().unwrap_or(&self.path))?;
        new.write_all(&bytes)?;
        new.as_file().set_permissions(permissions)?;
        new.as_file().sync_all()?;
        // As late as can be, since no lock binds other programs.
        if fs::read(&self.path)? != self.bytes {
            return Err(Unsaved::Changed);
        }
        new.persist(&self.path).map_err(|failure| failure.error)?;
        self.bytes = bytes;
        Ok(())
    }
}

pub fn unix(text: &str) -> String {
    let plain = |line| {
        str::strip_suffix(line, '\n').map_or([line, ""], |it| [it.trim_end_matches('\r'), "\n"])
    };
    text.split_inclusive('\n').flat_map(plain).collect()
}

fn revised(bytes: &[u8], text: &str) -> Result<Vec<u8>, Unsaved> {
    let body = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if String::from_utf8_lossy(body) != file::decode(bytes) {
        return Err(Unsaved::Utf16);
    }
    let raw = Vec::from_iter(body.split_inclusive(|&it| it == b'\n'));
    let old = Vec::from_iter(raw.iter().map(|line| unix(&String::from_utf8_lossy(line))));
    let old = Vec::from_iter(old.iter().map(String::as_str));
    let new = Vec::from_iter(text.split_inclusive('\n'));
    let newline = if raw.first().is_some_and(|it| it.ends_with(b"\r\n")) { "\r\n" } else { "\n" };
    let damaged = old.iter().zip(&raw).filter(|it| str::from_utf8(it.1).is_err());
    let damaged: HashMap<&str, &[u8]> = damaged.map(|(&line, &bytes)| (line, bytes)).collect();

    let mut result = bytes[..bytes.len() - body.len()].to_vec();
    let deadline = Some(Instant::now() + DIFF_PATIENCE);
    for step in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
        let (before, after) = (raw[step.old_range()].concat(), &new[step.new_range()]);
        if step.tag() == DiffTag::Equal {
            result.extend(before);
            continue;
        }
        // Each replacement character goes back to being the bytes that it stands for.
        let mut strays =
            Vec::from_iter(before.utf8_chunks().map(|it| it.invalid()).filter(|it| !it.is_empty()));
        if strays.len() != after.iter().map(|it| it.matches(REPLACEMENT).count()).sum::<usize>() {
            strays.clear();
        }
        let mut strays = strays.into_iter();
        for line in after {
            let mut encoded = Vec::new();
            for (number, piece) in line.replace('\n', newline).split(REPLACEMENT).enumerate() {
                match (number > 0).then(|| strays.next()) {
                    None => {}
                    Some(Some(stray)) => encoded.extend(stray),
                    Some(None) if damaged.is_empty() || damaged.contains_key(line) => {
                        encoded.extend(REPLACEMENT.to_string().bytes());
                    }
                    Some(None) => return Err(Unsaved::Lossy),
                }
                encoded.extend(piece.bytes());
            }
            result.extend(damaged.get(line).copied().unwrap_or(&encoded));
        }
    }
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_stay_keep_their_bytes() {
        let saved = revised(b"\xef\xbb\xbfa\r\n// caf\xe9\nb\r\n", "a\nnew\n// caf\u{fffd}\nb!\n");
        assert_eq!(saved.unwrap(), b"\xef\xbb\xbfa\r\nnew\r\n// caf\xe9\nb!\r\n");
        assert_eq!(revised(b"a\nb\r\r\n", "A\nb\n").unwrap(), b"A\nb\r\r\n");
    }

    #[test]
    fn latin_1_survives_in_a_line_that_changes_or_moves() {
        let old = b"x = 1 // \xe9 \xfc\nb\nc\n// \xe5\n";
        let saved = revised(old, "// \u{fffd}\nx = 2 // \u{fffd} \u{fffd}\nb\nc\n");
        assert!(matches!(saved, Err(Unsaved::Lossy)), "it is unclear which byte is which");
        let saved = revised(old, "x = 2 // \u{fffd} \u{fffd}\n// \u{fffd}\nb\nc\n");
        assert!(matches!(saved, Err(Unsaved::Lossy)));
        let saved = revised(old, "x = 2 // \u{fffd} \u{fffd}\nb\nc\n// \u{fffd}\n");
        assert_eq!(saved.unwrap(), b"x = 2 // \xe9 \xfc\nb\nc\n// \xe5\n");
        let saved = revised(old, "// \u{fffd}\nx = 1 // \u{fffd} \u{fffd}\nb\nc\n");
        assert_eq!(saved.unwrap(), b"// \xe5\nx = 1 // \xe9 \xfc\nb\nc\n");
    }

    #[test]
    fn utf_16_is_refused() {
        assert!(matches!(revised(b"\xff\xfea\0", "ab"), Err(Unsaved::Utf16)));
    }

    #[test]
    fn a_file_that_has_changed_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        let mut document = Document::create(&path, "mine").unwrap();
        fs::write(&path, "theirs").unwrap();
        assert!(matches!(document.save("mine, edited"), Err(Unsaved::Changed)));
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
