//! Which names of a system a term has in it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Member, Term, TermKind};

/// The names in `terms`, and in the abbreviations among `members` that they use. A name that a
/// quantifier binds counts too.
pub fn mentions<'a>(
    terms: impl IntoIterator<Item = &'a Term>,
    members: &[&'a Member],
) -> FxHashSet<&'a str> {
    let name =
        |it: &'a Term| if let TermKind::Name(name) = &*it.kind { Some(&*name.text) } else { None };
    subterms(terms, members).into_iter().filter_map(name).collect()
}

/// The terms whose next values `term` speaks of.
pub fn primed_operands<'a>(term: &'a Term, members: &[&'a Member]) -> Vec<&'a Term> {
    let operand =
        |it: &'a Term| if let TermKind::Prime(own) = &*it.kind { Some(own) } else { None };
    subterms([term], members).into_iter().filter_map(operand).collect()
}

fn subterms<'a>(
    terms: impl IntoIterator<Item = &'a Term>,
    members: &[&'a Member],
) -> Vec<&'a Term> {
    let mut abbreviations =
        FxHashMap::from_iter(members.iter().filter_map(|member| match member {
            Member::Abbreviation(name, term) => Some((&*name.text, term)),
            _ => None,
        }));
    let (mut pending, mut found) = (Vec::from_iter(terms), Vec::new());
    while let Some(term) = pending.pop() {
        match &*term.kind {
            TermKind::Name(name) => pending.extend(abbreviations.remove(&*name.text)),
            _ => pending.extend(operands(term)),
        }
        found.push(term);
    }
    found
}

/// Without the constants in types and bounds.
fn operands(term: &Term) -> Vec<&Term> {
    use TermKind::*;
    match &*term.kind {
        Bool(_) | Integer(_) | Real(_) | Name(_) => Vec::new(),
        Not(a) | Negate(a) | Complement(a) | Is(a, _) | Field(a, _) | Prime(a) | At(a, _) => {
            vec![a]
        }
        Prefix(_, _, a) | Immediately(_, a) | Modal(_, a) => vec![a],
        Quantified { body, .. } | Comprehension { body, .. } => vec![body],
        Binary(_, a, b) | ToBits(a, b) | Index(a, b) | Infix(_, _, a, b) | LeadsTo(a, b) => {
            vec![a, b]
        }
        Within(a, b, c) | If(a, b, c) | Update(a, b, c) => vec![a, b, c],
        And(all) | Or(all) | Call(_, all) | List(all) | Set(all) => all.iter().collect(),
        Let(definitions, body) => definitions.iter().map(|it| &it.1).chain([body]).collect(),
        Record(fields) => fields.iter().map(|it| &it.1).collect(),
    }
}
