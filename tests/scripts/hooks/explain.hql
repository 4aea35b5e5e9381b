CREATE TABLE t (a INT) PARTITIONED BY (p INT);
INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);
CREATE TABLE acid (a INT) PARTITIONED BY (p INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
CREATE VIEW v AS SELECT * FROM t WHERE p > 1;
CREATE VIEW w AS SELECT v.a FROM v JOIN t ON v.p = t.p WHERE t.p < 3;
----

EXPLAIN DEPENDENCY SELECT * FROM v;
----
{"input_tables":[{"tablename":"default@t","tabletype":"MANAGED_TABLE","tableParents":"[default@v]"},{"tablename":"default@v","tabletype":"VIRTUAL_VIEW"}],"input_partitions":[{"partitionName":"default@t@p=2","partitionParents":"[default@v]"},{"partitionName":"default@t@p=3","partitionParents":"[default@v]"}]}

EXPLAIN DEPENDENCY INSERT INTO acid SELECT a, 1 FROM w;
----
{"input_tables":[{"tablename":"default@t","tabletype":"MANAGED_TABLE","tableParents":"[default@v, default@w]"},{"tablename":"default@v","tabletype":"VIRTUAL_VIEW","tableParents":"[default@w]"},{"tablename":"default@w","tabletype":"VIRTUAL_VIEW"}],"input_partitions":[{"partitionName":"default@t@p=2","partitionParents":"[default@v]"}]}

EXPLAIN AUTHORIZATION INSERT INTO acid PARTITION (p = 1) SELECT a FROM v WHERE p = 3;
----
INPUTS: 
  default@t
  default@t@p=3
  default@v
OUTPUTS: 
  default@acid@p=1
CURRENT_USER: 
  tester
OPERATION: 
  QUERY

EXPLAIN FORMATTED AUTHORIZATION DROP VIEW w;
----
{"INPUTS":["default@w"],"OUTPUTS":["database:default","default@w"],"CURRENT_USER":"tester","OPERATION":"DROPVIEW"}

EXPLAIN LOCKS INSERT INTO acid PARTITION (p = 1) SELECT a FROM w;
----
LOCK INFORMATION:
default.acid.p=1 -> SHARED_WRITE
default.t -> SHARED_READ

EXPLAIN LOCKS DELETE FROM acid;
----
LOCK INFORMATION:
default.acid -> EXCL_WRITE

EXPLAIN LOCKS FORMATTED INSERT OVERWRITE TABLE t PARTITION (p = 1) SELECT a FROM acid;
----
{"LOCK INFORMATION:":[{"name":"default.acid","type":"SHARED_READ"},{"name":"default.t","type":"EXCLUSIVE"}]}

EXPLAIN FORMATTED SELECT '"' AS quote FROM acid LIMIT 1;
----
{"STAGE DEPENDENCIES":{"Stage-1":{"ROOT STAGE":"TRUE"}},"STAGE PLANS":{"Stage-1":{"step":"Fetch","operators":[{"name":"Limit","details":"1","inputs":[{"name":"Project","details":"'\"' AS quote#7","inputs":[{"name":"Scan","details":"default.acid, columns=[], partitions=0, files=0 (estimate=1)","inputs":[]}]}]}]}}}

-- Nothing has changed.
SELECT count(*) FROM acid;
SHOW VIEWS;
----
0
v
w
