//! Moves as transitions.

use std::collections::BTreeSet;

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_logic::{Arithmetic, Span};
use hence_model::automata::Pace;
use hence_model::system::{Command, Failure, System, Transition};

use super::back::Seat;
use super::offers::{Draft, Party};
use super::scene::Scene;
use super::{Frame, Result, error, spelled};
use crate::lower::numbers::{Calculator, Number};

pub struct Move {
    /// Its guard is that of the edges, and that committed locations allow it.
    command: Command,
    /// Where a body, or an invariant after it, has a run-time error.
    error: Expr,
    /// Where no move of a higher priority can be taken.
    is_unrivalled: Expr,
    /// Of its channel, and then the highest of its processes.
    priority: [Number; 2],
    name: String,
    texts: Vec<String>,
    span: Span,
    actors: Vec<(usize, usize)>,
    pub seats: Vec<(usize, Seat)>,
}

impl Move {
    pub fn transition(&self, exprs: &Exprs) -> Transition {
        let guard = exprs.and([self.command.guard, self.is_unrivalled, exprs.not(self.error)]);
        Transition {
            name: self.name.clone(),
            text: self.texts.join(" / "),
            span: Some(self.span),
            command: Command { guard, ..self.command.clone() },
            actors: self.actors.clone(),
            task: None,
        }
    }

    pub fn error(&self, exprs: &Exprs) -> Option<Failure> {
        let guard = exprs.and([self.command.guard, self.is_unrivalled, self.error]);
        error(guard, &self.command.choices, self.span)
    }

    /// The states where it can be taken so that `condition` is true, priorities aside. One with a
    /// run-time error counts.
    pub fn is_possible(&self, system: &System, condition: Expr) -> Expr {
        let exprs = &*system.exprs;
        let after = after(system, &self.command).all(&system.constraints);
        let changed = after.into_iter().zip(&system.constraints).filter(|it| it.0 != *it.1);
        let arrives = exprs.or([self.error, exprs.and(changed.map(|it| it.0))]);
        let guard = exprs.and([self.command.guard, condition, arrives]);
        let unconstrained = System { exprs: system.exprs.clone(), ..System::default() };
        let choices = self.command.choices.clone();
        unconstrained.is_enabled(&Command { choices, ..Command::guarded(guard) })
    }
}

fn after<'a>(system: &'a System, command: &Command) -> Substitution<'a> {
    let pairs = command.assignments.iter().map(|&(id, it)| (system.variable(id).symbol, it));
    Substitution::new(&system.exprs, pairs)
}

impl<'a> Frame<'a> {
    pub(super) fn moves(
        &'a self,
        system: &System,
        drafts: Vec<Draft>,
        error_of_invariants: Expr,
    ) -> Result<Vec<Move>> {
        let (exprs, mut moves) = (self.exprs, Vec::new());
        let is_free = exprs.not(exprs.or(self.at_pace(Pace::Committed)));
        let picks = system.processes.iter().map(|it| format!("edge of {}", it.name));
        let picks = Vec::from_iter(picks.map(|name| exprs.variable(name, Sort::Int)));
        for draft in drafts {
            let mut it = self.assemble(system, &draft, is_free, &picks)?;
            it.error = exprs.or([it.error, after(system, &it.command).apply(error_of_invariants)]);
            moves.extend((it.command.guard != Expr::FALSE).then_some(it));
        }
        self.rank(system, &mut moves)?;
        Ok(moves)
    }

