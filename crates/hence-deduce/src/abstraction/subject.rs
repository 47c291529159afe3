//! The concrete system, as its steps are to be abstracted.
//!
//! The parameters of the claim become constants, and what is known goes into the guards. A transition of an open family
//! becomes one for each process that is kept and one for the others, or for those the actions of their stand-in.

use hence_audit::proof::Context;
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::abstraction::{Action, Recipe};
use hence_model::system::{
    Choice, Command, Domain, Failure, System, Task, Transition, Variable, VariableId,
};
use hence_symbolic::problem::Problem;

use super::Basis;
use super::basis::parameter_domain;

pub(super) struct Subject {
    /// Its variables start with those of the context. It has no families of tasks.
    pub system: System,
    /// True in every state.
    pub background: Expr,
    /// For each transition, the concrete ones that it stands for.
    pub origins: Vec<Vec<usize>>,
    /// For each task, the concrete one with its index.
    pub duties: Vec<(usize, Vec<Expr>)>,
    /// For each task, that the concrete one is enabled.
    pub enabled: Vec<Expr>,
    pub recipe: Recipe,
}

impl Subject {
    pub fn new(context: &Context, recipe: &Recipe, basis: &Basis) -> Self {
        let (concrete, exprs) = (&context.system, context.exprs());
        let mut system = System {
            exprs: concrete.exprs.clone(),
            variables: concrete.variables.clone(),
            starts: concrete.starts.clone(),
            assumptions: context.of_runs().into(),
            ..System::default()
        };
        for &parameter in context.parameters() {
            let choice = Choice {
                symbol: exprs.copy(parameter),
                domain: parameter_domain(context, parameter),
            };
            let id = adopt(&mut system, parameter, choice.domain.clone(), true);
            for start in &mut system.starts {
                start.assignments.push((id, choice.symbol));
                start.choices.push(choice.clone());
            }
        }
        let mut definitions = Vec::new();
        for (symbol, observation) in recipe.stand_in.iter().flat_map(|it| &it.variables) {
            let id = adopt(&mut system, *symbol, observation.domain.clone(), false);
            definitions.push((id, observation.term));
        }
        let holds =
            definitions.iter().map(|&(id, term)| exprs.equal(system.variable(id).symbol, term));
        let known = exprs.and(context.background());
        let background = exprs.and(holds.chain([known]));
        let (origins, duties, enabled) = Default::default();
        let mut subject =
            Self { system, background, origins, duties, enabled, recipe: recipe.clone() };
        let ties = Vec::from_iter(basis.links.iter().map(|link| link.tie()));
        subject.background = subject.told(background, &ties);

        // The background has only the instances that the state calls for, and a step may call for more.
        let mut lemmas = exprs.conjuncts(known);
        lemmas.retain(|&it| exprs.has_quantifier(it) && recipe.operations.opaque(exprs, it) != it);

        // What is known and observed after a command, and what the stand-in's variables become.
        let sharpened = |subject: &Self, mut command: Command, is_start: bool| {
            let (symbols, result) = (subject.system.symbols(), subject.system.result(&command));
            let mut after = Substitution::zip(exprs, &symbols, &result);
            let next = Vec::from_iter(subject.system.variables.iter().map(|it| it.next));
            let of_step = Substitution::zip(exprs, &next, &result).apply(context.of_steps());
            let moved = exprs.conjuncts(known).into_iter().map(|it| (it, after.apply(it)));
            let moved = Vec::from_iter(moved.filter(|it| is_start || it.0 != it.1).map(|it| it.1));
            let before = lemmas.iter().copied().chain([of_step]).filter(|_| !is_start);
            let guard = exprs.and([command.guard].into_iter().chain(moved).chain(before));
            let changed = definitions.iter().map(|&(id, term)| (id, term, after.apply(term)));
            command
                .assignments
                .extend(changed.filter(|it| is_start || it.1 != it.2).map(|it| (it.0, it.2)));
            let values = Vec::from_iter(command.exprs().chain(after.all(&ties)));
            command.guard = subject.told(guard, &values);
            command
                .assignments
                .iter_mut()
                .for_each(|it| it.1 = recipe.operations.opaque(exprs, it.1));
            command
        };
        let starts = subject.system.starts.iter().map(|it| sharpened(&subject, it.clone(), true));
        subject.system.starts = starts.collect();
        let mut replaced = Vec::new();
        for at in 0..concrete.transitions.len() {
            for (mut transition, is_replaced) in subject.cases(context, at) {
                if is_replaced {
                    replaced.push(at);
                    continue;
                }
                transition.command = sharpened(&subject, transition.command, false);
                subject.system.transitions.push(transition);
                subject.origins.push(vec![at]);
            }
        }
        subject.add_stand_in(context, &replaced);
        subject
    }

