//! Where the environment says that skep's home and Hive's configuration files are.

use std::env;
use std::path::{Path, PathBuf};

use skep_base::{Error, Result};

use super::Config;
use super::site::Site;

const SITE_FILES: [&str; 3] = ["core-site.xml", "hdfs-site.xml", "hive-site.xml"];

pub(super) fn home() -> Result<PathBuf> {
    let home = folder_from("SKEP_HOME")
        .or_else(|| folder_from("XDG_DATA_HOME").map(|data| data.join("skep")))
        .or_else(|| env::home_dir().map(|home| home.join(".local/share/skep")))
        .ok_or_else(|| Error::execution("There is no home folder; set SKEP_HOME"))?;
    Ok(std::path::absolute(home)?)
}

pub(super) fn hive_folder() -> Option<PathBuf> {
    folder_from("HIVE_CONF_DIR").or_else(|| Some(folder_from("HIVE_HOME")?.join("conf")))
}

/// Reads all the site files that exist.
pub(super) fn site(hive_folder: Option<&Path>, home: &Path) -> Result<Site> {
    let hadoop = folder_from("HADOOP_CONF_DIR").or_else(|| Some(folder_from("HADOOP_HOME")?.join("etc/hadoop")));
    let mut site = Site::default();
    for file in SITE_FILES {
        for folder in [hadoop.as_deref(), hive_folder, Some(home)].into_iter().flatten() {
            site.read(&folder.join(file))?;
        }
    }
    Ok(site)
}

impl Config {
    /// The `.hiverc` files that exist, in the order they run.
    pub fn hiverc_files(&self) -> Vec<String> {
        let folders =
            [folder_from("HIVE_HOME").map(|home| home.join("bin")), self.hive_folder.clone(), env::home_dir()];
        let files = folders.into_iter().flatten().map(|folder| folder.join(".hiverc"));
        files.filter(|file| file.is_file()).map(|file| file.display().to_string()).collect()
    }

    /// The URL that `beeline-site.xml` has under this name, or else the one that it makes the default.
    pub fn beeline_url(&self, name: Option<&str>) -> Result<Option<String>> {
        let mut site = Site::default();
        for folder in [env::home_dir().map(|home| home.join(".beeline")), self.hive_folder.clone()].iter().flatten() {
            if site.read(&folder.join("beeline-site.xml"))? {
                break;
            }
        }
        let entry = |name: &str| site.properties.get(&format!("beeline.hs2.jdbc.url.{name}")).map(String::as_str);
        let Some(name) = name.or(entry("default")) else { return Ok(None) };
        let url =
            entry(name).ok_or_else(|| Error::execution(format_args!("No beeline-site.xml has the URL {name}")))?;
        Ok(Some(url.to_owned()))
    }
}

/// The folder that an environment variable names.
fn folder_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
