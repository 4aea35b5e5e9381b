-- Two warehouses, as in the distributions of Hive 3 and 4.
SET hive.metastore.warehouse.external.dir=${tmp}/external;
CREATE DATABASE d; CREATE TABLE d.own (a INT); CREATE EXTERNAL TABLE d.lent (a INT);
CREATE TABLE own (a INT); CREATE EXTERNAL TABLE lent (a INT);
dfs -ls -C -R ${warehouse} ${tmp}/external
----

SET hive.create.as.external.legacy=true;
CREATE TABLE d.legacy AS SELECT 1 AS a; CREATE MANAGED TABLE d.managed (a INT); CREATE TRANSACTIONAL TABLE d.acid (a INT);
SHOW EXTENDED TABLES IN d; DROP TABLE d.legacy; dfs -ls -C ${tmp}/external/d.db
----

SET hive.external.table.purge.default=true;
CREATE EXTERNAL TABLE purged (a INT); CREATE EXTERNAL TABLE kept (a INT) TBLPROPERTIES ('external.table.purge' = 'false');
DROP TABLE purged; DROP TABLE kept; dfs -ls -C ${tmp}/external
----

SET hive.ddl.output.format=json;
CREATE TABLE p (a INT COMMENT 'say "a"') PARTITIONED BY (day STRING, hour INT); INSERT INTO p VALUES (1, 'x', 7);
SHOW DATABASES; SHOW TABLES 'own|p'; SHOW VIEWS; SHOW PARTITIONS p; DESCRIBE p; DESCRIBE DATABASE d;
DESCRIBE FORMATTED p
----
