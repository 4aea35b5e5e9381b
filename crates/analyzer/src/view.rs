//! Views: the text that is stored for one, and the reading of that text.

use std::collections::BTreeMap;

use skep_base::{Error, Result, Span};
use skep_catalog::Table;
use skep_syntax::{Dialect, ast, backquoted};

use crate::frame::{Frame, OpenView};
use crate::plan::walk;
use crate::query::Position;
use crate::scope::{Output, ScopeColumn};
use crate::{Analyzer, Query};

pub type Edits = BTreeMap<Span, String>;

/// The definition of a view.
pub struct View {
    pub query: Query,
    /// The text with each table's database and each `*` spelt out, so that it keeps its meaning.
    pub expanded: String,
}

pub fn quote_column(column: &ScopeColumn) -> String {
    match &column.table {
        Some(table) => format!("{}.{}", backquoted(&table.name), backquoted(&column.name)),
        None => backquoted(&column.name),
    }
}

impl Analyzer<'_> {
    pub fn view(&self, definition: &ast::ViewQuery) -> Result<View> {
        self.edits.replace(Some(Edits::new()));
        let output = self.frame().query(&definition.query, Position::Nested);
        let edits = self.edits.take().unwrap_or_default();
        let query = output?.into_query();
        if let Some(table) = self.tables().iter().find(|table| table.temporary) {
            return Err(Error::semantic(format_args!("View definition references temporary table {}", table.name)));
        }
        let expanded = apply(&definition.text, definition.query.span.start as usize, edits);
        Ok(View { query, expanded: Dialect::of(self.settings()).with_backticks(&expanded)? })
    }
}

/// `text` starts at `offset` of the statement that the spans are in.
fn apply(text: &str, offset: usize, edits: Edits) -> String {
    let (mut expanded, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        let range = span.range();
        if let Some(between) = range.start.checked_sub(offset).and_then(|start| text.get(copied..start)) {
            expanded.extend([between, &replacement]);
            copied = range.end - offset;
        }
    }
    expanded + text.get(copied..).unwrap_or_default()
}

impl<'f> Frame<'f> {
    pub fn open_view(&self, view: &'f Table) -> Result<OpenView<'f>> {
        let mut open: Vec<_> = std::iter::successors(self.view, |open| open.parent).map(|open| open.name).collect();
        if open.contains(&&view.name) {
            open.reverse();
            let cycle: Vec<_> = open.iter().chain([&&view.name]).map(ToString::to_string).collect();
            let cycle = cycle.join(" -> ");
            return Err(Error::semantic(format_args!("Recursive view {} detected (cycle: {cycle}).", view.name)));
        }
        Ok(OpenView { name: &view.name, table: view, parent: self.view })
    }

    pub fn read_view(&self, view: &Table, text: &str) -> Result<Output> {
        let (open, Self { in_policy, is_concealed, depth, .. }) = (self.open_view(view)?, *self);
        let frame = Frame {
            database: &view.name.database,
            view: Some(&open),
            in_policy,
            is_concealed,
            depth,
            ..Frame::new(self.analyzer)
        };
        let mut output = Dialect::of(self.settings())
            .parse_view(text)
            .and_then(|query| frame.query(&query, Position::Nested))
            .map_err(|error| error.without_span().note(format_args!("in the definition of view {}", view.name)))?;
        self.count_growth(walk::nodes(&output.plan).count())?;
        if output.columns.len() != view.columns().count() {
            return Err(Error::semantic(format_args!("The query of view {} no longer gives its columns", view.name)));
        }
        for (column, declared) in output.columns.iter_mut().zip(view.columns()) {
            column.name.clone_from(&declared.name);
        }
        Ok(output)
    }
}
