//! A script, from its splitting to the optimized plans of its statements.

mod mutate;
mod seeds;

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::SystemTime;

use datafusion_expr::{LogicalPlan, TableScan};
use parking_lot::Mutex;
use skep_analyzer::{Analyzer, Environment, hive_type};
use skep_base::{Result, Settings};
use skep_catalog::{Catalog, Column, SqliteCatalog, Table, TableKind, TableName, ViewText, property};
use skep_functions::Context;
use skep_optimizer::{Estimates, ScanEstimate};
use skep_syntax::ast::{ColumnDef, Ddl, Statement};

pub use mutate::mutate;
pub use seeds::seeds;

const DATABASE: &str = "default";

/// Kept from one input to the next, since making it takes longer than a check.
static CATALOG: LazyLock<Mutex<SqliteCatalog>> = LazyLock::new(|| Mutex::new(SqliteCatalog::in_memory()));

pub fn check(input: &[u8]) -> bool {
    let catalog = CATALOG.lock();
    for (name, _) in catalog.table_names(DATABASE).unwrap() {
        catalog.drop_table(&TableName::new(DATABASE, name)).unwrap();
    }
    let catalog = &*catalog;
    let run_all = || {
        let script = String::from_utf8_lossy(input);
        let failures = skep_syntax::split_script(&script).filter(|piece| run(piece.text, catalog).is_err());
        failures.count() == 0
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(skep_syntax::STACK_SIZE);
        thread.spawn_scoped(scope, run_all).unwrap().join().unwrap()
    })
}

pub(crate) fn context(settings: Settings) -> Context {
    Context { settings, database: DATABASE.into(), user: "u".into(), now: SystemTime::UNIX_EPOCH }
}

fn run(text: &str, catalog: &SqliteCatalog) -> Result<()> {
    let text = skep_syntax::substitute(text, 40, &|name| name.strip_prefix("hivevar:").map(String::from))?;
    let outcome = skep_syntax::parse_statement(&text).and_then(|statement| plan(&statement, catalog));
    // Showing an error finds its line and column from its span.
    outcome.inspect_err(|error| drop(error.headline(&text, 1)))
}

fn plan(statement: &Statement, catalog: &SqliteCatalog) -> Result<()> {
    let (settings, functions) = (Settings::new(), BTreeMap::new());
    let analyzer = Analyzer::new(Environment { catalog, context: context(settings.clone()), functions: &functions });
    let plans: Vec<LogicalPlan> = match statement {
        Statement::Query(query) => {
            let printed = query.to_string();
            let again = skep_syntax::parse_query(&printed).map(|query| query.to_string());
            assert_eq!(again.as_ref(), Ok(&printed), "a printed query must parse as itself");
            vec![analyzer.query(query)?.plan]
        }
        Statement::Insert(insert) => analyzer.insert(insert)?.into_iter().map(|write| write.query.plan).collect(),
        Statement::Modify(modify) => {
            let change = analyzer.modify(modify)?;
            change.ambiguous.into_iter().chain(change.deleted).chain(change.inserts).collect()
        }
        Statement::Ddl(ddl) => return define(ddl, &analyzer, catalog),
        _ => Vec::new(),
    };
    plans.into_iter().try_for_each(|plan| skep_optimizer::optimize(plan, &SizeOfName, &settings).map(drop))
}

/// Just enough DDL to give the later statements something to name.
fn define(ddl: &Ddl, analyzer: &Analyzer, catalog: &SqliteCatalog) -> Result<()> {
    let declared = |columns: &[ColumnDef]| -> Vec<_> {
        columns.iter().map(|column| Column::new(&column.name.name, hive_type(&column.ty))).collect()
    };
    let mut table = Table::default();
    let (name, query) = match ddl {
        Ddl::CreateTable(create) => {
            table.storage.columns = declared(&create.columns);
            table.partition_columns = declared(&create.partition_columns);
            table.properties.insert(property::TRANSACTIONAL.into(), "true".into());
            (&create.name, create.query.as_ref().map(|query| analyzer.query(query)).transpose()?)
        }
        Ddl::CreateView(create) => {
            let view = analyzer.view(&create.query)?;
            table.kind = TableKind::View;
            table.view = Some(ViewText { original: create.query.text.clone(), expanded: view.expanded });
            (&create.name, Some(view.query))
        }
        _ => return Ok(()),
    };
    if let Some(query) = query {
        table.storage.columns = query.columns.into_iter().map(|column| Column::new(column.name, column.ty)).collect();
    }
    table.name = TableName::new(DATABASE, &name.name.name);
    catalog.create_table(&table)
}

/// Lets the fuzzer choose the tables' sizes, and so the order of joins.
struct SizeOfName;

impl Estimates for SizeOfName {
    fn scan(&self, scan: &TableScan) -> Result<ScanEstimate> {
        let rows = 100_f64.powi(scan.table_name.table().len() as i32 % 5);
        Ok(ScanEstimate { rows, ..ScanEstimate::default() })
    }
}
