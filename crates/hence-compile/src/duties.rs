//! What the edges of a program are for, when it stands for a transition system.

use std::sync::Arc;

use crate::Events;
use crate::network::{Check, Command, Network, PointId, Update};

#[derive(Clone, Copy, Debug)]
pub enum Duty {
    /// A step, with its task if it has one.
    Step(Option<usize>),
    /// Likewise, but it changes nothing.
    Idle(Option<usize>),
    /// No step: where its assertion fails, the state has the failure that [`Events::alarm`] makes
    /// of this number.
    Alarm(u8),
}

#[derive(Clone, Debug)]
pub struct Duties {
    /// By template, location and edge. The observer has none.
    pub edges: Arc<[Vec<Vec<Duty>>]>,
    /// The alarms that the search listens for. The edges of the others are left out.
    pub alarms: Events,
    /// How many tasks there are, if the search looks for cycles. If not, nothing idles.
    pub tasks: Option<usize>,
}

impl Duties {
    /// Returns how many tasks the notes on a step tell apart.
    pub(crate) fn assign(&self, network: &mut Network) -> usize {
        for index in 0..network.points.len() {
            let place = network.location(PointId::new(index));
            let duties = place.and_then(|(id, at)| self.edges.get(id.index())?.get(at.index()));
            if let Some(duties) = duties {
                let commands = &mut network.points[index].commands;
                commands.retain_mut(|command| self.prepare(command, duties[command.rank]));
            }
        }
        self.tasks.unwrap_or(0)
    }

    /// Returns whether the search needs the command.
    fn prepare(&self, command: &mut Command, duty: Duty) -> bool {
        match duty {
            Duty::Idle(_) if self.tasks.is_none() => false,
            Duty::Step(task) | Duty::Idle(task) => {
                command.tasks.extend(self.tasks.and(task));
                true
            }
            Duty::Alarm(number) => {
                for update in &mut command.updates {
                    if let Update::Check(check @ Check::Assert, _) = update {
                        *check = Check::Alarm(number);
                    }
                }
                self.alarms.contains(Events::alarm(number.into()))
            }
        }
    }
}
