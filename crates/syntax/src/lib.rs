//! HiveQL text to syntax trees and back.
//!
//! A script is [split](split_script) into pieces, each piece has its variables [substituted](substitute), and a
//! piece that is SQL is [parsed](parse). Trees nest at most [`MAX_DEPTH`] deep, so a recursive walk is safe on a
//! thread with [`STACK_SIZE`].

pub mod ast;
pub mod keywords;
pub mod lexer;
mod parser;
mod printer;
mod script;
mod variables;

pub use parser::{
    Dialect, Parsed, parse, parse_expr, parse_object_name, parse_query, parse_select_list, parse_statement,
};
pub use printer::{Name, Quoted, backquoted, outline};
pub use script::{Piece, ends_statement, split_script};
pub use variables::substitute;

/// The most bytes that a statement may have.
pub const MAX_LENGTH: usize = 10 << 20;

/// How deep expressions, queries, joins and types may nest. Chains of AND, OR or one kind of UNION don't nest.
pub const MAX_DEPTH: usize = 1000;

/// A stack on which every pass can recurse through the deepest tree. Only the pages that are used cost memory.
pub const STACK_SIZE: usize = 256 << 20;

fn too_long() -> skep_base::Error {
    skep_base::Error::semantic(format_args!("The statement is longer than the limit of {} MB", MAX_LENGTH >> 20))
}
