//! Sessions: a statement goes in, and its effects and rows come out.

mod access;
mod analysis;
mod cache;
mod command;
mod config;
mod data;
mod ddl;
mod dfs;
pub mod dry_run;
mod explain;
mod fingerprint;
mod functions;
mod history;
mod hooks;
mod machine;
mod materialized;
mod outcome;
mod probe;
mod query;
mod resources;
mod script;
mod serving;
mod session;
mod transaction;

pub use access::PERMISSION_DENIED;
pub use analysis::{
    Analysis, ColumnLineage, Dependency, DependencyKind, Entity, Flow, KeyUse, Keyed, Read, Source, Wanted, Write,
    WriteKind,
};
pub use command::{Command, Input, swallowed_statement, words};
pub use config::Config;
pub use ddl::show::Pattern;
pub use machine::local_minute;
pub use outcome::Outcome;
pub use script::decode_script;
pub use serving::new_query_id;
pub use session::Session;
