//! Functions that see a row's place in its partition.

mod evaluators;

use std::sync::Arc;

use datafusion_expr::expr::{NullTreatment, WindowFunction};
use datafusion_expr::{Expr, WindowFunctionDefinition, WindowUDF};
use datafusion_functions_window::{cume_dist, lead_lag, nth_value, ntile, rank, row_number};
use skep_base::{Error, Result, codes};
use skep_types::HiveType;

pub(crate) use self::evaluators::shift_of;
use crate::AggregateOptions;
use crate::framework::{Binder, Call, Context, Entry, Registry, Typed};

#[derive(Clone, Copy, Debug, Default)]
pub struct WindowOptions {
    pub distinct: bool,
    /// `count(*)`
    pub star: bool,
    pub ignore_nulls: bool,
}

/// Binds a window function or an aggregate. The expression is an `Expr::WindowFunction`, whose window the caller sets.
pub fn window(name: &str, args: Vec<Typed>, options: WindowOptions, context: &Context) -> Result<Typed> {
    let WindowOptions { distinct, star, ignore_nulls } = options;
    match crate::lookup(name)? {
        (name, Binder::Window(_)) if distinct => Err(Error::semantic(format!("{name} does not take DISTINCT"))),
        (name, Binder::Window(bind)) => {
            let entry = Entry::Window { name: name.into(), ignore_nulls };
            bind(WindowCall { call: Call::new(entry, name, args, context), ignore_nulls })
        }
        (name, Binder::Aggregate(_)) if ignore_nulls => Err(no_null_treatment(name)),
        (name, Binder::Aggregate(_)) => {
            let options = AggregateOptions { distinct, star, order_by: Vec::new() };
            Ok(over(crate::aggregate(name, args, options, context)?))
        }
        (name, _) => Err(Error::coded(codes::INVALID_FUNCTION, name).note("it can't be used with OVER")),
    }
}

/// The window function that computes a bound aggregate over a frame.
pub fn over(aggregate: Typed) -> Typed {
    let Expr::AggregateFunction(function) = aggregate.expr else { return aggregate };
    let mut windowed = WindowFunction::new(WindowFunctionDefinition::AggregateUDF(function.func), function.params.args);
    windowed.params.distinct = function.params.distinct;
    Typed::new(windowed.into(), aggregate.ty)
}

/// What a bound window function runs, by its name and [`shift_of`].
pub(crate) fn evaluator(name: &str, shift: Option<i64>) -> Option<Arc<WindowUDF>> {
    let counts = [row_number::row_number_udwf(), rank::rank_udwf(), rank::dense_rank_udwf(), ntile::ntile_udwf()];
    let shares = [rank::percent_rank_udwf(), cume_dist::cume_dist_udwf()];
    let values =
        [lead_lag::lag_udwf(), lead_lag::lead_udwf(), nth_value::first_value_udwf(), nth_value::last_value_udwf()];
    let mut all = counts.map(evaluators::as_int).into_iter().chain(shares).chain(values);
    shift.map(evaluators::shift_or_column).or_else(|| all.find(|function| function.name() == name))
}

fn no_null_treatment(name: &str) -> Error {
    Error::semantic(format!("Function {name} does not support RESPECT NULLS or IGNORE NULLS"))
}

pub(crate) struct WindowCall<'a> {
    call: Call<'a>,
    ignore_nulls: bool,
}

impl WindowCall<'_> {
    fn finish(self, function: Arc<WindowUDF>, ty: HiveType) -> Result<Typed> {
        let args = self.call.args.into_iter().map(|arg| arg.expr).collect();
        let mut function = WindowFunction::new(WindowFunctionDefinition::WindowUDF(function), args);
        function.params.null_treatment = self.ignore_nulls.then_some(NullTreatment::IgnoreNulls);
        Ok(Typed::new(function.into(), ty))
    }

    /// Ends the binding of a function that goes by the window's order alone. Hive ignores its arguments.
    fn ranking(mut self, function: Arc<WindowUDF>, ty: HiveType) -> Result<Typed> {
        if self.ignore_nulls {
            return Err(no_null_treatment(self.call.name));
        }
        self.call.args.clear();
        self.finish(if ty == HiveType::Int { evaluators::as_int(function) } else { function }, ty)
    }
}

