# Separators, escapes and the NULL marker, seen through a table that takes each line whole.
CREATE TABLE t (id INT, s STRING, a ARRAY<STRING>, m MAP<STRING,INT>, c CHAR(3), b BINARY)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY '|'
MAP KEYS TERMINATED BY '=' NULL DEFINED AS 'nil' LOCATION '${tmp}/t';
CREATE EXTERNAL TABLE t_lines (line STRING) LOCATION '${tmp}/t';
INSERT INTO t SELECT 1, 'a,b', array('x|y', NULL), map('k', 2), 'z', binary('hi');
SELECT * FROM t_lines;
----
1,a\,b,x\|y|nil,k=2,z  ,aGk=

SELECT id, s, a, m, concat('[', c, ']'), b FROM t;
----
1	a,b	["x|y",null]	{"k":2}	[z]	hi

# As in Hive, writing adds no header or footer: a script that wants them inserts them.
CREATE TABLE headed (name STRING) TBLPROPERTIES ('skip.header.line.count'='1', 'skip.footer.line.count'='1');
INSERT INTO headed VALUES ('name'), ('one'), ('end');
SELECT * FROM headed;
----
one

# A table's own timestamp formats come before the usual one.
CREATE TABLE raw (line STRING) LOCATION '${tmp}/raw';
INSERT INTO raw VALUES ('1::03/02/2001 04:05'), ('2::86400000'), ('3::2020-01-02 03:04:05.678901'), ('4::never');
CREATE EXTERNAL TABLE times (id INT, moment TIMESTAMP)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.MultiDelimitSerDe'
WITH SERDEPROPERTIES ('field.delim'='::', 'timestamp.formats'='dd/MM/yyyy HH:mm,millis') LOCATION '${tmp}/raw';
SELECT * FROM times ORDER BY id;
----
1	2001-02-03 04:05:00
2	1970-01-02 00:00:00
3	2020-01-02 03:04:05.678901
4	NULL
Warning: 1 cell did not fit its type and was read as NULL: "never" in column moment (timestamp), in the row at byte 62 of file:${tmp}/raw/000000_0

# A line that the expression doesn't match is a row of NULLs.
CREATE EXTERNAL TABLE matched (id INT, word STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
WITH SERDEPROPERTIES ('input.regex'='(\\d)::(\\w+)') LOCATION '${tmp}/raw';
SELECT * FROM matched ORDER BY id;
----
2	86400000
4	never
NULL	NULL
NULL	NULL
Warning: 2 lines did not match input.regex, and gave only NULLs; the first is "1::03/02/2001 04:05", in the row at byte 0 of file:${tmp}/raw/000000_0

# Text in another charset; a character that it lacks becomes a question mark.
CREATE TABLE latin (s STRING) LOCATION '${tmp}/latin' TBLPROPERTIES ('serialization.encoding'='ISO-8859-1');
CREATE EXTERNAL TABLE latin_bytes (s STRING) LOCATION '${tmp}/latin';
INSERT INTO latin VALUES ('Peña 蜂');
SELECT l.s, hex(b.s) FROM latin l, latin_bytes b;
----
Peña ?	5065F161203F