    /// `condition` as the solver is to see it, with what the operations say of it and of `others`.
    pub fn told(&self, condition: Expr, others: &[Expr]) -> Expr {
        let (exprs, operations) = (&*self.system.exprs, &self.recipe.operations);
        let known = operations.instantiated(exprs, operations.all.len(), &[condition], others);
        operations.opaque(exprs, exprs.and(known))
    }

    /// The parts of a concrete transition, each with whether the stand-in takes its place.
    fn cases(&mut self, context: &Context, at: usize) -> Vec<(Transition, bool)> {
        let (concrete, exprs) = (&context.system, context.exprs());
        let own = &concrete.transitions[at];
        let (members, choices) = (concrete.members_in(&own.command), &own.command.choices);
        let is_indexed = own.task.is_some_and(|task| concrete.tasks[task].indices == 1);
        let places = members.iter().map(|it| it.choice).chain(is_indexed.then_some(0));
        let mut indices = self.recipe.kept.clone();
        if indices.is_empty() {
            indices.extend(context.parameters());
        }
        let (mut cases, mut others) = (Vec::new(), Vec::new());
        for place in indexmap::IndexSet::<usize>::from_iter(places) {
            let choice = choices[place].symbol;
            for &index in indices.iter().filter(|&&it| exprs.sort(it) == exprs.sort(choice)) {
                let mut command = own.command.with_chosen(exprs, place, &[index]);
                // It keeps the choice, so that a path of the subject is one of the system.
                command.choices.clone_from(choices);
                command.guard = exprs.and([command.guard, exprs.equal(choice, index)]);
                let label = exprs.as_number(index).map_or_else(
                    || exprs.as_variable(index).map_or("..", |_| exprs.name(index)).into(),
                    ToString::to_string,
                );
                let name = match own.name.split_once('.') {
                    Some((family, step)) => format!("{family}[{label}].{step}"),
                    None => format!("{}[{label}]", own.name),
                };
                let task = own.task.filter(|_| is_indexed && place == 0);
                let task = task.map(|task| self.duty(concrete, task, vec![index], &name));
                cases.push((Transition { name, command, task, ..own.clone() }, false));
                others.push(exprs.not(exprs.equal(choice, index)));
            }
        }
        let guard = exprs.and([own.command.guard].into_iter().chain(others));
        let task = own.task.filter(|&task| concrete.tasks[task].indices == 0);
        let task =
            task.map(|task| self.duty(concrete, task, Vec::new(), &concrete.tasks[task].name));
        let stand_in = self.recipe.stand_in.as_ref().map(|it| &it.family);
        let is_replaced =
            !members.is_empty() && members.iter().all(|it| it.counters.family.as_ref() == stand_in);
        let command = Command { guard, ..own.command.clone() };
        cases
            .push((Transition { command, task, ..own.clone() }, is_replaced && stand_in.is_some()));
        cases
    }

    fn duty(&mut self, concrete: &System, task: usize, index: Vec<Expr>, name: &str) -> usize {
        let (exprs, duty) = (&*concrete.exprs, (task, index));
        self.duties.iter().position(|it| *it == duty).unwrap_or_else(|| {
            let commands = concrete.commands_of(task).map(|it| it.with_chosen(exprs, 0, &duty.1));
            let is_enabled = exprs.or(commands.map(|it| concrete.is_enabled(&it)));
            self.enabled.push(self.recipe.operations.opaque(exprs, is_enabled));
            self.system.tasks.push(Task::new(name, concrete.tasks[task].strength));
            self.duties.push(duty);
            self.duties.len() - 1
        })
    }

