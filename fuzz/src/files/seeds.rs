//! Small files with every type, as each format and each of its options writes them.

use std::io::{self, Write};
use std::sync::Arc;

use arrow::array::RecordBatch;
use parking_lot::Mutex;
use skep_base::Result;
use skep_formats::codec::Codec;
use skep_formats::{ReadRequest, classes};

use super::Table;

/// Types, and rows as delimited text, in which `#` stands for a number that grows.
const SAMPLES: [(&str, &str); 7] = [
    (
        "int,boolean,tinyint,smallint,bigint",
        "#|true|1|-300|#000000007\n7|false|\\N|#|-9223372036854775808\n\\N|\\N|-128|5|3\n",
    ),
    ("string,varchar(3),char(5),binary", "a#|é|x|AAE=\nlonger than twelve bytes|蜂蜂蜂|\\N|\\N\nb|\\N|ab|YQ==\n"),
    (
        "double,float,decimal(7,2),decimal(38,10)",
        "#.5|1e-3|-#.25|1234567890123456789012345678.5\nNaN|\\N|0|-1\n1|2|\\N|\\N\n",
    ),
    (
        "date,timestamp",
        "2024-02-29|2024-03-10 12:00:00.#\n0001-01-02|1500-01-01 00:00:00\n\\N|9999-12-30 23:59:59.999999999\n",
    ),
    ("bigint,array<int>,map<string,double>", "#|1,2,#|a:1.5,b:\\N\n2|\\N|k:2\n3|4|\\N\n"),
    (
        "string,struct<a:int,b:array<string>>,array<struct<c:date,d:string>>",
        "s|#,x:y|2020-01-01:u,\\N:v\nt|\\N|\\N\nu|1,z|\\N\n",
    ),
    ("int,uniontype<int,string>", "1|0,#\n2|1,one\n3|\\N\n"),
];
const DELIMITERS: &str = "field.delim=|\tcollection.delim=,\tmapkey.delim=:";

pub fn text() -> Vec<Vec<u8>> {
    let serde = |class: &str, more: &str| format!("serde={class}\t{more}");
    let options = [
        String::new(),
        format!(
            "{DELIMITERS}\tescape.delim=\\\tserialization.escape.crlf=true\tserialization.last.column.takes.rest=true"
        ),
        "skip.header.line.count=1\tskip.footer.line.count=1\tserialization.null.format=".into(),
        "serialization.encoding=GB18030\ttextinputformat.record.delimiter=;;\ttimestamp.formats=millis,yyyy-MM-dd"
            .into(),
        serde(classes::MULTI_DELIMIT_SERDE, "field.delim=<|>"),
        serde(classes::JSON_SERDE, ""),
        serde(classes::OPENX_JSON_SERDE, "ignore.malformed.json=true"),
    ];
    let typed = [
        format!(
            "textfile\tstring,string\t{}\n\"a,\"\"b\",c\\,d\r\ne,\n",
            serde(classes::OPEN_CSV_SERDE, "quoteChar=\"")
        ),
        format!("textfile\tint,string\t{}\n1 a\nb\n", serde(classes::REGEX_SERDE, "input.regex=(\\d+) (.*)")),
        "csv\tint,string,date\tcsv.header=true\n\u{feff}c0,c1,c2\r\n1,\"a\n\"\"b\",2024-01-02\r\n".into(),
    ];
    [written("textfile", &options), written("textfile", &compressed("")), typed.map(String::into_bytes).into()].concat()
}

pub fn sequence_file() -> Vec<Vec<u8>> {
    let plain = vec![String::new(), format!("serde={}", classes::LAZY_BINARY_SERDE)];
    let [records, blocks] =
        ["RECORD", "BLOCK"].map(|unit| compressed(&format!("mapred.output.compression.type={unit}")));
    written("sequencefile", &[plain, records, blocks].concat())
}

pub fn rc_file() -> Vec<Vec<u8>> {
    let plain = vec![String::new(), format!("serde={}\thive.io.rcfile.record.interval=7", classes::COLUMNAR_SERDE)];
    written("rcfile", &[plain, compressed("")].concat())
}

pub fn orc() -> Vec<Vec<u8>> {
    let plain = ["", "orc.write.format=0.11", "orc.dictionary.key.threshold=0", "orc.bloom.filter.columns=c0"];
    let plain = plain.map(|option| format!("orc.compress=NONE\torc.row.index.stride=1000\t{option}"));
    let codecs = ["ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD"].map(|codec| format!("orc.compress={codec}"));
    [written("orc", &plain), written("orc", &codecs)].concat()
}

pub fn parquet() -> Vec<Vec<u8>> {
    let plain = ["parquet.enable.dictionary=false", "hive.parquet.write.int64.timestamp=true", ""];
    let plain = plain.map(|option| format!("parquet.compression=uncompressed\t{option}"));
    let codecs = ["snappy", "gzip", "zstd", "lz4", "lz4_raw", "lzo", "brotli"];
    [written("parquet", &plain), written("parquet", &codecs.map(|codec| format!("parquet.compression={codec}")))]
        .concat()
}

pub fn avro() -> Vec<Vec<u8>> {
    let codecs = ["null", "deflate", "snappy", "zstandard", "bzip2"];
    written("avro", &codecs.map(|codec| format!("hive.exec.compress.output=true\tavro.output.codec={codec}")))
}

fn compressed(more: &str) -> Vec<String> {
    let option =
        |codec: Codec| format!("hive.exec.compress.output=true\tmapred.output.compression.codec={}", codec.class());
    Codec::all().map(|codec| format!("{}\t{more}", option(codec))).collect()
}

/// Each sample with each set of options, where the format has the sample's types.
fn written(stored_as: &str, options: &[String]) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (types, rows) in samples() {
        for line in options.iter().map(|options| format!("{stored_as}\t{types}\t{options}")) {
            if let Ok(file) = Table::parse(&line).unwrap().write(&[rows.clone(), rows.slice(0, 2)]) {
                seeds.push([line.as_bytes(), b"\n", &file].concat());
            }
        }
    }
    seeds
}

pub(super) fn samples() -> [(&'static str, RecordBatch); SAMPLES.len()] {
    SAMPLES.map(|(types, rows)| {
        let table = Table::parse(&format!("textfile\t{types}\t{DELIMITERS}")).unwrap();
        let text: String = [3, 20, 21, 22, 5000].iter().map(|number| rows.replace('#', &number.to_string())).collect();
        let batches = table.read(&table.file(text.as_bytes()), ReadRequest::all(table.columns.clone()));
        (types, batches.unwrap().remove(0))
    })
}

impl Table {
    /// A file with a stripe, row group or block for each batch.
    pub(super) fn write(&self, batches: &[RecordBatch]) -> Result<Vec<u8>> {
        let bytes = SharedBytes::default();
        let mut writer = self.format.create(Box::new(bytes.clone()), &self.columns)?;
        batches.iter().try_for_each(|batch| writer.write(batch).and_then(|()| writer.flush()))?;
        writer.finish()?;
        Ok(bytes.0.lock().clone())
    }
}

#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
