//! Branching-time logic: fair CTL, its bounded operators, and the modal mu-calculus.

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
