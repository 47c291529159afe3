//! Puts the steps of the modules together: by `sync`, in lockstep in a synchronous system, and otherwise one
//! at a time. The environment then has its share in each.

use hence_logic::fol::{Expr, Exprs};
use hence_model::system::{Command, Failure, Transition};
use indexmap::IndexSet;

use super::commands::Case;
use crate::language::elaborate::values::Value;
use crate::language::elaborate::{Elaborator, Result, refuse};
use crate::language::syntax::Member;

/// A transition without the environment. Its guard may be false.
#[derive(Clone)]
pub struct Piece {
    pub transition: Transition,
    pub failures: Vec<Failure>,
    /// Those that take part. It belongs to the first.
    pub modules: Vec<usize>,
    pub moves: Vec<usize>,
    /// The actions that it takes.
    pub labels: Vec<Label>,
    pub is_urgent: bool,
    /// It only singles out some steps of another piece.
    pub(super) is_repeat: bool,
    pub(super) needs_shell: bool,
}

#[derive(Clone)]
pub struct Label {
    pub module: usize,
    pub action: String,
    /// With the path of its module, and its index.
    pub instance: String,
    pub parameters: Vec<Value>,
}

/// Who takes a transition. Nobody does for the environment.
#[derive(Default)]
pub struct Takers {
    pub modules: Vec<usize>,
    /// It has a partner that is a shell, or lies outside the system in focus.
    pub is_synced: bool,
}

/// The steps of a module with its parts.
struct Behaviour {
    pieces: Vec<Piece>,
    /// It can take a step in which it does nothing.
    may_idle: bool,
}

impl Piece {
    pub fn new(transition: Transition, modules: Vec<usize>) -> Self {
        let (failures, moves, labels, is_urgent, is_repeat, needs_shell) = Default::default();
        Self { transition, failures, modules, moves, labels, is_urgent, is_repeat, needs_shell }
    }
}

impl<'a> Elaborator<'a> {
    /// Makes the transitions, but for those of idling. Returns whether the system may idle.
    pub fn compose(&mut self) -> Result<bool> {
        for module in 0..self.modules.len() {
            if self.modules[module].is_shell
                && let Some(step) = self.within(module, Self::step_of_shell)?
            {
                let (name, span) =
                    (format!("{}.step", self.modules[module].path), self.modules[module].name.span);
                let case = Case { step, text: String::new(), actors: Vec::new() };
                self.within(module, |this| this.add_pieces(&name, span, None, vec![case]))?;
            }
        }
        let mut own = vec![Vec::new(); self.modules.len()];
        std::mem::take(&mut self.pieces).into_iter().for_each(|it| own[it.modules[0]].push(it));
        let Behaviour { pieces, may_idle } = self.behaviour_of(0, &mut own)?;
        let (drafted, mut tasks) = (std::mem::take(&mut self.system.tasks), IndexSet::new());
        let (placement, surely) = (self.placement_in_focus(), &self.focus.subject.placement);
        for Piece {
            mut transition,
            failures,
            modules,
            moves,
            labels,
            mut is_urgent,
            needs_shell,
            ..
        } in pieces
        {
            self.note_failures(failures);
            let (own, at) = (&transition.command, self.system.transitions.len());
            if own.guard == Expr::FALSE {
                continue;
            }
            let has_partner = |synced: &[String]| {
                labels.iter().any(|it| it.module == 0 && synced.contains(&it.action))
            };
            let is_synced = needs_shell || has_partner(&placement.synced);
            if (is_synced || placement.is_blocked) && (is_urgent || transition.task.is_some()) {
                self.wiring.is_widened |= !surely.is_blocked && !has_partner(&surely.synced);
                (transition.task, is_urgent) = (None, false);
            }
            self.enabling.push(Command { assignments: Vec::new(), ..own.clone() });
            transition.command = own.with(self.exprs, &self.environment.command);
            transition.task = transition.task.map(|it| tasks.insert_full(it).0);
            let size = transition.command.choices.len() + transition.command.assignments.len();
            self.spend(size, transition.span.unwrap_or(self.modules[0].name.span))?;
            moves.into_iter().for_each(|it| self.moves[it].transitions.push(at));
            self.dynamics.iter_mut().for_each(|it| it.urgent.extend(is_urgent.then_some(at)));
            self.system.transitions.push(transition);
            self.takers.push(Takers { modules, is_synced });
        }
        self.system.tasks = tasks.into_iter().map(|it| drafted[it].clone()).collect();
        Ok(may_idle || placement.stalls)
    }

