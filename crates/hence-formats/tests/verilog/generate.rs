//! Random expressions and designs.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone)]
pub struct Signal {
    pub name: String,
    pub left: i32,
    pub right: i32,
    pub is_signed: bool,
}

impl Signal {
    pub fn random(rng: &mut Rng, name: String) -> Self {
        let (width, low) = (
            rng.choice([1, 1, 2, 3, 4, 5, 8, 13, 32, 33, 70]).unwrap(),
            rng.choice([0, 0, 0, 1, -2]).unwrap(),
        );
        let (left, right) =
            if rng.u8(..4) == 0 { (low, low + width - 1) } else { (low + width - 1, low) };
        Self { name, left, right, is_signed: rng.u8(..3) == 0 }
    }

    pub fn width(&self) -> i32 {
        (self.left - self.right).abs() + 1
    }

    pub fn declared(&self, kind: &str) -> String {
        format!(
            "{kind} {}[{}:{}] {}",
            if self.is_signed { "signed " } else { "" },
            self.left,
            self.right,
            self.name
        )
    }

    /// All of it, or a part that is there.
    fn part(&self, rng: &mut Rng) -> String {
        let (name, range) = (&self.name, self.left.min(self.right)..=self.left.max(self.right));
        let (a, b) = (rng.i32(range.clone()), rng.i32(range));
        let (low, high) = (a.min(b), a.max(b));
        match rng.u8(..9) {
            // Icarus 11 wrongly keeps the sign where all bits are selected.
            _ if self.is_signed && high - low + 1 == self.width() => name.clone(),
            0 => format!("{name}[{a}]"),
            1 if self.left >= self.right => format!("{name}[{high}:{low}]"),
            1 => format!("{name}[{low}:{high}]"),
            2 => format!("{name}[{low} +: {}]", high - low + 1),
            3 => format!("{name}[{high} -: {}]", high - low + 1),
            _ => name.clone(),
        }
    }
}

pub struct Terms<'a> {
    pub signals: &'a [Signal],
    /// Whether a value may be `x`, as after a division by zero.
    pub is_partial: bool,
}

impl Terms<'_> {
    pub fn any(&self, rng: &mut Rng, depth: u32) -> String {
        const TOTAL: [&str; 22] = [
            "+", "-", "*", "&", "|", "^", "~^", "<<", ">>", "<<<", ">>>", "<", "<=", ">", ">=",
            "==", "!=", "-", "&&", "||", "+", "-",
        ];
        let inner = |rng: &mut Rng| self.any(rng, depth - 1);
        let small = |rng: &mut Rng| {
            format!("{}({{{}}} & 3'd7)", rng.choice(["", "$signed"]).unwrap(), self.sized(rng))
        };
        match if depth == 0 { rng.u8(..3) } else { rng.u8(..18) } {
            0 | 1 => self.sized(rng),
            2 => rng.choice(["0", "1", "2", "7", "200", "'hff", "'sd9"]).unwrap().into(),
            3 | 4 => format!(
                "({}({}))",
                rng.choice(["-", "~", "!", "&", "|", "^", "~&", "~|", "~^", "+"]).unwrap(),
                inner(rng)
            ),
            5 => format!("({} ? {} : {})", inner(rng), inner(rng), inner(rng)),
            6 => format!("{{{}, {} + {}}}", self.sized(rng), self.sized(rng), self.sized(rng)),
            7 => format!("{{{}{{{}}}}}", rng.u8(1..4), self.sized(rng)),
            8 => format!("{}({})", rng.choice(["$signed", "$unsigned"]).unwrap(), inner(rng)),
            9 if self.is_partial => {
                format!("({} {} {})", inner(rng), rng.choice(["/", "%"]).unwrap(), inner(rng))
            }
            10 if self.is_partial => {
                format!("({} ** ({{{}}} % 3'd5))", inner(rng), self.sized(rng))
            }
            11 if self.is_partial => {
                format!(
                    "{}[{}{}]",
                    rng.choice(self.signals).unwrap().name,
                    small(rng),
                    rng.choice(["", " +: 2", " -: 3"]).unwrap()
                )
            }
            9 => format!("({} === {})", inner(rng), inner(rng)),
            // Without parentheses, so that precedence is tested too.
            12 | 13 => format!("{} {} {}", inner(rng), rng.choice(TOTAL).unwrap(), inner(rng)),
            _ => format!("({} {} {})", inner(rng), rng.choice(TOTAL).unwrap(), inner(rng)),
        }
    }

    fn sized(&self, rng: &mut Rng) -> String {
        match (rng.u8(..5), rng.u32(1..10)) {
            (0, width) => {
                format!("{width}'{}h{:x}", rng.choice(["", "s"]).unwrap(), rng.u32(..1 << width))
            }
            _ => rng.choice(self.signals).unwrap().part(rng),
        }
    }

    /// `sign` is that of the assignments.
    fn statement(&self, rng: &mut Rng, targets: &[Signal], sign: &str, depth: u32) -> String {
        let (term, inner) = (
            |rng: &mut Rng| self.any(rng, 2),
            |rng: &mut Rng| self.statement(rng, targets, sign, depth - 1),
        );
        let target = rng.choice(targets).unwrap();
        match if depth == 0 { rng.u8(..4) } else { rng.u8(..11) } {
            0 => format!("{} {sign} mix({}, {});\n", target.part(rng), term(rng), term(rng)),
            1 => format!("{} {sign} words[{{{}}} & 2'd3];\n", target.name, self.sized(rng)),
            2 | 3 => format!("{} {sign} {};\n", target.part(rng), term(rng)),
            4 => format!("if ({}) begin {} end\n", term(rng), inner(rng)),
            5 => format!("if ({}) begin {} end else {}", term(rng), inner(rng), inner(rng)),
            6 => {
                let word = rng.choice(["case", "casez", "casex"]).unwrap();
                let digits = if word == "case" { "01" } else { "01?" };
                let mut arms = String::new();
                for _ in 0..3 {
                    let label = String::from_iter(
                        (0..2).map(|_| digits.as_bytes()[rng.usize(..digits.len())] as char),
                    );
                    write!(arms, "2'b{label}: {}", inner(rng)).unwrap();
                }
                format!(
                    "{word} ({}) {arms} {} endcase\n",
                    self.sized(rng),
                    if rng.bool() { format!("default: {}", inner(rng)) } else { String::new() }
                )
            }
            7 => {
                let (name, low) = (&target.name, target.left.min(target.right));
                format!(
                    "for (int i = 0; i < {}; i++) {name}[{low} + i] {sign} {} >> i;\n",
                    target.width().min(5),
                    self.sized(rng)
                )
            }
            _ => format!("begin\n{}{}end\n", inner(rng), inner(rng)),
        }
    }
}

