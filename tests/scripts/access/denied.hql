-- Every kind of statement, from a user who has no right to it.
set hive.security.authorization.enabled=true;
set user.name=admin;
CREATE DATABASE hr;
CREATE TABLE t (a INT, b STRING, CONSTRAINT pk PRIMARY KEY (a) DISABLE);
CREATE TABLE p (a INT) PARTITIONED BY (d STRING);
CREATE TRANSACTIONAL TABLE acid (a INT, b STRING) STORED AS ORC;
INSERT INTO t VALUES (1, 'x');
INSERT INTO p PARTITION (d='1') VALUES (1);
CREATE VIEW v AS SELECT a FROM t;
CREATE MATERIALIZED VIEW mv AS SELECT a FROM acid;
CREATE FUNCTION f AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
CREATE ROLE staff;
CREATE ROW FILTER few ON t TO ROLE staff USING (a = 1);
EXPORT TABLE t TO '${tmp}/export';
set user.name=eve;
CREATE TABLE own (a INT, b STRING);
CREATE TABLE own_p (a INT) PARTITIONED BY (d STRING);
CREATE TRANSACTIONAL TABLE own_acid (a INT, b STRING) STORED AS ORC;
CREATE VIEW own_v AS SELECT a FROM own;
CREATE DATABASE own_db;
----

-- Reading.
SELECT * FROM t;
----

SELECT count(*) FROM t;
----

SELECT no_such_column FROM t;
----

SELECT * FROM v;
----

SELECT * FROM mv;
----

SELECT (SELECT max(a) FROM t);
----

SELECT * FROM own WHERE EXISTS (SELECT 1 FROM t);
----

WITH c AS (SELECT a FROM t) SELECT * FROM c;
----

SELECT a FROM own UNION ALL SELECT a FROM t;
----

FROM UNIQUEJOIN own (own.a), t (t.a) SELECT own.a;
----

PREPARE q FROM SELECT * FROM t WHERE a = ?; EXECUTE q USING 1;
----

EXPLAIN SELECT * FROM t;
----

EXPLAIN ANALYZE SELECT * FROM t;
----

EXPLAIN DROP TABLE t;
----

INSERT INTO own SELECT * FROM t;
----

FROM t INSERT INTO own SELECT a, b;
----

MERGE INTO own_acid o USING t ON o.a = t.a WHEN MATCHED THEN DELETE;
----

DELETE FROM own_acid WHERE a IN (SELECT a FROM t);
----

CREATE TABLE copy AS SELECT * FROM t;
----

CREATE TABLE copy LIKE t;
----

CREATE VIEW copy AS SELECT * FROM t;
----

ALTER VIEW own_v AS SELECT a FROM t;
----

CREATE MATERIALIZED VIEW copy AS SELECT a FROM acid;
----

CREATE TABLE copy (a INT, FOREIGN KEY (a) REFERENCES t (a) DISABLE);
----

ALTER TABLE own ADD CONSTRAINT fk FOREIGN KEY (a) REFERENCES t (a) DISABLE;
----

EXPORT TABLE t TO '${tmp}/out';
----

ANALYZE TABLE t COMPUTE STATISTICS;
----

-- Writing.
INSERT INTO t VALUES (2, 'y');
----

INSERT OVERWRITE TABLE t VALUES (2, 'y');
----

FROM own INSERT INTO own_acid SELECT a, b INSERT INTO t SELECT a, b;
----

UPDATE acid SET b = 'y';
----

DELETE FROM acid;
----

MERGE INTO acid USING own ON acid.a = own.a WHEN NOT MATCHED THEN INSERT VALUES (own.a, own.b);
----

LOAD DATA INPATH '${tmp}/export/data' INTO TABLE t;
----

TRUNCATE TABLE t;
----

MSCK REPAIR TABLE p;
----

-- Defining.
CREATE TABLE hr.new (a INT);
----

CREATE VIEW hr.new AS SELECT 1;
----

