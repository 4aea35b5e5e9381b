//! Hive's names for the kinds of statement.

use skep_syntax::ast::{
    Access, AlterAction, AlterDatabase, AlterTable, Ddl, Describe, FunctionStatement, MaterializedView, Show,
    Statement, TransactionStatement,
};

pub(crate) fn name(statement: &Statement) -> &'static str {
    match statement {
        Statement::Query(_) | Statement::Insert(_) | Statement::Modify(_) => "QUERY",
        Statement::Prepare { .. } => "PREPARE QUERY",
        Statement::Execute(_) => "EXECUTE QUERY",
        Statement::Explain { .. } => "EXPLAIN",
        Statement::Load(_) => "LOAD",
        Statement::Analyze(_) => "ANALYZE_TABLE",
        Statement::Export(_) => "EXPORT",
        Statement::Import(_) => "IMPORT",
        Statement::Ddl(statement) => ddl(statement),
        Statement::Access(statement) => access(statement),
        Statement::MaterializedView(statement) => match statement {
            MaterializedView::Create(_) => "CREATE_MATERIALIZED_VIEW",
            MaterializedView::Rebuild(_) => "ALTER_MATERIALIZED_VIEW_REBUILD",
            MaterializedView::SetRewrite { .. } => "ALTER_MATERIALIZED_VIEW_REWRITE",
            MaterializedView::Drop { .. } => "DROP_MATERIALIZED_VIEW",
        },
        Statement::Function(statement) => match **statement {
            FunctionStatement::Create { .. } => "CREATEFUNCTION",
            FunctionStatement::Drop { .. } => "DROPFUNCTION",
            FunctionStatement::CreateMacro { .. } => "CREATEMACRO",
            FunctionStatement::DropMacro { .. } => "DROPMACRO",
            FunctionStatement::Show { .. } => "SHOWFUNCTIONS",
            FunctionStatement::Describe { .. } => "DESCFUNCTION",
            FunctionStatement::Reload => "RELOADFUNCTION",
        },
        Statement::Transaction(statement) => match statement {
            TransactionStatement::Start { .. } => "START TRANSACTION",
            TransactionStatement::Commit => "COMMIT",
            TransactionStatement::Rollback => "ROLLBACK",
            TransactionStatement::Abort(_) => "ABORT TRANSACTIONS",
            TransactionStatement::ShowTransactions => "SHOW TRANSACTIONS",
            TransactionStatement::ShowLocks(_) => "SHOWLOCKS",
            TransactionStatement::ShowCompactions { .. } => "SHOW COMPACTIONS",
        },
    }
}

fn access(statement: &Access) -> &'static str {
    match statement {
        Access::CreateRole(_) => "CREATEROLE",
        Access::DropRole(_) => "DROPROLE",
        Access::SetRole(_) => "SET_ROLE",
        Access::GrantRoles(_) => "GRANT_ROLE",
        Access::RevokeRoles(_) => "REVOKE_ROLE",
        Access::Grant(_) => "GRANT_PRIVILEGE",
        Access::Revoke(_) => "REVOKE_PRIVILEGE",
        Access::CreatePolicy(_) => "CREATE_POLICY",
        Access::DropPolicy { .. } => "DROP_POLICY",
        Access::ShowRoles | Access::ShowCurrentRoles => "SHOW_ROLES",
        Access::ShowRoleGrant(_) => "SHOW_ROLE_GRANT",
        Access::ShowPrincipals(_) => "SHOW_ROLE_PRINCIPALS",
        Access::ShowGrant { .. } => "SHOW_GRANT",
        Access::ShowPolicies(_) => "SHOW_POLICIES",
    }
}

