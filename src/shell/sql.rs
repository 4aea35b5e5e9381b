//! Running one SQL statement, and printing what it gives.

use std::io::{self, IsTerminal};
use std::time::Instant;

use futures::StreamExt;
use skep_base::Error;
use skep_driver::Session;
use skep_syntax::ast::Statement;

use super::{Shell, Stop};
use crate::console::{Console, print_error};
use crate::failure::{Exit, Place};
use crate::rows::{RowWriter, Style};

enum Problem {
    Statement(Error),
    Output(io::Error),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Statement(error)
    }
}

impl Shell<'_> {
    pub(super) fn sql(&mut self, text: &str, place: Place) -> Result<(), Stop> {
        let started = Instant::now();
        let text = self.substitute(text, place)?;
        // A variable may hold nothing at all, or a whole statement with its semicolon.
        let text = text.trim_end().trim_end_matches(';');
        if text.is_empty() {
            return Ok(());
        }
        let statement = self.session.parse(text).map_err(|error| self.fail(&error, Exit::FAILURE, text, place))?;
        let progress = (!self.session.is_silent()).then(|| self.console.show_progress(self.session.watch_progress()));
        let work = execute(&statement, text, &mut self.session, self.style, &self.console);
        let outcome = self.runtime.block_on(self.interrupts.guard(work));
        drop(progress);
        let fetched = match outcome {
            Some(Ok(0)) => String::new(),
            Some(Ok(rows)) => format!(", Fetched: {rows} row(s)"),
            Some(Err(Problem::Statement(error))) => {
                return Err(self.fail(&error, exit_at_run_time(&statement), text, place));
            }
            Some(Err(Problem::Output(error))) => return Err(error.into()),
            None => {
                print_error("Interrupted");
                return Err(Stop::Cancelled);
            }
        };
        self.session.info(format_args!("Time taken: {:.3} seconds{fetched}", started.elapsed().as_secs_f64()));
        Ok(())
    }
}

/// Returns the number of rows.
async fn execute(
    statement: &Statement,
    text: &str,
    session: &mut Session,
    mut style: Style,
    console: &Console,
) -> Result<usize, Problem> {
    let mut outcome = session.execute(statement, text).await?;
    let is_query = matches!(statement, Statement::Query(_) | Statement::Execute(_));
    let as_table = is_query && session.settings().flag("skep.cli.table") && io::stdout().is_terminal();
    if style.format.is_some() && !skep_server::is_result(&outcome, text) {
        style = Style { header: Some(false), ..Style::default() };
    }
    let mut writer = RowWriter::new(outcome.columns, session.settings(), style, as_table)?;
    let mut next = outcome.batches.next().await.transpose()?;
    session.info("OK");
    while let Some(batch) = next {
        console.aside(|| writer.write(&batch)).map_err(Problem::Output)?;
        // Lets Ctrl-C in, even if the next batch is always ready.
        tokio::task::yield_now().await;
        next = outcome.batches.next().await.transpose()?;
    }
    console.aside(|| writer.finish()).map_err(Problem::Output)?;
    Ok(writer.count)
}

/// Hive's exit code when the statement compiles and then fails.
fn exit_at_run_time(statement: &Statement) -> Exit {
    match statement {
        Statement::Query(_) | Statement::Execute(_) => Exit::FAILURE,
        Statement::Insert(_) => Exit::JOB_FAILED,
        _ => Exit::UNNUMBERED,
    }
}
