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
FAILED: Execution Error, return code 1. invalid regular expression '(secret': Opening parenthesis without closing parenthesis

set user.name=bob;
SELECT id FROM flat WHERE 'a' RLIKE pattern;
----
1

SELECT id FROM staff WHERE 'a' RLIKE pattern;
----
1

SELECT id FROM staff WHERE id = 3 AND 'a' RLIKE pattern;
----

SELECT count(*) FROM staff WHERE assert_true(id <> 3) IS NULL;
----
2

SELECT s.id FROM staff s JOIN (SELECT 'a' a UNION ALL SELECT 'c') t ON t.a RLIKE s.pattern;
----
1

WITH c AS (SELECT id, pattern FROM staff GROUP BY id, pattern) SELECT id FROM c WHERE 'a' RLIKE pattern UNION ALL SELECT id + 1 FROM c WHERE 'c' RLIKE pattern;
----
1

-- One that fails while partitions are pruned.
SELECT count(*) FROM staff WHERE 'east' RLIKE if(region = 'west', '(', region);
----
2

-- One that tests the value under the mask.
SELECT count(*) FROM staff WHERE card = '1111-2222' OR card LIKE '3%';
----
0

SELECT count(*) FROM staff a JOIN (SELECT '1111-2222' card) b ON a.card = b.card;
----
0

SELECT count(*) FROM flat TABLESAMPLE (BUCKET 1 OUT OF 2) UNION ALL SELECT count(*) FROM flat TABLESAMPLE (BUCKET 2 OUT OF 2) ORDER BY 1;
----
0
2

SELECT count(*) FROM flat TABLESAMPLE (10 PERCENT);
----
FAILED: SemanticException [Error 40000]: Line 1:21 Permission denied: a sample by size of a table that is hidden in part is for admins

-- Aggregates that footers or statistics could answer, and one that could go below a join.
SELECT count(*), max(id), max(card), min(pattern) FROM flat;
----
2	2	x	a

SELECT f.card, count(*), max(f.pattern) FROM flat f JOIN staff s ON f.id >= s.id GROUP BY f.card;
----
x	3	b

-- Virtual columns and deleted rows.
SELECT input__file__name FROM staff;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: bob lacks SELECT on column input__file__name of default.staff

SELECT block__offset__inside__file FROM flat;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: bob lacks SELECT on column block__offset__inside__file of default.flat

SELECT row__id FROM staff;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: bob lacks SELECT on column row__id of default.staff

SELECT raw__data__size FROM flat;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: bob lacks SELECT on column raw__data__size of default.flat

SELECT * FROM staff ('acid.fetch.deleted.rows'='true');
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: a table property in a FROM clause is for admins

-- Plans.
EXPLAIN SELECT * FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

EXPLAIN ANALYZE SELECT * FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

EXPLAIN LOGICAL SELECT * FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

EXPLAIN DEPENDENCY SELECT * FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

EXPLAIN FORMATTED SELECT * FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

EXPLAIN AUTHORIZATION SELECT * FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

EXPLAIN LOCKS SELECT * FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

EXPLAIN CREATE VIEW copy AS SELECT * FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

PREPARE q FROM SELECT * FROM staff; EXPLAIN EXECUTE q;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

EXPLAIN INSERT INTO staff VALUES (4, '', '', 'west');
----
FAILED: SemanticException [Error 40000]: Permission denied: a policy hides part of default.staff from bob

-- Statistics and the names of partitions.
DESCRIBE FORMATTED flat card;
----
col_name            	card                
data_type           	string              
min                 	                    
max                 	                    
num_nulls           	                    
distinct_count      	                    
avg_col_len         	                    
max_col_len         	                    
num_trues           	                    
num_falses          	                    
bit_vector          	                    
comment             	from deserializer   

DESCRIBE FORMATTED flat id;
----
col_name            	id                  
data_type           	int                 
min                 	                    
max                 	                    
num_nulls           	                    
distinct_count      	                    
avg_col_len         	                    
max_col_len         	                    
num_trues           	                    
num_falses          	                    
bit_vector          	                    
comment             	from deserializer   

SHOW TBLPROPERTIES flat ('numRows');
----
Table default.flat does not have property: numRows

