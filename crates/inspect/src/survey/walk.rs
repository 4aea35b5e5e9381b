//! The dry run of one script.

use std::path::PathBuf;
use std::sync::Arc;

use skep_base::{Error, Result, Span, codes};
use skep_driver::dry_run::{Definitions, DryRun, Estate, Verdict, is_about_a_name};
use skep_driver::{Command, Config, Input, words};
use skep_syntax::ast::{FunctionStatement, Statement};
use skep_syntax::lexer::{Lexer, TokenKind};
use skep_syntax::split_script;
use tokio::runtime::Handle;

use super::stand_in::{GUESSES, NAME_PREFIX, Unset};
use super::{Options, Script, Step};
use crate::lineage::{Flows, Graph, Recorder};
use crate::traced::Traced;
use crate::{Finding, Place, Rule, SourceFile, files, shell};

#[derive(Default)]
pub struct Visit {
    pub definitions: Definitions,
    pub findings: Vec<Finding>,
    /// Where each starts.
    pub statements: Vec<(PathBuf, u32)>,
    pub uncompiled: Vec<(PathBuf, u32)>,
    /// The files that it has run.
    pub included: Vec<PathBuf>,
    pub lineage: Graph,
}

struct Walk<'a> {
    run: DryRun,
    runtime: &'a Handle,
    /// The file being read, after those that have sourced it.
    files: Vec<Arc<SourceFile>>,
    recorder: Option<Recorder>,
    /// The classes of the functions that it has declared.
    classes: Vec<(String, Place)>,
    has_quit: bool,
    visit: Visit,
}

pub fn visit(script: &Script, estate: &Arc<Estate>, options: &Options, runtime: &Handle) -> Result<Visit> {
    let mut walk = Walk {
        run: DryRun::new(&options.config, estate.clone(), script.id)?,
        runtime,
        files: vec![script.file.clone()],
        recorder: options.wants_lineage.then(Recorder::default),
        classes: Vec::new(),
        has_quit: false,
        visit: Visit::default(),
    };
    options.database.iter().for_each(|name| walk.use_database(&Traced::new(name, Span::default())));
    script.steps.iter().for_each(|step| walk.step(step));
    walk.report_classes();
    let lineage = walk.recorder.map(Recorder::finish).unwrap_or_default();
    Ok(Visit { definitions: walk.run.finish(), lineage, ..walk.visit })
}

