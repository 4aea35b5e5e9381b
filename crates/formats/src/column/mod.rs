//! Building, walking and converting columns: what the formats share.

mod builder;
mod convert;
mod projection;
mod size;
mod strings;
mod view;

pub use builder::Builder;
pub use convert::Conversion;
pub(crate) use projection::Projection;
pub(crate) use size::raw_sizes;
pub(crate) use strings::{string_view, strings};
pub use view::{Cell, View};

/// Whether two names are one in any case.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
