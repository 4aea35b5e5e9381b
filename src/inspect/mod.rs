//! `skep check`, `skep lineage` and `skep test`: what they have in common.

pub mod check;
pub mod lineage;
pub mod test;

use std::path::PathBuf;

use skep_driver::Config;
use skep_inspect::Finding;
use skep_inspect::survey::{self, Survey};

use crate::console::print_error;
use crate::failure::{Exit, excerpt};

/// Hive's ways to give a script its values.
#[derive(clap::Args)]
struct Values {
    /// Set a variable
    #[arg(short = 'd', long, visible_alias = "define", value_name = "NAME=VALUE", value_parser = pair)]
    hivevar: Vec<(String, String)>,
    /// Set a setting
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    hiveconf: Vec<(String, String)>,
}

#[derive(clap::Args)]
struct Scripts {
    /// HiveQL files, shell scripts, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Know only the tables that the scripts create
    #[arg(long)]
    no_metastore: bool,
    /// The database that each script starts in
    #[arg(long, value_name = "NAME")]
    database: Option<String>,
    #[command(flatten)]
    values: Values,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("it needs an =")
}

impl Values {
    fn config(&self) -> Result<Config, Exit> {
        let mut config = Config::load()?;
        self.hivevar.iter().for_each(|(name, value)| config.define(name, value));
        for (key, value) in &self.hiveconf {
            config.configure(key, value)?.iter().for_each(|advice| print_error(format_args!("Warning: {advice}")));
        }
        Ok(config)
    }
}

impl Scripts {
    fn survey(self, wants_lineage: bool) -> Result<(Survey, Config), Exit> {
        let options = survey::Options {
            config: self.values.config()?,
            use_metastore: !self.no_metastore,
            database: self.database,
            wants_lineage,
            threads: cores(),
        };
        let survey = crate::with_runtime(|runtime| Ok(survey::survey(&self.paths, &options, runtime.handle())?))?;
        Ok((survey, options.config))
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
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
