//! Statements that change the catalog, and the clauses they share.

use skep_base::Span;

use super::{AlterDatabase, AlterTable, BinaryOp, DataType, Describe, Expr, Ident, ObjectName, Query, Show};

#[derive(Clone, Debug)]
pub enum Ddl {
    CreateDatabase(CreateDatabase),
    AlterDatabase {
        name: Ident,
        action: AlterDatabase,
    },
    DropDatabase {
        name: Ident,
        if_exists: bool,
        cascade: bool,
    },
    Use(Ident),
    CreateTable(Box<CreateTable>),
    /// ALTER TABLE and ALTER VIEW.
    AlterTable(Box<AlterTable>),
    DropTable {
        name: ObjectName,
        if_exists: bool,
        purge: bool,
    },
    CreateView(Box<CreateView>),
    DropView {
        name: ObjectName,
        if_exists: bool,
    },
    /// `TRUNCATE [TABLE] name [PARTITION (...)] [COLUMNS (column, ...)] [FORCE]`
    Truncate {
        table: ObjectName,
        partition: Option<PartitionSpec>,
        columns: Vec<Ident>,
        force: bool,
    },
    Msck(Msck),
    Show(Show),
    Describe(Describe),
}

/// `'key' = 'value'`. Where a key may stand alone, its value is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    pub key: String,
    pub value: String,
}

/// `PARTITION (column [= value], ...)`
#[derive(Clone, Debug)]
pub struct PartitionSpec {
    pub values: Vec<PartitionValue>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PartitionValue {
    pub column: Ident,
    /// A literal, perhaps signed, or a call such as `current_date()`. `None` for a dynamic column.
    pub value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct CreateDatabase {
    pub name: Ident,
    pub if_not_exists: bool,
    pub comment: Option<String>,
    pub location: Option<String>,
    pub managed_location: Option<String>,
    pub properties: Vec<Property>,
}

/// CREATE TABLE in all its forms: with columns, with LIKE, or with AS.
#[derive(Clone, Debug)]
pub struct CreateTable {
    pub name: ObjectName,
    pub temporary: bool,
    pub external: bool,
    pub managed: bool,
    pub transactional: bool,
    pub if_not_exists: bool,
    pub like: Option<Like>,
    pub columns: Vec<ColumnDef>,
    /// Table constraints and those written on a column or a partition column, in order.
    pub constraints: Vec<Constraint>,
    pub comment: Option<String>,
    /// `PARTITIONED BY (name type, ...)`
    pub partition_columns: Vec<ColumnDef>,
    /// `PARTITIONED BY (name, ...)`, which picks columns of the query.
    pub partition_names: Vec<Ident>,
    pub buckets: Option<Buckets>,
    pub skew: Option<Skew>,
    pub row_format: Option<RowFormat>,
    pub file_format: Option<FileFormat>,
    pub location: Option<String>,
    pub properties: Vec<Property>,
    pub query: Option<Query>,
}

#[derive(Clone, Debug)]
pub enum Like {
    Table(ObjectName),
    /// `LIKE FILE PARQUET 'path'`
    File {
        format: Ident,
        path: String,
    },
}

#[derive(Clone, Debug)]
pub struct ColumnDef {
    pub name: Ident,
    pub ty: DataType,
    pub comment: Option<String>,
}

/// `[CONSTRAINT name] kind [ENABLE | DISABLE | [NOT] ENFORCED] [VALIDATE | NOVALIDATE] [RELY | NORELY]`
#[derive(Clone, Debug)]
pub struct Constraint {
    pub name: Option<Ident>,
    pub kind: ConstraintKind,
    /// The listed columns, or the one that the constraint is written on. Empty for a table's CHECK.
    pub columns: Vec<Ident>,
    /// Each is `None` where the statement doesn't say.
    pub enable: Option<bool>,
    pub validate: Option<bool>,
    pub rely: Option<bool>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ConstraintKind {
    PrimaryKey,
    Unique,
    ForeignKey {
        table: ObjectName,
        columns: Vec<Ident>,
    },
    NotNull,
    /// The text is the expression as written.
    Default {
        value: Expr,
        text: String,
    },
    Check {
        condition: Expr,
        text: String,
    },
}

/// `CLUSTERED BY (column, ...) [SORTED BY (column [ASC | DESC], ...)] INTO count BUCKETS`
#[derive(Clone, Debug)]
pub struct Buckets {
    pub columns: Vec<Ident>,
    pub sorted_by: Vec<SortColumn>,
    pub count: u32,
}

#[derive(Clone, Debug)]
pub struct SortColumn {
    pub name: Ident,
    pub descending: bool,
    pub nulls_first: Option<bool>,
}

/// `SKEWED BY (column, ...) ON (values) [STORED AS DIRECTORIES]`
#[derive(Clone, Debug)]
pub struct Skew {
    pub columns: Vec<Ident>,
    /// A list for each skewed value, meant to have an entry for each column.
    pub values: Vec<Vec<String>>,
    pub as_directories: bool,
}

#[derive(Clone, Debug)]
pub enum RowFormat {
    Delimited(Delimiters),
    /// `ROW FORMAT SERDE 'class' [WITH SERDEPROPERTIES (...)]`
    Serde {
        class: String,
        properties: Vec<Property>,
    },
}

/// The clauses of `ROW FORMAT DELIMITED`.
#[derive(Clone, Debug, Default)]
pub struct Delimiters {
    pub fields: Option<String>,
    pub escape: Option<String>,
    pub collection_items: Option<String>,
    pub map_keys: Option<String>,
    pub lines: Option<String>,
    pub null: Option<String>,
}

#[derive(Clone, Debug)]
pub enum FileFormat {
    /// `STORED AS ORC`
    Named(Ident),
    /// `STORED AS INPUTFORMAT 'class' OUTPUTFORMAT 'class'`. Only SET FILEFORMAT gives a SerDe.
    Classes { input: String, output: String, serde: Option<String> },
    /// `STORED BY 'class' | ICEBERG [WITH SERDEPROPERTIES (...)] [STORED AS format]`
    Handler { class: String, properties: Vec<Property>, stored_as: Option<Ident> },
}

#[derive(Clone, Debug)]
pub struct CreateView {
    pub name: ObjectName,
    pub or_replace: bool,
    pub if_not_exists: bool,
    /// Names, with their comments.
    pub columns: Vec<(Ident, Option<String>)>,
    pub comment: Option<String>,
    pub partitioned_on: Vec<Ident>,
    pub properties: Vec<Property>,
    pub query: ViewQuery,
}

/// A view's query with its text as written, which starts at `query.span.start` of the statement.
#[derive(Clone, Debug)]
pub struct ViewQuery {
    pub query: Query,
    pub text: String,
}

/// `MSCK [REPAIR] TABLE name [ADD | DROP | SYNC PARTITIONS [(filter, ...)]]`
#[derive(Clone, Debug)]
pub struct Msck {
    pub repair: bool,
    pub table: ObjectName,
    /// SYNC sets both; no option means ADD.
    pub add: bool,
    pub drop: bool,
    pub filter: Option<PartitionFilter>,
}

/// `PARTITION (column op value, ...)`: all of the comparisons hold.
#[derive(Clone, Debug)]
pub struct PartitionFilter {
    pub terms: Vec<PartitionTerm>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PartitionTerm {
    pub column: Ident,
    /// A comparison or LIKE.
    pub op: BinaryOp,
    pub value: Expr,
}
