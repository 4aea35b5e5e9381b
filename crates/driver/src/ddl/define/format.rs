//! ROW FORMAT and STORED AS.

use skep_base::{Code, Error, Result};
use skep_catalog::{Column, Storage, Table, property};
use skep_formats::Format;
use skep_formats::classes::{self, Container};
use skep_syntax::ast::{Delimiters, FileFormat, RowFormat};

use crate::ddl::Context;

const LINE_TERMINATOR: Code = Code::new(10064, r"LINES TERMINATED BY only supports newline '\n' right now");

const NO_INPUT_FORMAT: Code = Code::new(10054, "Input format must implement InputFormat:");
const NO_OUTPUT_FORMAT: Code = Code::new(10055, "Output Format must implement HiveOutputFormat:");

/// The storage of a table that has neither clause.
pub fn default_storage(external: bool, cx: &Context) -> Result<Storage> {
    let managed = cx.settings.text("hive.default.fileformat.managed");
    let name = if external || managed.eq_ignore_ascii_case("none") {
        cx.settings.text("hive.default.fileformat")
    } else {
        managed
    };
    let mut storage =
        Storage { serde_properties: [("serialization.format".into(), "1".into())].into(), ..Storage::default() };
    set_named(&mut storage, name, cx)?;
    Ok(storage)
}

pub fn apply(storage: &mut Storage, file: Option<&FileFormat>, row: Option<&RowFormat>, cx: &Context) -> Result<()> {
    match file {
        None => {}
        Some(FileFormat::Named(name)) => set_named(storage, &name.name, cx).map_err(|error| error.at(name.span))?,
        Some(FileFormat::Classes { input, output, serde }) => {
            if let Some(class) = [input, output].into_iter().find(|class| Container::of(class).is_none()) {
                return Err(missing_class("file format", class));
            }
            if input.ends_with("OutputFormat") {
                return Err(Error::coded(NO_INPUT_FORMAT, input));
            } else if output.ends_with("InputFormat") {
                return Err(Error::coded(NO_OUTPUT_FORMAT, output));
            }
            (storage.input_format, storage.output_format) = (input.clone(), output.clone());
            set_serde(storage, serde.as_deref().unwrap_or(cx.settings.text("hive.default.serde")))?;
        }
        Some(FileFormat::Handler { class, .. }) => return Err(Error::unsupported(format_args!("STORED BY {class}"))),
    }
    match row {
        None => Ok(()),
        Some(RowFormat::Delimited(delimiters)) => set_delimiters(storage, delimiters),
        Some(RowFormat::Serde { class, properties }) => {
            storage.serde_properties.extend(super::properties(properties));
            set_serde(storage, class)
        }
    }
}

pub fn set_serde(storage: &mut Storage, class: &str) -> Result<()> {
    classes::known_serde(class).ok_or_else(|| missing_class("SerDe", class))?;
    storage.serde = class.to_owned();
    Ok(())
}

fn set_named(storage: &mut Storage, name: &str, cx: &Context) -> Result<()> {
    let Some(format) = classes::stored_as(name, cx.settings) else {
        return Err(Error::semantic(format_args!(
            "Unrecognized file format in STORED AS clause: '{}'",
            name.to_uppercase()
        )));
    };
    (storage.input_format, storage.output_format) = (format.input_format.into(), format.output_format.into());
    set_serde(storage, &format.serde)
}

fn set_delimiters(storage: &mut Storage, delimiters: &Delimiters) -> Result<()> {
    let Delimiters { fields, escape, collection_items, map_keys, lines, null } = delimiters;
    if lines.as_deref().is_some_and(|lines| !matches!(lines, "\n" | "10")) {
        return Err(Error::coded(LINE_TERMINATOR, ""));
    }
    let properties = [
        ("field.delim", fields),
        ("serialization.format", fields),
        ("escape.delim", escape),
        ("collection.delim", collection_items),
        ("mapkey.delim", map_keys),
        ("line.delim", lines),
        ("serialization.null.format", null),
    ];
    storage
        .serde_properties
        .extend(properties.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))));
    Ok(())
}

fn missing_class(kind: &str, class: &str) -> Error {
    Error::semantic(format_args!("Cannot find class '{class}': skep has no such {kind}, and runs no Java")).lacking()
}

/// Reports a regular expression that can't give the columns now, and not at the first read.
pub fn check_regex(table: &Table, storage: &Storage, cx: &Context) -> Result<()> {
    if storage.serde != classes::REGEX_SERDE {
        return Ok(());
    }
    if let Some(Column { name, ty, .. }) = storage.columns.iter().find(|column| column.ty.is_complex()) {
        return Err(Error::semantic(format_args!("RegexSerDe can't read the column {name} of type {ty}")));
    }
    let properties = table.format_properties(storage);
    Format::resolve(classes::TEXT_INPUT, classes::TEXT_OUTPUT, &storage.serde, &properties, cx.settings).map(drop)
}

pub fn is_orc(storage: &Storage) -> bool {
    Container::of(&storage.input_format) == Some(Container::Orc)
}

/// Refuses a table that Hive would not let be transactional.
pub fn check_transactional(table: &Table) -> Result<()> {
    let name = &table.name;
    let mode = table.properties.get(property::TRANSACTIONAL_PROPERTIES).map(|mode| mode.to_lowercase());
    let problem = match (table.is_transactional(), mode.as_deref()) {
        (false, Some(_)) if !table.properties.contains_key(property::TRANSACTIONAL) => {
            "Cannot specify transactional_properties without transactional".into()
        }
        (false, _) => return Ok(()),
        _ if table.is_external() => format!("{name} cannot be declared transactional because it's an external table"),
        (_, Some("insert_only")) => return Ok(()),
        (_, None | Some("default")) if is_orc(&table.storage) => {
            return Ok(());
        }
        (_, None | Some("default")) => {
            format!("The table must be stored using an ACID compliant format (such as ORC): {name}")
        }
        (_, Some(other)) => format!("transactional_properties is 'default' or 'insert_only', not '{other}'"),
    };
    Err(Error::semantic(problem))
}
