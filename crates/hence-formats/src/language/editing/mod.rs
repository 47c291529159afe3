//! Reading and changing the text of written proofs, for the workbench.
//!
//! A change rewrites only the clauses that it is about, and keeps their comments. What the user types into a field
//! is parsed by itself first, so it cannot reach beyond that field. Nothing here is trusted: the result is a text.

mod diagram;
mod nodes;
mod splice;

use std::path::Path;

use hence_logic::{Diagnostic, FileId, Sources, Span};
use serde::{Deserialize, Serialize};

use super::parse::{self, Field};
use super::syntax::proof::{Item, Proof};
use super::syntax::{Declaration, Member};
use super::top::Top;
use super::{Result, imports, quote};
use crate::ReadOptions;
use diagram::Diagram;
pub use nodes::{EdgeText, NodeText};
use splice::Splices;

/// A model in the Hence language, parsed and no more. So it can be mended while it has mistakes of meaning.
pub struct Manuscript {
    sources: Sources,
    declarations: Vec<Declaration>,
    top: String,
}

/// A proof as it is written.
#[derive(Debug, Serialize)]
pub struct ProofText {
    pub property: String,
    pub method: String,
    pub using: Vec<String>,
    /// Each box comes before what is in it.
    pub nodes: Vec<NodeText>,
    /// All that its block has besides nodes with names.
    pub items: Vec<String>,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    /// Adds the property itself.
    State {
        formula: String,
        is_invariant: bool,
    },
    /// Removes the property itself.
    Withdraw,
    /// Starts a proof, or gives it another method. A block that does not suit that becomes a comment.
    Rule {
        method: String,
    },
    /// Leaves the property to the engines. The proof becomes a comment.
    Retract,
    Lemmas {
        using: Vec<String>,
    },
    /// Replaces one of the [items](ProofText::items), or adds one. With no text it is removed.
    Item {
        index: Option<usize>,
        text: String,
    },
    /// The script for a condition. An earlier one becomes a comment.
    Script {
        condition: String,
        lines: Vec<String>,
    },
    /// Replaces the node of this name, or adds one. With no node it is removed.
    Node {
        name: Option<String>,
        node: Option<NodeText>,
    },
    /// The node keeps the states where `by` is true, and a new one gets the rest. Both get all its edges,
    /// and edges to each other, except for the `dead` ones.
    Split {
        name: String,
        by: String,
        #[serde(skip)]
        dead: Vec<(String, String)>,
    },
}

/// A file as a change leaves it.
pub struct Changed {
    pub file: String,
    pub text: String,
    /// The proof alone, for an [`Addition`](super::Addition).
    pub proof: String,
}

impl Manuscript {
    /// Every text that is read goes into `sources`, also when reading fails. This needs a deep stack.
    pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<Self> {
        let declarations = imports::gather(path, &options.include_dirs, sources)?.all;
        let top = Top::find(&declarations, options.top.as_deref(), path)?.name.text.clone();
        Ok(Self { sources: sources.clone(), declarations, top })
    }

