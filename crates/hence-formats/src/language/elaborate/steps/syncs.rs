//! `sync`: actions of several modules that are one step.

use hence_logic::Span;
use hence_logic::fol::Expr;
use hence_model::Strength;
use hence_model::system::{Command, Task, Transition};

use super::composition::{Label, Piece, beside};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, refuse_with, unsupported};
use crate::language::limits;
use crate::language::syntax::parts::Sync;
use crate::language::syntax::{Member, Term, TermKind};

/// The pieces that take an action, each with its label for that, by their positions.
type Offers = Vec<(usize, usize)>;

impl<'a> Elaborator<'a> {
    /// An action that a `sync` names is taken only in one.
    pub(super) fn synchronise(
        &mut self,
        pieces: Vec<Piece>,
        syncs: &[&'a Sync],
    ) -> Result<Vec<Piece>> {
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

    /// The module of an action, and its offers. `None` for one of a shell.
    fn offers(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
        pieces: &[Piece],
    ) -> Result<(usize, Option<Offers>)> {
        let (action, key) = term.split_index();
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
            let message = format!("`{}` has no action `{}`", owner.name.text, name.text);
            return Err(name.not_found(message, actions.map(|it| &*it.name.text)).into());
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
                return refuse_with(span, message, "pass the value as a parameter");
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
