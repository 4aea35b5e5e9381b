//! Random queries must give the same rows however they are run. `QUERIES` sets their number for each type,
//! and `SEED` the seed.

mod domain;
mod queries;

use std::path::PathBuf;
use std::process::Command;

use self::domain::{Domain, INTEGERS};
use crate::cluster::Cluster;
use crate::sandbox::{Run, Sandbox};

#[test]
fn optimizing_and_threads_change_no_answer() {
    for domain in &domain::ALL {
        let trial = Trial::new(30, domain);
        let optimized = trial.skep(&["skep.threads=1"]);
        trial.compare(&optimized, &trial.skep(&["skep.threads=1", "skep.optimize=false"]));
        trial.compare(&optimized, &trial.skep(&["skep.threads=3", "skep.parallel.min.size=0", "skep.split.size=16"]));
    }
}

#[test]
fn a_cluster_changes_no_answer() {
    let (trial, cluster) = (Trial::new(30, &INTEGERS), Cluster::start(2, 2));
    let (here, settings) = (trial.skep(&[]), cluster.settings());
    for variant in ["skep.cluster.task.size=100", "skep.cluster.broadcast.size=0"] {
        let spread = ["skep.parallel.min.size=0", variant];
        trial.compare(&here, &trial.skep(&Vec::from_iter(settings.iter().map(String::as_str).chain(spread))));
    }
}

#[test]
#[ignore = "needs a python3 that has duckdb"]
fn duckdb_gives_the_same_answers() {
    let trial = Trial::new(2000, &INTEGERS);
    let mut duckdb = Command::new("python3");
    duckdb.arg("tests/e2e/generated/duckdb_rows.py").arg(&trial.script);
    trial.compare(&trial.skep(&[]), &answers(Run::of(&mut duckdb)));
}

struct Trial {
    queries: Vec<String>,
    script: PathBuf,
    _folder: Sandbox,
}

impl Trial {
    fn new(queries: u64, domain: &'static Domain) -> Self {
        let number = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
        let mut generator = queries::Generator::new(number("SEED", 1), domain);
        let tables = generator.tables();
        let queries: Vec<_> = (0..number("QUERIES", queries)).map(|_| generator.statement()).collect();
        let statements: String = queries.iter().map(|query| format!("set next.query;\n{query};\n")).collect();
        let folder = Sandbox::new();
        Self { queries, script: folder.write("queries.hql", tables + &statements), _folder: folder }
    }

    fn skep(&self, settings: &[&str]) -> Vec<Vec<String>> {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command();
        command.args(settings.iter().flat_map(|setting| ["--hiveconf", setting])).args(["-S", "-f"]).arg(&self.script);
        answers(Run::of(&mut command))
    }

    fn compare(&self, ours: &[Vec<String>], others: &[Vec<String>]) {
        assert_eq!((ours.len(), others.len()), (self.queries.len(), self.queries.len()));
        let answered =
            self.queries.iter().zip(ours.iter().zip(others)).filter(|(_, (_, other))| **other != ["refused"]);
        let (same, mut different): (Vec<_>, Vec<_>) = answered.partition(|(_, (one, other))| one == other);
        different.sort_by_key(|(query, _)| query.len());
        let shortest = different.iter().take(5).map(|(query, (one, other))| format!("{query}\n{one:?}\n{other:?}\n\n"));
        println!("{} queries agree", same.len());
        assert!(different.is_empty(), "{} queries differ:\n{}", different.len(), shortest.collect::<String>());
        assert!(same.iter().filter(|(_, (rows, _))| !rows.is_empty()).count() > self.queries.len() / 3);
    }
}

/// The sorted rows of each query.
fn answers(run: Run) -> Vec<Vec<String>> {
    assert_eq!(run.code, 0, "{}", run.stderr);
    let sorted = |rows: &str| {
        let mut rows: Vec<_> = rows.lines().map(str::to_owned).collect();
        rows.sort();
        rows
    };
    run.stdout.split("next.query is undefined\n").skip(1).map(sorted).collect()
}
