//! Faults, their diagnosis, and the graphs of how they spread.

use hence_logic::fol::{Expr, Substitution, Tense};
use hence_logic::{Formula, Infix, Prefix};
use hence_model::system::hierarchy::Fault;

use super::formulas::{Draft, all, implies, not};
use super::{Elaborator, Meaning, Result, Scope, distinct, refuse};
use crate::language::syntax::parts::{Cause, Diagnosis, Propagation};
use crate::language::syntax::{Member, Name, Term, TermKind, Window};

impl<'a> Elaborator<'a> {
    /// Those of the current module. One that is connected is a fault only as far as its source is.
    pub fn note_faults(&mut self) -> Result<()> {
        for member in self.members() {
            let Member::Fault(fault) = member else { continue };
            let is_connected = !fault.members.is_empty()
                && matches!(self.names[&fault.name.text], Meaning::Wire(_));
            if self.modules[self.module].is_shell || is_connected {
                continue;
            }
            let (name, condition) =
                (self.qualified(&fault.name.text), self.plain_condition(&fault.condition)?);
            if self.hierarchy.faults.iter().any(|it| it.name == name) {
                return super::names::declared_twice(&fault.name);
            } else if self.system.varies(condition) {
                return refuse(
                    fault.condition.span,
                    "a fault occurs in a step, but this varies with time",
                );
            }
            self.hierarchy.faults.push(Fault { name, condition, probability: fault.probability });
        }
        Ok(())
    }

    fn plain_cells(&mut self, term: &'a Term) -> Result<Vec<Expr>> {
        let (value, events) =
            self.apart(|it| it.unprimed(|this| this.term(term, &Scope::default(), None)))?;
        if !events.is_empty() || self.exprs.is_timed(value.cells.iter().copied()) {
            return refuse(
                term.span,
                "this must be about one state, and plainly free of run-time errors",
            );
        }
        Ok(value.cells)
    }

    /// A fault that has a condition of its own goes by its name here.
    fn plain_condition(&mut self, term: &'a Term) -> Result<Expr> {
        if let TermKind::Name(name) = &*term.kind
            && let Some(fault) =
                self.hierarchy.faults.iter().find(|it| it.name == self.qualified(&name.text))
        {
            return Ok(fault.condition);
        }
        self.plain_cells(term)?;
        Ok(self.apart(|this| this.condition(term, &Scope::default()))?.0)
    }

    /// The fault, and the cells that are observed.
    pub fn read_diagnosis(&mut self, diagnosis: &'a Diagnosis) -> Result<(Expr, Vec<Expr>)> {
        let fault = self.plain_condition(&diagnosis.fault)?;
        let observed: Result<Vec<_>> =
            diagnosis.observed.iter().map(|it| self.plain_cells(it)).collect();
        self.prefix(
            Prefix::Eventually,
            &diagnosis.delay,
            Formula::Constant(true),
            &Scope::default(),
            diagnosis.span,
        )?;
        Ok((fault, observed?.concat()))
    }

    /// Makes the system its twin plant. Of two runs that look alike, both have the fault in time if one has.
    pub fn diagnose(&mut self, diagnosis: &'a Diagnosis) -> Result<()> {
        let (exprs, (fault, observed)) = (self.exprs, self.read_diagnosis(diagnosis)?);
        let (twin, pairs) = self.system.twin(self.inherited)?;
        let mut copy = Substitution::new(exprs, pairs);
        let differences =
            Vec::from_iter(observed.iter().map(|&it| exprs.not(exprs.equal(it, copy.apply(it)))));
        let is_told = self.atom(exprs.or(differences.into_iter().chain([copy.apply(fault)])), &[]);
        self.system = twin;
        let description = "of two runs that look alike, both have the fault if one has".into();
        self.add_formula("twins", description, diagnosis.span, |this| {
            let is_told = Formula::prefix(Prefix::Once, is_told);
            let in_time = this.prefix(
                Prefix::Eventually,
                &diagnosis.delay,
                is_told,
                &Scope::default(),
                diagnosis.span,
            )?;
            Ok(Formula::prefix(Prefix::Always, implies(this.atom(fault, &[]), in_time)))
        })
    }

