//! Writes that are killed, run out of disk or race with others. Each assertion holds whoever wins the race.

use std::process::{Command, Stdio};

use crate::sandbox::{Run, Sandbox};

const ROWS: usize = 600;
const PARTITIONS: usize = 30;
const VERSIONS: &str = "SELECT version, count(*), count(DISTINCT p) FROM t GROUP BY version";

/// A table `t` of version 0, which fills fewer partitions than the later versions do.
fn versioned_table() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("numbers/all", (0..ROWS).map(|n| format!("{n}\n")).collect::<String>());
    sandbox.sql(&format!(
        "CREATE EXTERNAL TABLE numbers (n INT) LOCATION 'numbers';
         CREATE TABLE t (version INT, padding STRING) PARTITIONED BY (p INT);
         {}",
        overwrite(0)
    ));
    sandbox
}

fn partitions_of(version: usize) -> usize {
    PARTITIONS + version
}

fn overwrite(version: usize) -> String {
    let partitions = partitions_of(version);
    format!("INSERT OVERWRITE TABLE t PARTITION (p) SELECT {version}, space(100), n % {partitions} FROM numbers;")
}

/// The version that a line of [`VERSIONS`] shows, which must be a whole one.
#[track_caller]
fn whole_version(output: &str) -> usize {
    let version = output.split('\t').next().unwrap().parse().unwrap();
    assert_eq!(output.trim_end(), format!("{version}\t{ROWS}\t{}", partitions_of(version)));
    version
}

/// `skep` under a limit of the shell's `ulimit`.
fn limited(sandbox: &Sandbox, limit: &str, statements: &str) -> Run {
    let skep = sandbox.command();
    let mut shell = Command::new("sh");
    shell.current_dir(sandbox.path()).env_clear().envs(skep.get_envs().filter_map(|(key, value)| Some((key, value?))));
    shell.args(["-c", &format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" -S -e \"$1\"")]);
    Run::of(shell.arg(skep.get_program()).arg(statements))
}

#[test]
fn a_killed_overwrite_leaves_all_old_or_all_new() {
    let sandbox = versioned_table();
    let table = sandbox.warehouse().join("t");
    let staged = |name: &str| {
        let folders = std::fs::read_dir(table.join(".skep")).into_iter().flatten().flatten();
        folders.into_iter().any(|folder| folder.path().join(name).exists())
    };
    let moments: [&dyn Fn() -> bool; 6] = [
        &|| staged("new/10"),
        &|| table.join(".skep/journal").exists(),
        &|| staged("old/p=0"),
        &|| staged("old/p=9"),
        &|| staged("retired"),
        &|| staged("retired") && table.join("p=5/000000_0").exists(),
    ];
    let mut current = 0;
    for (version, has_come) in (1..).zip(moments) {
        let mut writer = sandbox.command().args(["-S", "-e", &overwrite(version)]).spawn().unwrap();
        while !has_come() && writer.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        writer.kill().unwrap();
        writer.wait().unwrap();
        let found = whole_version(&sandbox.sql(VERSIONS));
        assert!(found == current || found == version, "version {found} after {current} and {version}");
        current = found;
    }
    assert_eq!(whole_version(&sandbox.sql(&(overwrite(9) + VERSIONS))), 9);
    assert!(!table.join(".skep").exists(), "abandoned staging folders were not removed");
}

#[test]
fn a_killed_move_leaves_every_row_under_one_name() {
    let sandbox = versioned_table();
    sandbox.sql("CREATE TABLE a (n INT) PARTITIONED BY (p INT, q INT); INSERT INTO a SELECT n, 1, n % 30 FROM numbers");
    let rounds = [
        ("ALTER TABLE b EXCHANGE PARTITION (p = 1) WITH TABLE a", "b/p=1/q=0"),
        ("ALTER TABLE a PARTITION (p = 1, q = 0) RENAME TO PARTITION (p = 2, q = 0)", "a/p=2/q=0"),
        ("DROP TABLE b; ALTER TABLE a RENAME TO b", "b/p=1"),
    ];
    for (statement, new_folder) in rounds {
        sandbox.sql("CREATE TABLE b LIKE a");
        let mut mover = sandbox.command().args(["-S", "-e", statement]).spawn().unwrap();
        while !sandbox.warehouse().join(new_folder).exists() && mover.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        mover.kill().unwrap();
        mover.wait().unwrap();
        let count = "CREATE TABLE IF NOT EXISTS a LIKE b; CREATE TABLE IF NOT EXISTS b LIKE a;
            SELECT (SELECT count(*) FROM a), (SELECT count(*) FROM b)";
        let counts = sandbox.sql(count);
        assert!([format!("{ROWS}\t0\n"), format!("0\t{ROWS}\n")].contains(&counts), "{statement}: {counts}");
        sandbox.sql("DROP TABLE b; TRUNCATE TABLE a; INSERT INTO a SELECT n, 1, n % 30 FROM numbers");
    }
}

