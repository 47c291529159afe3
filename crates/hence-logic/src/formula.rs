//! Linear temporal logic with future and past operators.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    Not,
    Next,
    Always,
    Eventually,
    /// False at the first position.
    Previously,
    /// True at the first position.
    WeakPreviously,
    Historically,
    Once,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Infix {
    Implies,
    Iff,
    Until,
    WeakUntil,
    /// `a` releases `b`: `b` holds up to and including the first `a`, or for ever.
    Release,
    Since,
    /// The past twin of [`Infix::WeakUntil`].
    BackTo,
    /// The past twin of [`Infix::Release`].
    Trigger,
}

/// A formula whose atoms `A` are conditions on one state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula<A> {
    Constant(bool),
    Atom(A),
    And(Vec<Self>),
    Or(Vec<Self>),
    Prefix(Prefix, Box<Self>),
    Infix(Infix, Box<[Self; 2]>),
}

impl<A> Formula<A> {
    pub fn prefix(op: Prefix, operand: Self) -> Self {
        Self::Prefix(op, Box::new(operand))
    }

    pub fn infix(op: Infix, left: Self, right: Self) -> Self {
        Self::Infix(op, Box::new([left, right]))
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::Atom(_) => &[],
            Self::And(parts) | Self::Or(parts) => parts,
            Self::Prefix(_, operand) => std::slice::from_ref(operand),
            Self::Infix(_, pair) => &pair[..],
        }
    }

    /// Calls `visit` on this formula and on each of its subformulas.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.visit(visit));
    }

    /// This formula with each atom replaced by its `image`.
    pub fn substitute<B>(&self, image: &impl Fn(&A) -> Formula<B>) -> Formula<B> {
        let of = |operand: &Self| operand.substitute(image);
        match self {
            Self::Constant(value) => Formula::Constant(*value),
            Self::Atom(atom) => image(atom),
            Self::And(parts) => Formula::And(parts.iter().map(of).collect()),
            Self::Or(parts) => Formula::Or(parts.iter().map(of).collect()),
            Self::Prefix(op, operand) => Formula::prefix(*op, of(operand)),
            Self::Infix(op, pair) => Formula::infix(*op, of(&pair[0]), of(&pair[1])),
        }
    }

    /// Its atoms, from left to right.
    pub fn atoms(&self) -> Vec<&A> {
        let mut atoms = Vec::new();
        self.visit(&mut |part| {
            atoms.extend(if let Self::Atom(atom) = part { Some(atom) } else { None })
        });
        atoms
    }

    /// Whether the outermost operator looks backwards.
    pub fn is_past(&self) -> bool {
        use {Infix::*, Prefix::*};
        matches!(
            self,
            Self::Prefix(Previously | WeakPreviously | Historically | Once, _)
                | Self::Infix(Since | BackTo | Trigger, _)
        )
    }
}
