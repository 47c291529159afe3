//! The conditions under which a finite system simulates the concrete one (Loiseaux, Graf, Sifakis, Bouajjani
//! and Bensalem, 1995), fairly. However it was built, it is held to these.
//!
//! ρ relates a concrete state to the abstract ones that meet the links and the invariant.
//!
//! 1. Totality: each link has values for its variables in every concrete state.
//! 2. Initiation: what is linked to an initial state is initial, and meets the invariant.
//! 3. Consecution: if ρ holds before a concrete step and the links hold after it, an abstract step leads from
//!    one to the other, and keeps the invariant. The variables of a relation stay if the step leaves it alone.
//! 4. Enabled: under ρ, a concrete task is enabled where its abstract one is.
//! 5. Helpful: where the concrete task is taken, so is the abstract one. For justice, only where that is enabled.
//! 6. Labelling: under ρ, each concrete condition implies its upper bound.
//! 7. Existence: under ρ, a concrete step answers each must step, and ρ holds after it.
//! 8. Operation: each operation of an abstract type is true, by induction on its first sequence.
//!
//! So each fair run has a fair abstract run beside it. `claims` says what that must satisfy.

mod claims;

use hence_logic::fol::{Expr, Substitution};
use hence_model::Strength;
use hence_model::system::abstraction::{Abstraction, Link, Operations};
use hence_model::system::{Choice, Command, System};
use rustc_hash::FxHashSet;

use super::context::Draft;
use super::{Condition, Context, FiniteCheck, Misfit, Premise};

struct Simulation<'a> {
    context: &'a Context,
    abstraction: &'a Abstraction,
}

/// A draft that assumes the links, and the way to speak of abstract states in it.
type Linked<'a> = (Draft<'a>, Substitution<'a>);

impl Context {
    pub(super) fn simulation(
        &self,
        abstraction: &Abstraction,
        operations: &Operations,
    ) -> Result<(Vec<Condition>, FiniteCheck), Misfit> {
        let (exprs, simulation) = (self.exprs(), Simulation { context: self, abstraction });
        simulation.require_fit()?;
        let mut conditions = Vec::new();
        for (at, operation) in operations.all.iter().enumerate() {
            let says = format!("the operation `{}` is true", operation.name);
            let draft = self.in_a_state(Premise::Operation).about(&operation.name);
            let known = operations.induction(exprs, operation);
            conditions.push((at, draft.given(known).shows(vec![operation.fact], says)));
        }
        let own = [
            simulation.totality(),
            simulation.initiation(),
            simulation.consecution(),
            simulation.fairness(),
            simulation.labelling(),
            simulation.existence(),
        ];
        conditions.extend(own.into_iter().flatten().map(|it| (operations.all.len(), it)));
        let with_operations = |(usable, mut condition): (usize, Condition)| {
            let Condition { hypotheses, conclusions, clues, .. } = &mut condition;
            *hypotheses = operations.instantiated(exprs, usable, hypotheses, conclusions);
            let clues = clues.iter_mut().map(|clue| &mut clue.term);
            for term in hypotheses.iter_mut().chain(conclusions).chain(clues) {
                *term = operations.opaque(exprs, *term);
            }
            condition
        };
        let conditions = conditions.into_iter().map(with_operations).collect();
        Ok((conditions, self.abstract_check(abstraction)?))
    }
}

impl<'a> Simulation<'a> {
    /// The two systems share nothing but the links.
    fn require_fit(&self) -> Result<(), Misfit> {
        let Abstraction { system: small, links, invariant, matches, duties, uppers, musts } =
            self.abstraction;
        let (context, exprs, system) = (self.context, self.context.exprs(), &self.context.system);
        small.validate()?;
        let mut linked =
            Vec::from_iter(links.iter().flat_map(Link::variables).map(|it| it.index()));
        linked.sort_unstable();
        let concrete = FxHashSet::from_iter([&system.symbols(), context.parameters()].concat());
        let is_closed = |link: &Link| {
            let own = Vec::from_iter(link.variables().iter().map(|&it| small.variable(it).symbol));
            let is_own = |it: &Expr| is_relation(link) && own.contains(it);
            exprs.free_variables([link.tie()]).iter().all(|it| concrete.contains(it) || is_own(it))
                && !exprs.is_timed([link.tie()])
        };
        let is_duty = |(task, (concrete, index)): (usize, &(usize, Vec<Expr>))| {
            let (own, concrete) = (&small.tasks[task], &system.tasks[*concrete]);
            own.indices == 0
                && concrete.indices == index.len()
                && index.iter().all(|&it| context.is_rigid(it))
                && (own.strength == Strength::Weak || concrete.strength == Strength::Strong)
        };
        let fits = linked.into_iter().eq(0..small.variables.len())
            && small.variables.iter().all(|it| !it.frozen && !concrete.contains(&it.symbol))
            && links.iter().all(is_closed)
            && small.are_about_states(uppers.iter().map(|it| it.1).chain([*invariant]))
            && matches.len() == system.transitions.len()
            && duties.len() == small.tasks.len()
            && duties.iter().enumerate().all(is_duty)
            && (musts.is_empty() || context.parameters().is_empty());
        fits.then_some(()).ok_or("the abstraction speaks of more than the state".into())
    }

