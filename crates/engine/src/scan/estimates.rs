//! What the optimizer is told of a scan: from ANALYZE, from footers, or else from a few rows.

use std::collections::{HashMap, HashSet};

use arrow::array::{Array, ArrayRef};
use arrow::row::{RowConverter, SortField};
use datafusion::logical_expr::TableScan;
use skep_analyzer::plan::{ByName, HiveTable, ScanColumn, ScanRole, build};
use skep_base::Result;
use skep_formats::{FileStatistics, InputFile, ReadRequest, Value};
use skep_optimizer::{ColumnEstimate, Estimates, ScanEstimate};
use skep_types::HiveType;

use super::files::{SelectedFile, Selection, open_file};
use super::reader::request_for;
use super::{Scans, parts_of};

/// Files and probes are spread evenly, from the first to the last, so that they find both ends of a sorted key.
const FOOTERS: usize = 16;
const PROBES: usize = 4;
const PROBE_BYTES: u64 = 32 << 10;
const PROBE_ROWS: usize = 1024;
/// What a cell is guessed to take in a compressed file that can't be probed.
const COMPRESSED_CELL_BYTES: f64 = 3.0;

impl Estimates for Scans {
    fn scan(&self, scan: &TableScan) -> Result<ScanEstimate> {
        let (table, filters) = parts_of(scan)?;
        let selection = self.select(table, &filters)?;
        let filtered = build::used(&filters);
        let projected = ByName::new(scan.projected_schema.as_arrow());
        let is_used = |id: &String| filtered.contains(id) || projected.find(id).is_some();
        let is_data = |column: &&ScanColumn| matches!(column.role, ScanRole::Data(_)) && column.ty.is_primitive();
        let data: Vec<_> = table.columns.iter().filter(is_data).filter(|column| is_used(&column.id)).collect();

        let mut survey = Survey::default();
        let (mut rows, mut bytes) = (0.0, 0);
        let files = spread(&selection.files, FOOTERS);
        for (number, selected) in files.iter().enumerate() {
            // A file that can't be read is for the scan to report.
            let Ok(mut input) = open_file(&self.context.file_systems, &selected.file.entry) else { continue };
            input.footer = selected.file.footer.clone();
            let file = Probe { table, selected, input };
            let counted = match file.statistics(&data) {
                Some(statistics) => {
                    // Bounds say little about how many rows have a given string.
                    let is_tested =
                        |column: &&ScanColumn| filtered.contains(&column.id) && !column.ty.arrow().is_primitive();
                    let strings: Vec<_> = data.iter().copied().filter(is_tested).collect();
                    if number == 0 && !strings.is_empty() {
                        survey.add_rows(&file, &strings, 0..u64::MAX);
                    }
                    survey.add_footer(&statistics, &data)
                }
                None => survey.add_probes(&file, &data, (PROBES / files.len()).max(1)),
            };
            rows += counted;
            bytes += selected.file.entry.status.len;
        }
        let rows = rows * selection.bytes() as f64 / bytes.max(1) as f64;
        let mut columns = survey.columns(rows);
        columns.extend(partition_columns(table, &selection));
        self.add_analyzed(table, &data, &mut columns)?;
        Ok(ScanEstimate { rows, columns })
    }
}

impl Scans {
    fn add_analyzed(
        &self,
        table: &HiveTable,
        data: &[&ScanColumn],
        columns: &mut HashMap<String, ColumnEstimate>,
    ) -> Result<()> {
        let analyzed = self.context.catalog.column_statistics(&table.table.name, &[])?;
        let analyzed: HashMap<_, _> = analyzed.iter().filter_map(|it| Some((&it.column, it.distinct?))).collect();
        for (wanted, column) in request_for(table, data).columns.iter().zip(data) {
            if let Some(&distinct) = analyzed.get(&wanted.name) {
                columns.entry(column.id.clone()).or_default().distinct = Some(distinct as f64);
            }
        }
        Ok(())
    }
}

fn partition_columns(table: &HiveTable, selection: &Selection) -> Vec<(String, ColumnEstimate)> {
    let estimate = |column: &ScanColumn| {
        let values = selection.partitions.column_by_name(&column.id)?;
        let mut seen = Seen::default();
        seen.add_values(values, &column.ty);
        Some((column.id.clone(), ColumnEstimate { distinct: Some(seen.values.len() as f64), ..seen.estimate }))
    };
    table.columns.iter().filter_map(estimate).collect()
}

fn spread<T>(items: &[T], most: usize) -> Vec<&T> {
    let count = items.len().min(most);
    (0..count).map(|step| &items[step * (items.len() - 1) / (count - 1).max(1)]).collect()
}

struct Probe<'a> {
    table: &'a HiveTable,
    selected: &'a SelectedFile,
    input: InputFile,
}

