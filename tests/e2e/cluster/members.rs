//! A scheduler and its executors, as processes that end with the test.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::sandbox::Sandbox;

/// It has a home of its own, so its executors see nothing of a driver's but the tables.
pub struct Cluster {
    pub scheduler: Member,
    pub executors: Vec<Member>,
    pub home: Sandbox,
}

pub struct Member {
    pub address: String,
    pub process: Child,
}

impl Cluster {
    pub fn start(executors: usize, cores: usize) -> Self {
        let home = Sandbox::new();
        let scheduler = Member::start(home.command().args(["scheduler", "--port", "0"]), "The scheduler listens on ");
        let executor = |_| {
            let arguments = ["executor", "--scheduler", &scheduler.address, "--cores", &cores.to_string()];
            Member::start(home.command().args(arguments), "The executor at ")
        };
        Self { executors: (0..executors).map(executor).collect(), scheduler, home }
    }

    pub fn certificates(&self) -> PathBuf {
        self.home.path().join("home/cluster")
    }

    /// The settings that send every job here.
    pub fn settings(&self) -> Vec<String> {
        vec![
            format!("skep.cluster={}", self.scheduler.address),
            format!("skep.cluster.certificates={}", self.certificates().display()),
            "skep.cluster.force=true".to_owned(),
        ]
    }

    /// The statements, with every job sent here and every table shared among the tasks.
    pub fn spreading(&self, statements: &str) -> String {
        let settings = self.settings().into_iter().chain(["skep.parallel.min.size=0".to_owned()]);
        settings.map(|setting| format!("SET {setting};\n")).collect::<String>() + statements
    }
}

impl Member {
    /// Waits for the line that has its address after `greeting`.
    fn start(command: &mut Command, greeting: &str) -> Self {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let mut member = Self { address: String::new(), process };
        let line = lines.next().unwrap_or_default();
        member.address = line.strip_prefix(greeting).and_then(|rest| rest.split(' ').next()).expect(&line).to_owned();
        std::thread::spawn(move || lines.for_each(drop));
        member
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.kill();
    }
}
