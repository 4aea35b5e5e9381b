//! Window calls and their frames.

use arrow::datatypes::DataType;
use datafusion_common::ScalarValue;
use datafusion_expr::expr::WindowFunction;
use datafusion_expr::{Cast, Expr, SortExpr, WindowFrame, WindowFrameBound, WindowFrameUnits};
use skep_base::{Error, Result};
use skep_functions::{Kind, Typed, WindowOptions};
use skep_syntax::MAX_DEPTH;
use skep_syntax::ast::{self, ExprKind, FrameBound, FrameUnit, NamedWindow, OrderItem};
use skep_types::HiveType;

use crate::expr::{Block, Callee, no_null_treatment};
use crate::frame::Frame;
use crate::plan::build;
use crate::scope::first_repeated;

/// A window with the parts that it inherits filled in.
#[derive(Clone, Copy)]
struct Spec<'q> {
    partition_by: &'q [ast::Expr],
    order_by: &'q [OrderItem],
    frame: Option<ast::Frame>,
}

/// A call that waits for its node, with the depth of the window calls in its arguments.
struct Pending {
    depth: usize,
    call: WindowFunction,
    id: String,
}

impl Block<'_> {
    /// Computes the window calls in `exprs`. Those with the same partitioning and order share a node.
    pub fn windows(&mut self, named: &[NamedWindow], exprs: &[&ast::Expr]) -> Result<()> {
        if let Some(name) = first_repeated(named.iter().map(|window| &window.name)) {
            let message = format!("Duplicate definition of window {} is not allowed.", name.name);
            return Err(Error::semantic(message).at(name.span));
        }
        let mut pending = Vec::new();
        for expr in exprs {
            self.find_windows(expr, named, None, &mut pending)?;
        }
        pending.sort_by_key(|pending| pending.depth);
        while let Some(Pending { depth, call, .. }) = pending.first() {
            let (depth, first) = (*depth, call.params.clone());
            let shares = |other: &mut Pending| {
                let params = &other.call.params;
                other.depth == depth && params.partition_by == first.partition_by && params.order_by == first.order_by
            };
            let calls = pending.extract_if(.., shares).map(|it| Expr::from(it.call).alias(it.id)).collect();
            self.frame = self.frame.deeper()?;
            self.grow(|plan| build::window(plan, calls))?;
        }
        Ok(())
    }

    /// Gives how deep the window calls in `expr` nest. Within a call over `around`, LEAD and LAG need no OVER.
    fn find_windows(
        &mut self,
        expr: &ast::Expr,
        named: &[NamedWindow],
        around: Option<Spec>,
        pending: &mut Vec<Pending>,
    ) -> Result<usize> {
        let call = match &expr.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        };
        let spec = match call.map(|call| (&call.over, call)) {
            Some((Some(window), _)) => Some(resolve(window, named, named.len().min(MAX_DEPTH))?),
            Some((None, call)) if call.within_group.is_empty() && self.frame.builtin(call, Kind::Window).is_some() => {
                around.map(|spec| Spec { frame: None, ..spec })
            }
            _ => None,
        };
        let mut depth = 0;
        for child in expr.children() {
            depth = depth.max(self.find_windows(child, named, spec.or(around), pending)?);
        }
        let (Some(call), Some(spec)) = (call, spec) else { return Ok(depth) };
        let (bound, ty) = self.window_call(call, spec).map_err(|error| error.at(expr.span))?;
        let id = pending.iter().find(|known| known.call == bound).map(|known| known.id.clone()).unwrap_or_else(|| {
            let id = self.frame.fresh(&call.name.name);
            self.frame.spell_call(&bound.clone().into(), call);
            pending.push(Pending { depth, call: bound, id: id.clone() });
            id
        });
        self.remember(expr, Typed::new(build::column(id), ty));
        Ok(depth + 1)
    }

    fn window_call(&mut self, call: &ast::Call, spec: Spec) -> Result<(WindowFunction, HiveType)> {
        let Callee::Builtin(name, kind @ (Kind::Aggregate | Kind::Window)) = self.frame.callee(&call.name)? else {
            return Err(Error::semantic(format_args!("{} is not a window function or an aggregate", call.name.name)));
        };
        let ignore_nulls = call.ignore_nulls == Some(true);
        let (mut bound, ty) = if !call.within_group.is_empty() {
            unwrapped(&name, skep_functions::over(self.aggregate_value(&name, call)?))?
        } else if ignore_nulls && kind == Kind::Aggregate {
            return Err(no_null_treatment(&name));
        } else {
            let (args, options) =
                (self.arguments(call)?, WindowOptions { distinct: call.distinct, star: call.star, ignore_nulls });
            self.frame.window_function(&name, args, options)?
        };

        let partition_by = self.bind_all(spec.partition_by)?.into_iter().filter(|key| key.constant().is_none());
        bound.params.partition_by = partition_by.map(|key| skep_functions::key(key).expr).collect();
        let mut order = self.bind_all(spec.order_by.iter().map(|item| &item.expr))?;
        order.iter().zip(spec.order_by).for_each(|(key, item)| self.frame.watch_order(key, item, &self.plan));
        bound.params.window_frame = self.frame.window_frame(spec.frame, &mut order)?;
        bound.params.order_by =
            order.into_iter().zip(spec.order_by).map(|(key, item)| self.frame.sort_key(key, item)).collect();
        Ok((bound, ty))
    }
}

