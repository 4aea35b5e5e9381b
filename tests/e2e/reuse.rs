//! Materialized views and the results cache never give a stale answer.

use std::collections::BTreeMap;
use std::fs::{self, File};

use crate::sandbox::{Sandbox, wait_until};

const CACHE_ALL: &str = "SET skep.results.cache.min.time=0;";
const HIT: &str = "Using cached results";

const SCHEMA: &str = "
    CREATE TRANSACTIONAL TABLE sales (shop INT, item INT, amount INT) STORED AS ORC;
    CREATE TRANSACTIONAL TABLE shops (shop INT, town INT) STORED AS ORC;
    INSERT INTO shops VALUES (0, 0), (1, 0), (2, 1);
    CREATE MATERIALIZED VIEW large PARTITIONED ON (shop) AS SELECT * FROM sales WHERE amount > 20;
    CREATE MATERIALIZED VIEW totals AS
        SELECT shop, item, count(*) n, sum(amount) total, max(amount) most FROM sales GROUP BY shop, item;
    CREATE MATERIALIZED VIEW towns AS
        SELECT town, count(*) n, sum(amount) total, max(amount) most
        FROM sales JOIN shops ON sales.shop = shops.shop GROUP BY town;";
const VIEWS: [&str; 3] = ["large", "totals", "towns"];
const SUMMARY: &str = "count(*), sum(amount), max(amount)";

#[derive(Default)]
struct Model {
    /// Shop, item and amount.
    sales: Vec<[u32; 3]>,
    /// Shop and town.
    shops: Vec<[u32; 2]>,
}

impl Model {
    fn write(&mut self, random: &mut fastrand::Rng) -> String {
        let (shop, item) = (random.u32(..4), random.u32(..3));
        match random.u32(..10) {
            0 => {
                self.sales.retain(|sale| sale[0] != shop);
                format!("DELETE FROM sales WHERE shop = {shop}")
            }
            1 => {
                self.sales.iter_mut().filter(|sale| sale[1] == item).for_each(|sale| sale[2] += 7);
                format!("UPDATE sales SET amount = amount + 7 WHERE item = {item}")
            }
            2 => format!("ALTER TABLE sales COMPACT '{}'", ["minor", "major"][random.usize(..2)]),
            3 => {
                self.shops.push([shop, item]);
                format!("INSERT INTO shops VALUES ({shop}, {item})")
            }
            4 => {
                self.sales.clear();
                format!("INSERT OVERWRITE TABLE sales VALUES {}", self.sell(random))
            }
            _ => format!("INSERT INTO sales VALUES {}", self.sell(random)),
        }
    }

    fn sell(&mut self, random: &mut fastrand::Rng) -> String {
        let sales: Vec<_> = (0..4).map(|_| [random.u32(..4), random.u32(..3), random.u32(..60)]).collect();
        self.sales.extend(&sales);
        sales.iter().map(|[shop, item, amount]| format!("({shop}, {item}, {amount})")).collect::<Vec<_>>().join(", ")
    }

    /// A query and its rows.
    fn read(&self, random: &mut fastrand::Rng) -> (String, String) {
        let (sales, limit) = (self.sales.iter().copied(), random.u32(..3));
        let (key, source, amounts): (_, _, Vec<_>) = match random.u32(..3) {
            0 => {
                let wanted = sales.filter(|sale| sale[2] >= 19 + limit).map(|[shop, _, amount]| (shop, amount));
                ("shop", format!("sales WHERE amount >= {}", 19 + limit), wanted.collect())
            }
            1 => {
                let wanted = sales.filter(|sale| sale[0] > limit).map(|[_, item, amount]| (item, amount));
                ("item", format!("sales WHERE shop > {limit}"), wanted.collect())
            }
            _ => {
                let towns = |[shop, _, amount]: [u32; 3]| {
                    self.shops.iter().filter(move |it| it[0] == shop).map(move |it| (it[1], amount))
                };
                ("town", "shops a, sales b WHERE a.shop = b.shop".to_owned(), sales.flat_map(towns).collect())
            }
        };
        let mut groups = BTreeMap::<u32, [u32; 3]>::new();
        for (key, amount) in amounts {
            let [count, total, most] = groups.entry(key).or_default();
            (*count, *total, *most) = (*count + 1, *total + amount, amount.max(*most));
        }
        let rows = groups.iter().map(|(key, [count, total, most])| format!("{key}\t{count}\t{total}\t{most}\n"));
        (format!("SELECT {key}, {SUMMARY} FROM {source} GROUP BY {key} ORDER BY {key}"), rows.collect())
    }
}

