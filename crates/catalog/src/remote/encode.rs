//! Our model to the metastore's records. Each is laid over the record as it is stored, to keep what the model lacks.

use skep_thrift::{Struct, Type, Value};

use super::decode::{OWNER_KINDS, RESOURCE_KINDS};
use crate::{Column, Database, Function, Partition, Skew, Storage, Table, TableName, now};

const JAVA_FUNCTION: i32 = 1;

pub fn database(stored: Struct, database: &Database) -> Struct {
    stored
        .with(1, &database.name)
        .with_optional(2, database.comment.as_ref())
        .with_optional(3, database.location.as_ref())
        .with(4, &database.properties)
        .with(6, &database.owner.name)
        .with(7, number(&OWNER_KINDS, database.owner.kind))
        .with_optional(10, database.managed_location.as_ref())
}

pub fn table(stored: Struct, table: &Table) -> Struct {
    let storage = storage(child(&stored, 7), &table.storage);
    stored
        .with(1, &table.name.name)
        .with(2, &table.name.database)
        .with(3, &table.owner.name)
        .with(4, table.created as i32)
        .with(7, storage)
        .with(8, columns(&table.partition_columns))
        .with(9, &table.properties)
        .with_optional(10, table.view.as_ref().map(|text| &text.original))
        .with_optional(11, table.view.as_ref().map(|text| &text.expanded))
        .with(12, table.kind.name())
        .with(18, number(&OWNER_KINDS, table.owner.kind))
}

pub fn partition(stored: Struct, table: &TableName, partition: &Partition) -> Struct {
    let storage = storage(child(&stored, 6), &partition.storage);
    stored
        .with(1, Value::texts(&partition.values))
        .with(2, &table.database)
        .with(3, &table.name)
        .with(4, partition.created as i32)
        .with(6, storage)
        .with(7, &partition.properties)
}

fn storage(stored: Struct, storage: &Storage) -> Struct {
    fn given(text: &str) -> Option<&str> {
        Some(text).filter(|text| !text.is_empty())
    }
    let serde = child(&stored, 7).with_optional(2, given(&storage.serde)).with(3, &storage.serde_properties);
    let (buckets, parameters) = (storage.buckets.iter(), stored.text_map(10));
    let sort = buckets.clone().flat_map(|buckets| &buckets.sort);
    stored
        .with(1, columns(&storage.columns))
        .with_optional(2, given(&storage.location))
        .with(3, &storage.input_format)
        .with(4, &storage.output_format)
        .with(6, storage.buckets.as_ref().map_or(-1, |buckets| buckets.count as i32))
        .with(7, serde)
        .with(8, Value::texts(buckets.flat_map(|buckets| &buckets.columns)))
        .with(9, Value::structs(sort.map(|key| Struct::new().with(1, &key.name).with(2, i32::from(key.ascending)))))
        .with(10, &parameters)
        .with(11, skew(storage.skew.as_ref()))
        .with(12, storage.skew.as_ref().is_some_and(|skew| skew.as_directories))
}

fn skew(skew: Option<&Skew>) -> Struct {
    let locations =
        skew.iter().flat_map(|skew| &skew.locations).map(|(values, folder)| (Value::texts(values), folder.into()));
    Struct::new()
        .with(1, Value::texts(skew.iter().flat_map(|skew| &skew.columns)))
        .with(2, Value::List(Type::List, skew.iter().flat_map(|skew| &skew.values).map(Value::texts).collect()))
        .with(3, Value::Map(Type::List, Type::Binary, locations.collect()))
}

fn columns(columns: &[Column]) -> Value {
    let field = |Column { name, ty, comment }: &Column| {
        Struct::new().with(1, name).with(2, &ty.to_string()).with_optional(3, comment.as_ref())
    };
    Value::structs(columns.iter().map(field))
}

pub fn function(function: &Function) -> Struct {
    let resource =
        |(kind, uri): &(String, String)| Struct::new().with(1, number(&RESOURCE_KINDS, kind.as_str())).with(2, uri);
    Struct::new()
        .with(1, &function.name)
        .with(2, &function.database)
        .with(3, &function.class)
        .with(5, number(&OWNER_KINDS, Default::default()))
        .with(6, now() as i32)
        .with(7, JAVA_FUNCTION)
        .with(8, Value::structs(function.resources.iter().map(resource)))
}

fn number<T: PartialEq>(all: &[T], wanted: T) -> i32 {
    all.iter().position(|known| *known == wanted).unwrap_or(0) as i32 + 1
}

fn child(record: &Struct, id: i16) -> Struct {
    record.child(id).cloned().unwrap_or_default()
}
