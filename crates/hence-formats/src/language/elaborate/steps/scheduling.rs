//! The transitions of processes: one task for each statement, and for each pair of statements that
//! can meet in a rendezvous.

use std::ops::Range;
use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::Expr;
use hence_model::Strength;

use super::actions::{Index, Instance};
use super::channels::Port;
use super::commands::Case;
use super::control::{Control, Edge, EdgeKind, NodeId};
use super::moves::Mover;
use crate::language::elaborate::values::Value;
use crate::language::elaborate::{Elaborator, Result, Scope};
use crate::language::limits;
use crate::language::syntax::StatementKind;
use crate::spelling;

/// One statement of one process.
#[derive(Clone)]
struct Turn<'a> {
    process: usize,
    instance: Instance,
    control: Rc<Control<'a>>,
    edge: usize,
}

/// A process that takes part in the current step.
struct Actor<'a> {
    index: Option<Value>,
    scope: Scope<'a>,
}

impl<'a> Turn<'a> {
    fn edge(&self) -> &Edge<'a> {
        &self.control.edges[self.edge]
    }

    fn thread(&self) -> usize {
        self.control.nodes[self.edge().from].thread
    }

    fn name(&self) -> String {
        format!("{}.{}", self.instance.name, self.control.nodes[self.edge().from].name)
    }

    /// The values of the counter at which it can be taken.
    fn origins(&self) -> Vec<usize> {
        self.control.before(self.edge().from).collect()
    }

    fn urgency(&self) -> Option<Span> {
        self.control.urgency(self.edge().from)
    }

    fn fairness(&self) -> Option<Strength> {
        use StatementKind::*;
        match self.edge().statement.kind {
            Noncritical => None,
            Request(_) | Send { .. } | Receive { .. } => Some(Strength::Strong),
            _ => Some(Strength::Weak),
        }
    }
}

impl<'a> Elaborator<'a> {
    pub fn run_processes(&mut self) -> Result<()> {
        let mut offers = Vec::new();
        for process in 0..self.processes.len() {
            let own = &self.processes[process];
            let control = own.control.clone();
            for instance in self.instances_of(&own.name, own.family.as_deref()) {
                for edge in 0..control.edges.len() {
                    let turn = Turn {
                        process,
                        instance: instance.clone(),
                        control: control.clone(),
                        edge,
                    };
                    let port = self.as_process(&turn, |this| this.take_turn(&turn))?;
                    offers.extend(port.map(|port| (turn, port)));
                }
            }
        }
        let is_send = |offer: &(Turn, Port)| {
            matches!(offer.0.edge().statement.kind, StatementKind::Send { .. })
        };
        let (sends, receives): (Vec<_>, Vec<_>) = offers.into_iter().partition(is_send);
        let mut pairs = Vec::new();
        for (sender, from) in &sends {
            self.spend(receives.len(), sender.edge().statement.span)?;
            for (receiver, to) in
                receives.iter().filter(|it| it.1.place.variable == from.place.variable)
            {
                if self.same_cells(&from.place.keys(), &to.place.keys()) != Expr::FALSE {
                    pairs.push((sender, receiver));
                }
            }
            limits::TRANSITIONS.check(pairs.len(), sender.edge().statement.span)?;
        }
        pairs.into_iter().try_for_each(|(sender, receiver)| {
            self.as_process(sender, |this| this.rendezvous(sender, receiver))
        })
    }

