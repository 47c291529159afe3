//! IC3 on a localisation: most latches are cut loose as inputs, and most constraints are dropped
//! (Kurshan 1994). When IC3 finds a path there, bounded model checking of the whole circuit either
//! finds a real one, or says which parts its proof needed (McMillan and Amla, TACAS 2003).
//!
//! It pays where a small part of a large design makes the property true. IC3 starts afresh each time.

use hence_logic::Stop;
use hence_logic::gates::Lit;
use hence_solvers::portfolio::Pace;

use crate::circuit::{Answer, Circuit};
use crate::ic3::{self, Style};
use crate::prepare::Prepared;
use crate::unroll::Unrolling;

pub(crate) fn run(circuit: &Circuit, pace: &Pace) -> Result<Answer, Stop> {
    let mut refiner = Refiner::new(circuit, pace);
    loop {
        let prepared = Prepared::cone(&refiner.localised());
        let answer = prepared.answer(ic3::run(&prepared.circuit, Style::Thrifty, pace)?);
        if matches!(answer, Answer::Safe { .. }) {
            return Ok(answer);
        }
        if let Some(moments) = refiner.refine()? {
            return Ok(Answer::Unsafe(moments));
        }
    }
}

/// The parts of a circuit are its latches, and then the conjuncts of its constraint.
struct Refiner<'a> {
    circuit: &'a Circuit,
    constraints: Vec<Lit>,
    paths: Unrolling<'a>,
    moments: usize,
    /// For each part, the literal that puts it into the paths.
    switches: Vec<Lit>,
    is_kept: Vec<bool>,
}

impl<'a> Refiner<'a> {
    fn new(circuit: &'a Circuit, pace: &'a Pace) -> Self {
        let constraints = circuit.aig.conjuncts(circuit.constraint);
        let mut paths = Unrolling::new(circuit, false, pace);
        let parts = circuit.latches.len() + constraints.len();
        let switches: Vec<Lit> = (0..parts).map(|_| paths.aig.leaf()).collect();
        for ((latch, &first), &switch) in circuit.latches.iter().zip(&paths.state).zip(&switches) {
            if let Some(reset) = latch.reset {
                paths.sat.add_clause(&paths.aig, &[!switch, first.negated_if(!reset)]);
            }
        }
        Self { circuit, constraints, paths, moments: 0, switches, is_kept: vec![false; parts] }
    }

    fn localised(&self) -> Circuit {
        let (mut circuit, mut is_kept) = (self.circuit.clone(), self.is_kept.iter());
        circuit.latches.retain(|_| is_kept.next() == Some(&true));
        let mut constraints = self.constraints.clone();
        constraints.retain(|_| is_kept.next() == Some(&true));
        circuit.constraint = circuit.aig.all(&constraints);
        circuit
    }

    /// Goes on to the next length at which the localisation has a path, and keeps enough to rule
    /// that out, unless the circuit has one too.
    fn refine(&mut self) -> Result<Option<Vec<Vec<Lit>>>, Stop> {
        loop {
            let now = self.extend()?;
            let Self { circuit, paths, switches, is_kept, .. } = self;
            let mut assumptions = vec![circuit.bad.under(&now)];
            let among =
                |wanted: bool| switches.iter().zip(&*is_kept).filter(move |it| *it.1 == wanted);
            assumptions.extend(among(true).map(|it| *it.0));
            let is_spurious = paths.sat.check(&paths.aig, &assumptions)?;
            if is_spurious {
                assumptions.extend(among(false).map(|it| *it.0));
                if paths.sat.check(&paths.aig, &assumptions)? {
                    return Ok(Some(paths.moments()));
                }
                switches
                    .iter()
                    .zip(is_kept)
                    .for_each(|(&it, is_kept)| *is_kept |= paths.sat.has_failed(it));
            }
            paths.assert(circuit.step.under(&now));
            if is_spurious {
                return Ok(None);
            }
        }
    }

    fn extend(&mut self) -> Result<Vec<Lit>, Stop> {
        let Self { paths, switches, constraints, .. } = self;
        let (of_latches, of_constraints) = switches.split_at(paths.state.len());
        for (value, &switch) in paths.state.iter_mut().zip(of_latches).filter(|_| self.moments > 0)
        {
            let loose = paths.aig.leaf();
            paths.sat.add_clause(&paths.aig, &[!switch, !loose, *value]);
            paths.sat.add_clause(&paths.aig, &[!switch, loose, !*value]);
            *value = loose;
        }
        let now = paths.extend()?;
        for (constraint, &switch) in constraints.iter().zip(of_constraints) {
            paths.sat.add_clause(&paths.aig, &[!switch, constraint.under(&now)]);
        }
        self.moments += 1;
        Ok(now)
    }
}
