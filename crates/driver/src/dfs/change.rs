//! The `dfs` commands that change files.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;

use skep_base::{Error, Result};
use skep_storage::{Disposal, Entry, Location};

use super::look::Reader;
use super::{Dfs, problem};

pub(super) fn mkdir(dfs: &mut Dfs) -> Result<()> {
    for path in dfs.operands {
        let folder = dfs.files.resolve(path)?;
        if !dfs.has("-p") {
            if dfs.files.exists(&folder)? {
                return Err(problem(path, "File exists"));
            }
            require_parent(dfs, &folder)?;
        }
        dfs.files.create_folder(&folder)?;
    }
    Ok(())
}

fn require_parent(dfs: &Dfs, location: &Location) -> Result<()> {
    match location.parent() {
        Some(parent) if !dfs.files.exists(&parent)? => Err(problem(parent, "No such file or directory")),
        _ => Ok(()),
    }
}

pub(super) fn touchz(dfs: &mut Dfs) -> Result<()> {
    for path in dfs.operands {
        let file = dfs.files.resolve(path)?;
        match dfs.files.status(&file)? {
            Some(entry) if entry.status.is_folder => return Err(problem(path, "Is a directory")),
            Some(entry) if entry.status.len > 0 => return Err(problem(path, "Not a zero-length file")),
            _ => dfs.files.write(&file, &[])?,
        }
    }
    Ok(())
}

pub(super) fn rm(dfs: &mut Dfs) -> Result<()> {
    let recursive = dfs.name == "-rmr" || dfs.has("-r") || dfs.has("-R");
    let disposal = if dfs.has("-skipTrash") { Disposal::Purge } else { Disposal::Trash };
    for path in dfs.operands {
        if dfs.has("-f") && dfs.files.glob(&dfs.files.resolve(path)?)?.is_empty() {
            continue;
        }
        for found in dfs.find_all(&[path])? {
            if found.is_folder() && !recursive {
                return Err(problem(found.shown, "Is a directory"));
            }
            dfs.files.discard(&found.entry.location, disposal)?;
            dfs.session.info(format_args!("Deleted {}", found.shown));
        }
    }
    Ok(())
}

pub(super) fn rmdir(dfs: &mut Dfs) -> Result<()> {
    for found in dfs.find_all(dfs.operands)? {
        if !found.is_folder() {
            return Err(problem(found.shown, "Is not a directory"));
        }
        if !dfs.files.remove_if_empty(&found.entry.location) && !dfs.has("--ignore-fail-on-non-empty") {
            return Err(problem(found.shown, "Directory is not empty"));
        }
    }
    Ok(())
}

/// Copies or moves the sources to the last operand, or into it if it is a folder.
pub(super) fn transfer(dfs: &mut Dfs) -> Result<()> {
    let locate = |path, local| if local { Location::parse(path) } else { dfs.files.resolve(path) };
    let (paths, target) = (&dfs.operands[..dfs.operands.len() - 1], dfs.operands[dfs.operands.len() - 1]);
    let mut sources = Vec::new();
    for path in paths {
        sources.extend(dfs.find(path, &locate(path, dfs.name == "-put" || dfs.name.ends_with("FromLocal"))?)?);
    }
    let destination = locate(target, dfs.name == "-get" || dfs.name.ends_with("ToLocal"))?;
    let into = dfs.files.status(&destination)?.is_some_and(|entry| entry.status.is_folder);
    if !into && (sources.len() > 1 || target.ends_with('/')) {
        return Err(problem(target, "Is not a directory"));
    }
    for source in sources {
        let from = &source.entry.location;
        let to = if into { destination.join(from.name()) } else { destination.clone() };
        let (real_from, real_to) = (dfs.files.canonical(from)?, dfs.files.canonical(&to)?);
        if real_to.starts_with(&real_from) {
            return Err(problem(source.shown, "The destination is the source, or lies inside it"));
        }
        make_room(dfs, &source.entry, &to)?;
        if matches!(dfs.name, "-mv" | "-moveFromLocal") {
            dfs.files.check_removable(from)?;
            dfs.files.rename(from, &to)?;
        } else {
            dfs.files.copy(from, &to)?;
        }
    }
    Ok(())
}

