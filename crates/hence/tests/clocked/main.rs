//! The engines and the rules on clocked systems, against the regions of automata with one clock.

mod automaton;

use std::num::NonZeroUsize;

use automaton::{Automaton, LARGEST, MODES, State, Test};
use fastrand::Rng;
use hence::{CheckOptions, Model, Verdict};
use hence_model::system::random::seeds;

/// Whether each of these properties holds; `None` where that is unknown.
fn verdicts(text: &str, names: impl IntoIterator<Item = String>) -> Vec<Option<bool>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.hence");
    std::fs::write(&path, text).unwrap();
    let mut options = CheckOptions::default();
    options.properties.extend(names);
    options.threads = NonZeroUsize::new(1);
    let reports = Model::load(&path).and_then(|model| model.check(&options));
    let reports = reports.unwrap_or_else(|error| panic!("{error}\n{text}")).into_iter();
    reports
        .map(|it| {
            (!matches!(it.verdict, Verdict::Unknown(_)))
                .then_some(matches!(it.verdict, Verdict::Holds))
        })
        .collect()
}

fn verdict(text: &str, name: &str) -> Option<bool> {
    verdicts(text, [name.into()])[0]
}

/// Zones would answer first, so each side is asked by name.
fn by_zones_and_solver(text: &str, name: &str) -> [Option<bool>; 2] {
    let file = tempfile::NamedTempFile::with_suffix(".hence").unwrap();
    std::fs::write(&file, text).unwrap();
    ["zones", "symbolic"].map(|engine| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_hence"));
        command.arg("check").arg(file.path()).args(["--threads", "1", "--property", name]);
        let status = command.args(["--engine", engine]).output().unwrap().status;
        status.code().filter(|&it| it <= 1).map(|it| it == 0)
    })
}

/// A mode, a test of the clock, or both.
#[derive(Clone, Copy)]
struct Condition(Option<usize>, Option<Test>);

impl Condition {
    fn random(rng: &mut Rng) -> Self {
        let kind = rng.u8(..4);
        Self((kind > 0).then(|| rng.usize(..MODES)), (kind < 2).then(|| Test::random(rng)))
    }

    fn holds(self, (mode, halves): State) -> bool {
        self.0.is_none_or(|it| it == mode) && self.1.is_none_or(|it| it.holds(halves))
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = self.0.map(|it| format!("m == {it}")).into_iter();
        write!(f, "({})", Vec::from_iter(parts.chain(self.1.map(|it| it.to_string()))).join(" && "))
    }
}

fn both(truths: &[bool]) -> bool {
    truths.contains(&true) && truths.contains(&false)
}

#[test]
fn nonzeno() {
    let truths = Vec::from_iter(seeds(0..6).map(|seed| {
        let automaton = Automaton::random(&mut Rng::with_seed(seed));
        let (text, expected) = (automaton.text(""), automaton.is_nonzeno());
        assert_eq!(
            by_zones_and_solver(&text, "nonzeno"),
            [Some(expected); 2],
            "seed {seed}\n{text}"
        );
        expected
    }));
    assert!(both(&truths));
}

#[test]
fn response() {
    let truths = Vec::from_iter(seeds(0..2).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let automaton = Automaton::lively(&mut rng);
        let [p, q] = [(); 2].map(|()| Condition::random(&mut rng));
        let text = automaton.text(&format!("property f: {p} ~> {q};\n"));
        let expected = automaton.leads_to(&|it| p.holds(it), &|it| q.holds(it));
        assert_eq!(by_zones_and_solver(&text, "f"), [Some(expected); 2], "seed {seed}\n{text}");
        expected
    }));
    assert!(both(&truths));
}

/// The lemma that the clock is never above the bound of its mode, or the largest, where that is true.
fn lemma(automaton: &Automaton) -> String {
    let is_bounded = |mode: &usize| {
        automaton.reachable().iter().all(|it| it.0 != *mode || it.1 <= 2 * bound(automaton, *mode))
    };
    let parts = (0..MODES)
        .filter(is_bounded)
        .map(|it| format!(" && (m == {it} -> x <= {})", bound(automaton, it)));
    format!("invariant known: x >= 0{}; proof known by invariance;\n", String::from_iter(parts))
}

fn bound(automaton: &Automaton, mode: usize) -> usize {
    automaton.progress[mode].map_or(LARGEST, |it| it.bound)
}

/// Each proof is one that may well succeed, whether its property is true or not.
#[test]
fn chains_and_waiting() {
    let (mut proved, mut refused) = ([0; 2], [0; 2]);
    for seed in seeds(0..3) {
        let mut rng = Rng::with_seed(seed);
        let automaton = Automaton::lively(&mut rng);
        let (mut members, mut truths) = (lemma(&automaton), Vec::new());
        for mode in (0..MODES).cycle().take(4 * MODES) {
            let node =
                |it| format!("m == {}, within {} - x;", it % MODES, bound(&automaton, it % MODES));
            let nodes = mode..mode + rng.usize(1..MODES);
            let goal = Condition(Some(nodes.end % MODES), Condition::random(&mut rng).1);
            let (at, chain) = (truths.len(), String::from_iter(nodes.map(node)));
            members += &format!("property f{at}: m == {mode} ~> {goal};\n");
            members += &format!("proof f{at} by chain using known {{ {chain} }}\n");
            truths.push(automaton.leads_to(&|it| it.0 == mode, &|it| goal.holds(it)));

            let keep = Condition(Some(mode), Condition::random(&mut rng).1);
            let (at, other) = (truths.len(), Condition::random(&mut rng));
            members += &format!(
                "property f{at}: always ({keep} -> {keep} unless ({other} || m == {}));\n",
                (mode + 1) % MODES
            );
            members += &format!("proof f{at} by wait_for using known;\n");
            let (keeps, releases) =
                (|it| keep.holds(it), |it: State| other.holds(it) || it.0 == (mode + 1) % MODES);
            truths.push(automaton.waits([&keeps, &keeps, &releases]));
        }
        let text = automaton.text(&members);
        let found = verdicts(&text, (0..truths.len()).map(|at| format!("f{at}")));
        for (at, (found, is_true)) in found.into_iter().zip(truths).enumerate() {
            assert!(found.is_none() || is_true, "seed {seed}, f{at}\n{text}");
            proved[at % 2] += usize::from(found.is_some());
            refused[at % 2] += usize::from(!is_true);
        }
    }
    assert!(proved.iter().chain(&refused).all(|&it| it > 0), "{proved:?} {refused:?}");
}

#[test]
fn escapes() {
    let (mut proved, mut refused) = (0, 0);
    for seed in seeds(0..20) {
        let mut rng = Rng::with_seed(seed);
        let automaton = Automaton::random(&mut rng);
        let rank =
            ["if x > 0 then 1 else 0", "(if x > 0 then 1 else 0, 2 - m)", "x"][rng.usize(..3)];
        let proof = format!("proof nonzeno by escape using known {{ rank {rank}; gain 0.5; }}\n");
        let text = automaton.text(&(lemma(&automaton) + &proof));
        let (is_proved, is_true) = (verdict(&text, "nonzeno").is_some(), automaton.is_nonzeno());
        assert!(!is_proved || is_true, "seed {seed}\n{text}");
        (proved, refused) = (proved + usize::from(is_proved), refused + usize::from(!is_true));
    }
    assert!(proved > 0 && refused > 0, "{proved} {refused}");
}
