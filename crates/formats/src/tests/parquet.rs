//! Agreement with another implementation of Parquet: the `parquet` crate's own reader and writer.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterVersion};
use skep_types::{Field, HiveType, layout};

use super::{columns, file, format, lines, random_batch, read, types, write};
use crate::ReadRequest;

const TYPES: &str = "boolean,tinyint,int,bigint,double,decimal(7,2),decimal(18,3),decimal(30,5),string,\
    array<array<int>>,map<string,struct<a:int,b:array<string>>>";

fn written_by_the_crate(batch: &RecordBatch, properties: WriterProperties) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn we_read_every_encoding_that_the_crate_writes() {
    let (format, columns) = (format("parquet", &[]), columns(TYPES));
    for (seed, version) in (0..8).zip([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0].into_iter().cycle()) {
        let batch = random_batch(&mut Rng::with_seed(seed), &columns, 400);
        let properties = WriterProperties::builder()
            .set_writer_version(version)
            .set_compression([Compression::SNAPPY, Compression::LZ4, Compression::UNCOMPRESSED][seed as usize % 3])
            .set_dictionary_enabled(seed < 4)
            .set_dictionary_page_size_limit(600)
            .set_write_batch_size(30)
            .set_data_page_row_count_limit(150)
            .set_column_encoding("c4".into(), Encoding::BYTE_STREAM_SPLIT)
            .set_column_encoding(
                "c8".into(),
                if seed < 6 { Encoding::DELTA_LENGTH_BYTE_ARRAY } else { Encoding::DELTA_BYTE_ARRAY },
            );
        let file = file(&format, written_by_the_crate(&batch, properties.build()));
        let request = ReadRequest { batch_rows: 75, ..ReadRequest::all(&columns[..]) };
        assert_eq!(read(&format, &file, &request, u64::MAX).unwrap(), lines(&batch, &types(&columns)), "seed {seed}");
    }
}

#[test]
fn the_crate_reads_what_we_write() {
    let (format, columns) = (format("parquet", &[("parquet.compression", "snappy")]), columns(TYPES));
    let batch = random_batch(&mut Rng::with_seed(1), &columns, 300);
    let mut reader =
        ParquetRecordBatchReader::try_new(write(&format, &columns, std::slice::from_ref(&batch)), 300).unwrap();
    let theirs = reader.next().unwrap().unwrap();
    let ours = |(array, column): (&ArrayRef, &Field)| arrow::compute::cast(array, &column.ty.arrow()).unwrap();
    let arrays = theirs.columns().iter().zip(&columns).map(ours).collect();
    let theirs = RecordBatch::try_new(layout::schema(&columns), arrays).unwrap();
    assert_eq!(lines(&theirs, &types(&columns)), lines(&batch, &types(&columns)));
}

#[test]
fn a_column_without_a_type_is_null_as_any() {
    let nulls = RecordBatch::try_from_iter([("c0", HiveType::Void.null_array(1))]).unwrap();
    let format = format("parquet", &[]);
    let file = file(&format, written_by_the_crate(&nulls, WriterProperties::default()));
    for ty in ["string", "binary", "array<int>"] {
        assert_eq!(read(&format, &file, &ReadRequest::all(columns(ty)), u64::MAX).unwrap(), ["NULL"]);
    }
}

#[test]
fn a_list_of_pairs_reads_as_a_map_whose_last_entries_count() {
    let (text, parquet) = (format("textfile", &[]), format("parquet", &[]));
    let stored = columns("array<struct<k:string,v:int>>");
    let pairs = file(&text, "a\x031\x02b\x032\x02a\x033\nb\x034");
    let batch = text.open(&pairs, ReadRequest::all(&stored[..])).unwrap().next().unwrap().unwrap();
    let file = file(&parquet, write(&parquet, &stored, &[batch]));
    let maps = read(&parquet, &file, &ReadRequest::all(columns("map<string,int>")), u64::MAX).unwrap();
    assert_eq!(maps, [r#"{"b":2,"a":3}"#, r#"{"b":4}"#]);
}

#[test]
fn columns_and_fields_match_by_name() {
    let (text, parquet) = (format("textfile", &[]), format("parquet", &[]));
    let stored = columns("int,array<struct<a:int,b:string>>,struct<a:int>");
    let mut batches = text.open(&file(&text, "300\x011\x03x\x02\\N\x015\n7"), ReadRequest::all(&stored[..])).unwrap();
    let file = file(&parquet, write(&parquet, &stored, &[batches.next().unwrap().unwrap()]));

    let now =
        [("c2", "struct<z:int>"), ("new", "date"), ("C1", "array<struct<b:string,n:int,a:bigint>>"), ("c0", "tinyint")];
    let now: Arc<[Field]> = now.iter().map(|(name, ty)| Field::new(*name, ty.parse().unwrap())).collect();
    assert_eq!(
        read(&parquet, &file, &ReadRequest::all(now), u64::MAX).unwrap(),
        ["{\"z\":null}\tNULL\t[{\"b\":\"x\",\"n\":null,\"a\":1},null]\tNULL", "NULL\tNULL\tNULL\t7"]
    );
    assert_eq!(parquet.columns(&file).unwrap(), stored);
}
