//! States and their edges. Labels and marks on a state move to the edges that leave it.

use hence_logic::{Buchi, Diagnostic, Span, Transition};

use super::acceptance::Marks;
use super::cursor::{Cursor, Number};
use super::header::Header;
use super::label::{Label, Labels};
use super::lexer::Kind;
use super::{Result, limits};

pub fn read<'a>(
    cursor: &mut Cursor<'a>,
    header: &Header,
    labels: &mut Labels<'a>,
) -> Result<Buchi<usize>> {
    let mut body = Body { cursor, header, labels, states: Vec::new(), targets: Vec::new() };
    while body.cursor.eat("State:").is_some() {
        body.state()?;
    }
    if body.cursor.peek().kind != Kind::End {
        return Err(body.cursor.expected("`State:` or `--END--`"));
    }
    body.labels.check_propositions(header.propositions.len())?;
    for &state in header.initial.iter().chain(&body.targets) {
        if body.states.get(body.index(state)?).is_none_or(Option::is_none) {
            let message = format!("the body has no `State: {}`", state.value);
            return Err(Diagnostic::at(state.span, message));
        }
    }
    Ok(Buchi {
        states: body.states.into_iter().map(Option::unwrap_or_default).collect(),
        initial: header.initial.iter().map(|state| state.value).collect(),
        sets: header.acceptance.sets(),
    })
}

struct Body<'b, 'a> {
    cursor: &'b mut Cursor<'a>,
    header: &'b Header,
    labels: &'b mut Labels<'a>,
    /// `None` for a state that has not been listed.
    states: Vec<Option<Vec<Transition<usize>>>>,
    /// The target of each edge so far.
    targets: Vec<Number>,
}

struct Edge {
    label: Option<Label>,
    target: usize,
    marks: Marks,
    /// Its first token.
    span: Span,
}

impl Body<'_, '_> {
    fn index(&self, state: Number) -> Result<usize> {
        match self.header.states {
            Some(count) => state.below(count, "state", "States:"),
            None => limits::STATES.check(state.value + 1, state.span).map(|()| state.value),
        }
    }

    fn state(&mut self) -> Result<()> {
        let acceptance = &self.header.acceptance;
        let label = self.labels.bracketed(self.cursor)?;
        let number = self.cursor.number("the number of a state")?;
        let index = self.index(number)?;
        // Its name has no meaning.
        self.cursor.string();
        let marks = acceptance.marks(self.cursor)?;
        let edges = self.edges()?;
        let is_implicit = label.is_none() && edges.iter().all(|edge| edge.label.is_none());
        if is_implicit && !edges.is_empty() {
            self.check_one_for_each_letter(edges.len(), number.span)?;
        }
        let mut transitions = Vec::with_capacity(edges.len());
        for (letter, edge) in edges.into_iter().enumerate() {
            let implied = is_implicit
                .then(|| Labels::implicit(letter, self.header.propositions.len()))
                .or_else(|| label.clone());
            let guard = self.guard(edge.label, implied, edge.span)?;
            let sets = acceptance.sets_of(marks | edge.marks);
            transitions.push(Transition { guard, target: edge.target, sets });
        }
        self.states.resize(self.states.len().max(index + 1), None);
        match self.states[index].replace(transitions) {
            None => Ok(()),
            Some(_) => Err(Diagnostic::at(number.span, format!("state {index} is listed twice"))),
        }
    }

    fn edges(&mut self) -> Result<Vec<Edge>> {
        let mut edges = Vec::new();
        while self.cursor.word() == "[" || self.cursor.peek().kind == Kind::Integer {
            let span = self.cursor.peek().span;
            let label = self.labels.bracketed(self.cursor)?;
            let target = self.cursor.destination()?;
            self.targets.push(target);
            limits::EDGES.check(self.targets.len(), span)?;
            let marks = self.header.acceptance.marks(self.cursor)?;
            edges.push(Edge { label, target: target.value, marks, span });
        }
        Ok(edges)
    }

    fn check_one_for_each_letter(&self, edges: usize, span: Span) -> Result<()> {
        let propositions = self.header.propositions.len();
        if edges.is_power_of_two() && edges.ilog2() as usize == propositions {
            return Ok(());
        }
        let message =
            format!("without labels, this state needs 2^{propositions} edges, but it has {edges}");
        Err(Diagnostic::at(span, message).with_help("the label that is always true is `[t]`"))
    }

    /// An edge has a label of its own, or one that its state or its position implies.
    fn guard(&mut self, own: Option<Label>, implied: Option<Label>, span: Span) -> Result<Label> {
        let message = match (own, implied) {
            (Some(own), None) => return Ok(own),
            (None, Some(implied)) => return self.labels.charge(&implied, span).map(|()| implied),
            (Some(_), Some(_)) => "this edge has a label, and so has its state",
            (None, None) => "this edge has no label, but another of its state has one",
        };
        Err(Diagnostic::at(span, message))
    }
}