fn ddl(statement: &Ddl) -> &'static str {
    match statement {
        Ddl::CreateDatabase(_) => "CREATEDATABASE",
        Ddl::AlterDatabase { action: AlterDatabase::SetProperties(_), .. } => "ALTERDATABASE",
        Ddl::AlterDatabase { action: AlterDatabase::SetOwner(_), .. } => "ALTERDATABASE_OWNER",
        Ddl::AlterDatabase { .. } => "ALTERDATABASE_LOCATION",
        Ddl::DropDatabase { .. } => "DROPDATABASE",
        Ddl::Use(_) => "SWITCHDATABASE",
        Ddl::CreateTable(table) if table.query.is_some() => "CREATETABLE_AS_SELECT",
        Ddl::CreateTable(_) => "CREATETABLE",
        Ddl::AlterTable(statement) => alter(statement),
        Ddl::DropTable { .. } => "DROPTABLE",
        Ddl::CreateView(_) => "CREATEVIEW",
        Ddl::DropView { .. } => "DROPVIEW",
        Ddl::Truncate { .. } => "TRUNCATETABLE",
        Ddl::Msck(_) => "MSCK",
        Ddl::Describe(Describe::Database { .. }) => "DESCDATABASE",
        Ddl::Describe(Describe::Table { .. }) => "DESCTABLE",
        Ddl::Show(show) => match show {
            Show::Databases { .. } => "SHOWDATABASES",
            Show::Tables { .. } => "SHOWTABLES",
            Show::Views { .. } => "SHOWVIEWS",
            Show::MaterializedViews { .. } => "SHOWMATERIALIZEDVIEWS",
            Show::Columns { .. } => "SHOWCOLUMNS",
            Show::Partitions { .. } => "SHOWPARTITIONS",
            Show::CreateDatabase(_) => "SHOW_CREATEDATABASE",
            Show::CreateTable(_) => "SHOW_CREATETABLE",
            Show::TableExtended { .. } => "SHOW_TABLESTATUS",
            Show::Properties { .. } => "SHOW_TBLPROPERTIES",
            Show::Conf(_) => "SHOWCONF",
        },
    }
}

fn alter(AlterTable { view, partition, action, .. }: &AlterTable) -> &'static str {
    use AlterAction::*;
    let either = |of_table, of_partition| if partition.is_some() { of_partition } else { of_table };
    match action {
        Rename(_) if *view => "ALTERVIEW_RENAME",
        Rename(_) => "ALTERTABLE_RENAME",
        SetProperties(_) | UnsetProperties { .. } if *view => "ALTERVIEW_PROPERTIES",
        SetProperties(_) | UnsetProperties { .. } => "ALTERTABLE_PROPERTIES",
        SetOwner(_) => "ALTERTABLE_OWNER",
        SetQuery(_) => "ALTERVIEW_AS",
        AddColumns { .. } => "ALTERTABLE_ADDCOLS",
        ReplaceColumns { .. } => "ALTERTABLE_REPLACECOLS",
        ChangeColumn { .. } => "ALTERTABLE_RENAMECOL",
        UpdateColumns { .. } => "ALTERTABLE_UPDATECOLUMNS",
        ChangePartitionColumn(_) => "ALTERTABLE_PARTCOLTYPE",
        AddConstraint(_) => "ALTERTABLE_ADDCONSTRAINT",
        DropConstraint(_) => "ALTERTABLE_DROPCONSTRAINT",
        AddPartitions { .. } => "ALTERTABLE_ADDPARTS",
        DropPartitions { .. } => "ALTERTABLE_DROPPARTS",
        RenamePartition(_) => "ALTERTABLE_RENAMEPART",
        ExchangePartition { .. } => "ALTERTABLE_EXCHANGEPARTITION",
        Touch(_) => "ALTERTABLE_TOUCH",
        Archive(_) => "ALTERTABLE_ARCHIVE",
        Unarchive(_) => "ALTERTABLE_UNARCHIVE",
        SetSerde { .. } => either("ALTERTABLE_SERIALIZER", "ALTERPARTITION_SERIALIZER"),
        SetSerdeProperties(_) | UnsetSerdeProperties(_) => {
            either("ALTERTABLE_SERDEPROPERTIES", "ALTERPARTITION_SERDEPROPERTIES")
        }
        SetFileFormat(_) => either("ALTERTABLE_FILEFORMAT", "ALTERPARTITION_FILEFORMAT"),
        SetLocation(_) => either("ALTERTABLE_LOCATION", "ALTERPARTITION_LOCATION"),
        Concatenate => either("ALTER_TABLE_MERGE", "ALTER_PARTITION_MERGE"),
        Compact { .. } => "ALTERTABLE_COMPACT",
        ClusteredBy(_) | NotClustered | NotSorted => "ALTERTABLE_CLUSTER_SORT",
        SetBucketCount(_) => either("ALTERTABLE_BUCKETNUM", "ALTERPARTITION_BUCKETNUM"),
        SkewedBy(_) | NotSkewed | NotStoredAsDirectories => "ALTERTABLE_SKEWED",
        SetSkewedLocations(_) => "ALTERTBLPART_SKEWED_LOCATION",
        UpdateStatistics { .. } => either("ALTERTABLE_UPDATETABLESTATS", "ALTERTABLE_UPDATEPARTSTATS"),
    }
}
