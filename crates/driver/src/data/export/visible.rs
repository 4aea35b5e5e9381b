//! The export of a table whose files hold what the user may not see. Its rows are read as a query reads them.

use std::sync::Arc;

use datafusion::logical_expr::Expr;
use skep_analyzer::plan::build;
use skep_base::Result;
use skep_catalog::{Column, DEFAULT_PARTITION, Table};
use skep_engine::JobContext;
use skep_engine::write::{WriteSpec, Written};
use skep_functions::Typed;
use skep_storage::Location;
use skep_syntax::ast::Export;
use skep_types::HiveType;

use super::Contents;
use crate::ddl::Context;
use crate::ddl::partition::Spec;

/// The table without its statistics, and the files of its rows. A partition in which the user sees none is left out.
pub async fn stage_rows(
    statement: &Export,
    staging: Location,
    context: &JobContext,
    cx: &Context<'_>,
) -> Result<(Table, Contents)> {
    let table = cx.session.visible_catalog()?.require_table(&cx.name(&statement.table))?;
    let rows = cx.session.analyzer()?.visible_rows(&statement.table)?.plan;
    let spec = statement.partition.as_ref().map(|spec| Spec::resolve(&table, spec, cx)).transpose()?;
    let keys = build::columns(&rows).into_iter().skip(table.storage.columns.len()).zip(&table.partition_columns);
    let given = keys.zip(spec.iter().flat_map(|spec| &spec.values));
    let conditions = given.filter_map(|((key, column), value)| Some(has_value(key, column, value.as_ref()?, cx)));
    let plan = build::filter(rows.clone(), conditions.collect::<Result<_>>()?)?;
    let spec = WriteSpec {
        staging,
        table: Arc::new(Table::clone(&table)),
        layout: table.storage.clone(),
        dynamic: table.partition_columns.iter().map(Column::field).collect(),
        events: None,
        is_local: false,
    };
    let mut manifest = cx.session.engine()?.prepare_write(plan, spec, context)?.run().await?;
    manifest.extend((manifest.is_empty() && !table.is_partitioned()).then(Written::default));
    let contents = manifest.into_iter().map(|written| (table.new_partition(written.values), written.files)).collect();
    Ok((table, contents))
}

fn has_value(key: Expr, column: &Column, value: &str, cx: &Context) -> Result<Expr> {
    if value == DEFAULT_PARTITION && column.ty != HiveType::String {
        return Ok(key.is_null());
    }
    Ok(key.eq(skep_functions::cast(Typed::string(value), &column.ty, &cx.session.context())?.expr))
}
