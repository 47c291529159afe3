//! What a clocked system says of its delays: `progress`, `flow`, and the clock `time`.

use std::ops::Range;

use hence_logic::fol::{Expr, Op, Sort, Substitution, Timed};
use hence_logic::{Diagnostic, Span};
use hence_model::system::extended::Time;
use hence_model::system::timing::{Dynamics, Law};

use super::actions::Index;
use super::{EventKind, fault_where};
use crate::language::elaborate::values::Value;
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, refuse_with};
use crate::language::syntax::{self, Member, Role, Variables};
use crate::spelling;

const NEEDS_STEPS: &str = "write `system S in super_dense time`";

impl<'a> Elaborator<'a> {
    /// A system in dense time that has behaviour, and not only requirements, is clocked.
    pub fn set_time(&mut self) -> Result<()> {
        let own = self.modules[0].time();
        let (time, mut all) = (self.focus.subject.placement.time.unwrap_or(own), Vec::new());
        for module in &self.modules {
            Self::is_clocked(module.time(), &module.members)?;
            let counts = |it: &&&Member| !module.is_shell || matches!(it, Member::Rely(_));
            all.extend(module.members.iter().filter(counts));
        }
        self.system.extension.time = time;
        self.dynamics = Self::is_clocked(time, &all)?.then(Dynamics::default);
        Ok(())
    }

    pub fn is_clocked(time: Time, members: &[&Member]) -> Result<bool> {
        let first = |find: fn(&Member) -> Option<(Span, &'static str)>| {
            members.iter().find_map(|member| find(member))
        };
        let refusal = |(span, what): (Span, &str), wants: &str, help: &str| {
            refuse_with(span, format!("{what} needs {wants} time"), help)
        };
        let (timed, stepping) = (first(timed_part), first(stepping_part));
        match time {
            Time::Discrete => {
                let found = timed.or(first(continuous_part));
                return found.map_or(Ok(false), |it| refusal(it, "dense", NEEDS_STEPS));
            }
            Time::Dense => {
                if let Some(found) = stepping.or(timed.and(first(discrete_part))) {
                    return refusal(found, "super-dense", NEEDS_STEPS);
                }
            }
            Time::SuperDense => {}
        }
        Ok(timed.or(stepping).is_some())
    }

    /// Notes the cells of a new variable, if they change with time.
    pub fn note_flowing(&mut self, symbols: &[Expr], role: Role, span: Span) -> Result<()> {
        let exprs = self.exprs;
        let is_single = |&it: &Expr| exprs.sort(it) == Sort::Real;
        let has_one_key = |&it: &Expr| exprs.element_sort(exprs.sort(it)) == Some(Sort::Real);
        let ids = symbols.iter().map(|symbol| self.ids[symbol]);
        match role {
            Role::Continuous | Role::Signal if !symbols.iter().all(is_single) => {
                return refuse(
                    span,
                    "an open number of processes cannot have `continuous` variables",
                );
            }
            Role::Clock if !symbols.iter().all(|it| is_single(it) || has_one_key(it)) => {
                return refuse(
                    span,
                    "an open number of processes with clocks needs a simple index",
                );
            }
            Role::Continuous | Role::Signal => {
                self.system.extension.continuous.extend(symbols);
                self.dynamics.iter_mut().for_each(|it| it.continuous.extend(ids.clone()));
            }
            Role::Clock => self.dynamics.iter_mut().for_each(|it| it.clocks.extend(ids.clone())),
            Role::Own | Role::Input | Role::Shared => {}
        }
        Ok(())
    }

    /// `time` as a variable, once a clocked system has its start. Only a system that reads it has it,
    /// since no run repeats a state then.
    pub fn master_clock(&mut self) -> Option<Expr> {
        let dynamics = self.dynamics.as_mut().filter(|_| !self.system.starts.is_empty())?;
        let id = *self.master_clock.get_or_insert_with(|| {
            let id = self.system.add_clock(&spelling::unused("time", &mut self.cell_names));
            dynamics.clocks.push(id);
            id
        });
        let variable = self.system.variable(id);
        self.ids.extend([(variable.symbol, id), (variable.next, id)]);
        Some(variable.symbol)
    }

    /// `term` with that variable for the `time` of formulas.
    pub fn on_the_clock(&mut self, term: Expr) -> Expr {
        let exprs = self.exprs;
        let is_time = |&it: &Expr| matches!(exprs.op(it), Op::Timed(Timed::Time(_)));
        let time = exprs.subexpressions([term]).into_iter().find(is_time);
        let pair = time.and_then(|time| Some((time, self.master_clock()?)));
        Substitution::new(exprs, pair).apply(term)
    }

    /// Makes `pieces` urgent, if their text says so.
    pub(super) fn urge(&mut self, urgency: Option<Span>, pieces: Range<usize>) -> Result<()> {
        let Some(span) = urgency else { return Ok(()) };
        let error =
            || Diagnostic::at(span, "`urgent` needs super-dense time").with_help(NEEDS_STEPS);
        self.dynamics.as_ref().ok_or_else(error)?;
        self.pieces[pieces].iter_mut().for_each(|piece| piece.is_urgent = true);
        Ok(())
    }

