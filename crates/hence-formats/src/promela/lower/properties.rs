//! The properties of a model: the built-in ones, its claims, its formulas and an automaton.

use hence_logic::{Diagnostic, Formula, Prefix, Span, Term};
use hence_model::{Mark, Property, Query, Requirement, TemplateId};
use rustc_hash::FxHashSet;

use super::control::Flow;
use super::premises::Moment;
use super::{Context, Lowerer};
use crate::hoa::Automaton;
use crate::promela::Result;
use crate::promela::syntax::{Expression, Operation, Phrase, Process, Unary};
use crate::spelling::one_line;

/// The accept and progress labels of the processes and the trace.
#[derive(Default)]
pub struct Marked {
    in_processes: Vec<Mark>,
    /// Each with the condition that the trace stands at such a label.
    pub in_trace: Vec<(Mark, Term)>,
}

impl Marked {
    pub fn add_process(&mut self, flow: &Flow) {
        self.in_processes.extend(flow.marks());
    }
}

impl Lowerer<'_> {
    pub(super) fn add_properties(
        &mut self,
        marked: &Marked,
        claims: &[(&Process, TemplateId)],
    ) -> Result<()> {
        self.context = Context { observes: true, ..Context::GLOBAL };
        self.add_built_in(marked);
        let model = self.model;
        let mut declared = FxHashSet::default();
        for (index, &(claim, template)) in claims.iter().enumerate() {
            let (written, span) = (&*claim.name.text, claim.name.span);
            let name = match written {
                _ if index == 0 => "never".into(),
                "never" => self.free_name(format!("never_{index}"), span, &mut declared)?,
                _ => self.free_name(written.into(), span, &mut declared)?,
            };
            let description = match written {
                "never" => "no run matches the never claim".into(),
                _ => format!("no run matches the never claim {written}"),
            };
            self.add(&name, &description, Some(span), Requirement::Never(template));
        }
        let mut unnamed = 0..;
        for block in &model.formulas {
            let (name, span) = match &block.name {
                Some(name) => (name.text.to_string(), name.span),
                None => (format!("ltl_{}", unnamed.next().unwrap_or_default()), block.formula.span),
            };
            let name = self.free_name(name, span, &mut declared)?;
            self.add_formula(&name, &block.formula)?;
        }
        if let Some(formula) = &model.ltl_option {
            self.add_formula("ltl", formula)?;
        }
        if let Some(Phrase { value, text, span }) = &model.invariant_option {
            if value.temporal {
                return Err(Diagnostic::at(*span, "an invariant has no temporal operators")
                    .with_help("give a formula with `--ltl`"));
            }
            let formula = Formula::prefix(Prefix::Always, self.formula(value)?);
            let (description, requirement) =
                (format!("[] ({text})"), Requirement::Temporal(formula));
            let premises = self.premises(value, Moment::Any)?;
            self.add("invariant", &description, Some(*span), requirement).premises = premises;
        }
        model.automaton_option.iter().try_for_each(|automaton| self.add_automaton(automaton))
    }

    fn add(
        &mut self,
        name: &str,
        description: &str,
        span: Option<Span>,
        requirement: Requirement,
    ) -> &mut Property {
        let (name, description) = (name.into(), description.into());
        let properties = &mut self.program.properties;
        properties.push(Property { name, description, span, requirement, premises: Vec::new() });
        properties.last_mut().expect("a property was just added")
    }

    fn add_built_in(&mut self, marked: &Marked) {
        let description = "no assertion fails, and there is no run-time error";
        self.add("assertions", description, None, Requirement::Assertions);
        let description = "wherever nothing can move, each process is at its end or an end label";
        self.add("deadlock", description, None, Requirement::NoDeadlock);
        let recurring = |outer, inner, atom| {
            Requirement::Temporal(Formula::prefix(
                outer,
                Formula::prefix(inner, Formula::Atom(atom)),
            ))
        };
        if let Some(accepting) = self.stands_at(Mark::Accept, marked) {
            let requirement =
                recurring(Prefix::Eventually, Prefix::Always, self.program.terms.not(accepting));
            self.add(
                "acceptance",
                "no run passes an accept label again and again",
                None,
                requirement,
            );
        }
        if let Some(progressing) = self.stands_at(Mark::Progress, marked) {
            let halted = self.program.terms.apply(Query::Halted, []);
            let requirement = recurring(
                Prefix::Always,
                Prefix::Eventually,
                self.program.terms.or([progressing, halted]),
            );
            let description = "each endless run passes a progress label again and again";
            self.add("progress", description, None, requirement);
        }
    }

    /// The condition that something stands at such a label, if the model has one.
    fn stands_at(&mut self, mark: Mark, marked: &Marked) -> Option<Term> {
        let in_trace = marked.in_trace.iter().filter(|&&(other, _)| other == mark);
        let mut places: Vec<Term> = in_trace.map(|&(_, term)| term).collect();
        if marked.in_processes.contains(&mark) {
            places.push(self.program.terms.apply(Query::Marked(mark), []));
        }
        (!places.is_empty()).then(|| self.program.terms.or(places))
    }

    /// The name for a property that the model calls `written`. A built-in property keeps its own.
    fn free_name(
        &mut self,
        written: String,
        span: Span,
        declared: &mut FxHashSet<String>,
    ) -> Result<String> {
        let built_in = |name: &str| {
            let mut unwritten =
                self.program.properties.iter().take_while(|each| each.span.is_none());
            unwritten.any(|property| property.name == name)
                || name == "invariant" && self.model.invariant_option.is_some()
                || name == "automaton" && self.model.automaton_option.is_some()
        };
        let name = if built_in(&written) { format!("{written}_1") } else { written.clone() };
        if name != written {
            let message =
                format!("`{written}` is a built-in property, so this one is called `{name}`");
            self.warnings.push(Diagnostic::at(span, message));
        }
        if !declared.insert(name.clone()) {
            return Err(Diagnostic::at(span, format!("two properties are called `{name}`")));
        }
        Ok(name)
    }

    fn add_formula(&mut self, name: &str, formula: &Phrase<Expression>) -> Result<()> {
        let requirement = Requirement::Temporal(self.formula(&formula.value)?);
        let premises = self.premises(&formula.value, Moment::First)?;
        self.add(name, &formula.text, Some(formula.span), requirement).premises = premises;
        Ok(())
    }

    fn add_automaton(&mut self, automaton: &Automaton<Phrase<Expression>>) -> Result<()> {
        let mut atoms = Vec::with_capacity(automaton.propositions.len());
        for Phrase { value, span, .. } in &automaton.propositions {
            if value.temporal {
                let message = "an atomic proposition has no temporal operators";
                return Err(Diagnostic::at(*span, message));
            }
            atoms.push(self.formula(value)?);
        }
        let buchi = automaton.buchi.substitute(&|&index| atoms[index].clone());
        let description =
            format!("the automaton \"{}\" accepts each run", one_line(&automaton.name));
        self.add("automaton", &description, Some(automaton.span), Requirement::Automaton(buchi));
        Ok(())
    }

    /// Each largest part without a temporal operator is one atom. That keeps automata small, and
    /// lets `i < N && a[i]` guard its own index.
    pub(super) fn formula(&mut self, expression: &Expression) -> Result<Formula<Term>> {
        Ok(match &*expression.kind {
            Operation::Prefix(operator, operand) => {
                Formula::prefix(*operator, self.formula(operand)?)
            }
            Operation::Unary(Unary::Not, operand) if expression.temporal => {
                Formula::prefix(Prefix::Not, self.formula(operand)?)
            }
            Operation::Infix(operator, [left, right]) if expression.temporal => {
                Formula::infix(*operator, self.formula(left)?, self.formula(right)?)
            }
            Operation::And(operands) if expression.temporal => {
                Formula::And(self.junction(true, operands)?)
            }
            Operation::Or(operands) if expression.temporal => {
                Formula::Or(self.junction(false, operands)?)
            }
            _ => {
                let condition = self.condition(expression)?;
                self.atom(condition)
            }
        })
    }

    fn junction(&mut self, all: bool, operands: &[Expression]) -> Result<Vec<Formula<Term>>> {
        let (temporal, plain): (Vec<_>, Vec<_>) =
            operands.iter().partition(|operand| operand.temporal);
        let mut parts = Vec::with_capacity(temporal.len() + 1);
        if !plain.is_empty() {
            let conditions = self.conditions(plain)?;
            let terms = &mut self.program.terms;
            let condition = if all { terms.and(conditions) } else { terms.or(conditions) };
            parts.push(self.atom(condition));
        }
        for operand in temporal {
            parts.push(self.formula(operand)?);
        }
        Ok(parts)
    }

    pub(super) fn atom(&self, condition: Term) -> Formula<Term> {
        let constant = self.program.terms.constant(condition);
        constant.map_or(Formula::Atom(condition), |value| Formula::Constant(value != 0))
    }
}