    /// It may always do nothing that can be seen.
    fn add_stand_in(&mut self, context: &Context, replaced: &[usize]) {
        // With `-D` the processes may all be there.
        let Some(stand_in) = self.recipe.stand_in.as_ref().filter(|_| !replaced.is_empty()) else {
            return;
        };
        let (concrete, exprs) = (&context.system, context.exprs());
        // What remembers the past changes as the replaced steps change it, or at will if those differ.
        let mut history = Command::guarded(Expr::TRUE);
        for id in (context.own_variables()..concrete.variables.len()).map(VariableId::new) {
            let Variable { symbol, ref domain, .. } = *concrete.variable(id);
            let values = replaced
                .iter()
                .map(|&it| concrete.result(&concrete.transitions[it].command)[id.index()]);
            let value = match Vec::from_iter(indexmap::IndexSet::<Expr>::from_iter(values))[..] {
                [only] if concrete.are_about_states([only]) => only,
                _ => {
                    history
                        .choices
                        .push(Choice { symbol: exprs.copy(symbol), domain: domain.clone() });
                    history.choices[history.choices.len() - 1].symbol
                }
            };
            history.assignments.extend((value != symbol).then_some((id, value)));
        }
        let symbols = self.system.symbols();
        let id = |symbol| {
            VariableId::new(symbols.iter().position(|&it| it == symbol).expect("a variable"))
        };
        for Action { name, choices, guard, assignments } in &stand_in.actions {
            let assignments =
                assignments.iter().map(|&(symbol, value)| (id(symbol), value)).collect();
            let command = Command { choices: choices.clone(), guard: *guard, assignments }
                .with(exprs, &history);
            let name = format!("{}.{name}", stand_in.name);
            self.system.transitions.push(Transition { name, command, ..Transition::idle() });
            self.origins.push(replaced.into());
        }
        let idle = self
            .system
            .transitions
            .iter()
            .position(|it| it.command.is_idle() && it.task.is_none())
            .filter(|_| history.is_idle());
        let idle = idle.unwrap_or_else(|| {
            self.system.transitions.push(Transition { command: history, ..Transition::idle() });
            self.origins.push(Vec::new());
            self.origins.len() - 1
        });
        self.origins[idle].extend(replaced);
    }

    /// Its edges are the starts, the transitions and the `failures`, in that order.
    pub fn problem(&self, failures: &[Failure]) -> Problem {
        let problem = Problem::of(&self.system, failures);
        problem.publish([(0, self.background)]);
        problem
    }

    /// The terms among `sights` that a transition may change, by their places.
    pub fn changes(&self, step: Option<usize>, terms: &[Expr]) -> Vec<usize> {
        let Some(step) = step else { return (0..terms.len()).collect() };
        let after = self.after(&self.system.transitions[step].command).all(terms);
        (0..terms.len()).filter(|&at| after[at] != terms[at]).collect()
    }

    pub fn after(&self, command: &Command) -> Substitution<'_> {
        Substitution::zip(&self.system.exprs, &self.system.symbols(), &self.system.result(command))
    }

    /// The starts, or one transition.
    pub fn commands(&self, step: Option<usize>) -> Vec<&Command> {
        match step {
            None => self.system.starts.iter().collect(),
            Some(step) => vec![&self.system.transitions[step].command],
        }
    }
}

fn adopt(system: &mut System, symbol: Expr, domain: Domain, frozen: bool) -> VariableId {
    let exprs = system.exprs.clone();
    let id = system.declare(exprs.name(symbol), exprs.sort(symbol), domain, None);
    system.variables[id.index()] = Variable { symbol, frozen, ..system.variable(id).clone() };
    id
}
