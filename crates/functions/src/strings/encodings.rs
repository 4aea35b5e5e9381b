//! Bytes as text and text as bytes: hexadecimal, Base64 and character sets.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use encoding_rs::Encoding;
use skep_base::{Error, Result};
use skep_types::HiveType;

use crate::framework::{Call, Compiled, MAX_LENGTH, Registry, Text, Typed, each_text};

pub(super) fn register(r: &mut Registry) {
    r.function("hex", "_FUNC_(x) - an integer, or the bytes of a string, in hexadecimal")
        .class("UDFHex")
        .example("_FUNC_(255), _FUNC_('Hi')", "FF\t4869")
        .bind(hex);
    r.function("unhex", "_FUNC_(str) - the bytes that str spells in hexadecimal")
        .class("UDFUnhex")
        .example("_FUNC_('4869'), _FUNC_('xy')", "Hi\tNULL")
        .bind(|call| {
            call.text_as(HiveType::Binary, |text: &[u8], out: &mut Text| {
                for pair in text.rchunks(2).rev() {
                    out.push(
                        pair.iter()
                            .try_fold(0, |byte, &digit| Some(byte << 4 | char::from(digit).to_digit(16)? as u8))?,
                    );
                }
                Some(())
            })
        });
    r.function("base64", "_FUNC_(bytes) - the bytes in Base64")
        .class("UDFBase64")
        .example("_FUNC_(binary('Hive'))", "SGl2ZQ==")
        .text(|bytes: &[u8], out: &mut Text| {
            out.resize(bytes.len().div_ceil(3) * 4, 0);
            STANDARD.encode_slice(bytes, out).ok().map(drop)
        });
    r.function("unbase64", "_FUNC_(str) - the bytes that str spells in Base64")
        .class("UDFUnbase64")
        .example("_FUNC_('SGl2ZQ==')", "Hive")
        .bind(|call| call.text_as(HiveType::Binary, |text: &[u8], out: &mut Text| decode_base64(text, out)));
    r.function("encode", "_FUNC_(str, charset) - the bytes of str in a character set, such as UTF-16BE or ISO-8859-1")
        .class("GenericUDFEncode")
        .example("hex(_FUNC_('é', 'UTF-16BE'))", "00E9")
        .bind(|call| {
            recode(call, HiveType::Binary, |charset, text, out| charset.encode(&String::from_utf8_lossy(text), out))
        });
    r.function("decode", "_FUNC_(bytes, charset) - the string that the bytes spell in a character set")
        .class("GenericUDFDecode")
        .example("_FUNC_(unhex('E9'), 'ISO-8859-1')", "é")
        .bind(|call| recode(call, HiveType::String, Charset::decode));
    r.function("deserialize", "_FUNC_(message, format) - a metastore event's message, unpacked if format is gzip")
        .example("_FUNC_('H4sIAAAAAAACA/PILEsFAMYUX3wEAAAA', 'gzip')", "Hive")
        .text(deserialize);
}

fn hex(call: Call) -> Result<Typed> {
    call.arity(1..=1)?;
    if call.ty(0).is_integer() {
        return call.text(|number: i64, out: &mut Text| write!(out, "{number:X}"));
    }
    call.text(|bytes: &[u8], out: &mut Text| {
        out.resize(bytes.len() * 2, 0);
        hex::encode_to_slice(bytes, out).ok().map(|()| out.make_ascii_uppercase())
    })
}

/// As forgiving as Hive: both alphabets are read, other characters are skipped, and padding ends the text.
fn decode_base64(text: &[u8], out: &mut Vec<u8>) {
    let sextets = text.iter().take_while(|&&byte| byte != b'=').filter_map(|&byte| match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' | b'-' => Some(62),
        b'/' | b'_' => Some(63),
        _ => None,
    });
    let (mut pending, mut bits) = (0u16, 0);
    for sextet in sextets {
        pending = pending << 6 | u16::from(sextet);
        bits += 6;
        if bits >= 8 {
            bits -= 8;
            out.push((pending >> bits) as u8);
        }
    }
}

