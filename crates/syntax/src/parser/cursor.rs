//! The parser's place in the tokens, and the small steps that productions are made of.
//!
//! A *phrase* is keywords and symbols in lower case with single spaces between them, such as `"if not exists"`.

use std::fmt::Display;
use std::str::FromStr;

use skep_base::{Error, Result, Span};

use super::Dialect;
use crate::ast::{Ident, ObjectName};
use crate::keywords::{self, is_reserved};
use crate::lexer::{Lexer, Token, TokenKind, unescape};
use crate::{MAX_DEPTH, MAX_LENGTH, too_long};

pub struct Parser<'a> {
    text: &'a str,
    /// Ends with an `End`.
    tokens: Vec<Token>,
    /// For each `(`, the index of its `)`, or of the end if it has none.
    closers: Vec<usize>,
    position: usize,
    depth: usize,
    /// The depth of the lowest node of the innermost nested production.
    deepest: usize,
    /// How many `?` have been seen, inside PREPARE.
    pub parameters: Option<usize>,
    pub in_insert: bool,
    /// Whether what is being read will stand twice in the tree.
    is_copying: bool,
    pub dialect: Dialect,
    pub warnings: Vec<String>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(too_long());
        }
        let tokens = significant_tokens(text, dialect)?;
        let mut closers = vec![tokens.len() - 1; tokens.len()];
        let mut open = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            match &text[token.span.range()] {
                "(" if open.len() == MAX_DEPTH => return Err(too_deep(token.span)),
                "(" => open.push(index),
                ")" => open.pop().into_iter().for_each(|opener| closers[opener] = index),
                _ => {}
            }
        }
        let (position, depth, deepest) = (0, 0, 0);
        Ok(Self {
            text,
            tokens,
            closers,
            position,
            depth,
            deepest,
            parameters: None,
            in_insert: false,
            is_copying: false,
            dialect,
            warnings: vec![],
        })
    }

    /// Runs a production that must take all of the text.
    pub fn whole<T>(&mut self, production: fn(&mut Self) -> Result<T>) -> Result<T> {
        let result = production(self)?;
        if self.kind() == TokenKind::End { Ok(result) } else { Err(self.expected("the end of the statement")) }
    }

    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub fn kind(&self) -> TokenKind {
        self.kind_ahead(0)
    }

    pub fn kind_ahead(&self, ahead: usize) -> TokenKind {
        self.token(ahead).kind
    }

    /// The span of the next token.
    pub fn span(&self) -> Span {
        self.token(0).span
    }

    pub fn span_ahead(&self, ahead: usize) -> Span {
        self.token(ahead).span
    }

    /// From `start` to the end of the last token taken.
    pub fn span_from(&self, start: Span) -> Span {
        Span { start: start.start, end: self.tokens[self.position.saturating_sub(1)].span.end.max(start.start) }
    }

    pub fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// The text of the next token.
    pub fn peek(&self) -> &'a str {
        self.source(self.span())
    }

    /// Takes the next token, and returns its text.
    pub fn advance(&mut self) -> &'a str {
        let text = self.peek();
        self.skip(1);
        text
    }

    pub fn skip(&mut self, count: usize) {
        self.position = (self.position + count).min(self.tokens.len() - 1);
    }

    pub fn at(&self, phrase: &str) -> bool {
        self.ahead(0, phrase)
    }

    /// Whether the phrase starts so many tokens on.
    pub fn ahead(&self, ahead: usize, phrase: &str) -> bool {
        let first = self.text.as_bytes().get(self.token(ahead).span.start as usize);
        first.is_some_and(|first| first.to_ascii_lowercase() == phrase.as_bytes()[0])
            && (ahead..)
                .zip(phrase.split(' '))
                .all(|(n, word)| self.source(self.token(n).span).eq_ignore_ascii_case(word))
    }

    pub fn at_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.at(phrase))
    }

    /// How far on the token after the one at `ahead` is, taking a parenthesized group as one.
    pub fn after(&self, ahead: usize) -> usize {
        if self.ahead(ahead, "(") { self.closers[self.position + ahead] + 1 - self.position } else { ahead + 1 }
    }

    /// Whether one of the phrases occurs from `ahead` up to the end of its group, outside inner parentheses.
    pub fn group_has(&self, ahead: usize, phrases: &[&str]) -> bool {
        std::iter::successors(Some(ahead), |&ahead| Some(self.after(ahead)))
            .take_while(|&ahead| self.kind_ahead(ahead) != TokenKind::End && !self.ahead(ahead, ")"))
            .any(|ahead| phrases.iter().any(|phrase| self.ahead(ahead, phrase)))
    }

    pub fn eat(&mut self, phrase: &str) -> bool {
        let found = self.at(phrase);
        if found {
            self.skip(phrase.split(' ').count());
        }
        found
    }

    pub fn eat_any(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.eat(phrase))
    }

    /// Takes the first of the phrases that comes next, and returns its meaning.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(phrase, _)| self.eat(phrase)).map(|(_, meaning)| *meaning)
    }

    pub fn expect(&mut self, phrase: &str) -> Result<()> {
        match phrase.split(' ').find(|word| !self.eat(word)) {
            Some(missing) => Err(self.expected(missing.to_uppercase())),
            None => Ok(()),
        }
    }

    /// `[phrase item]`
    pub fn optional<T>(&mut self, phrase: &str, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.eat(phrase) { item(self).map(Some) } else { Ok(None) }
    }

    /// `[phrase items]`, where leaving it out means no items.
    pub fn or_empty<T>(&mut self, phrase: &str, items: impl FnOnce(&mut Self) -> Result<Vec<T>>) -> Result<Vec<T>> {
        Ok(self.optional(phrase, items)?.unwrap_or_default())
    }

    /// `item, ...`
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `(item)`
    pub fn parens<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let item = item(self)?;
        self.expect(")")?;
        Ok(item)
    }

    /// `(item, ...)`
    pub fn paren_list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.parens(|p| p.list(item))
    }

    /// Runs a production that may recurse.
    pub fn nested<T>(&mut self, production: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        self.deepen()?;
        let result = production(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Runs a production whose result is copied. One inside another would double the tree at every level.
    pub fn copied<T>(&mut self, what: &str, production: fn(&mut Self) -> Result<T>) -> Result<T> {
        if std::mem::replace(&mut self.is_copying, true) {
            let message = format!("{what} can't stand inside a window's CLUSTER BY or inside bare GROUPING SETS");
            return Err(Error::parse(message).at(self.span()));
        }
        let result = production(self);
        self.is_copying = false;
        result
    }

    /// Notes that all that the current production has read goes below a new node, as in a chain of `+`.
    pub fn deepen(&mut self) -> Result<()> {
        self.deepest += 1;
        if self.deepest > MAX_DEPTH { Err(too_deep(self.span())) } else { Ok(()) }
    }

    pub fn at_identifier(&self) -> bool {
        self.kind() == TokenKind::QuotedName || self.kind() == TokenKind::Word && !is_reserved(self.peek())
    }

    pub fn identifier(&mut self) -> Result<Ident> {
        if self.kind() == TokenKind::Word && is_reserved(self.peek()) {
            let word = self.peek();
            return Err(self.expected("a name").note(format_args!("{word} is reserved; as a name, write `{word}`")));
        }
        self.word()
    }

    /// A name in a place where even a reserved word can't be mistaken.
    pub fn word(&mut self) -> Result<Ident> {
        let span = self.span();
        Ok(Ident::new(&self.word_as_written()?, span))
    }

    pub fn word_as_written(&mut self) -> Result<String> {
        match self.kind() {
            TokenKind::Word => Ok(self.advance().to_owned()),
            TokenKind::QuotedName if self.peek().len() > 2 => {
                let text = self.advance();
                let quote = &text[..1];
                Ok(text[1..text.len() - 1].replace(&quote.repeat(2), quote))
            }
            _ => Err(self.expected("a name")),
        }
    }

    /// `(name, ...)`
    pub fn identifiers(&mut self) -> Result<Vec<Ident>> {
        self.paren_list(Self::identifier)
    }

    /// `[(name, ...)]`
    pub fn optional_identifiers(&mut self) -> Result<Vec<Ident>> {
        if self.at("(") { self.identifiers() } else { Ok(Vec::new()) }
    }

    /// `[database.]name`. Older Hives print both parts inside one pair of backticks.
    pub fn object_name(&mut self) -> Result<ObjectName> {
        let first = self.identifier()?;
        let start = first.span;
        let (database, name) = match (self.optional(".", Self::word)?, first.name.split_once('.')) {
            (Some(name), _) => (Some(first), name),
            (None, Some((database, name))) => (Some(Ident::new(database, start)), Ident::new(name, start)),
            (None, None) => (None, first),
        };
        Ok(ObjectName { database, name, span: self.span_from(start) })
    }

    /// One string literal, or several in a row joined.
    pub fn string(&mut self) -> Result<String> {
        if self.kind() != TokenKind::String {
            return Err(self.expected("a string"));
        }
        let mut value = unescape(self.advance());
        while self.kind() == TokenKind::String {
            value += &unescape(self.advance());
        }
        Ok(value)
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        if self.kind() != TokenKind::Number {
            return Err(self.expected("a number"));
        }
        let span = self.span();
        let text = self.advance();
        text.parse().map_err(|_| Error::semantic(format_args!("The number {text} is out of range here")).at(span))
    }

    /// The error for a next token that doesn't fit.
    pub fn expected(&self, what: impl Display) -> Error {
        let near = [0, 1, 2].map(|ahead| match self.source(self.token(ahead).span) {
            "" => "<EOF>",
            text => text[..text.floor_char_boundary(40)].lines().next().unwrap_or_default(),
        });
        let message = format!("cannot recognize input near '{}'; expected {what}", near.join("' '"));
        let error = Error::parse(message).at(self.span());
        match self.peek() {
            variable if variable.starts_with("${") => {
                error.note(format_args!("the variable {variable} is not defined"))
            }
            mark if let Some(plain) = plain_mark(mark) => {
                error.note(format_args!("{mark} only looks like HiveQL's {plain}; type it again"))
            }
            word if self.kind() == TokenKind::Word && word.len() > 3 && !keywords::is_keyword(word) => {
                error.suggest(&word.to_lowercase(), keywords::RESERVED.iter().chain(keywords::UNRESERVED).copied())
            }
            _ => error,
        }
    }

    /// The error for valid HiveQL, starting at the next token, that skep has no tree for.
    pub fn unsupported(&self, what: impl Display) -> Error {
        Error::unsupported(what).at(self.span())
    }
}

/// The tokens without comments. A hint counts as a comment unless it follows SELECT.
fn significant_tokens(text: &str, dialect: Dialect) -> Result<Vec<Token>> {
    let mut tokens = Vec::<Token>::new();
    for token in Lexer::new(text) {
        let source = &text[token.span.range()];
        match token.kind {
            TokenKind::Comment => {}
            TokenKind::Hint
                if !tokens.last().is_some_and(|last| text[last.span.range()].eq_ignore_ascii_case("select")) => {}
            TokenKind::Unclosed => {
                let opening = &source[..if source.starts_with('/') { 2 } else { 1 }];
                let start = token.span.start as usize;
                return Err(Error::parse(format_args!("{opening} is never closed")).at(Span::new(start, start + 1)));
            }
            TokenKind::String if dialect.double_quoted_names && source.starts_with('"') => match tokens.last_mut() {
                // A doubled quote inside a name.
                Some(last) if last.span.end == token.span.start && text[last.span.range()].starts_with('"') => {
                    last.span.end = token.span.end;
                }
                _ => tokens.push(Token { kind: TokenKind::QuotedName, ..token }),
            },
            _ => tokens.push(token),
        }
    }
    let end = tokens.last().map_or(0, |last| last.span.end as usize);
    tokens.push(Token { kind: TokenKind::End, span: Span::new(end, end) });
    Ok(tokens)
}

/// The ASCII mark that a word processor or an East Asian keyboard has replaced with this one.
fn plain_mark(mark: &str) -> Option<char> {
    /// How far the full-width forms lie from ASCII.
    const FULL_WIDTH: u32 = '！' as u32 - '!' as u32;
    match mark.parse().ok()? {
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '–' | '—' | '−' => Some('-'),
        '。' => Some('.'),
        '、' => Some(','),
        wide @ '！'..='～' => char::from_u32(u32::from(wide) - FULL_WIDTH),
        _ => None,
    }
}

fn too_deep(span: Span) -> Error {
    Error::parse(format_args!("the statement nests deeper than the limit of {MAX_DEPTH} levels")).at(span)
}
