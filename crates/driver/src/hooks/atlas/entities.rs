//! Databases, tables, columns and paths in Atlas's model of Hive, under the names that its own hook gives them.

use std::fmt::Display;

use indexmap::IndexMap;
use serde_json::{Value, json};
use skep_base::Result;
use skep_catalog::{Column, Table, TableName};
use skep_storage::Location;

use crate::hooks::{Event, Surroundings};

/// The entities of one request, which refer to each other by negative ids until Atlas gives them theirs.
pub(super) struct Entities<'e> {
    event: &'e Event,
    around: &'e Surroundings,
    cluster: &'e str,
    /// The attributes, by type and qualified name.
    all: IndexMap<(&'static str, String), Value>,
}

impl<'e> Entities<'e> {
    pub fn new(event: &'e Event, around: &'e Surroundings) -> Self {
        let cluster = match around.settings.text("atlas.metadata.namespace") {
            "" => around.settings.text("atlas.cluster.name"),
            namespace => namespace,
        };
        Self { event, around, cluster, all: IndexMap::new() }
    }

    pub fn qualify(&self, name: impl Display) -> String {
        format!("{name}@{}", self.cluster)
    }

    pub fn column_name(&self, table: &TableName, column: &str) -> String {
        self.qualify(format_args!("{table}.{column}"))
    }

    pub fn storage_name(&self, table: &TableName) -> String {
        self.qualify(table) + "_storage"
    }

    /// Gives a reference to the entity. One that is put again keeps its id.
    pub fn put(&mut self, kind: &'static str, name: String, attributes: Value) -> Value {
        reference(kind, self.all.insert_full((kind, name.clone()), attributes).0, &name)
    }

    pub fn find(&self, kind: &'static str, name: String) -> Option<Value> {
        let key = (kind, name);
        Some(reference(kind, self.all.get_index_of(&key)?, &key.1))
    }

    /// When a table that has been added was created, in milliseconds.
    pub fn created(&self, table: &TableName) -> Option<i64> {
        self.all.get(&("hive_table", self.qualify(table)))?["createTime"].as_i64()
    }

    pub fn database(&mut self, name: &str) -> Result<Option<Value>> {
        let Some(database) = self.around.catalog.database(name)? else { return Ok(None) };
        let attributes = json!({
            "name": name,
            "clusterName": self.cluster,
            "description": database.comment,
            "location": database.location.map(|location| self.event.secrets.hide(&location)),
            "owner": database.owner.name,
            "ownerType": database.owner.kind.name(),
            "parameters": self.event.secrets.hide_in(&database.properties),
        });
        Ok(Some(self.put("hive_db", self.qualify(name), attributes)))
    }

    /// Adds the table as it is now, with all its parts.
    pub fn table(&mut self, name: &TableName) -> Result<Option<Value>> {
        if let Some(known) = self.find("hive_table", self.qualify(name)) {
            return Ok(Some(known));
        }
        let Some(table) = self.around.catalog.table(name)?.filter(|table| !table.temporary) else { return Ok(None) };
        let Some(database) = self.database(&name.database)? else { return Ok(None) };
        let own = self.put("hive_table", self.qualify(name), Value::Null);
        let mut secrets = self.event.secrets.clone();
        table.view.iter().for_each(|text| secrets.find_in(&text.original));
        let attributes = json!({
            "name": name.name,
            "db": database,
            "owner": table.owner.name,
            "createTime": table.created * 1000,
            "comment": table.properties.get("comment"),
            "parameters": secrets.hide_in(&table.properties),
            "tableType": table.kind.name(),
            "temporary": false,
            "viewOriginalText": table.view.as_ref().map(|text| secrets.hide(&text.original)),
            "viewExpandedText": table.view.as_ref().map(|text| secrets.hide(&text.expanded)),
            "sd": self.storage(&table, &own),
            "columns": self.columns(&table, &table.storage.columns, &own),
            "partitionKeys": self.columns(&table, &table.partition_columns, &own),
        });
        Ok(Some(self.put("hive_table", self.qualify(name), attributes)))
    }

    fn storage(&mut self, Table { name, storage, .. }: &Table, table: &Value) -> Value {
        let (secrets, buckets) = (&self.event.secrets, storage.buckets.as_ref());
        let order = buckets.iter().flat_map(|buckets| &buckets.sort).map(|key| {
            json!({ "typeName": "hive_order", "attributes": { "col": key.name, "order": u8::from(key.ascending) } })
        });
        let serde =
            json!({ "serializationLib": storage.serde, "parameters": secrets.hide_in(&storage.serde_properties) });
        let attributes = json!({
            "table": table,
            "location": secrets.hide(&storage.location),
            "inputFormat": storage.input_format,
            "outputFormat": storage.output_format,
            "compressed": false,
            "numBuckets": buckets.map_or(-1, |buckets| i64::from(buckets.count)),
            "bucketCols": buckets.map_or(&[][..], |buckets| &buckets.columns),
            "sortCols": Vec::from_iter(order),
            "serdeInfo": { "typeName": "hive_serde", "attributes": serde },
        });
        self.put("hive_storagedesc", self.storage_name(name), attributes)
    }

    fn columns(&mut self, table: &Table, columns: &[Column], reference: &Value) -> Vec<Value> {
        let column = |(position, Column { name, ty, comment }): (usize, &Column)| {
            let attributes = json!({
                "name": name,
                "table": reference,
                "type": ty.to_string(),
                "comment": comment,
                "position": position,
                "owner": table.owner.name,
            });
            self.put("hive_column", self.column_name(&table.name, name), attributes)
        };
        columns.iter().enumerate().map(column).collect()
    }

    pub fn path(&mut self, uri: &str) -> Value {
        let name = Location::parse(uri).map_or_else(|_| uri.to_owned(), |location| location.path().to_owned());
        let qualified = if uri.starts_with("hdfs://") { self.qualify(uri) } else { uri.to_lowercase() };
        self.put("hdfs_path", qualified, json!({ "name": name, "path": uri, "clusterName": self.cluster }))
    }

    pub fn into_body(self) -> Option<Value> {
        let entity = |(index, ((kind, name), mut attributes)): (usize, ((&str, String), Value))| {
            attributes["qualifiedName"] = json!(name);
            json!({ "typeName": kind, "guid": guid(index), "attributes": attributes })
        };
        let entities = Vec::from_iter(self.all.into_iter().enumerate().map(entity));
        (!entities.is_empty()).then(|| json!({ "entities": entities }))
    }
}

fn guid(index: usize) -> String {
    format!("-{}", index + 1)
}

fn reference(kind: &str, index: usize, name: &str) -> Value {
    json!({ "typeName": kind, "guid": guid(index), "uniqueAttributes": { "qualifiedName": name } })
}
