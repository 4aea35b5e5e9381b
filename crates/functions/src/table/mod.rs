//! Table functions. Each is a scalar function whose value is the array of the rows that it yields.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int32Array};
use arrow::buffer::OffsetBuffer;
use arrow::compute::interleave;
use arrow::datatypes::Int64Type;
use skep_base::{Error, Result};
use skep_types::{Field, HiveType, layout};

use crate::framework::{
    Batch, Binder, Call, Column, Context, Entry, ListEnds, Lists, Registry, Typed, internal, pick_lists, take,
};

/// The most rows that `replicate_rows` makes of one batch.
const MAX_REPLICAS: i64 = 1 << 26;
/// The most rows of NULLs that `stack` adds after its values.
const MAX_BLANK_ROWS: usize = 1000;

/// A bound table function.
#[derive(Clone, Debug)]
pub struct Generator {
    /// An array of structs with these `columns`. NULL stands for no rows.
    pub rows: Typed,
    pub columns: Vec<Field>,
}

pub fn generator(name: &str, args: Vec<Typed>, context: &Context) -> Result<Generator> {
    match crate::lookup(name)? {
        (name, Binder::Table(bind)) => bind(Call::new(Entry::Table(name.into()), name, args, context)),
        (name, _) => Err(Error::semantic(format!("{name} is not a table function"))),
    }
}

pub(crate) fn register(r: &mut Registry) {
    r.function("explode", "_FUNC_(a) - a row for each element of an array, or each entry of a map")
        .class("GenericUDTFExplode")
        .example("_FUNC_(array(10, 20))", "10\n20")
        .example("_FUNC_(map('a', 1))", "a\t1")
        .table(|call| explode(call, false));
    r.function("posexplode", "_FUNC_(a) - like explode, with each element's position, from 0, before it")
        .class("GenericUDTFPosExplode")
        .example("_FUNC_(array('a', 'b'))", "0\ta\n1\tb")
        .table(|call| explode(call, true));
    r.function("inline", "_FUNC_(a) - a row for each struct of an array")
        .class("GenericUDTFInline")
        .example("_FUNC_(array(struct(1, 'a'), struct(2, 'b')))", "1\ta\n2\tb")
        .table(inline);
    r.function("stack", "_FUNC_(n, v1, v2, ...) - the values, laid out in n rows")
        .class("GenericUDTFStack")
        .example("_FUNC_(2, 'a', 1, 'b', 2)", "a\t1\nb\t2")
        .table(stack);
    r.function("replicate_rows", "_FUNC_(n, v1, ...) - n copies of the row of all the arguments")
        .class("GenericUDTFReplicateRows")
        .example("_FUNC_(2L, 'a')", "2\ta\n2\ta")
        .table(replicate_rows);
}

impl Generator {
    /// `kernel` gives where the rows of each input row end, and their columns.
    fn new(
        call: Call,
        columns: Vec<Field>,
        kernel: impl Fn(&Batch) -> Result<(ListEnds, Vec<ArrayRef>)> + Send + Sync + 'static,
    ) -> Result<Self> {
        let fields = columns.clone();
        let rows = call.kernel(HiveType::array(HiveType::structure(columns.clone())), move |batch| {
            let (ends, columns) = kernel(batch)?;
            let rows = columns[0].len();
            Ok(ends.list(layout::structure(&fields, columns, None, rows)))
        })?;
        Ok(Self { rows, columns })
    }

    /// A function of strings that yields one row for each row, with a string for each argument after the first.
    pub(crate) fn tuple(
        mut call: Call,
        kernel: impl Fn(&Batch) -> Result<Vec<ArrayRef>> + Send + Sync + 'static,
    ) -> Result<Self> {
        call.arity(2..)?;
        for index in 0..call.args.len() {
            call.require(index, "a string", HiveType::is_string)?;
            call.coerce(index, &HiveType::String)?;
        }
        let columns: Vec<_> =
            (1..call.args.len()).map(|n| Field::new(format!("c{}", n - 1), HiveType::String)).collect();
        let fields = columns.clone();
        let rows = call.kernel(HiveType::array(HiveType::structure(columns.clone())), move |batch| {
            let rows = layout::structure(&fields, kernel(batch)?, None, batch.rows);
            Ok(layout::list(OffsetBuffer::from_repeated_length(1, batch.rows), rows, None))
        })?;
        Ok(Self { rows, columns })
    }
}

