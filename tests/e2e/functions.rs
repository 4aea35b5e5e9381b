//! Each function's examples run as written, and make up the manual's reference.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use skep_functions::Help;

use crate::sandbox::{Sandbox, golden_difference};

const INTRODUCTION: &str = "\
# Functions

`SHOW FUNCTIONS` lists these, and `DESCRIBE FUNCTION EXTENDED name` shows one. A NULL argument gives NULL unless the
entry says otherwise, and aggregates skip NULLs. [Notes on functions](function-notes.md) covers regular expressions,
JSON paths, windows and the differences from Hive.

<!-- Generated from crates/functions: UPDATE_GOLDEN=1 cargo test --test e2e functions -->
";

fn all() -> Vec<Help> {
    skep_functions::names().into_iter().map(|name| skep_functions::help(name).unwrap()).collect()
}

#[test]
fn examples_print_what_they_say() {
    let examples: BTreeMap<_, _> =
        all().into_iter().flat_map(|help| help.examples).map(|e| (e.query, e.output)).collect();
    let script: String = examples.keys().map(|query| format!("{query};\nset end.of.example;\n")).collect();
    let sandbox = Sandbox::new();
    sandbox.write("examples.hql", script);
    let run = sandbox.run(&["-S", "--hiveconf", "hive.cli.errors.ignore=true", "-f", "examples.hql"]);
    let outputs: Vec<_> = run.stdout.split("end.of.example is undefined\n").collect();
    assert_eq!(outputs.len(), examples.len() + 1, "{}", run.stderr);

    let wrong = examples.iter().zip(outputs).filter(|((_, promised), printed)| format!("{promised}\n") != *printed);
    let wrong: String =
        wrong.map(|((query, promised), printed)| format!("{query}\n  {promised:?}\n  {printed:?}\n")).collect();
    assert!(wrong.is_empty(), "{wrong}{}", run.stderr);
}

#[test]
fn every_function_that_a_query_can_call_has_an_example() {
    let without: Vec<_> = all().iter().filter(|help| help.examples.is_empty()).map(|help| help.name).collect();
    assert_eq!(without, ["surrogate_key"]);
}

#[test]
fn the_reference_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for (family, functions) in skep_functions::families() {
        write!(page, "\n## {family}\n\n| Function | Gives | Example |\n|---|---|---|\n").unwrap();
        page.extend(functions.iter().map(row));
    }
    if let Some(difference) = golden_difference(Path::new("docs/functions.md"), &page) {
        panic!("{difference}");
    }
}

fn row(help: &Help) -> String {
    let (usage, meaning) = help
        .summary
        .split_at(help.summary.match_indices(" - ").nth(usize::from(help.summary.starts_with("a - "))).unwrap().0);
    let meaning = &meaning[" - ".len()..];
    let synonyms: String = help.synonyms.iter().map(|name| format!("<br>also `{name}`")).collect();
    let examples = help.examples.iter().map(|example| {
        let rows: Vec<_> = example.output.lines().map(|row| format!("`{}`", row.replace('\t', "` `"))).collect();
        format!("`{}` → {}", example.query.trim_start_matches("SELECT "), rows.join("; "))
    });
    let meaning = meaning.replace('*', "\\*").replace('<', "\\<").replace('_', "\\_");
    let cells = [format!("`{usage}`{synonyms}"), meaning, examples.collect::<Vec<_>>().join("<br>")];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}
