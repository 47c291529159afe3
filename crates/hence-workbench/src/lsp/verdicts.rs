//! Errors and verdicts, as diagnostics, inlay hints and code lenses.

use lsp_server::Request;
use lsp_types::notification::PublishDiagnostics;
use lsp_types::request::{CodeLensRefresh, InlayHintRefreshRequest, Request as _};
use lsp_types::*;

use super::analysis::Stage;
use super::documents::Document;
use super::{CHECK_COMMAND, Server};
use crate::jobs::protocol::{Finding, Place, Problem};

impl Document {
    fn own(&self, place: &Place) -> Option<Range> {
        (place.file == self.text.path).then_some(place.range)
    }

    /// Where its property is stated, if that is here.
    pub fn range_of(&self, finding: &Finding) -> Option<Range> {
        self.own(finding.place.as_ref()?)
    }

    /// One about another file stands where that is included, or else on the first line.
    fn diagnostic(
        &self,
        severity: DiagnosticSeverity,
        message: String,
        places: &[Place],
    ) -> Diagnostic {
        let own = places.iter().find_map(|it| self.own(it));
        let others =
            places.iter().filter(|it| own.is_none() || self.own(it) != own).filter_map(|place| {
                let location = Location::new(Url::from_file_path(&place.file).ok()?, place.range);
                let message = if *place == places[0] { "it is here" } else { "by way of this" };
                Some(DiagnosticRelatedInformation { location, message: message.into() })
            });
        let elsewhere = places.first().filter(|it| self.own(it).is_none()).map(|it| {
            format!(
                "{}:{}: ",
                it.file.file_name().unwrap_or_default().display(),
                it.range.start.line + 1
            )
        });
        Diagnostic {
            range: own.unwrap_or_default(),
            severity: Some(severity),
            source: Some("hence".into()),
            message: elsewhere.unwrap_or_default() + &message,
            related_information: Some(Vec::from_iter(others)).filter(|it| !it.is_empty()),
            ..Diagnostic::default()
        }
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let problems =
            self.analysis.problems.iter().map(|Problem { is_error, message, help, places }| {
                let severity =
                    if *is_error { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
                self.diagnostic(
                    severity,
                    Vec::from_iter([message].into_iter().chain(help).cloned()).join("\nhelp: "),
                    places,
                )
            });
        let findings = self.analysis.findings.iter().filter_map(
            |Finding { name, verdict, remark, place, failure, .. }| {
                let severity = match &**verdict {
                    "violated" => DiagnosticSeverity::ERROR,
                    "unknown" => DiagnosticSeverity::INFORMATION,
                    _ => return None,
                };
                let places = Vec::from_iter(failure.iter().chain(place).cloned());
                Some(self.diagnostic(severity, format!("`{name}` is {verdict}: {remark}"), &places))
            },
        );
        problems.chain(findings).collect()
    }
}

fn sign(finding: &Finding) -> String {
    let sign = match &*finding.verdict {
        "holds" => '✓',
        "violated" => '✗',
        _ => '?',
    };
    format!("{sign} {}", finding.verdict)
}

/// In Markdown, in which nothing of the model's can be more than text.
pub fn explained(finding: &Finding) -> String {
    let text = format!("{}: {}\n\n{}", finding.name, finding.remark, finding.text);
    format!("**{}**\n\n{}", sign(finding), fenced("text", &text))
}

pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    format!("{0}{language}\n{1}\n{0}", "`".repeat(longest.max(2) + 1), text.trim_end())
}

impl Server<'_> {
    pub(super) fn publish(&mut self, uri: &Url) {
        let document = &self.documents[uri];
        self.tell::<PublishDiagnostics>(PublishDiagnosticsParams::new(
            uri.clone(),
            document.diagnostics(),
            Some(document.version),
        ));
        let workspace = self.capabilities.workspace.clone().unwrap_or_default();
        let refreshes = [
            (
                InlayHintRefreshRequest::METHOD,
                workspace.inlay_hint.and_then(|it| it.refresh_support),
            ),
            (CodeLensRefresh::METHOD, workspace.code_lens.and_then(|it| it.refresh_support)),
        ];
        for (method, _) in refreshes.into_iter().filter(|it| it.1 == Some(true)) {
            let id = self.number().into();
            self.send(Request::new(id, method.into(), ()));
        }
    }

    /// At the end of the line on which a property ends.
    pub(super) fn hints(&self, uri: &Url, within: Range) -> Option<Vec<InlayHint>> {
        let document = self.documents.get(uri)?;
        let hints = document.analysis.findings.iter().filter_map(|finding| {
            let line = document.range_of(finding)?.end.line;
            let character =
                document.text.text.lines().nth(line as usize)?.encode_utf16().count() as u32;
            let tooltip = MarkupContent { kind: MarkupKind::Markdown, value: explained(finding) };
            (within.start.line..=within.end.line).contains(&line).then(|| InlayHint {
                position: Position::new(line, character),
                label: sign(finding).into(),
                tooltip: Some(tooltip.into()),
                padding_left: Some(true),
                padding_right: None,
                kind: None,
                text_edits: None,
                data: None,
            })
        });
        Some(hints.collect())
    }

    /// The first line has the command, and the verdicts of the properties that have no place in the file.
    pub(super) fn lenses(&self, uri: &Url) -> Option<Vec<CodeLens>> {
        let document = self.documents.get(uri).filter(|it| !it.analysis.properties.is_empty())?;
        let lens = |range, title| {
            let command =
                Command::new(title, CHECK_COMMAND.into(), Some(vec![uri.as_str().into()]));
            CodeLens { range, command: Some(command), data: None }
        };
        let title =
            if document.analysis.stage == Stage::Checking { "Checking…" } else { "Check" };
        let verdicts =
            document.analysis.findings.iter().map(|finding| match document.range_of(finding) {
                Some(range) => lens(
                    Range::new(range.start, range.start),
                    format!("{}: {}", sign(finding), finding.remark),
                ),
                None => lens(Range::default(), format!("{}: {}", sign(finding), finding.name)),
            });
        Some([lens(Range::default(), title.into())].into_iter().chain(verdicts).collect())
    }
}
