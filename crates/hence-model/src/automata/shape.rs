//! Sets of clock valuations, as conditions on the differences of clocks.

use std::ops::ControlFlow;

/// `left - right < bound`, or `<=`, of the clocks with these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Difference {
    pub left: u32,
    pub right: u32,
    pub bound: i64,
    pub is_strict: bool,
}

/// After a move, `clock` is `value` more than `from` was before it. A move has one for a clock at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reset {
    pub clock: u32,
    pub from: u32,
    pub value: i64,
}

/// A condition on clocks, in negation normal form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Is(Difference),
    All(Vec<Self>),
    Any(Vec<Self>),
}

/// A convex set of valuations, or one that includes it.
pub trait Convex: Clone {
    /// Keeps the part that meets `difference`. Returns false if that is known to be empty.
    fn constrain(&mut self, difference: Difference) -> bool;

    /// Whether all of it is known to meet `difference`.
    fn implies(&self, difference: Difference) -> bool;
}

impl Difference {
    pub fn at_least(clock: u32, value: i64) -> Self {
        Self { left: 0, right: clock, bound: -value, is_strict: false }
    }

    #[must_use]
    pub fn negated(self) -> Self {
        let Self { left, right, bound, is_strict } = self;
        Self { left: right, right: left, bound: bound.saturating_neg(), is_strict: !is_strict }
    }

    /// Whether time can make it false.
    pub fn is_upper(self) -> bool {
        self.left != 0 && self.right == 0
    }

    /// Whether time can make it true.
    pub fn is_lower(self) -> bool {
        self.left == 0 && self.right != 0
    }

    pub fn is_diagonal(self) -> bool {
        self.left != 0 && self.right != 0 && self.left != self.right
    }

    /// Its truth, if that does not depend on any clock.
    pub fn as_constant(self) -> Option<bool> {
        (self.left == self.right).then_some(self.bound > 0 || self.bound == 0 && !self.is_strict)
    }

    /// What must be true before `resets` for this to be true after them.
    #[must_use]
    pub fn before(self, resets: &[Reset]) -> Self {
        let [left, right] = [self.left, self.right].map(|clock| Reset::of(clock, resets));
        let bound = self.bound.saturating_sub(left.value).saturating_add(right.value);
        Self { left: left.from, right: right.from, bound, ..self }
    }
}

impl Reset {
    /// Where the value of `clock` comes from, whether it is among `resets` or not.
    #[inline]
    pub fn of(clock: u32, resets: &[Self]) -> Self {
        let found = resets.iter().find(|reset| reset.clock == clock);
        found.copied().unwrap_or(Self { clock, from: clock, value: 0 })
    }

    /// Makes `resets` do this too, after what they do already.
    pub(super) fn append_to(self, resets: &mut Vec<Self>) {
        let source = Self::of(self.from, resets);
        resets.retain(|reset| reset.clock != self.clock);
        let value = source.value.saturating_add(self.value);
        resets.push(Self { clock: self.clock, from: source.from, value });
    }
}

impl Shape {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn constant(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Self::All(parts) if parts.is_empty() => Some(true),
            Self::Any(parts) if parts.is_empty() => Some(false),
            _ => None,
        }
    }

    pub fn convex(differences: impl IntoIterator<Item = Difference>) -> Self {
        let of = |it: Difference| it.as_constant().map_or(Self::Is(it), Self::constant);
        Self::all(differences.into_iter().map(of))
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(true, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(false, parts)
    }

    /// Takes no part after one that settles the result.
    pub fn join(is_conjunction: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part.as_constant() {
                Some(truth) if truth == is_conjunction => {}
                Some(_) => return part,
                None => kept.push(part),
            }
        }
        match kept.len() {
            1 => kept.remove(0),
            _ if is_conjunction => Self::All(kept),
            _ => Self::Any(kept),
        }
    }

    #[must_use]
    pub fn negated(&self) -> Self {
        match self {
            Self::Is(difference) => Self::Is(difference.negated()),
            Self::All(parts) => Self::Any(parts.iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.iter().map(Self::negated).collect()),
        }
    }

    /// Where all of `differences` are true after some delay. The delay is eliminated as by Fourier
    /// and Motzkin: each lower bound must be reached no later than each upper bound.
    pub fn eventually(differences: &[Difference]) -> Self {
        let lasting = differences.iter().copied().filter(|it| !it.is_lower());
        let lower = differences.iter().filter(|it| it.is_lower());
        let pairs = lower.flat_map(|lower| {
            differences.iter().filter(|it| it.is_upper()).map(|upper| Difference {
                left: upper.left,
                right: lower.right,
                bound: upper.bound.saturating_add(lower.bound),
                is_strict: upper.is_strict || lower.is_strict,
            })
        });
        Self::convex(lasting.chain(pairs))
    }

    pub fn visit(&self, visit: &mut impl FnMut(Difference)) {
        match self {
            Self::Is(difference) => visit(*difference),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|it| it.visit(visit)),
        }
    }

    /// Its truth at one valuation, which gives each difference its `truth`.
    pub fn holds(&self, truth: &impl Fn(Difference) -> bool) -> bool {
        match self {
            Self::Is(difference) => truth(*difference),
            Self::All(parts) => parts.iter().all(|part| part.holds(truth)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(truth)),
        }
    }

    /// Hands `found` convex pieces that together are the part of `zone` where this is true, each
    /// with differences that are true in it and make this true. `found` is also called with `None` at
    /// each dead end, so that it can end a long search.
    pub fn pieces<Z: Convex, B>(
        &self,
        zone: Z,
        found: &mut impl FnMut(Option<(Z, &[Difference])>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        cut(zone, vec![self], Vec::new(), found)
    }
}

fn cut<Z: Convex, B>(
    mut zone: Z,
    mut pending: Vec<&Shape>,
    mut cuts: Vec<Difference>,
    found: &mut impl FnMut(Option<(Z, &[Difference])>) -> ControlFlow<B>,
) -> ControlFlow<B> {
    // All that is convex comes first, so that few cases are left.
    let mut choices = Vec::new();
    while let Some(shape) = pending.pop() {
        match shape {
            Shape::Is(difference) if !zone.constrain(*difference) => return found(None),
            Shape::Is(difference) => cuts.push(*difference),
            Shape::All(parts) => pending.extend(parts),
            Shape::Any(_) => choices.push(shape),
        }
    }
    if choices.iter().any(|choice| !choice.holds(&|it| !zone.implies(it.negated()))) {
        return found(None);
    }
    let Some(Shape::Any(cases)) = choices.pop() else { return found(Some((zone, &cuts))) };
    let certain = cases.iter().position(|case| case.holds(&|it| zone.implies(it)));
    for case in certain.map_or(&cases[..], |at| &cases[at..=at]) {
        let pending = choices.iter().copied().chain([case]).collect();
        cut(zone.clone(), pending, cuts.clone(), found)?;
        if matches!(case, Shape::Is(difference) if !zone.constrain(difference.negated())) {
            break;
        }
    }
    ControlFlow::Continue(())
}
