//! `skep trash`: list, restore or destroy removed data.

use skep_driver::{Config, local_minute};
use skep_storage::FileSystems;

use crate::console::print;
use crate::failure::Exit;

#[derive(clap::Subcommand)]
pub enum Action {
    /// List what was removed (the default)
    List,
    /// Bring an item back, to where it was or into a folder
    Restore { id: String, folder: Option<String> },
    /// Destroy everything in the trash
    Empty,
}

pub fn run(action: Option<Action>) -> Result<(), Exit> {
    let config = Config::load()?;
    let files = FileSystems::new(config.settings(), config.home())?;
    let trash = files.trash();
    match action.unwrap_or(Action::List) {
        Action::List => trash.items()?.iter().try_for_each(|item| {
            print(format_args!("{}\t{}\t{}\t{}", item.id, local_minute(item.removed), item.bytes, item.original))
        }),
        Action::Restore { id, folder } => {
            let folder = folder.map(|folder| files.resolve(&folder)).transpose()?;
            print(format_args!("Restored {}", trash.restore(&id, folder.as_ref())?))
        }
        Action::Empty => Ok(trash.empty()?),
    }
}
