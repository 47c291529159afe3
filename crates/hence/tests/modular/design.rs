//! Random systems of a few finite parts, as text: with parts, and written out by hand as one system.
//!
//! In the text of a part, `X`, `Y`, `Z` and `S` stand for its input, its output, its own variable and a shared one.

use fastrand::Rng;

pub struct Design {
    is_synchronous: bool,
    parts: Vec<Part>,
    /// The first actions of the first two parts happen together.
    has_sync: bool,
    has_shared: bool,
    invariant: String,
    property: String,
    contract: [String; 2],
}

struct Part {
    is_synchronous: bool,
    /// The part whose output it reads, or else the input of the whole.
    source: Option<usize>,
    first: u8,
    actions: Vec<Action>,
    demands: Vec<String>,
    invariant: String,
    property: String,
    contract: [String; 2],
}

struct Action {
    fairness: &'static str,
    guard: String,
    /// For `Y`, `Z` and `S`.
    values: [String; 3],
}

fn pick(rng: &mut Rng, texts: &[&str]) -> String {
    rng.choice(texts).unwrap().replace('#', &rng.u8(..3).to_string())
}

fn condition(rng: &mut Rng) -> String {
    pick(
        rng,
        &[
            "Y != #",
            "Y <= X",
            "Y <= #",
            "Y >= #",
            "Y == X",
            "X != #",
            "(X == # -> Y != #)",
            "Y >= X",
        ],
    )
}

fn formula(rng: &mut Rng) -> String {
    let (p, q) = (condition(rng), condition(rng));
    match rng.u8(..7) {
        0 => format!("always {p}"),
        1 => format!("eventually {p}"),
        2 => format!("always eventually {p}"),
        3 => format!("({p} ~> {q})"),
        4 => format!("always ({p} -> next {q})"),
        5 => format!("eventually always {p}"),
        _ => "always Y' >= Y".into(),
    }
}

impl Part {
    fn random(rng: &mut Rng, count: usize, has_shared: bool) -> Self {
        let action = |rng: &mut Rng| Action {
            fairness: rng.choice(["", "just", "just", "compassionate"]).unwrap(),
            guard: pick(
                rng,
                &["true", "true", "Z", "Y < X", "Y != X", if has_shared { "S" } else { "X != #" }],
            ),
            values: [
                pick(rng, &["X", "X", "#", "min(Y + 1, 2)", "max(Y, X)", "min(Y, X)", "Y"]),
                pick(rng, &["Z", "!Z", "true"]),
                if has_shared { pick(rng, &["S", "S", "true", "!S"]) } else { "S".into() },
            ],
        };
        let on_shared = if has_shared { "rely S -> S';" } else { "rely X' == X || Z;" };
        let demands = [
            "rely X' >= X;",
            "rely X != #;",
            "init X <= #;",
            on_shared,
            "assume always eventually X != #;",
        ];
        let assumption = pick(
            rng,
            &["true", "true", "always X != #", "eventually X == #", "always eventually X >= #"],
        );
        Self {
            is_synchronous: rng.u8(..3) == 0,
            source: (rng.u8(..4) > 0).then(|| rng.usize(..count)),
            first: rng.u8(..4) / 2,
            actions: (0..rng.usize(1..3)).map(|_| action(rng)).collect(),
            demands: (0..rng.usize(..2)).map(|_| pick(rng, &demands)).collect(),
            invariant: condition(rng),
            property: formula(rng),
            contract: [assumption, formula(rng)],
        }
    }
}

fn named(text: &str, [x, y, z]: &[String; 3]) -> String {
    text.replace('X', x).replace('Y', y).replace('Z', z).replace('S', "s")
}

impl Design {
    pub fn random(rng: &mut Rng) -> Self {
        let (count, is_synchronous, kind) = (rng.usize(2..4), rng.u8(..3) == 0, rng.u8(..3));
        let (has_sync, has_shared) = (!is_synchronous && kind == 0, !is_synchronous && kind == 1);
        let mut parts = Vec::from_iter((0..count).map(|_| Part::random(rng, count, has_shared)));
        // It is rare that several random contracts all hold.
        for part in &mut parts[..count - 1] {
            if rng.u8(..3) > 0 {
                part.contract = ["true", "always Y >= 0"].map(Into::into);
            }
        }
        // What a part claims is what most often follows.
        let last = &parts[count - 1];
        let [invariant, property, guarantee] = [
            [last.invariant.clone(), condition(rng)],
            [last.property.clone(), formula(rng)],
            [last.contract[1].clone(), formula(rng)],
        ]
        .map(|it| it[usize::from(rng.u8(..5) == 0)].clone());
        let contract = [pick(rng, &["true", "always u == #"]), guarantee];
        Self { is_synchronous, parts, has_sync, has_shared, invariant, property, contract }
    }

