//! What must be done to the tokens before the grammar sees them.

use hence_logic::Sources;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Text;
use crate::verilog::lexer::{Gap, Kind, Token};
use crate::verilog::preprocess::Unit;
use crate::verilog::syntax::Freedom;
use crate::verilog::{Result, limits, refuse};

/// Keywords of SystemVerilog that older designs have as names.
pub const NEW_KEYWORDS: &str = "alias before bind bins bit break byte class const constraint context continue cover \
    cross dist do expect final global inside int join_any let local logic new null packed priority program \
    property rand ref return sequence soft solve static string strong tagged this type union unique until var \
    virtual void weak with within";

/// Takes out attributes and `rand`, which only Yosys allows in a module.
pub(super) fn run(unit: Unit, is_old: bool, sources: &Sources) -> Result<Text<'_>> {
    let Unit { tokens: all, mut settings } = unit;
    let (mut tokens, mut freedoms) = (Vec::<Token>::new(), FxHashMap::default());
    let names = if is_old { keywords_as_names(&all) } else { FxHashSet::default() };
    let (mut at, mut depth, mut chain, mut places) = (0, 0, 0, Vec::new());
    while let Some(token) = all.get(at) {
        places.resize(at + 1, tokens.len());
        let (rest, is_name) = (&all[at + 1..], names.contains(&*token.text));
        if let [star, next, ..] = rest
            && token.is("(")
            && star.is("*")
            && star.gap == Gap::None
            && !next.is(")")
        {
            let Some(length) = rest.windows(2).position(|it| it[0].is("*") && it[1].is(")")) else {
                return refuse(token.span, "this attribute is never closed");
            };
            freedoms.extend(freedom(&rest[..length])?.map(|it| (tokens.len(), it)));
            at += length + 3;
        } else if token.is("rand") && !is_name {
            let is_constant = rest.first().is_some_and(|it| it.is("const"));
            freedoms.insert(
                tokens.len(),
                if is_constant { Freedom::Constant } else { Freedom::Sequence },
            );
            at += 1 + usize::from(is_constant);
        } else {
            let opens = token.is_any(&["begin", "case", "casez", "casex"]);
            depth += token.bracket() + isize::from(opens)
                - isize::from(token.is_any(&["end", "endcase"]));
            limits::BRACKETS.check(depth.max(0) as usize, token.span)?;
            // A phrase nests once for each of its operators.
            chain = if token.is_any(&[";", ","]) { 0 } else { chain + 1 };
            limits::NESTING.check(chain / 4, token.span)?;
            let is_apart = places.len() > 1 && places[at - 1] == tokens.len();
            let gap = if is_apart { token.gap.max(Gap::Space) } else { token.gap };
            tokens.push(Token {
                kind: if is_name { Kind::Escaped } else { token.kind },
                gap,
                ..token.clone()
            });
            at += 1;
        }
    }
    settings.iter_mut().for_each(|it| it.0 = places.get(it.0).copied().unwrap_or(tokens.len()));
    Ok(Text { tokens, freedoms, settings, edits: Default::default(), sources })
}

fn freedom(attributes: &[Token]) -> Result<Option<Freedom>> {
    let mut found = None;
    for attribute in attributes.get(1..).unwrap_or_default().split(|it| it.is(",")) {
        match attribute {
            [_, _, value] if value.is("0") => {}
            [name, ..] if name.is("anyconst") => found = Some(Freedom::Constant),
            [name, ..] if name.is("anyseq") => found = Some(Freedom::Sequence),
            [name, ..] if name.is("gclk") => found = Some(Freedom::GlobalClock),
            [name, ..] if name.is_any(&["allconst", "allseq"]) => {
                return refuse(name.span, format!("`{}` is not supported", name.text));
            }
            _ => {}
        }
    }
    Ok(found)
}

/// Those that stand somewhere where only a name can.
fn keywords_as_names(tokens: &[Token]) -> FxHashSet<&str> {
    let keywords = FxHashSet::from_iter(NEW_KEYWORDS.split_whitespace());
    let is_name = |three: &&[Token]| {
        let [before, word, after] = three else { return false };
        let is_declared = before.is_any(&["reg", "wire", "input", "output", "integer", "]", ","])
            && after.is_any(&[";", ",", ")"]);
        keywords.contains(&*word.text)
            && (before.is(".") || after.is_any(&["=", "<="]) || is_declared)
    };
    tokens.windows(3).filter(is_name).map(|it| &*it[1].text).collect()
}
