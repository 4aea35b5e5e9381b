//! The metastore and DDL.

use super::Kind::{Choice, Flag, Int, Text};
use super::Setting;

#[rustfmt::skip]
pub const SETTINGS: &[Setting] = &[
    Setting::new("hive.archive.enabled", Flag, "false", "Only changes the error of ARCHIVE, which skep refuses."),
    Setting::new("hive.create.as.external.legacy", Flag, "false", "Whether a plain CREATE TABLE makes an external table that owns its files."),
    Setting::new("hive.ctas.external.tables", Flag, "true", "Whether CREATE EXTERNAL TABLE may have AS."),
    Setting::new("hive.ddl.createtablelike.properties.whitelist", Text, "", "More properties for CREATE TABLE LIKE to copy."),
    Setting::new("hive.ddl.output.format", Choice(&["text", "json"]), "text", "How SHOW and DESCRIBE print."),
    Setting::new("hive.decode.partition.name", Flag, "false", "Whether SHOW PARTITIONS prints values unescaped."),
    Setting::new("hive.default.fileformat", Text, "TextFile", "The format of a table without STORED AS."),
    Setting::new("hive.default.fileformat.managed", Text, "none", "The same for managed tables, unless it is `none`."),
    Setting::new("hive.display.partition.cols.separately", Flag, "true", "Whether DESCRIBE has a part for partition columns."),
    Setting::new("hive.exec.default.partition.name", Text, "__HIVE_DEFAULT_PARTITION__", "The partition value for NULL."),
    Setting::new("hive.exec.drop.ignorenonexistent", Flag, "true", "Whether DROP acts as if it had IF EXISTS."),
    Setting::new("hive.exec.schema.evolution", Flag, "true", "Whether ALTER refuses what would misread an ORC table's files."),
    Setting::new("hive.external.table.purge.default", Flag, "false", "Whether a new external table owns its files."),
    Setting::new("hive.metastore.batch.retrieve.max", Int, "300", "The most partitions or tables in one call to a remote metastore."),
    Setting::new("hive.metastore.client.connect.retry.delay", Text, "1s", "The pause before a call to a remote metastore is tried again."),
    Setting::new("hive.metastore.client.socket.timeout", Text, "600s", "How long to wait for a remote metastore's answer."),
    Setting::new("hive.metastore.failure.retries", Int, "1", "How often a call that is safe to repeat is tried again."),
    Setting::new("hive.metastore.thrift.framed.transport.enabled", Flag, "false", "Whether a remote metastore wants framed messages."),
    Setting::new("hive.metastore.uris", Text, "", "A Hive metastore to use in place of skep's own, as `thrift://host:port,...`."),
    Setting::new("hive.metastore.disallow.incompatible.col.type.changes", Flag, "true", "Whether ALTER refuses to narrow a column's type."),
    Setting::new("hive.metastore.partition.name.whitelist.pattern", Text, "", "What a partition value in ALTER or LOAD must match."),
    Setting::new("hive.metastore.warehouse.external.dir", Text, "", "A warehouse of their own for external tables."),
    Setting::new("hive.msck.path.validation", Choice(&["throw", "skip", "ignore"]), "throw", "What MSCK does about a folder that is no partition."),
    Setting::new("hive.table.parameters.default", Text, "", "Properties for every new table, as `key=value,...`."),
    Setting::new("hive.typecheck.on.insert", Flag, "true", "Whether a partition value must fit its column's type."),
];
