//! Scheduler, executor and job submission, on Ballista.
//!
//! A [`Job`] is a graph of stages whose programs are plain bytes here: the engine writes them, and a [`Worker`] runs
//! them. Ballista follows the stages, redoes lost work, and writes and serves the rows between stages.

mod certificates;
mod client;
mod executor;
mod network;
mod protocol;
mod scheduler;
mod shuffle;
mod skeleton;

pub use certificates::Certificates;
pub use client::{Client, Results};
pub use executor::{Assignment, ExecutorOptions, Work, Worker, run_executor};
pub use protocol::{Capacity, Input, Job, Progress, Stage};
pub use scheduler::Scheduler;
pub use shuffle::{Rows, Source};
