//! Numbers and strings (IEEE 1800, 5.7 to 5.9).

use hence_logic::Span;
use hence_logic::fol::{RBig, UBig};

use super::Cursor;
use crate::verilog::lexer::Kind;
use crate::verilog::syntax::{Literal, TermKind, exponent_of_time};
use crate::verilog::{Result, limits, power_of_ten, refuse};

impl Cursor<'_> {
    pub(super) fn literal(&mut self) -> Result<TermKind> {
        let token = self.advance()?;
        let (text, span) = (token.text.replace(['_', ' ', '\t'], "").to_lowercase(), token.span);
        Ok(match token.kind {
            Kind::Decimal if self.peek(0).is_some_and(|it| it.kind == Kind::Based) => {
                let size = text.parse().unwrap_or(usize::MAX);
                limits::WIDTH.check(size, span)?;
                if size == 0 {
                    return refuse(span, "a number needs at least one bit");
                }
                TermKind::Literal(self.based(Some(size))?)
            }
            Kind::Decimal => TermKind::Literal(number(&text, 10, None, true, span)?),
            Kind::Based => {
                self.at -= 1;
                TermKind::Literal(self.based(None)?)
            }
            Kind::Fill => TermKind::Fill(number(&text[1..], 2, Some(1), false, span)?),
            Kind::Real => {
                real(&text).map_or_else(|| refuse(span, "this number is out of range"), Ok)?
            }
            _ => TermKind::Literal(string(&token.text[1..token.text.len() - 1], span)?),
        })
    }

    fn based(&mut self, size: Option<usize>) -> Result<Literal> {
        let token = self.advance()?;
        let text = token.text.to_lowercase();
        let (is_signed, text) = (text.starts_with("'s"), text[1..].trim_start_matches('s'));
        let digits =
            if text.len() > 1 { text[1..].into() } else { self.advance()?.text.to_lowercase() };
        let radix = [("b", 2), ("o", 8), ("d", 10)]
            .iter()
            .find(|it| text.starts_with(it.0))
            .map_or(16, |it| it.1);
        number(&digits.replace(['_', ' ', '\t'], ""), radix, size, is_signed, token.span)
    }
}

fn number(
    digits: &str,
    radix: u32,
    size: Option<usize>,
    is_signed: bool,
    span: Span,
) -> Result<Literal> {
    let is_unknown = |digit| "xz?".contains(digit);
    let is_decimal = radix == 10 && !digits.contains(is_unknown);
    let radix = if radix == 10 && !is_decimal { 2 } else { radix };
    let full = char::from_digit(radix - 1, radix).expect("it is below the radix");
    let read = |digit: &dyn Fn(char) -> char| {
        UBig::from_str_radix(&String::from_iter(digits.chars().map(digit)), radix)
            .or_else(|_| refuse(span, "this is no number"))
    };
    let mut value = read(&|it| {
        if it == 'x' {
            '0'
        } else if is_unknown(it) {
            full
        } else {
            it
        }
    })?;
    let mut unknown = read(&|it| if is_unknown(it) { full } else { '0' })?;
    let length = |it: &UBig| if it.is_zero() { 0 } else { format!("{it:b}").len() };
    // A large decimal keeps its sign, as in Icarus and Yosys.
    let needed = length(&(&value | &unknown)) + usize::from(is_decimal && is_signed);
    let (width, ones) = (size.unwrap_or(needed.max(32)), |count: usize| (UBig::ONE << count) - 1u8);
    limits::WIDTH.check(width, span)?;
    if digits.starts_with(is_unknown) {
        let above = ones(width) << length(&unknown);
        value |= if digits.starts_with('x') { UBig::ZERO } else { above.clone() };
        unknown |= above;
    }
    let (value, unknown) = (value & ones(width), unknown & ones(width));
    Ok(Literal { value, unknown, width: width as u32, is_signed, is_sized: size.is_some() })
}

fn real(text: &str) -> Option<TermKind> {
    let number = text.trim_end_matches(['m', 'u', 'n', 'p', 'f', 's']);
    let (digits, exponent) = number.split_once('e').unwrap_or((number, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent =
        i32::from(exponent.parse::<i8>().ok()?) - i32::from(u8::try_from(fraction.len()).ok()?);
    let value = RBig::from(format!("{whole}{fraction}").parse::<UBig>().ok()?);
    Some(TermKind::Real(value * power_of_ten(exponent), exponent_of_time(&text[number.len()..])))
}

fn string(text: &str, span: Span) -> Result<Literal> {
    let (mut bytes, mut rest) = (Vec::new(), text.bytes().peekable());
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let radix = if rest.next_if_eq(&b'x').is_some() { 16 } else { 8 };
        let digit = |it: &u8| char::from(*it).to_digit(radix);
        let digits = std::iter::from_fn(|| digit(&rest.next_if(|it| digit(it).is_some())?));
        let code = digits.take(if radix == 8 { 3 } else { 2 }).reduce(|all, it| all * radix + it);
        bytes.extend(code.map(|it| it as u8).or_else(|| {
            match rest.next()? {
                b'\r' => rest.next_if_eq(&b'\n').and(None),
                b'\n' => None,
                other => Some(
                    b"a\x07t\tn\nv\x0bf\x0c"
                        .chunks(2)
                        .find(|it| it[0] == other)
                        .map_or(other, |it| it[1]),
                ),
            }
        }));
    }
    let width = 8 * bytes.len().max(1);
    limits::WIDTH.check(width, span)?;
    let (value, unknown) = (UBig::from_be_bytes(&bytes), UBig::ZERO);
    Ok(Literal { value, unknown, width: width as u32, is_signed: false, is_sized: true })
}
