//! Random formulas over a few variables.

use std::sync::{Arc, OnceLock};

use fastrand::Rng;
use hence_logic::fol::{
    Compound, CompoundId, Constructor, Data, Definition, Expr, Exprs, Op, Sort, Substitution,
    SymbolId,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Theory {
    /// Integers, lists, sequences and a recursive function. Quantifiers have few values, and bind
    /// the very variables that are free elsewhere.
    Shadowing,
    /// Linear arithmetic. Quantifiers have few values.
    Arithmetic,
    /// What MONA can be given. Quantifiers range over all integers.
    Monadic,
    /// As `Shadowing` without sequences, but with maps and with quantifiers over all integers.
    Algebraic,
}

pub struct Formulas {
    pub exprs: Arc<Exprs>,
    pub random: Rng,
    theory: Theory,
    pub flags: [Expr; 2],
    pub numbers: [Expr; 2],
    pub list: Expr,
    pub sequence: Expr,
    pub recursive: SymbolId,
    set: Expr,
    map: Expr,
}

/// `nil | cons(head: bool, tail: ..)`.
pub fn list_sort(exprs: &Exprs, coinductive: bool) -> CompoundId {
    let data = Data { name: "List".into(), coinductive, constructors: OnceLock::new() };
    let id = exprs.compound_sort(Compound::Data(data));
    let fields = vec![("head".into(), Sort::Bool), ("tail".into(), Sort::Compound(id))];
    let constructors = vec![
        Constructor { name: "nil".into(), fields: Vec::new() },
        Constructor { name: "cons".into(), fields },
    ];
    let Compound::Data(data) = exprs.compound(id) else { unreachable!("it was just made") };
    data.constructors.set(constructors).unwrap();
    id
}

impl Formulas {
    pub fn new(seed: u64, theory: Theory) -> Self {
        let exprs = Arc::new(Exprs::default());
        // `odd(n)` is `0 < n && forall m :: m == n - 1 -> !odd(m)`.
        let recursive = exprs.declare("odd", vec![Sort::Int], Sort::Bool);
        let [n, m] = ["n", "m"].map(|name| exprs.variable(name, Sort::Int));
        let is_even = exprs.not(exprs.apply(Op::Apply(recursive), &[m]));
        let before = exprs.implies(exprs.equal(m, exprs.add(n, exprs.int(-1))), is_even);
        let body = exprs.and([exprs.less(exprs.int(0), n), exprs.forall(&[m], before)]);
        exprs.symbol(recursive).definition.set(Definition { parameters: vec![n], body }).unwrap();
        Self {
            random: Rng::with_seed(seed),
            theory,
            // These names mean something to one prover or another.
            flags: ["true", "p) | $false %"].map(|name| exprs.variable(name, Sort::Bool)),
            numbers: ["zero", "x;\n#"].map(|name| exprs.variable(name, Sort::Int)),
            list: exprs.variable("l", Sort::Compound(list_sort(&exprs, false))),
            sequence: exprs.variable("s", exprs.sequence_sort(Sort::Bool)),
            recursive,
            set: exprs.variable("in", exprs.array_sort(Sort::Int, Sort::Bool)),
            map: exprs.variable("select", exprs.array_sort(Sort::Int, Sort::Int)),
            exprs,
        }
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    pub fn formula(&mut self, depth: usize) -> Expr {
        let exprs = self.exprs.clone();
        let Some(less) = depth.checked_sub(1) else { return self.atom(0) };
        match self.random.u8(..12) {
            0 => exprs.not(self.formula(less)),
            1 | 2 => exprs.and([self.formula(less), self.formula(less)]),
            3 | 4 => exprs.or([self.formula(less), self.formula(less)]),
            5 => exprs.equal(self.formula(less), self.formula(less)),
            6 => exprs.ite(self.formula(less), self.formula(less), self.formula(less)),
            7..=9 => self.quantifier(less),
            _ => self.atom(less),
        }
    }

    fn quantifier(&mut self, depth: usize) -> Expr {
        let (exprs, mut body) = (self.exprs.clone(), self.formula(depth));
        let mut variable = self.pick(&[self.numbers[0], self.numbers[1], self.flags[0]]);
        if self.theory != Theory::Shadowing {
            let own = exprs.copy(variable);
            (body, variable) = (Substitution::new(&exprs, [(variable, own)]).apply(body), own);
        }
        let has_few = matches!(self.theory, Theory::Shadowing | Theory::Arithmetic);
        let guard = match exprs.sort(variable) {
            Sort::Int if has_few => exprs.and([
                exprs.at_most(exprs.int(-1), variable),
                exprs.at_most(variable, exprs.int(1)),
            ]),
            _ => Expr::TRUE,
        };
        match self.random.bool() {
            true => exprs.forall(&[variable], exprs.implies(guard, body)),
            false => exprs.exists(&[variable], exprs.and([guard, body])),
        }
    }

    fn atom(&mut self, depth: usize) -> Expr {
        use Theory::*;
        let exprs = self.exprs.clone();
        let comparison = [Op::Less, Op::AtMost, Op::Equal][self.random.usize(..3)].clone();
        let Sort::Compound(list) = exprs.sort(self.list) else { unreachable!("it is data") };
        let (flag, small) = (self.pick(&self.flags.clone()), exprs.int(self.random.i8(-1..=2)));
        let atom = match (self.random.u8(..10), self.theory) {
            (0, _) => flag,
            (1, Shadowing | Algebraic) => exprs.apply(Op::Test(list, 0), &[self.list]),
            (2, Shadowing | Algebraic) => {
                let tail = exprs.apply(Op::Field(list, 1, 1), &[self.list]);
                let tail = self.pick(&[tail, exprs.apply(Op::Construct(list, 0), &[])]);
                exprs.equal(self.list, exprs.apply(Op::Construct(list, 1), &[flag, tail]))
            }
            (3, Shadowing) => {
                exprs.apply(comparison, &[exprs.apply(Op::Length, &[self.sequence]), small])
            }
            (4, Shadowing | Algebraic) => exprs.apply(Op::Apply(self.recursive), &[self.number(0)]),
            (1..=3 | 5, Monadic | Algebraic) => {
                let changed = exprs.apply(Op::Store, &[self.set, self.number(0), flag]);
                match self.random.u8(..6) {
                    0 => exprs.equal(self.set, changed),
                    1 => exprs.apply(Op::Select, &[changed, self.number(depth)]),
                    _ => exprs.apply(Op::Select, &[self.set, self.number(depth)]),
                }
            }
            (4 | 6, Monadic | Algebraic) => {
                let mut sides = [exprs.apply(Op::Select, &[self.map, self.number(0)]), small];
                self.random.shuffle(&mut sides);
                exprs.apply(comparison, &sides)
            }
            _ => exprs.apply(comparison, &[self.number(depth), self.number(0)]),
        };
        self.pick(&[atom, atom, exprs.not(atom)])
    }

    pub fn number(&mut self, depth: usize) -> Expr {
        let exprs = self.exprs.clone();
        let (variable, small) =
            (self.pick(&self.numbers.clone()), exprs.int(self.random.i8(-1..=2)));
        match self.random.u8(..8) {
            0 | 1 => small,
            2 | 3 => exprs.add(variable, small),
            4 if self.theory == Theory::Arithmetic => {
                exprs.add(exprs.scale(self.pick(&[-1, 1, 2]), variable), self.numbers[0])
            }
            5 if depth > 0 => {
                // MONA cannot be given a quantifier inside a term.
                let test = self.formula(if self.theory == Theory::Monadic { 0 } else { depth });
                exprs.ite(test, variable, small)
            }
            _ => variable,
        }
    }
}
