//! A real Hive metastore, at the address in `SKEP_TEST_METASTORE`. `.ci/metastore` starts one and runs these.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use crate::sandbox::Sandbox;

/// A database of its own on the shared service, with its files in a sandbox.
struct Remote {
    sandbox: Sandbox,
    address: String,
    database: String,
}

impl Remote {
    fn new() -> Self {
        let address = std::env::var("SKEP_TEST_METASTORE").expect("SKEP_TEST_METASTORE is host:port");
        let remote = Self { sandbox: Sandbox::new(), address, database: format!("test_{}", fastrand::u64(..)) };
        remote
            .sandbox
            .sql(&format!("SET hive.metastore.uris=thrift://{}; CREATE DATABASE {}", remote.address, remote.database));
        remote
    }

    fn script(&self, address: &str, statements: &str) -> String {
        format!("SET hive.metastore.uris=thrift://{address}; USE {}; {statements}", self.database)
    }

    #[track_caller]
    fn sql(&self, statements: &str) -> String {
        self.sandbox.sql(&self.script(&self.address, statements))
    }

    #[track_caller]
    fn error(&self, statements: &str) -> String {
        self.sandbox.error(&self.script(&self.address, statements))
    }
}

/// The address of a relay to `service` that serves one connection, and dies when it is to pass on `fatal_call`.
fn dying_relay(service: &str, fatal_call: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let mut upstream = TcpStream::connect(service).unwrap();
    std::thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        drop(listener);
        let (mut answers, mut back) = (upstream.try_clone().unwrap(), client.try_clone().unwrap());
        std::thread::spawn(move || std::io::copy(&mut answers, &mut back));
        let (mut seen, mut buffer) = (String::new(), [0; 4096]);
        while let Ok(count @ 1..) = client.read(&mut buffer) {
            seen += &String::from_utf8_lossy(&buffer[..count]);
            if seen.contains(fatal_call) || upstream.write_all(&buffer[..count]).is_err() {
                break;
            }
        }
        let _ = (client.shutdown(Shutdown::Both), upstream.shutdown(Shutdown::Both));
    });
    address
}

#[test]
#[ignore = "needs a Hive metastore"]
fn tables_partitions_and_views_live_in_the_service() {
    let remote = Remote::new();
    remote.sql(
        "SET hive.metastore.batch.retrieve.max=2;
         CREATE TABLE t (a INT) PARTITIONED BY (tag STRING, n INT) CLUSTERED BY (a) INTO 2 BUCKETS STORED AS ORC;
         INSERT INTO t VALUES (1, 'x', 1), (2, 'a/b', 2), (3, 'y', 3), (4, NULL, 4);
         INSERT INTO t VALUES (5, 'x', 1);
         ALTER TABLE t ADD COLUMNS (b STRING) CASCADE;
         ALTER TABLE t DROP PARTITION (tag = 'y');
         ALTER TABLE t PARTITION (tag = 'x', n = 1) RENAME TO PARTITION (tag = 'z', n = 1);
         ALTER TABLE t RENAME TO u;
         CREATE VIEW v (total) AS SELECT sum(a) FROM u;
         CREATE TABLE copy PARTITIONED BY (n) AS SELECT a, n FROM u",
    );
    assert_eq!(remote.sql("SHOW EXTENDED TABLES"), "copy\tMANAGED_TABLE\nu\tMANAGED_TABLE\nv\tVIRTUAL_VIEW\n");
    assert_eq!(remote.sql("SHOW PARTITIONS u"), "tag=__HIVE_DEFAULT_PARTITION__/n=4\ntag=a%2Fb/n=2\ntag=z/n=1\n");
    assert_eq!(remote.sql("SELECT * FROM u WHERE tag IN ('z', 'w') ORDER BY a"), "1\tNULL\tz\t1\n5\tNULL\tz\t1\n");
    assert_eq!(remote.sql("SELECT total FROM v; SELECT count(*) FROM copy"), "12\n4\n");
    assert!(
        !remote.sql(&format!("DROP DATABASE {} CASCADE; SHOW DATABASES", remote.database)).contains(&remote.database)
    );
    assert!(!remote.sandbox.path().join("home/metastore.db").exists());
}

#[test]
#[ignore = "needs a Hive metastore"]
fn a_write_that_loses_the_service_is_finished_later() {
    let remote = Remote::new();
    remote.sql("CREATE TABLE t (a INT) PARTITIONED BY (p INT); INSERT INTO t VALUES (1, 1)");
    // The new partition is added, and the old one's statistics are not yet changed.
    let relay = dying_relay(&remote.address, "alter_partitions");
    let error = remote.sandbox.error(&remote.script(&relay, "INSERT OVERWRITE TABLE t VALUES (2, 1), (3, 1), (4, 2)"));
    assert!(error.contains("metastore at") && error.contains("will finish the write"), "{error}");
    assert_eq!(remote.sql("SELECT * FROM t ORDER BY a"), "2\t1\n3\t1\n4\t2\n");
    let described = remote.sql("DESCRIBE EXTENDED t PARTITION (p = 1)");
    assert!(described.contains("numRows=2"), "{described}");
}

#[test]
#[ignore = "needs a Hive metastore"]
fn mounts_make_the_service_read_only() {
    let remote = Remote::new();
    remote.sql("CREATE TABLE t AS SELECT 1 AS a");
    let mounted =
        |statement: &str| format!("SET skep.mounts=hdfs://nn/={}; {statement}", remote.sandbox.path().display());
    for statement in ["INSERT INTO t VALUES (2)", "DROP TABLE t", "TRUNCATE TABLE t", "ALTER TABLE t RENAME TO u"] {
        assert!(remote.error(&mounted(statement)).contains("read-only"), "{statement}");
    }
    assert_eq!(remote.sql(&mounted("CREATE TEMPORARY TABLE mine AS SELECT * FROM t; SELECT * FROM mine")), "1\n");
}

#[test]
#[ignore = "needs a Hive metastore"]
fn grants_and_policies_follow_its_tables() {
    let remote = Remote::new();
    let as_bob = |statement| format!("SET hive.security.authorization.enabled=true; SET user.name=bob; {statement}");
    remote.sql(
        "CREATE TABLE t (a INT, b STRING, c STRING); INSERT INTO t VALUES (1, 'b', 'c'), (2, 'b', 'c');
         GRANT SELECT (a, b) ON t TO USER bob; CREATE ROW FILTER f ON t TO USER bob USING (a = 1);
         ALTER TABLE t RENAME TO u",
    );
    assert_eq!(remote.sql(&as_bob("SELECT a, b FROM u")), "1\tb\n");
    remote.sql("ALTER TABLE u CHANGE b old STRING; ALTER TABLE u CHANGE c b STRING");
    assert!(remote.error(&as_bob("SELECT b FROM u")).contains("lacks SELECT on column b"));
    assert_eq!(remote.sql("DROP TABLE u; CREATE TABLE u (a INT); SHOW POLICIES"), "");
    assert!(remote.error(&as_bob("SELECT a FROM u")).contains("lacks SELECT"));
}
