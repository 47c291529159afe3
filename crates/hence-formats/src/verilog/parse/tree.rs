//! The tree of `sv-parser`, whose nodes are named after the rules of IEEE 1800, annex A.

use std::collections::HashMap;
use std::ops::Range;

use hence_logic::Diagnostic;
use sv_parser::{Defines, Error, NodeEvent, RefNode, parse_sv_str};

use super::Text;
use crate::verilog::lexer::{Gap, Kind, Token};
use crate::verilog::{Result, unsupported};

/// A cursor reads these, so their insides are not kept.
const PHRASES: [&str; 8] = [
    "Expression",
    "ConstantExpression",
    "CondPredicate",
    "OpenRangeList",
    "DataDeclaration",
    "NetDeclaration",
    "Identifier",
    "EventExpression",
];

pub struct Node {
    pub kind: String,
    pub tokens: Range<usize>,
    pub children: Vec<Node>,
}

impl Node {
    /// The outermost nodes of these kinds under this one.
    pub fn nearest(&self, kinds: &[&str]) -> Vec<&Self> {
        let within = |child: &'_ Self| -> bool { kinds.contains(&&*child.kind) };
        self.children
            .iter()
            .flat_map(|it| if within(it) { vec![it] } else { it.nearest(kinds) })
            .collect()
    }

    /// The one that the grammar promises.
    pub fn part(&self, kind: &str) -> &Self {
        self.nearest(&[kind]).first().unwrap_or_else(|| panic!("a {} has a {kind}", self.kind))
    }
}

pub(super) fn parse(text: &Text) -> Result<Node> {
    let (line, starts) = written(&text.tokens)?;
    let token_at =
        |offset: usize| starts[starts.partition_point(|it| it.0 <= offset).saturating_sub(1)].1;
    let (defines, folders): (Defines, [&str; 0]) = (HashMap::new(), []);
    let (tree, _) = parse_sv_str(&line, "", &defines, &folders, true, false).map_err(|error| {
        let at = match error {
            Error::Parse(Some((_, offset))) | Error::Preprocess(Some((_, offset))) => {
                token_at(offset)
            }
            _ => text.tokens.len(),
        };
        match text.tokens.get(at) {
            Some(token) => {
                Diagnostic::at(token.span, format!("syntax error at or before `{}`", token.text))
            }
            None => Diagnostic {
                span: text.tokens.last().map(|it| it.span),
                ..Diagnostic::unlocated("the file ends too early")
            },
        }
    })?;

    let empty = |kind| Node { kind, tokens: 0..0, children: Vec::new() };
    // `inside` counts the levels below a phrase, and `blank` those below white space.
    let (mut open, mut inside, mut blank) = (vec![empty(String::new())], 0, 0);
    for event in tree.into_iter().event() {
        let top = open.last_mut().expect("the root stays open");
        match event {
            NodeEvent::Enter(RefNode::WhiteSpace(_)) => blank += 1,
            NodeEvent::Leave(RefNode::WhiteSpace(_)) => blank -= 1,
            _ if blank > 0 => {}
            NodeEvent::Enter(RefNode::Locate(it)) if it.len > 0 => {
                top.cover(token_at(it.offset)..token_at(it.offset + it.len - 1) + 1);
            }
            NodeEvent::Enter(RefNode::Locate(_)) | NodeEvent::Leave(RefNode::Locate(_)) => {}
            NodeEvent::Enter(_) if inside > 0 || PHRASES.contains(&&*top.kind) => inside += 1,
            NodeEvent::Enter(node) => open.push(empty(node.to_string())),
            NodeEvent::Leave(_) if inside > 0 => inside -= 1,
            NodeEvent::Leave(_) => {
                let (done, parent) = (
                    open.pop().expect("it was entered"),
                    open.last_mut().expect("the root stays open"),
                );
                if !done.tokens.is_empty() {
                    parent.cover(done.tokens.clone());
                    parent.children.push(done);
                }
            }
        }
    }
    Ok(open.swap_remove(0))
}

