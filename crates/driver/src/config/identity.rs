//! Whose session it is, and which settings they may touch.

use regex::Regex;
use skep_base::{Result, Settings, settings};
use skep_catalog::ADMIN_ROLE;

use super::{Config, setting_key};
use crate::access::for_admins;

/// The user who is an admin without SET ROLE.
const ADMIN_USER: &str = "admin";

const ENABLED: &str = "hive.security.authorization.enabled";
const USER_NAME: &str = "user.name";

/// The beginnings of the settings that anybody may set. None names a file or changes which bytes become which cell.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "avro.output.codec", "hive.autogen.columnalias.", "hive.cli.", "hive.compat", "hive.create.as.", "hive.datetime.",
    "hive.decode.partition.name", "hive.default.fileformat", "hive.default.nulls.last", "hive.display.",
    "hive.error.on.empty.partition", "hive.exec.compress.", "hive.exec.drop.ignorenonexistent",
    "hive.exec.dynamic.partition", "hive.exec.max.dynamic.partitions", "hive.exec.parallel", "hive.exec.rowoffset",
    "hive.groupby.", "hive.int.timestamp.conversion.in.seconds", "hive.local.time.zone", "hive.mapred.mode",
    "hive.materializedview.rebuild.", "hive.materializedview.rewriting", "hive.merge.cardinality.check",
    "hive.msck.path.validation", "hive.orderby.", "hive.query.name", "hive.query.results.cache.enabled",
    "hive.query.tag", "hive.query.timeout.seconds", "hive.remove.orderby.in.subquery", "hive.resultset.",
    "hive.sample.seednumber", "hive.server2.logging.operation.level", "hive.server2.thrift.resultset.default.",
    "hive.session.silent", "hive.stats.autogather", "hive.strict.", "hive.support.quoted.identifiers",
    "hive.typecheck.on.insert", "mapred.output.compression.", "mapreduce.output.fileoutputformat.compress",
    "orc.bloom.filter.", "orc.compress", "parquet.compression", "skep.cli.",
];

/// The beginnings of keys that tune a cluster or label a job. Anybody may set those that mean nothing to skep.
#[rustfmt::skip]
const INERT: &[&str] = &[
    "airflow.", "hive.auto.", "hive.cbo.", "hive.compute.", "hive.convert.", "hive.enforce.", "hive.exec.max.",
    "hive.exec.mode.", "hive.exec.reducers.", "hive.execution.", "hive.explain.", "hive.fetch.", "hive.join.",
    "hive.limit.", "hive.llap.", "hive.map.", "hive.mapjoin.", "hive.merge.", "hive.optimize.", "hive.ppd.",
    "hive.prewarm.", "hive.skewjoin.", "hive.smbjoin.", "hive.stats.", "hive.support.concurrency", "hive.tez.",
    "hive.txn.manager", "hive.vectorized.", "mapred.", "mapreduce.", "spark.", "tez.",
];

/// What SET ROLE has chosen.
#[derive(Clone, Debug, Default)]
pub enum Roles {
    /// All but `admin`.
    #[default]
    All,
    None,
    Only(String),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Identity {
    /// The user that a server vouches for. On the command line, the settings say who the user is.
    authenticated: Option<String>,
    /// The user who last ran SET ROLE, and their choice.
    chosen: (String, Roles),
}

impl Config {
    /// The settings so far become the ones that the user can't get behind, not even by `reset`.
    pub(crate) fn authenticate(&mut self, user: &str) {
        self.identity = Identity { authenticated: Some(user.to_owned()), ..Identity::default() };
        self.system.insert(USER_NAME.to_owned(), user.to_owned());
        self.site = self.settings.clone();
    }

    pub(crate) fn is_authenticated(&self) -> bool {
        self.identity.authenticated.is_some()
    }

    pub fn user(&self) -> &str {
        let claimed = || self.settings.explicit(USER_NAME).filter(|_| self.is_enforced());
        self.identity.authenticated.as_deref().or_else(claimed).unwrap_or(&self.system[USER_NAME])
    }

    /// The settings of the site files and, on a server, of its command line.
    pub(crate) fn site(&self) -> &Settings {
        &self.site
    }

    pub(crate) fn is_enforced(&self) -> bool {
        match self.identity.authenticated {
            Some(_) => !self.site.explicit(ENABLED).is_some_and(|value| value.eq_ignore_ascii_case("false")),
            // A cluster's site file has the flag for its servers, and must not lock out the command line.
            None => self.settings.flag(ENABLED) && self.settings.explicit(USER_NAME).is_some(),
        }
    }

    /// Those who may SET ROLE ADMIN without a grant. On a server, an admin can't outlast a REVOKE by setting this.
    pub(crate) fn appointed_admins(&self) -> impl Iterator<Item = &str> {
        let settings = if self.is_authenticated() { &self.site } else { &self.settings };
        let listed = settings.text("hive.users.in.admin.role").split(',').map(str::trim);
        listed.filter(|name| !name.is_empty()).chain([ADMIN_USER])
    }

    pub(crate) fn is_admin(&self) -> bool {
        !self.is_enforced()
            || self.user() == ADMIN_USER
            || matches!(self.roles(), Roles::Only(role) if role == ADMIN_ROLE)
    }

    pub(crate) fn roles(&self) -> &Roles {
        let (user, roles) = &self.identity.chosen;
        if user == self.user() { roles } else { &Roles::All }
    }

    pub(crate) fn choose_roles(&mut self, roles: Roles) {
        self.identity.chosen = (self.user().to_owned(), roles);
    }

    pub(super) fn check_may_set(&self, name: &str) -> Result<()> {
        if self.may_set(name) { Ok(()) } else { Err(for_admins(format_args!("setting {name}"))) }
    }

    /// Whether the user may learn the value of a setting, a variable, or anything of the environment.
    pub(super) fn may_read(&self, name: &str) -> bool {
        self.is_admin()
            || name.starts_with("hivevar:")
            || name == "system:user.name"
            || (self.may_set(name) && !(self.is_secret(name) && self.site.explicit(setting_key(name)).is_some()))
    }

    fn may_set(&self, name: &str) -> bool {
        if self.is_admin() || name.starts_with("hivevar:") {
            return true;
        }
        let key = setting_key(name);
        let is_in = |list: &[&str]| list.iter().any(|start| key.starts_with(start));
        // Scripts keep their own values under plain names.
        let is_inert = || is_in(INERT) || !key.contains(['.', ':']);
        let is_added = || match self.settings.text("hive.security.authorization.sqlstd.confwhitelist.append") {
            "" => false,
            added => Regex::new(&format!("^(?:{added})$")).is_ok_and(|added| added.is_match(key)),
        };
        // Whoever has the command line can read the files anyway.
        (!self.is_authenticated() && [ENABLED, USER_NAME].contains(&key))
            || is_in(HARMLESS)
            || (settings::known(key).is_none() && is_inert())
            || (!key.contains(':') && is_added())
    }
}
