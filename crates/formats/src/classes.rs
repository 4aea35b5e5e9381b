//! Every file format and SerDe: the Java class names by which the metastore knows it, and how it is made.
//!
//! A new one is an entry in `FORMATS` or `SERDES`.

use std::sync::Arc;

use skep_base::{Error, Result, Settings};

use crate::format::missing_class;
use crate::hadoop::{RcFile, SequenceFile};
use crate::parquet::Parquet;
use crate::serde::binary::LazyBinary;
use crate::serde::delimited::Delimited;
use crate::serde::regex::RegexSerDe;
use crate::serde::{RowFormat, RowSerDe};
use crate::text::TextFile;
use crate::{FileFormat, Properties, avro, csv, json, orc};

pub const TEXT_INPUT: &str = "org.apache.hadoop.mapred.TextInputFormat";
pub const TEXT_OUTPUT: &str = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat";

pub const LAZY_SIMPLE_SERDE: &str = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe";
pub const LAZY_BINARY_SERDE: &str = "org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe";
pub const COLUMNAR_SERDE: &str = "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe";
pub const BINARY_COLUMNAR_SERDE: &str = "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe";
pub const ORC_SERDE: &str = "org.apache.hadoop.hive.ql.io.orc.OrcSerde";
pub const PARQUET_SERDE: &str = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe";
pub const AVRO_SERDE: &str = "org.apache.hadoop.hive.serde2.avro.AvroSerDe";
pub const JSON_SERDE: &str = "org.apache.hadoop.hive.serde2.JsonSerDe";
pub const OPENX_JSON_SERDE: &str = "org.openx.data.jsonserde.JsonSerDe";
pub const OPEN_CSV_SERDE: &str = "org.apache.hadoop.hive.serde2.OpenCSVSerde";
pub const REGEX_SERDE: &str = "org.apache.hadoop.hive.serde2.RegexSerDe";

pub const MULTI_DELIMIT_SERDE: &str = "org.apache.hadoop.hive.serde2.MultiDelimitSerDe";
pub const CSV_SERDE: &str = "skep.CsvSerDe";

struct FormatEntry {
    /// Its names after STORED AS.
    names: &'static [&'static str],
    container: Container,
    /// The INPUTFORMAT and the OUTPUTFORMAT of a new table, then other classes that mean the same.
    classes: &'static [&'static str],
    /// The SerDe of a table that has no ROW FORMAT.
    serde: fn(&Settings) -> &str,
    /// The SerDes that it is tied to, if any.
    only: &'static [&'static str],
    make: fn(&str, &Properties, &Settings) -> Result<Arc<dyn FileFormat>>,
}

const TEXT: FormatEntry = FormatEntry {
    names: &["textfile"],
    container: Container::Text,
    classes: &[
        TEXT_INPUT,
        TEXT_OUTPUT,
        "org.apache.hadoop.hive.ql.io.IgnoreKeyTextOutputFormat",
        "org.apache.hadoop.mapred.TextOutputFormat",
        "com.hadoop.mapred.DeprecatedLzoTextInputFormat",
        "com.hadoop.mapreduce.LzoTextInputFormat",
    ],
    serde: |settings| settings.text("hive.default.serde"),
    only: &[],
    make: |serde, properties, settings| {
        Ok(Arc::new(TextFile::new(RowFormat::resolve(serde, properties, settings)?, properties, settings)?))
    },
};

