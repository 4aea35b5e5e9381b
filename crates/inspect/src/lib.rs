//! Checks, lineage and unit tests of scripts.
//!
//! A [`survey`] takes scripts through dry runs, which give the findings of `skep check` and the flows of
//! `skep lineage`. A [`test`] really runs them, in a sandbox. Shell scripts are read, and never run.

mod files;
mod finding;
pub mod lineage;
mod parallel;
mod shell;
pub mod survey;
pub mod test;
mod traced;
mod xml;

pub use files::{Place, SourceFile};
pub use finding::{Finding, Rule, Severity};
