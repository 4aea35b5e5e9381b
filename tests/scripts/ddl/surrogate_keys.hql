CREATE TRANSACTIONAL TABLE t (id BIGINT DEFAULT surrogate_key(), name STRING) STORED AS ORC;
INSERT INTO t (name) VALUES ('a'), ('a');
INSERT INTO t SELECT surrogate_key(), 'b' UNION ALL SELECT surrogate_key(), 'b';
FROM (SELECT 'c' name) s INSERT INTO t SELECT surrogate_key(), name INSERT INTO t SELECT surrogate_key(), name;
MERGE INTO t USING (SELECT 'd' name) s ON t.name = s.name WHEN NOT MATCHED THEN INSERT VALUES (DEFAULT, s.name);
SELECT name, shiftright(id, 40), shiftright(id, 24) & 65535, id & 16777215 FROM t ORDER BY id;
----
a	1	0	0
a	1	0	1
b	2	0	0
b	2	0	1
c	3	0	0
c	3	1	0
d	4	0	0

UPDATE t SET id = surrogate_key(8, 8);
SELECT count(DISTINCT id), max(shiftright(id, 56)) FROM t;
----
7	5

INSERT INTO t SELECT surrogate_key(2, 8), 'e';
----
FAILED: Execution Error, return code 2. the write id of surrogate_key doesn't fit in 2 bits

SELECT surrogate_key(32, 32);
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'surrogate_key': each part needs at least 1 bit, and the two may have 63 in all

SELECT surrogate_key();
----
FAILED: Execution Error, return code 1. surrogate_key works only while a transactional table is written, and not on a cluster