pub(crate) fn register(r: &mut Registry) {
    const RANKED: &str = "x, _FUNC_() OVER (ORDER BY x) r FROM (SELECT explode(array(5, 5, 7)) x) t ORDER BY r";
    const SHIFTED: &str = "x, _FUNC_(x, 1, 0) OVER (ORDER BY x) FROM (SELECT explode(array(5, 6, 7)) x) t ORDER BY x";
    const FRAMED: &str =
        "x, _FUNC_(x) OVER (ORDER BY x ROWS 1 PRECEDING) FROM (SELECT explode(array(5, 6, 7)) x) t ORDER BY x";

    r.function("row_number", "_FUNC_() - the number of the row in its partition, from 1")
        .class("GenericUDAFRowNumber")
        .example(RANKED, "5\t1\n5\t2\n7\t3")
        .window(|w| {
            w.call.arity(0..=0)?;
            w.ranking(row_number::row_number_udwf(), HiveType::Int)
        });
    r.function("rank", "_FUNC_() - one more than the number of rows that sort before this one")
        .class("GenericUDAFRank")
        .example(RANKED, "5\t1\n5\t1\n7\t3")
        .window(|w| w.ranking(rank::rank_udwf(), HiveType::Int));
    r.function("dense_rank", "_FUNC_() - the rank without gaps after ties")
        .class("GenericUDAFDenseRank")
        .example(RANKED, "5\t1\n5\t1\n7\t2")
        .window(|w| w.ranking(rank::dense_rank_udwf(), HiveType::Int));
    r.function("percent_rank", "_FUNC_() - (rank - 1) / (rows in the partition - 1)")
        .class("GenericUDAFPercentRank")
        .example(RANKED, "5\t0.0\n5\t0.0\n7\t1.0")
        .window(|w| w.ranking(rank::percent_rank_udwf(), HiveType::Double));
    r.function("cume_dist", "_FUNC_() - the share of the partition's rows that don't sort after this one")
        .class("GenericUDAFCumeDist")
        .example(RANKED, "5\t0.6666666666666666\n5\t0.6666666666666666\n7\t1.0")
        .window(|w| w.ranking(cume_dist::cume_dist_udwf(), HiveType::Double));
    r.function("ntile", "_FUNC_(n) - the number of the row's part, of n nearly equal parts of the partition")
        .class("GenericUDAFNTile")
        .example(
            "x, _FUNC_(2) OVER (ORDER BY x) FROM (SELECT explode(array(5, 6, 7)) x) t ORDER BY x",
            "5\t1\n6\t1\n7\t2",
        )
        .window(|mut w| {
            w.call.arity(1..=1)?;
            match w.call.constant_int(0)? {
                parts @ 1.. => w.call.args[0] = Typed::bigint(parts),
                _ => return Err(w.call.mismatch(0, "at least 1")),
            }
            w.finish(evaluators::as_int(ntile::ntile_udwf()), HiveType::Int)
        });
    r.function("lag", "_FUNC_(x [, n [, default]]) - x of the row that is n rows earlier")
        .class("GenericUDAFLag")
        .example(SHIFTED, "5\t0\n6\t5\n7\t6")
        .window(|w| shift(w, lead_lag::lag_udwf(), -1));
    r.function("lead", "_FUNC_(x [, n [, default]]) - x of the row that is n rows later")
        .class("GenericUDAFLead")
        .example(SHIFTED, "5\t6\n6\t7\n7\t0")
        .window(|w| shift(w, lead_lag::lead_udwf(), 1));
    r.function("first_value", "_FUNC_(x [, skip_nulls]) - x of the frame's first row")
        .class("GenericUDAFFirstValue")
        .example(FRAMED, "5\t5\n6\t5\n7\t6")
        .window(|w| frame_end(w, nth_value::first_value_udwf()));
    r.function("last_value", "_FUNC_(x [, skip_nulls]) - x of the frame's last row")
        .class("GenericUDAFLastValue")
        .example(FRAMED, "5\t5\n6\t6\n7\t7")
        .window(|w| frame_end(w, nth_value::last_value_udwf()));
}

fn shift(mut w: WindowCall, native: Arc<WindowUDF>, direction: i64) -> Result<Typed> {
    w.call.arity(1..=3)?;
    w.call.default(1, Typed::int(1));
    w.call.default(2, Typed::null());
    let distance = w.call.constant_int(1)?;
    if distance < 0 {
        return Err(w.call.wrong(format!("the distance can't be negative, and is {distance}")));
    }
    if w.call.ty(0).is_void() {
        w.call.cast(0, &w.call.ty(2).clone())?;
    }
    let ty = w.call.ty(0).clone();
    w.call.args[1] = Typed::bigint(distance);
    w.call.cast(2, &ty)?;
    match w.call.args[2].constant() {
        Some(_) => w.finish(native, ty),
        None if w.ignore_nulls => Err(Error::unsupported("IGNORE NULLS with a default that isn't constant")),
        None => w.finish(evaluators::shift_or_column(distance * direction), ty),
    }
}

fn frame_end(mut w: WindowCall, function: Arc<WindowUDF>) -> Result<Typed> {
    w.call.arity(1..=2)?;
    if let Some(skip) = w.call.args.get(1) {
        w.ignore_nulls |= skip.constant_bool().ok_or_else(|| w.call.mismatch(1, "a constant boolean"))?;
        w.call.args.pop();
    }
    let ty = w.call.ty(0).clone();
    w.finish(function, ty)
}
