//! Breaks prose into sentences and words.

use arrow::array::Array;
use skep_base::Result;
use skep_types::HiveType;

use crate::framework::{Call, ListEnds, Registry, Text, Typed, utf8};

pub(super) fn register(r: &mut Registry) {
    r.function("sentences", "_FUNC_(str [, language [, country]]) - an array of sentences, each an array of words; the rules are the same for all languages")
        .class("GenericUDFSentences")
        .example("_FUNC_('Hello there! It\\'s 3.5 km.')", r#"[["Hello","there"],["It's","3.5","km"]]"#)
        .bind(bind);
}

fn bind(mut call: Call) -> Result<Typed> {
    call.arity(1..=3)?;
    (0..call.args.len()).try_for_each(|index| call.coerce(index, &HiveType::String))?;
    call.kernel(HiveType::array(HiveType::array(HiveType::String)), |batch| {
        let texts = utf8(&batch.array(0)?);
        let (mut text_ends, mut sentence_ends) = (ListEnds::with_capacity(texts.len()), ListEnds::with_capacity(0));
        let (mut out, mut sentences, mut words) = (Text::with_capacity(0), 0, 0);
        for text in &texts {
            let mut rest = text.unwrap_or_default();
            while !rest.is_empty() {
                let mut sentence;
                (sentence, rest) = rest.split_at(sentence_length(rest));
                while let Some(start) = sentence.find(char::is_alphanumeric) {
                    let word;
                    (word, sentence) = sentence[start..].split_at(word_length(&sentence[start..]));
                    out.add(Some(word.as_bytes()));
                    words += 1;
                }
                sentence_ends.end(words, true)?;
                sentences += 1;
            }
            text_ends.end(sentences, text.is_some())?;
        }
        Ok(text_ends.list(sentence_ends.list(out.finish())))
    })
}

/// A sentence ends at `!` or `?`, and at a full stop and a space, unless a small letter or a digit comes right after.
fn sentence_length(text: &str) -> usize {
    const MARKS: [char; 6] = ['!', '?', '。', '！', '？', '.'];
    let mut rest = text;
    while let Some(at) = rest.find(MARKS) {
        let after = rest[at..].trim_start_matches(|letter| MARKS.contains(&letter) || "\"'”’)]".contains(letter));
        let (marks, next) = (&rest[at..rest.len() - after.len()], after.trim_start());
        let goes_on = match after.len() - next.len() {
            0 => true,
            1 => next.starts_with(|letter: char| letter.is_lowercase() || letter.is_numeric()),
            _ => false,
        };
        if !goes_on || marks.contains(|mark| mark != '.' && MARKS.contains(&mark)) {
            return text.len() - next.len();
        }
        rest = next;
    }
    text.len()
}

/// Single marks join letters, as in `ill-formed` and `it's`, and digits, as in `1,000.5`.
fn word_length(text: &str) -> usize {
    let mut previous = ' ';
    for (at, letter) in text.char_indices() {
        let between = |test: fn(char) -> bool| test(previous) && text[at + letter.len_utf8()..].starts_with(test);
        let joins = "-‐–—_'.\"".contains(letter) && between(char::is_alphabetic)
            || ".,'".contains(letter) && between(char::is_numeric);
        if !letter.is_alphanumeric() && !joins {
            return at;
        }
        previous = letter;
    }
    text.len()
}
