//! The ways in which the `if`s among the members of a system can go.

use hence_logic::fol::Expr;
use hence_model::system::hierarchy::Cases;

use crate::language::elaborate::{Elaborator, Result, Scope};
use crate::language::limits;
use crate::language::syntax::Member;
use crate::one_line;

#[derive(Clone)]
pub struct Variant<'a> {
    pub cases: Cases,
    /// On the open constants.
    pub condition: Expr,
    /// None of them is an `if`.
    pub members: Vec<&'a Member>,
}

impl<'a> Elaborator<'a> {
    /// Those of the current module that agree with `given`, and are not plainly impossible.
    pub fn variants(&mut self, given: &Cases) -> Result<Vec<Variant<'a>>> {
        let first = Variant { cases: Vec::new(), condition: Expr::TRUE, members: Vec::new() };
        self.extended(vec![first], self.members(), given)
    }

    fn extended(
        &mut self,
        mut variants: Vec<Variant<'a>>,
        members: Vec<&'a Member>,
        given: &Cases,
    ) -> Result<Vec<Variant<'a>>> {
        for member in members {
            let Member::Conditional(written) = member else {
                let more = if let Member::Fault(fault) = member { &fault.members[..] } else { &[] };
                variants
                    .iter_mut()
                    .for_each(|it| it.members.extend([member].into_iter().chain(more)));
                continue;
            };
            let (exprs, span) = (self.exprs, written.condition.span);
            let truth =
                self.unprimed(|this| this.condition(&written.condition, &Scope::default()))?;
            self.require_no_fault()?;
            self.require_constant(&[truth], span)?;
            let (wanted, mut all) = (given.iter().find(|it| it.0 == span), Vec::new());
            for (way, branch) in [(true, &written.then), (false, &written.otherwise)] {
                let mut taken = Vec::new();
                for mut variant in variants.iter().cloned() {
                    variant.condition = exprs.and([variant.condition, exprs.signed(truth, way)]);
                    variant.cases.extend((!exprs.is_literal(truth)).then_some((span, way)));
                    if wanted
                        .map_or_else(|| !self.cannot_happen(variant.condition), |it| it.1 == way)
                    {
                        taken.push(variant);
                    }
                }
                if !taken.is_empty() {
                    all.extend(self.extended(taken, branch.iter().collect(), given)?);
                }
            }
            limits::CASES.check(all.len(), span)?;
            variants = all;
        }
        Ok(variants)
    }

    pub fn in_words(&self, cases: &Cases) -> String {
        let words = cases.iter().map(|&(span, way)| {
            let text = one_line(self.sources.text(span));
            if way { text } else { format!("!({text})") }
        });
        Vec::from_iter(words).join(" && ")
    }
}
