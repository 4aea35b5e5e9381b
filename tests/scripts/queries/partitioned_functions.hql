create table flights (line string, day int, delay int);
insert into flights values ('a', 4, 0), ('a', 2, 30), ('a', 1, 20), ('a', 3, 40), ('a', 5, 50), ('a', 6, 60),
  ('b', 1, 20), ('b', 2, null), ('b', 3, -5), (null, 1, 20), (null, 2, 20);
select line, collect_list(day) from noop(on flights partition by line order by day desc) group by line order by line;
----
a	[6,5,4,3,2,1]
b	[3,2,1]
NULL	[2,1]

select n.day from noopwithmap(on noopstreaming(on (select * from flights where line = 'b') f cluster by day)) n order by 1;
----
1
2
3

select flights.day, f.day from noop(on flights distribute by line sort by day) join flights f on f.delay = flights.day * 10 order by 1, 2;
----
2	1
2	1
2	1
2	1
2	1
2	1
2	1
2	1
2	1
2	2
2	2
2	2
3	2
3	2
4	3
5	5
6	6

select flights.day from noop(on flights partition by line) n;
----
FAILED: SemanticException [Error 10004]: Line 1:7 Invalid table alias or column reference 'flights': (possible column names are: line, day, delay)

select * from nop(on flights partition by line);
----
FAILED: SemanticException [Error 10011]: Line 1:14 Invalid function nop

select * from noop(on flights partition by line arg1(1));
----
FAILED: SemanticException [Error 10015]: Line 1:48 Arguments length mismatch 'noop': it takes none

select * from matchpath(on flights partition by line order by day
  arg1('LATE.LATE+'), arg2('late'), arg3(delay > 15), arg4('line, day, size(tpath) as days, tpath.delay'))
order by line, day;
----
a	1	3	[20,30,40]
a	2	2	[30,40]
a	5	2	[50,60]
NULL	1	2	[20,20]

select * from matchpath(on flights partition by line order by day
  arg1('LATE*.FINE.LATE*'), arg2('LATE'), arg3(delay > 15), arg4('FINE'), arg5(delay <= 15),
  arg6('select line, tpath.day days')) m
order by m.line, m.days[0];
----
a	[1,2,3,4,5,6]
a	[2,3,4,5,6]
a	[3,4,5,6]
a	[4,5,6]
b	[3]

select * from matchpath(on flights partition by line order by day
  arg1('LATE+.LATE'), arg2('LATE'), arg3(delay > 15), arg4('day'));
----

create view runs as select * from matchpath(on (select day from flights where line = 'b') f order by day
  arg1('A.A'), arg2('A'), arg3(true), arg4('day, tpath')) m;
select * from runs order by day;
----
1	[{"day":1},{"day":2}]
2	[{"day":2},{"day":3}]

select * from matchpath(on flights order by day arg1('A.B'), arg2('A'), arg3(true), arg4('day'));
----
FAILED: SemanticException Line 1:53 Unknown Symbol B

select * from matchpath(on flights order by day arg1('A'), arg2('A'), arg3(delay), arg4('day'));
----
FAILED: SemanticException Line 1:75 matchpath takes a pattern, a name and a BOOLEAN condition for each symbol, and a select list

select * from matchpath(on flights order by day arg1('A'), arg2('A'), arg3(true), arg4('dya'));
----
FAILED: SemanticException [Error 10004]: Line 1:87 Invalid table alias or column reference 'dya': (possible column names are: line, day, delay, tpath)