    /// Comes after all other steps.
    pub fn add_tick(&mut self) -> Result<()> {
        for module in
            (0..self.modules.len()).filter(|&it| !self.modules[it].is_shell).collect::<Vec<_>>()
        {
            for member in self.modules[module].members.clone() {
                if let Member::Law(syntax::Law { is_flow, condition }) = member {
                    self.within(module, |it| {
                        it.law(*is_flow, condition, &Scope::default(), &[], Expr::TRUE)
                    })?;
                }
            }
        }
        for process in 0..self.processes.len() {
            let (syntax, family) =
                (self.processes[process].syntax, self.processes[process].family.clone());
            for instance in self.instances_of(&syntax.name.text, family.as_deref()) {
                let (index, bound, fits) = match instance.index {
                    Index::None => (None, Vec::new(), Expr::TRUE),
                    Index::Fixed(value, _) => (Some(value), Vec::new(), Expr::TRUE),
                    Index::Open(_) if syntax.laws.is_empty() => continue,
                    Index::Open(ty) => {
                        let (cells, fits) = self.unknown("i", &ty);
                        (Some(Value::new(ty, cells.clone())), cells, fits)
                    }
                };
                let scope = self.process_scope(process, index.as_ref());
                for syntax::Law { is_flow, condition } in &syntax.laws {
                    self.within(self.processes[process].module, |it| {
                        it.law(*is_flow, condition, &scope, &bound, fits)
                    })?;
                }
            }
        }
        self.dynamics.clone().map_or(Ok(()), |dynamics| Ok(self.system.add_tick(dynamics)?))
    }

    /// For all values of `bound` that meet `fits`. No time passes where it has a run-time error.
    pub fn law(
        &mut self,
        is_flow: bool,
        term: &'a syntax::Term,
        scope: &Scope<'a>,
        bound: &[Expr],
        fits: Expr,
    ) -> Result<()> {
        let exprs = self.exprs;
        let read = |this: &mut Self| {
            this.only_if(fits, |this| this.unprimed(|this| this.condition(term, scope)))
        };
        let (truth, events) = match is_flow {
            true => self.as_formula(|this| this.apart(read))?,
            false => self.apart(read)?,
        };
        let for_all = |body| {
            let copies = Vec::from_iter(bound.iter().map(|&it| exprs.copy(it)));
            exprs.forall(&copies, Substitution::zip(exprs, bound, &copies).apply(body))
        };
        let mut condition = for_all(exprs.implies(fits, self.on_the_clock(truth)));
        let looks_away = |it: Expr| matches!(exprs.op(it), Op::Timed(op) if !is_flow || *op != Timed::Derivative);
        if exprs.subexpressions([condition]).into_iter().any(looks_away) {
            return refuse(term.span, "this cannot look at other moments");
        }
        for event in events {
            let EventKind::Fault(message, span) = event.kind else { continue };
            let is_spared = for_all(exprs.not(self.on_the_clock(event.condition)));
            if exprs.is_timed([is_spared]) {
                return refuse(span, "a run-time error in a flow cannot depend on a rate");
            }
            let failure = fault_where(exprs.not(is_spared), &message, span);
            self.failures.insert((failure.command.guard, span), failure);
            condition = exprs.and([is_spared, condition]);
        }
        let dynamics = self.dynamics.as_mut().expect("a law makes a system clocked");
        let laws = if is_flow { &mut dynamics.flows } else { &mut dynamics.progress };
        laws.push(Law { condition, span: Some(term.span) });
        Ok(())
    }
}

fn variables_of(member: &Member) -> &[Variables] {
    match member {
        Member::Variables(variables) => std::slice::from_ref(variables),
        Member::Process(process) => &process.variables,
        _ => &[],
    }
}

fn variable_with(member: &Member, roles: &[Role]) -> Option<Span> {
    let found = variables_of(member).iter().find(|it| roles.contains(&it.role));
    found.map(|it| it.binder.names[0].span)
}

fn timed_part(member: &Member) -> Option<(Span, &'static str)> {
    let law =
        |law: &syntax::Law| (law.condition.span, if law.is_flow { "`flow`" } else { "`progress`" });
    variable_with(member, &[Role::Clock]).map(|span| (span, "a clock")).or(match member {
        Member::Law(own) => Some(law(own)),
        Member::Process(process) => process.laws.first().map(law),
        _ => None,
    })
}

fn continuous_part(member: &Member) -> Option<(Span, &'static str)> {
    variable_with(member, &[Role::Continuous, Role::Signal])
        .map(|span| (span, "what is `continuous`"))
}

fn discrete_part(member: &Member) -> Option<(Span, &'static str)> {
    let span = variable_with(member, &[Role::Own, Role::Input, Role::Shared])?;
    Some((span, "beside clocks and flows, a variable changes only in a step, and so"))
}

fn stepping_part(member: &Member) -> Option<(Span, &'static str)> {
    match member {
        Member::Action(action) => Some((action.name.span, "an action")),
        Member::Process(process) => Some((process.name.span, "a process")),
        Member::Rely(term) => Some((term.span, "`rely`")),
        _ => None,
    }
}
