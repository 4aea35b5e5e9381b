//! Following a shell script's variables, without running anything.
//!
//! Every branch is taken, in order. A value that only a run could tell becomes `${shell:name}`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use skep_base::{Error, Result, Span};

use super::UNKNOWN;
use super::call::{self, Stdin};
use super::parse::{Command, Input, Modifier, Part, Word, is_name_character, parse};
use crate::survey::Step;
use crate::traced::{Traced, references};
use crate::{SourceFile, files};

/// The most bytes that a script may expand to, with its loops and functions.
const MAX_EXPANSION: usize = 32 << 20;
const MAX_DEPTH: usize = 200;

/// The values that the user supplies for the variables that a script leaves unknown.
type Given<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default)]
pub struct Shell<'a> {
    /// The script, after those that have sourced it.
    files: Vec<Arc<SourceFile>>,
    given: Option<Given<'a>>,
    variables: HashMap<String, Variable>,
    /// The arguments of the function that is being followed.
    arguments: Vec<Traced>,
    functions: Vec<(&'a str, &'a [Command])>,
    active: Vec<&'a str>,
    called: HashSet<&'a str>,
    /// How many `if` and `case` are open.
    branches: usize,
    depth: usize,
    expanded: usize,
    calls: Vec<Vec<Step>>,
}

#[derive(Default)]
struct Variable {
    value: Option<Traced>,
    is_read: bool,
    /// What other branches gave it.
    alternatives: Vec<Traced>,
}

impl<'a> Shell<'a> {
    pub fn new(files: Vec<Arc<SourceFile>>, given: Given<'a>) -> Self {
        Self { files, given: Some(given), ..Self::default() }
    }

    /// What Hive is asked to do by each of the script's calls, also in functions that it never calls.
    pub fn calls(mut self, commands: &'a [Command]) -> Result<Vec<Vec<Step>>> {
        self.block(commands)?;
        for (name, body) in self.functions.clone() {
            if !self.called.contains(name) {
                self.function(name, body, Vec::new())?;
            }
        }
        Ok(self.calls)
    }

    /// Returns what the last command prints, if that is known.
    fn block(&mut self, mut commands: &'a [Command]) -> Result<Option<Traced>> {
        let mut printed = None;
        self.depth += 1;
        while let [command, rest @ ..] = commands {
            self.spend(64, command.words[0].span)?;
            commands = rest;
            match command.words[0].head() {
                _ if command.declares_function => {
                    let name = command.words.last().map_or("", Word::head);
                    self.functions.push((name, take_body(&mut commands, "{", "}")));
                }
                "for" if command.words.len() > 1 => {
                    self.each(&command.words, take_body(&mut commands, "do", "done"))?
                }
                "if" | "case" => self.branches += 1,
                "fi" | "esac" => self.branches = self.branches.saturating_sub(1),
                _ => printed = self.command(command, printed)?,
            }
        }
        self.depth -= 1;
        Ok(printed)
    }

    fn spend(&mut self, bytes: usize, span: Span) -> Result<()> {
        self.expanded += bytes;
        if self.expanded > MAX_EXPANSION || self.depth > MAX_DEPTH {
            let limits = format!("{} MB or {MAX_DEPTH} levels", MAX_EXPANSION >> 20);
            return Err(Error::parse(format_args!("The script expands beyond the limit of {limits}")).at(span));
        }
        Ok(())
    }

    /// `for name in item...`
    fn each(&mut self, words: &'a [Word], body: &'a [Command]) -> Result<()> {
        let items = self.fields(words.get(3..).unwrap_or_default())?;
        let is_known = |item: &Traced| !item.text().contains(['$', '*', '{']);
        let values = match items.iter().all(is_known) && !items.is_empty() {
            true => items.into_iter().map(Some).collect(),
            false => vec![None],
        };
        for value in values {
            self.variables.insert(words[1].head().to_owned(), Variable { value, ..Variable::default() });
            self.block(body)?;
        }
        Ok(())
    }

    fn function(&mut self, name: &'a str, body: &'a [Command], arguments: Vec<Traced>) -> Result<Option<Traced>> {
        if self.active.contains(&name) {
            return Ok(None);
        }
        self.called.insert(name);
        self.active.push(name);
        let outer = (std::mem::replace(&mut self.arguments, arguments), std::mem::take(&mut self.branches));
        let printed = self.block(body)?;
        (self.arguments, self.branches) = outer;
        self.active.pop();
        Ok(printed)
    }

