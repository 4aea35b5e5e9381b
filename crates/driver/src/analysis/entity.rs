//! The things that statements read and write.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use skep_catalog::{Table, TableName};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Entity {
    Database(String),
    /// A table or a view.
    Table(TableName),
    /// With a name such as `day=2024-01-31/hour=7`.
    Partition(TableName, String),
    /// `local` if the statement says LOCAL.
    Path {
        uri: String,
        local: bool,
    },
    /// `database.function`, or the bare name of a temporary function or a macro.
    Function(String),
}

impl Entity {
    /// Of a table or one of its partitions.
    pub fn table_name(&self) -> Option<&TableName> {
        match self {
            Self::Table(name) | Self::Partition(name, _) => Some(name),
            _ => None,
        }
    }

    /// The table or the path, if the entity has rows.
    pub(crate) fn dataset(&self) -> Option<Self> {
        match self {
            Self::Path { .. } => Some(self.clone()),
            _ => self.table_name().cloned().map(Self::Table),
        }
    }

    /// The partition with these values or, unless there is one for each partition column, the table.
    pub(crate) fn within(table: &Table, values: &[String]) -> Self {
        match table.is_partitioned() && values.len() == table.partition_columns.len() {
            true => Self::Partition(table.name.clone(), table.partition_name(values)),
            false => Self::Table(table.name.clone()),
        }
    }
}

/// As Hive names it: `database:sales`, `sales@orders`, `sales@orders@day=1`.
impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Database(name) => write!(f, "database:{name}"),
            Self::Table(table) => write!(f, "{}@{}", table.database, table.name),
            Self::Partition(table, name) => write!(f, "{}@{}@{name}", table.database, table.name),
            Self::Path { uri: name, .. } | Self::Function(name) => f.write_str(name),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Read {
    pub entity: Entity,
    /// The table or view that the entity is or lies in, if it exists.
    pub table: Option<Arc<Table>>,
    /// Those that are named anywhere, or that a `*` stands for, whether or not a result needs them.
    pub columns: BTreeSet<String>,
    /// The view whose text names the entity. `None` if the statement does.
    pub through: Option<TableName>,
}

#[derive(Clone, Debug)]
pub struct Write {
    pub entity: Entity,
    /// The table or view that the entity is or lies in, if it exists.
    pub table: Option<Arc<Table>>,
    pub kind: WriteKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WriteKind {
    Insert,
    /// TRUNCATE too.
    Overwrite,
    Update,
    Delete,
    Create,
    Alter,
    Drop,
    /// The database in which something is created or dropped.
    Within,
}

impl WriteKind {
    pub(super) fn of_insert(overwrite: bool) -> Self {
        if overwrite { Self::Overwrite } else { Self::Insert }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Insert => "insert",
            Self::Overwrite => "overwrite",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::Create => "create",
            Self::Alter => "alter",
            Self::Drop => "drop",
            Self::Within => "within",
        }
    }
}
