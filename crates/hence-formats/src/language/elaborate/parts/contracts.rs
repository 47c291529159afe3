//! The obligations of contracts (Cimatti and Tonetta, 2015).
//!
//! Let the system have the contract `(A, G)`, and its parts `(Aj, Gj)`, where `Aj` includes all else that
//! the part is owed. The connections are in the wires. Then these must be true of every run:
//!
//! | obligation | formula |
//! |---|---|
//! | implementation | `A && (A1 -> G1) && .. && (An -> Gn) -> G` |
//! | environment of `i` | the same without `Ai -> Gi`, and with `Ai` for `G` |
//!
//! No `Gi` helps to prove `Ai`, so nothing is proved in a circle.

use hence_logic::{Formula, Prefix};
use hence_model::system::hierarchy::{Fault, Lens};

use crate::language::elaborate::formulas::{Draft, all, implies, is_true, not};
use crate::language::elaborate::goals::unless_unsupported;
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, distinct, refuse};
use crate::language::syntax::parts::Contract;
use crate::language::syntax::{Term, TermKind};

/// A contract of a part.
struct Refiner {
    name: String,
    assumption: Draft,
    guarantee: Draft,
    probability: Option<f64>,
}

impl<'a> Elaborator<'a> {
    /// The assumption and the guarantee, in the current module.
    fn sides(&mut self, contract: &'a Contract) -> Result<[Draft; 2]> {
        let mut side = |terms: &'a [Term]| {
            terms
                .iter()
                .map(|it| self.linear_draft(it, "a contract"))
                .collect::<Result<_>>()
                .map(all)
        };
        Ok([side(&contract.assumptions)?, side(&contract.guarantees)?])
    }

    /// That the assumption implies the guarantee.
    pub fn promise(&mut self, contract: &'a Contract) -> Result<Draft> {
        self.sides(contract).map(|[assumption, guarantee]| implies(assumption, guarantee))
    }

    /// Those of `contract`, or with none all contracts of all parts.
    fn refiners(&mut self, contract: Option<&'a Contract>) -> Result<Vec<Refiner>> {
        let mut named = indexmap::IndexMap::new();
        for term in contract.and_then(|it| it.refiners.as_ref()).into_iter().flatten() {
            let TermKind::Field(owner, name) = &*term.kind else {
                return refuse(term.span, "expected a contract of a part, as in `a.name`");
            };
            for part in self.direct_parts(owner, &Scope::default())? {
                let module = &self.modules[part];
                let Some(own) = module.contracts().find(|it| it.name.text == name.text) else {
                    let message = format!("`{}` has no contract `{}`", module.path, name.text);
                    return Err(name
                        .not_found(message, module.contracts().map(|it| &*it.name.text))
                        .into());
                };
                named.insert((part, &name.text), own);
            }
        }
        if contract.is_none_or(|it| it.refiners.is_none()) {
            for &part in &self.modules[0].children {
                named.extend(self.modules[part].contracts().map(|it| ((part, &it.name.text), it)));
            }
        }
        let refiner = |((part, name), contract): ((usize, &String), &'a Contract)| {
            self.within(part, |this| {
                let ([assumption, guarantee], interface) =
                    (this.sides(contract)?, this.interface()?);
                let (name, probability) = (this.qualified(name), contract.probability);
                Ok(Refiner {
                    name,
                    assumption: all(vec![interface, assumption]),
                    guarantee,
                    probability,
                })
            })
        };
        named.into_iter().map(refiner).collect()
    }

    /// The part of the current module that `term` names, or all those of an array.
    pub fn direct_parts(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Vec<usize>> {
        if let TermKind::Name(name) = &*term.kind
            && let Meaning::Part(parts) = self.look_up(name, scope)?
        {
            return Ok(parts.modules.clone());
        }
        match self.apart(|this| this.parts_named(term, scope))? {
            (Some(parts), events)
                if events.is_empty()
                    && parts.len() == 1
                    && self.modules[self.module].children.contains(&parts[0].1) =>
            {
                Ok(vec![parts[0].1])
            }
            _ => refuse(
                term.span,
                "expected a part of this system, with a fixed index if it is in an array",
            ),
        }
    }

    /// The goals under the lenses for contracts.
    pub fn obligations(&mut self) -> Result<()> {
        let contracts = Vec::from_iter(self.modules[0].contracts());
        distinct(contracts.iter().map(|it| &it.name))?;
        for &contract in &contracts {
            let (name, span) = (&contract.name.text, contract.name.span);
            if self.focus.lens == Lens::Consistency {
                // For its mistakes.
                drop(unless_unsupported(self.refiners(Some(contract)))?);
                let description = "some run meets its assumption, and all contracts here".into();
                self.add_formula(name, description, span, |this| {
                    this.lack_of_a_run(contract, &contracts)
                })?;
            } else if contract.refiners.as_ref().is_none_or(|it| !it.is_empty()) {
                self.refine(contract)?;
            }
        }
        Ok(())
    }

    fn lack_of_a_run(
        &mut self,
        contract: &'a Contract,
        contracts: &[&'a Contract],
    ) -> Result<Draft> {
        let mut parts = Vec::from(self.sides(contract)?);
        for &other in contracts.iter().filter(|it| !std::ptr::eq(**it, contract)) {
            parts.push(self.promise(other)?);
        }
        parts.extend(
            self.refiners(None)?.into_iter().map(|it| implies(it.assumption, it.guarantee)),
        );
        Ok(implies(all(parts), Formula::prefix(Prefix::Eventually, Formula::Constant(false))))
    }

    fn refine(&mut self, contract: &'a Contract) -> Result<()> {
        let (name, span) = (&contract.name.text, contract.name.span);
        let ([assumption, guarantee], refiners) =
            (self.sides(contract)?, self.refiners(Some(contract))?);
        let duty = |refiner: &Refiner| format!("{name}/{}", refiner.name);
        let mut premises = Vec::new();
        for refiner in &refiners {
            let condition = match self.focus.lens {
                Lens::Failures => {
                    all(vec![not(self.failure_of(refiner)), refiner.assumption.clone()])
                }
                _ if self.focus.granted.contains(&duty(refiner)) => Formula::Constant(true),
                _ => refiner.assumption.clone(),
            };
            premises.push(implies(condition, refiner.guarantee.clone()));
        }
        let given = |left_out: Option<usize>| {
            let others =
                premises.iter().enumerate().filter(|it| Some(it.0) != left_out).map(|it| it.1);
            all(others.chain([&assumption]).cloned().collect())
        };
        let fits = self.atom(self.exprs.not(self.faulty_definitions()), &[]);
        let fits = if is_true(&fits) { fits } else { Formula::prefix(Prefix::Always, fits) };
        let implementation = implies(given(None), all(vec![guarantee, fits]));
        self.add_formula(
            name,
            "the contracts of the parts imply its guarantee".into(),
            span,
            |_| Ok(implementation),
        )?;
        for (at, refiner) in
            refiners.iter().enumerate().filter(|_| self.focus.lens == Lens::Refinement)
        {
            let description = format!(
                "its assumption and the other parts imply the assumption of `{}`",
                refiner.name
            );
            self.add_formula(&duty(refiner), description, span, |_| {
                Ok(implies(given(Some(at)), refiner.assumption.clone()))
            })?;
            self.hierarchy.duties.push(duty(refiner));
        }
        Ok(())
    }

    /// An open constant that frees a part from its contract.
    fn failure_of(&mut self, Refiner { name, probability, .. }: &Refiner) -> Draft {
        let known = self.hierarchy.faults.iter().find(|it| it.name == *name).map(|it| it.condition);
        let condition = known.unwrap_or_else(|| {
            let condition = self.system.add_switch(&format!("{name} fails"));
            self.hierarchy.faults.push(Fault {
                name: name.clone(),
                condition,
                probability: *probability,
            });
            condition
        });
        self.atom(condition, &[])
    }
}
