//! What CLUSTERED BY and SORTED BY promise, and which files keep the promise.
//!
//! LOAD DATA puts any file in any bucket, so a promise is relied on only for a file that skep wrote and sealed,
//! or when a table property vouches for all of them.

use arrow::array::ArrayRef;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::Expr;
use skep_analyzer::plan::{HiveTable, Sample, ScanRole};
use skep_catalog::{Storage, Table};
use skep_storage::Entry;
use skep_types::{HiveType, hash};

use super::files::DataFile;
use super::predicate::wanted_values;

/// The table property by which a user says that every file is bucketed and sorted as declared.
const VOUCHED: &str = "skep.trust.clustering";
const MOST_KEYS: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Clustering {
    /// Positions among the data columns, with their types.
    pub keys: Vec<(usize, HiveType)>,
    pub buckets: u32,
    /// Positions among the data columns, each with whether it ascends.
    pub order: Vec<(usize, bool)>,
    version: hash::Version,
    /// All that decides how a file's keys are read, so that an ALTER of any of it breaks the seals.
    description: String,
    vouched: bool,
}

impl Clustering {
    /// `None` also for a partition whose key columns are not the table's any more.
    pub fn of(table: &Table, storage: &Storage) -> Option<Self> {
        let buckets = storage.buckets.as_ref().filter(|buckets| buckets.count > 0 && !buckets.columns.is_empty())?;
        let mut description = format!("{} {} {}", buckets.count, table.bucketing_version(), storage.serde);
        let mut locate = |name: &str, role: &str| {
            let position = storage.columns.iter().position(|column| column.name == name)?;
            let ty = &storage.columns[position].ty;
            description += &format!(" {role} {position} {name} {ty}");
            table.storage.columns.get(position).filter(|now| now.ty == *ty && now.name == name)?;
            Some((position, ty.clone()))
        };
        let keys = buckets.columns.iter().map(|name| locate(name, "hash")).collect::<Option<_>>()?;
        let order = buckets
            .sort
            .iter()
            .map(|key| Some((locate(&key.name, if key.ascending { "asc" } else { "desc" })?.0, key.ascending)));
        let order = order.collect::<Option<_>>()?;
        for (key, value) in table.format_properties(storage) {
            if storage.serde_properties.contains_key(&key)
                || key.starts_with("serialization.")
                || key.ends_with(".delim")
            {
                description += &format!(" {key}={value}");
            }
        }
        let version = if table.bucketing_version() == 2 { hash::Version::V2 } else { hash::Version::V1 };
        Some(Self { keys, buckets: buckets.count, order, version, description, vouched: table.flag(VOUCHED) })
    }

    /// Whether equal keys are sure to be in one bucket.
    pub fn follows_equality(&self) -> bool {
        self.keys.iter().all(|(_, ty)| has_one_spelling(ty))
    }

    /// Whether equal keys have the same hash in both.
    pub fn hashes_like(&self, other: &Self) -> bool {
        self.version == other.version && self.keys.iter().map(|(_, ty)| ty).eq(other.keys.iter().map(|(_, ty)| ty))
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (&self.keys, self.buckets, &self.order) == (&other.keys, other.buckets, &other.order)
    }

    /// The first sort key, if its equal values are sure to lie together.
    pub fn dependable_order(&self, table: &Table) -> Option<(usize, bool)> {
        self.order.first().copied().filter(|(position, _)| has_one_spelling(&table.storage.columns[*position].ty))
    }

    /// The bucket of each row, given the columns of [`Self::keys`].
    pub fn assign(&self, keys: &[ArrayRef]) -> Vec<u32> {
        let hashes = hash::rows(keys.iter().zip(self.keys.iter().map(|(_, ty)| ty)), keys[0].len(), self.version);
        hashes.into_iter().map(|hash| hash::bucket(hash, self.buckets)).collect()
    }

    /// The same, given all the data columns.
    pub fn assign_rows(&self, columns: &[ArrayRef]) -> Vec<u32> {
        self.assign(&self.keys.iter().map(|(position, _)| columns[*position].clone()).collect::<Vec<_>>())
    }

    /// What a file's seal says.
    pub fn claim(&self, bucket: u32) -> String {
        format!("{bucket} {}", self.description)
    }

    /// The bucket of a file that is known to hold only that bucket's rows, in the declared order.
    pub fn bucket_of(&self, file: &Entry) -> Option<u32> {
        bucket_in_name(file)
            .filter(|bucket| *bucket < self.buckets && (self.vouched || file.is_sealed(&self.claim(*bucket))))
    }

    /// The buckets that can hold a row that passes the filters, if those name every key's values.
    pub(super) fn wanted_buckets(&self, source: &HiveTable, filters: &[Expr]) -> Option<Vec<u32>> {
        let values_of = |(position, ty): &(usize, HiveType)| {
            if !has_one_spelling(ty) {
                return None;
            }
            let column = source.columns.iter().find(|column| column.role == ScanRole::Data(*position))?;
            filters.iter().filter_map(|filter| wanted_values(filter, column)).min_by_key(Vec::len)
        };
        let choices = self.keys.iter().map(values_of).collect::<Option<Vec<_>>>()?;
        let combinations =
            choices.iter().try_fold(1, |count, values| Some(count * values.len()).filter(|n| *n <= MOST_KEYS))?;
        let mut stride = 1;
        let columns = choices.iter().map(|values| {
            let column =
                ScalarValue::iter_to_array((0..combinations).map(|row| values[row / stride % values.len()].clone()));
            stride *= values.len();
            column.ok()
        });
        Some(self.assign(&columns.collect::<Option<Vec<_>>>()?))
    }
}

/// Equal values of the other types may differ in their bits or padding, and so in their hashes.
fn has_one_spelling(ty: &HiveType) -> bool {
    ty.is_primitive() && !matches!(ty, HiveType::Float | HiveType::Double | HiveType::Char(_))
}

/// The 3 of `000003_0_copy_1.gz`.
pub fn bucket_in_name(file: &Entry) -> Option<u32> {
    skep_storage::acid::bucket_in_name(file.location.name())
}

/// The files of the sampled buckets. As in Hive, a sample takes the files at their word.
pub(super) fn sample_buckets<'a>(
    files: &'a [DataFile],
    table: &Table,
    storage: &Storage,
    sample: Option<Sample>,
) -> impl Iterator<Item = &'a DataFile> + use<'a> {
    let buckets =
        storage.buckets.as_ref().filter(|_| storage.buckets == table.storage.buckets).map_or(0, |it| it.count);
    let named = files.iter().all(|file| bucket_in_name(&file.entry).is_some_and(|bucket| bucket < buckets));
    let in_sample = move |(position, file): &(usize, &DataFile)| {
        let Some(Sample::Bucket { index, of }) = sample else { return true };
        let bucket = match bucket_in_name(&file.entry) {
            Some(bucket) if named => bucket,
            _ if files.len() == buckets as usize && file.member.is_none() => *position as u32,
            _ => return true,
        };
        let period = buckets.min(of);
        !buckets.max(of).is_multiple_of(period) || bucket % period == (index - 1) % period
    };
    files.iter().enumerate().filter(in_sample).map(|(_, file)| file)
}
