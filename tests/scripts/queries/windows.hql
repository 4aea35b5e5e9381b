create table t (k int, v string);
insert into t values (1, 'a'), (2, 'b'), (2, 'c'), (null, 'd');
create table u (k int, w int);
insert into u values (2, 20), (3, 30), (null, 40);
select v, rank() over w, row_number() over (order by v desc), sum(k) over w from t window w as (order by k) order by v;
----
a	1	4	1
b	2	3	5
c	2	2	5
d	4	1	5

select v, count(*) over (order by k range between 1 preceding and current row) from t order by v;
----
a	1
b	3
c	3
d	1

-- An offset past the largest or smallest key doesn't reach the NULLs.
select k, count(*) over (order by k nulls last range between current row and 5 following),
  count(*) over (order by k nulls first range between 5 preceding and current row)
from (select explode(array(9223372036854775807L, 9223372036854775806L, -9223372036854775807L, null)) k) keys order by k;
----
-9223372036854775807	1	1
9223372036854775806	2	1
9223372036854775807	1	2
NULL	1	1

select v, collect_list(v) over (order by v rows between 1 preceding and 1 following) from t order by v;
----
a	["a","b"]
b	["a","b","c"]
c	["b","c","d"]
d	["c","d"]

select k, sum(count(*)) over (order by k) from t group by k order by k;
----
1	1
2	3
NULL	4

select v from t qualify row_number() over (partition by k order by v desc) = 1 order by v;
----
a
c
d

select v, sum(k - lag(k, 1, 0)) over (order by v) from t order by v;
----
a	1
b	2
c	2
d	2

select d, count(*) over (order by d range 2 preceding) from (select date_add('2024-02-27', k) d from u where k > 0) x order by d;
----
2024-02-29	1
2024-03-01	2

select rank() from t;
----
FAILED: SemanticException [Error 10247]: Line 1:7 Missing over clause for function : rank

select sum(k) over nowhere from t;
----
FAILED: SemanticException Line 1:19 Window Spec 'nowhere' refers to an unknown source
