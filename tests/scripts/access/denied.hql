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
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: eve lacks SELECT on default.t

SELECT count(*) FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:21 Permission denied: eve lacks SELECT on default.t

SELECT no_such_column FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:27 Permission denied: eve lacks SELECT on default.t

SELECT * FROM v;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: eve lacks SELECT on default.v

SELECT * FROM mv;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: eve lacks SELECT on default.mv

SELECT (SELECT max(a) FROM t);
----
FAILED: SemanticException [Error 40000]: Line 1:27 Permission denied: eve lacks SELECT on default.t

SELECT * FROM own WHERE EXISTS (SELECT 1 FROM t);
----
FAILED: SemanticException [Error 40000]: Line 1:46 Permission denied: eve lacks SELECT on default.t

WITH c AS (SELECT a FROM t) SELECT * FROM c;
----
FAILED: SemanticException [Error 40000]: Line 1:25 Permission denied: eve lacks SELECT on default.t

SELECT a FROM own UNION ALL SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:42 Permission denied: eve lacks SELECT on default.t

FROM UNIQUEJOIN own (own.a), t (t.a) SELECT own.a;
----
FAILED: SemanticException [Error 40000]: Line 1:5 Permission denied: eve lacks SELECT on default.t

PREPARE q FROM SELECT * FROM t WHERE a = ?; EXECUTE q USING 1;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT on default.t

EXPLAIN SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:22 Permission denied: eve lacks SELECT on default.t

EXPLAIN ANALYZE SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:30 Permission denied: eve lacks SELECT on default.t

EXPLAIN LOGICAL SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:30 Permission denied: eve lacks SELECT on default.t

EXPLAIN FORMATTED SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:32 Permission denied: eve lacks SELECT on default.t

EXPLAIN AST SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:26 Permission denied: eve lacks SELECT on default.t

EXPLAIN DEPENDENCY SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:33 Permission denied: eve lacks SELECT on default.t

EXPLAIN AUTHORIZATION SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:36 Permission denied: eve lacks SELECT on default.t

EXPLAIN LOCKS SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:28 Permission denied: eve lacks SELECT on default.t

EXPLAIN EXECUTE q USING 1;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT on default.t

EXPLAIN DEPENDENCY SHOW PARTITIONS p;
----
FAILED: SemanticException [Error 40000]: Line 1:35 Permission denied: eve lacks any privilege on default.p

EXPLAIN DROP TABLE t;
----
FAILED: SemanticException [Error 40000]: Line 1:19 Permission denied: eve does not own default.t

INSERT INTO own SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:30 Permission denied: eve lacks SELECT on default.t

FROM t INSERT INTO own SELECT a, b;
----
FAILED: SemanticException [Error 40000]: Line 1:5 Permission denied: eve lacks SELECT on default.t

MERGE INTO own_acid o USING t ON o.a = t.a WHEN MATCHED THEN DELETE;
----
FAILED: SemanticException [Error 40000]: Line 1:28 Permission denied: eve lacks SELECT on default.t

DELETE FROM own_acid WHERE a IN (SELECT a FROM t);
----
FAILED: SemanticException [Error 40000]: Line 1:47 Permission denied: eve lacks SELECT on default.t

CREATE TABLE copy AS SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:35 Permission denied: eve lacks SELECT on default.t

CREATE TABLE copy LIKE t;
----
FAILED: SemanticException [Error 40000]: Line 1:23 Permission denied: eve lacks SELECT on default.t

CREATE VIEW copy AS SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:34 Permission denied: eve lacks SELECT on default.t

ALTER VIEW own_v AS SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:34 Permission denied: eve lacks SELECT on default.t

CREATE MATERIALIZED VIEW copy AS SELECT a FROM acid;
----
FAILED: SemanticException [Error 40000]: Line 1:47 Permission denied: eve lacks SELECT on default.acid

CREATE TABLE copy (a INT, FOREIGN KEY (a) REFERENCES t (a) DISABLE);
----
FAILED: SemanticException [Error 40000]: Line 1:53 Permission denied: eve lacks SELECT on column a of default.t

ALTER TABLE own ADD CONSTRAINT fk FOREIGN KEY (a) REFERENCES t (a) DISABLE;
----
FAILED: SemanticException [Error 40000]: Line 1:61 Permission denied: eve lacks SELECT on column a of default.t

