//! The one place where a kernel becomes a DataFusion function.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;
use datafusion_common::{DataFusionError, ScalarValue};
use datafusion_expr::{ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_types::HiveType;

use super::{Batch, Column, Context, Recipe, Typed, internal};

pub(crate) type Kernel = Box<dyn Fn(&Batch) -> Result<ArrayRef> + Send + Sync>;

/// It is a setting so that it travels to a cluster with the recipe.
const CONCEALS: &str = "skep.conceals";

impl Context {
    /// For calls on values that the user may not see, which an error must not quote.
    #[must_use]
    pub fn concealing(mut self) -> Self {
        self.settings.set(CONCEALS, "true");
        self
    }
}

pub(crate) fn to_datafusion(error: Error) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}

/// Applies `kernel` to `args`; at once, if they are literals.
pub(crate) fn apply(
    recipe: Arc<Recipe>,
    name: &str,
    args: Vec<Typed>,
    result: HiveType,
    volatile: bool,
    kernel: Kernel,
) -> Result<Typed> {
    // A failure waits for run time, when the call may turn out to be on a branch that no row takes.
    if !volatile
        && let Some(constants) = args.iter().map(Typed::constant).collect::<Option<Vec<_>>>()
        && let Ok(value) = evaluate_once(&kernel, &constants)
    {
        return Ok(Typed::literal(value, result));
    }
    let (exprs, parameters) = args.into_iter().map(|arg| (arg.expr, arg.ty)).unzip();
    let volatility = if volatile { Volatility::Volatile } else { Volatility::Immutable };
    let function = HiveFunction {
        // DataFusion's rules recognize some functions by name, and must not take ours for its own.
        identity: Identity { name: format!("hive_{name}"), parameters, result: result.clone() },
        signature: Signature::user_defined(volatility),
        kernel,
        recipe,
    };
    Ok(Typed::new(ScalarUDF::new_from_impl(function).call(exprs), result))
}

fn evaluate_once(kernel: &Kernel, constants: &[&ScalarValue]) -> Result<ScalarValue> {
    let column = |value: &&ScalarValue| Ok(Column { array: value.to_array().map_err(internal)?, constant: false });
    let columns = constants.iter().map(column).collect::<Result<_>>()?;
    ScalarValue::try_from_array(&kernel(&Batch { columns, rows: 1 })?, 0).map_err(internal)
}

/// Two calls with the same identity and equal arguments give the same answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub name: String,
    pub parameters: Vec<HiveType>,
    pub result: HiveType,
}

pub(crate) struct HiveFunction {
    pub identity: Identity,
    pub recipe: Arc<Recipe>,
    signature: Signature,
    kernel: Kernel,
}

impl HiveFunction {
    pub fn of(function: &ScalarUDF) -> Option<&Self> {
        function.inner().downcast_ref()
    }

    /// What the user is told of the kernel's error.
    fn disclosed(&self, error: Error) -> DataFusionError {
        if self.recipe.settings.explicit(CONCEALS).is_none() {
            return to_datafusion(error);
        }
        let name = self.identity.name.trim_start_matches("hive_");
        let error = Error::execution(format_args!("The function {name} has failed in a policy or a view"));
        to_datafusion(error.note("the cause may quote what is hidden; an admin can find it by running that expression"))
    }
}

impl ScalarUDFImpl for HiveFunction {
    fn name(&self) -> &str {
        &self.identity.name
    }

    /// DataFusion asks at each level of an expression, and by default spells out all below. Outputs have aliases.
    fn schema_name(&self, _: &[Expr]) -> datafusion_common::Result<String> {
        Ok(self.identity.name.clone())
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, types: &[DataType]) -> datafusion_common::Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, _: &[DataType]) -> datafusion_common::Result<DataType> {
        Ok(self.identity.result.arrow())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion_common::Result<ColumnarValue> {
        let constants = call.args.iter().map(|arg| match arg {
            ColumnarValue::Scalar(value) => Some(value),
            ColumnarValue::Array(_) => None,
        });
        if call.number_rows == 0 {
            return Ok(ColumnarValue::Array(self.identity.result.empty_array()));
        }
        if self.signature.volatility != Volatility::Volatile
            && let Some(constants) = constants.collect::<Option<Vec<_>>>()
        {
            let value = evaluate_once(&self.kernel, &constants);
            return value.map(ColumnarValue::Scalar).map_err(|error| self.disclosed(error));
        }
        let columns = call.args.into_iter().map(|arg| match arg {
            ColumnarValue::Array(array) => Ok(Column { array, constant: false }),
            ColumnarValue::Scalar(value) => Ok(Column { array: value.to_array()?, constant: true }),
        });
        let batch = Batch { columns: columns.collect::<datafusion_common::Result<_>>()?, rows: call.number_rows };
        (self.kernel)(&batch).map(ColumnarValue::Array).map_err(|error| self.disclosed(error))
    }
}

impl fmt::Debug for HiveFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.identity.fmt(f)
    }
}

impl PartialEq for HiveFunction {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for HiveFunction {}

impl Hash for HiveFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}
