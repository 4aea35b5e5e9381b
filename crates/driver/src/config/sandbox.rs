//! Settings that no script can turn towards the world outside a folder.

use std::path::Path;

use skep_base::settings::{self, Kind, Setting};
use skep_base::{Result, Settings};
use skep_storage::{Location, NOWHERE};

use super::{Config, WAREHOUSE};

const SANDBOX: &str = "skep.sandbox";
const AUTHORIZATION: &str = "hive.security.authorization.enabled";

/// The beginnings of the keys that keep their defaults, whatever their kind.
const FIXED: [&str; 4] = [SANDBOX, "skep.cluster", "skep.history", "hive.session.history."];

/// What a sandbox starts with. Nothing in it is worth keeping, or waiting for.
const DEFAULTS: [(&str, &str); 7] = [
    ("fs.defaultFS", "hdfs:///"),
    (WAREHOUSE, "/user/hive/warehouse"),
    (AUTHORIZATION, "false"),
    ("hive.session.silent", "true"),
    ("hive.query.results.cache.enabled", "false"),
    ("skep.commit.sync", "never"),
    ("skep.trash.days", "0"),
];

/// The beginnings of the keys whose free text names no server or program, and no place that escapes the mounts.
const HARMLESS: [&str; 13] = [
    "fs.defaultFS",
    WAREHOUSE,
    "hive.cli.",
    "hive.compactor.",
    "hive.conf.hidden.list",
    "hive.ddl.",
    "hive.default.fileformat",
    "hive.exec.default.partition.name",
    "hive.materializedview.",
    "hive.metastore.partition.name.",
    "hive.script.operator.",
    "hive.table.parameters.default",
    "hive.users.in.admin.role",
];

impl Config {
    /// The same settings and variables, with skep's home and every location inside `folder`.
    pub(crate) fn sandboxed(&self, folder: &Path, may_run_programs: bool) -> Result<Self> {
        let mut settings = Settings::new();
        let kept = self.settings.iter().filter(|(key, _)| !may_lead_out(key));
        kept.chain(DEFAULTS).for_each(|(key, value)| settings.set(key, value));
        settings.set(SANDBOX, Location::local(folder)?.path());
        settings.set("skep.sandbox.programs", may_run_programs.to_string());
        Ok(Self { home: folder.join("home"), site: settings.clone(), settings, ..self.clone() })
    }

    /// Whether `set` and `reset` pass over the key. A test may try out grants; a dry run has none to go by.
    pub(super) fn is_pinned(&self, key: &str) -> bool {
        self.site.sandbox().is_some_and(|folder| may_lead_out(key) || (folder == NOWHERE && key == AUTHORIZATION))
    }
}

/// Any free text is suspect until it is listed, so a new setting can't open a way out by being forgotten here.
fn may_lead_out(key: &str) -> bool {
    let is_suspect = |setting: &Setting| {
        setting.kind == Kind::Text
            && !HARMLESS.iter().any(|prefix| key.starts_with(prefix))
            && !settings::of_answers().any(|setting| setting.key == key)
    };
    FIXED.iter().any(|prefix| key.starts_with(prefix)) || settings::known(key).is_some_and(is_suspect)
}