    /// `picks` has a choice for each process.
    fn assemble(
        &'a self,
        system: &System,
        draft: &Draft,
        is_free: Expr,
        picks: &[Expr],
    ) -> Result<Move> {
        let (exprs, calculator) = (self.exprs, Calculator(self.exprs));
        let (mut scene, mut highest) = (Scene::new(self), calculator.constant(0));
        let (mut choices, mut seats, mut actors, mut texts) = (vec![], vec![], vec![], vec![]);
        let (mut guards, mut errors, mut presences, mut may_go) =
            (vec![], vec![], vec![], vec![is_free]);
        for Party { options, absence } in &draft.parties {
            let (first, edges) = (options[0].0, options.iter().map(|it| it.0.index).collect());
            let (process, is_optional) = (first.process, *absence != Expr::FALSE);
            let (seat, pick) =
                Seat::new(exprs, edges, is_optional, || picks[process], &mut choices);
            let mut merged = is_optional.then(|| scene.clone());
            for (at, &(offer, condition)) in options.iter().enumerate() {
                let (is_picked, mut own) = (calculator.is(pick, at as i64), scene.clone());
                guards.push(exprs.implies(is_picked, condition));
                errors.push(exprs.and([is_picked, own.execute(&offer.edge.body)?]));
                may_go.extend(self.is_committed(offer).then_some(is_picked));
                own.jump(process, offer.edge.target);
                merged = Some(match merged {
                    Some(other) => own.or_else(is_picked, &other)?,
                    None => own,
                });
            }
            scene = merged.expect("it has an option");
            let is_absent = calculator.is(pick, options.len() as i64);
            guards.push(exprs.implies(is_absent, *absence));
            presences.push(exprs.not(is_absent));
            let own = calculator.constant(self.automata.processes[process].priority.into());
            let raises = exprs.and([exprs.not(is_absent), calculator.less(highest, own)]);
            highest = calculator.ite(raises, own, highest);
            if options.len() == 1 && !is_optional {
                actors.push((process, first.location));
                texts.extend(Some(first.edge.text.clone()).filter(|it| !it.is_empty()));
            }
            seats.push((process, seat));
        }
        let guard = exprs.and(guards.into_iter().chain([exprs.or(presences), exprs.or(may_go)]));
        let first = draft.parties[0].options[0].0;
        let process = &self.automata.processes[first.process];
        Ok(Move {
            command: Command { choices, guard, assignments: scene.assignments(system) },
            error: exprs.or(errors),
            is_unrivalled: Expr::TRUE,
            priority: [draft.priority, highest],
            name: format!("{}.{}", spelled(&process.name), process.locations[first.location].name),
            texts,
            span: first.edge.span,
            actors,
            seats,
        })
    }

    /// Makes each move give way to those of a higher priority.
    fn rank(&self, system: &System, moves: &mut [Move]) -> Result<()> {
        let (automata, exprs, calculator) = (self.automata, self.exprs, Calculator(self.exprs));
        let minor = BTreeSet::from_iter(automata.processes.iter().map(|it| i64::from(it.priority)));
        let major =
            automata.channels.iter().map(|it| it.priority).chain([automata.default_priority]);
        let width = minor.last().map_or(1, |it| it + 1);
        let levels =
            major.flat_map(|it| minor.iter().map(move |minor| i64::from(it) * width + minor));
        let mut levels = BTreeSet::from_iter(levels);
        levels.pop_last();
        let ranks = Vec::from_iter(moves.iter().map(|it| {
            let major =
                calculator.apply(Arithmetic::Multiply, it.priority[0], calculator.constant(width));
            calculator.apply(Arithmetic::Add, major, it.priority[1])
        }));
        for level in
            levels.into_iter().filter(|&it| ranks.iter().any(|rank| rank.bounds.contains(it)))
        {
            let mut rivals = Vec::new();
            for (it, &rank) in moves.iter().zip(&ranks).filter(|it| it.1.bounds.high > level) {
                self.spend(system.constraints.len())?;
                rivals.push(
                    it.is_possible(system, calculator.less(calculator.constant(level), rank)),
                );
            }
            let is_unrivalled = exprs.not(exprs.or(rivals));
            for (it, &rank) in moves.iter_mut().zip(&ranks) {
                let own = exprs.implies(calculator.is(rank, level), is_unrivalled);
                it.is_unrivalled = exprs.and([it.is_unrivalled, own]);
            }
        }
        Ok(())
    }
}
