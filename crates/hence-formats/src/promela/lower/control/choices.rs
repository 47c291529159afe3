//! `if`, `do` and `break`.

use hence_logic::{Diagnostic, Span};

use super::build::Builder;
use super::{Kind, NodeId};
use crate::promela::Result;
use crate::promela::syntax::{Choice, Role, Simple};

/// The nodes of each option.
pub(super) type Options = Vec<Vec<NodeId>>;

impl<'a> Builder<'a, '_> {
    pub fn if_statement(&mut self, choice: &'a Choice, nodes: &mut Vec<NodeId>) -> Result<NodeId> {
        let options = self.options(choice)?;
        Ok(self.close_if(options, choice.start, choice.end, nodes))
    }

    pub fn do_statement(&mut self, choice: &'a Choice, nodes: &mut Vec<NodeId>) -> Result<NodeId> {
        self.breaks.push(Vec::new());
        let options = self.options(choice)?;
        Ok(self.close_loop(options, choice.start, choice.end, nodes))
    }

    pub fn break_out(&mut self, span: Span) -> Result<NodeId> {
        let jump = self.jump("break", span);
        let waiting = self.breaks.last_mut();
        waiting.ok_or_else(|| Diagnostic::at(span, "`break` is outside any loop"))?.push(jump);
        Ok(jump)
    }

    pub fn close_if(
        &mut self,
        options: Options,
        start: Span,
        end: Span,
        nodes: &mut Vec<NodeId>,
    ) -> NodeId {
        let (choice, join) = self.choice(options, start, "fi", end);
        nodes.extend([choice, join]);
        choice
    }

    /// Ends the innermost loop of `self.breaks`.
    pub fn close_loop(
        &mut self,
        options: Options,
        start: Span,
        end: Span,
        nodes: &mut Vec<NodeId>,
    ) -> NodeId {
        let (choice, head) = self.choice(options, start, "do", start);
        let exit = self.node(Kind::Join, "od", end);
        for jump in self.breaks.pop().unwrap_or_default() {
            self.flow[jump].kind = Kind::Jump(exit);
        }
        nodes.extend([head, choice, exit]);
        choice
    }

    /// The node that chooses, and the one to which each option leads.
    fn choice(
        &mut self,
        options: Options,
        start: Span,
        join_text: &'a str,
        join_span: Span,
    ) -> (NodeId, NodeId) {
        let extents: Vec<_> = options.iter().map(|option| self.link(option)).collect();
        let mut firsts: Vec<NodeId> = extents.iter().map(|option| option.first).collect();
        // An `else` yields to the edges before it, so it goes last among the options of its choice.
        firsts.sort_by_key(|&first| self.flow[first].is_else());
        let choice = self.node(Kind::Choice(firsts), "", start);
        let join = self.join(join_text, join_span);
        extents.iter().for_each(|option| self.flow[option.last].next = join);
        (choice, join)
    }

    fn options(&mut self, choice: &'a Choice) -> Result<Options> {
        let mut options = Options::new();
        for option in &choice.options {
            let mut nodes = self.sequence(option, choice.start)?;
            if self.lowerer.context.role != Some(Role::Never) {
                self.drop_repeated_skips(&mut nodes);
            }
            options.push(nodes);
        }
        let mut elses =
            options.iter().map(|option| &self.flow[option[0]]).filter(|first| first.is_else());
        match elses.nth(1) {
            Some(second) => Err(Diagnostic::at(second.span, "this choice has two `else` options")),
            None => Ok(options),
        }
    }

    /// In an option, SPIN leaves out a `skip` that follows a `skip` or a `printf`, unless it is last.
    fn drop_repeated_skips(&self, nodes: &mut Vec<NodeId>) {
        let last = nodes[nodes.len() - 1];
        let mut after_idle = false;
        nodes.retain(|&id| {
            let (skips, prints) = match &self.flow[id].kind {
                Kind::Simple(statement, _) if self.flow[id].labels.is_empty() => match &**statement
                {
                    Simple::Condition(condition) => (condition.literal() == Some(1), false),
                    Simple::Print { .. } => (false, true),
                    _ => (false, false),
                },
                _ => (false, false),
            };
            let repeated = std::mem::replace(&mut after_idle, skips || prints) && skips;
            !repeated || id == last
        });
    }
}
