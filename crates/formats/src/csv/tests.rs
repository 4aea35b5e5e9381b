use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray, RecordBatch};
use bytes::Bytes;
use fastrand::Rng;
use skep_base::Result;
use skep_types::{Field, layout};

use crate::tests::{columns, file, format, lines, random_batch, read, types, write};
use crate::{Format, ReadRequest, classes};

const OPEN_CSV: (&str, &str) = ("serde", classes::OPEN_CSV_SERDE);

fn rows(format: &Format, types: &str, text: impl Into<Bytes>) -> Result<Vec<String>> {
    read(format, &file(format, text), &ReadRequest::all(columns(types)), 10)
}

fn assert_comes_back(format: &Format, columns: &[Field], batch: RecordBatch) {
    let file = file(format, write(format, columns, std::slice::from_ref(&batch)));
    assert_eq!(read(format, &file, &ReadRequest::all(columns), 500).unwrap(), lines(&batch, &types(columns)));
}

fn awkward_strings(rng: &mut Rng, columns: &[Field], characters: &str) -> RecordBatch {
    let characters: Vec<char> = characters.chars().collect();
    let mut text = || (0..rng.usize(..5)).map(|_| characters[rng.usize(..characters.len())]).collect::<String>();
    let array = |_| Arc::new(BinaryViewArray::from_iter_values((0..300).map(|_| text()))) as ArrayRef;
    RecordBatch::try_new(layout::schema(columns), columns.iter().map(array).collect()).unwrap()
}

#[test]
fn every_type_comes_back() {
    let all = "boolean,tinyint,bigint,float,double,decimal(38,10),string,varchar(9),char(5),binary,date,timestamp,\
        array<string>,map<int,array<double>>,struct<a:int,b:date>,uniontype<int,string>";
    let compressed = [("hive.exec.compress.output", "true"), ("field.delim", ";"), ("csv.header", "false")];
    for (options, columns) in [(&[][..], columns(all)), (&compressed, columns(all)), (&[], columns("int"))] {
        assert_comes_back(&format("csv", options), &columns, random_batch(&mut Rng::with_seed(1), &columns, 100));
    }
}

#[test]
fn any_text_comes_back() {
    let (mut rng, columns) = (Rng::with_seed(2), columns("string,string"));
    assert_comes_back(&format("csv", &[]), &columns, awkward_strings(&mut rng, &columns, "a ,\"\\\r\né"));
    for options in [&[OPEN_CSV][..], &[OPEN_CSV, ("separatorChar", "þ"), ("quoteChar", "'"), ("escapeChar", "\\")]] {
        assert_comes_back(&format("textfile", options), &columns, awkward_strings(&mut rng, &columns, "a ,\"'\\þé"));
    }
}

#[test]
fn a_file_is_taken_as_a_spreadsheet_saves_it() {
    let text = "\u{feff}sep=,\r\nNote, C1 ,C0 (*)\r\nx,\"two\r\nlines\", 1 \r\n\r\ny,\"\",\r\nz,,3.0";
    let expected = ["1\ttwo\r\nlines", "NULL\t", "3\tNULL"];
    assert_eq!(rows(&format("csv", &[]), "int,string", text).unwrap(), expected);
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows(&format("csv", &[]), "int,string", utf16).unwrap(), expected);
}

#[test]
fn faults_are_errors_that_name_their_place() {
    for (text, expected) in [
        ("c0,c1\n1,\"a\nb\"\n1.5,c", "000000_0: line 4, column c0: \"1.5\" doesn't fit the type int"),
        ("c0,c1\n1,long", "line 2, column c1: \"long\" doesn't fit the type varchar(3)"),
        ("c0;c1\n1;a", "line 1: the fields are separated by ';', but the table's separator is ','"),
        ("\"c0\";\"c1\"", "line 1: a closing quote is followed by ';'"),
        ("c0,c1\n1,a,b", "line 2: expected 2 fields, and found 3"),
        ("c0,c1\n1,\"a\n2,b\n", "line 2: a quote is never closed"),
        ("c0,cl\n", "the header has no column c1; its other names are \"cl\""),
    ] {
        let error = rows(&format("csv", &[]), "int,varchar(3)", text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn open_csv_reads_as_its_library_does() {
    let text = "a,\"b,\"\"c\"\"\"\nback\\slash, \"padded\"\nshort\nx,\"open";
    let expected = ["a\tb,\"c\"", "backslash\tpadded", "short\tNULL", "x\tNULL"];
    assert_eq!(rows(&format("textfile", &[OPEN_CSV]), "string,string", text).unwrap(), expected);
}

#[test]
fn titles_are_skipped_and_a_header_tells_whether_separators_have_a_space() {
    let titled = format("csv", &[("skip.header.line.count", "3")]);
    let text = "Sales \"2024\n\nc0, c1\n1, \"a, b\"\n  \n2,  c";
    assert_eq!(rows(&titled, "int,string", text).unwrap(), ["1\ta, b", "2\t c"]);
    assert_eq!(rows(&format("csv", &[]), "int,string", "c0,c1\n1, a").unwrap(), ["1\t a"]);
    let columns = columns("int,string");
    assert_comes_back(&titled, &columns, random_batch(&mut Rng::with_seed(3), &columns, 5));
}
