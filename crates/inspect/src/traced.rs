//! Text that remembers where in its file each byte comes from, through quotes, escapes and variables.

use std::ops::Range;

use skep_base::{Result, Span};
use skep_driver::Config;

#[derive(Clone, Debug, Default)]
pub struct Traced {
    text: String,
    origins: Vec<Span>,
}

impl Traced {
    /// A part of a file, as it stands there.
    pub fn of(file: &str, range: Range<usize>) -> Self {
        let mut traced = Self::default();
        for (at, c) in file[range.clone()].char_indices() {
            let start = range.start + at;
            traced.push(&file[start..start + c.len_utf8()], Span::new(start, start + c.len_utf8()));
        }
        traced
    }

    /// Text that stands for what is at `origin`.
    pub fn new(text: &str, origin: Span) -> Self {
        Self { text: text.to_owned(), origins: vec![origin; text.len()] }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, text: &str, origin: Span) {
        self.text.push_str(text);
        self.origins.resize(self.text.len(), origin);
    }

    pub fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.origins.extend(&other.origins);
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { text: self.text[range.clone()].to_owned(), origins: self.origins[range].to_vec() }
    }

    /// Where a span of the text comes from; with none, where its first word does.
    pub fn origin(&self, span: Option<Span>) -> Span {
        let first_word = || 0..self.text.find(char::is_whitespace).unwrap_or(self.text.len());
        let range = span.map_or_else(first_word, Span::range);
        let at = |index: usize| self.origins.get(index).or(self.origins.last()).copied().unwrap_or_default();
        let (first, last) = (at(range.start), at(range.end.saturating_sub(1).max(range.start)));
        // The end may come from a variable that was set further up.
        if last.start >= first.start { first.to(last) } else { first }
    }

    /// With other text in each of the ranges, which are in order.
    pub fn replaced(&self, replacements: impl IntoIterator<Item = (Range<usize>, String)>) -> Self {
        let (mut result, mut copied) = (Self::default(), 0);
        for (range, text) in replacements {
            result.append(&self.slice(copied..range.start));
            result.push(&text, self.origin(Some(Span::new(range.start, range.end))));
            copied = range.end;
        }
        result.append(&self.slice(copied..self.text.len()));
        result
    }

    /// With Hive's variables in place, and without the semicolon that one of them may bring.
    pub fn substituted(&self, config: &Config) -> Result<Self> {
        // The whole goes first, so that its length is refused before it is traced.
        config.substitute(&self.text)?;
        let value = |range: Range<usize>| Ok((range.clone(), config.substitute(&self.text[range])?.into_owned()));
        let result = self.replaced(references(&self.text).into_iter().map(value).collect::<Result<Vec<_>>>()?);
        Ok(result.slice(0..result.text.trim_end().trim_end_matches(';').len()))
    }
}

/// Each `${...}` that is not inside another.
pub fn references(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::<Range<usize>>::new(), Vec::new());
    for (at, c) in text.char_indices() {
        match c {
            '$' if text[at..].starts_with("${") => open.push(at),
            '}' if let Some(start) = open.pop() => {
                found.truncate(found.partition_point(|inner| inner.start < start));
                found.push(start..at + 1);
            }
            ' ' | '\n' => open.clear(),
            _ => {}
        }
    }
    found
}
