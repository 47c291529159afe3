//! Variables and processes, and commands as their edges.

use hence_logic::fol::{Expr, Sort, Substitution};
use hence_logic::{Interval, Term};
use hence_model::automata::{
    Channel, Computed, Condition, Edge, Location, Pace, Part, Process, Read, Role, Sync, Variable,
    Vector,
};
use hence_model::system::{self, VariableId};

use super::{Origin, Raiser, Result, range};
use crate::ways::demands;

impl Raiser<'_> {
    /// Returns the value with which each variable of the system begins. Where the automata can, they
    /// begin as the first start does.
    pub(super) fn declare_state(&mut self) -> Vec<(Expr, Expr)> {
        let (system, exprs, mut first_values) = (self.system, self.exprs, Vec::new());
        for (index, variable) in system.variables.iter().enumerate() {
            let (id, symbol) = (VariableId::new(index), variable.symbol);
            let Some(range) = range(exprs, variable) else {
                first_values.push((symbol, exprs.number(0, Sort::Real)));
                continue;
            };
            let given = self.starts[0].assignments.iter().find(|it| it.0 == id);
            let first = given.and_then(|it| self.number(it.1)).filter(|&it| range.contains(it));
            let first = first.unwrap_or(range.low);
            match system.processes.iter().find(|it| it.counter == id && self.is_written_out(it)) {
                Some(process) if (0..process.locations.len() as i64).contains(&first) => {
                    let names = process.locations.iter().map(|it| &*it.name);
                    self.add_process(&process.name, symbol, names, first as usize);
                }
                _ => self.add_variable(symbol, range, first),
            }
            first_values.push(match exprs.sort(symbol) {
                Sort::Bool => (symbol, exprs.bool(first != 0)),
                sort => (symbol, exprs.number(first, sort)),
            });
        }
        self.others = self.counters.len();
        self.add_process(&system.name, exprs.variable("others", Sort::Int), ["running"], 0);
        first_values
    }

    fn number(&self, literal: Expr) -> Option<i64> {
        let number = || self.exprs.as_number(literal)?.numerator().try_into().ok();
        self.exprs.as_bool(literal).map(i64::from).or_else(number)
    }

    /// Whether each value that its counter is given is plainly one of its locations.
    fn is_written_out(&self, process: &system::Process) -> bool {
        let all = self.starts.iter().chain(self.steps).flat_map(|it| &it.assignments);
        let is_location = |it| (0..process.locations.len() as i64).contains(&it);
        self.exprs.sort(self.system.variable(process.counter).symbol) == Sort::Int
            && all
                .filter(|it| it.0 == process.counter)
                .all(|it| self.number(it.1).is_some_and(is_location))
    }

    pub(super) fn add_variable(&mut self, symbol: Expr, range: Interval, first: i64) {
        let id = self.automata.declare(Variable {
            name: self.exprs.name(symbol).into(),
            dimensions: Vec::new(),
            range,
            is_boolean: self.exprs.sort(symbol) == Sort::Bool,
            role: Role::State,
            initial: vec![first],
        });
        let term = self.translator.terms.apply(Read::Variable(id), []);
        self.translator.bind(symbol, term, range);
        self.stores.insert(symbol, id);
    }

    pub(super) fn add_process<'n>(
        &mut self,
        name: &str,
        counter: Expr,
        locations: impl IntoIterator<Item = &'n str>,
        first: usize,
    ) {
        let locations = Vec::from_iter(locations.into_iter().map(|name| Location {
            name: name.into(),
            span: self.span,
            pace: Pace::Free,
            invariant: Condition::of(Term::TRUE, self.span),
            edges: Vec::new(),
        }));
        let (process, terms) = (self.counters.len(), &mut self.translator.terms);
        let places = (0..locations.len()).map(|location| Read::At { process, location });
        let places = Vec::from_iter(places.map(|it| terms.apply(it, [])));
        let number = (1..places.len()).fold(terms.int(0), |rest, at| {
            let own = terms.int(at as i64);
            terms.ite(places[at], own, rest)
        });
        self.translator.bind_counter(counter, number, places);
        self.counters.push(counter);
        self.origins.push(vec![Vec::new(); locations.len()]);
        let (name, initial) = (name.into(), vec![first]);
        self.automata.processes.push(Process { name, locations, initial, priority: 0 });
    }

    pub(super) fn add_command(
        &mut self,
        guard: Expr,
        assignments: &[(Expr, Expr)],
        origin: Origin,
    ) -> Result<()> {
        self.add_edges(guard, assignments, origin, Sync::Alone)
    }

    /// No time passes while `guard` is true, which has no clocks. It assigns only data.
    pub(super) fn add_urgent(&mut self, guard: Expr, assignments: &[(Expr, Expr)]) -> Result<()> {
        if guard == Expr::FALSE {
            return Ok(());
        } else if self.automata.channels.is_empty() {
            let (name, is_broadcast, is_urgent) = ("now".into(), true, true);
            self.automata.channels.push(Channel { name, is_broadcast, is_urgent, priority: 0 });
        }
        let (value, span) = (self.translator.terms.int(0), self.span);
        let sync = Sync::Send(Computed { prelude: Vec::new(), value, span });
        self.add_edges(guard, assignments, Origin::Nothing, sync)
    }

    /// The processes whose counters it changes move together, and the first of them does all the rest.
    fn add_edges(
        &mut self,
        guard: Expr,
        assignments: &[(Expr, Expr)],
        origin: Origin,
        mut sync: Sync,
    ) -> Result<()> {
        let (exprs, demanded) = (self.exprs, demands(self.exprs, guard));
        let process_of = |pair: &(Expr, Expr)| self.counters.iter().position(|&it| it == pair.0);
        let mut movers = Vec::from_iter(assignments.iter().filter_map(process_of));
        if movers.is_empty() {
            movers.push(demanded.iter().find_map(process_of).unwrap_or(self.others));
        }
        let fixed =
            demanded.iter().filter(|it| process_of(it).is_some_and(|it| movers.contains(&it)));
        let mut here = Substitution::new(exprs, fixed.copied());
        let rest = assignments.iter().filter(|it| process_of(it).is_none());
        let rest = Vec::from_iter(rest.map(|&(symbol, value)| (symbol, here.apply(value))));
        let mut pieces = self.pieces(here.apply(guard))?;
        pieces.retain(|it| it.test != Expr::FALSE);
        let mut guards = pieces.iter().map(|it| self.condition(it)).collect::<Result<Vec<_>>>()?;
        let (mut body, span) = (self.body(&rest)?, self.span);
        if movers.len() > 1 {
            let event = self.automata.vectors.len();
            let parts = movers.iter().map(|&process| Part { process, event, is_weak: false });
            self.automata.vectors.push(Vector { parts: parts.collect() });
            sync = Sync::Event(event);
        }
        let text = match origin {
            Origin::Step(way) => &*self.system.transitions[self.steps[way].command].text,
            _ => "",
        };
        for process in movers {
            let [source, target] = [&demanded[..], assignments].map(|pairs| {
                pairs
                    .iter()
                    .find(|it| it.0 == self.counters[process])
                    .and_then(|it| self.number(it.1))
            });
            let locations = self.automata.processes[process].locations.iter_mut().enumerate();
            for (at, location) in locations.filter(|it| source.is_none_or(|at| at == it.0 as i64)) {
                for guard in guards.iter().cloned() {
                    let (text, sync, body) = (text.into(), sync.clone(), body.clone());
                    let target = target.map_or(at, |it| it as usize);
                    location.edges.push(Edge { span, text, guard, sync, body, target });
                    self.origins[process][at].push(origin);
                }
            }
            (guards, body) = (vec![Condition::of(Term::TRUE, span)], Vec::new());
        }
        Ok(())
    }
}
