-- The plans that read or move less. Small tables get them only with this setting.
set skep.parallel.min.size=0;
set skep.threads=2;
set hive.exec.dynamic.partition.mode=nonstrict;
create table numbers as select pos as n from (select posexplode(split(space(49999), ' '))) t;
create table facts (k int, v decimal(9,2), d date, s string) partitioned by (p int) stored as orc;
insert into facts partition (p)
select if(n % 97 = 0, null, n % 50), n / 100, date_add(date '2020-01-01', n % 400), concat('s', n), n % 2 from numbers;
insert into facts partition (p = 2) values (null, null, null, null);
create table names (k int, name string) stored as parquet;
insert into names values (1, 'one'), (1, 'uno'), (2, 'two'), (3, 'two'), (99, 'none'), (null, 'null');
----

-- Footers answer counts, and the extremes of whole numbers, decimals and dates.
select p, count(*), min(k), max(v), min(d), max(d) from facts group by p order by p;
select count(*), min(k), max(k) from names;
select count(*), min(k) from facts where p = 7;
----
0	25000	0	499.98	2020-01-01	2021-02-02
1	25000	1	499.99	2020-01-02	2021-02-03
2	1	NULL	NULL	NULL	NULL
6	1	99
0	NULL

explain select p, count(*), max(v) from facts where p < 2 group by p;
explain select count(*), max(s) from facts;
explain select count(*) from facts where k = 1;
----
Gather
  Project: p#10 AS p#11, aggregate#8 AS _c1#12, aggregate#9 AS _c2#13 (threads=2)
    Aggregate: count(1) AS aggregate#8, max(v#1) AS aggregate#9 by p#10 (threads=2, estimate=2)
      ScanFooters: default.facts, columns=[v#1, p#4], partitions=2, files=2, filter=[p#4 < 2] (threads=2)
Project: aggregate#8 AS _c0#10, aggregate#9 AS _c1#11
  Aggregate: count(1) AS aggregate#8, max(s#3) AS aggregate#9 (estimate=1)
    Scan: default.facts, columns=[s#3], partitions=3, files=3 (threads=2, estimate=50001)
Project: aggregate#8 AS _c0#9
  Aggregate: count(1) AS aggregate#8 (estimate=1)
    Scan: default.facts, columns=[], partitions=3, files=3, filter=[k#0 = 1] (threads=2, estimate=1000)

-- A file whose column has another type is read.
create table narrowed (k bigint) stored as orc;
insert into narrowed values (5), (300), (-7);
set hive.metastore.disallow.incompatible.col.type.changes=false;
alter table narrowed change k k tinyint;
select min(k), max(k), count(*) from narrowed;
select min(k + 0), max(k + 0), count(*) from narrowed;
----
-7	5	3
-7	5	3

-- Deleted rows are in the footers still.
create table changed (k int) stored as orc tblproperties ('transactional'='true');
insert into changed values (1), (2), (3);
select count(*), min(k), max(k) from changed;
delete from changed where k = 3;
select count(*), min(k), max(k) from changed;
----
3	1	3
2	1	2

-- Rows are grouped before a join that would repeat each many times.
explain select name, count(*), avg(v) from facts f join names n on f.k = n.k group by name;
----
Gather
  Project: name#15 AS name#16, aggregate#13 AS _c1#17, aggregate#14 AS _c2#18 (threads=2)
    Aggregate: count_merge(state#o0) AS aggregate#13, avg_merge(state#o1) AS aggregate#14 by name#15 (threads=2, estimate=6)
      Project: name#9 AS name#15 (threads=2)
        HashJoin: Inner on k#8 = k#0 (threads=2, estimate=50)
          Scan: default.names, columns=[k#8, name#9], files=1 (threads=2, estimate=6)
          Aggregate: count_state(1) AS state#o0, avg_state(v#1) AS state#o1 by k#0 (threads=2, estimate=50)
            Scan: default.facts, columns=[k#0, v#1], partitions=3, files=3, filter=[k#0 in join keys] (threads=2, estimate=50001)

select name, count(*), avg(v), min(s) from facts f join names n on f.k = n.k group by name order by name;
select name, count(v), sum(v), max(d) from names n left join facts f on f.k = n.k group by name order by name;
select name, count(*), sum(coalesce(v, 7)) from names n left join facts f on f.k = n.k group by name order by name;
----
one	990	249.754949	s1
two	1980	249.775000	s10002
uno	990	249.754949	s1
none	0	NULL	NULL
null	0	NULL	NULL
one	990	247257.40	2020-12-17
two	1980	494554.50	2020-12-19
uno	990	247257.40	2020-12-17
none	1	7.00
null	1	7.00
one	990	247257.40
two	1980	494554.50
uno	990	247257.40

set skep.optimize=false;
select name, count(*), avg(v), min(s) from facts f join names n on f.k = n.k group by name order by name;
select name, count(v), sum(v), max(d) from names n left join facts f on f.k = n.k group by name order by name;
select name, count(*), sum(coalesce(v, 7)) from names n left join facts f on f.k = n.k group by name order by name;
set skep.optimize=true;
----
one	990	249.754949	s1
two	1980	249.775000	s10002
uno	990	249.754949	s1
none	0	NULL	NULL
null	0	NULL	NULL
one	990	247257.40	2020-12-17
two	1980	494554.50	2020-12-19
uno	990	247257.40	2020-12-17
none	1	7.00
null	1	7.00
one	990	247257.40
two	1980	494554.50
uno	990	247257.40

-- Buckets are joined and grouped one by one, and sorted ones range by range.
set skep.threads=1;
create table orders (k int, n int) clustered by (k) sorted by (k) into 2 buckets stored as orc;
create table items (k int, n int) clustered by (k) sorted by (k) into 2 buckets stored as orc;
create table notes (k int, n int) clustered by (k) into 4 buckets stored as orc;
insert into orders select if(n % 1000 = 0, null, n div 2), n from numbers;
insert into items select case when n % 999 = 0 then null when n % 2 = 0 then 5 else n end, n from numbers;
insert into notes select n % 30000, n from numbers;
explain select o.n, i.n from orders o full join items i on o.k = i.k;
explain select k, sum(n) from orders group by k;
explain select o.k, count(*) from orders o join notes t on o.k = t.k group by o.k;
----
Project: n#1 AS n#10, n#6 AS n#11
  ByBucket: 2 buckets (estimate=70711)
    MergeJoin: Full on k#5 = k#0
      Scan: default.items, columns=[k#5, n#6], files=1
      Scan: default.orders, columns=[k#0, n#1], files=1
Project: k#6 AS k#7, aggregate#5 AS _c1#8
  ByBucket: 2 buckets (estimate=25000)
    SortedAggregate: sum(CAST(n#1 AS Int64)) AS aggregate#5 by k#6
      Project: k#0 AS k#6
        Scan: default.orders, columns=[k#0, n#1], files=1
Project: k#11 AS k#12, aggregate#10 AS _c1#13
  ByBucket: 2 buckets (estimate=25000)
    Aggregate: count(1) AS aggregate#10 by k#11
      Project: k#0 AS k#11
        HashJoin: Inner on k#5 = k#0
          Scan: default.notes, columns=[k#5], files=2
          Scan: default.orders, columns=[k#0], files=1, filter=[k#0 in join keys]

-- The same with `k + 0`, of which the buckets say nothing.
select count(*), sum(o.n), sum(i.n) from orders o full join items i on o.k = i.k;
select count(*), sum(o.n), sum(i.n) from orders o full join items i on o.k + 0 = i.k;
select count(*), sum(o.n), sum(i.n) from orders o join items i on o.k <=> i.k;
select count(*), sum(o.n), sum(i.n) from orders o join items i on o.k + 0 <=> i.k;
select count(*), sum(total * k), max(total) from (select k, sum(n) total from items group by k) t;
select count(*), sum(total * k), max(total) from (select k + 0 k, sum(n) total from items group by k + 0) t;
select count(*), sum(c * k) from (select o.k, count(*) c from orders o join notes t on o.k = t.k group by o.k) t;
select count(*), sum(c * k) from (select o.k, count(*) c from orders o join notes t on o.k + 0 = t.k group by o.k) t;
----
112487	1250499454	2030381819
112487	1250499454	2030381819
77472	687336617	1624499888
77472	687336617	1624499888
24976	20815671582425	624325655
24976	20815671582425	624325655
25000	1023952500
25000	1023952500

-- A file that skep didn't write there may be in the wrong bucket.
insert overwrite local directory '${tmp}/loose' stored as orc select k, n from items;
dfs -cp ${tmp}/loose/000000_0 ${warehouse}/orders/000000_0_copy_1;
explain select k, sum(n) from orders group by k;
----
Project: k#6 AS k#7, aggregate#5 AS _c1#8
  Aggregate: sum(CAST(n#1 AS Int64)) AS aggregate#5 by k#6 (estimate=50000)
    Project: k#0 AS k#6
      Scan: default.orders, columns=[k#0, n#1], files=3 (estimate=100000)
