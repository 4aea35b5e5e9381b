//! Which columns feed which, across scripts.

mod focus;
mod formats;
mod recorder;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

pub use focus::{Direction, Focus};
pub(crate) use recorder::{Flows, Recorder};

/// The tables, views and output folders of the scripts, by name. Temporary tables are seen through.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Graph {
    tables: BTreeMap<String, Node>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Node {
    kind: &'static str,
    /// All that is read to write it, also for conditions alone.
    inputs: BTreeSet<String>,
    written_at: BTreeSet<Line>,
    columns: Vec<Column>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Column {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    derivations: BTreeSet<Derivation>,
}

/// How one statement fills a column.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Derivation {
    #[serde(flatten)]
    at: Line,
    expression: String,
    sources: BTreeSet<Target>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Line {
    file: String,
    line: usize,
}

/// A column or, as a source of `count(*)`, a table's rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Target {
    table: String,
    column: Option<String>,
}

impl Line {
    /// Where the text of a view is, if no script has it.
    const IN_METASTORE: Self = Self { file: String::new(), line: 0 };
}

impl Graph {
    pub(crate) fn merge(&mut self, other: Self) {
        for (name, node) in other.tables {
            self.add(name, node);
        }
    }

    /// Leaves one definition of each view that a script both defines and reads.
    pub(crate) fn prefer_scripts(&mut self) {
        for node in self.tables.values_mut() {
            if node.written_at.remove(&Line::IN_METASTORE) && !node.written_at.is_empty() {
                node.columns.iter_mut().for_each(|column| column.derivations.retain(|it| it.at != Line::IN_METASTORE));
            }
        }
    }

    fn add(&mut self, name: String, Node { kind, inputs, written_at, columns }: Node) {
        let node = self.tables.entry(name).or_insert_with(|| Node { kind, ..Node::default() });
        node.inputs.extend(inputs);
        node.written_at.extend(written_at);
        for (position, column) in columns.into_iter().enumerate() {
            let is_same = |known: &Column| known.name == column.name;
            let is_in_place = node.columns.get(position).is_some_and(is_same);
            match if is_in_place { Some(position) } else { node.columns.iter().position(is_same) } {
                Some(position) => node.columns[position].derivations.extend(column.derivations),
                None => node.columns.push(column),
            }
        }
    }
}

impl Column {
    fn sources(&self) -> BTreeSet<&Target> {
        self.derivations.iter().flat_map(|derivation| &derivation.sources).collect()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.column {
            Some(column) => write!(f, "{}.{column}", self.table),
            None => f.write_str(&self.table),
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
