//! Compaction and cleaning. Both run in the session that asks for them, or whose commit has made them due.

use std::collections::BTreeSet;

use skep_base::{Code, Error, Result, Settings};
use skep_catalog::{Compaction, Partition, Table, WriteKind, WrittenTable, now_in_milliseconds};
use skep_engine::JobContext;
use skep_engine::acid::{Contents, merge};
use skep_storage::acid::{Directory, Kind, Survey};
use skep_storage::{Change, Commit, Disposal, Location, LockMode};
use skep_syntax::ast::{PartitionSpec, Property};

use super::directories::{NewDirectories, folder_key, folder_of_key};
use super::target;
use crate::Session;
use crate::ddl::{Context, define, folders, partition};

const INVALID_TYPE: Code = Code::new(10282, "Invalid compaction type, supported values are 'major' and 'minor'");
const NOT_TRANSACTIONAL: Code = Code::new(10286, "Compaction is not allowed on non-ACID table");

/// How the properties start that change the way files are written, and not what they mean.
const FILE_PROPERTIES: [&str; 6] =
    ["orc.compress", "orc.stripe.", "orc.row.index.", "orc.create.index", "orc.bloom.", "parquet.compression"];

/// ALTER TABLE ... COMPACT, of each partition that `spec` matches.
pub(crate) fn compact(
    table: &Table,
    spec: Option<&PartitionSpec>,
    kind: &str,
    properties: &[Property],
    cx: &Context,
) -> Result<()> {
    let major = match kind.to_lowercase().as_str() {
        "major" => true,
        "minor" => false,
        "rebalance" => return Err(Error::unsupported("A rebalancing compaction")),
        _ => return Err(Error::coded(INVALID_TYPE, "")),
    };
    if !table.is_transactional() {
        return Err(Error::coded(NOT_TRANSACTIONAL, &table.name));
    }
    let (mut table, _lock) = cx.lock(&table.name, LockMode::Shared)?;
    for (key, value) in define::properties(properties) {
        let key = key.strip_prefix("tblprops.").unwrap_or(&key);
        if FILE_PROPERTIES.iter().any(|prefix| key.starts_with(prefix)) {
            table.properties.insert(key.to_owned(), value);
        } else if !key.starts_with("compactor") {
            // Those that start so tune Hive's own workers.
            return Err(Error::semantic(format_args!("A compaction can't be given the property {key}")));
        }
    }
    for unit in target::units(&table, partition::matching(&table, spec, cx)?) {
        Compactor::new(&table, Location::parse(&unit.storage.location)?, cx.session)?.run(&unit, major, false)?;
    }
    clean(&table, cx)
}

/// After a transaction has ended: compacts what it has written past the thresholds, and cleans the table.
pub(crate) fn tidy(written: &WrittenTable, session: &Session) -> Result<()> {
    let cx = &Context::new(session)?;
    if cx.catalog.table(&written.name)?.is_none_or(|table| !table.is_transactional()) {
        return Ok(());
    }
    let (table, _lock) = cx.lock(&written.name, LockMode::Shared)?;
    let opted_out = table.flag("no_auto_compaction") || table.flag("NO_AUTO_COMPACTION");
    let compacted = match cx.settings.flag("hive.compactor.initiator.on") && !opted_out {
        true => compact_if_due(&table, written.folders.iter().collect(), cx),
        false => Ok(()),
    };
    clean(&table, cx).and(compacted)
}

