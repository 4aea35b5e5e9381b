//! A client's connection, of either transport.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::ServerName;
use skep_thrift::{Limits, Message};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;

use super::Address;
use crate::protocol::wire::{Stream, Wire, sasl};
use crate::protocol::{CONTENT_TYPE, tls};

/// For a login, and for the rest of a reply that has begun.
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub(super) enum Transport {
    Binary(Wire),
    /// A request that lacks only its body.
    Http(Box<reqwest::RequestBuilder>),
}

impl Transport {
    pub async fn open(address: &Address) -> Result<Self> {
        let tls = address.tls.then(|| tls::client_config(address.trusted.as_deref())).transpose()?;
        let Some(path) = &address.http_path else { return timeout(PATIENCE, Self::binary(address, tls)).await? };
        let builder =
            reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).connect_timeout(PATIENCE);
        let (builder, scheme) = match tls {
            Some(tls) => (builder.use_preconfigured_tls(tls), "https"),
            None => (builder.tls_built_in_root_certs(false), "http"),
        };
        let request = builder.build()?.post(format!("{scheme}://{}:{}/{path}", address.host, address.port));
        let (user, password) = address.credentials();
        Ok(Self::Http(Box::new(request.header("Content-Type", CONTENT_TYPE).basic_auth(user, Some(password)))))
    }

    async fn binary(address: &Address, tls: Option<rustls::ClientConfig>) -> Result<Self> {
        let host = address.host.trim_matches(['[', ']']);
        let socket = TcpStream::connect((host, address.port)).await?;
        socket.set_nodelay(true)?;
        let stream: Box<dyn Stream> = match tls {
            Some(tls) => Box::new(
                TlsConnector::from(Arc::new(tls)).connect(ServerName::try_from(host.to_owned())?, socket).await?,
            ),
            None => Box::new(socket),
        };
        let mut wire = Wire::new(stream);
        if !address.no_sasl {
            let (user, password) = address.credentials();
            wire.send_step(sasl::START, b"PLAIN").await?;
            wire.send_step(sasl::OK, format!("\0{user}\0{password}").as_bytes()).await?;
            let unexpected =
                |error| format!("the server doesn't answer SASL ({error}); see ssl and transportMode in the URL");
            match wire.receive_step().await.map_err(unexpected)? {
                (sasl::COMPLETE, _) => {}
                (_, problem) => return Err(String::from_utf8_lossy(&problem).into()),
            }
        }
        Ok(Self::Binary(wire))
    }

    pub async fn exchange(&mut self, call: &Message) -> Result<Message> {
        match self {
            Self::Binary(wire) => {
                wire.send(call).await?;
                if wire.peek().await?.is_empty() {
                    return Err("the server has closed the connection".into());
                }
                Ok(wire.receive(Limits::NONE, PATIENCE).await?)
            }
            Self::Http(request) => {
                let response = request.try_clone().ok_or("the URL is not valid")?.body(call.encode()).send().await?;
                let (status, body) = (response.status(), response.bytes().await?);
                if !status.is_success() {
                    let text = String::from_utf8_lossy(&body);
                    return Err(format!("HTTP {status}: {}", text.lines().next().unwrap_or_default()).into());
                }
                Ok(Message::read(&mut &body[..])?)
            }
        }
    }
}
