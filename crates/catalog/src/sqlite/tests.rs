use std::sync::Arc;

use skep_types::HiveType;

use super::*;
use crate::{Column, SessionCatalog, Storage};

fn table(name: &str) -> Table {
    Table {
        name: TableName::new("default", name),
        storage: Storage {
            columns: vec![Column::new("a", HiveType::array(HiveType::decimal(7, 2)))],
            location: format!("file:/warehouse/{name}"),
            ..Storage::default()
        },
        partition_columns: vec![Column::new("month", HiveType::Int), Column::new("tag", HiveType::String)],
        ..Table::default()
    }
}

fn put(table: &Table, values: &[[&str; 2]]) -> Change {
    let partitions = values.iter().map(|values| table.new_partition(values.map(String::from).to_vec())).collect();
    Change::PutPartitions { table: table.name.clone(), partitions }
}

#[test]
fn changes_apply_together_and_can_be_repeated() {
    let (catalog, old) = (SqliteCatalog::in_memory(), table("old"));
    let create = [Change::CreateTable(old.clone().into()), put(&old, &[["1", "a"]])];
    let doomed = [create[0].clone(), put(&table("missing"), &[["1", "a"]])];
    assert!(catalog.apply(&doomed).is_err());
    assert_eq!(catalog.table(&old.name).unwrap(), None);

    let new = table("new");
    let rename = [Change::AlterTable { name: old.name.clone(), table: new.clone().into() }, put(&new, &[["2", "b"]])];
    for changes in [&create, &create, &rename, &rename] {
        catalog.apply(changes).unwrap();
    }
    assert_eq!(catalog.table_names("default").unwrap(), [("new".to_owned(), TableKind::Managed)]);
    let partitions = catalog.partitions(&new, &PartitionFilter::all()).unwrap();
    let locations: Vec<_> = partitions.iter().map(|partition| partition.storage.location.as_str()).collect();
    assert_eq!(locations, ["file:/warehouse/old/month=1/tag=a", "file:/warehouse/new/month=2/tag=b"]);
    assert_eq!(partitions[0].storage.columns, new.storage.columns);
}

#[test]
fn a_filter_never_loses_a_match() {
    let (catalog, table) = (SqliteCatalog::in_memory(), table("t"));
    let months = ["0", "00", "1", "01", "10", "100", "-1", "+1"];
    let tags = ["a", "a/b", "0", "a0", "%", "é", " ", "\u{10ffff}"];
    let all: Vec<_> = months.iter().flat_map(|month| tags.map(|tag| [*month, tag])).collect();
    catalog.apply(&[Change::CreateTable(table.clone().into()), put(&table, &all)]).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let month = random.bool().then(|| random.choice([0, 1, 10, -1]).unwrap());
        let tag = random.bool().then(|| random.choice(tags).unwrap());
        let mut filter = PartitionFilter::all();
        if let Some(month) = month {
            filter = filter.one_of(0, vec![month.to_string()]);
        }
        if let Some(tag) = tag {
            filter = filter.one_of(1, vec![tag.to_owned()]);
        }
        let found = catalog.partition_values(&table, &filter).unwrap();
        for values in &all {
            let matches =
                month.is_none_or(|month| values[0].parse() == Ok(month)) && tag.is_none_or(|tag| values[1] == tag);
            assert!(!matches || found.iter().any(|found| found == values), "{filter:?} lost {values:?}");
        }
        assert_eq!(found.len() == all.len(), filter == PartitionFilter::all());
    }
}

#[test]
fn many_connections_create_one_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("home/metastore.db");
    std::thread::scope(|scope| {
        for n in 0..8 {
            let path = &path;
            scope.spawn(move || SqliteCatalog::new(path).create_table(&table(&format!("t{n}"))).unwrap());
        }
    });
    assert_eq!(SqliteCatalog::new(path).table_names("default").unwrap().len(), 8);
}

#[test]
fn a_newer_schema_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("metastore.db");
    Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let error = SqliteCatalog::new(path).database_names().unwrap_err();
    assert!(error.message().contains("version 999"), "{error}");
}

#[test]
fn a_file_from_before_grants_is_upgraded() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("metastore.db");
    Connection::open(&path).unwrap().execute_batch(include_str!("version_3.sql")).unwrap();
    let catalog = SqliteCatalog::new(&path);
    let orders = catalog.require_table(&TableName::new("sales", "orders")).unwrap();
    assert_eq!(orders.owner.name, "etl");
    assert_eq!(catalog.partition_values(&orders, &PartitionFilter::all()).unwrap(), [["1"]]);
    assert_eq!(catalog.materialized_views().unwrap().len(), 1);
    assert_eq!(Vec::from_iter(catalog.general_rules().unwrap().roles.into_keys()), ["admin", "public"]);
    assert_eq!(catalog.all_table_rules().unwrap(), []);

    catalog.change_table_rules(&orders, |_, _| Ok(())).unwrap();
    assert_eq!(SqliteCatalog::new(path).all_table_rules().unwrap()[0].0, orders.name);
}

#[test]
fn locations_in_the_home_follow_it_and_no_others_do() {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| format!("file:{}/{path}", folder.path().display());
    let catalog = SqliteCatalog::new(folder.path().join("old/./metastore.db"));
    for (name, path) in [("inside", "old/warehouse/inside"), ("beside", "older/beside")] {
        let mut table = table(name);
        table.storage.location = at(path);
        catalog.apply(&[Change::CreateTable(table.clone().into()), put(&table, &[["1", "a"]])]).unwrap();
    }
    drop(catalog);
    std::fs::rename(folder.path().join("old"), folder.path().join("new")).unwrap();

    let catalog = SqliteCatalog::new(folder.path().join("new/../new/metastore.db"));
    for (name, path) in [("inside", "new/warehouse/inside"), ("beside", "older/beside")] {
        let table = catalog.require_table(&table(name).name).unwrap();
        assert_eq!(table.storage.location, at(path));
        let [partition] = &catalog.partitions(&table, &PartitionFilter::all()).unwrap()[..] else { panic!() };
        assert_eq!(partition.storage.location, table.partition_location(&partition.values));
    }
    let counts = ["", "new", "new/warehouse/inside", "old"].map(|path| catalog.tables_within(&at(path)).unwrap().len());
    assert_eq!(counts, [2, 1, 1, 0]);
}

#[test]
fn a_temporary_table_hides_a_permanent_one() {
    let session = SessionCatalog::new(Arc::new(SqliteCatalog::in_memory()));
    let (permanent, temporary) = (table("t"), Table { temporary: true, ..table("t") });
    session.create_table(&permanent).unwrap();
    session.apply(&[Change::CreateTable(temporary.clone().into()), put(&temporary, &[["1", "a"]])]).unwrap();
    assert_eq!(session.table(&permanent.name).unwrap(), Some(temporary));
    assert!(session.partitions(&permanent, &PartitionFilter::all()).unwrap().is_empty());
    session.drop_table(&permanent.name).unwrap();
    assert_eq!(session.table(&permanent.name).unwrap(), Some(permanent));
}
