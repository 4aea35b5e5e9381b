//! `skep.mounts` and `skep.sandbox`: names of one place that stand for another.

use skep_base::{Error, Result};

use crate::Location;

#[derive(Debug)]
pub(crate) enum Mounts {
    /// Pairs of a prefix and what replaces it, the most exact prefix first.
    Prefixes(Vec<(Location, Location)>),
    /// A folder with a folder in it for each file system.
    Sandbox(Location),
}

impl Mounts {
    /// Reads `prefix=target,prefix=target`.
    pub fn parse(text: &str) -> Result<Self> {
        let entries = text.split(',').map(str::trim).filter(|entry| !entry.is_empty());
        let mut mounts = entries
            .map(|entry| {
                let (prefix, target) = entry.split_once('=').ok_or_else(|| {
                    Error::semantic(format_args!("skep.mounts: '{entry}' is not of the form PREFIX=TARGET"))
                })?;
                Ok((Location::parse(prefix.trim())?, Location::parse(target.trim())?))
            })
            .collect::<Result<Vec<_>>>()?;
        mounts.sort_by_key(|(prefix, _)| std::cmp::Reverse((prefix.path().len(), prefix.authority().len())));
        Ok(Self::Prefixes(mounts))
    }

    /// A prefix without a host, such as `hdfs:///`, stands for every host.
    pub fn map(&self, location: &Location) -> Option<Location> {
        let pairs = match self {
            Self::Prefixes(pairs) => pairs,
            Self::Sandbox(folder) => return Some(inside(folder, location)),
        };
        pairs.iter().find_map(|(prefix, target)| {
            let same_store = family(prefix.scheme()) == family(location.scheme())
                && (prefix.authority().is_empty() || prefix.authority() == location.authority());
            let rest = location.path().strip_prefix(prefix.path().trim_end_matches('/')).filter(|_| same_store)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| target.join(rest))
        })
    }
}

/// A location has no `..` left in its path, and a host can't climb either once the scheme is before it.
fn inside(folder: &Location, location: &Location) -> Location {
    let store = match family(location.scheme()) {
        _ if location.starts_with(folder) => return location.clone(),
        scheme @ ("file" | "hdfs") => scheme.to_owned(),
        scheme => format!("{scheme}-{}", location.authority()),
    };
    folder.join(&store).join(location.path())
}

fn family(scheme: &str) -> &str {
    if matches!(scheme, "s3a" | "s3n") { "s3" } else { scheme }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_prefix_wins() {
        let mounts = Mounts::parse("hdfs:///=/any, hdfs://nn:8020/logs=/logs, s3://b/=/s3, /user=/u").unwrap();
        let map = |text| mounts.map(&Location::parse(text).unwrap()).map(String::from);
        assert_eq!(map("hdfs://nn:8020/logs/a").unwrap(), "file:/logs/a");
        assert_eq!(map("hdfs://nn:8020/logs2").unwrap(), "file:/any/logs2");
        assert_eq!(map("s3a://b/k").unwrap(), "file:/s3/k");
        assert_eq!(map("/user").unwrap(), "file:/u");
        assert_eq!(map("s3://other/k"), None);
    }

    #[test]
    fn nothing_leads_out_of_a_sandbox() {
        let mounts = Mounts::Sandbox(Location::parse("/box").unwrap());
        let map = |text| String::from(mounts.map(&Location::parse(text).unwrap()).unwrap());
        assert_eq!(map("hdfs://nn:8020/a"), "file:/box/hdfs/a");
        assert_eq!(map("s3a://../../a"), "file:/box/s3-../a");
        assert_eq!(map("/box/../a"), "file:/box/file/a");
        assert_eq!(map("/boxes"), "file:/box/file/boxes");
        assert_eq!(map("/box/a"), "file:/box/a");
    }
}
