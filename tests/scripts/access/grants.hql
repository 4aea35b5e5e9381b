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
admin
analysts
public
staff

-- Privileges come through roles within roles, while those are current.
set user.name=bob;
SHOW CURRENT ROLES;
SELECT * FROM t;
----
analysts
public
staff
1	b	c

SET ROLE NONE; SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: bob lacks SELECT on default.t

SET ROLE staff; SHOW CURRENT ROLES; SELECT a FROM t; SET ROLE ALL;
----
public
staff
1

GRANT SELECT ON t TO USER cat;
----
FAILED: SemanticException [Error 40000]: Permission denied: bob lacks SELECT with grant option on default.t

GRANT staff TO USER cat;
----
FAILED: SemanticException [Error 40000]: Line 1:6 Permission denied: bob lacks the admin option on role staff

GRANT analysts TO USER cat; set user.name=cat; SELECT a FROM t;
----
1

set user.name=bob;
REVOKE analysts FROM USER cat; set user.name=cat; SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: cat lacks SELECT on default.t

-- User names keep their case.
set user.name=Bob;
SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: Bob lacks SELECT on default.t

-- A member of admin is one only after SET ROLE, and only until it is revoked.
set user.name=root;
SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: root lacks SELECT on default.t

SET ROLE ADMIN; SELECT a FROM t;
----
1

REVOKE admin FROM USER root; SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Permission denied: root no longer has the role admin

SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: root lacks SELECT on default.t

set user.name=admin;
GRANT analysts TO ROLE staff;
----
FAILED: SemanticException Granting analysts to staff would make a cycle of roles

GRANT nobody TO USER bob;
----
FAILED: SemanticException Role nobody does not exist

GRANT public TO USER bob;
----
FAILED: SemanticException Line 1:6 Everybody has the role public

GRANT SELECT ON t TO GROUP wheel;
----
FAILED: SemanticException A group as a principal is not supported yet

GRANT SELECT (z) ON t TO USER bob;
----
FAILED: SemanticException [Error 10002]: Line 1:14 Invalid column reference 'z'

GRANT SELECT ON DATABASE default TO USER bob;
----
FAILED: SemanticException Line 1:16 A privilege on a database is not supported yet

REVOKE INSERT ON t FROM USER bob;
----
FAILED: SemanticException There is no such grant to revoke

CREATE ROLE staff;
----
FAILED: Execution Error, return code 64. Role staff already exists

CREATE ROLE none;
----
FAILED: SemanticException Line 1:12 The role name none is reserved

DROP ROLE public;
----
FAILED: SemanticException Line 1:10 The role public can't be dropped

-- A new role of an old name has nothing.
DROP ROLE staff; CREATE ROLE staff; GRANT staff TO USER bob; set user.name=bob; SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: bob lacks SELECT on default.t

-- Columns.
set user.name=ann;
GRANT SELECT (a, b), UPDATE (b), INSERT (a) ON t TO USER dan;
set user.name=dan;
INSERT INTO t (a) VALUES (2);
UPDATE t SET b = 'new' WHERE a = 1;
SELECT a, b, count(*) OVER () FROM t ORDER BY a;
----
1	new	2
2	NULL	2

SELECT * FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: dan lacks SELECT on column c of default.t

SELECT t.* FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: dan lacks SELECT on column c of default.t

SELECT hash(*) FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: dan lacks SELECT on column c of default.t

SELECT count(DISTINCT *) FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:22 Permission denied: dan lacks SELECT on column c of default.t

SELECT a FROM t WHERE c = 'c';
----
FAILED: SemanticException [Error 40000]: Line 1:22 Permission denied: dan lacks SELECT on column c of default.t

SELECT a FROM t ORDER BY c;
----
FAILED: SemanticException [Error 40000]: Line 1:25 Permission denied: dan lacks SELECT on column c of default.t

SELECT count(*) FROM t GROUP BY c;
----
FAILED: SemanticException [Error 40000]: Line 1:32 Permission denied: dan lacks SELECT on column c of default.t

SELECT rank() OVER (ORDER BY c) FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:29 Permission denied: dan lacks SELECT on column c of default.t

SELECT x.a FROM t x JOIN t y USING (c);
----
FAILED: SemanticException [Error 40000]: Line 1:36 Permission denied: dan lacks SELECT on column c of default.t

SELECT c FROM t x JOIN (SELECT 1 a) y USING (a);
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: dan lacks SELECT on column c of default.t

