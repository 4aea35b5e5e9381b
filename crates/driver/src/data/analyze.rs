//! ANALYZE TABLE ... COMPUTE STATISTICS.

use std::collections::BTreeMap;

use arrow::array::AsArray;
use futures::TryStreamExt;
use skep_analyzer::plan::build::{self, Ids};
use skep_base::{Code, Error, Result, codes};
use skep_catalog::{Change, ColumnStatistics, Partition, Storage, Table, property};
use skep_engine::JobContext;
use skep_functions::{AggregateOptions, Context, Typed};
use skep_syntax::ast::{Analyze, Ident};
use skep_types::HiveType;

use super::commit::{recorded_rows, statistics, total_size};
use super::{plans, target};
use crate::{Outcome, Session, ddl};

const VIEW: Code = Code::new(10091, "ANALYZE is not supported for views");

/// Raises the errors that EXPLAIN can find.
pub(crate) fn check_analyze(statement: &Analyze, session: &Session) -> Result<()> {
    let cx = &ddl::Context::new(session)?;
    ddl::partition::matching(&subject(statement, cx)?.0, statement.partition.as_ref(), cx).map(drop)
}

/// The table, and the positions of the columns to measure.
fn subject(statement: &Analyze, cx: &ddl::Context) -> Result<(Table, Vec<usize>)> {
    let table = cx.table(&statement.table).map_err(|error| error.at(statement.table.span))?;
    if table.is_view() {
        return Err(Error::coded(VIEW, "").at(statement.table.span));
    }
    let columns = statement.columns.as_ref().map_or(Ok(Vec::new()), |names| chosen_columns(&table, names))?;
    Ok((table, columns))
}

pub(crate) async fn analyze(statement: &Analyze, session: &mut Session) -> Result<Outcome> {
    let cx = &ddl::Context::new(session)?;
    let (table, columns) = subject(statement, cx)?;
    // The lock lasts until the figures are recorded, so that no overwrite makes them stale first.
    let context = session.job_context()?;
    context.snapshot.lock(&table, &context)?;
    let (mut changes, mut partitions) = (Vec::new(), Vec::new());
    for mut unit in target::units(&table, ddl::partition::matching(&table, statement.partition.as_ref(), cx)?) {
        let files = context.snapshot.entries(&table, &unit.storage.location, &context)?;
        let mut rows = if files.is_empty() { Some(0) } else { recorded_rows(&unit.properties, &files) };
        if !statement.no_scan && !files.is_empty() {
            let figures = measure(&table, &unit.storage, &columns, &context, session).await?;
            rows = figures.get(&(0, Figure::Rows)).and_then(|rows| rows.parse().ok());
            changes.push(column_change(&table, &unit, &columns, &figures, &context)?);
        }
        let mut set = statistics(files.len(), total_size(&files), rows);
        set.remove(property::LAST_DDL_TIME);
        if table.is_partitioned() {
            unit.properties.retain(|key, _| !property::STATISTICS.contains(&key.as_str()));
            unit.properties.extend(set);
            partitions.push(unit);
        } else {
            let unset = property::STATISTICS.iter().filter(|key| !set.contains_key(**key)).map(|key| key.to_string());
            changes.push(Change::SetProperties { table: table.name.clone(), unset: unset.collect(), set });
        }
    }
    changes.push(Change::PutPartitions { table: table.name.clone(), partitions });
    context.catalog.apply(&changes)?;
    super::report_misfits(&context, session);
    Ok(Outcome::none())
}

