INSERT OVERWRITE DIRECTORY '${tmp}/schema' SELECT '{"type":"record","name":"r","fields":[{"name":"a","type":"int"}]}';
CREATE TABLE t PARTITIONED BY (p INT) STORED AS AVRO TBLPROPERTIES ('avro.schema.url' = '${tmp}/schema/000000_0');
INSERT INTO t VALUES (1, 1); SELECT * FROM t
----
1	1

-- The schema gains a field in place, and the table follows it at once.
INSERT OVERWRITE DIRECTORY '${tmp}/schema'
SELECT '{"type":"record","name":"r","fields":[{"name":"b","type":"string","default":"none"},{"name":"a","type":"int"}]}';
INSERT INTO t VALUES ('x', 2, 1), ('y', 3, 2); INSERT INTO t PARTITION (p = 1) VALUES ('z', 4); SELECT * FROM t ORDER BY a
----
none	1	1
x	2	1
y	3	2
z	4	1

-- Without its schema, it can still be dropped.
dfs -rm -r ${tmp}/schema; SHOW COLUMNS IN t LIKE 'b'; DROP TABLE t; SHOW TABLES
----
