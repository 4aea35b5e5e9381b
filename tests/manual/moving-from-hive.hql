CREATE TABLE by_hive (region STRING, revenue DECIMAL(8,2));
INSERT INTO by_hive VALUES ('north', 6), ('south', 4);
CREATE TABLE by_skep AS SELECT * FROM by_hive WHERE region = 'north';
