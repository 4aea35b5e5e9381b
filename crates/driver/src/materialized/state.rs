//! What a materialized view keeps in its properties, and what its query means now.

use std::collections::BTreeMap;
use std::sync::Arc;

use datafusion::logical_expr::LogicalPlan;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skep_analyzer::plan::{VirtualColumn, build};
use skep_base::{Error, Result, settings};
use skep_catalog::{Column, Partition, PartitionFilter, Table, TableName, TableVersion};
use skep_engine::JobContext;
use skep_formats::classes::Container;
use skep_functions::Typed;
use skep_optimizer::views::View;
use skep_types::HiveType;

use crate::Session;
use crate::fingerprint::Fingerprint;

pub const REWRITE: &str = "skep.view.rewrite";
/// The tables that the query read when the view was last built.
pub const SOURCES: &str = "skep.view.sources";
/// The [`Stamp`] of the view's rows, or `null`.
pub const STAMP: &str = "skep.view.stamp";
/// Set if its owner was no admin. They may be able to write and read its files, so it serves nobody else.
pub const PRIVATE: &str = "skep.view.private";
pub const DISTRIBUTE_COLUMNS: &str = "materializedview.distribute.columns";
pub const SORT_COLUMNS: &str = "materializedview.sort.columns";

pub fn read<T: DeserializeOwned>(view: &Table, key: &str) -> Option<T> {
    serde_json::from_str(view.properties.get(key)?).ok()
}

pub fn entry(key: &str, value: impl Serialize) -> (String, String) {
    (key.to_owned(), serde_json::json!(value).to_string())
}

pub fn sources(view: &Table) -> Vec<TableName> {
    read(view, SOURCES).unwrap_or_default()
}

/// Whether the view may answer this session's queries, and be built with this session's rights.
pub fn serves(view: &Table, session: &Session) -> bool {
    !view.flag(PRIVATE) || view.owner.name == session.user()
}

/// Two runs of a view's query with equal stamps give the same rows.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// A digest of the query, the definitions of its tables and the settings that give it its meaning.
    pub recipe: String,
    /// By table name.
    pub versions: BTreeMap<String, TableVersion>,
}

/// A view's query, analyzed for this statement.
pub struct Definition {
    /// Gives the view's columns.
    pub plan: LogicalPlan,
    pub sources: Vec<Arc<Table>>,
    /// `None` if the view's rows can't stand for the query's.
    recipe: Option<Fingerprint>,
}

impl Definition {
    pub fn new(view: &Table, session: &Session) -> Result<Self> {
        let in_view = |error: Error| error.without_span().note(format_args!("in the definition of {}", view.name));
        let (text, analyzer) = (view.view.as_ref().map_or("", |text| &text.expanded), session.analyzer()?);
        let query = skep_syntax::parse_query(text).and_then(|query| analyzer.query(&query)).map_err(in_view)?;
        let mut tables = analyzer.tables();
        if let Some(table) = tables.iter().find(|table| table.temporary) {
            return Err(in_view(Error::semantic(format_args!("A temporary table hides {}", table.name))));
        }

        let (results, context) = (build::columns(&query.plan), session.context());
        let (mut outputs, mut is_exact) = (Vec::new(), keeps_values(view) && !names_virtual_column(text, &tables));
        for (position, Column { name, ty, .. }) in view.columns().enumerate() {
            let Some((column, expr)) = query.columns.iter().zip(&results).find(|(column, _)| column.name == *name)
            else {
                return Err(in_view(Error::semantic(format_args!("The query gives no column '{name}'"))));
            };
            is_exact &= column.ty == *ty;
            let value = skep_functions::cast(Typed::new(expr.clone(), column.ty.clone()), ty, &context)?;
            outputs.push(value.expr.alias(format!("{name}#stored{position}")));
        }
        let plan = build::project(query.plan, outputs)?;
        let recipe = Fingerprint::of_query(text, &plan, &tables, session).filter(|_| is_exact).map(|mut recipe| {
            let keys = settings::of_answers().map(|setting| setting.key).chain(["skep.mounts"]);
            keys.for_each(|key| recipe.add(context.settings.text(key)));
            recipe
        });
        tables.retain(|table| !table.is_view());
        Ok(Self { plan, sources: tables, recipe })
    }

    /// The stamp of the rows that the query gives in this statement.
    pub fn stamp(&self, context: &JobContext) -> Result<Option<Stamp>> {
        let Some(mut recipe) = self.recipe.clone() else { return Ok(None) };
        let mut versions = BTreeMap::new();
        for table in &self.sources {
            let Some(version) = context.snapshot.writes.version(table, context)? else { return Ok(None) };
            versions.insert(table.name.to_string(), version);
            // Altering a partition is no write. Those that an insert adds are laid out as the table is.
            for Partition { values, storage, .. } in context.catalog.partitions(table, &PartitionFilter::all())? {
                if storage != table.storage.at(table.partition_location(&values)) {
                    recipe.add((values, storage));
                }
            }
        }
        Ok(Some(Stamp { recipe: recipe.finish(), versions }))
    }

    /// The view as the optimizer takes it, if it can answer queries and be rebuilt in part.
    pub fn for_optimizer(&self, view: &Table) -> Result<Option<View>> {
        if self.recipe.is_none() { Ok(None) } else { View::new(Arc::new(view.clone()), &self.plan) }
    }
}

/// Those change when files are compacted, which leaves a table's version as it is.
fn names_virtual_column(text: &str, tables: &[Arc<Table>]) -> bool {
    let views = tables.iter().filter_map(|table| Some(table.view.as_ref()?.expanded.as_str()));
    let mut texts = [text].into_iter().chain(views).map(str::to_lowercase);
    texts.any(|text| VirtualColumn::ALL.iter().any(|column| text.contains(column.name())))
}

/// Whether every value is read back as it was written. In text, a string can't hold the delimiters.
fn keeps_values(view: &Table) -> bool {
    let is_plain = |column: &Column| column.ty.is_primitive();
    let has_one_spelling = |Column { ty, .. }: &Column| {
        ty.is_integer()
            || matches!(ty, HiveType::String | HiveType::Varchar(_) | HiveType::Date | HiveType::Decimal { .. })
    };
    view.partition_columns.iter().all(has_one_spelling)
        && match Container::of(&view.storage.input_format) {
            Some(Container::Orc) => true,
            Some(Container::Parquet) => view.columns().all(is_plain),
            _ => false,
        }
}
