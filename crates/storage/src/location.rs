//! The name of a file or folder.

use std::fmt::{self, Display};
use std::path::Path;

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

/// An absolute name as Hadoop spells it: `file:/a/b` or `hdfs://host:8020/a/b`.
///
/// As in Hadoop, and unlike in a URL, `%`, `?` and `#` are ordinary characters.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Location {
    text: String,
    path_start: usize,
}

impl Location {
    /// Reads a URI, or a local path, which may be relative to the working directory.
    pub fn parse(text: &str) -> Result<Self> {
        if text.is_empty() {
            return Err(Error::semantic("Can not create a Path from an empty string"));
        }
        let Some((scheme, rest)) = split_scheme(text) else {
            return Self::local(Path::new(text));
        };
        let (authority, path) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", rest),
        };
        let scheme = scheme.to_ascii_lowercase();
        if scheme.starts_with("s3") && authority.contains([':', '@']) {
            return Err(
                Error::semantic("An S3 location can't hold keys").note("set fs.s3a.access.key and fs.s3a.secret.key")
            );
        }
        if scheme == "file" && !matches!(authority, "" | "localhost") {
            return Err(Error::semantic(format_args!("Wrong FS: {text}, expected: file:///")));
        }
        Ok(Self::new(&scheme, if scheme == "file" { "" } else { authority }, path))
    }

    pub fn local(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|error| Error::from(error).context(path.display()))?;
        let text = path.to_str().ok_or_else(|| Error::semantic(format_args!("{} is not UTF-8", path.display())))?;
        Ok(Self::new("file", "", text))
    }

    pub(crate) fn new(scheme: &str, authority: &str, path: &str) -> Self {
        let text = if authority.is_empty() { format!("{scheme}:/") } else { format!("{scheme}://{authority}/") };
        Self { path_start: text.len() - 1, text }.join(path)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn scheme(&self) -> &str {
        self.text.split(':').next().unwrap_or_default()
    }

    /// The host and port, or the bucket. Empty for a local file.
    pub fn authority(&self) -> &str {
        self.text[self.scheme().len() + 1..self.path_start].trim_start_matches('/')
    }

    /// Starts with `/`, and ends with one only at the root.
    pub fn path(&self) -> &str {
        &self.text[self.path_start..]
    }

    pub fn is_local(&self) -> bool {
        self.scheme() == "file"
    }

    /// The last part of the path.
    pub fn name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    pub fn parent(&self) -> Option<Self> {
        (self.path() != "/").then(|| self.join(".."))
    }

    /// Appends a name or a relative path, resolving `.` and `..`.
    #[must_use]
    pub fn join(&self, relative: &str) -> Self {
        let mut text = String::with_capacity(self.text.len() + 1 + relative.len());
        text.push_str(&self.text);
        for part in relative.split('/') {
            match part {
                "" | "." => {}
                ".." => text.truncate(text.rfind('/').unwrap_or_default().max(self.path_start + 1)),
                name => {
                    if !text.ends_with('/') {
                        text.push('/');
                    }
                    text.push_str(name);
                }
            }
        }
        Self { text, path_start: self.path_start }
    }

    /// The path from `folder` to here, which is empty if they are the same.
    pub fn relative_to(&self, folder: &Self) -> Option<&str> {
        let rest = self.text.strip_prefix(&folder.text).filter(|_| self.path_start == folder.path_start)?;
        if rest.is_empty() || folder.path() == "/" { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// Where this is once the folder `from` has become `to`.
    #[must_use]
    pub(crate) fn following(&self, from: &Self, to: &Self) -> Self {
        self.relative_to(from).map_or_else(|| self.clone(), |path| to.join(path))
    }

    /// Whether this is `folder` or lies inside it.
    pub fn starts_with(&self, folder: &Self) -> bool {
        self.relative_to(folder).is_some()
    }
}

/// A colon in a relative path, as in `at=10:30`, starts no scheme.
pub(crate) fn split_scheme(text: &str) -> Option<(&str, &str)> {
    text.split_once(':').filter(|(scheme, rest)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
            && rest.starts_with('/')
    })
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl TryFrom<String> for Location {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<Location> for String {
    fn from(location: Location) -> Self {
        location.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Location {
        Location::parse(text).unwrap()
    }

    #[test]
    fn names_are_normalized() {
        for (text, normal) in [
            ("/a//b/./c/../", "file:/a/b"),
            ("file:///a/p=x%2Fy?#", "file:/a/p=x%2Fy?#"),
            ("HDFS://nn:8020", "hdfs://nn:8020/"),
            ("hdfs:///a/../..", "hdfs:/"),
            ("s3a://bucket/a/", "s3a://bucket/a"),
        ] {
            assert_eq!(at(text).as_str(), normal);
            assert_eq!(at(normal), at(text));
        }
    }

    #[test]
    fn containment_goes_by_whole_names() {
        assert_eq!(at("/a/b/c").relative_to(&at("/a")), Some("b/c"));
        assert_eq!(at("/a/b").relative_to(&at("/")), Some("a/b"));
        assert_eq!(at("/ab").relative_to(&at("/a")), None);
        assert_eq!(at("hdfs://nn/a").relative_to(&at("hdfs:///")), None);
    }
}
