SET skep.history=true;
CREATE DATABASE shop COMMENT 'Orders' WITH DBPROPERTIES ('team' = 'sales');
USE shop;

CREATE TABLE visits (url STRING COMMENT 'Whole', tags ARRAY<STRING>) PARTITIONED BY (day DATE, site STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' COLLECTION ITEMS TERMINATED BY ',';
INSERT INTO visits SELECT '/', array('new', 'café'), DATE '2024-01-01', 'a/b';
INSERT INTO visits SELECT '/cart', array('old'), DATE '2024-01-02', NULL;
ALTER TABLE visits ADD COLUMNS (seconds INT);
INSERT INTO visits SELECT '/pay', array('old'), 7, DATE '2024-01-03', 'c';

CREATE TABLE customers (
  id INT, name VARCHAR(20) NOT NULL, country CHAR(2) DEFAULT CAST('NO' AS CHAR(2)), age INT CHECK (age >= 0),
  CONSTRAINT customers_key PRIMARY KEY (id) DISABLE NOVALIDATE RELY)
CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS STORED AS ORC;
INSERT INTO customers (id, name, age) VALUES (1, 'first', 30), (2, 'second', 40), (3, 'third', NULL);
ANALYZE TABLE customers COMPUTE STATISTICS FOR COLUMNS;

CREATE TABLE default.prices STORED AS PARQUET AS
SELECT 'tea' AS item, 4.50BD AS price, TIMESTAMP '2024-01-31 12:00:00.123456789' AS since, named_struct('grams', 100) AS pack;

CREATE TRANSACTIONAL TABLE orders (
  id INT, customer INT, amount DECIMAL(8,2),
  CONSTRAINT orders_customer FOREIGN KEY (customer) REFERENCES customers (id) DISABLE NOVALIDATE)
PARTITIONED BY (year INT) STORED AS ORC;
INSERT INTO orders VALUES (1, 1, 10, 2023), (2, 2, 20, 2023), (3, 1, 30, 2024);
ALTER TABLE orders PARTITION (year = 2023) COMPACT 'major';
INSERT INTO orders VALUES (4, 3, 40, 2024);
UPDATE orders SET amount = 31 WHERE id = 3;
DELETE FROM orders WHERE id = 2;

CREATE TRANSACTIONAL TABLE notes (line STRING);
INSERT INTO notes VALUES ('kept');

CREATE VIEW spending (who, total) AS
SELECT name, sum(amount) FROM customers c JOIN orders o ON c.id = o.customer GROUP BY name;
CREATE MATERIALIZED VIEW yearly AS SELECT year, sum(amount) AS total FROM orders GROUP BY year;
CREATE FUNCTION shout AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';

CREATE ROLE readers;
GRANT readers TO USER analyst;
GRANT SELECT ON TABLE customers TO ROLE readers;
CREATE ROW FILTER young ON customers TO ROLE readers USING (age < 35);

CREATE TABLE dropped AS SELECT 'in the trash' AS line;
DROP TABLE dropped;

-- The process dies in a transaction. Its row is on the disk, and must never be read.
START TRANSACTION;
INSERT INTO orders VALUES (5, 1, 999, 2024);
!sh die.sh;
