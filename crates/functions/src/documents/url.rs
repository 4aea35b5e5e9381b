//! The parts of a URL, cut as `java.net.URL` cuts them: nothing is decoded or normalized.

use bstr::ByteSlice;
use skep_base::Result;

use crate::framework::{Call, Registry, Text};
use crate::table::Generator;

/// Java refuses a URL whose protocol it has no handler for.
const PROTOCOLS: [&str; 7] = ["http", "https", "ftp", "file", "jar", "mailto", "netdoc"];

pub(super) fn register(r: &mut Registry) {
    r.function("parse_url", "_FUNC_(url, part [, key]) - the PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF of a URL, or one key's value in the QUERY")
        .class("UDFParseUrl")
        .example("_FUNC_('http://a.org:80/p?k=1#r', 'HOST'), _FUNC_('http://a.org:80/p?k=1#r', 'QUERY', 'k')", "a.org\t1")
        .bind(|call| {
            call.arity(2..=3)?;
            if call.args.len() == 2 {
                return call.text(|url: &[u8], part: &[u8], out: &mut Text| Url::parse(url)?.part(part).map(|part| out.extend(part)));
            }
            call.text(|url: &[u8], part: &[u8], key: &[u8], out: &mut Text| {
                Url::parse(url).filter(|_| part == b"QUERY")?.parameter(key).map(|value| out.extend(value))
            })
        });
    r.function(
        "parse_url_tuple",
        "_FUNC_(url, part1, part2, ...) - one row with parts of a URL, named as for parse_url or as QUERY:key",
    )
    .class("GenericUDTFParseUrlTuple")
    .example("_FUNC_('http://a.org/p?k=1', 'PATH', 'QUERY:k', 'REF')", "/p\t1\tNULL")
    .table(tuple);
}

fn tuple(call: Call) -> Result<Generator> {
    Generator::tuple(call, |batch| {
        let mut columns: Vec<_> =
            batch.columns[1..].iter().map(|part| (part, Text::with_capacity(batch.rows))).collect();
        for row in 0..batch.rows {
            let url = batch.columns[0].bytes(row).and_then(Url::parse);
            for (part, out) in &mut columns {
                out.add(url.as_ref().zip(part.bytes(row)).and_then(|(url, part)| match part.strip_prefix(b"QUERY:") {
                    Some(key) => url.parameter(key),
                    None => url.part(part),
                }));
            }
        }
        Ok(columns.into_iter().map(|(_, out)| out.finish()).collect())
    })
}

struct Url<'a> {
    protocol: &'static str,
    authority: Option<&'a [u8]>,
    user: Option<&'a [u8]>,
    host: &'a [u8],
    /// The path and the query.
    file: &'a [u8],
    fragment: Option<&'a [u8]>,
}

/// What comes before the first `mark`, and after it if there is one.
fn cut(text: &[u8], mark: u8) -> (&[u8], Option<&[u8]>) {
    text.find_byte(mark).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

impl<'a> Url<'a> {
    fn parse(text: &'a [u8]) -> Option<Self> {
        let (protocol, rest) = cut(skep_types::text::trim(text), b':');
        let protocol = PROTOCOLS.into_iter().find(|known| known.as_bytes().eq_ignore_ascii_case(protocol))?;
        let (rest, fragment) = cut(rest?, b'#');
        let Some(rest) = rest.strip_prefix(b"//") else {
            return Some(Self { protocol, authority: None, user: None, host: b"", file: rest, fragment });
        };
        let (authority, file) = rest.split_at(rest.find_byteset(b"/?").unwrap_or(rest.len()));
        let (user, address) = match cut(authority, b'@') {
            (user, Some(address)) => (Some(user), address),
            (address, None) => (None, address),
        };
        let host_length =
            if address.starts_with(b"[") { address.find_byte(b']')? + 1 } else { cut(address, b':').0.len() };
        let (host, port) = address.split_at(host_length);
        let well_formed = port.is_empty() || port.strip_prefix(b":")?.iter().all(u8::is_ascii_digit);
        well_formed.then_some(Self { protocol, authority: Some(authority), user, host, file, fragment })
    }

    fn part(&self, name: &[u8]) -> Option<&'a [u8]> {
        match name {
            b"PROTOCOL" => Some(self.protocol.as_bytes()),
            b"AUTHORITY" => self.authority,
            b"USERINFO" => self.user,
            b"HOST" => Some(self.host),
            b"FILE" => Some(self.file),
            b"PATH" => Some(cut(self.file, b'?').0),
            b"QUERY" => cut(self.file, b'?').1,
            b"REF" => self.fragment,
            _ => None,
        }
    }

    fn parameter(&self, key: &[u8]) -> Option<&'a [u8]> {
        self.part(b"QUERY")?.split(|&byte| byte == b'&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix(b"="))
    }
}
