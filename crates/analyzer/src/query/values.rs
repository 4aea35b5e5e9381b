//! VALUES.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray};
use arrow::buffer::OffsetBuffer;
use datafusion_expr::{Expr, LogicalPlan, Values};
use skep_base::{Error, Result};
use skep_catalog::Column;
use skep_functions::Typed;
use skep_syntax::ast;
use skep_types::{Field, HiveType, coerce, layout};

use crate::expr::Block;
use crate::frame::Frame;
use crate::plan::{ResultColumn, build};
use crate::scope::Output;

impl Frame<'_> {
    /// Each column has the type that its values have in common or, if they fit it, the one of its `targets`.
    pub fn values(&self, values: &ast::Values, targets: Option<&[HiveType]>) -> Result<Output> {
        let width = values.rows.first().map_or(0, Vec::len);
        let mut rows = Vec::new();
        for row in &values.rows {
            if row.len() != width {
                let error = Error::semantic(format_args!(
                    "A row of VALUES has {} values where the first has {width}",
                    row.len()
                ));
                return Err(error.at(row.first().map_or(values.span, |first| first.span)));
            }
            let mut block = Block::new(*self, self.source(None)?);
            rows.push((block.bind_all(row)?, block.plan));
        }

        let mut columns = Vec::new();
        for index in 0..width {
            let cells = || rows.iter().map(|(row, _)| &row[index]);
            let target = targets.filter(|targets| targets.len() == width).map(|targets| &targets[index]);
            let ty = match target.filter(|target| cells().all(|cell| crate::insert::converts(&cell.ty, target))) {
                Some(target) => target.clone(),
                None => common_type(cells()).map_err(|error| error.at(values.span))?,
            };
            let alias = values.aliases.get(index).and_then(Option::as_ref);
            let name = alias.map_or_else(|| format!("col{}", index + 1), |alias| alias.name.clone());
            columns.push(ResultColumn::new(&name, ty));
        }

        let ids: Vec<_> = columns.iter().map(|column| self.fresh(&column.name)).collect();
        let mut converted = Vec::new();
        for (row, plan) in rows {
            let cells = row.into_iter().zip(&columns).map(|(cell, column)| Ok(self.cast(cell, &column.ty)?.expr));
            converted.push((cells.collect::<Result<Vec<_>>>()?, plan));
        }
        let plan = if converted.iter().flat_map(|(row, _)| row).all(|cell| matches!(cell, Expr::Literal(..))) {
            let schema =
                build::schema(ids.iter().zip(&columns).map(|(id, column)| build::field(id, column.ty.arrow())))?;
            LogicalPlan::Values(Values { schema, values: converted.into_iter().map(|(row, _)| row).collect() })
        } else {
            let branch = |(row, plan): (Vec<Expr>, _)| {
                build::project(plan, row.into_iter().zip(&ids).map(|(cell, id)| cell.alias(id)).collect())
            };
            build::union(converted.into_iter().map(branch).collect::<Result<_>>()?)
        };
        Ok(Output { plan, columns })
    }

    /// Rows that the catalog gives as text. They are one array in the plan: a literal for each cell takes a kilobyte.
    pub fn listed_rows(&self, columns: &[Column], rows: Vec<Vec<Option<String>>>) -> Result<Output> {
        let fields: Vec<_> = columns.iter().map(|column| Field::new(&column.name, HiveType::String)).collect();
        let texts = |index: usize| -> ArrayRef {
            Arc::new(BinaryViewArray::from_iter(rows.iter().map(|row| row[index].as_deref())))
        };
        let structs = layout::structure(&fields, (0..fields.len()).map(texts).collect(), None, rows.len());
        let row = Typed::new(build::column(self.fresh("row")), HiveType::structure(fields));
        let list = layout::list(OffsetBuffer::from_lengths([rows.len()]), structs, None);
        let list = Typed::from_array(&list, HiveType::array(row.ty.clone()))?;

        let id = build::id_of(&row.expr);
        let schema = build::schema([build::field(id, list.ty.arrow())])?;
        let all = build::unnest(LogicalPlan::Values(Values { schema, values: vec![vec![list.expr]] }), id, false)?;
        let output = |Column { name, ty, .. }: &Column| {
            Ok(self.name(name, self.cast(skep_functions::field(row.clone(), name)?, ty)?).0)
        };
        let plan = build::project(all, columns.iter().map(output).collect::<Result<_>>()?)?;
        Ok(Output {
            plan,
            columns: columns.iter().map(|column| ResultColumn::new(&column.name, column.ty.clone())).collect(),
        })
    }
}

fn common_type<'v>(mut cells: impl Iterator<Item = &'v Typed>) -> Result<HiveType> {
    cells.try_fold(HiveType::Void, |common, Typed { ty, .. }| {
        coerce::common(&common, ty)
            .ok_or_else(|| Error::semantic(format_args!("A column of VALUES mixes {common} and {ty}")))
    })
}
