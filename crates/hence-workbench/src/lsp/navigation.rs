//! Hover, go to definition, and the outline.

use std::rc::Rc;

use hence_formats::outline::{Dialect, Import, Kind, Mention};
use lsp_types::*;

use super::Server;
use super::documents::Text;
use super::names::{Declared, Names};
use super::verdicts::{explained, fenced};

const MOST_FILES: usize = 200;
const MOST_LINES: usize = 12;
const LONGEST_LINE: usize = 200;

impl Text {
    fn mention(&self, at: usize) -> Option<&Mention> {
        let mentions = &self.outline.mentions;
        mentions.get(mentions.partition_point(|it| it.at.end < at)).filter(|it| it.at.start <= at)
    }
}

impl Server<'_> {
    fn imported(&self, importer: &Text, import: &Import) -> Option<Rc<Text>> {
        let mut folders = importer
            .path
            .parent()
            .into_iter()
            .chain(self.settings.flags.includes.iter().map(|it| &**it));
        folders.find_map(|folder| self.text(&folder.join(&import.path)))
    }

    /// A file that is included may use the names of those that include it.
    pub(super) fn names(&self, text: &Rc<Text>) -> Names {
        let readers = self
            .readers(&text.uri)
            .into_iter()
            .filter(|it| *it != text.uri && text.dialect == Dialect::Promela);
        let mut all = Vec::from_iter(
            [text.clone()].into_iter().chain(readers.map(|it| self.documents[&it].text.clone())),
        );
        let mut done = 0;
        while let Some(next) = all.get(done).cloned().filter(|_| done < MOST_FILES) {
            for found in next.outline.imports.iter().filter_map(|it| self.imported(&next, it)) {
                all.extend(all.iter().all(|it| it.path != found.path).then_some(found));
            }
            done += 1;
        }
        Names(all)
    }

    pub(super) fn definition(&self, place: &TextDocumentPositionParams) -> Option<Location> {
        let text = &self.documents.get(&place.text_document.uri)?.text;
        let at = text.lines.offset(place.position)?;
        if let Some(import) = text.outline.imports.iter().find(|it| it.at.contains(&at)) {
            return Some(Location::new(self.imported(text, import)?.uri.clone(), Range::default()));
        }
        let names = self.names(text);
        let Declared { text, symbol, .. } = names.resolve(text.mention(at)?)?;
        Some(Location::new(text.uri.clone(), text.lines.range(symbol.at.clone())))
    }

    pub(super) fn hover(&self, place: &TextDocumentPositionParams) -> Option<Hover> {
        let document = self.documents.get(&place.text_document.uri)?;
        let (text, names) = (&document.text, self.names(&document.text));
        let mention = text.mention(text.lines.offset(place.position)?)?;
        let declared = names.resolve(mention)?;
        let extent = declared.text.lines.range(declared.symbol.extent.clone());
        let findings = document.analysis.findings.iter().filter(|finding| {
            let start = finding
                .place
                .as_ref()
                .filter(|it| it.file == declared.text.path)
                .map(|it| it.range.start);
            declared.symbol.kind == Kind::Property
                && start.is_some_and(|it| (extent.start..=extent.end).contains(&it))
        });
        let value =
            Vec::from_iter([declaration(declared)].into_iter().chain(findings.map(explained)))
                .join("\n\n");
        let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
        Some(Hover { contents, range: Some(text.lines.range(mention.at.clone())) })
    }

    pub(super) fn outline(&self, uri: &Url) -> Option<DocumentSymbolResponse> {
        let text = &self.documents.get(uri)?.text;
        let symbols = &text.outline.symbols;
        let (mut children, mut roots) = (vec![Vec::new(); symbols.len()], Vec::new());
        for (index, symbol) in symbols
            .iter()
            .enumerate()
            .rev()
            .filter(|it| it.1.kind != Kind::Parameter && !it.1.name.trim().is_empty())
        {
            let (kind, detail) = kind(symbol.kind);
            #[expect(deprecated, reason = "the field must be given")]
            let entry = DocumentSymbol {
                name: symbol.name.clone(),
                detail: Some(detail.into()),
                kind,
                range: text.lines.range(symbol.extent.clone()),
                selection_range: text.lines.range(symbol.at.clone()),
                children: Some(children[index].drain(..).rev().collect()),
                tags: None,
                deprecated: None,
            };
            symbol.parent.map_or(&mut roots, |it| &mut children[it]).push(entry);
        }
        roots.reverse();
        Some(roots.into())
    }
}

/// Its first lines, with the comment above it.
fn declaration(Declared { text, symbol, .. }: Declared) -> String {
    let (language, sign) = match text.dialect {
        Dialect::Hence => ("hence", "//"),
        Dialect::Promela => ("promela", "//"),
        Dialect::Smv => ("smv", "--"),
    };
    let start = text.text[..symbol.extent.start].rfind('\n').map_or(0, |it| it + 1);
    let end = symbol.extent.end
        + text.text[symbol.extent.end..]
            .find(['\r', '\n'])
            .unwrap_or(text.text.len() - symbol.extent.end);
    let is_comment = |line: &&str| [sign, "/*"].iter().any(|it| line.trim_start().starts_with(it));
    let mut lines =
        Vec::from_iter(text.text[..start].lines().rev().take_while(is_comment).take(MOST_LINES));
    lines.reverse();
    let mut own = text.text[start..end].lines();
    lines.extend(own.by_ref().take(MOST_LINES));
    let indentation = &text.text[start..symbol.extent.start];
    let indentation = &indentation[..indentation.len() - indentation.trim_start().len()];
    let shown = |line: &str| {
        String::from_iter(line.strip_prefix(indentation).unwrap_or(line).chars().take(LONGEST_LINE))
    };
    let lines =
        Vec::from_iter(lines.into_iter().map(shown).chain(own.next().map(|_| "...".into())));
    fenced(language, &lines.join("\n"))
}

fn kind(kind: Kind) -> (SymbolKind, &'static str) {
    match kind {
        Kind::System => (SymbolKind::MODULE, "system"),
        Kind::Extension => (SymbolKind::MODULE, "extension"),
        Kind::Part => (SymbolKind::OBJECT, "part"),
        Kind::Process => (SymbolKind::CLASS, "process"),
        Kind::Action => (SymbolKind::METHOD, "action"),
        Kind::Label => (SymbolKind::KEY, "label"),
        Kind::Variable | Kind::Parameter => (SymbolKind::VARIABLE, "variable"),
        Kind::Constant => (SymbolKind::CONSTANT, "constant"),
        Kind::Function => (SymbolKind::FUNCTION, "definition"),
        Kind::Type => (SymbolKind::STRUCT, "type"),
        Kind::Member => (SymbolKind::ENUM_MEMBER, "value"),
        Kind::Property => (SymbolKind::PROPERTY, "property"),
        Kind::Proof => (SymbolKind::NAMESPACE, "proof"),
        Kind::Node => (SymbolKind::FIELD, "node"),
    }
}
