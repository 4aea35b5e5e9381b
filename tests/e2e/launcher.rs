//! Under the names `hive` and `beeline`, with what shell scripts and Airflow pass to those.

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::sandbox::{Run, Sandbox};

/// What the `HiveCliHook` of Airflow's Hive provider 9.7 puts after the command and its connection.
#[rustfmt::skip]
pub const FROM_AIRFLOW: &[&str] = &[
    "--hivevar", "n=2",
    "-hiveconf", "airflow.ctx.dag_id=shop",
    "-hiveconf", "airflow.ctx.logical_date=",
    "-hiveconf", "mapreduce.job.queuename=etl",
    "-hiveconf", "mapred.job.queue.name=etl",
    "-hiveconf", "tez.queue.name=etl",
    "-hiveconf", "mapreduce.job.priority=HIGH",
    "-hiveconf", "mapred.job.name=Airflow HiveOperator task for host.shop.load.2024-01-01T00:00:00+00:00",
    "-f", "task",
];
pub const AIRFLOW_TASK: &str = "USE default;\nselect '${hiveconf:airflow.ctx.dag_id}', ${n}\n";

pub fn called(sandbox: &Sandbox, name: &str, arguments: &[&str]) -> Command {
    let mut command = sandbox.command();
    command.arg0(format!("/opt/bin/{name}")).args(arguments);
    command
}

#[test]
fn airflow_gets_rows_and_exit_codes() {
    let sandbox = Sandbox::new();
    let hive = |task: &str| {
        sandbox.write("task", task);
        Run::of(&mut called(&sandbox, "hive", FROM_AIRFLOW))
    };
    let run = hive(AIRFLOW_TASK);
    assert_eq!((run.code, run.stdout.as_str()), (0, "shop\t2\n"));
    assert!(run.stderr.starts_with("OK\n") && !run.stderr.contains("Warning"), "{run:?}");

    // The hook's `load_file`, and its `test_hql`.
    sandbox.write("rows", "1,a\n");
    let create = "USE default;\nDROP TABLE IF EXISTS t;\nCREATE TABLE IF NOT EXISTS t (\n`id` INT,\n    `s` STRING)\n\
        PARTITIONED BY (ds STRING)\nROW FORMAT DELIMITED\nFIELDS TERMINATED BY ','\nSTORED AS textfile\n;\n";
    let load = "USE default;\nLOAD DATA LOCAL INPATH 'rows' OVERWRITE INTO TABLE t PARTITION (ds='2024-01-01');\n\n";
    assert_eq!([create, load].map(|task| hive(task).code), [0, 0]);
    assert_eq!(sandbox.sql("select * from t"), "1\ta\t2024-01-01\n");
    assert_eq!(hive("USE default;\n; explain insert into t select nope\n").code, 20);
}

#[test]
fn the_launchers_options_choose_a_service() {
    const VERSION: &str = concat!("Hive 4.0.1\nskep ", env!("CARGO_PKG_VERSION"), "\n");
    const TABLE: &str = "+----+\n| a  |\n+----+\n| 1  |\n+----+\n";
    let sandbox = Sandbox::new();
    let cases: &[(&str, &[&str], i32, &str)] = &[
        ("hive", &["--version"], 0, VERSION),
        ("beeline", &["--version"], 0, VERSION),
        ("skep", &["--service", "version"], 0, VERSION),
        ("skep", &["--version"], 0, concat!("skep ", env!("CARGO_PKG_VERSION"), "\n")),
        ("hive", &["--service", "cli", "--skiphbasecp", "--auxpath", "a.jar", "-e", "select 1 a"], 0, "1\n"),
        ("hive", &["-e", "select 1 a", "--service", "beeline"], 0, TABLE),
        ("hive", &["--service", "metastore"], 7, ""),
        ("hive", &["--orcfiledump", "file.orc"], 7, ""),
        ("hive", &["--service"], 1, ""),
        ("hive", &["--config", "absent", "-e", "select 1"], 1, ""),
        ("hive", &["-e", "\"select 1\""], 0, "1\n"),
        ("hive", &["-d", "a", "1", "-hiveconf", "b", "-e", "select ${a}, ${hiveconf:b}"], 0, "1\ttrue\n"),
        ("beeline", &["-d", "org.apache.hive.jdbc.HiveDriver", "--autoCommit=true", "-e", "select 1 a"], 0, TABLE),
        (
            "beeline",
            &["--outputformat=csv", "-e", "select 1 a, null b", "select 2 c"],
            0,
            "'a','b'\n'1','NULL'\n'c'\n'2'\n",
        ),
        ("beeline", &["--force", "-e", "selec; select 1 a"], 0, TABLE),
        ("beeline", &["--force", "-e", "select 1 a; selec"], 1, TABLE),
    ];
    for (name, arguments, code, printed) in cases {
        let run = Run::of(&mut called(&sandbox, name, arguments));
        assert_eq!((run.code, run.stdout.as_str()), (*code, *printed), "{name} {arguments:?}\n{}", run.stderr);
    }
    for (name, option) in [("hive", "--help"), ("beeline", "-h")] {
        let run = Run::of(&mut called(&sandbox, name, &[option]));
        assert!(run.code == 0 && run.stdout.contains("--hivevar"), "{run:?}");
    }
}

#[test]
fn the_environment_gives_options_and_the_folder_of_the_settings() {
    let sandbox = Sandbox::new();
    for folder in ["hive/conf", "other"] {
        sandbox.write(&format!("{folder}/.hiverc"), format!("set rc={folder};"));
        sandbox.write(&format!("{folder}/hive-site.xml"), format!("<c><property name='site' value='{folder}'/></c>"));
    }
    let hive = |options: &[&str]| {
        let mut command = called(&sandbox, "hive", options);
        command.env("HIVE_HOME", "hive").env("HIVE_OPTS", " -hiveconf a=1  --hiveconf b=1");
        Run::of(command.args(["-hiveconf", "b=2", "-e", "set rc; set site; set a; set b"])).stdout
    };
    assert_eq!(hive(&[]), "rc=hive/conf\nsite=hive/conf\na=1\nb=2\n");
    assert_eq!(hive(&["--config", "other"]), "rc=other\nsite=other\na=1\nb=2\n");
}

#[test]
fn beeline_finds_its_url_in_its_site_file() {
    let sandbox = Sandbox::new();
    let urls = [("default", "usual"), ("usual", "jdbc:hive2://#n=1"), ("other", "jdbc:hive2://#n=2")];
    let urls = urls.map(|(name, url)| format!("<property name='beeline.hs2.jdbc.url.{name}' value='{url}'/>"));
    sandbox.write("user/.beeline/beeline-site.xml", format!("<configuration>{}</configuration>", urls.concat()));
    let beeline = |options: &[&str]| {
        // The last statement of a pipe needs no semicolon.
        let input = std::fs::File::open(sandbox.write("input", "select ${n} n")).unwrap();
        let run = Run::of(called(&sandbox, "beeline", options).arg("--outputformat=csv2").stdin(input));
        (run.code, run.stdout)
    };
    assert_eq!(beeline(&[]), (0, "n\n1\n".into()));
    assert_eq!(beeline(&["-c", "other"]), (0, "n\n2\n".into()));
    assert_eq!(beeline(&["-c", "absent"]), (1, String::new()));
}
