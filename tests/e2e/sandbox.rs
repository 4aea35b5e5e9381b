//! A folder with its own metastore and warehouse, to run `skep` in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// The working directory of its runs. It is removed when dropped.
pub struct Sandbox {
    path: PathBuf,
    _folder: TempDir,
}

/// What a finished run printed, and its exit code.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("skep-test-").unwrap();
        Self { path: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn warehouse(&self) -> PathBuf {
        self.path.join("home/warehouse")
    }

    /// Writes a file, making its folders.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path.join(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// `skep` with nothing of this machine's environment but `PATH`, as the user `tester`, in UTC.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skep"));
        command.current_dir(&self.path).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("SKEP_HOME", self.path.join("home")).env("HOME", self.path.join("user"));
        command.env("USER", "tester").env("TZ", "UTC");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command().args(arguments))
    }

    /// Gives a line to the shell, with `skep` on its path and `$EXAMPLES` for the folder of the examples. Both of its
    /// streams come as standard output.
    pub fn shell(&self, line: &str) -> Run {
        let skep = self.command();
        let mut shell = Command::new("sh");
        shell.env_clear().envs(skep.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.env("BUILT", Path::new(skep.get_program()).parent().unwrap());
        shell.env("EXAMPLES", std::path::absolute("examples").unwrap());
        Run::of(shell.current_dir(&self.path).arg("-c").arg(format!("exec 2>&1; PATH=$BUILT:$PATH; {line}")))
    }

    /// Runs statements that must succeed, and returns their rows.
    #[track_caller]
    pub fn sql(&self, statements: &str) -> String {
        let run = self.run(&["-S", "-e", statements]);
        assert_eq!(run.code, 0, "{statements}\n{}", run.stderr);
        run.stdout
    }

    /// Runs statements that must fail, and returns what is said about it.
    #[track_caller]
    pub fn error(&self, statements: &str) -> String {
        let run = self.run(&["-S", "-e", statements]);
        assert!(run.code != 0 && run.stderr.contains("FAILED: "), "{statements}\n{run:?}");
        run.stderr
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// Compares a file of the repository with what it should hold; with `UPDATE_GOLDEN` set, rewrites it.
/// Returns the difference, if one remains.
pub fn golden_difference(path: &Path, actual: &str) -> Option<String> {
    let recorded = std::fs::read_to_string(path).unwrap_or_default();
    if recorded == actual {
        return None;
    }
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(path, actual).unwrap();
        return None;
    }
    let diff = similar::TextDiff::from_lines(recorded.as_str(), actual);
    Some(diff.unified_diff().header(&path.display().to_string(), "actual (UPDATE_GOLDEN=1 records it)").to_string())
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(300), "not yet true: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
