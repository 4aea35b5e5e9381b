CREATE TABLE t (a INT) PARTITIONED BY (day STRING, hour INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\;'
STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat' INPUTDRIVER 'in' OUTPUTDRIVER 'out';
dfs -mkdir -p ${warehouse}/t/day=a/hour=1 ${warehouse}/t/day=a/hour=2;
ALTER TABLE t RECOVER PARTITIONS
----
Partitions not in metastore:	t:day=a/hour=1	t:day=a/hour=2
Repair: Added partition to metastore t:day=a/hour=1
Repair: Added partition to metastore t:day=a/hour=2

ALTER TABLE t PARTITION (day = 'a') UPDATE STATISTICS SET ('numRows' = '5');
ALTER TABLE t PARTITION (day = 'a', hour = 1) UPDATE STATISTICS FOR COLUMN a SET ('numNulls' = '1') COMMENT 'guessed';
ANALYZE TABLE t PARTITION (day = 'a') COMPUTE STATISTICS PARTIALSCAN;
TRUNCATE TABLE t PARTITION (day = 'none')
----

-- Loaded files leave a partition its columns, as in Hive. Rows that are written give it the table's.
INSERT OVERWRITE DIRECTORY '${tmp}/two' ROW FORMAT DELIMITED FIELDS TERMINATED BY '\;' SELECT 1, 2;
ALTER TABLE t ADD COLUMNS (b INT);
LOAD DATA LOCAL INPATH '${tmp}/two' OVERWRITE INTO TABLE t PARTITION (day = 'a', hour = 1);
INSERT OVERWRITE TABLE t PARTITION (day = 'a', hour = 2) SELECT 1, 2;
SELECT * FROM t;
ALTER TABLE t REPLACE COLUMNS (a INT, b INT) CASCADE; SELECT * FROM t
----
1	NULL	a	1
1	2	a	2
Warning: 1 row had too many fields, and lost the last ones: "1;2", in the row at byte 0 of file:${warehouse}/t/day=a/hour=1/000000_0
1	2	a	1
1	2	a	2

SET hive.metastore.partition.name.whitelist.pattern=[a-z0-9]+;
LOAD DATA LOCAL INPATH '${tmp}/two' INTO TABLE t PARTITION (day = 'A!', hour = 1)
----
FAILED: Execution Error, return code 64. Partition value 'A!' doesn't match hive.metastore.partition.name.whitelist.pattern, [a-z0-9]+

CREATE TABLE e (`a.b` INT);
CREATE TABLE e (a INT) CLUSTERED BY (a) INTO 0 BUCKETS;
CREATE TABLE e (a INT) STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.RCFileOutputFormat' OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.RCFileOutputFormat';
CREATE TABLE e (a INT) STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.RCFileInputFormat' OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.RCFileInputFormat';
ALTER TABLE t SET LOCATION 'relative';
ALTER TABLE t PARTITION (day = 'a') SET LOCATION '${tmp}/all';
ALTER TABLE t PARTITION (day = 'a', hour = 1) ADD COLUMNS (c INT) CASCADE;
ALTER TABLE t PARTITION (day = 'a', hour = 1) ADD COLUMNS (day INT);
ALTER TABLE t INTO 2 BUCKETS;
ALTER TABLE t NOT STORED AS DIRECTORIES;
ALTER TABLE t ARCHIVE PARTITION (day = 'a')
----
FAILED: ParseException line 1:16 [., :] can not be used in column name in create table statement.
FAILED: SemanticException [Error 10037]: The number of buckets must be from 1 to 1000000, not 0
FAILED: SemanticException [Error 10054]: Input format must implement InputFormat: org.apache.hadoop.hive.ql.io.RCFileOutputFormat
FAILED: SemanticException [Error 10055]: Output Format must implement HiveOutputFormat: org.apache.hadoop.hive.ql.io.RCFileInputFormat
FAILED: SemanticException [Error 10244]: The new location must be absolute, and is 'relative'
FAILED: SemanticException [Error 10299]: Line 1:14 SET LOCATION does not allow partial partition spec {day=a}
FAILED: SemanticException [Error 10300]: Altering a partition does not support cascade
FAILED: SemanticException [Error 10035]: Column repeated in partitioning columns 'day'
FAILED: SemanticException [Error 10145]: Table is not bucketized: default.t
FAILED: SemanticException [Error 10196]: This operation is only valid on skewed table: default.t
FAILED: SemanticException [Error 10107]: Archiving methods are currently disabled.

dfs -mkdir ${tmp}/copies; dfs -cp ${tmp}/two ${tmp}/copies; dfs -cp -f ${tmp}/two ${tmp}/copies;
dfs -chmod -R u+rwX,go= ${tmp}/copies; dfs -head ${tmp}/copies/two/*; dfs -tail ${tmp}/copies/two/*;
dfs -touchz ${tmp}/copies/two/0; dfs -ls -C -S ${tmp}/copies/two;
dfs -chmod u+q ${tmp}/copies
----
1;2
1;2
${tmp}/copies/two/000000_0
${tmp}/copies/two/0
Query returned non-zero code: 1, cause: Command -chmod u+q ${tmp}/copies failed with exit code = 1: mode 'u+q' does not match the expected pattern
FAILED: Execution Error, return code 1. Command -chmod u+q ${tmp}/copies failed with exit code = 1: mode 'u+q' does not match the expected pattern
