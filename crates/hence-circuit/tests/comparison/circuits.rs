//! Random circuits, whose invariants take IC3 more than a lemma or two.

use fastrand::Rng;
use hence_logic::fol::{Expr, Sort};
use hence_model::system::{Choice, Command, Domain, Failure, System, Transition};

use crate::{compare, seeds};

fn circuit(seed: u64) -> (System, Failure) {
    let (mut system, rng) = (
        System { name: format!("circuit {seed}"), ..System::default() },
        &mut Rng::with_seed(seed),
    );
    let exprs = system.exprs.clone();
    let latches: Vec<_> =
        (0..12).map(|_| system.declare("l", Sort::Bool, Domain::default(), None)).collect();
    let choice = |_| Choice { symbol: exprs.variable("i", Sort::Bool), domain: Domain::default() };
    let (inputs, free): (Vec<Choice>, Choice) = ((0..2).map(choice).collect(), choice(0));
    let mut wires = system.symbols();
    wires.extend(inputs.iter().map(|input| input.symbol));
    let wire = |rng: &mut Rng, wires: &[Expr]| {
        exprs.equal(*rng.choice(wires).unwrap(), exprs.bool(rng.bool()))
    };
    for _ in 0..30 {
        let [a, b, c] = [(); 3].map(|()| wire(rng, &wires));
        wires.push([exprs.and([a, b]), exprs.equal(a, b), exprs.ite(a, b, c)][rng.usize(..3)]);
    }
    let constraint = if seed.is_multiple_of(3) {
        exprs.or([(); 2].map(|()| wire(rng, &wires)))
    } else {
        Expr::TRUE
    };

    let reset =
        |&latch| (latch, if rng.u8(..12) == 0 { free.symbol } else { exprs.bool(rng.bool()) });
    let assignments = latches.iter().map(reset).collect();
    system.starts.push(Command { choices: vec![free], guard: Expr::TRUE, assignments });
    let assignments = latches.iter().map(|&latch| (latch, wire(rng, &wires))).collect();
    let command = Command { choices: inputs.clone(), guard: constraint, assignments };
    let (name, text) = Default::default();
    system.transitions.push(Transition {
        name,
        text,
        span: None,
        command,
        actors: Vec::new(),
        task: None,
    });

    let bad = exprs.and([(); 6].map(|()| wire(rng, &wires[..16])).into_iter().chain([constraint]));
    let mut failure = Failure::unless(&exprs, exprs.not(bad), None);
    failure.command.choices = inputs;
    (system, failure)
}

#[test]
fn engines_agree_with_exhaustive_search_of_circuits() {
    let mut verdicts = [0, 0];
    for (system, failure) in seeds(0..200).map(circuit) {
        verdicts[usize::from(compare(&system, &[failure]))] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 20), "{verdicts:?}");
}
