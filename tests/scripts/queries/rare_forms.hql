create table t (k int, v string);
insert into t values (1, 'x'), (2, 'y'), (3, null), (4, 'y');
select _UTF-8 0xE6B58B, _ISO-8859-1 0x41E9, _GBK 0XC4E3, _utf-8 'é';
----
测	Aé	你	é

select _UTF-8 0xE6B;
----
FAILED: ParseException line 1:14 expected pairs of hexadecimal digits

select * from (map k, v using 'cat' as a, b from t) q where a = '1';
----
1	x

select v || '!', count(*) from t group by concat(v, '!') order by 1;
----
x!	1
y!	2
NULL	1

select null is null <> 1 is null, false = null is null;
----
true	true

set skep.hive.version=3;
select null is null <> 1 is null, false = null is null;
----
true	false

set skep.hive.version=4;
select distinct percentile_disc(0.25) within group (order by k desc) over (), percentile_cont(0.25) within group (order by k) over (),
  rank(3) within group (order by k) over () from t;
----
3.0	1.75	3

select upper(v) within group (order by k) from t;
----
FAILED: SemanticException [Error 10421]: Line 1:7 Not an ordered-set aggregate function: upper. WITHIN GROUP clause is not allowed.

select max(k) ignore nulls over () from t;
----
FAILED: SemanticException [Error 10426]: Line 1:7 Function max does not support null treatment.

select k from t lateral view explode(array(1)) over () e;
----
FAILED: SemanticException Line 1:16 A table function takes no OVER

select grouping(v) from t group by k with rollup;
----
FAILED: SemanticException [Error 10409]: Line 1:16 Expression in GROUPING function not present in GROUP BY

select k from t where k in (select * from t);
----
FAILED: SemanticException [Error 10250]: Line 1:22 Invalid SubQuery expression that gives 2 columns where 1 are compared

create table d (a int default 1, b string default 'b', c int default 3, e int default 4);
insert into d select default, q.*, default from (select 'x', 0) q;
select * from d;
----
1	x	0	4

create table c (k int, v string) stored as orc tblproperties ('transactional'='true');
merge into c using t on c.k = t.k when matched then delete when matched then update set v = t.v;
----
FAILED: SemanticException [Error 10404]: Line 1:34 MERGE statement with both UPDATE and DELETE clauses requires "AND <boolean>" on the 1st WHEN MATCHED clause

update c set w = 1;
----
FAILED: SemanticException [Error 10408]: Line 1:13 Target column "w" of set clause is not found in table "default.c".

select sum(k) over (cluster by sum(k) over (cluster by k)) from t;
----
FAILED: ParseException line 1:55 CLUSTER BY can't stand inside a window's CLUSTER BY or inside bare GROUPING SETS

select ‘a’;
----
FAILED: ParseException line 1:7 cannot recognize input near '‘' 'a' '’'; expected an expression

select k，v from t;
----
FAILED: ParseException line 1:8 cannot recognize input near '，' 'v' 'from'; expected the end of the statement
