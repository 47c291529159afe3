//! Threads that stand in for the ranks of MPI, so that thousands of small searches take seconds.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use crate::{Crew, Transport};

struct Rank {
    rank: usize,
    senders: Vec<Sender<Vec<u64>>>,
    receivers: Mutex<Vec<Receiver<Vec<u64>>>>,
}

impl Transport for Rank {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.senders.len()
    }

    fn gather(&self, words: &[u64]) -> Vec<u64> {
        self.exchange(words.repeat(self.size()), &vec![words.len(); self.size()])
    }

    fn exchange(&self, mut words: Vec<u64>, counts: &[usize]) -> Vec<u64> {
        for (sender, &count) in self.senders.iter().zip(counts) {
            sender.send(words.drain(..count).collect()).expect("the ranks are in step");
        }
        let receivers = self.receivers.lock().expect("one thread uses it");
        receivers.iter().flat_map(|it| it.recv().expect("the ranks are in step")).collect()
    }
}

/// What each of so many ranks returns.
pub fn launch<T: Send>(size: usize, work: impl Fn(Crew) -> T + Sync) -> Vec<T> {
    let mut senders = vec![Vec::new(); size];
    let receivers = (0..size).map(|_| {
        let link = |own: &mut Vec<_>| {
            let (sender, receiver) = channel();
            own.push(sender);
            receiver
        };
        Mutex::new(senders.iter_mut().map(link).collect())
    });
    let receivers = Vec::from_iter(receivers);
    thread::scope(|scope| {
        let ranks =
            senders.into_iter().zip(receivers).enumerate().map(|(rank, (senders, receivers))| {
                let (crew, work) = (Crew(Box::new(Rank { rank, senders, receivers })), &work);
                scope.spawn(move || work(crew))
            });
        Vec::from_iter(ranks).into_iter().map(|it| it.join().expect("no rank panics")).collect()
    })
}
