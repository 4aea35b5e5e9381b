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
    scripts: Scripts,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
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

pub fn run(Arguments { scripts, format, allow, strict }: Arguments) -> Result<(), Exit> {
    let (mut survey, config) = scripts.survey(false)?;
    survey.findings.retain(|finding| !allow.iter().any(|rule| rule == finding.rule.name));
    let tally = |severity| survey.findings.iter().filter(|finding| finding.rule.severity == severity).count();
    let (errors, warnings) = (tally(Severity::Error), tally(Severity::Warning));
    let (files, statements, unchecked, findings) =
        (survey.files, survey.statements, survey.unchecked, &survey.findings);
    match format {
        Format::Json => print(format_args!(
            "{:#}",
            json!({ "files": files, "statements": statements, "unchecked": unchecked, "findings": findings })
        ))?,
        Format::Text => {
            for finding in findings.iter().filter(|finding| finding.rule.severity != Severity::Need) {
                let label = format!("{}[{}]", finding.rule.severity.name(), finding.rule.name);
                print(visible(&describe(&label, finding, &config)) + "\n")?;
            }
            needs(findings).iter().try_for_each(|line| print(visible(line)))?;
            let skipped = if unchecked == 0 { String::new() } else { format!(", {unchecked} not checked") };
            let (size, found) =
                ([(statements, "statement"), (files, "file")], [(errors, "error"), (warnings, "warning")]);
            let [size, found] = [size, found].map(|counts| counts.map(|(number, noun)| count(number, noun)));
            print(format_args!("{}: {}{skipped}", size.join(" in "), found.join(", ")))?;
        }
    }
    if errors > 0 || (strict && warnings > 0) { Err(Exit::FAILURE) } else { Ok(()) }
}

/// Each thing that is needed, once, with the first place that needs it.
fn needs(findings: &[Finding]) -> Vec<String> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for Finding { rule, message, place, .. } in findings {
        if rule.severity == Severity::Need || *rule == Rule::UNSUPPORTED {
            places.entry((rule, message)).or_default().push(place);
        }
    }
    let lines = places.iter().map(|((_, message), places)| match places.len() - 1 {
        0 => format!("  {message} ({})", places[0]),
        more => format!("  {message} ({} and {more} more)", places[0]),
    });
    let heading = "To run on skep, the scripts still need:".to_owned();
    if places.is_empty() { Vec::new() } else { [heading].into_iter().chain(lines).chain([String::new()]).collect() }
}
