//! When a term that can fail has no run-time error.

use hence_logic::{Node, Term, Terms};

use super::Read;

/// For an operator whose `operands` are each a total term, and the condition under which it is defined.
pub fn definedness<S>(terms: &mut Terms<Read>, node: &Node<S>, operands: &[(Term, Term)]) -> Term {
    let all = operands.iter().map(|&(_, defined)| defined);
    match *node {
        Node::And(_) => lazily(terms, true, operands),
        Node::Or(_) => lazily(terms, false, operands),
        Node::Ite(_) => {
            let branch = terms.ite(operands[0].0, operands[1].1, operands[2].1);
            terms.and([operands[0].1, branch])
        }
        Node::Arithmetic(op, _) if op.divides() => {
            let (defined, divisor) = (terms.and(all), terms.truth(operands[1].0));
            terms.and([defined, divisor])
        }
        _ => terms.and(all),
    }
}

/// Halving keeps the result shallow for conjunctions of any length.
fn lazily(terms: &mut Terms<Read>, conjunction: bool, operands: &[(Term, Term)]) -> Term {
    if operands.len() == 1 || operands.iter().all(|&(_, defined)| defined == Term::TRUE) {
        return operands[0].1;
    }
    let (early, late) = operands.split_at(operands.len() / 2);
    let (first, second) = (lazily(terms, conjunction, early), lazily(terms, conjunction, late));
    let early = early.iter().map(|&(term, _)| term);
    let second = if conjunction {
        let goes_on = terms.and(early);
        terms.implies(goes_on, second)
    } else {
        terms.or(early.chain([second]))
    };
    terms.and([first, second])
}
