//! What can happen on the way to a state's successors.

use crate::network::Check;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct Events: u64 {
        /// Some command was enabled, whether or not it led anywhere.
        const ENABLED = 1;
        /// Nothing was enabled until `timeout` was made true, if then.
        const TIMEOUT = 1 << 1;
        /// An assertion failed.
        const FAILED = 1 << 2;
        /// A step was dropped for a run-time error.
        const FAULTED = 1 << 3;
        /// A step can go on for ever.
        const DIVERGED = 1 << 4;
        /// A step was dropped because the population has no seat for the process that it starts.
        const OUTGROWN = 1 << 5;
        /// Whether a process is enabled depends on itself.
        const CIRCULAR = 1 << 6;
        /// A value did not fit its field, which is a fault of this crate.
        const OVERFLOWED = 1 << 7;
        /// Nothing is enabled, and the processes are not properly at rest.
        const DEADLOCK = 1 << 8;
        /// The observer failed an assertion or reached its end.
        const CAUGHT = 1 << 9;
        /// The observer or a label had a run-time error.
        const MEANINGLESS = 1 << 10;
        /// Some successors were left out, by a stubborn set.
        const REDUCED = 1 << 11;
        /// Between routines and their caller: some record is in the middle of a step.
        const UNFINISHED = 1 << 12;
        /// One bit for each [`Duty::Alarm`](crate::Duty::Alarm).
        const ALARMS = u64::MAX << 16;
    }
}

impl Events {
    pub const MOST_ALARMS: usize = Self::ALARMS.bits().count_ones() as usize;

    pub fn alarm(number: usize) -> Self {
        assert!(number < Self::MOST_ALARMS);
        Self::from_bits_retain(1 << (63 - number))
    }

    /// What the events of a watcher's step mean for the state that it watched.
    pub(super) fn of_watcher(self) -> Self {
        let mut events = self & (Self::DIVERGED | Self::CIRCULAR | Self::OVERFLOWED);
        events.set(Self::CAUGHT, self.contains(Self::FAILED));
        events.set(Self::MEANINGLESS, self.contains(Self::FAULTED));
        events
    }
}

impl Check {
    pub(crate) fn event(self) -> Events {
        match self {
            Self::Assert => Events::FAILED,
            Self::Require => Events::FAULTED,
            Self::Expect => Events::OUTGROWN,
            Self::Alarm(number) => Events::alarm(number.into()),
        }
    }
}
