//! The server's own calls, made by a user who is no admin.

use std::collections::BTreeMap;

use skep_server::Client;
use skep_thrift::Struct;

use super::{ENDLESS, Served, assert_fails, attempt, fetch, sql};

#[tokio::test(flavor = "multi_thread")]
async fn the_servers_machine_and_settings_are_for_admins() {
    let served = Served::start(&["fs.s3a.secret.key=unguessable"]);
    served.add_user("ann");
    let (admin, ann) = (served.connect("admin").await, served.connect("ann").await);
    let reading = "SELECT \"${env:PRIVATE}\", '${system:user.home}', '${hiveconf:fs.s3a.secret.key}'";
    assert!(sql(&admin, reading).await.starts_with("the server's own|/"));
    assert_eq!(sql(&ann, reading).await, "${env:PRIVATE}|${system:user.home}|${hiveconf:fs.s3a.secret.key}");
    assert_eq!(sql(&ann, "set copy=${env:PRIVATE}; set copy").await, "copy=${env:PRIVATE}");
    let all = sql(&ann, "set").await;
    assert!(!all.contains("server's own") && !all.contains("unguessable"), "{all}");
    for text in ["dfs -ls /", "add file home/admin.password", "set user.name=admin", "SELECT TRANSFORM(1) USING 'cat'"]
    {
        assert_fails(attempt(&ann, text).await, "Permission denied");
    }
    for (client, text) in [(&ann, "!true"), (&admin, "!true"), (&admin, "source home/admin.password")] {
        assert_fails(attempt(client, text).await, "a client's commands");
    }

    let off = BTreeMap::from([("hive.security.authorization.enabled".to_owned(), "false".to_owned())]);
    let overlaid = ann.request().with(2, "SELECT 1").with(3, &off);
    assert_fails(ann.begin("ExecuteStatement", overlaid).await, "Permission denied");
    for (rest, words) in [
        ("?hive.security.authorization.enabled=false", "Permission denied"),
        ("?system:user.name=admin", "Permission denied"),
        (";hive.server2.proxy.user=admin", "may not act as admin"),
        ("default` x", "Database does not exist"),
        ("${env:PRIVATE}", "${env:"),
    ] {
        assert_fails(Client::connect(&served.address(&format!("{}{rest}", served.urls[0]), "ann")).await, words);
    }
    let claimed = ann.call("OpenSession", Struct::new().with(1, 9).with(2, "admin")).await.unwrap();
    let who = Struct::new().with(1, claimed.child(3).unwrap().clone()).with(2, "SELECT current_user()");
    assert_eq!(fetch(&ann, &ann.begin("ExecuteStatement", who).await.unwrap()).await.unwrap(), "ann");
    let as_ann = served.address(&format!("{};hive.server2.proxy.user=ann", served.urls[0]), "admin");
    assert_fails(attempt(&Client::connect(&as_ann).await.unwrap(), "dfs -ls /").await, "Permission denied");
}

#[tokio::test(flavor = "multi_thread")]
async fn metadata_follows_the_grants_of_the_moment() {
    let served = Served::start(&[]);
    served.add_user("ann");
    let (admin, ann) = (served.connect("admin").await, served.connect("ann").await);
    sql(&admin, "CREATE TABLE pay (id INT, PRIMARY KEY (id) DISABLE)").await;
    let shows_pay = async |method| {
        let statement = ann.begin(method, ann.request().with(3, "default").with(4, "pay")).await.unwrap();
        fetch(&ann, &statement).await.unwrap().contains("pay")
    };
    for (change, is_visible) in
        [("GRANT SELECT ON pay TO USER ann", true), ("REVOKE SELECT ON pay FROM USER ann", false)]
    {
        sql(&admin, change).await;
        for method in ["GetTables", "GetColumns", "GetPrimaryKeys"] {
            assert_eq!(shows_pay(method).await, is_visible, "{method}");
        }
        assert_eq!(attempt(&ann, "SELECT * FROM pay").await.is_ok(), is_visible);
    }

    sql(&admin, "GRANT ROLE admin TO USER ann").await;
    sql(&ann, "SET ROLE admin").await;
    assert!(shows_pay("GetTables").await);
    sql(&admin, "REVOKE ROLE admin FROM USER ann").await;
    assert_fails(attempt(&ann, "${env:PRIVATE}").await, "no longer has the role admin");
    assert!(!shows_pay("GetTables").await);
}

#[tokio::test(flavor = "multi_thread")]
async fn handles_and_queries_belong_to_their_user() {
    let served = Served::with_numbers(&[]);
    ["ann", "bob"].into_iter().for_each(|name| served.add_user(name));
    let (admin, ann, bob) = (served.connect("admin").await, served.connect("ann").await, served.connect("bob").await);
    sql(&admin, "GRANT SELECT ON numbers TO USER ann").await;
    for killer in [served.connect("ann").await, admin] {
        let statement = ann.start(ENDLESS).await.unwrap();
        assert_fails(bob.begin("ExecuteStatement", ann.request().with(2, "SELECT 1")).await, "Invalid SessionHandle");
        assert_fails(bob.log(&statement).await, "Invalid OperationHandle");
        assert_fails(bob.fetch(&statement, &[]).await, "Invalid OperationHandle");
        assert_fails(bob.cancel(&statement).await, "Invalid OperationHandle");

        let id = ann.call("GetQueryId", statement.request()).await.unwrap().text(1).unwrap();
        assert!(sql(&killer, "SHOW PROCESSLIST").await.contains(&id));
        assert!(!sql(&bob, "SHOW PROCESSLIST").await.contains(&id));
        assert_fails(attempt(&bob, &format!("KILL QUERY '{id}'")).await, "bob may kill no query");
        sql(&killer, &format!("KILL QUERY '{id}'")).await;
        assert_fails(ann.finish(&statement).await, "Query was cancelled");
    }
}
