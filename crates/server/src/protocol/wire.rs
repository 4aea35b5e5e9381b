//! The binary transport: messages in SASL's frames, or bare.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use skep_thrift::{Limits, Message};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::time::{Instant, timeout_at};

/// The kinds of message in SASL's negotiation.
pub(crate) mod sasl {
    pub const START: u8 = 1;
    pub const OK: u8 = 2;
    pub const BAD: u8 = 3;
    pub const COMPLETE: u8 = 5;
}

/// Room for a name and a password.
const NEGOTIATION_LIMIT: u64 = 8 << 10;

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub(crate) struct Wire {
    stream: BufReader<Box<dyn Stream>>,
    /// Whether SASL has been negotiated.
    framed: bool,
}

impl Wire {
    pub fn new(stream: Box<dyn Stream>) -> Self {
        Self { stream: BufReader::new(stream), framed: false }
    }

    /// Waits for some bytes, and leaves them to be read. At the end of the stream there are none.
    pub async fn peek(&mut self) -> io::Result<&[u8]> {
        self.stream.fill_buf().await
    }

    pub async fn send_step(&mut self, kind: u8, payload: &[u8]) -> io::Result<()> {
        self.write(&[&[kind][..], &length(payload)?, payload].concat()).await
    }

    pub async fn receive_step(&mut self) -> io::Result<(u8, Vec<u8>)> {
        self.framed = true;
        Ok((self.stream.read_u8().await?, self.frame(NEGOTIATION_LIMIT).await?))
    }

    pub async fn send(&mut self, message: &Message) -> io::Result<()> {
        let bytes = message.encode();
        if self.framed { self.write(&[&length(&bytes)?[..], &bytes].concat()).await } else { self.write(&bytes).await }
    }

    pub async fn receive(&mut self, limits: Limits, patience: Duration) -> io::Result<Message> {
        let deadline = Instant::now() + patience;
        if self.framed {
            let frame = timeout_at(deadline, self.frame(limits.bytes)).await??;
            return Message::read_within(&mut frame.as_slice(), limits);
        }
        // Only reading a bare message tells where it ends. Most have arrived whole, and need no thread to wait on.
        let mut rest = self.stream.buffer();
        if let Ok(message) = Message::read_within(&mut rest, limits) {
            let length = self.stream.buffer().len() - rest.len();
            self.stream.consume(length);
            return Ok(message);
        }
        tokio::task::block_in_place(|| Message::read_within(&mut Blocking { wire: self, deadline }, limits))
    }

    async fn frame(&mut self, limit: u64) -> io::Result<Vec<u8>> {
        let length = u64::from(self.stream.read_u32().await?);
        if length > limit {
            let problem = format!("a message of {length} bytes exceeds the limit of {limit}");
            return Err(io::Error::new(ErrorKind::InvalidData, problem));
        }
        let mut bytes = Vec::new();
        let read = (&mut self.stream).take(length).read_to_end(&mut bytes).await?;
        if read as u64 == length { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }

    async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes).await?;
        self.stream.flush().await
    }
}

fn length(bytes: &[u8]) -> io::Result<[u8; 4]> {
    i32::try_from(bytes.len()).map(i32::to_be_bytes).map_err(|_| io::Error::other("a message exceeds 2 GB"))
}

struct Blocking<'a> {
    wire: &'a mut Wire,
    deadline: Instant,
}

impl Read for Blocking<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.wire.stream.buffer().is_empty() {
            tokio::runtime::Handle::current().block_on(timeout_at(self.deadline, self.wire.peek()))??;
        }
        let count = Read::read(&mut self.wire.stream.buffer(), into)?;
        self.wire.stream.consume(count);
        Ok(count)
    }
}
