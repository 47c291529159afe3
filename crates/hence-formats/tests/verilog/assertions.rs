//! Monitors and formulas against the definitions of IEEE 1800, annex F, on random runs that end in a loop.

use fastrand::Rng;
use hence_formats::verilog::{DesignOptions, Scheduling};
use hence_logic::fol::Expr;
use hence_model::system::random::seeds;
use hence_model::system::{Claim, State, System};

use crate::{Inputs, Simulation, read};

const SIGNALS: [&str; 4] = ["a", "b", "c", "off"];
/// How far an endless word is looked at, and how much further its tail.
const HORIZON: usize = 56;
const END: usize = 100;

/// From `cut` on, each letter is true if `tail` is, and none otherwise.
#[derive(Clone, Copy)]
struct Word<'a> {
    letters: &'a [u8],
    stem: usize,
    cut: Option<usize>,
    tail: bool,
}

impl Word<'_> {
    fn fold(self, at: usize) -> usize {
        if at < self.letters.len() {
            at
        } else {
            self.stem + (at - self.stem) % (self.letters.len() - self.stem)
        }
    }

    /// `test` is the truth table of a condition.
    fn has(self, at: usize, test: u16) -> bool {
        at < END
            && if self.cut.is_some_and(|it| at >= it) {
                self.tail
            } else {
                test >> self.letters[self.fold(at)] & 1 == 1
            }
    }

    fn flipped(self) -> Self {
        Self { tail: !self.tail, ..self }
    }
}

/// Sets of positions.
type Set = u128;
/// From where matches may start, to where the ticks after them are.
type Matches = std::rc::Rc<dyn Fn(Word, Set) -> Set>;
type Holds = std::rc::Rc<dyn Fn(Word, usize) -> bool>;

fn members(set: Set) -> impl Iterator<Item = usize> + Clone {
    (0..=END).filter(move |it| set >> it & 1 == 1)
}

fn matches(work: impl Fn(Word, Set) -> Set + 'static) -> Matches {
    std::rc::Rc::new(work)
}

fn letter(test: u16) -> Matches {
    matches(move |word, from| {
        members(from).filter(|&it| word.has(it, test)).fold(0, |all, it| all | 2 << it)
    })
}

fn repeated(inner: Matches, (least, most): (usize, Option<usize>)) -> Matches {
    matches(move |word, mut from| {
        (0..least).for_each(|_| from = inner(word, from));
        let mut all = from;
        for _ in least..most.unwrap_or(END) {
            from = inner(word, from) & !all;
            if from == 0 {
                break;
            }
            all |= from;
        }
        all
    })
}

fn then(a: Matches, b: Matches) -> Matches {
    matches(move |word, from| b(word, a(word, from)))
}

fn intersect(a: Matches, b: Matches) -> Matches {
    matches(move |word, from| {
        members(from).fold(0, |all, it| all | a(word, 1 << it) & b(word, 1 << it))
    })
}

fn condition(rng: &mut Rng) -> (String, u16) {
    let (at, is_negated) = (rng.usize(..3), rng.u8(..3) == 0);
    let table =
        (0..16).filter(|it| (it >> at & 1 == 1) != is_negated).fold(0, |all, it| all | 1 << it);
    (format!("{}{}", if is_negated { "!" } else { "" }, SIGNALS[at]), table)
}

fn count(rng: &mut Rng, least: usize, may_be_endless: bool) -> (String, (usize, Option<usize>)) {
    let least = rng.usize(least..3);
    let most = (!may_be_endless || rng.u8(..4) > 0).then(|| least + rng.usize(..3));
    (format!("{least}:{}", most.map_or("$".into(), |it| it.to_string())), (least, most))
}

