//! Which terms and cells the parts of a network mention.

use hence_logic::Term;
use smallvec::{SmallVec, smallvec};

use super::{Array, Command, Network, Point, Read, Update};

impl Read {
    pub fn cells(self) -> Option<Array> {
        match self {
            Self::Cell(cell) => Some(Array::single(cell)),
            Self::Element(array) => Some(array),
            _ => None,
        }
    }
}

impl Update {
    /// The terms that it evaluates.
    pub fn terms(&self) -> SmallVec<[Term; 2]> {
        match *self {
            Self::Let(_, term) | Self::Label(_, term) | Self::Check(_, term) => smallvec![term],
            Self::Set(place, value) => smallvec![place.index, value],
            Self::Clear(place) => smallvec![place.index],
            Self::Shift { start, count, .. } => smallvec![start, count],
            Self::Jump(_) => smallvec![],
        }
    }

    /// The cells that it may change.
    pub fn target(&self) -> Option<Array> {
        match *self {
            Self::Set(place, _) | Self::Clear(place) => Some(place.array),
            Self::Shift { array, .. } => Some(array),
            _ => None,
        }
    }

    /// The same, unless it only clears them, which nobody can tell.
    pub fn stored(&self) -> Option<Array> {
        self.target().filter(|_| !matches!(self, Self::Clear(_)))
    }
}

impl Command {
    pub fn update_terms(&self) -> impl Iterator<Item = Term> {
        self.updates.iter().flat_map(Update::terms)
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        std::iter::once(self.guard).chain(self.update_terms())
    }
}

impl Point {
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        [self.provided, self.unrivalled]
            .into_iter()
            .chain(self.commands.iter().flat_map(Command::terms))
    }

    /// A measure of its code.
    pub fn size(&self) -> usize {
        self.commands.iter().map(|command| command.updates.len() + 1).sum()
    }

    /// Only its own guards decide whether the process moves from here.
    pub fn is_unconditional(&self) -> bool {
        self.provided == Term::TRUE && self.unrivalled == Term::TRUE
    }

    pub fn may_block(&self) -> bool {
        let is_certain =
            |command: &Command| command.guard == Term::TRUE && command.partner.is_none();
        !self.is_unconditional() || !self.commands.iter().any(is_certain)
    }

    /// At most one command is enabled at a time: the first whose guard holds.
    pub fn is_ordered(&self) -> bool {
        self.commands.windows(2).all(|pair| {
            // The commands of one edge exclude each other, unless they offer a choice of receivers.
            let alternatives = pair[0].rank == pair[1].rank && pair[0].partner.is_none();
            pair[0].rank < pair[1].yields_to || alternatives
        })
    }
}

impl Network {
    pub fn mentions(
        &self,
        terms: impl IntoIterator<Item = Term>,
        test: impl Fn(Read) -> bool,
    ) -> bool {
        let mut found = false;
        self.terms.visit_symbols(terms, |&read, _| found |= test(read));
        found
    }

    pub fn all_terms(&self) -> impl Iterator<Item = Term> {
        self.points.iter().flat_map(Point::terms)
    }

    /// A term is evaluated as a tree, so its shared parts count each time.
    pub fn largest_tree(&self) -> usize {
        let mut sizes = Vec::<usize>::new();
        for index in 0..self.all_terms().map(|it| it.index() + 1).max().unwrap_or(0) {
            let operands = self.terms.node(Term::new(index)).operands().iter();
            sizes.push(operands.fold(1, |sum, it| sizes[it.index()].saturating_add(sum)));
        }
        self.all_terms().map(|it| sizes[it.index()]).max().unwrap_or(0)
    }

    /// By point: whether a slot may stand there in a settled state.
    pub fn resting_points(&self) -> Vec<bool> {
        let mut resting = vec![false; self.points.len()];
        self.slots.iter().for_each(|slot| resting[slot.initial.index()] = true);
        for command in self.commands() {
            for &(_, to) in &command.jumps {
                let point = self.point(to);
                resting[to.index()] |=
                    command.next != Some(to) || !point.indivisible && point.may_block();
            }
        }
        resting
    }

    /// How many temporaries a command may use.
    pub fn temporaries(&self) -> usize {
        let count =
            |update: &Update| if let Update::Let(index, _) = update { index + 1 } else { 0 };
        self.commands().flat_map(|command| &command.updates).map(count).max().unwrap_or(0)
    }
}
