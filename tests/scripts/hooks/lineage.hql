-- A program keeps the last event, and a view lists its lineage.
CREATE EXTERNAL TABLE event (json STRING) LOCATION '${tmp}/event';
CREATE VIEW lineage AS
SELECT get_json_object(item, '$.name'), get_json_object(item, '$.kind'), get_json_object(item, '$.expression'),
  get_json_object(item, '$.sources[*].column')
FROM event
LATERAL VIEW explode(array('columns', 'predicates')) parts AS part
LATERAL VIEW posexplode(split(space(9), ' ')) numbers AS n, blank
LATERAL VIEW explode(array(get_json_object(json, concat('$.lineage[0].', part, '[', n, ']')))) items AS item
WHERE item IS NOT NULL;
CREATE TABLE t (a INT, b STRING, c ARRAY<INT>, s STRUCT<x: INT>);
CREATE TABLE u (d BIGINT, e STRING);
CREATE VIEW v (twice, b) AS SELECT a * 2, b FROM t WHERE b LIKE 'x%';
CREATE TEMPORARY MACRO plus(x INT) x + 1;
set skep.hooks.program=cat > ${tmp}/event/last;
set hive.exec.post.hooks=skep.hooks.Program;
----

SELECT a, (a + 1) * 2 AS n, upper(b) AS up, s.x, c[0] AS first, DATE '2024-01-31' AS day, plus(a) AS p FROM t;
SELECT * FROM lineage;
----

SELECT twice - 1 AS odd, e FROM v JOIN u ON twice = d WHERE e <> b;
SELECT * FROM lineage;
----

SELECT b, count(*) AS n, sum(DISTINCT a) / 2 AS half FROM t GROUP BY b HAVING max(a) > 1;
SELECT * FROM lineage;
----

SELECT rank() OVER (PARTITION BY b ORDER BY a DESC) AS r, row_number() OVER () AS n FROM t;
SELECT * FROM lineage;
----

WITH w AS (SELECT a + 1 AS x FROM t) SELECT x FROM w UNION ALL SELECT d FROM u UNION ALL SELECT -x FROM w;
SELECT * FROM lineage;
----

SELECT a FROM t EXCEPT SELECT d FROM u;
SELECT * FROM lineage;
----

SELECT item + a AS n FROM t LATERAL VIEW explode(c) x AS item;
SELECT * FROM lineage;
----

SELECT TRANSFORM (a, b) USING 'cat' AS (x) FROM t;
SELECT * FROM lineage;
----

SELECT (SELECT max(d) FROM u WHERE e = b) AS most FROM t WHERE a IN (SELECT d FROM u);
SELECT * FROM lineage;
----

SELECT b, a, count(s.x) AS n FROM t GROUP BY ROLLUP (b, a);
SELECT * FROM lineage;
----

CREATE TABLE acid (k INT, n INT NOT NULL) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
UPDATE acid SET n = n + 1 WHERE k > 0;
SELECT * FROM lineage;
----

MERGE INTO acid USING u ON k = d WHEN MATCHED AND e = 'x' THEN UPDATE SET n = length(e) WHEN NOT MATCHED THEN INSERT VALUES (d, 0);
SELECT * FROM lineage;
----

INSERT INTO u (e) SELECT b FROM t;
SELECT * FROM lineage;
----

CREATE VIEW named (one) AS SELECT twice FROM v;
SELECT * FROM lineage;
----

-- Layers that each use a column twice don't double its text without end.
WITH a AS (SELECT a + a + a + a AS x FROM t), b AS (SELECT x + x + x + x AS x FROM a), c AS (SELECT x + x + x + x AS x FROM b)
SELECT x * x AS y FROM c;
SELECT * FROM lineage;
----

-- Secrets reach no hook.
SELECT aes_encrypt(concat(b, 'salt'), '1234567890123456') AS hidden FROM t;
SELECT * FROM lineage;
----

-- LineageLogger's graph.
CREATE EXTERNAL TABLE graph (json STRING) LOCATION '${tmp}/graph';
set skep.lineage.log=${tmp}/graph/log;
set hive.exec.post.hooks=org.apache.hadoop.hive.ql.hooks.LineageLogger;
EXPLAIN LOCKS INSERT INTO u SELECT 1, 'a';
INSERT INTO u SELECT count(*), b FROM v GROUP BY b;
set hive.exec.post.hooks=;
SELECT regexp_replace(json, '"timestamp":\\d+,"duration":\\d+,', '') FROM graph;
----

-- A program before a statement can stop it. One after it can't fail it.
set skep.hooks.program=if grep -q DROPTABLE\; then echo no drops here >&2\; exit 3\; fi;
set hive.exec.pre.hooks=skep.hooks.Program;
DROP TABLE u;
SELECT count(*) FROM u;
set hive.exec.pre.hooks=;
set hive.exec.post.hooks=skep.hooks.Program;
DROP TABLE u;
SHOW TABLES LIKE 'u';
----

set skep.hooks.program=sleep 600;
set skep.hooks.timeout=1;
SELECT 1;
----
