//! The successor that is being made.

use hence_compile::EdgeRunner;
use hence_model::automata::{Difference, Interpreter, Reset, Side};

use super::{Abstraction, Dbm, Edge, Node, Profile, Sink};
use crate::{Flow, Halt, Job};

/// Widening one zone of so many takes about a second.
const MOST_CLOCKS: usize = 1000;

pub struct Arrival<'a> {
    job: Job<'a>,
    pub abstraction: &'a Abstraction,
    pub interpreter: Interpreter<'a, EdgeRunner<'a>>,
    pub profile: Profile,
    pub invariant: Vec<Difference>,
    pub resets: Vec<Reset>,
    pub zone: Dbm,
    /// Places in a matrix, each with a number.
    scratch: Vec<(usize, i32)>,
    /// Each diagonal constraint or its negation, whichever is true of the zone.
    diagonals: Vec<Difference>,
}

impl<'a> Arrival<'a> {
    pub fn new(job: Job<'a>, abstraction: &'a Abstraction) -> Self {
        let (invariant, resets, zone, scratch, diagonals) = Default::default();
        let interpreter = job.interpreter();
        let profile = Profile::new(abstraction);
        Self { job, abstraction, interpreter, profile, invariant, resets, zone, scratch, diagonals }
    }

    pub fn locations(&self) -> Vec<usize> {
        (0..self.job.rules.counters.len()).map(|it| self.interpreter.position(it)).collect()
    }

    /// Becomes each initial state in turn, or else the `origin`.
    pub fn each_start(
        &mut self,
        origin: Option<(&[u64], &[Difference])>,
        mut land: impl FnMut(&mut Self) -> Flow,
    ) -> Flow {
        let rules = self.job.rules;
        let initial = rules.starts().take_while(|_| origin.is_none()).map(|it| rules.start(&it));
        for state in initial.chain(origin.map(|it| it.0.to_vec())) {
            self.job.budget.poll()?;
            self.interpreter.load(&state);
            self.resets.clear();
            if self.settle()? {
                let size = self.profile.size();
                self.zone = if origin.is_some() { Dbm::universe(size) } else { Dbm::zero(size) };
                let all = [origin.map_or(&[][..], |it| it.1), &self.invariant].concat();
                if self.profile.constrain(&mut self.zone, &all) {
                    land(self)?;
                }
            }
        }
        Ok(())
    }

    /// Works out what the discrete state asks of the clocks. Returns false if it is none.
    #[inline]
    fn settle(&mut self) -> Flow<bool> {
        if !self.interpreter.invariant(&mut self.invariant)? {
            return Ok(false);
        }
        self.abstraction.allow(self.invariant.iter().copied())?;
        self.profile.load(self.abstraction, &self.interpreter);
        if self.profile.size() > MOST_CLOCKS + 1 {
            return Err(Halt::Unknown(format!("more than {MOST_CLOCKS} clocks matter at once")));
        }
        Ok(true)
    }

    /// Takes a move from all of `zone`. Returns false if the invariant afterwards leaves nothing.
    #[inline]
    pub fn jump(
        &mut self,
        state: &[u64],
        sides: &[Side],
        from: &Profile,
        zone: &Dbm,
    ) -> Flow<bool> {
        self.interpreter.fire(state, sides, &mut self.resets)?;
        self.abstraction
            .allow(self.resets.iter().map(|it| Difference::at_least(it.clock, it.value)))?;
        self.land(from, zone)
    }

    /// The same for no move, but these `resets`.
    pub fn stay(
        &mut self,
        state: &[u64],
        resets: &[Reset],
        from: &Profile,
        zone: &Dbm,
    ) -> Flow<bool> {
        self.interpreter.load(state);
        self.resets = resets.into();
        self.land(from, zone)
    }

    #[inline]
    fn land(&mut self, from: &Profile, zone: &Dbm) -> Flow<bool> {
        if !self.settle()? {
            return Ok(false);
        }
        self.scratch.clear();
        self.scratch.extend(self.profile.clocks.iter().map(|&clock| {
            let reset = Reset::of(clock, &self.resets);
            (from.place(reset.from), 2 * reset.value as i32)
        }));
        self.zone.project(zone, &self.scratch);
        Ok(self.profile.constrain(&mut self.zone, &self.invariant))
    }

    /// Keeps the part that meets `guard`, if there is one, and starts the stopwatch again.
    pub fn tick(&mut self, guard: Difference) -> bool {
        let (mut zone, stopwatch) = (self.zone.clone(), self.profile.place(guard.right));
        let sources = (0..self.profile.size()).map(|at| (if at == stopwatch { 0 } else { at }, 0));
        let is_possible = self.profile.constrain(&mut zone, &[guard]);
        self.zone.project(&zone, &Vec::from_iter(sources));
        is_possible
    }

    /// Lets time pass while the invariant and `more` stay true, as they are now.
    #[inline]
    pub fn elapse(&mut self, more: &[Difference]) {
        // A run-time error in this shows again when the node is expanded.
        if self.interpreter.may_delay() == Ok(true) {
            self.scratch.clear();
            for part in [&self.invariant[..], more] {
                let uppers =
                    part.iter().filter(|it| it.is_upper()).map(|&it| self.profile.entry(it));
                self.scratch.extend(uppers.map(|(clock, _, bound)| (clock, bound)));
            }
            self.zone.elapse(&self.scratch);
        }
    }

    /// Hands the zone to `sink`, in pieces if it lies on both sides of a diagonal constraint.
    #[inline]
    pub fn deliver(&mut self, edge: &Edge, sink: &mut impl Sink) -> Flow {
        if self.abstraction.diagonals.is_empty() {
            return sink(self, edge);
        }
        let matters = |it: &Difference| self.profile.has(it.left) && self.profile.has(it.right);
        let borders = Vec::from_iter(self.abstraction.diagonals.iter().copied().filter(matters));
        self.profile.split(&self.zone, &borders).into_iter().try_for_each(|piece| {
            (self.zone, self.diagonals) = piece;
            sink(self, edge)
        })
    }

    #[inline]
    pub fn widen(&mut self) {
        self.zone.extrapolate(&self.profile.lower, &self.profile.upper);
        self.profile.constrain(&mut self.zone, &self.diagonals);
    }

    pub fn node(&mut self, tag: u32) -> Node {
        self.widen();
        Node { state: self.interpreter.state().into(), tag, zone: self.zone.entries().into() }
    }
}
