//! The scan of a table, and TABLESAMPLE.

use std::rc::Rc;
use std::sync::Arc;

use skep_base::{Code, Error, Result};
use skep_catalog::Table;
use skep_functions::Typed;
use skep_syntax::ast;

use crate::expr::Block;
use crate::frame::Frame;
use crate::plan::{CONCEALED, HiveTable, Sample, ScanColumn, ScanRole, VirtualColumn, build};
use crate::scope::{Qualifier, Relation, Scope, ScopeColumn, Visibility};

const NOT_BUCKETED: Code = Code::new(10060, "Sampling expression needed for non-bucketed table");
const NO_SUCH_BUCKET: Code = Code::new(10061, "Numerator should not be bigger than denominator in sample clause");

impl Frame<'_> {
    pub fn scan(
        &self,
        mut table: Arc<Table>,
        qualifier: Qualifier,
        sample: Option<&ast::Sample>,
        properties: &[ast::Property],
    ) -> Result<Relation> {
        let properties = properties.iter().map(|property| (property.key.as_str(), property.value.as_str()));
        for (key, value) in properties.chain(self.is_concealed.then_some((CONCEALED, "true"))) {
            Arc::make_mut(&mut table).properties.insert(key.to_owned(), value.to_owned());
        }
        let data = table.storage.columns.iter().enumerate().map(|(index, it)| (it, ScanRole::Data(index)));
        let partition = table.partition_columns.iter().enumerate().map(|(index, it)| (it, ScanRole::Partition(index)));
        let declared = data.chain(partition).map(|(column, role)| (column.name.as_str(), column.ty.clone(), role));
        let offered = |column: &VirtualColumn| {
            table.column(column.name()).is_none()
                && (!column.needs_row_ids() || table.has_row_ids())
                && (*column != VirtualColumn::RowOffset || self.settings().flag("hive.exec.rowoffset"))
        };
        let computed =
            VirtualColumn::ALL.into_iter().filter(offered).map(|it| (it.name(), it.ty(), ScanRole::Virtual(it)));

        let qualifier = Some(Rc::new(qualifier));
        let (mut scanned, mut visible) = (Vec::new(), Vec::new());
        for (name, ty, role) in declared.chain(computed) {
            let id = self.fresh(name);
            let visibility =
                if matches!(role, ScanRole::Virtual(_)) { Visibility::ByName } else { Visibility::Everywhere };
            let column = ScopeColumn::new(name, Typed::new(build::column(&id), ty.clone())).of(qualifier.clone());
            visible.push(ScopeColumn { visibility, ..column });
            scanned.push(ScanColumn { id, ty, role });
        }
        let files = sample.and_then(|sample| sampled_files(sample, &table));
        Ok(Relation { plan: build::scan(HiveTable::new(table.clone(), scanned, files))?, scope: Scope::new(visible) })
    }

    /// The part of a sample that is decided row by row. `table` is `None` for a view or a WITH query.
    pub fn sample_rows(
        &self,
        relation: Relation,
        sample: Option<&ast::Sample>,
        table: Option<&Table>,
    ) -> Result<Relation> {
        let mut block = Block::new(*self, relation);
        match sample {
            Some(ast::Sample::Rows(rows)) => {
                block.grow(|plan| Ok(build::limit(plan, 0, usize::try_from(*rows).ok())))?
            }
            Some(ast::Sample::Bucket { bucket, of, on }) => {
                if !(1..=*of).contains(bucket) {
                    return Err(Error::coded(NO_SUCH_BUCKET, format_args!("({bucket} out of {of})")));
                }
                let keys =
                    if on.is_empty() { self.bucket_columns(&block.scope, table)? } else { block.bind_all(on)? };
                let murmur = table.is_none_or(|table| table.bucketing_version() == 2);
                let hash = self.call(if murmur { "murmur_hash" } else { "hash" }, keys)?;
                let positive = self.call("&", [hash, Typed::int(i32::MAX)])?;
                let remainder = self.call("%", [positive, Typed::bigint((*of).into())])?;
                let chosen = self.call("=", [remainder, Typed::bigint((bucket - 1).into())])?;
                block.grow(|plan| build::filter(plan, vec![chosen.expr]))?;
            }
            Some(_) if table.is_none() => return Err(Error::semantic("Only a table can be sampled by size")),
            _ => {}
        }
        Ok(block.into_relation())
    }

    fn bucket_columns(&self, scope: &Scope, table: Option<&Table>) -> Result<Vec<Typed>> {
        let unbucketed = || Error::coded(NOT_BUCKETED, table.map_or("", |table| &table.name.name));
        let buckets = table.and_then(|table| table.storage.buckets.as_ref()).ok_or_else(unbucketed)?;
        buckets
            .columns
            .iter()
            .map(|name| {
                let column = scope.find(None, name)?.ok_or_else(unbucketed)?;
                self.note_column(column);
                Ok(column.value.clone())
            })
            .collect()
    }
}

fn sampled_files(sample: &ast::Sample, table: &Table) -> Option<Sample> {
    match sample {
        ast::Sample::Percent(percent) => Some(Sample::Percent(*percent)),
        ast::Sample::Bytes(bytes) => Some(Sample::Bytes(*bytes)),
        ast::Sample::Rows(_) => None,
        ast::Sample::Bucket { bucket, of, on } => {
            let columns = &table.storage.buckets.as_ref()?.columns;
            let names = |(expr, column): (&ast::Expr, &String)| matches!(&expr.kind, ast::ExprKind::Column(it) if it.name == *column);
            let on_buckets = on.is_empty() || (on.len() == columns.len() && on.iter().zip(columns).all(names));
            on_buckets.then_some(Sample::Bucket { index: *bucket, of: *of })
        }
    }
}