CREATE MATERIALIZED VIEW hr.new AS SELECT a FROM own_acid;
----

CREATE OR REPLACE VIEW v AS SELECT 1;
----

CREATE TABLE information_schema.new (a INT);
----

DROP TABLE t;
----

DROP TABLE IF EXISTS t PURGE;
----

DROP VIEW v;
----

DROP MATERIALIZED VIEW mv;
----

DROP DATABASE hr;
----

ALTER DATABASE hr SET DBPROPERTIES ('a'='b');
----

ALTER DATABASE own_db SET OWNER USER admin;
----

ALTER DATABASE own_db SET LOCATION '${tmp}/db';
----

ALTER DATABASE own_db SET MANAGEDLOCATION '${tmp}/db';
----

ALTER MATERIALIZED VIEW mv REBUILD;
----

ALTER MATERIALIZED VIEW mv DISABLE REWRITE;
----

ALTER VIEW v AS SELECT 1;
----

ALTER VIEW v RENAME TO w;
----

ALTER VIEW own_v SET OWNER USER admin;
----

ALTER TABLE own SET OWNER USER admin;
----

ALTER TABLE own RENAME TO hr.own;
----

ALTER TABLE t RENAME TO u;
----

ALTER TABLE t SET TBLPROPERTIES ('a'='b');
----

ALTER TABLE t UNSET TBLPROPERTIES ('numRows');
----

ALTER TABLE t ADD COLUMNS (c INT);
----

ALTER TABLE t REPLACE COLUMNS (c INT);
----

ALTER TABLE t CHANGE b c STRING;
----

ALTER TABLE t UPDATE COLUMNS;
----

ALTER TABLE p PARTITION COLUMN (d INT);
----

ALTER TABLE t ADD CONSTRAINT u UNIQUE (b) DISABLE;
----

ALTER TABLE t DROP CONSTRAINT pk;
----

ALTER TABLE p ADD PARTITION (d='2');
----

ALTER TABLE p DROP PARTITION (d='1');
----

ALTER TABLE p PARTITION (d='1') RENAME TO PARTITION (d='2');
----

ALTER TABLE own_p EXCHANGE PARTITION (d='1') WITH TABLE p;
----

ALTER TABLE p EXCHANGE PARTITION (d='2') WITH TABLE own_p;
----

ALTER TABLE t TOUCH;
----

ALTER TABLE p ARCHIVE PARTITION (d='1');
----

ALTER TABLE p UNARCHIVE PARTITION (d='1');
----

ALTER TABLE t SET SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
----

ALTER TABLE t SET SERDEPROPERTIES ('field.delim'=',');
----

ALTER TABLE t UNSET SERDEPROPERTIES ('field.delim');
----

ALTER TABLE t SET FILEFORMAT ORC;
----

ALTER TABLE t SET LOCATION '${tmp}/t';
----

ALTER TABLE t CONCATENATE;
----

ALTER TABLE acid COMPACT 'major';
----

ALTER TABLE t CLUSTERED BY (a) INTO 2 BUCKETS;
----

ALTER TABLE t INTO 2 BUCKETS;
----

ALTER TABLE t NOT CLUSTERED;
----

ALTER TABLE t NOT SORTED;
----

ALTER TABLE t SKEWED BY (a) ON (1);
----

ALTER TABLE t NOT SKEWED;
----

ALTER TABLE t NOT STORED AS DIRECTORIES;
----

ALTER TABLE t SET SKEWED LOCATION (1='${tmp}/skew');
----

ALTER TABLE t UPDATE STATISTICS SET ('numRows'='5');
----

-- Looking.
DESCRIBE t;
----

DESCRIBE FORMATTED t a;
----

SHOW COLUMNS IN t;
----

SHOW CREATE TABLE t;
----

SHOW TBLPROPERTIES t;
----

SHOW PARTITIONS p;
----

SHOW LOCKS acid;
----

SHOW LOCKS;
----

SHOW COMPACTIONS;
----

SHOW TRANSACTIONS;
----

