-- Two warehouses, as in the distributions of Hive 3 and 4.
SET hive.metastore.warehouse.external.dir=${tmp}/external;
CREATE DATABASE d; CREATE TABLE d.own (a INT); CREATE EXTERNAL TABLE d.lent (a INT);
CREATE TABLE own (a INT); CREATE EXTERNAL TABLE lent (a INT);
dfs -ls -C -R ${warehouse} ${tmp}/external
----
${warehouse}/d.db
${warehouse}/d.db/own
${warehouse}/own
${tmp}/external/d.db
${tmp}/external/d.db/lent
${tmp}/external/lent

SET hive.create.as.external.legacy=true;
CREATE TABLE d.legacy AS SELECT 1 AS a; CREATE MANAGED TABLE d.managed (a INT); CREATE TRANSACTIONAL TABLE d.acid (a INT);
SHOW EXTENDED TABLES IN d; DROP TABLE d.legacy; dfs -ls -C ${tmp}/external/d.db
----
acid	MANAGED_TABLE
legacy	EXTERNAL_TABLE
lent	EXTERNAL_TABLE
managed	MANAGED_TABLE
own	MANAGED_TABLE
${tmp}/external/d.db/lent

SET hive.external.table.purge.default=true;
CREATE EXTERNAL TABLE purged (a INT); CREATE EXTERNAL TABLE kept (a INT) TBLPROPERTIES ('external.table.purge' = 'false');
DROP TABLE purged; DROP TABLE kept; dfs -ls -C ${tmp}/external
----
${tmp}/external/d.db
${tmp}/external/kept
${tmp}/external/lent

SET hive.ddl.output.format=json;
CREATE TABLE p (a INT COMMENT 'say "a"') PARTITIONED BY (day STRING, hour INT); INSERT INTO p VALUES (1, 'x', 7);
SHOW DATABASES; SHOW TABLES 'own|p'; SHOW VIEWS; SHOW PARTITIONS p; DESCRIBE p; DESCRIBE DATABASE d;
DESCRIBE FORMATTED p
----
{"databases":["d","default"]}
{"tables":["own","p"]}
{"tables":[]}
{"partitions":[{"name":"day='x',hour='7'","values":[{"columnName":"day","columnValue":"x"},{"columnName":"hour","columnValue":"7"}]}]}
{"columns":[{"name":"a","type":"int","comment":"say \"a\""},{"name":"day","type":"string"},{"name":"hour","type":"int"}]}
{"database":"d","location":"file:${tmp}/external/d.db","managedLocation":"file:${warehouse}/d.db","owner":"tester","ownerType":"USER"}
FAILED: SemanticException This form of DESCRIBE as JSON is not supported yet
