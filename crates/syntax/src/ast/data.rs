//! Statements that read or write a table's files.

use skep_base::Span;

use super::{Cte, Expr, FileFormat, Ident, ObjectName, PartitionSpec, Query, Relation, RowFormat};

/// `[WITH ...] INSERT ... query`, or `[WITH ...] FROM source INSERT ... SELECT ... [INSERT ... SELECT ...]...`
#[derive(Clone, Debug)]
pub struct Insert {
    pub with: Vec<Cte>,
    /// The leading FROM. With it, each branch's body is a `Select` that has no `from` of its own.
    pub source: Option<Relation>,
    pub branches: Vec<InsertBranch>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct InsertBranch {
    pub destination: Destination,
    pub query: Query,
}

#[derive(Clone, Debug)]
pub enum Destination {
    Table(TableDestination),
    Directory(DirectoryDestination),
}

/// `INTO [TABLE] name [PARTITION (...)] [(column, ...)]` or `OVERWRITE TABLE name [PARTITION (...)] [IF NOT EXISTS]`
#[derive(Clone, Debug)]
pub struct TableDestination {
    pub table: ObjectName,
    pub partition: Option<PartitionSpec>,
    pub columns: Vec<Ident>,
    pub overwrite: bool,
    pub if_not_exists: bool,
}

/// `OVERWRITE [LOCAL] DIRECTORY 'path' [ROW FORMAT ...] [STORED AS ...]`
#[derive(Clone, Debug)]
pub struct DirectoryDestination {
    pub local: bool,
    pub path: String,
    pub row_format: Option<RowFormat>,
    pub file_format: Option<FileFormat>,
    pub span: Span,
}

/// `LOAD DATA [LOCAL] INPATH 'path' [OVERWRITE] INTO TABLE name [PARTITION (...)] [INPUTFORMAT 'class' SERDE 'class']`
#[derive(Clone, Debug)]
pub struct Load {
    pub local: bool,
    pub path: String,
    pub path_span: Span,
    pub overwrite: bool,
    pub table: ObjectName,
    pub partition: Option<PartitionSpec>,
    /// The input format and the SerDe of the files.
    pub source_format: Option<(String, String)>,
}

/// `ANALYZE TABLE name [PARTITION (...)] COMPUTE STATISTICS [NOSCAN | FOR COLUMNS [column, ...]]`
#[derive(Clone, Debug)]
pub struct Analyze {
    pub table: ObjectName,
    pub partition: Option<PartitionSpec>,
    pub no_scan: bool,
    /// `Some` with FOR COLUMNS; an empty list means all of them.
    pub columns: Option<Vec<Ident>>,
}

/// `EXPORT TABLE name [PARTITION (...)] TO 'path'`
#[derive(Clone, Debug)]
pub struct Export {
    pub table: ObjectName,
    pub partition: Option<PartitionSpec>,
    pub path: String,
}

/// `IMPORT [[EXTERNAL] TABLE name [PARTITION (...)]] FROM 'path' [LOCATION 'path']`
#[derive(Clone, Debug)]
pub struct Import {
    pub external: bool,
    pub table: Option<ObjectName>,
    pub partition: Option<PartitionSpec>,
    pub path: String,
    pub location: Option<String>,
}

/// `EXECUTE name [USING value, ...]`
#[derive(Clone, Debug)]
pub struct Execute {
    pub name: Ident,
    pub arguments: Vec<Expr>,
}
