//! Where tables' files live: file systems, mounts, locks, the staged commit and the trash.
//!
//! Everything here blocks. Callers name files by the [`Location`] that the catalog stores, and
//! [`FileSystems`] finds the [`FileSystem`] and path behind it.

pub mod acid;
mod commit;
mod file_system;
mod file_systems;
mod glob;
mod local;
mod location;
mod lock;
mod mounts;
mod moves;
mod nowhere;
mod ownership;
mod remote;
mod seal;
#[cfg(test)]
mod testing;
mod trash;

pub use commit::{Change, Commit, Publish};
pub use file_system::{FileSystem, Guard, LockMode, ReadFile, Status, WriteFile};
pub use file_systems::{Entry, FileSystems, is_hidden};
pub use location::Location;
pub use lock::Lock;
pub use moves::FolderMove;
pub use nowhere::NOWHERE;
pub use remote::Connections;
pub use trash::{Disposal, Trash, TrashItem};
