set hive.security.authorization.enabled=true;
set user.name=admin;
CREATE ROLE Analysts;
CREATE ROLE staff;
GRANT ROLE staff TO ROLE analysts;
GRANT analysts TO USER bob WITH ADMIN OPTION;
GRANT admin TO USER root;
SHOW ROLES;
set user.name=ann;
CREATE TRANSACTIONAL TABLE t (a INT, b STRING, c STRING) STORED AS ORC;
INSERT INTO t VALUES (1, 'b', 'c');
GRANT SELECT ON TABLE t TO ROLE staff;
----

-- Privileges come through roles within roles, while those are current.
set user.name=bob;
SHOW CURRENT ROLES;
SELECT * FROM t;
----

SET ROLE NONE; SELECT * FROM t;
----

SET ROLE staff; SHOW CURRENT ROLES; SELECT a FROM t; SET ROLE ALL;
----

GRANT SELECT ON t TO USER cat;
----

GRANT staff TO USER cat;
----

GRANT analysts TO USER cat; set user.name=cat; SELECT a FROM t;
----

set user.name=bob;
REVOKE analysts FROM USER cat; set user.name=cat; SELECT a FROM t;
----

-- User names keep their case.
set user.name=Bob;
SELECT a FROM t;
----

-- A member of admin is one only after SET ROLE, and only until it is revoked.
set user.name=root;
SELECT a FROM t;
----

SET ROLE ADMIN; SELECT a FROM t;
----

REVOKE admin FROM USER root; SELECT a FROM t;
----

SELECT a FROM t;
----

set user.name=admin;
GRANT analysts TO ROLE staff;
----

GRANT nobody TO USER bob;
----

GRANT public TO USER bob;
----

GRANT SELECT ON t TO GROUP wheel;
----

GRANT SELECT (z) ON t TO USER bob;
----

GRANT SELECT ON DATABASE default TO USER bob;
----

REVOKE INSERT ON t FROM USER bob;
----

CREATE ROLE staff;
----

CREATE ROLE none;
----

DROP ROLE public;
----

-- A new role of an old name has nothing.
DROP ROLE staff; CREATE ROLE staff; GRANT staff TO USER bob; set user.name=bob; SELECT a FROM t;
----

-- Columns.
set user.name=ann;
GRANT SELECT (a, b), UPDATE (b), INSERT (a) ON t TO USER dan;
set user.name=dan;
INSERT INTO t (a) VALUES (2);
UPDATE t SET b = 'new' WHERE a = 1;
SELECT a, b, count(*) OVER () FROM t ORDER BY a;
----

SELECT * FROM t;
----

SELECT t.* FROM t;
----

SELECT hash(*) FROM t;
----

SELECT count(DISTINCT *) FROM t;
----

SELECT a FROM t WHERE c = 'c';
----

SELECT a FROM t ORDER BY c;
----

SELECT count(*) FROM t GROUP BY c;
----

SELECT rank() OVER (ORDER BY c) FROM t;
----

SELECT x.a FROM t x JOIN t y USING (c);
----

SELECT c FROM t x JOIN (SELECT 1 a) y USING (a);
----

SELECT a FROM t WHERE EXISTS (SELECT 1 WHERE t.c = 'c');
----

SELECT a FROM t LATERAL VIEW explode(array(c)) e;
----

SELECT a FROM t TABLESAMPLE (BUCKET 1 OUT OF 2 ON c);
----

SELECT raw__data__size FROM t;
----

FROM t INSERT INTO t (a) SELECT length(c) INSERT INTO t (a) SELECT a;
----

UPDATE t SET b = c;
----

UPDATE t SET b = 'x' WHERE c = 'c';
----

UPDATE t SET c = 'x';
----

INSERT INTO t (b) VALUES ('x');
----

INSERT INTO t VALUES (3, 'x', 'x');
----

DELETE FROM t;
----

EXPLAIN SELECT a FROM t;
----

-- The update kept the column that it couldn't read.
set user.name=ann;
SELECT * FROM t ORDER BY a;
----

-- Overwriting takes DELETE too.
GRANT INSERT ON t TO USER fay; set user.name=fay; INSERT OVERWRITE TABLE t VALUES (3, 'x', 'x');
----

-- One who passes a privilege on can revoke just that.
set user.name=ann;
GRANT SELECT ON t TO USER fay WITH GRANT OPTION; set user.name=fay; GRANT SELECT (a) ON t TO USER gus;
----

REVOKE SELECT ON t FROM USER dan;
----

REVOKE SELECT ON t FROM USER gus; set user.name=gus; SELECT a FROM t;
----

set user.name=ann;
REVOKE GRANT OPTION FOR SELECT ON t FROM USER fay; set user.name=fay; SELECT count(*) FROM t; GRANT SELECT ON t TO USER gus;
----

-- Grants follow a renamed table, and end with a dropped table or column.
set user.name=ann;
ALTER TABLE t RENAME TO u; CREATE TABLE t (a INT); set user.name=fay; SELECT count(*) FROM u; SELECT * FROM t;
----

set user.name=ann;
ALTER TABLE u CHANGE b old STRING; ALTER TABLE u CHANGE c b STRING; set user.name=dan; SELECT b FROM u;
----

set user.name=ann;
DROP TABLE u; CREATE TABLE u (a INT); set user.name=fay; SELECT * FROM u;
----

-- A temporary table is no way to grant the table that it hides.
CREATE TEMPORARY TABLE u (a INT); GRANT SELECT ON u TO USER fay;
----

-- A role can own a database.
set user.name=admin;
CREATE DATABASE team; ALTER DATABASE team SET OWNER ROLE ANALYSTS; set user.name=bob; CREATE TABLE team.t (a INT); DROP DATABASE team CASCADE;
----
