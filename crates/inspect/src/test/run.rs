//! Running one test.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use skep_base::{Error, Result, Span};
use skep_driver::{Command, Input, Session, words};
use skep_syntax::ast::{Ddl, Statement};
use skep_syntax::split_script;
use tempfile::{NamedTempFile, TempDir};
use tokio::runtime::Handle;

use super::compare::Rows;
use super::file::{self, Step, after_keywords};
use super::table::Table;
use super::{Failure, Options, given};
use crate::traced::{Traced, references};
use crate::{Finding, Rule, SourceFile, files};

const PARTITION_MODE: &str = "hive.exec.dynamic.partition.mode";

/// What ends a test.
type Fallible<T> = Result<T, Box<Finding>>;

struct Run<'a> {
    session: Session,
    options: &'a Options,
    runtime: &'a Handle,
    sandbox: &'a Path,
    /// The file being run, after those that have sourced it.
    files: Vec<Arc<SourceFile>>,
    has_quit: bool,
    failures: Vec<Failure>,
}

/// The test's failures, and whether its file has been rewritten.
pub fn test(file: &Arc<SourceFile>, options: &Options, runtime: &Handle) -> Result<(Vec<Failure>, bool)> {
    let folder = TempDir::with_prefix("skep-test-")?;
    let sandbox = &folder.path().canonicalize()?;
    let session = Session::sandboxed(&options.config, sandbox, options.run_programs)?;
    let mut run =
        Run { session, options, runtime, sandbox, files: vec![file.clone()], has_quit: false, failures: vec![] };
    let mut is_recorded = false;
    match run.all(file) {
        Ok(None) => {}
        Ok(Some(text)) => {
            rewrite(file, &text).map_err(|error| error.context(file.path.display()))?;
            is_recorded = true;
        }
        Err(finding) => run.failures.push(Failure { finding: *finding, difference: None }),
    }
    Ok((run.failures, is_recorded))
}

/// The file keeps its line endings, its byte order mark and its mode, and is never half written.
fn rewrite(file: &SourceFile, text: &str) -> Result<()> {
    let old = std::fs::read_to_string(&file.identity)?;
    let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let mut new = NamedTempFile::new_in(file.identity.parent().unwrap_or(Path::new(".")))?;
    write!(new, "{mark}{}", text.replace('\n', if old.contains("\r\n") { "\r\n" } else { "\n" }))?;
    new.as_file().set_permissions(file.identity.metadata()?.permissions())?;
    Ok(new.persist(&file.identity).map(drop).map_err(std::io::Error::from)?)
}

