//! What can be worked out about automata once, for all their states.

use hence_logic::{Interval, Term};

use crate::Field;
use crate::automata::{
    Automata, Condition, Difference, Edge, Location, Pace, Part, Reset, Role, Statement, Sync,
    Vector,
};

pub struct Rules<'a> {
    pub automata: &'a Automata,
    /// How many words a discrete state takes.
    pub words: usize,
    /// By process: its location.
    pub counters: Vec<Field>,
    /// By variable: its first element. Only those of the state lie in the first `words`.
    pub variables: Vec<Field>,
    /// Has the first value of each variable.
    pub record: Vec<u64>,
    pub has_priorities: bool,
    pub(super) has_urgent_channels: bool,
    /// By process and location.
    pub(super) places: Vec<Vec<Place>>,
    pub(super) edges: Vec<Fixed>,
    /// The processes that have an invariant anywhere.
    pub(super) bounded: Vec<usize>,
    /// Those that have an urgent or a committed location.
    pub(super) hurried: Vec<usize>,
    /// The vectors that have only weak parts. The others are listed at their places.
    pub(super) loose: Vec<usize>,
}

pub(super) struct Place {
    pub pace: Pace,
    /// If it does not depend on data.
    pub invariant: Option<Vec<Difference>>,
    pub first_edge: usize,
    /// Its edges by kind, the events each with its edge and in order.
    pub alone: Vec<u32>,
    pub sending: Vec<u32>,
    pub receiving: Vec<u32>,
    pub events: Vec<(usize, u32)>,
    /// Vectors that may be taken from here. Each is listed for one of its processes.
    pub vectors: Vec<usize>,
}

/// The parts of an edge that do not depend on data.
pub(super) struct Fixed {
    pub guard: Option<Vec<Difference>>,
    pub channel: Option<usize>,
    pub resets: Option<Vec<Reset>>,
    /// The body does nothing else.
    pub only_resets: bool,
}

impl<'a> Rules<'a> {
    pub fn new(automata: &'a Automata) -> Self {
        let (mut end, processes) = (0, &automata.processes);
        let range = |count: usize| Interval::new(0, count as i64 - 1);
        let counters =
            processes.iter().map(|it| Field::place(&mut end, range(it.locations.len()), 1));
        let counters = counters.collect();
        let mut variables = vec![Field::default(); automata.variables.len()];
        let mut place = |is_state: bool| {
            for (field, it) in variables.iter_mut().zip(&automata.variables) {
                if (it.role == Role::State) == is_state {
                    *field = Field::place(&mut end, it.range, it.size());
                }
            }
            end = end.max(1).next_multiple_of(64);
            end / 64
        };
        let (words, mut record) = (place(true), vec![0; place(false)]);
        for (field, variable) in variables.iter().zip(&automata.variables) {
            for (element, &value) in variable.initial.iter().enumerate() {
                field.nth(element).set(&mut record, value);
            }
        }
        let places = places(automata);
        let having = |test: fn(&Place) -> bool| {
            (0..places.len()).filter(|&process| places[process].iter().any(test)).collect()
        };
        let mut rules = Self {
            automata,
            words,
            counters,
            variables,
            record,
            has_priorities: processes.iter().any(|it| it.priority != processes[0].priority)
                || automata.channels.iter().any(|it| it.priority != automata.default_priority),
            has_urgent_channels: automata.channels.iter().any(|it| it.is_urgent),
            bounded: having(|place| place.invariant.as_ref().is_none_or(|it| !it.is_empty())),
            hurried: having(|place| place.pace != Pace::Free),
            places,
            edges: automata.edges().map(|edge| Fixed::new(automata, edge)).collect(),
            loose: Vec::new(),
        };
        automata.vectors.iter().enumerate().for_each(|(index, it)| rules.list(index, it));
        rules
    }

