create table t (a int);
insert into t values (1), (3);
create temporary macro twice(x int) x + x;
select twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(twice(a)))))))))))))))))))) from t;
----
FAILED: SemanticException Line 1:31 Spelt out, the expression passes the limit of 100000 parts

select nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(a, 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0), 0) from t;
----
FAILED: SemanticException Line 1:42 Spelt out, the expression passes the limit of 100000 parts

set hivevar:ten=exists (select 1) and exists (select 1) and exists (select 1) and exists (select 1) and exists (select 1) and exists (select 1) and exists (select 1) and exists (select 1) and exists (select 1) and exists (select 1);
set hivevar:hundred=${ten} and ${ten} and ${ten} and ${ten} and ${ten} and ${ten} and ${ten} and ${ten} and ${ten} and ${ten};
select 1 from t where ${hundred} and ${hundred} and ${hundred} and ${hundred} and ${hundred} and ${hundred} and ${hundred} and ${hundred} and ${hundred} and ${hundred};
----
FAILED: SemanticException Line 1:21986 The plan nests deeper than the limit of 1000 levels

set hivevar:five=select a from t where a not in (select a from t where a not in (select a from t where a not in (select a from t where a not in (select a from t where a not in (;
${five} ${five} ${five} ${five} ${five} select 1 ))))) ))))) ))))) ))))) )))));
----
3

create temporary macro m0(x int) x;
create temporary macro m1(x int) m0(x) + m0(x) + m0(x) + m0(x) + m0(x);
create temporary macro m2(x int) m1(x) + m1(x) + m1(x) + m1(x) + m1(x);
create temporary macro m3(x int) m2(x) + m2(x) + m2(x) + m2(x) + m2(x);
create temporary macro m4(x int) m3(x) + m3(x) + m3(x) + m3(x) + m3(x);
create temporary macro m5(x int) m4(x) + m4(x) + m4(x) + m4(x) + m4(x);
create temporary macro m6(x int) m5(x) + m5(x) + m5(x) + m5(x) + m5(x);
create temporary macro m7(x int) m6(x) + m6(x) + m6(x) + m6(x) + m6(x);
----
FAILED: SemanticException Line 1:57 With its macros, views and subqueries spelt out, the statement passes the limit of 1000000 parts
