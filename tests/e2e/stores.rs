//! Real S3 and HDFS servers, at the addresses in `SKEP_TEST_S3` and `SKEP_TEST_HDFS`. `.ci/stores` starts them.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::cluster::Cluster;
use crate::sandbox::{Run, Sandbox};

const S3_SECRET: &str = "skep-test-secret";

/// A sandbox whose warehouse is in a new folder of a store.
struct Store {
    sandbox: Sandbox,
    root: String,
}

impl Store {
    fn new(store: &str, settings: &[(&str, &str)]) -> Self {
        let (sandbox, root) = (Sandbox::new(), format!("{store}/{}", fastrand::u64(..)));
        let warehouse = format!("{root}/warehouse");
        let properties = settings.iter().copied().chain([("hive.metastore.warehouse.dir", warehouse.as_str())]);
        let properties =
            properties.map(|(key, value)| format!("<property><name>{key}</name><value>{value}</value></property>"));
        sandbox
            .write("home/hive-site.xml", format!("<configuration>{}</configuration>", properties.collect::<String>()));
        Self { sandbox, root }
    }

    fn s3() -> Self {
        let endpoint = format!("http://{}", address("SKEP_TEST_S3"));
        let keys =
            [("fs.s3a.endpoint", &*endpoint), ("fs.s3a.access.key", "skep-test"), ("fs.s3a.secret.key", S3_SECRET)];
        Self::new("s3a://skep", &keys)
    }

    /// Reached by the name of an HA pair.
    fn hdfs() -> Self {
        let node = address("SKEP_TEST_HDFS");
        Self::new("hdfs://pair", &[("dfs.ha.namenodes.pair", "one"), ("dfs.namenode.rpc-address.pair.one", &node)])
    }

    #[track_caller]
    fn sql(&self, statements: &str) -> String {
        self.sandbox.sql(&statements.replace("${root}", &self.root)).replace(&self.root, "${root}")
    }

    fn check_statements(&self) {
        self.sandbox.write("rows", "1\x01a\n2\x01b/c\n");
        self.sandbox.write("script.hql", "SELECT 'from the store';");
        let output = self.sql(
            "CREATE TABLE t (n INT, word STRING);
             LOAD DATA LOCAL INPATH 'rows' INTO TABLE t;
             dfs -put rows script.hql ${root};
             LOAD DATA INPATH '${root}/r*' INTO TABLE t;
             SELECT n, INPUT__FILE__NAME FROM t WHERE n = 1;
             CREATE TABLE p PARTITIONED BY (word) STORED AS PARQUET AS SELECT * FROM t;
             INSERT OVERWRITE TABLE p SELECT sum(n), word FROM p WHERE n = 2 GROUP BY word;
             ALTER TABLE p RENAME TO q;
             ALTER TABLE q DROP PARTITION (word = 'a');
             SELECT *, INPUT__FILE__NAME FROM q;
             CREATE EXTERNAL TABLE found (n INT) PARTITIONED BY (word STRING) STORED AS PARQUET
             LOCATION '${root}/warehouse/q';
             MSCK REPAIR TABLE found;
             DROP TABLE t;
             CREATE TABLE t (n INT);
             SELECT count(*) FROM t;",
        );
        let expected = [
            "1\t${root}/warehouse/t/rows",
            "1\t${root}/warehouse/t/rows_copy_1",
            "4\tb/c\t${root}/warehouse/q/word=b%2Fc/000000_0",
        ];
        assert_eq!(output.lines().take(3).collect::<Vec<_>>(), expected);
        assert_eq!(output.lines().last(), Some("0"));
        assert_eq!(self.sql("SELECT * FROM found"), "4\tb/c\n");
        assert_eq!(self.sandbox.run(&["-S", "-f", &format!("{}/script.hql", self.root)]).stdout, "from the store\n");

        let trash = self.sandbox.run(&["trash"]).stdout;
        let dropped = trash.lines().last().unwrap().split_whitespace().next().unwrap();
        assert_eq!(self.sandbox.run(&["trash", "restore", dropped]).code, 0);
        assert_eq!(self.sql("SELECT sum(n) FROM t"), "6\n");
    }

    /// More than one part of an upload, read back in splits.
    fn check_large_file(&self) {
        self.sandbox.write("large", (0..20_000).map(|n| format!("{n}\x01{}\n", "x".repeat(1000))).collect::<String>());
        let output = self.sql(
            "CREATE TABLE large (n INT, padding STRING);
             LOAD DATA LOCAL INPATH 'large' INTO TABLE large;
             SELECT count(*), sum(n) FROM large",
        );
        assert_eq!(output, "20000\t199990000\n");
    }

