-- CREATE TABLE AS never replaces the files of another table.
CREATE EXTERNAL TABLE report (a INT); INSERT INTO report VALUES (1); ALTER TABLE report RENAME TO old_report;
CREATE TABLE report AS SELECT 2 AS a;
SELECT * FROM old_report
----
FAILED: SemanticException [Error 10304]: CREATE-TABLE-AS-SELECT cannot create table with location to a non-empty directory: file:${warehouse}/report
1

DROP TABLE old_report; CREATE TABLE report AS SELECT 2 AS a; SELECT * FROM report
----
2

-- A database stays while another's materialized view is built from it.
CREATE DATABASE source; CREATE TRANSACTIONAL TABLE source.t (a INT) STORED AS ORC; INSERT INTO source.t VALUES (1);
CREATE MATERIALIZED VIEW source.own AS SELECT a FROM source.t; CREATE MATERIALIZED VIEW other AS SELECT a FROM source.t;
DROP DATABASE source CASCADE;
SHOW TABLES IN source
----
FAILED: Execution Error, return code 64. Cannot drop source: materialized views use it: default.other
own
t

-- LIKE takes over transactions, unless the new table can't have them.
CREATE TABLE twin LIKE source.t; INSERT INTO twin VALUES (1); UPDATE twin SET a = 2; SELECT * FROM twin;
CREATE EXTERNAL TABLE outside LIKE twin; CREATE TEMPORARY TABLE brief LIKE twin; CREATE TABLE plain LIKE twin STORED AS TEXTFILE;
SHOW TBLPROPERTIES outside ('transactional'); SHOW TBLPROPERTIES brief ('transactional'); SHOW TBLPROPERTIES plain ('transactional')
----
2
Table default.outside does not have property: transactional
Table default.brief does not have property: transactional
Table default.plain does not have property: transactional

EXPORT TABLE twin TO '${tmp}/twin'; IMPORT EXTERNAL TABLE imported FROM '${tmp}/twin';
SELECT * FROM imported; SHOW TBLPROPERTIES imported ('transactional')
----
2
Table default.imported does not have property: transactional

-- Files never go to a table that hashes into buckets in another way.
CREATE TABLE v1 (a INT) PARTITIONED BY (p INT) CLUSTERED BY (a) INTO 2 BUCKETS TBLPROPERTIES ('bucketing_version' = '1');
CREATE TABLE v2 (a INT) PARTITIONED BY (p INT) CLUSTERED BY (a) INTO 2 BUCKETS; CREATE TABLE like_v1 LIKE v1;
INSERT INTO v1 VALUES (1, 1); EXPORT TABLE v1 TO '${tmp}/v1';
IMPORT TABLE v2 FROM '${tmp}/v1';
ALTER TABLE v2 EXCHANGE PARTITION (p = 1) WITH TABLE v1;
ALTER TABLE like_v1 EXCHANGE PARTITION (p = 1) WITH TABLE v1; SELECT * FROM like_v1
----
FAILED: SemanticException [Error 10120]: The existing table is not compatible with the Export/Import spec. Table bucketing spec does not match
FAILED: SemanticException [Error 10235]: Tables have incompatible schemas and their partitions cannot be exchanged.
1	1

-- DELETE finds a partition whose folder is named after another.
CREATE TRANSACTIONAL TABLE crossed (a INT) PARTITIONED BY (p INT) STORED AS ORC;
ALTER TABLE crossed ADD PARTITION (p = 1) LOCATION 'p=2' PARTITION (p = 2) LOCATION 'p=1' PARTITION (p = 3) LOCATION '${tmp}/far';
INSERT INTO crossed VALUES (1, 1), (2, 2), (3, 3), (4, 4), (5, 1);
DELETE FROM crossed WHERE a = 1; DELETE FROM crossed WHERE a IN (3, 4); SELECT * FROM crossed ORDER BY a
----
2	2
5	1

OPTIMIZE TABLE crossed REWRITE DATA; dfs -ls -C -r ${warehouse}/crossed;
SHOW COMPACTIONS COMPACTIONID = 99; SHOW COMPACTIONS crossed TYPE 'major' LIMIT 0
----
${warehouse}/crossed/p=4
${warehouse}/crossed/p=2
${warehouse}/crossed/p=1
CompactionId	Database	Table	Partition	Type	State	Start Time	Duration(ms)	Error message	Initiator
CompactionId	Database	Table	Partition	Type	State	Start Time	Duration(ms)	Error message	Initiator

CREATE TABLE mixed (a INT) PARTITIONED BY (p INT); INSERT INTO mixed VALUES (1, 1); ALTER TABLE mixed SET FILEFORMAT ORC;
ALTER TABLE mixed SET TBLPROPERTIES ('transactional' = 'true')
----
FAILED: SemanticException default.mixed can't become fully transactional: its partition p=1 is not ORC
