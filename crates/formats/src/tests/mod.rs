//! Tests that cross formats, and the helpers that all tests of this crate share.

mod misfits;
mod parquet;
mod reading;
mod round_trip;
mod text;

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use arrow::array::RecordBatch;
use bytes::Bytes;
use fastrand::Rng;
use skep_base::{Result, Settings};
use skep_types::print::Printer;
use skep_types::{Field, HiveType, Zone, decimal, layout};

use crate::column::Builder;
use crate::{Format, InputFile, Properties, ReadRequest, classes};

/// Columns `c0`, `c1` and so on, of types separated by commas.
pub fn columns(types: &str) -> Vec<Field> {
    let types = HiveType::parse_list(types).unwrap();
    types.into_iter().enumerate().map(|(index, ty)| Field::new(format!("c{index}"), ty)).collect()
}

/// `options` serve as both properties and settings; `serde` among them replaces the format's own SerDe.
pub fn format(stored_as: &str, options: &[(&str, &str)]) -> Format {
    let properties: Properties = options.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    let mut settings = Settings::new();
    options.iter().for_each(|&(key, value)| settings.set(key, value));
    let named = classes::stored_as(stored_as, &settings).unwrap();
    let serde = properties.get("serde").unwrap_or(&named.serde);
    Format::resolve(named.input_format, named.output_format, serde, &properties, &settings).unwrap()
}

/// Values that every format can hold: no empty text, and no timestamp in an hour that some zone skips.
pub fn random_batch(rng: &mut Rng, columns: &[Field], rows: usize) -> RecordBatch {
    let array = |column: &Field| {
        let mut builder = Builder::new(&column.ty);
        let nulls = rng.bool() || column.ty.is_complex();
        // Few seeds make few distinct values, and so dictionaries.
        let seeds = if rng.bool() { 20 } else { u64::MAX };
        (0..rows).for_each(|_| push_random(&mut Rng::with_seed(rng.u64(..seeds)), &mut builder, nulls));
        builder.finish()
    };
    RecordBatch::try_new(layout::schema(columns), columns.iter().map(array).collect()).unwrap()
}

fn push_random(rng: &mut Rng, column: &mut Builder, nulls: bool) {
    use HiveType::*;
    const HOUR: i128 = 3_600_000_000_000;
    let days = if rng.bool() { rng.i32(-700_000..-150_000) } else { rng.i32(-20_000..2_900_000) };
    match *column.ty() {
        _ if nulls && rng.u8(..5) == 0 => column.push_null(),
        Void => column.push_null(),
        Boolean => column.push_int(rng.bool()),
        TinyInt => column.push_int(rng.i8(..)),
        SmallInt => column.push_int(rng.i16(..)),
        Int | IntervalYearMonth => column.push_int(rng.i32(..) >> rng.u8(..32)),
        BigInt => column.push_int(rng.i64(..) >> rng.u8(..64)),
        Float | Double => column.push_float((rng.f64() - 0.5) * 10_f64.powi(rng.i32(-30..30))),
        Decimal { precision, .. } => column.push_int(rng.i128(..) % decimal::pow10(rng.u8(..=precision))),
        Date => column.push_int(days),
        Timestamp | TimestampLocalTz | IntervalDayTime => {
            column.push_int((i128::from(days) * 24 + 12) * HOUR + rng.i128(0..HOUR) / 1000 * rng.i128(999..=1000));
        }
        String | Varchar(_) | Char(_) | Binary => {
            let text: std::string::String =
                (0..rng.usize(1..24)).map(|_| rng.choice(['a', 'Z', '7', 'é', '蜂']).unwrap()).collect();
            column.push_bytes(text.as_bytes());
        }
        Array(_) => {
            // In text, a list of one NULL reads as a NULL list.
            (0..rng.usize(..4)).for_each(|index| push_random(rng, column.child(0), index > 0));
            column.end();
        }
        Map(..) => {
            for key in 0..rng.u8(..4) {
                match column.child(0) {
                    keys if keys.ty().is_string() => keys.push_bytes(&[b'k' + key]),
                    keys => keys.push_int(key),
                }
                push_random(rng, column.child(1), true);
            }
            column.end();
        }
        Struct(_) => {
            column.children().iter_mut().for_each(|field| push_random(rng, field, true));
            column.end();
        }
        Union(_) => {
            let tag = rng.usize(..column.children().len());
            push_random(rng, column.child(tag), true);
            column.end_union(tag as u8);
        }
    }
}

#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file's bytes, with a row group or block for each batch.
pub fn write(format: &Format, columns: &[Field], batches: &[RecordBatch]) -> Bytes {
    let bytes = SharedBytes::default();
    let mut writer = format.create(Box::new(bytes.clone()), columns).unwrap();
    batches.iter().try_for_each(|batch| writer.write(batch).and_then(|()| writer.flush())).unwrap();
    writer.finish().unwrap();
    bytes.0.lock().unwrap().clone().into()
}

pub fn file(format: &Format, bytes: impl Into<Bytes>) -> InputFile {
    InputFile::new(format!("file:/t/000000_0{}", format.extension()), Arc::new(bytes.into()))
}

/// Rows as the command line prints them.
pub fn lines(batch: &RecordBatch, types: &[HiveType]) -> Vec<String> {
    let printer = |(array, ty): (_, &HiveType)| Printer::new(array, ty, &Zone::utc());
    let printers: Vec<_> = batch.columns().iter().map(|array| &**array).zip(types).map(printer).collect();
    let line = |row| printers.iter().map(|printer| printer.text(row)).collect::<Vec<_>>().join("\t");
    (0..batch.num_rows()).map(line).collect()
}

pub fn types(columns: &[Field]) -> Vec<HiveType> {
    columns.iter().map(|column| column.ty.clone()).collect()
}

/// The rows of a file that is read in splits of `split_bytes`.
pub fn read(format: &Format, file: &InputFile, request: &ReadRequest, split_bytes: u64) -> Result<Vec<String>> {
    let virtuals = request.virtual_columns.iter().map(|column| column.ty());
    let types: Vec<_> = request.columns.iter().map(|column| column.ty.clone()).chain(virtuals).collect();
    let output = request.output.as_ref().map(|output| output.iter().map(|&column| types[column].clone()).collect());
    let (types, mut rows) = (output.unwrap_or(types), Vec::new());
    for start in (0..file.size()).step_by(split_bytes as usize) {
        let range = start..start.saturating_add(split_bytes);
        for batch in format.open(file, ReadRequest { range, ..request.clone() })? {
            rows.extend(lines(&batch?, &types));
        }
    }
    Ok(rows)
}
