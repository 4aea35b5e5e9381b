//! The settings that change what skep does, a file per area. Defaults, checks and the manual derive from here.

mod access;
mod catalog;
mod cluster;
mod engine;
mod formats;
mod hooks;
mod language;
mod orc;
mod reuse;
mod server;
mod session;
mod storage;
mod transactions;
mod values;

use std::collections::HashMap;
use std::sync::LazyLock;

/// What values a setting takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Flag,
    Int,
    Size,
    Text,
    Choice(&'static [&'static str]),
}

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub key: &'static str,
    pub kind: Kind,
    /// The default of Hive 4.
    pub default: &'static str,
    /// The last older version that had another default, and that default.
    pub older: Option<(u8, &'static str)>,
    pub help: &'static str,
}

impl Setting {
    pub const fn new(key: &'static str, kind: Kind, default: &'static str, help: &'static str) -> Self {
        Self { key, kind, default, older: None, help }
    }

    /// Up to and including Hive `version`, the default was `default`.
    pub const fn until(self, version: u8, default: &'static str) -> Self {
        Self { older: Some((version, default)), ..self }
    }

    pub fn default_in(&self, version: u8) -> &'static str {
        self.older.filter(|(last, _)| version <= *last).map_or(self.default, |(_, default)| default)
    }
}

pub fn all() -> impl Iterator<Item = &'static Setting> {
    let areas = [
        session::SETTINGS,
        language::SETTINGS,
        values::SETTINGS,
        catalog::SETTINGS,
        storage::SETTINGS,
        transactions::SETTINGS,
        formats::SETTINGS,
        orc::SETTINGS,
        engine::SETTINGS,
        cluster::SETTINGS,
        reuse::SETTINGS,
        hooks::SETTINGS,
        server::SETTINGS,
        access::SETTINGS,
    ];
    areas.into_iter().flatten()
}

/// Those that have a say in what a query means, or in what is read from a file.
pub fn of_answers() -> impl Iterator<Item = &'static Setting> {
    let is_check = |setting: &&Setting| setting.key.starts_with("hive.strict.checks.");
    let areas = [language::SETTINGS, values::SETTINGS, formats::SETTINGS, orc::SETTINGS];
    areas.into_iter().flatten().filter(move |setting| !is_check(setting))
}

pub fn known(key: &str) -> Option<&'static Setting> {
    static BY_KEY: LazyLock<HashMap<&str, &Setting>> =
        LazyLock::new(|| all().map(|setting| (setting.key, setting)).collect());
    BY_KEY.get(key).copied()
}
