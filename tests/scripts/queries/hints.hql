create table small (k int);
insert into small values (1), (2), (null);
create table large (k int, v string);
insert into large values (1, 'a'), (1, 'b'), (3, 'c'), (4, 'd'), (5, 'e'), (6, 'f'), (null, 'g');
explain select v from large l join small s on l.k = s.k;
----
Project: v#1 AS v#9
  HashJoin: Inner on k#5 = k#0 (estimate=7)
    Scan: default.small, columns=[k#5], files=1 (estimate=3)
    Scan: default.large, columns=[k#0, v#1], files=1, filter=[k#0 in join keys] (estimate=7)

explain select /*+ MAPJOIN(l) */ v from large l join small s on l.k = s.k;
----
Project: v#1 AS v#9
  HashJoin: Inner on k#0 = k#5 (estimate=7)
    Scan: default.large, columns=[k#0, v#1], files=1 (estimate=7)
    Scan: default.small, columns=[k#5], files=1, filter=[k#5 in join keys] (estimate=3)

explain select /*+ STREAMTABLE(s) */ v from large l left join (select distinct k from small) s on l.k = s.k;
----
Project: v#1 AS v#10
  HashJoin: Left on k#0 = k#9 (estimate=7)
    Scan: default.large, columns=[k#0, v#1], files=1 (estimate=7)
    Aggregate: by k#9 (estimate=3)
      Project: k#5 AS k#9
        Scan: default.small, columns=[k#5], files=1, filter=[k#5 in join keys] (estimate=3)

explain select /*+ SEMI(large, k, small, 100) */ v from large join small on large.k = small.k;
----
Project: v#1 AS v#9
  HashJoin: Inner on k#0 = k#5 (estimate=7)
    Scan: default.large, columns=[k#0, v#1], files=1 (estimate=7)
    Scan: default.small, columns=[k#5], files=1, filter=[k#5 in join keys] (estimate=3)

explain select /*+ SEMI(None) */ v from large l join small s on l.k = s.k;
----
Project: v#1 AS v#9
  HashJoin: Inner on k#5 = k#0 (estimate=7)
    Scan: default.small, columns=[k#5], files=1 (estimate=3)
    Scan: default.large, columns=[k#0, v#1], files=1 (estimate=7)

explain select /*+ MAPJOIN(None) */ v from large l join small s on l.k = s.k;
----
Project: v#1 AS v#9
  PartitionedJoin: Inner on k#5 = k#0 (estimate=7)
    Scan: default.small, columns=[k#5], files=1 (estimate=3)
    Scan: default.large, columns=[k#0, v#1], files=1 (estimate=7)

select /*+ MAPJOIN(None) */ s.k, v from large l full join small s on l.k = s.k where v is null or v < 'd' order by 1, 2;
----
1	a
1	b
2	NULL
NULL	c
NULL	NULL

select /*+ MAPJOIN(nobody), UNKNOWN(s) */ count(*) from large l join small s on l.k = s.k;
----
2

explain with l as (select k, max(v) v from large group by k)
select /*+ MAPJOIN(a) */ a.v from l a join small s on a.k = s.k union all select v from l;
----
Union
  Project: v#11 AS v#20
    HashJoin: Inner on k#10 = k#12 (estimate=6)
      Shared: 9
        Project: k#6 AS k#7, aggregate#5 AS v#8
          Aggregate: max(v#1) AS aggregate#5 by k#6 (estimate=6)
            Project: k#0 AS k#6
              Scan: default.large, columns=[k#0, v#1], files=1 (estimate=7)
      Scan: default.small, columns=[k#12], files=1, filter=[k#12 in join keys] (estimate=3)
  Project: v#18 AS v#20
    Shared: 9

explain from large l join small s on l.k = s.k insert into small select /*+ MAPJOIN(l) */ l.k;
----
Insert into table default.small
  Project: k#0 AS k#10
    HashJoin: Inner on k#0 = k#5 (estimate=7)
      Scan: default.large, columns=[k#0], files=1 (estimate=7)
      Scan: default.small, columns=[k#5], files=1, filter=[k#5 in join keys] (estimate=3)

explain with l as (select * from large) select /*+ MAPJOIN(l) */ v from l join small s on l.k = s.k;
----
Project: v#9 AS v#14
  HashJoin: Inner on k#8 = k#10 (estimate=7)
    Project: k#0 AS k#8, v#1 AS v#9
      Scan: default.large, columns=[k#0, v#1], files=1 (estimate=7)
    Scan: default.small, columns=[k#10], files=1, filter=[k#10 in join keys] (estimate=3)
