//! Runs the examples of each page from top to bottom, in a warehouse of the page's own.
//!
//! `CONTRIBUTING.md` tells which blocks are run, and how. The working directory holds copies of `examples` and of the
//! files in `tests/manual`.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::sandbox::{Run, Sandbox};

struct Example {
    line: usize,
    language: String,
    text: String,
    shown: Option<String>,
}

#[test]
fn examples_run_and_print_what_is_shown() {
    let faults = Vec::from_iter(super::pages().iter().flat_map(|page| faults_of(page)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_wrong_example_is_noticed() {
    let page = "```sql\nselect 1;\n```\n```text\n2\n```\n\n```sql\nselec;\n```\n\n```sql\nselect 3;\n```\nso\n```text\n4\n```\n";
    let folder = Sandbox::new();
    let faults = faults_of(&folder.write("page.md", page));
    assert!(matches!(&faults[..], [a, b] if a.contains("page.md:1:") && b.contains("page.md:8:")), "{faults:?}");
}

fn faults_of(page: &Path) -> Vec<String> {
    let mut examples = examples_in(&std::fs::read_to_string(page).unwrap());
    examples
        .retain(|example| example.language.starts_with("sql") || example.language == "sh" && example.shown.is_some());
    // The README's commands build skep; `example.rs` checks what it shows.
    if examples.is_empty() || page.ends_with("README.md") {
        return Vec::new();
    }
    let sandbox = prepare(page);
    let faults = examples.iter().filter_map(|example| {
        let run = run(&sandbox, example);
        let right = run.code == 0 && example.shown.as_ref().is_none_or(|shown| *shown == run.stdout);
        (!right).then(|| format!("{}:{}: exit code {}, after\n{}", page.display(), example.line, run.code, run.stdout))
    });
    faults.collect()
}

fn examples_in(page: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    let mut previous_end = 0;
    let mut events = Parser::new(page).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else { continue };
        let text = String::from_iter(events.by_ref().map_while(|(event, _)| match event {
            Event::Text(part) => Some(part.into_string()),
            _ => None,
        }));
        match examples.last_mut() {
            Some(last) if &*language == "text" && page[previous_end..range.start].trim().is_empty() => {
                last.shown = Some(text);
            }
            _ => {
                let line = page[..range.start].matches('\n').count() + 1;
                examples.push(Example { line, language: language.into_string(), text, shown: None });
            }
        }
        previous_end = range.end;
    }
    examples
}

fn prepare(page: &Path) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut copy = std::process::Command::new("cp");
    assert!(copy.args(["-R", "examples", "tests/manual/."]).arg(sandbox.path()).status().unwrap().success());
    let mounts = format!("/data={0}/data,hdfs:///={0}/hdfs,s3a:///={0}/s3", sandbox.path().display());
    let site =
        format!("<configuration><property><name>skep.mounts</name><value>{mounts}</value></property></configuration>");
    sandbox.write("home/hive-site.xml", site);
    let tables = Path::new(page.file_name().unwrap()).with_extension("hql");
    if sandbox.path().join(&tables).exists() {
        sandbox.sql(&format!("source {}", tables.display()));
    }
    sandbox
}

fn run(sandbox: &Sandbox, example: &Example) -> Run {
    let (command, file) = match example.language.as_str() {
        "sql" => ("skep -S -f", "example.hql"),
        "sql test" => ("skep test", "examples/shop/warehouse/tests/example.test.hql"),
        _ => ("sh -e", "example.sh"),
    };
    sandbox.write(file, &example.text);
    sandbox.shell(&format!("{command} {file}"))
}
