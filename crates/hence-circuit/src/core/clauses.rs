//! The clauses of the core, side by side in one vector, and who watches them.

use hence_logic::gates::Lit;

/// The position of a clause.
pub(super) type Place = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Lasting,
    /// Its mark is the number by which it can be removed.
    Lemma,
    /// Its mark is the count of conflicts at its last use.
    Learnt,
    /// It goes with the query.
    Temporary,
    Dead,
}

const KINDS: [Kind; 8] = {
    use Kind::*;
    [Lasting, Lemma, Learnt, Temporary, Dead, Dead, Dead, Dead]
};

const HEADER: usize = 2;
const BINARY: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// If this is true, the clause need not be looked at.
    pub blocker: Lit,
    place: u32,
}

impl Watch {
    #[inline]
    pub fn is_binary(self) -> bool {
        self.place & BINARY != 0
    }

    #[inline]
    pub fn place(self) -> Place {
        self.place & !BINARY
    }

    #[inline]
    pub fn blocked_by(self, blocker: Lit) -> Self {
        Self { blocker, ..self }
    }
}

/// A clause is its length and kind, a mark, and its literals, of which the first two are watched.
#[derive(Default)]
pub(super) struct Arena(Vec<Lit>);

fn word(number: usize) -> Lit {
    Lit::new(number >> 1, number & 1 == 1)
}

impl Arena {
    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn add(
        &mut self,
        literals: &[Lit],
        kind: Kind,
        mark: usize,
        watches: &mut [Vec<Watch>],
    ) -> Place {
        let place = self.0.len() as Place;
        assert!(self.0.len() < BINARY as usize, "the budget ends before this");
        self.0.extend([word(literals.len() << 3 | kind as usize), word(mark)]);
        self.0.extend(literals);
        let tagged = if literals.len() == 2 { place | BINARY } else { place };
        for (watched, other) in [(0, 1), (1, 0)] {
            watches[literals[watched].index()]
                .push(Watch { blocker: literals[other], place: tagged });
        }
        place
    }

    #[inline]
    fn range(&self, place: Place) -> std::ops::Range<usize> {
        let start = place as usize + HEADER;
        start..start + (self.0[place as usize].index() >> 3)
    }

    #[inline]
    pub fn literals(&self, place: Place) -> &[Lit] {
        &self.0[self.range(place)]
    }

    #[inline]
    pub fn literals_mut(&mut self, place: Place) -> &mut [Lit] {
        let range = self.range(place);
        &mut self.0[range]
    }

    #[inline]
    pub fn kind(&self, place: Place) -> Kind {
        KINDS[self.0[place as usize].index() & 7]
    }

    pub fn mark(&self, place: Place) -> usize {
        self.0[place as usize + 1].index()
    }

    pub fn set_mark(&mut self, place: Place, mark: usize) {
        self.0[place as usize + 1] = word(mark);
    }

    /// Returns the words that it leaves unused.
    pub fn remove(&mut self, place: Place, watches: &mut [Vec<Watch>]) -> usize {
        let literals = self.literals(place);
        for watched in &literals[..2] {
            let list = &mut watches[watched.index()];
            let at = list.iter().rposition(|watch| watch.place() == place);
            list.swap_remove(at.expect("a clause is watched"));
        }
        let length = literals.len();
        self.0[place as usize] = word(length << 3 | Kind::Dead as usize);
        HEADER + length
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        let within = |place: usize| (place < self.0.len()).then_some(place as Place);
        std::iter::successors(within(0), move |&place| within(self.range(place).end))
    }
}
