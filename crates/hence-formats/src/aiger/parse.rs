//! The sections of an AIGER file, as numbers.

use hence_logic::{Diagnostic, FileId, Span};
use rustc_hash::FxHashMap;

use super::Result;
use crate::limit::Limit;

const VARIABLES: Limit = Limit { whole: "circuit", most: 16 << 20, what: "variables" };
/// The binary form does not list them, so the size of the file is no bound.
const INPUTS: Limit = Limit { whole: "circuit", most: 1 << 20, what: "inputs" };

/// A literal that is in range, and where it is written.
#[derive(Clone, Copy)]
pub struct Literal {
    pub code: usize,
    pub span: Span,
}

pub struct Latch {
    pub now: Literal,
    pub next: Literal,
    pub reset: Option<Literal>,
}

#[derive(Default)]
pub struct Sections {
    pub last_variable: usize,
    pub inputs: Vec<Literal>,
    pub latches: Vec<Latch>,
    pub outputs: Vec<Literal>,
    pub bad: Vec<Literal>,
    pub constraints: Vec<Literal>,
    /// Each with the place of its size.
    pub justice: Vec<(Span, Vec<Literal>)>,
    pub fairness: Vec<Literal>,
    /// The output, and the two operands.
    pub gates: Vec<(Literal, [usize; 2])>,
    /// By the letter of the section and the position in it.
    pub symbols: FxHashMap<(u8, usize), String>,
}

struct Parser<'a> {
    file: FileId,
    bytes: &'a [u8],
    at: usize,
    last_variable: usize,
}

pub fn sections(file: FileId, bytes: &[u8]) -> Result<Sections> {
    let mut parser = Parser { file, bytes, at: 3, last_variable: 0 };
    let is_binary = bytes.starts_with(b"aig ");
    if !is_binary && !bytes.starts_with(b"aag ") {
        parser.at = 0;
        return Err(parser.expected("`aag` or `aig`, with which an AIGER file begins"));
    }
    let mut counts = [0; 9];
    for (index, count) in counts.iter_mut().enumerate() {
        if index < 5 || !parser.is_at_line_end() {
            *count = parser.number("a count of the header")?.0;
        }
    }
    let header = Span::new(file, 0..parser.at);
    parser.end_line()?;
    let [last_variable, inputs, latches, outputs, gates, bad, constraints, justice, fairness] =
        counts;
    VARIABLES.check(last_variable, header)?;
    INPUTS.check(inputs, header)?;
    let defined = inputs.saturating_add(latches).saturating_add(gates);
    if defined > last_variable || is_binary && defined != last_variable {
        let message = format!(
            "the header has {last_variable} as the last variable, \
            but {defined} inputs, latches and gates"
        );
        return Err(Diagnostic::at(header, message));
    }
    parser.last_variable = last_variable;

    let mut all = Sections { last_variable, ..Sections::default() };
    let implicit = |index: usize| Literal { code: 2 * (index + 1), span: header };
    all.inputs =
        if is_binary { (0..inputs).map(implicit).collect() } else { parser.list(inputs)? };
    for index in inputs..inputs + latches {
        let now = if is_binary { None } else { Some(parser.literal()?) };
        let next = parser.literal()?;
        let now = now.unwrap_or(Literal { span: next.span, ..implicit(index) });
        let reset = if parser.is_at_line_end() { None } else { Some(parser.literal()?) };
        parser.end_line()?;
        all.latches.push(Latch { now, next, reset });
    }
    all.outputs = parser.list(outputs)?;
    all.bad = parser.list(bad)?;
    all.constraints = parser.list(constraints)?;
    let mut sizes = Vec::new();
    for _ in 0..justice {
        sizes.push(parser.number("the size of a justice property")?);
        parser.end_line()?;
    }
    for (size, span) in sizes {
        all.justice.push((span, parser.list(size)?));
    }
    all.fairness = parser.list(fairness)?;
    for index in inputs + latches..defined {
        all.gates.push(if is_binary {
            let left = parser.below(implicit(index).code, 1)?;
            (implicit(index), [left, parser.below(left, 0)?])
        } else {
            let gate = (parser.literal()?, [parser.literal()?.code, parser.literal()?.code]);
            parser.end_line()?;
            gate
        });
    }
    let sizes = [inputs, latches, outputs, bad, constraints, justice, fairness];
    all.symbols = parser.symbols(sizes)?;
    Ok(all)
}

