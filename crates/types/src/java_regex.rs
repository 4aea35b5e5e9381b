//! Rewrites a regular expression from Java's dialect into that of the Rust engines.

use std::fmt::Write;

const LINE_ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";
const BLANKS: &str = r"\x20\t\x{A0}\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}";
/// Java's `$`: the end, or just before a line end that finishes the text.
const END_OF_LAST_LINE: &str = r"(?=(?:\r\n|[\n\r\x{85}\x{2028}\x{2029}])?\z)";

#[derive(Default)]
pub struct Translation {
    pub pattern: String,
    /// Whether it has a possessive quantifier, which the automata would misread rather than refuse.
    pub possessive: bool,
    /// Whether it has a `$` that is right only for texts that don't finish with a line end.
    pub simple_end: bool,
    /// The text, if that is all there is to it.
    pub literal: Option<String>,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    dot_all: bool,
    multiline: bool,
    unix_lines: bool,
    comments: bool,
    unicode_classes: bool,
}

/// With `exact_end`, `$` becomes a look-ahead, which only the backtracking engine runs.
pub fn translate(source: &str, exact_end: bool) -> Result<Translation, &'static str> {
    let out = Translation { literal: Some(String::new()), ..Translation::default() };
    let mut translator =
        Translator { rest: source, out, flags: Flags::default(), outer: Vec::new(), classes: 0, exact_end };
    while let Some(letter) = translator.next() {
        match letter {
            '\\' => translator.escape()?,
            _ if translator.flags.comments && letter.is_ascii_whitespace() => {}
            '#' if translator.flags.comments => drop(translator.until("\n")),
            '[' => translator.open_class(),
            _ if translator.classes > 0 => translator.in_class(letter),
            _ => translator.outside_class(letter)?,
        }
    }
    Ok(translator.out)
}

