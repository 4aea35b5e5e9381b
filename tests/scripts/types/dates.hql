SET hive.local.time.zone=America/New_York;
SELECT DATE '2024-01-31' + INTERVAL 1 MONTH, DATE '2024-03-01' - 1, DATE '2024-03-01' - INTERVAL '1 0:0:0.5' DAY TO SECOND, INTERVAL 1 YEAR - INTERVAL 13 MONTHS;
----
2024-02-29	2024-02-29	2024-02-28 23:59:59.5	-0-1

SELECT TIMESTAMP '9999-12-31 23:59:59.999999999' - TIMESTAMP '0001-01-01 00:00:00', datediff('1582-10-15', '1582-10-04'), dayofweek('0001-01-01');
----
3652058 23:59:59.999999999	11	2

SELECT INTERVAL 1 YEAR + INTERVAL 1 DAY;
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments '+': No matching method for + with (interval_year_month, interval_day_time)

SELECT INTERVAL '1-12' YEAR TO MONTH;
----
FAILED: SemanticException Line 1:7 Invalid interval literal '1-12' for interval_year_month

# Summer time starts at 02:00, and the hour after 01:00 comes twice when it ends.
SELECT from_unixtime(1710053999), from_unixtime(1710054000), unix_timestamp('2024-03-10 02:30:00'), unix_timestamp('2024-11-03 01:30:00');
----
2024-03-10 01:59:59	2024-03-10 03:00:00	1710055800	1730611800

SELECT from_unixtime(-1), from_unixtime(253402300799, 'yyyy-MM-dd HH:mm:ss z XXX'), from_unixtime(9223372036854775807), unix_timestamp(DATE '1970-01-01');
----
1969-12-31 18:59:59	9999-12-31 18:59:59 EST -05:00	NULL	18000

# Patterns and zones may differ from row to row.
SELECT p, date_format('2024-12-30 00:04:05.678', p) FROM (SELECT explode(array('YYYY-ww', 'QQQ, EEEE', "h 'o''clock' a", 'SS', 'B')) p) t ORDER BY p;
----
B	NULL
QQQ, EEEE	Q4, Monday
SS	67
YYYY-ww	2025-01
h 'o''clock' a	12 o'clock AM

SELECT z, from_utc_timestamp('2024-07-01 12:00:00', z) FROM (SELECT explode(array('Asia/Kolkata', 'GMT-3', 'PST', 'nowhere')) z) t ORDER BY z;
----
Asia/Kolkata	2024-07-01 17:30:00
GMT-3	2024-07-01 09:00:00
PST	2024-07-01 05:00:00
nowhere	2024-07-01 12:00:00

SELECT unix_timestamp('19700102', 'yyyyMMdd'), unix_timestamp('1970-1-2', 'yyyy-MM-dd'), unix_timestamp('1970-01-02 x', 'yyyy-MM-dd'), unix_timestamp('1970-02', 'yyyy-MM');
----
104400	NULL	NULL	NULL

SET hive.datetime.formatter=SIMPLE;
SELECT unix_timestamp('19700102', 'yyyyMMdd'), unix_timestamp('1970-1-2', 'yyyy-MM-dd'), unix_timestamp('1970-01-02 x', 'yyyy-MM-dd'), unix_timestamp('1970-02', 'yyyy-MM');
----
104400	104400	104400	2696400

SELECT from_unixtime(0, 'yyyy-qq');
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'from_unixtime': Invalid date pattern 'yyyy-qq': no field is called qq

SELECT cast(TIMESTAMP '2021-01-03 13:04:05.12' AS string FORMAT 'Dy FMDD FMMonth YYYY, HH12:MI p.m. FF "week" IYYY-IW');
----
Sun 3 January 2021, 01:04 p.m. 12 week 2020-53

SELECT cast('2024/2.9 1:14 pm' AS timestamp FORMAT 'YYYY-MM-DD HH12:MI AM'), cast('2024-2-9' AS date FORMAT 'FXYYYY-MM-DD'), cast('2020-53-7' AS date FORMAT 'IYYY-IW-ID'), cast('2023366' AS date FORMAT 'YYYYDDD');
----
2024-02-09 13:14:00	NULL	2021-01-03	NULL

SELECT cast('2024' AS date FORMAT 'YYYY');
----
FAILED: SemanticException Line 1:7 Invalid FORMAT pattern 'YYYY': it needs exactly a year, month and day; a year and DDD; or an ISO year, week and weekday
