//! Random designs give the values that Icarus Verilog gives, wherever that has no `x`.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;
use hence_formats::verilog::{DesignOptions, Scheduling};
use hence_logic::fol::IBig;
use hence_model::system::random::seeds;

use crate::generate::{self, Design};
use crate::{Inputs, Simulation, read};

const CYCLES: usize = 8;

#[test]
#[ignore = "needs iverilog"]
fn expressions() {
    let compared: usize =
        seeds(0..25).map(|seed| compare(seed, generate::expressions, &[Scheduling::Cycles])).sum();
    assert!(compared > 25 * 40 * CYCLES / 2, "only {compared} values were known");
}

#[test]
#[ignore = "needs iverilog"]
fn designs() {
    let all = [Scheduling::Cycles, Scheduling::Edges, Scheduling::Events];
    let compared: usize = seeds(0..40).map(|seed| compare(seed, generate::design, &all)).sum();
    assert!(compared > 40 * 3 * 7 * CYCLES, "only {compared} values were known");
}

/// How many values were compared.
fn compare(seed: u64, make: fn(&mut Rng) -> Design, schedulings: &[Scheduling]) -> usize {
    let mut rng = Rng::with_seed(seed);
    let design = make(&mut rng);
    let mut value = |name: &str, cycle: usize| match (name, rng.u8(..4)) {
        ("rst", chance) => u128::from(chance == 0 && cycle > 0),
        (_, 0) => rng.choice([0, 1, u128::MAX]).unwrap(),
        _ => rng.u128(..),
    };
    let inputs: Vec<Inputs> = (0..CYCLES)
        .map(|at| design.inputs.iter().map(|it| (it.name.clone(), value(&it.name, at))).collect())
        .collect();
    let (expected, mut compared) = (simulate(&design, &inputs), 0);
    for &scheduling in schedulings {
        let options = DesignOptions {
            scheduling: Some(scheduling),
            top: Some("top".into()),
            ..DesignOptions::default()
        };
        let system = read(&design.text, options)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{}", design.text));
        let with_clock = |cycle: usize, level| {
            Inputs::from_iter(inputs[cycle].clone().into_iter().chain([("clk".into(), level)]))
        };
        let mut run = Simulation::start(&system, &with_clock(0, 0));
        for (cycle, values) in expected.iter().enumerate().skip(1) {
            if scheduling != Scheduling::Cycles {
                [1, 0].into_iter().for_each(|level| run.step(&with_clock(cycle - 1, level)));
            }
            run.step(&with_clock(cycle, 0));
            for (output, digits) in design.outputs.iter().zip(values) {
                let Ok(value) = IBig::from_str_radix(digits, 2) else { continue };
                assert_eq!(
                    run.signal(&output.name),
                    value,
                    "seed {seed}, {scheduling:?}: {} with {:?}\n{}",
                    output.name,
                    inputs[cycle - 1],
                    design.text
                );
                compared += 1;
            }
        }
    }
    compared
}

/// The digits of each output in each cycle.
fn simulate(design: &Design, inputs: &[Inputs]) -> Vec<Vec<String>> {
    let mut bench = format!("{}module bench;\nreg clk = 0;\n", design.text);
    design.inputs.iter().for_each(|it| writeln!(bench, "{};", it.declared("reg")).unwrap());
    bench += "top dut(.*);\ninitial begin\n#1;\n";
    for values in inputs {
        design
            .inputs
            .iter()
            .for_each(|it| writeln!(bench, "{} = 128'd{};", it.name, values[&it.name]).unwrap());
        bench += "#1;\n";
        design
            .outputs
            .iter()
            .for_each(|it| writeln!(bench, "$write(\"%b \", dut.{});", it.name).unwrap());
        bench += "$display; clk = 1; #1 clk = 0; #1;\n";
    }
    printed(&(bench + "end\nendmodule\n"), "bench")
}

/// The words of each line that a simulation prints.
pub fn printed(text: &str, top: &str) -> Vec<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bench.sv"), text).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}\n{text}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    // Otherwise Icarus widens an expression with an unsized number, so that it cannot overflow.
    run("iverilog", &["-g2012", "-gstrict-expr-width", "-s", top, "-o", "run", "bench.sv"]);
    run("vvp", &["run"])
        .lines()
        .map(|line| line.split_whitespace().map(Into::into).collect())
        .collect()
}
