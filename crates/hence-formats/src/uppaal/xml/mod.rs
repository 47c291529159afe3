//! The XML form of a model.

mod text;
mod tree;

use hence_logic::{Diagnostic, FileId, Span};
use hence_model::automata::Pace;
use roxmltree::Node;

use super::Parsed;
use super::document::{Document, Edge, Item, Location, Template};
use super::parse::Label;
use super::queries::Written;
use crate::timed::build::Builder;
use crate::timed::parse::{Cursor, Logic};
use crate::timed::syntax::Name;
use crate::timed::{Dialect, Result, error, unsupported};
use text::Text;

/// The elements and the kinds of labels that only the editor, a simulation or a test generator uses.
const IGNORED: [&str; 8] = [
    "nail",
    "option",
    "comments",
    "exponentialrate",
    "probability",
    "testcode",
    "testcodeEnter",
    "testcodeExit",
];

struct Reader<'a> {
    text: &'a str,
    file: FileId,
    /// Where `text` stands in the file.
    start: usize,
    builder: &'a mut Builder,
}

/// `builder` takes the warnings.
pub fn parse(whole: &str, file: FileId, builder: &mut Builder) -> Result<Parsed> {
    let start = whole.find('<').unwrap_or(0);
    let text = whole[start..].trim_end_matches(|c: char| c.is_whitespace() || c.is_control());
    let tree = tree::parse(text, file, start)?;
    let (mut reader, root) = (Reader { text, file, start, builder }, tree.root_element());
    if !root.has_tag_name("nta") {
        return error(reader.tag(root), "expected `<nta>`, the root of a UPPAAL model");
    }
    let queries = (root.children().filter(|it| it.has_tag_name("queries")))
        .flat_map(|all| all.children().filter(|it| it.has_tag_name("query")))
        .flat_map(|query| query.children().filter(|it| it.has_tag_name("formula")))
        .filter_map(|formula| {
            let text = reader.text(formula);
            match text.tokens() {
                Ok(tokens) => Written::new(&tokens),
                Err(refusal) => Some(Written::unreadable(text.span, refusal)),
            }
        })
        .collect();
    Ok(Parsed { document: reader.model(root), queries })
}

/// The kind of a label, or else the name of the element.
fn role<'a>(node: Node<'a, '_>) -> &'a str {
    let name = node.tag_name().name();
    node.attribute("kind").filter(|_| name == "label").unwrap_or(name)
}

fn elements<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(Node::is_element)
}

