//! The table of built-in functions: an entry holds all that is known about one.

use std::collections::HashMap;
use std::sync::LazyLock;

use skep_base::Result;

use super::rows::{TextFn, ValueFn};
use super::{Call, Typed};
use crate::aggregate::{Aggregate, AggregateCall};
use crate::table::Generator;
use crate::window::WindowCall;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Aggregate,
    Window,
    Table,
}

/// What DESCRIBE FUNCTION and the manual say about a function.
#[derive(Clone, Debug)]
pub struct Help {
    pub name: &'static str,
    pub kind: Kind,
    /// The manual's section, such as "Strings".
    pub family: &'static str,
    /// One line, such as `upper(str) - str in capitals`.
    pub summary: String,
    pub synonyms: Vec<&'static str>,
    pub examples: Vec<Example>,
    /// Hive's Java class, where the function has a well-known one.
    pub class: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Example {
    /// A whole SELECT statement.
    pub query: String,
    /// Its rows, as the command line prints them.
    pub output: &'static str,
}

type ScalarBinder = dyn Fn(Call) -> Result<Typed> + Send + Sync;

pub(crate) enum Binder {
    Scalar(Box<ScalarBinder>),
    Aggregate(fn(&mut AggregateCall) -> Result<Aggregate>),
    Window(fn(WindowCall) -> Result<Typed>),
    Table(fn(Call) -> Result<Generator>),
}

#[derive(Default)]
struct Description {
    names: Vec<&'static str>,
    family: &'static str,
    summary: &'static str,
    examples: Vec<(&'static str, &'static str)>,
    class: Option<&'static str>,
    hidden: bool,
}

pub(crate) struct Function {
    description: Description,
    pub binder: Binder,
}

impl Function {
    /// The first of its names.
    pub fn name(&self) -> &'static str {
        self.description.names[0]
    }

    pub fn kind(&self) -> Kind {
        match self.binder {
            Binder::Scalar(_) => Kind::Scalar,
            Binder::Aggregate(_) => Kind::Aggregate,
            Binder::Window(_) => Kind::Window,
            Binder::Table(_) => Kind::Table,
        }
    }

    /// Its help, under the given one of its names.
    pub fn help(&self, name: &str) -> Option<Help> {
        let Description { names, family, summary, examples, class, .. } = &self.description;
        let name = *names.iter().find(|known| known.eq_ignore_ascii_case(name))?;
        let example = |&(query, output): &(&str, &'static str)| {
            let start = if query.starts_with("SELECT ") { "" } else { "SELECT " };
            Example { query: format!("{start}{}", query.replace("_FUNC_", name)), output }
        };
        let qualified = |class: &str| {
            let package = if class.starts_with("Generic") { "generic." } else { "" };
            format!("org.apache.hadoop.hive.ql.udf.{package}{class}")
        };
        Some(Help {
            name,
            kind: self.kind(),
            family,
            summary: summary.replace("_FUNC_", name),
            synonyms: names.iter().copied().filter(|other| *other != name).collect(),
            examples: examples.iter().map(example).collect(),
            class: class.map(qualified),
        })
    }
}

#[derive(Default)]
pub(crate) struct Registry {
    functions: Vec<Function>,
    by_name: HashMap<&'static str, usize, foldhash::fast::FixedState>,
    family: &'static str,
}

impl Registry {
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Registry> = LazyLock::new(|| {
            let mut registry = Registry::default();
            for (family, register) in crate::FAMILIES {
                registry.family = family;
                register(&mut registry);
            }
            registry
        });
        &BUILTIN
    }

    pub fn get(&self, name: &str) -> Option<&Function> {
        let index = self.by_name.get(name).or_else(|| self.by_name.get(name.to_ascii_lowercase().as_str()))?;
        Some(&self.functions[*index])
    }

    /// The names that users see, sorted.
    pub fn names(&self) -> Vec<&'static str> {
        let shown = self.functions.iter().filter(|function| !function.description.hidden);
        let mut names: Vec<_> = shown.flat_map(|function| function.description.names.iter().copied()).collect();
        names.sort_unstable();
        names
    }

    pub fn by_class(&self, class: &str) -> Option<&Function> {
        let class = class.strip_prefix("org.apache.hadoop.hive.ql.udf.")?;
        let class = class.strip_prefix("generic.").unwrap_or(class);
        self.functions.iter().find(|function| function.description.class == Some(class))
    }

    /// Starts an entry. `_FUNC_` stands for the name, here and in examples.
    pub fn function(&mut self, name: &'static str, summary: &'static str) -> Draft<'_> {
        let description = Description { names: vec![name], family: self.family, summary, ..Description::default() };
        Draft { registry: self, description }
    }
}

/// An entry being written. The binder completes it.
#[must_use]
pub(crate) struct Draft<'a> {
    registry: &'a mut Registry,
    description: Description,
}

impl Draft<'_> {
    pub fn alias(mut self, name: &'static str) -> Self {
        self.description.names.push(name);
        self
    }

    /// What follows SELECT, and the rows that it prints. Examples run as tests.
    pub fn example(mut self, query: &'static str, output: &'static str) -> Self {
        self.description.examples.push((query, output));
        self
    }

    /// Hive's class, without `org.apache.hadoop.hive.ql.udf[.generic]`: CREATE FUNCTION makes an alias from it.
    pub fn class(mut self, class: &'static str) -> Self {
        self.description.class = Some(class);
        self
    }

    /// Leaves the function out of SHOW FUNCTIONS and the manual.
    pub fn hidden(mut self) -> Self {
        self.description.hidden = true;
        self
    }

    /// A scalar function whose kernel depends on its arguments' types, on constants or on settings.
    pub fn bind(self, binder: impl Fn(Call) -> Result<Typed> + Send + Sync + 'static) {
        self.add(Binder::Scalar(Box::new(binder)));
    }

    /// A scalar function of one signature; see [`Call::map`].
    pub fn map<Shape, F: ValueFn<Shape> + Copy>(self, function: F) {
        self.bind(move |call| call.map(function));
    }

    /// A scalar function of one signature that gives a STRING; see [`Call::text`].
    pub fn text<Shape, F: TextFn<Shape> + Copy>(self, function: F) {
        self.bind(move |call| call.text(function));
    }

    pub fn aggregate(self, binder: fn(&mut AggregateCall) -> Result<Aggregate>) {
        self.add(Binder::Aggregate(binder));
    }

    pub fn window(self, binder: fn(WindowCall) -> Result<Typed>) {
        self.add(Binder::Window(binder));
    }

    pub fn table(self, binder: fn(Call) -> Result<Generator>) {
        self.add(Binder::Table(binder));
    }

    fn add(self, binder: Binder) {
        let Self { registry, description } = self;
        for name in &description.names {
            let earlier = registry.by_name.insert(name, registry.functions.len());
            debug_assert!(earlier.is_none(), "{name} is registered twice");
        }
        registry.functions.push(Function { description, binder });
    }
}
