//! A line that describes a table, and then the bytes of one of its files.
//!
//! The line holds, between tabs: the name after STORED AS, the columns' types, and any `key=value` options. Those serve
//! as properties and as settings; `serde` names a SerDe, and `name` the file.

pub mod lazy_binary;
pub mod seeds;

use std::ops::Bound;
use std::sync::Arc;

use arrow::array::{Array, BooleanArray, RecordBatch};
use bytes::Bytes;
use skep_base::{Error, Result, Settings};
use skep_formats::{Format, InputFile, Predicate, Properties, ReadRequest, RowFilter, Value, classes};
use skep_types::print::Printer;
use skep_types::{Field, HiveType, Zone};

/// A few bytes can rightly stand for any number of rows.
const MAX_BATCHES: usize = 12;
const BATCH_ROWS: usize = 16;

pub fn check(input: &[u8]) -> bool {
    Table::split(input).is_some_and(|(table, bytes)| table.check(bytes))
}

struct Table {
    format: Format,
    columns: Vec<Field>,
    file_name: String,
}

impl Table {
    fn split(input: &[u8]) -> Option<(Self, &[u8])> {
        let end = input.iter().position(|&byte| byte == b'\n')?;
        Some((Self::parse(str::from_utf8(&input[..end]).ok()?).ok()?, &input[end + 1..]))
    }

    fn parse(line: &str) -> Result<Self> {
        let mut parts = line.split('\t');
        let (stored_as, types) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let types = HiveType::parse_list(types)?.into_iter().enumerate();
        let columns: Vec<_> = types.map(|(number, ty)| Field::new(format!("c{number}"), ty)).collect();
        let options = parts.filter_map(|option| option.split_once('='));
        let options: Properties = options.map(|(key, value)| (key.into(), value.into())).collect();
        let mut settings = Settings::new();
        options.iter().for_each(|(key, value)| settings.set(key, value));
        let named = classes::stored_as(stored_as, &settings).filter(|_| !columns.is_empty());
        let named = named.ok_or_else(|| Error::semantic("no table is like that"))?;
        let serde = options.get("serde").unwrap_or(&named.serde);
        let format = Format::resolve(named.input_format, named.output_format, serde, &options, &settings)?;
        let file_name = options.get("name").cloned().unwrap_or_else(|| format!("f{}", format.extension()));
        Ok(Self { format, columns, file_name })
    }

    fn file(&self, bytes: &[u8]) -> InputFile {
        InputFile::new(&*self.file_name, Arc::new(Bytes::copy_from_slice(bytes)))
    }

    /// Reads the file in each of the ways that a query may.
    fn check(&self, bytes: &[u8]) -> bool {
        let file = self.file(bytes);
        let all = ReadRequest { batch_rows: BATCH_ROWS, ..ReadRequest::all(self.columns.clone()) };
        self.format.columns(&file).ok();
        self.format.statistics(&file, &all).ok();
        self.read(&file, ReadRequest { range: file.size() / 3..file.size(), ..all.clone() }).ok();
        self.read(&file, ReadRequest { columns: Vec::new(), ..all.clone() }).ok();
        self.read(&file, selective(&all)).ok();
        let Ok(batches) = self.read(&file, all) else { return false };
        for (array, column) in batches.iter().flat_map(|batch| batch.columns().iter().zip(&self.columns)) {
            let printer = Printer::new(array, &column.ty, &Zone::utc());
            (0..array.len()).for_each(|row| drop(printer.text(row)));
        }
        !batches.is_empty()
    }

    /// Some readers build arrays unchecked, so each is checked here.
    fn read(&self, file: &InputFile, request: ReadRequest) -> Result<Vec<RecordBatch>> {
        let batches: Vec<_> = self.format.open(file, request)?.take(MAX_BATCHES).collect::<Result<_>>()?;
        batches.iter().flat_map(RecordBatch::columns).for_each(|array| array.to_data().validate_full().unwrap());
        Ok(batches)
    }
}

/// A request that makes the reader consult its indexes, filter on the first column, and skip rows of the others.
fn selective(all: &ReadRequest) -> ReadRequest {
    let some_rows =
        |batch: &RecordBatch| Ok((0..batch.num_rows()).map(|row| Some(row % 3 == 0)).collect::<BooleanArray>());
    let value = if all.columns[0].ty.is_string() { Value::Bytes(b"b".into()) } else { Value::Int(20) };
    let is_ordered = all.columns[0].ty.is_string() || all.columns[0].ty.is_integer();
    let listed = Predicate::In { column: 0, values: vec![value.clone()] };
    let above = Predicate::Range { column: 0, low: Bound::Excluded(value), high: Bound::Unbounded };
    ReadRequest {
        predicate: is_ordered.then(|| Predicate::Or(vec![listed, above])),
        filters: vec![RowFilter { columns: vec![0], test: Arc::new(some_rows) }],
        ..all.clone()
    }
}
