//! The answers to the analyzer's questions about a confined user.

use std::sync::Arc;

use skep_analyzer::{Clearance, Guard};
use skep_base::{Error, Result, Settings};
use skep_catalog::Privilege::Select;
use skep_catalog::{Catalog, Table};

use super::rights::Rights;
use super::{denied, for_admins};
use crate::Session;

/// A view without text makes its rows for the user who reads it, so anybody may.
pub fn is_built_in(table: &Table) -> bool {
    table.is_view() && table.view.is_none()
}

impl Guard for Session {
    /// A view lends what its owner could grant now, so it outlives neither a REVOKE nor the table that it was made on.
    fn clearance(&self, table: &Table, view: Option<&Table>, is_target: bool) -> Result<Clearance> {
        if is_built_in(table) {
            return Ok(Clearance::default());
        }
        let rights = Rights::new(self)?;
        let own = rights.over(table)?;
        let mut withheld: Vec<_> = table.columns().map(|column| &column.name).collect();
        let all = withheld.len();
        withheld.retain(|column| !own.has(Select, Some(column)));
        let beyond_own = withheld.len();
        if let Some(view) = view.filter(|_| beyond_own > 0) {
            let owner = Rights::of(&view.owner, self)?;
            let owner = owner.over(table)?;
            if owner.policies.iter().all(|policy| own.policies.contains(policy)) {
                withheld.retain(|column| !owner.may_grant(Select, Some(column)));
            }
        }
        if withheld.len() == all && !is_target {
            let error = own.lacks(Select.name(), None);
            return Err(if view.is_some() { error.note("nor could the view's owner grant it") } else { error });
        }
        let is_lent = withheld.len() < beyond_own;
        Ok(Clearance { withheld: withheld.into_iter().cloned().collect(), policies: own.policies, is_lent })
    }

    fn require_admin(&self, what: &str, view: Option<&Table>) -> Result<()> {
        match view {
            Some(view) if Rights::of(&view.owner, self)?.is_admin => Ok(()),
            _ => Err(for_admins(what)),
        }
    }

    fn refusal(&self, table: &Table, column: &str) -> Error {
        denied(format_args!("{} lacks SELECT on column {column} of {}", self.user(), table.name))
    }

    fn catalog(&self) -> Result<Arc<dyn Catalog>> {
        self.visible_catalog()
    }

    fn policy_settings(&self) -> &Settings {
        self.config.site()
    }
}
