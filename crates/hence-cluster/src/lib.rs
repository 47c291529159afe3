//! What a search needs to outgrow one machine or one sitting: ranks that work in step, and checkpoints.
//!
//! Every rank runs the same code, and all communication is by collective operations. So a function that
//! says that it is *collective* must be called by all ranks, in the same order. Whatever may differ between
//! them, such as the clock or a lack of memory, must be [agreed](Crew::agree) on before it steers them.
//!
//! Internal to Hence: nothing here is a stable interface, but the layout of a checkpoint is.

mod checkpoints;
mod crew;
mod journal;
#[cfg(feature = "testing")]
pub mod testing;

pub use checkpoints::Checkpoints;
pub use crew::{Alone, Crew, Transport};
pub use journal::Journal;

pub struct Cluster {
    pub crew: Crew,
    pub checkpoints: Option<Checkpoints>,
    /// Tells the user something at once. Only that of rank 0 is called.
    pub announce: Box<dyn Fn(&str) + Send + Sync>,
}

impl Cluster {
    pub fn tell(&self, news: &str) {
        if self.crew.leads() {
            (self.announce)(news);
        }
    }
}
