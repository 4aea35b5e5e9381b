CREATE TABLE t (a INT, b STRING) PARTITIONED BY (p INT);
INSERT INTO t VALUES (1, 'one', 1), (2, 'two', 2);
ALTER TABLE t ADD COLUMNS (c DOUBLE);
ALTER TABLE t CHANGE a id BIGINT COMMENT 'wider';
SELECT * FROM t ORDER BY id;
----
1	one	NULL	1
2	two	NULL	2

-- Without CASCADE a partition keeps its columns.
SET hive.display.partition.cols.separately=false;
DESCRIBE t PARTITION (p = 1);
----
a                   	int                 	                    
b                   	string              	                    
p                   	int                 	                    

ALTER TABLE t REPLACE COLUMNS (id BIGINT, name STRING) CASCADE;
DESCRIBE t PARTITION (p = 1);
----
id                  	bigint              	                    
name                	string              	                    
p                   	int                 	                    

ALTER TABLE t CHANGE name name INT;
----
FAILED: Execution Error, return code 64. The following columns have types incompatible with the existing columns in their respective positions: name

ALTER TABLE t CHANGE nam name STRING;
----
FAILED: SemanticException [Error 10002]: Line 1:21 Invalid column reference nam

ALTER TABLE t ADD COLUMNS (p INT);
----
FAILED: SemanticException [Error 10035]: Column repeated in partitioning columns 'p'

CREATE TABLE o (a INT, b INT) CLUSTERED BY (a) INTO 2 BUCKETS STORED AS ORC;
ALTER TABLE o CHANGE b b INT FIRST;
----
FAILED: SemanticException [Error 10311]: Reordering the columns of an ORC table would misread its files: default.o

ALTER TABLE o REPLACE COLUMNS (x INT, y INT);
----
FAILED: SemanticException The table is clustered, sorted or skewed by the column a, which must stay

ALTER TABLE o SET FILEFORMAT TEXTFILE;
----
FAILED: SemanticException [Error 10310]: Changing the file format of an ORC table would hide its rows: default.o

ALTER TABLE o SET TBLPROPERTIES ('colour'='red');
SHOW TBLPROPERTIES o ('colour');
ALTER TABLE o UNSET TBLPROPERTIES ('colour');
SHOW TBLPROPERTIES o ('colour');
----
red
Table default.o does not have property: colour

ALTER TABLE o UPDATE STATISTICS FOR COLUMN a SET ('numDVs'='3', 'highValue'='9');
DESCRIBE FORMATTED o a;
----
col_name            	a                   
data_type           	int                 
min                 	                    
max                 	9                   
num_nulls           	                    
distinct_count      	3                   
avg_col_len         	                    
max_col_len         	                    
num_trues           	                    
num_falses          	                    
bit_vector          	                    
comment             	from deserializer   
