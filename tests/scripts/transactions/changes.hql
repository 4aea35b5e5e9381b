create transactional table t (k int, v string default 'none') stored as orc;
insert into t values (1, 'a'), (2, 'b'), (3, 'c');
update t set v = upper(v) where k > 1;
delete from t where k = 3;
select row__id, k, v, regexp_extract(input__file__name, '[^/]*/[^/]*$', 0) from t order by k;
----
{"writeid":1,"bucketid":536870912,"rowid":0}	1	a	delta_0000001_0000001_0000/bucket_00000
{"writeid":2,"bucketid":536870913,"rowid":0}	2	B	delta_0000002_0000002_0001/bucket_00000

-- A filter doesn't fail on a row that is deleted.
select k from t where assert_true(k < 3) is null order by k;
----
1
2

-- The id of a deleted row shows the write that deleted it.
select row__is__deleted, row__id.writeid, k, v from t('acid.fetch.deleted.rows'='true') order by k, v;
----
false	1	1	a
false	2	2	B
true	2	2	b
true	3	3	C
true	2	3	c

update t set v = default where k in (select max(k) from t);
update t a set k = (select count(*) from t b where b.k >= a.k) * 10;
select * from t order by k;
----
10	none
20	a

insert overwrite table t select k + 1, v from t;
select regexp_extract(input__file__name, '[^/]*/[^/]*$', 0), * from t order by k;
truncate table t;
select count(*) from t;
----
base_0000006/bucket_00000	11	none
base_0000006/bucket_00000	21	a
0

create transactional table p (k int, v int not null) partitioned by (d string) clustered by (k) into 4 buckets stored as orc;
insert into p values (1, 1, 'x'), (2, 2, 'x'), (1, 3, 'a/b'), (2, 4, null);
update p set v = -v where k = 2;
delete from p where d = 'x' and k = 1;
select * from p order by v;
select v from p where k = 2 order by v;
show partitions p;
----
2	-4	__HIVE_DEFAULT_PARTITION__
2	-2	x
1	3	a/b
-4
-2
d=__HIVE_DEFAULT_PARTITION__
d=a%2Fb
d=x

-- A statement that fails halfway leaves nothing.
update p set v = if(v = 3, null, v);
select sum(v) from p;
----
FAILED: Execution Error, return code 64. Either CHECK or NOT NULL constraint violated!
-3

update p set k = 1;
update p set d = 'y';
update p set w = 1;
update p set v = 1, v = 2;
update p set v = array(1);
----
FAILED: SemanticException [Error 10302]: Line 1:13 Updating values of bucketing columns is not supported. Column k.
FAILED: SemanticException [Error 10292]: Line 1:13 Updating values of partition columns is not supported
FAILED: SemanticException [Error 10408]: Line 1:13 Target column "w" of set clause is not found in table "default.p".
FAILED: SemanticException [Error 10036]: Line 1:20 Duplicate column name: v
FAILED: SemanticException Line 1:17 Cannot convert column v from array<int> to int.

create table plain (k int);
create transactional table lines (k int);
create view w as select * from p;
delete from plain;
delete from lines;
delete from w;
select row__id from lines;
----
FAILED: SemanticException [Error 10297]: Line 1:12 Attempt to do update or delete on table plain that is not transactional
FAILED: SemanticException [Error 10414]: Line 1:12 Attempt to do update or delete on table lines that is insert-only transactional
FAILED: SemanticException [Error 10402]: Line 1:12 You cannot update or delete records in a view
FAILED: SemanticException [Error 10004]: Line 1:7 Invalid table alias or column reference 'row__id': (possible column names are: k)

-- The branches of one statement share a write id.
from (select 7 k) s insert into t select k, 'first' insert into t select k, 'second';
select row__id, v from t order by v;
----
{"writeid":8,"bucketid":536870912,"rowid":0}	first
{"writeid":8,"bucketid":536870913,"rowid":0}	second

create transactional table copy stored as orc as select * from t;
delete from copy where v = 'first';
alter table copy rename to moved;
insert into moved values (8, 'third');
select row__id.writeid, * from moved order by k;
----
1	7	second
3	8	third

export table moved to '${tmp}/export';
import table imported from '${tmp}/export';
update imported set k = k + 1 where k = 8;
select * from imported order by k;
----
7	second
9	third

create temporary table scratch (k int) stored as orc tblproperties ('transactional'='true');
insert into scratch values (1), (2);
delete from scratch where k = 1;
select * from scratch;
----
2
