//! Partitions: how statements name them, and the statements that add, drop and move them.

pub(crate) mod add;
pub(super) mod drop;
mod filter;
pub(super) mod moves;
pub(super) mod repair;
mod spec;
pub(super) mod values;

pub(crate) use filter::Filter;
pub(crate) use spec::{Spec, matching, one_or_whole_table};