fn unwrapped(name: &str, value: Typed) -> Result<(WindowFunction, HiveType)> {
    match value {
        Typed { expr: Expr::WindowFunction(call), ty } => Ok((*call, ty)),
        _ => Err(Error::semantic(format_args!("{name} can't be used over a window"))),
    }
}

/// `steps` bounds how many more named windows may be followed, since they could form a circle.
fn resolve<'q>(window: &'q ast::Window, named: &'q [NamedWindow], steps: usize) -> Result<Spec<'q>> {
    let own = Spec { partition_by: &window.partition_by, order_by: &window.order_by, frame: window.frame };
    let Some(name) = &window.base else { return Ok(own) };
    let Some(base) = named.iter().find(|base| base.name.name == name.name) else {
        return Err(
            Error::semantic(format_args!("Window Spec '{}' refers to an unknown source", name.name)).at(name.span)
        );
    };
    let steps = steps.checked_sub(1).ok_or_else(|| Error::semantic("Cycle in Window references").at(name.span))?;
    let base = resolve(&base.window, named, steps)?;
    Ok(Spec {
        partition_by: if own.partition_by.is_empty() { base.partition_by } else { own.partition_by },
        order_by: if own.order_by.is_empty() { base.order_by } else { own.order_by },
        frame: own.frame.or(base.frame),
    })
}

/// `row_number() OVER (PARTITION BY partition_by ORDER BY order_by)`, which is an INT.
pub fn row_number(frame: &Frame, partition_by: Vec<Expr>, order_by: Vec<SortExpr>) -> Result<Expr> {
    let (mut call, _) = frame.window_function("row_number", Vec::new(), WindowOptions::default())?;
    call.params.partition_by = partition_by;
    call.params.order_by = order_by;
    call.params.window_frame = WindowFrame::new(Some(true));
    Ok(call.into())
}