EXPORT TABLE t TO '${tmp}/out';
----
FAILED: SemanticException [Error 40000]: Line 1:13 Permission denied: eve lacks SELECT on default.t

ANALYZE TABLE t COMPUTE STATISTICS;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: eve lacks SELECT on default.t

-- Writing.
INSERT INTO t VALUES (2, 'y');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve lacks INSERT on default.t

INSERT OVERWRITE TABLE t VALUES (2, 'y');
----
FAILED: SemanticException [Error 40000]: Line 1:23 Permission denied: eve lacks INSERT on default.t

FROM own INSERT INTO own_acid SELECT a, b INSERT INTO t SELECT a, b;
----
FAILED: SemanticException [Error 40000]: Line 1:54 Permission denied: eve lacks INSERT on default.t

UPDATE acid SET b = 'y';
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: eve lacks UPDATE on column b of default.acid

DELETE FROM acid;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve lacks DELETE on default.acid

MERGE INTO acid USING own ON acid.a = own.a WHEN NOT MATCHED THEN INSERT VALUES (own.a, own.b);
----
FAILED: SemanticException [Error 40000]: Line 1:11 Permission denied: eve lacks INSERT on default.acid

LOAD DATA INPATH '${tmp}/export/data' INTO TABLE t;
----
FAILED: SemanticException [Error 40000]: Line 1:64 Permission denied: eve lacks INSERT on default.t

TRUNCATE TABLE t;
----
FAILED: SemanticException [Error 40000]: Line 1:15 Permission denied: eve does not own default.t

MSCK REPAIR TABLE p;
----
FAILED: SemanticException [Error 40000]: Line 1:18 Permission denied: eve does not own default.p

-- Defining.
CREATE TABLE hr.new (a INT);
----
FAILED: SemanticException [Error 40000]: Permission denied: eve does not own the database hr

CREATE VIEW hr.new AS SELECT 1;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve does not own the database hr

CREATE MATERIALIZED VIEW hr.new AS SELECT a FROM own_acid;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve does not own the database hr

CREATE OR REPLACE VIEW v AS SELECT 1;
----
FAILED: SemanticException [Error 40000]: Line 1:23 Permission denied: eve does not own default.v

CREATE TABLE information_schema.new (a INT);
----
FAILED: SemanticException [Error 40000]: Permission denied: eve does not own the database information_schema

CREATE DATABASE sys;
----
FAILED: SemanticException [Error 40000]: Permission denied: creating the database sys is for admins

CREATE OR REPLACE VIEW sys.query_history AS SELECT 1;
----
FAILED: SemanticException [Error 40000]: Line 1:23 Permission denied: eve does not own sys.query_history

DROP TABLE t;
----
FAILED: SemanticException [Error 40000]: Line 1:11 Permission denied: eve does not own default.t

DROP TABLE IF EXISTS t PURGE;
----
FAILED: SemanticException [Error 40000]: Line 1:21 Permission denied: eve does not own default.t

DROP VIEW v;
----
FAILED: SemanticException [Error 40000]: Line 1:10 Permission denied: eve does not own default.v

DROP MATERIALIZED VIEW mv;
----
FAILED: SemanticException [Error 40000]: Line 1:23 Permission denied: eve does not own default.mv

DROP DATABASE hr;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve does not own the database hr

ALTER DATABASE hr SET DBPROPERTIES ('a'='b');
----
FAILED: SemanticException [Error 40000]: Permission denied: eve does not own the database hr

ALTER DATABASE own_db SET OWNER USER admin;
----
FAILED: SemanticException [Error 40000]: Permission denied: changing the owner or the location of a database is for admins

ALTER DATABASE own_db SET LOCATION '${tmp}/db';
----
FAILED: SemanticException [Error 40000]: Permission denied: changing the owner or the location of a database is for admins

ALTER DATABASE own_db SET MANAGEDLOCATION '${tmp}/db';
----
FAILED: SemanticException [Error 40000]: Permission denied: changing the owner or the location of a database is for admins

ALTER MATERIALIZED VIEW mv REBUILD;
----
FAILED: SemanticException [Error 40000]: Line 1:24 Permission denied: eve does not own default.mv

ALTER MATERIALIZED VIEW mv DISABLE REWRITE;
----
FAILED: SemanticException [Error 40000]: Line 1:24 Permission denied: eve does not own default.mv

