//! The folder of `--checkpoint`, and how its small files are written. `docs/clusters.md` has the layout.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const VERSION: u32 = 1;
const HEADER: &str = "checkpoint.json";

pub struct Checkpoints {
    pub folder: PathBuf,
    /// What tells the model from any other.
    pub model: String,
    pub interval: Duration,
}

#[derive(Serialize, Deserialize)]
struct Header {
    hence_checkpoint: u32,
    #[serde(default)]
    model: String,
}

impl Checkpoints {
    /// One rank does this, before any search. The error is for the user.
    pub fn prepare(&self, resumes: bool) -> Result<(), String> {
        let (path, folder) = (self.folder.join(HEADER), self.folder.display());
        let old = fs::read(&path).ok();
        // The header only makes for clear errors. Each search knows its own files by a hash that covers the model.
        match old.as_ref().map(|it| serde_json::from_slice::<Header>(it)) {
            Some(Ok(Header { hence_checkpoint: other, .. })) if other != VERSION => Err(format!(
                "the checkpoint in `{folder}` has format version {other}, and this Hence reads {VERSION}"
            )),
            Some(Ok(Header { model, .. })) if model != self.model => Err(format!(
                "the checkpoint in `{folder}` is for another model, or the model has changed since"
            )),
            Some(_) if !resumes => Err(format!(
                "`{folder}` has a checkpoint already; add `--resume`, or name another folder"
            )),
            Some(Ok(_)) => Ok(()),
            _ => {
                let header = Header { hence_checkpoint: VERSION, model: self.model.clone() };
                let written = replace(&path, |file| Ok(serde_json::to_writer(file, &header)?));
                written.map_err(|cause| format!("cannot write `{}`: {cause}", path.display()))
            }
        }
    }
}

/// The file is as it was, or else whole and on the disk.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let (folder, unfinished) =
        (path.parent().expect("it is in a folder"), path.with_extension("unfinished"));
    fs::create_dir_all(folder)?;
    let written = File::create(&unfinished)
        .and_then(|mut file| write(&mut file).and_then(|()| file.sync_all()));
    written
        .and_then(|()| fs::rename(&unfinished, path))
        .inspect_err(|_| _ = fs::remove_file(&unfinished))?;
    // Not every system can do this. Without it a power cut may lose the file, which is noticed.
    _ = File::open(folder).and_then(|it| it.sync_all());
    Ok(())
}

/// A line with a hash, and then JSON. The hash also covers `context`, so that the file counts nowhere else.
/// Returns the hash.
pub(crate) fn seal(path: &Path, context: &str, value: &impl Serialize) -> io::Result<String> {
    let text = serde_json::to_string(value)?;
    let hash = hash(context, &text);
    replace(path, |file| write!(file, "{hash}\n{text}")).map(|()| hash)
}

/// With its hash. `None` if it is missing or damaged, or was written in another context.
pub(crate) fn unseal<T: DeserializeOwned>(path: &Path, context: &str) -> Option<(T, String)> {
    let contents = fs::read_to_string(path).ok()?;
    let (hash, text) =
        contents.split_once('\n').filter(|(own, text)| *own == hash(context, text))?;
    Some((serde_json::from_str(text).ok()?, hash.into()))
}

fn hash(context: &str, text: &str) -> String {
    format!(
        "{:x}",
        Sha256::new().chain_update(context).chain_update("\n").chain_update(text).finalize()
    )
}
