//! CREATE MATERIALIZED VIEW.

use skep_base::{Error, Result};
use skep_catalog::{Table, TableKind, ViewText, property};
use skep_syntax::ast::{CreateMaterializedView, CreateTable, FileFormat, Ident};

use super::state::{self, DISTRIBUTE_COLUMNS, Definition, PRIVATE, REWRITE, SORT_COLUMNS};
use crate::ddl::Context;
use crate::ddl::create_table::define_from_query;

/// The view, not yet in the catalog. `None` if IF NOT EXISTS finds one.
pub fn define(create: &CreateMaterializedView, cx: &Context) -> Result<Option<Table>> {
    let mut clauses = CreateTable { managed: true, ..create.table.clone() };
    let name = cx.name(&clauses.name);
    if cx.catalog.table(&name)?.is_some() {
        return if clauses.if_not_exists { Ok(None) } else { Err(super::already_exists(&name)) };
    }
    let analyzer = cx.session.analyzer()?;
    let query = analyzer.view(&create.query)?;
    if analyzer.tables().is_empty() {
        return Err(Error::semantic("Materialized view must have a table defined."));
    }
    let format = cx.settings.text("hive.materializedview.fileformat").to_lowercase();
    clauses.file_format.get_or_insert(FileFormat::Named(Ident { name: format, span: clauses.name.span }));
    let Some(mut view) = define_from_query(&clauses, &query.query.columns, cx.session)? else { return Ok(None) };
    if view.is_external() {
        return Err(Error::semantic("A materialized view can't be external"));
    }
    view.kind = TableKind::MaterializedView;
    view.view = Some(ViewText { original: create.query.text.clone(), expanded: query.expanded });
    // A rebuild is atomic in any format, and nothing else writes, so there is no use for deltas.
    view.properties.retain(|key, _| !key.starts_with(property::TRANSACTIONAL));
    view.properties.insert(REWRITE.to_owned(), create.rewrite.to_string());
    view.properties.extend((!cx.session.is_admin()).then(|| state::entry(PRIVATE, true)));
    for (key, columns) in [(DISTRIBUTE_COLUMNS, &create.distributed_on), (SORT_COLUMNS, &create.sorted_on)] {
        let names = columns.iter().map(|column| data_column(column, &view)).collect::<Result<Vec<_>>>()?;
        view.properties.extend((!names.is_empty()).then(|| state::entry(key, names)));
    }
    cx.catalog.check_writable(&view)?;
    if create.rewrite {
        check_rewriting(&view, cx)?;
    }
    Ok(Some(view))
}

fn data_column<'a>(Ident { name, span }: &'a Ident, view: &Table) -> Result<&'a str> {
    let problem = match view.column(name) {
        None => "The query has no such column",
        Some(_) if view.partition_column_index(name).is_some() => {
            "Same column cannot be present in partition and cluster/distribute clause"
        }
        Some(_) => return Ok(name),
    };
    Err(Error::semantic(format_args!("{problem}. Column name: {name}")).at(*span))
}

pub fn check_rewriting(view: &Table, cx: &Context) -> Result<()> {
    let definition = Definition::new(view, cx.session)?;
    if let Some(table) = definition.sources.iter().find(|table| !table.is_transactional()) {
        let message = "Automatic rewriting for materialized view cannot be enabled \
                       if the materialized view uses non-transactional tables";
        return Err(
            Error::semantic(message).note(format_args!("{} is one; the view needs DISABLE REWRITE", table.name))
        );
    }
    if definition.for_optimizer(view)?.is_none() {
        cx.session.warn(format_args!(
            "No query will be rewritten to use {}: that takes deterministic selects, inner joins and one grouping, \
             stored as ORC or Parquet",
            view.name
        ));
    }
    Ok(())
}
