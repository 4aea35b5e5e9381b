//! The command line: options, streams, exit codes and the commands that aren't SQL.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{Run, Sandbox};

#[test]
fn rows_go_to_standard_output_and_progress_to_standard_error() {
    let run = Sandbox::new().run(&["-e", "select 1, 'a'"]);
    assert_eq!((run.code, run.stdout.as_str()), (0, "1\ta\n"));
    let lines: Vec<&str> = run.stderr.lines().collect();
    assert!(lines[0].starts_with("Query ID = tester_"), "{run:?}");
    assert_eq!(lines[1..3], ["Total jobs = 1", "OK"]);
    assert!(lines[3].starts_with("Time taken: ") && lines[3].ends_with(" seconds, Fetched: 1 row(s)"), "{run:?}");
}

#[test]
fn exit_codes_are_hives() {
    let sandbox = Sandbox::new();
    let cases: &[(&[&str], i32)] = &[
        (&["--nope"], 1),
        (&["-e"], 1),
        (&["-H"], 2),
        (&["chek", "jobs"], 2),
        (&["stray", "-e", "select 1"], 0),
        (&["-e", "select 1", "-f", "x"], 2),
        (&["-f", "missing.hql"], 3),
        (&["-i", "missing.hql", "-e", "select 1"], 1),
        (&["-e", "selec 1"], 64),
        (&["-e", "select * from nope"], 17),
        (&["-e", "select nope"], 20),
        (&["-e", "select nope()"], 27),
        (&["--database", "nope", "-e", "select 1"], 88),
        (&["-e", "set env:X=1"], 1),
        (&["-e", "source missing.hql"], 1),
        (&["-e", "!false"], 1),
        (&["-e", "QUIT; selec"], 0),
        (&["-hiveconf", "hive.cli.errors.ignore=true", "-e", "selec"], 0),
    ];
    for (arguments, code) in cases {
        assert_eq!(sandbox.run(arguments).code, *code, "{arguments:?}");
    }
}

#[test]
fn the_manual_page_has_the_options_of_the_subcommands() {
    let page = Sandbox::new().run(&["man"]).stdout;
    assert!(["hivevar", ".SH SKEP CHECK", "Usage: skep check", "strict"].iter().all(|it| page.contains(it)), "{page}");
}

#[test]
fn an_error_shows_its_place_and_ends_the_script() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "report.hql",
        "select 1;\n-- it's; a comment\nselect 2; select amount,\n  amuont\nfrom (select 1 amount) t;\nselect 3;",
    );
    let run = sandbox.run(&["-S", "-f", "report.hql"]);
    assert_eq!(run.stdout, "1\n2\n");
    let lines: Vec<&str> = run.stderr.lines().collect();
    assert!(lines[0].starts_with("FAILED: SemanticException [Error 10004]: Line 2:2 Invalid table alias"), "{run:?}");
    assert_eq!(lines[1..4], ["  --> report.hql:4:3", "  4 |   amuont", "    |   ^^^^^^"]);
    assert!(lines.contains(&"  = did you mean 'amount'?"), "{run:?}");
}

#[test]
fn editors_leavings_are_harmless() {
    let sandbox = Sandbox::new();
    sandbox.write("dirty.hql", "\u{feff}set a=1;\r\n;; select\u{a0}${hiveconf:a} /* ; ' */ -- \"\r\n; -- the end");
    assert_eq!(sandbox.run(&["-S", "-f", "dirty.hql"]).stdout, "1\n");
}

#[test]
fn variables_come_from_the_options() {
    let arguments = ["-hivevar", "a=1", "-d", "a=2", "--define", "b=x=y", "--hiveconf=c=", "-S", "-e"];
    let run =
        Sandbox::new().run(&[&arguments[..], &["select '${a} ${hivevar:b} <${hiveconf:c}> ${env:USER}'"]].concat());
    assert_eq!(run.stdout, "1 x=y <> tester\n");
}

#[test]
fn init_files_replace_hiverc() {
    let sandbox = Sandbox::new();
    sandbox.write("user/.hiverc", "set from=hiverc;");
    sandbox.write("init.hql", "set from=init; select 0;");
    assert_eq!(sandbox.sql("set from"), "from=hiverc\n");
    let run = sandbox.run(&["-i", "init.hql", "-v", "-e", "set from"]);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("set from=init\nselect 0\n0\nset from\nfrom=init\n", ""));
}

#[test]
fn settings_are_layered_over_the_site_files() {
    let sandbox = Sandbox::new();
    let site = |a: &str, b: &str| {
        let property = |name, value| format!("<property><name>{name}</name><value>{value}</value></property>");
        format!("<configuration>{}{}</configuration>", property("a", a), property("b", b))
    };
    sandbox.write("conf/core-site.xml", site("core", "core"));
    sandbox.write("conf/hive-site.xml", site("${user.name}-${b}", "site"));
    let arguments = ["--hiveconf", "b=option", "-e", "set a; set b; set b=set; set b; reset; set b"];
    let run = Run::of(sandbox.command().env("HIVE_CONF_DIR", "conf").args(arguments));
    assert_eq!(run.stdout, "a=tester-site\nb=option\nb=set\nb=site\n");

    sandbox.write("home/hive-site.xml", "<configuration>");
    assert!(sandbox.error("select 1").contains("hive-site.xml"));
}