struct Translator<'a> {
    rest: &'a str,
    out: Translation,
    flags: Flags,
    /// The flags around each open group.
    outer: Vec<Flags>,
    /// How many `[` are open.
    classes: usize,
    exact_end: bool,
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text up to `end`, or all that is left.
    fn until(&mut self, end: &str) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        taken
    }

    fn syntax(&mut self, text: &str) {
        self.out.pattern.push_str(text);
        self.out.literal = None;
    }

    fn plain(&mut self, letter: char) {
        if letter.is_alphanumeric() {
            self.out.pattern.push(letter);
        } else {
            let _ = write!(self.out.pattern, r"\x{{{:X}}}", u32::from(letter));
        }
        if let Some(literal) = &mut self.out.literal {
            literal.push(letter);
        }
    }

    fn open_class(&mut self) {
        self.classes += 1;
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.syntax(opening);
        if let Some(first @ (']' | '-')) = self.rest.chars().next() {
            self.next();
            self.plain(first);
        }
    }

    fn in_class(&mut self, letter: char) {
        match letter {
            ']' => {
                self.classes -= 1;
                self.syntax("]");
            }
            '&' if self.eat("&") => self.syntax("&&"),
            '-' if !self.out.pattern.ends_with([']', '-']) && !self.rest.starts_with([']', '[']) => self.syntax("-"),
            _ => self.plain(letter),
        }
    }

    fn outside_class(&mut self, letter: char) -> Result<(), &'static str> {
        match letter {
            '(' => self.open_group()?,
            ')' => {
                self.flags = self.outer.pop().ok_or("unmatched closing ')'")?;
                self.syntax(")");
            }
            '.' if self.flags.dot_all => self.syntax("(?s:.)"),
            '.' if self.flags.unix_lines => self.syntax("."),
            '.' => self.syntax(&format!("[^{LINE_ENDS}]")),
            '^' if self.flags.multiline => self.syntax("(?mR:^)"),
            '$' if self.flags.multiline => self.syntax("(?mR:$)"),
            '$' => self.end(),
            '^' | '|' => self.syntax(letter.encode_utf8(&mut [0; 4])),
            '*' | '+' | '?' | '{' => {
                if letter == '{' && !self.rest.starts_with(|first: char| first.is_ascii_digit()) {
                    return Err("illegal repetition");
                }
                let quantifier = if letter == '{' { format!("{{{}}}", self.until("}")) } else { letter.to_string() };
                self.out.possessive |= self.rest.starts_with('+');
                self.syntax(&quantifier);
            }
            _ => self.plain(letter),
        }
        Ok(())
    }

    fn end(&mut self) {
        self.out.simple_end = !self.exact_end;
        self.syntax(if self.exact_end { END_OF_LAST_LINE } else { r"\z" });
    }

    fn open_group(&mut self) -> Result<(), &'static str> {
        self.outer.push(self.flags);
        if let Some(kind) = ["?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|kind| self.eat(kind)) {
            self.syntax(&format!("({kind}"));
        } else if self.eat("?<") {
            let name = self.until(">");
            self.syntax(&format!("(?<{name}>"));
        } else if self.eat("?") {
            self.set_flags()?;
        } else {
            self.syntax("(");
        }
        Ok(())
    }

    /// `(?flags)` or `(?flags:`. Only the flag for case is left to the engines.
    fn set_flags(&mut self) -> Result<(), &'static str> {
        let (mut on, mut case) = (true, "");
        loop {
            match self.next() {
                Some('-') => on = false,
                Some('i') => case = if on { "i" } else { "-i" },
                Some('s') => self.flags.dot_all = on,
                Some('m') => self.flags.multiline = on,
                Some('d') => self.flags.unix_lines = on,
                Some('x') => self.flags.comments = on,
                Some('U') => self.flags.unicode_classes = on,
                Some('u') => {}
                Some(':') => break self.syntax(&format!("(?{case}:")),
                Some(')') => {
                    self.outer.pop();
                    break self.syntax(&if case.is_empty() { String::new() } else { format!("(?{case})") });
                }
                _ => return Err("unknown inline modifier"),
            }
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<(), &'static str> {
        let letter = self.next().ok_or("it ends with a backslash")?;
        let class = |members: &str| format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" });
        match letter {
            'd' | 'D' | 'w' | 'W' | 's' | 'S' if self.flags.unicode_classes => self.syntax(&format!(r"[\{letter}]")),
            'd' | 'D' => self.syntax(&class("0-9")),
            'w' | 'W' => self.syntax(&class("0-9A-Za-z_")),
            's' | 'S' => self.syntax(&class(r"\x20\t-\r")),
            'h' | 'H' => self.syntax(&class(BLANKS)),
            'v' | 'V' => self.syntax(&class(&format!(r"\x0B\x0C{LINE_ENDS}"))),
            'p' | 'P' => {
                let name = if self.eat("{") { self.until("}").to_owned() } else { self.next().into_iter().collect() };
                self.syntax(&class(&property(&name)));
            }
            'R' => self.syntax(&format!(r"(?:\r\n|[\x0B\x0C{LINE_ENDS}])")),
            'Z' => self.end(),
            'A' | 'z' | 'b' | 'B' | 'G' | '1'..='9' => self.syntax(&format!(r"\{letter}")),
            'k' if self.eat("<") => {
                let name = self.until(">");
                self.syntax(&format!(r"\k<{name}>"));
            }
            'Q' => self.until(r"\E").chars().for_each(|letter| self.plain(letter)),
            _ => {
                let plain = self.escaped_character(letter).ok_or("illegal or unsupported escape sequence")?;
                self.plain(plain);
            }
        }
        Ok(())
    }

    fn escaped_character(&mut self, letter: char) -> Option<char> {
        char::from_u32(match letter {
            't' => 9,
            'n' => 10,
            'f' => 12,
            'r' => 13,
            'a' => 7,
            'e' => 27,
            'c' => u32::from(self.next()?) ^ 64,
            '0' => {
                let most = if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
                self.number(self.rest.chars().take(most).take_while(|digit| digit.is_digit(8)).count(), 8)?
            }
            'x' if self.eat("{") => u32::from_str_radix(self.until("}"), 16).ok()?,
            'x' => self.number(2, 16)?,
            'u' => self.utf16_escape()?,
            _ if letter.is_ascii_alphabetic() => return None,
            _ => letter.into(),
        })
    }

    /// A surrogate pair is one character. Half of one, as at the end of a range, stands for the nearest character.
    fn utf16_escape(&mut self) -> Option<u32> {
        match self.number(4, 16)? {
            high @ 0xD800..0xDC00 if self.rest.starts_with(r"\ud") || self.rest.starts_with(r"\uD") => {
                self.eat(r"\u");
                Some(0x10000 + ((high - 0xD800) << 10) + self.number(4, 16)?.checked_sub(0xDC00)?)
            }
            0xD800..0xE000 => Some(if self.out.pattern.ends_with('-') { 0x10FFFF } else { 0x10000 }),
            unit => Some(unit),
        }
    }

    fn number(&mut self, digits: usize, radix: u32) -> Option<u32> {
        let (number, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        u32::from_str_radix(number, radix).ok()
    }
}

/// The members of the class `\p{name}`.
fn property(name: &str) -> String {
    match name {
        "Lower" | "Upper" | "ASCII" | "Alpha" | "Digit" | "Alnum" | "Punct" | "Graph" | "Print" | "Blank" | "Cntrl"
        | "XDigit" | "Space" => format!("[:{}:]", name.to_ascii_lowercase()),
        "javaLetterOrDigit" => r"\p{L}\p{Nd}".to_owned(),
        "javaDigit" | "IsDigit" => r"\p{Nd}".to_owned(),
        _ if let Some(block) = name.strip_prefix("In").and_then(block) => block.to_owned(),
        _ => format!(
            r"\p{{{}}}",
            ["java", "Is", "In"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name)
        ),
    }
}

/// The Unicode blocks that scripts name. The engines know none, and take any other for the script of that name.
fn block(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_lowercase().replace(['_', ' ', '-'], "").as_str() {
        "basiclatin" => r"\x00-\x7F",
        "latin1supplement" => r"\x80-\xFF",
        "combiningdiacriticalmarks" => r"\x{300}-\x{36F}",
        "generalpunctuation" => r"\x{2000}-\x{206F}",
        "cjksymbolsandpunctuation" => r"\x{3000}-\x{303F}",
        "cjkunifiedideographs" => r"\x{4E00}-\x{9FFF}",
        "halfwidthandfullwidthforms" => r"\x{FF00}-\x{FFEF}",
        "emoticons" => r"\x{1F600}-\x{1F64F}",
        _ => return None,
    })
}
