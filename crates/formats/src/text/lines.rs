//! Cuts a file or a stream into lines, a window of bytes at a time.

use std::io::Read;
use std::ops::Range;

use bytes::Bytes;
use memchr::memmem;
use skep_base::{Error, Result};

use crate::InputFile;
use crate::bitmask::{self, BLOCK, Kernel, Matcher};
use crate::serde::{RecordSource, Records};

/// Few enough bytes to stay in the processor's cache while each column is parsed in turn.
const WINDOW_BYTES: usize = 512 << 10;
const SMALLEST_WINDOW: usize = 4 << 10;
const LONGEST_LINE: usize = 1 << 30;
pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub enum Input {
    File(InputFile),
    Stream(Box<dyn Read + Send>),
}

/// What ends a line.
#[derive(Clone)]
pub enum Ending {
    /// LF, CRLF or CR.
    LineBreak,
    Terminator(Vec<u8>),
    /// The brace that closes a JSON object, however many line breaks come first.
    JsonObject,
}

/// The lines that start inside a range of bytes.
pub struct Lines {
    input: Input,
    pub ending: Ending,
    /// The bytes from `position` on that have been read.
    window: Bytes,
    position: u64,
    end: u64,
    /// Whether the window reaches the end of the input.
    exhausted: bool,
    batch_rows: usize,
    footer_lines: usize,
    /// Where the last records' data starts in the input.
    records_offset: u64,
    /// See [`RecordSource::header`].
    header: Option<Vec<u8>>,
}

impl Lines {
    pub fn new(input: Input, ending: Ending, batch_rows: usize) -> Self {
        Self {
            input,
            ending,
            header: Some(Vec::new()),
            window: Bytes::new(),
            position: 0,
            end: u64::MAX,
            exhausted: false,
            batch_rows,
            footer_lines: 0,
            records_offset: 0,
        }
    }

    /// Leaves out the first and the last lines of the input. A footer is only found if the range runs to the end.
    pub fn trim(&mut self, header_lines: usize, footer_lines: usize) -> Result<()> {
        self.header = Some(self.skip(header_lines)?);
        self.footer_lines = footer_lines;
        Ok(())
    }

    /// The next few thousand bytes. How many doesn't depend on `lines`, the number that is worth fetching with them.
    pub fn peek(&mut self, lines: usize) -> Result<&[u8]> {
        if self.window.len() < SMALLEST_WINDOW && !self.exhausted {
            self.widen(lines)?;
        }
        Ok(&self.window[..self.window.len().min(SMALLEST_WINDOW)])
    }

    /// Keeps to the lines that start in `range`. Only a file can move ahead.
    pub fn restrict(&mut self, range: Range<u64>) -> Result<()> {
        self.end = range.end;
        if range.start > self.position {
            // The byte before the range belongs to an earlier line, and may be the one that ends it.
            (self.position, self.window, self.exhausted) = (range.start - 1, Bytes::new(), false);
            self.skip(1)?;
            self.header = None;
        }
        Ok(())
    }

    /// Gives the last line that it skipped.
    fn skip(&mut self, mut lines: usize) -> Result<Vec<u8>> {
        let (mut records, mut last) = (Records::default(), Vec::new());
        while lines > 0 && self.read(lines, &mut records)? {
            lines -= records.len();
            last = records.row(records.len() - 1).to_vec();
        }
        Ok(last)
    }

    fn read(&mut self, most: usize, records: &mut Records) -> Result<bool> {
        let spans = &mut records.spans;
        while self.position < self.end {
            spans.clear();
            let scanned = self.split_window(most.saturating_add(self.footer_lines), spans);
            let owned = spans.partition_point(|span| self.position + u64::from(span.start) < self.end);
            let lines = owned.min(spans.len().saturating_sub(self.footer_lines));
            if lines == 0 && self.exhausted {
                break;
            } else if lines == 0 {
                self.widen(most)?;
                continue;
            }
            let length = spans.get(lines).map_or(scanned, |next| next.start as usize);
            spans.truncate(lines);
            if self.position == 0 && self.window[..spans[0].end as usize].starts_with(BYTE_ORDER_MARK) {
                spans[0].start = spans[0].start.max(BYTE_ORDER_MARK.len() as u32);
            }
            records.data = self.window.split_to(length).into();
            self.records_offset = self.position;
            self.position += length as u64;
            return Ok(true);
        }
        Ok(false)
    }

