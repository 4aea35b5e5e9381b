SET hive.local.time.zone=Asia/Tokyo;
CREATE VIEW changed AS SELECT date('2023-02-30'), date('2023-13-01'), timestamp('2023-01-01 10:30'), hour('2023-01-01'),
  date_format('2024-02-29', 'u'), boolean('false'), int(' 1'), string(cast(1.5 AS decimal(3,2)));
SELECT * FROM changed;
----
NULL	NULL	2023-01-01 00:00:00	0	2024	false	1	1.50

SET skep.hive.version=3;
SELECT *, timestamp(0), double(TIMESTAMP '1970-01-01 09:00:00.5') FROM changed;
----
2023-03-02	2024-01-01	2023-01-01 00:00:00	0	4	false	1	1.5	1970-01-01 00:00:00	32400.5

SET skep.hive.version=2;
SELECT *, timestamp(0), double(TIMESTAMP '1970-01-01 09:00:00.5') FROM changed;
----
2023-03-02	NULL	NULL	NULL	4	true	NULL	1.5	1970-01-01 09:00:00	0.5

SET skep.hive.version=2;
SELECT '02' IN (1, 2), 'x' NOT IN (1, 2), var_samp(x), stddev_samp(x), mask_hash('a') FROM (SELECT 5 x) t;
----
false	true	0.0	0.0	0cc175b9c0f1b6a831c399e269772661
