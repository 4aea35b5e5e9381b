//! What the scripts in `tests/scripts/access` can't show: times, notes, the results cache and other processes.

use crate::sandbox::Sandbox;

fn as_user(user: &str, statements: &str) -> String {
    format!("set hive.security.authorization.enabled=true; set user.name={user}; {statements}")
}

/// Times in milliseconds become `TIME`.
fn timeless(listing: &str) -> Vec<String> {
    let cell = |cell| if str::len(cell) == 13 && str::ends_with(cell, "000") { "TIME" } else { cell };
    listing.lines().map(|line| line.split('\t').map(cell).collect::<Vec<_>>().join("|")).collect()
}

#[test]
fn grants_and_members_are_listed_in_hives_columns() {
    let sandbox = Sandbox::new();
    sandbox.sql(
        "CREATE TABLE t (a INT); CREATE ROLE staff; GRANT staff TO USER bob WITH ADMIN OPTION;
         GRANT SELECT (a) ON t TO ROLE staff; GRANT INSERT ON t TO USER cat WITH GRANT OPTION;
         GRANT SELECT ON URI 'file:///data' TO USER bob",
    );
    let listed = |user, statement| timeless(&sandbox.sql(&as_user(user, statement)));
    let of_staff = "default|t||[a]|staff|ROLE|SELECT|false|TIME|tester";
    assert_eq!(listed("bob", "SHOW GRANT"), [of_staff, "|file:/data|||bob|USER|SELECT|false|TIME|tester"]);
    assert_eq!(listed("bob", "SHOW GRANT ON TABLE t"), [of_staff]);
    assert_eq!(listed("admin", "SHOW GRANT USER cat ON ALL"), ["default|t|||cat|USER|INSERT|true|TIME|tester"]);
    assert_eq!(listed("tester", "SHOW GRANT USER tester ON t").len(), 4);
    assert_eq!(listed("bob", "SHOW ROLE GRANT USER bob"), ["public|false|0|", "staff|true|TIME|tester"]);
    assert_eq!(listed("bob", "SHOW PRINCIPALS staff"), ["bob|USER|true|tester|USER|TIME"]);
}

#[test]
fn nothing_hidden_is_suggested_or_described() {
    let sandbox = Sandbox::new();
    sandbox.sql(
        "CREATE TABLE salaries (a STRING) SKEWED BY (a) ON ('secret'); INSERT INTO salaries VALUES ('secret');
         GRANT SELECT ON salaries TO USER bob; CREATE COLUMN MASK m ON salaries (a) TO USER bob USING (NULL)",
    );
    for statement in ["SELECT * FROM salarie", "DESCRIBE salarie", "INSERT INTO salarie VALUES (1)"] {
        assert!(sandbox.error(&as_user("bob", statement)).contains("salaries"), "{statement}");
        assert!(!sandbox.error(&as_user("eve", statement)).contains("salaries"), "{statement}");
    }
    let describe = "DESCRIBE FORMATTED salaries; DESCRIBE EXTENDED salaries; SHOW CREATE TABLE salaries";
    let (whole, masked) = (sandbox.sql(describe), sandbox.sql(&as_user("bob", describe)));
    for fact in ["secret", "numRows", "totalSize"] {
        assert!(whole.contains(fact) && !masked.contains(fact), "{fact} in\n{masked}");
    }
}

#[test]
fn a_query_under_a_policy_never_uses_the_results_cache() {
    let sandbox = Sandbox::new();
    sandbox.sql(
        "CREATE TRANSACTIONAL TABLE t (a STRING) STORED AS ORC; INSERT INTO t VALUES ('secret');
         GRANT SELECT ON t TO USER bob",
    );
    let query = || {
        let statements = format!("set skep.results.cache.min.time=0; {}", as_user("bob", "SELECT max(a) FROM t"));
        let run = sandbox.run(&["-e", &statements]);
        (run.stdout, run.stderr.contains("Using cached results"))
    };
    assert_eq!([query(), query()], [("secret\n".into(), false), ("secret\n".into(), true)]);
    sandbox.sql("CREATE COLUMN MASK m ON t (a) TO USER bob USING ('x')");
    assert_eq!([query(), query()], [("x\n".into(), false), ("x\n".into(), false)]);
    sandbox.sql("DROP COLUMN MASK m ON t; REVOKE SELECT ON t FROM USER bob");
    assert_eq!(query(), (String::new(), false));
}

#[test]
fn a_plain_comparison_still_prunes_partitions_under_a_filter() {
    let sandbox = Sandbox::new();
    sandbox.sql(
        "CREATE TABLE t (a INT) PARTITIONED BY (d INT) STORED AS ORC; INSERT INTO t VALUES (1, 1), (2, 1);
         GRANT SELECT ON t TO USER bob; CREATE ROW FILTER f ON t TO USER bob USING (a = 1);
         ALTER TABLE t ADD PARTITION (d=2)",
    );
    sandbox.write("home/warehouse/t/d=2/000000_0", "no ORC file");
    assert_eq!(sandbox.sql(&as_user("bob", "SELECT a FROM t WHERE d = 1")), "1\n");
    sandbox.error(&as_user("bob", "SELECT a FROM t"));
}

/// A pre-hook runs between the decision and the statement, so it can play the other session of a race.
#[test]
fn what_another_makes_after_the_decision_is_left_alone() {
    for (create, statement, probe) in [
        ("CREATE TABLE t (a INT)", "DROP TABLE IF EXISTS t", "SELECT count(*) FROM t"),
        ("CREATE VIEW v AS SELECT 0", "CREATE OR REPLACE VIEW v AS SELECT 1", "SELECT * FROM v"),
        ("CREATE DATABASE d", "DROP DATABASE IF EXISTS d CASCADE", "USE d; SELECT 0"),
    ] {
        let sandbox = Sandbox::new();
        let other = format!("'{}' -S -e '{create}'", env!("CARGO_BIN_EXE_skep"));
        let hook = format!(
            "set hive.exec.pre.hooks=skep.hooks.Program; set skep.hooks.timeout=600; set skep.hooks.program={other}"
        );
        let error = sandbox.error(&format!("{hook}; {}", as_user("eve", statement)));
        assert!(error.contains("became another's"), "{error}");
        assert_eq!(sandbox.sql(probe), "0\n");
    }
}
