//! Files whose JSON isn't one value to a line: indented objects, or an array of them. Hive fails on these.

use std::ops::Range;

use bstr::ByteSlice;

use crate::text::BYTE_ORDER_MARK;

pub fn first_line_is_open(head: &[u8]) -> bool {
    let head = content(head);
    let line = head.find_byteset(b"\r\n").map(|end| head[..end].trim_ascii_end());
    matches!(line, Some([b'{' | b'['] | [b'{' | b'[', .., b'{' | b'[' | b',']))
}

pub fn is_array(head: &[u8]) -> bool {
    content(head).starts_with(b"[")
}

fn content(head: &[u8]) -> &[u8] {
    head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).trim_ascii_start()
}

/// Finds up to `most` whole objects, and gives the number of bytes that they take with what separates them.
pub fn find_objects(data: &[u8], most: usize, spans: &mut Vec<Range<u32>>) -> usize {
    let mut at = if data.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    loop {
        at += data[at..].find_not_byteset(b"[], \t\r\n").unwrap_or(data.len() - at);
        let rest = &data[at..];
        // What is no object runs to the end of its line, for the parser to refuse.
        let length = || if rest.starts_with(b"{") { object_length(rest) } else { rest.find_byte(b'\n') };
        let Some(length) = (spans.len() < most).then(length).flatten() else { return at };
        spans.push(at as u32..(at + length) as u32);
        at += length;
    }
}

fn object_length(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth, mut in_string) = (0, 0_usize, false);
    loop {
        match (text.get(at)?, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => at += 1,
            (b'{', false) => depth += 1,
            (b'}', false) if depth == 1 => return Some(at + 1),
            (b'}', false) => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}