SHOW TABLE EXTENDED LIKE 'flat';
----
tableName:flat
owner:bob
location:file:${warehouse}/flat
inputformat:org.apache.hadoop.hive.ql.io.orc.OrcInputFormat
outputformat:org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat
columns:struct columns { i32 id, string card, string pattern}
partitioned:false
partitionColumns:
(empty)

ANALYZE TABLE flat COMPUTE STATISTICS;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: a policy hides part of default.flat from bob

CREATE TABLE skewed LIKE flat;
----
FAILED: SemanticException [Error 40000]: Line 1:25 Permission denied: a policy hides part of default.flat from bob

SHOW PARTITIONS staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: a policy hides part of default.staff from bob

DESCRIBE staff PARTITION (region='west');
----
FAILED: SemanticException [Error 40000]: Permission denied: a policy hides part of default.staff from bob

SHOW TABLE EXTENDED LIKE 'staff' PARTITION (region='west');
----
FAILED: SemanticException [Error 40000]: Permission denied: a policy hides part of default.staff from bob

SHOW COMPACTIONS staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: a policy hides part of default.staff from bob

ALTER TABLE staff ADD PARTITION (region='west');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: a policy hides part of default.staff from bob

-- Materialized views.
SELECT region, count(*), max(card) FROM staff GROUP BY region;
----
east	2	nnnn-nn44

SELECT * FROM totals;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: reading default.totals, which holds what a policy hides, is for admins

SHOW TBLPROPERTIES totals ('numRows');
----
Table default.totals does not have property: numRows

CREATE MATERIALIZED VIEW mine AS SELECT id FROM staff;
----
FAILED: SemanticException [Error 40000]: Permission denied: a materialized view can't read what a policy or another's view hides in part

-- An export has only the rows, values and partitions that the user sees, and no statistics.
EXPORT TABLE staff TO '${tmp}/open/staff'; IMPORT TABLE staff_again FROM '${tmp}/open/staff';
SELECT * FROM staff_again ORDER BY id; SHOW PARTITIONS staff_again;
----
1	nnnn-nn22	a	east
2	nnnn-nn44	b	east
region=east

EXPORT TABLE staff PARTITION (region='west') TO '${tmp}/open/west'; IMPORT TABLE west FROM '${tmp}/open/west'; SELECT count(*) FROM west;
EXPORT TABLE staff PARTITION (region='east') TO '${tmp}/open/east'; IMPORT TABLE east FROM '${tmp}/open/east'; SELECT count(*) FROM east;
----
0
2

EXPORT TABLE flat TO '${tmp}/open/flat'; IMPORT TABLE flat_again FROM '${tmp}/open/flat'; SELECT * FROM flat_again ORDER BY id;
!grep -ohE east|west|5555-6666|numRows|totalSize ${tmp}/open/staff/_metadata ${tmp}/open/flat/_metadata;
----
1	x	a
2	x	b
east
east

-- Whole files.
CREATE TABLE mine (id INT, card STRING, pattern STRING) PARTITIONED BY (region STRING) STORED AS ORC; ALTER TABLE mine EXCHANGE PARTITION (region='west') WITH TABLE staff;
----
FAILED: SemanticException [Error 40000]: Line 1:63 Permission denied: a policy hides part of default.staff from bob

INSERT OVERWRITE TABLE staff PARTITION (region='west') VALUES (4, '', '');
----
FAILED: SemanticException [Error 40000]: Line 1:23 Permission denied: a policy hides part of default.staff from bob

ALTER TABLE staff DROP PARTITION (region='west');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: a policy hides part of default.staff from bob

-- The table's owner is bound too.
ALTER TABLE flat CHANGE card other STRING;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: a policy hides part of default.flat from bob

ALTER TABLE flat SET TBLPROPERTIES ('EXTERNAL'='TRUE');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: a policy hides part of default.flat from bob

GRANT SELECT ON flat TO USER friend;
----
FAILED: SemanticException [Error 40000]: Permission denied: a policy hides part of default.flat from bob

CREATE VIEW passed AS SELECT card FROM flat; GRANT SELECT ON passed TO USER friend; set user.name=friend; SELECT * FROM passed;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: friend lacks SELECT on default.flat

-- Neither other roles nor a table of the session change what the filter lets through.
set user.name=bob;
SET ROLE NONE; SELECT count(*) FROM staff;
----
2

WITH regions AS (SELECT 'bob' name, 'west' region) SELECT count(*) FROM staff;
----
2

