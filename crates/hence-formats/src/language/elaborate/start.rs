//! The initial states.
//!
//! While things are declared, the current step is the start. A variable that it has not written
//! stands for its own first value, and becomes a choice in the end.

use hence_logic::fol::{Expr, Substitution};
use hence_model::system::{Choice, Command, VariableId};
use rustc_hash::FxHashSet;

use super::steps::EventKind;
use super::values::{Map, Type, Value};
use super::{Elaborator, Result, Scope, refuse, refuse_with};
use crate::language::syntax::{Term, TermKind};

pub struct Initialiser<'a> {
    pub variable: usize,
    pub process: Option<usize>,
    pub value: Option<&'a Term>,
}

impl<'a> Elaborator<'a> {
    /// A value of `ty`, or one that fills a map of that type.
    pub fn first_value(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
        ty: &Type,
    ) -> Result<Vec<Expr>> {
        let mark = self.step.events.len();
        match (self.unprimed(|this| this.typed(term, scope, ty)), ty) {
            (Err(as_whole), Type::Map(map)) if !map.is_set => {
                self.step.events.truncate(mark);
                let looks_whole =
                    matches!(*term.kind, TermKind::List(_) | TermKind::Comprehension { .. });
                let element = self.first_value(term, scope, &map.element);
                let element = element
                    .map_err(|as_element| if looks_whole { as_whole } else { as_element })?;
                Ok(self.filled(map, &element))
            }
            (result, _) => result,
        }
    }