ALTER VIEW v AS SELECT 1;
----
FAILED: SemanticException [Error 40000]: Line 1:11 Permission denied: eve does not own default.v

ALTER VIEW v RENAME TO w;
----
FAILED: SemanticException [Error 40000]: Line 1:11 Permission denied: eve does not own default.v

ALTER VIEW own_v SET OWNER USER admin;
----
FAILED: SemanticException [Error 40000]: Permission denied: SET OWNER is for admins

ALTER TABLE own SET OWNER USER admin;
----
FAILED: SemanticException [Error 40000]: Permission denied: SET OWNER is for admins

ALTER TABLE own RENAME TO hr.own;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve does not own the database hr

ALTER TABLE t RENAME TO u;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t SET TBLPROPERTIES ('a'='b');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t UNSET TBLPROPERTIES ('numRows');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t ADD COLUMNS (c INT);
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t REPLACE COLUMNS (c INT);
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t CHANGE b c STRING;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t UPDATE COLUMNS;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE p PARTITION COLUMN (d INT);
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.p

ALTER TABLE t ADD CONSTRAINT u UNIQUE (b) DISABLE;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t DROP CONSTRAINT pk;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE p ADD PARTITION (d='2');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve lacks INSERT on default.p

ALTER TABLE p DROP PARTITION (d='1');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve lacks DELETE on default.p

ALTER TABLE p PARTITION (d='1') RENAME TO PARTITION (d='2');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.p

ALTER TABLE own_p EXCHANGE PARTITION (d='1') WITH TABLE p;
----
FAILED: SemanticException [Error 40000]: Line 1:56 Permission denied: eve lacks SELECT on default.p

ALTER TABLE p EXCHANGE PARTITION (d='2') WITH TABLE own_p;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve lacks INSERT on default.p

ALTER TABLE t TOUCH;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE p ARCHIVE PARTITION (d='1');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.p

ALTER TABLE p UNARCHIVE PARTITION (d='1');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.p

ALTER TABLE t SET SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t SET SERDEPROPERTIES ('field.delim'=',');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t UNSET SERDEPROPERTIES ('field.delim');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t SET FILEFORMAT ORC;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t SET LOCATION '${tmp}/t';
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t CONCATENATE;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE acid COMPACT 'major';
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.acid

ALTER TABLE t CLUSTERED BY (a) INTO 2 BUCKETS;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t INTO 2 BUCKETS;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t NOT CLUSTERED;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t NOT SORTED;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t SKEWED BY (a) ON (1);
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t NOT SKEWED;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t NOT STORED AS DIRECTORIES;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t SET SKEWED LOCATION (1='${tmp}/skew');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

ALTER TABLE t UPDATE STATISTICS SET ('numRows'='5');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: eve does not own default.t

-- Looking.
DESCRIBE t;
----
FAILED: SemanticException [Error 40000]: Line 1:9 Permission denied: eve lacks any privilege on default.t

DESCRIBE FORMATTED t a;
----
FAILED: SemanticException [Error 40000]: Line 1:19 Permission denied: eve lacks any privilege on default.t

SHOW COLUMNS IN t;
----
FAILED: SemanticException [Error 40000]: Line 1:16 Permission denied: eve lacks any privilege on default.t

SHOW CREATE TABLE t;
----
FAILED: SemanticException [Error 40000]: Line 1:18 Permission denied: eve lacks any privilege on default.t

SHOW TBLPROPERTIES t;
----
FAILED: SemanticException [Error 40000]: Line 1:19 Permission denied: eve lacks any privilege on default.t

SHOW PARTITIONS p;
----
FAILED: SemanticException [Error 40000]: Line 1:16 Permission denied: eve lacks any privilege on default.p

SHOW LOCKS acid;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks any privilege on default.acid

SHOW COMPACTIONS acid;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks any privilege on default.acid

CREATE TEMPORARY TABLE acid (a INT); SHOW COMPACTIONS acid; SHOW LOCKS acid; DROP TABLE acid;
----
FAILED: SemanticException Line 1:17 default.acid is temporary or built in
FAILED: SemanticException Line 1:11 default.acid is temporary or built in

SHOW LOCKS;
----
FAILED: SemanticException [Error 40000]: Permission denied: a listing for more than one table is for admins

SHOW COMPACTIONS;
----
FAILED: SemanticException [Error 40000]: Permission denied: a listing for more than one table is for admins

