//! A file that is read otherwise than it was meant is never read in silence.

use super::{columns, file, format, read};
use crate::{ReadRequest, classes};

const HEADER: (&str, &str) = ("skip.header.line.count", "1");
const OPEN_CSV: (&str, &str) = ("serde", classes::OPEN_CSV_SERDE);

fn warnings(types: &str, options: &[(&str, &str)], text: &'static [u8], split_bytes: u64) -> Vec<String> {
    let format = format("textfile", &[&[("field.delim", ",")], options].concat());
    let request = ReadRequest::all(columns(types));
    read(&format, &file(&format, text), &request, split_bytes).unwrap();
    request.misfits.report().iter().map(ToString::to_string).collect()
}

/// Each file, as three strings, gives one warning that starts so, or none.
fn check(options: &[(&str, &str)], cases: &[(&'static [u8], &str)]) {
    for (text, expected) in cases {
        let found = warnings("string,string,string", options, text, u64::MAX);
        let is_right = match &found[..] {
            [] => expected.is_empty(),
            [only] => !expected.is_empty() && only.starts_with(expected),
            _ => false,
        };
        assert!(is_right, "{} gives {found:?}", text.escape_ascii());
    }
}

#[test]
fn cells_that_dont_fit_are_counted_across_splits() {
    assert_eq!(
        warnings("tinyint,date", &[], b"1,2020-01-01\n,\\N\n2,soon\n300,NULL\n4.0,\n5.5,", 5),
        [
            "2 cells did not fit their type and were read as NULL; \
             the first is \"soon\" in column c1 (date), in the row at byte 17 of file:/t/000000_0",
            "1 cell lost its fraction: \"5.5\" in column c0 (tinyint), in the row at byte 38 of file:/t/000000_0"
        ]
    );
}

#[test]
fn rows_of_another_shape() {
    for options in [&[][..], &[OPEN_CSV]] {
        check(
            options,
            &[
                (b"a,b,c\nd,,\n", ""),
                (b"a,b,c,\nd,e,f,\n", ""),
                (b"a,b\nc,d\n", ""),
                (b"a,b,c\n\n,,\n  \n", "3 blank lines were read as rows"),
                (b"Sales\na,b,c\n", "1 row had too few fields, and ended in NULLs: \"Sales\""),
                (b"a,b,c\nd,e,f,g\n", "1 row had too many fields"),
                (b"a;b;c\nd;e;f\n", "1 file had another separator than the table: \"a;b;c\""),
                (b"a;1,5;c\n", "1 file had another separator"),
                (b"a, b, c\n", "1 file had spaces after the separators"),
                (b"C0,C1,C2\na,b,c\n", "1 file had a header that skip.header.line.count did not reach"),
                (b"\xFF\xFEa\0,\0b\0,\0c\0", "1 file is not plain text, but was read so: \"UTF-16\""),
            ],
        );
    }
}

#[test]
fn headers() {
    check(&[HEADER], &[(b"c0,C 1,other\na,b,c", ""), (b"c1,c0,c2\na,b,c", "1 file had columns in other places")]);
    assert!(warnings("string,int", &[HEADER], b"a,1\nb,2", u64::MAX)[0].starts_with("1 file lost a row"));
    assert_eq!(warnings("string,int", &[HEADER], b"c0,2024\nb,2", u64::MAX), [""; 0]);
}

#[test]
fn quotes() {
    check(&[], &[(b"1,\"a\",b", "1 file had quotes around fields"), (b"1,6\" nail,b", "")]);
    check(
        &[OPEN_CSV],
        &[
            (b"1,\"a,b\",\"\"\"c\"\"\"", ""),
            (b"1,2,\"two", "1 row ended inside quotes"),
            (b"1,2,C:\\temp", "1 row lost a character"),
        ],
    );
}

#[test]
fn lines_that_give_nothing() {
    let regex = [("serde", classes::REGEX_SERDE), ("input.regex", "(.)(.)(.)")];
    check(&regex, &[(b"abc\nab", "1 line did not match input.regex")]);
    check(
        &[("serde", classes::OPENX_JSON_SERDE), ("ignore.malformed.json", "true")],
        &[
            (b"{\"c0\":1} \n{}\nnull", ""),
            (b"{\"c0\":1}\n\n", "1 blank line"),
            (b"{\"c0\":1}{\"c0\":2}", "1 line lost what followed"),
            (b"{\"rows\":[{\"c0\":1}]}", "1 row had no key that is a column"),
            (b"{\n\"c0\":1\n}", "3 lines held malformed JSON"),
        ],
    );
}
