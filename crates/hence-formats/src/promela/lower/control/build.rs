//! Statements to nodes, with the declarations of local variables on the way.

use std::borrow::Cow;

use hence_logic::{Diagnostic, Span};
use hence_model::Mark;
use rustc_hash::FxHashSet;

use super::labels::Labels;
use super::{Escape, Extent, Flow, Kind, Node, NodeId};
use crate::promela::Result;
use crate::promela::lower::data::Shape;
use crate::promela::lower::initialisers::{Initial, Value};
use crate::promela::lower::{Lowerer, trace};
use crate::promela::syntax::{
    Block, BlockKind, Declaration, Initialiser, Process, Simple, Statement,
};

pub fn build<'a>(
    lowerer: &mut Lowerer<'a>,
    process: &'a Process,
    remote_labels: &FxHashSet<&str>,
    initials: &mut Vec<Initial<'a>>,
) -> Result<Flow<'a>> {
    let flow =
        Flow { nodes: Vec::new(), first: NodeId::new(0), escapes: Vec::new(), located: Vec::new() };
    let mut builder = Builder {
        lowerer,
        flow,
        initials,
        remote_labels,
        labels: Labels::default(),
        leading: true,
        enclosing: BlockKind::Plain,
        escape: None,
        breaks: Vec::new(),
    };
    let mut body = Vec::new();
    builder.statements(&process.body, &mut body)?;
    let end = builder.node(Kind::End, "-end-", process.end);
    builder.flow[end].marks.push(Mark::End);
    body.push(end);
    builder.flow.first = builder.link(&body).first;
    builder.link_blocks();
    builder.labels.resolve(&mut builder.flow)?;
    builder.warn_of_unseen_marks();
    Ok(builder.flow)
}

pub(super) struct Builder<'a, 'b> {
    pub lowerer: &'b mut Lowerer<'a>,
    pub flow: Flow<'a>,
    initials: &'b mut Vec<Initial<'a>>,
    pub remote_labels: &'b FxHashSet<&'b str>,
    pub labels: Labels<'a>,
    /// Nothing but declarations has come yet. They are no steps.
    pub leading: bool,
    /// The strongest kind of block around the current statement.
    enclosing: BlockKind,
    escape: Option<usize>,
    /// For each open loop, the `break`s that wait for its exit.
    pub breaks: Vec<Vec<NodeId>>,
}

