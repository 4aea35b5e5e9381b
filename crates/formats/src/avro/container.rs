//! The container: a header, then blocks of rows that each end in the header's marker.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use bytes::Bytes;
use skep_base::{Error, Result, Settings};

use super::binary::{Input, ended, put_bytes, put_long};
use super::schema::Schema;
use crate::{InputFile, Properties, codec, corrupt};

const MAGIC: &[u8] = b"Obj\x01";
pub const MARKER_LENGTH: u64 = 16;
pub type Marker = [u8; MARKER_LENGTH as usize];
pub type Metadata = BTreeMap<String, String>;

/// The least that is fetched at once.
const READ_SIZE: u64 = 1 << 20;
const LARGEST_BLOCK: u64 = i32::MAX as u64;

pub struct Header {
    pub schema: Schema,
    pub metadata: Metadata,
    codec: Codec,
    marker: Marker,
    length: u64,
}

impl Header {
    pub fn read(file: &InputFile) -> Result<Self> {
        let mut size = 16 << 10;
        let (metadata, marker, length) = loop {
            let head = file.read(0..file.size().min(size))?;
            let mut input =
                Input::new(head.strip_prefix(MAGIC).ok_or_else(|| Error::execution("it is not an Avro data file"))?);
            match read_metadata(&mut input).and_then(|metadata| Ok((metadata, input.array()?))) {
                Ok((metadata, marker)) => break (metadata, marker, (head.len() - input.rest.len()) as u64),
                Err(error) if size >= file.size().min(64 << 20) => return Err(error),
                Err(_) => size *= 8,
            }
        };
        let schema =
            Schema::parse(metadata.get("avro.schema").ok_or_else(|| corrupt("the Avro header has no schema"))?)?;
        let codec = Codec::named(metadata.get("avro.codec").map_or("null", String::as_str))?;
        Ok(Self { schema, metadata, codec, marker, length })
    }
}

fn read_metadata(input: &mut Input) -> Result<Metadata> {
    let mut metadata = Metadata::new();
    let text = |input: &mut Input| Ok::<_, Error>(String::from_utf8_lossy(input.bytes()?).into_owned());
    input.items(|input| {
        metadata.insert(text(input)?, text(input)?);
        Ok(())
    })?;
    Ok(metadata)
}

pub fn header_bytes(metadata: &Metadata, marker: &Marker) -> Vec<u8> {
    let mut out = MAGIC.to_vec();
    put_long(metadata.len() as i64, &mut out);
    metadata.iter().flat_map(|(key, value)| [key, value]).for_each(|text| put_bytes(text.as_bytes(), &mut out));
    put_long(0, &mut out);
    out.extend_from_slice(marker);
    out
}

pub struct Block {
    pub offset: u64,
    pub rows: u64,
    pub data: Bytes,
}

/// The blocks that follow the markers that start in a range.
pub struct Blocks {
    file: InputFile,
    codec: Codec,
    marker: Marker,
    offset: u64,
    range_end: u64,
    /// What has been fetched from `offset` on.
    ahead: Bytes,
}

impl Blocks {
    pub fn new(file: &InputFile, header: &Header, range: std::ops::Range<u64>) -> Result<Self> {
        let offset = range.start.max(header.length - MARKER_LENGTH);
        let (codec, marker) = (header.codec, header.marker);
        let mut blocks = Self { file: file.clone(), codec, marker, offset, range_end: range.end, ahead: Bytes::new() };
        while blocks.offset < range.end.min(file.size()) {
            let ahead = blocks.peek(READ_SIZE)?;
            if let Some(place) = memchr::memmem::find(ahead, &marker) {
                blocks.take(place as u64 + MARKER_LENGTH)?;
                return Ok(blocks);
            }
            let searched = (ahead.len() as u64).min(READ_SIZE - MARKER_LENGTH);
            blocks.take(searched)?;
        }
        blocks.range_end = 0;
        Ok(blocks)
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let offset = self.offset;
        if offset >= self.file.size() || offset.saturating_sub(MARKER_LENGTH) >= self.range_end {
            return Ok(None);
        }
        let head = self.peek(20)?;
        let mut input = Input::new(head);
        let (rows, size) = (input.long()? as u64, input.long()? as u64);
        let head_length = (head.len() - input.rest.len()) as u64;
        self.take(head_length)?;
        let stored = self.take(size)?;
        if self.take(MARKER_LENGTH)? != self.marker[..] {
            return Err(corrupt(format_args!("the Avro block at byte {offset} doesn't end in the file's marker")));
        }
        Ok(Some(Block { offset, rows, data: self.codec.decompress(stored)? }))
    }