    /// Lists a vector with the process that is ready for it in the smallest share of its locations.
    fn list(&mut self, index: usize, vector: &Vector) {
        let share = |part: &&Part| {
            let places = &self.places[part.process];
            let ready = places.iter().filter(|it| !it.edges_with(part.event).is_empty());
            1000 * ready.count() / places.len()
        };
        let Some(part) = vector.parts.iter().filter(|it| !it.is_weak).min_by_key(share) else {
            return self.loose.push(index);
        };
        for place in &mut self.places[part.process] {
            if !place.edges_with(part.event).is_empty() {
                place.vectors.push(index);
            }
        }
    }

    /// The discrete state with these locations and the first values.
    pub fn start(&self, locations: &[usize]) -> Vec<u64> {
        let mut state = self.record[..self.words].to_vec();
        for (counter, &location) in self.counters.iter().zip(locations) {
            counter.set(&mut state, location as i64);
        }
        state
    }

    /// Each choice of an initial location for every process.
    pub fn starts(&self) -> impl Iterator<Item = Vec<usize>> {
        let processes = &self.automata.processes;
        let next = |choice: &Vec<usize>| {
            let at = (0..choice.len()).find(|&it| choice[it] + 1 < processes[it].initial.len())?;
            let mut choice = choice.clone();
            choice[..at].fill(0);
            choice[at] += 1;
            Some(choice)
        };
        std::iter::successors(Some(vec![0; processes.len()]), next)
            .map(|choice| processes.iter().zip(choice).map(|(it, at)| it.initial[at]).collect())
    }
}

impl Place {
    #[inline]
    pub fn edges_with(&self, event: usize) -> &[(usize, u32)] {
        let rest = &self.events[self.events.partition_point(|it| it.0 < event)..];
        &rest[..rest.iter().take_while(|it| it.0 == event).count()]
    }
}

fn places(automata: &Automata) -> Vec<Vec<Place>> {
    let mut count = 0;
    let mut place = |location: &Location| {
        let Condition { prelude, test, .. } = &location.invariant;
        let mut place = Place {
            pace: location.pace,
            invariant: differences(automata, &location.invariant)
                .filter(|_| prelude.is_empty() && *test == Term::TRUE),
            first_edge: count,
            alone: Vec::new(),
            sending: Vec::new(),
            receiving: Vec::new(),
            events: Vec::new(),
            vectors: Vec::new(),
        };
        count += location.edges.len();
        for (index, edge) in (0..).zip(&location.edges) {
            match edge.sync {
                Sync::Alone => place.alone.push(index),
                Sync::Send(_) => place.sending.push(index),
                Sync::Receive(_) => place.receiving.push(index),
                Sync::Event(event) => place.events.push((event, index)),
            }
        }
        place.events.sort();
        place
    };
    automata.processes.iter().map(|it| it.locations.iter().map(&mut place).collect()).collect()
}

fn differences(automata: &Automata, condition: &Condition) -> Option<Vec<Difference>> {
    let constant = |term| automata.terms.constant(term);
    let all = condition.constraints.iter().map(|it| {
        (it.when == Term::TRUE).then_some(Difference {
            left: constant(it.left)? as u32,
            right: constant(it.right)? as u32,
            bound: constant(it.bound)?,
            is_strict: it.is_strict,
        })
    });
    all.collect()
}

impl Fixed {
    fn new(automata: &Automata, edge: &Edge) -> Self {
        let constant = |term| automata.terms.constant(term);
        let as_reset = |statement: &Statement| match *statement {
            Statement::Reset { clock, from, value, .. } => Some(Reset {
                clock: constant(clock)? as u32,
                from: constant(from)? as u32,
                value: constant(value).filter(|&it| it >= 0)?,
            }),
            _ => None,
        };
        let (resets, mut count) = (Vec::from_iter(edge.body.iter().filter_map(as_reset)), 0);
        Statement::visit(&edge.body, &mut |it| {
            count += usize::from(matches!(it, Statement::Reset { .. }))
        });
        let channel = match &edge.sync {
            Sync::Send(it) | Sync::Receive(it) if it.prelude.is_empty() => constant(it.value),
            _ => None,
        };
        Self {
            guard: differences(automata, &edge.guard),
            channel: channel.map(|it| it as usize),
            only_resets: resets.len() == edge.body.len(),
            resets: (resets.len() == count).then_some(resets),
        }
    }
}
