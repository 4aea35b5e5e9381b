create table many as select pos n from (select posexplode(split(space(399), ' '))) q;
select count(*) from many where (cast(rand() * 2 as int) in (select explode(array(0, 1)))) is not true;
----
0

select count(*) from many m where (1 in (select if(rand() < 0.5, 1, null) from many where n = m.n)) = false;
----
0

select count(*) from many m where not exists (
  select 1 from (select cast(rand() * 1000000 as int) r from many where n = m.n) q
  where (select max(n) from many where n > -1 - q.r) = 399);
----
0

select count(*) from (select rand() r from many group by n having r < 0.5) q where r >= 0.5;
----
0

select count(*) from (select rand() r from many qualify r < 0.5) q where r >= 0.5;
----
0

select count(*) from many m where exists (
  with drawn as (select rand() r from many where n = m.n) select 1 from drawn a join drawn b on a.r = b.r);
----
400

select n, (with below as (select n from many where n < m.n) select count(*) from below a, below b) from many m where n < 4 order by n;
----
0	0
1	1
2	4
3	9
