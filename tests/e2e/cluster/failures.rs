//! Members that die, statements that are cancelled, and callers that must be turned away.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::{Cluster, ROWS, numbers};
use crate::sandbox::{Run, Sandbox, wait_until};

/// A statement whose tasks wait in a script, after they have given their rows, until the gate opens.
struct Held {
    driver: Child,
    gate: PathBuf,
}

impl Held {
    /// `{rows}` in the statement stands for `numbers`, which come through two stages. Returns when both executors wait.
    fn start(statement: &str, sandbox: &Sandbox, cluster: &Cluster) -> Self {
        let gate = sandbox.path().join("gate");
        std::fs::create_dir(&gate).unwrap();
        let script = "cat; echo $$ > $1/new.$$; mv $1/new.$$ $1/waiting.$$; while [ -d $1 ] && [ ! -e $1/open ]; do sleep 0.05; done";
        let command = format!("sh {} {}", sandbox.write("hold.sh", script).display(), gate.display());
        let rows =
            format!("(SELECT TRANSFORM (n) USING '{command}' AS (n INT) FROM (SELECT DISTINCT n FROM numbers) d) held");
        let mut driver = sandbox.command();
        driver.args(["-S", "-e", &cluster.spreading(&statement.replace("{rows}", &rows))]);
        let held = Self { driver: driver.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(), gate };
        wait_until("both tasks wait", || held.scripts().len() == 2);
        held
    }

    /// The ids of the processes that have come to the gate.
    fn scripts(&self) -> Vec<String> {
        names_in(&self.gate).iter().filter_map(|name| name.strip_prefix("waiting.")).map(str::to_owned).collect()
    }

