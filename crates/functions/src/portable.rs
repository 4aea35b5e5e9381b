//! A bound function as plain data, from which another process makes the same function.

use std::sync::Arc;
use std::time::SystemTime;

use datafusion_common::ScalarValue;
use datafusion_common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion_expr::{AggregateUDF, Expr, ScalarUDF, WindowUDF, col};
use datafusion_functions_aggregate::{count, min_max, sum};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result, Settings};
use skep_types::HiveType;

use crate::aggregate::{HiveAggregate, Step, Stepped};
use crate::framework::{Entry, HiveFunction, Identity, Recipe, internal};
use crate::{AggregateOptions, Context, Typed, WindowOptions, operators, window};

/// Many functions share their values and settings, so whoever sends them serializes those apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Portable {
    source: Source,
    #[serde(skip)]
    pub values: Vec<ScalarValue>,
    #[serde(skip)]
    pub settings: Settings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Source {
    /// A call may come to several functions, and `identity` tells which is meant.
    Call {
        entry: Entry,
        arguments: Vec<(HiveType, bool)>,
        now: SystemTime,
        identity: Identity,
    },
    /// One of DataFusion's aggregates.
    Native(String),
    Window {
        name: String,
        shift: Option<i64>,
    },
    /// The last `arguments` values are NULLs of the arguments' types.
    Step {
        whole: Box<Source>,
        arguments: usize,
        distinct: bool,
        takes_states: bool,
        gives_states: bool,
    },
}

impl Portable {
    pub fn of_scalar(function: &ScalarUDF) -> Result<Self> {
        let own = HiveFunction::of(function).ok_or_else(|| unknown(function.name()))?;
        Ok(Self::of_call(&own.recipe, &own.identity))
    }

    pub fn of_aggregate(function: &AggregateUDF) -> Result<Self> {
        if let Some(own) = HiveAggregate::of(function) {
            return Ok(Self::of_call(&own.recipe, &own.identity));
        }
        let Some(Stepped { step, .. }) = Stepped::of(function) else {
            return Ok(Self::plain(Source::Native(function.name().to_owned())));
        };
        let &Step { distinct, takes_states, gives_states, .. } = step;
        let Self { source, mut values, settings } = Self::of_aggregate(&step.function)?;
        for ty in &step.arguments {
            values.push(ScalarValue::try_new_null(ty).map_err(internal)?);
        }
        let (whole, arguments) = (Box::new(source), step.arguments.len());
        Ok(Self { source: Source::Step { whole, arguments, distinct, takes_states, gives_states }, values, settings })
    }

    pub fn of_window(function: &WindowUDF) -> Self {
        Self::plain(Source::Window { name: function.name().to_owned(), shift: window::shift_of(function) })
    }

    fn plain(source: Source) -> Self {
        Self { source, values: Vec::new(), settings: Settings::new() }
    }

    fn of_call(Recipe { entry, arguments, constants, settings, now }: &Recipe, identity: &Identity) -> Self {
        let source =
            Source::Call { entry: entry.clone(), arguments: arguments.clone(), now: *now, identity: identity.clone() };
        Self { source, values: constants.clone(), settings: settings.clone() }
    }

    pub fn into_scalar(self) -> Result<Arc<ScalarUDF>> {
        self.bind(|part, wanted| match part {
            Expr::ScalarFunction(call) if HiveFunction::of(&call.func)?.identity == *wanted => Some(call.func.clone()),
            _ => None,
        })
    }

    pub fn into_aggregate(mut self) -> Result<Arc<AggregateUDF>> {
        match self.source {
            Source::Native(name) => {
                let natives = [count::count_udaf(), sum::sum_udaf(), min_max::min_udaf(), min_max::max_udaf()];
                natives.into_iter().find(|native| native.name() == name).ok_or_else(|| unknown(&name))
            }
            Source::Step { whole, arguments, distinct, takes_states, gives_states } => {
                let nulls = self.values.split_off(self.values.len().saturating_sub(arguments));
                let function = Self { source: *whole, ..self }.into_aggregate()?;
                let arguments = nulls.iter().map(ScalarValue::data_type).collect();
                Step { function, distinct, arguments, takes_states, gives_states }.into_function()
            }
            _ => self
                .bind(|part, _| if let Expr::AggregateFunction(call) = part { Some(call.func.clone()) } else { None }),
        }
    }

    pub fn into_window(self) -> Result<Arc<WindowUDF>> {
        let Source::Window { name, shift } = self.source else { return Err(unknown("without a window")) };
        window::evaluator(&name, shift).ok_or_else(|| unknown(&name))
    }

    /// Binds the call to stand-ins for its arguments, and looks through the result.
    fn bind<T>(self, pick: impl Fn(&Expr, &Identity) -> Option<T>) -> Result<T> {
        let Source::Call { entry, arguments, now, identity } = self.source else {
            return Err(unknown("without a call"));
        };
        // What tells of the database, the user or the query has become a constant by now.
        let (database, user) = Default::default();
        let context = &Context { settings: self.settings, database, user, now };
        let mut values = self.values.into_iter();
        let stand_in = |(position, (ty, is_constant)): (usize, (HiveType, bool))| match is_constant {
            true => Ok(Typed::literal(values.next().ok_or_else(|| unknown(&identity.name))?, ty)),
            false => Ok(Typed::new(col(format!("argument{position}")), ty)),
        };
        let args = arguments.into_iter().enumerate().map(stand_in).collect::<Result<_>>()?;
        let mut found = None;
        let look = |part: &Expr| {
            found = pick(part, &identity);
            Ok(if found.is_some() { TreeNodeRecursion::Stop } else { TreeNodeRecursion::Continue })
        };
        enter(entry, args, context)?.expr.apply(look).map_err(internal)?;
        found.ok_or_else(|| unknown(&identity.name))
    }
}

fn enter(entry: Entry, mut args: Vec<Typed>, context: &Context) -> Result<Typed> {
    match entry {
        Entry::Scalar(name) => crate::call(&name, args, context),
        Entry::Table(name) => Ok(crate::generator(&name, args, context)?.rows),
        Entry::Window { name, ignore_nulls } => {
            crate::window(&name, args, WindowOptions { ignore_nulls, ..WindowOptions::default() }, context)
        }
        Entry::Aggregate { name, distinct, star, order } => {
            let keys = args.split_off(args.len().saturating_sub(order.len())).into_iter().zip(order);
            let order_by = keys.map(|(key, (ascending, nulls_first))| (key, ascending, nulls_first)).collect();
            crate::aggregate(&name, args, AggregateOptions { distinct, star, order_by }, context)
        }
        Entry::Cast { to, explicit } => operators::convert(args.remove(0), &to, explicit, context),
        Entry::CastFormat(to) => {
            crate::cast_format(args[0].clone(), &to, args[1].constant_str().unwrap_or_default(), context)
        }
        Entry::Between => operators::between_at_once(args, context),
        Entry::Saturate { scale } => operators::saturate(args.remove(0), scale, context),
        Entry::Key { sort_maps } => Ok(operators::canonical(args.remove(0), sort_maps)),
        Entry::Field(name) => crate::field(args.remove(0), &name),
    }
}

fn unknown(name: &str) -> Error {
    Error::execution(format_args!("The function {name} can't be bound again in another process"))
}
