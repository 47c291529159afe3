//! Never claims and automata, as variables that follow the runs of a system.
//!
//! The first transition of each step also moves the observer, which reads the state before it. An
//! observer that cannot move is *lost* for good, and the run goes on without it. So it blocks no
//! transition, and changes neither what is fair nor the verdict of another goal.

use std::collections::BTreeMap;

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Buchi, Formula, Prefix, Term};
use hence_model::system::{Choice, Domain, System, VariableId};
use hence_model::{Budget, Mark, Program, TemplateId};
use rustc_hash::FxHashMap;

use super::fairness::{ceases, recurs};
use super::scene::Scene;
use super::variables::{Variables, unused_name};
use crate::flatten::flatten;
use crate::network::{Check, Network, PointId, Read, Update, Watcher};
use crate::{Error, Population, Watch};

/// The value of an observer's counter once it is lost.
const LOST: usize = 0;

/// Each move of an observer nests its next value one level deeper.
const MOST_MOVES: usize = 5000;

/// What a claim says, once the system has its observer.
pub struct Observer {
    /// In a settled state, that it finds a violation there.
    pub alarm: Expr,
    /// Of the settled states of a run, that the observer does not accept it. `None` if it never does.
    pub rejection: Option<Formula<Expr>>,
}

/// The inner error names what cannot be lowered.
pub type Lowering = Result<Result<Observer, &'static str>, Error>;

/// One move of an observer.
struct Way {
    guard: Expr,
    assignments: Vec<(VariableId, Expr)>,
}

/// What observers see of a program.
pub struct Stage<'a> {
    pub program: &'a Program,
    pub population: &'a Population,
    pub variables: &'a Variables,
    pub settled: Expr,
    pub timeout: Expr,
    pub halted: Expr,
    pub atoms: &'a FxHashMap<Term, [Expr; 2]>,
    pub budget: &'a Budget,
}