    /// For the text of a part, as the whole system calls them.
    fn names(&self, at: usize, dot: &str) -> [String; 3] {
        let input = self.parts[at].source.map_or("u".into(), |it| format!("p{it}{dot}y"));
        [input, format!("p{at}{dot}y"), format!("p{at}{dot}z")]
    }

    fn whole(&self, members: &str, dot: &str) -> String {
        let (names, mode) = (
            self.names(self.parts.len() - 1, dot),
            if self.is_synchronous { "synchronous" } else { "" },
        );
        let [invariant, property, guarantee] =
            [&self.invariant, &self.property, &self.contract[1]].map(|it| named(it, &names));
        format!(
            "{mode} system Whole {{\n  in u: 0..2;\n  var s: bool = false;\n{members}  invariant safe: {invariant};\n  \
             property live: {property};\n  contract whole {{ assume {}; guarantee {guarantee}; }}\n}}\n",
            self.contract[0]
        )
    }

    pub fn with_parts(&self) -> String {
        let (mut text, mut members) = (String::new(), String::new());
        for (at, part) in self.parts.iter().enumerate() {
            let (port, connection) =
                if self.has_shared { ("shared s: bool;", ", s = s") } else { ("", "") };
            let mut body = format!(
                "  in x: 0..2; out y: 0..2 = {}; var z: bool = false; {port}\n  {}\n",
                part.first,
                part.demands.concat()
            );
            for (number, Action { fairness, guard, values: [y, z, s] }) in
                part.actions.iter().enumerate()
            {
                // The first assignment must not show through the input.
                let shared = if self.has_shared { format!("S := {s};") } else { String::new() };
                body += &format!(
                    "  {fairness} action a{number} when {guard} {{ let old = Y; Y := 0; Y := {}; Z := {z}; {shared} }}\n",
                    y.replace('Y', "old")
                );
            }
            let [assumption, guarantee] = &part.contract;
            body += &format!(
                "  invariant safe: {};\n  property live: {};\n",
                part.invariant, part.property
            );
            body += &format!("  contract own {{ assume {assumption}; guarantee {guarantee}; }}\n");
            let mode = if part.is_synchronous { "synchronous" } else { "" };
            text += &format!(
                "{mode} system P{at} {{\n{}}}\n",
                named(&body, &["x", "y", "z"].map(Into::into))
            );
            members +=
                &format!("  part p{at}: P{at} {{ x = {}{connection} }};\n", self.names(at, ".")[0]);
        }
        members += if self.has_sync { "  sync p0.a0, p1.a0;\n" } else { "" };
        text + &self
            .whole(&(members + "  proof safe by composition;\n  proof live by composition;\n"), ".")
    }

    /// If it is synchronous, it has the same steps but no fairness.
    pub fn written_out(&self) -> String {
        let each = |at: usize| (0..self.parts[at].actions.len()).map(move |it| (at, it));
        let mut steps = Vec::from_iter((0..self.parts.len()).flat_map(each).map(|it| vec![it]));
        if self.has_sync {
            steps.retain(|it| it[0].0 > 1 || it[0].1 > 0);
            steps.push(vec![(0, 0), (1, 0)]);
        } else if self.is_synchronous {
            steps = self.parts.iter().enumerate().fold(vec![Vec::new()], |ways, (at, part)| {
                let own = each(at).map(Some).chain((!part.is_synchronous).then_some(None));
                own.flat_map(|it| ways.iter().map(move |way| [&way[..], it.as_slice()].concat()))
                    .collect()
            });
        }
        let declared = |(at, part): (usize, &Part)| {
            format!("  var p{at}_y: 0..2 = {}; var p{at}_z: bool = false;\n", part.first)
        };
        let mut members = String::from_iter(self.parts.iter().enumerate().map(declared));
        for (number, step) in steps.iter().enumerate() {
            let (mut guards, mut targets, mut values) =
                (vec!["true".to_owned()], vec!["s".to_owned()], vec!["s".to_owned()]);
            for &(at, action) in step {
                let (names, action) = (self.names(at, "_"), &self.parts[at].actions[action]);
                let [y, z, s] = action.values.each_ref().map(|it| named(it, &names));
                guards.push(named(&action.guard, &names));
                targets.extend_from_slice(&names[1..]);
                values[0] = s;
                values.extend([y, z]);
            }
            let kinds =
                Vec::from_iter(step.iter().map(|it| self.parts[it.0].actions[it.1].fairness));
            let fairness = ["", "just", "compassionate"]
                .into_iter()
                .find(|it| self.is_synchronous || kinds.contains(it))
                .unwrap();
            members += &format!(
                "  {fairness} action t{number} when {} {{ ({}) := ({}); }}\n",
                guards.join(" && "),
                targets.join(", "),
                values.join(", ")
            );
        }
        self.whole(&members, "_")
    }

    /// Whether [`Self::written_out`] has the same fair runs.
    pub fn has_same_runs(&self) -> bool {
        !self.is_synchronous
            || self.parts.iter().flat_map(|it| &it.actions).all(|it| it.fairness.is_empty())
    }
}
