//! Jobs on a real scheduler and executors.

mod failures;
mod members;

pub use self::members::Cluster;
use crate::sandbox::Sandbox;

const ROWS: usize = 3000;

/// A table `numbers` of `n` from 0, in several files.
fn numbers() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in 0..3 {
        sandbox
            .write(&format!("numbers/{file}"), (file..ROWS).step_by(3).map(|n| format!("{n}\n")).collect::<String>());
    }
    sandbox.sql("CREATE EXTERNAL TABLE numbers (n INT) LOCATION 'numbers'");
    sandbox
}

#[test]
fn tasks_write_what_one_machine_does() {
    let script = "SET hive.exec.dynamic.partition.mode=nonstrict;
        CREATE TABLE by_day (n INT) PARTITIONED BY (day INT) STORED AS PARQUET;
        CREATE TABLE buckets (n INT, s STRING) PARTITIONED BY (p INT) CLUSTERED BY (s) SORTED BY (n DESC) INTO 8 BUCKETS;
        CREATE TABLE acid (n INT, m INT) STORED AS ORC TBLPROPERTIES ('transactional'='true');
        FROM numbers
          INSERT INTO by_day PARTITION (day) SELECT n, n % 7
          INSERT INTO buckets PARTITION (p) SELECT n, concat('s', n % 5), n % 2
          INSERT INTO acid SELECT n, 0;
        CREATE TABLE monday (n INT); CREATE TABLE tuesday (n INT);
        FROM by_day INSERT INTO monday SELECT n WHERE day = 1 INSERT INTO tuesday SELECT n WHERE day = 2;
        SELECT min(n) FROM monday; SELECT min(n) FROM tuesday;
        UPDATE acid SET m = 1 WHERE n % 3 = 0;
        MERGE INTO acid USING (SELECT n * 2 AS n FROM numbers) doubled ON acid.n = doubled.n
          WHEN MATCHED AND acid.n % 4 = 0 THEN DELETE
          WHEN MATCHED THEN UPDATE SET m = m + 2
          WHEN NOT MATCHED THEN INSERT VALUES (doubled.n, -1);
        SELECT day, count(*), sum(n) FROM by_day GROUP BY day ORDER BY day;
        SELECT p, substr(input__file__name, -8), n, s FROM buckets;
        SELECT m, count(*), count(DISTINCT row__id), sum(n) FROM acid GROUP BY m ORDER BY m;
        INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT n FROM numbers WHERE n < 20 ORDER BY n DESC;";
    let (cluster, here, there) = (Cluster::start(2, 2), numbers(), numbers());
    assert_eq!(there.sql(&cluster.spreading(script)), here.sql(script));
    let out = |sandbox: &Sandbox| std::fs::read_to_string(sandbox.path().join("out/000000_0")).unwrap();
    assert_eq!(out(&there), out(&here));
    let files = |folder: &str| std::fs::read_dir(there.warehouse().join(folder)).unwrap().count();
    assert_eq!((files("buckets/p=0"), files("by_day/day=3")), (8, 2));
}

#[test]
fn the_branches_of_an_insert_get_the_same_random_rows() {
    let (cluster, sandbox) = (Cluster::start(2, 1), numbers());
    sandbox.sql(&cluster.spreading(
        "CREATE TABLE heads (n INT); CREATE TABLE tails (n INT);
         FROM (SELECT n, rand() AS r FROM numbers) tossed
           INSERT INTO heads SELECT n WHERE r < 0.5
           INSERT INTO tails SELECT n WHERE r >= 0.5",
    ));
    let both = "SELECT count(*), count(DISTINCT n) FROM (SELECT n FROM heads UNION ALL SELECT n FROM tails) t";
    assert_eq!(sandbox.sql(both), format!("{ROWS}\t{ROWS}\n"));
}

#[test]
fn temporary_tables_are_where_the_executors_see_them() {
    let (cluster, sandbox) = (Cluster::start(2, 1), numbers());
    let script = "CREATE TEMPORARY TABLE t AS SELECT * FROM numbers; SELECT input__file__name FROM t LIMIT 1";
    let (file, scratch) = (sandbox.sql(&cluster.spreading(script)), sandbox.warehouse().join(".skep-scratch"));
    assert!(file.contains(scratch.to_str().unwrap()), "{file}");
    assert_eq!(std::fs::read_dir(scratch).unwrap().count(), 0);
}

#[test]
fn added_files_go_to_the_executors() {
    let (cluster, sandbox) = (Cluster::start(2, 1), numbers());
    sandbox.write("tools/double.sh", "while read n; do echo $((n * 2)); done");
    let query = "ADD FILE tools; SELECT sum(d) FROM (SELECT TRANSFORM (n) USING 'sh tools/double.sh' AS (d INT) FROM numbers) t";
    assert_eq!(sandbox.sql(&cluster.spreading(query)), format!("{}\n", ROWS * (ROWS - 1)));
}

#[test]
fn scripts_in_different_stages_have_different_ids() {
    let (cluster, sandbox) = (Cluster::start(2, 1), numbers());
    let id = "SELECT DISTINCT id FROM (SELECT TRANSFORM ('echo $HIVE_SCRIPT_OPERATOR_ID') USING 'sh' AS id FROM numbers WHERE n = 0) t";
    let query = format!("SELECT count(DISTINCT id) FROM ({id} UNION ALL {}) ids", id.replace("n = 0", "n = 1"));
    assert_eq!(sandbox.sql(&cluster.spreading(&query)), "2\n");
}

#[test]
fn explain_shows_the_stages_and_their_figures() {
    let (cluster, sandbox) = (Cluster::start(2, 1), numbers());
    let plan = sandbox.sql(&cluster.spreading("EXPLAIN ANALYZE SELECT n % 10, count(*) FROM numbers GROUP BY n % 10"));
    let line = |start: &str| plan.lines().find(|line| line.trim_start().starts_with(start)).expect(&plan);
    assert!(
        line("Stage 1").contains("into 2 partition(s) by") && line("Stage 1").contains("tasks=2, written="),
        "{plan}"
    );
    assert!(line("Scan").contains(&format!("rows={ROWS},")), "{plan}");
    assert!(line("Receive").contains("a partition of stage 1 (rows=20,"), "{plan}");
}

#[test]
fn cells_that_do_not_fit_are_counted_over_all_tasks() {
    let (cluster, sandbox) = (Cluster::start(2, 1), numbers());
    sandbox.write("numbers/0_first", "one\n");
    sandbox.write("numbers/3_last", "two\n");
    let run = sandbox.run(&["-S", "-e", &cluster.spreading("SELECT max(n) FROM numbers")]);
    assert!(
        run.stderr.contains("2 cells did not fit their type and were read as NULL; the first is \"one\""),
        "{run:?}"
    );
}

#[test]
fn only_large_jobs_leave_the_machine() {
    let (mut cluster, sandbox) = (Cluster::start(0, 1), numbers());
    cluster.scheduler.kill();
    let unforced = cluster.spreading("SET skep.cluster.force=false; SET skep.cluster.min.size=1k;");
    assert_eq!(sandbox.sql(&format!("{unforced} SELECT 1; SELECT n FROM numbers LIMIT 2")), "1\n0\n3\n");
    let error = sandbox.error(&format!("{unforced} SELECT count(*) FROM numbers"));
    assert!(error.contains(&format!("Cannot use the scheduler at {}", cluster.scheduler.address)), "{error}");
}
