//! A script's bytes as text.

/// Also gives where the first bytes that aren't UTF-8 have become U+FFFD. A byte order mark may choose UTF-16.
/// Hive reads a script by lines, so a CR never reaches a string that spans two.
pub fn decode_script(bytes: &[u8]) -> (String, Option<usize>) {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let bad_byte = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_damaged);
    (text, bad_byte)
}
