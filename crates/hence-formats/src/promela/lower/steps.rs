//! What one simple statement tests and does.

use hence_logic::{Diagnostic, Span, Term};
use hence_model::{Action, Print, Query, Spawn, Statement};

use super::Lowerer;
use super::references::Cell;
use crate::promela::Result;
use crate::promela::syntax::{Expression, Field, Operation, Receive, Reference, Run, Simple};
use crate::spelling;

/// An edge without its place in the graph.
#[derive(Clone)]
pub struct Step {
    pub guard: Term,
    pub action: Action,
    pub body: Vec<Statement>,
    pub output: Vec<Print>,
}

/// What a receive does with each field of a message.
pub struct Pattern {
    pub tests: Vec<Option<Term>>,
    stores: Vec<(usize, Cell)>,
}

impl Step {
    pub const SKIP: Self =
        Self { guard: Term::TRUE, action: Action::Internal, body: Vec::new(), output: Vec::new() };

    /// Whether it only stores values.
    pub fn is_plain(&self) -> bool {
        self.guard == Term::TRUE && matches!(self.action, Action::Internal) && !self.asserts()
    }

    /// Goes on with a plain step.
    pub fn append(&mut self, next: &Self) {
        let shifted =
            |print: &Print| Print { after: self.body.len() + print.after, ..print.clone() };
        self.output.extend(next.output.iter().map(shifted));
        self.body.extend_from_slice(&next.body);
    }

    pub fn asserts(&self) -> bool {
        self.body.iter().any(|statement| matches!(statement, Statement::Assert(_)))
    }
}

/// A `run` that is evaluated whenever the expression is.
fn certain_run(expression: &Expression) -> Option<&Run> {
    match &*expression.kind {
        Operation::Run(run) => Some(run),
        Operation::Unary(_, operand) => certain_run(operand),
        Operation::Binary(_, operands) => operands.iter().find_map(certain_run),
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(super) fn step(&mut self, statement: &Simple, span: Span) -> Result<Step> {
        let mut step = Step::SKIP;
        match statement {
            Simple::Else => {}
            Simple::Condition(condition) => match &*condition.kind {
                Operation::Run(run) => step.action = Action::Spawn(self.spawn(run)?),
                _ => step.guard = self.condition(condition)?,
            },
            Simple::Assign(target, value) => {
                step.action = self.start_within([value])?;
                let value = self.number(value)?;
                step.body.extend(self.store(target, value)?);
            }
            Simple::Assert(condition) => {
                step.action = self.start_within([condition])?;
                step.body.push(Statement::Assert(self.condition(condition)?));
            }
            Simple::Print { format, arguments } => {
                step.action = self.start_within(arguments)?;
                step.output.push(self.print(format, arguments)?);
            }
            Simple::Send { channel, values, sorted } => {
                let (channel, values) = (self.channel(channel)?, self.values(values)?);
                step.action = Action::Send(hence_model::Send { channel, values, sorted: *sorted });
            }
            Simple::Receive { receive, keeps } => step = self.receive(receive, *keeps)?,
            Simple::SetPriority { process, priority } => {
                let (process, priority) = (self.number(process)?, self.number(priority)?);
                step.body.push(Statement::SetPriority { process, priority });
            }
        }
        if self.context.observes {
            self.check_passive(&step, span)?;
        }
        Ok(step)
    }

    /// The action that starts the process of a `run` among the expressions, if there is one.
    fn start_within<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e Expression>,
    ) -> Result<Action> {
        let Some(run) = expressions.into_iter().find_map(certain_run) else {
            return Ok(Action::Internal);
        };
        let spawn = self.spawn(run)?;
        self.context.awaits_run = true;
        Ok(Action::Spawn(spawn))
    }

    fn spawn(&mut self, run: &Run) -> Result<Spawn> {
        let template = self.proctype(&run.proctype)?.template;
        let arguments = self.values(&run.arguments)?;
        let expected = self.program.template(template).parameters.len();
        if arguments.len() != expected {
            let (name, expected) = (&run.proctype.text, spelling::count(expected, "value"));
            let message = format!("`{name}` takes {expected}, not {}", arguments.len());
            return Err(Diagnostic::at(run.proctype.span, message));
        }
        Ok(Spawn { template, arguments, priority: self.priority(run.priority.as_ref())? })
    }

    pub(super) fn priority(&mut self, priority: Option<&Expression>) -> Result<i64> {
        let Some(priority) = priority else { return Ok(1) };
        Ok(self.constant_in(priority, 0..=255, "a priority")?.max(1) as i64)
    }

    fn store(&mut self, target: &Reference, value: Term) -> Result<Option<Statement>> {
        Ok(match target.bare() {
            Some("_") => None,
            Some("_priority") => Some(Statement::SetPriority {
                process: self.own_pid(target.span)?,
                priority: value,
            }),
            _ => {
                let Cell { variable, indices } = self.cell(target)?;
                Some(self.assign(variable, indices, value))
            }
        })
    }

    pub(super) fn receive(&mut self, receive: &Receive, keeps: bool) -> Result<Step> {
        let channel = self.channel(&receive.channel)?;
        let Pattern { tests: pattern, stores } = self.pattern(&receive.fields)?;
        let body = stores.into_iter().map(|(field, Cell { variable, indices })| {
            let value = self.program.terms.apply(Query::Field(field), []);
            self.assign(variable, indices, value)
        });
        let receive = hence_model::Receive { channel, pattern, anywhere: receive.anywhere, keeps };
        Ok(Step { action: Action::Receive(receive), body: body.collect(), ..Step::SKIP })
    }

    pub(super) fn pattern(&mut self, fields: &[Field]) -> Result<Pattern> {
        let (mut tests, mut stores) = (Vec::new(), Vec::new());
        for field in fields {
            match field {
                Field::Match(value) => {
                    tests.extend(self.values(std::slice::from_ref(value))?.into_iter().map(Some))
                }
                Field::Named(name) if name.bare() == Some("_") => tests.push(None),
                Field::Named(name) if let Some(value) = self.mtype_value(name) => {
                    tests.push(Some(self.program.terms.int(value)));
                }
                Field::Named(target) => {
                    for cell in self.cells(target)? {
                        stores.push((tests.len(), cell));
                        tests.push(None);
                    }
                }
            }
        }
        Ok(Pattern { tests, stores })
    }

    /// A claim watches a run, and may not change it.
    fn check_passive(&self, step: &Step, span: Span) -> Result<()> {
        let is_shared = |id| self.program.variable(id).owner.is_none();
        let effect_of = |statement: &Statement| match statement {
            Statement::SetPriority { .. } => Some("sets a priority"),
            _ => statement
                .targets()
                .into_iter()
                .any(is_shared)
                .then_some("assigns a shared variable"),
        };
        let effect = match step.action {
            Action::Send(_) => Some("sends"),
            Action::Receive(_) => Some("receives"),
            Action::Spawn(_) => Some("starts a process"),
            Action::Internal | Action::Exit => step.body.iter().find_map(effect_of),
        };
        effect.map_or(Ok(()), |effect| {
            Err(Diagnostic::at(span, format!("a never claim that {effect} is not supported"))
                .with_help(
                    "a claim can test the state, and assign variables that nothing else mentions",
                ))
        })
    }
}