    /// That the graph is *complete* (Bittner, Bozzano, Cimatti and Zampedri, 2016): each discrepancy has a cause
    /// when it occurs, and occurs when it is due. A node is active once its condition has been true.
    pub fn cover(&mut self, graph: &'a Propagation, adds_goals: bool) -> Result<()> {
        distinct(graph.nodes.iter().map(|it| &it.name))?;
        let conditions: Vec<Expr> = graph
            .nodes
            .iter()
            .map(|it| self.plain_condition(&it.condition))
            .collect::<Result<_>>()?;
        let find = |name: &Name| {
            graph.nodes.iter().position(|it| it.name.text == name.text).ok_or_else(|| {
                let message = format!("the graph has no node `{}`", name.text);
                name.not_found(message, graph.nodes.iter().map(|it| &*it.name.text))
            })
        };
        let mut incoming = vec![Vec::new(); graph.nodes.len()];
        for edge in &graph.edges {
            let (source, target) = (find(&edge.source)?, find(&edge.target)?);
            if graph.nodes[target].needs_all.is_none() {
                return refuse(edge.target.span, "no edge leads to a failure mode");
            }
            let latest = edge
                .latest
                .as_ref()
                .map(|it| self.has_spread(edge, conditions[source], it))
                .transpose()?;
            incoming[target].push((
                self.has_spread(edge, conditions[source], &edge.earliest)?,
                latest.unwrap_or(Formula::Constant(false)),
            ));
        }
        for ((node, condition), edges) in graph.nodes.iter().zip(conditions).zip(incoming) {
            let (Some(needs_all), name) = (node.needs_all, &node.name.text) else { continue };
            if edges.is_empty() {
                return refuse(node.name.span, format!("no edge leads to `{name}`"));
            } else if !adds_goals {
                continue;
            }
            let (causes, deadlines): (Vec<_>, Vec<_>) = edges.into_iter().unzip();
            let [cause, is_due] =
                [causes, deadlines].map(if needs_all { all } else { Formula::Or });
            // In dense time a condition may have no first moment.
            let begins =
                self.exprs.or([condition, self.metric(Tense::Future).immediately(condition)]);
            let (begins, is_true) = (self.atom(begins, &[]), self.atom(condition, &[]));
            let has_cause = Formula::infix(
                Infix::WeakUntil,
                not(is_true.clone()),
                all(vec![cause, begins.clone()]),
            );
            let is_active = Formula::Or(vec![Formula::prefix(Prefix::Once, is_true), begins]);
            let is_in_time = Formula::prefix(Prefix::Always, implies(is_due, is_active));
            let span = node.name.span;
            self.add_formula(
                &format!("{name}/cause"),
                format!("`{name}` does not occur before its edges allow"),
                span,
                |_| Ok(has_cause),
            )?;
            self.add_formula(
                &format!("{name}/delay"),
                format!("`{name}` occurs when its edges say that it must"),
                span,
                |_| Ok(is_in_time),
            )?;
        }
        Ok(())
    }

    /// That `edge` has been active for as long as it takes `window` to start.
    fn has_spread(&mut self, edge: &'a Cause, source: Expr, window: &'a Window) -> Result<Draft> {
        let mode = edge.mode.as_ref().map(|it| self.plain_condition(it)).transpose()?;
        let (mode, source) = (
            self.atom(mode.unwrap_or(Expr::TRUE), &[]),
            Formula::prefix(Prefix::Once, self.atom(source, &[])),
        );
        let is_active = all(vec![source, mode.clone()]);
        if window.from.is_none() {
            return Ok(is_active);
        }
        self.infix(Infix::Since, window, [mode, is_active], &Scope::default(), edge.source.span)
    }
}
