//! Lets more searches than cores take turns, each in proportion to its weight.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Instant;

/// A turn lasts for at least this many microseconds, as measured or as estimated.
const QUANTUM: u64 = 20_000;

pub(super) struct Turns {
    cores: usize,
    seats: Mutex<Vec<Seat>>,
    changed: Condvar,
}

struct Seat {
    weight: u64,
    spent: u64,
    /// Of that, in the present turn.
    recent: u64,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Running(Instant),
    Done,
}

/// The place of one search. Dropping it passes the turn on.
pub struct Ticket {
    turns: Arc<Turns>,
    seat: usize,
}

impl Turns {
    /// With one core, effort is estimated from counts, so that a run can be repeated exactly.
    pub fn tickets(cores: usize, weights: impl Iterator<Item = u32>) -> Vec<Arc<Ticket>> {
        let seat = |weight: u32| Seat {
            weight: weight.max(1).into(),
            spent: 0,
            recent: 0,
            state: State::Waiting,
        };
        let seats: Vec<Seat> = weights.map(seat).collect();
        let count = seats.len();
        let turns = Arc::new(Self { cores, seats: Mutex::new(seats), changed: Condvar::new() });
        turns.hand_out(&mut turns.lock());
        (0..count).map(|seat| Arc::new(Ticket { turns: turns.clone(), seat })).collect()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Seat>> {
        self.seats.lock().expect("taking turns does not panic")
    }

    fn hand_out(&self, seats: &mut [Seat]) {
        let running = seats.iter().filter(|seat| matches!(seat.state, State::Running(_))).count();
        for _ in running..self.cores.min(seats.len()) {
            let waiting = seats.iter_mut().filter(|seat| seat.state == State::Waiting);
            if let Some(next) = waiting.min_by_key(|seat| seat.spent / seat.weight) {
                (next.state, next.recent) = (State::Running(Instant::now()), 0);
            }
        }
        self.changed.notify_all();
    }
}

impl Ticket {
    pub(super) fn wait(&self) {
        let is_waiting = |seats: &mut Vec<Seat>| seats[self.seat].state == State::Waiting;
        drop(self.turns.changed.wait_while(self.turns.lock(), is_waiting));
    }

    /// Counts work that is estimated at so many microseconds. It may wait for the next turn.
    pub fn spent(&self, estimate: u64) {
        let mut seats = self.turns.lock();
        let seat = &mut seats[self.seat];
        let State::Running(since) = seat.state else { return };
        let cost = if self.turns.cores == 1 {
            estimate
        } else {
            (since.elapsed().as_micros() as u64).saturating_sub(seat.recent)
        };
        seat.spent += cost;
        seat.recent += cost;
        if seat.recent >= QUANTUM {
            seat.state = State::Waiting;
            self.turns.hand_out(&mut seats);
            drop(seats);
            self.wait();
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut seats = self.turns.lock();
        seats[self.seat].state = State::Done;
        self.turns.hand_out(&mut seats);
    }
}
