//! Branching-time logic: fair CTL, its bounded operators, and the modal mu-calculus.

use crate::{Formula, Infix, Prefix};

/// A window that ends later is not spelt out in linear time.
const MOST_UNROLLED: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Paths {
    /// CTL's `E`.
    Some,
    /// CTL's `A`.
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    Least,
    Greatest,
}

/// The positions of a path from `first` to `last`, both included. The present one is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub first: u64,
    pub last: u64,
}

/// A formula about a state, whose atoms `A` are conditions on one state.
///
/// The operators of CTL range over the fair infinite paths from the state. Where there is none,
/// every formula about some path is false and every formula about all paths is true. With a
/// [`Window`] they are those of RTCTL (Emerson, Mok, Sistla and Srinivasan).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Branching<A> {
    Constant(bool),
    Atom(A),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    /// No fixpoint variable is free in it.
    Iff(Box<[Self; 2]>),
    Next(Paths, Box<Self>),
    Eventually(Paths, Option<Window>, Box<Self>),
    Always(Paths, Option<Window>, Box<Self>),
    Until(Paths, Option<Window>, Box<[Self; 2]>),
    /// The diamond and the box of the mu-calculus: in some or in all successors, fair or not.
    Successors(Paths, Box<Self>),
    /// Its variable is under an even number of negations.
    Fixpoint(Extreme, Box<Self>),
    /// The variable of an enclosing fixpoint: 0 for the outermost, 1 for the next, and so on.
    Variable(usize),
}

impl<A> Branching<A> {
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Not(operand) => *operand,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn implies(premise: Self, conclusion: Self) -> Self {
        Self::Or(vec![premise.negated(), conclusion])
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::Atom(_) | Self::Variable(_) => &[],
            Self::And(parts) | Self::Or(parts) => parts,
            Self::Iff(pair) | Self::Until(_, _, pair) => &pair[..],
            Self::Not(operand)
            | Self::Next(_, operand)
            | Self::Eventually(_, _, operand)
            | Self::Always(_, _, operand)
            | Self::Successors(_, operand)
            | Self::Fixpoint(_, operand) => std::slice::from_ref(operand),
        }
    }

    /// Its atoms, from left to right.
    pub fn atoms(&self) -> Vec<&A> {
        match self {
            Self::Atom(atom) => vec![atom],
            _ => self.operands().iter().flat_map(Self::atoms).collect(),
        }
    }

    /// Whether it has none of the operators of the mu-calculus.
    pub fn is_ctl(&self) -> bool {
        !matches!(self, Self::Successors(..) | Self::Fixpoint(..))
            && self.operands().iter().all(Self::is_ctl)
    }

    /// Whether each variable is bound, and positive in its fixpoint, so that the fixpoint exists.
    pub fn is_monotone(&self) -> bool {
        self.is_monotone_under(&[])
    }

    /// `signs` says for each variable whether it stands positively here; `None` if both ways.
    fn is_monotone_under(&self, signs: &[Option<bool>]) -> bool {
        let inner: Vec<Option<bool>> = match self {
            Self::Variable(index) => return signs.get(*index) == Some(&Some(true)),
            Self::Not(_) => signs.iter().map(|sign| sign.map(|it| !it)).collect(),
            Self::Iff(_) => vec![None; signs.len()],
            Self::Fixpoint(..) => [signs, &[Some(true)]].concat(),
            _ => signs.to_vec(),
        };
        self.operands().iter().all(|operand| operand.is_monotone_under(&inner))
    }
}

impl<A: Clone> Branching<A> {
    /// A formula that is true of every fair path from a state where this one is true. So a fair lasso
    /// that falsifies it is a counterexample. It keeps what is said of all paths, and forgets the rest.
    pub fn linear(&self) -> Formula<A> {
        self.consequence(true)
    }

    /// Of this formula, or with `false` of its negation.
    fn consequence(&self, sign: bool) -> Formula<A> {
        let of = |operand: &Self| operand.consequence(sign);
        let is_universal = |paths: &Paths| (*paths == Paths::All) == sign;
        let (keep, goal, is_until, window) = match self {
            Self::Constant(value) => return Formula::Constant(*value == sign),
            Self::Atom(atom) if sign => return Formula::Atom(atom.clone()),
            Self::Atom(atom) => return Formula::prefix(Prefix::Not, Formula::Atom(atom.clone())),
            Self::Not(operand) => return operand.consequence(!sign),
            Self::And(parts) | Self::Or(parts) => {
                let is_all = matches!(self, Self::And(_)) == sign;
                return junction(is_all, parts.iter().map(of).collect());
            }
            Self::Iff(pair) if self.is_propositional() => {
                return Formula::infix(Infix::Iff, pair[0].linear(), of(&pair[1]));
            }
            Self::Next(paths, operand) if is_universal(paths) => {
                return Formula::prefix(Prefix::Next, of(operand));
            }
            Self::Eventually(paths, window, operand) if is_universal(paths) => {
                (Formula::Constant(sign), of(operand), sign, window)
            }
            Self::Always(paths, window, operand) if is_universal(paths) => {
                (Formula::Constant(!sign), of(operand), !sign, window)
            }
            Self::Until(paths, window, pair) if is_universal(paths) => {
                (of(&pair[0]), of(&pair[1]), sign, window)
            }
            _ => return Formula::Constant(true),
        };
        match (*window, &keep) {
            (None, Formula::Constant(true)) if is_until => {
                Formula::prefix(Prefix::Eventually, goal)
            }
            (None, Formula::Constant(false)) if !is_until => Formula::prefix(Prefix::Always, goal),
            (None, _) => {
                Formula::infix(if is_until { Infix::Until } else { Infix::Release }, keep, goal)
            }
            (Some(Window { first, last }), _)
                if last <= MOST_UNROLLED && self.operands().iter().all(Self::is_propositional) =>
            {
                (0..=last).rev().fold(Formula::Constant(!is_until), |later, position| {
                    let later = Formula::prefix(Prefix::Next, later);
                    let waiting = junction(is_until, vec![keep.clone(), later]);
                    let met = (position >= first).then(|| goal.clone());
                    junction(!is_until, met.into_iter().chain([waiting]).collect())
                })
            }
            (Some(_), _) => Formula::Constant(true),
        }
    }

    fn is_propositional(&self) -> bool {
        use Branching::*;
        matches!(self, Constant(_) | Atom(_) | Not(_) | And(_) | Or(_) | Iff(_))
            && self.operands().iter().all(Self::is_propositional)
    }
}

fn junction<A>(is_all: bool, parts: Vec<Formula<A>>) -> Formula<A> {
    if is_all { Formula::And(parts) } else { Formula::Or(parts) }
}
