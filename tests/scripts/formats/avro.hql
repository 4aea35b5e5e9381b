-- Timestamps keep milliseconds.
CREATE TABLE native (id INT, price DECIMAL(5,2), at TIMESTAMP, tags MAP<STRING,ARRAY<STRING>>) STORED AS AVRO;
INSERT INTO native SELECT 1, 9.5, TIMESTAMP '1500-03-08 02:30:00.123456', map('k', array('a', NULL));
SELECT * FROM native;
----
1	9.50	1500-03-08 02:30:00.123	{"k":["a",null]}

-- A schema declares the columns, and a later one supplies defaults and aliases for the old files.
CREATE TABLE declared STORED AS AVRO TBLPROPERTIES ('avro.schema.literal'='{"type":"record","name":"r","fields":[
  {"name":"id","type":"int"},
  {"name":"colour","type":{"type":"enum","name":"colour","symbols":["RED","BLUE"]}}]}');
INSERT INTO declared VALUES (1, 'BLUE');
ALTER TABLE declared SET TBLPROPERTIES ('avro.schema.literal'='{"type":"record","name":"r","fields":[
  {"name":"size","type":"string","default":"M"},
  {"name":"colour","type":{"type":"enum","name":"colour","symbols":["RED","BLUE"]}},
  {"name":"key","type":"long","aliases":["id"]}]}');
SELECT * FROM declared;
----
M	BLUE	1

-- Hive's maps from Avro are in the order of a Java HashMap.
CREATE TABLE hashed (m MAP<STRING,INT>, nested ARRAY<MAP<STRING,INT>>) STORED AS AVRO;
INSERT INTO hashed SELECT map('one', 1, 'two', 2, 'three', 3, 'four', 4), array(map('b', 1, 'a', 2), map('a', 3, 'p', 4));
SELECT * FROM hashed;
----
{"four":4,"one":1,"two":2,"three":3}	[{"a":2,"b":1},{"p":4,"a":3}]
