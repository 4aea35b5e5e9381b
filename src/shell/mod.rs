//! Running scripts in a session.

mod beeline;
mod interactive;
mod remote;
mod sql;

use std::io::{self, Write};
use std::path::Path;

use skep_base::{Error, Span};
use skep_driver::{Command, Config, Input, Session, decode_script, words};
use skep_syntax::{Name, split_script};
use tokio::runtime::Runtime;

use crate::arguments::Options;
use crate::config::warn_of_unused_metastore;
use crate::console::{Console, print, print_error};
use crate::failure::{Exit, Place, describe};
use crate::interrupt::Interrupts;
use crate::rows::Style;
use remote::Remote;

/// How deep `source` may nest, which stops a script that sources itself.
const MAX_SOURCE_DEPTH: usize = 64;

struct Shell<'a> {
    options: &'a Options,
    /// With a server as the target, it only reads scripts and holds the shell's own settings.
    session: Session,
    target: Target,
    style: Style,
    runtime: &'a Runtime,
    console: Console,
    interrupts: Interrupts,
    source_depth: usize,
    /// How the last statement has failed, if the script went on regardless.
    ignored: Option<Stop>,
}

/// Where statements run.
enum Target {
    Here,
    Server(Remote),
    /// A connection has failed, or was closed.
    Nowhere,
}

/// Why a script ends before its last statement.
#[derive(Clone, Copy)]
enum Stop {
    /// An error, already reported, that a session can outlive.
    Failed(Exit),
    Cancelled,
    Quit(Exit),
}

impl From<Exit> for Stop {
    fn from(exit: Exit) -> Self {
        Self::Quit(exit)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Quit(error.into())
    }
}

pub fn run(options: &Options, config: Config, runtime: &Runtime) -> Result<(), Exit> {
    let _context = runtime.enter();
    let console = Console::default();
    let messages = console.clone();
    let session = Session::new(config, move |line| messages.message(line));
    let interrupts = Interrupts::listen()?;
    let (target, style) = (Target::Here, options.style);
    let mut shell =
        Shell { options, session, target, style, runtime, console, interrupts, source_depth: 0, ignored: None };
    // With `--force`, beeline's exit code is that of the last statement.
    let outcome = shell.run().and_then(|()| shell.ignored.filter(|_| options.is_beeline).map_or(Ok(()), Err));
    shell.disconnect();
    outcome.map_err(|stop| match stop {
        Stop::Failed(_) if options.is_beeline && !options.statements.is_empty() => Exit::FAILURE,
        Stop::Failed(_) if options.is_beeline => Exit::BEELINE_FAILED,
        Stop::Failed(exit) | Stop::Quit(exit) => exit,
        Stop::Cancelled if shell.interrupts.is_terminated() => Exit::TERMINATED,
        Stop::Cancelled => Exit::INTERRUPTED,
    })
}

