//! Helpful steps, and why a run cannot stay in a node for ever.

use hence_logic::fol::{Expr, Substitution};
use hence_model::Strength;
use hence_model::system::proof::{NamedStep, StepCase};

use super::context::for_some;
use super::lemmas::Response;
use super::{Context, Misfit};

/// Beyond these, a lemma is not tried with further values of its parameters.
const MOST_INSTANCES: usize = 32;

/// The tasks that a step belongs to. A run that is fair takes one of them, if the same are meant from some
/// moment on and one is always enabled.
#[derive(Default, PartialEq)]
pub(super) struct FairStep {
    tasks: Vec<Instance>,
}

#[derive(PartialEq)]
struct Instance {
    when: Expr,
    task: usize,
    index: Vec<Expr>,
    /// It is meant, and enabled.
    is_ready: Expr,
    is_just: bool,
}

impl Context {
    pub(super) fn fair_step(&self, step: &NamedStep) -> Result<FairStep, Misfit> {
        let (system, exprs, text) = (&self.system, self.exprs(), &step.text);
        let mut tasks = Vec::new();
        for StepCase { when, transition, first_choice, index } in &step.cases {
            let unfair = || format!("`{text}` is not fair, so nothing obliges a run to take it");
            let task = system.transitions[*transition].task.ok_or_else(unfair)?;
            if system.tasks[task].indices != index.len() || *first_choice > 0 && !index.is_empty() {
                return Err(format!("`{text}` has an open number of partners, so it cannot help"));
            }
            index.iter().chain([when]).try_for_each(|&term| self.require_state(term))?;
            let commands = system.commands_of(task).map(|it| it.with_chosen(exprs, 0, index));
            if !tasks
                .iter()
                .any(|it: &Instance| (it.when, it.task, &it.index) == (*when, task, index))
            {
                let is_ready =
                    exprs.and([*when, exprs.or(commands.map(|it| system.is_enabled(&it)))]);
                let is_just = system.tasks[task].strength == Strength::Weak;
                tasks.push(Instance { when: *when, task, index: index.clone(), is_ready, is_just });
            }
        }
        Ok(FairStep { tasks })
    }

    /// That `transition`, with its choices, is `step`.
    pub(super) fn is_step(&self, step: &NamedStep, transition: usize) -> Expr {
        let cases = step.cases.iter().filter(|case| case.transition == transition);
        self.exprs()
            .or(cases.map(|it| self.chooses(transition, it.when, it.first_choice, &it.index)))
    }

    pub(super) fn chooses(
        &self,
        transition: usize,
        when: Expr,
        first: usize,
        index: &[Expr],
    ) -> Expr {
        let (exprs, choices) = (self.exprs(), &self.system.transitions[transition].command.choices);
        let same =
            choices[first..].iter().zip(index).map(|(it, &value)| exprs.equal(it.symbol, value));
        exprs.and(same.chain([when]))
    }

    /// What `lemmas` say of a run that is `stuck` from now on. `stuck` is given a way to speak of a later
    /// state, and `candidates` are tried for the parameters of the lemmas.
    pub(super) fn consequences<'a>(
        &self,
        lemmas: impl Iterator<Item = &'a Response>,
        candidates: &[Expr],
        stuck: impl Fn(&mut Substitution) -> Expr,
    ) -> Vec<Expr> {
        let (exprs, mut instances) = (self.exprs(), Vec::new());
        for Response { parameters, trigger, outcome, .. } in lemmas {
            let free = exprs.free_variables([*outcome]);
            // The later state depends on those that the outcome mentions, so they get values first.
            let (shared, own): (Vec<Expr>, Vec<Expr>) =
                parameters.iter().partition(|it| free.contains(it));
            let mut tuples = vec![Vec::new()];
            for &parameter in &shared {
                let fitting =
                    candidates.iter().filter(|&&it| exprs.sort(it) == exprs.sort(parameter));
                let longer =
                    fitting.flat_map(|&it| tuples.iter().map(move |t| [t, &[it][..]].concat()));
                tuples = longer.take(MOST_INSTANCES).collect();
            }
            for tuple in tuples {
                let changing = self.system.variables.iter().filter(|it| !it.frozen);
                let copies = changing.map(|it| (it.symbol, exprs.copy(it.symbol)));
                let mut later = Substitution::new(exprs, copies);
                // The values are those of the present state, also in the outcome.
                let mut given = Substitution::zip(exprs, &shared, &tuple);
                let outcome = given.apply(later.apply(*outcome));
                let known = later.all(&self.background());
                let then = exprs.and(known.into_iter().chain([outcome, stuck(&mut later)]));
                instances.push(exprs.implies(given.apply(for_some(exprs, &own, *trigger)), then));
            }
        }
        instances
    }
}

impl FairStep {
    pub fn is_enabled(&self, context: &Context) -> Expr {
        context.exprs().or(self.tasks.iter().map(|it| it.is_ready))
    }

    /// Then it is enough that it is enabled again and again.
    pub fn is_compassionate(&self) -> bool {
        self.tasks.iter().all(|it| !it.is_just)
    }

    /// That `transition`, with its choices, takes it.
    pub fn is_taken_by(&self, context: &Context, transition: usize) -> Expr {
        let task = context.system.transitions[transition].task;
        let own = self.tasks.iter().filter(|it| Some(it.task) == task);
        context.exprs().or(own.map(|it| context.chooses(transition, it.when, 0, &it.index)))
    }

    /// What says which tasks are meant.
    pub fn terms(&self) -> impl Iterator<Item = Expr> {
        self.tasks.iter().flat_map(|it| it.index.iter().copied().chain([it.when]))
    }

    /// That the same tasks are meant in another state. Two just ones could dodge their duty by being
    /// enabled in turns, so one that is enabled must stay so.
    pub fn is_same(&self, context: &Context, mut there: impl FnMut(Expr) -> Expr) -> Expr {
        let exprs = context.exprs();
        let mut parts: Vec<Expr> = self.terms().map(|it| exprs.equal(it, there(it))).collect();
        let rivals = self.tasks.iter().filter(|it| it.is_just && self.tasks.len() > 1);
        parts.extend(rivals.map(|it| exprs.implies(it.is_ready, there(it.is_ready))));
        exprs.and(parts)
    }

    /// That it is compassionate, or no two of its tasks are meant at once.
    pub fn is_one_task(&self, context: &Context) -> Expr {
        let exprs = context.exprs();
        if self.is_compassionate() {
            return Expr::TRUE;
        }
        let (mut earlier, mut clashes) = (Expr::FALSE, Vec::new());
        for task in &self.tasks {
            clashes.push(exprs.and([earlier, task.when]));
            earlier = exprs.or([earlier, task.when]);
        }
        exprs.not(exprs.or(clashes))
    }
}
