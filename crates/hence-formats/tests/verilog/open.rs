//! With its width open, a design has the values that it has with that width fixed.

use fastrand::Rng;
use hence_formats::verilog::DesignOptions;
use hence_model::system::random::seeds;

use crate::{Inputs, Simulation, read};

fn term(rng: &mut Rng, depth: u32) -> String {
    const OPERATORS: [&str; 16] =
        ["+", "-", "+", "-", "*", "&", "|", "^", "<", "<=", "==", "!=", "&&", "<<", ">>", ">>>"];
    let inner = |rng: &mut Rng| term(rng, depth - 1);
    match if depth == 0 { rng.u8(..2) } else { rng.u8(..12) } {
        0 => rng
            .choice([
                "a",
                "a",
                "b",
                "s",
                "wide",
                "few",
                "a[0]",
                "a[W-1]",
                "wide[W:1]",
                "wide[few % 2]",
            ])
            .unwrap()
            .into(),
        1 => rng
            .choice([
                "1",
                "2",
                "3'd5",
                "'1",
                "W",
                "(W - 3)",
                "((1 << W) - 1)",
                "(2 ** W)",
                "{W{a[0]}}",
                "-1",
                "TOP",
            ])
            .unwrap()
            .into(),
        2 => format!("({}({}))", rng.choice(["-", "~", "!", "&", "|"]).unwrap(), inner(rng)),
        3 => format!("({} ? {} : {})", inner(rng), inner(rng), inner(rng)),
        4 => format!("{{{}, {}}}", inner(rng), inner(rng)),
        5 => format!("{}({})", rng.choice(["$signed", "$unsigned"]).unwrap(), inner(rng)),
        6 => format!("({} {} 3)", inner(rng), rng.choice(["/", "%"]).unwrap()),
        _ => match rng.choice(OPERATORS).unwrap() {
            shift @ ("<<" | ">>" | ">>>") => {
                format!("({} {shift} {})", inner(rng), rng.choice(["1", "few", "(W - 1)"]).unwrap())
            }
            other => format!("({} {other} {})", inner(rng), inner(rng)),
        },
    }
}

#[test]
fn numbers() {
    for seed in seeds(0..60) {
        let mut rng = Rng::with_seed(seed);
        let ranges = ["W-1:0", "W:0", "2*W-1:0", "5:0", "0:0"];
        let wires = (0..10).map(|at| {
            format!("wire [{}] out{at} = {};\n", ranges[at % ranges.len()], term(&mut rng, 3))
        });
        let text = format!(
            "module top #(W) (input [W-1:0] a, b, input signed [W-1:0] s, input [W+1:0] wide, input [1:0] few);\n\
             localparam TOP = (1 << W) - 1;\n{}endmodule",
            String::from_iter(wires)
        );
        let with = |parameters| {
            read(&text, DesignOptions { parameters, ..DesignOptions::default() })
                .unwrap_or_else(|it| panic!("seed {seed}: {it}\n{text}"))
        };
        let open = with(Vec::new());
        for width in [1, 2, 3, 7, 33] {
            let fixed = with(vec![format!("W={width}")]);
            for _ in 0..4 {
                let sizes =
                    [("a", width), ("b", width), ("s", width), ("wide", width + 2), ("few", 2)];
                let mut value = |width: u32| {
                    if rng.u8(..4) == 0 { (1 << width) - 1 } else { rng.u128(..1 << width) }
                };
                let inputs = Inputs::from_iter(
                    sizes
                        .map(|it| (it.0.into(), value(it.1)))
                        .into_iter()
                        .chain([("W".into(), width.into())]),
                );
                let (open, fixed) =
                    (Simulation::start(&open, &inputs), Simulation::start(&fixed, &inputs));
                for name in (0..10).map(|it| format!("out{it}")) {
                    assert_eq!(
                        open.signal(&name),
                        fixed.signal(&name),
                        "seed {seed}: {name} with {inputs:?}\n{text}"
                    );
                }
            }
        }
    }
}