impl Stage<'_> {
    pub fn never(&self, system: &mut System, observer: TemplateId) -> Lowering {
        let watch = Watch { observer, accepting: Term::FALSE, labels: vec![], atoms: vec![] };
        let network = &match flatten(self.program, self.population, Some(&watch), self.budget) {
            Err(Error::Observer(_)) => return Ok(Err("a never claim that fails at its start")),
            network => network?,
        };
        let points = network.slots[network.watcher(Watcher::Observer)].points.clone();
        let mut commands = network.points[points.clone()].iter().flat_map(|it| &it.commands);
        if self.settled != Expr::TRUE
            && commands.any(|it| network.mentions(it.terms(), |read| read == Read::Halted))
        {
            return Ok(Err(super::goals::ENDINGS));
        }
        let mut extended = system.clone();
        let (variables, counter) = self.variables.observed(&mut extended, self.program, network);
        let exprs = &system.exprs.clone();
        let scene = Scene::new(exprs, network, &variables).with(self.timeout, self.halted);
        let (open, ways, alarms) = Default::default();
        let mut walker = Walker { system: &extended, network, open, ways, alarms, work: 0 };
        let mut groups = Vec::new();
        for point in points.clone().map(PointId::new) {
            self.budget.poll()?;
            if !walker.walk(point, scene.fork(), scene.stands_at(point, 1))? {
                return Ok(Err("a never claim whose atomic sequence has a loop or many paths"));
            }
            groups.push(std::mem::take(&mut walker.ways));
        }
        let alarm = exprs.or(walker.alarms);
        let accepts = |&point: &PointId| {
            network.location(point).is_some_and(|(template, at)| {
                self.program.template(template).location(at).marks.contains(&Mark::Accept)
            })
        };
        let marked = (0..network.points.len()).map(PointId::new).filter(accepts);
        let is_lost = scene.stands_at(PointId::new(points.start), 1);
        let accepting =
            exprs.and([exprs.not(is_lost), exprs.or(marked.map(|it| scene.stands_at(it, 1)))]);
        *system = extended;
        self.attach(system, counter, &groups);
        Ok(Ok(Observer { alarm, rejection: (accepting != Expr::FALSE).then(|| ceases(accepting)) }))
    }

    /// The observer is the complement of `automaton`.
    pub fn automaton(&self, system: &mut System, automaton: &Buchi<Term>) -> Lowering {
        const TOO_LARGE: &str = "an automaton whose complement is so large";
        let complement = hence_temporal::complement(automaton, &|| self.budget.poll().is_err());
        self.budget.poll()?;
        let Ok(parts) = complement else { return Ok(Err(TOO_LARGE)) };
        let states = parts.iter().flat_map(|part| &part.automaton.states);
        if states.map(|state| state.edges.len()).sum::<usize>() > MOST_MOVES {
            return Ok(Err(TOO_LARGE));
        }
        let exprs = &system.exprs.clone();
        let condition = |guard: &Formula<Term>| {
            let guard = guard.substitute(&|atom| Formula::Atom(self.atoms[atom][0]));
            guard.as_condition(exprs).expect("a guard has no temporal operator")
        };
        let mut accepted = Vec::new();
        for part in &parts {
            let (states, name) = (&part.automaton.states, unused_name(system, "automaton.pc"));
            let counter = system.declare(&name, Sort::Int, Domain::between(0, states.len()), None);
            let (symbol, number) = (system.variable(counter).symbol, |at: usize| exprs.int(at + 1));
            system.starts[0].assignments.push((counter, number(0)));
            let (mut groups, mut accepting) = (Vec::new(), Vec::new());
            for (at, state) in states.iter().enumerate() {
                let here = exprs.equal(symbol, number(at));
                accepting.extend(state.accepting.then_some(here));
                groups.push(Vec::from_iter(state.edges.iter().map(|edge| Way {
                    guard: exprs.and([here, condition(&edge.guard)]),
                    assignments: vec![(counter, number(edge.target))],
                })));
            }
            self.attach(system, counter, &groups);
            let mut demands = vec![recurs(exprs.or(accepting))];
            demands.extend(part.justice.iter().map(|it| recurs(condition(it))));
            demands.extend(part.compassion.iter().map(|[premise, response]| {
                Formula::Or(vec![ceases(condition(premise)), recurs(condition(response))])
            }));
            accepted.push(Formula::And(demands));
        }
        let rejection =
            (!accepted.is_empty()).then(|| Formula::prefix(Prefix::Not, Formula::Or(accepted)));
        Ok(Ok(Observer { alarm: Expr::FALSE, rejection }))
    }

    /// Makes each transition move the observer. `groups` has its ways from each of its places. It
    /// goes the one that is chosen if it can, and else the first that it can.
    fn attach(&self, system: &mut System, counter: VariableId, groups: &[Vec<Way>]) {
        let exprs = system.exprs.clone();
        let name = format!("{}.way", exprs.name(system.variable(counter).symbol));
        let symbol = exprs.variable(name, Sort::Int);
        let count = groups.iter().map(Vec::len).max().unwrap_or(0);
        let choice = (count > 1).then(|| Choice { symbol, domain: Domain::between(0, count - 1) });
        let chosen = groups.iter().flat_map(|group| group.iter().enumerate().skip(1));
        let chosen = chosen
            .map(|(at, way)| (exprs.and([exprs.equal(symbol, exprs.int(at)), way.guard]), way));
        let ways = || groups.iter().flatten();
        let cases: Vec<_> = chosen.chain(ways().map(|way| (way.guard, way))).collect();

        let old = |id| system.variable(id).symbol;
        let targets = ways().flat_map(|way| &way.assignments).map(|it| (it.0, old(it.0)));
        let mut values: BTreeMap<_, _> = targets.chain([(counter, exprs.int(LOST))]).collect();
        for (&id, value) in &mut values {
            for &(guard, way) in cases.iter().rev() {
                let assigned = way.assignments.iter().find(|it| it.0 == id);
                *value = exprs.ite(guard, assigned.map_or(old(id), |it| it.1), *value);
            }
            *value = exprs.ite(self.settled, *value, old(id));
        }
        for transition in &mut system.transitions {
            transition.command.choices.extend(choice.clone());
            transition.command.assignments.extend(values.clone());
        }
    }
}

/// Follows each path through one move of a never claim.
struct Walker<'a> {
    system: &'a System,
    network: &'a Network,
    /// The points of the path so far.
    open: Vec<PointId>,
    ways: Vec<Way>,
    alarms: Vec<Expr>,
    work: usize,
}

impl Walker<'_> {
    /// Tells whether it came to an end.
    fn walk(&mut self, id: PointId, mut scene: Scene, guard: Expr) -> Result<bool, Error> {
        if self.open.contains(&id) {
            return Ok(false);
        }
        self.open.push(id);
        let (exprs, point, enabled) = (scene.exprs, self.network.point(id), scene.enabled(id)?);
        if point.indivisible {
            self.alarms.push(exprs.and([guard, exprs.not(exprs.or(enabled.iter().copied()))]));
        }
        for (command, condition) in point.commands.iter().zip(enabled) {
            let (mut scene, mut guard) = (scene.fork(), exprs.and([guard, condition]));
            for &update in &command.updates {
                scene.update(update)?;
                if let Update::Check(Check::Assert | Check::Require, term) = update {
                    let passes = scene.condition(term)?;
                    self.alarms.push(exprs.and([guard, exprs.not(passes)]));
                    guard = exprs.and([guard, passes]);
                }
            }
            self.work += 1;
            match command.next {
                _ if self.work > MOST_MOVES => return Ok(false),
                _ if guard == Expr::FALSE => {}
                Some(next) if self.walk(next, scene.fork(), guard)? => {}
                Some(_) => return Ok(false),
                None => self.ways.push(Way { guard, assignments: scene.assignments(self.system) }),
            }
        }
        self.open.pop();
        Ok(true)
    }
}
