//! Running statements on a server.

use std::cell::OnceCell;
use std::io;
use std::time::Instant;

use futures::FutureExt;
use skep_server::{Address, Client, Failure, Statement};
use tokio::sync::watch;

use super::{Shell, Stop, Target};
use crate::arguments::Options;
use crate::console::print_error;
use crate::failure::{Exit, Place};
use crate::password;
use crate::rows::RowWriter;

pub(super) struct Remote {
    client: Client,
    pub prompt: String,
    /// What the editor completes.
    names: OnceCell<Vec<String>>,
}

enum Problem {
    Server(Failure),
    Here(Stop),
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::Server(failure)
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Here(error.into())
    }
}

impl Shell<'_> {
    /// Acts on `-u`, or on the URL in `beeline-site.xml`, and on the options that go with it.
    pub(super) fn connect_as_told(&mut self) -> Result<(), Stop> {
        let Options { url, url_name, user, password, password_file, asks_password, is_beeline, .. } = self.options;
        let url = match url {
            None if *is_beeline => self.session.config().beeline_url(url_name.as_deref()).map_err(Exit::from)?,
            given => given.clone(),
        };
        let Some(url) = url else { return Ok(()) };
        let password = match password_file {
            Some(file) => Some(password::read(file).map_err(Exit::from)?),
            None if *asks_password => Some(password::ask("Enter password: ").map_err(Exit::from)?),
            None => password.clone(),
        };
        self.connect(&url, user.clone(), password)
    }

    /// If it fails, later statements must not run somewhere else instead.
    pub(super) fn connect(&mut self, url: &str, user: Option<String>, password: Option<String>) -> Result<(), Stop> {
        self.target = Target::Nowhere;
        let mut address = Address::parse(url).map_err(|error| self.refuse(error, None))?;
        if address.host.is_empty() {
            return self.embed(address);
        }
        address.user = user.or(address.user);
        address.password = password.or(address.password);
        address.settings.extend(self.options.settings.clone());
        address.variables.extend(self.options.variables.clone());
        let server = format!("jdbc:hive2://{}:{}", address.host, address.port);
        self.session.info(format_args!("Connecting to {server}"));
        let connected = self.runtime.block_on(self.interrupts.guard(Client::connect(&address)));
        let client = connected.ok_or(Stop::Cancelled)?.map_err(|failure| self.refuse(failure, None))?;
        self.target = Target::Server(Remote { client, prompt: format!("0: {server}"), names: OnceCell::new() });
        Ok(())
    }

    /// A URL without a host stands for this process.
    fn embed(&mut self, Address { settings, variables, database, .. }: Address) -> Result<(), Stop> {
        let variables = variables.into_iter().map(|(name, value)| (format!("hivevar:{name}"), value));
        for (key, value) in settings.into_iter().chain(variables) {
            self.session.set_value(&key, &value).map_err(|error| self.refuse(error, None))?;
        }
        self.target = Target::Here;
        self.use_database(database.as_deref())
    }

    pub(super) fn disconnect(&mut self) {
        if let Target::Server(remote) = std::mem::replace(&mut self.target, Target::Nowhere) {
            // A server that can't be told finds out by itself.
            let _ = self.runtime.block_on(remote.client.close());
        }
    }

    pub(super) fn remote_names(&self, remote: &Remote) -> Vec<String> {
        let ask = |what| self.runtime.block_on(remote.client.query(&format!("SHOW {what}"))).unwrap_or_default();
        let names = || ["FUNCTIONS", "DATABASES", "TABLES"].into_iter().flat_map(ask).flatten().flatten().collect();
        remote.names.get_or_init(names).clone()
    }

    pub(super) fn send(&self, Remote { client, .. }: &Remote, text: &str, place: Place) -> Result<(), Stop> {
        let started = Instant::now();
        let (fraction, watched) = watch::channel(None);
        let progress = (!self.session.is_silent()).then(|| self.console.show_progress(move || *watched.borrow()));
        // After Ctrl-C the handle is still needed, to cancel with.
        let handle = client.start(text).shared();
        let work = async { self.follow(client, &handle.clone().await?, fraction).await };
        let outcome = self.runtime.block_on(self.interrupts.guard(work));
        drop(progress);
        self.runtime.block_on(async {
            let Ok(statement) = handle.await else { return };
            if outcome.is_none() {
                let _ = client.cancel(&statement).await;
            }
            self.relay_log(client, &statement).await;
            let _ = client.close_statement(&statement).await;
        });
        match outcome {
            Some(Ok(count)) => {
                self.session.info(format_args!("{count} ({:.3} seconds)", started.elapsed().as_secs_f64()))
            }
            Some(Err(Problem::Server(failure))) => return Err(self.refuse(failure, Some(place))),
            Some(Err(Problem::Here(stop))) => return Err(stop),
            None => {
                print_error("Interrupted");
                return Err(Stop::Cancelled);
            }
        }
        Ok(())
    }

    /// Prints the statement's log and rows, and says how many there were.
    async fn follow(
        &self,
        client: &Client,
        statement: &Statement,
        fraction: watch::Sender<Option<f64>>,
    ) -> Result<String, Problem> {
        let status = loop {
            let status = client.status(statement).await?;
            self.relay_log(client, statement).await;
            if status.state.is_settled() {
                break status.failure.clone().map_or(Ok(status), Err)?;
            }
            fraction.send_replace(status.progress);
        };
        if !status.has_rows {
            return Ok(counted(status.modified_rows.unwrap_or_default(), "affected"));
        }
        let columns = client.columns(statement).await?;
        let mut writer = RowWriter::for_text(&columns, self.style);
        while let rows = client.fetch(statement, &columns).await?
            && !rows.is_empty()
        {
            self.console.aside(|| writer.write_text(rows))?;
        }
        self.console.aside(|| writer.finish())?;
        Ok(counted(writer.count as u64, "selected"))
    }

    /// Some servers keep no log, which is no reason to fail.
    async fn relay_log(&self, client: &Client, statement: &Statement) {
        for line in client.log(statement).await.unwrap_or_default() {
            if line.starts_with("WARN") { self.console.message(line) } else { self.session.info(line) }
        }
    }

    /// Reports an error as beeline does.
    pub(super) fn refuse(&self, error: impl std::fmt::Display, place: Option<Place>) -> Stop {
        print_error(self.session.config().redact(&format!("Error: {error}")));
        if let Some(Place { file: Some(file), line, column }) = place {
            print_error(format_args!("  --> {file}:{line}:{column}"));
        }
        Stop::Failed(Exit::BEELINE_FAILED)
    }
}

fn counted(rows: u64, what: &str) -> String {
    match rows {
        0 => format!("No rows {what}"),
        1 => format!("1 row {what}"),
        _ => format!("{rows} rows {what}"),
    }
}