impl Shell<'_> {
    fn run(&mut self) -> Result<(), Stop> {
        let options = self.options;
        self.connect_as_told()?;
        if let Target::Here = self.target {
            warn_of_unused_metastore(self.session.config());
        }
        self.use_database(options.database.as_deref())?;
        self.session.set_quiet(true);
        let reads_hiverc = options.init_files.is_empty() && !options.is_beeline;
        let init_files = if reads_hiverc { &self.session.config().hiverc_files() } else { &options.init_files };
        init_files.iter().try_for_each(|file| self.file(file, Exit::FAILURE))?;
        self.session.set_quiet(false);
        match (options.statements.as_slice(), &options.file) {
            (_, Some(file)) => self.file(file, Exit::NO_SCRIPT),
            ([], None) => self.interact(),
            (scripts, None) => scripts.iter().try_for_each(|script| self.script(script, None)),
        }
    }

    fn use_database(&mut self, name: Option<&str>) -> Result<(), Stop> {
        name.map_or(Ok(()), |name| self.script(&format!("use {}", Name(name)), None))
    }

    fn file(&mut self, file: &str, if_missing: Exit) -> Result<(), Stop> {
        let bytes = self.session.read_script(file).map_err(|error| {
            print_error(format_args!("Could not open input file for reading. ({error})"));
            Stop::Failed(if_missing)
        })?;
        let (script, bad_byte) = decode_script(&bytes);
        if let Some(at) = bad_byte {
            let (line, _) = Span::new(at, at).line_and_column(&script);
            self.session.warn(format_args!("{file}:{line} is not UTF-8; the bad bytes are read as U+FFFD"));
        }
        self.script(&script, Some(file))
    }

    fn script(&mut self, script: &str, file: Option<&str>) -> Result<(), Stop> {
        let mut place = Place { file, line: 1, column: 1 };
        let mut counted = 0;
        for (offset, text) in pieces(script, self.options.is_beeline) {
            let passed = &script[counted..offset];
            let (lines, column) = Span::new(passed.len(), passed.len()).line_and_column(passed);
            place.column = column + if lines == 1 { place.column } else { 1 };
            place.line += lines - 1;
            counted = offset;
            self.ignored = None;
            match self.piece(text, place) {
                Err(stop @ Stop::Failed(_)) if self.session.settings().flag("hive.cli.errors.ignore") => {
                    self.ignored = Some(stop);
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn piece(&mut self, text: &str, place: Place) -> Result<(), Stop> {
        let input = Input::classify(text);
        if self.options.verbose && matches!(input, Input::Sql | Input::Command(..)) {
            let shown = self.secret_set_by(text).map(|key| format!("set {key}=<hidden>"));
            let shown = shown.as_deref().unwrap_or(text);
            if self.options.is_beeline { print_error(shown) } else { print(shown)? }
        }
        match (input, &self.target) {
            (Input::Quit, _) => Err(Stop::Quit(Exit::SUCCESS)),
            (Input::Source(file), _) => self.source(file, place),
            (Input::Shell(command), _) if self.options.is_beeline => self.beeline_command(command, place),
            (Input::Shell(command), _) => self.program(command, place),
            (_, Target::Nowhere) => Err(self.refuse("No current connection", Some(place))),
            (Input::Sql, Target::Here) => self.sql(text, place),
            (Input::Command(command, arguments), Target::Here) => self.command(command, arguments, place),
            (_, Target::Server(remote)) => {
                self.send(remote, text, place)?;
                match input {
                    // `source` and `!sh` use variables too.
                    Input::Command(Command::Set, arguments)
                        if arguments.starts_with("hivevar:") && text.contains('=') =>
                    {
                        self.command(Command::Set, arguments, place)
                    }
                    _ => Ok(()),
                }
            }
        }
    }

    /// The key, if the text is a `set` that gives it a secret value.
    fn secret_set_by<'t>(&self, text: &'t str) -> Option<&'t str> {
        let Input::Command(Command::Set, arguments) = Input::classify(text) else { return None };
        Some(arguments.split_once('=')?.0.trim()).filter(|key| self.session.config().is_secret(key))
    }

    fn command(&mut self, command: Command, arguments: &str, place: Place) -> Result<(), Stop> {
        let mut out = Watched { failure: None };
        let outcome = self.session.command(command, &arguments.replace("\\;", ";"), &mut out);
        if let Some(failure) = out.failure {
            return Err(io::Error::from(failure).into());
        }
        out.flush()?;
        let Err(error) = outcome else { return Ok(()) };
        print(self.session.config().redact(&format!("Query returned non-zero code: 1, cause: {error}")))?;
        Err(self.fail(&error, Exit::FAILURE, "", place))
    }

    fn source(&mut self, file: &str, place: Place) -> Result<(), Stop> {
        let file = self.arguments(file, place)?.join(" ");
        let problem = if self.source_depth == MAX_SOURCE_DEPTH {
            format!("source nests deeper than {MAX_SOURCE_DEPTH} scripts, at {file}")
        } else if !file.contains(":/") && !Path::new(&file).is_file() {
            format!("File: {file} is not a file.")
        } else {
            self.source_depth += 1;
            let outcome = self.file(&file, Exit::FAILURE);
            self.source_depth -= 1;
            return outcome;
        };
        Err(self.fail(&Error::execution(problem), Exit::FAILURE, "", place))
    }

    /// `!command`. As in Hive there is no shell: the words are split at white space, and quotes are plain characters.
    fn program(&mut self, command: &str, place: Place) -> Result<(), Stop> {
        let command = self.substitute(command, place)?.replace("\\;", ";");
        let mut words = command.split_whitespace();
        let program = words.next().unwrap_or_default();
        let mut child = tokio::process::Command::new(program);
        child.args(words).stdin(std::process::Stdio::null()).kill_on_drop(true);
        // `status` starts the program at once. Before the guard is up, Ctrl-C would end skep and leave it running.
        let status = async { child.status().await };
        let problem = match self.runtime.block_on(self.interrupts.guard(status)).ok_or(Stop::Cancelled)? {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => format!("Command failed with exit code = {}", status.code().unwrap_or(-1)),
            Err(error) => format!("Cannot run program \"{program}\": {error}"),
        };
        Err(self.fail(&Error::execution(problem), Exit::FAILURE, "", place))
    }

    fn arguments(&self, text: &str, place: Place) -> Result<Vec<String>, Stop> {
        Ok(words(&self.substitute(text, place)?))
    }

    fn substitute(&self, text: &str, place: Place) -> Result<String, Stop> {
        let substituted = self.session.config().substitute(text);
        Ok(substituted.map_err(|error| self.fail(&error, Exit::FAILURE, "", place))?.into_owned())
    }

    /// Reports an error in a statement.
    fn fail(&self, error: &Error, at_run_time: Exit, statement: &str, place: Place) -> Stop {
        let (exit, config) = (Exit::of(error, at_run_time), self.session.config());
        print_error(config.redact(&describe(error, exit, &config.redact(statement), place)));
        Stop::Failed(exit)
    }
}

/// Each piece of a script, after where it starts.
fn pieces(script: &str, commands_end_with_lines: bool) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let piece = split_script(&script[end..]).next()?;
        let start = end + piece.offset;
        let text = match commands_end_with_lines && piece.text.starts_with('!') {
            true => script[start..].lines().next()?.trim_end().trim_end_matches(';'),
            false => piece.text,
        };
        end = start + text.len();
        Some((start, text))
    })
}

/// Standard output, remembering why a write failed: that is not the command's fault.
struct Watched {
    failure: Option<io::ErrorKind>,
}

impl Write for Watched {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write_all(bytes).inspect_err(|error| self.failure = Some(error.kind()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
