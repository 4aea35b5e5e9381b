//! Hive's JDBC URLs.

use std::collections::BTreeMap;

use skep_base::{Error, Result};

use crate::protocol::PROXY_USER;

/// `jdbc:hive2://host:port/database;option=value?setting=value#variable=value`
#[derive(Clone, Default)]
pub struct Address {
    /// Empty for Hive's embedded mode, which has no server.
    pub host: String,
    pub port: u16,
    pub database: Option<String>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub settings: Vec<(String, String)>,
    pub variables: Vec<(String, String)>,
    pub(super) http_path: Option<String>,
    pub(super) no_sasl: bool,
    pub(super) tls: bool,
    /// A PEM file of the certificates to trust.
    pub(super) trusted: Option<String>,
    proxy_user: Option<String>,
}

impl Address {
    /// An error never repeats the URL, which may hold a password.
    pub fn parse(url: &str) -> Result<Self> {
        // Airflow passes the quotes as part of the argument.
        let rest = url.trim().trim_matches(['"', '\'']).strip_prefix("jdbc:hive2://");
        let rest = rest.ok_or_else(|| Error::execution("The URL doesn't start with jdbc:hive2://"))?;
        let (rest, variables) = rest.split_once('#').unwrap_or((rest, ""));
        let (rest, settings) = rest.split_once('?').unwrap_or((rest, ""));
        let (rest, options) = rest.split_once(';').unwrap_or((rest, ""));
        let (server, database) = rest.split_once('/').unwrap_or((rest, ""));
        let options: BTreeMap<_, _> =
            pairs(options).into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect();
        for (key, what) in [("principal", "Kerberos"), ("servicediscoverymode", "Finding a server through ZooKeeper")] {
            if options.contains_key(key) {
                return Err(Error::unsupported(what));
            }
        }
        let is = |key: &str, value: &str| options.get(key).is_some_and(|given| given.eq_ignore_ascii_case(value));
        if options.contains_key("ssl") && !is("ssl", "true") && !is("ssl", "false") {
            return Err(Error::execution("The URL's ssl is neither true nor false"));
        }
        let path = options.get("httppath").map_or("cliservice", |path| path.trim_matches('/'));
        let http_path = is("transportmode", "http").then(|| path.to_owned());
        let (host, port) = match server.rsplit_once(':').filter(|_| !server.ends_with(']')) {
            Some((host, port)) => (host, port.parse().map_err(|_| Error::execution("The URL's port is no number"))?),
            None => (server, if http_path.is_some() { 10_001 } else { 10_000 }),
        };
        if host.is_empty() && !server.is_empty() {
            return Err(Error::execution("The URL has a port and no host"));
        }
        Ok(Self {
            host: host.to_owned(),
            port,
            database: Some(database.to_owned()).filter(|name| !name.is_empty()),
            user: options.get("user").cloned(),
            password: options.get("password").cloned(),
            settings: pairs(settings),
            variables: pairs(variables),
            http_path,
            no_sasl: is("auth", "nosasl"),
            tls: is("ssl", "true"),
            trusted: options.get("ssltruststore").cloned(),
            proxy_user: options.get(PROXY_USER).cloned(),
        })
    }

    /// As JDBC does, it goes by `anonymous` if it has nothing better.
    pub(super) fn credentials(&self) -> (&str, &str) {
        (self.user.as_deref().unwrap_or("anonymous"), self.password.as_deref().unwrap_or("anonymous"))
    }

    /// What OpenSession is told.
    pub(super) fn configuration(&self) -> BTreeMap<String, String> {
        let settings = self.settings.iter().map(|(key, value)| (format!("set:hiveconf:{key}"), value.clone()));
        let variables = self.variables.iter().map(|(name, value)| (format!("set:hivevar:{name}"), value.clone()));
        let others = [("use:database", &self.database), (PROXY_USER, &self.proxy_user)];
        let others = others.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.clone()?)));
        settings.chain(variables).chain(others).collect()
    }
}

fn pairs(list: &str) -> Vec<(String, String)> {
    list.split(';')
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| (key.trim().into(), value.into()))
        .collect()
}