impl Walk<'_> {
    fn file(&self) -> &Arc<SourceFile> {
        &self.files[self.files.len() - 1]
    }

    fn config(&self) -> &Config {
        self.run.session().config()
    }

    fn report(&mut self, rule: Rule, error: &Error, origin: Span) {
        self.visit.findings.push(Finding::new(rule, error, self.file().at(origin), self.config()));
    }

    /// Reports the error of an outcome at the start of `text`.
    fn attempt<T>(&mut self, outcome: Result<T>, text: &Traced) -> Option<T> {
        outcome.inspect_err(|error| self.report(Rule::of_error(error), error, text.origin(None))).ok()
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Set(namespace, pair) => self.command(Command::Set, &format!("{namespace}:{}", pair.text()), pair),
            Step::Use(name) => self.use_database(name),
            Step::File(name) => self.source(name.text(), name),
            Step::Statements(text) => self.statements(text.text(), |range| text.slice(range)),
            Step::Itself => self.whole_file(),
            Step::Unknown(span) => {
                let warning = Error::semantic("Only a run of the shell could tell what Hive is given here");
                self.report(Rule::UNREAD, &warning, *span);
            }
        }
    }

    /// The name may hold variables, so it takes the way of a statement.
    fn use_database(&mut self, name: &Traced) {
        let mut text = Traced::new("use `", name.origin(None));
        text.append(name);
        text.push("`", name.origin(None));
        self.sql(&text);
    }

    fn whole_file(&mut self) {
        let file = self.file().clone();
        if let Some(at) = file.bad_byte {
            let warning = Error::semantic("The file is not UTF-8; its bad bytes are read as U+FFFD");
            self.report(Rule::UNREAD, &warning, Span::new(at, at));
        }
        self.statements(&file.text, |range| Traced::of(&file.text, range));
    }

    fn statements(&mut self, script: &str, trace: impl Fn(std::ops::Range<usize>) -> Traced) {
        for piece in split_script(script) {
            let text = trace(piece.offset..piece.offset + piece.text.len());
            match Input::classify(piece.text) {
                _ if self.has_quit => break,
                Input::Quit => self.has_quit = true,
                Input::Sql => self.sql(&text),
                Input::Source(name) => self.source(&words(name).join(" "), &text),
                Input::Command(command, arguments) => self.command(command, &arguments.replace("\\;", ";"), &text),
                Input::Shell(_) => {}
            }
        }
    }

    fn command(&mut self, command: Command, arguments: &str, text: &Traced) {
        if let Some(warning) = skep_driver::swallowed_statement(command, arguments) {
            self.report(Rule::UNREAD, &Error::semantic(warning), text.origin(None));
        }
        let outcome = self.run.command(command, arguments);
        self.attempt(outcome, text);
    }

    fn source(&mut self, name: &str, text: &Traced) {
        let name = self.config().substitute(name).map(|name| name.into_owned());
        let Some(name) = self.attempt(name, text) else { return };
        match self.attempt(files::sourced(&name, &self.files), text) {
            None => {}
            Some(Some(file)) => {
                self.visit.included.push(file.identity.clone());
                self.files.push(file);
                self.whole_file();
                self.files.pop();
            }
            Some(None) => {
                let may_be_elsewhere = name.starts_with(['/', '~']) || name.contains("${") || name.contains(":/");
                let rule = if may_be_elsewhere || self.file().is_shell() { Rule::UNREAD } else { Rule::INVALID };
                let error =
                    Error::semantic(format_args!("There is no file {} here", name.replace(shell::UNKNOWN, "${")));
                self.report(rule, &error, text.origin(None));
            }
        }
    }

    fn sql(&mut self, written: &Traced) {
        let Some(substituted) = self.attempt(written.substituted(self.config()), written) else { return };
        if substituted.text().is_empty() {
            return;
        }
        let unset = Unset::of(&substituted);
        for (name, origin) in unset.iter().filter(|(name, _)| !name.starts_with(shell::UNKNOWN)) {
            self.report(Rule::VARIABLE, &Error::semantic(format_args!("A value for {name}")), origin);
        }
        let mut text = unset.filled(None);
        let mut verdict = self.judge(&text);
        for guess in GUESSES {
            let may_pass = verdict.errors.iter().any(|error| !error.is_lacking() && !is_about_a_name(error));
            if unset.is_in_string() && !verdict.is_compiled && (may_pass || verdict.doubt.is_some()) {
                text = unset.filled(Some(guess));
                verdict = self.judge(&text);
            }
        }
        let mut doubt = verdict.doubt.map(str::to_owned);
        let in_unknown_database = self.run.session().database().starts_with(NAME_PREFIX);
        for error in &verdict.errors {
            let origin = text.origin(error.span());
            if let Some(name) = unset.suspect(error, origin) {
                doubt = Some(format!("The value of {} is not known", name.replace(shell::UNKNOWN, "${")));
            } else if in_unknown_database && error.code() == Some(codes::TABLE_NOT_FOUND) {
                doubt = Some("The current database is not known".to_owned());
            } else {
                self.report(Rule::of_error(error), error, origin);
            }
        }
        for (trap, warning) in &verdict.traps {
            let origin = text.origin(warning.span());
            if !(trap.is_about_values() && unset.within(origin).is_some()) {
                self.report(Rule::of_trap(*trap), warning, origin);
            }
        }
        doubt.iter().for_each(|doubt| self.report(Rule::UNCHECKED, &Error::semantic(doubt), written.origin(None)));
        let start = (self.file().identity.clone(), written.origin(None).start);
        self.visit.uncompiled.extend((!verdict.is_compiled).then(|| start.clone()));
        self.visit.statements.push(start);
    }

    fn judge(&mut self, text: &Traced) -> Verdict {
        let statement = match self.run.session().parse(text.text()) {
            Ok(statement) => statement,
            Err(error) => {
                if let Some((database, table)) = created_name(text.text()) {
                    self.run.give_up_on(database, table);
                }
                return error.into();
            }
        };
        let place = self.file().at(text.origin(None));
        if let Statement::Function(function) = &statement
            && let FunctionStatement::Create { class, .. } = &**function
        {
            self.classes.push((class.clone(), place.clone()));
        }
        let flows = self.recorder.as_ref().map(|_| self.run.guessing(|session| Flows::of(&statement, session)));
        let verdict = self.runtime.block_on(self.run.check(&statement));
        if let Some((recorder, flows)) = self.recorder.as_mut().zip(flows)
            && verdict.is_compiled
        {
            self.run.guessing(|session| recorder.record(flows, &place, session));
        }
        verdict
    }

    /// Left to the end, since a script may name a stand-in after it has declared the function.
    fn report_classes(&mut self) {
        for (class, place) in std::mem::take(&mut self.classes) {
            let key = format!("skep.function.{class}");
            let is_reported = self.visit.findings.iter().any(|it| it.message.contains(&format!(" {class},")));
            if skep_functions::name_of_class(&class).is_none()
                && self.config().settings().get(&key).is_none()
                && !is_reported
            {
                let need = Error::semantic(format_args!("A macro in place of the Java class {class}"));
                self.visit.findings.push(Finding::new(Rule::JAVA_CLASS, &need, place, self.config()));
            }
        }
    }
}

/// The database and the name in `CREATE ... TABLE | VIEW [IF NOT EXISTS] name`, whatever follows.
fn created_name(text: &str) -> Option<(Option<&str>, &str)> {
    let tokens = Lexer::new(text).filter(|token| token.kind != TokenKind::Comment).take(12);
    let words: Vec<&str> = tokens.map(|token| text[token.span.range()].trim_matches('`')).collect();
    let is = |word: &str, keywords: &[&str]| keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword));
    let kind = words.iter().position(|word| is(word, &["table", "view"])).filter(|_| is(words[0], &["create"]))?;
    let skipped = words[kind + 1..].iter().take_while(|word| is(word, &["if", "not", "exists"])).count();
    match words[kind + 1 + skipped..] {
        [database, ".", table, ..] => Some((Some(database), table)),
        [table, ..] => Some((None, table)),
        [] => None,
    }
}
