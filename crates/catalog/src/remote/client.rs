//! The connection to a metastore service, and what is done when it breaks.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use parking_lot::Mutex;
use skep_base::{Error, Result, Settings};
use skep_thrift::{Message, MessageKind, Struct, Value};

const DEFAULT_PORT: u16 = 9083;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Thrift's code for a call that the service lacks.
const UNKNOWN_METHOD: i32 = 1;

/// What a statement needs to know of the settings to reach the service.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteOptions {
    addresses: Vec<String>,
    user: String,
    framed: bool,
    timeout: Option<Duration>,
    retries: u32,
    retry_delay: Duration,
    pub(super) batch_size: usize,
    pub(super) read_only: bool,
}

impl RemoteOptions {
    /// None unless `hive.metastore.uris` is set.
    pub fn from_settings(settings: &Settings, user: &str) -> Result<Option<Self>> {
        let uris = settings.text("hive.metastore.uris").split(',').map(str::trim).filter(|uri| !uri.is_empty());
        let addresses = uris.map(address).collect::<Result<Vec<_>>>()?;
        if addresses.is_empty() {
            return Ok(None);
        }
        for (key, what) in [("hive.metastore.sasl.enabled", "Kerberos"), ("hive.metastore.use.SSL", "TLS")] {
            if settings.flag(key) {
                return Err(Error::unsupported(format_args!("A metastore that demands {what} ({key})")));
            }
        }
        Ok(Some(Self {
            addresses,
            user: user.to_owned(),
            framed: settings.flag("hive.metastore.thrift.framed.transport.enabled"),
            timeout: Some(duration(settings, "hive.metastore.client.socket.timeout")?)
                .filter(|timeout| !timeout.is_zero()),
            retries: settings.int("hive.metastore.failure.retries").clamp(0, 1000) as u32,
            retry_delay: duration(settings, "hive.metastore.client.connect.retry.delay")?,
            batch_size: settings.int("hive.metastore.batch.retrieve.max").max(1) as usize,
            read_only: !settings.text("skep.mounts").trim().is_empty(),
        }))
    }
}

fn address(uri: &str) -> Result<String> {
    let Some(host) = uri.strip_prefix("thrift://").map(|host| host.trim_end_matches('/')) else {
        return Err(Error::semantic(format_args!("hive.metastore.uris takes thrift://host:port, not '{uri}'")));
    };
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| !port.ends_with(']'));
    Ok(if has_port { host.to_owned() } else { format!("{host}:{DEFAULT_PORT}") })
}

/// Reads `600`, `600s`, `10min` and the like.
fn duration(settings: &Settings, key: &str) -> Result<Duration> {
    let text = settings.text(key).trim();
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let millis = match unit.trim() {
        "ms" | "msec" => Some(1),
        "" | "s" | "sec" => Some(1000),
        "m" | "min" => Some(60_000),
        "h" | "hour" => Some(3_600_000),
        _ => None,
    };
    let millis = millis.zip(digits.parse::<u32>().ok()).map(|(unit, count)| unit * u64::from(count));
    millis.map(Duration::from_millis).ok_or_else(|| Error::semantic(format_args!("{key} is not a time: '{text}'")))
}

/// Whether a call may be sent again when its answer is lost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Safe,
    Never,
}

/// What the service answered.
pub enum Reply {
    /// The result is field 0.
    Done(Struct),
    /// The call's declared exception of this number.
    Raised(i16, String),
    UnknownMethod,
}

pub struct Client {
    pub options: RemoteOptions,
    connection: Mutex<Option<Connection>>,
}

impl Client {
    pub fn new(options: RemoteOptions) -> Self {
        Self { options, connection: Mutex::default() }
    }

    /// Makes a call that must succeed.
    pub fn call(&self, method: &str, arguments: Struct, repeat: Repeat) -> Result<Struct> {
        self.send(method, arguments, repeat)?.done(method)
    }

    /// Makes a call that only reads, where the exception `missing` means that there is no such thing.
    pub fn look_up(&self, method: &str, arguments: Struct, missing: i16) -> Result<Option<Struct>> {
        match self.send(method, arguments, Repeat::Safe)? {
            Reply::Raised(number, _) if number == missing => Ok(None),
            reply => reply.done(method).map(Some),
        }
    }

