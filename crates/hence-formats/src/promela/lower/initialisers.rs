//! The first values of variables.

use hence_logic::Diagnostic;
use hence_model::{Statement, VariableId};

use super::Lowerer;
use super::names::LocalScope;
use crate::promela::Result;
use crate::promela::syntax::Expression;
use crate::spelling;

#[derive(Clone, Copy)]
pub struct Initial<'a> {
    pub variable: VariableId,
    pub value: Value<'a>,
    pub scope: LocalScope,
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Zero,
    /// For every element.
    Same(&'a Expression),
    /// For the elements of the innermost array. The last value also fills the rest.
    Each(&'a [Expression]),
}

impl Lowerer<'_> {
    pub(super) fn setup(&mut self, initials: &[Initial]) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        for &Initial { variable, value, scope } in initials {
            self.context.scope = scope;
            let value = match value {
                Value::Zero => self.program.terms.int(0),
                Value::Same(value) => self.number(value)?,
                Value::Each(values) => {
                    self.assign_each(variable, values, &mut statements)?;
                    continue;
                }
            };
            let declared = &self.program.variables[variable.index()];
            let value = self.program.terms.wrap(declared.domain.range, value);
            statements.push(match declared.dimensions[..] {
                [] => Statement::Assign { variable, indices: Vec::new(), value },
                _ => Statement::Fill { variable, value },
            });
        }
        Ok(statements)
    }

    fn assign_each(
        &mut self,
        variable: VariableId,
        values: &[Expression],
        statements: &mut Vec<Statement>,
    ) -> Result<()> {
        let declared = self.program.variable(variable).clone();
        let length = declared.dimensions.last().copied().unwrap_or(1);
        if let Some(surplus) = values.get(length) {
            let message = format!("the array has only {}", spelling::count(length, "element"));
            self.warnings.push(Diagnostic::at(surplus.span, message));
        }
        let values = values.iter().map(|value| self.number(value)).collect::<Result<Vec<_>>>()?;
        for element in 0..declared.size() {
            let indices = self.indices_of(variable, element);
            let value = values[(element % length).min(values.len() - 1)];
            statements.push(self.assign(variable, indices, value));
        }
        Ok(())
    }
}