/// The positions of the named columns or, with no names, of all that can have statistics.
fn chosen_columns(table: &Table, names: &[Ident]) -> Result<Vec<usize>> {
    let columns = &table.storage.columns;
    if names.is_empty() {
        return Ok((0..columns.len()).filter(|position| columns[*position].ty.is_primitive()).collect());
    }
    let position = |Ident { name, span }: &Ident| match columns.iter().position(|column| column.name == *name) {
        Some(position) if columns[position].ty.is_primitive() => Ok(position),
        Some(position) => {
            let ty = &columns[position].ty;
            Err(Error::semantic(format_args!("Only primitive columns have statistics, and {name} is {ty}")).at(*span))
        }
        None if table.partition_column_index(name).is_some() => {
            Err(Error::semantic(format_args!("The partition column {name} has no statistics to gather")).at(*span))
        }
        None => {
            let error = Error::coded(codes::INVALID_COLUMN, name).at(*span);
            Err(error.suggest(name, columns.iter().map(|column| column.name.as_str())))
        }
    };
    names.iter().map(position).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Figure {
    Rows,
    Values,
    Distinct,
    Min,
    Max,
    AverageLength,
    MaxLength,
    Trues,
}

/// As they print, by the position of the column. Those that are NULL are left out.
type Figures = BTreeMap<(usize, Figure), String>;

impl Figure {
    fn of_type(ty: &HiveType) -> &'static [Self] {
        match ty {
            HiveType::Boolean => &[Self::Values, Self::Trues],
            HiveType::Binary => &[Self::Values, Self::AverageLength, Self::MaxLength],
            HiveType::String | HiveType::Varchar(_) | HiveType::Char(_) => {
                &[Self::Values, Self::Distinct, Self::AverageLength, Self::MaxLength]
            }
            _ => &[Self::Values, Self::Distinct, Self::Min, Self::Max],
        }
    }

    fn aggregate(self, column: Typed, context: &Context) -> Result<Typed> {
        let (name, argument) = match self {
            Self::Rows | Self::Values | Self::Distinct => ("count", column),
            Self::Min => ("min", column),
            Self::Max => ("max", column),
            Self::AverageLength => ("avg", skep_functions::call("length", vec![column], context)?),
            Self::MaxLength => ("max", skep_functions::call("length", vec![column], context)?),
            Self::Trues => ("sum", skep_functions::cast(column, &HiveType::Int, context)?),
        };
        let options = AggregateOptions { distinct: self == Self::Distinct, ..AggregateOptions::default() };
        skep_functions::aggregate(name, vec![argument], options, context)
    }
}

async fn measure(
    table: &Table,
    storage: &Storage,
    columns: &[usize],
    job: &JobContext,
    session: &Session,
) -> Result<Figures> {
    let (ids, context, declared) = (Ids::new("#"), session.context(), &table.storage.columns);
    let scan = plans::scan_files(table, storage.clone(), declared, &ids)?;
    let values = plans::typed_columns(&scan, declared.iter().map(|column| column.ty.clone()));
    let mut wanted = vec![((0, Figure::Rows), Figure::Rows.aggregate(Typed::int(1), &context)?)];
    for &position in columns {
        for figure in Figure::of_type(&values[position].ty) {
            wanted.push(((position, *figure), figure.aggregate(values[position].clone(), &context)?));
        }
    }
    let calls = wanted.iter().map(|(_, call)| call.expr.clone().alias(ids.fresh("figure"))).collect();
    let totals = build::aggregate(scan, Vec::new(), calls)?;
    let results = plans::typed_columns(&totals, wanted.iter().map(|(_, call)| call.ty.clone()));
    let texts = results.into_iter().map(|result| skep_functions::cast(result, &HiveType::String, &context));
    let job = session.engine()?.prepare(plans::select(totals, texts.collect::<Result<Vec<_>>>()?)?, job)?;
    let batches: Vec<_> = job.stream().try_collect().await?;
    let cells = batches.iter().filter(|batch| batch.num_rows() > 0).flat_map(|batch| batch.columns());
    let text = |cell: &arrow::array::ArrayRef| {
        Some(String::from_utf8_lossy(cell.as_binary_view().iter().next()??).into_owned())
    };
    Ok(wanted.iter().zip(cells).filter_map(|((key, _), cell)| Some((*key, text(cell)?))).collect())
}

/// The new statistics of `columns`, beside those that other columns have already.
fn column_change(
    table: &Table,
    unit: &Partition,
    columns: &[usize],
    figures: &Figures,
    context: &JobContext,
) -> Result<Change> {
    let mut statistics = context.catalog.column_statistics(&table.name, &unit.values)?;
    for &position in columns {
        let text = |figure| figures.get(&(if figure == Figure::Rows { 0 } else { position }, figure)).cloned();
        let count = |figure| text(figure)?.parse::<u64>().ok();
        let difference = |all, some| Some(count(all)? - count(some)?);
        let column = table.storage.columns[position].name.clone();
        statistics.retain(|known| known.column != column);
        statistics.push(ColumnStatistics {
            column,
            min: text(Figure::Min),
            max: text(Figure::Max),
            nulls: difference(Figure::Rows, Figure::Values),
            distinct: count(Figure::Distinct),
            average_length: text(Figure::AverageLength).and_then(|text| text.parse().ok()),
            max_length: count(Figure::MaxLength),
            trues: count(Figure::Trues),
            falses: difference(Figure::Values, Figure::Trues),
        });
    }
    Ok(Change::SetColumnStatistics { table: table.name.clone(), partition: unit.values.clone(), statistics })
}
