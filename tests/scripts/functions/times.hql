-- A zone's name in another case is unknown, and so stands for UTC.
SELECT z, from_utc_timestamp('2020-01-01', z) FROM (SELECT explode(array('Asia/Shanghai', 'asia/shanghai', 'PRC', 'GMT+8', 'UT+8', NULL)) z) t;
----
Asia/Shanghai	2020-01-01 08:00:00
asia/shanghai	2020-01-01 00:00:00
PRC	2020-01-01 08:00:00
GMT+8	2020-01-01 08:00:00
UT+8	2020-01-01 00:00:00
NULL	NULL

SELECT date_format('2020-01-02', p), unix_timestamp('1970-01-02 UTC', concat(p, ' z')) FROM (SELECT explode(array('yyyy-MM-dd', 'b', NULL)) p) t;
----
2020-01-02	86400
NULL	NULL
NULL	NULL

SELECT from_unixtime(0, 'b');
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'from_unixtime': Invalid date pattern 'b': no field is called b

SET skep.hive.version=2;
SET hive.local.time.zone=UTC;
SELECT to_utc_timestamp('2020-11-01 01:30:00', 'America/New_York'), from_unixtime(unix_timestamp('2020-01-01', 'yyyyMMdd'));
----
2020-11-01 06:30:00	2019-12-01 00:00:00
