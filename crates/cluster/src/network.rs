//! Connections between members. Each has TLS with certificates on both sides, and names skep's version.

use std::net::SocketAddr;
use std::time::Duration;

use skep_base::{Error, Result};
use tokio::net::TcpListener;
use tonic::service::{InterceptorLayer, Routes};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{ClientTlsConfig, Endpoint, Server};
use tonic::{Request, Status};

use crate::Certificates;

/// The most that gRPC can frame. A job lists its files, so its size is that of its tables' listings.
pub const MESSAGE_BYTES: usize = u32::MAX as usize;

const AGENT: &str = concat!("skep/", env!("CARGO_PKG_VERSION"));
const PING_INTERVAL: Duration = Duration::from_secs(2);
/// A peer that is silent for so long is lost.
const PATIENCE: Duration = Duration::from_secs(15);
const STREAM_WINDOW: u32 = 16 << 20;
/// So large that streams which nobody reads yet can't hold up the others.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

#[derive(Clone, Debug)]
pub struct Dialer(ClientTlsConfig);

impl Dialer {
    pub fn new(certificates: &Certificates) -> Result<Self> {
        certificates.for_client().map(Self)
    }

    pub fn endpoint(&self, address: &str) -> Result<Endpoint> {
        let endpoint = Endpoint::from_shared(format!("https://{address}")).ok();
        let endpoint = endpoint.filter(|it| it.uri().port().is_some() && it.uri().path() == "/");
        let endpoint = endpoint.ok_or_else(|| Error::execution(format_args!("'{address}' is not HOST:PORT")))?;
        endpoint
            .connect_timeout(PATIENCE)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PATIENCE)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(1 << 20)
            .user_agent(AGENT)
            .and_then(|endpoint| endpoint.tls_config(self.0.clone()))
            .map_err(|error| Error::execution(format_args!("Cannot use the cluster's certificates: {}", cause(&error))))
    }

    /// For the connections that Ballista opens, which it addresses without TLS.
    pub fn securing(self) -> ballista_core::extension::EndpointOverrideFn {
        std::sync::Arc::new(move |plain| Ok(self.endpoint(plain.uri().authority().map_or("", |it| it.as_str()))?))
    }
}

pub async fn listen(host: &str, port: u16) -> Result<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind((host, port)).await.and_then(|listener| Ok((listener.local_addr()?, listener)));
    let (address, listener) =
        bound.map_err(|error| Error::execution(format_args!("Cannot listen on {host}:{port}: {error}")))?;
    Ok((listener, address))
}

pub async fn serve(listener: TcpListener, certificates: &Certificates, routes: Routes) -> Result<()> {
    let failed = |error: tonic::transport::Error| Error::execution(format_args!("Cannot serve: {}", cause(&error)));
    Server::builder()
        .tls_config(certificates.for_server()?.timeout(PATIENCE))
        .map_err(failed)?
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(PATIENCE))
        .layer(InterceptorLayer::new(check_version))
        .add_routes(routes)
        .serve_with_incoming(TcpIncoming::from(listener).with_nodelay(Some(true)))
        .await
        .map_err(failed)
}

/// A program means the same only to the version that wrote it.
fn check_version(request: Request<()>) -> Result<Request<()>, Status> {
    let agent = request.metadata().get("user-agent").and_then(|agent| agent.to_str().ok()).unwrap_or_default();
    match agent.split(' ').next().unwrap_or_default() {
        AGENT => Ok(request),
        other => Err(Status::failed_precondition(format!("version mismatch: the cluster runs {AGENT}, not {other}"))),
    }
}

/// The innermost of a chain of errors, which is the one that tells.
pub fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    innermost.downcast_ref::<Status>().map_or_else(|| innermost.to_string(), |status| status.message().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol;

    #[tokio::test]
    async fn only_the_same_version_is_served() {
        let home = tempfile::tempdir().unwrap();
        let certificates = Certificates::locate("", home.path());
        certificates.found().unwrap();
        let (listener, address) = listen("127.0.0.1", 0).await.unwrap();
        let endpoint = Dialer::new(&certificates).unwrap().endpoint(&address.to_string()).unwrap();
        tokio::spawn(async move { serve(listener, &certificates, Routes::default()).await });
        let call = async |endpoint: Endpoint| {
            protocol::call::<()>(&endpoint.connect_lazy(), protocol::MEASURE, &()).await.err().unwrap()
        };
        assert_eq!(call(endpoint.clone()).await.code(), tonic::Code::Unimplemented);
        let refusal = call(endpoint.user_agent("skep/0.0.1").unwrap()).await;
        assert_eq!(cause(&refusal), format!("version mismatch: the cluster runs {AGENT}, not skep/0.0.1"));
    }
}
