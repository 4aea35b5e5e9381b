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
set skep.hooks.timeout=600;
set hive.exec.post.hooks=skep.hooks.Program;
----

SELECT a, (a + 1) * 2 AS n, upper(b) AS up, s.x, c[0] AS first, DATE '2024-01-31' AS day, plus(a) AS p FROM t;
SELECT * FROM lineage;
----
a	SIMPLE	t.a	a
n	EXPRESSION	(t.a + 1) * 2	a
up	EXPRESSION	upper(t.b)	b
x	EXPRESSION	t.s.x	s
first	EXPRESSION	t.c[0]	c
day	SIMPLE	DATE '2024-01-31'	NULL
p	EXPRESSION	plus(t.a)	a

SELECT twice - 1 AS odd, e FROM v JOIN u ON twice = d WHERE e <> b;
SELECT * FROM lineage;
----
odd	EXPRESSION	(t.a * 2) - 1	a
e	SIMPLE	u.e	e
NULL	EXPRESSION	t.b LIKE 'x%'	b
NULL	EXPRESSION	(t.a * 2) = u.d	["a","d"]
NULL	EXPRESSION	u.e != t.b	["b","e"]

SELECT b, count(*) AS n, sum(DISTINCT a) / 2 AS half FROM t GROUP BY b HAVING max(a) > 1;
SELECT * FROM lineage;
----
b	SIMPLE	t.b	b
n	EXPRESSION	count(*)	NULL
half	EXPRESSION	sum(DISTINCT t.a) / 2	a
NULL	EXPRESSION	max(t.a) > 1	a

SELECT rank() OVER (PARTITION BY b ORDER BY a DESC) AS r, row_number() OVER () AS n FROM t;
SELECT * FROM lineage;
----
r	EXPRESSION	rank() OVER (PARTITION BY t.b ORDER BY t.a DESC)	["a","b"]
n	EXPRESSION	row_number() OVER ()	NULL

WITH w AS (SELECT a + 1 AS x FROM t) SELECT x FROM w UNION ALL SELECT d FROM u UNION ALL SELECT -x FROM w;
SELECT * FROM lineage;
----
x	EXPRESSION	one_of(t.a + 1, u.d, -(t.a + 1))	["a","d"]

SELECT a FROM t EXCEPT SELECT d FROM u;
SELECT * FROM lineage;
----
a	EXPRESSION	t.a	a
NULL	EXPRESSION	t.a <=> u.d	["a","d"]

SELECT item + a AS n FROM t LATERAL VIEW explode(c) x AS item;
SELECT * FROM lineage;
----
n	SCRIPT	explode(t.c) + t.a	["a","c"]

SELECT TRANSFORM (a, b) USING 'cat' AS (x) FROM t;
SELECT * FROM lineage;
----
x	SCRIPT	script('cat', t.a, t.b)	["a","b"]

SELECT (SELECT max(d) FROM u WHERE e = b) AS most FROM t WHERE a IN (SELECT d FROM u);
SELECT * FROM lineage;
----
most	EXPRESSION	max(u.d)	d
NULL	EXPRESSION	t.a = u.d	["a","d"]
NULL	EXPRESSION	t.b = u.e	["b","e"]

SELECT b, a, count(s.x) AS n FROM t GROUP BY ROLLUP (b, a);
SELECT * FROM lineage;
----
NULL	NULL	0
b	EXPRESSION	t.b	b
a	EXPRESSION	t.a	a
n	EXPRESSION	count(t.s.x)	s

CREATE TABLE acid (k INT, n INT NOT NULL) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
UPDATE acid SET n = n + 1 WHERE k > 0;
SELECT * FROM lineage;
----
k	SIMPLE	acid.k	k
n	EXPRESSION	acid.n + 1	n
NULL	EXPRESSION	acid.k > 0	k

MERGE INTO acid USING u ON k = d WHEN MATCHED AND e = 'x' THEN UPDATE SET n = length(e) WHEN NOT MATCHED THEN INSERT VALUES (d, 0);
SELECT * FROM lineage;
----
k	SIMPLE	acid.k	k
n	EXPRESSION	length(u.e)	e
NULL	EXPRESSION	acid.k = u.d	["k","d"]
NULL	EXPRESSION	u.e = 'x'	e

INSERT INTO u (e) SELECT b FROM t;
SELECT * FROM lineage;
----
d	SIMPLE		NULL
e	SIMPLE	t.b	b

CREATE VIEW named (one) AS SELECT twice FROM v;
SELECT * FROM lineage;
----
one	EXPRESSION	t.a * 2	a
NULL	EXPRESSION	t.b LIKE 'x%'	b

