//! Unit tests for HiveQL. A test is a script with tables of rows in it, and runs in a sandbox of its own.

mod compare;
mod file;
mod given;
mod junit;
mod run;
mod table;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use skep_base::Result;
use skep_driver::Config;
use tokio::runtime::Handle;

use crate::{Finding, files, parallel};
pub use junit::junit;

pub struct Options {
    pub config: Config,
    /// Whether to write the rows that queries give into the tests, in place of comparing them.
    pub record: bool,
    /// Whether TRANSFORM and `!` may start programs, which no sandbox holds.
    pub run_programs: bool,
    pub threads: usize,
}

pub struct Outcome {
    pub path: PathBuf,
    pub time: Duration,
    /// Empty if it has passed.
    pub failures: Vec<Failure>,
    pub is_recorded: bool,
}

pub struct Failure {
    pub finding: Finding,
    /// The expected rows that are missing, with `-`, and the others that were given, with `+`.
    pub difference: Option<String>,
}

/// Runs the tests side by side, and tells of each as it ends.
pub fn run(
    paths: &[PathBuf],
    options: &Options,
    runtime: &Handle,
    tell: impl Fn(&Outcome) + Sync,
) -> Result<Vec<Outcome>> {
    parallel::map(&files::tests_in(paths)?, options.threads, runtime, |path| {
        let started = Instant::now();
        let file = crate::SourceFile::read(path)?;
        let (failures, is_recorded) = run::test(&file, options, runtime)?;
        let outcome = Outcome { path: file.path.clone(), time: started.elapsed(), failures, is_recorded };
        tell(&outcome);
        Ok(outcome)
    })
}
