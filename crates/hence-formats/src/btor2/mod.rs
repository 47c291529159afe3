//! BTOR2 (Niemetz, Preiner, Wolf and Biere, CAV 2018): circuits over bit vectors and arrays.
//!
//! A vector of one bit becomes a Boolean, except as the index or the element of an array.

mod line;
mod operators;

use std::path::Path;

use hence_logic::fol::{BitOp, Compound, Expr, Exprs, IBig, Op, Sort, UBig};
use hence_logic::{Diagnostic, Sources};
use rustc_hash::FxHashMap;

use crate::limit::Limit;
use crate::netlist::{Labelled, Netlist};
use crate::script::mind_options;
use crate::{LoadedSystem, ReadOptions, file, spelling};
use line::{Line, Word};
use operators::Operators;

type Result<T> = std::result::Result<T, Diagnostic>;

const WIDTH: Limit = Limit { whole: "bit vector", most: 1 << 20, what: "bits" };
const DIMENSIONS: Limit = Limit { whole: "sort", most: 16, what: "arrays" };

/// Reads a model. Its text goes into `sources`, also when reading fails.
pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<LoadedSystem> {
    let warnings = mind_options(options, "BTOR2")?;
    let file = file::load(path, None, sources)?;
    let netlist = Netlist::default();
    let exprs = &*netlist.exprs();
    let mut reader = Reader { exprs, netlist, nodes: FxHashMap::default() };
    for mut line in line::all(file, &sources.file(file).text) {
        let (id, word) = line.number::<u64>("the number of a node")?;
        let node = reader.node(id, &mut line)?;
        if id == 0 || reader.nodes.insert(id, node).is_some() {
            return Err(word.error("each line needs a positive number of its own"));
        }
    }
    if reader.nodes.is_empty() {
        return Err(Diagnostic::unlocated(format!("`{}` has no node", path.display())));
    }
    reader.netlist.load(file::stem(path), warnings, options, sources)
}

#[derive(Clone, Copy)]
enum Node {
    /// With the number of arrays in it.
    Sort(Sort, usize),
    Value(Expr),
    /// With its index among the registers.
    State(Expr, usize),
    Other,
}

struct Reader<'a> {
    exprs: &'a Exprs,
    netlist: Netlist,
    nodes: FxHashMap<u64, Node>,
}