fn compact_if_due(table: &Table, keys: BTreeSet<&String>, cx: &Context) -> Result<()> {
    for key in keys {
        let compactor = Compactor::new(table, folder_of_key(table, key)?, cx.session)?;
        let Some(major) = compactor.due(cx.settings)? else { continue };
        if cx.session.metastore.is_compacting(table, key)? {
            continue;
        }
        let units = target::in_folders(table, &[&compactor.folder].into(), &*cx.catalog)?;
        match units.first().map_or(Ok(()), |unit| compactor.run(unit, major, true)) {
            // Another process has compacted it.
            Err(error) if error.code() == Some(skep_catalog::WRITE_CONFLICT) => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Removes what aborted writes have left, and what no snapshot needs any more. The caller has locked the table.
fn clean(table: &Table, cx: &Context) -> Result<()> {
    let Some(chores) = cx.session.metastore.chores(table)? else { return Ok(()) };
    for (key, &overwritten) in &chores.folders {
        let survey = cx.files.survey(&folder_of_key(table, key)?, &|it| chores.oldest.sees(it.last, it.compaction))?;
        // Rows that were overwritten go to the trash. A compaction has kept the others.
        let disposal = if overwritten { folders::disposal(table, false, cx)? } else { Disposal::Purge };
        let aborted = survey.unseen.iter().filter(|(it, _)| chores.oldest.is_aborted(it.last, it.compaction));
        let aborted = aborted.map(|(_, location)| (location, Disposal::Purge));
        for (location, disposal) in survey.obsolete.iter().map(|location| (location, disposal)).chain(aborted) {
            let outcome = match disposal {
                Disposal::Purge => cx.files.remove(location),
                Disposal::Trash => cx.files.discard(location, disposal),
            };
            // Another process may be cleaning too.
            if cx.files.exists(location)? {
                return outcome;
            }
        }
    }
    cx.session.metastore.finish_chores(chores)
}

/// Compacts one folder, in a transaction of its own.
struct Compactor<'a> {
    table: &'a Table,
    folder: Location,
    /// Ends before the first write that is still open, since a merged folder speaks for all ids in its range.
    survey: Survey,
    context: JobContext,
    session: &'a Session,
}

impl<'a> Compactor<'a> {
    fn new(table: &'a Table, folder: Location, session: &'a Session) -> Result<Self> {
        let mut context = session.job_context()?;
        context.transaction = Some(session.new_transaction());
        let writes = &context.snapshot.writes;
        let (mut survey, settled) =
            (writes.survey(table, &folder, &context)?, writes.valid(table, &context)?.settled());
        survey.current.retain(|(directory, _)| directory.kind == Kind::Base || directory.last <= settled);
        Ok(Self { table, folder, survey, context, session })
    }

    fn deltas(&self) -> &[(Directory, Location)] {
        &self.survey.current[usize::from(self.survey.base().is_some())..]
    }

    /// Whether a major or else a minor compaction is due, if any is.
    fn due(&self, settings: &Settings) -> Result<Option<bool>> {
        let threshold = |key: &str| {
            let own = self.table.properties.get(&format!("compactorthreshold.{key}"));
            let text = own.map_or(settings.text(key), String::as_str);
            text.trim().parse::<f64>().map_err(|_| Error::execution(format_args!("{key} is '{text}', and no number")))
        };
        let (base, deltas) = Contents::list(&self.folder, &self.survey, &self.context.file_systems)?.sizes();
        let are_many = self.deltas().len() as f64 > threshold("hive.compactor.delta.num.threshold")?;
        let are_large = deltas as f64 > base as f64 * threshold("hive.compactor.delta.pct.threshold")?;
        let are_worth_it = base > 0 && deltas >= settings.size("skep.compactor.min.size");
        Ok((are_many || (are_large && are_worth_it)).then_some(are_large))
    }

    fn run(&self, unit: &Partition, major: bool, automatic: bool) -> Result<()> {
        let (transaction, metastore) = (self.context.transaction()?, &self.session.metastore);
        let (id, started) = (transaction.id()?, now_in_milliseconds());
        let partition = self.table.is_partitioned().then(|| self.table.partition_name(&unit.values));
        let table = self.table.name.clone();
        let record = Compaction { table, partition, major, automatic, started, duration: None, error: None };
        metastore.record_compaction(id, &record)?;
        let outcome = self.rewrite(unit, major, id).and_then(|()| transaction.commit());
        transaction.roll_back();
        let (duration, error) = (Some(now_in_milliseconds() - started), outcome.as_ref().err().map(Error::to_string));
        metastore.record_compaction(id, &Compaction { duration, error, ..record }).and(outcome)
    }

    fn rewrite(&self, unit: &Partition, major: bool, id: i64) -> Result<()> {
        let Self { table, folder, survey, context, .. } = self;
        let deltas = self.deltas();
        let (first, last) = (deltas.first().map_or(0, |it| it.0.first), deltas.last().map_or(0, |it| it.0.last));
        let is_worth_it = match major {
            true => !deltas.is_empty() || !survey.originals.is_empty(),
            false => deltas.len() > 1 && deltas.iter().any(|(it, _)| it.compaction.is_none() || it.last != last),
        };
        if !is_worth_it {
            return Ok(());
        }
        context.transaction()?.touch(table, &[folder_key(table, folder)?], WriteKind::Compact)?;
        let only_deltas = Survey { current: deltas.to_vec(), ..Survey::default() };
        let contents = Contents::list(folder, if major { survey } else { &only_deltas }, &context.file_systems)?;
        let commit = Commit::begin(&context.file_systems, &Location::parse(&table.storage.location)?)?;
        let staging = &commit.staging();
        let staged = merge(table, &unit.storage, &contents, major, staging, context)?;

        let kind = if major { Kind::Base } else { Kind::Delta };
        for (kind, files) in [(kind, staged.rows), (Kind::DeleteDelta, staged.deletes)] {
            let directory = Directory { kind, first, last, statement: None, compaction: Some(id) };
            let change = Change::Append { folder: folder.clone(), files };
            NewDirectories { table, directory, staging, context }.install(&[change], WriteKind::Compact)?;
        }
        Ok(())
    }
}
