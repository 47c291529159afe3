//! The reader of the Hence language, judged by what the plain interpreter makes of its systems.

mod branching;
mod editing;
mod errors;
mod files;
mod formulas;
mod limits;
mod open;
mod processes;
mod random;
mod support;
mod systems;
mod ticks;
mod values;
