//! Statements, their results, and the metadata calls.

use std::collections::BTreeMap;

use skep_server::Client;
use skep_thrift::{Struct, Value};

use super::{Served, assert_fails, attempt, fetch, sql};

#[tokio::test(flavor = "multi_thread")]
async fn every_type_arrives_over_both_transports() {
    const VALUES: [(&str, &str); 20] = [
        ("true", "true"),
        ("-1Y", "-1"),
        ("2S", "2"),
        ("3", "3"),
        ("9223372036854775807L", "9223372036854775807"),
        ("CAST(0.1 AS FLOAT)", "0.1"),
        ("1e30", "1.0E30"),
        ("CAST(1.5 AS DECIMAL(5, 2))", "1.50"),
        ("'é'", "é"),
        ("''", ""),
        ("CAST('a' AS CHAR(3))", "a  "),
        ("CAST('b' AS BINARY)", "b"),
        ("DATE '0001-02-03'", "0001-02-03"),
        ("TIMESTAMP '2020-01-02 03:04:05.123456789'", "2020-01-02 03:04:05.123456789"),
        ("TIMESTAMPLOCALTZ '2020-01-02 03:04:05 UTC'", "2020-01-02 03:04:05.0 UTC"),
        ("INTERVAL '1-2' YEAR TO MONTH", "1-2"),
        ("array(1, NULL)", "[1,null]"),
        ("map('k', named_struct('a', 'x'))", r#"{"k":{"a":"x"}}"#),
        ("create_union(0, 1)", "{0:1}"),
        ("NULL", "~"),
    ];
    let served = Served::start(&[]);
    let columns = VALUES.map(|(value, _)| format!("CASE WHEN n = 1 THEN {value} END")).join(", ");
    let query = format!("SELECT {columns} FROM (SELECT explode(array(1, 2)) AS n) t");
    let expected = format!("{}\n{}", VALUES.map(|(_, text)| text).join("|"), VALUES.map(|_| "~").join("|"));
    assert_eq!(sql(&served.connect("admin").await, &query).await, expected);
    assert_eq!(sql(&served.connect_over_http().await, &query).await, expected);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_is_answered_in_its_own_version() {
    let served = Served::start(&[]);
    let client = served.connect("admin").await;
    for (version, answered, rows_and_columns) in [(0, 0, (1, 0)), (5, 5, (0, 2)), (99, 10, (0, 2))] {
        let opened = client.call("OpenSession", Struct::new().with(1, version)).await.unwrap();
        assert_eq!(opened.int(2), Some(answered));
        let request = Struct::new().with(1, opened.child(3).unwrap().clone()).with(2, "SELECT 1, 'a'");
        let statement = client.begin("ExecuteStatement", request).await.unwrap();
        let page = client.call("FetchResults", statement.request()).await.unwrap();
        let set = page.child(3).unwrap();
        assert_eq!((set.items(2).len(), set.items(3).len()), rows_and_columns);
    }
    assert_fails(client.call("Unheard", Struct::new()).await, "Invalid method name");
}

#[tokio::test(flavor = "multi_thread")]
async fn sessions_have_their_own_settings_and_temporary_tables() {
    let served = Served::start(&[]);
    let other = served.connect("admin").await;
    sql(&other, "CREATE DATABASE shop").await;
    let url = format!("{}shop?hive.mapred.mode=strict#day=7", served.urls[0]);
    let one = Client::connect(&served.address(&url, "admin")).await.unwrap();
    let script = "CREATE TEMPORARY TABLE t AS SELECT ${day} d; SELECT d, current_database(), current_user() FROM t";
    assert_eq!(sql(&one, script).await, "7|shop|admin");
    assert_eq!(sql(&one, "set hive.mapred.mode").await, "hive.mapred.mode=strict");
    assert_eq!(sql(&one, r"set hivevar:end=\;; SELECT '${end}'").await, ";");
    assert_eq!(sql(&other, "SELECT '${day}', current_database()").await, "${day}|default");
    assert_fails(attempt(&other, "SELECT * FROM shop.t").await, "Table not found");

    let overlay = BTreeMap::from([("once".to_owned(), "here".to_owned())]);
    let request = one.request().with(2, "-- why\nSELECT '${hiveconf:once}';\n").with(3, &overlay);
    assert_eq!(fetch(&one, &one.begin("ExecuteStatement", request).await.unwrap()).await.unwrap(), "here");
    assert_eq!(sql(&one, "set once").await, "once is undefined");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_status_has_the_modified_rows_or_the_sqlstate() {
    let served = Served::start(&[]);
    let client = served.connect("admin").await;
    for (text, has_rows, modified) in [
        ("CREATE TRANSACTIONAL TABLE t (n INT) STORED AS ORC", false, None),
        ("INSERT INTO t VALUES (1), (2), (3)", false, Some(3)),
        ("UPDATE t SET n = 0 WHERE n > 1", false, Some(2)),
        ("DELETE FROM t WHERE n = 9", false, Some(0)),
        ("CREATE VIEW v AS SELECT * FROM t", false, None),
        ("WITH c AS (SELECT * FROM v) SELECT * FROM c WHERE false", true, None),
    ] {
        let status = client.finish(&client.start(text).await.unwrap()).await.unwrap();
        assert_eq!((status.has_rows, status.modified_rows), (has_rows, modified), "{text}");
    }
    for (text, words) in [
        ("SELECT * FROM absent", "(state=42S02,code=10001)"),
        ("DESCRIBE absent", "Table not found absent"),
        ("DESCRIBE default.absent", "Table not found default.absent"),
        ("SELECT absent FROM t", "(state=42000,code=10004)"),
        ("SELEC 1", "Error while compiling statement: FAILED: ParseException line 1:0"),
        ("", "(state=42000,code=40000)"),
        ("SELECT assert_true(n > 0) FROM t", "(state=08S01,code=1)"),
    ] {
        assert_fails(attempt(&client, text).await, words);
    }
    let statement = client.start("SELECT count(*) FROM t").await.unwrap();
    client.finish(&statement).await.unwrap();
    assert!(client.log(&statement).await.unwrap()[0].starts_with("INFO  : Query ID = admin_"));
    assert_eq!(client.log(&statement).await.unwrap(), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_metadata_calls_describe_the_catalog() {
    let served = Served::start(&[]);
    let client = served.connect("admin").await;
    let script = "CREATE DATABASE shop; USE shop;
        CREATE TABLE items (id INT, price DECIMAL(7, 2) COMMENT 'net', CONSTRAINT pk PRIMARY KEY (id) DISABLE);
        CREATE TABLE sold_at (item INT, CONSTRAINT fk FOREIGN KEY (item) REFERENCES items (id) DISABLE)
            COMMENT 'sales' PARTITIONED BY (day DATE);
        CREATE VIEW soldxat AS SELECT 1";
    sql(&client, script).await;
    let shop = || client.request().with(3, "shop");
    for (method, request, expected) in [
        ("GetCatalogs", client.request(), ""),
        ("GetSchemas", client.request().with(3, "%"), "default|\nshop|"),
        ("GetTableTypes", client.request(), "TABLE\nVIEW\nMATERIALIZED_VIEW"),
        ("GetTables", shop().with(4, r"sold\_a_"), "|shop|sold_at|TABLE|sales|~|~|~|~|~"),
        ("GetTables", shop().with(5, Value::texts(["VIEW"])), "|shop|soldxat|VIEW|~|~|~|~|~|~"),
        (
            "GetColumns",
            shop().with(5, "p%"),
            "~|shop|items|price|3|DECIMAL(7,2)|7|~|2|10|1|net|~|~|~|~|2|YES|~|~|~|~|NO",
        ),
        ("GetPrimaryKeys", shop().with(4, "items"), "~|shop|items|id|1|pk"),
        ("GetCrossReference", shop().with(4, "items"), "~|shop|items|id|~|shop|sold_at|item|1|3|3|fk|pk|7"),
    ] {
        let statement = client.begin(method, request).await.unwrap();
        assert_eq!(fetch(&client, &statement).await.unwrap(), expected, "{method}");
    }
    for (method, request, start) in [
        ("GetFunctions", client.request().with(4, "uppe_"), "~|~|upper|"),
        ("GetTypeInfo", client.request(), "VOID|0|"),
    ] {
        assert!(fetch(&client, &client.begin(method, request).await.unwrap()).await.unwrap().starts_with(start));
    }
    let described = "item|int|\nday|date|\n|~|~\n# Partition Information|~|~\n# col_name|data_type|comment\nday|date|";
    assert_eq!(sql(&client, "DESCRIBE sold_at").await, described);
}