ABORT TRANSACTIONS 1;
----

-- Programs, functions and the server's files.
SELECT TRANSFORM (a) USING 'cat' FROM own;
----

FROM own MAP a USING 'cat';
----

SELECT in_file('x', '${tmp}/export/_metadata');
----

CREATE TABLE copy (a STRING CHECK (in_file(a, '${tmp}/export/_metadata')));
----

SELECT * FROM own ('avro.schema.url'='${tmp}/export/_metadata');
----

CREATE FUNCTION g AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFInFile';
----

CREATE TEMPORARY FUNCTION g AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFInFile';
----

DROP FUNCTION f;
----

CREATE TEMPORARY MACRO current_user() 'admin';
----

DROP TEMPORARY MACRO m;
----

LOAD DATA LOCAL INPATH '${tmp}/export/data' INTO TABLE own;
----

LOAD DATA INPATH '${tmp}/export/data' INTO TABLE own;
----

INSERT OVERWRITE LOCAL DIRECTORY '${tmp}/out' SELECT 1;
----

INSERT OVERWRITE DIRECTORY '${tmp}/out' SELECT 1;
----

EXPORT TABLE own TO '${tmp}/out';
----

IMPORT TABLE copy FROM '${tmp}/export';
----

CREATE EXTERNAL TABLE copy (a STRING) LOCATION '${tmp}/export/data';
----

CREATE TEMPORARY TABLE copy (a STRING) LOCATION '${tmp}/export/data';
----

CREATE TABLE copy LIKE FILE PARQUET '${tmp}/export/data';
----

CREATE DATABASE copy LOCATION '${tmp}/export';
----

CREATE DATABASE copy MANAGEDLOCATION '${tmp}/export';
----

CREATE MATERIALIZED VIEW copy TBLPROPERTIES ('skep.view.stamp'='{}') AS SELECT a FROM own_acid;
----

ALTER TABLE own SET LOCATION '${tmp}/export/data';
----

ALTER TABLE own_p ADD PARTITION (d='1') LOCATION '${tmp}/export/data';
----

dfs -ls ${tmp};
----

add file ${tmp}/export/_metadata;
----

list files;
----

delete files;
----

-- Roles, grants and policies.
CREATE ROLE mine;
----

DROP ROLE staff;
----

SET ROLE admin;
----

SET ROLE staff;
----

GRANT staff TO USER eve;
----

GRANT admin TO USER eve;
----

REVOKE staff FROM USER bob;
----

GRANT SELECT ON t TO USER eve;
----

REVOKE SELECT ON t FROM USER bob;
----

GRANT ALL ON URI '${tmp}' TO USER eve;
----

REVOKE ALL ON URI '${tmp}' FROM USER bob;
----

CREATE ROW FILTER mine ON own TO USER bob USING (false);
----

CREATE COLUMN MASK mine ON own (b) TO USER bob USING (NULL);
----

DROP ROW FILTER few ON t;
----

SHOW ROLES;
----

SHOW PRINCIPALS staff;
----

SHOW ROLE GRANT USER bob;
----

SHOW GRANT USER bob;
----

SHOW GRANT ON t;
----

SHOW POLICIES;
----

-- Listings have only the user's own tables, and no other is suggested.
SHOW TABLES;
SHOW VIEWS;
SHOW MATERIALIZED VIEWS;
SHOW TABLE EXTENDED LIKE 't';
SELECT DISTINCT table_name FROM information_schema.columns ORDER BY 1;
SELECT table_name FROM information_schema.views;
----

-- A database's owner doesn't own the tables that others have in it.
set user.name=admin;
CREATE TABLE own_db.t (a INT);
set user.name=eve;
DROP DATABASE own_db CASCADE;
CREATE TEMPORARY TABLE own_db.t (a INT);
DROP DATABASE own_db CASCADE;
----

-- Nothing has changed.
set user.name=admin;
SELECT * FROM t;
SHOW PARTITIONS p;
SHOW TABLES;
----