impl Probe<'_> {
    fn request(&self, columns: &[&ScanColumn]) -> ReadRequest {
        ReadRequest { stored: self.selected.layout.stored.clone(), ..request_for(self.table, columns) }
    }

    fn statistics(&self, columns: &[&ScanColumn]) -> Option<FileStatistics> {
        self.selected.layout.format.statistics(&self.input, &self.request(columns)).ok()?
    }
}

/// What has been seen of each column, by its name in the plan.
#[derive(Default)]
struct Survey(HashMap<String, Seen>);

#[derive(Default)]
struct Seen {
    estimate: ColumnEstimate,
    rows: usize,
    values: HashSet<Box<[u8]>>,
}

impl Survey {
    fn add_footer(&mut self, statistics: &FileStatistics, columns: &[&ScanColumn]) -> f64 {
        for (bounds, column) in statistics.columns.iter().zip(columns) {
            if let (Some(min), Some(max)) = (&bounds.min, &bounds.max) {
                let seen = self.0.entry(column.id.clone()).or_default();
                [min, max].into_iter().for_each(|value| seen.widen(value, &column.ty));
            }
        }
        statistics.rows as f64
    }

    /// Looks at `count` stretches of a file, and guesses its rows from theirs.
    fn add_probes(&mut self, file: &Probe, columns: &[&ScanColumn], count: usize) -> f64 {
        let (size, layout) = (file.input.size(), &file.selected.layout);
        let guess = size as f64 / (COMPRESSED_CELL_BYTES * layout.stored.len().max(1) as f64);
        if size <= PROBE_BYTES * count as u64 {
            return self.add_rows(file, columns, 0..size) as f64;
        }
        if !layout.format.splittable(&file.input.name) {
            return guess;
        }
        let start = |probe: u64| probe * (size - PROBE_BYTES) / (count as u64 - 1).max(1);
        let found: usize =
            (0..count as u64).map(|probe| self.add_rows(file, columns, start(probe)..start(probe) + PROBE_BYTES)).sum();
        // A probe of a file with large blocks finds a whole block or nothing.
        let is_exact = layout.format.container() == skep_formats::classes::Container::Text;
        if is_exact { found as f64 * size as f64 / (PROBE_BYTES * count as u64) as f64 } else { guess }
    }

    /// Looks at the first rows of a range. Gives the number of rows in it, unless it has no end.
    fn add_rows(&mut self, file: &Probe, columns: &[&ScanColumn], range: std::ops::Range<u64>) -> usize {
        let batches = if range.end == u64::MAX { 1 } else { usize::MAX };
        let request = ReadRequest { range, batch_rows: PROBE_ROWS, ..file.request(columns) };
        let Ok(read) = file.selected.layout.format.open(&file.input, request) else { return 0 };
        let mut rows = 0;
        for batch in read.take(batches).map_while(Result::ok) {
            for (values, column) in batch.columns().iter().zip(columns).filter(|_| rows < PROBE_ROWS) {
                self.0.entry(column.id.clone()).or_default().add_values(values, &column.ty);
            }
            rows += batch.num_rows();
        }
        rows
    }

    /// The number of distinct values is known if all rows were seen, or if they kept repeating the same few strings.
    /// Numbers that repeat may just be sorted, and their bounds say more.
    fn columns(self, rows: f64) -> HashMap<String, ColumnEstimate> {
        let estimate = |(id, seen): (String, Seen)| {
            let repeats = seen.estimate.min.is_none() && seen.values.len() * 5 <= seen.rows;
            let distinct = (seen.rows > 0 && (repeats || seen.rows as f64 >= rows)).then_some(seen.values.len() as f64);
            (id, ColumnEstimate { distinct, ..seen.estimate })
        };
        self.0.into_iter().map(estimate).collect()
    }
}

impl Seen {
    fn add_values(&mut self, values: &ArrayRef, ty: &HiveType) {
        if values.data_type().is_primitive() {
            (0..values.len()).filter_map(|row| Value::at(values, row)).for_each(|value| self.widen(&value, ty));
        }
        let converter = RowConverter::new(vec![SortField::new(values.data_type().clone())]);
        if let Ok(rows) = converter.and_then(|converter| converter.convert_columns(std::slice::from_ref(values))) {
            self.values.extend(rows.iter().map(|row| row.data().into()));
            self.rows += values.len();
        }
    }

    fn widen(&mut self, value: &Value, ty: &HiveType) {
        let number = match (value, ty) {
            (Value::Int(digits), HiveType::Decimal { scale, .. }) => *digits as f64 / 10f64.powi(i32::from(*scale)),
            (Value::Int(number), _) => *number as f64,
            (Value::Float(number), _) if number.is_finite() => *number,
            _ => return,
        };
        let ColumnEstimate { min, max, .. } = &mut self.estimate;
        *min = Some(min.map_or(number, |min| min.min(number)));
        *max = Some(max.map_or(number, |max| max.max(number)));
    }
}
