//! What a server records of its sessions' statements, and who gets to see it.

use futures::future::join_all;

use super::{Served, sql};

const ANY_NAME: &str = "hive.server2.authentication=NONE";

#[tokio::test(flavor = "multi_thread")]
async fn many_sessions_record_at_once_and_each_user_sees_their_own() {
    let served = Served::start(&[ANY_NAME]);
    let mut clients = Vec::new();
    for number in 0..200 {
        clients.push(served.connect(&format!("user{}", number % 10)).await);
    }
    join_all(clients.iter().map(|client| sql(client, "SELECT 1; SELECT 2"))).await;
    let count = "SELECT count(*), count(DISTINCT session_id), count(DISTINCT user_name), min(state), max(state)
        FROM sys.query_history WHERE query_text LIKE 'SELECT _'";
    assert_eq!(sql(&served.connect("admin").await, count).await, "400|200|10|FINISHED|FINISHED");
    assert_eq!(sql(&clients[0], count).await, "40|20|1|FINISHED|FINISHED");
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_admin_reads_what_hooks_print() {
    let served = Served::start(&[ANY_NAME, "hive.exec.pre.hooks=org.apache.hadoop.hive.ql.hooks.PreExecutePrinter"]);
    for (user, reads) in [("admin", true), ("ann", false)] {
        let client = served.connect(user).await;
        let statement = client.start("SELECT 1").await.unwrap();
        client.finish(&statement).await.unwrap();
        let log = client.log(&statement).await.unwrap();
        assert_eq!(log.iter().any(|line| line.contains("PREHOOK")), reads, "{log:?}");
    }
}
