//! The states in which no step is enabled, now or after a delay. Choices are eliminated where they can
//! be, since only a solver can work out a quantifier.

use hence_logic::fol::{Expr, Exprs, Op, Substitution};
use hence_model::system::{Choice, Command, Failure, FailureKind};

use crate::language::elaborate::Elaborator;
use crate::language::elaborate::values::Value;
use crate::language::limits;

/// How many terms may be copied in all, to write out the values of choices.
const EFFORT: usize = 2_000_000;

impl Elaborator<'_> {
    pub fn deadlock(&mut self) -> Failure {
        let (exprs, mut effort) = (self.exprs, EFFORT);
        let finished: Vec<Expr> =
            (0..self.processes.len()).map(|it| self.has_finished(it)).collect();
        let blocked = self.enabling.iter().map(|command| {
            let now = enabled(exprs, command, &mut effort);
            let later =
                self.system.varies(now).then(|| self.system.after_a_delay(|then| then(now)));
            exprs.not(exprs.or(later.into_iter().chain([now])))
        });
        let guard = exprs.and([exprs.not(exprs.and(finished))].into_iter().chain(blocked));
        let message = "no step is enabled, and some process has not finished".into();
        Failure {
            command: Command::guarded(guard),
            kind: FailureKind::Deadlock,
            message,
            span: None,
        }
    }

    /// With all its indices.
    fn has_finished(&mut self, process: usize) -> Expr {
        let end = self.processes[process].control.threads[0].end;
        let Some(family) = self.processes[process].family.clone() else {
            return self.stands_before(process, None, end);
        };
        self.for_each_key(&family, |this, key| {
            this.stands_before(process, Some(&Value::new(family.key.clone(), key.into())), end)
        })
    }
}

/// That the guard is true for some choices.
fn enabled(exprs: &Exprs, command: &Command, effort: &mut usize) -> Expr {
    let (mut guard, mut bound) = (command.guard, Vec::new());
    for choice @ Choice { symbol, domain } in &command.choices {
        let size = if *effort == 0 { 1 } else { exprs.subexpressions([guard]).len() };
        *effort = effort.saturating_sub(size);
        let eliminated = (*effort > 0).then(|| exprs.conjuncts(guard)).and_then(|conjuncts| {
            let dependents = exprs.dependents(conjuncts.iter().copied(), |it| it == *symbol);
            let (own, others): (Vec<Expr>, Vec<Expr>) =
                conjuncts.iter().partition(|it| dependents.contains(*it));
            if own.is_empty() {
                return Some(guard);
            }
            let values = witnesses(exprs, choice, &own, |it| dependents.contains(&it))?;
            *effort = effort.checked_sub(values.len() * dependents.len())?;
            let own = exprs.and(own.into_iter().chain([domain.contains(exprs, *symbol)]));
            let cases = values
                .into_iter()
                .map(|value| Substitution::new(exprs, [(*symbol, value)]).apply(own));
            Some(exprs.and(others.into_iter().chain([exprs.or(cases)])))
        });
        guard = eliminated.unwrap_or_else(|| {
            bound.push(*symbol);
            exprs.and([guard, domain.contains(exprs, *symbol)])
        });
    }
    let copies: Vec<Expr> = bound.iter().map(|&symbol| exprs.copy(symbol)).collect();
    exprs.exists(&copies, Substitution::zip(exprs, &bound, &copies).apply(guard))
}

/// Values of which one meets the `conditions`, if any value does.
fn witnesses(
    exprs: &Exprs,
    choice: &Choice,
    conditions: &[Expr],
    depends: impl Fn(Expr) -> bool,
) -> Option<Vec<Expr>> {
    let forced = conditions.iter().find_map(|&condition| {
        match (exprs.op(condition), exprs.operands(condition)) {
            (Op::Equal, &[a, b]) => {
                [(a, b), (b, a)].into_iter().find(|it| it.0 == choice.symbol && !depends(it.1))
            }
            _ => None,
        }
    });
    if let Some((_, value)) = forced {
        return Some(vec![value]);
    }
    let sort = exprs.sort(choice.symbol);
    choice
        .domain
        .values(sort, limits::LISTED)?
        .iter()
        .map(|value| exprs.literal(value, sort))
        .collect()
}