#[test]
fn a_full_disk_leaves_all_old_or_all_new() {
    let sandbox = versioned_table();
    let mut current = 0;
    // A limit on the size of files, in blocks, stops the data files, then the journal, then the metastore.
    for (version, blocks) in (1..).zip([1, 8, 64, 96, 1 << 20]) {
        let run = limited(&sandbox, &format!("-f {blocks}"), &overwrite(version));
        let found = whole_version(&sandbox.sql(VERSIONS));
        assert!(found == version || (found == current && run.code != 0), "{run:?}");
        assert!(run.code == 0 || run.stderr.contains("FAILED: "), "{run:?}");
        assert!(blocks > 1 || run.code != 0);
        current = found;
    }
    assert_eq!(current, 5);
}

#[test]
fn readers_see_one_version_while_it_is_overwritten() {
    let sandbox = versioned_table();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| sandbox.sql(&(1..=5).map(overwrite).collect::<String>()));
        let mut newest = 0;
        while newest < 5 {
            let was_finished = writer.is_finished();
            let output = sandbox.sql(&format!("{VERSIONS};").repeat(4));
            assert_eq!(output.lines().count(), 4, "{output}");
            for version in output.lines().map(whole_version) {
                assert!(version >= newest);
                newest = version;
            }
            assert!(!was_finished || newest == 5);
        }
    });
}

#[test]
fn eight_processes_inserting_lose_no_row() {
    let sandbox = Sandbox::new();
    sandbox.sql("CREATE TABLE flat (n INT); CREATE TABLE parted (n INT) PARTITIONED BY (p INT)");
    let start = |process: usize| {
        let inserts = (process * 3..process * 3 + 3).map(|n| {
            format!("INSERT INTO flat VALUES ({n}); INSERT INTO parted VALUES ({n}, 0), ({n}, {});", n % 3 + 1)
        });
        sandbox.command().args(["-S", "-e", &inserts.collect::<String>()]).stderr(Stdio::piped()).spawn().unwrap()
    };
    for writer in (0..8).map(start).collect::<Vec<_>>() {
        let output = writer.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert_eq!(sandbox.sql("SELECT count(*), count(DISTINCT n) FROM flat"), "24\t24\n");
    assert_eq!(sandbox.sql("SELECT count(DISTINCT n) FROM parted GROUP BY p ORDER BY p"), "24\n8\n8\n8\n");
    assert_eq!(sandbox.sql("SHOW TBLPROPERTIES flat ('numRows')").trim_end(), "24");
}

#[test]
fn a_failing_branch_cancels_the_other_and_commits_nothing() {
    let sandbox = versioned_table();
    sandbox.sql("CREATE TABLE a (n STRING); CREATE TABLE b (n STRING)");
    // The first branch never ends by itself, so the statement ends only if the second runs beside it.
    let error = sandbox.error(
        "set hive.exec.parallel=true;
         FROM numbers
         INSERT INTO a SELECT TRANSFORM (n) USING 'tail -f /dev/null' AS n
         INSERT INTO b SELECT assert_true(n < 500)",
    );
    assert!(error.contains("ASSERT_TRUE"), "{error}");
    for table in ["a", "b"] {
        assert_eq!(std::fs::read_dir(sandbox.warehouse().join(table)).unwrap().count(), 0);
    }
}

#[test]
fn many_partitions_need_few_open_files_and_little_memory() {
    let sandbox = versioned_table();
    let run = limited(
        &sandbox,
        "-n 48",
        "set skep.threads=2; set skep.write.open.files=2; set skep.memory.limit=1m;
         CREATE TABLE wide (n INT, padding STRING) PARTITIONED BY (p INT);
         INSERT INTO wide SELECT a.n, space(100), b.n % 200 FROM numbers a CROSS JOIN numbers b WHERE a.n < 50;
         SELECT count(*), sum(n), count(DISTINCT p), count(DISTINCT INPUT__FILE__NAME) FROM wide",
    );
    assert_eq!(run.stdout, format!("{}\t{}\t200\t200\n", 50 * ROWS, 49 * 25 * ROWS), "{run:?}");
}

#[test]
fn bytes_that_are_not_utf8_survive_a_copy() {
    let sandbox = Sandbox::new();
    let bytes = b"caf\xe9\x01\xff\xfe\n\x80\x01ok\n";
    sandbox.write("raw/file", bytes);
    sandbox.sql(
        "CREATE EXTERNAL TABLE raw (a STRING, b STRING) LOCATION 'raw';
         CREATE TABLE copy LIKE raw;
         INSERT INTO copy SELECT * FROM raw",
    );
    assert_eq!(std::fs::read(sandbox.warehouse().join("copy/000000_0")).unwrap(), bytes);
}

#[test]
fn overwritten_files_can_be_restored_from_the_trash() {
    let sandbox = Sandbox::new();
    sandbox.sql("CREATE TABLE t AS SELECT 'old' AS word; INSERT OVERWRITE TABLE t SELECT 'new'");
    let listing = sandbox.run(&["trash"]).stdout;
    let id = listing.lines().last().unwrap().split_whitespace().next().unwrap();
    assert_eq!(sandbox.run(&["trash", "restore", id, "rescued"]).code, 0);
    assert_eq!(std::fs::read_to_string(sandbox.path().join("rescued/000000_0")).unwrap(), "old\n");
}