CREATE TEMPORARY TABLE regions AS SELECT 'bob' name, 'west' region; SELECT * FROM staff;
----
FAILED: SemanticException Line 1:14 The policy by_region no longer fits default.staff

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
1
Warning: 1 cell did not fit its type and was read as NULL: "secret" in column a (int), in the row at byte 2 of file:${tmp}/text/000000_0
FAILED: Execution Error, return code 1. cannot read file:${tmp}/text/000000_0: the JSON has 1 in the place of an object, in the line 1

set user.name=bob;
SELECT * FROM numbers;
----
1

CREATE TABLE kept AS SELECT * FROM numbers;
----

EXPORT TABLE numbers TO '${tmp}/open/numbers';
!cat ${tmp}/open/numbers/data/000000_0;
----
1

SELECT * FROM documents;
----
FAILED: Execution Error, return code 1. A table that is hidden in part could not be read

set user.name=cat;
SELECT * FROM small;
----
1

-- The same for a column that is not granted.
set user.name=admin;
ALTER TABLE documents ADD COLUMNS (b INT); GRANT SELECT (b) ON documents TO USER cat; set user.name=cat; SELECT b FROM documents;
----
FAILED: Execution Error, return code 1. A table that is hidden in part could not be read

-- A filter that fails on the name of a hidden partition.
set user.name=admin;
CREATE TABLE parts (a INT) PARTITIONED BY (p STRING); INSERT INTO parts VALUES (1, '(secret'); GRANT SELECT ON parts TO USER cat;
CREATE ROW FILTER matching ON parts TO USER cat USING ('a' RLIKE p); set user.name=cat; SELECT * FROM parts;
----
FAILED: Execution Error, return code 1. A table that is hidden in part could not be read

-- This text is read in the session's time zone, which would move the row into 2024.
set user.name=admin;
INSERT OVERWRITE DIRECTORY '${tmp}/times' SELECT '2023-12-31 20:00:00';
CREATE EXTERNAL TABLE times (seen TIMESTAMP WITH LOCAL TIME ZONE) LOCATION '${tmp}/times'; GRANT SELECT ON times TO USER cat;
CREATE ROW FILTER recent ON times TO USER cat USING (seen >= '2024-01-01 00:00:00');
set user.name=cat; SELECT count(*) FROM times; set time zone 'America/Los_Angeles'; SELECT count(*) FROM times;
----
0
FAILED: SemanticException [Error 40000]: Line 1:21 Permission denied: reading default.times in another time zone than the site's is for admins

-- Leaving the role that a policy names.
set user.name=admin;
CREATE ROLE interns; GRANT interns TO USER dan, USER fay WITH ADMIN OPTION; CREATE ROW FILTER few ON numbers TO ROLE interns USING (false);
set user.name=dan; REVOKE interns FROM USER fay; REVOKE interns FROM USER dan;
----
FAILED: SemanticException [Error 40000]: Permission denied: dan would escape a policy

-- The history has only one's own statements.
set user.name=admin;
set skep.history=true; SELECT 'secret'; CREATE VIEW history AS SELECT user_name, query_text FROM sys.query_history; GRANT SELECT ON history TO USER dan;
set user.name=dan; SELECT 'mine'; SELECT user_name, query_text FROM sys.query_history; SELECT DISTINCT user_name FROM history;
----
secret
mine
dan	SELECT 'mine'
dan

-- A function that fails in a mask, or in a filter that runs after the scan, doesn't quote its value.
set user.name=admin;
CREATE TABLE words AS SELECT 'a' word;
CREATE TABLE codes AS SELECT 1 id, '(secret' code; GRANT SELECT ON codes TO ROLE public;
CREATE COLUMN MASK matched ON codes (code) TO USER bob USING (regexp_replace('abc', code, 'x'));
CREATE ROW FILTER matching ON codes TO USER cat USING (EXISTS (SELECT 1 FROM words WHERE word RLIKE code));
set user.name=bob; SELECT code FROM codes;
set user.name=cat; SELECT id FROM codes;
----
FAILED: Execution Error, return code 1. The function regexp_replace has failed in a policy or a view
FAILED: Execution Error, return code 1. The function rlike has failed in a policy or a view

-- The user's own function still says what is wrong.
set user.name=bob; SELECT 'a' RLIKE concat('(', id) FROM codes;
----
FAILED: Execution Error, return code 1. invalid regular expression '(1': Opening parenthesis without closing parenthesis
