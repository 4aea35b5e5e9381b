//! A connection to the HTTP port: calls, the health check and the metrics.

use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use skep_thrift::Message;
use tokio::time::{sleep, timeout};

use super::{BAD_LOGIN, Door, HANDSHAKE};
use crate::protocol::CONTENT_TYPE;
use crate::protocol::wire::Stream;
use crate::service::Caller;

/// How long a user's connection stays open between calls, as in Hive.
const KEEP_ALIVE: Duration = Duration::from_secs(1800);
const TEXT: &str = "text/plain; version=0.0.4; charset=utf-8";

type Response = hyper::Response<Full<Bytes>>;
type Refusal = (StatusCode, String);

struct Connection {
    door: Arc<Door>,
    peer: IpAddr,
    /// When it is closed. There is no limit while a call is being answered.
    deadline: Mutex<Option<Instant>>,
}

pub(super) async fn serve(door: Arc<Door>, stream: Box<dyn Stream>, peer: IpAddr) -> io::Result<()> {
    let connection = Arc::new(Connection { door, peer, deadline: Mutex::new(Some(Instant::now() + HANDSHAKE)) });
    let shared = connection.clone();
    let handler = hyper::service::service_fn(move |request| shared.clone().respond(request));
    let expired = async {
        while connection.deadline.lock().is_none_or(|deadline| Instant::now() < deadline) {
            sleep(HANDSHAKE / 4).await;
        }
    };
    tokio::select! {
        outcome = hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), handler) => {
            outcome.map_err(io::Error::other)
        }
        () = expired => Ok(()),
    }
}

impl Connection {
    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Response, Infallible> {
        Ok(self.route(request).await.unwrap_or_else(|(status, why)| {
            let mut refusal = response(TEXT, why + "\n");
            *refusal.status_mut() = status;
            if status == StatusCode::UNAUTHORIZED {
                refusal
                    .headers_mut()
                    .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"skep\""));
            }
            refusal
        }))
    }

    async fn route(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        // A browser names the page behind every POST, even one whose host has been made to point here.
        if request.headers().contains_key(header::ORIGIN) {
            return Err((StatusCode::FORBIDDEN, "Web pages may not use this port".into()));
        }
        let (service, path) = (&self.door.service, request.uri().path().trim_matches('/'));
        match (request.method(), path) {
            (&Method::GET, "health") if service.is_draining() => {
                Err((StatusCode::SERVICE_UNAVAILABLE, "stopping".into()))
            }
            (&Method::GET, "health") => Ok(response(TEXT, "ok\n")),
            (&Method::GET, "metrics") => self.user(request.headers()).await.map(|_| response(TEXT, service.report())),
            (&Method::POST, _) if Some(path) == service.options.http_path.as_deref() => self.call(request).await,
            _ => Err((StatusCode::NOT_FOUND, "Not found".into())),
        }
    }

    async fn call(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        let (service, limits) = (&self.door.service, self.door.service.options.message_limits);
        let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        if !content_type
            .is_some_and(|it| it.starts_with(CONTENT_TYPE) || it.starts_with("application/vnd.apache.thrift"))
        {
            return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("A call has the content type {CONTENT_TYPE}")));
        } else if request.body().size_hint().lower() > limits.bytes {
            return Err((StatusCode::PAYLOAD_TOO_LARGE, format!("A call has at most {} bytes", limits.bytes)));
        }
        let caller = Caller { user: self.user(request.headers()).await?, connection: None };
        *self.deadline.lock() = None;
        let reply = async {
            let body =
                timeout(service.options.transfer(), Limited::new(request.into_body(), limits.bytes as usize).collect());
            let body = body.await.map_err(malformed)?.map_err(malformed)?.to_bytes();
            let call = Message::read_within(&mut &body[..], limits).map_err(malformed)?;
            Ok(response(CONTENT_TYPE, service.answer(call, &caller).await.encode()))
        };
        let reply = reply.await;
        *self.deadline.lock() = Some(Instant::now() + KEEP_ALIVE);
        reply
    }

    /// `None` for a client that gives no name and need not.
    async fn user(&self, headers: &HeaderMap) -> Result<Option<String>, Refusal> {
        match basic_credentials(headers) {
            Some((name, password)) if self.door.admits(self.peer, &name, &password).await => Ok(Some(name)),
            None if self.door.login.is_none() => Ok(None),
            _ => Err((StatusCode::UNAUTHORIZED, BAD_LOGIN.into())),
        }
    }
}

fn basic_credentials(headers: &HeaderMap) -> Option<(String, String)> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let decoded = BASE64_STANDARD.decode(encoded.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    let (name, password) = str::from_utf8(&decoded).ok()?.split_once(':')?;
    Some((name.to_owned(), password.to_owned()))
}

fn malformed(why: impl std::fmt::Display) -> Refusal {
    (StatusCode::BAD_REQUEST, format!("Cannot read the call: {why}"))
}

fn response(content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
