//! Aggregate functions. Each is a [`Reducer`], from which one adapter derives grouping, DISTINCT and window frames.

mod adapter;
mod basic;
mod distinct;
mod extreme;
mod gather;
mod histogram;
mod hypothetical;
mod ngrams;
mod percentile;
mod sliding;
mod statistics;
mod steps;
mod sum;
mod summary;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use arrow::array::ArrayRef;
use datafusion_expr::expr::AggregateFunction;
use datafusion_expr::{AggregateUDF, Expr};
use skep_base::{Error, Result, codes};
use skep_types::HiveType;

pub(crate) use self::adapter::HiveAggregate;
pub(crate) use self::steps::{Step, Stepped};
pub use self::steps::{gives_states, split_aggregate};
use crate::framework::{Binder, Call, Context, Entry, Identity, Recipe, Registry, Typed};

#[derive(Clone, Debug, Default)]
pub struct AggregateOptions {
    pub distinct: bool,
    /// `count(*)`
    pub star: bool,
    /// The keys of WITHIN GROUP, each with whether it ascends and whether NULLs come first.
    pub order_by: Vec<(Typed, bool, bool)>,
}

/// Binds an aggregate function. The expression is an `Expr::AggregateFunction`.
pub fn aggregate(name: &str, args: Vec<Typed>, options: AggregateOptions, context: &Context) -> Result<Typed> {
    let (name, bind): (_, fn(&mut AggregateCall) -> _) = match crate::lookup(name)? {
        (name, Binder::Aggregate(bind)) => (name, *bind),
        (name, Binder::Window(_)) if options.order_by.is_empty() => {
            return Err(Error::coded(codes::MISSING_OVER, name));
        }
        (name, Binder::Window(_)) => (name, hypothetical::bind),
        (name, _) => return Err(Error::semantic(format!("{name} is not an aggregate function"))),
    };
    let order = options.order_by.iter().map(|&(_, ascending, nulls_first)| (ascending, nulls_first)).collect();
    let entry = Entry::Aggregate { name: name.into(), distinct: options.distinct, star: options.star, order };
    let recipe = Recipe::new(entry, args.iter().chain(options.order_by.iter().map(|(key, ..)| key)), Some(context));
    let mut call =
        AggregateCall { call: Call::following(recipe, name, args, context), options, constants: String::new() };
    let aggregate = bind(&mut call)?;
    if !call.options.order_by.is_empty() {
        return Err(Error::coded(codes::NOT_ORDERED_SET, format!("{name}. WITHIN GROUP clause is not allowed.")));
    }
    let AggregateCall { call, options, constants } = call;
    let (args, parameters) = call.args.into_iter().map(|arg| (arg.expr, arg.ty)).unzip();
    let (function, ty) = match aggregate {
        Aggregate::Native(function, ty) => (function, ty),
        Aggregate::Own(ty, reducers) => {
            let identity = Identity { name: format!("hive_{name}{constants}"), parameters, result: ty.clone() };
            (adapter::function(identity, call.recipe, reducers), ty)
        }
    };
    let function = AggregateFunction::new_udf(function, args, options.distinct, None, Vec::new(), None);
    Ok(Typed::new(Expr::AggregateFunction(function), ty))
}

pub(crate) fn register(r: &mut Registry) {
    basic::register(r);
    statistics::register(r);
    percentile::register(r);
    histogram::register(r);
    ngrams::register(r);
}

/// A call being bound. The arguments left in it are those that the reducer gets.
pub(crate) struct AggregateCall<'a> {
    call: Call<'a>,
    options: AggregateOptions,
    /// The constants taken out of the arguments, which still tell one call from another.
    constants: String,
}

impl AggregateCall<'_> {
    /// Leaves only the first argument; the binder has read the rest.
    fn drop_constants(&mut self) {
        for constant in self.call.args.drain(1..) {
            self.constants += &format!("[{}]", constant.expr);
        }
    }

    /// Replaces the arguments by one that is computed from them all.
    fn combine(&mut self, name: &str, bind: impl FnOnce(Call) -> Result<Typed>) -> Result<()> {
        let args = std::mem::take(&mut self.call.args);
        let combined = bind(self.call.helper(name, args))?;
        self.call.args.push(combined);
        Ok(())
    }

    /// Converts an argument to DOUBLE, as the arithmetic aggregates do.
    fn number(&mut self, index: usize) -> Result<()> {
        self.require(index, "a number or a string", |ty| {
            ty.is_numeric() || ty.is_string() || *ty == HiveType::Timestamp
        })?;
        self.cast(index, &HiveType::Double)
    }
}

impl<'a> Deref for AggregateCall<'a> {
    type Target = Call<'a>;

    fn deref(&self) -> &Call<'a> {
        &self.call
    }
}

impl DerefMut for AggregateCall<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.call
    }
}

/// Makes an empty reducer.
pub(crate) type Reducers = Arc<dyn Fn() -> Box<dyn Reducer> + Send + Sync>;

pub(crate) enum Aggregate {
    /// DataFusion's own, where it gives Hive's answer.
    Native(Arc<AggregateUDF>, HiveType),
    Own(HiveType, Reducers),
}

impl Aggregate {
    /// An aggregate that starts each run from a copy of `empty`.
    fn new(result: HiveType, empty: impl Reducer + Clone + 'static) -> Self {
        Self::Own(result, Arc::new(move || Box::new(empty.clone())))
    }
}

/// The running state of an aggregate for many groups, numbered from 0.
pub(crate) trait Reducer: Send + Sync {
    /// Makes room for this many groups.
    fn grow(&mut self, groups: usize);

    /// Adds rows, each to its group. Rows with a NULL argument have been left out.
    fn update(&mut self, args: &[ArrayRef], groups: &[usize]) -> Result<()>;

    /// Adds what `state` gave elsewhere.
    fn merge(&mut self, states: &[ArrayRef], groups: &[usize]) -> Result<()>;

    /// The partial results of the first `groups` groups.
    fn state(&mut self, groups: usize) -> Result<Vec<ArrayRef>>;

    /// The results of the first `groups` groups. More rows may follow.
    fn finish(&mut self, groups: usize) -> Result<ArrayRef>;

    /// Drops the first `groups` groups, and numbers the rest from 0.
    fn forget(&mut self, groups: usize) -> Result<()>;

    /// The bytes held.
    fn size(&self) -> usize;

    /// Takes rows out of group 0 again, if that can be done.
    fn retract(&mut self, _args: &[ArrayRef]) -> bool {
        false
    }

    /// Whether `update` wants the rows with NULLs too.
    fn takes_nulls(&self) -> bool {
        false
    }
}

/// Drops the first `count` of the groups' states, and with the last of them their memory.
fn forget_first<T>(states: &mut Vec<T>, count: usize) {
    *states = states.split_off(count);
}
