//! The shell with beeline's options.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::Signal;
use skep_server::Users;

use super::{ENDLESS, Served, signal};
use crate::launcher::{AIRFLOW_TASK, FROM_AIRFLOW, called};
use crate::sandbox::{Run, Sandbox};

const QUERY: &str = r#"SELECT 1 AS n, 'a,"b"' AS text, TIMESTAMP '2020-01-02 03:04:05' AS ts, sqrt(2.25) AS x
    UNION ALL SELECT 22, NULL, NULL, CAST('NaN' AS DOUBLE) ORDER BY n"#;

const FORMATS: [(&str, &str); 9] = [
    (
        "--outputformat=table",
        r#"+-----+--------+------------------------+------+
|  n  |  text  |           ts           |  x   |
+-----+--------+------------------------+------+
| 1   | a,"b"  | 2020-01-02 03:04:05.0  | 1.5  |
| 22  | NULL   | NULL                   | NaN  |
+-----+--------+------------------------+------+
"#,
    ),
    ("--outputformat csv2", "n,text,ts,x\n1,\"a,\"\"b\"\"\",2020-01-02 03:04:05.0,1.5\n22,NULL,NULL,NaN\n"),
    ("--outputformat=csv2 --quote=false --showHeader=false", "1,a,\"b\",2020-01-02 03:04:05.0,1.5\n22,NULL,NULL,NaN\n"),
    (
        "--outputFormat=tsv2 --showheader=false --color=true",
        "1\ta,\"b\"\t2020-01-02 03:04:05.0\t1.5\n22\tNULL\tNULL\tNaN\n",
    ),
    ("--outputformat=dsv --nullemptystring", "n|text|ts|x\n1|a,\"b\"|2020-01-02 03:04:05.0|1.5\n22|||NaN\n"),
    ("--outputformat=dsv --delimiterForDSV=;", "n;text;ts;x\n1;a,\"b\";2020-01-02 03:04:05.0;1.5\n22;NULL;NULL;NaN\n"),
    (
        "--outputformat=vertical",
        "n     1\ntext  a,\"b\"\nts    2020-01-02 03:04:05.0\nx     1.5\n\nn     22\ntext  NULL\nts    NULL\nx     NaN\n\n",
    ),
    (
        "--outputformat=json",
        r#"{"resultset":[
{"n":1,"text":"a,\"b\"","ts":"2020-01-02 03:04:05.0","x":1.5},
{"n":22,"text":null,"ts":null,"x":"NaN"}
]}
"#,
    ),
    (
        "--outputformat=jsonfile",
        r#"{"n":1,"text":"a,\"b\"","ts":"2020-01-02 03:04:05.0","x":1.5}
{"n":22,"text":null,"ts":null,"x":"NaN"}
"#,
    ),
];

impl Served {
    fn shell(&self, transport: usize) -> Command {
        let mut command = self.sandbox.command();
        command.args(["-u", &self.urls[transport], "-n", "admin", "-w", "home/admin.password"]);
        command
    }
}

#[test]
fn the_formats_are_the_same_with_and_without_a_server() {
    let served = Served::start(&[]);
    let script = format!("CREATE TEMPORARY TABLE t (n INT); INSERT INTO t VALUES (1); {QUERY}");
    for (options, expected) in FORMATS {
        for mut command in [served.sandbox.command(), served.shell(0)] {
            let run = Run::of(command.args(options.split(' ')).args(["--silent=true", "-e", &script]));
            assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (0, expected, ""), "{options}");
        }
    }
}

#[test]
fn a_script_stops_at_an_error_unless_it_is_forced() {
    let served = Served::start(&[]);
    served.sandbox.write("part.hql", "SELECT '${who}';");
    served.sandbox.write("job.hql", "set hivevar:next=part;\r\nsource ${next}.hql;\r\nSELECT absent;\r\nSELECT 2");
    let options = ["--outputformat=csv2", "--showHeader=false", "--hivevar", "who=me", "-f", "job.hql"];
    let run = Run::of(served.shell(1).args(options));
    assert_eq!((run.code, run.stdout.as_str()), (2, "me\n"));
    for words in
        ["INFO  : Query ID", "1 row selected", "Error: Error while compiling", "code=10004)\n  --> job.hql:3:1"]
    {
        assert!(run.stderr.contains(words), "{}", run.stderr);
    }
    let run = Run::of(served.shell(1).args(options).arg("--force=true"));
    assert_eq!((run.code, run.stdout.as_str()), (0, "me\n2\n"));
    assert_eq!(served.metric("sessions"), 0);
}

#[test]
fn under_the_name_beeline_it_takes_beelines_commands() {
    let served = Served::start(&["hive.server2.authentication=NONE"]);
    let script = format!(
        "!outputformat csv2\n!set showHeader false\nSELECT current_user();\n!connect {} ann x\nSELECT current_user();
        !sh echo it's here\n!connect {}absent ann x\nSELECT 'lost';\n!quit\nSELECT 'late';\n",
        served.urls[1], served.urls[0]
    );
    let file = served.sandbox.write("typed", script);
    let beeline = |options: &[&str]| {
        let input = std::fs::File::open(&file).unwrap();
        Run::of(served.sandbox.command().arg0("/usr/bin/beeline").args(options).stdin(input))
    };
    for run in [beeline(&[]), beeline(&["--force", "-f", "typed"])] {
        assert_eq!(run.stdout, "tester\nann\nit's here\n");
        assert!(run.stderr.contains("Error: No current connection"), "{}", run.stderr);
    }
    let run = beeline(&["-u", "jdbc:hive2://#n=2", "--outputformat=tsv2", "-e", "SELECT 1 a", "-e", "SELECT ${n} b"]);
    assert_eq!(run.stdout, "a\n1\nb\n2\n");
    assert_eq!(beeline(&["-e", "SELECT * FROM absent"]).code, 1);
}

#[test]
fn airflow_connects_as_a_user_who_is_no_admin() {
    let served = Served::start(&[]);
    Users::new(&served.sandbox.path().join("home")).set("ann", "-dashed").unwrap();
    served.sandbox.write("task", AIRFLOW_TASK);
    let url = format!("\"{}default\"", served.urls[0]);
    let run =
        Run::of(called(&served.sandbox, "beeline", &["-u", &url, "-n", "ann", "-p", "-dashed"]).args(FROM_AIRFLOW));
    assert!(run.code == 0 && run.stdout.contains("| shop  | 2    |"), "{run:?}");
}

#[test]
fn bad_options_are_named() {
    let sandbox = Sandbox::new();
    for (option, code, words) in [
        ("--outputformat=xml", 1, "Possible values: table, vertical"),
        ("--showHeader=maybe", 1, "showHeader takes true or false"),
        ("-nann", 1, "go with -u"),
        ("-ujdbc:mysql://;password=unguessable", 2, "Error: The URL doesn't start with jdbc:hive2://\n"),
    ] {
        let run = sandbox.run(&[option]);
        assert!(run.code == code && run.stderr.contains(words), "{run:?}");
    }
}

#[test]
fn ctrl_c_cancels_on_the_server() {
    let served = Served::with_numbers(&[]);
    let mut shell = served.shell(1).args(["-e", ENDLESS]).stderr(Stdio::null()).spawn().unwrap();
    served.await_metric("statements_running", 1);
    signal(&shell, Signal::INT);
    assert_eq!(shell.wait().unwrap().code(), Some(130));
    served.await_metric("statements_stopped_total", 1);
}
