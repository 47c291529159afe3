//! A system as a program, which [`Rules`] give the meaning of the system.
//!
//! Each way of a transition becomes an edge, and so does each way of a failure, as an alarm. Unless
//! there is just one initial state, the program starts some steps early, and an edge of each factor of
//! the start takes it there. Storing a value outside the window is a run-time error.

use hence_compile::Duty;
use hence_compile::ways::{Obstacle, Translator, Way};
use hence_logic::fol::{Expr, RBig, Substitution};
use hence_logic::{Arithmetic, Formula, Infix, Interval, Prefix, Term};
use hence_model::system::{self, Claim, Goal, System};
use hence_model::{
    Domain, Edge, LocationId, Notation, Premise, Program, Property, Query, Requirement, Spawn,
    Statement, TemplateId, Variable, VariableId,
};

use super::flow::{self, Counter, Place};
use super::split::Split;
use super::window::Window;
use crate::blank;
use crate::plan::Rules;

/// What an edge stands for.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Start(&'a Way),
    Step(&'a Way),
    Failure(&'a Way),
}

pub struct Raised<'a> {
    /// The process of each template has the same number.
    pub program: Program,
    /// By template, location and edge.
    pub origins: Vec<Vec<Vec<Origin<'a>>>>,
    /// The start that the program begins after, if it takes none itself.
    pub start: Option<&'a Way>,
    pub rules: Rules,
}

pub struct Raiser<'a> {
    system: &'a System,
    split: &'a Split<'a>,
    window: Window,
    translator: Translator<'a, Query>,
    program: Program,
    counters: Vec<Counter>,
    /// By variable of the system; `None` for a counter.
    stores: Vec<Option<VariableId>>,
    /// For each atom that speaks of the next state, the variable that says whether it was true of
    /// the last step.
    histories: Vec<(Expr, VariableId)>,
    /// Beside the edges.
    origins: Vec<Vec<Vec<Origin<'a>>>>,
    duties: Vec<Vec<Vec<Duty>>>,
    start: Option<&'a Way>,
    /// The program stands in a state of the system.
    started: Term,
}

impl<'a> Raiser<'a> {
    /// Has the variables and the starts.
    pub fn new(split: &'a Split, window: Window) -> Result<Self, Obstacle> {
        let system = split.system;
        let mut this = Self {
            system,
            split,
            window,
            translator: Translator::new(&system.exprs),
            program: Program::default(),
            counters: flow::counters(system, &split.starts, &split.steps),
            stores: Vec::new(),
            histories: Vec::new(),
            origins: Vec::new(),
            duties: Vec::new(),
            start: None,
            started: Term::TRUE,
        };
        this.declare_variables();
        let is_literal = |&(id, value): &(system::VariableId, Expr)| {
            let fits = |it: &RBig| {
                i64::try_from(it.numerator())
                    .is_ok_and(|it| this.window.ranges[id.index()].contains(it))
            };
            system.exprs.as_bool(value).is_some() || system.exprs.as_number(value).is_some_and(fits)
        };
        match Vec::from_iter(split.starts.ways().take(2))[..] {
            [only]
                if only.guard == Expr::TRUE
                    && !only.is_gap
                    && only.assignments.iter().all(is_literal) =>
            {
                this.program.globals.setup =
                    vec![Statement::Simultaneous(this.assignments(only, &mut |it| it)?)];
                this.start = Some(only);
            }
            _ => this.started = this.at(this.counters.len() + 1, 1),
        }
        let shapes: Vec<_> = this.counters.iter().map(|it| (it.locations, it.start)).collect();
        for (locations, start) in shapes.into_iter().chain([(1, 0)]) {
            this.add_process(locations, start, this.started);
        }
        if this.start.is_none() {
            this.add_starter()?;
        }
        Ok(this)
    }

    /// It goes from location 0 to location 1, by one of its other locations between any two factors.
    fn add_starter(&mut self) -> Result<(), Obstacle> {
        let (process, starts) = (self.counters.len() + 1, &self.split.starts);
        let between = starts.length() - 1;
        self.add_process(2 + starts.products.len() * between, 0, Term::TRUE);
        for (index, factors) in starts.products.iter().enumerate() {
            let targets = (2 + index * between..).take(between).chain([1]);
            let mut source = 0;
            for (ways, target) in factors.iter().zip(targets) {
                let place = Place { process, source, target };
                for way in ways {
                    let edge = self.edge(Origin::Start(way), place)?;
                    self.add_edge(place, edge, Origin::Start(way), Duty::Step(None));
                }
                source = target;
            }
        }
        Ok(())
    }

