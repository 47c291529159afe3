//! The collective operations, on top of two of MPI's.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// How often ranks meet while each does work of its own.
const HEARTBEAT: Duration = Duration::from_millis(20);

/// One thread at a time may use it.
pub trait Transport: Send + Sync {
    fn rank(&self) -> usize;
    fn size(&self) -> usize;
    /// `MPI_Allgather`: the words of each rank in turn, of which all have equally many.
    fn gather(&self, words: &[u64]) -> Vec<u64>;
    /// `MPI_Alltoallv`: the first `counts[0]` words go to rank 0, and so on. Returns what has come, in the
    /// order of the senders.
    fn exchange(&self, words: Vec<u64>, counts: &[usize]) -> Vec<u64>;
}

pub struct Alone;

impl Transport for Alone {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn gather(&self, words: &[u64]) -> Vec<u64> {
        words.into()
    }

    fn exchange(&self, words: Vec<u64>, _: &[usize]) -> Vec<u64> {
        words
    }
}

/// All its operations but the first three are collective.
pub struct Crew(pub Box<dyn Transport>);

impl Crew {
    pub fn rank(&self) -> usize {
        self.0.rank()
    }

    pub fn size(&self) -> usize {
        self.0.size()
    }

    pub fn leads(&self) -> bool {
        self.rank() == 0
    }

    /// See [`Transport::exchange`].
    pub fn exchange(&self, words: Vec<u64>, counts: &[usize]) -> Vec<u64> {
        self.0.exchange(words, counts)
    }

    /// Those of each rank.
    pub fn figures<const N: usize>(&self, own: [u64; N]) -> Vec<[u64; N]> {
        self.0.gather(&own).as_chunks().0.into()
    }

    pub fn sum(&self, own: u64) -> u64 {
        self.0.gather(&[own]).into_iter().sum()
    }

    pub fn any(&self, own: bool) -> bool {
        self.sum(own.into()) > 0
    }

    /// What the ranks have to say, in their order.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, own: Option<&T>) -> Vec<T> {
        self.send(own, |_| true)
    }

    /// The same, but only rank 0 gets it.
    pub fn report<T: Serialize + DeserializeOwned>(&self, own: Option<&T>) -> Vec<T> {
        self.send(own, |rank| rank == 0)
    }

    /// What the first rank says that has something to say.
    pub fn first<T: Serialize + DeserializeOwned>(&self, own: Option<&T>) -> Option<T> {
        let first = self.figures([own.is_some().into()]).iter().position(|it| *it == [1])?;
        self.gather(own.filter(|_| first == self.rank())).pop()
    }

    /// If any rank has an error, all get that of the first.
    pub fn agree<T, E: Serialize + DeserializeOwned>(&self, own: Result<T, E>) -> Result<T, E> {
        self.first(own.as_ref().err()).map_or(own, Err)
    }

    /// The same for an error that cannot be sent. The first rank that has one keeps it, and the others get `None`.
    pub fn proceed<T, E>(&self, own: Result<T, E>) -> Result<Option<T>, E> {
        match self.figures([own.is_err().into()]).iter().position(|it| *it == [1]) {
            Some(first) if first != self.rank() => Ok(None),
            _ => own.map(Some),
        }
    }

    fn send<T: Serialize + DeserializeOwned>(
        &self,
        own: Option<&T>,
        gets: impl Fn(usize) -> bool,
    ) -> Vec<T> {
        let mut bytes =
            own.map_or(Vec::new(), |it| serde_json::to_vec(it).expect("it is plain data"));
        bytes.resize((bytes.len() + usize::from(own.is_some())).next_multiple_of(8), b'\n');
        let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)));
        let counts =
            Vec::from_iter((0..self.size()).map(|rank| if gets(rank) { words.len() } else { 0 }));
        let copies = words.repeat((0..self.size()).filter(|&rank| gets(rank)).count());
        let bytes =
            Vec::from_iter(self.exchange(copies, &counts).into_iter().flat_map(u64::to_le_bytes));
        let values = serde_json::Deserializer::from_slice(&bytes).into_iter();
        values.map(|it| it.expect("all ranks are the same program")).collect()
    }

    /// Does `work` on another thread, with this much stack, until all ranks have done theirs. Meanwhile they call
    /// `meet` again and again, which is given the result the first time that there is one.
    pub fn beside<T: Send>(
        &self,
        stack: usize,
        work: impl FnOnce() -> T + Send,
        mut meet: impl FnMut(Option<T>),
    ) {
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(stack);
            worker
                .spawn_scoped(scope, move || _ = sender.send(work()))
                .expect("a thread can be started");
            loop {
                let result = receiver.recv_timeout(HEARTBEAT);
                let is_busy = matches!(result, Err(RecvTimeoutError::Timeout));
                meet(result.ok());
                if !self.any(is_busy) {
                    break;
                }
            }
        });
    }
}
