//! The abstract variables: control, what the recipe observes, and predicates.

use hence_audit::proof::{Context, Misfit};
use hence_logic::fol::{Constraint, Expr, Exprs, Op, RBig, Relation, Sort};
use hence_model::system::abstraction::{Link, Observation};
use hence_model::system::proof::Proof;
use hence_model::system::{Domain, Location, Process, System, Variable, VariableId};
use indexmap::IndexSet;

/// A parameter with more values is left to predicates.
const MOST_PARAMETER_VALUES: usize = 64;

pub(super) struct Basis {
    /// It has only variables and processes.
    pub system: System,
    pub links: Vec<Link>,
    /// For the variables that a term defines, which come first.
    pub sights: Vec<Sight>,
    /// The conditions that the claim needs bounds for.
    pub bounded: Vec<Expr>,
    pub has_musts: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Sight {
    /// In the subject.
    pub term: Expr,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A variable that is kept as it is.
    Control,
    Observation,
    Predicate,
}

impl Basis {
    pub fn new(context: &Context, proof: &Proof) -> Result<Self, Misfit> {
        let (system, exprs, recipe) = (&context.system, context.exprs(), &proof.recipe);
        let has_musts = !recipe.relations.is_empty() && context.is_existential();
        let small =
            System { exprs: system.exprs.clone(), name: system.name.clone(), ..System::default() };
        let (links, sights, bounded) = (Vec::new(), Vec::new(), context.bounded(has_musts)?);
        let mut basis = Self { system: small, links, sights, bounded, has_musts };
        let given =
            proof.assertions.iter().map(|it| context.term(it)).collect::<Result<Vec<_>, _>>()?;

        let replaced =
            [&recipe.hidden[..], &exprs.free_variables(recipe.relations.iter().copied())].concat();
        let mentioned = exprs.free_variables([&given[..], &basis.bounded].concat());
        let is_wanted = |at: usize, it: &Variable| {
            let is_history = context.remembered().iter().any(|past| past.0 == it.symbol);
            let is_control = !it.domain.members.is_empty()
                || it.domain.values(exprs.sort(it.symbol), 2).is_some()
                || system.processes.iter().any(|process| process.counter.index() == at);
            is_control
                && !replaced.contains(&it.symbol)
                && (mentioned.contains(&it.symbol) || !is_history && !it.is_record)
        };
        for (at, variable) in system.variables.iter().enumerate().filter(|it| is_wanted(it.0, it.1))
        {
            let process = system.processes.iter().find(|it| it.counter.index() == at);
            let process = process.map(|it| (it.name.clone(), it.locations.clone()));
            basis.keep(variable.symbol, variable.domain.clone(), process);
        }
        for &parameter in context.parameters() {
            let domain = parameter_domain(context, parameter);
            if domain.values(exprs.sort(parameter), MOST_PARAMETER_VALUES).is_some() {
                basis.keep(parameter, domain, None);
            }
        }
        let seen = |term| recipe.operations.opaque(exprs, term);
        for observation in &recipe.observations {
            let is_variable = exprs.as_variable(observation.term).is_some();
            let kind = if is_variable { Kind::Control } else { Kind::Observation };
            basis.observe(observation, Sight { term: seen(observation.term), kind });
        }
        for (symbol, observation) in recipe.stand_in.iter().flat_map(|it| &it.variables) {
            basis.observe(observation, Sight { term: *symbol, kind: Kind::Observation });
        }

        let mut found = Vec::new();
        if recipe.relations.is_empty() {
            found.extend(exprs.outer_atoms(basis.bounded.iter().copied()));
        }
        if given.is_empty()
            && recipe.observations.is_empty()
            && recipe.relations.is_empty()
            && recipe.stand_in.is_none()
        {
            let steps =
                system.transitions.iter().enumerate().filter(|it| system.delay_of(it.0).is_none());
            found.extend(exprs.outer_atoms(steps.flat_map(|it| it.1.command.exprs())));
        }
        let state = [&system.symbols(), context.parameters()].concat();
        let control = basis.terms();
        found.retain(|&atom| {
            let free = exprs.free_variables([atom]);
            free.iter().all(|it| state.contains(it)) && !free.iter().all(|it| control.contains(it))
        });
        let mut known = IndexSet::new();
        for predicate in given.into_iter().chain(found).map(|it| exprs.unsigned(it)) {
            if !exprs.is_literal(predicate) && known.insert(essence(exprs, predicate)) {
                let is_variable = exprs.as_variable(predicate).is_some();
                let name = if is_variable {
                    exprs.name(predicate).into()
                } else {
                    let is_taken = |name: &String| {
                        system.variables.iter().any(|it| exprs.name(it.symbol) == name)
                    };
                    let names = (0..).map(|marks| format!("p{}{}", known.len(), "_".repeat(marks)));
                    names.into_iter().find(|it| !is_taken(it)).expect("there is no end of names")
                };
                let observation =
                    Observation { name, term: predicate, domain: Domain::default(), process: None };
                basis.observe(&observation, Sight { term: seen(predicate), kind: Kind::Predicate });
            }
        }
        basis.relate(&recipe.related, &recipe.relations)?;
        Ok(basis)
    }

