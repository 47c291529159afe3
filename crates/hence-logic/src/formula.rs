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

    /// `always eventually operand`.
    pub fn recurring(operand: Self) -> Self {
        Self::prefix(Prefix::Always, Self::prefix(Prefix::Eventually, operand))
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

    /// How many operators and atoms it has.
    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Self::size).sum::<usize>()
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

    /// A formula that means on a run what this one means on some of its states: future operators
    /// see only those where `ahead` holds, and past ones only those where `behind` does. It is to
    /// be read in such a state, and they must never run out.
    #[must_use]
    pub fn sampled(&self, ahead: &Self, behind: &Self) -> Self
    where
        A: Clone,
    {
        use {Infix::*, Prefix::*};
        let seen = if self.is_past() { behind } else { ahead };
        let skipped = || Self::prefix(Not, seen.clone());
        let all = matches!(seen, Self::Constant(true));
        let of = |operand: &Self| operand.sampled(ahead, behind);
        let witnessed = |part| if all { of(part) } else { Self::And(vec![seen.clone(), of(part)]) };
        let excused = |part| if all { of(part) } else { Self::Or(vec![skipped(), of(part)]) };
        match self {
            Self::Constant(_) | Self::Atom(_) => self.clone(),
            Self::And(parts) => Self::And(parts.iter().map(of).collect()),
            Self::Or(parts) => Self::Or(parts.iter().map(of).collect()),
            &Self::Prefix(op, ref operand) => {
                let nearest = |search| Self::infix(search, skipped(), witnessed(operand));
                let operand = match op {
                    _ if all => of(operand),
                    Not => of(operand),
                    Next => nearest(Until),
                    Previously => nearest(Since),
                    WeakPreviously => nearest(BackTo),
                    Always | Historically => excused(operand),
                    Eventually | Once => witnessed(operand),
                };
                Self::prefix(op, operand)
            }
            &Self::Infix(op, ref pair) => {
                let [a, b] = &**pair;
                match op {
                    Implies | Iff => Self::infix(op, of(a), of(b)),
                    Until | WeakUntil | Since | BackTo => Self::infix(op, excused(a), witnessed(b)),
                    Release | Trigger => Self::infix(op, witnessed(a), excused(b)),
                }
            }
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
