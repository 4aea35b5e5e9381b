//! What a statement names, noted while it is analyzed: the plan has lost its views and its spelling by the end.

mod lineage;
mod spelling;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use skep_catalog::{Table, TableName};

pub use lineage::{Dependency, DependencyKind, KeyUse, Keyed, Lineage, Source};
use spelling::Spellings;

use crate::Analyzer;
use crate::frame::Frame;
use crate::scope::{Relation, ScopeColumn};

/// What to note besides the [`Names`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Tracing {
    /// How expressions are written, for the texts of [`Analyzer::lineage`].
    pub spelling: bool,
    /// A view is scanned like a table. Such a plan can't be run.
    pub keep_views: bool,
}

/// What a statement and its views name.
#[derive(Debug, Default)]
pub struct Names {
    pub mentions: Vec<Mention>,
    /// Permanent functions, as `database.function`.
    pub functions: BTreeSet<String>,
    /// The commands of TRANSFORM.
    pub programs: Vec<String>,
    pub(crate) has_sample: bool,
}

/// One place where a table or a view is read.
#[derive(Debug)]
pub struct Mention {
    pub table: Arc<Table>,
    /// The view in whose text it stands.
    pub through: Option<TableName>,
    pub columns: BTreeSet<String>,
}

pub(crate) struct Trace {
    options: Tracing,
    names: RefCell<Names>,
    spellings: RefCell<Spellings>,
}

impl Analyzer<'_> {
    pub fn traced(self, options: Tracing) -> Self {
        Self { trace: Some(Trace { options, names: RefCell::default(), spellings: RefCell::default() }), ..self }
    }

    /// What has been named since the last call, if the analyzer is traced.
    pub fn take_names(&self) -> Names {
        self.trace.as_ref().map(|trace| trace.names.take()).unwrap_or_default()
    }
}

impl Frame<'_> {
    pub fn note(&self, note: impl FnOnce(&mut Names)) {
        if let Some(trace) = &self.analyzer.trace {
            note(&mut trace.names.borrow_mut());
        }
    }

    /// Notes that `relation` is a reading of `table`. From here on, naming one of its columns counts.
    pub fn mention(&self, table: &Arc<Table>, mut relation: Relation) -> Relation {
        self.note(|names| {
            relation.scope.set_mention(names.mentions.len());
            let through = self.view.map(|view| view.name.clone());
            names.mentions.push(Mention { table: table.clone(), through, columns: BTreeSet::new() });
        });
        relation
    }

    pub fn note_column(&self, column: &ScopeColumn) {
        if let Some(mention) = column.mention {
            self.note(|names| _ = names.mentions[mention].columns.insert(column.name.clone()));
        }
    }

    /// Whether lineage ends at this view. It must at one of the catalog's own, which has no text.
    pub fn keeps(&self, table: &Table) -> bool {
        table.is_view()
            && self.analyzer.trace.as_ref().is_some_and(|trace| trace.options.keep_views || table.view.is_none())
    }
}
