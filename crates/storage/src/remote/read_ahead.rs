//! Turns a format's many small reads into few requests.

use std::io;
use std::ops::Range;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::ReadFile;

/// Fetching this much takes about as long as fetching one byte.
const SMALLEST: u64 = 256 << 10;
const LARGEST: u64 = 8 << 20;

/// Keeps the last range that it fetched. Each fetch that continues the one before is twice as long.
pub struct ReadAhead<F> {
    fetch: F,
    len: u64,
    window: Mutex<(u64, Bytes)>,
}

impl<F> ReadAhead<F> {
    /// `fetch` gives exactly the bytes of a range, or fails, also if the file has changed.
    pub fn new(len: u64, fetch: F) -> Self {
        Self { fetch, len, window: Mutex::default() }
    }
}

impl<F: Fn(Range<u64>) -> io::Result<Bytes> + Send + Sync> ReadFile for ReadAhead<F> {
    fn read_exact_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        let end = offset.checked_add(buffer.len() as u64).filter(|end| *end <= self.len);
        let end = end.ok_or(io::ErrorKind::UnexpectedEof)?;
        let (start, window) = &mut *self.window.lock();
        while offset < end {
            let window_end = *start + window.len() as u64;
            if !(*start..window_end).contains(&offset) {
                let ahead =
                    if offset == window_end { (2 * window.len() as u64).clamp(SMALLEST, LARGEST) } else { SMALLEST };
                // At the end of a file lies a footer, which is read backwards.
                let range = offset.min(self.len.saturating_sub(SMALLEST))..end.max(offset + ahead).min(self.len);
                let fetched = (self.fetch)(range.clone())?;
                if fetched.len() as u64 != range.end - range.start {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                (*start, *window) = (range.start, fetched);
            }
            let copied = io::Read::read(&mut &window[(offset - *start) as usize..], buffer)?;
            buffer = &mut buffer[copied..];
            offset += copied as u64;
        }
        Ok(())
    }

    fn check_unchanged(&self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn any_read_is_right_and_a_sequential_one_takes_few_requests() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut bytes = vec![0; 3 << 20];
        random.fill(&mut bytes);
        let (bytes, requests) = (Bytes::from(bytes), AtomicUsize::new(0));
        let file = ReadAhead::new(bytes.len() as u64, |range: Range<u64>| {
            requests.fetch_add(1, Ordering::Relaxed);
            Ok(bytes.slice(range.start as usize..range.end as usize))
        });
        let check = |offset: usize, len: usize| {
            let mut buffer = vec![0; len.min(bytes.len() - offset)];
            file.read_exact_at(offset as u64, &mut buffer).unwrap();
            assert!(buffer == bytes[offset..offset + buffer.len()]);
        };
        (0..bytes.len()).step_by(5000).for_each(|offset| check(offset, 5000));
        assert_eq!(requests.load(Ordering::Relaxed), 4);
        (0..200).for_each(|_| check(random.usize(..bytes.len()), random.usize(..600_000)));
        assert!(file.read_exact_at(bytes.len() as u64, &mut [0]).is_err());
    }
}