impl Node {
    fn cover(&mut self, tokens: Range<usize>) {
        self.tokens = if self.tokens.is_empty() { tokens } else { self.tokens.start..tokens.end };
    }
}

/// The text for the grammar, and where each token starts in it. Properties and the initial values of ports are left out, since
/// `sv-parser` refuses some that are legal.
fn written(tokens: &[Token]) -> Result<(String, Vec<(usize, usize)>)> {
    let (mut line, mut starts, mut at) = (String::new(), vec![(0, 0)], 0);
    let (mut depth, mut is_output) = (0, false);
    while let Some(token) = tokens.get(at) {
        depth += token.bracket();
        is_output = depth == 0 && token.is("output") || is_output && !token.is(";");
        if is_output && depth == 0 && token.is("=") {
            at += tokens[at..].iter().take_while(|it| !it.is(";")).count();
            continue;
        }
        let is_glued =
            token.gap == Gap::None && at > 0 && !(is_wordy(token) && is_wordy(&tokens[at - 1]));
        line.push_str(if is_glued { "" } else { " " });
        starts.push((line.len(), at));
        // Its preprocessor would move the text after a string or an escaped name.
        line.push_str(match token.kind {
            Kind::Text if at > 0 && tokens[at - 1].is_any(&["import", "export"]) => {
                return Err(unsupported(token.span, "the DPI"));
            }
            Kind::Text => "0 ",
            Kind::Escaped => " x ",
            _ if token.is("restrict") => "assume",
            _ => &token.text,
        });
        if let Some(length) = long_value_after(tokens, at) {
            for (filler, token) in [(" 0 +", at + 1), (" 0", at + length)] {
                starts.push((line.len() + 1, token));
                line.push_str(filler);
            }
            at += 1 + length;
            continue;
        }
        let (skipped, filler) = property_after(tokens, at).unwrap_or((0, ""));
        line.push_str(filler);
        at += 1 + skipped;
    }
    starts.push((line.len(), tokens.len()));
    Ok((line + " ", starts))
}

/// Two of these must stay apart, though a macro has brought them together.
fn is_wordy(token: &Token) -> bool {
    matches!(token.kind, Kind::Word | Kind::System | Kind::Decimal | Kind::Real)
}

/// How many tokens after this one are the value of an assignment, if it is a long chain of operators. The grammar would take
/// time in the square of that, and a cursor reads the value anyway.
fn long_value_after(tokens: &[Token], at: usize) -> Option<usize> {
    const LONG: usize = 200;
    let rest = &tokens[at + 1..];
    if !tokens[at].is_any(&["=", "<="]) || rest.first()?.is_any(&["#", "@", "repeat"]) {
        return None;
    }
    let (mut depth, mut outermost, mut choices) = (0, 0, 0);
    let length = rest.iter().position(|it| {
        depth += it.bracket();
        if depth == 0 {
            outermost += 1;
            choices += isize::from(it.is("?")) - isize::from(it.is(":"));
        }
        depth < 0 || choices < 0 || depth == 0 && it.is_any(&[";", ","])
    })?;
    (outermost > LONG).then_some(length)
}

/// How many tokens after this one belong to a property, and what stands in for them.
fn property_after(tokens: &[Token], at: usize) -> Option<(usize, &'static str)> {
    let is_keyword = |at: usize| tokens[at].is_any(&["property", "sequence"]);
    let rest = tokens[at + 1..].iter();
    if at == 0 || !is_keyword(at - 1) {
        return None;
    }
    if tokens[at].is("(") {
        let mut depth = 1;
        let length = rest.take_while(|it| {
            depth += it.bracket();
            depth > 0
        });
        return Some((length.count(), "1"));
    }
    Some((
        rest.take_while(|it| !it.is_any(&["endproperty", "endsequence", "endmodule"])).count(),
        "; 1;",
    ))
}
