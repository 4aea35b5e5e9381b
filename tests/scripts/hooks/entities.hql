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

CREATE TABLE spent PARTITIONED BY (day) AS SELECT who, day, sum(total) AS total, count(*) AS n FROM shop.orders GROUP BY who, day;
----

-- The partitions that get rows are known only afterwards.
INSERT OVERWRITE TABLE spent PARTITION (day) SELECT INPUT__FILE__NAME, 1, id, day FROM shop.orders WHERE id = 1;
----

set hive.exec.pre.hooks=;
FROM shop.orders INSERT INTO spent PARTITION (day = 'wed') SELECT who, total, id
INSERT OVERWRITE LOCAL DIRECTORY '${tmp}/out' SELECT who, total, id;
----

LOAD DATA LOCAL INPATH '${tmp}/out' INTO TABLE spent PARTITION (day = 'thu');
----

CREATE TABLE IF NOT EXISTS spent AS SELECT who FROM big WHERE false;
----

ALTER TABLE spent ADD PARTITION (day = 'fri') LOCATION '${tmp}/fri';
----

ALTER TABLE spent DROP PARTITION (day > 'tue');
----

ALTER TABLE spent PARTITION (day = 'mon') SET FILEFORMAT ORC;
----

ALTER TABLE spent RENAME TO shop.spent;
----

EXPORT TABLE shop.orders PARTITION (day = 'mon') TO '${tmp}/export';
IMPORT FROM '${tmp}/export';
----

TRUNCATE TABLE orders;
----

SHOW TABLES IN shop;
----

CREATE FUNCTION shop.loud AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
SELECT shop.loud('a');
----

DROP VIEW big;
DROP DATABASE shop CASCADE;
----

set hive.exec.post.hooks=;
set hive.exec.failure.hooks=org.apache.hadoop.hive.ql.hooks.PostExecutePrinter;
SELECT 1;
SELECT nothing FROM orders;
----

-- An unknown class stops every statement before it runs.
set hive.exec.failure.hooks=com.example.Audit;
DROP TABLE orders;
set hive.exec.failure.hooks=;
SHOW TABLES;
----

-- Access statistics.
CREATE TABLE a (k INT, v INT, w INT);
CREATE TABLE b (k INT, v INT);
CREATE VIEW ab AS SELECT a.v, b.v AS bv FROM a JOIN b USING (k);
set hive.stats.collect.scancols=true;
set hive.stats.collect.tablekeys=true;
set hive.exec.pre.hooks=org.apache.hadoop.hive.ql.hooks.CheckColumnAccessHook,org.apache.hadoop.hive.ql.hooks.CheckTableAccessHook;
SELECT bv FROM ab GROUP BY bv;
----

SELECT x.k FROM a x JOIN a y ON x.k = y.v AND x.v = x.k GROUP BY x.k, x.v + 1;
----

SELECT if(false, w, 1) FROM a TABLESAMPLE (BUCKET 1 OUT OF 2 ON v) WHERE EXISTS (SELECT * FROM b WHERE b.k > a.k);
----
