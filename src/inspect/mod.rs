//! `skep check`, `skep lineage` and `skep test`: what they have in common.

pub mod check;
pub mod lineage;
pub mod test;

use std::path::PathBuf;

use clap::ValueEnum;
use skep_driver::Config;
use skep_inspect::Finding;
use skep_inspect::survey::{self, Survey};

use crate::config::{self, Pair};
use crate::failure::{Exit, excerpt};
use crate::runtime::{threads, with_runtime};

/// Hive's ways to give a script its values.
#[derive(clap::Args)]
struct Values {
    /// Set a variable
    #[arg(short = 'd', long, visible_alias = "define", value_name = "NAME=VALUE", value_parser = pair)]
    hivevar: Vec<Pair>,
    /// Set a setting
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    hiveconf: Vec<Pair>,
}

/// The scripts to look at, and the form of the report.
#[derive(clap::Args)]
struct Scripts<Format: ValueEnum + Send + Sync + 'static> {
    /// HiveQL files, shell scripts, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Know only the tables that the scripts create
    #[arg(long)]
    no_metastore: bool,
    /// The database that each script starts in
    #[arg(long, value_name = "NAME")]
    database: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    values: Values,
}

fn pair(text: &str) -> Result<Pair, &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("it needs an =")
}

impl Values {
    fn config(&self) -> Result<Config, Exit> {
        config::load(None, &self.hivevar, &self.hiveconf)
    }
}

impl<Format: ValueEnum + Send + Sync> Scripts<Format> {
    fn survey(&self, wants_lineage: bool) -> Result<(Survey, Config), Exit> {
        let options = survey::Options {
            config: self.values.config()?,
            use_metastore: !self.no_metastore,
            database: self.database.clone(),
            wants_lineage,
            threads: threads(None),
        };
        let survey = with_runtime(|runtime| Ok(survey::survey(&self.paths, &options, runtime.handle())?))?;
        Ok((survey, options.config))
    }
}

/// The message, its line with carets, and any advice.
fn describe(label: &str, Finding { message, notes, place, .. }: &Finding, config: &Config) -> String {
    let line = config.redact(&excerpt(&place.file.text, place.span, place.line_and_column().0));
    notes.iter().fold(format!("{label}: {message}\n  --> {place}{line}"), |text, note| format!("{text}\n  = {note}"))
}

/// Names in scripts can hold anything, also what would move a terminal's cursor.
fn visible(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
