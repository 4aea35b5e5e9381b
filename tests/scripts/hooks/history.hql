CREATE TABLE unrecorded (a INT);
SELECT count(*) FROM sys.query_history;
----
0

DESCRIBE sys.query_history start_time;
----
start_time          	timestamp           	from deserializer   

set skep.history=true;
set fs.s3a.secret.key=hunter2hunter2;
CREATE TABLE t (a STRING) PARTITIONED BY (p INT) TBLPROPERTIES ('db.password' = 'pw', 'url' = 'https://me:sesame@db/x?token=abc&b=1');
INSERT INTO t VALUES ('${hiveconf:fs.s3a.secret.key}', 1), ('b', 2);
SELECT p FROM t ORDER BY p;
SELECT nothing FROM unrecorded;
SELECT assert_true(p > 1) FROM t;
----
1
2
FAILED: SemanticException [Error 10004]: Line 1:7 Invalid table alias or column reference 'nothing': (possible column names are: a)
FAILED: Execution Error, return code 1. ASSERT_TRUE(): assertion failed.

set skep.history=false;
SELECT user_name, operation, query_text, state, inputs, outputs, rows_returned, rows_written FROM sys.query_history;
----
tester	CREATETABLE	CREATE TABLE t (a STRING) PARTITIONED BY (p INT) TBLPROPERTIES ('db.password' = ***, 'url' = 'https://me:***@db/x?token=***&b=1')	FINISHED		database:default,default@t	NULL	NULL
tester	QUERY	INSERT INTO t VALUES ('***', 1), ('b', 2)	FINISHED		default@t	NULL	2
tester	QUERY	SELECT p FROM t ORDER BY p	FINISHED	default@t		2	NULL
tester	QUERY	SELECT nothing FROM unrecorded	ERROR			NULL	NULL
tester	QUERY	SELECT assert_true(p > 1) FROM t	ERROR	default@t		0	NULL

SELECT error FROM sys.query_history WHERE state = 'ERROR';
----
Invalid table alias or column reference 'nothing': (possible column names are: a)
ASSERT_TRUE(): assertion failed.

SELECT get_json_object(tasks, '$[*].name'), total_ms >= execute_ms, year(start_time) > 2000
FROM sys.query_history WHERE rows_written > 0;
----
["plan default.t","write default.t","commit default.t"]	true	true

-- Hive's own file.
set hive.querylog.location=${tmp}/logs;
set hive.session.history.enabled=true;
INSERT INTO unrecorded
SELECT length("a");
set hive.session.history.enabled=false;
CREATE EXTERNAL TABLE log (line STRING) LOCATION '${tmp}/logs';
SELECT regexp_replace(line, '(TIME|QUERY_ID|SESSION_ID)="[^"]+"', '$1') FROM log;
----
SessionStart SESSION_ID TIME
QueryStart QUERY_STRING="INSERT INTO unrecorded SELECT length('a')" QUERY_ID TIME
TaskStart TASK_NAME="plan default.unrecorded" TASK_ID="Stage-1" QUERY_ID TIME
TaskEnd TASK_RET_CODE="0" TASK_NAME="plan default.unrecorded" TASK_ID="Stage-1" QUERY_ID TIME
TaskStart TASK_NAME="write default.unrecorded" TASK_ID="Stage-2" QUERY_ID TIME
TaskEnd TASK_RET_CODE="0" TASK_NAME="write default.unrecorded" TASK_ID="Stage-2" QUERY_ID TIME
TaskStart TASK_NAME="commit default.unrecorded" TASK_ID="Stage-3" QUERY_ID TIME
TaskEnd TASK_RET_CODE="0" TASK_NAME="commit default.unrecorded" TASK_ID="Stage-3" QUERY_ID TIME
QueryEnd QUERY_STRING="INSERT INTO unrecorded SELECT length('a')" QUERY_ID QUERY_RET_CODE="0" QUERY_NUM_TASKS="3" TIME

-- A user who is no admin can't turn it off, and sees only their own statements, also through an admin's view.
set hive.security.authorization.enabled=true;
set user.name=admin;
set skep.history=true;
CREATE VIEW everything AS SELECT * FROM sys.query_history;
GRANT SELECT ON everything TO ROLE public;
set user.name=ann;
DROP TABLE t;
set skep.history=false;
SELECT user_name, query_text, state FROM sys.query_history;
SELECT DISTINCT user_name FROM everything;
----
FAILED: SemanticException [Error 40000]: Line 1:11 Permission denied: ann does not own default.t
Query returned non-zero code: 1, cause: Permission denied: setting skep.history is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.history is for admins
ann	DROP TABLE t	ERROR
ann

-- No answer about it is kept for reuse.
set user.name=admin;
SELECT user_name, count(*) FROM everything GROUP BY user_name ORDER BY 1;
SELECT user_name, count(*) FROM everything GROUP BY user_name ORDER BY 1;
----
admin	2
ann	3
tester	5
admin	3
ann	3
tester	5
