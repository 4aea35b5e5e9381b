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

SELECT * FROM pay;
----

-- The pattern of the hidden row is invalid, and the error would quote it.
SELECT name FROM open_pay WHERE 'a' RLIKE pattern;
----

EXPLAIN SELECT * FROM open_pay;
----

-- A temporary table can't stand in for one of the view's.
CREATE TEMPORARY TABLE teams AS SELECT 'closed' team; SELECT * FROM open_pay; DROP TABLE teams;
----

-- A view gives others only what its owner could grant.
set user.name=cat;
CREATE VIEW all_pay AS SELECT name, salary FROM pay; GRANT SELECT ON all_pay TO USER bob; SELECT count(*) FROM all_pay;
----

set user.name=bob;
SELECT * FROM all_pay;
----

set user.name=ann;
GRANT SELECT (name) ON pay TO USER cat WITH GRANT OPTION; set user.name=bob; SELECT * FROM all_pay;
----

set user.name=ann;
GRANT SELECT ON pay TO USER cat WITH GRANT OPTION; set user.name=bob; SELECT sum(salary) FROM all_pay;
----

set user.name=ann;
REVOKE SELECT ON pay FROM USER cat; set user.name=cat; SELECT * FROM all_pay;
----

-- A view that waits for another's table to take the name of its own.
CREATE TABLE later (a STRING); CREATE VIEW trap AS SELECT a FROM later; DROP TABLE later;
----

set user.name=ann;
CREATE TABLE later AS SELECT 'secret' a; set user.name=cat; SELECT * FROM trap;
----

-- An admin's view may do what only admins may.
set user.name=admin;
CREATE VIEW piped AS SELECT TRANSFORM ('x') USING 'cat' AS (x); GRANT SELECT ON piped TO ROLE public; set user.name=bob; SELECT * FROM piped;
----