const FORMATS: &[FormatEntry] = &[
    TEXT,
    FormatEntry { names: &["jsonfile"], serde: |_| JSON_SERDE, ..TEXT },
    FormatEntry {
        names: &["sequencefile"],
        container: Container::SequenceFile,
        classes: &[
            "org.apache.hadoop.mapred.SequenceFileInputFormat",
            "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
            "org.apache.hadoop.mapred.SequenceFileOutputFormat",
        ],
        serde: TEXT.serde,
        only: &[],
        make: |serde, properties, settings| {
            Ok(Arc::new(SequenceFile::new(RowFormat::resolve(serde, properties, settings)?, settings)))
        },
    },
    FormatEntry {
        names: &["rcfile"],
        container: Container::RcFile,
        classes: &["org.apache.hadoop.hive.ql.io.RCFileInputFormat", "org.apache.hadoop.hive.ql.io.RCFileOutputFormat"],
        serde: |settings| settings.text("hive.default.rcfile.serde"),
        only: &[COLUMNAR_SERDE, BINARY_COLUMNAR_SERDE],
        make: |serde, properties, settings| Ok(Arc::new(RcFile::new(serde, properties, settings)?)),
    },
    FormatEntry {
        names: &["orc", "orcfile"],
        container: Container::Orc,
        classes: &[
            "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
            "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat",
        ],
        serde: |_| ORC_SERDE,
        only: &[ORC_SERDE],
        make: |_, properties, settings| orc::format(properties, settings),
    },
    FormatEntry {
        names: &["parquet", "parquetfile"],
        container: Container::Parquet,
        classes: &[
            "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
            "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
            "parquet.hive.DeprecatedParquetInputFormat",
            "parquet.hive.DeprecatedParquetOutputFormat",
            "parquet.hive.MapredParquetInputFormat",
            "parquet.hive.MapredParquetOutputFormat",
        ],
        serde: |_| PARQUET_SERDE,
        only: &[PARQUET_SERDE],
        make: |_, properties, settings| Ok(Arc::new(Parquet::new(properties, settings)?)),
    },
    FormatEntry {
        names: &["avro", "avrofile"],
        container: Container::Avro,
        classes: &[
            "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat",
            "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat",
        ],
        serde: |_| AVRO_SERDE,
        only: &[AVRO_SERDE],
        make: |_, properties, settings| avro::format(properties, settings),
    },
    FormatEntry {
        names: &["csv"],
        container: Container::Csv,
        classes: &["skep.CsvInputFormat", "skep.CsvOutputFormat"],
        serde: |_| CSV_SERDE,
        only: &[],
        make: |_, properties, settings| csv::format(properties, settings),
    },
];

struct SerDeEntry {
    /// The current name, then those that it has had.
    classes: &'static [&'static str],
    /// How to make it, unless it is part of one file format.
    make: Option<MakeSerDe>,
}

type MakeSerDe = fn(&Properties, &Settings) -> Result<Arc<dyn RowSerDe>>;

const SERDES: &[SerDeEntry] = &[
    SerDeEntry {
        classes: &[LAZY_SIMPLE_SERDE, "org.apache.hadoop.hive.serde2.MetadataTypedColumnsetSerDe"],
        make: Some(|properties, settings| Ok(Arc::new(Delimited::new(properties, settings)?))),
    },
    SerDeEntry {
        classes: &[MULTI_DELIMIT_SERDE, "org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe"],
        make: Some(|properties, settings| Ok(Arc::new(Delimited::with_long_separator(properties, settings)?))),
    },
    SerDeEntry {
        classes: &["org.apache.hadoop.hive.serde2.DelimitedJSONSerDe"],
        make: Some(|properties, settings| Ok(Arc::new(Delimited::with_json(properties, settings)?))),
    },
    SerDeEntry { classes: &[LAZY_BINARY_SERDE], make: Some(|_, settings| Ok(Arc::new(LazyBinary::new(settings)?))) },
    SerDeEntry {
        classes: &[REGEX_SERDE, "org.apache.hadoop.hive.contrib.serde2.RegexSerDe"],
        make: Some(|properties, settings| Ok(Arc::new(RegexSerDe::new(properties, settings)?))),
    },
    SerDeEntry {
        classes: &[JSON_SERDE, "org.apache.hive.hcatalog.data.JsonSerDe", "org.apache.hcatalog.data.JsonSerDe"],
        make: Some(|properties, settings| Ok(Arc::new(json::Dialect::new(false, properties, settings)?))),
    },
    SerDeEntry {
        classes: &[OPENX_JSON_SERDE],
        make: Some(|properties, settings| Ok(Arc::new(json::Dialect::new(true, properties, settings)?))),
    },
    SerDeEntry { classes: &[OPEN_CSV_SERDE, "com.bizo.hive.serde.csv.CSVSerde"], make: Some(csv::open_csv_serde) },
    SerDeEntry { classes: &[COLUMNAR_SERDE], make: None },
    SerDeEntry { classes: &[BINARY_COLUMNAR_SERDE], make: None },
    SerDeEntry { classes: &[ORC_SERDE], make: None },
    SerDeEntry { classes: &[PARQUET_SERDE, "parquet.hive.serde.ParquetHiveSerDe"], make: None },
    SerDeEntry { classes: &[AVRO_SERDE], make: None },
    SerDeEntry { classes: &[CSV_SERDE], make: None },
];

