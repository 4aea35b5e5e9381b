//! What every function is made of: its entry in the registry, the call that it binds, and the kernel that runs.

mod adapter;
mod batch;
mod call;
mod compiled;
mod keys;
mod lists;
mod nan;
mod recipe;
mod registry;
mod rows;
mod slices;
mod text;
mod typed;

pub(crate) use adapter::{HiveFunction, Identity, apply, to_datafusion};
pub(crate) use batch::{Batch, Column};
pub(crate) use call::Call;
pub use call::Context;
pub(crate) use compiled::Compiled;
pub(crate) use keys::{Keys, row_converter, sort_keys};
pub(crate) use lists::{ListEnds, Lists, MAX_ELEMENTS, check_elements, concat, pick_lists, take};
pub(crate) use nan::with_one_nan;
pub(crate) use recipe::{Entry, Recipe};
pub(crate) use registry::{Binder, Registry};
pub use registry::{Example, Help, Kind};
pub(crate) use rows::{Date, Timestamp, Unscaled, each_text, each_value, utf8};
pub(crate) use slices::Slices;
pub(crate) use text::{MAX_LENGTH, Text};
pub use typed::Typed;

/// Arrow's kernels fail only on a size that no array can have, or on a fault of ours.
pub(crate) fn internal(error: impl std::fmt::Display) -> skep_base::Error {
    skep_base::Error::execution(error)
}
