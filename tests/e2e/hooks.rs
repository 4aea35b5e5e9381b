//! What hooks and the history do outside the process: servers, files that many share, and statements cut short.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

const ATLAS: &str = "org.apache.atlas.hive.hook.HiveHook";
const OPEN_LINEAGE: &str = "io.openlineage.hive.hooks.HiveOpenLineageHook";

struct Request {
    /// The first line and the headers.
    head: String,
    body: Value,
}

/// Answers each request with `status`, once it has passed the request on. Gives its URL.
fn server(status: &'static str) -> (String, Receiver<Request>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut stream, mut head) = (BufReader::new(stream.unwrap()), String::new());
            while stream.read_line(&mut head).unwrap() > "\r\n".len() {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap_or(0)];
            stream.read_exact(&mut body).unwrap();
            sender.send(Request { head, body: serde_json::from_slice(&body).unwrap_or_default() }).unwrap();
            write!(stream.get_mut(), "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n").unwrap();
        }
    });
    (url, requests)
}

fn all_hooks(class: &str) -> String {
    let lists = ["pre", "post", "failure"].map(|list| format!("set hive.exec.{list}.hooks={class};"));
    format!("set skep.hooks.timeout=600; {}", lists.concat())
}

#[test]
fn open_lineage_hears_of_the_start_and_the_end_of_each_write() {
    let (sandbox, (url, requests)) = (Sandbox::new(), server("201 Created"));
    sandbox.sql("CREATE TABLE t (a INT, b INT); INSERT INTO t VALUES (1, 2)");
    sandbox.error(&format!(
        "{} set hive.openlineage.transport.type=http; set hive.openlineage.transport.url={url};
        set hive.openlineage.transport.auth.apiKey=sesame;
        SELECT * FROM t; CREATE TABLE u AS SELECT a + 1 AS n FROM t WHERE b > 0;
        INSERT INTO u SELECT a FROM t WHERE assert_true(a > 1) IS NULL",
        all_hooks(OPEN_LINEAGE)
    ));
    let requests: Vec<_> = requests.try_iter().collect();
    assert_eq!(
        Value::from_iter(requests.iter().map(|it| it.body["eventType"].clone())),
        json!(["START", "COMPLETE", "START", "FAIL"])
    );
    let Request { head, body } = &requests[1];
    assert!(head.starts_with("POST /api/v1/lineage ") && head.contains("authorization: Bearer sesame"), "{head}");
    assert_eq!(body["run"]["runId"], requests[0].body["run"]["runId"]);
    assert_eq!([&body["inputs"][0]["name"], &body["outputs"][0]["name"]], ["default.t", "default.u"]);
    let lineage = &body["outputs"][0]["facets"]["columnLineage"];
    assert_eq!([&lineage["fields"]["n"]["inputFields"][0]["field"], &lineage["dataset"][0]["field"]], ["a", "b"]);
}

