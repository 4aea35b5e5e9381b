//! One call of a function while it is being bound: checks and converts the arguments, then attaches a kernel.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use arrow::array::ArrayRef;
use skep_base::{Error, Result, Settings, codes};
use skep_types::{HiveType, coerce};

use super::rows::{TextFn, ValueFn};
use super::{Batch, Entry, Recipe, Typed, adapter, with_one_nan};

/// What functions may know of the statement that calls them.
#[derive(Clone, Debug)]
pub struct Context {
    pub settings: Settings,
    /// The current database.
    pub database: String,
    pub user: String,
    /// When the statement began.
    pub now: std::time::SystemTime,
}

/// Calls of one name with equal arguments and result types are taken for the same expression, so a constant that shapes
/// the kernel has to stay among the arguments or be part of the name.
pub(crate) struct Call<'a> {
    pub name: &'a str,
    pub args: Vec<Typed>,
    pub context: &'a Context,
    pub recipe: Arc<Recipe>,
    volatile: bool,
}

impl<'a> Call<'a> {
    pub fn new(entry: Entry, name: &'a str, args: Vec<Typed>, context: &'a Context) -> Self {
        Self::following(Recipe::new(entry, &args, Some(context)), name, args, context)
    }

    pub fn following(recipe: Arc<Recipe>, name: &'a str, args: Vec<Typed>, context: &'a Context) -> Self {
        Self { name, args, context, recipe, volatile: false }
    }