fn deserialize(message: &[u8], format: &str, out: &mut Text) -> Result<()> {
    if format.is_empty() || format.starts_with("json") {
        out.extend_from_slice(message);
        return Ok(());
    }
    if !format.starts_with("gzip") {
        return Err(Error::execution(format!("deserialize: compressed message format {format} is not supported")));
    }
    let mut packed = Vec::new();
    decode_base64(message, &mut packed);
    let unpacked = flate2::read::GzDecoder::new(packed.as_slice()).take(MAX_LENGTH as u64 + 1).read_to_end(out);
    unpacked.map_err(|error| Error::execution(format!("deserialize: {error}")))?;
    out.check_room("deserialize", 0)
}

fn recode(mut call: Call, result: HiveType, convert: fn(Charset, &[u8], &mut Text) -> Option<()>) -> Result<Typed> {
    call.arity(2..=2)?;
    call.require(0, "a string or a binary", |ty| ty.is_string() || *ty == HiveType::Binary)?;
    call.coerce(0, &HiveType::String)?;
    let charsets = Compiled::new(&mut call, 1, Charset::named)?;
    let name = call.name.to_owned();
    call.kernel(result, move |batch| {
        let mut charsets = charsets.rows(batch);
        each_text(batch.rows, None, &mut |row, out| {
            let (Some(input), Some(&charset)) = (batch.columns[0].bytes(row), charsets.get(row)?) else {
                return Ok(None);
            };
            convert(charset, input, out).map(Some).ok_or_else(|| {
                let [input, charset] =
                    [0, 1].map(|index| String::from_utf8_lossy(batch.columns[index].bytes(row).unwrap_or_default()));
                Error::execution(format!("cannot {name} '{input}' in {charset}"))
            })
        })
    })
}

#[derive(Clone, Copy)]
pub(crate) enum Charset {
    /// One byte for each of the characters up to this one.
    Bytes(u8),
    /// Big-endian unless a mark says otherwise; written with a mark.
    Utf16,
    Other(&'static Encoding),
}

impl Charset {
    pub fn named(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "usascii" | "ascii" => Ok(Self::Bytes(0x7F)),
            "iso88591" | "latin1" => Ok(Self::Bytes(0xFF)),
            "utf16" => Ok(Self::Utf16),
            _ => Encoding::for_label_no_replacement(name.as_bytes())
                .map(Self::Other)
                .ok_or_else(|| Error::execution(format!("unknown character set {name}"))),
        }
    }

    /// `None` if the set lacks one of the characters.
    pub fn encode(self, text: &str, out: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Bytes(last) => {
                for letter in text.chars() {
                    out.push(u8::try_from(letter).ok().filter(|&byte| byte <= last)?);
                }
            }
            Self::Utf16 if text.is_empty() => {}
            Self::Utf16 => out.extend([0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes)),
            Self::Other(set) if set == encoding_rs::UTF_16BE => {
                out.extend(text.encode_utf16().flat_map(u16::to_be_bytes))
            }
            Self::Other(set) if set == encoding_rs::UTF_16LE => {
                out.extend(text.encode_utf16().flat_map(u16::to_le_bytes))
            }
            Self::Other(set) => match set.encode(text) {
                (bytes, _, false) => out.extend_from_slice(&bytes),
                _ => return None,
            },
        }
        Some(())
    }

    /// `None` if the bytes are malformed.
    pub fn decode(self, bytes: &[u8], out: &mut Text) -> Option<()> {
        match (self, bytes) {
            (Self::Bytes(last), _) => {
                bytes.iter().try_for_each(|&byte| (byte <= last).then(|| out.push_char(byte.into())))
            }
            (Self::Utf16, [0xFF, 0xFE, rest @ ..]) => Self::Other(encoding_rs::UTF_16LE).decode(rest, out),
            (Self::Utf16, [0xFE, 0xFF, rest @ ..] | rest) => Self::Other(encoding_rs::UTF_16BE).decode(rest, out),
            (Self::Other(set), _) => {
                set.decode_without_bom_handling_and_without_replacement(bytes).map(|text| out.push_str(&text))
            }
        }
    }
}