    fn command(&mut self, command: &'a Command, piped: Option<Traced>) -> Result<Option<Traced>> {
        let declares = ["export", "local", "declare", "readonly", "typeset"].contains(&command.words[0].head());
        let mut words = command.words.as_slice();
        while let [word, rest @ ..] = words
            && (self.assign(word)? || declares)
        {
            words = rest;
        }
        let fields = self.fields(words)?;
        let stdin = self.stdin(command, piped)?;
        let Some((program, arguments)) = fields.split_first() else { return Ok(None) };
        if let Some(&(name, body)) = self.functions.iter().rfind(|(name, _)| *name == program.text())
            && !self.active.contains(&name)
        {
            return self.function(name, body, arguments.to_vec());
        }
        match (program.text(), stdin) {
            ("cat", Stdin::Text(text)) if arguments.is_empty() => return Ok(Some(text)),
            ("echo", _) => {
                let is_option = |word: &&Traced| ["-e", "-n"].contains(&word.text());
                return Ok(Some(joined(arguments.iter().skip_while(is_option))));
            }
            ("source" | ".", _) if let Some(name) = arguments.first() => self.import(name)?,
            ("read", stdin) => {
                let takes_all = arguments.iter().any(|argument| argument.text() == "-d");
                let value = if let (Stdin::Text(text), true) = (stdin, takes_all) { Some(text) } else { None };
                for name in arguments {
                    self.set(name.text(), value.clone());
                }
            }
            (_, stdin) if let Some(steps) = call::steps(&fields, &stdin) => {
                self.other_branches(words, &stdin)?;
                self.calls.push(steps);
            }
            _ => {}
        }
        Ok(None)
    }

    /// Takes over the variables of a file of settings, if it can be found and read.
    fn import(&mut self, name: &Traced) -> Result<()> {
        let Ok(Some(file)) = files::sourced(name.text(), &self.files) else { return Ok(()) };
        let (Ok(commands), origin) = (parse(&file.text), name.origin(None)) else { return Ok(()) };
        self.spend(file.text.len() + 4096, origin)?;
        let files = [self.files.as_slice(), &[file]].concat();
        let mut other =
            Shell { files, given: self.given, depth: self.depth, expanded: self.expanded, ..Shell::default() };
        other.variables = std::mem::take(&mut self.variables);
        let before: HashMap<_, _> = other.variables.iter().map(|(name, it)| (name.clone(), it.value.clone())).collect();
        other.block(&commands).map_err(|error| error.without_span().at(origin))?;
        // A place in the other file would mean nothing in this one.
        for (name, variable) in other.variables {
            let old = before.get(&name).cloned().flatten();
            let kept =
                |new: Traced| old.filter(|old| old.text() == new.text()).unwrap_or(Traced::new(new.text(), origin));
            self.variables.insert(name, Variable { value: variable.value.map(kept), ..Variable::default() });
        }
        self.expanded = other.expanded;
        Ok(())
    }

    /// Makes the call again with each value that another branch gave to one of its variables.
    fn other_branches(&mut self, words: &'a [Word], stdin: &Stdin) -> Result<()> {
        for part in words.iter().flat_map(|word| &word.parts) {
            let Part::Variable { name, .. } = part else { continue };
            let Some(mut variable) = self.variables.remove(name) else { continue };
            for value in std::mem::take(&mut variable.alternatives) {
                self.variables.insert(name.clone(), Variable { value: Some(value), ..Variable::default() });
                let fields = self.fields(words)?;
                self.calls.extend(call::steps(&fields, stdin));
            }
            self.variables.insert(name.clone(), variable);
        }
        Ok(())
    }

    fn stdin(&mut self, command: &'a Command, piped: Option<Traced>) -> Result<Stdin> {
        Ok(match &command.input {
            None => Stdin::None,
            Some(Input::Pipe) => piped.map_or(Stdin::Unknown, Stdin::Text),
            Some(Input::Text(word)) => Stdin::Text(self.expand(word)?),
            Some(Input::File(word)) => Stdin::File(self.expand(word)?),
        })
    }

