//! Holds the manual against the product.

mod examples;
mod links;
mod settings;

use std::path::PathBuf;

/// The Markdown files at the root and in `docs`.
fn pages() -> Vec<PathBuf> {
    let entries = [".", "docs"].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}
