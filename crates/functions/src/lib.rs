//! Hive's built-in functions and operators. Binding one to typed arguments checks them, inserts Hive's conversions and
//! gives a DataFusion expression that needs no further coercion.

mod aggregate;
mod collections;
mod datetime;
mod documents;
mod formatting;
mod framework;
mod math;
mod operators;
mod patterns;
mod portable;
mod secrecy;
mod strings;
mod system;
mod table;
mod window;

use skep_base::{Error, Result, codes};

pub use aggregate::{AggregateOptions, aggregate, gives_states, split_aggregate};
pub use collections::field;
use framework::{Binder, Call, Entry, Registry};
pub use framework::{Context, Example, Help, Kind, Typed};
pub use operators::{cast, cast_format, comparable, explicit_cast, key};
pub use portable::Portable;
pub use system::supply_write_id;
pub use table::{Generator, generator};
pub use window::{WindowOptions, over, window};

type Register = fn(&mut Registry);

/// The sections of the manual, and what registers the functions of each.
const FAMILIES: &[(&str, Register)] = &[
    ("Operators and conditions", operators::register),
    ("Mathematics", math::register),
    ("Dates and times", datetime::register),
    ("Strings", strings::register),
    ("Patterns", patterns::register),
    ("JSON, URLs and XML", documents::register),
    ("Collections", collections::register),
    ("Hashes, ciphers and masks", secrecy::register),
    ("Session and Java", system::register),
    ("Aggregates", aggregate::register),
    ("Window functions", window::register),
    ("Table functions", table::register),
];

/// What sort of function has this name, if any.
pub fn kind(name: &str) -> Option<Kind> {
    Registry::builtin().get(name).map(|function| function.kind())
}

/// The names that SHOW FUNCTIONS lists, sorted.
pub fn names() -> Vec<&'static str> {
    Registry::builtin().names()
}

pub fn help(name: &str) -> Option<Help> {
    Registry::builtin().get(name)?.help(name)
}

/// The sections of the manual, each with its functions under their first names.
pub fn families() -> Vec<(&'static str, Vec<Help>)> {
    let is_first = |name: &&str| lookup(name).is_ok_and(|(first, _)| first == *name);
    let all: Vec<_> = names().into_iter().filter(is_first).filter_map(help).collect();
    let members = |family: &str| all.iter().filter(|help| help.family == family).cloned().collect();
    FAMILIES.iter().map(|&(family, _)| (family, members(family))).collect()
}

/// The built-in function that Hive implements with this Java class.
pub fn name_of_class(class: &str) -> Option<&'static str> {
    Registry::builtin().by_class(class).map(|function| function.name())
}

/// Binds a scalar function or an operator. A deterministic call on literals gives a literal.
pub fn call(name: &str, args: Vec<Typed>, context: &Context) -> Result<Typed> {
    match lookup(name)? {
        (name, Binder::Scalar(bind)) => bind(Call::new(Entry::Scalar(name.into()), name, args, context)),
        _ => Err(Error::semantic(format!("{name} is not a scalar function"))),
    }
}

/// A function's first name and its binder.
fn lookup(name: &str) -> Result<(&'static str, &'static Binder)> {
    match Registry::builtin().get(name) {
        Some(function) => Ok((function.name(), &function.binder)),
        None => Err(Error::coded(codes::INVALID_FUNCTION, name).suggest(name, names())),
    }
}
