//! What a context owes to a part: the types of its connected ports, and each `init`, `rely` and `assume`
//! that speaks of one. These are checked and never imposed. The others are about the environment of the whole.

use hence_logic::fol::{Expr, Op, Sort, Substitution, Timed};
use hence_logic::{Formula, Prefix, Span};
use hence_model::system::{Choice, Command, Domain, Failure, FailureKind};
use rustc_hash::FxHashMap;

use super::Connections;
use super::survey::is_about_own_state;
use crate::language::elaborate::formulas::{Draft, all};
use crate::language::elaborate::goals::unless_unsupported;
use crate::language::elaborate::steps::Step;
use crate::language::elaborate::values::Type;
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, refuse_with, unsupported};
use crate::language::syntax::{Member, Name, Role, Term};

pub struct Duty {
    module: usize,
    moment: Moment,
    condition: Expr,
    span: Span,
    message: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// With a condition on any state that says whether the start has met it.
    Start(Expr),
    State,
    Step,
    /// The steps that the part has no share in.
    OtherStep,
    /// The condition has rates in it.
    Delay,
}

impl<'a> Elaborator<'a> {
    /// To the current module.
    pub fn owe(&mut self, moment: Moment, condition: Expr, span: Span, message: String) {
        if !self.cannot_happen(self.exprs.not(condition)) {
            self.wiring.duties.push(Duty { module: self.module, moment, condition, span, message });
        }
    }

    /// That `term` is true and has no error, and the connected ports in it. `None` if it speaks of the inside
    /// of a shell, which is then owed nothing.
    fn demand(&mut self, term: &'a Term) -> Result<Option<(Expr, Connections)>> {
        let module = &self.modules[self.module];
        let may_be_dropped = module.is_shell && !module.has_connections();
        let read = self.tracking(|it| it.apart(|this| this.condition(term, &Scope::default())));
        let read = if may_be_dropped { unless_unsupported(read)?.ok() } else { Some(read?) };
        let Some(((truth, events), connections)) = read else { return Ok(None) };
        let faults = events.iter().map(|it| self.exprs.not(it.condition));
        Ok(Some((self.exprs.and(faults.chain([truth])), connections)))
    }

    fn complaint(&self, what: &str) -> String {
        format!("`{}` does not get what its `{what}` says", self.modules[self.module].path)
    }

    /// Narrows the start by each `init` of the current module that it is not owed.
    pub fn narrow_start(&mut self) -> Result<()> {
        let (exprs, module) = (self.exprs, &self.modules[self.module]);
        let (is_shell, is_alone) = (module.is_shell, module.place.is_none() && !module.is_shell);
        for term in Vec::from_iter(
            module.conjuncts(|it| if let Member::Init(term) = it { Some(term) } else { None }),
        ) {
            let demand = if is_alone {
                Some((Expr::TRUE, Connections::new()))
            } else {
                self.unprimed(|it| it.demand(term))?
            };
            let Some((condition, connections)) = demand else { continue };
            if connections.is_empty() {
                let condition = self.unprimed(|this| this.condition(term, &Scope::default()))?;
                self.wait_for(condition);
                continue;
            }
            let first = Substitution::new(exprs, self.step.written.iter().map(|it| (*it.0, *it.1)))
                .apply(condition);
            let own = self.variables.iter().filter(|it| {
                self.is_inside(it.module, self.module)
                    && matches!(it.role, Role::Own | Role::Continuous)
            });
            let (free, mut own) = (exprs.free_variables([first]), own.flat_map(|it| &it.symbols));
            if let Some(&cell) = own.find(|it| !is_shell && free.contains(it)) {
                return refuse_with(
                    term.span,
                    format!(
                        "this ties the first value of `{}` to a connected port",
                        exprs.name(cell)
                    ),
                    "give it a first value with `=`",
                );
            }
            self.owe(Moment::Start(first), condition, term.span, self.complaint("init"));
        }
        Ok(())
    }

    /// No state shows that it is the first, so a variable remembers whether that met an `init`.
    pub fn remember_starts(&mut self, is_needed: bool) -> Result<()> {
        let (exprs, guard) = (self.exprs, self.require_no_fault()?);
        for at in 0..self.wiring.duties.len() {
            let Duty { module, moment: Moment::Start(first), span, .. } = self.wiring.duties[at]
            else {
                continue;
            };
            let mut flag = Expr::TRUE;
            if is_needed && !self.cannot_happen(exprs.and([guard, exprs.not(first)])) {
                let name = Name { text: "init".into(), span };
                let variable =
                    self.within(module, |this| this.declare(&name, &Type::Bool, Role::Own, None))?;
                self.write(variable, None, &[first]);
                flag = self.variables[variable].symbols[0];
            }
            self.wiring.duties[at].moment = Moment::Start(flag);
        }
        self.wait_for(guard);
        Ok(())
    }

