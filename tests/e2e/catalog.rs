//! The metastore across sessions and processes, and DDL whose effects scripts can't see.

use std::process::Stdio;

use crate::sandbox::Sandbox;

/// The lines that don't tell the time, without padding.
fn timeless(output: &str) -> String {
    let lines = output.lines().filter(|line| !line.contains("DdlTime") && !line.contains("CreateTime"));
    lines.map(|line| line.split('\t').map(str::trim).collect::<Vec<_>>().join("|") + "\n").collect()
}

#[test]
fn processes_share_a_metastore_from_its_first_use() {
    let sandbox = Sandbox::new();
    let start = |n: usize| {
        let script = format!(
            "CREATE DATABASE IF NOT EXISTS d; CREATE TABLE IF NOT EXISTS d.t (a INT) PARTITIONED BY (p INT);
             ALTER TABLE d.t ADD PARTITION (p = {n}); ALTER TABLE d.t ADD COLUMNS (c{n} INT)"
        );
        sandbox.command().args(["-S", "-e", &script]).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in (0..6).map(start).collect::<Vec<_>>() {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert_eq!(sandbox.sql("SHOW PARTITIONS d.t"), "p=0\np=1\np=2\np=3\np=4\np=5\n");
    assert_eq!(timeless(&sandbox.sql("SHOW SORTED COLUMNS IN d.t 'c*'")), "c0\nc1\nc2\nc3\nc4\nc5\n");
}

#[test]
fn show_create_table_makes_the_same_table_again() {
    let sandbox = Sandbox::new();
    let show = "SHOW CREATE TABLE `odd name`";
    let statement = sandbox.sql(&format!(
        r"CREATE TABLE `odd name` (
              id INT NOT NULL COMMENT 'it\'s \\ the\nkey', `a``b` STRUCT<`end`: ARRAY<CHAR(3)>>, n INT DEFAULT 7,
              CHECK (n > id), PRIMARY KEY (id) DISABLE RELY)
          COMMENT 'déjà vu' PARTITIONED BY (day DATE) CLUSTERED BY (id) SORTED BY (n DESC) INTO 4 BUCKETS
          SKEWED BY (n) ON (1, 2) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' COLLECTION ITEMS TERMINATED BY '\002';
          {show}"
    ));
    let described = sandbox.sql("DESCRIBE FORMATTED `odd name`; DROP TABLE `odd name`");
    let again = sandbox.sql(&format!("{statement}; {show}"));
    assert_eq!(timeless(&again), timeless(&statement));
    assert_eq!(timeless(&sandbox.sql("DESCRIBE FORMATTED `odd name`")), timeless(&described));
}

#[test]
fn describe_formatted_has_hives_layout() {
    let sandbox = Sandbox::new();
    let described = sandbox.sql(
        "CREATE EXTERNAL TABLE t (a INT COMMENT 'first') PARTITIONED BY (p STRING) STORED AS ORC; DESCRIBE FORMATTED t",
    );
    let expected = "\
# col_name|data_type|comment
a|int|first
||
# Partition Information||
# col_name|data_type|comment
p|string|
||
# Detailed Table Information||
Database:|default|
OwnerType:|USER|
Owner:|tester|
LastAccessTime:|UNKNOWN|
Retention:|0|
Location:|file:WAREHOUSE/t|
Table Type:|EXTERNAL_TABLE|
Table Parameters:||
|EXTERNAL|TRUE
|bucketing_version|2
||
# Storage Information||
SerDe Library:|org.apache.hadoop.hive.ql.io.orc.OrcSerde|
InputFormat:|org.apache.hadoop.hive.ql.io.orc.OrcInputFormat|
OutputFormat:|org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat|
Compressed:|No|
Num Buckets:|-1|
Bucket Columns:|[]|
Sort Columns:|[]|
Storage Desc Params:||
|serialization.format|1
";
    assert_eq!(timeless(&described), expected.replace("WAREHOUSE", &sandbox.warehouse().to_string_lossy()));
}

#[test]
fn temporary_tables_go_with_a_session_that_fails() {
    let sandbox = Sandbox::new();
    sandbox.error("CREATE TEMPORARY TABLE t AS SELECT 1 AS a; SELECT nope FROM t");
    assert_eq!(sandbox.sql("SHOW TABLES"), "");
    assert_eq!(std::fs::read_dir(sandbox.path().join("home/scratch")).into_iter().flatten().count(), 0);
}

#[test]
fn no_table_comes_to_own_the_working_directory() {
    let sandbox = Sandbox::new();
    let precious = sandbox.write("notes.txt", "1\n");
    sandbox.sql("CREATE EXTERNAL TABLE e (a INT) LOCATION '.'; CREATE TABLE m (a INT) PARTITIONED BY (p INT)");
    for statement in [
        "CREATE TABLE t (a INT) LOCATION '.'",
        "ALTER TABLE m SET LOCATION '${system:user.dir}'",
        "ALTER TABLE m ADD PARTITION (p = 1) LOCATION '../../..'",
        "ALTER TABLE e SET TBLPROPERTIES ('EXTERNAL'='FALSE')",
        "ALTER TABLE e SET TBLPROPERTIES ('external.table.purge'='true')",
        "TRUNCATE TABLE e FORCE",
    ] {
        assert!(sandbox.error(statement).contains("Refusing to own or remove"), "{statement}");
    }
    sandbox.sql("DROP TABLE e; CREATE DATABASE d LOCATION '.'; DROP DATABASE d");
    assert!(precious.exists());
}

#[test]
fn a_database_leaves_its_folder_to_another_table_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("d/guest/rows", "1\n");
    let script = "CREATE DATABASE d LOCATION 'd'; CREATE EXTERNAL TABLE guest (a INT) LOCATION 'd/guest';
                  DROP DATABASE d; SELECT * FROM guest";
    assert_eq!(sandbox.sql(script), "1\n");
}

#[test]
fn msck_refuses_a_stray_folder_unless_told_to_skip_it() {
    let sandbox = Sandbox::new();
    sandbox.write("t/p=1/rows", "1\n");
    sandbox.write("t/p=one/rows", "2\n");
    let error =
        sandbox.error("CREATE EXTERNAL TABLE t (a INT) PARTITIONED BY (p INT) LOCATION 't'; MSCK REPAIR TABLE t");
    assert!(error.contains("p=one is not a partition"), "{error}");
    sandbox.sql("SET hive.msck.path.validation=skip; MSCK REPAIR TABLE t");
    assert_eq!(sandbox.sql("SELECT * FROM t"), "1\t1\n");
}

#[test]
fn a_type_too_deep_for_the_metastore_is_refused() {
    let (sandbox, ty) = (Sandbox::new(), format!("{}INT{}", "ARRAY<".repeat(200), ">".repeat(200)));
    sandbox.sql(&format!("CREATE TABLE t (a {ty})"));
    for statement in [
        &format!("CREATE TABLE u (a ARRAY<{ty}>)"),
        &format!("ALTER TABLE t ADD COLUMNS (b ARRAY<{ty}>)"),
        "CREATE VIEW u AS SELECT array(a) AS a FROM t",
    ] {
        assert!(sandbox.error(statement).contains("nested"), "{statement}");
    }
    assert_eq!(sandbox.sql("DROP TABLE t; SHOW TABLES"), "");
}
