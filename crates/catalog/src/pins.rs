//! Whose the tables and databases were when a statement was permitted.
//!
//! A statement looks its names up again when it runs. Unchecked, `DROP TABLE IF EXISTS` could be permitted for a name
//! that is free, and then drop the table that somebody else has made in between.

use std::collections::HashMap;
use std::fmt::Display;

use skep_base::{Error, Result};

use crate::Owner;

#[derive(Default)]
pub(crate) struct Pins {
    /// What the statement itself creates is this user's.
    user: Owner,
    /// `None` for a name that was free.
    owners: HashMap<String, Option<Owner>>,
    pub is_growing: bool,
}

impl Pins {
    pub fn new(user: &str) -> Self {
        Self { user: Owner::user(user), owners: HashMap::new(), is_growing: true }
    }

    pub fn check(&mut self, name: impl Display, owner: Option<&Owner>) -> Result<()> {
        if self.owners.is_empty() && !self.is_growing {
            return Ok(());
        }
        let name = name.to_string();
        match self.owners.get(&name) {
            Some(pinned) if owner.is_some_and(|owner| *owner != self.user) && pinned.as_ref() != owner => {
                return Err(Error::execution(format_args!("{name} became another's while the statement was running")));
            }
            None if self.is_growing => _ = self.owners.insert(name, owner.cloned()),
            _ => {}
        }
        Ok(())
    }
}
