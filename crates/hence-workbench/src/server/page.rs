//! The built page, which is part of the program.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};

#[derive(rust_embed::Embed)]
#[folder = "page/dist"]
struct Bundle;

pub async fn asset(uri: Uri) -> Response {
    // The page's links are relative, and keep the token only if a slash follows it.
    let Some((_, name)) = uri.path()[1..].split_once('/') else {
        return Redirect::temporary(&format!("{}/", uri.path())).into_response();
    };
    match Bundle::get(if name.is_empty() { "index.html" } else { name }) {
        Some(file) => {
            ([(header::CONTENT_TYPE, file.metadata.mimetype())], file.data).into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
