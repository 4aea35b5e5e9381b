-- Ways round a row filter or a mask. The row with id 3 is hidden from bob, and so are the cards.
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
ANALYZE TABLE staff PARTITION (region) COMPUTE STATISTICS FOR COLUMNS;
CREATE MATERIALIZED VIEW totals AS SELECT region, count(*) n, max(card) card FROM staff GROUP BY region;
GRANT SELECT ON totals TO USER bob;
GRANT ALL ON URI '${tmp}/open' TO USER bob;
CREATE TABLE flat STORED AS ORC AS SELECT id, card, pattern FROM staff;
ALTER TABLE flat CLUSTERED BY (card) INTO 2 BUCKETS;
ALTER TABLE flat SKEWED BY (card) ON ('5555-6666');
ANALYZE TABLE flat COMPUTE STATISTICS FOR COLUMNS;
ALTER TABLE flat SET OWNER USER bob;
CREATE ROW FILTER low ON flat TO USER bob USING (length(pattern) + id < 5);
CREATE COLUMN MASK cards ON flat (card) TO USER bob USING ('x');
----

-- A predicate that fails on the hidden row, as it does for an admin.
SELECT id FROM flat WHERE 'a' RLIKE pattern;
----

set user.name=bob;
SELECT id FROM flat WHERE 'a' RLIKE pattern;
----

SELECT id FROM staff WHERE 'a' RLIKE pattern;
----

SELECT id FROM staff WHERE id = 3 AND 'a' RLIKE pattern;
----

SELECT count(*) FROM staff WHERE assert_true(id <> 3) IS NULL;
----

SELECT s.id FROM staff s JOIN (SELECT 'a' a UNION ALL SELECT 'c') t ON t.a RLIKE s.pattern;
----

WITH c AS (SELECT id, pattern FROM staff GROUP BY id, pattern) SELECT id FROM c WHERE 'a' RLIKE pattern UNION ALL SELECT id + 1 FROM c WHERE 'c' RLIKE pattern;
----

-- One that fails while partitions are pruned.
SELECT count(*) FROM staff WHERE 'east' RLIKE if(region = 'west', '(', region);
----

-- One that tests the value under the mask.
SELECT count(*) FROM staff WHERE card = '1111-2222' OR card LIKE '3%';
----

SELECT count(*) FROM staff a JOIN (SELECT '1111-2222' card) b ON a.card = b.card;
----

SELECT count(*) FROM flat TABLESAMPLE (BUCKET 1 OUT OF 2) UNION ALL SELECT count(*) FROM flat TABLESAMPLE (BUCKET 2 OUT OF 2) ORDER BY 1;
----

SELECT count(*) FROM flat TABLESAMPLE (10 PERCENT);
----

-- Virtual columns and deleted rows.
SELECT input__file__name FROM staff;
----

SELECT block__offset__inside__file FROM flat;
----

SELECT row__id FROM staff;
----

SELECT raw__data__size FROM flat;
----

SELECT * FROM staff ('acid.fetch.deleted.rows'='true');
----

-- Plans.
EXPLAIN SELECT * FROM staff;
----

EXPLAIN ANALYZE SELECT * FROM staff;
----

EXPLAIN LOGICAL SELECT * FROM staff;
----

EXPLAIN DEPENDENCY SELECT * FROM staff;
----

EXPLAIN INSERT INTO staff VALUES (4, '', '', 'west');
----

-- Statistics and the names of partitions.
DESCRIBE FORMATTED flat card;
----

DESCRIBE FORMATTED flat id;
----

SHOW TBLPROPERTIES flat ('numRows');
----

SHOW TABLE EXTENDED LIKE 'flat';
----

ANALYZE TABLE flat COMPUTE STATISTICS;
----

CREATE TABLE skewed LIKE flat;
----

SHOW PARTITIONS staff;
----

DESCRIBE staff PARTITION (region='west');
----

SHOW TABLE EXTENDED LIKE 'staff' PARTITION (region='west');
----

SHOW COMPACTIONS staff;
----

ALTER TABLE staff ADD PARTITION (region='west');
----

-- Materialized views.
SELECT region, count(*), max(card) FROM staff GROUP BY region;
----

SELECT * FROM totals;
----

SHOW TBLPROPERTIES totals ('numRows');
----

CREATE MATERIALIZED VIEW mine AS SELECT id FROM staff;
----

-- Whole files.
EXPORT TABLE staff TO '${tmp}/open/export';
----

CREATE TABLE mine (id INT, card STRING, pattern STRING) PARTITIONED BY (region STRING) STORED AS ORC; ALTER TABLE mine EXCHANGE PARTITION (region='west') WITH TABLE staff;
----

INSERT OVERWRITE TABLE staff PARTITION (region='west') VALUES (4, '', '');
----

ALTER TABLE staff DROP PARTITION (region='west');
----

-- The table's owner is bound too.
ALTER TABLE flat CHANGE card other STRING;
----

ALTER TABLE flat SET TBLPROPERTIES ('EXTERNAL'='TRUE');
----

GRANT SELECT ON flat TO USER friend;
----

CREATE VIEW passed AS SELECT card FROM flat; GRANT SELECT ON passed TO USER friend; set user.name=friend; SELECT * FROM passed;
----

-- Neither other roles nor a table of the session change what the filter lets through.
set user.name=bob;
SET ROLE NONE; SELECT count(*) FROM staff;
----

WITH regions AS (SELECT 'bob' name, 'west' region) SELECT count(*) FROM staff;
----

CREATE TEMPORARY TABLE regions AS SELECT 'bob' name, 'west' region; SELECT * FROM staff;
----

-- The warning about a cell that doesn't fit its type, and the error about a row that doesn't parse.
set user.name=admin;
INSERT OVERWRITE DIRECTORY '${tmp}/text' SELECT '1' UNION ALL SELECT 'secret' ORDER BY 1;
CREATE EXTERNAL TABLE numbers (a INT) LOCATION '${tmp}/text';
CREATE EXTERNAL TABLE documents (a INT) STORED AS JSONFILE LOCATION '${tmp}/text';
CREATE VIEW small AS SELECT a FROM numbers WHERE a < 5;
GRANT SELECT ON numbers TO USER bob;
GRANT SELECT ON documents TO USER bob;
GRANT SELECT ON small TO USER cat;
CREATE ROW FILTER low ON numbers TO USER bob USING (a < 5);
CREATE ROW FILTER low ON documents TO USER bob USING (a < 5);
SELECT * FROM small;
SELECT * FROM documents;
----

set user.name=bob;
SELECT * FROM numbers;
----

CREATE TABLE kept AS SELECT * FROM numbers;
----

SELECT * FROM documents;
----

set user.name=cat;
SELECT * FROM small;
----
