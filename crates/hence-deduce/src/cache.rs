//! Remembers the conditions that are met, each as an empty file that is named after its content.
//!
//! The content is the condition in SMT-LIB, with its symbols numbered as they occur. So it does not change
//! with a name, a comment, or any part of the model that the condition leaves out.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use hence_audit::proof::Condition;
use hence_logic::fol::Exprs;
use hence_logic::smtlib::Printer;
use sha2::{Digest, Sha256};

/// A new one makes all entries miss, which loses only time.
const VERSION: u32 = 2;

/// The name of a condition.
pub(crate) struct Entry(pub String);

impl Entry {
    pub fn of(exprs: &Arc<Exprs>, condition: &Condition) -> Self {
        let (mut printer, mut hash) = (Printer::terse(exprs.clone()), Sha256::new());
        let conclusion = exprs.and(condition.conclusions.iter().copied());
        for term in condition.hypotheses.iter().copied().chain([exprs.not(conclusion)]) {
            let declarations = printer.declarations([term]);
            hash.update(renumbered(&format!("{declarations}(assert {})", printer.expr(term))));
        }
        Self(format!("{:x}.met{VERSION}", hash.finalize()))
    }

    pub fn exists(&self, folder: &Path) -> bool {
        folder.join(&self.0).is_file()
    }

    /// If that fails, the condition is only decided again.
    pub fn store(&self, folder: &Path) {
        File::create(folder.join(&self.0)).ok();
    }
}

/// The printer calls a shared part `?n` after its place in the arena, which any edit may move.
fn renumbered(text: &str) -> String {
    let (mut pieces, mut numbers) = (text.split('?'), HashMap::new());
    let mut result = String::from_iter(pieces.next());
    for piece in pieces {
        let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit());
        let count = numbers.len();
        let number = numbers.entry(&piece[..piece.len() - rest.len()]).or_insert(count);
        result += &format!("?{number}{rest}");
    }
    result
}
