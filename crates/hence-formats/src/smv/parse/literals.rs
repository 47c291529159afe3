//! The values of numbers.

use hence_logic::Diagnostic;
use hence_logic::fol::{IBig, RBig};

use crate::smv::lexer::Token;
use crate::smv::syntax::Kind;
use crate::smv::{Result, limits};

pub fn integer(digits: &str) -> IBig {
    digits.parse().expect("the lexer saw digits")
}

/// `1.5`, `15e-1` or `f'3/2`.
pub fn real(Token { text, span, .. }: Token) -> Result<RBig> {
    if let Some((above, below)) = text.split_once('/') {
        let (above, below) = (RBig::from(integer(&above[2..])), RBig::from(integer(below)));
        let complaint = || Diagnostic::at(span, "the denominator is 0");
        return if below.is_zero() { Err(complaint()) } else { Ok(above / below) };
    }
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let size = exponent.trim_start_matches('-').parse().unwrap_or(usize::MAX);
    limits::DIGITS.check(size, span)?;
    let power = |exponent| RBig::from(IBig::from(10).pow(exponent));
    let value = RBig::from(integer(&format!("{whole}{fraction}"))) / power(fraction.len());
    Ok(if exponent.starts_with('-') { value / power(size) } else { value * power(size) })
}

/// Such as `0sd8_100`: a sign, a base, a width and digits.
pub fn word<'a>(Token { text, span, .. }: Token) -> Result<Kind<'a>> {
    let error = |message: &str| Diagnostic::at(span, message);
    let is_signed = text.starts_with("0s");
    let (base, rest) = text[1..].trim_start_matches(['u', 's']).split_at(1);
    let (width, digits) = rest.split_once('_').expect("the lexer saw `_`");
    let digits = digits.replace('_', "");
    let radix: u32 = match base {
        "b" | "B" => 2,
        "o" | "O" => 8,
        "d" | "D" => 10,
        _ => 16,
    };
    let value = IBig::from_str_radix(&digits, radix)
        .map_err(|_| error(&format!("these are no digits in base {radix}")))?;
    let width = match width {
        "" if radix == 10 => return Err(error("a decimal word needs a width, as in `0ud8_1`")),
        "" => digits.len() * radix.ilog2() as usize,
        _ => width.parse().unwrap_or(usize::MAX),
    };
    limits::WIDTH.check(width, span)?;
    if width == 0 {
        return Err(error("a word has at least one bit"));
    }
    // The least signed word is written as the negation of one that is just too large.
    let end = match is_signed && radix == 10 {
        true => (IBig::ONE << (width - 1)) + 1u8,
        false => IBig::ONE << width,
    };
    if value >= end {
        return Err(error("the value does not fit in the width of the word"));
    }
    Ok(Kind::Word { value, width: width as u32, is_signed })
}
