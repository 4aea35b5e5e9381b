//! Avro container files. Fields are matched by name, and a table's own schema supplies defaults and aliases.

mod binary;
mod container;
mod decode;
mod encode;
mod maps;
mod plan;
mod read;
mod schema;
#[cfg(test)]
mod tests;
mod time;
mod types;
mod write;

use std::sync::Arc;

use skep_base::{Error, Result, Settings};
use skep_types::Field;

use self::container::Header;
use self::schema::Schema;
use crate::scan::Chunks;
use crate::{FileFormat, InputFile, Properties, ReadRequest, Sink, Writer};

pub const SCHEMA_LITERAL: &str = "avro.schema.literal";
pub const SCHEMA_URL: &str = "avro.schema.url";

pub fn schema_literal(properties: &Properties) -> Option<&str> {
    property(properties, SCHEMA_LITERAL)
}

/// Where the table's schema lies, unless it has a literal one. The caller fetches it, and passes it on as the literal.
pub fn schema_url(properties: &Properties) -> Option<&str> {
    property(properties, SCHEMA_URL).filter(|_| schema_literal(properties).is_none())
}

/// The columns that a schema declares, each with its comment.
pub fn declared_columns(schema: &str) -> Result<Vec<(Field, Option<String>)>> {
    types::columns(&Schema::parse(schema)?)
}

/// Refuses columns for which there is no Avro schema.
pub fn check_columns(columns: &[Field]) -> Result<()> {
    types::schema_text("row", columns).map(drop)
}

fn property<'a>(properties: &'a Properties, key: &str) -> Option<&'a str> {
    properties.get(key).map(|value| value.trim()).filter(|value| !matches!(*value, "" | "none"))
}

pub(crate) fn format(properties: &Properties, settings: &Settings) -> Result<Arc<dyn FileFormat>> {
    if let Some(url) = schema_url(properties) {
        return Err(Error::execution(format_args!("the Avro schema at {url} has not been fetched")));
    }
    let declared = schema_literal(properties).map(|text| Ok::<_, Error>((Schema::parse(text)?, text.to_owned())));
    Ok(Arc::new(Avro { declared: declared.transpose()?, properties: properties.clone(), settings: settings.clone() }))
}

struct Avro {
    /// The table's schema and its text, if it has more than columns.
    declared: Option<(Schema, String)>,
    properties: Properties,
    settings: Settings,
}

impl FileFormat for Avro {
    fn open(&self, file: &InputFile, request: &ReadRequest) -> Result<Box<dyn Chunks>> {
        let declared = self.declared.as_ref().map(|(schema, _)| schema);
        Ok(Box::new(read::AvroChunks::open(file, declared, request, &self.settings)?))
    }

    fn columns(&self, file: &InputFile) -> Result<Vec<Field>> {
        Ok(types::columns(&Header::read(file)?.schema)?.into_iter().map(|(column, _)| column).collect())
    }

    fn create(&self, sink: Sink, columns: &[Field]) -> Result<Box<dyn Writer>> {
        let schema = match &self.declared {
            Some((_, text)) => text.clone(),
            None => types::schema_text(property(&self.properties, "name").unwrap_or("baseRecord"), columns)?,
        };
        let codec = container::Codec::for_output(&self.properties, &self.settings)?;
        Ok(Box::new(write::AvroWriter::new(sink, &schema, columns, codec, &self.settings)?))
    }
}
