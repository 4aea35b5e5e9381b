//! Scripts with added files, spill files, and EXPLAIN ANALYZE.

use std::fmt::Write;
use std::process::Command;

use crate::sandbox::Sandbox;

#[test]
fn scripts_find_added_files_and_archives() {
    let sandbox = Sandbox::new();
    sandbox.write("bin/greet.sh", "#!/bin/sh\nwhile read name; do echo \"$(cat words.tgz/hello) $name\"; done\n");
    sandbox.write("words/hello", "hola");
    let packed =
        Command::new("tar").args(["czf", "words.tgz", "-C", "words", "hello"]).current_dir(sandbox.path()).status();
    assert!(packed.unwrap().success());
    for command in ["greet.sh", "./greet.sh", "sh greet.sh"] {
        let query = format!("select transform('ana') using '{command}' as line");
        assert_eq!(sandbox.sql(&format!("add file bin/greet.sh; add archive words.tgz; {query}")), "hola ana\n");
    }
}

#[test]
fn a_failed_script_shows_the_end_of_its_standard_error() {
    let error = Sandbox::new().error("select transform(1) using 'sh -c \"seq 100000 >&2; exit 7\"'");
    assert!(error.contains("[Error 20003]") && error.contains("exit status: 7"), "{error}");
    assert!(error.contains("99999\n") && !error.contains("50000\n"), "{error}");
}

/// A table of 20,000 rows in which a third share one key.
fn skewed_table(sandbox: &Sandbox) {
    let mut text = String::new();
    for id in 0..20_000 {
        let key = if id % 3 == 0 { 0 } else { id * 7919 % 5000 };
        writeln!(text, "{id},{key},the name of number {key}").unwrap();
    }
    sandbox.write("rows.csv", text);
    sandbox.sql(
        "create table t (id int, k int, name string) row format delimited fields terminated by ',';
         load data local inpath 'rows.csv' into table t",
    );
}

#[test]
fn spilling_changes_no_answer_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    skewed_table(&sandbox);
    std::fs::create_dir(sandbox.path().join("spill")).unwrap();
    let tight = "set skep.memory.limit=100k; set skep.spill.dir=spill; set skep.threads=3; \
                 set skep.parallel.min.size=0; set skep.split.size=100k;";
    let queries = [
        "select count(*), sum(a.id), sum(b.id), max(a.name) from t a full join t b on a.k = b.id and a.name <= b.name",
        "select count(*), sum(n * n), max(name) from (select name, count(distinct id) n from t group by name) g",
        "select sum(id * n) from (select cast(id as bigint) id, rank() over (partition by name order by id) n from t) w",
        "select id from t order by name desc, id",
    ];
    for query in queries {
        assert_eq!(sandbox.sql(&format!("{tight} {query}")), sandbox.sql(query), "{query}");
        let plan = sandbox.sql(&format!("{tight} explain analyze {query}"));
        assert!(plan.contains("spilled=") && plan.contains("threads=3"), "{plan}");
    }
    assert_eq!(std::fs::read_dir(sandbox.path().join("spill")).unwrap().count(), 0);
}

#[test]
fn a_join_tells_the_scan_its_keys() {
    let sandbox = Sandbox::new();
    skewed_table(&sandbox);
    let query = "explain analyze select name from t join (select explode(array(5, 19000)) n) wanted on id = n";
    let scan_of = |plan: String| plan.lines().find(|line| line.contains("Scan: ")).unwrap().to_owned();
    let scan = scan_of(sandbox.sql(query));
    assert!(scan.contains("in join keys") && scan.contains("rows=2,"), "{scan}");
    let scan = scan_of(sandbox.sql(&format!("set skep.join.key.filters=false; {query}")));
    assert!(scan.contains("rows=20000,"), "{scan}");
}

#[test]
fn a_limit_stops_a_deep_plan_with_very_many_rows() {
    let views: String = (0..60).map(|n| format!(" lateral view explode(bits) v as b{n}")).collect();
    assert_eq!(
        Sandbox::new().sql(&format!("select b0, b59 from (select array(0, 1) bits) t {views} limit 2")),
        "0\t0\n0\t1\n"
    );
}

/// Many small partitions are evaluated together, and a heavy one from disk; one at a time in memory is the yardstick.
#[test]
fn a_with_query_is_planned_once_however_often_it_is_read() {
    let step = |n: usize| format!("c{n} AS (SELECT max(x.a + y.a) AS a FROM c{m} x, c{m} y)", m = n - 1);
    let query =
        format!("WITH c0 AS (SELECT 1L AS a), {} SELECT a FROM c40", Vec::from_iter((1..=40).map(step)).join(", "));
    assert_eq!(Sandbox::new().sql(&query), format!("{}\n", 1_u64 << 40));
}

#[test]
fn windows_agree_however_they_are_evaluated() {
    let sandbox = Sandbox::new();
    let rows: Vec<_> =
        (0..90).map(|id| format!("({id}, {}, {}, nullif({}, 0))", id * id % 23, id % 3, id % 7)).collect();
    sandbox.sql(&format!("create table t (id int, g int, o int, v int); insert into t values {}", rows.join(", ")));
    let query = |filter: &str| {
        format!(
            "select id, lag(v, 2, -1) over w, lead(v, 1, id) over w, ntile(3) over w, rank() over ties,
                    sum(v) over ties, avg(v) over (w rows unbounded preceding), count(v) over (partition by g),
                    max(concat('v', v)) over w, min(v) over (w rows between 1 preceding and 1 following)
             from t {filter}
             window w as (partition by g order by o, id), ties as (partition by g order by o) order by g, id;"
        )
    };
    let one_by_one: String = (0..23).map(|group| query(&format!("where g = {group}"))).collect();
    let expected = sandbox.sql(&one_by_one);
    assert_eq!(expected.lines().count(), rows.len());
    assert_eq!(sandbox.sql(&query("")), expected);
    assert_eq!(sandbox.sql(&format!("set skep.memory.limit=1; {one_by_one}")), expected);
}
