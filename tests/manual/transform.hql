CREATE TABLE visits AS SELECT 'ann' AS visitor, 1 AS at, '/' AS page;
