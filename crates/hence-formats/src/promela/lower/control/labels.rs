//! Labels, and the jumps to them. Each block has labels of its own, so an inline may have some.

use std::rc::Rc;

use hence_logic::Diagnostic;
use hence_model::{LocationId, Mark};
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Builder;
use super::{Flow, Kind, NodeId};
use crate::promela::Result;
use crate::promela::syntax::{Name, Statement};
use crate::spelling;

fn mark_of(label: &Name) -> Option<Mark> {
    let prefixes = [("end", Mark::End), ("accept", Mark::Accept), ("progress", Mark::Progress)];
    prefixes.into_iter().find(|(prefix, _)| label.text.starts_with(prefix)).map(|(_, mark)| mark)
}

/// Blocks are numbered from 0, the whole body, in the order in which they open.
#[derive(Default)]
pub(super) struct Labels<'a> {
    current: usize,
    /// The block around block `n + 1`.
    parents: Vec<usize>,
    /// The node that a label names in a block.
    nodes: FxHashMap<(&'a str, usize), NodeId>,
    /// The blocks that have each label.
    blocks: FxHashMap<&'a str, Vec<usize>>,
    gotos: Vec<(NodeId, &'a Name, usize)>,
}

impl<'a> Labels<'a> {
    pub fn block(&self) -> usize {
        self.current
    }

    /// Returns the block to return to.
    pub fn enter_block(&mut self) -> usize {
        self.parents.push(self.current);
        std::mem::replace(&mut self.current, self.parents.len())
    }

    pub fn return_to(&mut self, block: usize) {
        self.current = block;
    }

    pub fn add_goto(&mut self, jump: NodeId, label: &'a Name) {
        self.gotos.push((jump, label, self.current));
    }

    /// `block` and those around it, from the inside out.
    fn outwards(&self, block: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(block), |block| block.checked_sub(1).map(|at| self.parents[at]))
    }

    /// The label in the nearest block around the jump, or else the closest one anywhere.
    fn find(&self, label: &'a str, from: usize) -> Option<NodeId> {
        let in_block = |block| self.nodes.get(&(label, block)).copied();
        self.outwards(from).find_map(in_block).or_else(|| {
            let around: FxHashSet<usize> = self.outwards(from).collect();
            let shared =
                |&&block: &&usize| self.outwards(block).find(|outer| around.contains(outer));
            in_block(*self.blocks.get(label)?.iter().max_by_key(shared)?)
        })
    }

    pub fn resolve(&self, flow: &mut Flow) -> Result<()> {
        for &(jump, label, block) in &self.gotos {
            let Some(target) = self.find(&label.text, block) else {
                let error =
                    Diagnostic::at(label.span, format!("there is no label `{}`", label.text));
                return Err(spelling::suggest(error, &label.text, self.blocks.keys().copied()));
            };
            if flow[target].d_step.is_some_and(|d_step| flow[jump].d_step != Some(d_step)) {
                return Err(Diagnostic::at(
                    flow[jump].span,
                    "a `goto` cannot lead into a `d_step`",
                ));
            }
            flow[jump].kind = Kind::Jump(target);
        }
        // A jump in an `atomic` keeps control if it lands in one, even in another.
        for index in 0..flow.nodes.len() {
            let jump = NodeId::new(index);
            if let Kind::Jump(target) = flow[jump].kind {
                flow[jump].keeps_control = flow[jump].in_atomic && flow[target].in_atomic;
            }
        }
        Ok(())
    }
}

impl<'a> Builder<'a, '_> {
    pub fn labelled(
        &mut self,
        label: &'a Name,
        statement: &'a Statement,
        nodes: &mut Vec<NodeId>,
    ) -> Result<NodeId> {
        let start = nodes.len();
        let node = self.statement(statement, nodes)?;
        let counts = matches!(statement, Statement::For(_) | Statement::Select(_));
        if counts && node != Some(nodes[start]) && mark_of(label).is_none() {
            let message =
                format!("as in SPIN, `{}` comes after the first value is assigned", label.text);
            let help = format!("to start afresh from here, write `{}: skip;`", label.text);
            self.lowerer.warnings.push(Diagnostic::at(label.span, message).with_help(help));
        }
        self.label(label, node, nodes)
    }

    /// Puts a label on `node`, one of `nodes`. Returns the node that has it in the end.
    pub fn label(
        &mut self,
        label: &'a Name,
        node: Option<NodeId>,
        nodes: &mut Vec<NodeId>,
    ) -> Result<NodeId> {
        let mark = mark_of(label);
        let observed = mark.is_some() || self.remote_labels.contains(&*label.text);
        let node = match node {
            // No process stands at a jump, so a label that is looked at gets a step before it.
            Some(jump) if observed && matches!(self.flow[jump].kind, Kind::Jump(_)) => {
                let skip = self.skip(label.span);
                nodes.insert(nodes.len() - 1, skip);
                skip
            }
            Some(node) => node,
            None => *nodes.push_mut(self.skip(label.span)),
        };
        let block = self.labels.current;
        if self.labels.nodes.insert((&label.text, block), node).is_some() {
            return Err(Diagnostic::at(
                label.span,
                format!("the label `{}` is used twice", label.text),
            ));
        }
        self.labels.blocks.entry(&label.text).or_default().push(block);
        self.flow[node].labels.push(label);
        self.flow[node].marks.extend(mark);
        Ok(node)
    }

    /// No formula sees the states inside a step, so a label there does not do what it seems to.
    pub fn warn_of_unseen_marks(&mut self) {
        let inside = self.flow.nodes.iter().filter(|node| node.in_atomic || node.d_step.is_some());
        let marked = inside.filter(|node| node.marks.iter().any(|&mark| mark != Mark::End));
        for label in marked.flat_map(|node| node.labels.last()) {
            let message =
                format!("`{}` is not seen while its block runs without a pause", label.text);
            let warning = Diagnostic::at(label.span, message)
                .with_help("put the label outside the `atomic` or `d_step`");
            self.lowerer.warnings.push(warning);
        }
    }

    /// A process that is about to enter a block stands at the block, so the labels of its first
    /// statement hold there too.
    pub fn lift_labels(&mut self, first: NodeId, block: NodeId) {
        let marks = std::mem::take(&mut self.flow[first].marks);
        self.flow[first].received_marks.extend(&marks);
        self.flow[block].marks = marks;
        self.flow[block].labels = self.flow[first].labels.clone();
    }
}

impl Flow<'_> {
    /// What the labels of the body mark, whether they can be reached or not.
    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        self.nodes.iter().flat_map(|node| &node.marks).copied()
    }

    /// All labels, with a location for each of the `remote` ones.
    pub fn locate_labels(
        &mut self,
        remote: &FxHashSet<&str>,
    ) -> FxHashMap<Rc<str>, Vec<LocationId>> {
        let mut labels = FxHashMap::<_, Vec<_>>::default();
        for node in (0..self.nodes.len()).map(NodeId::new) {
            for label in self[node].labels.clone() {
                let locations = labels.entry(label.text.clone()).or_default();
                if remote.contains(&*label.text) {
                    locations.push(self.locate(node));
                }
            }
        }
        labels
    }
}
