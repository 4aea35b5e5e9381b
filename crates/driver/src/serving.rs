//! What a server, which has many sessions, needs of each.

use std::sync::Arc;

use skep_base::Settings;
use skep_engine::Engine;

use crate::Session;

impl Session {
    /// Sessions with the same engine share its memory limit.
    pub fn use_engine(&mut self, engine: Arc<Engine>) {
        self.engine = engine;
    }

    /// Gives the next statement an id that its caller already goes by.
    pub fn name_next_query(&mut self, id: String) {
        self.next_query_id = Some(id);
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
