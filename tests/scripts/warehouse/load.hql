INSERT OVERWRITE DIRECTORY '${tmp}/in/a' ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' SELECT 1, 'x';
INSERT OVERWRITE DIRECTORY '${tmp}/in/b' ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' SELECT 2, 'y';
CREATE TABLE t (n INT, word STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${tmp}/in/*/0*' INTO TABLE t;
SELECT *, INPUT__FILE__NAME FROM t;
----
1	x	file:${warehouse}/t/000000_0
2	y	file:${warehouse}/t/000000_0_copy_1

-- Without a PARTITION clause, the last columns of the files name the partitions.
CREATE TABLE p (n INT) PARTITIONED BY (word STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${tmp}/in' INTO TABLE p;
LOAD DATA LOCAL INPATH '${tmp}/in/a' OVERWRITE INTO TABLE p PARTITION (word = 'y');
SELECT * FROM p;
----
1	x
1	y
Warning: 1 row had too many fields, and lost the last ones: "1,x", in the row at byte 0 of file:${warehouse}/p/word=y/000000_0

CREATE TABLE columnar (n INT, word STRING) STORED AS ORC;
LOAD DATA LOCAL INPATH '${tmp}/in/a' INTO TABLE columnar;
----
FAILED: SemanticException Line 1:23 Unable to load data to destination table. Error: The file that you are trying to load does not match the file format of the destination table: file:${tmp}/in/a/000000_0 is no Orc file

-- Without LOCAL the files move.
LOAD DATA INPATH '${tmp}/in/b' OVERWRITE INTO TABLE t;
SELECT * FROM t;
LOAD DATA INPATH '${tmp}/in/b' INTO TABLE t;
----
2	y
FAILED: SemanticException [Error 10027]: Line 1:17 Invalid path ''${tmp}/in/b'': No files matching path file:${tmp}/in/b

-- Loading a table's own file over it keeps the file.
LOAD DATA INPATH '${warehouse}/t/000000_0' OVERWRITE INTO TABLE t;
SELECT * FROM t;
----
2	y