    /// The error is in doubt if the service may have got the call.
    pub fn send(&self, method: &str, arguments: Struct, repeat: Repeat) -> Result<Reply> {
        let mut slot = self.connection.lock();
        let (mut retries, mut sent) = (self.options.retries, false);
        loop {
            let outcome = slot.take().map_or_else(|| self.connect(), Ok).and_then(|mut connection| {
                sent = true;
                let answer = connection.exchange(method, &arguments)?;
                *slot = Some(connection);
                Ok(answer)
            });
            let cause = match outcome {
                Ok(answer) => return Reply::of(answer),
                Err(cause) => cause,
            };
            if retries == 0 || (sent && repeat == Repeat::Never) || cause.kind() == ErrorKind::InvalidData {
                let error = self.explain(method, &cause);
                return Err(if sent { error.in_doubt() } else { error });
            }
            retries -= 1;
            std::thread::sleep(self.options.retry_delay);
        }
    }

    /// Takes the first address that answers.
    fn connect(&self) -> io::Result<Connection> {
        let mut failure = io::Error::from(ErrorKind::AddrNotAvailable);
        for address in &self.options.addresses {
            match Connection::open(address, &self.options) {
                Ok(connection) => return Ok(connection),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn explain(&self, method: &str, cause: &io::Error) -> Error {
        let service = self.options.addresses.join(", ");
        match cause.kind() {
            ErrorKind::InvalidData => {
                Error::execution(format_args!("Cannot understand the metastore at {service}: {cause}"))
                    .note("it may demand Kerberos or TLS, which skep doesn't support yet")
            }
            ErrorKind::UnexpectedEof => {
                Error::execution(format_args!("The metastore at {service} hung up during {method}"))
            }
            ErrorKind::WouldBlock => {
                Error::execution(format_args!("The metastore at {service} did not answer {method} in time"))
            }
            _ => Error::execution(format_args!("Cannot reach the metastore at {service}: {cause}")),
        }
    }
}

impl Reply {
    fn of(answer: Message) -> Result<Self> {
        let message = |exception: &Struct| exception.text(1).unwrap_or_default();
        if answer.kind == MessageKind::Exception {
            return match answer.body.int(2) {
                Some(UNKNOWN_METHOD) => Ok(Self::UnknownMethod),
                _ => Err(Error::execution(format_args!(
                    "The metastore failed in {}: {}",
                    answer.method,
                    message(&answer.body)
                ))),
            };
        }
        Ok(match answer.body.0.iter().find(|(id, _)| **id != 0) {
            Some((id, exception)) => Self::Raised(*id, exception.as_struct().map(message).unwrap_or_default()),
            None => Self::Done(answer.body),
        })
    }

    pub fn done(self, method: &str) -> Result<Struct> {
        match self {
            Self::Done(result) => Ok(result),
            Self::Raised(_, message) => {
                Err(Error::execution(format_args!("The metastore refused {method}: {message}")))
            }
            Self::UnknownMethod => {
                Err(Error::execution(format_args!("The metastore has no call {method}; skep needs Hive 2.3 to 4")))
            }
        }
    }
}

struct Connection {
    stream: BufReader<TcpStream>,
    framed: bool,
    sequence: i32,
}

impl Connection {
    fn open(address: &str, options: &RemoteOptions) -> io::Result<Self> {
        let mut stream = Err(ErrorKind::AddrNotAvailable.into());
        for socket in address.to_socket_addrs()? {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&socket, CONNECT_TIMEOUT));
        }
        let stream = stream?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(options.timeout)?;
        stream.set_write_timeout(options.timeout)?;
        let mut connection = Self { stream: BufReader::new(stream), framed: options.framed, sequence: 0 };
        // The service makes folders as this user.
        connection.exchange("set_ugi", &Struct::new().with(1, &options.user).with(2, Value::texts([""; 0])))?;
        Ok(connection)
    }

    fn exchange(&mut self, method: &str, arguments: &Struct) -> io::Result<Message> {
        self.sequence = self.sequence.wrapping_add(1);
        let call = Message {
            kind: MessageKind::Call,
            method: method.into(),
            sequence: self.sequence,
            body: arguments.clone(),
        };
        let mut bytes = call.encode();
        if self.framed {
            bytes.splice(..0, (bytes.len() as u32).to_be_bytes());
        }
        self.stream.get_mut().write_all(&bytes)?;
        if self.framed {
            self.stream.read_exact(&mut [0; 4])?;
        }
        let answer = Message::read(&mut self.stream)?;
        if answer.sequence != call.sequence || answer.kind == MessageKind::Call {
            return Err(io::Error::new(ErrorKind::InvalidData, "its answer is not to the call that was made"));
        }
        Ok(answer)
    }
}
