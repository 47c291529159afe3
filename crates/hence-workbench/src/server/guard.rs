//! Who may talk to the server.
//!
//! Other users of the machine can reach loopback, and so can any page in the browser. The token keeps out
//! both. It starts each path, and is not in a cookie, which would go to every port. `Host` is checked against
//! DNS rebinding, and `Origin` in case the token leaks.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use url::Url;

use super::Shared;

/// The editor adds styles of its own. No script can come from a model's text, and nothing can be sent elsewhere.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|it| io::Error::other(it.to_string()))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_le_bytes(bytes)) })
    }

    pub fn address(&self) -> Url {
        Url::parse(&format!("http://127.0.0.1:{}/{}/", self.port, self.token))
            .expect("it is well formed")
    }

    fn refusal(&self, request: &Request) -> Option<&'static str> {
        let all = |name| {
            Vec::from_iter(request.headers().get_all(name).iter().map(HeaderValue::as_bytes))
        };
        // Browsers leave out the usual port.
        let port = if self.port == 80 { String::new() } else { format!(":{}", self.port) };
        let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}{port}"));
        let Some(host) = hosts.iter().find(|it| all(header::HOST) == [it.as_bytes()]) else {
            return Some("this server answers only to 127.0.0.1 and localhost");
        };
        if all(header::ORIGIN).iter().any(|it| *it != format!("http://{host}").as_bytes()) {
            return Some("this server answers only its own page");
        }
        let token = request.uri().path().split('/').nth(1).unwrap_or_default();
        let is_known: bool = token.as_bytes().ct_eq(self.token.as_bytes()).into();
        (!is_known).then_some("open the whole address that `hence serve` has printed")
    }
}

pub async fn admit(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let mut response = match shared.guard.refusal(&request) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => next.run(request).await,
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