SELECT a FROM t WHERE EXISTS (SELECT 1 WHERE t.c = 'c');
----
FAILED: SemanticException [Error 40000]: Line 1:45 Permission denied: dan lacks SELECT on column c of default.t

SELECT a FROM t LATERAL VIEW explode(array(c)) e;
----
FAILED: SemanticException [Error 40000]: Line 1:43 Permission denied: dan lacks SELECT on column c of default.t

SELECT a FROM t TABLESAMPLE (BUCKET 1 OUT OF 2 ON c);
----
FAILED: SemanticException [Error 40000]: Line 1:50 Permission denied: dan lacks SELECT on column c of default.t

SELECT raw__data__size FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: dan lacks SELECT on column raw__data__size of default.t

FROM t INSERT INTO t (a) SELECT length(c) INSERT INTO t (a) SELECT a;
----
FAILED: SemanticException [Error 40000]: Line 1:39 Permission denied: dan lacks SELECT on column c of default.t

UPDATE t SET b = c;
----
FAILED: SemanticException [Error 40000]: Line 1:17 Permission denied: dan lacks SELECT on column c of default.t

UPDATE t SET b = 'x' WHERE c = 'c';
----
FAILED: SemanticException [Error 40000]: Line 1:27 Permission denied: dan lacks SELECT on column c of default.t

UPDATE t SET c = 'x';
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: dan lacks UPDATE on column c of default.t

INSERT INTO t (b) VALUES ('x');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: dan lacks INSERT on column b of default.t

INSERT INTO t VALUES (3, 'x', 'x');
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: dan lacks INSERT on default.t

DELETE FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:12 Permission denied: dan lacks DELETE on default.t

EXPLAIN SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Permission denied: dan lacks SELECT on default.t

-- The counts of a table are for those who may read all of it.
SHOW TBLPROPERTIES t ('numFiles');
----
Table default.t does not have property: numFiles

-- The update kept the column that it couldn't read.
set user.name=ann;
SELECT * FROM t ORDER BY a;
----
1	new	c
2	NULL	NULL

-- Overwriting takes DELETE too.
GRANT INSERT ON t TO USER fay; set user.name=fay; INSERT OVERWRITE TABLE t VALUES (3, 'x', 'x');
----
FAILED: SemanticException [Error 40000]: Line 1:23 Permission denied: fay lacks DELETE on default.t

-- One who passes a privilege on can revoke just that.
set user.name=ann;
GRANT SELECT ON t TO USER fay WITH GRANT OPTION; set user.name=fay; GRANT SELECT (a) ON t TO USER gus;
----

REVOKE SELECT ON t FROM USER dan;
----
FAILED: SemanticException There is no such grant to revoke

REVOKE SELECT ON t FROM USER gus; set user.name=gus; SELECT a FROM t;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: gus lacks SELECT on default.t

set user.name=ann;
REVOKE GRANT OPTION FOR SELECT ON t FROM USER fay; set user.name=fay; SELECT count(*) FROM t; GRANT SELECT ON t TO USER gus;
----
2
FAILED: SemanticException [Error 40000]: Permission denied: fay lacks SELECT with grant option on default.t

-- Grants follow a renamed table, and end with a dropped table or column.
set user.name=ann;
ALTER TABLE t RENAME TO u; CREATE TABLE t (a INT); set user.name=fay; SELECT count(*) FROM u; SELECT * FROM t;
----
2
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: fay lacks SELECT on default.t

set user.name=ann;
ALTER TABLE u CHANGE b old STRING; ALTER TABLE u CHANGE c b STRING; set user.name=dan; SELECT b FROM u;
----
FAILED: SemanticException [Error 40000]: Line 1:7 Permission denied: dan lacks SELECT on column b of default.u

set user.name=ann;
DROP TABLE u; CREATE TABLE u (a INT); set user.name=fay; SELECT * FROM u;
----
FAILED: SemanticException [Error 40000]: Line 1:14 Permission denied: fay lacks SELECT on default.u

-- A temporary table is no way to grant the table that it hides.
CREATE TEMPORARY TABLE u (a INT); GRANT SELECT ON u TO USER fay;
----
FAILED: SemanticException Line 1:16 default.u is temporary or built in

-- A role can own a database.
set user.name=admin;
CREATE DATABASE team; ALTER DATABASE team SET OWNER ROLE ANALYSTS; set user.name=bob; CREATE TABLE team.t (a INT); DROP DATABASE team CASCADE;
----

-- A cluster's site file doesn't lock out the command line.
reset user.name; SELECT current_user(); DROP ROLE staff;
----
tester
