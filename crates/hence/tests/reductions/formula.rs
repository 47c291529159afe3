//! Random formulas about `p`, `q` and `x`. Their bounds are multiples of the open constant `unit`.

use std::fmt;

use fastrand::Rng;

/// Each bound with whether it is included.
#[derive(Clone, Copy)]
pub struct Window {
    pub is_future: bool,
    pub is_strict: bool,
    pub from: Option<(usize, bool)>,
    pub to: Option<(usize, bool)>,
}

pub enum Formula {
    /// `p`, `q`, `x == 2` or `mark`.
    Atom(usize),
    Not(Box<Self>),
    And(Box<[Self; 2]>),
    Until(Window, Box<[Self; 2]>),
    Count(Window, usize, Box<Self>),
    EventClock(Window, Box<Self>),
    /// Whether it is of the future.
    Immediately(bool, Box<Self>),
    /// There is such an occurrence of the event; and it is at most 1 away, or else `x` is at least 1 at it.
    Freeze {
        is_future: bool,
        times: usize,
        is_timed: bool,
        event: Box<Self>,
    },
}

impl Formula {
    /// `formula` is true where `mark` is.
    pub fn at_mark(formula: Self) -> Self {
        Self::eventually(None, Self::And([Self::Atom(3), formula].into()))
    }

    fn eventually(to: Option<(usize, bool)>, goal: Self) -> Self {
        let window = Window { is_future: true, is_strict: false, from: None, to };
        let always =
            Self::Not(Self::And([Self::Atom(0), Self::Not(Self::Atom(0).into())].into()).into());
        Self::Until(window, [always, goal].into())
    }

    /// That some trigger gets no response in time.
    pub fn deadline(rng: &mut Rng) -> Self {
        let to = Some((rng.usize(..4), rng.bool()));
        let [trigger, response] = [rng.usize(..4), rng.usize(..3)]
            .map(|it| if rng.bool() { Self::Atom(it) } else { Self::Not(Self::Atom(it).into()) });
        Self::eventually(
            None,
            Self::And([trigger, Self::Not(Self::eventually(to, response).into())].into()),
        )
    }

    /// Unless it `may_use_time`, its monitors are finite.
    pub fn random(rng: &mut Rng, depth: usize, may_use_time: bool) -> Self {
        if depth == 0 {
            return Self::Atom(rng.usize(..3));
        }
        let (window, times, kind) = (Window::random(rng), rng.usize(1..=3), rng.u8(..12));
        let upper = Window { from: None, to: Some((rng.usize(1..5), rng.bool())), ..window };
        let mut operand = || {
            let depth = rng.usize(depth / 2..depth);
            let formula = Self::random(rng, depth, may_use_time);
            if rng.u8(..3) == 0 { Self::Not(formula.into()) } else { formula }
        };
        match kind {
            0 => Self::And([operand(), operand()].into()),
            1 => Self::Count(upper, times, operand().into()),
            2 if window.from.or(window.to).is_some() => Self::EventClock(window, operand().into()),
            3..=5 => {
                let (is_future, is_timed) = (window.is_future, kind == 5 && may_use_time);
                Self::Freeze { is_future, times, is_timed, event: operand().into() }
            }
            6 => Self::Immediately(window.is_future, operand().into()),
            // The past of the first moment is dull.
            _ => {
                let window = Window { is_future: window.is_future || depth == 3, ..window };
                Self::Until(window, [operand(), operand()].into())
            }
        }
    }
}

impl Window {
    fn random(rng: &mut Rng) -> Self {
        let (near, is_included) = (rng.usize(..3), rng.bool());
        let (from, to) = match rng.u8(..4) {
            0 => (None, None),
            1 => (None, Some((near, is_included))),
            2 => (Some((near, is_included)), None),
            _ => (Some((near, true)), Some((near + rng.usize(1..3), true))),
        };
        Self { is_future: rng.bool(), is_strict: rng.bool(), from, to }
    }

    fn spell(self, [future, past]: [&str; 2], more: &str) -> String {
        let sign = |is_included| if is_included { "=" } else { "" };
        let bounds = match (self.from, self.to) {
            (None, None) => String::new(),
            (None, Some((to, is_in))) => format!("[<{} {to} * unit{more}]", sign(is_in)),
            (Some((from, is_in)), None) => format!("[>{} {from} * unit]", sign(is_in)),
            (Some((from, _)), Some((to, _))) => format!("[{from} * unit, {to} * unit]"),
        };
        let strictly = if self.is_strict { "strictly " } else { "" };
        format!("{strictly}{}{bounds}", if self.is_future { future } else { past })
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Atom(at) => f.write_str(["p", "q", "(x == 2)", "mark"][*at]),
            Self::Not(operand) => write!(f, "(!{operand})"),
            Self::And(pair) => write!(f, "({} && {})", pair[0], pair[1]),
            Self::Until(window, pair) => {
                write!(f, "({} {} {})", pair[0], window.spell(["until", "since"], ""), pair[1])
            }
            Self::Count(window, times, event) => {
                let operator = window.spell(["eventually", "once"], &format!(", {times} times"));
                write!(f, "({operator} {event})")
            }
            Self::EventClock(window, event) => {
                let operator =
                    Window { is_strict: false, ..*window }.spell(["next", "previously"], "");
                write!(f, "({operator} {event})")
            }
            Self::Immediately(is_future, operand) => {
                write!(f, "(immediately {} {operand})", if *is_future { "after" } else { "before" })
            }
            Self::Freeze { is_future, times, is_timed, event } => {
                let (term, word) =
                    if *is_future { ("at_next", "eventually") } else { ("at_last", "once") };
                let occurs = (0..*times).fold("true".into(), |rest: String, _| {
                    format!("strictly {word} ({event} && {rest})")
                });
                match (is_timed, if *is_future { "time_until" } else { "time_since" }) {
                    (true, term) => write!(f, "({occurs} && {term}({event}, {times}) <= 1)"),
                    (false, _) => write!(f, "({occurs} && {term}(x, {event}, {times}) >= 1)"),
                }
            }
        }
    }
}
