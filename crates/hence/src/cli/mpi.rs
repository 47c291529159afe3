//! The transport of `--mpi`: two collective operations.

use std::thread;
use std::time::{Duration, Instant};

use hence_cluster::{Crew, Transport};
use hence_driver::Error;
use hence_logic::Diagnostic;
use mpi::datatype::{Partition, PartitionMut};
use mpi::request::{self, Request, Scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use mpi::{Count, Threading};

/// A rank that has waited so long lets go of its core, which a solver may need.
const SPINNING: Duration = Duration::from_millis(2);
const NAP: Duration = Duration::from_micros(200);

struct World {
    rank: usize,
    size: usize,
}

/// `work` is also told how many ranks are on this machine.
pub fn launch<T>(work: impl FnOnce(Crew, usize) -> Result<T, Error>) -> Result<T, Error> {
    // The searches run on a thread of their own, for its stack.
    let started = mpi::initialize_with_threading(Threading::Serialized)
        .filter(|it| it.1 >= Threading::Serialized);
    let (universe, _) = started
        .ok_or_else(|| Diagnostic::unlocated("this MPI library lacks MPI_THREAD_SERIALIZED"))?;
    // A launcher gives each rank a terminal, wherever the output goes.
    anstream::ColorChoice::Never.write_global();
    let world = universe.world();
    let neighbours = world.split_shared(world.rank()).size() as usize;
    work(
        Crew(Box::new(World { rank: world.rank() as usize, size: world.size() as usize })),
        neighbours,
    )
}

impl Transport for World {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn gather(&self, words: &[u64]) -> Vec<u64> {
        let mut all = vec![0; words.len() * self.size];
        request::scope(|scope| {
            wait(SimpleCommunicator::world().immediate_all_gather_into(scope, words, &mut all[..]))
        });
        all
    }

    fn exchange(&self, words: Vec<u64>, counts: &[usize]) -> Vec<u64> {
        let (world, counts) =
            (SimpleCommunicator::world(), Vec::from_iter(counts.iter().copied().map(count)));
        let mut coming = vec![0; self.size];
        request::scope(|scope| {
            wait(world.immediate_all_to_all_into(scope, &counts[..], &mut coming[..]))
        });
        // Two empty vectors have one address, which Open MPI takes for an exchange in place. So there is a spare word.
        let mut received = vec![0; coming.iter().map(|&it| it as usize).sum::<usize>() + 1];
        let (from, to) = (offsets(&counts), offsets(&coming));
        let (out, mut back) = (
            Partition::new(&words[..], counts, from),
            PartitionMut::new(&mut received[..], coming, to),
        );
        request::scope(|scope| {
            wait(world.immediate_all_to_all_varcount_into(scope, &out, &mut back))
        });
        received.pop();
        received
    }
}

fn count(words: usize) -> Count {
    words.try_into().expect("an exchange has less than 16 GiB")
}

fn offsets(counts: &[Count]) -> Vec<Count> {
    counts
        .iter()
        .scan(0, |sum, &it| Some(count(std::mem::replace(sum, *sum + it as usize))))
        .collect()
}

/// MPI's own wait spins for as long as it takes.
fn wait<'a, D: ?Sized, S: Scope<'a>>(mut request: Request<'a, D, S>) {
    let start = Instant::now();
    while let Err(pending) = request.test() {
        request = pending;
        if start.elapsed() < SPINNING { thread::yield_now() } else { thread::sleep(NAP) }
    }
}
