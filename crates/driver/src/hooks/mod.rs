//! What watches a statement: Hive's hooks, the history and the log. With none of them on, nothing here runs.
//!
//! Hooks block, and hold no part of the session, so the last of them can run when a query's rows end or are dropped.

mod atlas;
mod classes;
pub(crate) mod delivery;
mod event;
mod graph;
mod journal;
mod openlineage;
mod printer;
mod program;
mod secrets;

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use futures::{StreamExt, stream};
use skep_base::{Error, Result, Settings};
use skep_catalog::Catalog;
use skep_syntax::ast::Statement;
use tracing::{Instrument, Level};

use classes::Hook;
pub(crate) use event::{Event, Stage};
pub(crate) use journal::{Journal, Task, milliseconds};

use crate::history::History;
use crate::session::Messages;
use crate::{Outcome, Session, Wanted, transaction};

const LISTS: [&str; 3] = ["hive.exec.pre.hooks", "hive.exec.post.hooks", "hive.exec.failure.hooks"];

/// What hooks work with, besides the event.
struct Surroundings {
    settings: Settings,
    catalog: Arc<dyn Catalog>,
    messages: Messages,
}

pub(crate) async fn execute(statement: &Statement, text: &str, session: &mut Session) -> Result<Outcome> {
    let (history, has_hooks) = (History::of(session), LISTS.iter().any(|it| !session.settings().text(it).is_empty()));
    if !has_hooks && !history.is_on() && !tracing::enabled!(Level::DEBUG) {
        session.journal = Journal::default();
        session.permit(statement)?;
        return transaction::execute(statement, session).await;
    }
    session.journal = Journal::open();
    let mut watch = Watch::new(statement, text, history, session)?;
    let span = watch.span.clone();
    match watch.run(statement, session).instrument(span).await {
        Ok(outcome) if matches!(statement, Statement::Query(_) | Statement::Execute(_)) => Ok(watch.follow(outcome)),
        outcome => {
            watch.end(outcome.as_ref().err());
            outcome
        }
    }
}

/// Hooks tell of what views and policies hide, so on a server only an admin gets to read them.
fn messages(session: &Session) -> Messages {
    if session.is_admin() || !session.config().is_authenticated() {
        return session.messages.clone();
    }
    Arc::new(|line| _ = writeln!(io::stderr(), "{line}"))
}

/// Fails if `key` is a list of hooks, and `value` has a class that skep can't run.
pub(crate) fn check_classes(key: &str, value: &str) -> Result<()> {
    let mut settings = Settings::new();
    settings.set(key, value);
    LISTS.iter().try_for_each(|list| classes::listed(list, &settings).map(drop))
}

/// One statement from its start to its end. Dropped before that, it counts as cancelled.
struct Watch {
    event: Event,
    before: Vec<Hook>,
    after: Vec<Hook>,
    on_failure: Vec<Hook>,
    around: Surroundings,
    history: History,
    journal: Journal,
    span: tracing::Span,
    /// The phase that is under way, and when it began.
    phase: (&'static str, Instant),
}

impl Watch {
    fn new(statement: &Statement, text: &str, history: History, session: &Session) -> Result<Self> {
        let settings = session.settings();
        let [before, after, on_failure] = LISTS.map(|list| classes::listed(list, settings));
        let event = Event::new(statement, text, session);
        let watch = Self {
            before: before?,
            after: after?,
            on_failure: on_failure?,
            around: Surroundings {
                settings: settings.clone(),
                catalog: session.catalog()?,
                messages: messages(session),
            },
            history,
            journal: session.journal.clone(),
            span: tracing::debug_span!("statement", id = event.query_id, operation = event.analysis.operation),
            phase: ("analyze", Instant::now()),
            event,
        };
        watch.warn(watch.history.begin(&watch.event));
        Ok(watch)
    }

    async fn run(&mut self, statement: &Statement, session: &mut Session) -> Result<Outcome> {
        session.permit(statement)?;
        let hooks = || self.before.iter().chain(&self.after).chain(&self.on_failure);
        let wanted = Wanted {
            lineage: hooks().any(|hook| hook.wants_lineage()),
            partitions: hooks().any(|hook| hook.wants_partitions()),
            keep_views: false,
        };
        match session.analyze_with(statement, wanted) {
            Ok(analysis) => self.event.adopt(analysis, statement),
            // A pre-hook that guards must not be passed by. Otherwise the statement itself says best what is wrong.
            Err(error) if self.before.contains(&Hook::Program) => return Err(error),
            Err(error) => tracing::debug!(error = self.event.secrets.hide(error.message()), "no analysis"),
        }
        if !self.before.is_empty() {
            self.enter("pre-hooks");
        }
        for hook in &self.before {
            match hook.call(&self.event, &self.around) {
                Err(error) if *hook == Hook::Program => return Err(error),
                outcome => self.warn(outcome),
            }
        }
        self.enter("execute");
        let outcome = transaction::execute(statement, session).await?;
        self.event.rows_written = outcome.modified_rows;
        Ok(outcome)
    }

    /// A query has run only when its last row is out.
    fn follow(mut self, outcome: Outcome) -> Outcome {
        self.enter("fetch");
        self.event.rows_returned = Some(0);
        let batches = stream::unfold((self, outcome.batches), |(mut watch, mut batches)| async move {
            let next = batches.next().await;
            match &next {
                Some(Ok(batch)) => *watch.event.rows_returned.get_or_insert(0) += batch.num_rows() as u64,
                Some(Err(error)) => watch.end(Some(error)),
                None => watch.end(None),
            }
            Some((next?, (watch, batches)))
        });
        Outcome { batches: batches.fuse().boxed(), ..outcome }
    }

    fn enter(&mut self, next: &'static str) {
        let (phase, began) = std::mem::replace(&mut self.phase, (next, Instant::now()));
        let took = began.elapsed();
        tracing::debug!(parent: &self.span, phase, ms = milliseconds(took));
        self.event.phases.push((phase, took));
    }

    fn end(&mut self, error: Option<&Error>) {
        self.finish(error.map_or(Stage::Succeeded, |error| Stage::Failed(self.event.secrets.hide(error.message()))));
    }

    fn finish(&mut self, stage: Stage) {
        if self.event.stage != Stage::Running {
            return;
        }
        self.enter("post-hooks");
        self.event.conclude(stage, self.journal.take());
        for Task { name, took, .. } in &self.event.tasks {
            tracing::debug!(parent: &self.span, task = name, ms = milliseconds(*took));
        }
        self.warn(self.history.end(&self.event));
        let hooks = if self.event.stage == Stage::Succeeded { &self.after } else { &self.on_failure };
        for hook in hooks {
            self.warn(hook.call(&self.event, &self.around));
        }
        if !hooks.is_empty() {
            self.enter("");
        }
    }

    fn warn(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            (self.around.messages)(&self.event.secrets.hide(&format!("Warning: {error}")));
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.finish(Stage::Cancelled);
    }
}
