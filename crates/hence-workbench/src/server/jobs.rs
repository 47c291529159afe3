//! Jobs over HTTP. The response is the worker's events, one to a line, as they come.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::Shared;
use crate::jobs::Running;
use crate::jobs::protocol::Event;

const MOST_JOBS: usize = 32;

/// By the names that the page gives them. One that is cancelled stays until its worker has ended.
#[derive(Default)]
pub struct Table(Mutex<HashMap<String, Option<Running>>>);

impl Table {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Option<Running>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cancel(&self, id: &str) {
        self.lock().get_mut(id).map(Option::take);
    }
}

pub async fn start(
    State(shared): State<Arc<Shared>>,
    Path((_, id)): Path<(String, String)>,
    Json(order): Json<Value>,
) -> Response {
    let mut running = shared.running.lock();
    if running.len() >= MOST_JOBS || running.contains_key(&id) {
        return (StatusCode::TOO_MANY_REQUESTS, "too many jobs are running").into_response();
    }
    let (lines, receiver) = tokio::sync::mpsc::unbounded_channel();
    let (owner, own) = (shared.clone(), id.clone());
    let job = shared.workers.start(order, move |event| {
        if !matches!(event, Event::Progress { .. }) {
            owner.running.lock().remove(&own);
        }
        let line = serde_json::to_string(&event).expect("it is plain data") + "\n";
        // The page has been closed, or has lost interest.
        if lines.send(Ok::<_, Infallible>(line)).is_err() {
            owner.running.cancel(&own);
        }
    });
    running.insert(id, Some(job));
    (
        [(header::CONTENT_TYPE, "application/x-ndjson")],
        Body::from_stream(UnboundedReceiverStream::new(receiver)),
    )
        .into_response()
}

pub async fn cancel(
    State(shared): State<Arc<Shared>>,
    Path((_, id)): Path<(String, String)>,
) -> StatusCode {
    shared.running.cancel(&id);
    StatusCode::NO_CONTENT
}
