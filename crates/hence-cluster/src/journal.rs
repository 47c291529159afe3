//! The checkpoints of one search.
//!
//! Each adds a *segment* to those before: a part from every rank, and then a manifest, which commits it. A manifest has
//! the hashes of its parts, and is sealed with that of the manifest before. So whatever is killed, lost or damaged,
//! what is read back is a whole number of segments of one history.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;
use std::time::Instant;

use lz4_flex::frame::{FrameDecoder, FrameEncoder, FrameInfo};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::checkpoints::{replace, seal, unseal};
use crate::{Checkpoints, Cluster};

const RESULT: &str = "result";

pub struct Journal<'a> {
    cluster: &'a Cluster,
    checkpoints: &'a Checkpoints,
    /// Of the search and the model.
    identity: String,
    /// For each segment, how many parts it has.
    segments: Vec<usize>,
    /// The hash of the latest manifest, or else the identity.
    latest: String,
    saved: Instant,
}

#[derive(Serialize, Deserialize)]
struct Manifest<S> {
    parts: Vec<String>,
    summary: S,
}

impl<'a> Journal<'a> {
    /// `None` if no checkpoints are asked for. Searches with the same `fingerprint` must have the same states.
    pub fn open(cluster: &'a Cluster, fingerprint: &[u8]) -> Option<Self> {
        let checkpoints = cluster.checkpoints.as_ref()?;
        let identity = format!(
            "{:x}",
            Sha256::new().chain_update(&checkpoints.model).chain_update(fingerprint).finalize()
        );
        Some(Self {
            cluster,
            checkpoints,
            latest: identity.clone(),
            identity,
            segments: Vec::new(),
            saved: Instant::now(),
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.checkpoints.folder.join(&self.identity[..16]).join(name)
    }

    fn manifest(&self) -> PathBuf {
        self.path(&format!("{}.manifest", self.segments.len()))
    }

    fn part(&self, segment: usize, number: usize) -> PathBuf {
        self.path(&format!("{segment}-{number}.lz4"))
    }

    /// Those of so many that this rank reads.
    fn own(&self, parts: usize) -> impl Iterator<Item = usize> + use<> {
        (self.cluster.crew.rank()..parts).step_by(self.cluster.crew.size())
    }

    /// By this rank's clock.
    pub fn is_due(&self) -> bool {
        self.saved.elapsed() >= self.checkpoints.interval
    }

    /// Collective. What a search that came to its end has left.
    pub fn conclusion<R: Serialize + DeserializeOwned>(&self) -> Option<R> {
        let own =
            self.cluster.crew.leads().then(|| unseal(&self.path(RESULT), &self.identity)).flatten();
        self.cluster.crew.first(own.map(|it| it.0).as_ref())
    }

    /// Collective. Finds the segments that are good, and returns the summary of the last.
    pub fn recover<S: Serialize + DeserializeOwned>(&mut self) -> Option<S> {
        let (crew, mut summary) = (&self.cluster.crew, None);
        loop {
            let own = crew
                .leads()
                .then(|| unseal::<Manifest<S>>(&self.manifest(), &self.latest))
                .flatten();
            let good = crew.first(own.as_ref()).filter(|(Manifest { parts, .. }, _)| {
                let is_damaged = |number| {
                    hash_of(self.part(self.segments.len(), number)).ok().as_ref()
                        != parts.get(number)
                };
                !crew.any(self.own(parts.len()).any(is_damaged))
            });
            let Some((manifest, hash)) = good else { break };
            self.segments.push(manifest.parts.len());
            (self.latest, summary) = (hash, Some(manifest.summary));
        }
        if self.manifest().exists() {
            self.cluster.tell(&format!(
                "`{}` or a part of it is damaged, so that work is done again",
                self.manifest().display()
            ));
        }
        summary
    }

    /// This rank's share of the parts that [`Self::recover`] has found.
    pub fn parts(&self) -> impl Iterator<Item = io::Result<impl BufRead + use<>>> {
        let numbers = self
            .segments
            .iter()
            .enumerate()
            .flat_map(|(segment, &parts)| self.own(parts).map(move |it| (segment, it)));
        numbers.map(|(segment, number)| {
            Ok(BufReader::new(FrameDecoder::new(File::open(self.part(segment, number))?)))
        })
    }

    /// Collective. Returns whether the segment is saved. If not, the user is told, and the earlier ones are as good as before.
    pub fn append<S: Serialize>(
        &mut self,
        summary: &S,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> bool {
        let crew = &self.cluster.crew;
        let path = self.part(self.segments.len(), crew.rank());
        let written = replace(&path, |file| {
            // The hash is of what has reached the file. This checksum is of what was meant to.
            let mut encoder = FrameEncoder::with_frame_info(
                FrameInfo::new().content_checksum(true),
                BufWriter::new(file),
            );
            write(&mut encoder)?;
            encoder.finish()?.flush()
        });
        let committed = crew
            .agree(written.and_then(|()| hash_of(path)).map_err(|it| it.to_string()))
            .and_then(|own| {
                let manifest = Manifest { parts: crew.report(Some(&own)), summary };
                let sealed = crew.leads().then(|| {
                    seal(&self.manifest(), &self.latest, &manifest).map_err(|it| it.to_string())
                });
                crew.first(sealed.as_ref()).expect("one rank leads")
            });
        self.saved = Instant::now();
        match committed {
            Ok(hash) => {
                self.segments.push(crew.size());
                self.latest = hash;
                true
            }
            Err(cause) => {
                self.complain(&cause);
                false
            }
        }
    }

    /// The segments are of no more use then.
    pub fn conclude(&self, result: &impl Serialize) {
        if !self.cluster.crew.leads() {
            return;
        }
        if let Err(cause) = seal(&self.path(RESULT), &self.identity, result) {
            return self.complain(&cause.to_string());
        }
        let files = fs::read_dir(self.path("")).into_iter().flatten().flatten().map(|it| it.path());
        let is_own = |path: &PathBuf| {
            ["manifest", "lz4", "unfinished"].iter().any(|it| path.extension() == Some(it.as_ref()))
        };
        files.filter(is_own).for_each(|path| _ = fs::remove_file(path));
    }

    fn complain(&self, cause: &str) {
        let folder = self.checkpoints.folder.display();
        self.cluster.tell(&format!(
            "a checkpoint is not saved in `{folder}`, and the search goes on: {cause}"
        ));
    }
}

fn hash_of(path: PathBuf) -> io::Result<String> {
    let mut hash = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hash)?;
    Ok(format!("{:x}", hash.finalize()))
}