    fn behaviour_of(&mut self, module: usize, own: &mut [Vec<Piece>]) -> Result<Behaviour> {
        let (is_synchronous, has_actors) =
            (self.modules[module].is_synchronous(), self.modules[module].has_actors());
        let name = match &*self.modules[module].path {
            "" => self.modules[module].name.text.clone(),
            path => path.into(),
        };
        let mut all = vec![(
            name,
            Behaviour { pieces: std::mem::take(&mut own[module]), may_idle: !has_actors },
        )];
        for part in self.modules[module].children.clone() {
            all.push((self.modules[part].path.clone(), self.behaviour_of(part, own)?));
        }
        let members =
            self.modules[module].members.iter().filter(|_| !self.modules[module].is_shell);
        let syncs = Vec::from_iter(
            members.filter_map(|it| if let Member::Sync(sync) = it { Some(sync) } else { None }),
        );
        if !is_synchronous {
            let pieces = all.into_iter().flat_map(|it| it.1.pieces).collect();
            return Ok(Behaviour {
                pieces: self.within(module, |this| this.synchronise(pieces, &syncs))?,
                may_idle: true,
            });
        } else if let Some(sync) = syncs.first() {
            return refuse(sync.span, "the parts of a synchronous system step together already");
        }
        all.retain(|it| !it.1.may_idle || !it.1.pieces.is_empty());
        Ok(match all.len() {
            0 | 1 => all.pop().map_or(Behaviour { pieces: Vec::new(), may_idle: true }, |it| it.1),
            _ => self.within(module, |this| this.in_lockstep(all))?,
        })
    }

    /// See `hence_model::system::product`.
    fn in_lockstep(&mut self, all: Vec<(String, Behaviour)>) -> Result<Behaviour> {
        let (exprs, idle, span) =
            (self.exprs, Transition::idle(), self.modules[self.module].name.span);
        let any = |(name, own): &(String, Behaviour)| {
            let steps = own.pieces.iter().filter(|it| !it.is_repeat).map(|it| &it.transition);
            let steps = own
                .may_idle
                .then_some(&idle)
                .into_iter()
                .chain(steps.filter(|it| it.command.guard != Expr::FALSE));
            self.system.any_of(name, &Vec::from_iter(steps))
        };
        let (commands, idles): (Vec<Command>, Vec<Expr>) = all.iter().map(any).unzip();
        let but = |left_out: Option<usize>| {
            let others = commands.iter().enumerate().filter(|it| Some(it.0) != left_out);
            others.fold(Command::guarded(Expr::TRUE), |all, it| all.with(exprs, it.1))
        };
        let (may_idle, mut command) = (all.iter().all(|it| it.1.may_idle), but(None));
        if may_idle {
            command.guard = exprs.and([command.guard, exprs.not(exprs.and(idles))]);
        }
        let modules = IndexSet::<usize>::from_iter(
            [self.module]
                .into_iter()
                .chain(all.iter().flat_map(|it| &it.1.pieces).flat_map(|it| it.modules.clone())),
        );
        let (modules, size) =
            (Vec::from_iter(modules), command.choices.len() + command.assignments.len());
        let whole = Transition {
            name: self.qualified("step"),
            span: Some(span),
            command,
            ..Transition::idle()
        };
        let mut pieces = vec![Piece::new(whole, modules.clone())];
        for (at, (_, own)) in all.into_iter().enumerate() {
            self.spend(size * commands.len().min(size), span)?;
            let others = but(Some(at));
            for mut piece in own.pieces {
                self.spend(size * (1 + piece.failures.len()), span)?;
                pieces[0].failures.extend(
                    std::mem::take(&mut piece.failures)
                        .into_iter()
                        .map(|it| beside(exprs, it, &others)),
                );
                // A formula can ask for any statement of a process.
                if piece.transition.task.is_some()
                    || piece.is_urgent
                    || piece.labels.is_empty() && !piece.moves.is_empty()
                {
                    let command = piece.transition.command.with(exprs, &others);
                    let transition = Transition { command, actors: Vec::new(), ..piece.transition };
                    pieces.push(Piece {
                        transition,
                        modules: modules.clone(),
                        labels: Vec::new(),
                        is_repeat: true,
                        ..piece
                    });
                }
            }
        }
        Ok(Behaviour { pieces, may_idle })
    }
}

/// `failure` in a step that the `others` must be able to take.
pub(super) fn beside(exprs: &Exprs, failure: Failure, others: &Command) -> Failure {
    Failure {
        command: Command { assignments: Vec::new(), ..failure.command.with(exprs, others) },
        ..failure
    }
}
