//! What a FROM clause can name: tables, views, WITH queries and subqueries.

use std::sync::Arc;

use skep_base::{Code, Error, Result};
use skep_catalog::{Table, information_schema, query_history};
use skep_syntax::ast::{self, Ident, RelationKind};
use skep_syntax::backquoted;

use super::Position;
use crate::expr::Block;
use crate::frame::{CteState, Frame, With};
use crate::limits::QUERY_PARTS;
use crate::plan::{JoinHints, build};
use crate::scope::{Output, Qualifier, Relation, Scope};

const TOO_MANY_LABELS: Code = Code::new(10425, "WITH-clause query");

impl Frame<'_> {
    /// Without a FROM clause there is one row.
    pub fn source(&self, from: Option<&ast::Relation>) -> Result<Relation> {
        from.map_or_else(
            || Ok(Relation { plan: build::one_row(), scope: Scope::default() }),
            |from| self.relation(from),
        )
    }

    pub fn relation(&self, relation: &ast::Relation) -> Result<Relation> {
        match &relation.kind {
            RelationKind::Table(source) => self.named_source(source).and_then(|it| self.hinted(it)),
            RelationKind::Derived { query, alias, columns } => {
                self.derived(query, alias.as_ref(), columns).and_then(|it| self.hinted(it))
            }
            RelationKind::Join(join) => self.join(join),
            RelationKind::UniqueJoin(sources) => self.unique_join(sources),
            RelationKind::LateralView { input, view } => {
                let mut block = Block::new(*self, self.relation(input)?);
                block.lateral_view(view).map(|()| block.into_relation())
            }
            RelationKind::TableFunction(function) => self.partitioned_function(function).and_then(|it| self.hinted(it)),
        }
        .map_err(|error| error.at(relation.span))
    }

    fn hinted(&self, relation: Relation) -> Result<Relation> {
        if self.hints.is_empty() {
            return Ok(relation);
        }
        let hints = JoinHints::for_alias(self.hints, relation.scope.tables().first().map_or("", |table| &table.name));
        Ok(Relation { plan: hints.attach(&relation.plan)?, ..relation })
    }

    fn derived(&self, query: &ast::Query, alias: Option<&Ident>, labels: &[Ident]) -> Result<Relation> {
        let name = alias.map(|alias| self.alias(alias));
        Ok(label(self.query(query, Position::Nested)?, name.unwrap_or_default(), labels)?
            .into_relation(name.map(Qualifier::alias)))
    }

    pub fn alias<'i>(&self, alias: &'i Ident) -> &'i str {
        self.expand(alias.span, || backquoted(&alias.name));
        &alias.name
    }

    pub fn named_source(&self, source: &ast::TableSource) -> Result<Relation> {
        let name = &source.name;
        let alias = source.alias.as_ref().map(|alias| Qualifier::alias(self.alias(alias)));
        if name.database.is_none()
            && let Some(output) = self.cte(name)?
        {
            let relation = output.into_relation(alias.or_else(|| Some(Qualifier::alias(&name.name.name))));
            return self.sample_rows(relation, source.sample.as_ref(), None);
        }
        let table = self.analyzer.table(name, self.database)?;
        self.expand(name.span, || format!("{}.{}", backquoted(&table.name.database), backquoted(&table.name.name)));
        let qualifier = alias.unwrap_or_else(|| Qualifier {
            database: Some(table.name.database.clone()),
            name: table.name.name.clone(),
        });
        let relation = self.cleared(table.clone(), qualifier, source)?;
        self.watch_scan(&table, &relation, name.span);
        let relation = self.mention(&table, relation);
        self.sample_rows(relation, source.sample.as_ref(), Some(&*table).filter(|table| !table.is_view()))
    }

    /// All that a table or a view holds, or the files of it that a sample chooses.
    pub fn contents(
        &self,
        table: Arc<Table>,
        qualifier: Qualifier,
        sample: Option<&ast::Sample>,
        properties: &[ast::Property],
    ) -> Result<Relation> {
        if !table.is_view() || self.keeps(&table) {
            return self.scan(table, qualifier, sample, properties);
        }
        let output = match &table.view {
            Some(text) => self.read_view(&table, &text.expanded)?,
            None => {
                let rows = match self.analyzer.history.filter(|_| query_history::is(&table)) {
                    Some(history) => Some(history.rows(&table)?),
                    None => self.analyzer.with_visible(|catalog| information_schema::rows(&table, catalog))?,
                };
                let textless = || Error::semantic(format_args!("The view {} has no query", table.name));
                self.listed_rows(&table.storage.columns, rows.ok_or_else(textless)?)?
            }
        };
        Ok(output.into_relation(Some(qualifier)))
    }

    /// The WITH query of this name. Within itself, the name means whatever it means further out.
    fn cte(&self, name: &ast::ObjectName) -> Result<Option<Output>> {
        let mut recursive = false;
        for with in std::iter::successors(self.with, |with| with.parent) {
            let Some((cte, state)) = with.entries.iter().find(|(cte, _)| cte.name.name == name.name.name) else {
                continue;
            };
            if matches!(*state.borrow(), CteState::Unused) {
                state.replace(CteState::Open);
                let output = self.shared_cte(cte, with);
                state.replace(CteState::Unused);
                state.replace(CteState::Analyzed(Box::new(output?)));
            }
            match &*state.borrow() {
                CteState::Analyzed(output) => {
                    return Ok(Some(Output { plan: self.copy(&output.plan)?, columns: output.columns.clone() }));
                }
                _ => recursive = true,
            }
        }
        if recursive && self.analyzer.table(name, self.database).is_err() {
            return Err(Error::semantic(format_args!("Recursive cte {} detected", name.name.name)));
        }
        Ok(None)
    }

    fn shared_cte(&self, cte: &ast::Cte, with: &With) -> Result<Output> {
        self.count_growth(QUERY_PARTS)?;
        let output = Frame { with: Some(with), outer: with.outer, ..*self }.query(&cte.query, Position::Nested)?;
        let Output { plan, columns } = label(output, &cte.name.name, &cte.columns)?;
        Ok(Output { plan: build::shared(plan, &self.analyzer.ids, false), columns })
    }
}

/// Renames the leading columns.
fn label(mut output: Output, name: &str, labels: &[Ident]) -> Result<Output> {
    if let Some(extra) = labels.get(output.columns.len()) {
        let detail =
            format!("{name} returns {} columns, but {} labels were specified.", output.columns.len(), labels.len());
        return Err(Error::coded(TOO_MANY_LABELS, detail).at(extra.span));
    }
    for (column, label) in output.columns.iter_mut().zip(labels) {
        column.name.clone_from(&label.name);
    }
    Ok(output)
}
