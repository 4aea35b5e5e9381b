SELECT width_bucket(0.29, 0, 1, 100), width_bucket(0.57, 0, 1, 100), width_bucket(9007199254740993L, 9007199254740992L, 9007199254740994L, 2), width_bucket(2.5D, 0, 10, 4);
----
30	58	2	2

SELECT x, width_bucket(x, 0, 10, 2), width_bucket(x, 10, 0, 2) FROM (SELECT explode(array(-1, 0, 5, 10, 11, NULL)) x) t;
----
-1	0	3
0	1	3
5	2	2
10	3	1
11	3	0
NULL	NULL	NULL

SELECT width_bucket(1, 2, 2, 3);
----
FAILED: Execution Error, return code 1. width_bucket needs two different ends and a positive number of buckets

-- Every NaN is larger than any number, whatever made it.
SELECT x - x > 1, -(x - x) > 1, x * 0 = CAST('NaN' AS double), greatest(x % 2, 1), sort_array(array(x - x, 1)), CAST(x AS float) - CAST(x AS float) > 1
FROM (SELECT explode(array(CAST('Infinity' AS double))) x) t;
----
true	true	true	NaN	[1.0,NaN]	true

SELECT sum(x) > 1, avg(x) > 1, variance(x) > 1 FROM (SELECT explode(array(CAST('Infinity' AS double), CAST('-Infinity' AS double))) x) t;
----
true	true	true

SELECT CASE -x WHEN 0D THEN 'zero' END, array_contains(array(x), -x) FROM (SELECT explode(array(0D)) x) t;
----
zero	true
