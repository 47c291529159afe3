//! `for` and `select`, which stand for loops.

use std::rc::Rc;

use hence_logic::{Diagnostic, Interval, Span};

use super::NodeId;
use super::build::Builder;
use crate::promela::lower::data::{Data, Shape};
use crate::promela::lower::{trace, types};
use crate::promela::syntax::{
    Binary, Expression, Field, For, Iteration, Name, Operation, Phrase, Probe, Range, Receive,
    Reference, Select, Simple,
};
use crate::promela::{Result, limits};

/// The name of the counter of a loop over a channel. No user can spell it.
const COUNTER: &str = "for#";

/// The widest range that a plain `select` chooses from in one step.
const WIDEST_AT_ONCE: i64 = 32;

impl<'a> Builder<'a, '_> {
    /// `index = low; do :: index <= high -> body; index++ :: else -> break od`.
    pub fn for_statement(&mut self, for_loop: &'a For, nodes: &mut Vec<NodeId>) -> Result<NodeId> {
        let For { index, over, body, head } = for_loop;
        let (counter, mut round) = match over {
            Iteration::Range(Range { low, high }) => (
                index.clone(),
                vec![self.count_from(index, low, Binary::AtMost, high, *head, nodes)],
            ),
            Iteration::Members(members) => match self.array_length(&members.value)? {
                Some(length) => {
                    let (low, high) = (literal(0, *head), literal(length as i64 - 1, *head));
                    (
                        index.clone(),
                        vec![self.count_from(index, &low, Binary::AtMost, &high, *head, nodes)],
                    )
                }
                None => self.rotate_channel(index, members, *head, nodes)?,
            },
        };
        self.breaks.push(Vec::new());
        self.scoped(|builder| builder.statements(body, &mut round))?;
        round.push(self.increment(&counter, *head));
        let leave = vec![self.implied(Simple::Else, "else".into(), *head), self.break_out(*head)?];
        Ok(self.close_loop(vec![round, leave], *head, *head, nodes))
    }

    /// `target = low; do :: break :: target < high -> target++ od`, or one option for each value.
    pub fn select_statement(
        &mut self,
        select: &'a Select,
        nodes: &mut Vec<NodeId>,
    ) -> Result<NodeId> {
        let &Select { ref target, range: Range { ref low, ref high }, plain, span } = select;
        match low.value.literal().zip(high.value.literal()) {
            Some((low, high)) if low > high => {
                return Err(Diagnostic::at(span, "this range has no value to select"));
            }
            Some((low, high)) if plain && high - low <= WIDEST_AT_ONCE => {
                let options = (low..=high)
                    .map(|value| vec![self.set(target, &literal(value, span), span)])
                    .collect();
                return Ok(self.close_if(options, span, span, nodes));
            }
            _ => {}
        }
        let start = nodes.len();
        let round = vec![
            self.count_from(target, low, Binary::Less, high, span, nodes),
            self.increment(target, span),
        ];
        self.breaks.push(Vec::new());
        let leave = vec![self.break_out(span)?];
        let choice = self.close_loop(vec![leave, round], span, span, nodes);
        Ok(if plain { nodes[start] } else { choice })
    }

    fn set(
        &mut self,
        target: &Phrase<Reference>,
        value: &Phrase<Expression>,
        span: Span,
    ) -> NodeId {
        let statement = Simple::Assign(target.value.clone(), value.value.clone());
        self.implied(statement, format!("{} = {}", target.text, value.text), span)
    }

    fn increment(&mut self, counter: &Phrase<Reference>, span: Span) -> NodeId {
        self.implied(Simple::step(&counter.value, 1), format!("{}++", counter.text), span)
    }

    /// Adds the node that starts the counter, and returns the one that tests it.
    fn count_from(
        &mut self,
        counter: &Phrase<Reference>,
        low: &Phrase<Expression>,
        comparison: Binary,
        high: &Phrase<Expression>,
        span: Span,
        nodes: &mut Vec<NodeId>,
    ) -> NodeId {
        nodes.push(self.set(counter, low, span));
        let test =
            Operation::Binary(comparison, [counter.value.to_expression(), high.value.clone()]);
        let sign = if comparison == Binary::Less { "<" } else { "<=" };
        let text = format!("{} {sign} {}", counter.text, high.text);
        self.implied(Simple::Condition(Expression::new(test, span)), text, span)
    }

    /// `None` if the reference names no array, and so should name a channel.
    fn array_length(&mut self, members: &Reference) -> Result<Option<usize>> {
        let selection = self.lowerer.select(members)?;
        Ok(selection.data.length.filter(|_| selection.whole_array))
    }

    /// Starts a loop that takes each message from the channel and puts it back at the end. Returns
    /// its counter, and the nodes with which each round begins.
    fn rotate_channel(
        &mut self,
        message: &Phrase<Reference>,
        channel: &Phrase<Reference>,
        span: Span,
        nodes: &mut Vec<NodeId>,
    ) -> Result<(Phrase<Reference>, Vec<NodeId>)> {
        let counter = self.message_counter(span)?;
        let length = Expression::new(Operation::Probe(Probe::Length, channel.value.clone()), span);
        let length = Phrase { value: length, text: format!("len({})", channel.text), span };
        let test = self.count_from(&counter, &literal(0, span), Binary::Less, &length, span, nodes);
        let fields = vec![Field::Named(message.value.clone())];
        let receive = Receive { channel: channel.value.clone(), fields, anywhere: false };
        let take = Simple::Receive { receive, keeps: false };
        let values = vec![message.value.to_expression()];
        let put_back = Simple::Send { channel: channel.value.clone(), values, sorted: false };
        let take = self.implied(take, format!("{}?{}", channel.text, message.text), span);
        let put_back = self.implied(put_back, format!("{}!{}", channel.text, message.text), span);
        Ok((counter, vec![test, take, put_back]))
    }

    /// The loops of one block share a counter.
    fn message_counter(&mut self, span: Span) -> Result<Phrase<Reference>> {
        let text = format!("{COUNTER}{}", self.labels.block());
        let name = Name { text: text.as_str().into(), span };
        if self.lowerer.meaning(&name).is_err() {
            let owner = self.lowerer.context.owner.ok_or_else(|| trace::not_an_event(span))?;
            let domain = types::number(Interval::new(0, limits::CAPACITY as i64));
            let variable = self.lowerer.add_scalar(&text, domain, Some(owner), span);
            self.lowerer
                .bind(&name, Rc::new(Data { length: None, shape: Shape::Leaf(variable) }))?;
        }
        Ok(Phrase { value: Reference::from_name(name), text, span })
    }
}

fn literal(value: i64, span: Span) -> Phrase<Expression> {
    Phrase { value: Expression::number(value, span), text: value.to_string(), span }
}