    pub fn initialise(&mut self, initialisers: &[Initialiser<'a>]) -> Result<()> {
        let mut pending = FxHashSet::default();
        for &Initialiser { variable, value, .. } in initialisers {
            let Value { ty, cells, .. } = self.read(variable, None);
            if value.is_some() {
                pending.extend(cells);
            } else if ty.has_channel() {
                let empty = self.default(&ty);
                self.write(variable, None, &empty);
            } else {
                let first = cells.first().map(|cell| self.system.variable(self.ids[cell]));
                if let Some(span) = first.and_then(|it| it.span) {
                    self.require_a_value(&ty, Expr::TRUE, span)?;
                }
                let fits = self.fits(None, &ty, &cells);
                let rest = self.bounds.trimmed(fits);
                self.wait_for(rest);
            }
        }
        // Parts may start from each other's outputs, in whichever order they are declared.
        let mut waiting = Vec::from_iter(initialisers.iter().filter(|it| it.value.is_some()));
        while !waiting.is_empty() {
            let (mut later, mut complaint) = (Vec::new(), None);
            for &initialiser in &waiting {
                if let Some(early) = self.initialise_unless(&mut pending, initialiser)? {
                    let span = initialiser.value.expect("it has a value").span;
                    let refusal =
                        refuse(span, format!("`{}` has no value yet", self.exprs.name(early)));
                    if self.modules.len() == 1 {
                        return refusal;
                    }
                    complaint.get_or_insert(refusal);
                    later.push(initialiser);
                }
            }
            match complaint {
                Some(refusal) if later.len() == waiting.len() => return refusal,
                _ => waiting = later,
            }
        }
        Ok(())
    }

    /// Does nothing if its value needs one of the `pending` cells, and returns that.
    fn initialise_unless(
        &mut self,
        pending: &mut FxHashSet<Expr>,
        initialiser: &Initialiser<'a>,
    ) -> Result<Option<Expr>> {
        let &Initialiser { variable, process, value: Some(term) } = initialiser else {
            return Ok(None);
        };
        let (mark, module) = (self.step.events.len(), self.variables[variable].module);
        let used = self.within(module, |this| this.give_first_value(variable, process, term))?;
        let faults =
            self.step.events[mark..].iter().filter(|it| !matches!(it.kind, EventKind::Block));
        let used = self.exprs.free_variables(used.into_iter().chain(faults.map(|it| it.condition)));
        let early = used.into_iter().find(|symbol| pending.contains(symbol));
        for symbol in &self.variables[variable].symbols {
            match early {
                Some(_) => drop(self.step.written.remove(symbol)),
                None => drop(pending.remove(symbol)),
            }
        }
        if early.is_some() {
            self.step.events.truncate(mark);
        }
        Ok(early)
    }

    /// Returns the cells of what `term` came to.
    fn give_first_value(
        &mut self,
        variable: usize,
        process: Option<usize>,
        term: &'a Term,
    ) -> Result<Vec<Expr>> {
        let ty = self.variables[variable].ty.clone();
        let cells = match (process, &ty) {
            (Some(process), Type::Map(map)) if self.processes[process].family.is_some() => {
                let Some(keys) = &map.keys else {
                    return self.first_of_open_array(variable, process, map, term);
                };
                let at = |key: &Vec<Expr>| {
                    let scope = self
                        .process_scope(process, Some(&Value::new(map.key.clone(), key.clone())));
                    self.first_value(term, &scope, &map.element)
                };
                keys.iter().map(at).collect::<Result<Vec<_>>>()?.concat()
            }
            _ => {
                let scope =
                    process.map(|process| self.process_scope(process, None)).unwrap_or_default();
                self.first_value(term, &scope, &ty)?
            }
        };
        self.write(variable, None, &cells);
        Ok(cells)
    }

    fn first_of_open_array(
        &mut self,
        variable: usize,
        process: usize,
        map: &Map,
        term: &'a Term,
    ) -> Result<Vec<Expr>> {
        let (exprs, (key, is_key)) = (self.exprs, self.unknown("i", &map.key));
        let index = Value::new(map.key.clone(), key.clone());
        let scope = self.process_scope(process, Some(&index));
        let element = self.only_if(is_key, |this| this.first_value(term, &scope, &map.element))?;
        if exprs.free_variables(element.iter().copied()).iter().any(|symbol| key.contains(symbol)) {
            let own = self.read(variable, Some(&index));
            let is_first = self.same_cells(&own.cells, &element);
            self.wait_for(exprs.forall(&key, exprs.implies(is_key, is_first)));
        } else {
            let cells = self.filled(map, &element);
            self.write(variable, None, &cells);
        }
        Ok(element)
    }

    /// There is no state in which an error of the start could show, so it must be plain that there
    /// is none. Takes the events so far, and returns the condition under which they let it go on.
    pub fn require_no_fault(&mut self) -> Result<Expr> {
        let (exprs, mut passed) = (self.exprs, Expr::TRUE);
        for event in std::mem::take(&mut self.step.events) {
            match event.kind {
                EventKind::Fault(message, span) if event.condition == Expr::TRUE => {
                    return refuse(span, &*message);
                }
                EventKind::Fault(message, span)
                    if !self.cannot_happen(exprs.and([passed, event.condition])) =>
                {
                    return refuse_with(
                        span,
                        format!("cannot rule out an error at the start: {message}"),
                        "narrow the values with a type or `where`, or test them first",
                    );
                }
                EventKind::Block => passed = exprs.and([passed, exprs.not(event.condition)]),
                _ => {}
            }
        }
        Ok(passed)
    }

    /// The first `inherited` variables have their starts already.
    pub fn finish_start(&mut self, inherited: usize) -> Result<()> {
        let (exprs, guard) = (self.exprs, self.require_no_fault()?);
        let written = std::mem::take(&mut self.step).written;
        let own = &self.system.variables[inherited..];
        let free: Vec<_> = own.iter().filter(|it| !written.contains_key(&it.symbol)).collect();
        let choices: Vec<_> = free
            .iter()
            .map(|it| Choice { symbol: exprs.copy(it.symbol), domain: it.domain.clone() })
            .collect();
        let mut chosen = Substitution::new(
            exprs,
            free.iter().zip(&choices).map(|(it, choice)| (it.symbol, choice.symbol)),
        );
        let values =
            own.iter().map(|it| chosen.apply(*written.get(&it.symbol).unwrap_or(&it.symbol)));
        let assignments: Vec<_> = (inherited..).map(VariableId::new).zip(values).collect();
        let guard = chosen.apply(guard);
        if !self.is_foreign {
            self.system.starts.push(Command::guarded(Expr::TRUE));
        }
        for start in &mut self.system.starts {
            start.choices.extend_from_slice(&choices);
            start.guard = exprs.and([start.guard, guard]);
            start.assignments.extend(&assignments);
        }
        Ok(())
    }
}
