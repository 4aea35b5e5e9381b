set hive.security.authorization.enabled=true;
set user.name=admin;
set user.name=ann;
CREATE TABLE pay (name STRING, team STRING, pattern STRING, salary INT);
INSERT INTO pay VALUES ('al', 'open', 'a', 10), ('bo', 'closed', '(secret', 99);
CREATE TABLE teams AS SELECT 'open' team;
CREATE VIEW open_pay AS SELECT name, pattern FROM pay WHERE team IN (SELECT team FROM teams);
GRANT SELECT ON open_pay TO USER bob;
GRANT SELECT ON pay TO USER cat;
set user.name=bob;
SELECT * FROM open_pay;
----
al	a

SELECT * FROM pay;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: bob lacks SELECT on default.pay

-- The pattern of the hidden row is invalid, and the error would quote it.
SELECT name FROM open_pay WHERE 'a' RLIKE pattern;
----
al

-- Nor is a view's own expression computed for a row that the view leaves out.
set user.name=ann;
CREATE VIEW matches AS SELECT 'a' RLIKE pattern AS m FROM pay JOIN teams USING (team); GRANT SELECT ON matches TO USER bob;
set user.name=bob;
SELECT count(*) FROM matches WHERE m;
----
1

EXPLAIN SELECT * FROM open_pay;
----
FAILED: SemanticException [Error 40000]: Permission denied: EXPLAIN can't read what a policy or another's view hides in part

-- A temporary table can't stand in for one of the view's.
CREATE TEMPORARY TABLE teams AS SELECT 'closed' team; SELECT * FROM open_pay; DROP TABLE teams;
----
FAILED: SemanticException Line 1:14 A temporary table hides default.teams from default.open_pay

-- A view gives others only what its owner could grant.
set user.name=cat;
CREATE VIEW all_pay AS SELECT name, salary FROM pay; GRANT SELECT ON all_pay TO USER bob; SELECT count(*) FROM all_pay;
----
2

set user.name=bob;
SELECT * FROM all_pay;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: bob lacks SELECT on default.pay

set user.name=ann;
GRANT SELECT (name) ON pay TO USER cat WITH GRANT OPTION; set user.name=bob; SELECT * FROM all_pay;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: bob lacks SELECT on column salary of default.pay

set user.name=ann;
GRANT SELECT ON pay TO USER cat WITH GRANT OPTION; set user.name=bob; SELECT sum(salary) FROM all_pay;
----
109

set user.name=ann;
REVOKE SELECT ON pay FROM USER cat; set user.name=cat; SELECT * FROM all_pay;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: cat lacks SELECT on default.pay

-- A view that waits for another's table to take the name of its own.
CREATE TABLE later (a STRING); CREATE VIEW trap AS SELECT a FROM later; DROP TABLE later;
----

set user.name=ann;
CREATE TABLE later AS SELECT 'secret' a; set user.name=cat; SELECT * FROM trap;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: cat lacks SELECT on default.later

-- An admin's view may read a file, but runs no program: that would get the reader's settings for its environment.
set user.name=admin;
CREATE VIEW listed AS SELECT in_file('x', '/dev/null'); GRANT SELECT ON listed TO ROLE public;
CREATE VIEW piped AS SELECT TRANSFORM (team) USING 'cat' AS (x) FROM teams; GRANT SELECT ON piped TO ROLE public;
CREATE MATERIALIZED VIEW kept DISABLE REWRITE AS SELECT * FROM piped; GRANT SELECT ON kept TO ROLE public;
set user.name=bob;
SELECT * FROM listed; SELECT * FROM piped; SELECT * FROM kept;
----
false
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: TRANSFORM is for admins
open

-- A view's function doesn't quote the value that it fails on, but the reader's own does.
set user.name=ann;
CREATE VIEW tested AS SELECT name, m FROM (SELECT name, 'a' RLIKE pattern AS m FROM pay) t; GRANT SELECT ON tested TO USER bob;
SELECT m FROM tested;
set user.name=bob; SELECT m FROM tested; SELECT 'a' RLIKE concat('(', name) FROM tested WHERE name = 'al';
----
FAILED: Execution Error, return code 1. invalid regular expression '(secret': Opening parenthesis without closing parenthesis
FAILED: Execution Error, return code 1. The function rlike has failed in a policy or a view
FAILED: Execution Error, return code 1. invalid regular expression '(al': Opening parenthesis without closing parenthesis