    /// Returns those that narrow the steps of the environment.
    pub fn sort_relies(
        &mut self,
        relies: Vec<(usize, &'a Term)>,
    ) -> Result<Vec<(usize, &'a Term)>> {
        let mut imposed = Vec::new();
        for (module, term) in relies {
            imposed.extend(
                self.within(module, |this| this.sort_rely(term))?.then_some((module, term)),
            );
        }
        Ok(imposed)
    }

    fn sort_rely(&mut self, term: &'a Term) -> Result<bool> {
        let (exprs, complaint) = (self.exprs, self.complaint("rely"));
        let Some((condition, connections)) = self.as_formula(|it| it.demand(term))? else {
            return Ok(false);
        };
        let is_timed = |it: &Expr| matches!(exprs.op(*it), Op::Timed(_));
        let timed = Vec::from_iter(exprs.subexpressions([condition]).into_iter().filter(is_timed));
        if timed.iter().any(|&it| *exprs.op(it) == Op::Timed(Timed::Derivative)) {
            if connections.is_empty() {
                self.law(true, term, &Scope::default(), &[], Expr::TRUE)?;
            } else if self.system.mentions_next(condition)
                || timed.iter().any(|&it| *exprs.op(it) != Op::Timed(Timed::Derivative))
            {
                return refuse(term.span, "a `rely` on a rate cannot look at other moments");
            } else {
                self.owe(Moment::Delay, condition, term.span, complaint);
            }
            return Ok(false);
        }
        let Some((condition, _)) = self.demand(term)? else { return Ok(false) };
        let (primed, standing) = self.by_primes(condition);
        let nexts = exprs.free_variables([primed]);
        let has_next = |role: &[Role]| {
            let own = self.modules[self.module].variables.iter().map(|it| &self.variables[it.1]);
            let mut cells = own.filter(|it| role.contains(&it.role)).flat_map(|it| &it.symbols);
            cells.any(|it| nexts.contains(&self.system.variable(self.ids[it]).next))
        };
        let module = &self.modules[self.module];
        let loose = module.variables.iter().filter(|it| module.is_shell && module.is_shared(it.0));
        let loose = loose.flat_map(|it| &self.variables[it.1].symbols);
        let kept = loose.map(|&it| (self.system.variable(self.ids[&it]).next, it));
        let at_rest = Substitution::new(exprs, kept).apply(primed);
        if connections.is_empty() && at_rest != primed {
            // A shell sets its shared port as it likes. The steps of others leave that as it is.
            if self.module != 0 {
                self.owe(Moment::Step, at_rest, term.span, complaint);
            }
            return Ok(false);
        }
        let is_primed =
            |is_shared| connections.iter().any(|it| it.is_primed && it.is_shared == is_shared);
        let is_on_shared = is_primed(true) || has_next(&[Role::Shared]);
        if connections.is_empty() {
            // Only the environment changes such a variable, but the steps of others leave it as it is.
            if is_on_shared && self.module != 0 {
                self.owe(Moment::OtherStep, primed, term.span, complaint);
            }
            return Ok(true);
        } else if is_on_shared && (is_primed(false) || has_next(&[Role::Input, Role::Signal])) {
            return refuse_with(
                term.span,
                "this ties the next value of an input to that of a shared variable",
                "state a `rely` for each",
            );
        }
        self.owe(Moment::State, standing, term.span, complaint.clone());
        self.owe(
            if is_on_shared { Moment::OtherStep } else { Moment::Step },
            primed,
            term.span,
            complaint,
        );
        Ok(false)
    }

    /// How the duties to `module`, or to all, can be broken.
    pub fn breaches(&mut self, module: Option<usize>) -> Result<Vec<Failure>> {
        let (exprs, mut failures) = (self.exprs, Vec::new());
        for at in 0..self.wiring.duties.len() {
            let Duty { module: own, moment, condition, span, .. } = self.wiring.duties[at];
            let commands = match moment {
                _ if module.is_some_and(|it| it != own) => continue,
                Moment::Start(flag) => vec![(Command::guarded(exprs.not(flag)), None)],
                Moment::State => vec![(Command::guarded(exprs.not(condition)), None)],
                Moment::Step | Moment::OtherStep => {
                    self.spend(self.takers.len(), span)?;
                    self.steps_against(condition, (moment == Moment::OtherStep).then_some(own))
                }
                Moment::Delay => vec![(self.rates_against(condition), None)],
            };
            let message = &self.wiring.duties[at].message;
            let failure = |(command, step): (Command, Option<&str>)| Failure {
                command,
                kind: FailureKind::Condition,
                message: step
                    .map_or(message.clone(), |it| format!("{message}, in the step `{it}`")),
                span: Some(span),
            };
            failures
                .extend(commands.into_iter().filter(|it| it.0.guard != Expr::FALSE).map(failure));
        }
        Ok(failures)
    }

    /// The steps that break `rely`, but for those that the `spared` module takes part in.
    fn steps_against(&self, rely: Expr, spared: Option<usize>) -> Vec<(Command, Option<&str>)> {
        let (exprs, system) = (self.exprs, &self.system);
        let nexts =
            Vec::from_iter(exprs.free_variables([rely]).into_iter().filter(|&it| self.is_next(it)));
        let steps = system.transitions.iter().zip(&self.takers);
        let steps = steps.filter(|(_, takers)| {
            !spared.is_some_and(|own| takers.modules.iter().any(|&it| self.is_inside(it, own)))
        });
        let broken = steps.filter_map(|(transition, _)| {
            let (command, assigned) =
                (&transition.command, FxHashMap::from_iter(transition.command.assignments.clone()));
            let value = |next: &Expr| {
                assigned
                    .get(&self.ids[next])
                    .copied()
                    .unwrap_or(system.variable(self.ids[next]).symbol)
            };
            let is_broken = exprs
                .not(Substitution::new(exprs, nexts.iter().map(|it| (*it, value(it)))).apply(rely));
            (is_broken != Expr::FALSE).then(|| {
                let guard = exprs.and([system.allows(command), is_broken]);
                (
                    Command { choices: command.choices.clone(), ..Command::guarded(guard) },
                    Some(&*transition.name),
                )
            })
        });
        broken.collect()
    }

    /// The rates that the flows allow, and `rely` does not.
    fn rates_against(&self, rely: Expr) -> Command {
        let (exprs, continuous) = (self.exprs, &self.system.extension.continuous);
        let rate = |&it: &Expr| {
            (
                exprs.timed(Timed::Derivative, &[it]),
                exprs.variable(format!("der({})", exprs.name(it)), Sort::Real),
            )
        };
        let (rates, flows) = (
            Vec::from_iter(continuous.iter().map(rate)),
            self.dynamics.iter().flat_map(|it| &it.flows),
        );
        let guard = exprs.and(flows.map(|it| it.condition).chain([exprs.not(rely)]));
        let choices =
            rates.iter().map(|it| Choice { symbol: it.1, domain: Domain::default() }).collect();
        Command { choices, ..Command::guarded(Substitution::new(exprs, rates).apply(guard)) }
    }

    /// The duties to the current module as one formula, its `assume`s included.
    pub(super) fn interface(&mut self) -> Result<Draft> {
        let duties = self.wiring.duties.iter().filter(|it| it.module == self.module);
        let parts = duties.map(|duty| match duty.moment {
            Moment::Start(_) => self.atom(duty.condition, &[]),
            _ => Formula::prefix(Prefix::Always, self.atom(duty.condition, &[])),
        });
        let parts = Vec::from_iter(parts);
        Ok(all(parts.into_iter().chain(self.sort_assumptions()?.0).collect()))
    }

    /// The `assume`s of the current module: those that it is owed, and those that narrow the runs.
    pub fn sort_assumptions(&mut self) -> Result<(Vec<Draft>, Vec<&'a Term>)> {
        let (members, module) = (self.members(), &self.modules[self.module]);
        let has_steps = members
            .iter()
            .any(|it| matches!(it, Member::Action(_) | Member::Process(_) | Member::Part(_)));
        let (is_declarative, has_connections) = (
            !has_steps && module.system.is_some(),
            module.has_connections() && !self.top.is_specification,
        );
        let (is_dropped, mut owed, mut imposed) =
            (module.is_shell && self.module != 0, Vec::new(), Vec::new());
        for member in &members {
            let Member::Assume(term) = member else { continue };
            // That is all the behaviour that such a part has.
            if has_connections && !(is_declarative && is_about_own_state(term, &members)) {
                let (draft, connections) =
                    self.tracking(|this| this.linear_draft(term, "an `assume`"))?;
                if !connections.is_empty() {
                    owed.push(draft);
                    continue;
                }
            }
            imposed.extend((!is_dropped).then_some(term));
        }
        Ok((owed, imposed))
    }

    /// The step in which a shell sets its shared ports.
    pub fn step_of_shell(&mut self) -> Result<Option<Step>> {
        let aliases = self.aliases();
        let ((), step) = self.new_step(|this| {
            for (name, variable, index) in &aliases {
                let ty = this.read(*variable, index.as_ref()).ty;
                if ty.has_channel() {
                    return unsupported(
                        name.span,
                        "a part that shares a channel cannot be taken on its own",
                    );
                }
                let value = this.choose(&name.text, &ty);
                this.write(*variable, index.as_ref(), &value.cells);
            }
            Ok(())
        })?;
        Ok((!aliases.is_empty()).then_some(step))
    }
}
