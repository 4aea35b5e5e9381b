//! Folders that no statement may take for its own, since it could then remove them.

use skep_base::{Error, Result};

use crate::lock::WORK_FOLDER;
use crate::{FileSystems, Location};

impl FileSystems {
    /// Refuses the root, and any folder that is or holds the user's home, the working directory,
    /// skep's home or the warehouse.
    pub fn check_removable(&self, folder: &Location) -> Result<()> {
        let real = self.canonical(folder)?;
        let local = |path: Option<std::path::PathBuf>| Location::local(&path?).ok();
        let precious = [
            ("the home folder", local(std::env::home_dir())),
            ("the working directory", local(std::env::current_dir().ok())),
            ("skep's own folder", Some(self.home.clone())),
            ("the warehouse", self.resolve(self.settings.text("hive.metastore.warehouse.dir")).ok()),
            ("the external warehouse", self.resolve(self.settings.text("hive.metastore.warehouse.external.dir")).ok()),
        ];
        let holds = |inner: &Location| self.canonical(inner).is_ok_and(|inner| inner.starts_with(&real));
        let what = match precious.iter().find(|(_, location)| location.as_ref().is_some_and(holds)) {
            _ if folder.parent().is_none() || real.parent().is_none() => "the root",
            Some((what, _)) => what,
            None => return Ok(()),
        };
        Err(Error::execution(format_args!("Refusing to own or remove {folder}: it is or holds {what}")))
    }

    /// `INSERT OVERWRITE DIRECTORY` takes a folder that is new, empty or holds only a query's output.
    pub fn check_replaceable(&self, folder: &Location) -> Result<()> {
        for entry in self.list(folder)? {
            let name = entry.location.name();
            let is_work = name == WORK_FOLDER || name.starts_with(".hive-staging");
            if entry.status.is_folder && name.starts_with("HIVE_UNION_SUBDIR_") {
                self.check_replaceable(&entry.location)?;
            } else if !is_work && (entry.location == *folder || entry.status.is_folder || !is_query_output(name)) {
                let message = format!("Refusing to overwrite {folder}: '{name}' is not the output of a query");
                return Err(Error::execution(message).note("name a new or empty folder, or empty this one first"));
            }
        }
        Ok(())
    }
}

/// `000000_0`, `000001_0_copy_1.gz`, `part-00000`, `_SUCCESS` and their checksum files.
fn is_query_output(name: &str) -> bool {
    let name = name.strip_prefix('.').and_then(|name| name.strip_suffix(".crc")).unwrap_or(name);
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let from_hive =
        name.split_once('_').is_some_and(|(task, rest)| task.len() == 6 && digits(task) == 6 && digits(rest) > 0);
    let task = ["part-m-", "part-r-", "part-"].iter().find_map(|prefix| name.strip_prefix(prefix));
    from_hive || task.is_some_and(|task| digits(task) >= 5) || name == "_SUCCESS"
}

#[cfg(test)]
mod tests {
    use crate::testing::Sandbox;

    #[test]
    fn only_query_output_is_replaceable() {
        let sandbox =
            Sandbox::with_files(&["out/000000_0.gz", "out/.000000_0.crc", "out/_SUCCESS", "mine/2024_01.csv", "file"]);
        let replaceable = ["out", "new", "mine", "file"].map(|name| sandbox.files.check_replaceable(&sandbox.at(name)));
        assert_eq!(replaceable.map(|outcome| outcome.is_ok()), [true, true, false, false]);
    }

    #[test]
    fn what_holds_the_home_is_not_removable() {
        let sandbox = Sandbox::with_files(&["t/a"]);
        assert!(sandbox.files.check_removable(&sandbox.root).is_err());
        assert!(sandbox.files.check_removable(&sandbox.at("t")).is_ok());
    }
}
