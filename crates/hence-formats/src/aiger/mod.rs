//! AIGER 1.9 (Biere, Heljanko and Wieringa, 2011): and-inverter graphs with latches, as text or binary.
//!
//! A latch may also be reset to a function of other latches, as in a witness circuit.

mod parse;

use std::path::Path;

use hence_logic::fol::{Expr, Exprs, Sort};
use hence_logic::{Diagnostic, Sources};

use crate::netlist::{Labelled, Netlist};
use crate::script::mind_options;
use crate::{LoadedSystem, ReadOptions, file, spelling};
use parse::{Latch, Literal, Sections};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads a model. Its text goes into `sources`, also when reading fails.
pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<LoadedSystem> {
    let warnings = mind_options(options, "AIGER")?;
    let bytes = file::bytes(path, None, sources)?;
    let sections = if bytes.starts_with(b"aig ") {
        parse::sections(sources.add_file(path.display().to_string(), legible(&bytes), None), &bytes)
    } else {
        let file = file::add(path, &bytes, None, sources);
        parse::sections(file, sources.file(file).text.as_bytes())
    };
    netlist(&sections?)?.load(file::stem(path), warnings, options, sources)
}

/// Text with each printable byte in its place. The others follow in hexadecimal, so that different
/// files have different texts, by which evidence tells them apart.
fn legible(bytes: &[u8]) -> String {
    let is_shown = |byte: u8| byte != b'?' && matches!(byte, b'\n' | b' '..=b'~');
    let shown = bytes.iter().map(|&byte| if is_shown(byte) { byte as char } else { '?' });
    let hidden = bytes.iter().filter(|&&byte| !is_shown(byte)).flat_map(|it| [it >> 4, it & 15]);
    let digits = hidden.map(|digit| b"0123456789abcdef"[digit as usize] as char);
    shown.chain(['\n']).chain(digits).collect()
}

fn netlist(sections: &Sections) -> Result<Netlist> {
    let mut netlist = Netlist::default();
    let exprs = &*netlist.exprs();
    let label = |letter: u8, index: usize| sections.symbols.get(&(letter, index));
    let name = |letter: u8, index: usize| {
        label(letter, index).cloned().unwrap_or_else(|| format!("{}{index}", letter as char))
    };
    let mut wires = Wires { exprs, all: vec![Wire::Undefined; sections.last_variable + 1] };
    wires.all[0] = Wire::Known(Expr::FALSE, None);
    for (index, &input) in sections.inputs.iter().enumerate() {
        wires.define(input, Wire::Known(netlist.input(&name(b'i', index), Sort::Bool), None))?;
    }
    for (index, Latch { now, .. }) in sections.latches.iter().enumerate() {
        let symbol = netlist.register(&name(b'l', index), Sort::Bool, now.span);
        wires.define(*now, Wire::Known(symbol, None))?;
    }
    wires.connect(&sections.gates)?;

    for (register, Latch { now, next, reset }) in
        netlist.registers.iter_mut().zip(&sections.latches)
    {
        register.next = Some(wires.literal(*next)?);
        register.first = match *reset {
            None => Some((Expr::FALSE, now.span)),
            Some(reset) if reset.code == now.code => None,
            Some(reset) => Some((wires.literal(reset)?, reset.span)),
        };
    }
    wires.literals(&sections.outputs)?;
    netlist.constraints = wires.literals(&sections.constraints)?;
    netlist.fairness = wires.literals(&sections.fairness)?;
    let label = |letter, index| label(letter, index).map(|text| spelling::one_line(text));
    // Before version 1.9, the outputs were the bad states.
    let (letter, bad) =
        if sections.bad.is_empty() { (b'o', &sections.outputs) } else { (b'b', &sections.bad) };
    for (index, &literal) in bad.iter().enumerate() {
        let value = wires.literal(literal)?;
        netlist.bad.push(Labelled { value, label: label(letter, index), span: literal.span });
    }
    for (index, (span, set)) in sections.justice.iter().enumerate() {
        let value = wires.literals(set)?;
        netlist.justice.push(Labelled { value, label: label(b'j', index), span: *span });
    }
    Ok(netlist)
}

#[derive(Clone, Copy)]
enum Wire {
    Undefined,
    /// The gate at this index, which is not yet an expression.
    Gate(u32),
    /// A gate that waits for its operands.
    Entered,
    /// With its negation, once that is needed.
    Known(Expr, Option<Expr>),
}

/// What each variable of the file stands for.
struct Wires<'a> {
    exprs: &'a Exprs,
    all: Vec<Wire>,
}

impl Wires<'_> {
    fn define(&mut self, Literal { code, span }: Literal, wire: Wire) -> Result<()> {
        let complaint = match std::mem::replace(&mut self.all[code / 2], wire) {
            _ if code < 2 => "is a constant, and cannot be defined",
            _ if code % 2 == 1 => "is negated, and cannot be defined",
            Wire::Undefined => return Ok(()),
            _ => "is defined twice",
        };
        Err(Diagnostic::at(span, format!("the literal {code} {complaint}")))
    }

    /// Text may list the gates in any order, and they can be nested too deeply for recursion.
    fn connect(&mut self, gates: &[(Literal, [usize; 2])]) -> Result<()> {
        for (index, gate) in gates.iter().enumerate() {
            self.define(gate.0, Wire::Gate(index as u32))?;
        }
        let mut pending = Vec::new();
        for root in gates {
            pending.extend(matches!(self.all[root.0.code / 2], Wire::Gate(_)).then_some(root));
            while let Some(&&(Literal { code: output, span }, operands)) = pending.last() {
                self.all[output / 2] = Wire::Entered;
                let unfinished = operands.iter().find_map(|code| match self.all[code / 2] {
                    Wire::Gate(index) => Some(Ok(&gates[index as usize])),
                    Wire::Entered => Some(Err(Diagnostic::at(span, "the gate depends on itself"))),
                    Wire::Undefined | Wire::Known(..) => None,
                });
                if let Some(gate) = unfinished {
                    pending.push(gate?);
                    continue;
                }
                let [a, b] = operands.map(|code| self.literal(Literal { code, span }));
                self.all[output / 2] = Wire::Known(self.exprs.gate(a?, b?), None);
                pending.pop();
            }
        }
        Ok(())
    }

    fn literal(&mut self, Literal { code, span }: Literal) -> Result<Expr> {
        match &mut self.all[code / 2] {
            Wire::Known(plain, _) if code % 2 == 0 => Ok(*plain),
            Wire::Known(plain, negated) => {
                Ok(*negated.get_or_insert_with(|| self.exprs.not(*plain)))
            }
            _ => Err(Diagnostic::at(span, format!("the literal {code} is not defined"))),
        }
    }

    fn literals(&mut self, literals: &[Literal]) -> Result<Vec<Expr>> {
        literals.iter().map(|&literal| self.literal(literal)).collect()
    }
}
