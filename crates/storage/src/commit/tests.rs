//! Commits that fail or die at each step in turn.

use std::cell::Cell;

use super::*;
use crate::testing::Sandbox;

const OLD: [&str; 3] = ["t/p=1/000000_0", "t/p=1/000001_0", "t/p=2/000000_0"];
const NEW: [&str; 3] = ["p=1/000000_0: new", "p=2/000000_0: new", "p=3/000000_0: new"];

fn overwrite(files: &FileSystems, table: &Location, publish: Publish<'_>) -> Result<()> {
    let commit = Commit::begin(files, table)?;
    let mut changes = Vec::new();
    for partition in ["p=1", "p=2", "p=3"] {
        let file = commit.staging().join(partition).join("000000_0");
        files.write(&file, b"new")?;
        changes.push(Change::Replace { folder: table.join(partition), files: vec![file] });
    }
    commit.finish(Disposal::Trash, publish, || Ok((changes, "note".to_owned())))
}

fn append(files: &FileSystems, table: &Location, names: &[&str]) -> Result<()> {
    let commit = Commit::begin(files, table)?;
    let staged: Vec<_> = names.iter().map(|name| commit.staging().join(name)).collect();
    staged.iter().try_for_each(|file| files.write(file, b"new"))?;
    let change = Change::Append { folder: table.clone(), files: staged };
    commit.finish(Disposal::Trash, &|_| Ok(()), || Ok((vec![change], String::new())))
}

/// Overwrites with faults from each step on, for `count` steps.
fn check_faults(count: usize) {
    for first in 0.. {
        let sandbox = Sandbox::with_files(&OLD);
        let (table, old) = (sandbox.at("t"), sandbox.contents("t"));
        let (files, faulty) = sandbox.failing(first..first + count);
        let published = Cell::new(false);
        let publish = |note: &str| {
            assert_eq!(note, "note");
            published.set(true);
            Ok(())
        };

        let outcome =
            overwrite(&files, &table, &|note| faulty.change().map_err(Error::from).and_then(|_| publish(note)));
        drop(sandbox.files.lock(&table, LockMode::Shared, &publish).unwrap());
        if published.get() {
            assert_eq!(sandbox.contents("t"), NEW, "fault at {first}");
            assert!(outcome.is_ok() || count > 1, "fault at {first}");
            assert!(!sandbox.files.trash().items().unwrap().is_empty(), "fault at {first}");
        } else {
            assert_eq!(sandbox.contents("t"), old, "fault at {first}");
            assert!(outcome.is_err(), "fault at {first}");
        }

        overwrite(&sandbox.files, &table, &publish).unwrap();
        assert!(!sandbox.files.exists(&table.join(WORK_FOLDER)).unwrap(), "fault at {first}");
        if !faulty.has_failed() {
            break;
        }
    }
}

#[test]
fn a_death_at_any_step_leaves_all_old_or_all_new() {
    check_faults(1_000_000);
}

#[test]
fn a_failure_at_any_step_is_undone_or_harmless() {
    check_faults(1);
}

#[test]
fn a_failure_while_undoing_is_recovered() {
    (2..5).for_each(check_faults);
}

#[test]
fn a_reader_holds_off_an_overwrite_but_not_one_new_file() {
    let mut sandbox = Sandbox::with_files(&OLD);
    sandbox.files.settings.set("skep.lock.timeout", "0");
    let (files, table) = (&sandbox.files, sandbox.at("t"));
    let reader = files.lock(&table, LockMode::Shared, &|_| Ok(())).unwrap();
    assert!(overwrite(files, &table, &|_| Ok(())).unwrap_err().message().starts_with("Locks on"));
    assert!(append(files, &table, &["a", "b"]).is_err());
    append(files, &table, &["a"]).unwrap();
    drop(reader);
    overwrite(files, &table, &|_| Ok(())).unwrap();
}

#[test]
fn concurrent_appends_take_different_names() {
    let sandbox = Sandbox::with_files(&["t/a.gz"]);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..5).for_each(|_| append(&sandbox.files, &sandbox.at("t"), &["a.gz"]).unwrap()));
        }
    });
    let contents = sandbox.contents("t");
    assert_eq!(contents.len(), 41);
    assert!(contents.contains(&"a_copy_40.gz: new".to_owned()));
}

#[test]
fn an_abandoned_commit_leaves_no_folder() {
    let sandbox = Sandbox::with_files(&[]);
    drop(Commit::begin(&sandbox.files, &sandbox.at("db/t")).unwrap());
    assert_eq!(sandbox.files.list(&sandbox.root).unwrap(), []);
}