    fn as_process<T>(&mut self, turn: &Turn, build: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.processes[turn.process].module, build)
    }

    fn note_turn(&mut self, turn: &Turn, first_choice: usize, pieces: Range<usize>) {
        let mover = Mover::Statement(turn.process, turn.edge().from);
        self.note_move(mover, turn.instance.index.clone(), first_choice, pieces);
    }

    /// Returns the channel of a statement that needs a partner.
    fn take_turn(&mut self, turn: &Turn<'a>) -> Result<Option<Port>> {
        let (edge, mut cases, mut offer) = (turn.edge(), Vec::new(), None);
        let outcomes: &[bool] =
            if matches!(edge.kind, EdgeKind::Test(..)) { &[true, false] } else { &[true] };
        // A statement that is never reached is still read, for its mistakes.
        let origins = turn.origins();
        for origin in origins.iter().copied().map(Some).chain(origins.is_empty().then_some(None)) {
            for &outcome in outcomes {
                let (port, step) = self.new_step(|this| {
                    let actor = this.enter(turn, origin);
                    this.nested(edge.statement.span, |this| {
                        this.unprimed(|this| this.follow(turn, &actor, outcome))
                    })
                })?;
                offer = port;
                let actors =
                    origin.and_then(|origin| self.actor(turn, origin)).into_iter().collect();
                cases.push(Case { step, text: self.edge_text(edge, outcome), actors });
            }
        }
        let task = turn.fairness().map(|strength| turn.instance.task(&turn.name(), strength));
        let span =
            if let EdgeKind::Test(test, _) = edge.kind { test.span } else { edge.statement.span };
        let pieces = self.add_pieces(&turn.name(), span, task, cases)?;
        self.urge(turn.urgency(), pieces.clone())?;
        self.note_turn(turn, 0, pieces);
        Ok(offer)
    }

    fn enter(&mut self, turn: &Turn<'a>, origin: Option<usize>) -> Actor<'a> {
        let exprs = self.exprs;
        let index =
            self.index_of(&turn.instance, self.processes[turn.process].syntax.index.as_ref());
        let counter = self
            .read(self.processes[turn.process].counters[turn.thread()], index.as_ref())
            .cells[0];
        self.wait_for(origin.map_or(Expr::FALSE, |origin| exprs.equal(counter, exprs.int(origin))));
        Actor { scope: self.process_scope(turn.process, index.as_ref()), index }
    }

    fn follow(
        &mut self,
        turn: &Turn<'a>,
        actor: &Actor<'a>,
        outcome: bool,
    ) -> Result<Option<Port>> {
        let (edge, threads, scope) = (turn.edge(), &turn.control.threads, &actor.scope);
        let (mut to, mut offer) = (edge.to, None);
        match (&edge.kind, &edge.statement.kind) {
            (&EdgeKind::Test(test, otherwise), _) => {
                let test = self.condition(test, scope)?;
                self.wait_for(if outcome { test } else { self.exprs.not(test) });
                to = if outcome { to } else { otherwise };
            }
            (EdgeKind::Fork(branches), _) => {
                branches.iter().for_each(|&it| self.go_to(turn, actor, threads[it].entry))
            }
            (EdgeKind::Join(branches), _) => {
                for &branch in branches {
                    let has_ended =
                        self.stands_before(turn.process, actor.index.as_ref(), threads[branch].end);
                    self.wait_for(has_ended);
                }
            }
            (_, StatementKind::Noncritical) => {}
            (_, StatementKind::Send { channel, .. } | StatementKind::Receive { channel, .. }) => {
                let port = self.port(channel, scope)?;
                self.transfer(&port, edge.statement, scope)?;
                offer = port.is_rendezvous().then_some(port);
            }
            _ => self.run(edge.statement, scope)?,
        }
        self.go_to(turn, actor, to);
        Ok(offer)
    }

    fn go_to(&mut self, turn: &Turn, actor: &Actor, node: NodeId) {
        let node = &turn.control.nodes[node];
        let number = self.exprs.int(node.number.expect("an edge leads here"));
        self.write(
            self.processes[turn.process].counters[node.thread],
            actor.index.as_ref(),
            &[number],
        );
    }

    fn rendezvous(&mut self, sender: &Turn<'a>, receiver: &Turn<'a>) -> Result<()> {
        let (send, mut cases) = (sender.edge().statement, Vec::new());
        let text = format!(
            "{} / {}",
            self.edge_text(sender.edge(), true),
            self.edge_text(receiver.edge(), true)
        );
        for from in sender.origins() {
            for to in receiver.origins() {
                let ((), step) = self.new_step(|this| this.meet((sender, from), (receiver, to)))?;
                let actors =
                    self.actor(sender, from).into_iter().chain(self.actor(receiver, to)).collect();
                cases.push(Case { step, text: text.clone(), actors });
            }
        }
        let name = format!("{}+{}", sender.name(), receiver.name());
        let mut task = sender.instance.task(&name, Strength::Strong);
        task.indices += receiver.instance.choices();
        let pieces = self.add_pieces(&name, send.span, Some(task), cases)?;
        self.urge(sender.urgency().or(receiver.urgency()), pieces.clone())?;
        let partner = self.processes[receiver.process].module;
        self.pieces[pieces.clone()].iter_mut().for_each(|piece| piece.modules.push(partner));
        self.note_turn(sender, 0, pieces.clone());
        self.note_turn(receiver, sender.instance.choices(), pieces);
        Ok(())
    }

    fn meet(
        &mut self,
        (sender, from): (&Turn<'a>, usize),
        (receiver, to): (&Turn<'a>, usize),
    ) -> Result<()> {
        let (
            StatementKind::Send { channel: outlet, message },
            StatementKind::Receive { channel: inlet, target },
        ) = (&sender.edge().statement.kind, &receiver.edge().statement.kind)
        else {
            unreachable!("a send meets a receive")
        };
        let (exprs, giver, taker) =
            (self.exprs, self.enter(sender, Some(from)), self.enter(receiver, Some(to)));
        if (sender.process, sender.thread()) == (receiver.process, receiver.thread()) {
            let indices = giver.index.as_ref().zip(taker.index.as_ref());
            self.wait_for(
                indices
                    .map_or(Expr::FALSE, |(a, b)| exprs.not(self.same_cells(&a.cells, &b.cells))),
            );
        }
        let outlet = self.port(outlet, &giver.scope)?;
        let inlet = self.as_process(receiver, |this| this.port(inlet, &taker.scope))?;
        self.wait_for(self.same_cells(&outlet.place.keys(), &inlet.place.keys()));
        let ty = &outlet.channel.message;
        let message = Value::new(ty.clone(), self.typed(message, &giver.scope, ty)?);
        let is_lost = self.is_lost(&outlet.channel);
        self.run_if(exprs.not(is_lost), |this| {
            this.as_process(receiver, |this| this.deliver(&message, target, &taker.scope))?;
            this.go_to(receiver, &taker, receiver.edge().to);
            Ok(())
        })?;
        self.go_to(sender, &giver, sender.edge().to);
        Ok(())
    }

    /// See [`hence_model::system::Transition::actors`].
    fn actor(&self, turn: &Turn, origin: usize) -> Option<(usize, usize)> {
        let place = match turn.instance.index {
            Index::None => 0,
            Index::Fixed(_, place) => place,
            Index::Open(_) => return None,
        };
        let first = self.processes[turn.process].first_actor;
        Some((first + place * turn.control.threads.len() + turn.thread(), origin))
    }

    fn edge_text(&self, edge: &Edge, outcome: bool) -> String {
        let text = |span| spelling::one_line(self.sources.text(span));
        match edge.kind {
            EdgeKind::Plain => text(edge.statement.span),
            EdgeKind::Test(test, _) if outcome => text(test.span),
            EdgeKind::Test(test, _) => format!("!({})", text(test.span)),
            EdgeKind::Fork(_) => "parallel".into(),
            EdgeKind::Join(_) => "end of parallel".into(),
        }
    }
}
