//! The value of a term.

use super::{Node, Symbol, Term, Terms};

/// Gives symbols their values. Booleans are 0 and 1.
pub trait Environment<S> {
    type Error;

    /// The arguments are passed unevaluated.
    fn apply(&self, symbol: &S, arguments: &[Term]) -> Result<i64, Self::Error>;

    fn divide_by_zero(&self) -> Result<i64, Self::Error>;
}

impl<S: Symbol> Terms<S> {
    pub fn evaluate<E: Environment<S>>(&self, term: Term, env: &E) -> Result<i64, E::Error> {
        let value = |term: &Term| self.evaluate(*term, env);
        Ok(match self.node(term) {
            Node::Bool(value) => (*value).into(),
            Node::Int(value) => *value,
            Node::Apply(symbol, arguments) => env.apply(symbol, arguments)?,
            Node::Not(inner) => value(inner)? ^ 1,
            node @ (Node::And(parts) | Node::Or(parts)) => {
                let decisive = i64::from(matches!(node, Node::Or(_)));
                for part in parts {
                    if value(part)? == decisive {
                        return Ok(decisive);
                    }
                }
                decisive ^ 1
            }
            Node::Ite([condition, then, otherwise]) => {
                value(if value(condition)? != 0 { then } else { otherwise })?
            }
            Node::Compare(op, [a, b]) => op.apply(value(a)?, value(b)?).into(),
            Node::Arithmetic(op, [a, b]) => match op.apply(value(a)?, value(b)?) {
                Some(result) => result,
                None => env.divide_by_zero()?,
            },
            Node::Wrap(range, inner) => range.wrap(value(inner)?),
        })
    }
}
