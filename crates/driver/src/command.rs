//! What a script may hold besides SQL.

use std::io::Write;

use skep_base::{Error, Result};
use skep_syntax::split_script;

use crate::{Session, dfs, resources};

/// A piece of a script, with the text after its first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input<'a> {
    Sql,
    Quit,
    Source(&'a str),
    Shell(&'a str),
    Command(Command, &'a str),
}

/// The commands that a [`Session`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Set,
    Reset,
    Dfs,
    Add,
    List,
    Delete,
}

impl<'a> Input<'a> {
    pub fn classify(text: &'a str) -> Self {
        if let Some(command) = text.strip_prefix('!') {
            return Self::Shell(command.trim());
        }
        let (word, rest) = first_word(text);
        let command = match (word.as_str(), first_word(rest).0.as_str()) {
            ("quit" | "exit", "") => return Self::Quit,
            ("source", _) => return Self::Source(rest),
            ("delete", next) if ["from", "--", "/*"].iter().any(|start| next.starts_with(start)) => return Self::Sql,
            ("set", "role" | "autocommit") if !rest.contains('=') => return Self::Sql,
            ("set", _) => Command::Set,
            ("reset", _) => Command::Reset,
            ("dfs", _) => Command::Dfs,
            ("add", _) => Command::Add,
            ("list", _) => Command::List,
            ("delete", _) => Command::Delete,
            _ => return Self::Sql,
        };
        Self::Command(command, rest)
    }
}

/// The first word in lower case, and the trimmed rest.
pub(crate) fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.to_lowercase(), rest.trim())
}

/// Splits at white space outside quotes, and drops the quotes.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for c in text.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            None if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    words
}

/// A `--` outside quotes starts a comment if it starts a line or stands alone. Any other may be a program's option.
fn without_comments(arguments: &str) -> String {
    let mut quote = None;
    let lines = arguments.split('\n').enumerate().map(|(index, line)| {
        for (at, c) in line.char_indices() {
            let (before, rest) = line.split_at(at);
            let stands_alone = || {
                !before.ends_with(|c: char| !c.is_whitespace()) && !rest[2..].starts_with(|c: char| !c.is_whitespace())
            };
            match quote {
                Some(open) if c == open => quote = None,
                None if c == '"' || c == '\'' => quote = Some(c),
                None if rest.starts_with("--") && ((at == 0 && index > 0) || stands_alone()) => return before,
                _ => {}
            }
        }
        line
    });
    Vec::from_iter(lines).join("\n").trim().to_owned()
}

/// The warning about a `set` that lacks its semicolon. As in Hive, the next statement becomes part of its value.
pub fn swallowed_statement(command: Command, arguments: &str) -> Option<String> {
    #[rustfmt::skip]
    const STARTS: &[&str] = &[
        "add", "alter", "analyze", "create", "delete", "dfs", "drop", "explain", "from", "insert", "load", "merge",
        "msck", "select", "set", "show", "source", "truncate", "update", "use", "with",
    ];
    let starts_statement = |text: &str| STARTS.contains(&first_word(text.trim()).0.as_str());
    let (key, value) = arguments.split_once('=').filter(|_| command == Command::Set)?;
    let (line, rest) = value.split_once('\n')?;
    // A value may be a query, or hold one.
    let may_go_on = line.trim().is_empty() || line.contains('(') || starts_statement(line);
    (!may_go_on && starts_statement(split_script(rest).next()?.text))
        .then(|| format!("No semicolon ends set {}, so the next statement is part of its value", key.trim()))
}

impl Session {
    /// Runs a command whose variables are yet to be substituted. What it prints goes to `out`.
    pub fn command(&mut self, command: Command, arguments: &str, out: &mut dyn Write) -> Result<()> {
        self.confirm_admin()?;
        swallowed_statement(command, arguments).iter().for_each(|warning| self.warn(warning));
        let arguments = &without_comments(arguments);
        match command {
            Command::Set => return self.set(arguments, out),
            // Without -d, it only undoes the user's own `set`.
            Command::Reset => {}
            Command::Dfs | Command::Add | Command::List | Command::Delete => {
                self.require_admin(format!("the command {command:?}").to_lowercase())?
            }
        }
        let words = words(&self.config.substitute(arguments)?);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match (command, words.as_slice()) {
            (Command::Reset, ["-d", keys @ ..]) => {
                self.require_admin("reset -d")?;
                self.config.reset(keys, true)
            }
            (Command::Reset, keys) => self.config.reset(keys, false),
            (Command::Dfs, words) => dfs::run(words, self, out)?,
            (_, words) => resources::run(command, words, self, out)?,
        }
        Ok(())
    }

    /// `set [namespace:]key=value`, if the user may.
    pub fn set_value(&mut self, key: &str, value: &str) -> Result<()> {
        self.confirm_admin()?;
        self.config.set_checked(key, value)?.iter().for_each(|advice| self.warn(advice));
        Ok(())
    }

    /// `set [-v] | set name | set name=value | set time zone zone`
    fn set(&mut self, arguments: &str, out: &mut dyn Write) -> Result<()> {
        let (first, rest) = first_word(arguments);
        let (second, zone) = first_word(rest);
        let assignment = match (first.as_str(), second.as_str()) {
            ("" | "-v", "") => return Ok(self.config.show_all().try_for_each(|line| writeln!(out, "{line}"))?),
            ("time", "zone") => Some(("hive.local.time.zone", zone.trim_matches(['\'', '"']))),
            _ => arguments.split_once('='),
        };
        match assignment.map(|(key, value)| (key.trim(), value.trim())) {
            Some(("", _)) => return Err(Error::execution("set needs a name before the =")),
            Some((key, value)) => self.set_value(key, value)?,
            None => writeln!(out, "{}", self.config.show(arguments)?)?,
        }
        Ok(())
    }
}