    fn release(self) -> Run {
        std::fs::write(self.gate.join("open"), "").unwrap();
        Run::from(self.driver.wait_with_output().unwrap())
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

fn has_shuffle_files(cluster: &Cluster) -> bool {
    let scratch = cluster.home.path().join("home/shuffle");
    names_in(&scratch).iter().any(|executor| !names_in(&scratch.join(executor)).is_empty())
}

/// A process that has ended but not been waited for still has an entry.
fn is_running(process: &str) -> bool {
    let state = Run::of(Command::new("ps").args(["-o", "stat=", "-p", process])).stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

const TOTALS: &str = "SELECT count(*), count(DISTINCT n), sum(n) FROM";

fn totals() -> String {
    format!("{ROWS}\t{ROWS}\t{}\n", ROWS * (ROWS - 1) / 2)
}

#[test]
fn a_query_outlives_an_executor() {
    let (mut cluster, sandbox) = (Cluster::start(2, 1), numbers());
    let held = Held::start(&format!("{TOTALS} {{rows}}"), &sandbox, &cluster);
    cluster.executors[0].kill();
    let run = held.release();
    assert_eq!(run.stdout, totals(), "{run:?}");
}

#[test]
fn an_insert_that_loses_an_executor_leaves_its_rows_once() {
    let (mut cluster, sandbox) = (Cluster::start(2, 1), numbers());
    sandbox.sql("CREATE TABLE t (n INT, padding STRING)");
    // Rows this wide are in files before the tasks end.
    let held = Held::start("INSERT INTO t SELECT n, space(4000) FROM {rows}", &sandbox, &cluster);
    cluster.executors[1].kill();
    let run = held.release();
    assert_eq!(run.code, 0, "{run:?}");
    assert_eq!(sandbox.sql(&format!("{TOTALS} t")), totals());
    assert_eq!(names_in(&sandbox.warehouse().join("t")).len(), 2);
}

#[test]
fn a_lost_scheduler_commits_nothing() {
    let (mut cluster, sandbox) = (Cluster::start(2, 1), numbers());
    sandbox.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (-1)");
    let held = Held::start("INSERT OVERWRITE TABLE t SELECT n FROM {rows}", &sandbox, &cluster);
    cluster.scheduler.kill();
    let run = held.release();
    assert!(run.code != 0 && run.stderr.contains("The job was lost with the scheduler at"), "{run:?}");
    assert_eq!(sandbox.sql("SELECT * FROM t"), "-1\n");
    wait_until("the shuffle files are gone", || !has_shuffle_files(&cluster));
}

#[test]
fn ctrl_c_reaches_every_task() {
    let (cluster, sandbox) = (Cluster::start(2, 1), numbers());
    sandbox.sql("CREATE TABLE t (n INT)");
    let mut held = Held::start("INSERT INTO t SELECT n FROM {rows}", &sandbox, &cluster);
    assert!(has_shuffle_files(&cluster));
    Run::of(Command::new("sh").arg("-c").arg(format!("kill -INT {}", held.driver.id())));
    assert!(!held.driver.wait().unwrap().success());
    wait_until("the scripts have ended", || !held.scripts().iter().any(|script| is_running(script)));
    wait_until("the shuffle files are gone", || !has_shuffle_files(&cluster));
    assert_eq!(sandbox.sql(&cluster.spreading("SELECT count(*) FROM t")), "0\n");
    wait_until("a finished job's files are gone", || !has_shuffle_files(&cluster));
}

#[test]
fn a_failed_task_gives_its_own_error() {
    let (cluster, sandbox) = (Cluster::start(2, 1), numbers());
    let query = "SELECT count(*) FROM numbers WHERE assert_true(n != 77) IS NULL";
    assert_eq!(sandbox.error(&cluster.spreading(query)).lines().next(), sandbox.error(query).lines().next());
}

#[test]
fn no_port_serves_a_stranger() {
    let (cluster, other, sandbox) = (Cluster::start(1, 1), Cluster::start(0, 1), numbers());
    // This one trusts the cluster, but its own certificate is from another.
    let stranger = other.certificates();
    std::fs::copy(cluster.certificates().join("ca.pem"), stranger.join("ca.pem")).unwrap();
    let without_certificate = "import socket, ssl, sys
context = ssl.create_default_context(cafile=sys.argv[1])
context.verify_flags = ssl.VERIFY_DEFAULT
context.set_alpn_protocols(['h2'])
context.wrap_socket(socket.create_connection(sys.argv[2].split(':')), server_hostname='skep-cluster').recv(1)";
    for address in [&cluster.scheduler.address, &cluster.executors[0].address] {
        let run = Run::of(
            Command::new("python3").args(["-c", without_certificate]).arg(stranger.join("ca.pem")).arg(address),
        );
        assert!(run.stderr.contains("CERTIFICATE_REQUIRED"), "{run:?}");

        let (mut plain, mut answer) = (TcpStream::connect(address).unwrap(), Vec::new());
        plain.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").unwrap();
        let _ = plain.read_to_end(&mut answer);
        assert!(matches!(answer[..], [] | [21, ..]), "{answer:?} is not a TLS alert");
    }
    let as_stranger = format!("SET skep.cluster.certificates={}; SELECT 1", stranger.display());
    let error = sandbox.error(&cluster.spreading(&as_stranger));
    assert!(error.contains("Cannot use the scheduler at"), "{error}");

    let issued = sandbox.path().join("issued");
    assert_eq!(Run::of(cluster.home.command().arg("certificates").arg(&issued)).code, 0);
    assert!(!issued.join("ca.key").exists());
    let as_member = format!("SET skep.cluster.certificates={}; SELECT 1", issued.display());
    assert_eq!(sandbox.sql(&cluster.spreading(&as_member)), "1\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_only_the_driver_has_is_an_error() {
    let (cluster, sandbox) = (Cluster::start(1, 1), numbers());
    sandbox.sql("CREATE EXTERNAL TABLE own (n INT) LOCATION '/proc/self/cwd/numbers'");
    for statement in ["SELECT sum(n) FROM own", "INSERT INTO own VALUES (1)"] {
        let error = sandbox.error(&cluster.spreading(statement));
        assert!(error.contains("An executor can't see file:/proc/self/cwd/numbers/"), "{error}");
    }
}

#[test]
fn executors_in_another_time_zone_are_refused() {
    let (cluster, sandbox) = (Cluster::start(1, 1), Sandbox::new());
    let run = Run::of(sandbox.command().env("TZ", "Asia/Tokyo").args(["-e", &cluster.spreading("SELECT 1")]));
    assert!(run.stderr.contains("An executor runs in the time zone UTC, not in Asia/Tokyo"), "{run:?}");
}
