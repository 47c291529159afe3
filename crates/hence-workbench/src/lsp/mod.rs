//! `hence lsp`. See `docs/editors.md`.
//!
//! Each change has the model loaded again, for its errors. Opening and saving have it checked, too. Names are
//! looked up in outlines, which need no worker.

mod analysis;
mod documents;
mod names;
mod navigation;
mod verdicts;

use std::collections::BTreeMap;
use std::error::Error;

use crossbeam_channel::{Sender, select, unbounded};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::jobs::Workers;
use crate::jobs::protocol::Flags;
use analysis::Answer;
use documents::Document;

/// Its argument is the URI of a document.
const CHECK_COMMAND: &str = "hence.check";
const USUAL_TIMEOUT: f64 = 10.0;

/// The `initializationOptions`, and the section `hence` of the settings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    #[serde(rename = "checkOnSave")]
    check_on_save: Option<bool>,
    #[serde(flatten)]
    flags: Flags,
}

struct Server<'a> {
    editor: &'a Sender<Message>,
    capabilities: ClientCapabilities,
    settings: Settings,
    documents: BTreeMap<Url, Document>,
    workers: Workers,
    answers: Sender<Answer>,
    /// Gives each job, and each request to the editor, a number.
    count: i32,
}

/// Serves the editor on standard input and output. Returns whether that has asked for a shutdown.
pub fn lsp() -> Result<bool, Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (id, parameters) = connection.initialize_start()?;
    let InitializeParams { capabilities, initialization_options, .. } =
        serde_json::from_value(parameters)?;
    let info = json!({"name": "hence", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": offered(), "serverInfo": info}))?;
    let ((answers, answered), workers) = (unbounded(), Workers::new(None, None)?);
    let (editor, settings, documents) = (&connection.sender, Settings::default(), BTreeMap::new());
    let mut server =
        Server { editor, capabilities, settings, documents, workers, answers, count: 0 };
    server.configure(initialization_options.unwrap_or_default());
    let mut is_shut_down = false;
    loop {
        select! {
            recv(answered) -> answer => server.receive(answer?),
            recv(connection.receiver) -> message => match message {
                Ok(Message::Request(request)) if request.method == asked::Shutdown::METHOD => {
                    is_shut_down = true;
                    server.documents.clear();
                    server.send(Response::new_ok(request.id, ()));
                }
                Ok(Message::Request(request)) => server.respond(request),
                Ok(Message::Notification(it)) if it.method != told::Exit::METHOD => _ = server.notice(it),
                Ok(Message::Response(_)) => {}
                _ => break,
            },
        }
    }
    drop(server);
    drop(connection);
    Ok(threads.join().map(|()| is_shut_down)?)
}

fn offered() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![CHECK_COMMAND.into()],
            ..Default::default()
        }),
        ..Default::default()
    }
}

