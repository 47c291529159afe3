//! What E is told of numbers, maps, data and recursive functions. Each axiom must be true.

use hence_logic::fol::{Compound, CompoundId, Expr, Op, Sort, SymbolId};

use super::Writer;
use crate::outside::Translated;

impl Writer<'_> {
    fn state(&mut self, axiom: Expr) -> Translated<()> {
        self.bind(&[axiom]);
        let text = self.formula(axiom)?;
        self.axioms.push(text);
        Ok(())
    }

    pub(super) fn linear_order(&mut self, sort: Sort) -> Translated<()> {
        let exprs = self.exprs;
        let [x, y, z] = ["x", "y", "z"].map(|name| exprs.variable(name, sort));
        let (up, down) = (exprs.at_most(x, y), exprs.at_most(y, x));
        let onwards = exprs.implies(exprs.and([up, exprs.at_most(y, z)]), exprs.at_most(x, z));
        let antisymmetry = exprs.implies(exprs.and([up, down]), exprs.equal(x, y));
        self.state(
            exprs.forall(&[x, y, z], exprs.and([exprs.or([up, down]), antisymmetry, onwards])),
        )
    }

    /// Each is below the next, and between neighbouring integers there is no other.
    pub(super) fn order_numerals(&mut self) -> Translated<()> {
        let (exprs, mut numerals) = (self.exprs, self.numerals.clone());
        numerals.sort();
        for pair in numerals.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let [low, high] = [0, 1].map(|at| exprs.number(pair[at].1.clone(), pair[at].0));
            // As an expression this would fold.
            let descends = self.call(&Op::AtMost, &[high, low], Sort::Bool)?;
            self.axioms.push(format!("(~ {descends})"));
            if exprs.sort(low) == Sort::Int && exprs.add(low, exprs.int(1)) == high {
                let x = exprs.variable("x", Sort::Int);
                let outside = exprs.or([exprs.at_most(x, low), exprs.at_most(high, x)]);
                self.state(exprs.forall(&[x], outside))?;
            }
        }
        Ok(())
    }

    /// McCarthy's axioms. The reading is written as text, since as an expression it would fold.
    pub(super) fn reading(&mut self, op: &Op, sorts: &[Sort]) -> Translated<()> {
        let exprs = self.exprs;
        let mut variables = Vec::from_iter(sorts.iter().map(|&sort| exprs.variable("x", sort)));
        let map = exprs.apply(op.clone(), &variables);
        let Some(&Compound::Array { index, element }) = exprs.as_compound(exprs.sort(map)) else {
            unreachable!("both operators make a map")
        };
        let key = exprs.variable("key", index);
        let value = match variables[..] {
            [old, at, new] => {
                exprs.ite(exprs.equal(at, key), new, exprs.apply(Op::Select, &[old, key]))
            }
            _ => variables[0],
        };
        variables.push(key);
        self.equation(&variables, (&Op::Select, &[map, key], element), value)
    }

    pub(super) fn extensionality(&mut self, sort: Sort, index: Sort) -> Translated<()> {
        let exprs = self.exprs;
        let (maps, key) =
            (["a", "b"].map(|it| exprs.variable(it, sort)), exprs.variable("k", index));
        let [a, b] = maps.map(|map| exprs.apply(Op::Select, &[map, key]));
        let agree = exprs.forall(&[key], exprs.equal(a, b));
        self.state(exprs.forall(&maps, exprs.implies(agree, exprs.equal(maps[0], maps[1]))))
    }

    /// All of this is true of `codata` too.
    pub(super) fn freeness(&mut self, id: CompoundId) -> Translated<()> {
        let (exprs, constructors) = (self.exprs, self.exprs.constructors(id));
        let (x, mut ways) = (exprs.variable("x", Sort::Compound(id)), Vec::new());
        for (tag, constructor) in constructors.iter().enumerate() {
            let fields = constructor.fields.iter().map(|it| exprs.variable(&it.0, it.1));
            let fields: Vec<Expr> = fields.collect();
            let built = [exprs.apply(Op::Construct(id, tag), &fields)];
            for other in 0..constructors.len() {
                let test = (&Op::Test(id, other), &built[..], Sort::Bool);
                self.equation(&fields, test, exprs.bool(other == tag))?;
            }
            for (at, &field) in fields.iter().enumerate() {
                self.equation(
                    &fields,
                    (&Op::Field(id, tag, at), &built, exprs.sort(field)),
                    field,
                )?;
            }
            let parts = (0..fields.len()).map(|at| exprs.apply(Op::Field(id, tag, at), &[x]));
            ways.push(exprs.equal(x, exprs.apply(Op::Construct(id, tag), &Vec::from_iter(parts))));
        }
        self.state(exprs.forall(&[x], exprs.or(ways)))
    }

    pub(super) fn recursion(&mut self, id: SymbolId) -> Translated<()> {
        let symbol = self.exprs.symbol(id);
        let Some(definition) = symbol.definition.get() else { return Ok(()) };
        let parameters = &definition.parameters[..];
        self.equation(parameters, (&Op::Apply(id), parameters, symbol.sort), definition.body)
    }

    /// For all `variables`, an operator on these operands, with a result of this sort, is `value`.
    fn equation(
        &mut self,
        variables: &[Expr],
        (op, operands, sort): (&Op, &[Expr], Sort),
        value: Expr,
    ) -> Translated<()> {
        self.bound.extend(variables);
        self.bind(&[value]);
        let call = self.call(op, operands, sort)?;
        let equation = match sort {
            Sort::Bool => format!("({call} <=> {})", self.formula(value)?),
            _ => format!("({call} = {})", self.term(value)?),
        };
        let axiom = self.quantified('!', variables, equation)?;
        self.axioms.push(axiom);
        Ok(())
    }
}
