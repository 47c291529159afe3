//! What the readers see of the disk.
//!
//! A process that works for the workbench or an editor [narrows](Disk::install) that once, as `chroot` would.
//! No reader opens a file in another way, so no include or import gets around it.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use serde::Serialize;

static INSTALLED: OnceLock<Disk> = OnceLock::new();

pub struct Disk {
    root: Option<PathBuf>,
    drafts: HashMap<PathBuf, String>,
    looks: Mutex<BTreeMap<PathBuf, Sight>>,
}

/// What a look at a path finds. If it finds the same again, a reader would too.
#[derive(Clone, Default, Serialize)]
pub struct Sight {
    /// Where the path leads, relative to the root if there is one.
    pub file: Option<PathBuf>,
    /// The length, and the time of the last change.
    stamp: Option<(u64, SystemTime)>,
}

impl Sight {
    pub fn of(root: Option<&Path>, path: &Path) -> Self {
        let real = root.map_or_else(|| path.canonicalize(), |root| within(root, path));
        real.map_or(Self::default(), |real| Self {
            stamp: real.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok(),
            file: Some(root.and_then(|it| real.strip_prefix(it).ok()).unwrap_or(&real).into()),
        })
    }
}

impl Disk {
    /// From now on nothing outside `root`, which has no links in it, can be read, and each of the
    /// `drafts` stands in for its file.
    pub fn install(root: Option<PathBuf>, drafts: impl Iterator<Item = (PathBuf, String)>) {
        let drafts = drafts.map(|(path, text)| (identity(&path), text)).collect();
        assert!(
            INSTALLED.set(Self { root, drafts, looks: Mutex::default() }).is_ok(),
            "a process has one disk"
        );
    }

    /// Each path that a reader has tried, also in vain, with what was there at first.
    pub fn looks() -> BTreeMap<PathBuf, Sight> {
        let looks = INSTALLED
            .get()
            .map(|it| it.looks.lock().unwrap_or_else(PoisonError::into_inner).clone());
        looks.unwrap_or_default()
    }
}

/// One name for a file, whichever way leads to it.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Where `path` really is, if that is in `root`. Of other places it does not tell whether they exist.
pub fn within(root: &Path, path: &Path) -> io::Result<PathBuf> {
    let path = root.join(path);
    match path.ancestors().find_map(|it| it.canonicalize().ok()) {
        Some(known) if known.starts_with(root) => path.canonicalize(),
        _ => Err(io::Error::new(ErrorKind::PermissionDenied, "it is outside the served folder")),
    }
}

/// The file to open, or else its draft.
fn locate(path: &Path) -> io::Result<Result<PathBuf, &'static str>> {
    let Some(Disk { root, drafts, looks }) = INSTALLED.get() else { return Ok(Ok(path.into())) };
    let mut looks = looks.lock().unwrap_or_else(PoisonError::into_inner);
    looks.entry(path.into()).or_insert_with(|| Sight::of(root.as_deref(), path));
    let path = root.as_ref().map_or_else(|| Ok(identity(path)), |root| within(root, path))?;
    Ok(drafts.get(&path).map_or(Ok(path), |text| Err(text)))
}

pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(match locate(path)? {
        Ok(path) => Box::new(File::open(path)?),
        Err(draft) => Box::new(draft.as_bytes()),
    })
}

/// Why there is nothing at `path`, if so.
pub fn probe(path: &Path) -> io::Result<()> {
    locate(path)?.map_or(Ok(()), |path| path.metadata().map(drop))
}

/// Whether a search for a file should end here. It does at a forbidden place, so that the error says so.
pub(crate) fn is_found(path: &Path) -> bool {
    match locate(path) {
        Ok(found) => found.map_or(true, |path| path.is_file()),
        Err(cause) => cause.kind() == ErrorKind::PermissionDenied,
    }
}