#[test]
fn reads_agree_with_a_model_through_writes_and_rebuilds() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(7));
    let mut model = Model { shops: vec![[0, 0], [1, 0], [2, 1]], ..Model::default() };
    sandbox.sql(SCHEMA);
    let (mut log, mut plans) = (String::new(), String::new());
    for _ in 0..12 {
        let (mut script, mut expected, mut explained) = (CACHE_ALL.to_owned(), String::new(), String::new());
        for _ in 0..3 {
            script += &format!("{};\n", model.write(&mut random));
            for view in VIEWS.into_iter().filter(|_| random.u32(..3) > 0) {
                script += &format!("ALTER MATERIALIZED VIEW {view} REBUILD;\n");
            }
            explained.clear();
            for _ in 0..3 {
                let (query, rows) = model.read(&mut random);
                script += &format!("{query};\n").repeat(2);
                expected += &rows.repeat(2);
                explained += &format!("EXPLAIN {query};");
            }
        }
        let run = sandbox.run(&["-e", &script]);
        assert_eq!((run.code, run.stdout), (0, expected), "{script}\n{}", run.stderr);
        log += &run.stderr;
        explained.extend(VIEWS.map(|view| format!("EXPLAIN ALTER MATERIALIZED VIEW {view} REBUILD;")));
        plans += &sandbox.sql(&explained);
    }
    assert!(log.contains(HIT));
    for sign in ["default.large", "default.totals", "default.towns", "from the new rows", "in full"] {
        assert!(plans.contains(sign), "no plan has {sign}");
    }
}

#[test]
fn a_view_answers_as_its_tables_do_and_only_what_it_can() {
    let sandbox = Sandbox::new();
    sandbox.sql(
        "CREATE TRANSACTIONAL TABLE t (a INT, b STRING, c DECIMAL(5, 2)) STORED AS ORC;
         CREATE TRANSACTIONAL TABLE u (a INT, name STRING) STORED AS ORC;
         INSERT INTO t VALUES (1, 'x', 1.5), (1, 'x', 2), (2, '', NULL), (2, NULL, 4), (3, 'y', 5), (NULL, 'y', 6);
         INSERT INTO u VALUES (1, 'one'), (1, 'uno'), (3, 'three')",
    );
    let grouped = "AS SELECT a, b, count(*) n, sum(c) s, avg(c) m FROM t GROUP BY a, b";
    let (ranged, global) = ("AS SELECT a, c FROM t WHERE a > 1 ORDER BY c", "AS SELECT count(*) n FROM t WHERE a > 9");
    let having = "AS SELECT a, count(*) n FROM t GROUP BY a HAVING count(*) > 1";
    let joined = "AS SELECT t.a, name, count(*) n FROM t JOIN u ON t.a = u.a GROUP BY t.a, name";
    let cases = [
        (grouped, "SELECT b, a, avg(c) + 1 FROM t WHERE a < 3 GROUP BY b, a HAVING count(*) > 1", true),
        (grouped, "SELECT a % 2, sum(c), count(DISTINCT b), max(b) FROM t GROUP BY a % 2", true),
        (grouped, "SELECT count(*), sum(c) FROM t WHERE a = 9", true),
        (grouped, "SELECT name, sum(c), count(*) FROM t JOIN u ON t.a = u.a GROUP BY name", true),
        (grouped, "WITH w AS (SELECT a, sum(c) s FROM t GROUP BY a) SELECT * FROM w x JOIN w y ON x.s < y.s", true),
        (grouped, "SELECT a, avg(c) FROM t GROUP BY a", false),
        (grouped, "SELECT b, sum(a) FROM t GROUP BY b", false),
        (grouped, "SELECT a, count(*) FROM t WHERE c > 1.5 GROUP BY a", false),
        (grouped, "SELECT a, b FROM t", false),
        (ranged, "SELECT c * 2 FROM t WHERE a BETWEEN 2 AND 3", true),
        (ranged, "SELECT count(*) FROM t WHERE a IN (2, 3)", true),
        (ranged, "SELECT c FROM t WHERE a >= 1", false),
        (ranged, "SELECT c FROM t WHERE a > 2 OR c = 2", false),
        (ranged, "SELECT b FROM t WHERE a > 1", false),
        (ranged, "SELECT u.a, c FROM u LEFT JOIN t ON t.a = u.a", false),
        (global, "SELECT count(*) FROM t WHERE 9 < a", true),
        (global, "SELECT count(*) FROM t WHERE a > 9 GROUP BY 'k'", false),
        (having, "SELECT a FROM t GROUP BY a HAVING count(*) >= 2", true),
        (having, "SELECT a, count(*) FROM t GROUP BY a", false),
        (joined, "SELECT u.a, count(*) FROM u, t WHERE u.a = t.a GROUP BY u.a", true),
        (joined, "SELECT u.a, count(*) FROM u, t WHERE u.a <= t.a GROUP BY u.a", false),
        ("PARTITIONED ON (b) AS SELECT a, b FROM t", "SELECT a, b FROM t", false),
        ("STORED AS TEXTFILE AS SELECT b FROM t", "SELECT b FROM t", false),
        ("AS SELECT a FROM t ORDER BY a LIMIT 2", "SELECT a FROM t", false),
        ("AS SELECT a, row__id r FROM t", "SELECT a, row__id FROM t", false),
        ("DISABLE REWRITE AS SELECT b FROM t", "SELECT b FROM t", false),
    ];
    let sorted = |rows: String| {
        let mut rows: Vec<_> = rows.lines().map(String::from).collect();
        rows.sort();
        rows
    };
    for alike in cases.chunk_by(|a, b| a.0 == b.0) {
        sandbox.sql(&format!("DROP MATERIALIZED VIEW IF EXISTS v; CREATE MATERIALIZED VIEW v {}", alike[0].0));
        for (view, query, is_used) in alike {
            assert_eq!(sandbox.sql(&format!("EXPLAIN {query}")).contains("default.v"), *is_used, "{view}\n{query}");
            let plain = sandbox.sql(&format!("SET hive.materializedview.rewriting=false; {query}"));
            assert_eq!(sorted(sandbox.sql(query)), sorted(plain), "{view}\n{query}");
        }
    }
}

