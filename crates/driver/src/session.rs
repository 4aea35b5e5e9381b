//! One user's state, and the way of a statement through it.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Instant, SystemTime};

use skep_analyzer::{Analyzer, Environment, UserFunction};
use skep_base::{Error, Result, Settings, settings};
use skep_catalog::{DEFAULT_DATABASE, RemoteOptions, SessionCatalog, SqliteCatalog, TableName, Transaction};
use skep_engine::scan::Progress;
use skep_engine::{Engine, JobContext};
use skep_functions::Context;
use skep_storage::{Connections, FileSystems, Location};
use skep_syntax::Dialect;
use skep_syntax::ast::{Ddl, Show, Statement};

use crate::query::{self, Prepared};
use crate::resources::{self, Resource};
use crate::transaction::{self, Explicit};
use crate::{Config, Outcome, access, data, ddl, explain, functions, hooks, materialized};

/// Takes the lines that are meant for standard error.
pub(crate) type Messages = Arc<dyn Fn(&str) + Send + Sync>;

/// Statements run on a multi-threaded Tokio runtime, and may block the thread that polls them.
/// Dropping a statement's future cancels it; dropping the session drops its temporary tables.
pub struct Session {
    pub(crate) config: Config,
    pub(crate) functions: BTreeMap<String, UserFunction>,
    pub(crate) prepared: HashMap<String, Prepared>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) messages: Messages,
    /// The embedded metastore, which has the transactions.
    pub(crate) metastore: Arc<SqliteCatalog>,
    pub(crate) transaction: Arc<Transaction>,
    pub(crate) explicit: Option<Explicit>,
    pub(crate) journal: hooks::Journal,
    id: uuid::Uuid,
    quiet: bool,
    database: String,
    pub(crate) catalog: OnceLock<Arc<SessionCatalog>>,
    connections: Arc<Connections>,
    pub(crate) engine: Arc<Engine>,
    /// When the current statement began.
    started: SystemTime,
    query_id: String,
    pub(crate) next_query_id: Option<String>,
    progress: Arc<Progress>,
}

impl Session {
    pub fn new(config: Config, messages: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let metastore = Arc::new(SqliteCatalog::new(config.home().join("metastore.db")));
        Self {
            transaction: Arc::new(Transaction::new(metastore.clone(), config.user())),
            metastore,
            explicit: None,
            config,
            functions: BTreeMap::new(),
            prepared: HashMap::new(),
            resources: Vec::new(),
            messages: Arc::new(messages),
            journal: hooks::Journal::default(),
            id: uuid::Uuid::new_v4(),
            quiet: false,
            database: DEFAULT_DATABASE.to_owned(),
            catalog: OnceLock::new(),
            connections: Arc::default(),
            engine: Arc::default(),
            started: SystemTime::now(),
            query_id: String::new(),
            next_query_id: None,
            progress: Arc::default(),
        }
    }

    /// Parses a statement whose variables have been substituted.
    pub fn parse(&self, text: &str) -> Result<Statement> {
        let began = Instant::now();
        let parsed = skep_syntax::parse(text, Dialect::of(self.settings()))?;
        tracing::debug!(phase = "parse", ms = hooks::milliseconds(began.elapsed()));
        parsed.warnings.iter().for_each(|warning| self.warn(warning));
        Ok(parsed.statement)
    }

    /// `text` is what hooks and the history show.
    pub async fn execute(&mut self, statement: &Statement, text: &str) -> Result<Outcome> {
        self.started = SystemTime::now();
        self.query_id = self.next_query_id.take().unwrap_or_else(|| crate::new_query_id(self.user()));
        hooks::execute(statement, text, self).await
    }

    pub(crate) fn permit(&mut self, statement: &Statement) -> Result<()> {
        access::admit(statement, self)
    }

    pub(crate) fn id(&self) -> uuid::Uuid {
        self.id
    }

    pub(crate) fn query_id(&self) -> &str {
        &self.query_id
    }

    pub(crate) async fn dispatch(&mut self, statement: &Statement) -> Result<Outcome> {
        match statement {
            Statement::Transaction(statement) => transaction::control(statement, self),
            Statement::Query(statement) => query::run(statement, self),
            Statement::Insert(statement) => {
                self.announce_jobs(statement.branches.len());
                data::insert(statement, self).await
            }
            Statement::Modify(statement) => {
                self.announce_jobs(1);
                data::modify(statement, self).await
            }
            Statement::MaterializedView(statement) => materialized::run(statement, self).await,
            Statement::Load(statement) => data::load(statement, self).await,
            Statement::Analyze(statement) => data::analyze(statement, self).await,
            Statement::Export(statement) => data::export(statement, self).await,
            Statement::Import(statement) => data::import(statement, self).await,
            Statement::Ddl(statement) => match &**statement {
                Ddl::Show(Show::Conf(key)) => show_conf(key),
                Ddl::CreateTable(table) if table.query.is_some() => {
                    self.announce_jobs(1);
                    ddl::run(statement, self).await
                }
                _ => ddl::run(statement, self).await,
            },
            Statement::Access(statement) => access::run(statement, self),
            Statement::Function(statement) => functions::run(statement, self),
            Statement::Explain { mode, statement } => explain::run(*mode, statement, self).await,
            Statement::Prepare { name, query, parameters } => query::prepare(name, query, *parameters, self),
            Statement::Execute(statement) => query::execute(statement, self),
        }
    }

