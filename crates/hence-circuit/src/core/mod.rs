//! A SAT solver for very many small queries about one circuit, after Su, Yang, Ci, Bu and Huang,
//! "Deeply optimizing the SAT solver for the IC3 algorithm" (CAV 2025).
//!
//! - A query decides and propagates only within its *focus*: the cone of what it asks about, and of
//!   the lemmas. Any assignment there extends to the other gates.
//! - Activities are kept in buckets (`queue`).
//! - One variable serves the temporary clause of every query, and all that is learnt from it goes
//!   with it.
//!
//! Unlike there, one solver serves all frames. A lemma has a switch for its level, so a query also
//! says how high the lemmas were that it needed. All assumptions share the first decision level.
//!
//! It has no preprocessing, and is no match for CaDiCaL on one hard query.

mod clauses;
mod learn;
mod netlist;
mod queue;
mod search;

use hence_logic::Stop;
use hence_logic::gates::Lit;
use hence_solvers::portfolio::Pace;

use clauses::{Arena, Kind, Place, Watch};
pub(crate) use netlist::Netlist;
use queue::Queue;

/// The level of a lemma that is in every frame.
pub(crate) const FOREVER: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    False,
    Open,
    True,
    /// Of both literals of a variable out of focus, so that its clauses count as satisfied.
    Hidden,
}

const NO_REASON: Place = Place::MAX;

pub(crate) struct Core<'a> {
    pub netlist: &'a Netlist,
    arena: Arena,
    watches: Vec<Vec<Watch>>,
    truth: Vec<Truth>,
    /// For each variable that has a value, its decision level and the clause that implied it.
    causes: Vec<(u32, Place)>,
    phases: Vec<bool>,
    queue: Queue,
    trail: Vec<Lit>,
    /// Where each decision level starts on the trail.
    levels: Vec<usize>,
    propagated: usize,
    /// So much of the trail has been propagated with nothing hidden.
    settled: usize,
    is_contradictory: bool,

    /// Inputs come before their gates. The first `pinned` stay.
    focus: Vec<u32>,
    pinned: usize,
    is_in_focus: Vec<bool>,
    is_pinned: Vec<bool>,
    /// What is to stay in focus from the next change of it on.
    to_pin: Vec<Lit>,

    /// How many levels have a switch. Those follow the netlist's variables and the temporary one.
    switches: usize,
    /// Those below are hidden.
    lowest_switch: usize,
    lemmas: Vec<Option<Place>>,
    temporaries: Vec<Place>,
    learnts: usize,
    most_learnts: usize,
    wasted: usize,
    conflicts: usize,
    /// Counts work, in about a hundredth of a microsecond.
    pub ticks: u64,

    is_seen: Vec<bool>,
    seen: Vec<usize>,
    /// After an unsatisfiable query, the assumptions that it needed.
    failed: Vec<Lit>,
    is_failed: Vec<bool>,
    scratch: Vec<Lit>,
}

pub(crate) struct Query<'a> {
    /// The lemmas of this level and higher ones are in force.
    pub level: usize,
    /// Earlier ones are more likely to be in a core.
    pub assumptions: &'a [Lit],
    /// Must not be all true. Empty if there is none.
    pub excluded: &'a [Lit],
    pub most_conflicts: usize,
}

impl<'a> Core<'a> {
    pub fn new(netlist: &'a Netlist, pace: &Pace) -> Result<Self, Stop> {
        let size = netlist.size();
        let mut core = Self {
            netlist,
            arena: Arena::default(),
            watches: Vec::new(),
            truth: Vec::new(),
            causes: Vec::new(),
            phases: vec![false; size],
            queue: Queue::new(size),
            trail: Vec::new(),
            levels: Vec::new(),
            propagated: 0,
            settled: 0,
            is_contradictory: false,
            focus: Vec::new(),
            pinned: 0,
            is_in_focus: vec![false; size],
            is_pinned: vec![false; size],
            to_pin: Vec::new(),
            switches: 0,
            lowest_switch: 0,
            lemmas: Vec::new(),
            temporaries: Vec::new(),
            learnts: 0,
            most_learnts: 2000 + size / 4,
            wasted: 0,
            conflicts: 0,
            ticks: 0,
            is_seen: Vec::new(),
            seen: Vec::new(),
            failed: Vec::new(),
            is_failed: Vec::new(),
            scratch: Vec::new(),
        };
        core.grow();
        core.add(&[Lit::TRUE], Kind::Lasting, 0);
        let mut clause = Vec::new();
        for lit in (1..size).flat_map(|gate| [false, true].map(|sign| Lit::new(gate, sign))) {
            pace.spend(netlist::TICKS_PER_GATE)?;
            for cause in netlist.causes(lit) {
                clause.clear();
                clause.extend([lit].into_iter().chain(cause.map(|input| !input)));
                core.add(&clause, Kind::Lasting, 0);
            }
        }
        Ok(core)
    }

    /// A clause for all queries, which follows from what they already have.
    pub fn add_consequence(&mut self, clause: &[Lit]) {
        self.add(clause, Kind::Lasting, 0);
    }