    fn keep(&mut self, symbol: Expr, domain: Domain, process: Option<(String, Vec<Location>)>) {
        let observation = Observation {
            name: self.system.exprs.name(symbol).into(),
            term: symbol,
            domain,
            process,
        };
        self.observe(&observation, Sight { term: symbol, kind: Kind::Control });
    }

    fn observe(&mut self, Observation { name, term, domain, process }: &Observation, sight: Sight) {
        if self.sights.iter().any(|it| it.term == sight.term) {
            return;
        }
        let counter =
            self.system.declare(name, self.system.exprs.sort(*term), domain.clone(), None);
        let process = process.clone().map(|(name, locations)| Process { name, counter, locations });
        self.system.processes.extend(process);
        self.links.push(Link::Term(counter, *term));
        self.sights.push(sight);
    }

    /// Relations that share no abstract variable become links of their own, so that a step can leave some alone.
    fn relate(&mut self, variables: &[Variable], relations: &[Expr]) -> Result<(), Misfit> {
        let (exprs, first) = (&*self.system.exprs.clone(), self.system.variables.len());
        self.system.variables.extend_from_slice(variables);
        let mut groups: Vec<(Vec<VariableId>, Expr)> = Vec::new();
        for &relation in relations {
            let free = exprs.free_variables([relation]);
            let own = (0..variables.len()).filter(|&at| free.contains(&variables[at].symbol));
            let (mut own, mut whole) =
                (IndexSet::<_>::from_iter(own.map(|at| VariableId::new(first + at))), relation);
            if own.is_empty() {
                return Err("a `relate` mentions no abstract variable".into());
            }
            let shared = own.clone();
            for (others, more) in
                groups.extract_if(.., |group| group.0.iter().any(|it| shared.contains(it)))
            {
                own.extend(others);
                whole = exprs.and([more, whole]);
            }
            groups.push((own.into_iter().collect(), whole));
        }
        let is_related =
            |at: &usize| groups.iter().any(|it| it.0.contains(&VariableId::new(first + at)));
        if let Some(at) = (0..variables.len()).find(|at| !is_related(at)) {
            return Err(format!("no `relate` mentions `{}`", exprs.name(variables[at].symbol)));
        }
        self.links.extend(groups.into_iter().map(|(own, relation)| Link::Relation(own, relation)));
        Ok(())
    }

    pub fn has_relation(&self) -> bool {
        self.links.len() > self.sights.len()
    }

    pub fn terms(&self) -> Vec<Expr> {
        self.sights.iter().map(|sight| sight.term).collect()
    }
}

/// What the guard of the statement plainly says of `parameter`.
pub(super) fn parameter_domain(context: &Context, parameter: Expr) -> Domain {
    let (exprs, mut domain) = (context.exprs(), Domain::default());
    let parts =
        exprs.conjuncts(context.guard()).into_iter().filter(|_| exprs.sort(parameter) == Sort::Int);
    for Constraint { linear, relation } in
        parts.filter_map(|it| Some(Constraint::of(exprs, it)?.normalised(exprs)))
    {
        let (factor, constant) =
            (linear.coefficient(parameter), linear.constant.numerator().clone());
        match (linear.terms.len(), relation) {
            (1, Relation::AtMost) if factor == RBig::ONE => domain.high = Some(-constant),
            (1, Relation::AtMost) if factor == RBig::NEG_ONE => domain.low = Some(constant),
            _ => {}
        }
    }
    domain
}

/// The same for a comparison and its opposite, however they are written.
fn essence(exprs: &Exprs, predicate: Expr) -> Expr {
    let Some(constraint) =
        Constraint::of(exprs, predicate).filter(|_| *exprs.op(predicate) != Op::Not)
    else {
        return predicate;
    };
    let own = constraint.to_expr(exprs);
    constraint.negated().map_or(own, |opposite| opposite.to_expr(exprs).min(own))
}
