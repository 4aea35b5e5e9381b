//! Thrift's binary protocol, without generated code.
//!
//! A message decodes to a tree of numbered fields. A record that is read, edited and written back therefore keeps
//! the fields that a newer server added.

mod binary;
mod value;

pub use binary::{Limits, Message, MessageKind};
pub use value::{Struct, Type, Value};
