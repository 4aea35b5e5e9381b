//! The syntax tree: plain owned data with public fields. `Display` prints queries, expressions and types as HiveQL.

mod access;
mod alter;
mod data;
mod ddl;
mod expr;
mod materialized;
mod name;
mod query;
mod show;
mod statement;
mod transaction;
mod types;
mod visit;

pub use access::*;
pub use alter::*;
pub use data::*;
pub use ddl::*;
pub use expr::*;
pub use materialized::*;
pub use name::*;
pub use query::*;
pub use show::*;
pub use statement::*;
pub use transaction::*;
pub use types::*;