impl Reader<'_> {
    fn span(&self, bytes: std::ops::Range<usize>) -> Span {
        Span::new(self.file, self.start + bytes.start..self.start + bytes.end)
    }

    /// The tag that opens an element.
    fn tag(&self, node: Node) -> Span {
        let start = node.range().start;
        self.span(start..start + text::tag_length(&self.text[start..]).unwrap_or(0))
    }

    fn text(&self, node: Node) -> Text {
        Text::of(node, &self.text[node.range()], self.span(node.range()))
    }

    /// Applies `rule` to the whole text of an element, unless that is empty.
    fn read<T>(
        &self,
        node: Node,
        rule: impl FnOnce(&mut Cursor) -> Result<T>,
    ) -> Result<Option<T>> {
        if let Some(inner) = elements(node).next() {
            return error(self.tag(inner), "expected text, found an element");
        }
        let text = self.text(node);
        let tokens = text.tokens()?;
        let mut cursor = Cursor::new(&tokens, text.span, Dialect::Uppaal, Logic::Model);
        let result = (!cursor.is_done()).then(|| rule(&mut cursor)).transpose()?;
        cursor.finish()?;
        Ok(result)
    }

    fn attribute(&self, node: Node, key: &str) -> Result<Name> {
        let span = self.tag(node);
        match node.attribute(key) {
            Some(value) => Ok(Name { text: value.into(), span }),
            None => error(span, format!("this element needs the attribute `{key}`")),
        }
    }

    fn child<'a, 'i>(&self, node: Node<'a, 'i>, name: &str) -> Result<Node<'a, 'i>> {
        let mut found = elements(node).filter(|it| it.has_tag_name(name));
        match (found.next(), found.next()) {
            (Some(child), None) => Ok(child),
            _ => error(self.tag(node), format!("this element needs one `<{name}>`")),
        }
    }

    fn pass_over(&mut self, node: Node) {
        if !IGNORED.contains(&role(node)) {
            let message = format!("`{}` is unknown here, and is ignored", role(node));
            self.builder.warn(Diagnostic::at(self.tag(node), message));
        }
    }

    fn model(&mut self, root: Node) -> Result<Document> {
        let mut document = Document::default();
        for node in elements(root) {
            match role(node) {
                "imports" | "declaration" | "instantiation" | "system" => {
                    self.read(node, |cursor| document.globals(cursor))?;
                }
                "template" => {
                    let template = self.template(node, &mut document)?;
                    document.items.push(Item::Template(template));
                }
                "lsc" => return unsupported(self.tag(node), "live sequence charts"),
                "queries" => {}
                _ => self.pass_over(node),
            }
        }
        if document.system.is_empty() {
            return error(self.tag(root), "the model has no `system` line");
        }
        Ok(document)
    }

    fn template(&mut self, element: Node, document: &mut Document) -> Result<Template> {
        let Some(name) = self.read(self.child(element, "name")?, |cursor| cursor.name())? else {
            return error(self.tag(element), "this template has no name");
        };
        let mut template = Template::new(name);
        for node in elements(element) {
            match role(node) {
                "name" => {}
                "parameter" => {
                    let parameters = self.read(node, |cursor| document.parameters(cursor))?;
                    template.parameters.extend(parameters.unwrap_or_default());
                }
                "declaration" => {
                    self.read(node, |cursor| {
                        while !cursor.is_done() {
                            if !cursor.eat(";") {
                                template.definitions.push(document.definition(cursor)?);
                            }
                        }
                        Ok(())
                    })?;
                }
                "location" => template.locations.push(self.location(node, document)?),
                "branchpoint" => template.branch_point = Some(self.tag(node)),
                "init" if template.initial.is_some() => {
                    return error(self.tag(node), "a template has only one initial location");
                }
                "init" => template.initial = Some(self.attribute(node, "ref")?),
                "transition" => template.edges.push(self.edge(node, document)?),
                _ => self.pass_over(node),
            }
        }
        Ok(template)
    }

    fn location(&mut self, element: Node, document: &mut Document) -> Result<Location> {
        let id = self.attribute(element, "id")?;
        let name = Name { text: format!("_{}", id.text).into(), span: id.span };
        let mut location = Location { id, name, pace: Pace::Free, invariant: None };
        for node in elements(element) {
            match role(node) {
                "name" => {
                    location.name =
                        self.read(node, |cursor| cursor.name())?.unwrap_or(location.name);
                }
                "invariant" => {
                    self.read(node, |cursor| document.condition(cursor, &mut location.invariant))?;
                }
                "urgent" => location.pace = location.pace.max(Pace::Urgent),
                "committed" => location.pace = Pace::Committed,
                _ => self.pass_over(node),
            }
        }
        Ok(location)
    }

    fn edge(&mut self, element: Node, document: &mut Document) -> Result<Edge> {
        let end = |name| self.attribute(self.child(element, name)?, "ref");
        let mut edge = Edge::new(end("source")?, end("target")?, self.tag(element));
        for node in elements(element) {
            let label = match role(node) {
                "source" | "target" => continue,
                "select" => Label::Select,
                "guard" => Label::Guard,
                "synchronisation" => Label::Sync,
                "assignment" => Label::Update,
                _ => {
                    self.pass_over(node);
                    continue;
                }
            };
            self.read(node, |cursor| document.label(cursor, label, &mut edge))?;
        }
        Ok(edge)
    }
}
