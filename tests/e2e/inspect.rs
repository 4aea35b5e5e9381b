//! Runs the transcripts under `tests/inspect`, each in a sandbox of its own.
//!
//! A line `==> name <==` starts a file to write. A line `$ command` is given to the shell, and below it stands what it
//! prints, then any exit code. `UPDATE_GOLDEN=1` records that.

use std::path::Path;

use crate::sandbox::{Sandbox, golden_difference};

#[test]
fn transcripts_are_as_recorded() {
    let paths = std::fs::read_dir("tests/inspect").unwrap().map(|entry| entry.unwrap().path());
    let files = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|extension| extension == "txt")));
    assert!(!files.is_empty());
    let differences = Vec::from_iter(files.iter().filter_map(|file| golden_difference(file, &record(file))));
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn record(file: &Path) -> String {
    let (sandbox, transcript) = (Sandbox::new(), std::fs::read_to_string(file).unwrap());
    let (mut lines, mut recorded) = (transcript.split_inclusive('\n').peekable(), String::new());
    while let Some(head) = lines.next() {
        let is_body = |line: &&str| !line.starts_with("==> ") && !line.starts_with("$ ");
        let body = String::from_iter(std::iter::from_fn(|| lines.next_if(is_body)));
        recorded += head;
        if let Some(command) = head.strip_prefix("$ ") {
            recorded += &(shell(&sandbox, command) + if lines.peek().is_some() { "\n" } else { "" });
        } else {
            sandbox
                .write(head.trim_start_matches("==> ").trim_end_matches(" <==\n"), body.trim_end().to_owned() + "\n");
            recorded += &body;
        }
    }
    recorded
}

fn shell(sandbox: &Sandbox, line: &str) -> String {
    let run = sandbox.shell(line);
    let output = run.stdout.replace(&*sandbox.path().to_string_lossy(), "${tmp}");
    if run.code == 0 { output } else { format!("{output}[exit code {}]\n", run.code) }
}
