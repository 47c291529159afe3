//! The queries that every model has, and those of the command line.

use hence_logic::{Formula, Prefix, Sources, Span};
use hence_model::automata::{Atom, Claim, Query, Runs};

use super::build::Builder;
use super::parse::{Cursor, Logic, tokenize};
use super::{Result, syntax::Expr};
use crate::{ReadOptions, one_line};

pub fn query(name: &str, description: &str, span: Option<Span>, claim: Claim) -> Query {
    let (name, description) = (name.into(), one_line(description));
    Query { name, description, span, claim, is_negated: false, is_built_in: false }
}

pub fn built_in() -> [Query; 3] {
    let is_live = Formula::prefix(Prefix::Not, Formula::Atom(Atom::Deadlock));
    [
        ("deadlock", "a move is always possible, now or after a delay", Claim::Invariant(is_live)),
        ("nonzeno", "from every reachable state, time can pass every bound", Claim::NonZeno),
        ("assertions", "no assertion fails and there is no run-time error", Claim::Faultless),
    ]
    .map(|(name, meaning, claim)| Query { is_built_in: true, ..query(name, meaning, None, claim) })
}

/// The queries `invariant` and `ltl`, where they are asked for.
pub fn requested(
    options: &ReadOptions,
    sources: &mut Sources,
    builder: &mut Builder,
    mut claim: impl FnMut(&mut Builder, &Expr, Logic) -> Result<Claim>,
) -> Result<Vec<Query>> {
    let mut queries = Vec::new();
    for (name, logic, text) in
        [("invariant", Logic::State, &options.invariant), ("ltl", Logic::Temporal, &options.ltl)]
    {
        let Some(text) = text else { continue };
        let file = sources.add_file(format!("--{name}"), text.clone(), None);
        let span = Span::new(file, 0..text.len());
        let tokens = tokenize(text, builder.dialect, |bytes| Span::new(file, bytes))?;
        let mut cursor = Cursor::new(&tokens, span, builder.dialect, logic);
        let formula = cursor.expression()?;
        cursor.finish()?;
        queries.push(query(name, text, Some(span), claim(builder, &formula, logic)?));
    }
    Ok(queries)
}

/// What a formula of the command line claims.
pub fn claim(builder: &mut Builder, formula: &Expr, logic: Logic) -> Result<Claim> {
    let formula = builder.formula(formula)?;
    Ok(match logic {
        Logic::Temporal => Claim::Temporal(formula, Runs::Divergent),
        _ => Claim::Invariant(formula),
    })
}
