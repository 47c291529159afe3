//! A guess at which processes a program will start.
//!
//! Compiled code needs a fixed place for each process. A *seat* is a process number together with a
//! template, and with the values that its constant locals had whenever we saw it start. The guess
//! comes from a few random walks. It need not be right: a step that it does not cover reports
//! [`Events::OUTGROWN`](crate::Events::OUTGROWN), and the search starts again with a wider guess.

use std::collections::BTreeMap;

use hence_model::{Action, Interpreter, MAX_PROCESSES, Move, Program, State, Template, TemplateId};

/// How many moves a walk takes without seeing a new seat before it gives up.
const PATIENCE: usize = 60;

/// What all processes seen in one seat had in common when they started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tenant {
    /// By offset among the locals.
    pub locals: Vec<Option<i64>>,
    /// How many channels existed before its own.
    pub channels_before: Option<i64>,
}

impl Tenant {
    fn unknown(program: &Program, template: TemplateId) -> Self {
        Self { locals: vec![None; program.template(template).locals.size], channels_before: None }
    }
}

#[derive(Clone, Debug)]
pub struct Population {
    /// By process number.
    pub(crate) slots: Vec<BTreeMap<TemplateId, Tenant>>,
    pub(crate) initial: State,
    /// For each template and location, whether a process there may yet start another.
    fertile: Vec<Vec<bool>>,
    random: fastrand::Rng,
}

impl Population {
    pub fn guess(program: &Program, initial: State) -> Self {
        let fertile = program.templates.iter().map(fertile_locations).collect();
        let random = fastrand::Rng::with_seed(0);
        let mut population = Self { slots: Vec::new(), initial: initial.clone(), fertile, random };
        (0..initial.processes.len()).for_each(|pid| _ = population.admit(&initial, pid));
        population.walk(program, initial, PATIENCE);
        population
    }

    /// Covers the processes that `moves` start, and those seen on `walks` walks from there and from
    /// the start. Returns whether `moves` needed anything new.
    pub fn learn(&mut self, program: &Program, moves: &[Move], walks: usize) -> bool {
        let mut state = self.initial.clone();
        let mut grew = false;
        for &next in moves {
            let Some(changed) = self.follow(program, &mut state, next) else {
                // A process that fails as it starts needs a seat to fail in, and shows nothing of itself.
                if let Action::Spawn(spawn) =
                    &Interpreter::new(program).edge(&state, next.actor).action
                {
                    grew |= self.seat(
                        state.processes.len(),
                        spawn.template,
                        Tenant::unknown(program, spawn.template),
                    );
                }
                break;
            };
            grew |= changed;
        }
        for _ in 0..walks {
            self.walk(program, state.clone(), 4 * PATIENCE);
            self.walk(program, self.initial.clone(), 4 * PATIENCE);
        }
        grew
    }

    /// Gives up precision for fewer restarts: assumes nothing about the locals of started
    /// processes, lets each take any lower number that may fall vacant, and adds some numbers.
    pub fn loosen(&mut self, program: &Program) {
        let mortal =
            |id: &TemplateId| edges(program.template(*id)).any(|a| matches!(a, Action::Exit));
        let mut spawned = Vec::new();
        for action in program.templates.iter().flat_map(edges) {
            if let Action::Spawn(spawn) = action {
                spawned.push(spawn.template);
            }
        }
        let started = self.slots.len() - self.initial.processes.len();
        let last = self.slots.last().cloned().unwrap_or_default();
        self.slots.resize((self.slots.len() + started / 4).min(MAX_PROCESSES), last);
        let mut above = Vec::new();
        for slot in self.slots.iter_mut().skip(1).rev() {
            if !slot.keys().any(mortal) {
                above.clear();
            }
            above.extend(slot.keys().filter(|id| spawned.contains(id)));
            above.sort_unstable();
            above.dedup();
            slot.extend(above.iter().map(|&id| (id, Tenant::unknown(program, id))));
        }
    }

    /// Makes sure that the process has a seat. Returns whether that changed the guess.
    fn admit(&mut self, state: &State, pid: usize) -> bool {
        let process = &state.processes[pid];
        let older = |owner: Option<(usize, _)>| owner.is_none_or(|(owner, _)| owner < pid);
        let seen = Tenant {
            locals: process.locals.iter().copied().map(Some).collect(),
            channels_before: Some(
                state.channels.iter().filter(|queue| older(queue.owner)).count() as i64
            ),
        };
        self.seat(pid, process.template, seen)
    }

    fn seat(&mut self, pid: usize, template: TemplateId, seen: Tenant) -> bool {
        self.slots.resize_with(self.slots.len().max(pid + 1), BTreeMap::new);
        let old = self.slots[pid].get(&template);
        let common = |a: Option<i64>, b: Option<i64>| a.filter(|_| a == b);
        let new = old.map_or(seen.clone(), |old| Tenant {
            locals: old.locals.iter().zip(&seen.locals).map(|(&a, &b)| common(a, b)).collect(),
            channels_before: common(old.channels_before, seen.channels_before),
        });
        let changed = old != Some(&new);
        self.slots[pid].insert(template, new);
        changed
    }

    /// Takes a move, unless it has a run-time error, and says whether that changed the guess.
    fn follow(&mut self, program: &Program, state: &mut State, next: Move) -> Option<bool> {
        let before = state.processes.len();
        *state = Interpreter::new(program).apply(state, next).ok()?.state;
        Some(state.processes.len() > before && self.admit(state, before))
    }

    /// Runs processes in bursts, so that some end before others start.
    fn walk(&mut self, program: &Program, mut state: State, patience: usize) {
        let mut favourite = None;
        let mut idle = 0;
        while idle < patience {
            let fertile = |pid: usize| {
                let process = &state.processes[pid];
                self.fertile[process.template.index()][process.location.index()]
            };
            if !(0..state.processes.len()).any(fertile) {
                return;
            }
            let moves = Interpreter::new(program).moves(&state);
            let (stays, spawners_first) = (self.random.u8(..16) > 0, self.random.bool());
            let preferred = moves.iter().copied().filter(|next| match favourite {
                Some(pid) if stays => next.actor.process == pid,
                _ => (favourite.is_none() || spawners_first) && fertile(next.actor.process),
            });
            let preferred: Vec<Move> = preferred.collect();
            let Some(next) =
                self.random.choice(if preferred.is_empty() { moves } else { preferred })
            else {
                return;
            };
            favourite = Some(next.actor.process);
            match self.follow(program, &mut state, next) {
                Some(grew) => idle = if grew { 0 } else { idle + 1 },
                None => return,
            }
        }
    }
}

fn edges(template: &Template) -> impl Iterator<Item = &Action> {
    template.locations.iter().flat_map(|location| &location.edges).map(|edge| &edge.action)
}

fn fertile_locations(template: &Template) -> Vec<bool> {
    let mut sources = vec![Vec::new(); template.locations.len()];
    let mut pending = Vec::new();
    for (index, location) in template.locations.iter().enumerate() {
        for edge in &location.edges {
            match edge.action {
                Action::Spawn(_) => pending.push(index),
                Action::Exit => {}
                _ => sources[edge.target.index()].push(index),
            }
        }
    }
    let mut fertile = vec![false; sources.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut fertile[index], true) {
            pending.extend(&sources[index]);
        }
    }
    fertile
}
