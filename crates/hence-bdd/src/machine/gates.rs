//! From gates to diagrams.

use hence_logic::gates::{Aig, Lit};
use rustc_hash::FxHashMap;

use crate::diagram::{Bdd, Manager, Result, Var};

/// `var` must know every leaf under `roots`. A gate's diagram is dropped after its last use.
pub fn diagrams(
    manager: &Manager,
    aig: &Aig,
    roots: &[Lit],
    var: impl Fn(usize) -> Var,
) -> Result<Vec<Bdd>> {
    let operands = |node: usize| match aig.as_choice(node) {
        Some(three) => three.map(Some),
        None => aig.operands(node).map_or([None; 3], |[a, b]| [Some(a), Some(b), None]),
    };
    let mut uses: FxHashMap<usize, (u32, Option<Bdd>)> = FxHashMap::default();
    let mut pending = roots.to_vec();
    while let Some(node) = pending.pop().map(Lit::node) {
        let (count, _) = uses.entry(node).or_default();
        *count += 1;
        if *count == 1 {
            pending.extend(operands(node).into_iter().flatten());
        }
    }
    let mut nodes: Vec<usize> = uses.keys().copied().collect();
    nodes.sort_unstable();
    let take = |uses: &mut FxHashMap<usize, (u32, Option<Bdd>)>, lit: Lit| {
        let (count, made) = uses.get_mut(&lit.node()).expect("it was counted");
        let diagram = made.as_ref().expect("operands come first").negated_if(lit.is_negated());
        *count -= 1;
        made.take_if(|_| *count == 0);
        diagram
    };
    for node in nodes {
        let diagram = match operands(node).map(|lit| Some(take(&mut uses, lit?))) {
            [Some(condition), Some(a), Some(b)] => !&condition.ite(&a, &b)?,
            [Some(a), Some(b), None] => a.and(&b)?,
            _ if node == 0 => manager.constant(false),
            _ => manager.var(var(node)),
        };
        uses.entry(node).or_default().1 = Some(diagram);
    }
    Ok(roots.iter().map(|&root| take(&mut uses, root)).collect())
}
