//! Random Promela models: small, finite, and dense in the constructs that interact.

use fastrand::Rng;

pub struct Generator {
    random: Rng,
    /// Processes may go on for ever.
    loops: bool,
    /// Each model uses only some features, since a few of them switch reductions off.
    channels: bool,
    rendezvous: bool,
    faults: bool,
    spawns: bool,
    exotic: bool,
    /// Out of 8, how often a variable is the process's own.
    locality: u8,
    processes: usize,
    /// The process being written, or `processes` for the one that is started by `run`.
    current: usize,
}

impl Generator {
    pub fn model(seed: u64) -> String {
        Self::new(seed).program()
    }

    /// With more processes, more channels, and more that is private.
    pub fn without_loops(seed: u64) -> String {
        let usual = Self::new(seed);
        let (channels, rendezvous) = (!seed.is_multiple_of(3), seed % 5 < 2);
        Self {
            loops: false,
            processes: 3,
            locality: usual.locality.max(5),
            channels,
            rendezvous,
            ..usual
        }
        .program()
    }

    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut one_in = |odds: u8| random.u8(..odds) == 0;
        let (channels, rendezvous, faults, spawns, exotic) =
            (one_in(2), one_in(3), one_in(5), one_in(4), one_in(6));
        let (locality, processes) = (random.u8(1..8), random.usize(2..=3));
        Self {
            random,
            loops: true,
            channels,
            rendezvous,
            faults,
            spawns,
            exotic,
            locality,
            processes,
            current: 0,
        }
    }

    fn one_in(&mut self, odds: u8) -> bool {
        self.random.u8(..odds) == 0
    }

    fn pick(&mut self, options: &[&str]) -> String {
        options[self.random.usize(..options.len())].into()
    }

    fn program(&mut self) -> String {
        let padding = self.pick(&["", "", "int wide[5];", "short wide[40];"]);
        let capacity = self.random.u8(1..=3);
        let mut text = format!(
            "byte a, b = 1; {padding} bit c; byte own0, own1, own2, own3; byte t[3];\n\
             chan q[2] = [{capacity}] of {{ byte, bit }}; chan r[2] = [0] of {{ byte, bit }};\n"
        );
        if !padding.is_empty() {
            text += "active proctype filler() { wide[a % 3 + 2] = -70 * b }\n";
        }
        if self.spawns {
            self.current = self.processes;
            let body = self.sequence(1, false, false);
            text += &format!(
                "proctype child(byte x; chan p) {{ chan mine = [1] of {{ byte, bit }}; byte y = x % 2; {body} }}\n"
            );
        }
        for process in 0..self.processes {
            self.current = process;
            let priority = if self.exotic && self.one_in(3) { "priority 2" } else { "" };
            let provided = if self.exotic && self.one_in(3) { "provided (a != 2)" } else { "" };
            let (start, mut body) = (self.simple(), self.sequence(2, false, false));
            if self.spawns && self.one_in(2) {
                let argument = if self.faults { "2 / b" } else { "a" };
                body = format!("run child({argument}, q[c]); {body}");
            }
            let label = self.pick(&["", "", "end", "progress", "accept"]);
            let rest = match self.random.u8(..4) {
                _ if !self.loops => format!("if {} fi", self.options(0, false, false)),
                0 => self.sequence(1, false, false),
                // A server, which leaves others waiting during a private step.
                1 if self.one_in(2) => format!("do :: {}; x = 1 - x % 2 od", self.guard()),
                _ => format!("do {} od", self.options(1, true, false)),
            };
            text += &format!(
                "active proctype P{process}() {priority} {provided} {{ byte x, y; chan p = q[{}];\n  \
                 {body};\n  spot: {start};\n  {label}_here: {rest}\n}}\n",
                process % 2
            )
            .replace("  _here", "  here");
        }
        for _ in 0..3 {
            text += &format!("ltl {{ {} }}\n", self.property());
        }
        if self.one_in(3) {
            let (p, q, r) = (self.atom(), self.atom(), self.atom());
            text += &format!(
                "never {{ bit n; do :: true :: {p} -> break od; accept: do :: {q} :: atomic {{ {r} -> n = 1 - n; {p} }} :: n && c -> break od }}\n"
            );
        }
        text
    }

    fn variable(&mut self) -> String {
        if self.random.u8(..8) < self.locality {
            return self.pick(&["x", "y", "x", "y", &format!("own{}", self.current)]);
        }
        let index = if self.faults { "t[x + c]" } else { "t[x % 3]" };
        self.pick(&["a", "b", "c", "a", "b", "t[0]", "t[c]", index])
    }

    fn value(&mut self) -> String {
        let (v, w) = (self.variable(), self.variable());
        match self.random.u8(..12) {
            0..4 => self.random.u8(..3).to_string(),
            4..6 => v,
            6..8 => format!("({v} + 1) % 3"),
            8 => format!("({v} * 2 - {w}) & 1"),
            9 if self.faults => format!("2 / {v}"),
            9 => format!("({v} > {w} -> {w} : 2)"),
            10 if self.channels => format!("len({}) % 3", self.buffered()),
            _ => format!("(({v} << 1 ^ {w}) >> 1) % 3"),
        }
    }

    fn condition(&mut self) -> String {
        match self.random.u8(..16) {
            0 => format!("({} && {})", self.condition(), self.condition()),
            1 => format!("({} || {})", self.condition(), self.condition()),
            2 if self.channels => {
                format!("{}{}[{},_]", self.buffered(), self.pick(&["?", "??"]), self.random.u8(..2))
            }
            3 if self.spawns => "_nr_pr < 4".into(),
            4 if self.exotic => {
                self.pick(&["timeout", "!timeout", "_last == 1", "P0@spot", "get_priority(1) == 1"])
            }
            5 if self.exotic && self.current == 1 => "enabled(0)".into(),
            _ => format!(
                "{} {} {}",
                self.variable(),
                self.pick(&["==", "!=", "!=", "<", "<=", ">="]),
                self.value()
            ),
        }
    }

    fn buffered(&mut self) -> String {
        let own = if self.current == self.processes { "mine" } else { "q[1]" };
        self.pick(&["q[0]", "q[0]", "q[1]", "q[c]", "p", own])
    }

    fn simple(&mut self) -> String {
        match self.random.u8(..12) {
            0 if self.faults => format!("assert({})", self.condition()),
            0 => format!(
                "assert({} + {} + {} < 5)",
                self.variable(),
                self.variable(),
                self.variable()
            ),
            1 if self.exotic => format!("set_priority({}, 1 + c)", self.value()),
            1 if self.channels => format!(
                "p = {}",
                self.pick(&["q[0]", "q[1]", if self.rendezvous { "r[0]" } else { "q[c]" }])
            ),
            _ => format!("{} = {}", self.variable(), self.value()),
        }
    }

    fn transfer(&mut self, channel: &str, buffered: bool) -> String {
        if self.one_in(2) {
            let send = if buffered && self.one_in(5) { "!!" } else { "!" };
            return format!("{channel}{send}{},{}", self.value(), self.value());
        }
        let (variable, value) = (self.variable(), self.value());
        let fields = format!(
            "{},{}",
            self.pick(&[&variable, &variable, "_", "1", &format!("eval({value})")]),
            self.pick(&["_", "_", "0"])
        );
        match self.random.u8(..10) {
            0 => format!("{channel}??{fields}"),
            1 if buffered => format!("{channel}?<{fields}>"),
            _ => format!("{channel}?{fields}"),
        }
    }

    /// A statement that may block.
    fn guard(&mut self) -> String {
        match self.random.u8(..8) {
            0..3 if self.channels => {
                let channel = self.buffered();
                self.transfer(&channel, true)
            }
            1..5 if self.rendezvous => {
                let channel = self.pick(&["r[0]", "r[0]", "r[c]"]);
                self.transfer(&channel, false)
            }
            5 if self.one_in(4) => "timeout".into(),
            _ => self.condition(),
        }
    }

    fn options(&mut self, depth: u8, in_loop: bool, indivisible: bool) -> String {
        let mut text = String::new();
        for _ in 0..self.random.u8(1..=2) {
            let first = if indivisible {
                self.condition()
            } else if self.one_in(3) {
                self.simple()
            } else {
                self.guard()
            };
            let rest = self.sequence(depth, in_loop, indivisible);
            let atomic = !indivisible && self.one_in(4);
            text += &if atomic {
                format!(":: atomic {{ {first}; {rest} }} ")
            } else {
                format!(":: {first}; {rest} ")
            };
        }
        if self.one_in(2) || indivisible && !self.faults {
            text += &format!(
                ":: else; {} ",
                if in_loop && self.one_in(3) { "break".into() } else { self.simple() }
            );
        }
        text
    }

    fn sequence(&mut self, depth: u8, in_loop: bool, indivisible: bool) -> String {
        let statements =
            (0..self.random.u8(1..=2)).map(|_| self.statement(depth, in_loop, indivisible));
        statements.collect::<Vec<_>>().join("; ")
    }

    fn statement(&mut self, depth: u8, in_loop: bool, indivisible: bool) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return if !indivisible && self.one_in(5) { self.guard() } else { self.simple() };
        };
        match self.random.u8(..16) {
            0..3 => format!("if {} fi", self.options(depth, in_loop, indivisible)),
            3 => format!("for (y : 0 .. 1) {{ t[y] = {} }}", self.value()),
            _ if indivisible => self.simple(),
            4..6 => format!(
                "atomic {{ {}; {} }}",
                self.simple(),
                self.sequence(depth + 1, in_loop, false)
            ),
            6 => format!(
                "skip; d_step {{ {}; {} }}",
                self.simple(),
                self.sequence(depth + 1, false, true)
            ),
            7 if self.one_in(2) => format!(
                "skip; {{ {} }} unless {{ {} }}",
                self.sequence(depth, in_loop, false),
                self.guard()
            ),
            8 if self.one_in(4) => format!(
                "atomic {{ skip; do :: {} :: {}; break od }}",
                self.simple(),
                self.condition()
            ),
            9..12 => self.guard(),
            _ => self.simple(),
        }
    }

    fn atom(&mut self) -> String {
        let name = self.pick(&["a", "a", "b", "c", "t[0]", "own0", "P1:x", "len(q[0])"]);
        match self.random.u8(..8) {
            0 => format!("P{}@spot", self.random.usize(..self.processes)),
            _ => format!("({name} {} {})", self.pick(&["==", "!=", "<"]), self.random.u8(1..3)),
        }
    }

    fn property(&mut self) -> String {
        let (p, q, r) = (self.atom(), self.atom(), self.atom());
        match self.random.u8(..12) {
            6 => format!("[] ({p} -> X ({q} -> X {p}))"),
            7 => format!("X X X {p} || X X ! {q}"),
            0 => format!("[] ({p} || {q})"),
            1 => format!("[] ({p} -> <> {q})"),
            2 => format!("<> [] {p}"),
            3 => format!("[] <> {p}"),
            4 => format!("(([] <> {p}) -> ([] <> {q})) -> <> {r}"),
            5 => format!("<> ({p} || {q})"),
            _ => self.formula(3),
        }
    }

    fn formula(&mut self, depth: u8) -> String {
        if depth == 0 || self.one_in(5) {
            return self.atom();
        }
        let first = self.formula(depth - 1);
        match self.random.u8(..5) {
            0..2 => format!("({} {first})", self.pick(&["[]", "<>", "[]", "<>", "!", "X", "once"])),
            _ => format!(
                "({first} {} {})",
                self.pick(&["U", "V", "||", "&&", "->", "||"]),
                self.formula(depth - 1)
            ),
        }
    }
}