#[test]
fn atlas_follows_a_table_from_its_creation_to_its_end() {
    let (sandbox, (broken, _kept), (url, requests)) = (Sandbox::new(), server("503 Busy"), server("200 OK"));
    sandbox.sql("CREATE TABLE t (a INT) TBLPROPERTIES ('db.password' = 'pw')");
    sandbox.sql(&format!(
        "{} set atlas.rest.address={broken},{url}; set skep.atlas.user=me; set skep.atlas.password=sesame;
        CREATE TEMPORARY TABLE brief AS SELECT * FROM t; DROP TABLE brief; DROP VIEW IF EXISTS missing; SELECT * FROM t;
        CREATE TABLE u AS SELECT -a AS n FROM t; ALTER TABLE u RENAME TO v; DROP TABLE v",
        all_hooks(ATLAS)
    ));
    let requests: Vec<_> = requests.try_iter().collect();
    let summary = |it: &Request| it.head.split(" HTTP").next().unwrap().replace("/api/atlas/v2/entity/", "");
    let expected = [
        "POST bulk",
        "PUT uniqueAttribute/type/hive_column?attr%3AqualifiedName=default.u.n%40primary",
        "PUT uniqueAttribute/type/hive_storagedesc?attr%3AqualifiedName=default.u%40primary_storage",
        "PUT uniqueAttribute/type/hive_table?attr%3AqualifiedName=default.u%40primary",
        "POST bulk",
        "DELETE uniqueAttribute/type/hive_table?attr%3AqualifiedName=default.v%40primary",
    ];
    assert_eq!(Vec::from_iter(requests.iter().map(summary)), expected);
    let Request { head, body } = &requests[0];
    assert!(head.contains("authorization: Basic bWU6c2VzYW1l"), "{head}");
    assert!(body.to_string().contains(r#""db.password":"***""#), "{body}");
    let lineage = body["entities"].as_array().unwrap().iter().find(|it| it["typeName"] == "hive_column_lineage");
    let end = |side: &str| &lineage.unwrap()["attributes"][side][0]["uniqueAttributes"]["qualifiedName"];
    assert_eq!([end("inputs"), end("outputs")], ["default.t.a@primary", "default.u.n@primary"]);
}

#[test]
fn a_catalog_that_fails_or_never_answers_fails_no_statement() {
    let (sandbox, (broken, _kept)) = (Sandbox::new(), server("500 Broken"));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = (format!("http://{}", silent.local_addr().unwrap()), silent);
    for (table, url, seconds, cause) in [("a", &broken, 600, "500"), ("b", &silent.0, 1, "no answer within")] {
        let script = format!(
            "set hive.exec.post.hooks={ATLAS},{OPEN_LINEAGE}; set atlas.rest.address={url}; set skep.hooks.timeout={seconds};
            set hive.openlineage.transport.type=http; set hive.openlineage.transport.url={url};
            CREATE TABLE {table} AS SELECT 7; SELECT * FROM {table}"
        );
        let Run { code, stdout, stderr } = sandbox.run(&["-S", "-e", &script]);
        assert_eq!((code, stdout.as_str(), stderr.matches(cause).count()), (0, "7\n", 2), "{stderr}");
    }
}

#[test]
fn many_processes_share_a_bounded_history() {
    let sandbox = Sandbox::new();
    let record = |size: &str| {
        let script =
            format!("set skep.history=true; set skep.history.size={size}; {}", "SHOW CONF 'skep.history';".repeat(25));
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| sandbox.sql(&script))));
    };
    sandbox.sql("SHOW TABLES");
    record("1m");
    let count = "SELECT count(DISTINCT query_id), count(DISTINCT session_id) FROM sys.query_history";
    assert_eq!(sandbox.sql(count), "100\t4\n");
    record("8k");
    let kept: u32 = sandbox.sql("SELECT count(*) FROM sys.query_history").trim().parse().unwrap();
    assert!((1..50).contains(&kept), "{kept}");
}

#[test]
fn a_query_whose_rows_nobody_takes_is_cancelled() {
    let sandbox = Sandbox::new();
    let script = "set skep.history=true; SELECT explode(split(repeat(concat(space(99), ','), 20000), ','))";
    let mut child = sandbox.command().args(["-S", "-e", script]).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    child.wait().unwrap();
    assert_eq!(sandbox.sql("SELECT state FROM sys.query_history"), "CANCELED\n");
}

#[test]
fn the_log_has_the_time_of_each_phase_and_task() {
    let sandbox = Sandbox::new();
    let script = ["-S", "-e", "CREATE TABLE t AS SELECT 1; SELECT * FROM t"];
    let log = Run::of(sandbox.command().env("SKEP_LOG", "debug").args(script)).stderr;
    for name in ["parse", "analyze", "execute", "fetch", "plan default.t", "write default.t", "commit default.t"] {
        assert!(log.lines().any(|line| line.contains(&format!("\"{name}\"")) && line.contains("ms")), "{name}\n{log}");
    }
}
