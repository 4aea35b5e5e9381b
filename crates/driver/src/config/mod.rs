//! A session's settings and variables, and the `set` and `reset` commands.

mod check;
mod files;
mod identity;
mod sandbox;
mod site;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use skep_base::{Error, Result, Settings, settings};

use identity::Identity;
pub(crate) use identity::Roles;
use site::Site;

const WAREHOUSE: &str = "hive.metastore.warehouse.dir";

/// A name that holds one of these has a secret for its value.
const SECRET_WORDS: &[&str] = &[
    "password",
    "passwd",
    "secret",
    "token",
    "credential",
    "access.key",
    "account.key",
    "api.key",
    "apikey",
    "encryption.key",
];

/// A shorter value, such as `true`, would be found where it is no secret.
pub(crate) const SHORTEST_SECRET: usize = 6;

/// Later wins: defaults, the site files, the command line, `set`.
#[derive(Clone)]
pub struct Config {
    home: PathBuf,
    /// `$HIVE_CONF_DIR`, or what stands in for it.
    hive_folder: Option<PathBuf>,
    /// What `reset` goes back to.
    site: Settings,
    settings: Settings,
    variables: BTreeMap<String, String>,
    /// Stands in for Java's system properties.
    system: BTreeMap<String, String>,
    identity: Identity,
}

impl Config {
    /// Finds skep's home and reads the site files, as the environment directs.
    pub fn load() -> Result<Self> {
        Self::load_from(None, &|_| {})
    }

    /// The same, with a folder in place of `$HIVE_CONF_DIR`. `warn` hears of what in the files has no effect.
    pub fn load_from(hive_folder: Option<PathBuf>, warn: &dyn Fn(&str)) -> Result<Self> {
        let mut config = Self {
            home: files::home()?,
            hive_folder: hive_folder.or_else(files::hive_folder),
            site: Settings::new(),
            settings: Settings::new(),
            variables: BTreeMap::new(),
            system: system_properties(),
            identity: Identity::default(),
        };
        config.site.set(WAREHOUSE, config.home.join("warehouse").to_string_lossy());
        let Site { properties, warnings, .. } = files::site(config.hive_folder.as_deref(), &config.home)?;
        warnings.iter().for_each(|warning| warn(warning));
        for (key, value) in &properties {
            // In a site file, a bare name is a system property or another key of the files.
            let lookup = |name: &str| match name.strip_prefix("env.") {
                Some(name) => env::var(name).ok(),
                None => config.system.get(name).or(properties.get(name)).cloned().or_else(|| config.lookup(name)),
            };
            let value = skep_syntax::substitute(value, 20, &lookup).map_err(|error| error.context(key))?;
            check::unreadable(key, &value).iter().for_each(|advice| warn(advice));
            config.site.set(key, value);
        }
        config.settings = config.site.clone();
        Ok(config)
    }

