//! `skep check`

use std::collections::BTreeMap;

use clap::builder::PossibleValuesParser;
use serde_json::json;
use skep_inspect::{Finding, Rule, Severity};

use super::{Scripts, count, describe, visible};
use crate::console::print;
use crate::failure::Exit;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scripts: Scripts<Format>,
    /// Leave out these findings
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = optional_rules())]
    allow: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

fn optional_rules() -> PossibleValuesParser {
    Rule::ALL.iter().filter(|rule| **rule != Rule::INVALID).map(|rule| rule.name).into()
}

pub fn run(Arguments { scripts, allow, strict }: Arguments) -> Result<(), Exit> {
    let (mut survey, config) = scripts.survey(false)?;
    survey.findings.retain(|finding| !allow.iter().any(|rule| rule == finding.rule.name));
    let tally = |severity| survey.findings.iter().filter(|finding| finding.rule.severity == severity).count();
    let [errors, warnings, unchecked] = [Severity::Error, Severity::Warning, Severity::Note].map(tally);
    let (files, statements, findings) = (survey.files, survey.statements, &survey.findings);
    match scripts.format {
        Format::Json => print(format_args!(
            "{:#}",
            json!({ "files": files, "statements": statements, "unchecked": unchecked, "findings": findings })
        ))?,
        Format::Text => {
            for finding in findings.iter().filter(|finding| finding.rule.severity <= Severity::Warning) {
                let label = format!("{}[{}]", finding.rule.severity.name(), finding.rule.name);
                print(visible(&describe(&label, finding, &config)) + "\n")?;
            }
            let is_needed = |rule: Rule| rule.severity == Severity::Need || rule == Rule::UNSUPPORTED;
            list("To run on skep, the scripts still need:", findings, is_needed)?;
            list("Not checked in full:", findings, |rule| rule == Rule::UNCHECKED)?;
            let skipped = if unchecked == 0 { String::new() } else { format!(", {unchecked} not checked") };
            let (size, found) =
                ([(statements, "statement"), (files, "file")], [(errors, "error"), (warnings, "warning")]);
            let [size, found] = [size, found].map(|counts| counts.map(|(number, noun)| count(number, noun)));
            print(format_args!("{}: {}{skipped}", size.join(" in "), found.join(", ")))?;
        }
    }
    if errors > 0 || (strict && warnings > 0) { Err(Exit::FAILURE) } else { Ok(()) }
}

/// Each message of these rules once, with the first of its places.
fn list(heading: &str, findings: &[Finding], is_listed: impl Fn(Rule) -> bool) -> Result<(), Exit> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for Finding { rule, message, place, .. } in findings.iter().filter(|finding| is_listed(finding.rule)) {
        places.entry((rule, message)).or_default().push(place);
    }
    let lines = places.iter().map(|((_, message), places)| match places.len() - 1 {
        0 => format!("  {message} ({})\n", places[0]),
        more => format!("  {message} ({} and {more} more)\n", places[0]),
    });
    if places.is_empty() { Ok(()) } else { print(visible(&format!("{heading}\n{}", String::from_iter(lines)))) }
}
