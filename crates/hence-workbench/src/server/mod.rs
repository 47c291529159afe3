//! `hence serve`. See `docs/workbench.md` for the routes and for what they guard against.

mod files;
mod guard;
mod jobs;
mod page;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Router, middleware};
use hence_driver::Error;
use hence_logic::Diagnostic;
use tempfile::TempDir;

use crate::jobs::Workers;
use guard::Guard;

/// The texts of a model at its limit, with room for JSON's escapes.
const MOST_BODY_BYTES: usize = 2 * hence_formats::file::MOST_BYTES;

pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
    /// The file to open first.
    first: Option<String>,
    /// It goes when the server does.
    _cache: TempDir,
}

struct Shared {
    root: PathBuf,
    guard: Guard,
    workers: Workers,
    running: jobs::Table,
    /// Held while a file is saved, so that two tabs cannot both find it unchanged.
    saving: Mutex<()>,
}

impl Server {
    /// With port 0, a free one.
    pub fn bind(path: &Path, port: u16) -> Result<Self, Error> {
        let real = path.canonicalize().map_err(|cause| Error::file("serve", path, &cause))?;
        let (root, first) = match (real.is_dir(), real.parent(), real.file_name()) {
            (false, Some(folder), Some(name)) => {
                (folder.into(), Some(name.to_string_lossy().into()))
            }
            _ => (real, None),
        };
        let start = || {
            let (listener, cache) =
                (TcpListener::bind((Ipv4Addr::LOCALHOST, port))?, TempDir::with_prefix("hence-")?);
            listener.set_nonblocking(true)?;
            let guard = Guard::new(listener.local_addr()?.port())?;
            let workers = Workers::new(Some(PathBuf::clone(&root)), Some(cache.path().into()))?;
            let shared = Shared {
                root,
                guard,
                workers,
                running: Default::default(),
                saving: Mutex::default(),
            };
            io::Result::Ok(Self { listener, shared: shared.into(), first, _cache: cache })
        };
        start().map_err(|cause| {
            Diagnostic::unlocated(format!("cannot start the server: {cause}")).into()
        })
    }

    /// With its token.
    pub fn address(&self) -> String {
        let mut address = self.shared.guard.address();
        self.first.iter().for_each(|file| _ = address.query_pairs_mut().append_pair("file", file));
        address.into()
    }

    /// Until it is told to stop. The workers then see the end of their input.
    pub fn run(self) -> io::Result<()> {
        let routes = Router::new()
            .route("/{token}/api/files", get(files::list))
            .route("/{token}/api/file", get(files::read).put(files::write))
            .route("/{token}/api/looks", post(files::look))
            .route("/{token}/api/jobs/{id}", post(jobs::start).delete(jobs::cancel))
            .fallback(get(page::asset))
            .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
            .layer(middleware::from_fn_with_state(self.shared.clone(), guard::admit))
            .with_state(self.shared);
        tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build()?.block_on(async {
            tokio::select! {
                result = axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes) => result,
                result = tokio::signal::ctrl_c() => result,
                result = terminated() => result,
            }
        })
    }
}

#[cfg(unix)]
async fn terminated() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    signal(SignalKind::terminate())?.recv().await;
    Ok(())
}

#[cfg(not(unix))]
async fn terminated() -> io::Result<()> {
    std::future::pending().await
}
