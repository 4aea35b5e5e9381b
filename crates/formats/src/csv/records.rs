//! Cuts a stream into records and fields, by RFC 4180.

use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs::Encoding;
use skep_base::{Error, Result};

use crate::serde::{Charset, Records};

/// Without a limit, a quote that is never closed would take in the whole file.
const LONGEST_RECORD: usize = 256 << 20;

/// The fields of some records, without their quotes.
#[derive(Default)]
pub struct Fields {
    text: Vec<u8>,
    /// Where each ends, and whether it had quotes.
    ends: Vec<(usize, bool)>,
}

impl Fields {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// The text, and whether it had quotes.
    #[inline]
    pub fn get(&self, index: usize) -> (&[u8], bool) {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].0);
        (&self.text[start..self.ends[index].0], self.ends[index].1)
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub fn pop(&mut self) {
        self.ends.pop();
        self.text.truncate(self.ends.last().map_or(0, |(end, _)| *end));
    }
}

/// Where a record starts.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub line: u64,
    pub offset: u64,
}

pub struct RecordReader {
    input: BufReader<Box<dyn Read + Send>>,
    charset: Option<Charset>,
    separator: u8,
    quote: u8,
    /// Whether a space after a separator is part of it.
    pub padded: bool,
    /// The current line, with its terminator.
    line: Vec<u8>,
    /// That of the next line.
    place: Place,
}

impl RecordReader {
    /// A byte order mark overrides `charset`.
    pub fn new(mut input: Box<dyn Read + Send>, charset: Option<Charset>, separator: u8, quote: u8) -> Result<Self> {
        let mut head = Vec::new();
        input.by_ref().take(3).read_to_end(&mut head)?;
        let mark = Encoding::for_bom(&head);
        let rest = Cursor::new(head.split_off(mark.map_or(0, |(_, length)| length))).chain(input);
        let input: Box<dyn Read + Send> = match mark {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => Box::new(Utf16 {
                input: BufReader::new(rest),
                decoder: Some(encoding.new_decoder_without_bom_handling()),
            }),
            _ => Box::new(rest),
        };
        let (input, charset) = (BufReader::with_capacity(256 << 10, input), charset.filter(|_| mark.is_none()));
        Ok(Self {
            input,
            charset,
            separator,
            quote,
            padded: false,
            line: Vec::new(),
            place: Place { line: 1, offset: 0 },
        })
    }

    /// The last line of the latest record.
    pub fn line(&self) -> &[u8] {
        self.line.trim_ascii_end()
    }

    /// Appends the fields of the next record, of which an empty line has one.
    pub fn read(&mut self, fields: &mut Fields) -> Result<Option<Place>> {
        let start = self.place;
        if !self.next_line()? {
            return Ok(None);
        }
        let mut at = 0;
        loop {
            let quoted = self.line.get(at) == Some(&self.quote);
            if quoted {
                at = self.read_quoted(at + 1, &mut fields.text)?;
            } else {
                let rest = &self.line[at..];
                let length = memchr::memchr3(self.separator, b'\n', b'\r', rest).unwrap_or(rest.len());
                fields.text.extend_from_slice(&rest[..length]);
                at += length;
            }
            fields.ends.push((fields.text.len(), quoted));
            match self.line.get(at) {
                None | Some(b'\n' | b'\r') => return Ok(Some(start)),
                Some(&byte) if byte == self.separator => {
                    at += 1 + usize::from(self.padded && self.line.get(at + 1) == Some(&b' '))
                }
                Some(&byte) => {
                    let (line, found, separator) = (self.place.line - 1, char::from(byte), char::from(self.separator));
                    return Err(Error::execution(format_args!(
                        "line {line}: a closing quote is followed by {found:?}, and the table's separator is {separator:?}"
                    )));
                }
            }
        }
    }

    /// Returns the place after the closing quote, which may be in a later line.
    fn read_quoted(&mut self, mut at: usize, text: &mut Vec<u8>) -> Result<usize> {
        let (first_line, limit) = (self.place.line - 1, text.len() + LONGEST_RECORD);
        loop {
            let rest = &self.line[at..];
            let Some(length) = memchr::memchr(self.quote, rest) else {
                text.extend_from_slice(rest);
                if text.len() > limit || !self.next_line()? {
                    return Err(Error::execution(format_args!("line {first_line}: a quote is never closed")));
                }
                at = 0;
                continue;
            };
            let doubled = rest.get(length + 1) == Some(&self.quote);
            text.extend_from_slice(&rest[..length + usize::from(doubled)]);
            at += length + 1 + usize::from(doubled);
            if !doubled {
                return Ok(at);
            }
        }
    }

    /// A line ends in LF, CR or both.
    pub fn next_line(&mut self) -> Result<bool> {
        self.line.clear();
        loop {
            let buffer = self.input.fill_buf()?;
            let taken = match self.line.last() {
                Some(b'\n') => 0,
                Some(b'\r') => usize::from(buffer.first() == Some(&b'\n')),
                _ => memchr::memchr2(b'\n', b'\r', buffer).map_or(buffer.len(), |end| end + 1),
            };
            if taken == 0 {
                break;
            }
            self.line.extend_from_slice(&buffer[..taken]);
            self.input.consume(taken);
            if self.line.len() > LONGEST_RECORD {
                return Err(Error::execution(format_args!(
                    "line {} has more than {LONGEST_RECORD} bytes",
                    self.place.line
                )));
            }
        }
        self.place = Place { line: self.place.line + 1, offset: self.place.offset + self.line.len() as u64 };
        if let Some(charset) = self.charset.filter(|_| !self.line.is_ascii()) {
            let spans = std::iter::once(0..self.line.len() as u32).collect();
            self.line = charset.decode(&Records { data: std::mem::take(&mut self.line).into(), spans }).data.to_vec();
        }
        Ok(!self.line.is_empty())
    }
}

/// What spreadsheets call Unicode text, as UTF-8. Buffers must have room for a character.
struct Utf16<R> {
    input: BufReader<R>,
    /// Gone once it has seen the end.
    decoder: Option<encoding_rs::Decoder>,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let input = self.input.fill_buf()?;
            let (_, read, written, _) = decoder.decode_to_utf8(input, buffer, input.is_empty());
            if input.is_empty() {
                self.decoder = None;
            }
            self.input.consume(read);
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}
