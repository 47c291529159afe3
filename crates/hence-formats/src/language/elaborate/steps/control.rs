//! The control-flow graph of a process.
//!
//! Each branch of a `parallel` is a *thread* with a counter of its own, which rests at its end while
//! the branch does not run. The first statement of a branch of a `select` has a location of its
//! own, since a loop may come back to it, and can be taken from that of the `select` too.

use hence_logic::{Sources, Span};
use hence_model::system::Location;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::elaborate::names::declared_twice;
use crate::language::elaborate::{Result, refuse_with};
use crate::language::syntax::{Process, Statement, StatementKind, Term};
use crate::spelling;

/// An index into [`Control::nodes`].
pub type NodeId = usize;

#[derive(Default)]
pub struct Control<'a> {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge<'a>>,
    /// The first is the body of the process.
    pub threads: Vec<Thread>,
    pub labels: FxHashMap<&'a str, NodeId>,
}

pub struct Node {
    pub thread: usize,
    pub name: String,
    span: Option<Span>,
    /// The `select` of which it starts a branch.
    select: Option<NodeId>,
    /// Where a statement that starts here says `urgent`.
    urgency: Option<Span>,
    /// The value of the counter. `None` if nothing leads here.
    pub number: Option<usize>,
}

pub struct Thread {
    pub entry: NodeId,
    pub end: NodeId,
    pub locations: Vec<Location>,
}

pub struct Edge<'a> {
    pub from: NodeId,
    pub to: NodeId,
    pub statement: &'a Statement,
    pub kind: EdgeKind<'a>,
}

pub enum EdgeKind<'a> {
    Plain,
    /// It leads elsewhere if the test is false.
    Test(&'a Term, NodeId),
    /// Starts these threads.
    Fork(Vec<usize>),
    /// Waits for them.
    Join(Vec<usize>),
}

impl<'a> Control<'a> {
    pub fn of(process: &'a Process, sources: &Sources) -> Result<Self> {
        let mut control = Self::default();
        control.thread(&process.body)?;
        control.labels.insert("end", control.threads[0].end);
        control.name_nodes(sources);
        control.number_nodes();
        Ok(control)
    }

    /// The nodes at which control stands before `node`, with their numbers.
    pub fn before(&self, node: NodeId) -> impl Iterator<Item = usize> {
        self.with_selects(node).filter_map(|it| self.nodes[it].number)
    }

    /// Whether the statement at `first` is the one at `whole`, or starts a branch of it.
    pub fn starts(&self, whole: NodeId, first: NodeId) -> bool {
        self.with_selects(first).any(|node| node == whole)
    }

    /// Where the statement at `node`, or a `select` that it starts, says `urgent`.
    pub fn urgency(&self, node: NodeId) -> Option<Span> {
        self.with_selects(node).find_map(|it| self.nodes[it].urgency)
    }

    fn with_selects(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&it| self.nodes[it].select)
    }

    fn node(&mut self, thread: usize, select: Option<NodeId>) -> NodeId {
        let (name, span, urgency, number) = Default::default();
        self.nodes.push(Node { thread, name, span, select, urgency, number });
        self.nodes.len() - 1
    }

    fn thread(&mut self, body: &'a [Statement]) -> Result<usize> {
        let thread = self.threads.len();
        let end = self.node(thread, None);
        self.threads.push(Thread { entry: end, end, locations: Vec::new() });
        self.threads[thread].entry = self.leading_to(end, body)?;
        Ok(thread)
    }

    /// Returns where `block` starts.
    fn leading_to(&mut self, exit: NodeId, block: &'a [Statement]) -> Result<NodeId> {
        let entry = if block.is_empty() { exit } else { self.node(self.nodes[exit].thread, None) };
        self.block(block, entry, exit)?;
        Ok(entry)
    }

    fn block(&mut self, block: &'a [Statement], mut from: NodeId, exit: NodeId) -> Result<()> {
        for (at, statement) in block.iter().enumerate() {
            let to =
                if at + 1 == block.len() { exit } else { self.node(self.nodes[from].thread, None) };
            self.statement(statement, from, to)?;
            from = to;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement, from: NodeId, to: NodeId) -> Result<()> {
        self.label(statement, from)?;
        self.nodes[from].urgency = self.nodes[from].urgency.or(statement.urgency);
        let thread = self.nodes[from].thread;
        let (to, kind) = match &statement.kind {
            StatementKind::Loop(body) => return self.block(body, from, from),
            StatementKind::Select(branches) => {
                return branches.iter().try_for_each(|branch| {
                    let entry = self.node(thread, Some(from));
                    self.block(branch, entry, to)
                });
            }
            StatementKind::If(test, then, otherwise) => {
                (self.leading_to(to, then)?, EdgeKind::Test(test, self.leading_to(to, otherwise)?))
            }
            StatementKind::While(test, body) => {
                (self.leading_to(from, body)?, EdgeKind::Test(test, to))
            }
            StatementKind::Parallel(branches) => {
                let threads = branches
                    .iter()
                    .map(|branch| self.thread(branch))
                    .collect::<Result<Vec<_>>>()?;
                let join = self.node(thread, None);
                self.nodes[join].span =
                    Some(Span { start: statement.span.end - 1, ..statement.span });
                self.edges.push(Edge {
                    from: join,
                    to,
                    statement,
                    kind: EdgeKind::Join(threads.clone()),
                });
                (join, EdgeKind::Fork(threads))
            }
            _ => (to, EdgeKind::Plain),
        };
        self.edges.push(Edge { from, to, statement, kind });
        Ok(())
    }

    fn label(&mut self, statement: &'a Statement, at: NodeId) -> Result<()> {
        self.nodes[at].span = Some(statement.span);
        for label in &statement.labels {
            if label.text == "end" {
                return refuse_with(
                    label.span,
                    "`end` is where a process has finished",
                    "give this statement another label",
                );
            } else if self.labels.insert(&label.text, at).is_some() {
                return declared_twice(label);
            }
            self.nodes[at].name.clone_from(&label.text);
        }
        Ok(())
    }

    fn name_nodes(&mut self, sources: &Sources) {
        let mut taken: FxHashSet<String> = self.labels.keys().map(|&label| label.into()).collect();
        for node in self.nodes.iter_mut().filter(|node| node.name.is_empty()) {
            node.name = match node.span {
                Some(span) => {
                    spelling::unused(&format!("line{}", sources.position(span).line), &mut taken)
                }
                None => "end".into(),
            };
        }
    }

    /// In the order of the text.
    fn number_nodes(&mut self) {
        let others = self
            .edges
            .iter()
            .filter_map(|it| if let EdgeKind::Test(_, to) = it.kind { Some(to) } else { None });
        let (entries, rests) =
            (self.threads.iter().map(|it| it.entry), self.threads[1..].iter().map(|it| it.end));
        let mut used: Vec<NodeId> =
            self.edges.iter().map(|it| it.to).chain(others).chain(entries).chain(rests).collect();
        used.sort_by_key(|&it| (self.nodes[it].span.map_or(u32::MAX, |span| span.start), it));
        used.dedup();
        for id in used {
            let node = &mut self.nodes[id];
            let locations = &mut self.threads[node.thread].locations;
            node.number = Some(locations.len());
            locations.push(Location {
                name: node.name.clone(),
                span: node.span,
                ..Location::default()
            });
        }
        self.edges.sort_by_key(|edge| self.nodes[edge.from].span.map(|span| span.start));
    }
}
