//! Where a file's bytes come from.

use std::any::Any;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use skep_base::Result;

use crate::corrupt;

/// Random access to the bytes of one file.
pub trait Source: Send + Sync {
    fn len(&self) -> u64;

    /// Fills all of `buffer` from `offset`, or fails.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Worth overriding where the bytes can be had without zeroing a buffer first. The range lies inside the file.
    fn read_range(&self, range: Range<u64>) -> io::Result<Bytes> {
        let mut buffer = vec![0; (range.end - range.start) as usize];
        self.read_at(range.start, &mut buffer)?;
        Ok(buffer.into())
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Source for Bytes {
    fn len(&self) -> u64 {
        Bytes::len(self) as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.get(offset as usize..).unwrap_or_default().read_exact(buffer)
    }

    fn read_range(&self, range: Range<u64>) -> io::Result<Bytes> {
        Ok(self.slice(range.start as usize..range.end as usize))
    }
}

/// A file's parsed footer. Clones share it, so the planner and all splits of a file parse it once.
#[derive(Clone, Debug, Default)]
pub struct FooterCache(Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>);

impl FooterCache {
    pub fn get_or_parse<T: Any + Send + Sync>(&self, parse: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut slot = self.0.lock();
        if let Some(footer) = slot.clone().and_then(|footer| footer.downcast().ok()) {
            return Ok(footer);
        }
        let footer = Arc::new(parse()?);
        *slot = Some(footer.clone());
        Ok(footer)
    }
}

/// An open file.
#[derive(Clone)]
pub struct InputFile {
    /// The URI: errors and `INPUT__FILE__NAME` show it, and its extension picks the codec of a text file.
    pub name: Arc<str>,
    pub source: Arc<dyn Source>,
    pub footer: FooterCache,
}

impl InputFile {
    pub fn new(name: impl Into<Arc<str>>, source: Arc<dyn Source>) -> Self {
        Self { name: name.into(), source, footer: FooterCache::default() }
    }

    pub fn size(&self) -> u64 {
        self.source.len()
    }

    /// Reads a range that the file itself may have named, and so may lie outside it.
    pub fn read(&self, range: Range<u64>) -> Result<Bytes> {
        if range.start > range.end || range.end > self.size() {
            return Err(corrupt(format_args!("bytes {range:?} lie outside its {} bytes", self.size())));
        }
        Ok(self.source.read_range(range)?)
    }

    /// An unbuffered stream from `offset` to the end of the file.
    pub fn stream(&self, offset: u64) -> impl Read + Send + use<> {
        Stream { source: self.source.clone(), offset }
    }
}

struct Stream {
    source: Arc<dyn Source>,
    offset: u64,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.len().saturating_sub(self.offset).min(buffer.len() as u64) as usize;
        if length > 0 {
            self.source.read_at(self.offset, &mut buffer[..length])?;
            self.offset += length as u64;
        }
        Ok(length)
    }
}
