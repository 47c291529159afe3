//! The translation against the meaning of formulas, and the sizes of its automata.

mod lasso;
mod meaning;
mod random;
mod sizes;
mod syntax;
