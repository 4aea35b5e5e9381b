CREATE TABLE t (a INT, b INT);
CREATE TABLE staged AS SELECT 1 AS id, 5 AS amount, 3 AS month;
CREATE TABLE sales (id INT, amount INT) PARTITIONED BY (year INT, month INT);
CREATE TABLE events AS SELECT 'click' AS kind;
CREATE TABLE clicks LIKE events;
CREATE TABLE views LIKE events;
