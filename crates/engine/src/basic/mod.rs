//! The operators that need no more than a page each.

mod clustered;
mod exchange;
mod rows;
mod shared;
mod unnest;

pub use clustered::{ByBucket, InRanges};
pub use exchange::{Gather, Shuffle, Union};
pub use rows::{Filter, Limit, Project, Values};
pub use shared::{Replay, SharedResults};
pub use unnest::Unnest;
