//! How statements, results, sessions and the server itself end.

use rustix::process::Signal;
use skep_server::{Client, State};

use super::{ENDLESS, ENDLESS_ROWS, Served, assert_fails, attempt, fetch, signal, sql};
use crate::sandbox::wait_until;

#[tokio::test(flavor = "multi_thread")]
async fn a_statement_is_cancelled_or_times_out_and_writes_nothing() {
    let served = Served::with_numbers(&[]);
    let client = served.connect("admin").await;
    let statement = client.start(&format!("CREATE TABLE never AS {ENDLESS}")).await.unwrap();
    client.cancel(&statement).await.unwrap();
    assert_fails(client.finish(&statement).await, "state=HY008");
    assert_eq!(client.status(&statement).await.unwrap().state, State::Cancelled);
    assert_eq!(sql(&client, "SHOW TABLES").await, "numbers");

    let limited = client.request().with(2, ENDLESS).with(5, 1_i64);
    assert_fails(client.begin("ExecuteStatement", limited).await, "state=HYT00");
    sql(&client, "set hive.query.timeout.seconds=50ms").await;
    assert_fails(attempt(&client, ENDLESS).await, "state=HYT00");
}

#[tokio::test(flavor = "multi_thread")]
async fn statements_queue_for_a_slot_that_a_vanished_client_gives_up() {
    let served = Served::with_numbers(&["skep.server.max.statements=1"]);
    let (first, second) = (served.connect("admin").await, served.connect("admin").await);
    first.start(ENDLESS).await.unwrap();
    served.await_metric("statements_running", 1);
    let waiting = second.start("SELECT 1").await.unwrap();
    assert_eq!(second.status(&waiting).await.unwrap().state, State::Queued);
    drop(first);
    assert_eq!(fetch(&second, &waiting).await.unwrap(), "1");
    served.await_metric("sessions", 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn rows_stream_and_a_stalled_client_loses_its_query() {
    let patient = Served::with_numbers(&["skep.server.spool.size=0"]);
    let client = patient.connect("admin").await;
    let statement = client.start(ENDLESS_ROWS).await.unwrap();
    assert_eq!(client.fetch(&statement, &[]).await.unwrap().len(), 10_000);
    assert_eq!(sql(&client, "SELECT 'meanwhile'").await, "meanwhile");
    client.close_statement(&statement).await.unwrap();
    patient.await_metric("statements_running", 0);

    let strict = Served::with_numbers(&["skep.server.spool.size=1m", "skep.server.stall.timeout=100ms"]);
    let client = strict.connect_over_http().await;
    let statement = client.start(ENDLESS_ROWS).await.unwrap();
    strict.await_metric("statements_failed_total", 1);
    strict.await_metric("spooled_bytes", 0);
    assert_fails(client.fetch(&statement, &[]).await, "skep.server.stall.timeout");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_clients_rows_wait_on_disk_and_hold_no_lock() {
    let served = Served::with_numbers(&[]);
    let client = served.connect("admin").await;
    let query = "SELECT a.n * 5 + b.n AS n, space(200) FROM numbers a, numbers b WHERE b.n < 5 ORDER BY n";
    let statement = client.start(query).await.unwrap();
    served.await_metric("statements_succeeded_total", 1);
    assert!(served.metric("spooled_bytes") > 0);
    sql(&client, "DROP TABLE numbers").await;
    let rows = client.collect(&statement).await.unwrap();
    assert!(rows.iter().map(|row| row[0].as_ref().unwrap().parse::<i32>().unwrap()).eq(0..50_000));
    served.await_metric("spooled_bytes", 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn sessions_expire_and_are_limited() {
    let served = Served::start(&["hive.server2.idle.session.timeout=100ms"]);
    let client = served.connect_over_http().await;
    served.await_metric("sessions", 0);
    assert_fails(client.start("SELECT 1").await, "Invalid SessionHandle");

    let full = Served::start(&["skep.server.max.sessions=1"]);
    let _only = full.connect("admin").await;
    assert_fails(Client::connect(&full.address(&full.urls[0], "admin")).await, "limit of 1 sessions");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_client_keeps_neither_a_transaction_nor_the_last_place() {
    let served = Served::start(&["skep.server.max.sessions=1", "skep.server.stall.timeout=1ms"]);
    served.connect_over_http().await.start("START TRANSACTION").await.unwrap();
    served.await_metric("sessions", 0);

    let silent = served.connect_over_http().await;
    while let Err(failure) = Client::connect(&served.address(&served.urls[0], "admin")).await {
        assert!(failure.message.contains("limit of 1 sessions"), "{failure}");
    }
    assert_fails(silent.start("SELECT 1").await, "Invalid SessionHandle");
}

#[tokio::test(flavor = "multi_thread")]
async fn wide_rows_come_in_smaller_pages() {
    let served = Served::with_numbers(&[]);
    let client = served.connect("admin").await;
    let statement = client.start("SELECT space(1000000 + n) FROM numbers WHERE n < 40").await.unwrap();
    let first = client.fetch(&statement, &[]).await.unwrap().len();
    assert!(first < 20, "{first}");
    assert_eq!(first + client.collect(&statement).await.unwrap().len(), 40);
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_waits_for_statements_unless_it_comes_twice() {
    let mut served = Served::with_numbers(&["skep.server.max.statements=1"]);
    let (first, second) = (served.connect("admin").await, served.connect("admin").await);
    sql(&second, "CREATE TEMPORARY TABLE scratch AS SELECT 1").await;
    let endless = first.start(ENDLESS).await.unwrap();
    served.await_metric("statements_running", 1);
    let insert = second.start("INSERT INTO numbers VALUES (-1)").await.unwrap();
    signal(&served.process, Signal::TERM);
    wait_until("it is stopping", || served.http("GET /health", "").starts_with("HTTP/1.1 503"));
    assert_fails(second.start("SELECT 1").await, "The server is stopping");
    // The server may be gone before it has answered.
    let _ = (first.cancel(&endless).await, second.finish(&insert).await);
    assert!(served.process.wait().unwrap().success());
    assert_eq!(served.sandbox.sql("SELECT min(n) FROM numbers"), "-1\n");

    let mut served = Served::with_numbers(&[]);
    let client = served.connect("admin").await;
    client.start(ENDLESS).await.unwrap();
    signal(&served.process, Signal::TERM);
    wait_until("it is stopping", || served.http("GET /health", "").starts_with("HTTP/1.1 503"));
    signal(&served.process, Signal::TERM);
    assert!(served.process.wait().unwrap().success());
}
