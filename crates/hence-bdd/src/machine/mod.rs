//! A system as decision diagrams.

pub(crate) mod gates;
mod part;
mod paths;
mod relation;

use std::cell::RefCell;

use hence_logic::Budget;
use hence_logic::fol::{Expr, UBig};
use hence_logic::gates::Lit;
use hence_model::system::bits::BitCommand;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagram::{Bdd, Bit, Manager, Result, Var};
use crate::encode::{Design, Layout, Tester};
pub use part::Part;
pub use relation::{Direction, Relation, Search, Trail};

pub struct Machine<'a> {
    pub design: &'a Design<'a>,
    pub manager: Manager,
    pub layout: Layout,
    starts: Vec<Part>,
    pub initial: Bdd,
    /// Bits for testers, which use them in turn.
    spare: RefCell<Vec<Bit>>,
}

/// A relation and a tester that moves with it.
pub struct Product {
    pub relation: Relation,
    pub initial: Bdd,
    pub justice: Vec<Bdd>,
}

impl<'a> Machine<'a> {
    pub fn new(design: &'a Design<'a>, reduce: bool, budget: &Budget) -> Result<Self> {
        let manager = Manager::new(budget);
        let layout = Layout::new(design, reduce, &manager, budget)?;
        let (initial, starts, spare) = (manager.constant(false), Vec::new(), RefCell::default());
        let mut machine = Self { design, manager, layout, starts, initial, spare };
        machine.starts = machine.parts(&design.bits.starts)?;
        for start in &machine.starts {
            machine.initial = machine.initial.or(&start.image(&machine.manager.constant(true))?)?;
        }
        Ok(machine)
    }

    pub fn relation(&self) -> Result<Relation> {
        let parts = self.parts(&self.design.bits.transitions)?;
        Ok(Relation { parts, bits: self.layout.state.clone() })
    }

    pub fn parts(&self, commands: &[BitCommand]) -> Result<Vec<Part>> {
        let Self { design, manager, layout, .. } = self;
        let (mut roots, mut outlines) = (Vec::new(), Vec::new());
        for command in commands {
            let (guard, mut written) = (design.bits.aig.conjuncts(command.guard), Vec::new());
            roots.extend(&guard);
            for (leaf, value) in design.updates(command).filter(|(leaf, value)| leaf != value) {
                if let Some(var) = layout.vars.get(&leaf.node()) {
                    roots.push(value);
                    written.push(var.bit());
                }
            }
            outlines.push((guard.len(), written));
        }
        let state: FxHashSet<Var> = layout.state.iter().map(|bit| bit.now()).collect();
        let (mut diagrams, mut parts) = (self.diagrams(&roots)?.into_iter(), Vec::new());
        for (guards, written) in outlines {
            let mut conjuncts: Vec<Bdd> = diagrams.by_ref().take(guards).collect();
            for (bit, value) in written.iter().zip(&mut diagrams) {
                conjuncts.push(manager.var(bit.next()).iff(&value)?);
            }
            conjuncts.retain(|conjunct| !conjunct.is_true());
            parts.push(Part::new(manager, conjuncts, written, &state)?);
        }
        Ok(parts)
    }

    /// Their leaves must be in the cone of influence.
    pub fn diagrams(&self, roots: &[Lit]) -> Result<Vec<Bdd>> {
        gates::diagrams(&self.manager, &self.design.bits.aig, roots, |leaf| self.layout.vars[&leaf])
    }

    pub fn diagram(&self, root: Lit) -> Result<Bdd> {
        Ok(self.diagrams(&[root])?.swap_remove(0))
    }

