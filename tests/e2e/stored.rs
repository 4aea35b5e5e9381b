//! Home folders that released versions wrote. Each is opened as a copy, in another place than it was written.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::sandbox::{Run, Sandbox, golden_difference};

const VERSION_0_1: &str = "tests/stored/0.1";

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|it| if it.is_dir() { files_in(&it) } else { [(it.clone(), std::fs::read(it).unwrap())].into() })
        .collect()
}

fn copy_of(home: &Path) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in files_in(home) {
        let copy = sandbox.write(&format!("home/{}", path.strip_prefix(home).unwrap().display()), bytes);
        // The file of the users must be private, which Git doesn't record.
        std::fs::set_permissions(copy, PermissionsExt::from_mode(0o600)).unwrap();
    }
    sandbox
}

fn kept_home() -> Sandbox {
    copy_of(&Path::new(VERSION_0_1).join("home"))
}

/// Runs a script beside the kept home, which must print what is recorded there.
#[track_caller]
fn check(sandbox: &Sandbox, name: &str) {
    let script = std::path::absolute(Path::new(VERSION_0_1).join(name)).unwrap();
    let run = Run::of(sandbox.command().args(["-S", "-f"]).arg(script.with_extension("hql")));
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    let output = run.stdout.replace(&*sandbox.path().to_string_lossy(), "${tmp}");
    if let Some(difference) = golden_difference(&script.with_extension("out"), &output) {
        panic!("{difference}");
    }
}

/// The id and the former place of each item.
fn trash(sandbox: &Sandbox) -> Vec<(String, String)> {
    let item = |line: &str| (line.split('\t').next().unwrap().into(), line.rsplit('\t').next().unwrap().into());
    sandbox.run(&["trash"]).stdout.lines().map(item).collect()
}

#[test]
fn all_that_version_0_1_stored_is_read_and_written_on() {
    let sandbox = kept_home();
    check(&sandbox, "read");
    for row in ["(9, NULL, 'SE', 1)", "(9, 'unborn', 'SE', -1)"] {
        assert!(sandbox.error(&format!("INSERT INTO shop.customers VALUES {row}")).contains("constraint"));
    }
    let [(id, _)] = &trash(&sandbox)[..] else { panic!("expected one item") };
    assert_eq!(sandbox.run(&["trash", "restore", id]).code, 0);
    check(&sandbox, "write");
    assert!(sandbox.sql("EXPLAIN SELECT year, sum(amount) FROM shop.orders GROUP BY year").contains("shop.yearly"));
}

#[test]
fn the_users_of_version_0_1_log_in_under_their_rules() {
    let sandbox = kept_home();
    let mut command = sandbox.command();
    command.args([
        "serve",
        "--hiveconf",
        "hive.server2.thrift.port=0",
        "--hiveconf",
        "hive.server2.thrift.http.port=0",
    ]);
    let mut server = command.env("SKEP_LOG", "error").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let url = lines.find_map(|line| line.strip_prefix("Listening on ").map(String::from)).unwrap();
    let ask = |password, query| {
        sandbox.run(&["-u", &url, "-n", "analyst", "-p", password, "--outputformat=csv2", "-e", query])
    };
    let runs = [
        ask("open-sesame", "SELECT name FROM shop.customers"),
        ask("open-sesame", "SELECT * FROM shop.orders"),
        ask("wrong", "SELECT 1"),
    ];
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(runs[0].stdout, "name\nfirst\n", "{runs:?}");
    assert!(runs[1].code != 0 && runs[2].code != 0, "{runs:?}");
}

#[test]
fn a_copy_of_a_home_leaves_the_original_alone() {
    let original = kept_home();
    original.sql("CREATE TABLE newer AS SELECT 1 AS n; INSERT OVERWRITE TABLE newer SELECT 2");
    let before = files_in(original.path());

    let copy = copy_of(&original.path().join("home"));
    check(&copy, "read");
    assert_eq!(trash(&copy).last().unwrap().1, format!("file:{}/newer", copy.warehouse().display()));
    assert_eq!(copy.sql("SELECT * FROM newer"), "2\n");
    copy.sql("DELETE FROM shop.orders; INSERT OVERWRITE TABLE newer SELECT 3; DROP DATABASE shop CASCADE");
    assert_eq!(copy.run(&["trash", "empty"]).code, 0);
    assert!(files_in(original.path()) == before, "the original has changed");
}