    /// The executors have no keys but those that the statement brings.
    fn check_cluster(&self) {
        let output = self.sql(&Cluster::start(2, 1).spreading(
            "CREATE TABLE spread STORED AS ORC AS SELECT pos AS n FROM (SELECT posexplode(split(space(999), ' '))) t;
             CREATE TEMPORARY TABLE halves AS SELECT n % 2 AS half, sum(n) AS total FROM spread GROUP BY n % 2;
             SELECT * FROM halves ORDER BY half",
        ));
        assert_eq!(output, "0\t249500\n1\t250000\n");
    }

    fn check_concurrent_inserts(&self) {
        self.sql("CREATE TABLE shared (n INT)");
        std::thread::scope(|scope| {
            for n in 1..=4 {
                scope.spawn(move || self.sql(&format!("INSERT INTO shared VALUES ({n})")));
            }
        });
        assert_eq!(self.sql("SELECT n FROM shared ORDER BY n"), "1\n2\n3\n4\n");
    }
}

fn address(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is host:port"))
}

/// The address of a relay to S3 that lets `copies` requests to copy an object through, and then nothing more.
fn dying_relay(copies: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let relay = listener.local_addr().unwrap().to_string();
    let seen = Arc::new(AtomicUsize::new(0));
    let serve = move |mut client: TcpStream| {
        let (mut server, seen) = (TcpStream::connect(address("SKEP_TEST_S3")).unwrap(), seen.clone());
        let (mut answers, mut back) = (server.try_clone().unwrap(), client.try_clone().unwrap());
        std::thread::spawn(move || (std::io::copy(&mut answers, &mut back), back.shutdown(Shutdown::Both)));
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = client.read(&mut buffer) {
                let is_copy = usize::from(String::from_utf8_lossy(&buffer[..length]).contains("x-amz-copy-source:"));
                if seen.fetch_add(is_copy, Ordering::SeqCst) + is_copy > copies
                    || server.write_all(&buffer[..length]).is_err()
                {
                    break;
                }
            }
            (client.shutdown(Shutdown::Both), server.shutdown(Shutdown::Both))
        });
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(serve));
    relay
}

#[test]
#[ignore = "needs an S3 server"]
fn s3_holds_a_warehouse() {
    let store = Store::s3();
    store.check_statements();
    store.check_large_file();
    store.check_concurrent_inserts();
    store.check_cluster();
    let refused = store.sandbox.error("set fs.s3a.access.key=nobody; SELECT * FROM shared");
    assert!(refused.contains("s3a://skep/") && !refused.contains(S3_SECRET), "{refused}");
}

#[test]
#[ignore = "needs an S3 server"]
fn s3_is_found_through_the_environment() {
    let (sandbox, endpoint) = (Sandbox::new(), format!("http://{}", address("SKEP_TEST_S3")));
    let variables =
        [("AWS_ENDPOINT_URL", &*endpoint), ("AWS_ACCESS_KEY_ID", "skep-test"), ("AWS_SECRET_ACCESS_KEY", S3_SECRET)];
    let script =
        format!("CREATE TABLE t LOCATION 's3a://skep/{}' AS SELECT 7 AS n; SELECT * FROM t", fastrand::u64(..));
    let run = Run::of(sandbox.command().envs(variables).args(["-S", "-e", &script]));
    assert_eq!(run.stdout, "7\n", "{run:?}");
}

#[test]
#[ignore = "needs an S3 server"]
fn s3_that_dies_in_an_overwrite_is_left_all_old_or_all_new() {
    let store = Store::s3();
    let overwrite = |version| format!("INSERT OVERWRITE TABLE t VALUES ({version}, 1), ({version}, 2), ({version}, 3)");
    store.sql(&format!("CREATE TABLE t (version INT) PARTITIONED BY (p INT); {}", overwrite(0)));
    let mut current = 0;
    // The copies are the journal, then three old files, then three new ones.
    for (version, copies) in (1..).zip([0, 2, 5]) {
        let relay = dying_relay(copies);
        let settings =
            format!("set fs.s3a.endpoint=http://{relay}; set fs.s3a.attempts.maximum=0; set skep.lock.lease=5;");
        store.sandbox.error(&(settings + &overwrite(version)));
        let found = store.sql("SELECT version, count(*) FROM t GROUP BY version");
        if found != format!("{current}\t3\n") {
            assert_eq!(found, format!("{version}\t3\n"));
            current = version;
        }
    }
}

#[test]
#[ignore = "needs an HDFS server"]
fn hdfs_holds_a_warehouse() {
    let store = Store::hdfs();
    store.check_statements();
    store.check_large_file();
    store.check_concurrent_inserts();
    store.check_cluster();
}
