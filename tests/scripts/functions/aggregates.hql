CREATE TABLE t (g string, i int, d double, m decimal(5,2), s string);
INSERT INTO t VALUES ('a', 1, 1.5, 1.00, 'x'), ('a', 2, -0.5, 2.01, 'y'), ('a', 2, NULL, 2.01, 'x'), ('b', NULL, NULL, NULL, NULL), ('c', 7, 4, -0.05, '3');
SELECT g, count(*), count(i), sum(i), avg(i), sum(d), sum(m), avg(m), min(s), max(d), sum(s) FROM t GROUP BY g ORDER BY g;
----
a	3	3	5	1.6666666666666667	1.0	5.02	1.673333	x	1.5	0.0
b	1	0	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
c	1	1	7	7.0	4.0	-0.05	-0.050000	3	4.0	3.0

SELECT typeof(sum(i)), typeof(avg(i)), typeof(sum(m)), typeof(avg(m)), typeof(sum(s)), typeof(max(CAST(d AS float))) FROM t;
----
bigint	double	decimal(15,2)	decimal(9,6)	double	float

SELECT count(*), sum(m), avg(d), max(d), collect_list(i), collect_set(s), variance(d), percentile(i, array(0.5)), regr_count(i, d), histogram_numeric(d, 2) FROM t WHERE g = 'none';
----
0	NULL	NULL	NULL	[]	[]	NULL	NULL	0	NULL

SELECT g, sum(DISTINCT m), avg(DISTINCT i), count(DISTINCT i, s), sort_array(collect_list(DISTINCT s)), var_pop(DISTINCT i) FROM t GROUP BY g ORDER BY g;
----
a	3.01	1.5	3	["x","y"]	0.25
b	NULL	NULL	0	[]	NULL
c	-0.05	7.0	1	["3"]	0.0

SELECT g, sort_array(collect_list(i)), sort_array(collect_set(named_struct('m', m))), size(collect_set(map('s', s))) FROM t GROUP BY g ORDER BY g;
----
a	[1,2,2]	[{"m":1},{"m":2.01}]	2
b	[]	[{"m":null}]	1
c	[7]	[{"m":-0.05}]	1

SELECT min(struct(i, s)), max(struct(i, s)), max(array(d)), count(DISTINCT array(i)), min(NULL), sum(NULL) FROM t;
----
{"col1":1,"col2":"x"}	{"col1":7,"col2":"3"}	[4.0]	4	NULL	NULL

-- NaN is the greatest number.
SELECT min(x), max(x), count(DISTINCT x) FROM (SELECT explode(array(CAST('NaN' AS double), CAST('-Infinity' AS double), 0D, -0D)) x) t;
----
-Infinity	NaN	3

-- A sum that doesn't fit is NULL.
SELECT sum(x), avg(x) FROM (SELECT explode(array(60000000000000000000000000000000000000BD, 70000000000000000000000000000000000000BD)) x) t;
----
NULL	65000000000000000000000000000000000000

SELECT sum(x) FROM (SELECT explode(split(repeat(',', 3), ','))) t LATERAL VIEW explode(array(90000000000000000000000000000000000000BD)) v AS x;
----
NULL

SELECT g, var_pop(i), var_samp(i), stddev_samp(d), covar_pop(i, d), corr(i, d), regr_avgx(d, m) FROM t WHERE g > 'a' GROUP BY g ORDER BY g;
----
b	NULL	NULL	NULL	NULL	NULL	NULL
c	0.0	NULL	NULL	0.0	NULL	-0.050000

SELECT percentile(i, 0.9), percentile_cont(d, 0.25), percentile_cont(0.25) WITHIN GROUP (ORDER BY d DESC), percentile_disc(array(0, 1)) WITHIN GROUP (ORDER BY i), percentile_approx(i, array(0.25, 1)) FROM t;
----
5.500000000000001	0.5	2.75	[1.0,7.0]	[1.0,7.0]

SELECT rank(2) WITHIN GROUP (ORDER BY i), dense_rank(3) WITHIN GROUP (ORDER BY i), percent_rank(2) WITHIN GROUP (ORDER BY i DESC NULLS LAST), cume_dist(2) WITHIN GROUP (ORDER BY i) FROM t;
----
2	3	0.2	0.6666666666666666

-- More values than bins, and more groups than a batch holds.
CREATE TABLE numbers AS SELECT pos n FROM (SELECT posexplode(split(space(19999), ' '))) t;
SELECT abs(percentile_approx(n, 0.5, 1000) - 10000) < 100, percentile(n, 0.5), round(stddev_pop(n), 3) FROM numbers;
----
true	9999.5	5773.503

SELECT count(*), sum(size(different)), sum(size(every)), sum(total)
FROM (SELECT collect_set(concat('a value that is rather long ', n % 2)) different, collect_list(n) every, sum(n * 0.5) total FROM numbers GROUP BY n % 9999) t;
----
9999	19998	20000	99995000.0

SELECT percentile(i, 2) FROM t;
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'percentile': Percentile value must be within the range of 0 to 1.

SELECT percentile(d, 0.5) FROM t;
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'percentile': No matching method for percentile with (double, decimal(1,1))

SELECT sum(i > 0) FROM t;
----
FAILED: SemanticException [Error 10016]: Line 1:7 Argument type mismatch 'sum': argument 1 of sum must be a number or a string, got boolean

SELECT max(map(1, 2)) FROM t;
----
FAILED: SemanticException [Error 10016]: Line 1:7 Argument type mismatch 'max': argument 1 of max must be of a type that has an order, got map<int,int>

SELECT count(i, d) FROM t;
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'count': DISTINCT keyword must be specified

SELECT sum(i) WITHIN GROUP (ORDER BY i) FROM t;
----
FAILED: SemanticException [Error 10421]: Line 1:7 Not an ordered-set aggregate function: sum. WITHIN GROUP clause is not allowed.

-- Among equally near bins, Hive's generator chooses.
SELECT histogram_numeric(p, 3), percentile_approx(p, 0.5, 4) FROM (SELECT posexplode(split(space(19), ' ')) AS (p, x)) t;
----
[{"x":4.5,"y":10.0},{"x":14.0,"y":9.0},{"x":19.0,"y":1.0}]	7.125
