//! Decides whether a condition can be true of any values that the types allow, reachable or not.
//!
//! What is not made of bits is replaced by a new variable, and effort is limited, so it may say yes
//! wrongly, but never no.

use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs, Op, Sort};
use hence_logic::gates::{Blaster, Lit, Shape};
use hence_model::system::Domain;
use hence_solvers::portfolio::Pace;
use hence_solvers::sat::Sat;
use rustc_hash::FxHashMap;

const MOST_CONFLICTS: i32 = 2_000;

pub struct Oracle<'a> {
    exprs: &'a Exprs,
    budget: &'a Budget,
    blaster: Blaster<'a>,
    sat: Option<Sat>,
    domains: FxHashMap<Expr, Domain>,
    /// `None` for a term that has no bits.
    images: FxHashMap<Expr, Option<Expr>>,
    /// That the bits of a variable stand for a value, for those that the solver has not been told.
    validities: Vec<Lit>,
    /// For two numbers: whether the first is less, and if not, whether they are equal.
    orders: FxHashMap<[Expr; 2], [Expr; 2]>,
}

impl<'a> Oracle<'a> {
    pub fn new(exprs: &'a Exprs, budget: &'a Budget) -> Self {
        let (sat, domains, images, validities, orders) = Default::default();
        let blaster = Blaster::new(exprs, budget);
        Self { exprs, budget, blaster, sat, domains, images, validities, orders }
    }

    /// `term` is a variable, or the result of a function, which is then taken for one.
    pub fn declare(&mut self, term: Expr, domain: &Domain) {
        self.domains.insert(term, domain.clone());
    }

    pub fn is_possible(&mut self, condition: Expr) -> bool {
        if let Some(answer) = self.exprs.as_bool(condition) {
            return answer;
        }
        let image = self.finite(condition);
        let Ok(gate) = self.blaster.condition(image) else { return true };
        if let Some(answer) = gate.as_constant() {
            return answer;
        }
        let sat = self.sat.get_or_insert_with(|| Sat::new(&Pace::alone(self.budget)));
        self.validities.drain(..).for_each(|it| sat.assert(&self.blaster.aig, it));
        sat.check_within(&self.blaster.aig, &[gate], MOST_CONFLICTS) != Ok(Some(false))
    }

    fn finite(&mut self, condition: Expr) -> Expr {
        let (exprs, mut pending) = (self.exprs, vec![condition]);
        while let Some(&term) = pending.last() {
            let count = pending.len();
            if !self.images.contains_key(&term) {
                pending
                    .extend(exprs.operands(term).iter().filter(|it| !self.images.contains_key(it)));
                if pending.len() > count {
                    continue;
                }
                let image = self.image(term);
                self.images.insert(term, image);
            }
            pending.pop();
        }
        self.images[&condition].expect("a condition has a bit")
    }

    fn image(&mut self, term: Expr) -> Option<Expr> {
        let (exprs, sort) = (self.exprs, self.exprs.sort(term));
        if matches!(sort, Sort::Real | Sort::Compound(_)) {
            return None;
        } else if let Some(domain) = self.domains.get(&term) {
            let variable =
                if exprs.operands(term).is_empty() { term } else { exprs.variable("", sort) };
            let shape = domain.shape(exprs, variable).ok()?;
            self.validities.push(self.blaster.declare(variable, &shape).1);
            return Some(variable);
        }
        let operands: Option<Vec<Expr>> =
            exprs.operands(term).iter().map(|it| self.images[it]).collect();
        match (operands, exprs.op(term), exprs.operands(term)) {
            (Some(operands), ..) => Some(exprs.rebuild(term, &operands)),
            (_, op @ (Op::Less | Op::AtMost | Op::Equal), &[a, b]) => {
                let [less, equal, greater] = self.order(a, b);
                Some(match op {
                    Op::Less => less,
                    Op::Equal => equal,
                    _ => exprs.not(greater),
                })
            }
            _ => Some(self.unknown(sort, &Shape::of(exprs, sort, None).ok()?)),
        }
    }

    /// Less, equal and greater, of which exactly one is true.
    fn order(&mut self, a: Expr, b: Expr) -> [Expr; 3] {
        let (exprs, key) = (self.exprs, [a.min(b), a.max(b)]);
        if !self.orders.contains_key(&key) {
            let bits = [(); 2].map(|()| self.unknown(Sort::Bool, &Shape::Bool));
            self.orders.insert(key, bits);
        }
        let [less, tie] = self.orders[&key];
        let [equal, greater] = [tie, exprs.not(tie)].map(|it| exprs.and([exprs.not(less), it]));
        if a < b { [less, equal, greater] } else { [greater, equal, less] }
    }

    fn unknown(&mut self, sort: Sort, shape: &Shape) -> Expr {
        let variable = self.exprs.variable("", sort);
        self.blaster.declare(variable, shape);
        variable
    }
}
