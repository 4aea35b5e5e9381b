//! `skep test`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use skep_inspect::test::{self, Failure, Options, Outcome};

use super::{Values, count, describe, visible};
use crate::console::print;
use crate::failure::Exit;
use crate::runtime::{threads, with_runtime};

#[derive(clap::Args)]
pub struct Arguments {
    /// Tests, and folders of files that end in .test.hql
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the rows that the queries give into the tests
    #[arg(long)]
    record: bool,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Let TRANSFORM and ! start programs, which can reach real data
    #[arg(long)]
    run_programs: bool,
    /// How many tests run side by side [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    values: Values,
}

pub fn run(Arguments { paths, record, junit, run_programs, jobs, values }: Arguments) -> Result<(), Exit> {
    let options = Options { config: values.config()?, record, run_programs, threads: threads(jobs) };
    let tell = |Outcome { path, failures, is_recorded, .. }: &Outcome| {
        let word = match (failures.is_empty(), is_recorded) {
            (false, _) => "FAILED",
            (true, true) => "recorded",
            (true, false) => "ok",
        };
        // If nobody is reading, the summary finds that out.
        let _ = print(visible(&format!("{word:8} {}", path.display())));
    };
    let outcomes = with_runtime(|runtime| Ok(test::run(&paths, &options, runtime.handle(), tell)?))?;
    if let Some(file) = junit {
        let written = std::fs::write(&file, test::junit(&outcomes));
        written.map_err(|error| Exit::fatal(format_args!("Cannot write {}: {error}", file.display())))?;
    }
    for Failure { finding, difference } in outcomes.iter().flat_map(|outcome| &outcome.failures) {
        let rows = difference.iter().flat_map(|rows| rows.lines()).map(|line| format!("\n  {line}"));
        print(visible(&format!("\n{}{}", describe("error", finding, &options.config), String::from_iter(rows))))?;
    }
    let failed = outcomes.iter().filter(|outcome| !outcome.failures.is_empty()).count();
    print(format_args!("\n{}: {} passed, {failed} failed", count(outcomes.len(), "test"), outcomes.len() - failed))?;
    if failed > 0 { Err(Exit::FAILURE) } else { Ok(()) }
}
