//! Enough of the shell's grammar to tell words and commands apart. Keywords are words like any other.

use skep_base::{Error, Result, Span};

use crate::traced::Traced;

const MAX_DEPTH: usize = 100;

#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    pub input: Option<Input>,
    /// Whether it is `name()`, or `function name`, with the body to follow.
    pub declares_function: bool,
}

pub enum Input {
    /// The output of the command before.
    Pipe,
    /// A here-document or a here-string.
    Text(Word),
    File(Word),
}

#[derive(Default)]
pub struct Word {
    pub parts: Vec<Part>,
    pub span: Span,
}

pub enum Part {
    Text(Traced),
    Variable {
        name: String,
        quoted: bool,
        modifier: Modifier,
        span: Span,
    },
    /// `$(...)`, backticks or arithmetic.
    Output {
        commands: Vec<Command>,
        span: Span,
    },
}

pub enum Modifier {
    None,
    /// `${name:-word}` and its kin.
    Default(Word),
    Other,
}

impl Word {
    /// The text that it starts with, before any expansion.
    pub fn head(&self) -> &str {
        match self.parts.first() {
            Some(Part::Text(text)) => text.text(),
            _ => "",
        }
    }

    fn push(&mut self, text: &str, origin: Span) {
        match self.parts.last_mut() {
            Some(Part::Text(last)) => last.push(text, origin),
            _ => self.parts.push(Part::Text(Traced::new(text, origin))),
        }
    }
}

