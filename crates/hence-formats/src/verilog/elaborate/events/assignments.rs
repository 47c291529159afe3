//! Continuous assignments, and the expressions that are read as such.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr, Op, Sort};
use rustc_hash::FxHashMap;

use super::Step;
use crate::verilog::elaborate::cells::{CellId, Extent, Role};
use crate::verilog::elaborate::execute::{Moment, Run};
use crate::verilog::elaborate::scopes::ScopeId;
use crate::verilog::elaborate::{Elaborator, Result};
use crate::verilog::syntax::Term;
use crate::verilog::values::Value;

/// What one of the steps reads and drives.
pub struct Assignment {
    pub step: usize,
    /// One for each target.
    pub sources: Vec<Expr>,
    /// Each with its bits, from the lowest up to the end. With a delay there are none, since the step only sets a timer.
    pub targets: Vec<(CellId, (u32, u32))>,
}

impl Elaborator<'_> {
    /// With a delay it is inertial: a new value takes the place of one that is still on its way.
    pub(in crate::verilog::elaborate) fn simulate_assignment(
        &mut self,
        target: &Term,
        source: &Term,
        delay: Option<&Term>,
        scope: ScopeId,
    ) -> Result<()> {
        let (exprs, span, process) = (self.exprs, target.span, self.cells.new_owner());
        let name = self.process_name("assign", scope, span);
        let ((targets, mut value, units), _) =
            self.running(self.run_in(scope, Moment::Always), |this| {
                let targets = this.targets(target, scope)?;
                let value = this.assigned(source, &this.type_of_targets(&targets), scope)?;
                Ok((targets, value, delay.map(|it| this.units(it, scope)).transpose()?))
            })?;
        let mut is_due = Expr::TRUE;
        if let Some(units) = units {
            let (timer, coming) = (
                self.add_stored("timer", units.width, span)?,
                self.add_stored("value", value.width, span)?,
            );
            self.cells[timer].first = Some(units.term);
            let (guard, changes) = (
                exprs.not(exprs.equal(value.term, self.cells[coming].now)),
                [(timer, units.term), (coming, value.term)].into(),
            );
            let step = Step {
                span: Some(span),
                process: Some(process),
                ..Step::new(&name, guard, changes)
            };
            self.add_continuous(step, vec![value.term], Vec::new());
            self.scheduler.timers.push(timer);
            (value, is_due) = (self.hidden_value(coming), self.is_zero(timer));
        }
        let (_, run) = self.running(self.run_in(scope, Moment::Always), |this| {
            this.store(&targets, value, span)
        })?;
        self.add_assignment(name, span, is_due, Run { process, ..run });
        Ok(())
    }

    /// `work` joins a port to what is outside it.
    pub(in crate::verilog::elaborate) fn port(
        &mut self,
        scope: ScopeId,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (_, run) = self.running(self.run_in(scope, Moment::Always), work)?;
        if !self.is_simulated() || self.is_wiring(&run) {
            return self.add_wires(&run, span);
        }
        let (name, process) = (self.process_name("port", scope, span), self.cells.new_owner());
        self.add_assignment(name, span, Expr::TRUE, Run { process, ..run });
        Ok(())
    }

    /// Some simulators work an event's expression out at each write, and others as if it were assigned to a net.
    pub(super) fn implicit_net(
        &mut self,
        value: Value,
        process: usize,
        scope: ScopeId,
        span: Span,
    ) -> Result<Value> {
        if let Some(&known) = self.scheduler.implicit_nets.get(&(process, value.term)) {
            return Ok(self.hidden_value(known));
        }
        let net = self.add_hidden("event", Role::Hidden, value.width, span)?;
        // An operator starts as `x` in a simulator, and a selection does not.
        let parts = self.exprs.subexpressions([value.term]);
        self.cells[net].first =
            parts.into_iter().all(|it| self.only_selects(it)).then_some(value.term);
        let run = Run {
            process: self.cells.new_owner(),
            values: [(net, value.term)].into(),
            written: [(net, [Extent::ALL].into())].into(),
            ..Run::default()
        };
        self.add_assignment(self.process_name("event", scope, span), span, Expr::TRUE, run);
        self.scheduler.implicit_nets.insert((process, value.term), net);
        Ok(self.hidden_value(net))
    }

    /// The variables of the wires that one assignment drives whole, each with its source. After a delay that is a hidden variable.
    pub(in crate::verilog::elaborate) fn assigned_wholly(&self) -> FxHashMap<Expr, Expr> {
        let all =
            self.scheduler.assignments.iter().flat_map(|it| it.targets.iter().zip(&it.sources));
        let wires = all.map(|(target, &source)| (self.cells[target.0].stored, source));
        wires.filter(|&(wire, source)| self.exprs.sort(wire) == self.exprs.sort(source)).collect()
    }

    /// Whether it passes on whole signals, or only selects and joins the bits of nets.
    fn is_wiring(&self, run: &Run) -> bool {
        let exprs = self.exprs;
        // The rest of its own target is no source.
        let is_variable = |term: &Expr| {
            let cell = self.cells.by_symbol.get(term).filter(|it| !run.values.contains_key(*it));
            cell.is_some_and(|&it| self.cells[it].role == Role::Variable)
        };
        exprs.subexpressions(run.values.values().copied()).into_iter().all(|part| {
            match (exprs.op(part), exprs.operands(part)) {
                (Op::Bits(BitOp::Extract { .. }), [whole]) => !is_variable(whole),
                _ => self.only_selects(part),
            }
        })
    }

    /// Of the operator of `term`.
    fn only_selects(&self, term: Expr) -> bool {
        let (exprs, bits) = (self.exprs, self.values.bits);
        match (exprs.op(term), exprs.operands(term)) {
            (Op::Bits(BitOp::Extract { .. } | BitOp::Concatenate | BitOp::SignExtend(_)), _)
            | (_, []) => true,
            (Op::Ite, &[bit, ..]) => bits.vector(bit) == term,
            (Op::Equal, &[bit, _]) => exprs.sort(bit) == Sort::Bits(1) && bits.plain(bit) == term,
            _ => false,
        }
    }

    fn add_assignment(&mut self, name: String, span: Span, is_due: Expr, run: Run) {
        let (exprs, bits, mut pierced) = (self.exprs, self.values.bits, FxHashMap::default());
        let (mut sources, mut targets) = (Vec::new(), Vec::new());
        for effect in self.effects(&run) {
            for extent in effect.extents {
                let (low, end) = extent.bits.unwrap_or((0, bits.width(effect.content)));
                sources.push(bits.pierce(effect.content, low, end - low, &mut pierced));
                targets.push((effect.cell, (low, end)));
            }
        }
        let differs = exprs.or(run
            .values
            .iter()
            .map(|(&cell, &new)| exprs.not(exprs.equal(self.cells[cell].now, new))));
        let owner = run.process;
        let step = self.step_of(name, span, exprs.and([is_due, differs]), run, owner);
        self.scheduler.early.extend(step.changes.keys());
        self.add_continuous(step, sources, targets);
    }

    fn add_continuous(
        &mut self,
        step: Step,
        sources: Vec<Expr>,
        targets: Vec<(CellId, (u32, u32))>,
    ) {
        let at = self.scheduler.steps.len();
        self.scheduler.assignments.push(Assignment { step: at, sources, targets });
        self.scheduler.steps.push(step);
    }
}
