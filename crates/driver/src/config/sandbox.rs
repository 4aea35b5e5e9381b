//! Settings that no script can turn towards the world outside a folder.

use std::path::Path;

use skep_base::settings::{self, Kind, Setting};
use skep_base::{Result, Settings};

use super::{Config, WAREHOUSE};

const SANDBOX: &str = "skep.sandbox";

/// What a sandbox starts with. Nothing in it is worth keeping, or waiting for.
const DEFAULTS: [(&str, &str); 6] = [
    ("fs.defaultFS", "hdfs:///"),
    (WAREHOUSE, "/user/hive/warehouse"),
    ("hive.session.silent", "true"),
    ("hive.query.results.cache.enabled", "false"),
    ("skep.commit.sync", "never"),
    ("skep.trash.days", "0"),
];

/// The beginnings of the keys whose free text names no server or program, and no place that escapes the mounts.
const HARMLESS: [&str; 10] = [
    "fs.defaultFS",
    WAREHOUSE,
    "hive.conf.hidden.list",
    "hive.ddl.",
    "hive.default.fileformat",
    "hive.exec.default.partition.name",
    "hive.materializedview.",
    "hive.metastore.partition.name.",
    "hive.script.operator.",
    "hive.table.parameters.default",
];

impl Config {
    /// The same settings and variables, with skep's home and every location inside `folder`.
    pub fn sandboxed(&self, folder: &Path, may_run_programs: bool) -> Result<Self> {
        let mut settings = Settings::new();
        let kept = self.settings.iter().filter(|(key, _)| !may_lead_out(key));
        kept.chain(DEFAULTS).for_each(|(key, value)| settings.set(key, value));
        settings.set(SANDBOX, skep_storage::Location::local(folder)?.path());
        settings.set("skep.sandbox.programs", may_run_programs.to_string());
        Ok(Self { home: folder.join("home"), site: settings.clone(), settings, ..self.clone() })
    }

    /// Whether `set` and `reset` pass over the key.
    pub(super) fn is_pinned(&self, key: &str) -> bool {
        self.site.sandbox().is_some() && may_lead_out(key)
    }
}

/// Any free text is suspect until it is listed, so a new setting can't open a way out by being forgotten here.
fn may_lead_out(key: &str) -> bool {
    let is_suspect = |setting: &Setting| {
        setting.kind == Kind::Text
            && !HARMLESS.iter().any(|prefix| key.starts_with(prefix))
            && !settings::of_answers().any(|setting| setting.key == key)
    };
    key.starts_with(SANDBOX) || settings::known(key).is_some_and(is_suspect)
}