impl Parser<'_> {
    fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) {
        while self.peek().is_some_and(&is_skipped) {
            self.at += 1;
        }
    }

    fn is_at_line_end(&mut self) -> bool {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
        matches!(self.peek(), None | Some(b'\n'))
    }

    fn end_line(&mut self) -> Result<()> {
        if !self.is_at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.at = self.bytes.len().min(self.at + 1);
        Ok(())
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let ending = if self.peek().is_none() { ", but the file ends" } else { "" };
        Diagnostic::at(Span::new(self.file, self.at..self.at), format!("expected {what}{ending}"))
    }

    fn number(&mut self, what: &str) -> Result<(usize, Span)> {
        self.is_at_line_end();
        let start = self.at;
        self.skip(|byte| byte.is_ascii_digit());
        if self.at == start {
            return Err(self.expected(what));
        }
        let span = Span::new(self.file, start..self.at);
        let append = |sum: u32, digit: &u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
        match self.bytes[start..self.at].iter().try_fold(0, append) {
            Some(number) => Ok((number as usize, span)),
            None => Err(Diagnostic::at(span, "the number is too large")),
        }
    }

    fn literal(&mut self) -> Result<Literal> {
        let (code, span) = self.number("a literal")?;
        if code / 2 > self.last_variable {
            let most = 2 * self.last_variable + 1;
            return Err(Diagnostic::at(span, format!("the header allows literals up to {most}")));
        }
        Ok(Literal { code, span })
    }

    /// One on each line.
    fn list(&mut self, count: usize) -> Result<Vec<Literal>> {
        (0..count).map(|_| self.literal().and_then(|it| self.end_line().map(|()| it))).collect()
    }

    /// The literal that a difference in binary, of `least` or more, leads to from `code`.
    fn below(&mut self, code: usize, least: u64) -> Result<usize> {
        let (start, mut difference) = (self.at, 0);
        let error = |what| Diagnostic::unlocated(format!("the gate at byte {start} {what}"));
        for shift in (0..35).step_by(7) {
            let byte = self.peek().ok_or_else(|| error("is cut off by the end of the file"))?;
            self.at += 1;
            difference |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                if (least..=code as u64).contains(&difference) {
                    return Ok(code - difference as usize);
                }
                break;
            }
        }
        Err(error("has an operand that does not come before it"))
    }

    /// Up to the comments, which begin with a lone `c`.
    fn symbols(&mut self, sizes: [usize; 7]) -> Result<FxHashMap<(u8, usize), String>> {
        let mut symbols = FxHashMap::default();
        loop {
            self.skip(|byte| byte.is_ascii_whitespace());
            let Some(letter) = self.peek() else { return Ok(symbols) };
            if letter == b'c' && !self.bytes.get(self.at + 1).is_some_and(u8::is_ascii_digit) {
                return Ok(symbols);
            }
            let Some(section) = b"ilobcjf".iter().position(|&known| known == letter) else {
                let error = self.expected("a symbol, or `c` before the comments");
                return Err(error.with_help("the header may count too few lines"));
            };
            self.at += 1;
            let (position, span) = self.number("the position of a symbol")?;
            if position >= sizes[section] {
                return Err(Diagnostic::at(
                    span,
                    "the symbol names nothing that the header counts",
                ));
            }
            let start = self.at;
            self.skip(|byte| byte != b'\n');
            let name = String::from_utf8_lossy(self.bytes[start..self.at].trim_ascii());
            if !name.is_empty() {
                symbols.insert((letter, position), name.into_owned());
            }
        }
    }
}
