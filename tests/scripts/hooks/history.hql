CREATE TABLE unrecorded (a INT);
SELECT count(*) FROM sys.query_history;
----

set skep.history=true;
set fs.s3a.secret.key=hunter2hunter2;
CREATE TABLE t (a STRING) PARTITIONED BY (p INT) TBLPROPERTIES ('db.password' = 'pw', 'url' = 'https://me:sesame@db/x?token=abc&b=1');
INSERT INTO t VALUES ('${hiveconf:fs.s3a.secret.key}', 1), ('b', 2);
SELECT p FROM t ORDER BY p;
SELECT nothing FROM unrecorded;
SELECT assert_true(p > 1) FROM t;
----

set skep.history=false;
SELECT user_name, operation, query_text, state, inputs, outputs, rows_returned, rows_written FROM sys.query_history;
----

SELECT error FROM sys.query_history WHERE state = 'ERROR';
----

SELECT get_json_object(tasks, '$[*].name'), total_ms >= execute_ms, year(start_time) > 2000
FROM sys.query_history WHERE rows_written > 0;
----

-- Hive's own file.
set hive.querylog.location=${tmp}/logs;
set hive.session.history.enabled=true;
INSERT INTO unrecorded
SELECT length("a");
set hive.session.history.enabled=false;
CREATE EXTERNAL TABLE log (line STRING) LOCATION '${tmp}/logs';
SELECT regexp_replace(line, '(TIME|QUERY_ID|SESSION_ID)="[^"]+"', '$1') FROM log;
----
