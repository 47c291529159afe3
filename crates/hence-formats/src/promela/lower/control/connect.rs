//! Nodes to locations and edges.

use hence_logic::{Span, Term};
use hence_model::{Action, Edge, Location, Mark, Query, Statement};

use super::{Flow, Graph, Kind, NodeId};
use crate::promela::lower::Lowerer;
use crate::promela::lower::steps::Step;
use crate::promela::syntax::{Process, Role};
use crate::promela::{Result, limits};
use crate::spelling;

pub fn connect<'a>(
    lowerer: &mut Lowerer<'a>,
    process: &Process,
    mut flow: Flow<'a>,
) -> Result<Graph> {
    // Every statement is lowered, so that a mistake in one that cannot be reached is reported too.
    let mut steps = Vec::with_capacity(flow.nodes.len());
    for node in &flow.nodes {
        steps.push(match (&node.kind, process.role) {
            (Kind::Simple(statement, scope), Role::Process | Role::Never) => {
                lowerer.context.scope = *scope;
                lowerer.step(statement, node.span)?
            }
            (Kind::Simple(statement, _), _) => lowerer.event(statement, node.span)?,
            (Kind::Declaration(initials), _) => {
                Step { body: lowerer.setup(initials)?, ..Step::SKIP }
            }
            (Kind::End, Role::Process) => Step { action: Action::Exit, ..Step::SKIP },
            (Kind::End, _) => Step { guard: Term::FALSE, ..Step::SKIP },
            _ => Step::SKIP,
        });
    }
    let start = flow.locate(flow.settle(flow.first, false));
    let mut connector = Connector { lowerer, process, flow, steps };
    let mut all_edges = Vec::new();
    let mut count = 0;
    while let Some(&node) = connector.flow.located.get(all_edges.len()) {
        count += all_edges.push_mut(connector.edges_from(node)).len();
        limits::EDGES.check(count, process.name.span)?;
    }
    let mut flow = connector.flow;
    flow.pass_ends_over_joins();
    let locations =
        flow.located.iter().zip(all_edges).map(|(&node, edges)| flow.location(node, edges));
    Ok(Graph { locations: locations.collect(), start })
}

struct Connector<'a, 'b> {
    lowerer: &'b mut Lowerer<'a>,
    process: &'b Process,
    flow: Flow<'a>,
    /// For each node.
    steps: Vec<Step>,
}

impl Flow<'_> {
    /// The statements with which a process that stands at `node` can go on, in the order of the text.
    fn openings(&mut self, node: NodeId) -> Vec<NodeId> {
        let mut openings = Vec::new();
        match self.branches(node) {
            Some(branches) => {
                branches.into_iter().for_each(|branch| self.open(branch, Vec::new(), &mut openings))
            }
            None => openings.push(node),
        }
        openings
    }

    fn branches(&self, node: NodeId) -> Option<Vec<NodeId>> {
        match self[node].kind {
            Kind::Choice(ref options) => Some(options.clone()),
            Kind::Block(body) => Some(vec![body.first]),
            Kind::Unless(first) => Some(vec![first]),
            _ => None,
        }
    }

    /// No process stands at a branch while it chooses, so the marks there go to where it gets next.
    fn open(&mut self, mut branch: NodeId, mut marks: Vec<Mark>, openings: &mut Vec<NodeId>) {
        if matches!(self[branch].kind, Kind::Join) {
            branch = self[branch].next;
        }
        self[branch].received_marks.extend(&marks);
        marks.extend(self[branch].marks.iter().filter(|_| self[branch].d_step.is_none()));
        match self.branches(branch) {
            Some(inner) => {
                inner.into_iter().for_each(|inner| self.open(inner, marks.clone(), openings))
            }
            None => {
                let (target, _) = self.after(branch);
                self[target].received_marks.extend(marks);
                openings.push(branch);
            }
        }
    }

    /// The first nodes of the escapes that can interrupt some of `nodes`, outermost first.
    fn escapes_of(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        let around = |&node: &NodeId| {
            std::iter::successors(self[node].escape, |&inner| self.escapes[inner].outer)
        };
        let mut indices: Vec<usize> = nodes.iter().flat_map(around).collect();
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().map(|index| self.settle(self.escapes[index].first, false)).collect()
    }

    /// An end mark that has come to a join belongs to what follows it.
    fn pass_ends_over_joins(&mut self) {
        for node in self.located.clone() {
            if matches!(self[node].kind, Kind::Join)
                && self[node].received_marks.contains(&Mark::End)
            {
                let (target, _) = self.after(node);
                self[target].received_marks.push(Mark::End);
            }
        }
    }

    /// The statement of a `d_step` that follows `node`, if nothing else leads to it.
    fn sole_follower(&self, node: NodeId) -> Option<NodeId> {
        let mut next = self[node].successor();
        while self[node].d_step.is_some()
            && self[next].d_step.is_some()
            && self[next].labels.is_empty()
        {
            match self[next].kind {
                Kind::Block(body) => next = body.first,
                Kind::Simple(..) | Kind::Declaration(_) if !self[next].is_else() => {
                    return Some(next);
                }
                _ => break,
            }
        }
        None
    }

    fn location(&self, id: NodeId, edges: Vec<Edge>) -> Location {
        let node = &self[id];
        let marked = |mark: &Mark| node.marks.contains(mark) || node.received_marks.contains(mark);
        Location {
            span: node.span,
            labels: node.labels.iter().map(|label| label.text.to_string()).collect(),
            marks: [Mark::End, Mark::Accept, Mark::Progress].into_iter().filter(marked).collect(),
            number: id.index() as i64 + 1,
            indivisible: node.d_step.is_some(),
            edges,
        }
    }
}

