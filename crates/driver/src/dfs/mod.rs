//! `dfs`: the common commands of Hadoop's file system shell.

mod change;
mod look;

use std::io::Write;

use skep_base::{Error, Result};
use skep_storage::{Entry, FileSystems, Location};

use crate::Session;

struct Spec {
    names: &'static [&'static str],
    options: &'static [&'static str],
    least_operands: usize,
    run: fn(&mut Dfs) -> Result<()>,
}

const fn spec(
    names: &'static [&'static str],
    options: &'static [&'static str],
    least_operands: usize,
    run: fn(&mut Dfs) -> Result<()>,
) -> Spec {
    Spec { names, options, least_operands, run }
}

const COMMANDS: &[Spec] = &[
    spec(&["-ls", "-lsr"], &["-R", "-d", "-C", "-h", "-t", "-S", "-r"], 0, look::ls),
    spec(&["-du", "-dus"], &["-s", "-h"], 0, look::du),
    spec(&["-count"], &["-h"], 1, look::count),
    spec(&["-cat", "-text", "-head", "-tail"], &[], 1, look::cat),
    spec(&["-test"], &["-d", "-e", "-f", "-s", "-z"], 1, look::test),
    spec(&["-mkdir"], &["-p"], 1, change::mkdir),
    spec(&["-touchz"], &[], 1, change::touchz),
    spec(&["-rm", "-rmr"], &["-r", "-R", "-f", "-skipTrash"], 1, change::rm),
    spec(&["-rmdir"], &["--ignore-fail-on-non-empty"], 1, change::rmdir),
    spec(&["-cp", "-put", "-copyFromLocal", "-get", "-copyToLocal"], &["-f"], 2, change::transfer),
    spec(&["-mv", "-moveFromLocal"], &[], 2, change::transfer),
    spec(&["-getmerge"], &["-nl"], 2, change::getmerge),
    spec(&["-chmod"], &["-R"], 2, change::chmod),
];

/// One call of a command.
struct Dfs<'a> {
    name: &'a str,
    options: &'a [&'a str],
    operands: &'a [&'a str],
    files: &'a FileSystems,
    session: &'a Session,
    out: &'a mut dyn Write,
}

/// A file or folder, with its path spelt the way the user started it.
struct Found {
    shown: String,
    entry: Entry,
}

pub(crate) fn run(words: &[&str], session: &Session, out: &mut dyn Write) -> Result<()> {
    let names = || COMMANDS.iter().flat_map(|spec| spec.names).copied().collect::<Vec<_>>().join(" ");
    let (name, rest) = words.split_first().unwrap_or((&"", &[]));
    let Some(spec) = COMMANDS.iter().find(|spec| spec.names.contains(name)) else {
        return Err(
            Error::execution(format_args!("dfs {name}: Unknown command")).note(format!("there are {}", names()))
        );
    };
    let (options, operands) = rest.split_at(rest.iter().take_while(|word| word.starts_with('-')).count());
    let outcome = if let Some(option) = options.iter().find(|option| !spec.options.contains(option)) {
        Err(Error::execution(format_args!("Illegal option {option}")))
    } else if operands.len() < spec.least_operands {
        Err(Error::execution("Not enough arguments"))
    } else {
        let operands = if operands.is_empty() { &["."] } else { operands };
        (spec.run)(&mut Dfs { name, options, operands, files: &*session.file_systems()?, session, out })
    };
    outcome.map_err(|error| error.context(format_args!("Command {} failed with exit code = 1", words.join(" "))))
}

impl Dfs<'_> {
    fn has(&self, option: &str) -> bool {
        self.options.contains(&option)
    }

    /// What a path or a glob matches, which must be something.
    fn find(&self, path: &str, location: &Location) -> Result<Vec<Found>> {
        let entries = self.files.glob(location)?;
        if entries.is_empty() {
            return Err(problem(path, "No such file or directory"));
        }
        let parts: Vec<&str> = path.split('/').collect();
        let globbed = parts.iter().rev().skip_while(|part| part.is_empty()).count()
            - parts.iter().position(|part| part.contains(['*', '?', '[', '{'])).unwrap_or(0);
        let shown = |entry: &Entry| {
            if entry.location == *location {
                return if path == "/" { path } else { path.trim_end_matches('/') }.to_owned();
            }
            let given: Vec<&str> = path.trim_end_matches('/').split('/').collect();
            let real: Vec<&str> = entry.location.path().split('/').collect();
            [&given[..given.len() - globbed], &real[real.len().saturating_sub(globbed)..]].concat().join("/")
        };
        Ok(entries.into_iter().map(|entry| Found { shown: shown(&entry), entry }).collect())
    }

    /// What all these paths match.
    fn find_all(&self, paths: &[&str]) -> Result<Vec<Found>> {
        let each = paths.iter().map(|path| self.find(path, &self.files.resolve(path)?));
        Ok(each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn children(&self, folder: &Found) -> Result<Vec<Found>> {
        let prefix =
            if folder.shown == "." { String::new() } else { format!("{}/", folder.shown.trim_end_matches('/')) };
        let child = |entry: Entry| Found { shown: format!("{prefix}{}", entry.location.name()), entry };
        Ok(self.files.list(&folder.entry.location)?.into_iter().map(child).collect())
    }

    /// Everything below a folder, each folder before its contents.
    fn descendants(&self, folder: &Found) -> Result<Vec<Found>> {
        let mut all = Vec::new();
        for child in self.children(folder)? {
            let below = if child.is_folder() { self.descendants(&child)? } else { Vec::new() };
            all.push(child);
            all.extend(below);
        }
        Ok(all)
    }
}

impl Found {
    fn is_folder(&self) -> bool {
        self.entry.status.is_folder
    }
}

fn problem(path: impl std::fmt::Display, what: &str) -> Error {
    Error::execution(format_args!("`{path}': {what}"))
}
