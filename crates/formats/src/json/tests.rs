use fastrand::Rng;
use skep_base::Result;

use crate::tests::{columns, file, format, lines, random_batch, read, types, write};
use crate::{ReadRequest, classes};

const OPENX: (&str, &str) = ("serde", classes::OPENX_JSON_SERDE);

fn rows(types: &str, options: &[(&str, &str)], text: &'static str) -> Result<Vec<String>> {
    let format = format("jsonfile", options);
    read(&format, &file(&format, text), &ReadRequest::all(columns(types)), u64::MAX)
}

#[test]
fn rows_come_back_in_any_splits() {
    let all = "boolean,tinyint,bigint,float,double,decimal(38,10),string,varchar(9),char(5),binary,date,timestamp,\
        array<int>,map<int,array<double>>,struct<a:int,b:struct<c:string,d:date>>";
    for (options, columns) in [(&[][..], columns(&format!("{all},uniontype<int,string>"))), (&[OPENX], columns(all))] {
        let format = format("jsonfile", options);
        let batch = random_batch(&mut Rng::with_seed(1), &columns, 100);
        let file = file(&format, write(&format, &columns, std::slice::from_ref(&batch)));
        for split_bytes in [333, u64::MAX] {
            let found = read(&format, &file, &ReadRequest::all(&columns[..]), split_bytes);
            assert_eq!(found.unwrap(), lines(&batch, &types(&columns)));
        }
    }
}

#[test]
fn keys_match_in_any_case_and_order_and_the_last_counts() {
    let text =
        "{\"C1\": {\"x\": [1, 2]}, \"c0\": 1, \"other\": [], \"c0\": \"2\"}\n\n{\"_col0\": 1e2}\n{\"c0\": \"many\"}";
    assert_eq!(rows("int,string", &[], text).unwrap(), ["2\t{\"x\":[1,2]}", "NULL\tNULL", "100\tNULL", "NULL\tNULL"]);
}

#[test]
fn a_bad_line_is_an_error_that_shows_it() {
    let error = |text| rows("int", &[], text).unwrap_err().to_string();
    assert!(error("{\"c0\" 1}").ends_with("malformed JSON: expected ':' at byte 7, in the line {\"c0\" 1}"));
    assert!(error("{\"c0\":[1]}").contains("column c0: the JSON has an array in the place of int"));
}

#[test]
fn openx_forgives_and_maps() {
    let options = [OPENX, ("ignore.malformed.json", "true"), ("mapping.c0", "When")];
    let text =
        "{when: 1500000000123, c1: 5, c2: {'K': 1}}\n{\"when\": \"2020-01-01T12:00:00+02:00\", \"c2\": \"\"}\n{oops";
    assert_eq!(
        rows("timestamp,array<int>,map<string,int>", &options, text).unwrap(),
        ["2017-07-14 02:40:00.123\t[5]\t{\"k\":1}", "2020-01-01 10:00:00\tNULL\tNULL", "NULL\tNULL\tNULL"]
    );
}

#[test]
fn objects_may_span_lines_or_stand_in_an_array() {
    let format = format("jsonfile", &[]);
    let request = ReadRequest { batch_rows: 7, ..ReadRequest::all(columns("int,string")) };
    let expected: Vec<_> = (0..400).map(|row| format!("{row}\t}}\"[")).collect();
    for (start, gap, between, end) in
        [("", "\n", "\n", ""), ("\u{feff}[\r\n", "\r\n ", ",", "\r\n]\r\n"), ("[", "", ", ", "]")]
    {
        let objects: Vec<_> =
            (0..400).map(|row| format!(r#"{{{gap}"c0":{row},{gap}"x":{{}},"c1":"}}\"["{gap}}}"#)).collect();
        let file = file(&format, [start, &objects.join(between), end].concat());
        for split_bytes in [1000, u64::MAX] {
            assert_eq!(read(&format, &file, &request, split_bytes).unwrap(), expected);
        }
    }
    assert!(rows("int", &[], "[{\"c0\":1},\n{\"c0\":2").unwrap_err().to_string().contains("malformed JSON"));
    assert!(rows("int", &[], "[1,2]").unwrap_err().to_string().contains("in the place of an object"));
}

#[test]
fn hive_4_respells_a_number_in_a_string() {
    let text = r#"{"c0":10.50,"c1":1e2,"c2":100,"c3":0.12345678901234567890}"#;
    let row = |options| rows("string,string,string,string", options, text).unwrap();
    assert_eq!(row(&[]), ["10.5\t100.0\t100\t0.12345678901234567890"]);
    assert_eq!(row(&[("skep.hive.version", "2")]), ["10.50\t1e2\t100\t0.12345678901234567890"]);
}
