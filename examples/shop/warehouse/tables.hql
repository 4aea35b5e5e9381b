-- Three layers: files as they arrive, clean rows, and figures for people.

CREATE DATABASE IF NOT EXISTS shop_raw;
CREATE DATABASE IF NOT EXISTS shop_core;
CREATE DATABASE IF NOT EXISTS shop_mart;

CREATE TABLE IF NOT EXISTS shop_raw.orders (id INT, day STRING, region STRING, items STRING, amount STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';

CREATE TABLE IF NOT EXISTS shop_core.orders (id INT, region STRING, items ARRAY<STRING>, amount DECIMAL(8,2))
PARTITIONED BY (month STRING) STORED AS ORC;

CREATE VIEW IF NOT EXISTS shop_core.order_items AS
SELECT id, month, item FROM shop_core.orders LATERAL VIEW explode(items) i AS item;

CREATE TABLE IF NOT EXISTS shop_mart.revenue (region STRING, orders BIGINT, revenue DECIMAL(12,2), place INT)
PARTITIONED BY (month STRING) STORED AS PARQUET;

CREATE TABLE IF NOT EXISTS shop_mart.items (item STRING, orders BIGINT) PARTITIONED BY (month STRING) STORED AS PARQUET;