#[test]
fn secrets_are_never_shown() {
    let script = "set fs.s3a.secret.key=hunter22; set; set fs.s3a.secret.key; selec '${hiveconf:fs.s3a.secret.key}'";
    let run = Run::of(Sandbox::new().command().env("AWS_SESSION_TOKEN", "hunter22").args(["-v", "-e", script]));
    assert!(run.stdout.contains("env:USER=tester\n") && run.stderr.contains("selec '********'"), "{run:?}");
    assert!(!format!("{run:?}").contains("hunter22"), "{run:?}");
}

#[test]
fn standard_input_outlives_an_error() {
    let sandbox = Sandbox::new();
    let input = sandbox.write("input", "selec;\nset hive.cli.print.current.db=true;\nselect\n1; -- one\nselect 2");
    let run = Run::of(sandbox.command().arg("-S").stdin(File::open(input).unwrap()));
    let expected = "hive> selec;\nhive> set hive.cli.print.current.db=true;\nhive (default)> select\n              > 1; -- one\n1\n\
        hive (default)> select 2\n              > ";
    assert_eq!((run.code, run.stdout.as_str()), (0, expected));
    assert!(run.stderr.contains("FAILED: ParseException") && run.stderr.contains("no semicolon"), "{run:?}");
}

#[test]
fn source_shares_the_session_and_cannot_loop() {
    let sandbox = Sandbox::new();
    sandbox.write("inner.hql", "set hivevar:x=7");
    sandbox.write("loop.hql", "source loop.hql");
    assert_eq!(sandbox.sql("source inner.hql; select ${x}"), "7\n");
    assert!(sandbox.error("source loop.hql").contains("nests deeper than 64"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    let endless = "select repeat('x', 1000) from (select 1) t lateral view explode(split(space(5000), ' ')) v as s";
    let mut child =
        sandbox.command().args(["-S", "-e", endless]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()));
}

#[test]
fn a_signal_cancels_the_statement_and_the_rest_of_the_script() {
    let sandbox = Sandbox::new();
    // The shell says when it is running, and then waits for much longer than any test.
    sandbox.write("wait.sh", "echo running; exec sleep 3600");
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let mut child =
            sandbox.command().args(["-e", "!sh wait.sh; select 'after'"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().as_deref(), Some("running"));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!((lines.next(), child.wait().unwrap().code()), (None, Some(code)));
    }
}

#[test]
fn removed_files_come_back_from_the_trash() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("data/a.txt", "kept");
    sandbox.sql("dfs -rm -r data");
    assert!(!file.exists());
    let listing = sandbox.run(&["trash"]).stdout;
    let id = listing.split('\t').next().unwrap();
    assert_eq!(sandbox.run(&["trash", "restore", id]).code, 0);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "kept");
    assert_eq!(sandbox.run(&["trash", "restore", id]).code, 1);
}

#[test]
fn wide_statements_run_and_deep_ones_are_refused() {
    let sandbox = Sandbox::new();
    let each = |count, separator, item: fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(separator);
    let source = "(select explode(array(5, -1)) x) t";
    let script = [
        format!("select x from {source} where {}", each(10_000, " or ", |n| format!("x = {n}"))),
        format!("select x from {source} where x in ({})", each(10_000, ",", |n| n.to_string())),
        format!("select count(*) from (values {}) t", each(10_000, ",", |n| format!("({n})"))),
        format!("select count(*) from ({}) t", each(500, " union all ", |n| format!("select {n}"))),
        format!("select {}1{}", "(".repeat(900), ")".repeat(900)),
        format!("select 1{}", " + 1".repeat(1000)),
    ];
    sandbox.write("wide.hql", script.join(";\n"));
    let run = sandbox.run(&["-S", "-f", "wide.hql"]);
    assert_eq!(run.stdout, "5\n5\n10000\n500\n1\n", "{}", run.stderr);
    assert!(run.stderr.contains("nests deeper than the limit") && run.stderr.len() < 1000, "{}", run.stderr);
}

#[test]
fn each_correlated_subquery_adds_the_same_to_a_plan() {
    let sandbox = Sandbox::new();
    sandbox.sql("create table t as select explode(array(1, 2, 3)) x");
    let query = |count: usize| {
        let smaller = vec!["(select count(*) from t i where i.x < o.x)"; count];
        let larger = vec!["x < (select max(x) from t i where i.x > o.x)"; count];
        format!("select {} from t o where {} order by x", smaller.join(" + "), larger.join(" and "))
    };
    let operators = |count| sandbox.sql(&format!("explain logical {}", query(count))).lines().count();
    assert!(operators(8) <= 4 * operators(4), "{} and {}", operators(8), operators(4));
    assert_eq!(sandbox.sql(&query(16)), "0\n16\n");
}
