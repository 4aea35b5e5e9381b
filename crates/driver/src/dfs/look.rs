//! The `dfs` commands that only read.

use std::cmp::Reverse;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use skep_base::{Error, Result};
use skep_storage::{Entry, FileSystems, ReadFile};

use super::{Dfs, Found, problem};
use crate::machine;

/// The bytes that `-head` and `-tail` print.
const EXCERPT: u64 = 1024;

pub(super) fn ls(dfs: &mut Dfs) -> Result<()> {
    let recursive = dfs.has("-R") || dfs.name == "-lsr";
    for found in dfs.find_all(dfs.operands)? {
        let listed = match found.is_folder() && !dfs.has("-d") {
            false => vec![found],
            true if recursive => dfs.descendants(&found)?,
            true => {
                let children = in_order(dfs, dfs.children(&found)?);
                if !children.is_empty() && !dfs.has("-C") {
                    writeln!(dfs.out, "Found {} items", children.len())?;
                }
                children
            }
        };
        for item in listed {
            let details = if dfs.has("-C") { String::new() } else { details(dfs, &item) };
            writeln!(dfs.out, "{details}{}", item.shown)?;
        }
    }
    Ok(())
}

/// By name, unless the newest or the largest is to come first.
fn in_order(dfs: &Dfs, mut items: Vec<Found>) -> Vec<Found> {
    if dfs.has("-t") {
        items.sort_by_key(|item| Reverse(item.entry.status.modified));
    } else if dfs.has("-S") {
        items.sort_by_key(|item| Reverse(item.entry.status.len));
    }
    if dfs.has("-r") {
        items.reverse();
    }
    items
}

/// What a line of `-ls` has before the path.
fn details(dfs: &Dfs, item: &Found) -> String {
    let location = dfs.files.mapped(&item.entry.location);
    let local = location.is_local().then(|| std::fs::metadata(location.path()).ok()).flatten();
    let (mode, owner, group) = match local {
        Some(file) => (file.mode(), machine::user_name(file.uid()), machine::group_name(file.gid())),
        // What Hadoop shows for a store without owners.
        None => (if item.is_folder() { 0o777 } else { 0o666 }, dfs.session.user().into(), dfs.session.user().into()),
    };
    let bits =
        "rwxrwxrwx".chars().zip((0..9).rev()).map(|(letter, bit)| if mode >> bit & 1 == 1 { letter } else { '-' });
    let (kind, replicas) = if item.is_folder() { ('d', '-') } else { ('-', '1') };
    let time = machine::local_minute(item.entry.status.modified);
    let size = size(dfs, item.entry.status.len);
    format!("{kind}{}   {replicas} {owner} {group} {size:>10} {time} ", String::from_iter(bits))
}

fn size(dfs: &Dfs, bytes: u64) -> String {
    match bytes.max(1).ilog(1024) {
        power @ 1.. if dfs.has("-h") => {
            let scaled = format!("{:.1}", bytes as f64 / 1024f64.powi(power as i32));
            format!("{} {}", scaled.trim_end_matches(".0"), char::from(b"KMGTPE"[power as usize - 1]))
        }
        _ => bytes.to_string(),
    }
}

pub(super) fn du(dfs: &mut Dfs) -> Result<()> {
    let summary = dfs.has("-s") || dfs.name == "-dus";
    for found in dfs.find_all(dfs.operands)? {
        for item in if found.is_folder() && !summary { dfs.children(&found)? } else { vec![found] } {
            let size = size(dfs, dfs.files.total_size(&item.entry.location)?);
            writeln!(dfs.out, "{size}  {size}  {}", item.shown)?;
        }
    }
    Ok(())
}

pub(super) fn count(dfs: &mut Dfs) -> Result<()> {
    for found in dfs.find_all(dfs.operands)? {
        let below = if found.is_folder() { dfs.descendants(&found)? } else { Vec::new() };
        let (folders, files): (Vec<_>, Vec<_>) = below.iter().chain([&found]).partition(|item| item.is_folder());
        let size = size(dfs, files.iter().map(|file| file.entry.status.len).sum());
        writeln!(dfs.out, "{:>12} {:>12} {size:>18} {}", folders.len(), files.len(), found.shown)?;
    }
    Ok(())
}

pub(super) fn cat(dfs: &mut Dfs) -> Result<()> {
    for found in dfs.find_all(dfs.operands)? {
        if found.is_folder() {
            return Err(problem(found.shown, "Is a directory"));
        }
        let mut reader = Reader::open(dfs.files, &found.entry)?;
        let Reader { position, len, .. } = reader.get_mut();
        match dfs.name {
            "-head" => *len = EXCERPT.min(*len),
            "-tail" => *position = len.saturating_sub(EXCERPT),
            _ => {}
        }
        if dfs.name == "-text" && found.shown.ends_with(".gz") {
            io::copy(&mut MultiGzDecoder::new(reader), dfs.out)?;
        } else {
            io::copy(&mut reader, dfs.out)?;
        }
    }
    Ok(())
}

pub(super) fn test(dfs: &mut Dfs) -> Result<()> {
    let holds: fn(&Found) -> bool = match dfs.options {
        ["-e"] => |_| true,
        ["-d"] => Found::is_folder,
        ["-f"] => |found| !found.is_folder(),
        ["-s"] => |found| found.entry.status.len > 0,
        ["-z"] => |found| found.entry.status.len == 0,
        _ => return Err(Error::execution("Exactly one test flag must be given")),
    };
    match dfs.find_all(dfs.operands)?.into_iter().find(|found| !holds(found)) {
        Some(found) => Err(problem(found.shown, "The test is false")),
        None => Ok(()),
    }
}

/// A file, read from start to end.
pub(super) struct Reader {
    file: Arc<dyn ReadFile>,
    position: u64,
    len: u64,
}

impl Reader {
    pub(super) fn open(files: &FileSystems, entry: &Entry) -> Result<io::BufReader<Self>> {
        Ok(io::BufReader::with_capacity(1 << 20, Self { file: files.open(entry)?, position: 0, len: entry.status.len }))
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (self.len - self.position).min(buffer.len() as u64) as usize;
        if count > 0 {
            self.file.read_exact_at(self.position, &mut buffer[..count])?;
            self.position += count as u64;
        }
        Ok(count)
    }
}
