//! Quantifiers. People get the range that a body starts with as the type of its variable.

use hence_logic::fol::{Expr, Exprs, Op, Sort};
use hence_logic::smtlib::Named;

use super::{Audience, Level, Notation, Phrase};

impl Notation<'_> {
    pub(super) fn quantifier(&mut self, expr: Expr) -> Phrase {
        let (exprs, op) = (self.exprs, self.exprs.op(expr));
        let word = if *op == Op::Forall { "forall" } else { "exists" };
        let (mut body, mut binders) = (expr, Vec::<(Expr, String, String)>::new());
        while let Some([variables @ .., inner]) = self.parts(body, op) {
            body = *inner;
            for (at, &variable) in variables.iter().enumerate() {
                let ty = match self.range_of(&variables[at..], body, *op == Op::Forall) {
                    Some((ends, rest)) => {
                        body = rest;
                        ends.map(|end| self.operand(end, Level::Sum)).join("..")
                    }
                    None => self.sort(exprs.sort(variable)),
                };
                binders.push((variable, self.bound_name(variable), ty));
            }
            if self.audience == Audience::Reader {
                break;
            }
        }
        let mut text = String::new();
        for group in binders.chunk_by(|a, b| self.audience == Audience::People && a.2 == b.2) {
            let names = Vec::from_iter(group.iter().map(|binder| &*binder.1));
            text += &format!("{word} {}: {} :: ", names.join(", "), group[0].2);
        }
        text += &self.text(body, Level::Binder);
        // The next quantifier may use the same names.
        for (variable, name, _) in binders.iter().filter(|_| self.audience == Audience::People) {
            self.names.remove(&symbol(exprs, *variable));
            self.taken.remove(name);
        }
        (Level::Binder, text)
    }

    /// People need not see the number by which saved evidence tells `i~2` from `i`.
    fn bound_name(&mut self, variable: Expr) -> String {
        let (exprs, symbol) = (self.exprs, symbol(self.exprs, variable));
        if let (Audience::People, Some((stem, _))) =
            (self.audience, exprs.name(variable).split_once('~'))
            && !self.names.contains_key(&symbol)
        {
            let name = self.fresh(stem);
            self.names.insert(symbol, name);
        }
        self.name(symbol)
    }

    /// The bounds that `body` sets on the first of `variables`, and what else it says.
    fn range_of(
        &self,
        variables: &[Expr],
        body: Expr,
        is_universal: bool,
    ) -> Option<([Expr; 2], Expr)> {
        let exprs = self.exprs;
        let signed = |part| if is_universal { exprs.not(part) } else { part };
        if self.audience == Audience::Reader || exprs.sort(variables[0]) != Sort::Int {
            return None;
        }
        let mut parts = exprs.conjuncts(signed(body));
        let mut end = |side: usize| {
            let bound = |part: Expr| {
                let pair =
                    self.parts(part, &Op::AtMost).filter(|it| it[1 - side] == variables[0])?;
                let is_outside =
                    !exprs.free_variables([pair[side]]).iter().any(|it| variables.contains(it));
                is_outside.then_some(pair[side])
            };
            let at = parts.iter().position(|&part| bound(part).is_some())?;
            bound(parts.remove(at))
        };
        let ends = [end(0)?, end(1)?];
        let rest = parts.into_iter().map(signed);
        Some((ends, if is_universal { exprs.or(rest) } else { exprs.and(rest) }))
    }
}

fn symbol(exprs: &Exprs, variable: Expr) -> Named {
    Named::Symbol(exprs.as_variable(variable).expect("a quantifier binds variables"))
}
