//! SMT-LIB 2.6 as text: what solvers, VMT, Horn clauses and certificates have in common.

mod print;
mod read;
mod sexp;
mod spelling;

pub use print::{Named, Printer};
pub use read::{Annotation, Scope};
pub use sexp::{Sexp, SexpKind, SyntaxError};
