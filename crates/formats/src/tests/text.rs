//! Text as people write it.

use fastrand::Rng;

use super::{columns, file, format, read};
use crate::{ReadRequest, VirtualColumn, classes};

fn rows(types: &str, options: &[(&str, &str)], text: &'static str) -> Vec<String> {
    let format = format("textfile", &[&[("field.delim", ",")], options].concat());
    read(&format, &file(&format, text), &ReadRequest::all(columns(types)), u64::MAX).unwrap()
}

#[test]
fn lines_and_their_offsets_are_the_same_in_splits_of_any_size() {
    let format = format("textfile", &[]);
    let request =
        ReadRequest { virtual_columns: vec![VirtualColumn::BlockOffset], ..ReadRequest::all(columns("string")) };
    let mut rng = Rng::with_seed(1);
    for round in 0..40 {
        let (mut text, mut expected) = (String::new(), Vec::new());
        for _ in 0..rng.usize(1..12) {
            // After a CR, an empty line that ends in LF would make one CRLF.
            let line = "x".repeat(rng.usize(usize::from(text.ends_with('\r'))..if round < 36 { 9 } else { 9000 }));
            expected.push(format!("{line}\t{}", text.len()));
            text += &(line + rng.choice(["\n", "\r\n", "\r"]).unwrap());
        }
        if rng.bool() {
            expected.push(format!("end\t{}", text.len()));
            text += "end";
        }
        let (step, file) = (text.len() as u64 / 100, file(&format, text));
        for split_bytes in [step + 1, step + 2, step + 7, u64::MAX] {
            assert_eq!(read(&format, &file, &request, split_bytes).unwrap(), expected);
        }
    }
}

#[test]
fn header_and_footer_lines_are_no_rows() {
    let text: String = (0..3000).map(|line| format!("{line}\n")).collect();
    for (header, footer, kept) in
        [("2", "0", 2..3000), ("0", "1500", 0..1500), ("1", "2", 1..2998), ("2999", "2", 0..0)]
    {
        let format = format("textfile", &[("skip.header.line.count", header), ("skip.footer.line.count", footer)]);
        let request = ReadRequest { batch_rows: 100, ..ReadRequest::all(columns("int")) };
        let expected: Vec<_> = kept.map(|line| line.to_string()).collect();
        assert_eq!(read(&format, &file(&format, text.clone()), &request, 1001).unwrap(), expected);
    }
}

#[test]
fn short_rows_end_in_nulls_and_long_ones_are_cut() {
    let expected = ["1\tNULL\tNULL", "NULL\tNULL\tNULL", "2\t\tNULL", "3\ta\tb"];
    assert_eq!(rows("int,string,string", &[], "\u{FEFF}1\n\n2,\n3,a,b,c\n"), expected);
    assert_eq!(
        rows("int,string", &[("serialization.last.column.takes.rest", "true")], "1,a,b\n2\n"),
        ["1\ta,b", "2\tNULL"]
    );
}

#[test]
fn escapes_hide_separators_but_not_the_null_marker() {
    let text = "a\\,b\\n,\\N\n\\\\N,c\\";
    assert_eq!(rows("string,string", &[("escape.delim", "\\")], text), ["a,b\n\tNULL", "\\N\tc\\"]);
    assert_eq!(rows("int,string", &[("serialization.null.format", "-1")], "-1,-1\n-2,\\N"), ["NULL\tNULL", "-2\t\\N"]);
}

#[test]
fn a_regex_must_match_the_whole_line() {
    let options = [("serde", classes::REGEX_SERDE), ("input.regex", r"(\d+)(?: (\w+))?")];
    assert_eq!(rows("int,string", &options, "1 a\n2\n3 a b\n"), ["1\ta", "2\tNULL", "NULL\tNULL"]);
}