    /// At least `length` bytes, unless the file ends first.
    fn peek(&mut self, length: u64) -> Result<&[u8]> {
        let left = self.file.size() - self.offset;
        if (self.ahead.len() as u64) < length.min(left) {
            self.ahead = self.file.read(self.offset..self.offset + length.max(READ_SIZE).min(left))?;
        }
        Ok(&self.ahead)
    }

    fn take(&mut self, length: u64) -> Result<Bytes> {
        if length > LARGEST_BLOCK.min(self.file.size() - self.offset) {
            return Err(ended());
        }
        self.peek(length)?;
        self.offset += length;
        Ok(self.ahead.split_to(length as usize))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Null,
    Deflate,
    Snappy,
    Bzip2,
    Xz,
    Zstandard,
}

impl Codec {
    pub const ALL: [Self; 6] = [Self::Null, Self::Deflate, Self::Snappy, Self::Bzip2, Self::Xz, Self::Zstandard];

    pub fn name(self) -> &'static str {
        ["null", "deflate", "snappy", "bzip2", "xz", "zstandard"][self as usize]
    }

    fn named(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|codec| codec.name().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| Error::unsupported(format_args!("the Avro codec '{name}'")))
    }

    pub fn for_output(properties: &Properties, settings: &Settings) -> Result<Self> {
        const KEY: &str = "avro.output.codec";
        match properties.get(KEY) {
            Some(name) => Self::named(name),
            None if settings.flag("hive.exec.compress.output") => Self::named(settings.text(KEY)),
            None => Ok(Self::Null),
        }
    }

    fn decompress(self, stored: Bytes) -> Result<Bytes> {
        let damaged = || corrupt(format_args!("an Avro block doesn't decompress as {}", self.name()));
        let mut plain = Vec::new();
        match self {
            Self::Null => return Ok(stored),
            Self::Deflate => {
                let mut decoder = flate2::bufread::DeflateDecoder::new(&stored[..]).take(LARGEST_BLOCK);
                decoder.read_to_end(&mut plain).map_err(|_| damaged())?;
            }
            Self::Snappy => {
                let (body, checksum) = stored.split_last_chunk().ok_or_else(damaged)?;
                snap::raw::decompress_len(body).ok().filter(|&length| length <= body.len() * 32).ok_or_else(damaged)?;
                plain = snap::raw::Decoder::new().decompress_vec(body).map_err(|_| damaged())?;
                if crc32fast::hash(&plain) != u32::from_be_bytes(*checksum) {
                    return Err(damaged());
                }
            }
            Self::Bzip2 => codec::Codec::Bzip2.decompress(&stored, &mut plain)?,
            Self::Xz => {
                let mut decoder = liblzma::bufread::XzDecoder::new(&stored[..]).take(LARGEST_BLOCK);
                decoder.read_to_end(&mut plain).map_err(|_| damaged())?;
            }
            Self::Zstandard => codec::Codec::Zstd.decompress(&stored, &mut plain)?,
        }
        Ok(plain.into())
    }

    pub fn compress(self, plain: &[u8]) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Null => plain.to_vec(),
            Self::Deflate => {
                let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::new(3));
                encoder.write_all(plain)?;
                encoder.finish()?
            }
            Self::Snappy => {
                let mut stored = snap::raw::Encoder::new().compress_vec(plain).map_err(Error::execution)?;
                stored.extend(crc32fast::hash(plain).to_be_bytes());
                stored
            }
            Self::Bzip2 => codec::Codec::Bzip2.compress(plain)?,
            Self::Xz => liblzma::encode_all(plain, 1)?,
            Self::Zstandard => codec::Codec::Zstd.compress(plain)?,
        })
    }
}