    fn declare(&mut self, name: &str, range: Interval) -> (VariableId, Term) {
        let id = self.program.declare(Variable {
            name: name.into(),
            dimensions: Vec::new(),
            domain: Domain { range: range.join(Interval::point(0)), notation: Notation::Number },
            owner: None,
            offset: 0,
            span: blank::span(),
        });
        (id, self.translator.terms.apply(Query::Read(id), []))
    }

    fn at(&mut self, process: usize, location: usize) -> Term {
        let terms = &mut self.translator.terms;
        let pid = terms.int(process as i64);
        terms.apply(Query::At(TemplateId::new(process), LocationId::new(location)), [pid])
    }

    fn declare_variables(&mut self) {
        for (variable, range) in self.system.variables.iter().zip(self.window.ranges.clone()) {
            let symbol = variable.symbol;
            if let Some(process) = self.counters.iter().position(|it| it.symbol == symbol) {
                let places = 0..self.counters[process].locations;
                let places = places.map(|location| self.at(process, location)).collect();
                let pid = self.translator.terms.int(process as i64);
                let number = self.translator.terms.apply(Query::LocationNumber, [pid]);
                self.translator.bind_counter(symbol, number, places);
                self.stores.push(None);
            } else {
                let (id, term) = self.declare(self.system.exprs.name(symbol), range);
                self.translator.bind(symbol, term, range);
                self.stores.push(Some(id));
            }
        }
    }

    fn add_process(&mut self, locations: usize, start: usize, provided: Term) {
        let template = TemplateId::new(self.program.templates.len());
        self.program.initial.push(Spawn { template, arguments: Vec::new(), priority: 1 });
        let places = (0..locations as i64).map(blank::location).collect();
        self.program.templates.push(blank::template(places, start, provided));
        self.origins.push(vec![Vec::new(); locations]);
        self.duties.push(vec![Vec::new(); locations]);
    }

    fn add_edge(&mut self, place: Place, edge: Edge, origin: Origin<'a>, duty: Duty) {
        let Place { process, source, .. } = place;
        self.program.templates[process].locations[source].edges.push(edge);
        self.origins[process][source].push(origin);
        self.duties[process][source].push(duty);
    }

    fn place(&self, way: &Way) -> Place {
        let others = Place { process: self.counters.len(), source: 0, target: 0 };
        flow::place(self.system, &self.counters, way).unwrap_or(others)
    }

    fn assignments(
        &mut self,
        way: &Way,
        here: &mut impl FnMut(Expr) -> Expr,
    ) -> Result<Vec<(VariableId, Term)>, Obstacle> {
        let mut pairs = Vec::new();
        for &(id, value) in &way.assignments {
            if let Some(store) = self.stores[id.index()] {
                pairs.push((store, self.translator.number(here(value))?));
            }
        }
        Ok(pairs)
    }

    fn edge(&mut self, origin: Origin, place: Place) -> Result<Edge, Obstacle> {
        let (Origin::Start(way) | Origin::Step(way) | Origin::Failure(way)) = origin;
        let (system, exprs) = (self.system, &*self.system.exprs);
        let own = self.counters.get(place.process).map(|it| (it.symbol, exprs.int(place.source)));
        let mut substitution = Substitution::new(exprs, own);
        let mut here = |expr| if own.is_some() { substitution.apply(expr) } else { expr };
        let mut pairs = self.assignments(way, &mut here)?;
        if matches!(origin, Origin::Step(_)) && !self.histories.is_empty() {
            let mut after = system.symbols();
            way.assignments.iter().for_each(|&(id, value)| after[id.index()] = value);
            let nexts = system.variables.iter().map(|variable| variable.next);
            let mut step = Substitution::new(exprs, nexts.zip(after));
            for &(atom, store) in &self.histories {
                pairs.push((store, self.translator.number(here(step.apply(atom)))?));
            }
        }
        let statement = match origin {
            _ if way.is_gap => {
                let terms = &mut self.translator.terms;
                let zero = terms.int(0);
                let error = terms.arithmetic(Arithmetic::Quotient, zero, zero);
                Statement::Assert(terms.truth(error))
            }
            Origin::Failure(_) => Statement::Assert(Term::FALSE),
            _ => Statement::Simultaneous(pairs),
        };
        Ok(blank::edge(self.translator.term(here(way.guard))?, vec![statement], place.target))
    }

