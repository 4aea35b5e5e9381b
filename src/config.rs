//! The settings that a run starts with.

use std::path::PathBuf;

use skep_driver::Config;

use crate::console::warn;
use crate::failure::Exit;

pub type Pair = (String, String);

/// The site files' settings, with those of the command line over them.
pub fn load(hive_folder: Option<PathBuf>, variables: &[Pair], settings: &[Pair]) -> Result<Config, Exit> {
    let mut config = Config::load_from(hive_folder, &warn)?;
    variables.iter().for_each(|(name, value)| config.define(name, value));
    for (key, value) in settings {
        config.configure(key, value)?.iter().for_each(|advice| warn(advice));
    }
    Ok(config)
}

/// As in Hive, a name without a value is `true`.
pub fn assignment(text: &str) -> Pair {
    let (name, value) = text.split_once('=').unwrap_or((text, "true"));
    (name.to_owned(), value.to_owned())
}

/// A Hive without a metastore service opens its database itself. Its user would take skep's tables for Hive's.
pub fn warn_of_unused_metastore(config: &Config) {
    let is_set = |key| !config.settings().text(key).is_empty();
    if is_set("javax.jdo.option.ConnectionURL") && !is_set("hive.metastore.uris") {
        warn(
            "skep doesn't open the database in javax.jdo.option.ConnectionURL, so Hive's tables are not here. \
             Set hive.metastore.uris to see them, or remove that setting to use skep's own metastore.",
        );
    }
}
