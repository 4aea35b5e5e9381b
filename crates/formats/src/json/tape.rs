//! Parses JSON into a flat list of tokens that point into the text, so that nothing is decoded until it is wanted.

use std::ops::Range;

use skep_base::{Error, Result};

const MAX_DEPTH: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Boolean,
    Number,
    Text,
    EscapedText,
    Array,
    /// Keys and values alternate in it.
    Object,
}

#[derive(Clone, Copy)]
struct Token {
    kind: Kind,
    /// Where it lies in the text, without quotes.
    start: u32,
    end: u32,
    /// The place on the tape after everything inside it.
    next: u32,
}

pub struct Tape {
    tokens: Vec<Token>,
    /// Whether single quotes, bare words and trailing commas pass.
    lenient: bool,
}

impl Tape {
    pub fn new(lenient: bool) -> Self {
        Self { tokens: Vec::new(), lenient }
    }

    pub fn clear(&mut self) {
        self.tokens.clear();
    }

    /// Adds the first value in `span`. Whatever follows it is ignored, as in Hive.
    pub fn parse<'a>(&'a mut self, text: &'a [u8], span: Range<u32>) -> Result<Value<'a>> {
        let root = self.tokens.len() as u32;
        let mut parser = Parser { tape: self, text: &text[..span.end as usize], at: span.start as usize };
        if let Err(expected) = parser.value(0) {
            let byte = parser.at - span.start as usize + 1;
            return Err(Error::execution(format_args!("malformed JSON: expected {expected} at byte {byte}")));
        }
        Ok(Value::new(self, text, root))
    }
}

struct Parser<'a> {
    tape: &'a mut Tape,
    text: &'a [u8],
    at: usize,
}

/// The error says what was expected.
type Parsed = Result<(), &'static str>;

impl Parser<'_> {
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while self.text.get(self.at)?.is_ascii_whitespace() {
            self.at += 1;
        }
        Some(self.text[self.at])
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn push(&mut self, kind: Kind, start: usize, end: usize) {
        let next = self.tape.tokens.len() as u32 + 1;
        self.tape.tokens.push(Token { kind, start: start as u32, end: end as u32, next });
    }

    fn value(&mut self, depth: usize) -> Parsed {
        match self.peek() {
            Some(b'{' | b'[') if depth >= MAX_DEPTH => Err("less nesting"),
            Some(b'{') => self.container(Kind::Object, b'}', depth),
            Some(b'[') => self.container(Kind::Array, b']', depth),
            Some(b'"') => self.string(b'"'),
            Some(b'\'') if self.tape.lenient => self.string(b'\''),
            _ => self.word(),
        }
    }

    fn container(&mut self, kind: Kind, close: u8, depth: usize) -> Parsed {
        let place = self.tape.tokens.len();
        self.push(kind, self.at, self.at);
        self.at += 1;
        let mut closed = self.eat(close);
        while !closed {
            if kind == Kind::Object {
                self.key()?;
            }
            self.value(depth + 1)?;
            closed = match self.eat(b',') {
                true => self.tape.lenient && self.eat(close),
                false if self.eat(close) => true,
                false => return Err(if kind == Kind::Object { "',' or '}'" } else { "',' or ']'" }),
            };
        }
        let next = self.tape.tokens.len() as u32;
        self.tape.tokens[place] = Token { end: self.at as u32, next, ..self.tape.tokens[place] };
        Ok(())
    }

    fn key(&mut self) -> Parsed {
        match self.peek() {
            Some(b'"') => self.string(b'"')?,
            Some(first) if self.tape.lenient && !matches!(first, b'{' | b'[') => self.value(0)?,
            _ => return Err("a key in quotes"),
        }
        if self.eat(b':') { Ok(()) } else { Err("':'") }
    }

    #[inline]
    fn string(&mut self, quote: u8) -> Parsed {
        let (start, mut kind) = (self.at + 1, Kind::Text);
        let mut end = start;
        loop {
            end +=
                self.text.get(end..).and_then(|rest| memchr::memchr2(quote, b'\\', rest)).ok_or("a closing quote")?;
            if self.text[end] == quote {
                self.push(kind, start, end);
                self.at = end + 1;
                return Ok(());
            }
            (kind, end) = (Kind::EscapedText, end + 2);
        }
    }

    fn word(&mut self) -> Parsed {
        let rest = &self.text[self.at..];
        let length =
            rest.iter().position(|byte| matches!(byte, b',' | b':' | b'}' | b']' | b'"')).unwrap_or(rest.len());
        let word = rest[..length].trim_ascii_end();
        let is_numeric = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E');
        let kind = match word {
            b"null" => Kind::Null,
            b"true" | b"false" => Kind::Boolean,
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] if word.iter().all(is_numeric) => Kind::Number,
            // Older Hives wrote these bare.
            b"NaN" | b"Infinity" | b"-Infinity" => Kind::Text,
            _ if word.is_empty() || !self.tape.lenient => return Err("a value"),
            _ if word.eq_ignore_ascii_case(b"null") => Kind::Null,
            _ => Kind::Text,
        };
        self.push(kind, self.at, self.at + word.len());
        self.at += length;
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    tokens: &'a [Token],
    text: &'a [u8],
    pub place: u32,
}