impl Run<'_> {
    fn finding(&self, error: &Error, origin: Span) -> Box<Finding> {
        let place = self.files[self.files.len() - 1].at(origin);
        Box::new(Finding::new(Rule::of_error(error), error, place, self.session.config()))
    }

    /// For an error whose place is in `text`.
    fn within<T>(&self, text: &Traced, outcome: Result<T>) -> Fallible<T> {
        outcome.map_err(|error| self.finding(&error, text.origin(error.span())))
    }

    /// For an error whose place is in the file, or else is `text`.
    fn beside<T>(&self, text: &Traced, outcome: Result<T>) -> Fallible<T> {
        outcome.map_err(|error| self.finding(&error, error.span().unwrap_or(text.origin(None))))
    }

    /// Returns the file's new text, if there is something to record.
    fn all(&mut self, file: &SourceFile) -> Fallible<Option<String>> {
        if let Some(at) = file.bad_byte {
            return Err(self.finding(&Error::parse("The file is not UTF-8"), Span::new(at, at)));
        }
        let steps = self.beside(&Traced::default(), file::steps(&file.text))?;
        let (mut recorded, mut expectations) = (Vec::new(), 0);
        for step in &steps {
            let text = Traced::of(&file.text, step.statement.clone());
            let is_given = after_keywords(text.text(), &["given"]).is_some();
            let outcome =
                if is_given { self.given(&text, &file.text, &step.lines).map(|()| None) } else { self.piece(&text) };
            self.has_quit = false;
            let is_script = matches!(Input::classify(text.text()), Input::Source(_));
            match (outcome, &step.error) {
                (Err(finding), Some(expected)) if finding.message.to_lowercase().contains(&expected.to_lowercase()) => {
                }
                (Err(mut finding), expected) => {
                    finding.notes.extend(expected.iter().map(|it| format!("the test expects an error with '{it}'")));
                    return Err(finding);
                }
                (Ok(_), Some(_)) => self.fail("This succeeds, but the test expects an error", &text, None),
                (Ok(rows), None) if is_given || (step.lines.is_empty() && (is_script || rows.is_none())) => continue,
                (Ok(None), None) => self.fail("This gives no rows to compare with those below", &text, None),
                (Ok(Some(rows)), None) => {
                    recorded.extend(self.expect(&rows, step, &text, &file.text)?.map(|it| (step, it)))
                }
            }
            expectations += 1;
        }
        if expectations == 0 {
            let error = Error::semantic("The test expects nothing").note("it needs a query, or EXPECT ERROR");
            return Err(self.finding(&error, Span::default()));
        }
        Ok((!recorded.is_empty()).then(|| file::with_lines(&file.text, &recorded)))
    }

    fn fail(&mut self, message: &str, text: &Traced, difference: Option<String>) {
        let finding = *self.finding(&Error::execution(message), text.origin(None));
        self.failures.push(Failure { finding, difference: difference.map(|rows| self.session.config().redact(&rows)) });
    }

    /// Returns the lines to record, if any.
    fn expect(&mut self, rows: &Rows, step: &Step, text: &Traced, file: &str) -> Fallible<Option<Vec<String>>> {
        if step.lines.is_empty() {
            if !self.options.record {
                let shown = rows.lines().iter().map(|line| format!("+ {line}\n")).collect();
                self.fail("The query has no expected rows below it; --record writes these", text, Some(shown));
            }
            return Ok(self.options.record.then(|| rows.lines()));
        }
        let expected = self.beside(text, Table::parse(file, &step.lines))?;
        let rows = match rows.narrowed(&expected) {
            Err(_) if self.options.record => return Ok(Some(rows.lines())),
            narrowed => self.beside(text, narrowed)?,
        };
        match rows.difference(&expected.values()) {
            Some(_) if self.options.record => return Ok(Some(rows.lines())),
            Some((message, difference)) => self.fail(&message, text, Some(difference)),
            None => {}
        }
        Ok(None)
    }

    /// Returns the rows of a query, or of a script's last query.
    fn piece(&mut self, text: &Traced) -> Fallible<Option<Rows>> {
        let outcome = match Input::classify(text.text()) {
            Input::Sql => return self.sql(text),
            Input::Source(name) => return self.source(name, text),
            Input::Quit => {
                self.has_quit = true;
                Ok(())
            }
            Input::Shell(command) => self.program(command),
            Input::Command(command, arguments) => {
                self.session.command(command, &arguments.replace("\\;", ";"), &mut std::io::sink())
            }
        };
        self.within(text, outcome).map(|()| None)
    }

    fn sql(&mut self, written: &Traced) -> Fallible<Option<Rows>> {
        let text = self.within(written, written.substituted(self.session.config()))?;
        if text.text().is_empty() {
            return Ok(None);
        }
        let outcome = self.session.parse(text.text()).and_then(|statement| self.execute(&statement, text.text()));
        let unset = references(text.text()).pop().map(|range| format!("{} is not set", &text.text()[range]));
        self.within(&text, outcome.map_err(|error| unset.into_iter().fold(error, Error::note)))
    }

    fn execute(&mut self, statement: &Statement, text: &str) -> Result<Option<Rows>> {
        let is_ordered = matches!(statement, Statement::Query(query) if !query.order_by.is_empty());
        let gives_rows = match statement {
            Statement::Ddl(ddl) => matches!(**ddl, Ddl::Show(_) | Ddl::Describe(_)),
            other => matches!(other, Statement::Query(_) | Statement::Execute(_)),
        };
        self.runtime.block_on(async {
            let outcome = self.session.execute(statement, text).await?;
            Ok(Some(Rows::of(outcome, is_ordered, self.session.settings()).await?).filter(|_| gives_rows))
        })
    }

    fn source(&mut self, name: &str, text: &Traced) -> Fallible<Option<Rows>> {
        let found = self.session.config().substitute(name).and_then(|name| {
            let name = words(&name).join(" ");
            match files::sourced(&name, &self.files)? {
                None => Err(Error::execution(format_args!("There is no file {name}"))),
                Some(file) if file.is_shell() => Err(Error::execution("A test runs HiveQL, and no shell script")),
                Some(file) => Ok(file),
            }
        });
        let file = self.within(text, found)?;
        self.files.push(file.clone());
        let last = split_script(&file.text).try_fold(None, |last, piece| {
            if self.has_quit {
                return Ok(last);
            }
            match self.piece(&Traced::of(&file.text, piece.offset..piece.offset + piece.text.len())) {
                Err(_) if self.session.settings().flag("hive.cli.errors.ignore") => Ok(last),
                outcome => outcome.map(|rows| rows.or(last)),
            }
        });
        self.files.pop();
        last
    }

    fn program(&self, command: &str) -> Result<()> {
        if !self.options.run_programs {
            return Err(Error::execution("No sandbox can hold a program").note("--run-programs runs it all the same"));
        }
        let command = self.session.config().substitute(command)?.replace("\\;", ";");
        let mut words = command.split_whitespace();
        let mut child = std::process::Command::new(words.next().unwrap_or_default());
        let status = child.args(words).current_dir(self.sandbox).stdin(Stdio::null()).output()?.status;
        if status.success() { Ok(()) } else { Err(Error::execution(format_args!("The command has failed: {status}"))) }
    }

    /// `GIVEN table` or `GIVEN [LOCAL] FILE 'path' [FROM 'file']`
    fn given(&mut self, written: &Traced, file: &str, lines: &[Span]) -> Fallible<()> {
        let text = self.within(written, written.substituted(self.session.config()))?;
        let after = |keywords: &[&str]| after_keywords(text.text(), keywords).filter(|rest| !rest.trim().is_empty());
        let outcome = match (after(&["given", "local", "file"]), after(&["given", "file"])) {
            (Some(paths), _) => self.given_file(paths, true, file, lines),
            (_, Some(paths)) => self.given_file(paths, false, file, lines),
            _ => self.given_rows(after(&["given"]).unwrap_or_default(), file, lines),
        };
        self.beside(&text, outcome)
    }

    fn given_rows(&mut self, name: &str, file: &str, lines: &[Span]) -> Result<()> {
        let name = skep_syntax::parse_object_name(name)
            .map_err(|error| error.without_span().context("GIVEN takes a table"))?;
        let (target, rows) = (self.session.table(&self.session.table_name(&name))?, Table::parse(file, lines)?);
        if rows.rows.is_empty() {
            return if lines.is_empty() { Err(Error::parse("GIVEN needs rows below it")) } else { Ok(()) };
        }
        let insert = given::insert(name, &target, &rows, self.session.settings())?;
        let mode = self.session.settings().text(PARTITION_MODE).to_owned();
        self.set(PARTITION_MODE, "nonstrict")?;
        self.execute(&insert, "GIVEN").map_err(Error::without_span)?;
        self.set(PARTITION_MODE, &mode)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.session.command(Command::Set, &format!("{key}={value}"), &mut std::io::sink())
    }

    /// A file that is copied in must be in or below the test's folder, or the working directory.
    fn given_file(&self, paths: &str, is_local: bool, file: &str, lines: &[Span]) -> Result<()> {
        let usage = || Error::parse("GIVEN [LOCAL] FILE 'path' takes FROM 'file', or lines below it");
        let first = skep_syntax::lexer::Lexer::new(paths).next().ok_or_else(usage)?;
        let (path, rest) = paths.split_at(first.span.end as usize);
        let path = file::string(path).ok_or_else(usage)?;
        let contents = match after_keywords(rest, &["from"]) {
            None if rest.trim().is_empty() => {
                let line = |span: &Span| {
                    let line = &file[span.range()].trim_start()[1..];
                    format!("{}\n", line.strip_prefix(' ').unwrap_or(line))
                };
                lines.iter().map(line).collect::<String>().into_bytes()
            }
            Some(rest) if let (Some(name), []) = (file::string(rest), lines) => self.fixture(&name)?,
            _ => return Err(usage()),
        };
        self.session.write_file(&path, is_local, &contents)
    }

    fn fixture(&self, name: &str) -> Result<Vec<u8>> {
        let folder = self.files[0].identity.parent().unwrap_or(Path::new("/"));
        let path = folder.join(name).canonicalize().map_err(|error| Error::from(error).context(name))?;
        if !path.starts_with(folder) && !path.starts_with(std::env::current_dir()?.canonicalize()?) {
            return Err(Error::execution(format_args!(
                "{name} is outside the test's folder and the working directory"
            )));
        }
        std::fs::read(path).map_err(|error| Error::from(error).context(name))
    }
}