/// The text of a module `top` with the input `clk`, and its other signals.
pub struct Design {
    pub text: String,
    pub inputs: Vec<Signal>,
    pub outputs: Vec<Signal>,
}

fn signals(rng: &mut Rng, prefix: &str, count: usize) -> Vec<Signal> {
    (0..count).map(|at| Signal::random(rng, format!("{prefix}{at}"))).collect()
}

fn head(inputs: &[Signal]) -> String {
    format!(
        "module top(input clk, {});\n",
        Vec::from_iter(inputs.iter().map(|it| it.declared("input"))).join(", ")
    )
}

pub fn expressions(rng: &mut Rng) -> Design {
    let (inputs, outputs) = (signals(rng, "in", 6), signals(rng, "out", 40));
    let (terms, mut text) = (Terms { signals: &inputs, is_partial: true }, head(&inputs));
    for output in &outputs {
        writeln!(
            text,
            "{};\nalways @(negedge clk) {} = {};",
            output.declared("reg"),
            output.name,
            terms.any(rng, 3)
        )
        .unwrap();
    }
    Design { text: text + "endmodule\n", inputs, outputs }
}

/// It has no race, and no `x`. Its last input is an asynchronous reset.
pub fn design(rng: &mut Rng) -> Design {
    let (mut inputs, registers, wires) =
        (signals(rng, "in", 3), signals(rng, "r", 5), signals(rng, "w", 2));
    let (scratch, through) = (signals(rng, "t", 1), signals(rng, "p", 1));
    let state = [&inputs[..], &registers].concat();
    let all = [&state[..], &wires, &through].concat();
    let (early, late) =
        (Terms { signals: &state, is_partial: false }, Terms { signals: &all, is_partial: false });
    let mut body = String::from(
        "reg [5:0] words [0:3];\ninitial for (int i = 0; i < 4; i++) words[i] = 9 * i;\n",
    );
    for signal in registers.iter().chain(&scratch) {
        writeln!(body, "{} = {};", signal.declared("reg"), rng.u8(..)).unwrap();
    }
    wires.iter().for_each(|it| writeln!(body, "{};", it.declared("reg")).unwrap());
    let locals = signals(rng, "a", 2);
    let (own, result) =
        (Terms { signals: &locals, is_partial: false }, Signal::random(rng, "mix".into()));
    writeln!(
        body,
        "{}({}, {});",
        result.declared("function"),
        locals[0].declared("input"),
        locals[1].declared("input")
    )
    .unwrap();
    writeln!(
        body,
        "begin mix = {}; if ({}) {} = {}; end\nendfunction",
        own.any(rng, 2),
        own.any(rng, 1),
        result.part(rng),
        own.any(rng, 2)
    )
    .unwrap();
    writeln!(
        body,
        "{};\npart #({}) inner({}, p0);",
        through[0].declared("wire"),
        rng.u8(1..9),
        early.sized(rng)
    )
    .unwrap();
    writeln!(
        body,
        "always @* begin\n{{w0, w1}} = in0 + {};\n{}end",
        early.any(rng, 2),
        early.statement(rng, &wires, "=", 2)
    )
    .unwrap();
    writeln!(
        body,
        "always @(posedge clk) words[{{{}}} & 2'd3] <= {};",
        late.sized(rng),
        late.any(rng, 1)
    )
    .unwrap();
    let with_scratch = Terms { signals: &[&all[..], &scratch].concat(), is_partial: false };
    writeln!(
        body,
        "always @(posedge clk) begin\n{}{}end",
        with_scratch.statement(rng, &scratch, "=", 1),
        with_scratch.statement(rng, &registers[..3], "<=", 3)
    )
    .unwrap();
    writeln!(
        body,
        "always @(posedge clk or posedge rst)\nif (rst) r3 <= 5; else {}",
        late.statement(rng, &registers[3..], "<=", 2)
    )
    .unwrap();
    let part = "module part #(parameter N = 1) (input [N-1:0] a, output signed [N:0] b);\nassign b[0] = 1;\n\
        for (genvar i = 0; i < N; i++) begin : stage assign b[i+1] = b[i] ^ a[i]; end\nendmodule\n";
    inputs.push(Signal { name: "rst".into(), left: 0, right: 0, is_signed: false });
    Design {
        text: format!("{part}{}{body}endmodule\n", head(&inputs)),
        inputs,
        outputs: [registers, wires, through, scratch].concat(),
    }
}
