//! Runs logical plans: the physical planner and skep's operators.

pub mod acid;
mod aggregate;
mod basic;
mod batches;
mod context;
mod error;
mod explain;
mod expr;
mod filter;
mod job;
mod join;
mod keys;
pub mod memory;
mod operator;
mod planner;
mod remote;
pub mod scan;
mod sort;
#[cfg(test)]
mod testing;
mod transform;
mod window;
pub mod write;

pub use context::{JobContext, Resources, RunContext};
pub use error::{from_datafusion, to_datafusion};
pub use job::{Engine, Job, Rows};
pub use remote::worker;