    /// The property for a goal. A safety goal gets the alarm of this number, for its `failures`.
    pub fn add_goal(
        &mut self,
        goal: &Goal,
        failures: &'a [Way],
        alarm: usize,
    ) -> Result<Property, Obstacle> {
        let mut edges = Vec::new();
        for way in failures {
            let place = self.place(way);
            edges.push((place, self.edge(Origin::Failure(way), place)?, Origin::Failure(way)));
        }
        for (place, edge, origin) in edges {
            self.add_edge(place, edge, origin, Duty::Alarm(alarm as u8));
        }
        let (mut requirement, mut premises) = (Requirement::Assertions, Vec::new());
        if let Claim::Temporal(formula) = &goal.claim {
            let assumed = self.system.assumptions.iter().map(|it| self.formula(it));
            let assumed = Formula::And(assumed.collect::<Result<_, _>>()?);
            let mut formula = self.formula(formula)?;
            if !self.system.is_machine_closed() {
                // Only an infinite run satisfies this.
                let run = Formula::prefix(Prefix::Always, Formula::Constant(true));
                let premise = Formula::And(vec![run, assumed.clone()]);
                premises.extend(goal.span.map(|span| Premise { formula: premise, span }));
                formula = Formula::infix(Infix::Implies, assumed, formula);
            }
            requirement = Requirement::Temporal(formula);
        }
        let (name, description) = (goal.name.clone(), String::new());
        Ok(Property { name, description, span: None, requirement, premises })
    }

    fn formula(&mut self, formula: &Formula<Expr>) -> Result<Formula<Term>, Obstacle> {
        let mut images = rustc_hash::FxHashMap::default();
        for &atom in formula.atoms() {
            images.insert(atom, self.atom(atom)?);
        }
        let formula = formula.substitute(&|atom| images[atom].clone());
        Ok(match self.started {
            Term::TRUE => formula,
            started => {
                let later = formula.sampled(&Formula::Constant(true), &Formula::Atom(started));
                (0..self.split.starts.length())
                    .fold(later, |it, _| Formula::prefix(Prefix::Next, it))
            }
        })
    }

    fn atom(&mut self, atom: Expr) -> Result<Formula<Term>, Obstacle> {
        let (system, exprs) = (self.system, &*self.system.exprs);
        let pairs = system.variables.iter().map(|variable| (variable.next, variable.symbol));
        let idling = Substitution::new(exprs, pairs).apply(atom);
        let term = self.translator.term(idling)?;
        if idling == atom {
            // Before the start the variables are in no state, and nothing may fail for that.
            return Ok(Formula::Atom(self.translator.terms.and([self.started, term])));
        }
        let known = self.histories.iter().find(|&&(other, _)| other == atom).map(|it| it.1);
        let store = known.unwrap_or_else(|| self.declare("the last step", Interval::BIT).0);
        self.histories.extend(known.is_none().then_some((atom, store)));
        let history = self.translator.terms.apply(Query::Read(store), []);
        Ok(Formula::prefix(Prefix::Next, Formula::Atom(self.translator.terms.truth(history))))
    }

    /// Adds the transitions, which must know the goals.
    pub fn finish(mut self) -> Result<Raised<'a>, Obstacle> {
        for way in &self.split.steps {
            let (place, task) = (self.place(way), self.system.transitions[way.command].task);
            let edge = self.edge(Origin::Step(way), place)?;
            let idles = way.assignments.is_empty() && !way.is_gap;
            let duty = if idles { Duty::Idle(task) } else { Duty::Step(task) };
            self.add_edge(place, edge, Origin::Step(way), duty);
        }
        let mut terms = self.translator.terms;
        let read = |id| terms.apply(Query::Read(VariableId::new(id)), []);
        let rules = Rules {
            duties: self.duties.into(),
            strengths: self.system.tasks.iter().map(|task| task.strength).collect(),
            variables: (0..self.program.variables.len()).map(read).collect(),
            is_machine_closed: self.system.is_machine_closed(),
            effort: u64::MAX,
            shortfall: self.split.shortfall(!self.window.is_whole),
        };
        let program = Program { terms, ..self.program };
        Ok(Raised { program, origins: self.origins, start: self.start, rules })
    }
}
