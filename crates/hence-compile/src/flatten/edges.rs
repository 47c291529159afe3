//! Edges, as commands. An edge gives one command for each way to take it, after one that is enabled
//! where even asking whether the edge can be taken is a run-time error.

use hence_logic::Term;
use hence_model::{Action, Edge, Mark, Query};
use smallvec::{SmallVec, smallvec};

use super::handshake::Listener;
use super::query::Frame;
use super::statements::Body;
use super::{Flattener, Priorities};
use crate::network::{Check, Command, Crossing, PointId, Read, Role, SeatId, Update};

/// An edge of one seat.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub seat: SeatId,
    pub point: PointId,
    pub rank: usize,
    pub edge: &'a Edge,
}

/// One way to take an edge, given that its guard holds.
pub(super) struct Way<'a> {
    pub condition: Term,
    pub body: Body,
    pub jumps: SmallVec<[(PointId, PointId); 2]>,
    pub next: Option<PointId>,
    pub partner: Option<Site<'a>>,
    pub role: Role,
}

impl Way<'_> {
    pub fn when(condition: Term) -> Self {
        Self {
            condition,
            body: Body::default(),
            jumps: smallvec![],
            next: None,
            partner: None,
            role: Role::Plain,
        }
    }

    /// A way that always fails a check.
    pub fn failing(site: Site, condition: Term, check: Check) -> Self {
        let mut way = Self::when(condition);
        way.body.check(check, Term::FALSE);
        way.jumps.push((site.point, site.point));
        way
    }
}

impl<'a> Flattener<'a> {
    /// The edges that leave a point.
    pub(super) fn sites(&self, point: PointId) -> Vec<Site<'a>> {
        let (Some(seat), Some((template, location))) =
            (self.network.point(point).seat, self.network.location(point))
        else {
            return Vec::new();
        };
        let edges = self.program.template(template).location(location).edges.iter().enumerate();
        edges.map(|(rank, edge)| Site { seat, point, rank, edge }).collect()
    }

    /// Whether `provided` lets a process move from here, and whether asking that is an error.
    pub(super) fn provided(&mut self, site: Site) -> (Term, Term) {
        let template = self.program.template(self.network.seats[site.seat.index()].template);
        if self.network.point(site.point).indivisible || self.is_observer(site.point) {
            return (Term::TRUE, Term::FALSE);
        }
        let provided = self.value(&Frame::of(site.seat), template.provided);
        (self.terms().and([provided.defined, provided.term]), self.terms().not(provided.defined))
    }

    /// Fills in a point, and returns how many commands it got.
    pub(super) fn add_commands(&mut self, point: PointId, listeners: &[Listener<'a>]) -> usize {
        if self.is_violation(point) {
            self.add_watch(point, Term::TRUE, vec![Update::Check(Check::Assert, Term::FALSE)]);
            return 1;
        }
        let sites = self.sites(point);
        let Some(&first) = sites.first() else { return 0 };
        let (provided, broken) = self.provided(first);
        let sound = self.terms().not(broken);
        let mut commands = Vec::new();
        for site in sites {
            let guard = self.value(&Frame::of(site.seat), site.edge.guard);
            let (ways, faulty) = self.ways(site, listeners);
            let terms = self.terms();
            let open = terms.and([sound, guard.defined, guard.term]);
            let faults = [terms.not(guard.defined), terms.and([open, faulty])];
            let faulty = terms.or(faults.into_iter().chain((site.rank == 0).then_some(broken)));
            commands.extend(self.command(
                site,
                Term::TRUE,
                Way::failing(site, faulty, Check::Require),
            ));
            commands.extend(ways.into_iter().filter_map(|way| self.command(site, open, way)));
        }
        let (provided, unrivalled) = (self.terms().or([provided, broken]), self.unrivalled(point));
        let point = &mut self.network.points[point.index()];
        (point.provided, point.unrivalled, point.commands) = (provided, unrivalled, commands);
        point.commands.len()
    }

    /// The ways to take an edge, and when trying to is an error.
    fn ways(&mut self, site: Site<'a>, listeners: &[Listener<'a>]) -> (Vec<Way<'a>>, Term) {
        match &site.edge.action {
            Action::Internal => {
                let mut way = Way::when(Term::TRUE);
                self.cross(&mut way, site, Vec::new());
                (vec![way], Term::FALSE)
            }
            Action::Send(send) => self.send(site, send, listeners),
            Action::Receive(receive) => self.receive(site, receive),
            Action::Spawn(spawn) => (self.spawn(site, spawn), Term::FALSE),
            Action::Exit => (vec![self.exit(site)], Term::FALSE),
        }
    }

    /// Runs the body of an edge and moves to its target.
    pub(super) fn cross(&mut self, way: &mut Way, site: Site, message: Vec<Term>) {
        self.run(&mut way.body, &mut Frame { message, ..Frame::of(site.seat) }, &site.edge.body);
        let target = self.point_of(site.seat, site.edge.target);
        if self.is_violation(target) {
            way.body.check(Check::Assert, Term::FALSE);
        }
        way.body.updates.push(Update::Jump(target));
        way.jumps.push((site.point, target));
        way.next =
            (site.edge.keeps_control || self.network.point(target).indivisible).then_some(target);
    }

    fn command(&mut self, site: Site, open: Term, way: Way) -> Option<Command> {
        let guard = self.terms().and([open, way.condition]);
        let side = |site: Site| (site.point, site.rank);
        (guard != Term::FALSE).then(|| Command {
            rank: site.rank,
            yields_to: site.edge.yields_to,
            partner: way.partner.map(|partner| partner.point),
            guard,
            updates: way.body.updates,
            jumps: way.jumps,
            next: way.next,
            moves: smallvec![Crossing { actor: side(site), partner: way.partner.map(side) }],
            tasks: smallvec![],
            role: way.role,
            number: 0,
        })
    }

    /// The role, unless the edge asks other questions about channels or about who exists.
    pub(super) fn role(&self, site: Site, role: Option<Role>) -> Role {
        let template = self.program.template(self.network.seats[site.seat.index()].template);
        let mut asks = false;
        self.program.terms.visit_symbols(
            site.edge.terms().chain([template.provided]),
            |query, _| {
                asks |= !matches!(query, Query::Read(_) | Query::Field(_) | Query::Pid);
            },
        );
        role.filter(|_| !asks).unwrap_or(Role::Plain)
    }

    fn is_observer(&self, point: PointId) -> bool {
        self.network.point(point).slot >= self.processes
    }

    /// Whether this is an end of the observer.
    fn is_violation(&self, point: PointId) -> bool {
        let ends = |(template, location)| {
            self.program.template(template).location(location).marks.contains(&Mark::End)
        };
        self.is_observer(point) && self.network.location(point).is_some_and(ends)
    }

    fn unrivalled(&mut self, id: PointId) -> Term {
        let point = self.network.point(id);
        let own = point.slot;
        if point.indivisible
            || self.is_observer(id)
            || matches!(self.priorities, Priorities::Equal(_))
        {
            return Term::TRUE;
        }
        let priority = |this: &mut Self, slot: usize| {
            let pid = this.terms().int(slot as i64);
            this.priority(pid)
        };
        let mut rivals = Vec::new();
        for slot in (0..self.processes).filter(|&slot| slot != own) {
            let (mine, theirs) = (priority(self, own), priority(self, slot));
            let conditions = [
                self.terms().less(mine, theirs),
                self.read(Read::Enabled { slot, provided: true }),
            ];
            rivals.push(self.terms().and(conditions));
        }
        let outranked = self.terms().or(rivals);
        self.terms().not(outranked)
    }
}