pub fn parse(script: &str) -> Result<Vec<Command>> {
    Parser { text: script, at: 0, depth: 0 }.commands(None)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

/// A `<<` whose text starts on the next line.
struct HereDocument {
    command: usize,
    end: String,
    expands: bool,
}

impl Parser<'_> {
    fn peek(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.text[self.at..].starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn skip_while(&mut self, skip: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(skip).len();
    }

    fn take_into(&mut self, word: &mut Word) {
        let start = self.at;
        self.at += self.peek().map_or(0, char::len_utf8);
        word.push(&self.text[start..self.at], self.since(start));
    }

    fn since(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    fn unclosed(&self, start: usize) -> Error {
        Error::parse("This is never closed").at(Span::new(start, self.text.ceil_char_boundary(start + 1)))
    }

    fn nested<T>(&mut self, start: usize, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(Error::parse(format_args!("This nests deeper than {MAX_DEPTH}")).at(self.since(start)));
        }
        self.depth += 1;
        let parsed = parse(self).map_err(|error| error.at(self.since(start)));
        self.depth -= 1;
        parsed
    }

    /// Up to and including `closer`, or else to the end.
    fn commands(&mut self, closer: Option<char>) -> Result<Vec<Command>> {
        let (start, mut commands, mut command) = (self.at, Vec::new(), Command::default());
        let (mut documents, mut parentheses) = (Vec::new(), 0);
        loop {
            self.skip_while(|c| c.is_whitespace() && c != '\n');
            let ends = |command: &mut Command, commands: &mut Vec<Command>| {
                if !command.words.is_empty() {
                    commands.push(std::mem::take(command));
                }
            };
            match self.peek() {
                None if closer.is_some() => return Err(self.unclosed(start - 1)),
                next if next == closer && (parentheses == 0 || next != Some(')')) => {
                    self.at += usize::from(closer.is_some());
                    ends(&mut command, &mut commands);
                    return Ok(commands);
                }
                _ if self.eat("\\\n") => {}
                Some('#') => self.skip_while(|c| c != '\n'),
                _ if self.eat("\n") => {
                    ends(&mut command, &mut commands);
                    for HereDocument { command, end, expands } in std::mem::take(&mut documents) {
                        let text = self.here_document(&end, expands)?;
                        if let Some(command) = commands.get_mut(command) {
                            command.input = Some(Input::Text(text));
                        }
                    }
                }
                _ if self.eat("<<<") => command.input = Some(Input::Text(self.operand(closer)?)),
                _ if self.eat("<<-") || self.eat("<<") => {
                    let end = self.operand(closer)?;
                    let expands = !self.text[end.span.range()].contains(['\'', '"', '\\']);
                    documents.push(HereDocument { command: commands.len(), end: end.head().to_owned(), expands });
                }
                _ if self.eat("<") => command.input = Some(Input::File(self.operand(closer)?)),
                _ if self.eat("&>") || self.eat(">") => {
                    self.skip_while(|c| matches!(c, '>' | '&' | '|'));
                    self.operand(closer)?;
                }
                _ if self.eat("((") => self.arithmetic()?,
                _ if self.eat("()") => {
                    command.declares_function = true;
                    ends(&mut command, &mut commands);
                }
                _ if self.eat("||") || self.eat(";") || self.eat("&") => ends(&mut command, &mut commands),
                _ if self.eat("|") => {
                    ends(&mut command, &mut commands);
                    command.input = Some(Input::Pipe);
                }
                _ if self.eat("(") => {
                    parentheses += 1;
                    ends(&mut command, &mut commands);
                }
                _ if self.eat(")") => {
                    // One too many ends a pattern of `case`.
                    match parentheses {
                        0 => drop(command.words.pop()),
                        _ => parentheses -= 1,
                    }
                    ends(&mut command, &mut commands);
                }
                _ => {
                    let word = self.word(closer)?;
                    let written = &self.text[word.span.range()];
                    if written == "{" && command.words.first().is_some_and(|first| first.head() == "function") {
                        command.declares_function = true;
                        ends(&mut command, &mut commands);
                    }
                    let is_descriptor = written.parse::<u8>().is_ok() && self.peek() == Some('>');
                    command.words.extend((!is_descriptor).then_some(word));
                    // These stand before a command, and are no part of it.
                    if command.words.len() == 1 && ["{", "if", "then", "elif", "else", "do", "!"].contains(&written) {
                        ends(&mut command, &mut commands);
                    }
                }
            }
        }
    }

    fn operand(&mut self, closer: Option<char>) -> Result<Word> {
        self.skip_while(|c| c == ' ' || c == '\t');
        self.word(closer)
    }

    fn word(&mut self, closer: Option<char>) -> Result<Word> {
        let (start, mut word) = (self.at, Word::default());
        while let Some(c) = self.peek().filter(|c| Some(*c) != closer) {
            match c {
                '(' if self.text[start..self.at].ends_with('=') => self.nested(start, |it| it.array(&mut word))?,
                _ if c.is_whitespace() || ";&|<>()".contains(c) => break,
                _ => self.unquoted(&mut word)?,
            }
        }
        Ok(Word { span: self.since(start), ..word })
    }

    /// An array is kept as its items with spaces between them.
    fn array(&mut self, word: &mut Word) -> Result<()> {
        let start = self.at;
        self.at += 1;
        while !self.eat(")") {
            match self.peek() {
                None => return Err(self.unclosed(start)),
                Some('#') => self.skip_while(|c| c != '\n'),
                Some(_) => self.unquoted(word)?,
            }
        }
        Ok(())
    }

    /// One character, escape, quotation or expansion.
    fn unquoted(&mut self, word: &mut Word) -> Result<()> {
        let start = self.at;
        if self.eat("'") {
            word.push("", self.since(start));
            while !self.eat("'") {
                self.peek().ok_or_else(|| self.unclosed(start))?;
                self.take_into(word);
            }
        } else if self.eat("$'") {
            word.push("", self.since(start));
            while !self.eat("'") {
                self.peek().ok_or_else(|| self.unclosed(start))?;
                let escapes = [("\\n", "\n"), ("\\t", "\t"), ("\\'", "'"), ("\\\"", "\""), ("\\\\", "\\")];
                match escapes.into_iter().find(|(written, _)| self.eat(written)) {
                    Some((written, meant)) => word.push(meant, self.since(self.at - written.len())),
                    None => self.take_into(word),
                }
            }
        } else if self.eat("\"") {
            word.push("", self.since(start));
            while !self.eat("\"") {
                self.peek().ok_or_else(|| self.unclosed(start))?;
                self.expanding(word, true, "$`\\\"")?;
            }
        } else if self.eat("\\\n") {
        } else if self.eat("\\") {
            self.take_into(word);
        } else {
            self.expanding(word, false, "")?;
        }
        Ok(())
    }

    /// One character or expansion, where a backslash escapes only the `special` characters.
    fn expanding(&mut self, word: &mut Word, quoted: bool, special: &str) -> Result<()> {
        let start = self.at;
        let mut next = self.text[start..].chars();
        let part = match (next.next(), next.next()) {
            _ if self.eat("\\\n") => return Ok(()),
            (Some('\\'), Some(c)) if special.contains(c) => {
                self.at += 2;
                word.push(&self.text[start + 1..self.at], self.since(start));
                return Ok(());
            }
            _ if self.eat("$((") => {
                self.arithmetic()?;
                Part::Output { commands: Vec::new(), span: self.since(start) }
            }
            (Some(first), _) if self.eat("$(") || self.eat("`") => {
                let closer = if first == '`' { '`' } else { ')' };
                let commands = self.nested(start, |it| it.commands(Some(closer)))?;
                Part::Output { commands, span: self.since(start) }
            }
            _ if self.eat("${") => self.nested(start, |it| it.braces(start, quoted))?,
            (Some('$'), Some(c)) if is_name_character(c) || "@*#?$!".contains(c) => {
                self.at += 2;
                self.skip_while(|next| is_name_character(next) && (c.is_ascii_alphabetic() || c == '_'));
                let name = self.text[start + 1..self.at].to_owned();
                Part::Variable { name, quoted, modifier: Modifier::None, span: self.since(start) }
            }
            _ => {
                self.take_into(word);
                return Ok(());
            }
        };
        word.parts.push(part);
        Ok(())
    }

    /// What follows `${`.
    fn braces(&mut self, start: usize, quoted: bool) -> Result<Part> {
        let name_start = self.at;
        self.skip_while(is_name_character);
        let name = self.text[name_start..self.at].to_owned();
        let is_array = self.eat("[@]") || self.eat("[*]");
        let has_default = [":-", ":=", "-", "="].iter().any(|operator| self.eat(operator));
        let mut rest = Word::default();
        while !self.eat("}") {
            self.peek().ok_or_else(|| self.unclosed(start))?;
            self.unquoted(&mut rest)?;
        }
        let modifier = match rest.head() {
            _ if has_default => Modifier::Default(rest),
            head if rest.parts.is_empty() || head.starts_with(":?") => Modifier::None,
            _ => Modifier::Other,
        };
        Ok(Part::Variable { name, quoted: quoted && !is_array, modifier, span: self.since(start) })
    }

    /// What follows `((`.
    fn arithmetic(&mut self) -> Result<()> {
        let mut open = 2;
        let end = self.text[self.at..].find(|c| {
            open += i32::from(c == '(') - i32::from(c == ')');
            open == 0
        });
        self.at += end.ok_or_else(|| self.unclosed(self.at - 1))? + 1;
        Ok(())
    }

    fn here_document(&mut self, end: &str, expands: bool) -> Result<Word> {
        let (start, whole) = (self.at, self.text);
        let lines = whole[start..].split_inclusive('\n');
        let length: usize = lines.take_while(|line| line.trim_matches(['\t', '\n']) != end).map(str::len).sum();
        let mut word = Word { span: Span::new(start, start + length), ..Word::default() };
        self.text = &whole[..start + length];
        while self.peek().is_some() {
            if expands { self.expanding(&mut word, true, "$`\\")? } else { self.take_into(&mut word) }
        }
        self.text = whole;
        self.skip_while(|c| c != '\n');
        Ok(word)
    }
}

pub fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
