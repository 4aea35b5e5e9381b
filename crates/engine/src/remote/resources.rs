//! The files that scripts need, on their way to the executors.

use std::io;
use std::path::{Path, PathBuf};

use skep_base::{Error, Result};

use crate::Resources;

/// A tar archive with a numbered folder for each, so that their order and their names are kept.
pub fn pack(Resources { files, archives }: &Resources) -> Result<Vec<u8>> {
    let mut builder = tar::Builder::new(Vec::new());
    for (kind, paths) in [("files", files), ("archives", archives)] {
        for (number, path) in paths.iter().enumerate() {
            let name = Path::new(kind).join(number.to_string()).join(path.file_name().unwrap_or_default());
            let added = if path.is_dir() {
                builder.append_dir_all(name, path)
            } else {
                builder.append_path_with_name(path, name)
            };
            added.map_err(|error| {
                Error::execution(format_args!("Cannot send {} to the cluster: {error}", path.display()))
            })?;
        }
    }
    Ok(builder.into_inner()?)
}

pub fn unpack(packed: &[u8], folder: &Path) -> io::Result<Resources> {
    tar::Archive::new(packed).unpack(folder)?;
    let paths = |kind: &str| -> io::Result<Vec<PathBuf>> {
        let folders =
            (0..).map(|number: usize| folder.join(kind).join(number.to_string())).take_while(|it| it.exists());
        let entries = folders.map(std::fs::read_dir).collect::<io::Result<Vec<_>>>()?;
        entries.into_iter().flatten().map(|entry| Ok(entry?.path())).collect()
    };
    Ok(Resources { files: paths("files")?, archives: paths("archives")? })
}
