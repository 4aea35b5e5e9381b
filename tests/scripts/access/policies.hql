set hive.security.authorization.enabled=true;
set user.name=admin;
CREATE TRANSACTIONAL TABLE staff (id INT, card STRING, pattern STRING) PARTITIONED BY (region STRING) STORED AS ORC;
INSERT INTO staff VALUES (1, '1111-2222', 'a', 'east'), (2, '3333-4444', 'b', 'east'), (3, '5555-6666', '(secret', 'west');
CREATE TABLE regions AS SELECT 'bob' name, 'east' region;
GRANT ALL ON staff TO ROLE public;
CREATE ROLE auditors;
GRANT auditors TO USER ann;
CREATE ROW FILTER by_region ON staff TO ROLE public EXCEPT ROLE auditors
USING (region IN (SELECT region FROM regions WHERE name = current_user()));
CREATE COLUMN MASK cards ON TABLE staff (card) TO USER bob USING (mask_show_last_n(card, 2));
CREATE VIEW everyone AS SELECT id, card FROM staff;
GRANT SELECT ON everyone TO USER bob;
SHOW POLICIES;
----
default	staff	by_region	ROW FILTER		ROLE public	ROLE auditors	region IN (SELECT region FROM regions WHERE name = current_user())
default	staff	cards	COLUMN MASK	card	USER bob		mask_show_last_n(card, 2)

set user.name=ann;
SELECT id, card FROM staff ORDER BY id;
----
1	1111-2222
2	3333-4444
3	5555-6666

set user.name=nobody;
SELECT count(*) FROM staff;
----
0

set user.name=bob;
SELECT * FROM staff ORDER BY id;
----
1	nnnn-nn22	a	east
2	nnnn-nn44	b	east

SELECT * FROM everyone ORDER BY id;
----
1	nnnn-nn22
2	nnnn-nn44

SELECT (SELECT max(card) FROM staff), 3 IN (SELECT id FROM staff);
----
nnnn-nn44	false

SELECT id FROM staff s WHERE EXISTS (SELECT 1 FROM staff t WHERE t.id = s.id + 1);
----
1

WITH c AS (SELECT id, max(card) card FROM staff GROUP BY id) SELECT a.card, b.card FROM c a JOIN c b ON a.id < b.id;
----
nnnn-nn22	nnnn-nn44

SELECT /*+ MAPJOIN(a) */ count(*) FROM staff a JOIN staff b ON a.id = b.id;
----
2

PREPARE q FROM SELECT card FROM staff WHERE id > ?; EXECUTE q USING 1;
----
nnnn-nn44

CREATE TABLE copy AS SELECT id, card FROM staff; SELECT * FROM copy ORDER BY id;
----
1	nnnn-nn22
2	nnnn-nn44

FROM staff INSERT OVERWRITE TABLE copy SELECT id, card WHERE id > 1; SELECT * FROM copy;
----
2	nnnn-nn44

CREATE TRANSACTIONAL TABLE merged (id INT, card STRING) STORED AS ORC;
----

MERGE INTO merged m USING staff s ON m.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.card); SELECT * FROM merged ORDER BY id;
----
1	nnnn-nn22
2	nnnn-nn44

-- A masked row can't be changed, and a filter limits the rows that are.
UPDATE staff SET pattern = 'x';
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: a policy hides part of default.staff from bob

set user.name=admin;
DROP COLUMN MASK cards ON staff; set user.name=bob; UPDATE staff SET pattern = 'x'; DELETE FROM staff WHERE id > 1;
----

MERGE INTO staff s USING (SELECT 3 id) n ON s.id = n.id WHEN MATCHED THEN DELETE;
----

set user.name=admin;
SELECT * FROM staff ORDER BY id;
----
1	1111-2222	x	east
3	5555-6666	(secret	west

-- All filters hold, and two masks on a column leave NULL.
CREATE TABLE t (a INT, b STRING, c DATE); INSERT INTO t VALUES (1, 'x', '2020-02-03'), (2, 'y', '2021-02-03'), (3, 'z', NULL); GRANT SELECT ON t TO USER bob;
----

CREATE ROW FILTER low ON t TO USER bob USING (a < 3); CREATE ROW FILTER high ON t TO USER bob USING (t.a > 1);
----

CREATE COLUMN MASK one ON t (b) TO USER bob USING ('1'); CREATE COLUMN MASK two ON t (b) TO USER bob USING ('2');
----

CREATE COLUMN MASK years ON t (c) TO USER bob USING (if(b = 'y', trunc(c, 'YEAR'), NULL)); set user.name=bob; SELECT * FROM t;
----
2	NULL	2021-01-01

-- They follow a renamed table, and one that no longer fits closes it.
set user.name=admin;
ALTER TABLE t RENAME TO u; CREATE OR REPLACE ROW FILTER high ON u TO USER bob USING (a > 0); set user.name=bob; SELECT a FROM u;
----
1
2

set user.name=admin;
ALTER TABLE u CHANGE c d DATE; set user.name=bob; SELECT d FROM u;
----
FAILED: SemanticException Line 1:14 The policy years no longer fits default.u

-- A view can have policies.
set user.name=admin;
CREATE COLUMN MASK ids ON everyone (id) TO ROLE public USING (-id); set user.name=bob; SELECT id FROM everyone;
----
-1

set user.name=admin;
CREATE ROW FILTER low ON u TO USER bob USING (true);
----
FAILED: Execution Error, return code 64. default.u already has a policy low

CREATE ROW FILTER wrong ON u TO USER bob USING (nope = 1);
----
FAILED: SemanticException [Error 10004]: Line 1:48 Invalid table alias or column reference 'nope': (possible column names are: a, b, d)

CREATE ROW FILTER wrong ON u TO USER bob USING (max(a) = 1);
----
FAILED: SemanticException [Error 10128]: Line 1:48 Not yet supported place for UDAF 'max'

CREATE ROW FILTER wrong ON u TO ROLE nobody USING (true);
----
FAILED: SemanticException Role nobody does not exist

CREATE COLUMN MASK wrong ON u (nope) TO USER bob USING (NULL);
----
FAILED: SemanticException [Error 10002]: Line 1:56 Invalid column reference nope

CREATE COLUMN MASK wrong ON u (a) TO USER bob USING (array(a));
----
FAILED: SemanticException [Error 10014]: Line 1:53 Wrong arguments 'convert': array<int> cannot be converted to int

CREATE ROW FILTER wrong ON u TO USER bob USING (b IN (SELECT TRANSFORM ('x') USING 'cat' AS (x)));
----
FAILED: SemanticException Line 1:48 A policy can't use TRANSFORM

DROP COLUMN MASK low ON u;
----
FAILED: SemanticException Line 1:17 default.u has no column mask low

DROP ROW FILTER IF EXISTS nope ON u;
----

DROP ROLE auditors;
----
FAILED: Execution Error, return code 64. The policy by_region on default.staff names the role auditors

DROP TABLE u; CREATE TABLE u (a INT); SHOW POLICIES ON u;
----

-- The export of a table in which the user sees no row.
GRANT SELECT ON u TO USER bob; GRANT ALL ON URI '${tmp}/open' TO USER bob; INSERT INTO u VALUES (1); CREATE ROW FILTER nothing ON u TO USER bob USING (false);
set user.name=bob; EXPORT TABLE u TO '${tmp}/open/u'; IMPORT TABLE again FROM '${tmp}/open/u'; SELECT count(*) FROM again;
----
0
