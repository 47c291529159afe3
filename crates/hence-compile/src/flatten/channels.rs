//! Channels, as a length and one array for each field.

use hence_logic::{Arithmetic, Interval, Term};
use hence_model::{Query, Receive, Send};

use super::Flattener;
use super::cells::Queues;
use super::edges::{Site, Way};
use super::handshake::Listener;
use super::query::{Frame, Value};
use crate::network::{Array, Place, Role, Update};

/// Channels that a term may name.
pub(super) struct Candidate<'a> {
    pub queues: Queues<'a>,
    /// Whether it does name one of them.
    pub named: Term,
    /// Which one.
    index: Term,
}

/// The cells of one buffered channel.
struct Buffer {
    length: Place,
    fields: Vec<Array>,
    /// Where its oldest message is in each of `fields`.
    head: Term,
    capacity: usize,
}

impl<'a> Flattener<'a> {
    pub(super) fn candidates(&mut self, frame: &Frame, channel: Value) -> Vec<Candidate<'a>> {
        let mut candidates = Vec::new();
        for at in 0..self.queues.len() {
            let Queues { first, count, seat, .. } = self.queues[at];
            let numbers =
                self.terms().constant(first).map(|n| Interval::new(n, n + count as i64 - 1));
            if numbers.is_some_and(|numbers| numbers.meet(channel.bounds).is_none()) {
                continue;
            }
            let index = self.terms().arithmetic(Arithmetic::Subtract, channel.term, first);
            let among = match numbers {
                Some(numbers) if numbers.includes(channel.bounds) => Term::TRUE,
                Some(numbers) => self.terms().within(channel.term, numbers),
                None => self.terms().within(index, Interval::new(0, count as i64 - 1)),
            };
            let exists = seat.map_or(Term::TRUE, |seat| self.occupied(frame, seat));
            let named = self.terms().and([channel.defined, exists, among]);
            candidates.push(Candidate { queues: self.queues[at].clone(), named, index });
        }
        candidates
    }

    /// The term names none of `candidates`.
    fn none_of(&mut self, candidates: &[Candidate]) -> Term {
        let any = self.terms().or(candidates.iter().map(|candidate| candidate.named));
        self.terms().not(any)
    }

    fn buffer(&mut self, queues: &Queues, index: Term) -> Buffer {
        let capacity = queues.declared.capacity;
        let length = Place::new(self.terms(), queues.lengths, index);
        if let Some(cell) = length.as_cell() {
            let start = (cell.index() - queues.lengths.first.index()) * capacity;
            let fields = queues.fields.iter().map(|field| field.part(start, capacity)).collect();
            return Buffer { length, fields, head: self.terms().int(0), capacity };
        }
        let size = self.terms().int(capacity as i64);
        let head = self.terms().arithmetic(Arithmetic::Multiply, index, size);
        Buffer { length, fields: queues.fields.clone(), head, capacity }
    }

    fn field(&mut self, buffer: &Buffer, field: Array, position: Term) -> Place {
        let position = if buffer.capacity == 1 { self.terms().int(0) } else { position };
        let index = self.terms().arithmetic(Arithmetic::Add, buffer.head, position);
        Place::new(self.terms(), field, index)
    }

    fn message_at(&mut self, buffer: &Buffer, position: Term) -> Vec<Term> {
        buffer
            .fields
            .iter()
            .map(|&field| self.field(buffer, field, position).read(self.terms()))
            .collect()
    }

    /// Whether one of the first `reach` messages passes `test`, and where the first such is; the
    /// length if there is none.
    fn search(
        &mut self,
        buffer: &Buffer,
        reach: usize,
        test: impl Fn(&mut Self, &[Term]) -> Term,
    ) -> (Term, Term) {
        let length = buffer.length.read(self.terms());
        let (mut hits, mut first) = (Vec::new(), length);
        for position in (0..reach).rev() {
            let position = self.terms().int(position as i64);
            let message = self.message_at(buffer, position);
            let conditions = [self.terms().less(position, length), test(self, &message)];
            let hit = self.terms().and(conditions);
            first = self.terms().ite(hit, position, first);
            hits.push(hit);
        }
        (self.terms().or(hits.into_iter().rev()), first)
    }

    pub(super) fn matches(&mut self, pattern: &[Option<Value>], message: &[Term]) -> Term {
        let pairs = pattern
            .iter()
            .zip(message)
            .filter_map(|(wanted, &value)| Some((wanted.as_ref()?.term, value)));
        let tests: Vec<Term> =
            pairs.map(|(wanted, value)| self.terms().equal(value, wanted)).collect();
        self.terms().and(tests)
    }

    /// Whether a receive finds a message, where, and whether looking is free of errors.
    fn find(
        &mut self,
        buffer: &Buffer,
        pattern: &[Option<Value>],
        anywhere: bool,
    ) -> (Term, Term, Term) {
        let scans = anywhere && pattern.iter().any(Option::is_some);
        let reach = if scans { buffer.capacity } else { 1 };
        let (found, position) =
            self.search(buffer, reach, |this, message| this.matches(pattern, message));
        let (length, defined) =
            (buffer.length.read(self.terms()), self.all_defined(pattern.iter().flatten()));
        let empty = self.terms().is(length, 0);
        let position = if reach > 1 { position } else { self.terms().int(0) };
        (found, position, self.terms().or([empty, defined]))
    }

    /// `Length`, `Full` or `Poll`, and whether it is defined.
    pub(super) fn channel_query(
        &mut self,
        frame: &Frame,
        query: &Query,
        arguments: &[Value],
    ) -> (Term, Term) {
        let nothing = if *query == Query::Length { self.terms().int(0) } else { Term::FALSE };
        let (mut result, mut defined) = (None, Vec::new());
        for Candidate { queues, named, index } in self.candidates(frame, arguments[0]) {
            let buffer = (queues.declared.capacity > 0).then(|| self.buffer(&queues, index));
            let (value, sound) = match (query, buffer) {
                (Query::Poll { anywhere, tested }, Some(buffer))
                    if tested.len() <= buffer.fields.len() =>
                {
                    let mut values = arguments[1..].iter().copied();
                    let pattern: Vec<_> = tested
                        .iter()
                        .map(|&tested| tested.then(|| values.next()).flatten())
                        .collect();
                    let (found, _, sound) = self.find(&buffer, &pattern, *anywhere);
                    (found, sound)
                }
                (Query::Poll { .. }, _) => (nothing, Term::FALSE),
                (_, None) => (nothing, Term::TRUE),
                (_, Some(buffer)) => {
                    let length = buffer.length.read(self.terms());
                    let full = self.terms().is(length, buffer.capacity as i64);
                    (if *query == Query::Full { full } else { length }, Term::TRUE)
                }
            };
            result = Some(result.map_or(value, |other| self.terms().ite(named, value, other)));
            defined.push(self.terms().and([named, sound]));
        }
        (result.unwrap_or(nothing), self.terms().or(defined))
    }

    pub(super) fn send(
        &mut self,
        site: Site<'a>,
        send: &Send,
        listeners: &[Listener<'a>],
    ) -> (Vec<Way<'a>>, Term) {
        let frame = Frame::of(site.seat);
        let (channel, values) =
            (self.value(&frame, send.channel), self.values(&frame, &send.values));
        let candidates = self.candidates(&frame, channel);
        let nowhere = self.none_of(&candidates);
        let (rendezvous, buffered): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|candidate| candidate.queues.declared.capacity == 0);
        let mut ways: Vec<Way> =
            buffered.iter().map(|to| self.append(site, to, &values, send.sorted)).collect();
        let faulty = self.handshakes(&mut ways, site, channel, &values, &rendezvous, listeners);
        (ways, self.terms().or([nowhere, faulty]))
    }

    fn append(
        &mut self,
        site: Site<'a>,
        to: &Candidate<'a>,
        values: &[Value],
        sorted: bool,
    ) -> Way<'a> {
        let declared = to.queues.declared;
        let length = self.buffer(&to.queues, to.index).length.read(self.terms());
        let capacity = self.terms().int(declared.capacity as i64);
        let room = self.terms().less(length, capacity);
        let mut way = Way::when(self.terms().and([to.named, room]));
        let body = &mut way.body;
        body.require(self.terms().bool(values.len() == declared.fields.len()));
        body.require(self.all_defined(values));

        let (index, length) = (self.hold(body, to.index), self.hold(body, length));
        let buffer = self.buffer(&to.queues, index);
        let message = self.wrap_message(values, declared);
        let message: Vec<Term> = message.into_iter().map(|value| self.hold(body, value)).collect();
        let mut position = length;
        if sorted && buffer.capacity > 1 {
            let (_, greater) =
                self.search(&buffer, buffer.capacity, |this, other| this.precedes(&message, other));
            position = self.hold(body, greater);
            let start = self.terms().arithmetic(Arithmetic::Add, buffer.head, position);
            let count = self.terms().arithmetic(Arithmetic::Subtract, length, position);
            body.updates.extend(buffer.fields.iter().map(|&array| Update::Shift {
                array,
                start,
                count,
                up: true,
            }));
        }
        for (&field, &value) in buffer.fields.iter().zip(&message) {
            body.set(self.field(&buffer, field, position), value);
        }
        body.set(buffer.length, self.terms().offset(length, 1));
        self.run(body, &mut Frame { message, ..Frame::default() }, &declared.on_send);
        self.cross(&mut way, site, Vec::new());
        let role =
            buffer.length.as_cell().map(|length| Role::Send { length, capacity: buffer.capacity });
        way.role = self.role(site, role.filter(|_| !sorted && declared.on_send.is_empty()));
        way
    }

    /// Lexicographic order.
    fn precedes(&mut self, message: &[Term], other: &[Term]) -> Term {
        let terms = self.terms();
        message.iter().zip(other).rfold(Term::FALSE, |rest, (&a, &b)| {
            let (same, less) = (terms.equal(a, b), terms.less(a, b));
            terms.ite(same, rest, less)
        })
    }

    pub(super) fn pattern(&mut self, frame: &Frame, receive: &Receive) -> Vec<Option<Value>> {
        receive.pattern.iter().map(|wanted| wanted.map(|term| self.value(frame, term))).collect()
    }

    pub(super) fn receive(&mut self, site: Site<'a>, receive: &Receive) -> (Vec<Way<'a>>, Term) {
        let frame = Frame::of(site.seat);
        let (channel, pattern) =
            (self.value(&frame, receive.channel), self.pattern(&frame, receive));
        let mut candidates = self.candidates(&frame, channel);
        candidates.retain(|candidate| candidate.queues.declared.capacity > 0 || !receive.keeps);
        let buffered = candidates.iter().filter(|candidate| candidate.queues.declared.capacity > 0);
        (
            buffered.map(|from| self.take(site, from, &pattern, receive)).collect(),
            self.none_of(&candidates),
        )
    }

    fn take(
        &mut self,
        site: Site<'a>,
        from: &Candidate<'a>,
        pattern: &[Option<Value>],
        receive: &Receive,
    ) -> Way<'a> {
        let declared = from.queues.declared;
        let buffer = self.buffer(&from.queues, from.index);
        let (found, position, sound) = self.find(&buffer, pattern, receive.anywhere);
        let enabled = self.terms().implies(sound, found);
        let mut way = Way::when(self.terms().and([from.named, enabled]));
        let body = &mut way.body;
        let (given, expected) = (pattern.len(), declared.fields.len());
        body.require(self.terms().bool(given == expected || receive.keeps && given < expected));
        body.require(sound);

        let (index, position) = (self.hold(body, from.index), self.hold(body, position));
        let buffer = self.buffer(&from.queues, index);
        let message = self.message_at(&buffer, position);
        let message: Vec<Term> = message.into_iter().map(|value| self.hold(body, value)).collect();
        if !receive.keeps {
            let length = buffer.length.read(self.terms());
            let last = self.terms().offset(length, -1);
            let start = self.terms().arithmetic(Arithmetic::Add, buffer.head, position);
            let count = self.terms().arithmetic(Arithmetic::Subtract, last, position);
            for &array in &buffer.fields {
                if buffer.capacity > 1 {
                    body.updates.push(Update::Shift { array, start, count, up: false });
                }
                body.updates.push(Update::Clear(self.field(&buffer, array, last)));
            }
            body.set(buffer.length, last);
            self.run(
                body,
                &mut Frame { message: message.clone(), ..Frame::default() },
                &declared.on_receive,
            );
        }
        self.cross(&mut way, site, message);
        let is_plain = !receive.keeps && !receive.anywhere && declared.on_receive.is_empty();
        let length = buffer.length.as_cell().filter(|_| is_plain);
        way.role = self.role(site, length.map(|length| Role::Receive { length }));
        way
    }
}