impl<'a> Builder<'a, '_> {
    pub fn node(&mut self, kind: Kind<'a>, text: impl Into<Cow<'a, str>>, span: Span) -> NodeId {
        let id = NodeId::new(self.flow.nodes.len());
        self.flow.nodes.push(Node {
            kind,
            text: text.into(),
            span,
            next: id,
            labels: Vec::new(),
            marks: Vec::new(),
            received_marks: Vec::new(),
            in_atomic: false,
            keeps_control: false,
            d_step: None,
            escape: self.escape,
            location: None,
        });
        id
    }

    /// A statement that the user did not write.
    pub fn implied(&mut self, statement: Simple, text: String, span: Span) -> NodeId {
        self.node(Kind::Simple(Cow::Owned(statement), self.lowerer.context.scope), text, span)
    }

    pub fn skip(&mut self, span: Span) -> NodeId {
        self.implied(Simple::skip(span), "skip".into(), span)
    }

    /// A jump whose target is filled in later.
    pub fn jump(&mut self, text: &'a str, span: Span) -> NodeId {
        self.node(Kind::Jump(self.flow.first), text, span)
    }

    /// The node at which paths meet. No escape is taken there.
    pub fn join(&mut self, text: &'a str, span: Span) -> NodeId {
        let join = self.node(Kind::Join, text, span);
        self.flow[join].escape = None;
        join
    }

    /// Chains some nodes, of which there is at least one.
    pub fn link(&mut self, nodes: &[NodeId]) -> Extent {
        nodes.windows(2).for_each(|pair| self.flow[pair[0]].next = pair[1]);
        Extent { first: nodes[0], last: nodes[nodes.len() - 1] }
    }

    /// Leads the end of each block to what follows the block. Outer blocks have the higher numbers.
    fn link_blocks(&mut self) {
        for index in (0..self.flow.nodes.len()).rev() {
            if let Node { kind: Kind::Block(body) | Kind::DStep(body), next, .. } =
                self.flow.nodes[index]
            {
                self.flow[body.last].next = next;
            }
        }
    }

    pub fn statements(
        &mut self,
        statements: &'a [Statement],
        nodes: &mut Vec<NodeId>,
    ) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement, nodes).map(drop))
    }

    /// At least one node.
    pub fn sequence(&mut self, statements: &'a [Statement], span: Span) -> Result<Vec<NodeId>> {
        let mut nodes = Vec::new();
        self.statements(statements, &mut nodes)?;
        if nodes.is_empty() {
            nodes.push(self.skip(span));
        }
        Ok(nodes)
    }

    /// Builds what lies between braces, which limit the scope of variables and labels.
    pub fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (variables, labels) = (self.lowerer.context.scope, self.labels.enter_block());
        let built = build(self)?;
        self.lowerer.context.scope = variables;
        self.labels.return_to(labels);
        Ok(built)
    }

    /// Adds the nodes of a statement, and returns the one that a label before it names.
    pub fn statement(
        &mut self,
        statement: &'a Statement,
        nodes: &mut Vec<NodeId>,
    ) -> Result<Option<NodeId>> {
        self.leading &= matches!(statement, Statement::Declaration(_) | Statement::Exclusive(_));
        let node = match statement {
            Statement::Simple(simple) => {
                let kind = Kind::Simple(Cow::Borrowed(&simple.value), self.lowerer.context.scope);
                self.node(kind, &simple.text, simple.span)
            }
            Statement::Goto(goto) => {
                let jump = self.jump(&goto.text, goto.span);
                self.labels.add_goto(jump, &goto.value);
                jump
            }
            Statement::Break(span) => self.break_out(*span)?,
            Statement::Block(block) => self.block(block)?,
            Statement::Exclusive(channels) => {
                channels.iter().try_for_each(|channel| {
                    self.lowerer.meaning(&channel.parts[0].name).map(drop)
                })?;
                return Ok(None);
            }
            Statement::Declaration(declaration) => return self.declaration(declaration, nodes),
            Statement::Labelled(label, statement) => {
                return self.labelled(label, statement, nodes).map(Some);
            }
            Statement::If(choice) => return self.if_statement(choice, nodes).map(Some),
            Statement::Do(choice) => return self.do_statement(choice, nodes).map(Some),
            Statement::For(for_loop) => return self.for_statement(for_loop, nodes).map(Some),
            Statement::Select(select) => return self.select_statement(select, nodes).map(Some),
            Statement::Unless { main, escape, keyword } => {
                return self.unless_statement(main, escape, *keyword, nodes).map(Some);
            }
        };
        nodes.push(node);
        Ok(Some(node))
    }

    /// After the first statement, each declarator is a step that gives the variable its value
    /// again. Channels and the fields of structures get theirs only when the process is created.
    fn declaration(
        &mut self,
        declaration: &'a Declaration,
        nodes: &mut Vec<NodeId>,
    ) -> Result<Option<NodeId>> {
        let start = nodes.len();
        for declarator in &declaration.declarators {
            if self.lowerer.context.owner.is_none() {
                return Err(trace::not_an_event(declarator.span));
            }
            let mut initials = Vec::new();
            let data = self.lowerer.declare(&declaration.base, &declarator.value, &mut initials)?;
            if self.leading
                || matches!(declarator.value.initialiser, Some(Initialiser::Channel { .. }))
            {
                self.initials.append(&mut initials);
                continue;
            }
            match data.shape {
                Shape::Record(_) => self.initials.append(&mut initials),
                Shape::Leaf(variable) if initials.is_empty() => {
                    initials.push(Initial { variable, value: Value::Zero, scope: None });
                }
                Shape::Leaf(_) => {}
            }
            nodes.push(self.node(Kind::Declaration(initials), &declarator.text, declarator.span));
        }
        Ok(nodes.get(start).copied())
    }

    fn block(&mut self, block: &'a Block) -> Result<NodeId> {
        let outer = self.enclosing;
        let kind = match (outer, block.kind) {
            (BlockKind::DStep, _) | (BlockKind::Atomic, BlockKind::Atomic) => BlockKind::Plain,
            (_, kind) => kind,
        };
        if kind != BlockKind::Plain {
            self.enclosing = kind;
        }
        let inner = self.flow.nodes.len();
        let nodes = self.scoped(|builder| builder.sequence(&block.body, block.start))?;
        self.enclosing = outer;
        let body = self.link(&nodes);
        let shape = if kind == BlockKind::DStep { Kind::DStep(body) } else { Kind::Block(body) };
        let node = self.node(shape, "", block.start);
        self.lift_labels(body.first, node);
        let inner = &mut self.flow.nodes[inner..node.index()];
        match kind {
            BlockKind::Plain => {}
            BlockKind::DStep => {
                inner.iter_mut().for_each(|each| (each.d_step, each.escape) = (Some(node), None))
            }
            BlockKind::Atomic => {
                inner
                    .iter_mut()
                    .for_each(|each| (each.in_atomic, each.keeps_control) = (true, true));
                let mut last = body.last;
                while let Kind::Block(body) = self.flow[last].kind {
                    last = body.last;
                }
                self.flow[last].keeps_control = false;
            }
        }
        Ok(node)
    }

    fn unless_statement(
        &mut self,
        main: &'a Statement,
        escape: &'a Statement,
        keyword: Span,
        nodes: &mut Vec<NodeId>,
    ) -> Result<NodeId> {
        if self.enclosing == BlockKind::DStep {
            return Err(Diagnostic::at(keyword, "`unless` inside a `d_step` is not supported"));
        }
        // In `L: { .. } unless { .. }` the label names a block around the whole.
        if let Statement::Labelled(label, main) = main
            && matches!(**main, Statement::Block(_))
        {
            let mut inner = Vec::new();
            self.unless_statement(main, escape, keyword, &mut inner)?;
            let body = self.link(&inner);
            let block = self.node(Kind::Block(body), "", label.span);
            nodes.push(block);
            return self.label(label, Some(block), nodes);
        }
        let (outer, index) = (self.escape, self.flow.escapes.len());
        self.flow.escapes.push(Escape { first: self.flow.first, outer });
        self.escape = Some(index);
        let main = self.unless_part(main, keyword)?;
        self.escape = outer;
        let escape = self.unless_part(escape, keyword)?;
        self.flow.escapes[index].first = escape.first;
        let unless = self.node(Kind::Unless(main.first), "", keyword);
        let join = self.join("unless", keyword);
        (self.flow[main.last].next, self.flow[escape.last].next) = (join, join);
        nodes.extend([unless, join]);
        Ok(unless)
    }

    /// Plain braces around either part of an `unless` are no node.
    fn unless_part(&mut self, part: &'a Statement, keyword: Span) -> Result<Extent> {
        let nodes = match part {
            Statement::Block(Block { kind: BlockKind::Plain, body, start }) => {
                self.scoped(|builder| builder.sequence(body, *start))?
            }
            _ => self.sequence(std::slice::from_ref(part), keyword)?,
        };
        Ok(self.link(&nodes))
    }
}
