//! The report that CI servers read.

use std::fmt::Write;

use super::{Failure, Outcome};
use crate::xml::escape;

pub fn junit(outcomes: &[Outcome]) -> String {
    let failed = outcomes.iter().filter(|outcome| !outcome.failures.is_empty()).count();
    let seconds: f64 = outcomes.iter().map(|outcome| outcome.time.as_secs_f64()).sum();
    let totals = format!(r#"tests="{}" failures="{failed}" errors="0" time="{seconds:.3}""#, outcomes.len());
    let mut xml = r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned();
    let _ = writeln!(xml, "\n<testsuites {totals}>\n  <testsuite name=\"skep\" {totals}>");
    for Outcome { path, time, failures, .. } in outcomes {
        let [file, folder, name] = [Some(path.as_os_str()), path.parent().map(AsRef::as_ref), path.file_name()]
            .map(|part| escape(&part.unwrap_or_default().to_string_lossy()));
        let time = time.as_secs_f64();
        let _ = write!(xml, r#"    <testcase classname="{folder}" name="{name}" file="{file}" time="{time:.3}">"#);
        if let Some(first) = failures.first() {
            let (message, details) = (escape(&first.finding.message), failures.iter().map(details).collect::<String>());
            let _ = write!(xml, r#"<failure message="{message}">{}</failure>"#, escape(&details));
        }
        xml += "</testcase>\n";
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

fn details(Failure { finding, difference }: &Failure) -> String {
    let notes: String = finding.notes.iter().map(|note| format!("{note}\n")).collect();
    format!("{}: {}\n{notes}{}", finding.place, finding.message, difference.as_deref().unwrap_or_default())
}