impl Reader<'_> {
    fn node(&mut self, id: u64, line: &mut Line) -> Result<Node> {
        let keyword = line.word("a keyword")?;
        let node = match keyword.text {
            "sort" => self.declare_sort(line)?,
            "input" | "state" => {
                let sort = operators::narrow_sort(self.sort(line)?.0);
                let name = line.label()?.unwrap_or_else(|| format!("{}{id}", keyword.text));
                if keyword.text == "input" {
                    Node::Value(self.netlist.input(&name, sort))
                } else {
                    let symbol = self.netlist.register(&name, sort, line.span);
                    Node::State(symbol, self.netlist.registers.len() - 1)
                }
            }
            "init" | "next" => self.assign(keyword, line)?,
            "output" => self.value(line).map(|_| Node::Other)?,
            "bad" | "constraint" | "fair" | "justice" => self.require(keyword, line)?,
            "zero" | "one" | "ones" | "const" | "constd" | "consth" => {
                self.constant(keyword, line)?
            }
            _ => self.operation(keyword, line)?,
        };
        line.label()?;
        Ok(node)
    }

    fn declare_sort(&self, line: &mut Line) -> Result<Node> {
        let kind = line.word("`bitvec` or `array`")?;
        match kind.text {
            "bitvec" => match line.number::<usize>("a width")? {
                (0, word) => Err(word.error("a bit vector has at least one bit")),
                (width, word) => {
                    WIDTH.check(width, word.span).map(|()| Node::Sort(Sort::Bits(width as u32), 0))
                }
            },
            "array" => {
                let (index, element) = (self.sort(line)?, self.sort(line)?);
                let arrays = index.1 + element.1 + 1;
                DIMENSIONS.check(arrays, line.span)?;
                Ok(Node::Sort(self.exprs.array_sort(index.0, element.0), arrays))
            }
            _ => Err(kind.error("expected `bitvec` or `array`")),
        }
    }

    fn assign(&mut self, keyword: Word, line: &mut Line) -> Result<Node> {
        let (exprs, sort) = (self.exprs, self.sort(line)?.0);
        let (symbol, index) = match self.reference(line, "a state")? {
            (Node::State(symbol, index), false, _) => (symbol, index),
            (.., word) => return Err(word.error("expected a state")),
        };
        let mut value = self.value(line)?;
        // An array may be initialised with the one value that it has everywhere.
        if let Some(&Compound::Array { element, .. }) = exprs.as_compound(sort)
            && keyword.text == "init"
            && exprs.sort(value) == operators::narrow_sort(element)
        {
            value = exprs.apply(Op::Constant(sort), &[Operators(exprs).widen(value)]);
        }
        if [exprs.sort(symbol), exprs.sort(value)] != [operators::narrow_sort(sort); 2] {
            return Err(line.error("the state and its value must both have the sort of the line"));
        }
        let register = &mut self.netlist.registers[index];
        let is_repeated = match keyword.text {
            "init" => register.first.replace((value, line.span)).is_some(),
            _ => register.next.replace(value).is_some(),
        };
        if is_repeated {
            return Err(line.error(format!("the state has a second `{}`", keyword.text)));
        }
        Ok(Node::Other)
    }

    fn require(&mut self, keyword: Word, line: &mut Line) -> Result<Node> {
        let count = if keyword.text == "justice" { line.number("a count")?.0 } else { 1usize };
        let all = (0..count).map(|_| self.value(line)).collect::<Result<Vec<Expr>>>()?;
        if all.iter().any(|&condition| self.exprs.sort(condition) != Sort::Bool) {
            return Err(line.error("a condition must have one bit"));
        }
        let (label, span) = (line.label()?.map(|text| spelling::one_line(&text)), line.span);
        match keyword.text {
            "bad" => self.netlist.bad.push(Labelled { value: all[0], label, span }),
            "justice" => self.netlist.justice.push(Labelled { value: all, label, span }),
            "fair" => self.netlist.fairness.extend(all),
            _ => self.netlist.constraints.extend(all),
        }
        Ok(Node::Other)
    }

    fn constant(&self, keyword: Word, line: &mut Line) -> Result<Node> {
        let sort @ Sort::Bits(width) = self.sort(line)?.0 else {
            return Err(line.error("a constant must be a bit vector"));
        };
        let size = IBig::ONE << width as usize;
        let mut digits = |radix: u32| {
            let word = line.word("digits")?;
            let magnitude = word.text.strip_prefix('-').filter(|_| radix == 10);
            let digits = magnitude.unwrap_or(word.text);
            WIDTH.check(digits.len(), word.span)?;
            let number = (UBig::from_str_radix(digits, radix).map(IBig::from))
                .map_err(|_| word.error(format!("expected digits of base {radix}")))?;
            match magnitude {
                None if number < size => Ok(number),
                Some(_) if number <= &size >> 1 => Ok((&size - number) % &size),
                _ => Err(word.error(format!("the constant does not fit a width of {width}"))),
            }
        };
        let value = match keyword.text {
            "zero" => IBig::ZERO,
            "one" => IBig::ONE,
            "ones" => &size - 1u8,
            "const" => digits(2)?,
            "constd" => digits(10)?,
            _ => digits(16)?,
        };
        Ok(Node::Value(Operators(self.exprs).narrow(self.exprs.number(value, sort))))
    }

    fn operation(&self, keyword: Word, line: &mut Line) -> Result<Node> {
        let name = keyword.text;
        let Some((operands, indices)) = operators::arity(name) else {
            let error = keyword.error(format!("`{}` is no keyword", spelling::one_line(name)));
            return Err(spelling::suggest(error, name, operators::names()));
        };
        let sort = operators::narrow_sort(self.sort(line)?.0);
        let operands = (0..operands).map(|_| self.value(line)).collect::<Result<Vec<_>>>()?;
        let indices = (0..indices).map(|_| Ok(line.number("a number of bits")?.0));
        let indices = indices.collect::<Result<Vec<u32>>>()?;
        if let Some(&most) = indices.iter().max() {
            WIDTH.check(most as usize, line.span)?;
        }
        match Operators(self.exprs).apply(name, &operands, &indices) {
            Some(value) if self.exprs.sort(value) == sort => Ok(Node::Value(value)),
            Some(_) => Err(line.error(format!("the result of `{name}` does not have this sort"))),
            None => Err(line.error(format!("`{name}` does not apply to these operands"))),
        }
    }

    /// Tells whether it has a minus sign.
    fn reference<'a>(&self, line: &mut Line<'a>, what: &str) -> Result<(Node, bool, Word<'a>)> {
        let (id, word) = line.number::<i64>(what)?;
        match self.nodes.get(&id.unsigned_abs()) {
            Some(&node) => Ok((node, id < 0, word)),
            None => {
                Err(word.error(format!("no earlier line has the number {}", id.unsigned_abs())))
            }
        }
    }

    fn sort(&self, line: &mut Line) -> Result<(Sort, usize)> {
        match self.reference(line, "a sort")? {
            (Node::Sort(sort, arrays), false, _) => Ok((sort, arrays)),
            (.., word) => Err(word.error("expected a sort")),
        }
    }

    fn value(&self, line: &mut Line) -> Result<Expr> {
        let (node, is_negated, word) = self.reference(line, "an operand")?;
        let (Node::Value(value) | Node::State(value, _)) = node else {
            return Err(word.error("expected a node that has a value"));
        };
        match self.exprs.sort(value) {
            _ if !is_negated => Ok(value),
            Sort::Bool => Ok(self.exprs.not(value)),
            Sort::Bits(_) => Ok(self.exprs.apply(Op::Bits(BitOp::Not), &[value])),
            _ => Err(word.error("an array cannot be negated")),
        }
    }
}