    /// ρ in the state that `draft` starts from.
    fn before(&self, draft: Draft<'a>) -> Linked<'a> {
        let mut view = Substitution::new(self.context.exprs(), self.definitions());
        let known = view.all(&self.related());
        (draft.given(known), view)
    }

    fn definitions(&self) -> Vec<(Expr, Expr)> {
        let Abstraction { system: small, links, .. } = self.abstraction;
        let pair = |link: &Link| match *link {
            Link::Term(variable, term) => Some((small.variable(variable).symbol, term)),
            Link::Relation(..) => None,
        };
        links.iter().filter_map(pair).collect()
    }

    fn related(&self) -> Vec<Expr> {
        let Abstraction { system: small, links, invariant, .. } = self.abstraction;
        let relations = links.iter().filter(|it| is_relation(it)).map(Link::tie);
        relations.chain([small.is_state(), *invariant]).collect()
    }

    /// The links in the state where `draft` arrives, of which the next values speak.
    fn after(&self, mut draft: Draft<'a>, is_start: bool) -> Linked<'a> {
        let (exprs, Abstraction { system: small, links, .. }) =
            (self.context.exprs(), self.abstraction);
        let mut pairs = self.definitions();
        for link in links {
            let tie = draft.after(link.tie());
            let own = link.variables().iter().map(|&it| small.variable(it));
            match link {
                Link::Term(..) => pairs.extend(own.map(|it| (it.next, tie))),
                Link::Relation(..) if tie == link.tie() && !is_start => {
                    pairs.extend(own.map(|it| (it.next, it.symbol)));
                }
                Link::Relation(..) => {
                    let fits = own.clone().map(|it| it.domain.contains(exprs, it.next));
                    let mut primed = Substitution::new(exprs, own.map(|it| (it.symbol, it.next)));
                    draft = draft.given(fits.chain([primed.apply(tie)]));
                }
            }
        }
        (draft, Substitution::new(exprs, pairs))
    }

    fn over_a_step(&self, premise: Premise, transition: usize) -> Linked<'a> {
        self.after(self.before(self.context.over_a_step(premise, transition)).0, false)
    }

    fn next_invariant(&self) -> Expr {
        let Abstraction { system: small, invariant, .. } = self.abstraction;
        let primes = small.variables.iter().map(|it| (it.symbol, it.next));
        Substitution::new(self.context.exprs(), primes).apply(*invariant)
    }

    fn totality(&self) -> Vec<Condition> {
        let (context, exprs, small) =
            (self.context, self.context.exprs(), &self.abstraction.system);
        let condition = |link: &Link| {
            let own = Vec::from_iter(link.variables().iter().map(|&it| small.variable(it)));
            let has_value = match *link {
                Link::Term(_, term) => own[0].domain.contains(exprs, term),
                Link::Relation(_, relation) => {
                    let choices = own
                        .iter()
                        .map(|it| Choice { symbol: it.symbol, domain: it.domain.clone() });
                    let command =
                        Command { choices: choices.collect(), ..Command::guarded(relation) };
                    System { exprs: small.exprs.clone(), ..System::default() }.is_enabled(&command)
                }
            };
            let name = exprs.name(own[0].symbol);
            let draft = context.in_a_state(Premise::Totality).about(name);
            draft.shows(vec![has_value], format!("`{name}` has a value in every state"))
        };
        let all = self.abstraction.links.iter().map(condition);
        all.filter(|it| !it.open_conclusions(exprs).is_empty()).collect()
    }

    fn initiation(&self) -> Vec<Condition> {
        let (exprs, small) = (self.context.exprs(), &self.abstraction.system);
        let is_initial = exprs.or(small.starts.iter().map(|start| small.is_taken(start)));
        let condition = |draft| {
            let (draft, mut view) = self.after(draft, true);
            let conclusions = view.all(&[is_initial, self.next_invariant()]);
            draft.shows(conclusions, "the start is that of the abstraction".into())
        };
        self.context.at_each_start(Premise::Initiation).map(condition).collect()
    }

    fn consecution(&self) -> Vec<Condition> {
        let (exprs, small) = (self.context.exprs(), &self.abstraction.system);
        let condition = |(transition, matches): (usize, &Vec<usize>)| {
            let (draft, mut view) = self.over_a_step(Premise::Consecution, transition);
            let steps = matches.iter().map(|&it| small.is_taken(&small.transitions[it].command));
            let name = &self.context.system.transitions[transition].name;
            let says = format!("`{name}` is a step of the abstraction");
            draft.shows(view.all(&[exprs.or(steps), self.next_invariant()]), says)
        };
        self.abstraction.matches.iter().enumerate().map(condition).collect()
    }

    fn fairness(&self) -> Vec<Condition> {
        let (context, exprs) = (self.context, self.context.exprs());
        let (system, small, mut conditions) =
            (&context.system, &self.abstraction.system, Vec::new());
        for (own, (task, index)) in self.abstraction.duties.iter().enumerate() {
            let name = &small.tasks[own].name;
            // Its choices are free, which in a hypothesis means some.
            let is_due = exprs.or(small.commands_of(own).map(|it| small.allows(it)));
            let (draft, mut view) = self.before(context.in_a_state(Premise::Enabled).about(name));
            let commands = system.commands_of(*task).map(|it| it.with_chosen(exprs, 0, index));
            let is_enabled = exprs.or(commands.map(|it| system.is_enabled(&it)));
            let says = format!("`{name}` is enabled where the abstraction is fair to it");
            conditions.push(draft.given([view.apply(is_due)]).shows(vec![is_enabled], says));

            let is_taken = exprs.or(small.commands_of(own).map(|it| small.is_taken(it)));
            let is_owed =
                if small.tasks[own].strength == Strength::Weak { is_due } else { Expr::TRUE };
            for (at, transition) in system.transitions.iter().enumerate() {
                if transition.task == Some(*task) {
                    let (draft, mut view) = self.over_a_step(Premise::Helpful, at);
                    let is_meant = context.chooses(at, Expr::TRUE, 0, index);
                    let says = format!("`{name}` counts as taken in the abstraction");
                    let draft = draft.given([is_meant, view.apply(is_owed)]);
                    conditions.push(draft.shows(vec![view.apply(is_taken)], says));
                }
            }
        }
        conditions
    }

    fn labelling(&self) -> Vec<Condition> {
        let condition = |&(concrete, upper): &(Expr, Expr)| {
            let (draft, mut view) = self.before(self.context.in_a_state(Premise::Labelling));
            let says = "the abstraction allows for a part of the property".into();
            draft.given([concrete]).shows(vec![view.apply(upper)], says)
        };
        self.abstraction.uppers.iter().map(condition).collect()
    }

    fn existence(&self) -> Vec<Condition> {
        let (context, exprs) = (self.context, self.context.exprs());
        let (system, small) = (&context.system, &self.abstraction.system);
        let condition = |(transition, must): &(usize, Command)| {
            let concrete = &system.transitions[*transition];
            let definitions = self.definitions().into_iter().map(|it| exprs.equal(it.0, it.1));
            let related = exprs.and(definitions.chain(self.related()));
            let symbols = [system.symbols(), small.symbols()].concat();
            let results = [system.result(&concrete.command), small.result(must)].concat();
            let arrives = Substitution::zip(exprs, &symbols, &results).apply(related);
            let guard = exprs.and([concrete.command.guard, arrives]);
            let answers = system.is_enabled(&Command { guard, ..concrete.command.clone() });
            let draft = context.in_a_state(Premise::Existence).about(&concrete.name);
            let (draft, mut view) = self.before(draft);
            let says = format!("`{}` can follow where the abstraction must", concrete.name);
            draft.given([view.apply(small.allows(must))]).shows(vec![view.apply(answers)], says)
        };
        self.abstraction.musts.iter().map(condition).collect()
    }
}

fn is_relation(link: &Link) -> bool {
    matches!(link, Link::Relation(..))
}