    /// Finds up to `most` whole lines, and gives the number of bytes that they take.
    fn split_window(&self, most: usize, spans: &mut Vec<Range<u32>>) -> usize {
        let mut data = &self.window[..];
        let scanned = match &self.ending {
            Ending::JsonObject => crate::json::find_objects(data, most, spans),
            Ending::Terminator(terminator) => memmem::find_iter(data, terminator).take(most).fold(0, |start, end| {
                spans.push(start as u32..end as u32);
                end + terminator.len()
            }),
            Ending::LineBreak => {
                if !self.exhausted {
                    // An LF may yet follow.
                    data = data.strip_suffix(b"\r").unwrap_or(data);
                }
                bitmask::run(LineBreaks { data, most, spans })
            }
        };
        if self.exhausted && spans.len() < most && scanned < data.len() {
            spans.push(scanned as u32..data.len() as u32);
            return data.len();
        }
        scanned
    }

    fn widen(&mut self, lines: usize) -> Result<()> {
        if self.window.len() >= LONGEST_LINE {
            return Err(Error::execution(format_args!("the line at byte {} is longer than 1 GiB", self.position)));
        }
        let useful = (self.end - self.position).min(lines.saturating_mul(256).min(WINDOW_BYTES) as u64) as usize;
        let length = (useful + SMALLEST_WINDOW).max(2 * self.window.len()).min(LONGEST_LINE);
        self.window = match &mut self.input {
            // Reading the unfinished line again costs less than copying the new bytes behind it.
            Input::File(file) => file.read(self.position..file.size().min(self.position + length as u64))?,
            Input::Stream(stream) => {
                let mut window = Vec::with_capacity(length);
                window.extend_from_slice(&self.window);
                stream.take((length - window.len()) as u64).read_to_end(&mut window)?;
                window.into()
            }
        };
        self.exhausted = self.window.len() < length;
        Ok(())
    }
}

impl RecordSource for Lines {
    fn next(&mut self, records: &mut Records) -> Result<bool> {
        self.read(self.batch_rows, records)
    }

    fn place(&self, records: &Records, row: usize) -> (u64, u64) {
        let start = if row == 0 { 0 } else { records.spans[row].start };
        (self.records_offset + u64::from(start), 0)
    }

    fn header(&self) -> Option<&[u8]> {
        self.header.as_deref()
    }
}

struct LineBreaks<'a> {
    data: &'a [u8],
    most: usize,
    spans: &'a mut Vec<Range<u32>>,
}

impl Kernel for LineBreaks<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<M: Matcher>(self) -> usize {
        /// Blocks whose breaks are listed before the list is looked at, which spares a hard-to-predict branch.
        const STRETCH: usize = 32 * BLOCK;
        let Self { data, most, spans } = self;
        let mut breaks = [0_u32; STRETCH + 2];
        let mut start = 0;
        for stretch in (0..data.len()).step_by(STRETCH) {
            let mut count = 0;
            for at in (stretch..data.len().min(stretch + STRETCH)).step_by(BLOCK) {
                let found = M::find(data, at, [b'\n', b'\r']);
                bitmask::list::<2>(found, at as u32, &mut breaks[count..]);
                count += found.count_ones() as usize;
            }
            for &end in &breaks[..count] {
                if end >= start {
                    spans.push(start..end);
                    start = end + 1 + u32::from(data[end as usize..].starts_with(b"\r\n"));
                    if spans.len() == most {
                        return start as usize;
                    }
                }
            }
        }
        start as usize
    }
}