-- Layers that each use a column twice don't double its text without end.
WITH a AS (SELECT a + a + a + a AS x FROM t), b AS (SELECT x + x + x + x AS x FROM a), c AS (SELECT x + x + x + x AS x FROM b)
SELECT x * x AS y FROM c;
SELECT * FROM lineage;
----
y	EXPRESSION	x * x	a

-- Secrets reach no hook.
SELECT aes_encrypt(concat(b, 'salt'), '1234567890123456') AS hidden FROM t;
SELECT * FROM lineage;
----
hidden	EXPRESSION	aes_encrypt(concat(t.b, 'salt'), '***')	b

PREPARE ciphered FROM SELECT aes_encrypt(b, ?) AS hidden FROM t; EXECUTE ciphered USING '6543210987654321';
SELECT get_json_object(json, '$.text'), get_json_object(json, '$.lineage[0].columns[0].expression') FROM event;
----
EXECUTE ciphered USING '***'	aes_encrypt(t.b, '***')

-- Lineage spells these two otherwise than they are written.
set hivevar:password=back\slash;
SELECT aes_encrypt(b, "it's 16 bytes...") AS hidden, concat(b, '${password}') AS salted FROM t;
SELECT * FROM lineage;
----
hidden	EXPRESSION	aes_encrypt(t.b, '***')	b
salted	EXPRESSION	concat(t.b, '***')	b

-- LineageLogger's graph.
CREATE EXTERNAL TABLE graph (json STRING) LOCATION '${tmp}/graph';
set skep.lineage.log=${tmp}/graph/log;
set hive.exec.post.hooks=org.apache.hadoop.hive.ql.hooks.LineageLogger;
EXPLAIN LOCKS INSERT INTO u SELECT 1, 'a';
INSERT INTO u SELECT count(*), b FROM v GROUP BY b;
set hive.exec.post.hooks=;
SELECT regexp_replace(json, '"timestamp":\\d+,"duration":\\d+,', '') FROM graph;
----
LOCK INFORMATION:
default.u -> SHARED_WRITE
{"version":"1.0","user":"tester","jobIds":[],"engine":"skep","database":"default","hash":"c2495f41c943f827d2265856fc34d1f4","queryText":"INSERT INTO u SELECT count(*), b FROM v GROUP BY b","edges":[{"sources":[2],"targets":[0],"expression":"count(*)","edgeType":"PROJECTION"},{"sources":[3],"targets":[1],"edgeType":"PROJECTION"},{"sources":[3],"targets":[0,1],"expression":"t.b LIKE 'x%'","edgeType":"PREDICATE"}],"vertices":[{"id":0,"vertexType":"COLUMN","vertexId":"default.u.d"},{"id":1,"vertexType":"COLUMN","vertexId":"default.u.e"},{"id":2,"vertexType":"TABLE","vertexId":"default.t"},{"id":3,"vertexType":"COLUMN","vertexId":"default.t.b"}]}

-- OpenLineage's events in a file.
CREATE EXTERNAL TABLE runs (json STRING) LOCATION '${tmp}/runs';
set hive.openlineage.transport.type=file;
set hive.openlineage.transport.location=${tmp}/runs/events;
set hive.exec.post.hooks=io.openlineage.hive.hooks.HiveOpenLineageHook;
DELETE FROM acid WHERE k IN (SELECT a FROM t);
INSERT OVERWRITE TABLE u SELECT k, NULL FROM acid;
ALTER TABLE acid RENAME TO basic;
DROP TABLE IF EXISTS acid;
SELECT get_json_object(json, '$.job.name'), get_json_object(json, '$.inputs[*].name'),
  get_json_object(json, '$.outputs[0].facets.columnLineage.dataset[*].field'),
  get_json_object(json, '$.outputs[0].facets.lifecycleStateChange.lifecycleStateChange')
FROM runs;
set hive.exec.post.hooks=;
----
query.default.acid	["default.acid","default.t"]	["k","a"]	NULL
query.default.u	default.acid	NULL	OVERWRITE
altertable_rename.default.basic	default.acid	NULL	RENAME

set atlas.rest.address=atlas:21000;
set hive.exec.post.hooks=org.apache.atlas.hive.hook.HiveHook;
DROP TABLE basic;
set hive.exec.post.hooks=;
----
Warning: Atlas was not told: atlas:21000 is no http or https URL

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
FAILED: Execution Error, return code 64. The hook's program stopped the statement (exit status: 3: no drops here)
0
Warning: The hook's program failed (exit status: 3: no drops here)

set skep.hooks.program=sleep 600;
set skep.hooks.timeout=1;
SELECT 1;
----
1
Warning: The hook's program failed (no answer within skep.hooks.timeout, 1 s)
