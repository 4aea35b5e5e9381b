create table l (k int, v string);
insert into l values (1, 'x'), (2, 'y');
create table r (k int, w string);
insert into r values (2, 'z');
set hive.cli.print.header=true;
select * from (select * from l join r on l.k < r.k) q;
----
q.k	q.v	q._col2	q.w
1	x	2	z

with c (k) as (select v, k from l) select * from c order by 1;
----
c.k	c._col1
x	1
y	2

set hive.cli.print.header=false;
create view both_sides as select * from (select * from l join r on l.k < r.k) q;
select k, `_col2` from both_sides;
----
1	2

select k from (select * from l join r on l.k < r.k) q;
----
FAILED: SemanticException [Error 10007]: Line 1:7 Ambiguous column reference q.k

select l.k, r.k from l join r order by k;
----
FAILED: SemanticException Line 1:39 Column k Found in more than One Tables/Subqueries

select l.k, r.k from l join r using (k) order by k;
----
2	2

select * from l join r l;
----
FAILED: SemanticException [Error 10008]: Line 1:21 Ambiguous table alias 'l'

select * from l join r using (k, k);
----
FAILED: SemanticException [Error 10036]: Line 1:33 Duplicate column name: k

create view totals as select k + 1 as v from l group by k + 1 having v > 2;
select * from totals;
----
3

create view greatest_sum as select sum(k) k from l group by length(v) + 1 order by k + 1 limit 1;
select * from greatest_sum;
----
3

set hive.support.quoted.identifiers=standard;
create view last_key as with "w""" as (select k as "x" from l) select * from "w""" order by "x" desc limit 1;
set hive.support.quoted.identifiers=column;
select * from last_key;
----
2

select * from r where exists (select 1 from l left join (select 1 one) z on k in (select 1) where one = 1);
----
2	z

select * from l left join r on k in (select 1);
----
FAILED: SemanticException Line 1:31 Column k Found in more than One Tables/Subqueries
