//! What a server, which has many sessions, needs of each.

use std::sync::Arc;

use skep_base::{Result, Settings};
use skep_engine::Engine;

use crate::Session;

impl Session {
    /// Sessions with the same engine share its memory limit.
    pub fn use_engine(&mut self, engine: Arc<Engine>) {
        self.engine = engine;
    }

    /// Comes before each of a client's calls, with the id that the client knows it by.
    /// It fails once for a user who has lost the role admin, before a variable or a listing is read with its rights.
    pub fn begin_call(&mut self, query_id: String) -> Result<()> {
        self.next_query_id = Some(query_id);
        self.confirm_admin()
    }

    /// Goes back to what [`Self::settings`] gave earlier.
    pub fn restore_settings(&mut self, settings: Settings) {
        self.config.restore(settings);
    }
}

/// An id in Hive's form.
pub fn new_query_id(user: &str) -> String {
    format!("{user}_{}_{}", jiff::Timestamp::now().strftime("%Y%m%d%H%M%S"), uuid::Uuid::new_v4())
}
