-- A dump of a metastore of version 3, as skep wrote it before it had grants.
PRAGMA user_version = 3;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE databases (name TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO databases VALUES('default','{"name":"default","comment":"Default Hive database","owner":{"name":"public","kind":"Role"},"properties":{}}');
INSERT INTO databases VALUES('sales','{"name":"sales","comment":null,"location":"file:/warehouse/sales.db","managed_location":null,"owner":{"name":"etl","kind":"User"},"properties":{}}');
CREATE TABLE functions (
        database TEXT NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (database, name)
    ) WITHOUT ROWID;
CREATE TABLE tables (
        id INTEGER PRIMARY KEY, database TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
        location TEXT NOT NULL, has_foreign_keys INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (database, name)
    );
INSERT INTO tables VALUES(1,'sales','orders','"Managed"','file:/warehouse/sales.db/orders',0,'{"name":{"database":"sales","name":"orders"},"kind":"Managed","temporary":false,"owner":{"name":"etl","kind":"User"},"created":1798780041,"storage":{"columns":[{"name":"id","ty":"int","comment":null}],"location":"file:/warehouse/sales.db/orders","input_format":"org.apache.hadoop.hive.ql.io.orc.OrcInputFormat","output_format":"org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat","serde":"org.apache.hadoop.hive.ql.io.orc.OrcSerde","serde_properties":{"serialization.format":"1"},"buckets":null,"skew":null},"partition_columns":[{"name":"day","ty":"int","comment":null}],"properties":{"bucketing_version":"2","transactional":"true","transient_lastDdlTime":"1798780041"},"view":null,"constraints":[]}');
INSERT INTO tables VALUES(2,'sales','total','"MaterializedView"','file:/warehouse/sales.db/total',0,'{"name":{"database":"sales","name":"total"},"kind":"MaterializedView","temporary":false,"owner":{"name":"etl","kind":"User"},"created":1798780041,"storage":{"columns":[{"name":"n","ty":"bigint","comment":null}],"location":"file:/warehouse/sales.db/total","input_format":"org.apache.hadoop.hive.ql.io.orc.OrcInputFormat","output_format":"org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat","serde":"org.apache.hadoop.hive.ql.io.orc.OrcSerde","serde_properties":{"serialization.format":"1"},"buckets":null,"skew":null},"partition_columns":[],"properties":{"COLUMN_STATS_ACCURATE":"{\"BASIC_STATS\":\"true\"}","bucketing_version":"2","numFiles":"1","numRows":"1","skep.view.rewrite":"true","skep.view.sources":"[{\"database\":\"sales\",\"name\":\"orders\"}]","skep.view.stamp":"{\"recipe\":\"ba84d4e7586ee7f7458aef9d6bf6e20b3e9ed105f879278934e892e7d0506b5c\",\"versions\":{\"sales.orders\":{\"identity\":[1,0,1],\"taken\":1,\"rewritten\":0,\"last_write\":1,\"unseen\":[]}}}","totalSize":"205","transient_lastDdlTime":"1798780041"},"view":{"original":"select count(*) n from sales.orders","expanded":"select count(*) `n` from `sales`.`orders`"},"constraints":[]}');
CREATE TABLE layouts (id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (table_id, body));
INSERT INTO layouts VALUES(1,1,'{"columns":[{"name":"id","ty":"int","comment":null}],"location":"","input_format":"org.apache.hadoop.hive.ql.io.orc.OrcInputFormat","output_format":"org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat","serde":"org.apache.hadoop.hive.ql.io.orc.OrcSerde","serde_properties":{"serialization.format":"1"},"buckets":null,"skew":null}');
CREATE TABLE partitions (
        table_id INTEGER NOT NULL, search_key TEXT NOT NULL, key TEXT NOT NULL, layout_id INTEGER NOT NULL,
        location TEXT NOT NULL, created INTEGER NOT NULL, properties TEXT NOT NULL,
        PRIMARY KEY (table_id, search_key, key)
    ) WITHOUT ROWID;
INSERT INTO partitions VALUES(1,'1/','1/',1,'file:/warehouse/sales.db/orders/day=1',1798780041,'{"transient_lastDdlTime":"1798780041"}');
CREATE TABLE column_statistics (
        table_id INTEGER NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (table_id, key)
    ) WITHOUT ROWID;
CREATE TABLE clock (commits INTEGER NOT NULL, transactions INTEGER NOT NULL);
INSERT INTO clock VALUES(1,1);
CREATE TABLE transactions (
        id INTEGER PRIMARY KEY, lease TEXT, committed INTEGER, aborted INTEGER NOT NULL DEFAULT 0,
        user TEXT NOT NULL, started INTEGER NOT NULL
    );
CREATE TABLE sequences (
        id INTEGER PRIMARY KEY AUTOINCREMENT, location TEXT NOT NULL UNIQUE, last_write INTEGER NOT NULL,
        generation INTEGER NOT NULL DEFAULT 0, changed INTEGER NOT NULL DEFAULT 0, rewritten INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO sequences VALUES(1,'file:/warehouse/sales.db/orders',1,0,1,0);
CREATE TABLE writes (
        sequence INTEGER NOT NULL, transaction_id INTEGER NOT NULL, write_id INTEGER,
        database TEXT NOT NULL, name TEXT NOT NULL, strayed INTEGER NOT NULL DEFAULT 0
    );
CREATE TABLE touches (
        sequence INTEGER NOT NULL, folder TEXT NOT NULL, transaction_id INTEGER NOT NULL, kind INTEGER NOT NULL,
        PRIMARY KEY (sequence, folder, transaction_id, kind)
    ) WITHOUT ROWID;
CREATE TABLE compactions (id INTEGER PRIMARY KEY, transaction_id INTEGER NOT NULL UNIQUE, body TEXT NOT NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('sequences',1);
CREATE INDEX tables_by_location ON tables (location);
CREATE INDEX tables_with_foreign_keys ON tables (id) WHERE has_foreign_keys;
CREATE INDEX writes_by_sequence ON writes (sequence, transaction_id);
CREATE INDEX touches_by_transaction ON touches (transaction_id);
CREATE INDEX materialized_views ON tables (database, name) WHERE kind = '"MaterializedView"';
COMMIT;
