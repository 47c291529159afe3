//! Zones and the solver on one timed model, in whichever form it is written.

use std::fs;

use fastrand::Rng;
use hence_model::system::random::seeds;

use crate::{assert_unknown, json, run, snapshot, transcript};

#[test]
fn counterexamples_are_in_the_terms_of_the_model() {
    snapshot(
        "bridges",
        &[
            &["check", "kettle.hence", "--engine", "zones", "--property", "quick"],
            &["check", "kettle.hence", "--engine", "zones", "--property", "pours"],
            &["check", "../verdicts/lowered.xta", "--engine", "bmc", "--property", "query1"],
        ],
    );
}

#[test]
fn what_a_bridge_cannot_carry_is_named() {
    for (model, cause) in [("fischer", "`write_time` is open"), ("thermostat", "is continuous")] {
        let model = format!("../../../../examples/{model}.hence");
        let text = transcript(&run(&["check", &model, "--engine", "zones"]));
        assert!(text.contains(cause) && text.ends_with("[exit 2]"), "{text}");
    }
    let ask = |model, engine, flag, value| {
        run(&["check", model, "--json", "--engine", engine, flag, value])
    };
    assert_unknown(&ask("kettle.hence", "zones", "--ltl", "eventually[<= 2] hot"), "has a bound");
    assert_unknown(&ask("../verdicts/lowered.xta", "ic3", "--property", "query3"), "`A<>`");
}

#[test]
fn converted_automata_keep_their_verdicts() {
    let folder = tempfile::tempdir().unwrap();
    for format in ["hence", "vmt"] {
        for (query, verdict) in [("query0", "holds"), ("query2", "violated")] {
            let file = folder.path().join(format!("converted.{format}"));
            let file = file.to_str().unwrap();
            let model = "../verdicts/lowered.xta";
            let written = run(&["convert", model, "--to", format, "--property", query]);
            fs::write(file, &written.stdout).unwrap();
            let report = json(&run(&["check", file, "--json"]));
            let last = report["properties"].as_array().unwrap().last().unwrap();
            assert_eq!(last["verdict"], verdict, "{}", transcript(&written));
        }
    }
}

/// Writes small clocked systems, with every construct that needs care on zones.
struct Writer(Rng);

impl Writer {
    fn pick(&mut self, options: &[&str]) -> String {
        options[self.0.usize(..options.len())].into()
    }

    fn comparison(&mut self, relations: &[&str]) -> String {
        let side = self.pick(&["x", "x", "x", "y", "y", "y", "x - y"]);
        let bound = self.pick(&["1", "1", "2", "2", "3", "1.5", "n"]);
        format!("{side} {} {bound}", self.pick(relations))
    }

    fn data(&mut self) -> String {
        self.pick(&["b", "!b", "n == 0", "n == 1", "n != 2", "P@one", "P@two"])
    }

    fn condition(&mut self) -> String {
        let any = ["<", "<=", "==", "!=", ">=", ">=", ">"];
        match self.0.u8(..6) {
            0 => self.data(),
            1 => format!("({} && {})", self.data(), self.comparison(&any)),
            2 => format!(
                "({} {} {})",
                self.comparison(&any),
                self.pick(&["&&", "||"]),
                self.condition()
            ),
            _ => self.comparison(&any),
        }
    }

    fn effect(&mut self) -> String {
        match self.0.u8(..8) {
            0 => format!("b := {};", self.condition()),
            1 => format!("if {} {{ {} }}", self.condition(), self.effect()),
            2 => self.pick(&[
                "n := *;",
                "(n, b) := (if b then 1 else 0, n == 0);",
                "x := y;",
                "y := 1;",
            ]),
            3 | 4 => self.pick(&["b := !b;", "n := (n + 1) % 3;", "n := n + 1;"]),
            _ => self.pick(&["x := 0;", "y := 0;"]),
        }
    }

    fn statement(&mut self) -> String {
        let urgency = self.pick(&["", "", "", "", "urgent "]);
        format!(
            "{urgency}atomic {{ await {}; {} {} }}",
            self.condition(),
            self.effect(),
            self.effect()
        )
    }