    /// `$SKEP_HOME`: the metastore, the default warehouse and the trash.
    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// `--hivevar`
    pub fn define(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    /// `--hiveconf`, which Hive makes a system property too. Returns any advice on the setting.
    pub fn configure(&mut self, key: &str, value: &str) -> Result<Option<String>> {
        self.system.insert(key.to_owned(), value.to_owned());
        self.set(key, value)
    }

    /// `set [namespace:]key=value`. Returns any advice on the setting.
    pub fn set(&mut self, key: &str, value: &str) -> Result<Option<String>> {
        let value = self.substitute(value)?.into_owned();
        match key.split_once(':') {
            Some(("env", _)) => return Err(Error::execution("env:* variables can not be set.")),
            Some(("system", name)) => drop(self.system.insert(name.to_owned(), value)),
            Some(("hivevar", name)) => self.define(name, &value),
            _ => {
                let key = setting_key(key);
                if self.is_pinned(key) {
                    return Ok(None);
                }
                let advice =
                    if self.settings.flag("hive.conf.validation") { check::setting(key, &value)? } else { None };
                self.settings.set(key, value);
                return Ok(advice);
            }
        }
        Ok(None)
    }

    /// Like [`Self::set`], for a key that the session's user has chosen.
    pub(crate) fn set_checked(&mut self, key: &str, value: &str) -> Result<Option<String>> {
        self.check_may_set(key)?;
        self.set(key, value)
    }

    /// `reset [-d] [key...]`. Without keys it leaves alone what users keep their own values in.
    pub(crate) fn reset(&mut self, keys: &[&str], to_default: bool) {
        let is_setting = |key: &&str| {
            settings::known(key).is_some()
                || self.site.explicit(key).is_some()
                || ["hive.", "skep.", "mapred.", "mapreduce.", "tez."].iter().any(|prefix| key.starts_with(prefix))
        };
        let current = self.settings.clone();
        let all = current.iter().map(|(key, _)| key).filter(is_setting).filter(|key| *key != "hive.session.silent");
        for key in if keys.is_empty() { all.collect() } else { keys.to_vec() } {
            match self.site.explicit(key).filter(|_| !to_default || key == WAREHOUSE) {
                _ if self.is_pinned(key) => {}
                Some(value) => self.settings.set(key, value),
                None => self.settings.unset(key),
            }
        }
    }

    pub(crate) fn restore(&mut self, settings: Settings) {
        self.settings = settings;
    }

    /// What `set name` prints.
    pub(crate) fn show(&self, name: &str) -> Result<String> {
        let is_unset = !name.contains(':') && self.settings.get(name).is_none();
        if self.is_secret(name) || !(is_unset || self.may_read(name)) {
            return Ok(format!("{name} is a hidden config"));
        }
        let kind = match name.split_once(':') {
            Some(("hivevar", _)) => "a hive variable",
            Some(("hiveconf" | "metaconf", _)) => "a hive configuration variable",
            Some(("system", _)) => "a system property",
            Some(("env", _)) => "an environmental variable",
            _ => {
                let value = self.settings.get(name).or(self.variables.get(name).map(String::as_str));
                return Ok(value.map_or_else(|| format!("{name} is undefined"), |value| format!("{name}={value}")));
            }
        };
        let value = self.lookup(name).ok_or_else(|| Error::execution(format_args!("{name} is undefined as {kind}")))?;
        Ok(format!("{name}={value}"))
    }

    /// What a bare `set` prints.
    pub(crate) fn show_all(&self) -> impl Iterator<Item = String> {
        self.entries()
            .filter(|(name, _)| !self.is_secret(name) && self.may_read(name))
            .map(|(name, value)| format!("{name}={value}"))
    }

    /// The settings and variables in order, then the environment, then the system properties.
    fn entries(&self) -> impl Iterator<Item = (String, String)> {
        let keys = settings::all().map(|setting| setting.key).chain(self.settings.iter().map(|(key, _)| key));
        let mut own: BTreeMap<_, _> = keys.map(|key| (key.to_owned(), self.settings.text(key).to_owned())).collect();
        own.extend(self.variables.iter().map(|(name, value)| (format!("hivevar:{name}"), value.clone())));
        own.insert("silent".into(), if self.settings.flag("hive.session.silent") { "on" } else { "off" }.into());
        let environment: BTreeMap<_, _> = env::vars_os()
            .map(|(name, value)| (format!("env:{}", name.display()), value.display().to_string()))
            .collect();
        let system = self.system.iter().map(|(name, value)| (format!("system:{name}"), value.clone()));
        own.into_iter().chain(environment).chain(system)
    }

    /// Replaces the `${...}` that are defined.
    pub fn substitute<'a>(&self, text: &'a str) -> Result<Cow<'a, str>> {
        if !self.settings.flag("hive.variable.substitute") {
            return Ok(Cow::Borrowed(text));
        }
        let depth = self.settings.int("hive.variable.substitute.depth").clamp(0, 1000);
        skep_syntax::substitute(text, depth as usize, &|name| self.lookup(name))
    }

    fn lookup(&self, name: &str) -> Option<String> {
        match name.split_once(':') {
            Some(_) if !self.may_read(name) => None,
            Some(("hivevar", name)) => self.variables.get(name).cloned(),
            Some(("hiveconf" | "metaconf", key)) => self.settings.get(key).map(str::to_owned),
            Some(("system", name)) => self.system.get(name).cloned(),
            Some(("env", name)) => env::var(name).ok(),
            _ => self.variables.get(name).cloned(),
        }
    }

    /// Whether the value of this setting or variable must not be shown.
    pub fn is_secret(&self, name: &str) -> bool {
        is_secret(name, &self.settings)
    }

    pub(crate) fn secrets(&self) -> impl Iterator<Item = String> {
        let secrets = self.entries().filter(|(name, value)| value.len() >= SHORTEST_SECRET && self.is_secret(name));
        secrets.map(|(_, value)| value)
    }

    /// The text with every secret value in it starred out.
    pub fn redact(&self, text: &str) -> String {
        self.secrets().fold(text.to_owned(), |text, value| text.replace(&value, &"*".repeat(value.len())))
    }
}

pub(crate) fn is_secret(name: &str, settings: &Settings) -> bool {
    let dotted = name.to_lowercase().replace(['_', '-'], ".");
    let key = name.split_once(':').map_or(name, |(_, key)| key);
    let mut listed = settings.text("hive.conf.hidden.list").split(',').map(str::trim);
    SECRET_WORDS.iter().any(|word| dotted.contains(word))
        || listed.any(|prefix| !prefix.is_empty() && key.starts_with(prefix))
}

fn setting_key(name: &str) -> &str {
    name.strip_prefix("hiveconf:").or(name.strip_prefix("metaconf:")).unwrap_or(name)
}

fn system_properties() -> BTreeMap<String, String> {
    let named =
        ["HADOOP_USER_NAME", "USER", "LOGNAME"].iter().find_map(|name| env::var(name).ok().filter(|it| !it.is_empty()));
    let path = |path: Option<PathBuf>| path.unwrap_or_default().display().to_string();
    let properties = [
        ("user.name", named.unwrap_or_else(crate::machine::current_user)),
        ("user.home", path(env::home_dir())),
        ("user.dir", path(env::current_dir().ok())),
        ("java.io.tmpdir", path(Some(env::temp_dir()))),
        ("file.separator", "/".to_owned()),
        ("path.separator", ":".to_owned()),
    ];
    properties.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
