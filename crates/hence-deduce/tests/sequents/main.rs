//! The rules of sequents and the simplifier against brute force, and the outside provers against Z3,
//! on random formulas.

mod formulas;
mod meaning;
mod outside;
mod rules;
mod simplify;
