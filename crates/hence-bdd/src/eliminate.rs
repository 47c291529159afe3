//! Eliminates quantifiers over finite variables.

use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs, Value};
use hence_logic::gates::{Blaster, Lit, Unfit};
use hence_model::system::Choice;
use rustc_hash::FxHashMap;

use crate::diagram::{Bdd, Halt, Manager, Var};
use crate::machine::gates::diagrams;

/// The result tests each free variable for each of its values.
const MOST_VALUES: usize = 1024;

/// A free variable: each of its values, with the bits that spell it.
struct Free {
    symbol: Expr,
    bits: Bdd,
    values: Vec<(Value, Bdd)>,
}

/// That for all values of `universal`, some of `existential` make `body` true, as a condition on `free`.
pub fn eliminate(
    exprs: &Exprs,
    body: Expr,
    [free, universal, existential]: [&[Choice]; 3],
    budget: &Budget,
) -> Result<Expr, Unfit> {
    let (mut blaster, manager) = (Blaster::new(exprs, budget), Manager::new(budget));
    let (mut fields, mut roots) = (FxHashMap::<Expr, Vec<Lit>>::default(), Vec::new());
    for group in [free, universal, existential] {
        let mut valid = Vec::new();
        for Choice { symbol, domain } in group {
            let (bits, is_valid) = blaster.declare(*symbol, &domain.shape(exprs, *symbol)?);
            fields.insert(*symbol, bits);
            valid.push(is_valid);
        }
        roots.push(blaster.aig.all(&valid));
    }
    roots.push(blaster.condition(body)?);
    // Bits of the same weight lie together, which suits sums and comparisons.
    let order = exprs.free_variables([body]).into_iter();
    let order =
        order.chain([free, universal, existential].concat().into_iter().map(|it| it.symbol));
    let mut leaves =
        Vec::from_iter(order.filter_map(|it| fields.get(&it)).flat_map(|it| it.iter().enumerate()));
    leaves.sort_by_key(|it| std::cmp::Reverse(it.0));
    let mut vars = FxHashMap::<usize, Var>::default();
    for (_, leaf) in leaves {
        vars.entry(leaf.node()).or_insert_with(|| manager.add_bit(None, None).now());
    }
    let aig = &blaster.aig;
    let cone = aig.cone(roots.iter().copied());
    if (1..aig.size())
        .any(|node| cone[node] && aig.operands(node).is_none() && !vars.contains_key(&node))
    {
        return Err(Unfit::Has("a value that is left open"));
    }
    let vars_of =
        |it: &Choice| Vec::from_iter(fields[&it.symbol].iter().map(|bit| vars[&bit.node()]));
    let cube = |group: &[Choice]| manager.cube(group.iter().flat_map(vars_of));
    let spelled = |it: &Choice| {
        let shape = it.domain.shape(exprs, it.symbol)?;
        let values = it.domain.values(exprs.sort(it.symbol), MOST_VALUES);
        let values =
            values.ok_or(Unfit::Has("an abstract variable with too many values"))?.into_iter();
        let term = |value: &Value| {
            manager.term(vars_of(it).into_iter().zip(shape.bits(value).expect("it is one")))
        };
        let values = values.map(|value| (value.clone(), term(&value))).collect();
        Ok::<_, Unfit>(Free { symbol: it.symbol, bits: manager.cube(vars_of(it)), values })
    };
    let free = free.iter().map(spelled).collect::<Result<Vec<_>, _>>()?;
    let work = || {
        let [_, is_any, is_some, body] = &diagrams(&manager, aig, &roots, |node| vars[&node])?[..]
        else {
            unreachable!("there are four roots")
        };
        let fails = !&body.and_exists(is_some, &cube(existential))?;
        condition(
            exprs,
            &!&fails.and_exists(is_any, &cube(universal))?,
            &free,
            &mut FxHashMap::default(),
        )
    };
    work().map_err(Halt::unfit)
}

/// A decision tree on the values of `free`. `known` keeps each diagram alive, so that none is mistaken for another.
fn condition(
    exprs: &Exprs,
    diagram: &Bdd,
    free: &[Free],
    known: &mut FxHashMap<u32, (Bdd, Expr)>,
) -> Result<Expr, Halt> {
    let Some((first, rest)) =
        free.split_first().filter(|_| !diagram.is_true() && !diagram.is_false())
    else {
        return Ok(exprs.bool(diagram.is_true()));
    };
    if let Some(&(_, condition)) = known.get(&diagram.identity()) {
        return Ok(condition);
    }
    let mut cases = Vec::<(Expr, Vec<Expr>)>::new();
    for (value, bits) in &first.values {
        let then = condition(exprs, &diagram.and_exists(bits, &first.bits)?, rest, known)?;
        let literal = exprs.literal(value, exprs.sort(first.symbol)).expect("it is of its sort");
        let test = exprs.equal(first.symbol, literal);
        match cases.iter_mut().find(|case| case.0 == then) {
            Some(case) => case.1.push(test),
            None => cases.push((then, vec![test])),
        }
    }
    let whole = match &cases[..] {
        [(only, _)] => *only,
        _ => exprs.or(cases.into_iter().map(|(then, tests)| exprs.and([exprs.or(tests), then]))),
    };
    known.insert(diagram.identity(), (diagram.clone(), whole));
    Ok(whole)
}
