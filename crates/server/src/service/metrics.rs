//! Counts of what the server does, in Prometheus's text format.

use std::fmt::{Display, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Service;
use super::operation::Status;
use crate::protocol::State;

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Default)]
pub(crate) struct Metrics {
    pub failed_logins: Counter,
    pub(super) rows: Counter,
    succeeded: Counter,
    failed: Counter,
    stopped: Counter,
    milliseconds: Counter,
}

impl Metrics {
    pub(super) fn count(&self, ended: &Status) {
        match ended.state {
            State::Finished => self.succeeded.add(1),
            State::Failed => self.failed.add(1),
            _ => self.stopped.add(1),
        }
        self.milliseconds.add(ended.ran_for().as_millis() as u64);
    }
}

impl Service {
    pub fn report(&self) -> String {
        let (metrics, sessions) = (&self.metrics, self.all_sessions());
        let operations: Vec<_> = sessions.iter().flat_map(|session| session.operations()).collect();
        let unfinished = || operations.iter().filter(|operation| !operation.has_ended());
        let queued = unfinished().filter(|operation| operation.status().state == State::Queued).count();
        let mut text = String::new();
        let mut add = |name: &str, help: &str, value: &dyn Display| {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            let _ = writeln!(text, "# HELP skep_{name} {help}\n# TYPE skep_{name} {kind}\nskep_{name} {value}");
        };
        add("sessions", "Open sessions.", &sessions.len());
        add("operations", "Statements and results that clients have not closed.", &operations.len());
        add("statements_queued", "Statements that wait for their turn.", &queued);
        add("statements_running", "Statements that hold the engine.", &unfinished().count().saturating_sub(queued));
        add("statements_succeeded_total", "Statements that have succeeded.", &metrics.succeeded.get());
        add("statements_failed_total", "Statements that have failed.", &metrics.failed.get());
        add("statements_stopped_total", "Statements that were cancelled or timed out.", &metrics.stopped.get());
        add("statement_seconds_total", "Their time, with waiting.", &(metrics.milliseconds.get() as f64 / 1000.0));
        add("rows_sent_total", "Rows that clients have fetched.", &metrics.rows.get());
        add("failed_logins_total", "Wrong names or passwords.", &metrics.failed_logins.get());
        add("spooled_bytes", "Results that wait on disk for slow clients.", &self.spooled.load(Relaxed));
        add("memory_used_bytes", "What joins, groups and sorts hold.", &self.queue.engine.used_memory());
        add("memory_limit_bytes", "What they may hold before they spill.", &self.queue.memory_limit);
        text
    }
}
