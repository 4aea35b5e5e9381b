CREATE DATABASE shop;
CREATE TABLE shop.orders (id INT, who STRING COMMENT 'the buyer', total DOUBLE) PARTITIONED BY (day STRING);
INSERT INTO shop.orders VALUES (1, 'ann', 5, 'mon'), (2, 'bob', 7, 'tue');
CREATE VIEW big AS SELECT id, who, day FROM shop.orders WHERE total > 6;
set hive.exec.pre.hooks=org.apache.hadoop.hive.ql.hooks.PreExecutePrinter;
set hive.exec.post.hooks= org.apache.hadoop.hive.ql.hooks.ATSHook, org.apache.hadoop.hive.ql.hooks.PostExecutePrinter;
----

-- Only the partitions that the filters leave are read. A query's post-hooks follow its rows.
SELECT who FROM big WHERE day = 'tue';
----
PREHOOK: query: SELECT who FROM big WHERE day = 'tue'
PREHOOK: type: QUERY
PREHOOK: Input: default@big
PREHOOK: Input: shop@orders
PREHOOK: Input: shop@orders@day=tue
bob
POSTHOOK: query: SELECT who FROM big WHERE day = 'tue'
POSTHOOK: type: QUERY
POSTHOOK: Input: default@big
POSTHOOK: Input: shop@orders
POSTHOOK: Input: shop@orders@day=tue

CREATE TABLE spent PARTITIONED BY (day) AS SELECT who, day, sum(total) AS total, count(*) AS n FROM shop.orders GROUP BY who, day;
----
PREHOOK: query: CREATE TABLE spent PARTITIONED BY (day) AS SELECT who, day, sum(total) AS total, count(*) AS n FROM shop.orders GROUP BY who, day
PREHOOK: type: CREATETABLE_AS_SELECT
PREHOOK: Input: shop@orders
PREHOOK: Input: shop@orders@day=mon
PREHOOK: Input: shop@orders@day=tue
PREHOOK: Output: database:default
PREHOOK: Output: default@spent
POSTHOOK: query: CREATE TABLE spent PARTITIONED BY (day) AS SELECT who, day, sum(total) AS total, count(*) AS n FROM shop.orders GROUP BY who, day
POSTHOOK: type: CREATETABLE_AS_SELECT
POSTHOOK: Input: shop@orders
POSTHOOK: Input: shop@orders@day=mon
POSTHOOK: Input: shop@orders@day=tue
POSTHOOK: Output: database:default
POSTHOOK: Output: default@spent
POSTHOOK: Output: default@spent@day=mon
POSTHOOK: Output: default@spent@day=tue
POSTHOOK: Lineage: spent PARTITION(day=mon).n EXPRESSION [(orders)orders.null, ]
POSTHOOK: Lineage: spent PARTITION(day=mon).total EXPRESSION [(orders)orders.FieldSchema(name:total, type:double, comment:null), ]
POSTHOOK: Lineage: spent PARTITION(day=mon).who SIMPLE [(orders)orders.FieldSchema(name:who, type:string, comment:the buyer), ]
POSTHOOK: Lineage: spent PARTITION(day=tue).n EXPRESSION [(orders)orders.null, ]
POSTHOOK: Lineage: spent PARTITION(day=tue).total EXPRESSION [(orders)orders.FieldSchema(name:total, type:double, comment:null), ]
POSTHOOK: Lineage: spent PARTITION(day=tue).who SIMPLE [(orders)orders.FieldSchema(name:who, type:string, comment:the buyer), ]

