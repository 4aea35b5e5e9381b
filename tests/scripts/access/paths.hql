set hive.security.authorization.enabled=true;
set user.name=admin;
CREATE TABLE secret (a STRING);
INSERT INTO secret VALUES ('secret');
INSERT OVERWRITE DIRECTORY '${tmp}/private' SELECT 'private';
INSERT OVERWRITE DIRECTORY '${tmp}/open/in' SELECT 'open';
INSERT OVERWRITE DIRECTORY '${tmp}/open/.skep-trash/old' SELECT 'dropped';
INSERT OVERWRITE DIRECTORY '${tmp}/open/linked' SELECT 'open';
!ln -s ${tmp}/private ${tmp}/open/link;
!ln -s ${tmp}/private/000000_0 ${tmp}/open/linked/file;
GRANT ALL ON URI '${tmp}/open' TO USER bob;
GRANT SELECT ON URI '${tmp}/private' TO USER reader;
GRANT ALL ON URI '/' TO USER wide;
set user.name=bob;
CREATE EXTERNAL TABLE e (a STRING) LOCATION '${tmp}/open/in';
INSERT OVERWRITE DIRECTORY '${tmp}/open/out' SELECT * FROM e;
CREATE TABLE t (a STRING);
LOAD DATA INPATH '${tmp}/open/out' INTO TABLE t;
EXPORT TABLE t TO '${tmp}/open/export';
IMPORT TABLE again FROM '${tmp}/open/export';
CREATE TABLE p (a STRING) PARTITIONED BY (d INT);
ALTER TABLE p ADD PARTITION (d=1) LOCATION 'first';
SELECT * FROM again;
----

-- A prefix ends at a slash, and neither dots nor links lead out of it.
ALTER TABLE e SET LOCATION '${tmp}/opener';
----

ALTER TABLE e SET LOCATION '${tmp}/open/../private';
----

ALTER TABLE e SET LOCATION '${tmp}/open/link';
----

ALTER TABLE e SET LOCATION '${tmp}/open/linked';
----

INSERT OVERWRITE DIRECTORY '${tmp}/open/link/new' SELECT 1;
----

LOAD DATA INPATH '${tmp}/open/lin?' INTO TABLE t;
----

LOAD DATA INPATH '${tmp}/open/linked/f*' INTO TABLE t;
----

ALTER TABLE p ADD PARTITION (d=2) LOCATION '../secret';
----

IMPORT TABLE other FROM '${tmp}/open/export' LOCATION '${tmp}/private';
----

-- The trash.
ALTER TABLE e SET LOCATION '${tmp}/open/.skep-trash/old';
----

LOAD DATA INPATH '${tmp}/open/?skep-trash/old' INTO TABLE t;
----

-- Properties that name a file.
CREATE TABLE a STORED AS AVRO TBLPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0');
----

CREATE TABLE a ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.avro.AvroSerDe' WITH SERDEPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0');
----

ALTER TABLE t SET TBLPROPERTIES ('avro.schema.url'=' ${tmp}/private/000000_0');
----

ALTER TABLE p PARTITION (d=1) SET SERDEPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0');
----

INSERT OVERWRITE DIRECTORY '${tmp}/open/avro' ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.avro.AvroSerDe' WITH SERDEPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0') SELECT 1;
----

set user.name=admin;
ALTER TABLE again SET TBLPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0'); EXPORT TABLE again TO '${tmp}/open/crafted'; set user.name=bob; IMPORT TABLE other FROM '${tmp}/open/crafted';
----

-- Default folders: that of a renamed external table, of a dropped one, and one kept to read its next table.
set user.name=admin;
CREATE EXTERNAL TABLE moved AS SELECT 'secret' a; ALTER TABLE moved RENAME TO elsewhere; set user.name=bob; CREATE EXTERNAL TABLE moved (a STRING);
----

set user.name=admin;
DROP TABLE elsewhere; set user.name=bob; CREATE TABLE moved (a STRING);
----

ALTER TABLE t RENAME TO moved;
----

IMPORT TABLE moved FROM '${tmp}/open/export';
----

CREATE EXTERNAL TABLE next (a STRING); ALTER TABLE next RENAME TO watcher;
----

-- Reading a folder is not enough for a table, whose owner can empty it.
set user.name=reader;
CREATE EXTERNAL TABLE r (a STRING) LOCATION '${tmp}/private';
----

-- Not even a grant on the root opens skep's own folder or the warehouse.
set user.name=wide;
CREATE EXTERNAL TABLE w (a STRING) LOCATION '${warehouse}/secret';
----

CREATE EXTERNAL TABLE w (a STRING) LOCATION '${tmp}/home/trash';
----

LOAD DATA INPATH '${tmp}/home/metastore.db' INTO TABLE t;
----

CREATE TABLE w (a STRING); LOAD DATA INPATH '${tmp}/h*/metastore.db' INTO TABLE w;
----

-- Nor the files behind a policy.
set user.name=admin;
CREATE ROW FILTER nothing ON e TO USER wide USING (false); set user.name=wide; ALTER TABLE w SET LOCATION '${tmp}/open/in';
----

set user.name=admin;
REVOKE ALL ON URI '${tmp}/open' FROM USER bob; set user.name=bob; INSERT OVERWRITE DIRECTORY '${tmp}/open/out' SELECT 1;
----