impl<'a> Value<'a> {
    pub fn new(tape: &'a Tape, text: &'a [u8], place: u32) -> Self {
        Self { tokens: &tape.tokens, text, place }
    }

    /// Another value on the same tape.
    pub fn at(self, place: u32) -> Self {
        Self { place, ..self }
    }

    #[inline]
    fn token(self) -> Token {
        self.tokens[self.place as usize]
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.token().kind
    }

    /// A string that has no escapes.
    pub fn plain_text(self) -> Option<&'a [u8]> {
        (self.kind() == Kind::Text).then(|| self.raw())
    }

    /// Where it ends in the text.
    pub fn end(self) -> usize {
        self.token().end as usize
    }

    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> {
        let (mut place, end) = (self.place + 1, self.token().next);
        std::iter::from_fn(move || {
            let child = (place < end).then(|| self.at(place))?;
            place = child.token().next;
            Some(child)
        })
    }

    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children();
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// A string without its escapes, or the JSON of anything else. `scratch` holds it if it has to be made.
    #[inline]
    pub fn text<'s>(self, scratch: &'s mut Vec<u8>) -> &'s [u8]
    where
        'a: 's,
    {
        scratch.clear();
        match self.kind() {
            Kind::EscapedText => unescape(self.raw(), scratch),
            Kind::Array | Kind::Object => self.write_compactly(scratch),
            _ => return self.raw(),
        }
        scratch
    }

    #[inline]
    fn raw(self) -> &'a [u8] {
        &self.text[self.token().start as usize..self.token().end as usize]
    }

    fn write_compactly(self, out: &mut Vec<u8>) {
        let (brackets, separators) = match self.kind() {
            Kind::Array => (b"[]", b",,"),
            Kind::Object => (b"{}", b",:"),
            Kind::Text | Kind::EscapedText => return skep_types::print::json_string(self.text(&mut Vec::new()), out),
            _ => return out.extend_from_slice(self.raw()),
        };
        out.push(brackets[0]);
        for (place, child) in self.children().enumerate() {
            out.extend((place > 0).then_some(separators[place % 2]));
            child.write_compactly(out);
        }
        out.push(brackets[1]);
    }
}

fn unescape(mut rest: &[u8], out: &mut Vec<u8>) {
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        out.extend_from_slice(&rest[..backslash]);
        rest = &rest[backslash..];
        let units = std::iter::from_fn(|| {
            let digits = rest.strip_prefix(b"\\u")?.get(..4)?;
            let unit = u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
            rest = &rest[6..];
            Some(unit)
        });
        let written = out.len();
        for character in char::decode_utf16(units) {
            out.extend_from_slice(character.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]).as_bytes());
        }
        if out.len() == written {
            out.extend(rest.get(1).map(|&letter| match letter {
                b'b' => 0x08,
                b'f' => 0x0c,
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                other => other,
            }));
            rest = rest.get(2..).unwrap_or_default();
        }
    }
    out.extend_from_slice(rest);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reread(text: &[u8], lenient: bool) -> Option<String> {
        let mut tape = Tape::new(lenient);
        let value = tape.parse(text, 0..text.len() as u32).ok()?;
        Some(String::from_utf8_lossy(value.text(&mut Vec::new())).into_owned())
    }

    #[test]
    fn escapes_and_liberties() {
        assert_eq!(reread(br#""\ud83d\udc1d\u00e9\n\"\ud800""#, false).unwrap(), "🐝é\n\"\u{fffd}");
        let loose = br#"{a: 'x "y"', b: [1, two,], }"#;
        assert_eq!(reread(loose, true).unwrap(), r#"{"a":"x \"y\"","b":[1,"two"]}"#);
        assert_eq!(reread(loose, false), None);
        assert_eq!(reread(&[b'['; 100_000], false), None);
    }

    #[test]
    fn whatever_is_json_keeps_its_meaning() {
        let pieces = ["[", "]", "{\"k\":", "}", ",", " ", "1", "-2.5e3", "\"a\\tb\"", "null", "\"", "\\", "[]", ":"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(..7)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let text = format!("[{text}]");
            let found = reread(text.as_bytes(), rng.bool());
            if let Ok(expected) = serde_json::from_str::<serde_json::Value>(&text) {
                assert_eq!(serde_json::from_str::<serde_json::Value>(&found.unwrap()).unwrap(), expected, "{text}");
            }
        }
    }
}