-- The partitions that get rows are known only afterwards.
INSERT OVERWRITE TABLE spent PARTITION (day) SELECT INPUT__FILE__NAME, 1, id, day FROM shop.orders WHERE id = 1;
----
PREHOOK: query: INSERT OVERWRITE TABLE spent PARTITION (day) SELECT INPUT__FILE__NAME, 1, id, day FROM shop.orders WHERE id = 1
PREHOOK: type: QUERY
PREHOOK: Input: shop@orders
PREHOOK: Input: shop@orders@day=mon
PREHOOK: Input: shop@orders@day=tue
PREHOOK: Output: default@spent
POSTHOOK: query: INSERT OVERWRITE TABLE spent PARTITION (day) SELECT INPUT__FILE__NAME, 1, id, day FROM shop.orders WHERE id = 1
POSTHOOK: type: QUERY
POSTHOOK: Input: shop@orders
POSTHOOK: Input: shop@orders@day=mon
POSTHOOK: Input: shop@orders@day=tue
POSTHOOK: Output: default@spent
POSTHOOK: Output: default@spent@day=mon
POSTHOOK: Lineage: spent PARTITION(day=mon).n SIMPLE []
POSTHOOK: Lineage: spent PARTITION(day=mon).total EXPRESSION []
POSTHOOK: Lineage: spent PARTITION(day=mon).who SIMPLE [(orders)orders.FieldSchema(name:INPUT__FILE__NAME, type:string, comment:), ]

set hive.exec.pre.hooks=;
FROM shop.orders INSERT INTO spent PARTITION (day = 'wed') SELECT who, total, id
INSERT OVERWRITE LOCAL DIRECTORY '${tmp}/out' SELECT who, total, id;
----
POSTHOOK: query: FROM shop.orders INSERT INTO spent PARTITION (day = 'wed') SELECT who, total, id
INSERT OVERWRITE LOCAL DIRECTORY '${tmp}/out' SELECT who, total, id
POSTHOOK: type: QUERY
POSTHOOK: Input: shop@orders
POSTHOOK: Input: shop@orders@day=mon
POSTHOOK: Input: shop@orders@day=tue
POSTHOOK: Output: default@spent@day=wed
POSTHOOK: Output: file:${tmp}/out
POSTHOOK: Lineage: spent PARTITION(day=wed).n EXPRESSION [(orders)orders.FieldSchema(name:id, type:int, comment:null), ]
POSTHOOK: Lineage: spent PARTITION(day=wed).total SIMPLE [(orders)orders.FieldSchema(name:total, type:double, comment:null), ]
POSTHOOK: Lineage: spent PARTITION(day=wed).who SIMPLE [(orders)orders.FieldSchema(name:who, type:string, comment:the buyer), ]

-- As in Hive, a column that a filter fixes is a constant, unless an outer join pads it.
CREATE TEMPORARY TABLE fixed AS SELECT a.id + 1 AS id, a.who, a.total, b.total AS padded
FROM shop.orders a LEFT JOIN (SELECT * FROM shop.orders WHERE total = 5) b ON a.id = b.id WHERE a.id = 1 AND a.who IS NULL;
----
POSTHOOK: query: CREATE TEMPORARY TABLE fixed AS SELECT a.id + 1 AS id, a.who, a.total, b.total AS padded
FROM shop.orders a LEFT JOIN (SELECT * FROM shop.orders WHERE total = 5) b ON a.id = b.id WHERE a.id = 1 AND a.who IS NULL
POSTHOOK: type: CREATETABLE_AS_SELECT
POSTHOOK: Input: shop@orders
POSTHOOK: Input: shop@orders@day=mon
POSTHOOK: Input: shop@orders@day=tue
POSTHOOK: Output: database:default
POSTHOOK: Output: default@fixed
POSTHOOK: Lineage: fixed.id SIMPLE []
POSTHOOK: Lineage: fixed.padded SIMPLE [(orders)orders.FieldSchema(name:total, type:double, comment:null), ]
POSTHOOK: Lineage: fixed.total SIMPLE [(orders)orders.FieldSchema(name:total, type:double, comment:null), ]
POSTHOOK: Lineage: fixed.who SIMPLE []

LOAD DATA LOCAL INPATH '${tmp}/out' INTO TABLE spent PARTITION (day = 'thu');
----
POSTHOOK: query: LOAD DATA LOCAL INPATH '${tmp}/out' INTO TABLE spent PARTITION (day = 'thu')
POSTHOOK: type: LOAD
POSTHOOK: Input: file:${tmp}/out
POSTHOOK: Output: default@spent@day=thu

