//! A stream's bytes, decompressed a chunk at a time as they are needed.

use skep_base::{Error, Result};

use crate::compression::{Codec, Compression, HEADER_LENGTH};
use crate::corrupt;
use crate::source::Stored;

/// How much of a stream without a codec enters the window at once.
const PLAIN_CHUNK: usize = 64 << 10;
/// Of a footer or an index, once it is decompressed.
const MAX_MESSAGE_GIB: usize = 1;

/// The numbers of a row index entry, which a column's streams consume in turn.
pub struct Positions<'a>(pub &'a [u64]);

impl Positions<'_> {
    pub fn next(&mut self) -> Result<usize> {
        let position = self.0.split_off_first().ok_or_else(|| corrupt("a row index entry is too short"))?;
        Ok(*position as usize)
    }
}

pub struct Input {
    stored: Stored,
    compression: Compression,
    /// Where in `stored` the next chunk starts.
    next_chunk: usize,
    /// `window[start..end]` is unread, and at least [`Self::PADDING`] bytes follow it.
    window: Vec<u8>,
    start: usize,
    end: usize,
    /// Where the latest chunk starts in `stored` and in `window`.
    latest_chunk: Option<(usize, usize)>,
}

impl Input {
    /// Lets decoders load whole words at the end of their bytes.
    pub const PADDING: usize = 80;

    pub fn new(stored: impl Into<Stored>, compression: Compression) -> Self {
        Self {
            stored: stored.into(),
            compression,
            next_chunk: 0,
            window: Vec::new(),
            start: 0,
            end: 0,
            latest_chunk: None,
        }
    }

    /// The unread bytes at hand with the padding after them, and their number: at least `wanted`, unless the stream
    /// ends first.
    #[inline]
    pub fn peek(&mut self, wanted: usize) -> Result<(&[u8], usize)> {
        while self.end - self.start < wanted && self.next_chunk < self.stored.len() {
            self.load_chunk()?;
        }
        Ok((&self.window[self.start..], self.end - self.start))
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.start += count;
    }

    /// Consumes a few bytes. The slice goes on beyond them, by the padding at least.
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&[u8]> {
        if self.peek(count)?.1 < count {
            return Err(Self::ended());
        }
        self.start += count;
        Ok(&self.window[self.start - count..])
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// Consumes `count` items of `N` bytes, and hands them over in slices.
    pub fn read<const N: usize>(&mut self, mut count: usize, mut sink: impl FnMut(&[[u8; N]])) -> Result<()> {
        while count > 0 {
            let (bytes, available) = self.peek(N)?;
            let items = count.min(available / N);
            if items == 0 {
                return Err(Self::ended());
            }
            sink(&bytes.as_chunks().0[..items]);
            self.start += items * N;
            count -= items;
        }
        Ok(())
    }

    pub fn skip(&mut self, count: usize) -> Result<()> {
        self.read::<1>(count, |_| {})
    }

    /// Decompresses the whole stream, which holds a message.
    pub fn message<M: prost::Message + Default>(mut self, what: &str) -> Result<M> {
        let mut plain = Vec::new();
        while let (bytes, length @ 1..) = self.peek(1)? {
            if plain.len() + length > MAX_MESSAGE_GIB << 30 {
                return Err(corrupt(format_args!("the {what} is longer than {MAX_MESSAGE_GIB} GiB")));
            }
            plain.extend_from_slice(&bytes[..length]);
            self.advance(length);
        }
        M::decode(&plain[..]).map_err(|_| corrupt(format_args!("the {what} can't be decoded")))
    }

    pub fn seek(&mut self, positions: &mut Positions) -> Result<()> {
        let chunk = positions.next()?;
        let offset = if self.compression.codec == Codec::None { 0 } else { positions.next()? };
        match self.latest_chunk {
            Some((latest, start)) if latest == chunk => self.start = start,
            _ => (self.next_chunk, self.start, self.latest_chunk) = (chunk, self.end, None),
        }
        self.skip(offset)
    }

    pub fn ended() -> Error {
        corrupt("a stream ends early")
    }

    #[inline(never)]
    fn load_chunk(&mut self) -> Result<()> {
        self.window.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        self.latest_chunk = Some((self.next_chunk, self.end));

        let (length, is_plain) = if self.compression.codec == Codec::None {
            (PLAIN_CHUNK.min(self.stored.len() - self.next_chunk), true)
        } else {
            let header = self.stored.get(self.next_chunk, HEADER_LENGTH)?.ok_or_else(Self::ended)?;
            let header = u32::from_le_bytes([header[0], header[1], header[2], 0]);
            self.next_chunk += HEADER_LENGTH;
            (header as usize >> 1, header & 1 == 1)
        };
        let chunk = self.stored.get(self.next_chunk, length)?.ok_or_else(Self::ended)?;
        self.next_chunk += chunk.len();

        let room = if is_plain { chunk.len() } else { self.compression.expanded_bound(chunk) };
        if self.window.len() < self.end + room + Self::PADDING {
            self.window.resize(self.end + room + Self::PADDING, 0);
        }
        let out = &mut self.window[self.end..][..room];
        self.end += if is_plain {
            out.copy_from_slice(chunk);
            chunk.len()
        } else {
            self.compression.expand(chunk, out)?
        };
        Ok(())
    }
}
