//! EXPLAIN FORMATTED: the plans as JSON, under Hive's two headings.

use std::iter::Peekable;
use std::str::Lines;

use serde_json::{Value, json};

/// Each plan has its heading, and an operator on each line with its inputs indented below it.
pub(super) fn json(plans: &[(Option<String>, String)]) -> String {
    let (mut dependencies, mut stages) = (json!({}), json!({}));
    for (number, (heading, plan)) in (1..).zip(plans) {
        let stage = format!("Stage-{number}");
        dependencies[&stage] = json!({ "ROOT STAGE": "TRUE" });
        let operators = operators(&mut plan.lines().peekable(), 0);
        stages[&stage] = json!({ "step": heading.as_deref().unwrap_or("Fetch"), "operators": operators });
    }
    json!({ "STAGE DEPENDENCIES": dependencies, "STAGE PLANS": stages }).to_string()
}

/// Takes the lines that are indented by at least `least`.
fn operators(lines: &mut Peekable<Lines>, least: usize) -> Vec<Value> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut found = Vec::new();
    while let Some(line) = lines.next_if(|line| indent(line) >= least) {
        let (name, details) = line.trim().split_once([':', ' ']).unwrap_or((line.trim(), ""));
        let mut operator = json!({ "name": name, "details": details.trim() });
        operator["inputs"] = operators(lines, indent(line) + 1).into();
        found.push(operator);
    }
    found
}