    fn top(&self) -> Top<'_> {
        Top::find(&self.declarations, Some(&self.top), Path::new("")).expect("it was found")
    }

    /// With those in each branch of an `if`.
    fn members(&self) -> Vec<&Member> {
        let (mut members, mut done) = (self.top().members, 0);
        while let Some(&member) = members.get(done) {
            if let Member::Conditional(it) = member {
                members.extend(it.then.iter().chain(&it.otherwise));
            }
            done += 1;
        }
        members
    }

    pub fn top_name(&self) -> &str {
        &self.top
    }

    pub fn systems(&self) -> Vec<String> {
        self.top().systems().map(|it| it.text.clone()).collect()
    }

    /// Each with its name, if it has one.
    pub fn axioms(&self) -> impl Iterator<Item = (Option<&str>, Span)> {
        self.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Axiom(name, term) => Some((name.as_ref().map(|it| &*it.text), term.span)),
            _ => None,
        })
    }

    pub fn proofs(&self) -> Vec<ProofText> {
        self.members().into_iter().filter_map(|it| self.proof_text(it)).collect()
    }

    fn proof_text(&self, member: &Member) -> Option<ProofText> {
        let (property, heading, using, items) = match member {
            Member::Proof(it) => (&it.property, it.heading, &it.using, &it.items[..]),
            Member::ModularProof(it) => (&it.property, it.heading, &it.using, &[][..]),
            _ => return None,
        };
        let text = |span| self.sources.text(span).to_owned();
        Some(ProofText {
            property: property.text.clone(),
            method: text(heading.method),
            using: using.iter().map(|it| it.text.clone()).collect(),
            nodes: nodes::flattened(items).iter().map(|it| it.text(&self.sources)).collect(),
            items: others(items).map(text).collect(),
            span: heading.whole,
        })
    }

    /// An error has no span.
    pub fn change(&self, property: &str, change: &Change) -> Result<Changed> {
        let members = self.members();
        let member = members.iter().copied().find(|member| member.proved() == Some(property));
        let (heading, proof) = match member {
            Some(Member::Proof(it)) => (it.heading, Some(it)),
            Some(Member::ModularProof(it)) => (it.heading, None),
            _ => return self.outside_proofs(property, change, &members),
        };
        let mut splices = Splices::new(&self.sources, heading.whole);
        let block = || proof.ok_or_else(|| Diagnostic::unlocated("a modular proof has no block"));
        match change {
            Change::State { .. } | Change::Withdraw => {
                return self.outside_proofs(property, change, &members);
            }
            Change::Retract => splices.comment_out(heading.whole),
            Change::Rule { method } => {
                let method = parse::field(Field::Method, method)?;
                let rest = Span { start: heading.using.end, ..heading.whole };
                let trial = format!("proof p by {method} {}", self.sources.text(rest));
                splices.replace(heading.method, method);
                if parse::field(Field::Member, &trial).is_err() {
                    splices.insert(rest.start as usize, ";");
                    splices.comment_out(rest);
                }
            }
            Change::Lemmas { using } => {
                let names = Vec::from_iter(using.iter().map(|it| lemma(it))).join(", ");
                let clause = if using.is_empty() { names } else { format!(" using {names}") };
                splices.rewrite(heading.using, clause);
            }
            Change::Item { index, text } => set_item(&mut splices, block()?, *index, text)?,
            Change::Script { condition, lines } => {
                set_script(&mut splices, block()?, condition, lines)?;
            }
            Change::Node { name, node } => {
                let mut diagram = Diagram::of(block()?, &self.sources)?;
                diagram.set(name.as_deref(), node.as_ref())?;
                diagram.write(&mut splices);
            }
            Change::Split { name, by, dead } => {
                let mut diagram = Diagram::of(block()?, &self.sources)?;
                diagram.split(name, by, dead)?;
                diagram.write(&mut splices);
            }
        }
        splices.finish()
    }

    /// A proof goes after its property if that is in the file itself, and all else at the end of the system.
    fn outside_proofs(
        &self,
        property: &str,
        change: &Change,
        members: &[&Member],
    ) -> Result<Changed> {
        let own = FileId::new(0);
        let stated = members.iter().find_map(|member| match member {
            Member::Invariant(name, term) | Member::Property(name, term)
                if name.text == property =>
            {
                Some(Span { end: term.span.end, ..name.span })
            }
            _ => None,
        });
        if stated.is_some() && matches!(change, Change::State { .. }) {
            return Err(Diagnostic::unlocated(format!("there is a property `{property}` already")));
        }
        let text = match change {
            Change::State { formula, is_invariant } => {
                let keyword = if *is_invariant { "invariant" } else { "property" };
                format!("{keyword} {}: {};", quote(property), parse::field(Field::Term, formula)?)
            }
            Change::Rule { method } => {
                format!("proof {} by {};", lemma(property), parse::field(Field::Method, method)?)
            }
            Change::Withdraw if let Some(stated) = stated => {
                let mut splices = Splices::new(&self.sources, stated);
                splices.remove(splices.member(stated));
                return splices.finish();
            }
            _ => return Err(Diagnostic::unlocated(format!("`{property}` has no written proof"))),
        };
        let system = self.declarations.iter().rev().find_map(|declaration| match declaration {
            Declaration::System(it) if it.name.text == self.top => Some(it.name.span),
            Declaration::Extension(name, _) if name.text == self.top => Some(name.span),
            _ => None,
        });
        let mut splices = Splices::new(&self.sources, Span::new(own, 0..0));
        match (stated.filter(|it| it.file == own), system.filter(|it| it.file == own)) {
            (Some(stated), _) => splices.add_after(splices.member(stated), &text),
            (None, Some(name)) => splices.add_to_block(splices.with_block(name), &text),
            (None, None) => {
                splices.append(&format!("extend {} {{\n  {text}\n}}", quote(&self.top)))
            }
        }
        splices.finish()
    }
}

/// The property of a part is named by its path, which needs no quotes.
fn lemma(name: &str) -> String {
    parse::field(Field::Property, name).ok().filter(|it| it == name).unwrap_or(quote(name).into())
}

fn others(items: &[(Item, Span)]) -> impl Iterator<Item = Span> {
    let is_named = |item: &Item| matches!(item, Item::Node(node) if !node.name.text.is_empty());
    items.iter().filter(move |it| !is_named(&it.0)).map(|it| it.1)
}

fn set_item(splices: &mut Splices, proof: &Proof, index: Option<usize>, text: &str) -> Result<()> {
    let missing = || Diagnostic::unlocated("the proof has no such item");
    let old = index.map(|it| others(&proof.items).nth(it).ok_or_else(missing)).transpose()?;
    let parsed = || parse::field(Field::Item(proof.method), &format!("{text}\n;"));
    match old {
        Some(old) if text.trim().is_empty() => splices.remove(old),
        Some(old) => splices.replace(old, parsed()?),
        None => splices.add_to_block(proof.heading.whole, &parsed()?),
    }
    Ok(())
}

fn set_script(
    splices: &mut Splices,
    proof: &Proof,
    condition: &str,
    lines: &[String],
) -> Result<()> {
    let is_plain = !condition.contains(['"', '\r', '\n']);
    let name = if is_plain { format!("\"{condition}\"") } else { quote(condition).into() };
    let steps = String::from_iter(lines.iter().map(|line| format!("{}{line}\n", splices.unit())));
    let show = parse::field(Field::Item(proof.method), &format!("show {name} {{\n{steps}}}"))?;
    for (item, span) in &proof.items {
        if matches!(item, Item::Show(it) if it.condition.as_deref() == Some(condition)) {
            splices.comment_out(*span);
        }
    }
    splices.add_to_block(proof.heading.whole, &show);
    Ok(())
}