    /// The lines that schedulers look for in Hive's log.
    pub(crate) fn announce_jobs(&self, count: usize) {
        self.info(format_args!("Query ID = {}\nTotal jobs = {count}", self.query_id));
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn settings(&self) -> &Settings {
        self.config.settings()
    }

    /// The current database.
    pub fn database(&self) -> &str {
        &self.database
    }

    pub(crate) fn set_database(&mut self, database: &str) {
        self.database = database.to_owned();
    }

    pub(crate) fn user(&self) -> &str {
        self.config.user()
    }

    pub(crate) fn home(&self) -> &Path {
        self.config.home()
    }

    /// The metastore with this session's temporary tables over it. Nothing is opened until it is asked a question.
    pub(crate) fn catalog(&self) -> Result<Arc<SessionCatalog>> {
        self.shared_catalog().cloned()
    }

    fn shared_catalog(&self) -> Result<&Arc<SessionCatalog>> {
        let remote = RemoteOptions::from_settings(self.settings(), self.user())?;
        let open = || SessionCatalog::new(self.metastore.clone());
        let catalog = self.catalog.get_or_init(|| Arc::new(open()));
        catalog.use_remote(remote);
        Ok(catalog)
    }

    pub(crate) fn file_systems(&self) -> Result<Arc<FileSystems>> {
        Ok(Arc::new(FileSystems::new(self.settings(), self.home())?.with_connections(self.connections.clone())))
    }

    pub(crate) fn context(&self) -> Context {
        Context {
            settings: self.settings().clone(),
            database: self.database.clone(),
            user: self.user().to_owned(),
            now: self.started,
        }
    }

    pub(crate) fn analyzer(&self) -> Result<Analyzer<'_>> {
        let catalog = &**self.shared_catalog()?;
        let analyzer = Analyzer::new(Environment { catalog, context: self.context(), functions: &self.functions });
        Ok(analyzer.with_history(self).guarded((!self.is_admin()).then_some(self)))
    }

    pub(crate) fn engine(&self) -> Result<Arc<Engine>> {
        Ok(self.engine.clone())
    }

    pub(crate) fn job_context(&self) -> Result<JobContext> {
        let resources = resources::for_jobs(&self.resources);
        let mut context = JobContext::new(self.catalog()?, self.file_systems()?, self.settings().clone(), resources);
        context.progress = self.progress.clone();
        context.transaction = Some(self.transaction.clone());
        if !self.is_silent() {
            context.tell = self.messages.clone();
        }
        Ok(context)
    }

    /// Says, from any thread, how much of the next statement's input has been read.
    pub fn watch_progress(&mut self) -> impl Fn() -> Option<f64> + Send + use<> {
        let progress = Arc::<Progress>::default();
        self.progress = progress.clone();
        move || progress.fraction()
    }

    /// Silences [`Self::info`] whatever the settings say, as for an initialization file.
    pub fn set_quiet(&mut self, quiet: bool) {
        self.quiet = quiet;
    }

    pub fn is_silent(&self) -> bool {
        self.quiet || self.settings().flag("hive.session.silent")
    }

    /// Tells the user how the work is going, unless the session is silent.
    pub fn info(&self, message: impl Display) {
        if !self.is_silent() {
            (self.messages)(&message.to_string());
        }
    }

    pub fn warn(&self, message: impl Display) {
        (self.messages)(&self.config.redact(&format!("Warning: {message}")));
    }

    /// Reads a script from a local path or a URI.
    pub fn read_script(&self, path: &str) -> Result<Vec<u8>> {
        if self.config.is_authenticated() {
            self.require_admin("reading a script")?;
        }
        if path.contains("://") || path.starts_with("file:") {
            return self.file_systems()?.read(&Location::parse(path)?);
        }
        std::fs::read(path).map_err(|error| Error::execution(format_args!("{path}: {error}")))
    }

    /// The names worth completing: settings, functions, databases, and this database's tables and their columns.
    pub fn completions(&self) -> Vec<String> {
        const MOST_TABLES_TO_OPEN: usize = 200;
        let builtin = settings::all().map(|setting| setting.key).chain(skep_functions::names());
        let mut names: Vec<String> = builtin.map(str::to_owned).chain(self.functions.keys().cloned()).collect();
        let Ok(catalog) = self.visible_catalog() else { return names };
        names.extend(catalog.database_names().unwrap_or_default());
        let tables = catalog.table_names(&self.database).unwrap_or_default();
        for (table, _) in tables.iter().take(MOST_TABLES_TO_OPEN) {
            if let Ok(Some(table)) = catalog.table(&TableName::new(&self.database, table)) {
                names.extend(
                    table.storage.columns.iter().chain(&table.partition_columns).map(|column| column.name.clone()),
                );
            }
        }
        names.extend(tables.into_iter().map(|(table, _)| table));
        names
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.in_transaction() {
            self.warn("The session ends in a transaction, which is rolled back");
        }
        self.end_transaction();
        if self.catalog.get().is_some()
            && let Err(error) = ddl::drop_temporary_tables(self)
        {
            self.warn(format_args!("Cannot drop the temporary tables: {error}"));
        }
    }
}

fn show_conf(key: &str) -> Result<Outcome> {
    let Some(setting) = settings::known(key) else {
        let error = Error::semantic(format_args!("Invalid configuration name {key}"));
        return Err(error.suggest(key, settings::all().map(|setting| setting.key)));
    };
    let kind = match setting.kind {
        settings::Kind::Flag => "BOOLEAN",
        settings::Kind::Int => "INT",
        settings::Kind::Size => "LONG",
        settings::Kind::Text | settings::Kind::Choice(_) => "STRING",
    };
    let row = [setting.default, kind, setting.help].map(|cell| Some(cell.to_owned()));
    Ok(Outcome::text(&["default", "type", "desc"], vec![row.into()]))
}