SHOW TRANSACTIONS;
----
FAILED: SemanticException [Error 40000]: Permission denied: SHOW TRANSACTIONS is for admins

ABORT TRANSACTIONS 1;
----
FAILED: SemanticException [Error 40000]: Permission denied: ABORT TRANSACTIONS is for admins

-- Programs, functions and the server's files.
SELECT TRANSFORM (a) USING 'cat' FROM own;
----
FAILED: SemanticException [Error 40000]: Permission denied: TRANSFORM is for admins

FROM own MAP a USING 'cat';
----
FAILED: SemanticException [Error 40000]: Permission denied: TRANSFORM is for admins

SELECT in_file('x', '${tmp}/export/_metadata');
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: the function in_file is for admins

CREATE TABLE copy (a STRING CHECK (in_file(a, '${tmp}/export/_metadata')));
----
FAILED: SemanticException [Error 10326]: Line 1:28 Invalid Constraint syntax Invalid CHECK constraint expression: in_file(a, '${tmp}/export/_metadata'). Permission denied: the function in_file is for admins

SELECT * FROM own ('avro.schema.url'='${tmp}/export/_metadata');
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: a table property in a FROM clause is for admins

CREATE FUNCTION g AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFInFile';
----
FAILED: SemanticException [Error 40000]: Permission denied: creating or dropping a function or a macro is for admins

CREATE TEMPORARY FUNCTION g AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFInFile';
----
FAILED: SemanticException [Error 40000]: Permission denied: creating or dropping a function or a macro is for admins

DROP FUNCTION f;
----
FAILED: SemanticException [Error 40000]: Permission denied: creating or dropping a function or a macro is for admins

CREATE TEMPORARY MACRO current_user() 'admin';
----
FAILED: SemanticException [Error 40000]: Permission denied: creating or dropping a function or a macro is for admins

DROP TEMPORARY MACRO m;
----
FAILED: SemanticException [Error 40000]: Permission denied: creating or dropping a function or a macro is for admins

LOAD DATA LOCAL INPATH '${tmp}/export/data' INTO TABLE own;
----
FAILED: SemanticException [Error 40000]: Permission denied: LOAD DATA LOCAL is for admins

LOAD DATA INPATH '${tmp}/export/data' INTO TABLE own;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT, INSERT, DELETE on the URI file:${tmp}/export/data

INSERT OVERWRITE LOCAL DIRECTORY '${tmp}/out' SELECT 1;
----
FAILED: SemanticException [Error 40000]: Line 1:0 Permission denied: LOCAL DIRECTORY is for admins

INSERT OVERWRITE DIRECTORY '${tmp}/out' SELECT 1;
----
FAILED: SemanticException [Error 40000]: Line 1:0 Permission denied: eve lacks INSERT, DELETE on the URI file:${tmp}/out

EXPORT TABLE own TO '${tmp}/out';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks INSERT on the URI file:${tmp}/out

IMPORT TABLE copy FROM '${tmp}/export';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT on the URI file:${tmp}/export

CREATE EXTERNAL TABLE copy (a STRING) LOCATION '${tmp}/export/data';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT, INSERT, DELETE on the URI file:${tmp}/export/data

CREATE TEMPORARY TABLE copy (a STRING) LOCATION '${tmp}/export/data';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT, INSERT, DELETE on the URI file:${tmp}/export/data

CREATE TABLE copy LIKE FILE PARQUET '${tmp}/export/data';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT on the URI file:${tmp}/export/data

CREATE DATABASE copy LOCATION '${tmp}/export';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT, INSERT, DELETE on the URI file:${tmp}/export

CREATE DATABASE copy MANAGEDLOCATION '${tmp}/export';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT, INSERT, DELETE on the URI file:${tmp}/export

CREATE MATERIALIZED VIEW copy TBLPROPERTIES ('skep.view.stamp'='{}') AS SELECT a FROM own_acid;
----
FAILED: SemanticException [Error 40000]: Permission denied: the property skep.view.stamp is for admins

ALTER TABLE own SET LOCATION '${tmp}/export/data';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT, INSERT, DELETE on the URI file:${tmp}/export/data

ALTER TABLE own_p ADD PARTITION (d='1') LOCATION '${tmp}/export/data';
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT, INSERT, DELETE on the URI file:${tmp}/export/data

dfs -ls ${tmp};
----
Query returned non-zero code: 1, cause: Permission denied: the command dfs is for admins
FAILED: SemanticException [Error 40000]: Permission denied: the command dfs is for admins

