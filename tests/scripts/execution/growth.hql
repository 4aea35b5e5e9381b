create table n as select pos k from (select posexplode(split(space(1199), ' '))) s;
create table t (k int, s string, d double, day date);
insert into t values (1, '', 0, '1970-01-01'), (1, null, null, null), (1, 'a', 1, '2024-02-29'), (null, null, null, null);
-- Beside =, <=> is a key too, and NULL doesn't meet the value that stands in for it.
select a.s, b.s, a.d, b.day from t a join t b on a.k = b.k and a.s <=> b.s and a.d <=> b.d and a.day <=> b.day order by a.s;
----
		0.0	1970-01-01
a	a	1.0	2024-02-29
NULL	NULL	NULL	NULL

select count(*), count(a.k), count(b.k) from t a full join t b on a.k = b.k and a.s <=> b.s;
----
5	3	3

-- Heavy keys, whose matches come first, last or never.
select count(*) from n a left semi join n b on a.k % 2 = b.k % 2 and a.k + 1000 < b.k;
select /*+ mapjoin(a) */ count(*) from n a left semi join n b on a.k % 2 = b.k % 2 and a.k + 1000 < b.k;
select /*+ mapjoin(a) */ count(*) from n a left anti join n b on a.k % 2 = b.k % 2 and a.k > b.k;
----
198
198
2

-- Long frames of aggregates that can't take a row back, against their values in closed form.
select count(*), count(if(most = k + 0d and least = greatest(k - 299, 0) and rest = k, 1, null)),
  count(if(abs(spread - (pow(least(k + 1, 300), 2) - 1) / 12) < 1e-6, 1, null))
from (
  select k, max(k * 1d) over w most, min(k * 1d) over w least, variance(k) over w spread,
    min(k * 1d) over (order by k rows between current row and unbounded following) rest
  from n window w as (order by k rows 299 preceding)
) s;
----
1200	1200	1200

-- Large results of a window, and long lists, go out in several batches.
select count(*), min(size(every)), sum(every[k]) from (select k, sort_array(collect_set(k) over ()) every from n) s;
select count(*), sum(p) from n lateral view posexplode(split(space(k % 100), ' ')) e as p, x;
----
1200	1200	719400
60600	1999800

-- A query that is computed once is shown once.
explain logical
with a as (select k from t group by k), b as (select x.k from a x join a y on x.k = y.k group by x.k)
select k from b union all select k from b;
----
Union
  Projection: k#15 AS k#19
    Shared: 14
      Projection: k#12 AS k#13
        Aggregate: groupBy=[[k#12]], aggr=[[]]
          Projection: k#10 AS k#12
            Inner Join: k#11 = k#10
              Shared: 9
                Projection: k#7 AS k#8
                  Aggregate: groupBy=[[k#7]], aggr=[[]]
                    Projection: k#0 AS k#7
                      TableScan: default.t projection=[k#0]
              Shared: 9
  Projection: k#17 AS k#19
    Shared: 14

-- The farthest row decides, and a NULL never is that.
select count(*) from n where k > all (select k + 1190 from t where k is not null);
select count(*) from n where k > any (select k + 1190 from t);
select count(*) from n a where exists (select 1 from n b where b.k - 1195 >= a.k);
select count(*) from n a where not exists (select 1 from t where a.k < t.d);
----
8
8
5
1199
