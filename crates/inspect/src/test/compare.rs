//! The rows that a query gave, against those that a test expects.

use std::collections::HashMap;

use futures::TryStreamExt;
use similar::{Algorithm, ChangeTag, capture_diff_slices};
use skep_base::{Error, Result, Settings};
use skep_driver::Outcome;
use skep_types::print::Printer;
use skep_types::{Field, HiveType, Zone};

use super::table::{self, Row, Table};

/// Of rows that agree, so many are shown on either side of one that doesn't.
const CONTEXT: usize = 2;

pub struct Rows {
    columns: Vec<Field>,
    rows: Vec<Row>,
    is_ordered: bool,
}

impl Rows {
    pub async fn of(mut outcome: Outcome, is_ordered: bool, settings: &Settings) -> Result<Self> {
        let (zone, mut rows) = (Zone::from_settings(settings)?, Vec::new());
        while let Some(batch) = outcome.batches.try_next().await? {
            let columns = batch.columns().iter().zip(&outcome.columns);
            let printers: Vec<_> = columns.map(|(array, column)| Printer::new(array, &column.ty, &zone)).collect();
            let row = |row| printers.iter().map(|printer| (!printer.is_null(row)).then(|| printer.text(row))).collect();
            rows.extend((0..batch.num_rows()).map(row));
        }
        let bare = |Field { name, ty }| Field { name: name.rsplit('.').next().unwrap_or_default().to_lowercase(), ty };
        Ok(Self { columns: outcome.columns.into_iter().map(bare).collect(), rows, is_ordered })
    }

    /// Only the columns that the header names, in its order. Where two have one name, it means each in turn.
    pub fn narrowed(&self, expected: &Table) -> Result<Self> {
        let mut positions = Vec::new();
        for (name, span) in &expected.header {
            let is_meant = |at: &usize| self.columns[*at].name == *name && !positions.contains(at);
            positions.push((0..self.columns.len()).find(is_meant).ok_or_else(|| {
                let note = format!("its columns are {}", self.names().join(", "));
                Error::semantic(format_args!("The query has no column {name}")).at(*span).note(note)
            })?);
        }
        Ok(Self {
            columns: positions.iter().map(|&at| self.columns[at].clone()).collect(),
            rows: self.rows.iter().map(|row| positions.iter().map(|&at| row[at].clone()).collect()).collect(),
            is_ordered: self.is_ordered,
        })
    }

    /// As a test would have them. Where their order is open, they are sorted.
    pub fn lines(&self) -> Vec<String> {
        let mut rows = Vec::from_iter(&self.rows);
        if !self.is_ordered {
            rows.sort();
        }
        table::lines(&self.names(), &rows)
    }

    /// What is wrong, and the rows that show it.
    pub fn difference(&self, expected: &[Row]) -> Option<(String, String)> {
        let [wanted, given] = [expected, &self.rows].map(|rows| Vec::from_iter(rows.iter().map(|row| self.key(row))));
        let mut spare = HashMap::<&Row, usize>::new();
        given.iter().for_each(|key| *spare.entry(key).or_default() += 1);
        let mut take = |key| spare.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        let mut marked =
            Vec::from_iter(expected.iter().zip(&wanted).map(|(row, key)| (if take(key) { ' ' } else { '-' }, row)));
        marked.extend(self.rows.iter().zip(&given).filter(|(_, key)| take(key)).map(|(row, _)| ('+', row)));
        let message = match ['-', '+'].map(|sign| marked.iter().filter(|(mark, _)| *mark == sign).count()) {
            [0, 0] if !self.is_ordered || wanted == given => return None,
            [0, 0] => "The rows come in another order".to_owned(),
            [missing, extra] => format!("The rows differ: {missing} missing (-), {extra} unexpected (+)"),
        };
        if self.is_ordered {
            let operations = capture_diff_slices(Algorithm::Myers, &wanted, &given);
            let changes = operations.iter().flat_map(|operation| operation.iter_changes(expected, &self.rows));
            let mark = |change: similar::Change<Row>| match (change.tag(), change.old_index(), change.new_index()) {
                (ChangeTag::Insert, _, Some(at)) => Some(('+', &self.rows[at])),
                (tag, at, _) => Some((if tag == ChangeTag::Delete { '-' } else { ' ' }, &expected[at?])),
            };
            marked = changes.filter_map(mark).collect();
        }
        Some((message, self.excerpt(&marked)))
    }

    fn excerpt(&self, marked: &[(char, &Row)]) -> String {
        let lines = table::lines(&self.names(), &Vec::from_iter(marked.iter().map(|(_, row)| *row)));
        let is_near = |at: usize| {
            marked[at.saturating_sub(CONTEXT)..].iter().take(at.min(CONTEXT) + CONTEXT + 1).any(|it| it.0 != ' ')
        };
        let mut text = format!("  {}\n", lines[0]);
        for (at, ((mark, _), line)) in marked.iter().zip(&lines[1..]).enumerate() {
            if is_near(at) {
                text += &format!("{mark} {line}\n");
            } else if at == 0 || is_near(at - 1) {
                text += "  ...\n";
            }
        }
        text
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    fn key(&self, row: &Row) -> Row {
        row.iter().zip(&self.columns).map(|(cell, column)| canonical(cell.as_deref()?, &column.ty)).collect()
    }
}

/// One spelling for each value. A sum of doubles may differ in its last digits from run to run.
fn canonical(text: &str, ty: &HiveType) -> Option<String> {
    Some(match ty {
        HiveType::Char(_) => text.trim_end_matches(' ').to_owned(),
        _ if ty.is_string() || *ty == HiveType::Binary => text.to_owned(),
        _ if text.is_empty() || text.eq_ignore_ascii_case("null") => return None,
        HiveType::Boolean => text.to_lowercase(),
        HiveType::Float | HiveType::Double if let Ok(number) = text.parse::<f64>() => format!("{:.11e}", number + 0.0),
        HiveType::Decimal { .. } | HiveType::Timestamp if text.contains('.') => {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        _ if ty.is_complex() => without_spaces(text),
        _ => text.to_owned(),
    })
}

/// Drops those outside strings.
fn without_spaces(text: &str) -> String {
    let (mut in_string, mut is_escaped) = (false, false);
    let is_kept = |c: &char| {
        in_string ^= *c == '"' && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        in_string || *c != ' '
    };
    text.chars().filter(is_kept).collect()
}