impl Server<'_> {
    fn send(&self, message: impl Into<Message>) {
        // An editor that has gone ends the loop.
        let _ = self.editor.send(message.into());
    }

    fn tell<N: told::Notification>(&self, parameters: N::Params) {
        self.send(Notification::new(N::METHOD.into(), parameters));
    }

    fn number(&mut self) -> i32 {
        self.count += 1;
        self.count
    }

    fn configure(&mut self, settings: Value) {
        match serde_json::from_value::<Option<Settings>>(settings) {
            Ok(None) => {}
            Ok(Some(settings)) => self.settings = settings,
            Err(cause) => {
                let message = format!("the settings of Hence are not used: {cause}");
                self.tell::<told::ShowMessage>(ShowMessageParams {
                    typ: MessageType::ERROR,
                    message,
                });
            }
        }
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        fn with<R: asked::Request>(
            parameters: Value,
            answer: impl FnOnce(R::Params) -> R::Result,
        ) -> serde_json::Result<Value> {
            serde_json::to_value(answer(serde_json::from_value(parameters)?))
        }
        let result = match &*method {
            asked::HoverRequest::METHOD => with::<asked::HoverRequest>(params, |it| {
                self.hover(&it.text_document_position_params)
            }),
            asked::GotoDefinition::METHOD => with::<asked::GotoDefinition>(params, |it| {
                self.definition(&it.text_document_position_params).map(Into::into)
            }),
            asked::DocumentSymbolRequest::METHOD => {
                with::<asked::DocumentSymbolRequest>(params, |it| {
                    self.outline(&it.text_document.uri)
                })
            }
            asked::InlayHintRequest::METHOD => with::<asked::InlayHintRequest>(params, |it| {
                self.hints(&it.text_document.uri, it.range)
            }),
            asked::CodeLensRequest::METHOD => {
                with::<asked::CodeLensRequest>(params, |it| self.lenses(&it.text_document.uri))
            }
            asked::ExecuteCommand::METHOD => with::<asked::ExecuteCommand>(params, |it| {
                let uris = it.arguments.iter().filter_map(|it| it.as_str()?.parse().ok());
                uris.for_each(|uri| self.analyse(&uri, true));
                None
            }),
            _ => {
                return self.send(Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("`{method}` is not supported"),
                ));
            }
        };
        self.send(match result {
            Ok(result) => Response::new_ok(id, result),
            Err(cause) => Response::new_err(id, ErrorCode::InvalidParams as i32, cause.to_string()),
        });
    }

    /// A notification has no answer, even if it is wrong.
    fn notice(
        &mut self,
        Notification { method, mut params }: Notification,
    ) -> serde_json::Result<()> {
        let checks = self.settings.check_on_save != Some(false);
        match &*method {
            told::DidOpenTextDocument::METHOD => {
                let DidOpenTextDocumentParams {
                    text_document: TextDocumentItem { uri, text, version, .. },
                } = serde_json::from_value(params)?;
                self.documents
                    .extend(Document::new(&uri, text, version).map(|it| (uri.clone(), it)));
                self.readers(&uri).iter().for_each(|it| self.analyse(it, checks));
            }
            told::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } =
                    serde_json::from_value(params)?;
                if let Some((document, change)) =
                    self.documents.get_mut(&text_document.uri).zip(content_changes.pop())
                {
                    document.change(change.text, text_document.version);
                }
                self.readers(&text_document.uri).iter().for_each(|it| self.analyse(it, false));
            }
            told::DidSaveTextDocument::METHOD => {
                let DidSaveTextDocumentParams { text_document, .. } =
                    serde_json::from_value(params)?;
                self.readers(&text_document.uri).iter().for_each(|it| self.analyse(it, checks));
            }
            told::DidCloseTextDocument::METHOD => {
                let DidCloseTextDocumentParams { text_document: TextDocumentIdentifier { uri } } =
                    serde_json::from_value(params)?;
                let (readers, closed) = (self.readers(&uri), self.documents.remove(&uri));
                if closed.is_some_and(|it| it.differs_from_disk()) {
                    readers.iter().for_each(|it| self.analyse(it, checks));
                }
                self.tell::<told::PublishDiagnostics>(PublishDiagnosticsParams::new(
                    uri,
                    Vec::new(),
                    None,
                ));
            }
            told::DidChangeConfiguration::METHOD
                if let Some(own) = params.pointer_mut("/settings/hence") =>
            {
                self.configure(own.take());
                Vec::from_iter(self.documents.keys().cloned())
                    .iter()
                    .for_each(|it| self.analyse(it, checks));
            }
            told::DidChangeWatchedFiles::METHOD => {
                let DidChangeWatchedFilesParams { changes } = serde_json::from_value(params)?;
                let closed = changes.iter().filter(|it| !self.documents.contains_key(&it.uri));
                Vec::from_iter(closed.flat_map(|it| self.readers(&it.uri)))
                    .iter()
                    .for_each(|it| self.analyse(it, checks));
            }
            _ => {}
        }
        Ok(())
    }
}
