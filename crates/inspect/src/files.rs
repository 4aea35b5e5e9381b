//! Finding and reading scripts.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skep_base::{Error, Result, Span};
use walkdir::WalkDir;

const SCRIPT_ENDINGS: [&str; 5] = [".hql", ".sql", ".q", ".hive", ".ddl"];
const SHELL_ENDINGS: [&str; 3] = [".sh", ".bash", ".ksh"];
pub(crate) const TEST_ENDING: &str = ".test.hql";

#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// Without a byte order mark, and with plain line feeds.
    pub text: String,
    /// The same for every way to spell the path.
    pub(crate) identity: PathBuf,
    /// Where the first byte that is not UTF-8 was.
    pub(crate) bad_byte: Option<usize>,
    line_starts: Vec<usize>,
}

/// A range of a file's text.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<SourceFile>,
    pub span: Span,
}

impl SourceFile {
    pub(crate) fn read(path: &Path) -> Result<Arc<Self>> {
        let named = |error: std::io::Error| Error::from(error).context(path.display());
        let (text, bad_byte) = skep_driver::decode_script(&std::fs::read(path).map_err(named)?);
        Ok(Arc::new(Self {
            path: path.strip_prefix(".").unwrap_or(path).to_owned(),
            identity: path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            bad_byte,
            line_starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
            text,
        }))
    }

    pub(crate) fn is_shell(&self) -> bool {
        let first_line = self.text.lines().next().unwrap_or_default();
        has_ending(&self.path, &SHELL_ENDINGS) || (first_line.starts_with("#!") && first_line.contains("sh"))
    }

    pub(crate) fn at(self: &Arc<Self>, span: Span) -> Place {
        Place { file: self.clone(), span }
    }
}

/// The script that the last of the `open` ones means by `name`: beside it, or else from the working directory.
/// A folder that is an unset variable is taken to be its own.
pub(crate) fn sourced(name: &str, open: &[Arc<SourceFile>]) -> Result<Option<Arc<SourceFile>>> {
    let relative = name.rsplit_once("}/").map_or(name, |(_, rest)| rest);
    let beside = open.last().and_then(|file| file.path.parent()).unwrap_or(Path::new("")).join(relative);
    let Some(path) = [beside, relative.into()].into_iter().find(|path| path.is_file()) else { return Ok(None) };
    let file = SourceFile::read(&shortened(path))?;
    match open.iter().any(|other| other.identity == file.identity) {
        true => Err(Error::execution(format_args!("{name} runs itself"))),
        false => Ok(Some(file)),
    }
}

/// `a/b/../c` as `a/c`, where that is the same file.
fn shortened(path: PathBuf) -> PathBuf {
    let mut short = PathBuf::new();
    for part in &path {
        if !(part == ".." && short.file_name().is_some() && short.pop()) {
            short.push(part);
        }
    }
    if short.canonicalize().ok() == path.canonicalize().ok() { short } else { path }
}

impl Place {
    /// Both count from 1.
    pub fn line_and_column(&self) -> (usize, usize) {
        let start = self.span.start as usize;
        let line = self.file.line_starts.partition_point(|&at| at <= start);
        (line, self.file.text[self.file.line_starts[line - 1]..start].chars().count() + 1)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(f, "{}:{line}:{column}", self.file.path.display())
    }
}

pub(crate) fn scripts_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_script = |path: &Path| {
        (has_ending(path, &SCRIPT_ENDINGS) || has_ending(path, &SHELL_ENDINGS)) && !has_ending(path, &[TEST_ENDING])
    };
    let endings = [SCRIPT_ENDINGS.as_slice(), &SHELL_ENDINGS].concat().join(", ");
    find(paths, is_script, &format!("There is no script here. In a folder, a script's name ends in {endings}"))
}

pub(crate) fn tests_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_test = |path: &Path| has_ending(path, &[TEST_ENDING]);
    find(paths, is_test, &format!("There is no test here. In a folder, a test's name ends in {TEST_ENDING}"))
}

/// The files that are named, and those in the folders that are `wanted` and not hidden; each once.
fn find(paths: &[PathBuf], wanted: impl Fn(&Path) -> bool, if_none: &str) -> Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let walk = WalkDir::new(path).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")) {
            let entry = entry.map_err(|error| match (error.path(), error.io_error()) {
                (Some(path), Some(cause)) => Error::execution(cause).context(path.display()),
                _ => Error::execution(&error),
            })?;
            let path = entry.path();
            let is_meant = if entry.depth() == 0 { !path.is_dir() } else { wanted(path) && path.is_file() };
            if is_meant && seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
                files.push(entry.into_path());
            }
        }
    }
    if files.is_empty() { Err(Error::execution(if_none)) } else { Ok(files) }
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}
