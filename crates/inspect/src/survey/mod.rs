//! Dry runs of a set of scripts, each with the DDL of all the others.
//!
//! Nobody says in what order the scripts run. So each is compiled against what the others defined in the round before,
//! and again whenever that changes.

mod stand_in;
mod walk;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use skep_base::{Result, Span};
use skep_driver::Config;
use skep_driver::dry_run::{Estate, ScriptId};
use tokio::runtime::Handle;

use crate::lineage::Graph;
use crate::traced::Traced;
use crate::{Finding, Rule, SourceFile, files, parallel, shell};
use walk::Visit;

pub struct Options {
    pub config: Config,
    pub use_metastore: bool,
    /// The database that each script starts in.
    pub database: Option<String>,
    pub wants_lineage: bool,
    pub threads: usize,
}

#[derive(Default)]
pub struct Survey {
    pub files: usize,
    pub statements: usize,
    /// The statements that could not be compiled to their end, so that their lineage is missing.
    pub uncompiled: usize,
    /// In the order of their files and lines.
    pub findings: Vec<Finding>,
    pub lineage: Graph,
}

/// What one session is asked to do.
struct Script {
    id: ScriptId,
    file: Arc<SourceFile>,
    steps: Vec<Step>,
}

pub(crate) enum Step {
    /// A namespace, and `name=value`.
    Set(&'static str, Traced),
    Use(Traced),
    File(Traced),
    Statements(Traced),
    /// The whole of the script's own file.
    Itself,
    /// Statements that only a run of the shell could tell.
    Unknown(Span),
}

pub fn survey(paths: &[PathBuf], options: &Options, runtime: &Handle) -> Result<Survey> {
    let paths = files::scripts_in(paths)?;
    let mut survey = Survey { files: paths.len(), ..Survey::default() };
    let mut scripts = Vec::new();
    for (number, path) in paths.iter().enumerate() {
        let file = SourceFile::read(path)?;
        let calls = if file.is_shell() { shell::calls(&file, &options.config) } else { Ok(vec![vec![Step::Itself]]) };
        let calls = calls.unwrap_or_else(|error| {
            let place = file.at(error.span().unwrap_or_default());
            let error = error.note("so no HiveQL in this shell script is read");
            survey.findings.push(Finding::new(Rule::UNREAD, &error, place, &options.config));
            Vec::new()
        });
        let script = |(part, steps)| Script { id: ScriptId { file: number, part }, file: file.clone(), steps };
        scripts.extend(calls.into_iter().enumerate().map(script));
    }

    let (mut statements, mut uncompiled) = (HashSet::new(), HashSet::new());
    for visit in settle(&scripts, options, runtime)? {
        statements.extend(visit.statements);
        uncompiled.extend(visit.uncompiled);
        survey.findings.extend(visit.findings);
        survey.lineage.merge(visit.lineage);
    }
    survey.lineage.prefer_scripts();
    let key = |it: &Finding| (it.place.file.identity.clone(), it.place.span.start, it.rule, it.message.clone());
    survey.findings.sort_by_cached_key(key);
    survey.findings.dedup_by_key(|finding| key(finding));
    Ok(Survey { statements: statements.len(), uncompiled: uncompiled.len(), ..survey })
}

fn settle(scripts: &[Script], options: &Options, runtime: &Handle) -> Result<Vec<Visit>> {
    let base =
        Arc::new(if options.use_metastore { Estate::over_metastore(&options.config)? } else { Estate::default() });
    let visit_all = |scripts: &[&Script], estate: &Arc<Estate>| {
        parallel::map(scripts, options.threads, runtime, |script| walk::visit(script, estate, options, runtime))
    };
    let scripts = Vec::from_iter(scripts);
    let first = visit_all(&scripts, &base)?;
    let (scripts, mut visits) = without_included(scripts, first);
    // Each round settles at least one more script, unless some define each other's tables in a circle.
    for _ in 0..=scripts.len() {
        let estate = Arc::new(base.with(scripts.iter().zip(&visits).map(|(it, visit)| (it.id, &visit.definitions))));
        let is_stale = |index: &usize| estate.outdates(scripts[*index].id, &visits[*index].definitions);
        let stale: Vec<usize> = (0..scripts.len()).filter(is_stale).collect();
        if stale.is_empty() {
            break;
        }
        let again = visit_all(&Vec::from_iter(stale.iter().map(|&index| scripts[index])), &estate)?;
        stale.into_iter().zip(again).for_each(|(index, visit)| visits[index] = visit);
    }
    Ok(visits)
}

/// A file that another script runs is checked only there, where it has its variables and its database.
fn without_included(scripts: Vec<&Script>, visits: Vec<Visit>) -> (Vec<&Script>, Vec<Visit>) {
    let mut included = HashSet::new();
    for (script, visit) in scripts.iter().zip(&visits) {
        if !included.contains(&script.file.identity) {
            included.extend(visit.included.iter().filter(|file| **file != script.file.identity).cloned());
        }
    }
    scripts.into_iter().zip(visits).filter(|(script, _)| !included.contains(&script.file.identity)).unzip()
}
