//! The auditor trusts that a census loses no run, and that its variables are the true counts.

use hence_logic::fol::{Expr, Value};
use hence_model::system::random::{levels, seeds};
use hence_model::system::{Claim, Count, Range};
use hence_symbolic::parameterized::{Instance, Size};

use crate::{generator, read};

#[test]
fn a_census_has_the_same_states_with_the_true_counts() {
    for seed in seeds(0..12) {
        let open = read(&generator::model(seed), None);
        let (exprs, name) = (&*open.exprs, ["flag", "P.pc"][seed as usize % 2]);
        let map = open.symbols().into_iter().find(|&it| exprs.name(it) == name).unwrap();
        let values =
            if name == "flag" { vec![Expr::FALSE] } else { vec![exprs.int(1), exprs.int(3)] };
        // A count need not cover all keys.
        let Range { first, last } = open.open_type(map).unwrap().keys[0];
        let skipped = seed as usize % 3;
        let range = Range { first: exprs.add(first, exprs.int(skipped)), last };
        let census = open.census(&[Count::new(&open, map, values.clone(), range)]).unwrap();
        for size in Size::smallest(&open, 3) {
            let [plain, counted] = [&open, &census]
                .map(|it| Instance::new(it, &Claim::Safe(Vec::new()), &size).system);
            let is_cell = |&it: &Expr| {
                exprs.name(it).starts_with("flag[") == (name == "flag")
                    && (name == "flag" || exprs.name(it).ends_with(".pc"))
            };
            let cells = Vec::from_iter(plain.symbols().into_iter().filter(is_cell).skip(skipped));
            let mut wanted = levels(&plain).concat();
            for state in &mut wanted {
                let mut now = plain.valuation(state);
                let is_counted = |&&cell: &&Expr| {
                    values.iter().any(|&it| now.truth(exprs.equal(cell, it)).unwrap())
                };
                state.push(Some(Value::number(cells.iter().filter(is_counted).count())));
            }
            let mut found = levels(&counted).concat();
            wanted.sort();
            found.sort();
            assert_eq!(found, wanted, "seed {seed}, {size}");
        }
    }
}