add file ${tmp}/export/_metadata;
----
Query returned non-zero code: 1, cause: Permission denied: the command add is for admins
FAILED: SemanticException [Error 40000]: Permission denied: the command add is for admins

list files;
----
Query returned non-zero code: 1, cause: Permission denied: the command list is for admins
FAILED: SemanticException [Error 40000]: Permission denied: the command list is for admins

delete files;
----
Query returned non-zero code: 1, cause: Permission denied: the command delete is for admins
FAILED: SemanticException [Error 40000]: Permission denied: the command delete is for admins

-- Roles, grants and policies.
CREATE ROLE mine;
----
FAILED: SemanticException [Error 40000]: Permission denied: CREATE ROLE is for admins

DROP ROLE staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: DROP ROLE is for admins

SET ROLE admin;
----
FAILED: SemanticException [Error 40000]: Line 1:9 Permission denied: eve doesn't belong to role admin

SET ROLE staff;
----
FAILED: SemanticException [Error 40000]: Line 1:9 Permission denied: eve doesn't belong to role staff

GRANT staff TO USER eve;
----
FAILED: SemanticException [Error 40000]: Line 1:6 Permission denied: eve lacks the admin option on role staff

GRANT admin TO USER eve;
----
FAILED: SemanticException [Error 40000]: Line 1:6 Permission denied: eve lacks the admin option on role admin

REVOKE staff FROM USER bob;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: eve lacks the admin option on role staff

GRANT SELECT ON t TO USER eve;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks any privilege on default.t

REVOKE SELECT ON t FROM USER bob;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT with grant option on default.t

GRANT ALL ON URI '${tmp}' TO USER eve;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT with grant option on the URI file:${tmp}

REVOKE ALL ON URI '${tmp}' FROM USER bob;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks SELECT with grant option on the URI file:${tmp}

CREATE ROW FILTER mine ON own TO USER bob USING (false);
----
FAILED: SemanticException [Error 40000]: Permission denied: creating a policy is for admins

CREATE COLUMN MASK mine ON own (b) TO USER bob USING (NULL);
----
FAILED: SemanticException [Error 40000]: Permission denied: creating a policy is for admins

DROP ROW FILTER few ON t;
----
FAILED: SemanticException [Error 40000]: Permission denied: dropping a policy is for admins

DROP COLUMN MASK IF EXISTS few ON t;
----
FAILED: SemanticException [Error 40000]: Permission denied: dropping a policy is for admins

SHOW ROLES;
----
FAILED: SemanticException [Error 40000]: Permission denied: SHOW ROLES is for admins

SHOW PRINCIPALS staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks the admin option on role staff

SHOW ROLE GRANT USER bob;
----
FAILED: SemanticException [Error 40000]: Permission denied: showing the roles of others is for admins

SHOW GRANT USER bob;
----
FAILED: SemanticException [Error 40000]: Permission denied: showing all the grants of others is for admins

SHOW GRANT ON t;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve lacks any privilege on default.t

SHOW POLICIES;
----
FAILED: SemanticException [Error 40000]: Permission denied: SHOW POLICIES is for admins

-- Listings have only the user's own tables, and no other is suggested.
SHOW TABLES;
SHOW VIEWS;
SHOW MATERIALIZED VIEWS;
SHOW TABLE EXTENDED LIKE 't';
SELECT DISTINCT table_name FROM information_schema.columns ORDER BY 1;
SELECT table_name FROM information_schema.views;
----
own
own_acid
own_p
own_v
own_v
own
own_acid
own_p
own_v
own_v

-- A database's owner doesn't own the tables that others have in it.
set user.name=admin;
CREATE TABLE own_db.t (a INT);
set user.name=eve;
DROP DATABASE own_db CASCADE;
CREATE TEMPORARY TABLE own_db.t (a INT);
DROP DATABASE own_db CASCADE;
----
FAILED: SemanticException [Error 40000]: Permission denied: eve does not own own_db.t
FAILED: SemanticException [Error 40000]: Permission denied: the temporary table own_db.t may hide one of another owner

-- Nothing has changed.
set user.name=admin;
SELECT * FROM t;
SHOW PARTITIONS p;
SHOW TABLES;
----
1	x
d=1
acid
mv
own
own_acid
own_p
own_v
p
t
v
