//! The files of the served folder.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, PoisonError};

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use hence_driver::Format;
use hence_driver::document::{Document, Unsaved};
use hence_formats::disk::{self, Sight};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::Shared;

const MOST_FILES: usize = 5000;
/// So that a home folder is listed quickly.
const MOST_VISITS: usize = 200_000;
/// Besides models, the files that they include or refer to.
const COMPANIONS: [&str; 6] = ["h", "inc", "q", "hoa", "svh", "vh"];
const BUILD_FOLDERS: [&str; 2] = ["node_modules", "target"];

type Reply<T> = Result<Json<T>, (StatusCode, String)>;

#[derive(Serialize)]
pub struct Listing {
    name: String,
    files: Vec<Entry>,
    is_complete: bool,
}

#[derive(Serialize)]
struct Entry {
    path: String,
    is_model: bool,
}

#[derive(Deserialize)]
pub struct Named {
    path: PathBuf,
    /// If it is still this one, the text is not sent.
    version: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Contents {
    text: Option<String>,
    /// In a request, the one that the text was made from. With none, the file is new.
    version: Option<String>,
}

/// It follows no link. What one leads to inside the folder is listed under its own name.
pub async fn list(State(shared): State<Arc<Shared>>) -> Reply<Listing> {
    blocking(move || {
        let is_shown = |it: &DirEntry| {
            it.depth() == 0
                || it
                    .file_name()
                    .to_str()
                    .is_some_and(|name| !name.starts_with('.') && !BUILD_FOLDERS.contains(&name))
        };
        let mut walk = WalkDir::new(&shared.root)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_shown)
            .flatten();
        let plain = walk.by_ref().take(MOST_VISITS).filter(|it| it.file_type().is_file());
        let files = plain.filter_map(|entry| {
            let path = entry.path().strip_prefix(&shared.root).ok()?;
            let is_model = Format::of(path).is_ok();
            let is_wanted =
                is_model || COMPANIONS.iter().any(|it| path.extension() == Some(it.as_ref()));
            is_wanted.then_some(Entry { path: path.to_str()?.into(), is_model })
        });
        let (files, name) =
            (files.take(MOST_FILES).collect(), shared.root.file_name().unwrap_or_default());
        Ok(Listing {
            name: name.to_string_lossy().into(),
            files,
            is_complete: walk.next().is_none(),
        })
    })
    .await
}

pub async fn read(
    State(shared): State<Arc<Shared>>,
    Query(Named { path, version }): Query<Named>,
) -> Reply<Contents> {
    blocking(move || {
        let document = Document::open(&resolve(&shared.root, &path)?)?;
        let now = Some(document.version());
        Ok(Contents { text: (now != version).then(|| document.text()), version: now })
    })
    .await
}

/// It tells no more than a survey does.
pub async fn look(
    State(shared): State<Arc<Shared>>,
    Json(paths): Json<Vec<PathBuf>>,
) -> Reply<Vec<Sight>> {
    blocking(move || Ok(paths.iter().map(|it| Sight::of(Some(&shared.root), it)).collect())).await
}

pub async fn write(
    State(shared): State<Arc<Shared>>,
    Query(Named { path, .. }): Query<Named>,
    Json(contents): Json<Contents>,
) -> Reply<Contents> {
    blocking(move || {
        let _saving = shared.saving.lock().unwrap_or_else(PoisonError::into_inner);
        let text = contents.text.ok_or_else(|| io::Error::other("there is no text"))?;
        let document = match contents.version {
            None => Document::create(&resolve_new(&shared.root, &path)?, &text)?,
            Some(version) => {
                let mut document = Document::open(&resolve(&shared.root, &path)?)?;
                if document.version() != version {
                    return Err(Unsaved::Changed);
                }
                document.save(&text).map(|()| document)?
            }
        };
        Ok(Contents { text: None, version: Some(document.version()) })
    })
    .await
}

/// Hidden files are refused too, since some of them, such as Git's hooks, are run.
fn resolve(root: &Path, path: &Path) -> io::Result<PathBuf> {
    let real = disk::within(root, path)?;
    refuse_hidden(real.strip_prefix(root).expect("it is within")).map(|()| real)
}

fn resolve_new(root: &Path, path: &Path) -> io::Result<PathBuf> {
    let (folder, name) =
        path.parent().zip(path.file_name()).ok_or_else(|| io::Error::other("it has no name"))?;
    refuse_hidden(name.as_ref())?;
    Ok(resolve(root, folder)?.join(name))
}

fn refuse_hidden(path: &Path) -> io::Result<()> {
    let is_hidden = |it: Component| it.as_os_str().as_encoded_bytes().starts_with(b".");
    match path.components().any(is_hidden) {
        true => Err(io::Error::new(ErrorKind::PermissionDenied, "it is hidden")),
        false => Ok(()),
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Unsaved> + Send + 'static,
) -> Reply<T> {
    let result = tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|it| Err(io::Error::from(it).into()));
    result.map(Json).map_err(|why| {
        let status = match &why {
            Unsaved::Changed => StatusCode::CONFLICT,
            Unsaved::Disk(it) if it.kind() == ErrorKind::AlreadyExists => StatusCode::CONFLICT,
            Unsaved::Disk(it) if it.kind() == ErrorKind::NotFound => StatusCode::NOT_FOUND,
            Unsaved::Disk(it) if it.kind() == ErrorKind::PermissionDenied => StatusCode::FORBIDDEN,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        (status, why.to_string().split(" (os error").next().unwrap_or_default().into())
    })
}
