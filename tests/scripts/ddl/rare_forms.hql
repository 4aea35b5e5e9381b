CREATE TABLE t (a INT) PARTITIONED BY (day STRING, hour INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\;'
STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat' INPUTDRIVER 'in' OUTPUTDRIVER 'out';
dfs -mkdir -p ${warehouse}/t/day=a/hour=1 ${warehouse}/t/day=a/hour=2;
ALTER TABLE t RECOVER PARTITIONS
----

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

SET hive.metastore.partition.name.whitelist.pattern=[a-z0-9]+;
LOAD DATA LOCAL INPATH '${tmp}/two' INTO TABLE t PARTITION (day = 'A!', hour = 1)
----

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

dfs -mkdir ${tmp}/copies; dfs -cp ${tmp}/two ${tmp}/copies; dfs -cp -f ${tmp}/two ${tmp}/copies;
dfs -chmod -R u+rwX,go= ${tmp}/copies; dfs -head ${tmp}/copies/two/*; dfs -tail ${tmp}/copies/two/*;
dfs -touchz ${tmp}/copies/two/0; dfs -ls -C -S ${tmp}/copies/two;
dfs -chmod u+q ${tmp}/copies
----