    /// A clause for all queries up to `level`. Returns the number by which to remove it.
    pub fn add_lemma(&mut self, clause: &[Lit], level: usize) -> usize {
        let is_pinned = &self.is_pinned;
        self.to_pin.extend(clause.iter().filter(|lit| !is_pinned[lit.node()]));
        self.add_switched(clause, level)
    }

    /// Keeps it in focus from the next change of that on.
    pub fn pin(&mut self, lit: Lit) {
        self.to_pin.push(lit);
    }

    /// A literal for the queries of level 0, which all lemmas and all other such must allow.
    pub fn add_reset(&mut self, lit: Lit) {
        self.add_switched(&[lit], 0);
    }

    fn add_switched(&mut self, clause: &[Lit], level: usize) -> usize {
        let mut clause = clause.to_vec();
        if level != FOREVER {
            self.switches = self.switches.max(level + 1);
            self.grow();
            clause.push(!self.switch(level));
        }
        let place = self.add(&clause, Kind::Lemma, self.lemmas.len());
        self.lemmas.push(place);
        self.lemmas.len() - 1
    }

    /// Other lemmas must imply it.
    pub fn remove_lemma(&mut self, number: usize) {
        if let Some(place) = self.lemmas[number].take() {
            self.backtrack(0);
            self.wasted += self.arena.remove(place, &mut self.watches);
        }
    }

    /// The following queries may be about anything under `roots`.
    pub fn focus_on(&mut self, roots: impl IntoIterator<Item = Lit>) {
        self.queue.invalidate();
        self.backtrack(0);
        self.ticks += (self.focus.len() - self.pinned) as u64;
        for index in self.pinned..self.focus.len() {
            let variable = self.focus[index] as usize;
            self.is_in_focus[variable] = false;
            self.turn(variable, Truth::Open, Truth::Hidden);
        }
        self.focus.truncate(self.pinned);
        let to_pin = std::mem::take(&mut self.to_pin);
        self.reveal(to_pin);
        self.focus[self.pinned..].iter().for_each(|&it| self.is_pinned[it as usize] = true);
        self.pinned = self.focus.len();
        self.reveal(roots);
    }

    fn reveal(&mut self, roots: impl IntoIterator<Item = Lit>) {
        let mut pending = Vec::new();
        for root in roots {
            pending.push((root.node() as u32, false));
            while let Some((variable, is_done)) = pending.pop() {
                if is_done {
                    self.focus.push(variable);
                    self.turn(variable as usize, Truth::Hidden, Truth::Open);
                } else if !std::mem::replace(&mut self.is_in_focus[variable as usize], true) {
                    pending.push((variable, true));
                    let inputs = self.netlist.inputs(variable as usize).iter();
                    let inputs = inputs.filter(|&&input| !self.is_in_focus[input as usize]);
                    pending.extend(inputs.map(|&input| (input, false)));
                }
            }
        }
    }

    /// Inputs come before their gates.
    pub fn focus(&self) -> &[u32] {
        &self.focus
    }

    /// After a satisfiable query, until anything is changed. Out of focus, neither literal is true.
    #[inline]
    pub fn is_true(&self, lit: Lit) -> bool {
        self.truth[lit.index()] == Truth::True
    }

    /// After an unsatisfiable query, whether it needed this assumption.
    pub fn has_failed(&self, assumption: Lit) -> bool {
        self.is_failed[assumption.index()]
    }

    /// After an unsatisfiable query, the lowest level of the lemmas that it needed.
    pub fn level_needed(&self) -> usize {
        let first = self.switch(0).node();
        self.failed.iter().filter_map(|lit| lit.node().checked_sub(first)).min().unwrap_or(FOREVER)
    }

    fn temporary(&self) -> Lit {
        Lit::new(self.netlist.size(), false)
    }

    fn switch(&self, level: usize) -> Lit {
        Lit::new(self.netlist.size() + 1 + level, false)
    }

    fn grow(&mut self) {
        let size = self.switch(self.switches).node();
        self.watches.resize_with(2 * size, Vec::new);
        self.truth.resize(2 * size, Truth::Hidden);
        self.is_failed.resize(2 * size, false);
        self.causes.resize(size, (0, NO_REASON));
        self.is_seen.resize(size, false);
    }

    #[inline]
    fn turn(&mut self, variable: usize, from: Truth, to: Truth) {
        if self.truth[2 * variable] == from {
            self.truth[2 * variable..2 * variable + 2].fill(to);
        }
    }

    /// `None` if it needs no place.
    fn add(&mut self, clause: &[Lit], kind: Kind, mark: usize) -> Option<Place> {
        self.backtrack(0);
        if clause.iter().any(|&lit| self.is_true(lit)) {
            return None;
        }
        self.scratch.clear();
        self.scratch.extend(clause.iter().filter(|lit| self.truth[lit.index()] != Truth::False));
        match self.scratch[..] {
            [] => self.is_contradictory = true,
            [unit] => self.assign(unit, NO_REASON),
            _ => return Some(self.arena.add(&self.scratch, kind, mark, &mut self.watches)),
        }
        None
    }
}