CREATE TABLE IF NOT EXISTS spent AS SELECT who FROM big WHERE false;
----
POSTHOOK: query: CREATE TABLE IF NOT EXISTS spent AS SELECT who FROM big WHERE false
POSTHOOK: type: CREATETABLE_AS_SELECT
POSTHOOK: Input: default@big
POSTHOOK: Input: shop@orders
POSTHOOK: Output: database:default
POSTHOOK: Output: default@spent

ALTER TABLE spent ADD PARTITION (day = 'fri') LOCATION '${tmp}/fri';
----
POSTHOOK: query: ALTER TABLE spent ADD PARTITION (day = 'fri') LOCATION '${tmp}/fri'
POSTHOOK: type: ALTERTABLE_ADDPARTS
POSTHOOK: Input: default@spent
POSTHOOK: Input: file:${tmp}/fri
POSTHOOK: Output: default@spent
POSTHOOK: Output: default@spent@day=fri

ALTER TABLE spent DROP PARTITION (day > 'tue');
----
POSTHOOK: query: ALTER TABLE spent DROP PARTITION (day > 'tue')
POSTHOOK: type: ALTERTABLE_DROPPARTS
POSTHOOK: Input: default@spent
POSTHOOK: Output: default@spent
POSTHOOK: Output: default@spent@day=wed

ALTER TABLE spent PARTITION (day = 'mon') SET FILEFORMAT ORC;
----
POSTHOOK: query: ALTER TABLE spent PARTITION (day = 'mon') SET FILEFORMAT ORC
POSTHOOK: type: ALTERPARTITION_FILEFORMAT
POSTHOOK: Input: default@spent
POSTHOOK: Input: default@spent@day=mon
POSTHOOK: Output: default@spent@day=mon

ALTER TABLE spent RENAME TO shop.spent;
----
POSTHOOK: query: ALTER TABLE spent RENAME TO shop.spent
POSTHOOK: type: ALTERTABLE_RENAME
POSTHOOK: Input: default@spent
POSTHOOK: Output: database:shop
POSTHOOK: Output: default@spent
POSTHOOK: Output: shop@spent

EXPORT TABLE shop.orders PARTITION (day = 'mon') TO '${tmp}/export';
IMPORT FROM '${tmp}/export';
----
POSTHOOK: query: EXPORT TABLE shop.orders PARTITION (day = 'mon') TO '${tmp}/export'
POSTHOOK: type: EXPORT
POSTHOOK: Input: shop@orders
POSTHOOK: Input: shop@orders@day=mon
POSTHOOK: Output: file:${tmp}/export
POSTHOOK: query: IMPORT FROM '${tmp}/export'
POSTHOOK: type: IMPORT
POSTHOOK: Input: file:${tmp}/export
POSTHOOK: Output: database:default
POSTHOOK: Output: default@orders
POSTHOOK: Output: default@orders@day=mon

TRUNCATE TABLE orders;
----
POSTHOOK: query: TRUNCATE TABLE orders
POSTHOOK: type: TRUNCATETABLE
POSTHOOK: Input: default@orders
POSTHOOK: Output: default@orders
POSTHOOK: Output: default@orders@day=mon

SHOW TABLES IN shop;
----
POSTHOOK: query: SHOW TABLES IN shop
POSTHOOK: type: SHOWTABLES
POSTHOOK: Input: database:shop
orders
spent

CREATE FUNCTION shop.loud AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
SELECT shop.loud('a');
----
POSTHOOK: query: CREATE FUNCTION shop.loud AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper'
POSTHOOK: type: CREATEFUNCTION
POSTHOOK: Output: database:shop
POSTHOOK: Output: shop.loud
A
POSTHOOK: query: SELECT shop.loud('a')
POSTHOOK: type: QUERY
POSTHOOK: Input: shop.loud

DROP VIEW big;
DROP DATABASE shop CASCADE;
----
POSTHOOK: query: DROP VIEW big
POSTHOOK: type: DROPVIEW
POSTHOOK: Input: default@big
POSTHOOK: Output: database:default
POSTHOOK: Output: default@big
POSTHOOK: query: DROP DATABASE shop CASCADE
POSTHOOK: type: DROPDATABASE
POSTHOOK: Input: database:shop
POSTHOOK: Output: database:shop
POSTHOOK: Output: shop@orders
POSTHOOK: Output: shop@spent

