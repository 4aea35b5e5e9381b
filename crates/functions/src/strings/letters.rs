//! Functions that look at each character.

use bstr::ByteSlice;
use skep_base::Result;
use skep_types::{HiveType, text};

use crate::framework::{Call, Registry, Text, Typed};

pub(super) fn register(r: &mut Registry) {
    r.function("upper", "_FUNC_(str) - str in capital letters")
        .alias("ucase")
        .class("GenericUDFUpper")
        .example("_FUNC_('Straße')", "STRASSE")
        .bind(|call| change_case(call, <[u8]>::make_ascii_uppercase, str::to_uppercase));
    r.function("lower", "_FUNC_(str) - str in small letters")
        .alias("lcase")
        .class("GenericUDFLower")
        .example("_FUNC_('HÉllo')", "héllo")
        .bind(|call| change_case(call, <[u8]>::make_ascii_lowercase, str::to_lowercase));
    r.function("initcap", "_FUNC_(str) - str in small letters, with a capital at the start of each word")
        .class("GenericUDFInitCap")
        .example("_FUNC_('tHe ill-fated soap')", "The Ill-fated Soap")
        .text(capitalize);
    r.function("reverse", "_FUNC_(str) - the characters of str from last to first")
        .class("UDFReverse")
        .example("_FUNC_('héllo')", "olléh")
        .text(|text: &[u8], out: &mut Text| {
            text.char_indices().rev().for_each(|(start, end, _)| out.extend_from_slice(&text[start..end]));
        });
    r.function("ascii", "_FUNC_(str) - the first byte of str, as a signed number; 0 if there is none")
        .class("UDFAscii")
        .example("_FUNC_('Abc')", "65")
        .map(|text: &[u8]| text.first().map_or(0, |&byte| i32::from(byte as i8)));
    r.function("chr", "_FUNC_(n) - the character with the code n modulo 256; empty if n is negative")
        .class("UDFChr")
        .example("_FUNC_(65), _FUNC_(321)", "A\tA")
        .bind(|mut call| {
            call.arity(1..=1)?;
            call.require(0, "a number", |ty| ty.is_numeric() || ty.is_string())?;
            call.cast(0, &HiveType::BigInt)?;
            call.text(|code: i64, out: &mut Text| {
                if code >= 0 {
                    out.push_char(char::from(code as u8));
                }
            })
        });
    r.function("quote", "_FUNC_(str) - str in single quotes, with a backslash before each of its own")
        .example(r#"_FUNC_("don't")"#, r"'don\'t'")
        .text(|text: &[u8], out: &mut Text| {
            out.push(b'\'');
            text.replace_into("'", r"\'", out);
            out.push(b'\'');
        });
    r.function("soundex", "_FUNC_(str) - the American Soundex code of a name; NULL if it has letters beyond A to Z")
        .class("GenericUDFSoundex")
        .example("_FUNC_('Ashcraft'), _FUNC_('Lee')", "A261\tL000")
        .text(soundex);
}

fn change_case(call: Call, ascii: fn(&mut [u8]), unicode: fn(&str) -> String) -> Result<Typed> {
    call.arity(1..=1)?;
    let result = if call.ty(0).is_string() { call.ty(0).clone() } else { HiveType::String };
    call.text_as(result.clone(), move |text: &[u8], out: &mut Text| {
        if text.is_ascii() {
            out.extend_from_slice(text);
            ascii(out);
        } else {
            out.extend_from_slice(text::fit(unicode(&text.to_str_lossy()).as_bytes(), &result));
        }
    })
}

/// Each letter stays one letter, and a no-break space ends no word.
fn capitalize(text: &str, out: &mut Text) {
    let mut starts_word = true;
    for letter in text.chars() {
        let changed = match starts_word {
            true => Some(letter.to_uppercase()).filter(|capitals| capitals.len() == 1).and_then(Iterator::last),
            false => letter.to_lowercase().next(),
        };
        out.push_char(changed.unwrap_or(letter));
        starts_word = letter.is_whitespace() && !matches!(letter, '\u{A0}' | '\u{2007}' | '\u{202F}');
    }
}

fn soundex(name: &str, out: &mut Text) -> Option<()> {
    /// For A to Z. A vowel (0) parts equal codes, and H and W (-) don't.
    const CODES: &[u8; 26] = b"0123012-02245501262301-202";
    let mut previous = 0;
    for letter in name.chars().filter(|letter| letter.is_alphabetic()) {
        let letter = letter.is_ascii().then(|| letter.to_ascii_uppercase() as u8)?;
        let code = CODES[usize::from(letter - b'A')];
        match code {
            _ if out.is_empty() => out.push(letter),
            b'-' => continue,
            b'1'.. if code != previous => out.push(code),
            _ => {}
        }
        previous = code;
    }
    if !out.is_empty() {
        out.resize(4, b'0');
    }
    Some(())
}