/// Only `-f` overwrites. It merges a folder into one that is there.
fn make_room(dfs: &Dfs, source: &Entry, to: &Location) -> Result<()> {
    match dfs.files.status(to)? {
        None => Ok(()),
        Some(old) if !dfs.has("-f") || old.status.is_folder != source.status.is_folder => {
            Err(problem(to, "File exists"))
        }
        Some(old) if old.status.is_folder => {
            let children = dfs.files.list(&source.location)?;
            children.iter().try_for_each(|child| make_room(dfs, child, &to.join(child.location.name())))
        }
        Some(_) => dfs.files.discard(to, Disposal::Trash),
    }
}

/// Joins the files, and those in the folders, into one local file.
pub(super) fn getmerge(dfs: &mut Dfs) -> Result<()> {
    let (paths, target) = (&dfs.operands[..dfs.operands.len() - 1], dfs.operands[dfs.operands.len() - 1]);
    let destination = Location::parse(target)?;
    let mut sources = Vec::new();
    for found in dfs.find_all(paths)? {
        sources.extend(if found.is_folder() {
            dfs.files.data_files(&found.entry.location)?
        } else {
            vec![found.entry]
        });
    }
    if let Some(old) = dfs.files.status(&destination)? {
        if old.status.is_folder || sources.contains(&old) {
            return Err(problem(target, "Is a directory or one of the sources"));
        }
        dfs.files.discard(&destination, Disposal::Trash)?;
    }
    let mut merged = dfs.files.create(&destination)?;
    for source in &sources {
        io::copy(&mut Reader::open(dfs.files, source)?, &mut merged)?;
        if dfs.has("-nl") {
            merged.write_all(b"\n")?;
        }
    }
    Ok(merged.close()?)
}

pub(super) fn chmod(dfs: &mut Dfs) -> Result<()> {
    let text = dfs.operands[0];
    let invalid = || Error::execution(format_args!("mode '{text}' does not match the expected pattern"));
    for found in dfs.find_all(&dfs.operands[1..])? {
        let below = if found.is_folder() && dfs.has("-R") { dfs.descendants(&found)? } else { Vec::new() };
        for item in below.iter().rev().chain([&found]) {
            let location = dfs.files.mapped(&item.entry.location);
            if !location.is_local() {
                return Err(Error::unsupported("Changing the mode of a remote file"));
            }
            let mode =
                changed_mode(std::fs::metadata(location.path())?.permissions().mode(), text).ok_or_else(invalid)?;
            std::fs::set_permissions(location.path(), Permissions::from_mode(mode))?;
        }
    }
    Ok(())
}

/// `text` is octal, or a list such as `ug+rw,o-w`.
fn changed_mode(old: u32, text: &str) -> Option<u32> {
    let bits = |letters: &str, known: [(char, u32); 4]| {
        letters.chars().try_fold(0, |all, letter| Some(all | known.iter().find(|it| it.0 == letter)?.1))
    };
    let change = |mode: u32, clause: &str| {
        let (who, rest) = clause.split_at(clause.find(['+', '-', '='])?);
        let who =
            if who.is_empty() { 0o777 } else { bits(who, [('u', 0o700), ('g', 0o070), ('o', 0o007), ('a', 0o777)])? };
        let if_executable = if mode & 0o111 == 0 { 0 } else { 0o111 };
        let rights = who & bits(&rest[1..], [('r', 0o444), ('w', 0o222), ('x', 0o111), ('X', if_executable)])?;
        Some(match &rest[..1] {
            "+" => mode | rights,
            "-" => mode & !rights,
            _ => mode & !who | rights,
        })
    };
    u32::from_str_radix(text, 8).ok().or_else(|| text.split(',').try_fold(old, change))
}

#[cfg(test)]
mod tests {
    #[test]
    fn modes_are_octal_or_symbolic() {
        let cases =
            [("750", 0o750), ("g+w", 0o664), ("+x", 0o755), ("a+X", 0o644), ("u=rwx,go=", 0o700), ("o-r", 0o640)];
        for (text, mode) in cases {
            assert_eq!(super::changed_mode(0o644, text), Some(mode), "{text}");
        }
    }
}