    /// A set that has every reachable state, from what is known without a search.
    pub fn known(&self) -> Result<Bdd> {
        const EFFORT: u64 = 20_000;
        let Design { bits, constraints, .. } = self.design;
        let mut is_inside = vec![true; bits.aig.size()];
        for node in 1..is_inside.len() {
            is_inside[node] = match bits.aig.operands(node) {
                Some([a, b]) => is_inside[a.node()] && is_inside[b.node()],
                None => self.layout.vars.contains_key(&node),
            };
        }
        let facts =
            bits.variables.iter().map(|field| field.is_valid).chain(constraints.iter().copied());
        let mut known = self.manager.constant(true);
        for fact in facts.flat_map(|it| bits.aig.conjuncts(it)).filter(|it| is_inside[it.node()]) {
            let more = self.manager.attempt(EFFORT, || known.and(&self.diagram(fact)?))?;
            known = more.unwrap_or(known);
        }
        Ok(known)
    }

    pub fn product(&self, relation: &Relation, tester: &Tester) -> Result<Product> {
        let Self { design, manager, layout, .. } = self;
        let mut taken = 0;
        let mut spare_bit = || {
            let mut spare = self.spare.borrow_mut();
            if spare.len() == taken {
                spare.push(manager.add_bit(manager.top_bit(), None));
            }
            taken += 1;
            spare[taken - 1]
        };
        let (mut vars, mut flags, mut guesses) = (FxHashMap::default(), Vec::new(), Vec::new());
        for flag in &tester.flags {
            let bit = spare_bit();
            flags.push(bit);
            vars.insert(flag.leaf.node(), bit.now());
            if tester.guesses.contains(&flag.update) {
                vars.insert(flag.update.node(), bit.next());
            }
        }
        for guess in &tester.guesses {
            vars.entry(guess.node()).or_insert_with(|| {
                guesses.push(spare_bit().now());
                guesses[guesses.len() - 1]
            });
        }
        for (id, leaves) in &tester.ahead {
            for (next, now) in leaves.iter().zip(&design.bits.variables[id.index()].bits) {
                vars.insert(next.node(), layout.vars[&now.node()].bit().next());
            }
        }
        let var = |leaf| vars.get(&leaf).copied().unwrap_or_else(|| layout.vars[&leaf]);
        let of = |roots: &[Lit]| gates::diagrams(manager, &design.bits.aig, roots, var);
        let mut conjuncts = of(&design.bits.aig.conjuncts(tester.guard))?;
        let updates: Vec<Lit> = tester.flags.iter().map(|flag| flag.update).collect();
        for (bit, update) in flags.iter().zip(of(&updates)?) {
            conjuncts.push(manager.var(bit.next()).iff(&update)?);
        }
        let parts = relation.parts.iter().map(|part| part.extended(&conjuncts, &flags, &guesses));
        let (parts, bits) = (parts.collect::<Result<_>>()?, [&relation.bits[..], &flags].concat());
        let initially =
            flags.iter().zip(&tester.flags).map(|(bit, flag)| (bit.now(), flag.initial));
        let initial = self.initial.and(&manager.term(initially))?;
        Ok(Product { relation: Relation { parts, bits }, initial, justice: of(&tester.justice)? })
    }

    /// How many states there are, if those that differ only in records are one. The cone must be whole.
    pub fn count(&self, states: &Bdd) -> Result<UBig> {
        let pairs = self.design.system.variables.iter().zip(&self.design.bits.variables);
        let records = pairs.filter(|it| it.0.is_record).flat_map(|it| &it.1.bits);
        let records: Vec<Var> = records.map(|leaf| self.layout.vars[&leaf.node()]).collect();
        let counted = self.layout.state.len() - records.len();
        Ok(states.exists(&self.manager.cube(records))?.count(counted))
    }

    /// `states` as a condition on the variables.
    pub fn condition(&self, states: &Bdd) -> Expr {
        let (exprs, mut places) = (&*self.design.system.exprs, FxHashMap::default());
        for field in &self.design.bits.variables {
            for (at, leaf) in field.bits.iter().enumerate() {
                places.extend(self.layout.vars.get(&leaf.node()).map(|&var| (var, (field, at))));
            }
        }
        states.fold(
            Expr::TRUE,
            |&it| exprs.not(it),
            |var, low, high| {
                let (field, at) = places[&var];
                exprs.ite(field.shape.bit(exprs, field.symbol, at), high, low)
            },
        )
    }
}
