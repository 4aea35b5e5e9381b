//! Runs the files under `tests/scripts`, each in a session of its own.
//!
//! A file is a list of cases: statements, a line `----`, what they print, a blank line. An error prints its `FAILED:`
//! line and doesn't stop the file. An empty line of output is recorded as `(empty)`, and the sandbox's path as
//! `${tmp}`. Statements can use `${tmp}`, `${warehouse}` and `${data}`, which is `tests/data`.
//!
//! `SCRIPTS=text` runs only the files whose path holds the text, and `UPDATE_GOLDEN=1` records what they print.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::cluster::Cluster;
use crate::sandbox::{Sandbox, golden_difference};

const END_OF_CASE: &str = "end.of.case";

#[test]
fn scripts_print_what_is_recorded() {
    check_each(|file| golden_difference(file, &record(file, &[]).join("\n")));
}

/// Every function, operator and kind of write travels to an executor in one of these. Plans look different there.
#[test]
fn a_cluster_prints_the_same() {
    let cluster = Cluster::start(2, 1);
    check_each(|file| {
        let chosen = ["access/leaks.hql", "execution", "functions", "queries", "transactions", "types"];
        chosen.iter().find(|path| file.starts_with(Path::new("tests/scripts").join(path)))?;
        let recorded = std::fs::read_to_string(file).unwrap();
        let mut cases = record(file, &cluster.settings());
        // A job that fails there has shown none of its rows.
        let fails_alike = |case: &str| {
            case.split_once("----\n").is_some_and(|(_, out)| out.starts_with("FAILED") && recorded.contains(out))
        };
        cases
            .retain(|case| !recorded.contains(case) && !fails_alike(case) && !case.to_lowercase().contains("explain "));
        (!cases.is_empty()).then(|| format!("{} gives instead:\n{}", file.display(), cases.join("\n")))
    });
}

fn check_each(difference: impl Fn(&Path) -> Option<String> + Sync) {
    let filter = std::env::var("SCRIPTS").unwrap_or_default();
    let mut files = scripts_in(Path::new("tests/scripts"));
    files.retain(|file| file.to_string_lossy().contains(&filter));
    assert!(!files.is_empty(), "no script matches '{filter}'");
    let queue = Mutex::new(files);
    let next = || queue.lock().unwrap().pop();
    let work = || Vec::from_iter(std::iter::from_fn(next).filter_map(|file| difference(&file)));
    let differences: Vec<String> = std::thread::scope(|scope| {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(differences.is_empty(), "{} script(s) differ:\n{}", differences.len(), differences.join("\n"));
}

fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { scripts_in(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "hql")).collect()
}

/// The file's cases, with the output of this run.
fn record(file: &Path, settings: &[String]) -> Vec<String> {
    let cases = statements_of(&std::fs::read_to_string(file).unwrap());
    let output = run(&cases, settings);
    let marker = format!("{END_OF_CASE} is undefined\n");
    let outputs: Vec<&str> = output.split(&marker).collect();
    assert!(outputs.len() > cases.len(), "{} stopped early:\n{}", file.display(), outputs[outputs.len() - 1]);
    let recorded = cases.iter().zip(outputs).map(|(statements, output)| format!("{statements}----\n{}", tidy(output)));
    recorded.collect()
}

/// The text before each `----`.
fn statements_of(script: &str) -> Vec<String> {
    let mut cases = Vec::new();
    let mut lines = script.split_inclusive('\n').peekable();
    while lines.peek().is_some() {
        let text = lines.by_ref().skip_while(|line| *line == "\n").take_while(|line| line.trim_end() != "----");
        cases.extend(Some(text.collect::<String>()).filter(|text| !text.is_empty()));
        lines.find(|line| *line == "\n");
    }
    cases
}

/// Standard output and standard error, in the order they were written.
fn run(cases: &[String], settings: &[String]) -> String {
    let sandbox = Sandbox::new();
    let script = cases.iter().map(|case| format!("set hive.cli.errors.ignore=true;\n{case};\nset {END_OF_CASE};\n"));
    let script = sandbox.write("home/script.hql", script.collect::<String>());
    let log = sandbox.write("home/output", "");
    let data = std::path::absolute("tests/data").unwrap();
    let folders = [("warehouse", sandbox.warehouse()), ("tmp", sandbox.path().to_owned()), ("data", data)];
    let mut command = sandbox.command();
    command.args(settings.iter().flat_map(|setting| ["--hiveconf", setting]));
    for (name, folder) in &folders {
        command.arg("--hivevar").arg(format!("{name}={}", folder.display()));
    }
    let out = File::options().append(true).open(&log).unwrap();
    command.args(["-S", "-f"]).arg(script).stderr(out.try_clone().unwrap()).stdout(out).status().unwrap();
    let output = String::from_utf8_lossy(&std::fs::read(log).unwrap()).into_owned();
    folders
        .iter()
        .fold(output, |text, (name, folder)| text.replace(&*folder.to_string_lossy(), &format!("${{{name}}}")))
}

/// Drops what follows an error's first line, which names places in the generated script.
fn tidy(output: &str) -> String {
    let mut in_error = false;
    let kept = output.split_terminator('\n').filter(|line| {
        let mark = line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
        let detail = in_error && line.starts_with("  ") && ["--> ", "| ", "= "].iter().any(|m| mark.starts_with(m));
        in_error |= line.starts_with("FAILED: ");
        !detail
    });
    kept.map(|line| format!("{}\n", if line.is_empty() { "(empty)" } else { line })).collect()
}