#[test]
fn a_view_is_passed_over_once_its_query_may_mean_something_else() {
    let query = "SELECT p, sum(a) FROM t GROUP BY p";
    for change in [
        "INSERT INTO t VALUES (5, 1)",
        "TRUNCATE TABLE t",
        "ALTER TABLE t DROP PARTITION (p=1)",
        "ALTER TABLE t PARTITION (p=1) SET SERDEPROPERTIES ('field.delim'='2')",
        "ALTER TABLE t CHANGE a a BIGINT",
        "SET hive.local.time.zone=Asia/Tokyo",
    ] {
        let sandbox = Sandbox::new();
        let before = sandbox.sql(&format!(
            "CREATE TRANSACTIONAL TABLE t (a INT) PARTITIONED BY (p INT) STORED AS TEXTFILE;
             INSERT INTO t VALUES (123, 1), (4, 2); CREATE MATERIALIZED VIEW v AS {query}; EXPLAIN {query}"
        ));
        assert!(before.contains("default.v"), "{before}");
        assert!(!sandbox.sql(&format!("{change}; EXPLAIN {query}")).contains("default.v"), "{change}");
    }
}

/// The rows, and whether they came from the cache.
fn cached(sandbox: &Sandbox, statements: &str) -> (String, bool) {
    let run = sandbox.run(&["-e", &format!("{CACHE_ALL}{statements}")]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    (run.stdout, run.stderr.contains(HIT))
}

#[test]
fn the_cache_is_shared_bounded_and_only_for_repeatable_queries() {
    let sandbox = Sandbox::new();
    sandbox.sql("CREATE TRANSACTIONAL TABLE t (a INT) STORED AS ORC; INSERT INTO t VALUES (1)");
    let entries = || fs::read_dir(sandbox.path().join("home/results")).unwrap().map(|entry| entry.unwrap().path());
    let (query, row) = ("SELECT a, array('x', NULL), map(a, 1.5) FROM t", "1\t[\"x\",null]\t{1:1.5}\n");
    assert_eq!(cached(&sandbox, query), (row.to_owned(), false));
    assert_eq!(cached(&sandbox, query), (row.to_owned(), true));
    entries().for_each(|entry| fs::write(entry, "damaged").unwrap());
    assert_eq!(cached(&sandbox, query), (row.to_owned(), false));
    for never in [
        "SELECT rand() FROM t",
        "SELECT year(current_date) FROM t",
        "SELECT TRANSFORM (a) USING 'cat' FROM t",
        "EXPLAIN ANALYZE SELECT a FROM t",
        "SET hive.query.results.cache.enabled=false; SELECT a FROM t",
        "SET hive.query.results.cache.max.entry.size=1; SELECT a FROM t",
    ] {
        cached(&sandbox, never);
        assert_eq!(entries().count(), 1, "{never}");
    }
    let inside = format!("START TRANSACTION; INSERT INTO t VALUES (1); {query}; ROLLBACK");
    assert_eq!(cached(&sandbox, &inside), (row.repeat(2), false));
    cached(&sandbox, "SET hive.query.results.cache.max.size=1; SELECT a FROM t");
    assert_eq!(entries().count(), 0);
    cached(&sandbox, query);
    assert_eq!(entries().count(), 1);
    sandbox.sql("DROP TABLE t");
    assert_eq!(entries().count(), 0);
}

#[test]
fn the_cache_notices_a_file_that_keeps_its_size_and_time() {
    let sandbox = Sandbox::new();
    sandbox.write("misfit/rows", "x\n");
    let file = sandbox.write("t/rows", "1\n");
    for table in ["t", "misfit"] {
        sandbox.sql(&format!("CREATE EXTERNAL TABLE {table} (a INT) LOCATION '{}/{table}'", sandbox.path().display()));
    }
    wait_until("a settled file is cached", || cached(&sandbox, "SELECT a FROM t").1);
    assert!(!cached(&sandbox, "SELECT a FROM misfit; SELECT a FROM misfit").1);
    let modified = fs::metadata(&file).unwrap().modified().unwrap();
    fs::write(&file, "2\n").unwrap();
    File::open(&file).unwrap().set_modified(modified).unwrap();
    assert_eq!(cached(&sandbox, "SELECT a FROM t"), ("2\n".to_owned(), false));
}
