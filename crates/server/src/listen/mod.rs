//! The ports, from the first connection to the drain.

mod binary;
mod http;

use std::net::{IpAddr, SocketAddr};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use skep_base::{Error, Result};
use skep_driver::Config;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use crate::login::{Login, Users};
use crate::options::Options;
use crate::protocol::tls;
use crate::protocol::wire::Stream;
use crate::service::{Caller, Service};

/// How long a new connection has to say who it is.
const HANDSHAKE: Duration = Duration::from_secs(60);
const BAD_LOGIN: &str = "Error validating the login";

/// A server whose ports are open.
pub struct Server {
    binary: Option<TcpListener>,
    http: TcpListener,
    door: Arc<Door>,
    home: PathBuf,
    password_file: Option<PathBuf>,
}

/// What the connections share.
struct Door {
    service: Arc<Service>,
    /// `None` believes any name.
    login: Option<Arc<Login>>,
    tls: Option<TlsAcceptor>,
    connections: Arc<Semaphore>,
}

impl Server {
    /// Statements run on `statements`, so that connections, which use the current runtime, never wait for a core.
    pub async fn bind(config: Config, statements: Handle) -> Result<Self> {
        let (options, tls) = (Options::new(config.settings())?, tls::acceptor(config.settings())?);
        let address = resolve(&options.host).await?;
        if !address.to_canonical().is_loopback() && (tls.is_none() || !options.checks_passwords) {
            return Err(Error::execution(format_args!("Listening on {address} needs both TLS and passwords"))
                .note("set skep.server.tls.certificate and skep.server.tls.key")
                .note("hive.server2.authentication=NONE and NOSASL are for loopback only"));
        }
        let home = config.home().to_owned();
        let users = options.checks_passwords.then(|| Users::new(&home));
        let password_file = users.as_ref().map(Users::provide_admin).transpose()?.flatten();
        let binary = options.binary_port.map(|port| listen(address, port)).transpose()?;
        let http = listen(address, options.http_port)?;
        let door = Door {
            connections: Arc::new(Semaphore::new(2 * options.max_sessions)),
            login: users.map(|users| Arc::new(Login::new(users))),
            service: Arc::new(Service::new(config, options, statements)),
            tls,
        };
        Ok(Self { binary, http, door: Arc::new(door), home, password_file })
    }

    /// What the person who has started it needs to know, a line each.
    pub fn greeting(&self) -> Result<Vec<String>> {
        let (ssl, scheme) = if self.door.tls.is_some() { (";ssl=true", "https") } else { ("", "http") };
        let (mut lines, http) = (Vec::new(), self.http.local_addr()?);
        if let Some(binary) = &self.binary {
            lines.push(format!("Listening on jdbc:hive2://{}/{ssl}", binary.local_addr()?));
        }
        if let Some(path) = &self.door.service.options.http_path {
            lines.push(format!("Listening on jdbc:hive2://{http}/;transportMode=http;httpPath={path}{ssl}"));
        }
        if self.door.login.is_none() {
            lines.push("No password is checked: anyone on this machine can connect as any user".to_owned());
        }
        if !self.door.service.authorizes() {
            lines.push("Authorization is off: every user may do anything, and run programs here".to_owned());
        } else if self.door.login.is_some() && is_open_to_others(&self.home) {
            let home = self.home.display();
            lines.push(format!("Other accounts can read {home}, where no grant binds them; chmod 700 closes it"));
        }
        lines.extend(self.password_file.iter().map(|file| format!("The password of admin is in {}", file.display())));
        lines.push(format!("Ready: {scheme}://{http}/health"));
        Ok(lines)
    }

    /// Serves until `stop` is ready, lets the statements finish unless it is ready again, and closes the sessions.
    pub async fn run(self, mut stop: impl AsyncFnMut()) {
        let Self { binary, http, door, .. } = self;
        tokio::spawn(door.clone().accept(http, http::serve));
        if let Some(binary) = binary {
            tokio::spawn(door.clone().accept(binary, binary::serve));
        }
        tokio::spawn(door.clone().sweep());
        stop().await;
        tokio::select! {
            _ = timeout(door.service.options.drain, door.service.drain()) => {}
            () = stop() => {}
        }
        tokio::select! {
            () = door.service.close_all() => {}
            () = stop() => {}
        }
    }
}

fn is_open_to_others(folder: &Path) -> bool {
    let may_enter = |folder: &Path| folder.metadata().is_ok_and(|it| it.permissions().mode() & 0o001 != 0);
    folder.canonicalize().is_ok_and(|folder| folder.ancestors().all(may_enter))
}

async fn resolve(host: &str) -> Result<IpAddr> {
    let found = tokio::net::lookup_host((host, 0)).await;
    let found = found.map_err(|error| Error::execution(format_args!("Cannot find the host '{host}': {error}")))?;
    let address = found.map(|address| address.ip()).min_by_key(IpAddr::is_ipv6);
    address.ok_or_else(|| Error::execution(format_args!("The host '{host}' has no address")))
}

fn listen(address: IpAddr, port: u16) -> Result<TcpListener> {
    let address = SocketAddr::new(address, port);
    let open = || {
        let socket = if address.is_ipv4() { tokio::net::TcpSocket::new_v4() } else { tokio::net::TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.set_keepalive(true)?;
        socket.bind(address)?;
        socket.listen(1024)
    };
    open().map_err(|error| Error::execution(format_args!("Cannot listen on {address}: {error}")))
}

impl Door {
    async fn accept<F>(self: Arc<Self>, listener: TcpListener, serve: fn(Arc<Self>, Box<dyn Stream>, IpAddr) -> F)
    where
        F: Future<Output = std::io::Result<()>> + Send + 'static,
    {
        loop {
            let (stream, peer) = match listener.accept().await {
                Ok(connection) => connection,
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
            let Ok(place) = self.connections.clone().try_acquire_owned() else {
                tracing::warn!("{peer} is turned away: there are too many connections");
                continue;
            };
            let door = self.clone();
            tokio::spawn(async move {
                let _place = place;
                if let Err(error) = async { serve(door.clone(), door.secure(stream).await?, peer.ip()).await }.await {
                    tracing::info!("the connection of {peer} has failed: {error}");
                }
            });
        }
    }

    async fn secure(&self, stream: TcpStream) -> std::io::Result<Box<dyn Stream>> {
        stream.set_nodelay(true)?;
        let Some(tls) = &self.tls else { return Ok(Box::new(stream)) };
        Ok(Box::new(timeout(HANDSHAKE, tls.accept(stream)).await??))
    }

    /// Why the user may not come in is for the log alone.
    async fn admits(&self, peer: IpAddr, name: &str, password: &str) -> bool {
        let Some(login) = &self.login else { return true };
        match login.admits(peer, name, password).await {
            Ok(true) => return true,
            Ok(false) => tracing::warn!("{peer} has given a wrong password for {name:?}"),
            Err(error) => tracing::error!("cannot check passwords: {error}"),
        }
        self.service.metrics.failed_logins.add(1);
        false
    }

    fn still_knows(&self, caller: &Caller) -> bool {
        let known = self.login.as_ref().zip(caller.user.as_ref());
        known.is_none_or(|(login, user)| login.users.names().is_ok_and(|names| names.contains(user)))
    }

    async fn sweep(self: Arc<Self>) {
        loop {
            sleep(Duration::from_millis(500)).await;
            let users = self.login.as_ref().and_then(|login| login.users.names().ok());
            self.service.sweep(users.as_deref());
        }
    }
}
