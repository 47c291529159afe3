//! A small array of words as one long word, since NuSMV checks no model with such an array.

use hence_logic::fol::{Compound, Exprs, Sort};

const MOST_INDEX_BITS: u32 = 6;
const MOST_BITS: u32 = 4_096;

/// The first element has the lowest bits.
#[derive(Clone, Copy)]
pub struct Packing {
    index_bits: u32,
    width: u32,
}

impl Packing {
    pub fn of(exprs: &Exprs, sort: Sort) -> Option<Self> {
        let &Compound::Array { index: Sort::Bits(index_bits), element: Sort::Bits(width) } =
            exprs.as_compound(sort)?
        else {
            return None;
        };
        (index_bits <= MOST_INDEX_BITS && width <= MOST_BITS >> index_bits)
            .then_some(Self { index_bits, width })
    }

    pub fn sort(self) -> Sort {
        Sort::Bits(self.width << self.index_bits)
    }

    /// A constant array, a read or a write, by the number of operands.
    pub fn apply(self, operands: &[String]) -> String {
        let Self { index_bits, width } = self;
        let old = |at: u32| format!("{}[{}:{}]", operands[0], (at + 1) * width - 1, at * width);
        let is_at = |at: u32| format!("{} = 0ud{index_bits}_{at}", operands[1]);
        let joined = |element: &dyn Fn(u32) -> String| {
            format!("({})", Vec::from_iter((0..1 << index_bits).rev().map(element)).join(" :: "))
        };
        match operands {
            [element] => joined(&|_| element.clone()),
            [_, _, new] => joined(&|at| format!("({} ? {new} : {})", is_at(at), old(at))),
            _ => {
                let branches =
                    (1..1 << index_bits).map(|at| format!("{} : {}; ", is_at(at), old(at)));
                format!("(case {}TRUE : {}; esac)", String::from_iter(branches), old(0))
            }
        }
    }
}