    fn untimed_members(&mut self) -> String {
        let effects = ["b := !b;", "b := true;", "n := (n + 1) % 3;", "n := *;", "skip;"];
        let statements = [&effects[..], &["await b;", "noncritical;", "request n;"]].concat();
        let [one, two] = [(); 2].map(|()| self.pick(&statements));
        let mut text = format!("var n: 0..2 = 0; var b: bool{};\n", self.pick(&["", " = false"]));
        text += &format!("process P {{ loop {{ one: {one} two: {two} }} }}\n");
        for number in 0..self.0.u8(..4) {
            let (kind, effect) = (self.pick(&["", "just", "compassionate"]), self.pick(&effects));
            text += &format!("{kind} action a{number} when {} {{ {effect} }}\n", self.data());
        }
        let operator = self.pick(&["~>", "until", "-> always eventually", "|| eventually always"]);
        text + &format!("property live: {} {operator} {};\n", self.data(), self.data())
    }

    fn system(&mut self) -> String {
        let start = self.pick(&[
            "var b: bool = false; clock y;",
            "var b: bool = true; clock y;",
            "var b: bool; clock y = 1;",
        ]);
        let mut text =
            format!("system S in super_dense time {{\nvar n: 0..2 = 0; clock x; {start}\n");
        text += &format!(
            "process P {{ loop {{\none: {}\ntwo: {}\n}} }}\n",
            self.statement(),
            self.statement()
        );
        for number in 0..self.0.u8(..3) {
            let kind = self.pick(&["", "just", "just", "compassionate", "urgent"]);
            text += &format!(
                "{kind} action a{number} when {} {{ {} }}\n",
                self.condition(),
                self.effect()
            );
        }
        for _ in 0..self.0.u8(..3) {
            let bound = if self.0.u8(..4) == 0 {
                self.condition()
            } else {
                self.comparison(&["<=", "<=", "<"])
            };
            text += &format!("progress {} -> {bound};\n", self.data());
        }
        let [p, q, r] = [(); 3].map(|()| self.condition());
        let formula = match self.0.u8(..4) {
            0 => format!("always eventually {r}"),
            1 => format!("{} ~> {r}", self.data()),
            2 => format!("{q} until {r}"),
            _ => format!("eventually {}", self.data()),
        };
        text + &format!(
            "invariant safe: !({} && {p} && {q});\nproperty live: {formula};\n}}\n",
            self.data()
        )
    }
}

/// `HENCE_SEEDS=100..400` runs other seeds than the usual few.
#[test]
fn zones_and_the_solver_agree_on_random_systems() {
    let (folder, mut agreements) = (tempfile::tempdir().unwrap(), 0);
    let file = folder.path().join("random.hence");
    for seed in seeds(0..5) {
        let text = Writer(Rng::with_seed(seed)).system();
        fs::write(&file, &text).unwrap();
        let check =
            |flags: &[&str]| run(&[&["check", file.to_str().unwrap(), "--json"], flags].concat());
        let zones = check(&["--engine", "zones"]);
        if transcript(&zones).contains("zones cannot search") {
            continue;
        }
        for result in json(&zones)["properties"].as_array().unwrap() {
            let (name, verdict) = (result["name"].as_str().unwrap(), &result["verdict"]);
            // A finite counterexample has been audited on the model. About runs the solver may stay silent.
            let time = match name {
                "nonzeno" => continue,
                "live" => "1",
                _ if verdict == "violated" => continue,
                _ => "60",
            };
            let solver =
                json(&check(&["--engine", "symbolic", "--property", name, "--timeout", time]));
            if solver["properties"][0]["verdict"] != "unknown" {
                assert_eq!(
                    solver["properties"][0]["verdict"], *verdict,
                    "seed {seed}, {name}:\n{text}"
                );
                agreements += 1;
            }
        }
    }
    assert!(agreements >= seeds(0..5).count());
}

/// Where nothing reads the clock, fairness in a formula must mean what it does in a search without time.
#[test]
fn zones_keep_the_fairness_of_an_untimed_system() {
    let (folder, mut statuses) = (tempfile::tempdir().unwrap(), Vec::new());
    let file = folder.path().join("random.hence");
    for seed in seeds(0..30) {
        let members = Writer(Rng::with_seed(seed)).untimed_members();
        let forms = [("{", "explicit"), ("in super_dense time { clock x;", "zones")];
        let [untimed, timed] = forms.map(|(head, engine)| {
            fs::write(&file, format!("system S {head}\n{members}}}")).unwrap();
            let file = file.to_str().unwrap();
            run(&["check", file, "--property", "live", "--engine", engine]).status.code().unwrap()
        });
        assert_eq!(untimed, timed, "seed {seed}:\n{members}");
        statuses.push(timed);
    }
    assert!(statuses.contains(&0) && statuses.contains(&1));
}
