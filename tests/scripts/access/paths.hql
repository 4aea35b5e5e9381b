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
open

-- A prefix ends at a slash, and neither dots nor links lead out of it.
ALTER TABLE e SET LOCATION '${tmp}/opener';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/opener

ALTER TABLE e SET LOCATION '${tmp}/open/../private';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/private

ALTER TABLE e SET LOCATION '${tmp}/open/link';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/open/link

ALTER TABLE e SET LOCATION '${tmp}/open/linked';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/open/linked

INSERT OVERWRITE DIRECTORY '${tmp}/open/link/new' SELECT 1;
----
FAILED: SemanticException [Error 40000]: Line 1:0 Permission denied: bob lacks INSERT, DELETE on the URI file:${tmp}/open/link/new

LOAD DATA INPATH '${tmp}/open/lin?' INTO TABLE t;
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/open/link

LOAD DATA INPATH '${tmp}/open/linked/f*' INTO TABLE t;
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/open/linked/file

ALTER TABLE p ADD PARTITION (d=2) LOCATION '../secret';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${warehouse}/secret

IMPORT TABLE other FROM '${tmp}/open/export' LOCATION '${tmp}/private';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/private

-- The trash.
ALTER TABLE e SET LOCATION '${tmp}/open/.skep-trash/old';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/open/.skep-trash/old

LOAD DATA INPATH '${tmp}/open/?skep-trash/old' INTO TABLE t;
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${tmp}/open/.skep-trash/old

-- Properties that name a file.
CREATE TABLE a STORED AS AVRO TBLPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0');
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT on the URI file:${tmp}/private/000000_0

CREATE TABLE a ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.avro.AvroSerDe' WITH SERDEPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0');
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT on the URI file:${tmp}/private/000000_0

ALTER TABLE t SET TBLPROPERTIES ('avro.schema.url'=' ${tmp}/private/000000_0');
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT on the URI file:${tmp}/private/000000_0

ALTER TABLE p PARTITION (d=1) SET SERDEPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0');
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT on the URI file:${tmp}/private/000000_0

INSERT OVERWRITE DIRECTORY '${tmp}/open/avro' ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.avro.AvroSerDe' WITH SERDEPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0') SELECT 1;
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT on the URI file:${tmp}/private/000000_0

set user.name=admin;
ALTER TABLE again SET TBLPROPERTIES ('avro.schema.url'='${tmp}/private/000000_0'); EXPORT TABLE again TO '${tmp}/open/crafted'; set user.name=bob; IMPORT TABLE other FROM '${tmp}/open/crafted';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT on the URI file:${tmp}/private/000000_0

-- Default folders: that of a renamed external table, of a dropped one, and one kept to read its next table.
set user.name=admin;
CREATE EXTERNAL TABLE moved AS SELECT 'secret' a; ALTER TABLE moved RENAME TO elsewhere; set user.name=bob; CREATE EXTERNAL TABLE moved (a STRING);
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${warehouse}/moved

set user.name=admin;
DROP TABLE elsewhere; set user.name=bob; CREATE TABLE moved (a STRING);
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${warehouse}/moved

ALTER TABLE t RENAME TO moved;
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${warehouse}/moved

IMPORT TABLE moved FROM '${tmp}/open/export';
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT, INSERT, DELETE on the URI file:${warehouse}/moved

CREATE EXTERNAL TABLE next (a STRING); ALTER TABLE next RENAME TO watcher;
----
FAILED: SemanticException [Error 40000]: Permission denied: renaming a table whose files would stay in the folder of its old name is for admins

ALTER TABLE p SET LOCATION '${tmp}/open/p'; ALTER TABLE p RENAME TO watcher;
----
FAILED: SemanticException [Error 40000]: Permission denied: renaming a table whose files would stay in the folder of its old name is for admins

-- A temporary table that is renamed stays out of the folder of the table that it then hides.
set user.name=admin;
CREATE TABLE empty (a STRING);
set user.name=bob;
CREATE DATABASE mine LOCATION '${tmp}/open/mine';
CREATE TEMPORARY TABLE mine.spy (a STRING) LOCATION '${tmp}/open/mine/spy';
ALTER TABLE mine.spy RENAME TO default.empty; INSERT INTO empty VALUES ('planted');
set user.name=admin;
CREATE EXTERNAL TABLE look (a STRING) LOCATION '${warehouse}/empty'; SELECT count(*) FROM look;
----
0

-- A materialized view whose owner has changed its files answers nobody else, and nobody else's rights fill it.
CREATE TRANSACTIONAL TABLE facts (a INT) STORED AS ORC; INSERT INTO facts VALUES (1), (1); GRANT SELECT ON facts TO USER bob;
set user.name=bob;
CREATE MATERIALIZED VIEW mine.total AS SELECT a, sum(a) s FROM facts GROUP BY a;
INSERT OVERWRITE DIRECTORY '${tmp}/open/mine/total' STORED AS ORC SELECT 1, 99L;
SELECT a, sum(a) FROM facts GROUP BY a;
set user.name=admin;
SELECT a, sum(a) FROM facts GROUP BY a;
ALTER MATERIALIZED VIEW mine.total REBUILD;
----
1	99
1	2
FAILED: SemanticException [Error 40000]: Line 1:24 Permission denied: only bob rebuilds mine.total

-- Reading a folder is not enough for a table, whose owner can empty it.
set user.name=reader;
CREATE EXTERNAL TABLE r (a STRING) LOCATION '${tmp}/private';
----
FAILED: SemanticException [Error 40000]: Permission denied: reader lacks SELECT, INSERT, DELETE on the URI file:${tmp}/private

-- Not even a grant on the root opens skep's own folder or the warehouse.
set user.name=wide;
CREATE EXTERNAL TABLE w (a STRING) LOCATION '${warehouse}/secret';
----
FAILED: SemanticException [Error 40000]: Permission denied: file:${warehouse}/secret overlaps the warehouse or skep's own folder

CREATE EXTERNAL TABLE w (a STRING) LOCATION '${tmp}/home/trash';
----
FAILED: SemanticException [Error 40000]: Permission denied: file:${tmp}/home/trash overlaps the warehouse or skep's own folder

CREATE TABLE w (a STRING); LOAD DATA INPATH '${tmp}/home/metastore.db' INTO TABLE w;
----
FAILED: SemanticException [Error 40000]: Permission denied: file:${tmp}/home/metastore.db overlaps the warehouse or skep's own folder

LOAD DATA INPATH '${tmp}/h*/metastore.db' INTO TABLE w;
----
FAILED: SemanticException [Error 40000]: Permission denied: file:${tmp}/home/metastore.db overlaps the warehouse or skep's own folder

-- Nor the files behind a policy.
set user.name=admin;
CREATE ROW FILTER nothing ON e TO USER wide USING (false); set user.name=wide; ALTER TABLE w SET LOCATION '${tmp}/open/in';
----
FAILED: SemanticException [Error 40000]: Permission denied: file:${tmp}/open/in may hold files of default.e, which a policy hides in part

set user.name=admin;
REVOKE ALL ON URI '${tmp}/open' FROM USER bob; set user.name=bob; INSERT OVERWRITE DIRECTORY '${tmp}/open/out' SELECT 1;
----
FAILED: SemanticException [Error 40000]: Line 1:0 Permission denied: bob lacks INSERT, DELETE on the URI file:${tmp}/open/out
