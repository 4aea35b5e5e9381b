CREATE TABLE events (id INT, tags ARRAY<STRING>, who STRUCT<name:STRING>, at TIMESTAMP) STORED AS JSONFILE
LOCATION '${tmp}/events';
INSERT INTO events SELECT 1, array('a"b'), named_struct('name', cast(NULL AS STRING)), TIMESTAMP '2020-01-02 03:04:05';
CREATE EXTERNAL TABLE event_lines (line STRING) LOCATION '${tmp}/events';
SELECT * FROM event_lines;
SELECT * FROM events;
----
{"id":1,"tags":["a\"b"],"who":{"name":null},"at":"2020-01-02 03:04:05"}
1	["a\"b"]	{"name":null}	2020-01-02 03:04:05

CREATE EXTERNAL TABLE mapped (number INT, tags STRING)
ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe' WITH SERDEPROPERTIES ('mapping.number'='id') LOCATION '${tmp}/events';
SELECT * FROM mapped;
----
1	["a\"b"]

CREATE TABLE prices (item STRING, price DECIMAL(5,2)) STORED AS CSV LOCATION '${tmp}/prices';
INSERT INTO prices VALUES ('nuts, "salted"', 1.5), ('', NULL);
CREATE EXTERNAL TABLE price_lines (line STRING) LOCATION '${tmp}/prices';
SELECT * FROM price_lines ORDER BY line;
----
"",
"nuts, ""salted""",1.50
item,price

-- The header decides which field is which column.
CREATE EXTERNAL TABLE reordered (price DOUBLE, item STRING) STORED AS CSV LOCATION '${tmp}/prices';
SELECT price, item, item IS NULL FROM reordered ORDER BY item;
----
NULL		false
1.5	nuts, "salted"	false

-- OpenCSVSerde has only strings.
CREATE EXTERNAL TABLE untyped (item STRING, price INT) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
LOCATION '${tmp}/prices' TBLPROPERTIES ('skip.header.line.count'='1');
SELECT item, price FROM untyped WHERE price != '';
----
nuts, "salted"	1.50

-- CREATE TABLE AS hands OpenCSVSerde a decimal, and INSERT a string.
CREATE TABLE exported ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
AS SELECT cast(6.2 AS DECIMAL(5,2)) AS price;
INSERT INTO exported SELECT cast(7.1 AS DECIMAL(5,2));
SELECT price FROM exported ORDER BY price;
----
6.2
7.10

-- A key that comes twice has its last value.
CREATE TABLE repeated_lines (line STRING) LOCATION '${tmp}/repeated';
INSERT INTO repeated_lines VALUES ('{"m":{"a":1,"A":2,"a":3}}');
CREATE EXTERNAL TABLE repeated (m MAP<STRING,INT>) STORED AS JSONFILE LOCATION '${tmp}/repeated';
SELECT m FROM repeated;
ALTER TABLE repeated SET SERDE 'org.openx.data.jsonserde.JsonSerDe';
SELECT m FROM repeated;
----
{"a":3,"A":2}
{"a":3}