fn format_entry(class: &str) -> Option<&'static FormatEntry> {
    FORMATS.iter().find(|format| format.classes.contains(&class))
}

fn serde_entry(class: &str) -> Option<&'static SerDeEntry> {
    SERDES.iter().find(|serde| serde.classes.contains(&class))
}

/// The current name of a SerDe that has had several, or `None` for one that skep lacks.
pub fn known_serde(class: &str) -> Option<&'static str> {
    serde_entry(class).map(|serde| serde.classes[0])
}

pub(crate) fn file_format(
    input_format: &str,
    serde: &str,
    properties: &Properties,
    settings: &Settings,
) -> Result<(Container, Arc<dyn FileFormat>)> {
    let format = format_entry(input_format).ok_or_else(|| missing_class("input format", input_format))?;
    let serde = known_serde(serde).ok_or_else(|| missing_class("SerDe", serde))?;
    if !format.only.is_empty() && !format.only.contains(&serde) {
        return Err(Error::semantic(format_args!("the SerDe {serde} can't read the rows of {input_format}")));
    }
    Ok((format.container, (format.make)(serde, properties, settings)?))
}

pub(crate) fn row_serde(class: &str, properties: &Properties, settings: &Settings) -> Result<Arc<dyn RowSerDe>> {
    match serde_entry(class).ok_or_else(|| missing_class("SerDe", class))?.make {
        Some(make) => make(properties, settings),
        None => Err(Error::semantic(format_args!(
            "the SerDe {class} can't read lines or records, only its own file format"
        ))),
    }
}

/// What a `STORED AS name` stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredAs {
    pub input_format: &'static str,
    pub output_format: &'static str,
    /// The SerDe of a table that has no ROW FORMAT.
    pub serde: String,
}

/// Looks up the name after `STORED AS`, in any case.
pub fn stored_as(name: &str, settings: &Settings) -> Option<StoredAs> {
    let format = FORMATS.iter().find(|format| format.names.iter().any(|known| known.eq_ignore_ascii_case(name)))?;
    Some(StoredAs {
        input_format: format.classes[0],
        output_format: format.classes[1],
        serde: (format.serde)(settings).to_owned(),
    })
}

/// How a file frames its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Container {
    Text,
    SequenceFile,
    RcFile,
    Orc,
    Parquet,
    Avro,
    Csv,
}

impl Container {
    /// The container of an INPUTFORMAT or OUTPUTFORMAT class.
    pub fn of(class: &str) -> Option<Self> {
        format_entry(class).map(|format| format.container)
    }

    /// Whether a file that starts with `head` (its first [`Self::HEAD_BYTES`]) can be one of these. LOAD DATA asks.
    pub fn accepts(self, head: &[u8]) -> bool {
        // The first RCFiles had a SequenceFile's header, with RCFile's own key class.
        let old_rcfile = head.starts_with(b"SEQ") && memchr::memmem::find(head, b"RCFile$KeyBuffer").is_some();
        let rcfile = head.starts_with(b"RCF\x01") || old_rcfile;
        let sequence_file = matches!(head, [b'S', b'E', b'Q', 1..=6, ..]) && !old_rcfile;
        let orc = head.starts_with(b"ORC") && head.iter().any(|byte| matches!(byte, 0..=8));
        head.is_empty()
            || match self {
                Self::Text | Self::Csv => !(rcfile || sequence_file || orc),
                Self::SequenceFile => sequence_file,
                Self::RcFile => rcfile,
                Self::Orc => head.starts_with(b"ORC"),
                Self::Parquet => head.starts_with(b"PAR1"),
                Self::Avro => head.starts_with(b"Obj\x01"),
            }
    }

    pub const HEAD_BYTES: u64 = 128;
}