    /// Whether the word is `name=value` or `name+=value`.
    fn assign(&mut self, word: &'a Word) -> Result<bool> {
        let Some((target, _)) = word.head().split_once('=') else { return Ok(false) };
        let name = target.trim_end_matches('+');
        if name.is_empty() || !name.chars().all(is_name_character) {
            return Ok(false);
        }
        let mut value = if target == name { Traced::default() } else { self.value_of(name, word.span) };
        let expanded = self.expand(word)?;
        value.append(&expanded.slice(target.len() + 1..expanded.text().len()));
        self.spend(value.text().len(), word.span)?;
        let is_unknown =
            value.text().starts_with(UNKNOWN) && references(value.text()).first() == Some(&(0..value.text().len()));
        self.set(name, (!is_unknown).then_some(value));
        Ok(true)
    }

    fn set(&mut self, name: &str, value: Option<Traced>) {
        let variable = self.variables.entry(name.to_owned()).or_default();
        let before = std::mem::replace(&mut variable.value, value);
        match self.branches {
            0 => variable.alternatives.clear(),
            _ => variable.alternatives.extend(before.filter(|it| !variable.is_read && !it.text().is_empty())),
        }
        variable.is_read = false;
    }

    fn known(&mut self, name: &str, span: Span) -> Option<Traced> {
        let own = match name.parse::<usize>() {
            Ok(position) => self.arguments.get(position.checked_sub(1)?).cloned(),
            Err(_) => self.variables.get_mut(name).and_then(|variable| {
                variable.is_read = true;
                variable.value.clone()
            }),
        };
        own.or_else(|| Some(Traced::new(&self.given?(name)?, span)))
    }

    fn value_of(&mut self, name: &str, span: Span) -> Traced {
        self.known(name, span).unwrap_or_else(|| unknown(name, span))
    }

    fn part(&mut self, part: &'a Part) -> Result<Traced> {
        Ok(match part {
            Part::Text(text) => text.clone(),
            Part::Variable { name, modifier: Modifier::None, span, .. } => self.value_of(name, *span),
            Part::Variable { name, modifier: Modifier::Other, span, .. } => unknown(name, *span),
            Part::Variable { name, modifier: Modifier::Default(default), span, .. } => match self.known(name, *span) {
                Some(value) if !value.text().is_empty() => value,
                _ => self.expand(default)?,
            },
            Part::Output { commands, span } => match self.block(commands)? {
                Some(printed) => printed.slice(0..printed.text().trim_end_matches('\n').len()),
                None => unknown(commands.first().map_or("", |command| command.words[0].head()), *span),
            },
        })
    }

    fn expand(&mut self, word: &'a Word) -> Result<Traced> {
        let mut whole = Traced::default();
        for part in &word.parts {
            let text = self.part(part)?;
            self.spend(text.text().len(), word.span)?;
            whole.append(&text);
        }
        Ok(whole)
    }

    /// A word that is a variable without quotes falls apart at its spaces.
    fn fields(&mut self, words: &'a [Word]) -> Result<Vec<Traced>> {
        let mut fields = Vec::new();
        for word in words {
            let text = self.expand(word)?;
            match word.parts.as_slice() {
                [.., Part::Variable { name, .. }] if name == "@" && !self.arguments.is_empty() => {
                    self.spend(self.arguments.iter().map(|it| it.text().len() + 64).sum(), word.span)?;
                    fields.extend(self.arguments.clone());
                }
                [.., Part::Variable { quoted: false, .. }] if word.head().is_empty() => {
                    let start = |field: &str| field.as_ptr().addr() - text.text().as_ptr().addr();
                    fields.extend(text.text().split_whitespace().map(|it| text.slice(start(it)..start(it) + it.len())));
                }
                _ => fields.push(text),
            }
        }
        Ok(fields)
    }
}

/// Takes the commands up to the `close` that matches the first `open`.
fn take_body<'a>(commands: &mut &'a [Command], open: &str, close: &str) -> &'a [Command] {
    let mut depth = 0;
    let end = commands.iter().position(|command| {
        let keyword = command.words[0].head();
        depth += i32::from(keyword == open) - i32::from(keyword == close);
        depth <= 0
    });
    let (body, rest) = commands.split_at(end.unwrap_or(commands.len()));
    *commands = rest.get(1..).unwrap_or_default();
    body
}

fn unknown(name: &str, span: Span) -> Traced {
    let name = if !name.is_empty() && name.chars().all(is_name_character) { name } else { "value" };
    Traced::new(&format!("{UNKNOWN}{name}}}"), span)
}

fn joined<'t>(words: impl Iterator<Item = &'t Traced>) -> Traced {
    words.fold(Traced::default(), |mut line, word| {
        if !line.text().is_empty() {
            line.push(" ", word.origin(None));
        }
        line.append(word);
        line
    })
}