impl Frame<'_> {
    pub(super) fn window_function(
        &self,
        name: &str,
        args: Vec<Typed>,
        options: WindowOptions,
    ) -> Result<(WindowFunction, HiveType)> {
        unwrapped(name, skep_functions::window(name, args, options, self.analyzer.context())?)
    }

    /// A RANGE with offsets may change its `order` key to a type in which they can be added.
    fn window_frame(&self, frame: Option<ast::Frame>, order: &mut [Typed]) -> Result<WindowFrame> {
        let whole = ast::Frame {
            unit: FrameUnit::Rows,
            start: FrameBound::UnboundedPreceding,
            end: FrameBound::UnboundedFollowing,
        };
        let frame = frame.unwrap_or(ast::Frame { unit: FrameUnit::Range, end: FrameBound::CurrentRow, ..whole });
        if frame.start == FrameBound::UnboundedFollowing
            || frame.end == FrameBound::UnboundedPreceding
            || rank(frame.start) > rank(frame.end)
        {
            return Err(Error::semantic("Window range invalid, start boundary is greater than end boundary"));
        }
        let has_offset = [frame.start, frame.end]
            .iter()
            .any(|bound| matches!(bound, FrameBound::Preceding(_) | FrameBound::Following(_)));
        let rows = |rows: Option<u64>| Some(ScalarValue::UInt64(rows));
        match (frame.unit, order) {
            (FrameUnit::Rows, _) => Ok(bounded(WindowFrameUnits::Rows, frame, &rows)),
            (FrameUnit::Range, []) if has_offset => {
                Err(Error::semantic("RANGE with offset PRECEDING/FOLLOWING requires at least one ORDER BY column"))
            }
            (FrameUnit::Range, []) => Ok(bounded(WindowFrameUnits::Rows, whole, &rows)),
            (FrameUnit::Range, [key]) if has_offset => {
                let unit = self.make_measurable(key)?;
                let ty = key.ty.arrow();
                let distance = |amount: Option<u64>| match (amount, &ty) {
                    (None, _) => ScalarValue::try_new_null(&ty).ok(),
                    // These keys had at most 32 bits, so a longer offset reaches no further.
                    (Some(amount), DataType::Int64) => Some((amount.min(1 << 32) as i64).into()),
                    (Some(amount), DataType::Float64) => Some((amount as f64).into()),
                    (Some(amount), &DataType::Decimal128(precision, scale)) => {
                        Some(ScalarValue::Decimal128(Some(unit.saturating_mul(amount.into())), precision, scale))
                    }
                    _ => None,
                };
                Ok(bounded(WindowFrameUnits::Range, frame, &distance))
            }
            (FrameUnit::Range, _) if has_offset => {
                Err(Error::semantic("Range value based Window Frame can have only 1 Sort Key"))
            }
            (FrameUnit::Range, [first, ..]) => {
                let null = ScalarValue::try_new_null(&first.ty.arrow()).ok();
                Ok(bounded(WindowFrameUnits::Range, frame, &|_| null.clone()))
            }
        }
    }

    /// Widens a RANGE's key so that offsets don't overflow it. Gives what an offset of 1 is to a key held as a decimal.
    fn make_measurable(&self, key: &mut Typed) -> Result<i128> {
        match key.ty {
            HiveType::Date => {
                let days = Expr::Cast(Cast::new(Box::new(key.expr.clone()), DataType::Int64));
                *key = Typed::new(days, HiveType::BigInt);
            }
            HiveType::Timestamp | HiveType::TimestampLocalTz => return Ok(1_000_000_000),
            HiveType::Decimal { scale, .. } => return Ok(10_i128.pow(scale.into())),
            HiveType::BigInt => *key = self.cast(key.clone(), &HiveType::decimal(19, 0))?,
            ref ty if ty.is_integer() => *key = self.cast(key.clone(), &HiveType::BigInt)?,
            ref ty if ty.is_floating() => *key = self.cast(key.clone(), &HiveType::Double)?,
            _ => {}
        }
        Ok(1)
    }
}

/// Where values have no `distance`, as strings don't, an offset reaches the current row's peers alone.
fn bounded(
    units: WindowFrameUnits,
    frame: ast::Frame,
    distance: &dyn Fn(Option<u64>) -> Option<ScalarValue>,
) -> WindowFrame {
    let bound = |bound| match bound {
        FrameBound::UnboundedPreceding => distance(None).map(WindowFrameBound::Preceding),
        FrameBound::Preceding(amount) => distance(Some(amount)).map(WindowFrameBound::Preceding),
        FrameBound::CurrentRow => None,
        FrameBound::Following(amount) => distance(Some(amount)).map(WindowFrameBound::Following),
        FrameBound::UnboundedFollowing => distance(None).map(WindowFrameBound::Following),
    };
    let [start, end] = [frame.start, frame.end].map(|it| bound(it).unwrap_or(WindowFrameBound::CurrentRow));
    WindowFrame::new_bounds(units, start, end)
}

/// A bound's place relative to the current row.
fn rank(bound: FrameBound) -> i128 {
    match bound {
        FrameBound::UnboundedPreceding => i128::MIN,
        FrameBound::Preceding(rows) => -i128::from(rows),
        FrameBound::CurrentRow => 0,
        FrameBound::Following(rows) => rows.into(),
        FrameBound::UnboundedFollowing => i128::MAX,
    }
}
