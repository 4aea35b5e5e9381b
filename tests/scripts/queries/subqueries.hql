create table t (k int, v string);
insert into t values (1, 'a'), (2, 'b'), (2, 'c'), (null, 'd');
create table u (k int, w int);
insert into u values (2, 20), (3, 30), (null, 40);
select v, k in (select k from u), k not in (select k from u where k is not null) from t order by v;
----
a	NULL	true
b	true	false
c	true	false
d	NULL	NULL

-- A NULL in the list leaves no row that is surely not in it; an empty list leaves all.
select count(*) from t where k not in (select k from u);
----
0

select count(*) from t where k not in (select k from u where w > 99);
----
4

select v from t where exists (select 1 from u where u.k > t.k + 1) or v = 'd' order by v;
----
a
d

select v from t where (k, 20) in (select k, w from u) order by v;
----
b
c

select v, k < all (select k from u where k > 0), k >= any (select k from u) from t order by v;
----
a	true	NULL
b	false	true
c	false	true
d	NULL	NULL

-- count over no rows is 0.
select v, (select count(*) from u where u.k = t.k), (select sum(w) from u where u.k > t.k) from t order by v;
----
a	0	50
b	1	30
c	1	30
d	0	NULL

select v, (select w from u where u.k > t.k order by w limit 1) from t order by v;
----
a	20
b	30
c	30
d	NULL

select v from t where exists (select 1 from u where w in (select x.w from u x where x.k = t.k)) order by v;
----
b
c

select k, count(*) from t group by k having count(*) > (select count(*) from u where u.k = t.k) order by k;
----
1	1
2	2
NULL	1

select (select w from u);
----
FAILED: Execution Error, return code 1. Scalar subquery expression returns more than one row.

-- Only rows that ask for several values fail.
select w, (select v from t where t.k = u.k - 2) from u order by w;
----
20	NULL
30	a
40	NULL

select * from t where k in (select k, w from u);
----
FAILED: SemanticException [Error 10250]: Line 1:22 Invalid SubQuery expression that gives 2 columns where 1 are compared

-- The rows that a subquery is computed for are those that it is joined to.
select (select count(*) from u where u.w > o.r) from (select rand() r from t) o;
----
3
3
3
3

-- A condition that has become constant on its way to the table still holds.
select count(*) from (select 4 c, k from t) s where c <= c - c;
select count(*) from (select 4 c, k from t) s where c > c - c and k = 2;
select distinct kind from (select 'Old' kind, k from t union all select 'New', k from u) s where lower(kind) = 'new';
----
0
2
New
