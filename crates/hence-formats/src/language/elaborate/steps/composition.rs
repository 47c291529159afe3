//! Puts the steps of the modules together: by `sync`, in lockstep in a synchronous system, and otherwise one
//! at a time. The environment then has its share in each.

use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Span};
use hence_model::Strength;
use hence_model::system::{Command, Failure, Task, Transition};
use indexmap::IndexSet;

use super::commands::Case;
use crate::language::elaborate::values::Value;
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, unsupported};
use crate::language::limits;
use crate::language::syntax::parts::Sync;
use crate::language::syntax::{Member, Term, TermKind};
use crate::spelling;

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

    /// An action that a `sync` names is taken only in one.
    fn synchronise(&mut self, pieces: Vec<Piece>, syncs: &[&'a Sync]) -> Result<Vec<Piece>> {
        let (mut joint, mut is_synced) = (Vec::new(), vec![false; pieces.len()]);
        for sync in syncs {
            for (_, scope) in self.each_index("", sync.index.as_ref())? {
                let (mut ways, mut modules) = (vec![Vec::new()], Vec::new());
                for action in &sync.actions {
                    let (module, offers) = self.offers(action, &scope, &pieces)?;
                    if modules.contains(&module) {
                        return refuse(
                            action.span,
                            "a `sync` can have only one action of each part",
                        );
                    }
                    modules.push(module);
                    offers.iter().flatten().for_each(|it| is_synced[it.0] = true);
                    let Some(offers) = offers else { continue };
                    limits::TRANSITIONS
                        .check(joint.len() + ways.len() * offers.len(), sync.span)?;
                    let longer = |way: &Vec<(usize, usize)>| {
                        Vec::from_iter(offers.iter().map(|&it| [&way[..], &[it]].concat()))
                    };
                    ways = ways.iter().flat_map(longer).collect();
                }
                for way in ways.into_iter().filter(|it| !it.is_empty()) {
                    let partners = Vec::from_iter(
                        way.iter().map(|it| (&pieces[it.0], &pieces[it.0].labels[it.1])),
                    );
                    joint.push(self.joint_step(&partners, &modules, sync.span)?);
                }
            }
        }
        let alone = pieces.into_iter().zip(is_synced).filter(|it| !it.1).map(|it| it.0);
        Ok(alone.chain(joint).collect())
    }

    /// The module of an action, and the pieces and labels that it has. `None` for one of a shell.
    fn offers(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
        pieces: &[Piece],
    ) -> Result<(usize, Option<Vec<(usize, usize)>>)> {
        let (action, key) = if let TermKind::Index(action, key) = &*term.kind {
            (action, Some(key))
        } else {
            (term, None)
        };
        let (module, name) = match &*action.kind {
            TermKind::Name(name) => (self.module, name),
            TermKind::Field(owner, name) if let [part] = self.direct_parts(owner, scope)?[..] => {
                (part, name)
            }
            _ => {
                return refuse(
                    term.span,
                    "expected an action, or that of one part, as in `a.send`",
                );
            }
        };
        let owner = &self.modules[module];
        let actions = owner
            .members
            .iter()
            .filter_map(|it| if let Member::Action(own) = it { Some(own) } else { None });
        let Some(action) = actions.clone().find(|it| it.name.text == name.text) else {
            let error = Diagnostic::at(
                name.span,
                format!("`{}` has no action `{}`", owner.name.text, name.text),
            );
            return Err(
                spelling::suggest(error, &name.text, actions.map(|it| &*it.name.text)).into()
            );
        };
        if owner.is_synchronous() && owner.parts().next().is_some() {
            return refuse(
                term.span,
                "this action is in step with the parts of its system already",
            );
        } else if owner.is_shell {
            if !self.within(module, |this| this.aliases()).is_empty() {
                return unsupported(
                    term.span,
                    "a part with shared ports and a `sync` cannot be taken on its own",
                );
            }
            return Ok((module, None));
        }
        let mut instance = self.within(module, |this| this.qualified(&name.text));
        match (self.within(module, |this| this.family(action.index.as_ref()))?, key) {
            (None, None) => {}
            (Some(family), Some(key)) => {
                let cells = self.apart(|this| this.key(&family.key, key, scope))?.0;
                if family.keys.as_ref().is_none_or(|keys| !keys.contains(&cells)) {
                    return refuse(
                        key.span,
                        "expected one fixed index, of an array that has a fixed size",
                    );
                }
                instance += &self.subscript(&family.key, &cells);
            }
            (Some(_), None) => {
                return refuse(
                    name.span,
                    format!("`{0}` is an array of actions; say which, as in `{0}[i]`", name.text),
                );
            }
            (None, Some(key)) => {
                return refuse(key.span, format!("`{}` takes no index", name.text));
            }
        }
        let label = |piece: &Piece| piece.labels.iter().position(|it| it.instance == instance);
        Ok((
            module,
            Some(pieces.iter().enumerate().filter_map(|(at, it)| Some((at, label(it)?))).collect()),
        ))
    }

    /// One step of all `partners`. If there are more `modules`, the others are shells, which may refuse.
    fn joint_step(
        &mut self,
        partners: &[(&Piece, &Label)],
        modules: &[usize],
        span: Span,
    ) -> Result<Piece> {
        let (exprs, is_complete) = (self.exprs, partners.len() == modules.len());
        let agreement = Command::guarded(self.agreement(partners, span)?);
        for &module in modules.iter().filter(|&&it| it != self.module).collect::<Vec<_>>() {
            let shared = self.within(module, |this| {
                Vec::from_iter(
                    this.aliases().into_iter().flat_map(|it| this.read(it.1, it.2.as_ref()).cells),
                )
            });
            let (shared, others) =
                (exprs.free_variables(shared), partners.iter().filter(|it| it.1.module != module));
            let mut written = others
                .flat_map(|it| &it.0.transition.command.assignments)
                .map(|it| self.system.variable(it.0).symbol);
            if let Some(cell) = written.find(|it| shared.contains(it)) {
                let message = format!(
                    "a partner of `{}` changes `{}`, which that part shares",
                    self.modules[module].path,
                    exprs.name(cell)
                );
                return Err(Diagnostic::at(span, message)
                    .with_help("pass the value as a parameter")
                    .into());
            }
        }
        let but = |left_out: Option<usize>| {
            let others = partners.iter().enumerate().filter(|it| Some(it.0) != left_out);
            others
                .fold(Command::guarded(Expr::TRUE), |all, it| {
                    all.with(exprs, &it.1.0.transition.command)
                })
                .with(exprs, &agreement)
        };
        let each = |word: fn(&Transition) -> &str| {
            partners.iter().map(move |it| word(&it.0.transition)).filter(|it| !it.is_empty())
        };
        let (name, text) = (
            Vec::from_iter(each(|it| &it.name)).join("+"),
            Vec::from_iter(each(|it| &it.text)).join(" / "),
        );
        let strengths: Option<Vec<Strength>> = partners
            .iter()
            .map(|it| Some(self.system.tasks[it.0.transition.task?].strength))
            .collect();
        let task = strengths.map(|all| {
            let weakest =
                if all.contains(&Strength::Weak) { Strength::Weak } else { Strength::Strong };
            self.system.tasks.push(Task::new(name.clone(), weakest));
            self.system.tasks.len() - 1
        });
        let transition = Transition {
            name,
            text,
            span: Some(span),
            command: but(None),
            actors: Vec::new(),
            task,
        };
        let mut joint = Piece { needs_shell: !is_complete, ..Piece::new(transition, Vec::new()) };
        for (at, (piece, _)) in partners.iter().enumerate() {
            joint
                .failures
                .extend(piece.failures.iter().map(|it| beside(exprs, it.clone(), &but(Some(at)))));
            joint.modules.extend(&piece.modules);
            joint.moves.extend(&piece.moves);
            joint.labels.extend_from_slice(&piece.labels);
            joint.is_urgent |= piece.is_urgent;
        }
        self.spend(joint.labels.len() * (1 + joint.failures.len()), span)?;
        Ok(joint)
    }

    /// That the actions which have parameters have the same values for them.
    fn agreement(&mut self, partners: &[(&Piece, &Label)], span: Span) -> Result<Expr> {
        let labels =
            Vec::from_iter(partners.iter().map(|it| it.1).filter(|it| !it.parameters.is_empty()));
        let mut equations = Vec::new();
        for pair in labels.windows(2) {
            if pair[0].parameters.len() != pair[1].parameters.len() {
                return refuse(
                    span,
                    format!(
                        "`{}` and `{}` have different numbers of parameters",
                        pair[0].instance, pair[1].instance
                    ),
                );
            }
            for (a, b) in pair[0].parameters.iter().zip(&pair[1].parameters) {
                let (ty, a, b) = self.unify(a, b, span)?;
                equations.push(self.equal(&ty, &a, &b));
            }
        }
        Ok(self.exprs.and(equations))
    }
}

/// `failure` in a step that the `others` must be able to take.
fn beside(exprs: &hence_logic::fol::Exprs, failure: Failure, others: &Command) -> Failure {
    Failure {
        command: Command { assignments: Vec::new(), ..failure.command.with(exprs, others) },
        ..failure
    }
}
