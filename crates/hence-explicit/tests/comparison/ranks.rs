//! The search whose states are spread over ranks, and its checkpoints.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use hence_cluster::testing::launch;
use hence_cluster::{Checkpoints, Cluster, Crew, Transport};
use hence_explicit::{Options, Storage, Tuning, check_tuned};
use hence_model::{Budget, Outcome};

use crate::{PLAIN, compare_on, fairness, read, seeds, thorough};

/// What rank 0 returns. With no ranks, it is the search of one process.
pub fn on<T: Send>(ranks: usize, work: impl Fn(Option<&Cluster>) -> T + Sync) -> T {
    let own = |crew| work(Some(&Cluster { crew, checkpoints: None, announce: Box::new(|_| {}) }));
    if ranks == 0 { work(None) } else { launch(ranks, own).remove(0) }
}

pub fn some(seed: u64) -> usize {
    1 + (seed / 7 % 4) as usize
}

#[test]
fn without_reductions() {
    compare_on(3000..3150, some, |seed| {
        let storage = [Storage::Auto, Storage::Whole, Storage::Tree][seed as usize % 3];
        let fairness = (seed % 5 < 2).then(|| fairness(seed));
        (Options { storage, fairness, ..PLAIN }, thorough())
    });
}

#[test]
fn with_reductions() {
    compare_on(3200..3500, some, |seed| {
        let fairness = seed.is_multiple_of(5).then(|| fairness(seed));
        (Options { reduce: true, fairness, ..PLAIN }, thorough())
    });
}

/// Interrupts its rank after so many exchanges.
struct Fuse {
    crew: Crew,
    left: AtomicUsize,
    blown: Arc<AtomicBool>,
}

impl Transport for Fuse {
    fn rank(&self) -> usize {
        self.crew.rank()
    }

    fn size(&self) -> usize {
        self.crew.size()
    }

    fn gather(&self, words: &[u64]) -> Vec<u64> {
        self.crew.0.gather(words)
    }

    fn exchange(&self, words: Vec<u64>, counts: &[usize]) -> Vec<u64> {
        self.blown.fetch_or(self.left.fetch_sub(1, Relaxed) == 0, Relaxed);
        self.crew.exchange(words, counts)
    }
}

/// The process that goes round alone makes the ample sets need their proviso.
const COUNTERS: &str = "
    byte n[3]; bit done;
    active [3] proctype counter() { do :: n[_pid] < 9 -> n[_pid]++ :: n[_pid] == 9 -> n[_pid] = 0 od }
    active proctype idler() { bit own; do :: own = !own od }
    ltl small { [] (n[0] + n[1] < 19) }
    ltl smaller { [] (n[0] + n[1] + n[2] < 27) }
    ltl returns { [] (n[0] == 9 -> ((n[0] == 9) W (n[0] == 0))) }
    ltl moves { [] <> (n[0] == 9) }";

/// For each property, the states if it holds and `Some(0)` if not. One rank is interrupted after `fuse` exchanges.
fn sitting(
    ranks: usize,
    fuse: usize,
    options: &Options,
    folder: &Path,
    notes: &Arc<Mutex<String>>,
) -> Vec<Option<u64>> {
    let program = read(COUNTERS);
    let properties = Vec::from_iter(&program.properties);
    let findings = launch(ranks, |crew| {
        let (blown, notes) = (Arc::<AtomicBool>::default(), notes.clone());
        let budget = Budget::new(None, usize::MAX, blown.clone());
        let left = if crew.rank() == fuse % ranks { fuse } else { usize::MAX }.into();
        let checkpoints = Checkpoints {
            folder: folder.into(),
            model: String::new(),
            interval: Duration::from_millis(3),
        };
        let cluster = Cluster {
            crew: Crew(Box::new(Fuse { crew, left, blown })),
            checkpoints: Some(checkpoints),
            announce: Box::new(move |it| *notes.lock().unwrap() += it),
        };
        check_tuned(&program, &properties, options, &Tuning::default(), Some(&cluster), &budget)
    });
    let results =
        properties.iter().zip(&findings[0]).map(|(property, finding)| match &finding.outcome {
            Outcome::Exhausted => Some(finding.states),
            Outcome::Violated { trace, .. } => {
                hence_audit::audit(
                    &program,
                    property,
                    options.fairness,
                    trace.clone(),
                    &Budget::unlimited(),
                )
                .unwrap();
                Some(0)
            }
            Outcome::Unknown(_) => None,
            Outcome::Internal(message) => panic!("{message}"),
        });
    results.collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    paths.flat_map(|it| if it.is_dir() { files(&it) } else { vec![it] }).collect()
}

#[test]
fn sittings_on_changing_ranks_with_damage_between_them_add_up_to_one_search() {
    let notes = Arc::default();
    for seed in seeds(0..4) {
        let options = Options {
            reduce: seed % 2 == 1,
            fairness: (seed % 4 > 1).then(|| fairness(2)),
            ..PLAIN
        };
        let (mut random, folder) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let whole = sitting(1, usize::MAX, &options, tempfile::tempdir().unwrap().path(), &notes);
        assert_eq!(
            Vec::from_iter(whole.iter().map(|it| it.unwrap() > 0))[..5],
            [true, true, true, false, true]
        );
        for round in 1.. {
            let found = sitting(
                random.usize(1..5),
                random.usize(..20 * round),
                &options,
                folder.path(),
                &notes,
            );
            // What a reduction leaves depends on the order.
            let essence = |states: u64| if options.reduce { states.min(1) } else { states };
            for (found, whole) in found.iter().zip(&whole) {
                assert!(
                    found.is_none_or(|it| Some(essence(it)) == whole.map(essence)),
                    "seed {seed}: {found:?}, {whole:?}"
                );
            }
            if found.iter().all(Option::is_some) {
                break;
            }
            let Some(victim) = random.choice(files(folder.path())).filter(|_| round % 2 == 0)
            else {
                continue;
            };
            let mut bytes = fs::read(&victim).unwrap();
            let at = random.usize(..bytes.len().max(1));
            match random.u8(..3) {
                0 => fs::remove_file(victim),
                1 => fs::write(victim, &bytes[..at]),
                _ => {
                    bytes.iter_mut().skip(at).take(1).for_each(|it| *it ^= 1);
                    fs::write(victim, bytes)
                }
            }
            .unwrap();
        }
    }
    let notes = notes.lock().unwrap();
    assert!(notes.contains("resuming") && notes.contains("damaged"), "{notes}");
}
