//! The *twin plant* (Cimatti, Pecheur and Cavada, 2003), whose runs are the pairs of runs of a system.
//! Their steps are paired as `product` says.

use hence_logic::fol::{Expr, Substitution};
use hence_logic::{Diagnostic, Formula};
use indexmap::{IndexMap, IndexSet};

use super::timing::{Dynamics, Law};
use super::{Choice, Command, OpenType, Process, System, Task, Transition, VariableId};

impl System {
    /// The system beside a copy with the same constants, but for any among the first `hidden`
    /// variables. Also returns each symbol with that of the copy.
    pub fn twin(&self, hidden: usize) -> Result<(Self, Vec<(Expr, Expr)>), Diagnostic> {
        let (exprs, mut twin) = (&*self.exprs, self.clone());
        let (mut pairs, mut ids) = (Vec::new(), Vec::new());
        for (at, variable) in self.variables.iter().enumerate() {
            if variable.frozen && at >= hidden {
                ids.push(VariableId::new(at));
                continue;
            }
            let (name, sort) = (copied(exprs.name(variable.symbol)), exprs.sort(variable.symbol));
            let id = twin.declare(&name, sort, variable.domain.clone(), variable.span);
            twin.variables[id.index()].is_record = variable.is_record;
            let copy = twin.variable(id);
            pairs.extend([(variable.symbol, copy.symbol), (variable.next, copy.next)]);
            ids.push(id);
        }
        let choices = self.commands().flat_map(|it| &it.choices).map(|it| it.symbol);
        let copy = |it: Expr| (it, exprs.variable(copied(exprs.name(it)), exprs.sort(it)));
        let choices = Vec::from_iter(IndexSet::<Expr>::from_iter(choices).into_iter().map(copy));
        let mut renaming = Substitution::new(exprs, pairs.iter().copied().chain(choices));
        let id = |it: VariableId| ids[it.index()];

        twin.constraints.extend(renaming.all(&self.constraints));
        twin.extension.assumptions.extend(renaming.all(&self.extension.assumptions));
        twin.extension.continuous.extend(renaming.all(&self.extension.continuous));
        for assumption in &self.assumptions {
            let atoms = assumption.atoms().into_iter().map(|&it| (it, renaming.apply(it)));
            let atoms = IndexMap::<Expr, Expr>::from_iter(atoms);
            twin.assumptions.push(assumption.substitute(&|it| Formula::Atom(atoms[it])));
        }
        let is_copied = |it: VariableId| id(it) != it;
        let types = self.open_types.iter().filter(|it| is_copied(it.variable));
        twin.open_types.extend(types.map(|it| OpenType {
            variable: id(it.variable),
            family: it.family.as_deref().map(copied),
            ..it.clone()
        }));
        twin.processes.extend(self.processes.iter().map(|it| Process {
            name: copied(&it.name),
            counter: id(it.counter),
            locations: it.locations.clone(),
        }));
        twin.tasks
            .extend(self.tasks.iter().map(|it| Task { name: copied(&it.name), ..it.clone() }));

        twin.starts.clear();
        for (first, second) in
            self.starts.iter().flat_map(|a| self.starts.iter().map(move |b| (a, b)))
        {
            let mut second = second.renamed(&mut renaming, id);
            let constants =
                second.assignments.extract_if(.., |it| self.variables.get(it.0.index()).is_some());
            let constants = Vec::from_iter(constants);
            let agree = constants.iter().flat_map(|&(id, value)| {
                first
                    .assignments
                    .iter()
                    .filter(move |it| it.0 == id)
                    .map(move |it| exprs.equal(it.1, value))
            });
            second.guard = exprs.and(agree.chain([second.guard]));
            twin.starts.push(first.with(exprs, &second));
        }

        let timing = twin.timing.take();
        let is_step =
            |it: &(usize, &Transition)| timing.as_ref().is_none_or(|own| own.tick != it.0);
        let (places, mut own): (Vec<usize>, Vec<Transition>) = self
            .transitions
            .iter()
            .enumerate()
            .filter(is_step)
            .map(|it| (it.0, it.1.clone()))
            .unzip();
        // In real time one run may take a step while the other only waits.
        if timing.is_some() && !own.iter().any(|it| it.command.is_idle()) {
            own.push(Transition::idle());
        }
        let others = own.iter().map(|it| Transition {
            name: copied(&it.name),
            command: it.command.renamed(&mut renaming, id),
            task: it.task.map(|task| task + self.tasks.len()),
            ..it.clone()
        });
        let sides = [own.clone(), others.collect()];
        let any = |at: usize, name| twin.any_of(name, &Vec::from_iter(&sides[at])).0;
        let any = [any(0, "first"), any(1, "twin")];
        let both = Transition {
            name: "step".into(),
            command: any[0].with(exprs, &any[1]),
            ..Transition::idle()
        };
        twin.transitions = vec![both];
        let mut urgent = Vec::new();
        for (side, other) in [(0, 1), (1, 0)] {
            for (transition, place) in sides[side].iter().zip(&places) {
                let is_urgent = timing.iter().any(|it| it.dynamics.urgent.contains(place));
                urgent.extend(is_urgent.then_some(twin.transitions.len()));
                if is_urgent || transition.task.is_some() {
                    let command = transition.command.with(exprs, &any[other]);
                    twin.transitions.push(Transition {
                        command,
                        actors: Vec::new(),
                        ..transition.clone()
                    });
                }
            }
        }
        twin.transitions
            .extend(own.into_iter().find(|it| it.command.is_idle() && it.task.is_none()));

        if let Some(Dynamics { clocks, continuous, progress, flows, .. }) =
            timing.map(|it| it.dynamics)
        {
            let twice =
                |own: Vec<VariableId>| [own.clone(), own.into_iter().map(id).collect()].concat();
            let mut doubled = |own: Vec<Law>| {
                let copy = |it: &Law| Law { condition: renaming.apply(it.condition), ..*it };
                [own.iter().map(copy).collect(), own].concat()
            };
            let (progress, flows) = (doubled(progress), doubled(flows));
            twin.add_tick(Dynamics {
                clocks: twice(clocks),
                continuous: twice(continuous),
                progress,
                urgent,
                flows,
            })?;
        }
        Ok((twin, pairs))
    }
}

impl Command {
    fn renamed(&self, renaming: &mut Substitution, id: impl Fn(VariableId) -> VariableId) -> Self {
        let choice = |it: &Choice| Choice { symbol: renaming.apply(it.symbol), ..it.clone() };
        let choices = self.choices.iter().map(choice).collect();
        let assignments = self.assignments.iter().map(|it| (id(it.0), renaming.apply(it.1)));
        Self { choices, assignments: assignments.collect(), guard: renaming.apply(self.guard) }
    }
}

fn copied(name: &str) -> String {
    format!("twin.{name}")
}