set hive.exec.post.hooks=;
set hive.exec.failure.hooks=org.apache.hadoop.hive.ql.hooks.PostExecutePrinter;
SELECT 1;
SELECT nothing FROM orders;
----
1
POSTHOOK: query: SELECT nothing FROM orders
POSTHOOK: type: QUERY
FAILED: SemanticException [Error 10004]: Line 1:7 Invalid table alias or column reference 'nothing': (possible column names are: id, who, total, day)

-- An unknown class stops every statement before it runs.
set hive.exec.failure.hooks=com.example.Audit;
DROP TABLE orders;
set hive.exec.failure.hooks=;
SHOW TABLES;
----
FAILED: Execution Error, return code 64. hive.exec.failure.hooks names the Java class com.example.Audit, which skep can't run
fixed
orders

-- Access statistics.
CREATE TABLE a (k INT, v INT, w INT);
CREATE TABLE b (k INT, v INT);
CREATE VIEW ab AS SELECT a.v, b.v AS bv FROM a JOIN b USING (k);
set hive.stats.collect.scancols=true;
set hive.stats.collect.tablekeys=true;
set hive.exec.pre.hooks=org.apache.hadoop.hive.ql.hooks.CheckColumnAccessHook,org.apache.hadoop.hive.ql.hooks.CheckTableAccessHook;
SELECT bv FROM ab GROUP BY bv;
----
Table:default@a
Columns:k,v
(empty)
Table:default@ab
Columns:bv
(empty)
Table:default@b
Columns:k,v
(empty)
Operator:JOIN_0
Table:default@a
Keys:k
Table:default@b
Keys:k
(empty)
Operator:GBY_1
Table:default@b
Keys:v
(empty)

SELECT x.k FROM a x JOIN a y ON x.k = y.v AND x.v = x.k GROUP BY x.k, x.v + 1;
----
Table:default@a
Columns:k,v
(empty)
Operator:JOIN_0
Table:default@a
Keys:k
Table:default@a
Keys:v
(empty)

SELECT if(false, w, 1) FROM a TABLESAMPLE (BUCKET 1 OUT OF 2 ON v) WHERE EXISTS (SELECT * FROM b WHERE b.k > a.k);
----
Table:default@a
Columns:k,v,w
(empty)
Table:default@b
Columns:k,v
(empty)

-- The printer makes a constant of what a filter fixes, as Hive's optimizer does, which passes over TABLESAMPLE.
set hive.exec.pre.hooks=; set hive.exec.post.hooks=;
CREATE TABLE default.keys (k STRING);
set hive.exec.post.hooks=org.apache.hadoop.hive.ql.hooks.PostExecutePrinter;
CREATE TABLE default.folded AS SELECT k, k + 1 AS next FROM default.keys WHERE k = 100;
CREATE TABLE default.sampled AS SELECT k FROM default.keys TABLESAMPLE (BUCKET 1 OUT OF 1 ON rand()) WHERE k = 'a';
----
POSTHOOK: query: CREATE TABLE default.folded AS SELECT k, k + 1 AS next FROM default.keys WHERE k = 100
POSTHOOK: type: CREATETABLE_AS_SELECT
POSTHOOK: Input: default@keys
POSTHOOK: Output: database:default
POSTHOOK: Output: default@folded
POSTHOOK: Lineage: folded.k SIMPLE [(keys)keys.FieldSchema(name:k, type:string, comment:null), ]
POSTHOOK: Lineage: folded.next SIMPLE []
POSTHOOK: query: CREATE TABLE default.sampled AS SELECT k FROM default.keys TABLESAMPLE (BUCKET 1 OUT OF 1 ON rand()) WHERE k = 'a'
POSTHOOK: type: CREATETABLE_AS_SELECT
POSTHOOK: Input: default@keys
POSTHOOK: Output: database:default
POSTHOOK: Output: default@sampled
POSTHOOK: Lineage: sampled.k SIMPLE [(keys)keys.FieldSchema(name:k, type:string, comment:null), ]
