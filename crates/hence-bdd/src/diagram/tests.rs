use fastrand::Rng;
use hence_logic::{Budget, Cancel, Stop};

use super::{Bdd, Bit, Halt, Manager, Result};

/// A truth table of six variables is one word.
const COLUMNS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

fn table(function: &Bdd) -> u64 {
    function.fold(
        u64::MAX,
        |it| !it,
        |var, low, high| {
            let column = COLUMNS[var.index() / 2 - 1];
            column & high | !column & low
        },
    )
}

fn exists(table: u64, at: usize) -> u64 {
    let either = (table | table >> (1 << at)) & !COLUMNS[at];
    either | either << (1 << at)
}

#[test]
fn operations_agree_with_truth_tables_through_collection_and_sifting() -> Result<()> {
    let (manager, mut rng) = (Manager::new(&Budget::unlimited()), Rng::with_seed(1));
    let mut bits = vec![manager.add_bit(None, None)];
    (1..6).for_each(|at| bits.push(manager.add_bit(None, (at < 3).then_some(bits[0]))));
    let mut pool: Vec<Bdd> = (0..30).map(|at| manager.var(bits[at % 6].now())).collect();
    for round in 0..5000 {
        let [f, g, h] = [(); 3].map(|()| pool[rng.usize(..30)].negated_if(rng.bool()));
        let [a, b, c] = [&f, &g, &h].map(table);
        let some: Vec<usize> = (0..6).filter(|_| rng.u8(..4) == 0).collect();
        let now = manager.cube(some.iter().map(|&at| bits[at].now()));
        let next = manager.cube(some.iter().map(|&at| bits[at].next()));
        let (result, expected) = match rng.u8(..5) {
            0 => (f.or(&g)?, a | b),
            1 => (f.ite(&g, &h)?, a & b | !a & c),
            2 => (f.and_exists(&g, &now)?, some.iter().fold(a & b, |it, &at| exists(it, at))),
            3 => (f.simplified(&g)?.and(&g)?, a & b),
            _ => (f.renamed(&now)?.renamed(&next)?.iff(&g)?, !(a ^ b)),
        };
        assert_eq!(table(&result), expected);
        assert_eq!(result.count(6), expected.count_ones().into());
        assert!(pool.iter().all(|other| (table(other) == expected) == (*other == result)));
        pool[rng.usize(6..30)] = result;
        if round % 50 == 0 {
            let before: Vec<u64> = pool.iter().map(table).collect();
            let mut store = manager.0.borrow_mut();
            store.collect();
            store.sift(u64::MAX)?;
            let count = store.count;
            store.collect();
            assert_eq!(store.count, count, "sifting leaves no garbage");
            drop(store);
            assert_eq!(pool.iter().map(table).collect::<Vec<_>>(), before);
        }
    }
    Ok(())
}

/// Exponential in the order in which the bits are made, and linear in the best.
fn equal_words(manager: &Manager, width: usize) -> Result<Bdd> {
    let bits: Vec<Bit> = (0..2 * width).map(|_| manager.add_bit(None, None)).collect();
    let var = |at: usize| manager.var(bits[at].now());
    (0..width).try_fold(manager.constant(true), |all, at| all.and(&var(at).iff(&var(width + at))?))
}

#[test]
fn sifting_interleaves_words_by_itself() -> Result<()> {
    let equal = equal_words(&Manager::new(&Budget::unlimited()), 22)?;
    assert!(equal.size() < 1 << 16, "{}", equal.size());
    assert_eq!(equal.count(44), (1u32 << 22).into());
    Ok(())
}

#[test]
fn an_operation_stops_for_effort_memory_and_an_interrupt() {
    let manager = Manager::new(&Budget::unlimited());
    assert!(matches!(manager.attempt(100, || equal_words(&manager, 12)), Ok(None)));
    let small = Manager::new(&Budget::new(None, 100_000, Default::default()));
    assert_eq!(equal_words(&small, 22).err(), Some(Halt::Stop(Stop::Memory)));
    let cancel = Cancel::default();
    cancel.cancel();
    let cancelled = Manager::new(&Budget::unlimited().until(&cancel));
    assert_eq!(equal_words(&cancelled, 12).err(), Some(Halt::Stop(Stop::Interrupted)));
}
