//! The reader rewrites a lone formula as it goes. That must change its value on no short lasso.

use fastrand::Rng;
use hence_formats::{ReadOptions, ltl};
use hence_logic::{Formula, Infix, Prefix, Sources, Word};
use hence_model::system::Claim;
use hence_model::system::random::seeds;

const ATOMS: [&str; 2] = ["p", "Xq"];

/// A text, and what it means word for word.
fn formula(rng: &mut Rng, depth: u8) -> (String, Formula<&'static str>) {
    use {Infix::*, Prefix::*};
    let Some(depth) = depth.checked_sub(1) else {
        return match rng.usize(..6) {
            0 => ("True".into(), Formula::Constant(true)),
            1 => ("False".into(), Formula::Constant(false)),
            at => (ATOMS[at % 2].into(), Formula::Atom(ATOMS[at % 2])),
        };
    };
    let mut both = [depth, rng.u8(..=depth)].map(|depth| formula(rng, depth));
    if rng.bool() {
        let future = [("~", Not), ("!", Not), ("X", Next), ("F", Eventually), ("G", Always)];
        let past = [("Y", Previously), ("Z", WeakPreviously), ("O", Once), ("H", Historically)];
        let (word, op) = rng.choice([&future[..], &future[3..], &past].concat()).unwrap();
        let [(text, operand), _] = both;
        return (format!("{word} {text}"), Formula::prefix(op, operand));
    }
    rng.shuffle(&mut both);
    let [(left, a), (right, b)] = both;
    let future = [("U", Until), ("W", WeakUntil), ("R", Release)];
    let others = [("=>", Implies), ("<->", Iff), ("S", Since), ("T", Trigger)];
    let (word, meaning) = match rng.u8(..10) {
        0 => ("&", Formula::And(vec![a, b])),
        1 => ("|", Formula::Or(vec![a, b])),
        2 => ("M", Formula::infix(Until, b.clone(), Formula::And(vec![a, b]))),
        _ => {
            let (word, op) = rng.choice([&future[..], &others].concat()).unwrap();
            (word, Formula::infix(op, a, b))
        }
    };
    (format!("({left} {word} {right})"), meaning)
}

#[test]
fn the_claim_is_the_negation_of_the_formula() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("random.ltl");
    for seed in seeds(0..2000) {
        let (text, meaning) = formula(&mut Rng::with_seed(seed), 1 + (seed % 5) as u8);
        std::fs::write(&path, &text).unwrap();
        let loaded = ltl::read(&path, &ReadOptions::default(), &mut Sources::default());
        let system = loaded.unwrap().system;
        let Claim::Temporal(claim) = &system.goals[0].claim else { panic!("{text}") };
        let claim = claim.substitute(&|&it| Formula::Atom(system.exprs.name(it) == ATOMS[0]));
        let meaning = meaning.substitute(&|&it| Formula::Atom(it == ATOMS[0]));
        for (length, stem) in (1..=3).flat_map(|length| (0..length).map(move |it| (length, it))) {
            let word = Word { length, loop_start: Some(stem) };
            for letters in 0..1 << (2 * length) {
                let is_true = |&atom: &bool, at| letters >> (2 * at + usize::from(atom)) & 1 == 1;
                let [claimed, meant] = [&claim, &meaning].map(|it| word.satisfies(it, &is_true));
                assert_eq!(claimed, meant.map(|it| !it), "{text}");
            }
        }
    }
}