/// The elements of the first argument, end to end, and where each row's end.
fn elements(batch: &Batch) -> Result<(ListEnds, Lists, ArrayRef)> {
    let lists = Lists::of(&batch.array(0)?);
    let (mut ends, mut count) = (ListEnds::with_capacity(batch.rows), 0);
    for row in 0..batch.rows {
        count += lists.range(row).len();
        ends.end(count, true)?;
    }
    // Arrow lets a NULL array have elements.
    let elements = match count == lists.elements.len() {
        true => lists.elements.clone(),
        false => take(
            &lists.elements,
            (0..batch.rows).flat_map(|row| lists.range(row)).map(|at| at as u32).collect::<Vec<_>>(),
        )?,
    };
    Ok((ends, lists, elements))
}

fn explode(call: Call, positions: bool) -> Result<Generator> {
    call.arity(1..=1)?;
    let mut columns = match call.ty(0) {
        HiveType::Array(element) => vec![Field::new(if positions { "val" } else { "col" }, (**element).clone())],
        HiveType::Map(key, value) => vec![Field::new("key", (**key).clone()), Field::new("value", (**value).clone())],
        _ => return Err(call.mismatch(0, "an array or a map")),
    };
    let entries = columns.len() == 2;
    if positions {
        columns.insert(0, Field::new("pos", HiveType::Int));
    }
    Generator::new(call, columns, move |batch| {
        let (ends, lists, elements) = elements(batch)?;
        let mut columns = if entries { elements.as_struct().columns().to_vec() } else { vec![elements] };
        if positions {
            let positions = (0..batch.rows).flat_map(|row| 0..lists.range(row).len() as i32);
            columns.insert(0, Arc::new(Int32Array::from(positions.collect::<Vec<_>>())));
        }
        Ok((ends, columns))
    })
}

fn inline(call: Call) -> Result<Generator> {
    call.arity(1..=1)?;
    let columns = match call.ty(0) {
        HiveType::Array(element)
            if let HiveType::Struct(fields) = &**element
                && !fields.is_empty() =>
        {
            fields.to_vec()
        }
        _ => return Err(call.mismatch(0, "an array of structs")),
    };
    let width = columns.len();
    Generator::new(call, columns, move |batch| {
        let (ends, _, rows) = elements(batch)?;
        Ok((ends, (0..width).map(|index| crate::collections::member(&rows, index)).collect::<Result<_>>()?))
    })
}

fn stack(mut call: Call) -> Result<Generator> {
    call.arity(2..)?;
    let height = match usize::try_from(call.constant_int(0)?) {
        Ok(height @ 1..) if height <= call.args.len() + MAX_BLANK_ROWS => height,
        _ => return Err(call.mismatch(0, "a number of rows that suits the values")),
    };
    let values = call.args.len() - 1;
    let width = values.div_ceil(height);
    let mut columns = Vec::new();
    for column in 0..width {
        let ty = call.unify((1 + column..=values).step_by(width))?;
        columns.push(Field::new(format!("col{column}"), ty));
    }
    let blanks: Vec<_> = columns.iter().map(|column| column.ty.null_array(1)).collect();
    Generator::new(call, columns, move |batch| {
        let mut ends = ListEnds::with_capacity(batch.rows);
        (1..=batch.rows).try_for_each(|row| ends.end(row * height, true))?;
        let stacked = blanks.iter().enumerate().map(|(column, blank)| {
            let cells: Vec<_> = batch.columns[1 + column..].iter().step_by(width).collect();
            let sources: Vec<_> = cells.iter().map(|cell| cell.array.as_ref()).chain([blank.as_ref()]).collect();
            let pick =
                |row, level| cells.get(level).map_or((cells.len(), 0), |cell: &&Column| (level, cell.index(row)));
            let picks: Vec<_> =
                (0..batch.rows).flat_map(|row| (0..height).map(move |level| pick(row, level))).collect();
            interleave(&sources, &picks).map_err(internal)
        });
        Ok((ends, stacked.collect::<Result<_>>()?))
    })
}

fn replicate_rows(mut call: Call) -> Result<Generator> {
    call.arity(2..)?;
    call.coerce(0, &HiveType::BigInt)?;
    let columns: Vec<_> =
        call.args.iter().enumerate().map(|(n, arg)| Field::new(format!("col{n}"), arg.ty.clone())).collect();
    let fields = columns.clone();
    let rows = call.kernel(HiveType::array(HiveType::structure(columns.clone())), move |batch| {
        let columns = batch.arrays()?;
        let counts: Vec<_> = columns[0].as_primitive::<Int64Type>().iter().map(|n| n.unwrap_or(0).max(0)).collect();
        if counts.iter().fold(0, |total: i64, &count| total.saturating_add(count)) > MAX_REPLICAS {
            return Err(Error::execution(format!("replicate_rows would make more than {MAX_REPLICAS} rows at once")));
        }
        pick_lists(batch.rows, &layout::structure(&fields, columns, None, batch.rows), &mut |row, chosen| {
            chosen.resize(counts[row] as usize, row as u32);
            Some(())
        })
    })?;
    Ok(Generator { rows, columns })
}
