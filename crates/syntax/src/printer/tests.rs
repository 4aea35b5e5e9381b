use fastrand::Rng;

use crate::{MAX_DEPTH, MAX_LENGTH, STACK_SIZE, outline, parse_expr, parse_query, parse_statement};

/// Productions of a small grammar, each list starting with one that doesn't recurse.
/// `@e` is an expression, `@o` an operand, `@q` a query, `@s` a plain SELECT and `@r` a source.
#[rustfmt::skip]
const GRAMMAR: &[(char, &[&str])] = &[
    ('o', &[
        "a", "t.`select`", "1.5e3", "7BD", r"'it\'s\001\%'", "NULL", "DATE '2020-01-02'", "current_date", "(@e)",
        "(@e, @e)", "(@q)", "x[@e].y", "- @o", "@o + @o", "@o * @o", "@o || @o", "@o DIV @o", "@o ^ @o", "@o & @o",
        "CAST(@e AS map<string,struct<a:decimal(5,2)>>)", "CASE @e WHEN @e THEN @e ELSE @e END", "INTERVAL (@e) DAY",
        "'1-2' YEAR TO MONTH", "count(DISTINCT @e)", "db.f(*)", "extract(week FROM @e)", "trim(LEADING FROM @e)",
        "lag(@e) IGNORE NULLS OVER (w PARTITION BY @e ORDER BY @e DESC ROWS 2 PRECEDING)",
        "rank(@e) WITHIN GROUP (ORDER BY @e NULLS LAST)",
    ]),
    ('e', &[
        "@o", "@e AND @e", "@e OR @e", "NOT @e", "@o <=> @o", "@o < @o", "@o IS NOT NULL", "@o IS DISTINCT FROM @o",
        "@o NOT BETWEEN @o AND @o", "@o IN (@e, @e)", "@o NOT IN (@q)", "@o NOT RLIKE @o", "@o LIKE ANY (@e)",
        "@o >= ALL (@q)", "EXISTS (@q)",
    ]),
    ('s', &[
        "SELECT 1", "SELECT /*+ MAPJOIN(t) */ DISTINCT @e x, t.* FROM @r WHERE @e", "FROM @r SELECT f(@e) AS (a, b)",
        "SELECT * FROM @r GROUP BY a, @e GROUPING SETS ((a, @e), ()) HAVING @e", "SELECT a FROM @r GROUP BY a WITH CUBE",
        "SELECT a FROM @r WINDOW w AS (CLUSTER BY a) QUALIFY @e", "FROM UNIQUEJOIN PRESERVE t (@e), u v (b) SELECT a",
        r"FROM @r MAP @e ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' USING 'cat' AS k, v int",
    ]),
    ('q', &[
        "@s", "@s UNION ALL @s EXCEPT (@q)", "(@q) ORDER BY a, @e LIMIT 2, 3", "WITH c (a) AS (@q) @s",
        "@s DISTRIBUTE BY (a, @e) SORT BY (a DESC, b)", "VALUES (@e a, 2), (@e, 3)",
    ]),
    ('r', &[
        "db.t", "t ('k'='v') TABLESAMPLE (BUCKET 1 OUT OF 2 ON @e) u", "t TABLESAMPLE (2M)", "(@q) d (a)", "(@r), @r",
        "@r LEFT SEMI JOIN (@r) ON @e", "@r FULL JOIN t USING (a)", "@r LATERAL VIEW OUTER explode(@e) v AS a",
        "noop(ON t PARTITION BY @e) n",
    ]),
];

fn generate(symbol: char, depth: u32, rng: &mut Rng) -> String {
    let (_, productions) = GRAMMAR.iter().find(|(known, _)| *known == symbol).unwrap();
    let production = productions[if depth == 0 { 0 } else { rng.usize(..productions.len()) }];
    let mut parts = production.split('@');
    let head = parts.next().unwrap().to_owned();
    parts.fold(head, |text, part| {
        text + &generate(part.chars().next().unwrap(), depth.saturating_sub(1), rng) + &part[1..]
    })
}

#[test]
fn queries_print_back_to_the_same_tree() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..400 {
        let text = generate('q', 5, &mut rng);
        let parsed = parse_query(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let printed = parsed.to_string();
        let again = parse_query(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert_eq!(outline(&parsed), outline(&again), "{text}\n{printed}");
    }
}

#[test]
fn damaged_text_gives_an_error_with_a_place_in_it() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let mut chars: Vec<char> = generate('q', 3, &mut rng).chars().collect();
        let at = rng.usize(..chars.len());
        chars.splice(at..rng.usize(at..=chars.len()), rng.choice("()'`\\.,/*$é1 ".chars().collect::<Vec<_>>()));
        let text = String::from_iter(chars);
        if let Err(error) = parse_statement(&text) {
            assert!(error.span().is_some_and(|span| text.get(span.range()).is_some()), "{error}\n{text}");
        }
    }
}

#[test]
fn operators_bind_as_in_hive() {
    let cases = [
        ("a or not b = c and d", "a OR ((NOT (b = c)) AND d)"),
        ("a | b & c || d + e * -f ^ g", "a | (b & (c || (d + (e * ((-f) ^ g)))))"),
        ("a - b - c", "(a - b) - c"),
        ("a = b < c", "a = (b < c)"),
        ("a + 1 is null", "(a + 1) IS NULL"),
        ("a between 1 and 2 and b", "(a BETWEEN 1 AND 2) AND b"),
        ("a = b is null", "(a = b) IS NULL"),
        ("a is null <> b is null", "(a IS NULL) != (b IS NULL)"),
        ("(a is null) = b is null", "((a IS NULL) = b) IS NULL"),
        ("d + 1 day", "d + (INTERVAL 1 DAY)"),
        ("((select 1) + 2)", "(SELECT 1) + 2"),
    ];
    for (text, expected) in cases {
        assert_eq!(parse_expr(text).unwrap().to_string(), expected);
    }
}

#[test]
fn depth_and_length_are_limited_but_width_is_not() {
    let check = || {
        let refusal = |text: String| parse_statement(&text).err().map(|error| error.message().contains("limit"));
        let n = MAX_DEPTH + 1;
        for deep in ["(".repeat(n), "not ".repeat(n), "1 + ".repeat(n), "a.".repeat(n), "case when ".repeat(n)] {
            assert_eq!(refusal(format!("select {deep}b")), Some(true), "{deep:.20}");
        }
        assert_eq!(refusal(format!("select 1 from t{}", ", t".repeat(n))), Some(true));
        assert_eq!(refusal(format!("select 1{}", " union select 1 except select 2".repeat(n))), Some(true));
        assert_eq!(refusal(format!("select 1 from uniquejoin t (a){}", ", t (a)".repeat(n))), Some(true));
        assert_eq!(refusal(format!("merge into t using s on a{}", " when matched then delete".repeat(n))), Some(true));
        assert_eq!(refusal(format!("select '{}'", "x".repeat(MAX_LENGTH))), Some(true));
        assert_eq!(refusal(format!("select {}1{}", "(".repeat(900), ")".repeat(900))), None);
        assert_eq!(refusal(format!("select {}b", "a = 1 or ".repeat(10_000))), None);
        assert_eq!(refusal(format!("select 1{}", " union all select 1".repeat(2000))), None);
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(check).unwrap().join().unwrap();
}