    /// A call of a helper that has no entry of its own in the registry.
    pub fn helper<'h>(&self, name: &'h str, args: Vec<Typed>) -> Call<'h>
    where
        'a: 'h,
    {
        Call::following(self.recipe.clone(), name, args, self.context)
    }

    pub fn settings(&self) -> &'a Settings {
        &self.context.settings
    }

    pub fn ty(&self, index: usize) -> &HiveType {
        &self.args[index].ty
    }

    /// Marks a call that may answer differently each time, and so is never folded or shared.
    pub fn volatile(mut self) -> Self {
        self.volatile = true;
        self
    }

    /// Checks the number of arguments.
    pub fn arity(&self, allowed: impl RangeBounds<usize>) -> Result<()> {
        self.check_arity(allowed.start_bound().cloned(), allowed.end_bound().cloned())
    }

    fn check_arity(&self, low: Bound<usize>, high: Bound<usize>) -> Result<()> {
        let given = self.args.len();
        let wanted = match (low, high) {
            _ if (low, high).contains(&given) => return Ok(()),
            (Bound::Included(low), Bound::Included(high)) if low == high => low.to_string(),
            (Bound::Included(low), Bound::Included(high)) => format!("{low} to {high}"),
            (Bound::Included(low), _) => format!("at least {low}"),
            _ => "fewer".to_owned(),
        };
        let name = self.name;
        Err(Error::coded(codes::ARGUMENT_COUNT, format!("'{name}': {name} takes {wanted} argument(s), got {given}")))
    }

    /// Supplies the optional argument `index` if the call ends just before it.
    pub fn default(&mut self, index: usize, value: Typed) {
        if self.args.len() == index {
            self.args.push(value);
        }
    }

    /// The error for arguments that don't fit together.
    pub fn wrong(&self, why: impl Display) -> Error {
        Error::coded(codes::WRONG_ARGUMENTS, format!("'{}': {why}", self.name))
    }

    /// The error for a list of types that the function has no form for.
    pub fn no_match(&self) -> Error {
        let types: Vec<_> = self.args.iter().map(|arg| arg.ty.to_string()).collect();
        self.wrong(format!("No matching method for {} with ({})", self.name, types.join(", ")))
    }

    /// The error for an argument that isn't what is `wanted`, such as "a constant string".
    pub fn mismatch(&self, index: usize, wanted: impl Display) -> Error {
        let (name, position, found) = (self.name, index + 1, self.ty(index));
        Error::coded(
            codes::ARGUMENT_TYPE,
            format!("'{name}': argument {position} of {name} must be {wanted}, got {found}"),
        )
    }

    /// Checks the type of an argument. A bare NULL always passes.
    pub fn require(&self, index: usize, wanted: &str, test: fn(&HiveType) -> bool) -> Result<()> {
        if self.ty(index).is_void() || test(self.ty(index)) { Ok(()) } else { Err(self.mismatch(index, wanted)) }
    }

    /// Converts an argument as CAST does.
    pub fn cast(&mut self, index: usize, to: &HiveType) -> Result<()> {
        if self.ty(index) != to {
            let arg = std::mem::replace(&mut self.args[index], Typed::null());
            self.args[index] = crate::cast(arg, to, self.context)?;
        }
        Ok(())
    }

    /// Converts an argument of any primitive type as CAST does.
    pub fn convert(&mut self, index: usize, to: &HiveType) -> Result<()> {
        self.require(index, "of a primitive type", HiveType::is_primitive)?;
        self.cast(index, to)
    }

    /// Converts an argument where Hive does so without being asked. Any primitive serves as a STRING; those that are
    /// bytes already keep their type.
    pub fn coerce(&mut self, index: usize, to: &HiveType) -> Result<()> {
        match (self.ty(index), to) {
            (from, HiveType::String) if from.is_string() || *from == HiveType::Binary => Ok(()),
            (_, HiveType::String) => self.convert(index, to),
            (from, _) if from == to || from.is_void() || coerce::implicit(from, to) => self.cast(index, to),
            _ => Err(self.no_match()),
        }
    }

    /// The type that holds all the arguments at `positions`.
    pub fn common_type(&self, mut positions: impl Iterator<Item = usize>) -> Result<HiveType> {
        positions.try_fold(HiveType::Void, |common, index| {
            coerce::common(&common, self.ty(index))
                .ok_or_else(|| self.mismatch(index, format_args!("of a type that goes with {common}")))
        })
    }

    /// Converts the arguments at `positions` to the type that holds them all.
    pub fn unify(&mut self, mut positions: impl Iterator<Item = usize> + Clone) -> Result<HiveType> {
        let common = self.common_type(positions.clone())?;
        positions.try_for_each(|index| self.cast(index, &common))?;
        Ok(common)
    }

    /// The text of an argument that has to be a string literal.
    pub fn constant_str(&self, index: usize) -> Result<&str> {
        self.args[index].constant_str().ok_or_else(|| self.mismatch(index, "a constant string"))
    }

    /// The value of an argument that has to be an integer literal.
    pub fn constant_int(&self, index: usize) -> Result<i64> {
        self.args[index].constant_int().ok_or_else(|| self.mismatch(index, "a constant integer"))
    }

    /// Ends the binding with a kernel over whole batches, which returns arrays of exactly `result.arrow()`.
    pub fn kernel(
        self,
        result: HiveType,
        kernel: impl Fn(&Batch) -> Result<ArrayRef> + Send + Sync + 'static,
    ) -> Result<Typed> {
        self.finish(result, Box::new(kernel))
    }

    /// Ends the binding with a function of one row, such as `|a: i32, b: &str| -> Option<f64>`.
    pub fn map<Shape, F: ValueFn<Shape>>(self, function: F) -> Result<Typed> {
        self.map_as(F::result(), function)
    }

    /// Like `map`, where the Rust type doesn't tell the Hive type, as with decimals.
    pub fn map_as<Shape, F: ValueFn<Shape>>(mut self, result: HiveType, function: F) -> Result<Typed> {
        self.fit(F::parameters())?;
        self.finish(result.clone(), Box::new(move |batch| function.run(batch, &result)))
    }

    /// Ends the binding with a function that writes one row's STRING, such as `|n: i32, out: &mut Text|`.
    pub fn text<Shape, F: TextFn<Shape>>(self, function: F) -> Result<Typed> {
        self.text_as(HiveType::String, function)
    }

    /// Like `text`, for BINARY, VARCHAR or CHAR. Nothing is cut to length.
    pub fn text_as<Shape, F: TextFn<Shape>>(mut self, result: HiveType, function: F) -> Result<Typed> {
        self.fit(F::parameters())?;
        self.finish(result, Box::new(move |batch| function.run(batch)))
    }

    fn fit(&mut self, parameters: Vec<Option<HiveType>>) -> Result<()> {
        self.arity(parameters.len()..=parameters.len())?;
        for (index, parameter) in parameters.iter().enumerate() {
            match parameter {
                Some(ty) => self.coerce(index, ty)?,
                None if self.ty(index).is_void() => self.cast(index, &HiveType::DEFAULT_DECIMAL)?,
                None => {}
            }
        }
        Ok(())
    }

    fn finish(self, result: HiveType, mut kernel: adapter::Kernel) -> Result<Typed> {
        if result.is_floating() {
            kernel = Box::new(move |batch| kernel(batch).map(with_one_nan));
        }
        adapter::apply(self.recipe, self.name, self.args, result, self.volatile, kernel)
    }
}