/// It has no empty match.
fn sequence(rng: &mut Rng, depth: u32) -> (String, Matches) {
    let ((text, test), any) = (condition(rng), || repeated(letter(u16::MAX), (0, None)));
    if depth == 0 {
        return (text, letter(test));
    }
    let ((left, a), (right, b), (range, times)) =
        (sequence(rng, depth - 1), sequence(rng, depth - 1), count(rng, 1, true));
    let goto = || repeated(then(repeated(letter(!test), (0, None)), letter(test)), times);
    let (text, meaning) = match rng.u8(..13) {
        0 => (format!("{left}[*{range}]"), repeated(a, times)),
        1 => (format!("{text}[->{range}]"), goto()),
        2 => (format!("{text}[={range}]"), then(goto(), repeated(letter(!test), (0, None)))),
        3 => {
            (format!("{left} or {right}"), matches(move |word, from| a(word, from) | b(word, from)))
        }
        4 => {
            let (first, second) =
                (intersect(then(a.clone(), any()), b.clone()), intersect(a, then(b, any())));
            (
                format!("{left} and {right}"),
                matches(move |word, from| first(word, from) | second(word, from)),
            )
        }
        5 => (format!("{left} intersect {right}"), intersect(a, b)),
        6 => (format!("{left} within {right}"), intersect(then(any(), then(a, any())), b)),
        7 => {
            (format!("{text} throughout {right}"), intersect(repeated(letter(test), (0, None)), b))
        }
        8 => {
            let (range, times) = count(rng, 0, true);
            (
                format!("{left} ##1 {text}[*{range}] ##1 {right}"),
                then(a, then(repeated(letter(test), times), b)),
            )
        }
        _ => {
            let (range, times) = count(rng, 0, true);
            let (gap, overlap) = (repeated(letter(u16::MAX), times), matches(|_, from| from >> 1));
            (format!("{left} ##[{range}] {right}"), then(a, then(gap, then(overlap, b))))
        }
    };
    (format!("({text})"), meaning)
}

fn holds(work: impl Fn(Word, usize) -> bool + 'static) -> Holds {
    std::rc::Rc::new(move |word, at| match word.cut {
        Some(cut) if at >= cut => word.tail,
        Some(_) => work(word, at),
        None => work(word, word.fold(at)),
    })
}

fn property(rng: &mut Rng, depth: u32) -> (String, Holds) {
    let size = rng.u32(..3);
    let (text, own) = sequence(rng, size);
    if depth == 0 {
        let is_strong = rng.u8(..3) == 0;
        let meaning = holds(move |word, at| {
            let is_cut = word.cut.is_some() || is_strong;
            own(
                if is_cut { word } else { Word { cut: Some(HORIZON), tail: true, ..word } },
                1 << at,
            ) != 0
        });
        return (format!("{}({text})", if is_strong { "strong" } else { "weak" }), meaning);
    }
    let ((left, p), (right, q), (range, (least, most))) =
        (property(rng, depth - 1), property(rng, depth - 1), count(rng, 0, true));
    let window = move |at: usize| at + least..=at + most.unwrap_or(least + 12);
    let (text, meaning) = match rng.u8(..12) {
        0 => (format!("not {left}"), holds(move |word, at| !p(word.flipped(), at))),
        1 => (format!("{left} and {right}"), holds(move |word, at| p(word, at) && q(word, at))),
        2 => (format!("{left} or {right}"), holds(move |word, at| p(word, at) || q(word, at))),
        3 => (
            format!("always [{range}] {left}"),
            holds(move |word, at| {
                window(at)
                    .all(|it| p(word, it) || word.cut.is_some_and(|cut| it >= cut) && word.tail)
            }),
        ),
        4 => (
            format!("s_eventually [{range}] {left}"),
            holds(move |word, at| window(at).any(|it| p(word, it))),
        ),
        5 => (format!("s_nexttime {left}"), holds(move |word, at| p(word, at + 1))),
        6 | 7 => {
            let (is_strong, is_inclusive) = (rng.bool(), rng.bool());
            let meaning = holds(move |word, at| {
                let end = (at..at + 13).find(|&it| q(word, it));
                end.map_or(!is_strong && (at..at + 13).all(|it| p(word, it)), |end| {
                    (at..end + usize::from(is_inclusive)).all(|it| p(word, it))
                })
            });
            (
                format!(
                    "{left} {}until{} {right}",
                    if is_strong { "s_" } else { "" },
                    if is_inclusive { "_with" } else { "" }
                ),
                meaning,
            )
        }
        _ => {
            let is_late = rng.bool();
            let meaning = holds(move |word, at| {
                members(own(word.flipped(), 1 << at)).all(|it| p(word, it - usize::from(!is_late)))
            });
            (format!("{text} {} {left}", if is_late { "|=>" } else { "|->" }), meaning)
        }
    };
    (format!("({text})"), meaning)
}