impl Connector<'_, '_> {
    fn edges_from(&mut self, node: NodeId) -> Vec<Edge> {
        let openings = self.flow.openings(node);
        let mut edges = Vec::new();
        if self.flow[node].d_step.is_some() {
            self.add_in_order(&openings, &mut edges);
            return edges;
        }
        for escape in self.flow.escapes_of(&openings) {
            let openings = self.flow.openings(escape);
            self.add_rank(&openings, &mut edges);
        }
        self.add_rank(&openings, &mut edges);
        if self.process.deterministic {
            self.forbid_choice(&mut edges);
        }
        edges
    }

    /// Adds edges that are equals among themselves, and yield to all that are there already.
    fn add_rank(&mut self, openings: &[NodeId], edges: &mut Vec<Edge>) {
        let rank = edges.len();
        for &opening in openings {
            let Kind::DStep(body) = self.flow[opening].kind else {
                let yields_to = if self.flow[opening].is_else() { edges.len() } else { rank };
                edges.extend(self.edge(opening, yields_to));
                continue;
            };
            let mut inner = Vec::new();
            self.flow.open(body.first, Vec::new(), &mut inner);
            if edges.len() == rank || self.flow[inner[0]].is_else() {
                self.add_in_order(&inner, edges);
            } else {
                self.add_exclusive(&inner, rank, edges);
            }
        }
    }

    /// Adds edges that each yield to all before them.
    fn add_in_order(&mut self, openings: &[NodeId], edges: &mut Vec<Edge>) {
        for &opening in openings {
            edges.extend(self.edge(opening, edges.len()));
        }
    }

    /// Adds the options of a `d_step`, which yield to each other but not to their earlier equals.
    fn add_exclusive(&mut self, openings: &[NodeId], rank: usize, edges: &mut Vec<Edge>) {
        let mut none_yet = Term::TRUE;
        for &opening in openings {
            let Some(edge) = self.edge(opening, rank) else { continue };
            let enabled = self.enabled(&edge);
            let terms = &mut self.lowerer.program.terms;
            edges.push(Edge { guard: terms.and([none_yet, edge.guard]), ..edge });
            let disabled = terms.not(enabled);
            none_yet = terms.and([none_yet, disabled]);
        }
    }

    /// In a `D_proctype`, an edge that is enabled beside an equal gets a twin that fails.
    fn forbid_choice(&mut self, edges: &mut Vec<Edge>) {
        for index in 1..edges.len() {
            let mut twin = edges[index].clone();
            let equals = edges[..index].iter().filter(|other| other.yields_to == twin.yields_to);
            let rivals: Vec<Term> = equals.map(|other| self.enabled(other)).collect();
            let terms = &mut self.lowerer.program.terms;
            let contested = terms.or(rivals);
            twin.guard = terms.and([twin.guard, contested]);
            twin.text = format!("{} (non-determinism in a D_proctype)", twin.text);
            twin.body.push(Statement::Assert(Term::FALSE));
            edges.extend((contested != Term::FALSE).then_some(twin));
        }
    }

    /// The condition under which an edge can be taken, apart from any handshake.
    fn enabled(&mut self, edge: &Edge) -> Term {
        let ready = match &edge.action {
            Action::Send(send) => {
                let full = self.lowerer.program.terms.apply(Query::Full, [send.channel]);
                self.lowerer.program.terms.not(full)
            }
            Action::Receive(receive) => {
                let found =
                    self.lowerer.would_find(receive.channel, &receive.pattern, receive.anywhere);
                let terms = &mut self.lowerer.program.terms;
                // A rendezvous has no length, and is an error to poll.
                let length = terms.apply(Query::Length, [receive.channel]);
                let waiting = terms.truth(length);
                terms.and([waiting, found])
            }
            Action::Internal | Action::Spawn(_) | Action::Exit => Term::TRUE,
        };
        self.lowerer.program.terms.and([edge.guard, ready])
    }

    /// The edge of a statement, unless it is never enabled. In a `d_step`, the plain assignments
    /// after it are part of it.
    fn edge(&mut self, mut node: NodeId, yields_to: usize) -> Option<Edge> {
        let mut step = self.steps[node.index()].clone();
        if step.guard == Term::FALSE {
            return None;
        }
        let (mut text, mut span) = (self.flow[node].text.to_string(), self.flow[node].span);
        // An assertion stands alone so that a failure points at it, and a send so that it is still
        // an error to go on from a rendezvous.
        let alone = step.asserts() || matches!(step.action, Action::Send(_));
        while let Some(next) = self
            .flow
            .sole_follower(node)
            .filter(|next| !alone && self.steps[next.index()].is_plain())
        {
            step.append(&self.steps[next.index()]);
            text = spelling::one_line(&format!("{text}; {}", self.flow[next].text));
            span = extend(span, self.flow[next].span);
            node = next;
        }
        let (target, keeps_control) = self.flow.after(node);
        let completes = self.process.role == Role::Process && self.flow[target].d_step.is_none();
        if let Some(variable) = self.lowerer.last.filter(|_| completes) {
            let value = self.lowerer.program.terms.apply(Query::Pid, []);
            step.body.push(Statement::Assign { variable, indices: Vec::new(), value });
        }
        let Step { guard, action, body, output } = step;
        let target = self.flow.locate(target);
        Some(Edge { span, text, yields_to, guard, action, body, output, target, keeps_control })
    }
}

/// `span` up to the end of `later`, if they lie in the same text.
fn extend(span: Span, later: Span) -> Span {
    let same_text = (span.file, span.expansion) == (later.file, later.expansion);
    Span { end: if same_text { span.end.max(later.end) } else { span.end }, ..span }
}
