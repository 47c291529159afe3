//! `--mpi`, `--checkpoint` and `--resume`. See `docs/clusters.md`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use hence_cluster::{Alone, Checkpoints, Cluster, Crew};
use hence_driver::{Error, Model, evidence};
use hence_logic::Diagnostic;
use hence_render as render;

use super::arguments::seconds;
use super::output;

#[derive(Args)]
pub struct ClusterArguments {
    /// Work together with the other ranks that mpirun or srun has started
    #[arg(long)]
    mpi: bool,
    /// Save an explicit search in this folder now and then, and when it is stopped
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// Go on from what that folder has, if anything
    #[arg(long, requires = "checkpoint")]
    resume: bool,
    /// The least time between checkpoints
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "300", requires = "checkpoint")]
    checkpoint_interval: Duration,
}

/// The processes that share a check.
pub struct Launch {
    pub cluster: Cluster,
    /// How many of them are on this machine.
    pub neighbours: usize,
}

impl ClusterArguments {
    /// Does `work` as one of the ranks. MPI has ended when this returns.
    pub fn launch<T>(&self, work: impl FnOnce(Launch) -> Result<T, Error>) -> Result<T, Error> {
        let start = |crew, neighbours| {
            let announce = Box::new(|news: &str| {
                output::diagnostic(&format!("note: {}", render::visible(news)))
            });
            work(Launch { cluster: Cluster { crew, checkpoints: None, announce }, neighbours })
        };
        match self.mpi {
            false => start(Crew(Box::new(Alone)), 1),
            #[cfg(feature = "mpi")]
            true => super::mpi::launch(start),
            #[cfg(not(feature = "mpi"))]
            true => Err(Diagnostic::unlocated("this `hence` is built without MPI")
                .with_help("build it with `--features mpi`")
                .into()),
        }
    }

    pub fn is_used(&self) -> bool {
        self.mpi || self.checkpoint.is_some()
    }

    /// Rank 0 makes the folder ready.
    pub fn checkpoints(&self, model: &Model, leads: bool) -> Result<Option<Checkpoints>, Error> {
        let Some(folder) = self.checkpoint.clone() else { return Ok(None) };
        let checkpoints = Checkpoints {
            folder,
            model: evidence::identity(model),
            interval: self.checkpoint_interval,
        };
        if leads {
            checkpoints.prepare(self.resume).map_err(Diagnostic::unlocated)?;
        }
        Ok(Some(checkpoints))
    }
}