/// The states for `word`, and where their loop starts.
fn run(system: &System, word: Word, scheduling: Scheduling) -> (Vec<State>, usize) {
    let levels: &[u128] = if scheduling == Scheduling::Cycles { &[0] } else { &[0, 1] };
    let inputs = |at: usize| {
        let bits = SIGNALS.iter().enumerate().map(|(place, it)| {
            (it.to_string(), u128::from(word.letters[word.fold(at / levels.len())] >> place))
        });
        Inputs::from_iter(bits.chain([("clk".into(), levels[at % levels.len()])]))
    };
    let (mut run, mut seen) =
        (Simulation::start(system, &inputs(0)), Vec::<(usize, usize, State)>::new());
    loop {
        let here =
            (word.fold(seen.len() / levels.len()), seen.len() % levels.len(), run.state.clone());
        if let Some(stem) = seen.iter().position(|it| *it == here) {
            return (seen.into_iter().map(|it| it.2).collect(), stem);
        }
        seen.push(here);
        run.step(&inputs(seen.len()));
    }
}

#[test]
fn properties() {
    let mut counts = [0; 2];
    for seed in seeds(0..400) {
        let mut rng = Rng::with_seed(seed);
        let (depth, is_once) = (rng.u32(..3), rng.bool());
        let (text, meaning) = property(&mut rng, depth);
        let start = if is_once { "initial" } else { "" };
        let text = format!(
            "module top(input clk, a, b, c, off);\n{start} p: assert property (@(posedge clk) disable iff (off) {text});\nendmodule"
        );
        let scheduling =
            rng.choice([Scheduling::Cycles, Scheduling::Cycles, Scheduling::Edges]).unwrap();
        let system = match read(
            &text,
            DesignOptions { scheduling: Some(scheduling), ..DesignOptions::default() },
        ) {
            Err(error) if error.contains("too large") || error.contains("unbounded repetition") => {
                continue;
            }
            other => other.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}")),
        };
        for _ in 0..6 {
            let letters = Vec::from_iter(
                (0..rng.usize(1..6)).map(|_| rng.u8(..8) + if rng.u8(..16) == 0 { 8 } else { 0 }),
            );
            let word =
                Word { letters: &letters, stem: rng.usize(..letters.len()), cut: None, tail: true };
            let attempt = |at: usize| {
                meaning(
                    Word { cut: (at..at + letters.len()).find(|&it| word.has(it, 0xff00)), ..word },
                    at,
                )
            };
            let expected = (0..if is_once { 1 } else { letters.len() }).all(attempt);
            let (states, stem) = run(&system, word, scheduling);
            let atom = |it: &Expr, at: usize| system.valuation(&states[at]).truth(*it).unwrap();
            let lasso = hence_logic::Word { length: states.len(), loop_start: Some(stem) };
            let found = match &system.goals.last().unwrap().claim {
                Claim::Safe(failures) => {
                    (0..states.len()).all(|at| !atom(&failures[0].command.guard, at))
                }
                Claim::Temporal(formula) => lasso.satisfies(formula, &atom).unwrap(),
                other => panic!("{other:?}"),
            };
            assert_eq!(
                found, expected,
                "seed {seed}, {scheduling:?}: {letters:?} from {}\n{text}",
                word.stem
            );
            counts[usize::from(found)] += 1;
        }
    }
    assert!(counts.iter().all(|&it| it > 500), "{counts:?}");
}
